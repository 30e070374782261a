"""The concrete sample on which results are tried."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from numeric.data.typed_numbers import exact
from numeric.errors import DataError


@dataclass(frozen=True)
class DataSample:
    """A concrete data set of x and y, as exact fractions, on which claims are tried.

    `others` has values for further symbols by name, and `remark` tells a reader how they were chosen.
    """

    x: tuple[Fraction, ...]
    y: tuple[Fraction, ...]
    # True for the caller's own data, which a counterexample must never replace.
    is_own: bool = field(default=True, repr=False)
    others: Mapping[str, object] = field(default_factory=dict, repr=False)
    remark: str = field(default="", repr=False)

    @staticmethod
    def of(x: Iterable[object], y: Iterable[object]) -> DataSample:
        """Return the sample of these x and y as exact fractions (0.1 is 1/10), without the rows that have None or NaN.

        Raises DataError if a value is no number, the lengths differ, fewer than 3 rows are complete, or x is constant.
        """
        columns = [_numbers("x", x), _numbers("y", y)]
        if len(columns[0]) != len(columns[1]):
            raise DataError(f"x has {len(columns[0])} values, but y has {len(columns[1])}")
        rows = [(first, second) for first, second in zip(*columns, strict=True) if None not in (first, second)]
        if len(rows) < 3:
            raise DataError(f"a sample needs at least 3 complete rows, and this has {len(rows)}")
        if len({first for first, _ in rows}) == 1:
            raise DataError("x is the same in every row, so no line can be fitted")
        regressor, response = zip(*rows, strict=True)
        return DataSample(regressor, response)

    def thinned(self, size: int) -> DataSample:
        """Return a sample of only `size` rows, taken at even steps through the rows sorted by x.

        The rows with the smallest and the largest x are included.
        """
        rows = sorted(zip(self.x, self.y, strict=True))
        x, y = zip(*[rows[at * (len(rows) - 1) // (size - 1)] for at in range(size)], strict=True)
        return replace(self, x=x, y=y)

    def meeting_givens_of(self, result: str) -> DataSample:
        """Return the sample adapted to the hypotheses of the catalogue's result with this name.

        For "gauss-markov" it gains a rival estimator's weights, and for "group-difference" x is made 0 or 1. For most
        results it is unchanged.
        """
        x, rows = self.x, range(len(self.x))
        low, high = x.index(min(x)), x.index(max(x))
        if result == "gauss-markov":
            weights = [((row == high) - (row == low)) / (x[high] - x[low]) for row in rows]
            return replace(self, others={"a_{#}": weights}, remark="the rival is the slope between the end points")
        if result == "matrix-gauss-markov":
            third = min({0, 1, 2} - {low, high})
            contrast = {low: x[high] - x[third], high: x[third] - x[low], third: x[low] - x[high]}
            matrix = [[scale * contrast.get(row, 0) for row in rows] for scale in (1, 2)]
            return replace(self, others={"D": matrix}, remark="the rows of D are contrasts of three points")
        if result == "group-difference" and set(x) != {0, 1}:
            mean = sum(x) / len(x)
            groups = tuple(Fraction(value > mean) for value in x)
            return replace(self, x=groups, remark="x is recoded as 1 above its mean, and else 0")
        return self


def _numbers(name: str, values: Iterable[object]) -> list[Fraction | None]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise DataError(f"{name} must be a sequence of numbers")
    return [exact(value, f"{name}, row {row}") for row, value in enumerate(values, 1)]


FIVE_POINTS = replace(DataSample.of([1, 2, 3, 4, 5], [0.75, 2.25, 4, 2.5, 5.5]), is_own=False)
