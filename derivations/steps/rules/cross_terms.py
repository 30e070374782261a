"""Rules for the covariances between the terms of a sum, which vanish if the terms are uncorrelated."""

from itertools import combinations

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_full_sum
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Reason, listed
from derivations.steps.rules.change import Change, combine_reasons, rule
from derivations.steps.rules.moments import (
    Given,
    covariance,
    covariance_of_products,
    random_summands,
    split_off_constants,
)
from derivations.steps.rules.substitutions import known
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ZERO, Term, equal, fresh_index, node, substitute


def row_of(term: Term, given: Given, context: RuleContext) -> Term | None:
    """Return i if the term is random only through observation i, as xᵢεᵢ is; otherwise None.

    Whatever the conditions `given` determine does not count as random.
    """
    rows = {leaf.args if leaf.op == Op.SYM else () for leaf in context.random_parts(term, given)}
    return rows.pop()[0] if len(rows) == 1 and len(next(iter(rows))) == 1 else None


def _apart(terms: tuple[Term, ...], given: Given, context: RuleContext) -> Reason:
    """The assumptions by which terms of different observations are uncorrelated."""
    names = {leaf.data for term in terms for leaf in context.random_parts(term, given)}
    is_linear = all(context.degree(term, given) <= 1 for term in terms)
    facts: list[Assumption] = []
    for name in sorted(names):
        weak, strong = (context.assumptions_about((kind,), [name]) for kind in ("uncorrelated", "independent"))
        facts += (weak or strong) if is_linear else (strong or weak + context.assumptions_about(("normal",), [name]))
    # Where an observation has several random terms, those of different kinds must be uncorrelated too.
    across = context.assumptions_about(("unrelated",), names) if facts else []
    facts += [fact for fact in across if sum(subject.data in names for subject in fact.subjects) > 1]
    return listed(map(context.explained, sorted(set(facts), key=context.setting.assumptions.index)))


def _never_correlated(a: Term, b: Term, given: Given, context: RuleContext) -> Change | None:
    """Replace the covariance of two sums by zero, if a given says that their terms are uncorrelated."""
    if not context.setting.constraints:
        return None
    other = substitute(b.args[0], {b.args[1]: fresh_index(a.args[0].free | b.free)})
    members = [split_off_constants(context.product(body), given, context)[1] for body in (a.args[0], other)]
    found = known.apply(node(Op.COV, *members, *given), context)
    return found if found and found.term is ZERO else None


@rule(Op.VAR, Op.COV)
def uncorrelated(term: Term, context: RuleContext) -> Change | None:
    """In Var or Cov of a sum over uncorrelated observations, drop the cross terms: Var(Σ aᵢyᵢ) becomes Σ aᵢ² Var(yᵢ).

    The covariance of such a sum with one observation becomes that observation's term, or 0 if it is not in the sum.
    None unless the assumptions prove the step.
    """
    sides, given = parts_of_moment(term)
    a, b = (sides[0], sides[-1]) if sides[0].op == Op.SUM else (sides[-1], sides[0])
    if not is_full_sum(a) or row_of(a.args[0], given, context) is not a.args[1]:
        return None
    body, bound = a.args[:2]
    if is_full_sum(b) and row_of(b.args[0], given, context) is b.args[1]:
        if unrelated := _never_correlated(a, b, given, context):
            return unrelated
        common = fresh_index(term.free) if bound in term.free else bound
        body, other = substitute(body, {bound: common}), substitute(b.args[0], {b.args[1]: common})
        new = a.with_args([covariance_of_products(body, other, given, context), common, *a.args[2:]])
        # Of two sums with different ends, only the shorter one's terms are in both.
        if b.args[3] is not a.args[3] and not context.holds(equal(term, new)):
            new = new.with_args([*new.args[:3], b.args[3]])
    elif row := row_of(b, given, context):
        other, new = b, covariance_of_products(substitute(body, {bound: row}), b, given, context)
        new = new if context.holds(equal(term, new)) else ZERO
    else:
        return None
    reason = _apart((body, other), given, context)
    if reason and new is ZERO:
        reason = (b, " is not in the sum, and ", *reason)
    return Change(new, reason) if reason and context.holds(equal(term, new)) else None


