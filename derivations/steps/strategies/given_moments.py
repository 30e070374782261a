"""A moment that a given settles indirectly, as Var(X + Y) = 10 does Cov(X, Y), is found by solving that given."""

from derivations.steps.algebra.closed_forms import best_arrangement
from derivations.steps.algebra.context import stated
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import Step
from derivations.steps.rules import apply_until_done, cross_terms, moments
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ONE, ZERO, Term, equal

_OPENING = (
    moments.shift_and_scale,
    cross_terms.variance_of_a_sum,
    moments.bilinearity,
    moments.linearity,
    moments.assumed_moment,
)


def solve_a_given_for(builder: DerivationBuilder, moment: Term) -> Term | None:
    """Find `moment`, an E, Var or Cov, by solving a given equation for it; add the steps, and return its value.

    For example, Var(X + Y) = 10 gives Cov(X, Y) if both variances are known. The value is recorded as a result. Return
    None, and add nothing, if its value is already known, or if no given equation has it as its only unknown moment once
    expanded.
    """
    context = builder.context
    if moment.op not in MOMENTS or builder.setting.shapes or context.known_values(moment):
        return None
    for fact in [each for each in builder.setting.assumptions if each.kind == "constraint"]:
        given = stated(fact)
        steps = apply_until_done(given.args[0], _OPENING, context) if given.op == Op.EQ else []
        if not steps or not MOMENTS.isdisjoint(given.args[1].ops):
            continue
        left, right = steps[-1].right, given.args[1]
        places = [part for part in context.subterms(left) if context.alike(part, moment)]
        rest, at_one = (context.replaced(left, dict.fromkeys(places, each).get) for each in (ZERO, ONE))
        if not places or not MOMENTS.isdisjoint(rest.ops):
            continue
        value = best_arrangement((right - rest) / (at_one - rest), context)
        if context.holds(equal(moment, value)):
            builder.check(equal(moment, value))
            rows = [Step(given.args[0], right, ("given", fact), follows=True)]
            rows += [Step(step.right, right, step.reason, follows=True) for step in steps]
            builder.add_passage((), [*rows, Step(moment, value, ("solve for ", moment), follows=True)])
            builder.conclude(equal(moment, value))
            return value
    return None
