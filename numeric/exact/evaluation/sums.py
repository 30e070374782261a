"""The value of a term at one outcome of one sample: each operation, computed as it is defined."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from numeric.exact.budget import MAX_BITS
from numeric.exact.errors import WorkLimitError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.numbers import matrices
from numeric.exact.numbers.scalars import NIL, UNIT, Value, invert
from numeric.exact.terms import TermLike


def bound_indices(evaluator: Evaluator, term: TermLike, at: Indices, first: int, last: TermLike) -> Iterator[Indices]:
    """The indices at each step of a binder, in one dictionary that changes as it goes."""
    inner, index = dict(at), term.args[1]
    for inner[index] in evaluator.index_range(first, evaluator.integer(last, at)):
        yield inner


def range_values(evaluator: Evaluator, term: TermLike, at: Indices) -> list[Value]:
    body, _, first, last, *filters = term.args
    steps = bound_indices(evaluator, term, at, evaluator.integer(first, at), last)
    if filters:
        return [
            evaluator.value(body, inner) for inner in steps if all(evaluator.is_true(test, inner) for test in filters)
        ]
    return [evaluator.value(body, inner) for inner in steps]


def sequence_values(evaluator: Evaluator, term: TermLike, at: Indices) -> list[Value]:
    return [evaluator.value(term.args[0], inner) for inner in bound_indices(evaluator, term, at, 1, term.args[2])]


def bounded_product(factors: list[Value]) -> Value:
    result: Value = UNIT
    for factor in factors:
        result = result * factor
        if type(result) is fmpq and result.height_bits() > MAX_BITS:
            raise WorkLimitError
    return result


def total(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the sum of the body over the range of the index."""
    return sum(range_values(evaluator, term, at), NIL)


def product(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the product of the body over the range of the index."""
    return bounded_product(range_values(evaluator, term, at))


def delta(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return 1 if the two indices are equal, and otherwise 0."""
    return fmpq(int(evaluator.integer(term.args[0], at) == evaluator.integer(term.args[1], at)))


def mean(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    values = sequence_values(evaluator, term, at)
    return sum(values, NIL) * invert(fmpq(len(values)))


def coefficient(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Solve the normal equations X'WX b = X'Wy. One solution serves all the fit's coefficients."""
    weight, _, size, response, *regressors = term.args
    key = (term.args, *[at[index] for index in term.free])
    if key not in evaluator.memo:
        parts = (weight, response, *regressors)
        steps = bound_indices(evaluator, term, at, 1, size)
        observations = [[evaluator.number(part, inner) for part in parts] for inner in steps]
        # With no observations, a row of zeros makes the equations singular.
        weights, responses, *columns = zip(*(observations or [[NIL] * len(parts)]), strict=True)
        evaluator.work.spend(len(weights) * len(columns) ** 2)
        weighted = [[w * entry for w, entry in zip(weights, column, strict=True)] for column in columns]
        gram = matrices.matrix([[matrices.dot(row, column) for column in columns] for row in weighted])
        right = [matrices.dot(row, responses) for row in weighted]
        evaluator.memo[key] = [matrices.dot(row, right) for row in matrices.rows(matrices.inverse(gram))]
    return evaluator.memo[key][term.data]
