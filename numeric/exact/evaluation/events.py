"""Indicators, sums over the values of a random variable, and functions of which nothing is known."""

from __future__ import annotations

from flint import fmpq

from numeric.exact.errors import CannotEvaluateError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.evaluation.moments import fingerprints, outcomes
from numeric.exact.numbers.matrices import entries
from numeric.exact.numbers.polynomials import RandomPolynomial
from numeric.exact.numbers.scalars import NIL, UNIT, Value
from numeric.exact.numbers.sources import stable_hash
from numeric.exact.terms import TermLike

# The steps that a new evaluator costs.
_BINDING_STEPS = 10


def drawn_number(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the term's value at the evaluator's outcome, as a number with no random variable left in it.

    Raises OutcomeNeeded if a variable is yet to be drawn, and CannotEvaluateError if that variable is normal.
    """
    return _settled(evaluator.number(term, at))


def _settled(value: Value) -> Value:
    if isinstance(value, RandomPolynomial):
        value.require_outcomes()
    return value


def indicator(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return 1 if the term's relation holds at the evaluator's outcome, and 0 if not."""
    return UNIT if evaluator.is_true(term.args[0], at) else NIL


def arbitrary_number(evaluator: Evaluator, *key: object) -> fmpq:
    """Return a small pseudo-random fraction other than 0. The sample's seed and the key determine it."""
    draw = stable_hash(evaluator.sample.seed, *key)
    return fmpq(draw % 13 + 1, draw // 13 % 3 + 1) * (1 if draw // 39 % 4 else -1)


def opaque(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return a pseudo-random value for an unknown function, determined by its name and its arguments' values."""
    values = [_settled(entry) for arg in term.args for entry in entries(evaluator.value(arg, at))]
    return arbitrary_number(evaluator, str(term.data), fingerprints(values))


def with_value(evaluator: Evaluator, bound: TermLike, value: Value) -> Evaluator:
    """Return an evaluator for the same outcome, in which the symbol `bound` has this value."""
    if evaluator.outer:
        raise CannotEvaluateError("it differentiates an integral, or a sum over values")
    evaluator.work.spend(_BINDING_STEPS)
    return Evaluator(evaluator.sample, evaluator.outcome, {**evaluator.perturbed, (bound.data, ()): value})


def value_sum(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the sum of the body, as its bound symbol takes each value that the law gives the variable."""
    body, bound, variable = term.args
    taken = outcomes(evaluator.before_draws(), lambda outcome: drawn_number(outcome, variable, at))
    distinct = {fingerprints([value]): value for _, _, value in taken}
    return sum((with_value(evaluator, bound, value).number(body, at) for value in distinct.values()), NIL)
