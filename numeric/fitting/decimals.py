"""From numbers as they were typed to an exact solution."""

import numbers
from collections.abc import Sequence
from decimal import MAX_PREC, Decimal, InvalidOperation, localcontext
from fractions import Fraction
from math import lcm
from operator import mul

from numeric.errors import DataError
from numeric.fitting.solution import Design, Solution, solve_from_scatter

LARGEST_EXPONENT = 100
MOST_DIGITS = 300
# How Python, NumPy and pandas write truth values and missing ones.
_WORDS = {"True": "1", "False": "0", "None": "nan", "<NA>": "nan", "": "nan"}


def exact(value: object, place: str) -> Fraction | None:
    """Return the number that was typed, so 0.1 is 1/10, or None if it is missing. `place` begins any DataError."""
    if isinstance(value, numbers.Rational):
        found = Fraction(int(value.numerator), int(value.denominator))
        if abs(found) >= 10**LARGEST_EXPONENT or 0 < abs(found) * 10**LARGEST_EXPONENT < 1:
            raise DataError(f"{place}: the number is out of range (1e±{LARGEST_EXPONENT})")
        return found
    text = str(value).strip()
    text = _WORDS.get(text, text)
    try:
        with localcontext(prec=MAX_PREC):
            number = Decimal("?" if "_" in text else text)
    except InvalidOperation:
        raise DataError(f"{place}: {text[:40]!r} is not a number") from None
    if number.is_nan():
        return None
    if number.is_infinite() or (number and not -LARGEST_EXPONENT <= number.adjusted() < LARGEST_EXPONENT):
        raise DataError(f"{place}: {text[:40]} is out of range (1e±{LARGEST_EXPONENT})")
    if len(text) > MOST_DIGITS:
        raise DataError(f"{place}: the number has more than {MOST_DIGITS} digits")
    return Fraction(number) if number else Fraction(0)


def required(value: object, place: str) -> Fraction:
    """Return the number that was typed. Raises DataError, naming the `place`, if it is missing or is no number."""
    found = exact(value, place)
    if found is None:
        raise DataError(f"{place}: the number is missing")
    return found


def _over_common_denominators(columns: Sequence[Sequence[Fraction]]) -> tuple[list[list[int]], list[int]]:
    """Each column's numerators over one denominator, and those denominators. Whole numbers add up far faster."""
    scales = [lcm(*{value.denominator for value in column}) for column in columns]
    pairs = zip(columns, scales, strict=True)
    return [[value.numerator * (scale // value.denominator) for value in column] for column, scale in pairs], scales


def solve_fractions(design: Design, columns: Sequence[Sequence[Fraction]]) -> Solution[Fraction]:
    """Return the exact solution for these columns, of which the response is the last."""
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
    """Return each row's fitted value and residual, found exactly and rounded once."""
    whole, scales = _over_common_denominators(columns)
    rates = [slope / scale for slope, scale in zip([*solution.slopes, Fraction(1)], scales, strict=True)]
    ([intercept, *slopes, unit],), (denominator,) = _over_common_denominators([[solution.intercept, *rates]])
    fitted = [sum(map(mul, slopes, row), intercept) for row in zip(*whole[:-1], strict=True)]
    residuals = [(unit * y - value) / denominator for y, value in zip(whole[-1], fitted, strict=True)]
    return [value / denominator for value in fitted], residuals


def leverages(design: Design, columns: Sequence[Sequence[Fraction]]) -> list[float]:
    """Return the diagonal of X(X'X)⁻¹X', found exactly and rounded once. Scaling a column does not change it."""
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
