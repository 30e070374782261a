"""Variances that are found by one argument of several steps: from equal covariances, or from a χ² law."""

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_full_sum
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Reason, chain_of
from derivations.steps.rules.change import Change, rule, side_calculation
from derivations.steps.rules.moments import assumed_moment, random_summands
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, ZERO, Term, equal, fresh_index, node, rewrite, substitute


def _common_covariance(member: Term, context: RuleContext) -> tuple[Term, Assumption] | None:
    """Return the one covariance that a given assigns to every two members of this sequence, and that given."""
    for fact in context.setting.assumptions:
        match fact.value:
            case Term(Op.EQ, (Term(Op.COV, (a, b)), value)) if a.data == b.data == member.data:
                apart = rewrite(value, lambda part: ZERO if part.op == Op.DELTA else part)
                apart = context.added(context.collected(context.summands(context.expanded(apart, _is_number))))
                if Op.DELTA in value.ops and not apart.free:
                    return apart, fact
    return None


def _is_number(bracket: Term) -> bool:
    return not bracket.names


@rule(Op.VAR)
def equal_covariances(term: Term, context: RuleContext) -> Change | None:
    """Work out Var(Σ wᵢ yᵢ) where the yᵢ have one variance, and a given assigns one covariance to every pair.

    None for any other variance.
    """
    (whole,), given = parts_of_moment(term)
    if given or not context.setting.constraints or not is_full_sum(whole):
        return None
    i, first, size = whole.args[1:]
    parts = random_summands(whole.args[0], (), context)
    leaves = context.random_parts(whole.args[0])
    if len(parts) != 1 or len(leaves) != 1 or parts[0][1].op != Op.SYM:
        return None
    weight, member, (error,) = context.multiplied(parts[0][0]), parts[0][1], leaves
    common, spread = _common_covariance(error, context), assumed_moment.apply(node(Op.VAR, error), context)
    if not common or not spread or i in spread.term.free:
        return None
    j = fresh_index([i, *term.free])
    pair = node(Op.COV, error, substitute(error, {i: j}))

    def summed(*factors: Term) -> Term:
        return whole.with_args([context.multiplied(*factors), i, first, size])

    def in_two_sums(variance: Term, covariance: Term) -> Term:
        body = context.multiplied(weight, substitute(weight, {i: j}), covariance)
        return summed(weight**2, variance) + summed(node(Op.SUM, body, j, first, size, node(Op.NE, j, i)))

    squares, products = (
        (size, size * (size - 1)) if weight is ONE else (summed(weight**2), summed(weight) ** 2 - summed(weight**2))
    )
    counted = context.multiplied(squares, spread.term) + context.multiplied(products, common[0])
    counting: Reason = ("the products with ", node(Op.NE, j, i), " are all the products less the squares")
    steps = chain_of(
        term,
        (
            in_two_sums(node(Op.VAR, member), node(Op.COV, member, substitute(member, {i: j}))),
            ("the variance of a sum",),
        ),
        (in_two_sums(node(Op.VAR, error), pair), (member, " is a constant plus its error")),
        (in_two_sums(spread.term, common[0]), (*spread.reason, "; ", equal(pair, common[0]), common[1])),
        (counted, ("there are ", size, " variances and ", products, " covariances") if weight is ONE else counting),
    )
    steps = [step for step in steps if step.left is not step.right]
    return side_calculation(steps, context) if context.holds(equal(term, counted)) else None


@rule(Op.VAR)
def chi_squared(term: Term, context: RuleContext) -> Change | None:
    """Work out Var(Q) as 2 d σ⁴, for a sum of squares Q such as SSE where Q/σ² is proved to be χ² on d degrees.

    None for any other variance, for a conditional one, and in a setting with matrices.
    """
    (squares,), given = parts_of_moment(term)
    names = context.setting.names_used_by(squares)
    normal, spreads = (context.assumptions_about((kind,), names) for kind in ("normal", "variance"))
    if given or not normal or len(spreads) != 1 or squares.free or context.degree(squares) < 2:
        return None
    variance = spreads[0].value
    if variance is None or squares.op not in (Op.SYM, Op.SUM, Op.NAMED) or context.setting.shapes or variance.free:
        return None
    scaled = squares / variance
    degrees = closed_form(node(Op.E, scaled), context)
    has_law = degrees and node(Op.HAS_LAW, scaled, node(Op.LAW, degrees, data="chi-squared"))
    if not degrees or not has_law or not context.holds(has_law):
        return None
    source: Reason = next(
        ((each,) for each in context.laws if context.alike(each.statement, has_law)), (" by Cochran's theorem", *normal)
    )
    steps = chain_of(
        term,
        (context.multiplied(variance**2, node(Op.VAR, scaled)), ("a constant factor comes out squared",)),
        (context.multiplied(2 * degrees, variance**2), (has_law, *source, ", whose variance is ", 2 * degrees)),
    )
    return side_calculation(steps, context)
