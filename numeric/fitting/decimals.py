"""From numbers as they were typed to an exact solution."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from operator import mul

from numeric.fitting.solution import Design, Solution, solve_from_scatter


def _over_common_denominators(columns: Sequence[Sequence[Fraction]]) -> tuple[list[list[int]], list[int]]:
    """Each column's numerators over one denominator, and those denominators. Whole numbers add up far faster."""
    scales = [lcm(*{value.denominator for value in column}) for column in columns]
    pairs = zip(columns, scales, strict=True)
    return [[value.numerator * (scale // value.denominator) for value in column] for column, scale in pairs], scales


def solve_fractions(design: Design, columns: Sequence[Sequence[Fraction]]) -> Solution[Fraction]:
    """Return the exact least-squares solution for these columns of fractions, of which the response is the last.

    Raises DataError if the regressors are collinear.
    """
    n, span = len(columns[0]), range(len(columns))
    whole, scales = _over_common_denominators(columns)
    centres = [Fraction(sum(whole[j]) if design.intercept else 0, n * scales[j]) for j in span]

    def scatter(j: int, k: int) -> Fraction:
        return Fraction(sum(map(mul, whole[j], whole[k])), scales[j] * scales[k]) - n * centres[j] * centres[k]

    return solve_from_scatter(
        design, n, centres, [[scatter(j, k) if j <= k else Fraction(0) for k in span] for j in span]
    )


def fitted_and_residuals(
    solution: Solution[Fraction], columns: Sequence[Sequence[Fraction]]
) -> tuple[list[float], list[float]]:
    """Return the list of fitted values and the list of residuals, found exactly and rounded once to floats.

    `columns` has the regressors and then the response.
    """
    whole, scales = _over_common_denominators(columns)
    rates = [slope / scale for slope, scale in zip([*solution.slopes, Fraction(1)], scales, strict=True)]
    ([intercept, *slopes, unit],), (denominator,) = _over_common_denominators([[solution.intercept, *rates]])
    fitted = [sum(map(mul, slopes, row), intercept) for row in zip(*whole[:-1], strict=True)]
    residuals = [(unit * y - value) / denominator for y, value in zip(whole[-1], fitted, strict=True)]
    return [value / denominator for value in fitted], residuals


def leverages(design: Design, columns: Sequence[Sequence[Fraction]]) -> list[float]:
    """Return each row's leverage, the diagonal of X(X'X)⁻¹X', found exactly and rounded once.

    `columns` has the regressors and then the response, which is ignored. A constant is added if the design has an
    intercept.
    """
    from flint import fmpq_mat, fmpz_mat

    regressors, _ = _over_common_denominators(columns[:-1])
    if design.intercept:
        regressors.insert(0, [1] * len(columns[0]))
    transposed = fmpz_mat(regressors)
    matrix = transposed.transpose()
    inverse, denominator = fmpq_mat(transposed * matrix).inv().numer_denom()
    rows = zip((matrix * inverse).tolist(), matrix.tolist(), strict=True)
    divisor = int(denominator)
    return [int(sum(map(mul, left, right))) / divisor for left, right in rows]
