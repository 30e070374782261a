"""From float arrays to a solution: one pass where that is accurate, a QR factorisation where it is not."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.data.typed_numbers import LARGEST_EXPONENT
from numeric.errors import DataError
from numeric.fitting.solution import (
    Design,
    Solution,
    collinearity_error,
    constant_column_error,
    determining_columns,
    factorise,
)

Array: TypeAlias = NDArray[np.float64]

# Blocks of this many rows stay in the processor's cache, and are too short for BLAS to start threads on.
_BLOCK = 10_000
_ONES = np.ones(_BLOCK)
# One pass is trusted if every column keeps this share of its sum of squares: cancellation then costs 3 digits at most.
_SHARE = 1e-3
# A column whose remainder is this small beside its values is rounding error.
NOISE = 16 * 2.0**-52
_LARGEST = 10.0**LARGEST_EXPONENT


def solve_in_one_pass(design: Design, columns: Sequence[Array]) -> Solution[float] | None:
    """Return the least-squares solution for these float columns (response last), from their sums of products.

    This is the fast way. Return None, so that QR can be used, if a value is not finite, too many digits would cancel,
    the rows are too few, or there are more than 7 regressors.
    """
    n, width = len(columns[0]), len(columns)
    if n <= design.coefficient_count or width > 8:
        return None
    with np.errstate(all="ignore"):
        origins = [_typical(column) if design.intercept else 0.0 for column in columns]
        sums, products = _sums_about(origins, columns)
    squares = [products[j][j] for j in range(width)]
    for origin, square in zip(origins, squares, strict=True):
        if not _LARGEST**-2 + n * NOISE**2 * origin * origin / _SHARE < square < _LARGEST**2:
            return None
    offsets = [total / n if design.intercept else 0.0 for total in sums]
    upper, pivots = factorise([[products[j][k] - offsets[j] * sums[k] for k in range(width)] for j in range(width)])
    if any(pivot < _SHARE * square for pivot, square in zip(pivots, squares, strict=False)):
        return None
    return Solution(design, n, origins, offsets, upper, pivots)


def _typical(column: Array) -> float:
    """The mean of about 16 values, spread through the column."""
    some = column[:: 1 + len(column) // 16].tolist()
    return float(sum(some) / len(some))


def _sums_about(origins: Sequence[float], columns: Sequence[Array]) -> tuple[list[float], list[list[float]]]:
    """Each column's sum, and the upper triangle of their sums of products, after subtracting the origins."""
    n, width = len(columns[0]), len(columns)
    sums, products = [0.0] * width, [[0.0] * width for _ in columns]
    ones, blocks = _ONES, list(np.empty((width, min(n, _BLOCK))))
    for start in range(0, n, _BLOCK):
        if n - start < _BLOCK:
            ones, blocks = ones[: n - start], [block[: n - start] for block in blocks]
        for k, block in enumerate(blocks):
            np.subtract(columns[k][start : start + _BLOCK], origins[k], block)
            sums[k] += float(block.dot(ones))
            for j in range(k + 1):
                products[j][k] += float(block.dot(blocks[j]))
    return sums, products


def complete_rows(design: Design, columns: Sequence[Array]) -> list[Array]:
    """Return the columns without the rows in which any of them has a NaN.

    Raises DataError if a value is infinite or at least 1e100 in size, or if a column's largest value is not 0 but below
    1e-100. `design` supplies the columns' names for that message.
    """
    for name, column in zip(design.columns, columns, strict=True):
        sizes = np.abs(column)
        wild = np.flatnonzero((sizes >= _LARGEST) | (sizes > 0) & (np.fmax.reduce(sizes, initial=0) < 1 / _LARGEST))
        if len(wild):
            raise DataError(
                f"column {name!r}, row {wild[0] + 1}: {column[wild[0]]} is out of range (1e±{LARGEST_EXPONENT})"
            )
    missing = np.logical_or.reduce([np.isnan(column) for column in columns])
    return [column[~missing] for column in columns] if missing.any() else list(columns)


def solve_by_qr(design: Design, columns: Sequence[Array]) -> Solution[float]:
    """Return the least-squares solution for these float columns (response last), by QR of the centred columns.

    That does not square their condition number. Raises DataError for a constant or collinear regressor.
    """
    n, p = len(columns[0]), len(design.regressors)
    origins = [float(column.mean()) if design.intercept else 0.0 for column in columns]
    centred = np.array([column - origin for column, origin in zip(columns, origins, strict=True)])
    offsets = centred.mean(axis=1) if design.intercept else np.zeros(p + 1)
    centred -= offsets[:, None]
    sizes = np.array([np.linalg.norm(column) for column in columns])
    flat = np.linalg.norm(centred, axis=1) <= NOISE * sizes
    if flat[:p].any():
        raise constant_column_error(design, design.regressors[flat.argmax()])
    centred[flat] = 0
    factors = [np.linalg.qr(centred[:, start : start + _BLOCK].T, mode="r") for start in range(0, n, _BLOCK)]
    triangle = np.asarray(np.linalg.qr(np.vstack(factors), mode="r"))
    lengths = np.diag(triangle)
    upper: list[list[float]] = []
    pivots: list[float] = (lengths**2).tolist()
    for j in range(p):
        # The rounding in a combination of columns is that of its parts, however small the combination.
        weights = np.linalg.solve(triangle[:j, :j], triangle[:j, j])
        if abs(lengths[j]) <= NOISE * (sizes[j] + np.abs(weights) @ sizes[:j]):
            raise collinearity_error(design, j, determining_columns(upper, pivots, j, n))
        upper.append((triangle[j] / lengths[j]).tolist())
    return Solution(design, n, origins, offsets.tolist(), upper, pivots)
