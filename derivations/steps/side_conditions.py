"""What a derivation needs in order to be defined, such as Sxx ≠ 0, in the form in which it is printed."""

from collections.abc import Iterable, Iterator, Sequence

from derivations.steps.algebra.closed_forms import shortest_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import positive_first
from derivations.steps.algebra.recurrences import recurrence
from derivations.steps.algebra.signs import is_never_negative
from derivations.steps.rules.limits import of_the_population
from derivations.steps.rules.moments import covariance
from derivations.terms.operators import LIMITS, MOMENTS, Op
from derivations.terms.term import ZERO, Term, equal, node


def in_the_population(condition: Term, context: RuleContext) -> Term:
    """Return a condition that a probability limit needs, rewritten in population variables: x in place of xᵢ.

    A condition such as E[xz] - E[x] E[z] ≠ 0 becomes Cov(x, z) ≠ 0, and likewise for a variance.
    """
    condition = of_the_population(condition, context.setting)
    variables = [part.args[0] for part in condition.walk() if part.op == Op.E and part.args[0].op == Op.SYM]
    spreads = [covariance(variables[0], variables[-1], (), context)] if 0 < len(variables) <= 2 else []
    # The condition has the model put in, where the question has the response.
    spreads += [node(Op.VAR, each.head) for each in context.setting.equations.values() if not each.head.args]
    for spread in spreads if condition.op == Op.NE else ():
        if any(context.holds(equal(condition.args[0], each)) for each in (spread, -spread)):
            return node(Op.NE, spread, ZERO)
    return condition


def in_factors(conditions: Iterable[Term], context: RuleContext) -> Iterator[Term]:
    """Yield the side conditions tidied, with each "product ≠ 0" split into one "factor ≠ 0" for each factor.

    n Sxx (1 - r) ≠ 0 gives Sxx ≠ 0 and 1 - r ≠ 0. A factor that is plainly positive, as n or σ is, gives no condition,
    nor does a denominator. A root gives one on what is under it. Inequalities and conditions on matrices are not split.
    There may be repeats.
    """
    for condition in conditions:
        subject = context.cleaned(condition.args[0])
        condition = condition.with_args([subject, *condition.args[1:]])
        if condition.op != Op.NE or context.is_matrix(subject):
            yield condition
            continue
        subject = subject if context.size(subject) < 6 else shortest_form(subject, context)
        factors = [base for base, power in context.product(subject).powers if power > 0]
        # A root is zero just where what is under it is.
        under = [context.product(base.args[0] if base.op == Op.SQRT else base) for base in factors]
        factors = [base for product in under for base, power in product.powers if power > 0]
        for factor in [factor for factor in factors if not _is_plainly_positive(factor, context)]:
            yield node(Op.NE, context.added(positive_first(context.summands(factor))), ZERO)


def _is_plainly_positive(term: Term, context: RuleContext) -> bool:
    """True for a term such as σ or 1/n + x̄²/Sxx: no summand is negative, and one is positive by convention."""
    positive = context.setting.size.names | context.setting.positive
    return (
        is_never_negative(term, context)
        and any(
            part.scale > 0 and all(base.op == Op.SYM and base.data in positive for base in part.bases)
            for part in context.summands(term)
        )
        and all(part.scale > 0 for part in context.summands(term))
    )


def conditions_to_print(conditions: Iterable[Term], shown: Sequence[Term], context: RuleContext) -> list[Term]:
    """Return the side conditions of a derivation, such as Sxx ≠ 0, split into factors and without repeats.

    `shown` has the derivation's results and steps, as relations. A condition on moments is restated as one on an equal
    divisor in those, and of two equal forms the shorter is kept. ρ ≠ 0, for the coefficient of a recurrence, is dropped
    unless something shown needs it.
    """
    seen = [_as_seen(each, shown, context) for each in conditions]
    distinct = list({context.canonical(each): each for each in in_factors(seen, context)}.values())

    def has_shorter_form(condition: Term) -> bool:
        shorter = [each for each in distinct if context.size(each) < context.size(condition)]
        moments = [each for each in shorter if each.ops & MOMENTS and each.op == condition.op]
        return any(context.holds(equal(each.args[0], condition.args[0])) for each in moments)

    distinct = [each for each in distinct if not _is_for_a_solved_recurrence(each, shown, context)]
    return [each for each in distinct if MOMENTS.isdisjoint(each.ops) or not has_shorter_form(each)]


def _is_for_a_solved_recurrence(condition: Term, shown: Sequence[Term], context: RuleContext) -> bool:
    """True for ρ ≠ 0, where ρ is the factor in uₜ = ρ uₜ₋₁ + εₜ and nothing that is shown needs it.

    The kernel asks for it to work with the powers ρᵗ⁻ˢ in the recurrence's solution. Lines that neither divide by ρ
    nor have such a power are continuous at ρ = 0, and so hold there too.
    """
    subject = condition.args[0]
    recurrences = filter(None, map(recurrence, context.setting.definitions.values()))
    carried = [context.product(each.args[-2]) for each in recurrences]
    if condition.op != Op.NE or not any(subject in each.bases for each in carried):
        return False
    used = context.setting.names_used_by(*shown)
    bodies = [each.body for name, each in context.setting.definitions.items() if name in used and not recurrence(each)]
    parts = [part for term in (*shown, *bodies) for part in term.walk()]
    divisors = [part.args[1] for part in parts if part.op == Op.DIV]
    divisors += [part.args[0] for part in parts if part.op == Op.POW and part.args[1].op != Op.NUM]
    divisors += [part.args[0] for part in parts if part.op == Op.POW and context.product(part.args[1]).scale < 0]
    at_zero = [context.replaced(each, {subject: ZERO}.get) for each in divisors if subject.names <= each.names]
    return not any(context.fingerprint(each) == 0 for each in at_zero)


def _as_seen(condition: Term, shown: Sequence[Term], context: RuleContext) -> Term:
    """Return a condition in raw moments, such as E[w²] - E[w]² ≠ 0, as one on the divisor that the reader sees."""
    subject = condition.args[0]
    if condition.op != Op.NE or Op.E not in subject.ops or subject.op in MOMENTS:
        return condition
    divisors = [part.args[1] for term in shown for part in term.walk() if part.op == Op.DIV]
    factors = [base for each in divisors for base in context.product(each).bases]
    factors = [each.args[0] if each.op == Op.SQRT else each for each in factors]
    of_moments = dict.fromkeys(each for each in factors if each.ops & MOMENTS and not each.ops & LIMITS)
    for divisor in sorted(of_moments, key=context.size):
        if any(context.holds(equal(subject, each)) for each in (divisor, -divisor)):
            return node(Op.NE, divisor, ZERO)
    return condition
