"""The rational formulas of least squares, written once for fractions and floats alike.

The scatter matrix of (x_1, ..., x_p, y) is held as U'DU, with U unit upper triangular. D's j-th entry is the sum
of squares that column j has left once the earlier columns are fitted, so its last entry is the residual sum.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from typing import Any, Generic, TypeVar

from numeric.errors import DataError

Number = TypeVar("Number", Fraction, float)
INTERCEPT = "(Intercept)"
MOST_REGRESSORS = 200


@dataclass(frozen=True)
class Design:
    """The names of a regression's response and regressors, and whether it has an intercept."""

    response: str
    regressors: tuple[str, ...]
    intercept: bool = True

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the regressors, then that of the response."""
        return (*self.regressors, self.response)

    @property
    def coefficient_names(self) -> tuple[str, ...]:
        """The name of each coefficient, with any intercept first."""
        return (INTERCEPT, *self.regressors) if self.intercept else self.regressors

    @property
    def coefficient_count(self) -> int:
        """The number of coefficients, counting any intercept."""
        return len(self.regressors) + 1 if self.intercept else len(self.regressors)

    def require_rows(self, n: int, dropped: int = 0) -> None:
        """Raise DataError unless `n`, the number of usable rows, is greater than the number of coefficients.

        `dropped` is how many more rows were left out for missing values. It is only mentioned in the message.
        """
        if n <= self.coefficient_count:
            lost = f" ({dropped} more with missing values)" if dropped else ""
            raise DataError(
                f"too few rows: {self.response!r} has {n}{lost}, and standard errors need at least "
                f"{self.coefficient_count + 1}, one more than the number of coefficients"
            )


def as_float(value: Fraction | float | None) -> float:
    """Return the nearest float, or NaN for None. Raises DataError if there is no float so large."""
    try:
        return math.nan if value is None else float(value)
    except OverflowError:
        raise DataError("a result is too large to write; rescale the columns") from None


def factorise(scatter: Sequence[Sequence[Number]]) -> tuple[list[list[Number]], list[Number]]:
    """Factor a matrix of sums of squares and products as U'DU. Return the rows of U and the diagonal of D (the pivots).

    U is unit upper triangular, but the entries left of its diagonal are not cleared: do not read them. Pivot j is the
    residual sum of squares of column j on the earlier ones. A pivot that is not positive ends the work: it is the last
    pivot returned, and U has no row for it.
    """
    rest = [list(row) for row in scatter]
    upper: list[list[Number]] = []
    pivots: list[Number] = []
    for j, row in enumerate(rest):
        pivots.append(row[j])
        if row[j] <= 0:
            break
        upper.append([entry / row[j] for entry in row])
        for k in range(j + 1, len(rest)):
            for m in range(k, len(rest)):
                rest[k][m] -= upper[j][k] * row[m]
    return upper, pivots


def fitted_on_earlier(upper: Sequence[Sequence[Number]], column: int) -> list[Number]:
    """Return the slopes of the regression of the data column at this position on all the columns before it.

    `upper` is U in the factorisation U'DU of the columns' sums of squares and products.
    """
    found: list[Number] = []
    for j in reversed(range(column)):
        found.insert(0, upper[j][column] - sum(map(mul, upper[j][j + 1 : column], found)))
    return found


def sum_of_squares(upper: Sequence[Sequence[Number]], pivots: Sequence[Number], column: int) -> Number:
    """Return the sum of squares of the data column at this position about its mean (about 0 with no intercept).

    `upper` and `pivots` are U and D in the factorisation U'DU of the columns' sums of squares and products.
    """
    return sum([pivots[k] * upper[k][column] * upper[k][column] for k in range(column)], pivots[column])


def determining_columns(upper: Sequence[Sequence[Number]], pivots: Sequence[Number], column: int, n: int) -> list[int]:
    """Return the positions of the earlier columns with which this one is collinear, to name them in an error.

    Each explains far more of it than chance would in n rows. `upper` and `pivots` are as `factorise` returns them.
    """
    shares = [each * sum_of_squares(upper, pivots, j) * each for j, each in enumerate(fitted_on_earlier(upper, column))]
    least = max(sum(shares) / 10**20, 25 * pivots[column] / (n - column))
    return [j for j, share in enumerate(shares) if share > least]


def collinearity_error(design: Design, column: int, others: Sequence[int], proviso: str = "") -> DataError:
    """Return the error that says that the regressor at position `column` is collinear with those at `others`.

    With no others it says that the regressor is constant. `proviso`, such as ", up to rounding", joins the message.
    """
    name, listed = design.regressors[column], " and ".join(repr(design.regressors[j]) for j in others)
    if not others:
        return constant_column_error(design, name, proviso)
    return DataError(
        f"column {name!r} is collinear with {listed}: in every row it is the same linear function "
        f"of them{proviso}, so their effects cannot be told apart; leave one out"
    )


def constant_column_error(design: Design, name: str, proviso: str = "") -> DataError:
    """Return, without raising it, a DataError that says that the regressor `name` is constant and so has no slope.

    If the design has no intercept, it says that the regressor is 0 in every row. `proviso`, such as ", up to rounding",
    is added to the message.
    """
    value = "has the same value" if design.intercept else "is 0"
    return DataError(f"column {name!r} is constant: it {value} in every row used{proviso}, so it has no slope")


class Solution(Generic[Number]):
    """A least-squares solution, in fractions or floats: the estimates, sums of squares, R², variances and leverages.

    It has nothing that needs a square root, such as a standard error, so that fractions stay exact. `estimates` has the
    intercept first, if there is one. `upper` and `pivots` are U and D in the factorisation U'DU of the columns' sums of
    squares and products.

    Each column's mean (0 with no intercept) is passed in two parts, `origins` plus `offsets`. As one float, a mean near
    10⁹ would lose the digits that a deviation from it needs.
    """

    def __init__(
        self,
        design: Design,
        n: int,
        origins: Sequence[Number],
        offsets: Sequence[Number],
        upper: Sequence[Sequence[Number]],
        pivots: Sequence[Number],
    ) -> None:
        p = len(design.regressors)
        self.design, self.n, self.df_model, self.df_residual = design, n, p, n - design.coefficient_count
        self._origins: Sequence[Number] = origins
        self._offsets: Sequence[Number] = offsets
        self.upper: Sequence[Sequence[Number]] = upper
        self.pivots: Sequence[Number] = pivots
        self.centres: list[Number] = [origin + offset for origin, offset in zip(origins, offsets, strict=True)]
        self.slopes: list[Number] = fitted_on_earlier(upper, p)
        self.intercept: Number = self.centres[p] - sum(map(mul, self.slopes, self.centres))
        self.estimates: list[Number] = list(self.slopes)
        if design.intercept:
            self.estimates.insert(0, self.intercept)
        self.ss_residual: Number = pivots[p]
        self.ss_model: Number = _total([pivots[j] * upper[j][p] ** 2 for j in range(p)])
        self.ss_total: Number = self.ss_model + self.ss_residual
        self.mse: Number = self.ss_residual / self.df_residual

    @property
    def slope(self) -> Number:
        """The slope of a fit with one regressor. Raises ValueError if there are several."""
        (only,) = self.slopes
        return only

    @property
    def r2(self) -> Number | None:
        """R², or None if the response does not vary."""
        return self.ss_model / self.ss_total if self.ss_total else None

    @property
    def adj_r2(self) -> Number | None:
        """Adjusted R², or None if the response does not vary."""
        return 1 - self.mse * (self.df_model + self.df_residual) / self.ss_total if self.ss_total else None

    def scatter(self, j: int, k: int) -> Number:
        """Return the sum of products of columns j and k about their means (about 0 with no intercept), such as Sxy.

        The regressors count from 0, and the response is the last column.
        """
        first, last = sorted((j, k))
        earlier: list[Number] = [self.pivots[m] * self.upper[m][first] * self.upper[m][last] for m in range(first)]
        own: Number = self.pivots[first] if first == last else self.pivots[first] * self.upper[first][last]
        return sum(earlier, own)

    def variance(self, position: int) -> Number:
        """Return the usual estimated variance of the coefficient at this position in `estimates`, which is SE²."""
        column = position - 1 if self.design.intercept else position
        point = [int(j == column) for j in range(self.df_model)]
        factor: Number = self.leverage(point) if column < 0 else self._distance(point)
        return self.mse * factor

    # A point's coordinates below may be numbers, or arrays that hold many points.

    def fitted(self, point: Sequence[Any]) -> Any:
        """Return the fitted value at a point, which has a value for each regressor."""
        return self.centres[-1] + self._rise(point)

    def residual(self, point: Sequence[Any], response: Any) -> Any:
        """Return the response less the fitted value at a point."""
        return response - self._origins[-1] - self._offsets[-1] - self._rise(point)

    def leverage(self, point: Sequence[Any]) -> Any:
        """Return the leverage x'(X'X)⁻¹x of a point: the variance of the fitted value there, divided by σ².

        `point` has a value for each regressor, and none for the intercept.
        """
        distance = self._distance(self._deviations(point))
        return (1 + self.n * distance) / self.n if self.design.intercept else distance

    def _rise(self, point: Sequence[Any]) -> Any:
        return sum(map(mul, self.slopes, self._deviations(point)))

    def _deviations(self, point: Sequence[Any]) -> list[Any]:
        return [x - origin - offset for x, origin, offset in zip(point, self._origins, self._offsets, strict=False)]

    def _distance(self, vector: Sequence[Any]) -> Any:
        """v'S⁻¹v for the regressors' scatter S, as a sum of squares so that nothing cancels."""
        parts: list[Any] = []
        for j, entry in enumerate(vector):
            parts.append(entry - sum(self.upper[k][j] * parts[k] for k in range(j)))
        return sum(part * part / pivot for part, pivot in zip(parts, self.pivots, strict=False))


def _total(parts: Sequence[Number]) -> Number:
    return sum(parts[1:], parts[0])


def solve_from_scatter(
    design: Design, n: int, centres: Sequence[Fraction], scatter: Sequence[Sequence[Fraction]]
) -> Solution[Fraction]:
    """Return the exact least-squares solution from the columns' means and centred sums of squares and products.

    The response is the last column. Raises DataError if the regressors are collinear.
    """
    upper, pivots = factorise(scatter)
    if len(upper) < len(design.regressors):
        raise collinearity_error(design, len(upper), determining_columns(upper, pivots, len(upper), n))
    return Solution(design, n, centres, [Fraction(0)] * len(centres), upper, pivots)
