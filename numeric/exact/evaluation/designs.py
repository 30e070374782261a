"""The rules for a fit on any number of regressors: the design is written out, and X'X is inverted."""

from __future__ import annotations

from numeric.exact.errors import UndefinedValueError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.numbers import matrices
from numeric.exact.numbers.scalars import NIL, UNIT, Value
from numeric.exact.terms import TermLike

# The number of the constant among the columns.
_CONSTANT = 0


def _column_numbers(evaluator: Evaluator, design: TermLike, at: Indices) -> list[int]:
    """Return the numbers of the design's columns. Raises UndefinedValueError if it has no regressor."""
    first, last = (evaluator.integer(end, at) for end in design.args[0].args[2:])
    if not 1 <= first <= last:
        raise UndefinedValueError("a design with no regressors")
    regressors = list(evaluator.index_range(first, last))
    return [_CONSTANT, *regressors] if design.data else regressors


def _row(evaluator: Evaluator, design: TermLike, at: Indices, numbers: list[int], observation: int) -> list[Value]:
    """Return the entries of these columns at one observation."""
    run, row_index, _ = design.args
    body, column_index = run.args[:2]
    return [
        UNIT if number == _CONSTANT else evaluator.number(body, {**at, row_index: observation, column_index: number})
        for number in numbers
    ]


def _gram(evaluator: Evaluator, design: TermLike, at: Indices, numbers: list[int]) -> Value:
    """Return X'X for these columns."""
    size = evaluator.integer(design.args[2], at)
    evaluator.work.spend(size * len(numbers) ** 2)
    rows = [_row(evaluator, design, at, numbers, observation) for observation in evaluator.index_range(1, size)]
    columns = [[row[place] for row in rows] for place in range(len(numbers))]
    return matrices.matrix([[matrices.dot(a, b) for b in columns] for a in columns])


def _weights(
    evaluator: Evaluator, design: TermLike, at: Indices, numbers: list[int], observation: int
) -> dict[int, Value]:
    """Return (X'X)⁻¹x for one observation's row x, by column number. Raises UndefinedValueError if X'X is singular."""
    memo = evaluator.fixed if evaluator.random.isdisjoint(design.names) else evaluator.memo
    key = (design, tuple(numbers), *[at[index] for index in design.free])
    if key not in memo:
        memo[key] = matrices.rows(matrices.inverse(_gram(evaluator, design, at, numbers)))
    if (key, observation) not in memo:
        row = _row(evaluator, design, at, numbers, observation)
        memo[key, observation] = dict(zip(numbers, [matrices.dot(line, row) for line in memo[key]], strict=True))
    weights: dict[int, Value] = memo[key, observation]
    return weights


def _kept_columns(evaluator: Evaluator, term: TermLike, at: Indices) -> list[int]:
    """Return the columns of a leverage's or a weight's design, less the one that it skips.

    Raises UndefinedValueError if that one is no regressor, or the whole design is singular.
    """
    design, numbers = term.args[0], _column_numbers(evaluator, term.args[0], at)
    if len(term.args) == 3:
        return numbers
    _weights(evaluator, design, at, numbers, 1)
    skipped = evaluator.integer(term.args[3], at)
    if skipped == _CONSTANT or skipped not in numbers:
        raise UndefinedValueError("a regressor left out of a model that lacks it")
    return [number for number in numbers if number != skipped]


def determinant(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the exact value of det(X'X) on the sample, where X is the design matrix that the term describes."""
    return matrices.determinant(_gram(evaluator, term, at, _column_numbers(evaluator, term, at)))


def weight(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the exact weight w of an observation in a least-squares coefficient, b = Σ wᵢyᵢ: an entry of (X'X)⁻¹X'.

    The term gives the design, the coefficient and the observation. It is 0 if the fit has no such coefficient.
    """
    numbers = _kept_columns(evaluator, term, at)
    position, observation = (evaluator.integer(arg, at) for arg in term.args[1:3])
    return _weights(evaluator, term.args[0], at, numbers, observation)[position] if position in numbers else NIL


def leverage(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the exact entry (a, b) of the hat matrix X(X'X)⁻¹X', for the term's design and two observations.

    If the term names a regressor to skip, X lacks that column. Raises UndefinedValueError if X'X is singular.
    """
    design, numbers = term.args[0], _kept_columns(evaluator, term, at)
    if not numbers:
        return NIL
    a, b = (evaluator.integer(arg, at) for arg in term.args[1:3])
    weights = _weights(evaluator, design, at, numbers, b)
    return matrices.dot(_row(evaluator, design, at, numbers, a), list(weights.values()))
