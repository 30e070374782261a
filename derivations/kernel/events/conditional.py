"""Moments given events, as ratios of means: E[Y | A] = E[1_A Y] / P(A)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derivations.kernel.events.indicators import Indicators
from derivations.kernel.moments.expectations import Moments
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.terms.events import indicator, probability, relations_in_events
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.term import ONE, ZERO, Term, equal, mul, node


class EventConditioning:
    """Finds the normal forms of E, Var and Cov, writing a moment given an event A as E[1_A Y] / P(A).

    That adds the side condition P(A) != 0. A moment with no such event is passed to `Moments`. The event X = x may have
    probability 0, so E[Y | X = x] is instead read as E[Y | X] at x, unless X is 0 or 1, or the claim has an indicator
    in X.
    """

    def __init__(self, normaliser: ScalarNormaliser, moments: Moments, indicators: Indicators) -> None:
        self._normaliser, self._moments, self._indicators = normaliser, moments, indicators
        self._setting = normaliser.setting
        # The symbols in the claim's indicators, and those in any of its events.
        self._in_indicators: frozenset[str] = frozenset()
        self._in_events: frozenset[str] = frozenset()

    def prepare(self, terms: Sequence[Term]) -> None:
        """Record which symbols occur in a claim's indicators and conditioning events. Call it before `value`.

        That decides whether E[Y | X = x] is written as a ratio of means.
        """
        holders = [part for term in terms if Op.INDICATOR in term.ops for part in term.walk()]
        self._in_indicators = self._setting.names_used_by(*[part for part in holders if part.op == Op.INDICATOR])
        if self._indicators.binary:
            self._in_events = self._setting.names_used_by(*relations_in_events(terms))

    def value(self, term: Term) -> Ratio:
        """Return the normal form of an E, Var or Cov term of scalars, which may be conditional on events.

        A moment given an event A is written in ratios of means: E[Y | A] is E[1_A Y] / P(A). One given a 0/1 variable D
        that occurs in the claim's events is split into the cases D = 1 and D = 0. Any other is passed to
        `Moments.value`.
        """
        count = term.op.required_arguments
        operands, conditions = term.args[:count], term.args[count:]
        if not conditions:
            return self._moments.value(term)
        for each in conditions:
            if self._is_binary(each) and each.data in self._in_events:
                return self._by_both_values(term, each)
        events = [each for each in conditions if each.op in RELATIONS and self._needs_a_ratio(each)]
        if not events:
            return self._moments.value(term)
        rest = [each for each in conditions if each not in events]
        event = mul(*map(indicator, events))
        if term.op == Op.E:
            return self._normaliser.value(_mean_given(operands[0], event, rest))
        a, b = operands[0], operands[-1]
        joint, first, second = (_mean_given(body, event, rest) for body in (a * b, a, b))
        return self._normaliser.value(joint - first * second)

    def _is_binary(self, term: Term) -> bool:
        return self._indicators.is_binary(term) and term.data in self._setting.random

    def _needs_a_ratio(self, event: Term) -> bool:
        """True if a moment given this relation is to be written as a ratio of means."""
        subject, level = event.args
        random = self._setting.random
        if random.isdisjoint(self._setting.names_used_by(event)):
            return False
        is_plain = subject.op == Op.SYM and not self._setting.meaning(subject.data)
        is_a_value = event.op == Op.EQ and is_plain and random.isdisjoint(self._setting.names_used_by(level))
        if is_a_value:
            return self._is_binary(subject) or subject.data in self._in_indicators
        return all(map(self._normaliser.is_number, event.args))

    def _by_both_values(self, moment: Term, variable: Term) -> Ratio:
        """Return the normal form of a moment given a binary D, as D E[Y | D = 1] + (1 - D) E[Y | D = 0]."""
        self._normaliser.cite(self._indicators.binary[variable.data])
        count = moment.op.required_arguments
        others = [each for each in moment.args[count:] if each is not variable]
        at_one, at_zero = (
            node(moment.op, *moment.args[:count], *others, equal(variable, level)) for level in (ONE, ZERO)
        )
        return self._normaliser.value(variable * at_one + (1 - variable) * at_zero)


def _mean_given(body: Term, event: Term, conditions: Iterable[Term]) -> Term:
    """Return E[event × body] / P(event), both given the conditions. `event` is an indicator."""
    return node(Op.E, event * body, *conditions) / probability(event, *conditions)
