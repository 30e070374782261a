"""The rules for operators on indices: sums, products, means, least-squares coefficients and Kronecker's delta."""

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
    """Yield the indices `at`, with the index that the term binds set to each value from first to last.

    The same dictionary is yielded each time, so use it before taking the next.
    """
    inner, index = dict(at), term.args[1]
    for value in evaluator.index_range(first, evaluator.integer(last, at)):
        inner[index] = value
        yield inner


def range_values(evaluator: Evaluator, term: TermLike, at: Indices) -> list[Value]:
    """Return the values of the summands of a Σ term, or the factors of a Π term, at the indices that it runs over."""
    body, _, first, last, *filters = term.args
    steps = bound_indices(evaluator, term, at, evaluator.integer(first, at), last)
    if filters:
        return [
            evaluator.value(body, inner) for inner in steps if all(evaluator.is_true(test, inner) for test in filters)
        ]
    return [evaluator.value(body, inner) for inner in steps]


def sequence_values(evaluator: Evaluator, term: TermLike, at: Indices) -> list[Value]:
    """Return a sequence's values at each index from 1 to its size, for a term with arguments body, index, size."""
    return [evaluator.value(term.args[0], inner) for inner in bound_indices(evaluator, term, at, 1, term.args[2])]


def bounded_product(factors: list[Value]) -> Value:
    """Return the product of the factors. Raises WorkLimitError if it grows too long."""
    result: Value = UNIT
    for factor in factors:
        result = result * factor
        if type(result) is fmpq and result.height_bits() > MAX_BITS:
            raise WorkLimitError
    return result


def total(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a Σ term exactly: the sum of its summand over the range of its index."""
    return sum(range_values(evaluator, term, at), NIL)


def product(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a Π term exactly: the product of its factor over the range of its index."""
    return bounded_product(range_values(evaluator, term, at))


def delta(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return 1 if the two indices are equal, and otherwise 0."""
    return fmpq(int(evaluator.integer(term.args[0], at) == evaluator.integer(term.args[1], at)))


def mean(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a sample mean such as x̄ exactly: the average of the term's body over its index, from 1 to its size."""
    values = sequence_values(evaluator, term, at)
    return sum(values, NIL) * invert(fmpq(len(values)))


def coefficient(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return one coefficient of a weighted least-squares fit, by solving X'WX b = X'Wy once for the whole fit."""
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
