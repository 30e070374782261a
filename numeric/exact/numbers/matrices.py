"""Matrices of any exact numbers. A 1×1 matrix is always a plain number, and the number 0 is a zero of any shape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from operator import add, mul

from flint import fmpq, fmpq_mat

from numeric.exact.errors import CannotEvaluateError, UndefinedValueError
from numeric.exact.numbers.scalars import NIL, UNIT, RingElement, Value, invert, is_zero, sign, sqrt

Rows = list[list[Value]]


class ExactMatrix(RingElement):
    """A matrix of exact numbers, larger than 1×1. Build one with `matrix`.

    If all its entries are rational, `rational` holds it as a FLINT matrix, which is faster.
    """

    __slots__ = ("_rows", "rational", "shape")
    rank = 1 << 30

    def __init__(self, rows: Rows | None, rational: fmpq_mat | None) -> None:
        self._rows, self.rational = rows, rational
        self.shape = (len(self.rows), len(self.rows[0])) if rational is None else (rational.nrows(), rational.ncols())

    @property
    def rows(self) -> Rows:
        """The entries, row by row."""
        if self._rows is None:
            self._rows = self.rational.tolist() if self.rational is not None else []
        return self._rows

    def plus(self, other: Value) -> Value:
        """Return self + other. Raises CannotEvaluateError unless other is 0 or has the same shape."""
        if is_zero(other):
            return self
        if shape(other) != self.shape:
            raise CannotEvaluateError("it adds matrices of different shapes")
        if self.rational is not None and other.rational is not None:
            return ExactMatrix(None, self.rational + other.rational)
        return matrix([list(map(add, ours, theirs)) for ours, theirs in zip(self.rows, other.rows, strict=True)])

    def times(self, other: Value) -> Value:
        """Return self times a number or a matrix. Raises CannotEvaluateError if the shapes do not fit."""
        if not isinstance(other, ExactMatrix):
            if self.rational is not None and type(other) is fmpq:
                return ExactMatrix(None, self.rational * other)
            return entrywise(lambda entry: entry * other, self)
        if self.shape[1] != other.shape[0]:
            raise CannotEvaluateError("it multiplies matrices whose shapes do not fit")
        if self.rational is not None and other.rational is not None:
            return _from_flint(self.rational * other.rational)
        return matrix([[dot(row, column) for column in zip(*other.rows, strict=True)] for row in self.rows])


def _from_flint(rational: fmpq_mat) -> Value:
    """Return a FLINT matrix as a value: a number if it is 1×1."""
    return rational[0, 0] if rational.nrows() == rational.ncols() == 1 else ExactMatrix(None, rational)


def matrix(rows: Rows) -> Value:
    """Return the matrix with these rows, or its one entry if it is 1×1. Raises UndefinedValueError if it is empty."""
    if not rows or not rows[0]:
        raise UndefinedValueError("a matrix with no entries")
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    return ExactMatrix(rows, fmpq_mat(rows) if set(map(type, chain(*rows))) == {fmpq} else None)


def tabulate(height: int, width: int, entry: Callable[[int, int], Value]) -> Value:
    """Return the matrix whose entries are `entry(row, column)`, counting from 0."""
    return matrix([[entry(row, column) for column in range(width)] for row in range(height)])


def diagonal(values: Sequence[Value]) -> Value:
    """Return the diagonal matrix with these entries."""
    return tabulate(len(values), len(values), lambda row, column: values[row] if row == column else NIL)


@lru_cache(maxsize=32)
def identity(size: int) -> Value:
    """Return the identity matrix of this size."""
    return diagonal([UNIT] * size)


def rows(value: Value) -> Rows:
    """Return the rows of a matrix. A number is one row with one entry."""
    return value.rows if isinstance(value, ExactMatrix) else [[value]]


def entries(value: Value) -> list[Value]:
    """Return the entries of a matrix, row by row, or a list of the one number."""
    return [entry for row in value.rows for entry in row] if isinstance(value, ExactMatrix) else [value]


def shape(value: Value) -> tuple[int, int]:
    """Return (height, width), which is (1, 1) for a number."""
    return value.shape if isinstance(value, ExactMatrix) else (1, 1)


def entrywise(function: Callable[[Value], Value], value: Value) -> Value:
    """Return the result of applying a function to each entry of a matrix, or to a number."""
    return (
        matrix([list(map(function, row)) for row in value.rows]) if isinstance(value, ExactMatrix) else function(value)
    )


def dot(left: Sequence[Value], right: Sequence[Value]) -> Value:
    """Return the sum of the products of two sequences, as far as the shorter goes."""
    return sum(map(mul, left, right), NIL)


def transpose(value: Value) -> Value:
    """Return the transpose. A number is its own transpose."""
    if not isinstance(value, ExactMatrix):
        return value
    if value.rational is not None:
        return ExactMatrix(None, value.rational.transpose())
    return ExactMatrix([list(column) for column in zip(*value.rows, strict=True)], None)


def _square_rows(value: Value) -> Rows:
    """Return the rows of a matrix. Raises CannotEvaluateError if it is not square."""
    if shape(value)[0] != shape(value)[1]:
        raise CannotEvaluateError("it needs a square matrix, and has another shape")
    return rows(value)


def trace(value: Value) -> Value:
    """Return the sum of the diagonal of a square matrix."""
    return sum((row[at] for at, row in enumerate(_square_rows(value))), NIL)


def determinant(value: Value) -> Value:
    """Return the determinant of a square matrix."""
    size = len(_square_rows(value))
    if isinstance(value, ExactMatrix) and value.rational is not None:
        return value.rational.det()
    # Faddeev and LeVerrier's recurrence divides by integers alone, so it is right for derivatives and polynomials.
    product, factor = value, trace(value)
    for step in range(2, size + 1):
        product = value * (product - identity(size) * factor)
        factor = trace(product) * fmpq(1, step)
    return factor if size % 2 else -factor


def eliminate(table: Rows, columns: int) -> list[int]:
    """Bring the table to reduced row echelon form in place, and return the positions of the pivot columns.

    Pivots are sought only among its first `columns` columns.
    """
    pivots: list[int] = []
    for column in range(columns):
        top = len(pivots)
        found = next((at for at in range(top, len(table)) if sign(table[at][column])), None)
        if found is None:
            continue
        table[top], table[found] = table[found], table[top]
        scale = invert(table[top][column])
        table[top] = pivot = [entry * scale for entry in table[top]]
        for at, row in enumerate(table):
            if at != top and not is_zero(factor := row[column]):
                table[at] = [entry - factor * above for entry, above in zip(row, pivot, strict=True)]
        pivots.append(column)
    return pivots


def inverse(value: Value) -> Value:
    """Return the inverse of a square matrix or a number. Raises UndefinedValueError if it is singular."""
    if not isinstance(value, ExactMatrix):
        return invert(value)
    size = len(_square_rows(value))
    if value.rational is not None:
        if value.rational.det():
            return ExactMatrix(None, value.rational.inv())
    else:
        table = [row + unit for row, unit in zip(value.rows, rows(identity(size)), strict=True)]
        if len(eliminate(table, size)) == size:
            return matrix([row[size:] for row in table])
    raise UndefinedValueError("the inverse of a singular matrix")


def blocks(grid: Rows) -> Value:
    """Return the block matrix assembled from a grid, given by rows, of numbers and matrices.

    The number 0 stands for a zero block of the size that its row and column need. Raises CannotEvaluateError if the
    blocks do not fit.
    """
    heights = [max(shape(block)[0] for block in row) for row in grid]
    widths = [max(shape(block)[1] for block in column) for column in zip(*grid, strict=True)]
    joined: Rows = []
    for height, row in zip(heights, grid, strict=True):
        lines: Rows = [[] for _ in range(height)]
        for width, block in zip(widths, row, strict=True):
            if is_zero(block):
                parts = [[NIL] * width] * height
            elif shape(block) == (height, width):
                parts = rows(block)
            else:
                raise CannotEvaluateError("the blocks of a matrix do not fit")
            for line, part in zip(lines, parts, strict=True):
                line.extend(part)
        joined.extend(lines)
    return matrix(joined)


def is_symmetric(value: Value) -> bool:
    """True if the matrix is square and no entry is known to differ from its mirror image."""
    return shape(value)[0] == shape(value)[1] and not any(map(sign, entries(value - transpose(value))))


def _ldl_columns(value: Value) -> list[list[Value]] | None:
    """Return the columns of L·D, where value = L·D·L'; or None if the matrix is not positive semidefinite."""
    rest, columns = [list(row) for row in _square_rows(value)], []
    for at in range(len(rest)):
        column = [row[at] for row in rest]
        direction = sign(column[at])
        if direction is None:
            raise UndefinedValueError("a matrix too near to singular to tell its sign")
        if direction < 0 or (direction == 0 and any(map(sign, column))):
            return None
        columns.append(column)
        if direction:
            ratios = [entry * invert(column[at]) for entry in column]
            rest = [[entry - a * b for entry, b in zip(row, column)] for row, a in zip(rest, ratios)]  # noqa: B905
    return columns


def definiteness(value: Value) -> int:
    """Return 1 if a symmetric matrix is positive definite, 0 if it is only positive semidefinite, and otherwise -1.

    A number counts as a 1×1 matrix. Raises UndefinedValueError if inexact entries leave the answer in doubt.
    """
    columns = _ldl_columns(value)
    return -1 if columns is None else int(all(sign(column[at]) for at, column in enumerate(columns)))


def cholesky(value: Value) -> Value:
    """Return the lower triangular L with L·L' = value; for a number, its square root.

    Raises UndefinedValueError unless the value is symmetric and positive semidefinite.
    """
    if not isinstance(value, ExactMatrix):
        return sqrt(value)
    columns = _ldl_columns(value) if is_symmetric(value) else None
    if columns is None:
        raise UndefinedValueError("a variance matrix that is not positive semidefinite")
    scales = [invert(sqrt(column[at])) if sign(column[at]) else NIL for at, column in enumerate(columns)]
    return tabulate(len(columns), len(columns), lambda row, column: columns[column][row] * scales[column])
