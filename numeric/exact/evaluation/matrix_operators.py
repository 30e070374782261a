"""The rules for operators that build a matrix or take an entry from one."""

from __future__ import annotations

from numeric.exact.errors import CannotEvaluateError, UndefinedValueError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.evaluation.sums import sequence_values
from numeric.exact.numbers import matrices
from numeric.exact.numbers.scalars import UNIT, Value
from numeric.exact.terms import TermLike
from numeric.operators import OpName


def identity(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the identity matrix of the term's size."""
    return matrices.identity(_side(evaluator, term, at))


def ones(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return a column of ones of the term's size."""
    return matrices.matrix([[UNIT] for _ in range(_side(evaluator, term, at))])


def column(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a stacked sequence such as (x₁, …, xₙ)': the column whose i-th block is the term's body at i."""
    return matrices.blocks([[part] for part in sequence_values(evaluator, term, at)])


def diagonal(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate diag(w₁, …, wₙ): the diagonal matrix whose i-th entry is the term's body at the index i."""
    return matrices.diagonal(sequence_values(evaluator, term, at))


def from_blocks(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a term that writes a matrix out entry by entry, and return that matrix.

    An entry may itself be a matrix, as in [X Z]. Raises CannotEvaluateError if such blocks do not fit together.
    """
    values = [evaluator.value(part, at) for part in term.args]
    return matrices.blocks([values[start : start + term.data] for start in range(0, len(values), term.data)])


def entry(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a term [A]ᵢⱼ: the entry of the matrix A in row i and column j, counted from 1.

    Raises UndefinedValueError if that is outside the matrix.
    """
    value, row, column = (
        evaluator.value(term.args[0], at),
        evaluator.integer(term.args[1], at),
        evaluator.integer(term.args[2], at),
    )
    height, width = matrices.shape(value)
    if not (0 < row <= height and 0 < column <= width):
        raise UndefinedValueError("an entry outside its matrix")
    return matrices.rows(value)[row - 1][column - 1]


def _side(evaluator: Evaluator, term: TermLike, at: Indices) -> int:
    """Return the size of an identity matrix or a column of ones, and spend the steps to build it."""
    if not term.args:
        raise CannotEvaluateError("the size of an identity matrix or of a column of ones is not known")
    size = evaluator.integer(term.args[0], at)
    evaluator.work.spend(size * size // 4 if term.op == OpName.IDENTITY else size)
    return size
