"""Rules for data with several indices, as in the analysis of variance or a panel."""

from collections.abc import Iterator

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_deviation, is_full_sum
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import chain_of, listed
from derivations.steps.rules.change import Change, Rule, rule, side_calculation
from derivations.steps.rules.moments import covariance_of_products
from derivations.steps.rules.replacing_rules import replacing_subterm
from derivations.steps.rules.sample_means import deviations_vanish
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, equal, mean, sorted_by_key, substitute


def _has_cells(term: Term, context: RuleContext) -> bool:
    """True if the term depends on random symbols with more than one index."""
    return any(name.slots > 1 for name in context.setting.names_used_by(term) if name in context.setting.random)


@rule(Op.VAR, Op.COV)
def uncorrelated_cells(term: Term, context: RuleContext) -> Change | None:
    """In Var or Cov of a sum over one of several indices, drop the covariances between different observations.

    So Var(Σⱼ εᵢⱼ) becomes Σⱼ Var(εᵢⱼ). None unless the assumptions make those covariances zero.
    """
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
    if new is None:
        return None
    # Where an observation has several random terms, those of different kinds must be uncorrelated too.
    facts += context.assumptions_about(("unrelated",), context.setting.names_used_by(term))
    return Change(new, listed(map(context.explained, context.needed(facts, equal(term, new)))))


@rule(Op.COV)
def different_cells(term: Term, context: RuleContext) -> Change | None:
    """Replace by 0 the covariance of two members of one variable with several indices, such as Cov(ε₁₁, ε₁₂).

    None unless its members are assumed to be uncorrelated or independent, and this covariance is proved to be 0.
    """
    a, b = parts_of_moment(term)[0]
    if a.op != Op.SYM or b.op != Op.SYM or a.data != b.data or len(a.args) < 2:
        return None
    facts = context.assumptions_about(("uncorrelated", "independent"), a.names)
    return Change(ZERO, context.explained(facts[0])) if facts and context.holds(equal(term, ZERO)) else None


@rule(Op.SUM)
def deviations_in_a_group(term: Term, context: RuleContext) -> Change | None:
    """Replace by zero a sum of deviations from a mean, such as Σⱼ (yᵢⱼ - ȳᵢ), in data with several indices.

    None for any other sum, or if this one is itself what is to be shown.
    """
    return deviations_vanish.apply(term, context) if any(name.slots > 1 for name in term.names) else None


@rule(Op.SUM)
def computing_formula(term: Term, context: RuleContext) -> Change | None:
    """Work out Σⱼ (yᵢⱼ - ȳᵢ)² as Σⱼ yᵢⱼ² - n ȳᵢ², where the mean is over the sum's own index.

    None for any other sum, and for data with only one index.
    """
    match term.args:
        case (Term(Op.POW, (Term(Op.ADD, (member, Term(Op.NEG, (centre,)))) as gap, Term(Op.NUM, _, 2))), _, _, count):
            pass
        case _:
            return None

    def summed(body: Term) -> Term:
        return term.with_args([body, *term.args[1:]])

    whole = equal(summed(member), count * centre)
    is_grouped = is_deviation(gap) and any(name.slots > 1 for name in gap.names)
    if not is_grouped or term.args[1] in centre.free or not context.holds(whole):
        return None
    squares, constant = summed(member**2), count * centre**2
    steps = chain_of(
        term,
        (squares - 2 * centre * summed(member) + constant, ("expand the square, and sum term by term",)),
        (squares - constant, (whole, "; collect terms")),
    )
    return side_calculation(steps, context)._replace(work=0)


def by_way_of_the_groups(line: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield a rewriting rule for each deviation from the grand mean in `line`, which splits it in two.

    yᵢⱼ - ȳ becomes (ȳᵢ - ȳ) + (yᵢⱼ - ȳᵢ): the parts between and within the groups.
    """
    for part in context.by_operator(line).get(Op.ADD, ()):
        match part:
            case Term(
                Op.ADD, (Term(Op.SYM, (group, within)) as member, Term(Op.NEG, (Term(Op.NAMED, (whole,)) as grand,)))
            ) if is_deviation(part):
                outer = whole.args[0]
                centre = mean(member, within, substitute(outer.args[0].args[3], {outer.args[1]: group}))
                split = Term(Op.ADD, (centre - grand, member - centre))
                yield replacing_subterm(part, split, ("add and subtract ", centre))
