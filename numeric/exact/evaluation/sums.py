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
    """Yield the index values for each step of a sum or the like: `at`, plus the term's own index from first to last.

    `last` is a term, such as n, which is evaluated; both ends are included. `at` is not changed. One copy of it is
    updated and yielded each time, so use it before taking the next.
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
    """Return the list of the values of a term's first argument, as its index runs from 1 to its size.

    The term has the arguments (body, index, size), as a mean or a diag does. For the mean of x_i, the list is x_1, …,
    x_n.
    """
    return [evaluator.value(term.args[0], inner) for inner in bound_indices(evaluator, term, at, 1, term.args[2])]


def bounded_product(factors: list[Value]) -> Value:
    """Return the product of the factors, in order; 1 for none.

    Raises WorkLimitError if a partial product is a fraction of more than `MAX_BITS` bits.
    """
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
    """Evaluate a term that stands for one coefficient of a weighted least-squares fit, exactly, on the sample.

    The term holds the weights, the response, the regressors and the coefficient's position. X'WX b = X'Wy is solved
    once and cached for the other coefficients. Raises UndefinedValueError if X'WX is singular.
    """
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
