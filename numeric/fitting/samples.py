"""Fitting a sample, whether it comes as sequences, arrays or a file."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from numeric.data.typed_numbers import exact
from numeric.errors import DataError
from numeric.fitting.arrays import Array, complete_rows, solve_by_qr, solve_in_one_pass
from numeric.fitting.collinearity import require_independent
from numeric.fitting.decimals import solve_fractions
from numeric.fitting.result import Fit
from numeric.fitting.solution import Design

MOST_REGRESSORS = 200
# Typed data within both of these is fitted exactly; beyond them fractions would be slow.
EXACT_VALUES, EXACT_REGRESSORS = 100_000, 30


def fit(x: Any, y: Any, *, intercept: bool = True, level: float = 0.95, response: str | None = None) -> Fit:
    """Fit y on x by least squares.

    `x` is one sequence, a mapping of names to sequences, a data frame, or a matrix with a row for each observation.
    Plain sequences are fitted exactly, as typed; arrays in floating point. A row with None or NaN is dropped.

    >>> line = fit([1, 2, 3, 4, 5], [0.75, 2.25, 4, 2.5, 5.5])
    >>> line.slope, line.exact.intercept
    (0.975, Fraction(3, 40))
    """
    response = response or _name(y, "y")
    y = _column(y, response)
    regressors = _regressors(x, len(y))
    design = Design(response, tuple(regressors), intercept)
    return _fit(design, [*[_column(column, name) for name, column in regressors.items()], y], level)


def fit_file(
    path: str | PathLike[str],
    y: str,
    x: str | Sequence[str],
    *,
    intercept: bool = True,
    level: float = 0.95,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Fit:
    """Fit the column named y on those named x, from a CSV or TSV file, a workbook or a Stata file."""
    from numeric.data.files import read_columns

    data = read_columns(Path(path), [*([x] if isinstance(x, str) else x), y], sheet, decimal)
    try:
        return _fit(Design(data.names[-1], tuple(data.names[:-1]), intercept), data.columns, level, data.notes)
    except DataError as error:
        raise DataError(f"{path}: {error}") from None


def _name(column: Any, default: str) -> str:
    name = getattr(column, "name", None)
    return default if name is None else str(name)


def _column(values: Any, name: str) -> Any:
    """A list, or an array with one dimension."""
    if hasattr(values, "__array__"):
        array = np.asanyarray(values)
        if array.ndim == 1 or array.shape[1:] == (1,):
            return array if array.ndim == 1 else np.ravel(array)
    elif hasattr(values, "__iter__") and not isinstance(values, str | bytes | Mapping | set):
        return list(values)
    raise DataError(f"column {name!r} must be one sequence of numbers")


def _matrix(x: Any) -> Any:
    return x if isinstance(x, np.ma.MaskedArray) else np.asarray(x)


def _regressors(x: Any, n: int) -> dict[str, Any]:
    """The columns of the regressors by name, from any of the forms that `fit` takes."""
    if isinstance(x, Mapping) or hasattr(x, "columns"):
        return {str(name): x[name] for name in getattr(x, "columns", x)}
    name = _name(x, "x")
    if getattr(x, "ndim", 1) == 2:
        columns = list(matrix.T if len(matrix := _matrix(x)) == n else matrix)
    else:
        x = _column(x, name)
        if not len(x) or isinstance(x[0], str) or not hasattr(x[0], "__len__"):
            return {name: x}
        rows = [_column(row, f"{name}[{at}]") for at, row in enumerate(x)]
        if len({len(row) for row in rows}) > 1:
            raise DataError(f"the rows of {name!r} differ in length")
        columns = list(zip(*rows, strict=True)) if len(rows) == n else rows
    return {f"x{at}": column for at, column in enumerate(columns, 1)}


def _fit(design: Design, columns: Sequence[Any], level: float, notes: Sequence[str] = ()) -> Fit:
    """Fit columns, of which the response is the last: exactly if they are short lists, or else in floats."""
    n, p = len(columns[-1]), len(design.regressors)
    if not 1 <= p <= MOST_REGRESSORS:
        raise DataError(f"there are {p} regressors; a fit takes from 1 to {MOST_REGRESSORS}")
    named = list(zip(design.columns, columns, strict=True))
    for name, column in named:
        if len(column) != n:
            raise DataError(f"column {name!r} has {len(column)} rows, but {design.response!r} has {n}")
    if n * (p + 1) <= EXACT_VALUES and p <= EXACT_REGRESSORS and all(isinstance(column, list) for column in columns):
        typed = zip(*[_fractions(name, column) for name, column in named], strict=True)
        rows = [row for row in typed if not any(value is None for value in row)]
        design.require_rows(len(rows), n - len(rows))
        columns = list(zip(*rows, strict=True))
        exactly = solve_fractions(design, columns)
        require_independent(exactly, columns)
        return Fit(exactly, columns, level, n - len(rows), notes)
    arrays = [_floats(name, column) for name, column in named]
    solution = solve_in_one_pass(design, arrays)
    if solution is None:
        arrays = complete_rows(design, arrays)
        design.require_rows(len(arrays[0]), n - len(arrays[0]))
        if len(arrays[0]) < n:
            solution = solve_in_one_pass(design, arrays)
        solution = solution or solve_by_qr(design, arrays)
    if p > 1:
        require_independent(solution, arrays)
    return Fit(solution, arrays, level, n - solution.n, notes)


def _fractions(name: str, column: Any) -> list[Any]:
    return [exact(value, f"column {name!r}, row {row}") for row, value in enumerate(column, 1)]


def _floats(name: str, column: Any) -> Array:
    if isinstance(column, np.ndarray) and column.dtype.kind in "cmM":
        raise DataError(f"column {name!r} holds {column.dtype}, not real numbers")
    if type(column) is not np.ndarray and isinstance(column, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(column), np.nan, _floats(name, column.data))
    try:
        return np.asarray(column, float).reshape(len(column))
    except (TypeError, ValueError, OverflowError):
        return np.array(_fractions(name, column), float)
