"""The rules that events, integrals and unknown functions add to the scalar core and to moments."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import product

from derivations.kernel.events import chain_rule
from derivations.kernel.events.conditional import EventConditioning
from derivations.kernel.events.independence import JointIndependence
from derivations.kernel.events.indicators import Indicators
from derivations.kernel.events.integrals import Integrals
from derivations.kernel.moments.expectations import Moments
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import NONNEGATIVE, NONPOSITIVE, SignSet
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term

# The most events whose joint outcomes are listed, to bound a sum of probabilities.
MAX_EVENTS = 8


class EventRules:
    """The rules for indicators, moments given events, integrals, sums over values and unknown functions.

    Making one adds them to the normaliser.
    """

    def __init__(self, normaliser: ScalarNormaliser, moments: Moments) -> None:
        self._normaliser, rules = normaliser, normaliser.rules
        self._indicators = indicators = Indicators(normaliser)
        self._conditioning = EventConditioning(normaliser, moments, indicators)
        integrals = Integrals(normaliser, indicators)

        rules.value.update(dict.fromkeys(MOMENTS, self._conditioning.value))
        rules.value[Op.INDICATOR] = indicators.value
        rules.value[Op.INTEGRAL] = integrals.integral
        rules.value[Op.VALUE_SUM] = integrals.value_sum
        rules.value[Op.OPAQUE] = lambda term: normaliser.atom(term.with_args(map(normaliser.normal_term, term.args)))
        rules.derivative[Op.OPAQUE] = partial(chain_rule.of_unknown_function, normaliser)
        rules.derivative[Op.INTEGRAL] = chain_rule.of_integral
        rules.reduction[Op.INDICATOR] = indicators.reduced
        rules.sign[Op.INDICATOR] = lambda term: NONNEGATIVE
        rules.implicit_operators.add(Op.VALUE_SUM)
        moments.hooks.append(JointIndependence(normaliser, moments).mean)
        if not normaliser.setting.random.isdisjoint(indicators.binary):
            normaliser.add_reduction(indicators.reduced)

    def prepare(self, terms: Sequence[Term]) -> None:
        """Set up the rules for events from `terms`, which are a claim and the bodies of the definitions that it uses.

        If they or the constraints have an indicator, or there is a 0/1 variable, it records which symbols occur in
        events. It then also adds the rule for the sign of a sum of probabilities, such as P(A) − P(A ∩ B) ≥ 0. Call it
        before normalising the claim.
        """
        terms = [*terms, *self._normaliser.setting.constraints]
        if self._indicators.binary or any(Op.INDICATOR in term.ops for term in terms):
            self._conditioning.prepare(terms)
            self._normaliser.rules.sign_hooks.append(self._sign_of_probabilities)

    def _sign_of_probabilities(self, term: Term) -> SignSet | None:
        """The sign of a sum such as P(A) + P(B) - P(A ∩ B), if the same sum of indicators has it at every outcome."""
        if term.op != Op.ADD or Op.E not in term.ops or Op.GIVEN in term.ops or not self._normaliser.is_number(term):
            return None
        weights = self._weights_of_events(self._normaliser.value(term))
        events = list(dict.fromkeys(event for _, joint in weights for event in joint))
        if not 0 < len(events) <= MAX_EVENTS:
            return None
        totals = []
        for truths in product((False, True), repeat=len(events)):
            happen = {event for event, truth in zip(events, truths, strict=True) if truth}
            totals.append(sum(weight for weight, joint in weights if happen.issuperset(joint)))
        if min(totals) < 0 < max(totals):
            return None
        for event in filter(self._indicators.is_binary, events):
            self._normaliser.cite(self._indicators.binary[event.data])
        return (NONNEGATIVE if min(totals) >= 0 else NONPOSITIVE) & self._normaliser.signs.by_form(term)

    def _weights_of_events(self, value: Ratio) -> list[tuple[Fraction, tuple[Term, ...]]]:
        """The value as a sum of numbers times P(A ∩ B ∩ …), each with its events; [] if it is no such sum."""
        weights = []
        for weight, monomial in [] if value.below else value.monomials():
            events: tuple[Term, ...] = ()
            if monomial:
                (mean, power), *more = monomial
                if more or power != 1 or mean.op != Op.E or len(mean.args) > 1:
                    return []
                events = mean.args[0].args if mean.args[0].op == Op.MUL else mean.args
            if not all(each.op == Op.INDICATOR or self._indicators.is_binary(each) for each in events):
                return []
            weights.append((weight, events))
        return weights
