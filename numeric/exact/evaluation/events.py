"""Indicators, sums over the values of a random variable, and functions of which nothing is known."""

from __future__ import annotations

import re

from flint import fmpq

from numeric.exact.errors import CannotEvaluateError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.evaluation.moments import fingerprints, outcomes
from numeric.exact.numbers.matrices import entries
from numeric.exact.numbers.polynomials import RandomPolynomial
from numeric.exact.numbers.scalars import NIL, UNIT, Dual, Value
from numeric.exact.numbers.sources import stable_hash
from numeric.exact.terms import TermLike

# The steps that a new evaluator costs.
_BINDING_STEPS = 10
_PRIMED = re.compile(r"(.+)\^\{('+)\}")


def drawn_number(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return a scalar term's value as a definite number, and never as a polynomial in random variables.

    If it depends on a discrete random draw whose outcome the evaluator has not fixed, raise OutcomeNeeded, so that the
    caller can try each outcome. If it depends only on normal variables, raise CannotEvaluateError.
    """
    return _settled(evaluator.number(term, at))


def _settled(value: Value) -> Value:
    if isinstance(value, RandomPolynomial):
        value.require_outcomes()
    return value


def indicator(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate an indicator term such as 𝟙{X > 0}: 1 if its relation holds for the evaluator's values, and 0 if not.

    Raises UndefinedValueError if the relation's sides are too close to tell apart.
    """
    return UNIT if evaluator.is_true(term.args[0], at) else NIL


def arbitrary_number(evaluator: Evaluator, *key: object) -> fmpq:
    """Return a small pseudo-random fraction other than 0. The sample's seed and the key determine it."""
    draw = stable_hash(evaluator.sample.seed, *key)
    return fmpq(draw % 13 + 1, draw // 13 % 3 + 1) * (1 if draw // 39 % 4 else -1)


def opaque(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a call of an unspecified function, such as f(x), by giving it a pseudo-random rational value.

    In one sample, the same name and argument values always give the same value. Its derivatives are pseudo-random too.
    f′ and f″ are taken as the derivatives of f in its last argument.
    """
    values = [_settled(entry) for arg in term.args for entry in entries(evaluator.value(arg, at))]
    name, primes = str(term.data), 0
    if primed := _PRIMED.fullmatch(name):
        name, primes = primed[1], len(primed[2])
    return _arbitrary_derivative(evaluator, name, (len(values) - 1,) * primes, values)


def _arbitrary_derivative(evaluator: Evaluator, name: str, by: tuple[int, ...], values: list[Value]) -> Value:
    """Return the named function, differentiated once by each argument whose position is in `by`, at the values."""
    rank, centre, slopes = split_duals(values)
    if not slopes:
        return arbitrary_number(evaluator, (name, by) if by else name, fingerprints(list(map(_settled, values))))
    change = NIL
    for position, slope in slopes.items():
        change += slope * _arbitrary_derivative(evaluator, name, tuple(sorted((*by, position))), centre)
    return Dual(rank, _arbitrary_derivative(evaluator, name, by, centre), change)


def split_duals(values: list[Value]) -> tuple[int, list[Value], dict[int, Value]]:
    """Split a list of values, some of them dual numbers a + bε, into (rank, the list of a, the b by position).

    Nested derivatives each have their own ε, and only the one with the highest `rank` is split off. A value without
    that ε is its own a, and has no b. If no value is dual, the result is (0, the values, {}).
    """
    rank = max((value.rank for value in values if isinstance(value, Dual)), default=0)
    moving = {k: value for k, value in enumerate(values) if isinstance(value, Dual) and value.rank == rank}
    centre = [moving[k].value if k in moving else value for k, value in enumerate(values)]
    return rank, centre, {k: value.slope for k, value in moving.items()}


def with_value(evaluator: Evaluator, bound: TermLike, value: Value) -> Evaluator:
    """Return a new evaluator for the same sample and outcome, in which the symbol `bound` has this value.

    It serves an integral or a sum over values. Raises CannotEvaluateError inside a derivative.
    """
    if evaluator.outer:
        raise CannotEvaluateError("it differentiates an integral, or a sum over values")
    evaluator.work.spend(_BINDING_STEPS)
    return Evaluator(evaluator.sample, evaluator.outcome, {**evaluator.perturbed, (bound.data, ()): value})


def value_sum(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a sum over the values of a random variable, such as Σₓ x P(X = x), under the sample's distribution."""
    body, bound, variable = term.args
    taken = outcomes(evaluator.before_draws(), lambda outcome: drawn_number(outcome, variable, at))
    distinct = {fingerprints([value]): value for _, _, value in taken}
    return sum((with_value(evaluator, bound, value).number(body, at) for value in distinct.values()), NIL)
