"""Rules for data with several indices, as in the analysis of variance or a panel."""

from collections.abc import Iterator

from derivations.steps.algebra.context import RuleContext, parts_of_moment
from derivations.steps.algebra.products import is_deviation, is_full_sum
from derivations.steps.derivation import listed
from derivations.steps.rules.change import Change, Rule, rule
from derivations.steps.rules.moments import covariance_of_products
from derivations.steps.rules.substitutions import putting
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, equal, mean, sorted_by_key, substitute


def _has_cells(term: Term, context: RuleContext) -> bool:
    """True if the term depends on random symbols with more than one index."""
    return any(name.slots > 1 for name in context.setting.names_used_by(term) if name in context.setting.random)


@rule(Op.VAR, Op.COV)
def uncorrelated_cells(term: Term, context: RuleContext) -> Change | None:
    """In the variance or a covariance of a sum over one of several indices, keep the terms that share a cell."""
    sides, given = parts_of_moment(term)
    a, b = (sides[0], sides[-1]) if sides[0].op == Op.SUM else (sides[-1], sides[0])
    if not is_full_sum(a) or not _has_cells(term, context):
        return None
    body, bound = a.args[:2]
    options = [
        covariance_of_products(substitute(body, {bound: at}), b, given, context)
        for at in sorted_by_key(b.free - a.free)
    ]
    if is_full_sum(b) and b.args[3] is a.args[3] and bound not in b.free:
        pair = covariance_of_products(body, substitute(b.args[0], {b.args[1]: bound}), given, context)
        options.insert(0, a.with_args([pair, *a.args[1:]]))
    facts = context.assumptions_about(("uncorrelated", "independent"), context.setting.names_used_by(term))
    new = next((each for each in options if facts and context.holds(equal(term, each))), None)
    return Change(new, listed(map(context.explained, facts))) if new else None


@rule(Op.SUM)
def deviations_in_a_group(term: Term, context: RuleContext) -> Change | None:
    """Replace by zero the sum of the deviations from a group's mean."""
    body = term.args[0]
    is_grouped = is_deviation(body) and any(name.slots > 1 for name in body.names) and not context.is_claimed(term)
    if is_grouped and context.holds(equal(term, ZERO)):
        return Change(ZERO, ("deviations from a mean sum to zero",))
    return None


def by_way_of_the_groups(line: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield the rules that split a deviation from the grand mean into one between and one within the groups."""
    for part in context.by_operator(line).get(Op.ADD, ()):
        match part:
            case Term(
                Op.ADD, (Term(Op.SYM, (group, within)) as member, Term(Op.NEG, (Term(Op.NAMED, (whole,)) as grand,)))
            ) if is_deviation(part):
                outer = whole.args[0]
                centre = mean(member, within, substitute(outer.args[0].args[3], {outer.args[1]: group}))
                split = Term(Op.ADD, (centre - grand, member - centre))
                yield putting(part, split, ("add and subtract ", centre))
