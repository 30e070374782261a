"""Fitting a sample, whether it comes as sequences, arrays or a file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from numeric.data.files import read_columns
from numeric.data.typed_numbers import exact
from numeric.errors import DataError
from numeric.fitting.arrays import Array, complete_rows, solve_by_qr, solve_in_one_pass
from numeric.fitting.collinearity import require_independent
from numeric.fitting.dataset import Dataset, may_be_formula, read_dataset
from numeric.fitting.decimals import solve_fractions
from numeric.fitting.regressors import column_of, model_of
from numeric.fitting.result import Fit
from numeric.fitting.solution import MOST_REGRESSORS, Design, Solution

# Typed data within both of these is fitted exactly; beyond them fractions would be slow.
EXACT_VALUES, EXACT_REGRESSORS = 100_000, 30


def fit(
    x: Any, y: Any, *, intercept: bool = True, level: float = 0.95, robust: bool = False, response: str | None = None
) -> Fit:
    """Fit y on x by least squares.

    `x` is one sequence, a mapping of names to sequences, a data frame, or a matrix with a row for each observation.
    Plain sequences are fitted exactly, as typed; arrays in floating point. A row with None or NaN is dropped.
    With `robust`, the standard errors and tests are heteroskedasticity-robust (HC1).

    >>> line = fit([1, 2, 3, 4, 5], [0.75, 2.25, 4, 2.5, 5.5])
    >>> line.slope, line.exact.intercept
    (0.975, Fraction(3, 40))
    """
    response = response or _name(y, "y")
    y = _column(y, response)
    regressors = _regressors(x, len(y))
    design = Design(response, tuple(regressors), intercept)
    solution, columns = _solve(design, [*[_column(column, name) for name, column in regressors.items()], y])
    return Fit(solution, columns, level, len(y) - solution.n, robust=robust)


def fit_file(
    path: str | PathLike[str],
    y: str,
    x: str | Sequence[str],
    *,
    intercept: bool = True,
    level: float = 0.95,
    robust: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Fit:
    """Read a CSV or TSV file, a workbook or a Stata file, and fit `y` on `x` by least squares.

    Each is the name of a column, or a formula such as "log(wage)", "exper^2", "educ*female" or "C(region)". Rows with a
    missing value are dropped. `level` is the confidence level, `robust` asks for HC1 standard errors, `sheet` chooses a
    workbook's sheet, and `decimal` is "point" or "comma". Raises DataError if the file cannot be read or fitted.
    """
    xs = [x] if isinstance(x, str) else list(x)
    if any(map(may_be_formula, [*xs, y])):
        dataset = read_dataset(Path(path), [*xs, y], sheet, decimal)
        with naming_file(path):
            return fit_dataset(dataset, y, xs, intercept=intercept, level=level, robust=robust)
    data = read_columns(Path(path), [*xs, y], sheet, decimal)
    with naming_file(path):
        solution, columns = _solve(Design(data.names[-1], tuple(data.names[:-1]), intercept), data.columns)
        return Fit(solution, columns, level, len(data.rows) - solution.n, data.notes, robust)


def fit_dataset(
    data: Dataset,
    y: str,
    xs: Sequence[str],
    *,
    intercept: bool = True,
    level: float = 0.95,
    robust: bool = False,
    exactly: bool = True,
) -> Fit:
    """Fit `y` on `xs` by least squares; each is a column or a formula for which the dataset was read.

    Rows with a missing value are dropped. Unless `exactly` is False, fractions are used where they can be.
    """
    model, used = model_of(data, y, xs, intercept)
    dropped = len(data.rows) - len(used.rows)
    model.design.require_rows(len(used.rows), dropped)
    exactly = exactly and model.is_rational and _is_small(len(used.rows), len(model.regressors))
    columns = [column_of(variable, used, exactly) for variable in (*model.regressors, model.response)]
    return Fit(*_solve(model.design, columns), level, dropped, data.notes, robust, model)


@contextmanager
def naming_file(path: str | PathLike[str]) -> Iterator[None]:
    """A context manager that puts the file's name before the message of any DataError raised inside it."""
    try:
        yield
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


def _is_small(rows: int, regressors: int) -> bool:
    return rows * (regressors + 1) <= EXACT_VALUES and regressors <= EXACT_REGRESSORS


def _solve(design: Design, columns: Sequence[Any]) -> tuple[Solution[Any], Sequence[Any]]:
    """The solution, and the columns without any incomplete rows. Short lists are fitted exactly, the rest in floats."""
    n, p = len(columns[-1]), len(design.regressors)
    if not 1 <= p <= MOST_REGRESSORS:
        raise DataError(f"there are {p} regressors; a fit takes from 1 to {MOST_REGRESSORS}")
    named = list(zip(design.columns, columns, strict=True))
    for name, column in named:
        if len(column) != n:
            raise DataError(f"column {name!r} has {len(column)} rows, but {design.response!r} has {n}")
    if _is_small(n, p) and all(isinstance(column, list) for column in columns):
        typed = zip(*[_fractions(name, column) for name, column in named], strict=True)
        rows = [row for row in typed if not any(value is None for value in row)]
        design.require_rows(len(rows), n - len(rows))
        columns = list(zip(*rows, strict=True))
        exactly = solve_fractions(design, columns)
        require_independent(exactly, columns)
        return exactly, columns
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
    return solution, arrays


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