@rule(Op.SUM)
def diagonal(term: Term, context: RuleContext) -> Change | None:
    """Write Σⱼ aⱼ Cov(yᵢ, yⱼ) as its one term j = i, where different observations are uncorrelated. Else None."""
    body, bound = term.args[:2]
    for base in context.product(body).bases:
        if base.op == Op.COV and is_full_sum(term):
            sides, given = parts_of_moment(base)
            rows = [row_of(side, given, context) for side in sides]
            other = rows[rows[0] is bound]
            if bound in rows and other not in (None, bound) and (reason := _apart(sides, given, context)):
                new = context.with_powers(substitute(body, {bound: other or bound}))
                return Change(new, reason) if context.holds(equal(term, new)) else None
    return None


@rule(Op.COV)
def independent_sources(term: Term, context: RuleContext) -> Change | None:
    """Replace by 0 the covariance of two terms that are made of independent variables, as τᵢ and Σⱼ εᵢⱼ are.

    None unless each term has one random symbol, and an assumption says that the two are independent of each other.
    """
    ones, others = (side.names & context.setting.random for side in parts_of_moment(term)[0])
    if len(ones) != 1 or len(others) != 1 or ones == others:
        return None
    of_others = context.assumptions_about(("unrelated",), others)
    facts = [fact for fact in context.assumptions_about(("unrelated",), ones) if fact in of_others]
    return Change(ZERO, listed(map(context.explained, facts))) if facts and context.holds(equal(term, ZERO)) else None


@rule(Op.COV)
def different_observations(term: Term, context: RuleContext) -> Change | None:
    """Replace Cov(εᵢ, εⱼ), for uncorrelated observations, by 0; or by δᵢⱼ Var(εᵢ) if i and j may be equal.

    None for any other covariance.
    """
    (a, b), given = parts_of_moment(term)
    rows = row_of(a, given, context), row_of(b, given, context)
    if not rows[0] or not rows[1] or rows[0] is rows[1] or not (reason := _apart((a, b), given, context)):
        return None
    if context.holds(equal(term, ZERO)):
        facts = [fact for fact in context.setting.assumptions if fact.value and fact.value.op == Op.NE]
        return Change(ZERO, (*reason, *[fact for fact in facts if fact.value and set(fact.value.args) == set(rows)]))
    if not term.free:
        # The first and last observations are the same only if n = 1, where what is asked is rarely defined.
        return Change(ZERO, reason)
    same = substitute(b, {rows[1]: rows[0]}) if rows[1].free else b
    new = node(Op.DELTA, rows[0], rows[1]) * covariance(
        a if rows[1].free else substitute(a, {rows[0]: rows[1]}), same, given, context
    )
    return Change(new, reason) if context.holds(equal(term, new)) else None


def _why_uncorrelated(body: Term, given: Given, context: RuleContext) -> list[Reason]:
    """Return why each two random summands have no covariance; no reasons if that is not assumed of them all."""
    reasons = []
    for (_, a, _), (_, b, _) in combinations(random_summands(body, given, context), 2):
        pair = node(Op.COV, a, b, *given)
        rules = (known, independent_sources, different_observations)
        found = next(filter(None, (each.apply(pair, context) for each in rules)), None)
        if found is None or found.term is not ZERO:
            return []
        reasons.append(found.reason)
    return reasons


@rule(Op.VAR)
def variance_of_a_sum(term: Term, context: RuleContext) -> Change | None:
    """Expand the variance of a sum: Var(a + b) becomes Var(a) + Var(b) + 2 Cov(a, b).

    Constant summands are dropped, and constant factors come out. The covariances may be left out if all are known to be
    0. None for a matrix, or unless there are two to four random summands, or up to six that are known to be
    uncorrelated.
    """
    (body,), given = parts_of_moment(term)
    parts = [context.multiplied(*part) for part in random_summands(body, given, context)]
    if not 1 < len(parts) <= 6 or context.is_matrix(body):
        return None
    variances = [covariance_of_products(part, part, given, context) for part in parts]
    # A covariance of sums that is zero would be carried along while the variances are worked out.
    is_long = len(parts) > 2 or any(part.ops & {Op.SUM, Op.MEAN} for part in parts)
    if is_long and (reasons := _why_uncorrelated(body, given, context)):
        return Change(context.added(variances), ("the variances add, since ", *combine_reasons(reasons)))
    if len(parts) > 4:
        return None
    crosses = [
        context.multiplied(2 * covariance_of_products(a, b, given, context))
        for at, a in enumerate(parts)
        for b in parts[at + 1 :]
    ]
    has_constants = len(parts) < len(context.summands(body, whole_deviations=False))
    dropped = ["; constant terms drop out"] if has_constants else []
    is_difference = [context.product(part).scale < 0 for part in parts] == [False, True]
    words = "the variance of a difference" if is_difference else "the variance of a sum"
    return Change(context.added([*variances, *crosses]), (words, *dropped))
