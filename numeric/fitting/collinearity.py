"""Refusing a regressor that the others determine up to the rounding of the data.

Three shares that add up to 1 no longer do so exactly once they are written to 4 or to 17 digits. A fit would then
measure the effect of the rounding errors. Ill-conditioning alone is no reason to refuse: powers of x can be fitted.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np

from numeric.fitting.arrays import NOISE, Array
from numeric.fitting.solution import (
    Solution,
    as_float,
    collinearity_error,
    determining_columns,
    fitted_on_earlier,
    sum_of_squares,
)

# How a column was rounded is judged from about this many rows.
_SAMPLE = 200
# A column with more than this share of its sum of squares left is not collinear, however coarsely it is written.
_LARGEST_SHARE = 1e-2
# Unrelated columns must be less likely than this to agree so closely.
_CHANCE = 1e-8
# Even among a few rows, columns that were measured apart leave more than this share.
_TINY_SHARE = 1e-6
# A value with this many significant digits was printed from a double.
_DOUBLE_DIGITS = 15


def require_independent(solution: Solution[Any], columns: Sequence[Any]) -> None:
    """Raise DataError if a regressor is a linear function of the earlier ones, up to the rounding of the data.

    `columns` are those that `solution` was fitted to, with the response last.
    """
    design, n = solution.design, solution.n
    upper = [[as_float(entry) for entry in row] for row in solution.upper]
    pivots = [as_float(pivot) for pivot in solution.pivots]
    as_given = [column[:: 1 + n // _SAMPLE] for column in columns[:-1]]
    sample = np.array(as_given, float)
    error_of_doubles = cache(lambda k: 0.0 if _is_whole(as_given[k]) else _error_of_doubles(sample[k]))
    error_of_last_digit = cache(lambda k: 0.0 if _is_whole(as_given[k]) else _error_of_last_digit(sample[k]))
    for j in range(len(sample)):
        total = sum_of_squares(upper, pivots, j)
        is_flat = total <= n * (NOISE * np.abs(sample[j]).max()) ** 2
        if pivots[j] > _LARGEST_SHARE * total and not is_flat:
            continue
        involved = [*determining_columns(upper, pivots, j, n), j]
        values, weights = sample[involved], np.abs([*fitted_on_earlier(upper, j), 1.0])[involved]
        remainder = math.sqrt(pivots[j] / n)
        if remainder <= weights @ list(map(error_of_doubles, involved)) or (
            _is_rounding(remainder, weights, values, np.array(list(map(error_of_last_digit, involved))))
            and _is_beyond_chance(pivots[j] / total, values, design.intercept)
        ):
            raise collinearity_error(design, j, involved[:-1], ", up to rounding")


def _is_rounding(remainder: float, weights: Array, values: Array, errors: Array) -> bool:
    """True if errors of these sizes in the columns account for the remainder of their weighted sum."""
    parts = (weights * errors).tolist()
    if remainder > math.hypot(*parts):
        return False
    # Short values are exact if their rounding would have left far more than was found.
    is_short = errors > values.std(axis=1) / 10_000
    rounded = [
        part
        for k, part in enumerate(parts)
        if not (is_short[k] and part > 8 * remainder) and not _is_factor(k, values, errors)
    ]
    return remainder <= math.hypot(*rounded)


def _is_beyond_chance(share: float, values: Array, intercept: bool) -> bool:
    """True if there are so many different rows that unrelated columns would not leave so small a share."""
    spare: int = np.unique(values, axis=1).shape[1] - (len(values) - 1) - intercept
    return math.pow(share, max(spare, 0) / 2) < _CHANCE or (spare > 1 and share < _TINY_SHARE)


def _is_factor(k: int, values: Array, errors: Array) -> bool:
    """True if a power or an interaction was computed from column k as it stands, so that its digits are exact."""
    for other in values:
        gaps = np.abs(values - values[k] * other) - NOISE * np.abs(values)
        is_product = np.maximum(gaps, 0).mean(axis=1) <= errors
        if np.delete(is_product, k).any():
            return True
    return False


def _digits(column: Array) -> tuple[Array, Array, Array]:
    """The sizes of the values that are not 0, with the significant digits and decimal places that each needs."""
    sizes = np.abs(column[column != 0])
    written = [Decimal(repr(size)).as_tuple() for size in sizes.tolist()]
    digits = [len(bytes(each.digits).rstrip(b"\0")) for each in written]
    places = [count - len(each.digits) - int(each.exponent) for count, each in zip(digits, written, strict=True)]
    return sizes, np.array(digits), np.array(places)


def _is_whole(column: Sequence[Any]) -> bool:
    """True for counts, codes and dates, which are exact. A huge double is whole too, but is printed with zeros."""
    return all(value % 1 == 0 for value in column) and (
        max(map(abs, column)) < 2**63 or any(value % 10 for value in column)
    )


def _root_mean_square(errors: Array) -> float:
    return math.sqrt(np.mean(errors**2))


def _error_of_doubles(column: Array) -> float:
    """The error that floating point may have left in a typical value, or 0 if the column shows no sign of it."""
    if _digits(column)[1].max() < _DOUBLE_DIGITS:
        return 0.0
    return NOISE * _root_mean_square(column)


def _error_of_last_digit(column: Array) -> float:
    """Half a unit in the last place of a typical value, or 0 if the column does not look rounded."""
    sizes, digits, places = _digits(column)
    errors = [0.0]
    # Nine rounded values in ten need their last digit, and no one types seven digits for an exact value.
    if np.mean(places == places.max()) >= 0.5 or digits.max() >= 7:
        errors.append(0.5 * 10.0 ** -places.max())
    if np.mean(digits == digits.max()) >= 0.5 or digits.max() >= 7:
        errors.append(_root_mean_square(0.5 * 10.0 ** (digits - places - digits.max())))
    if digits.max() >= 8 and sizes.max() < 1e38:
        singles = sizes.astype(np.float32)
        if np.all((singles == sizes) | (singles.astype(str).astype(float) == sizes)):
            errors.append(_root_mean_square(np.spacing(singles).astype(float)))
    # A few levels, such as 0.1, 0.2 and 0.3, were chosen and not measured.
    return max(errors) if max(errors) < column.std() / 10 else 0.0
