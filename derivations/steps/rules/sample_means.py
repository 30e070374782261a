"""Rules for sample means, and for deviations from them."""

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product, is_deviation, is_full_sum, positive_first
from derivations.steps.derivation import Reason, chain_of, listed
from derivations.steps.rules.change import Change, rule, side_calculation
from derivations.steps.rules.sums import linear
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, index, node, substitute, total

DEVIATIONS_VANISH: Reason = ("deviations from a mean sum to zero",)


def averaged(term: Term, context: RuleContext) -> Term:
    """Return the sample mean `term` taken summand by summand: the mean of a + b xᵢ becomes a + b x̄.

    Constant factors come out, and like terms are collected.
    """

    def over(body: Term) -> Term:
        if body is ONE or body.op == Op.ADD:
            return body if body is ONE else averaged(term.with_args([body, *term.args[1:]]), context)
        return term.with_args([body, *term.args[1:]])

    return context.added(context.collected(context.summands(linear(term, context, over), False)))


@rule(Op.POW)
def turn_the_square(term: Term, context: RuleContext) -> Change | None:
    """Write (x̄ - xᵢ)² as (xᵢ - x̄)². None for any other power."""
    match term.args:
        case (Term(Op.ADD, (Term(Op.MEAN) as centre, Term(Op.NEG, (Term(Op.SYM) as member,)))), Term(Op.NUM, _, 2)):
            if member.data in centre.names:
                return Change((member - centre) ** 2, ("a square is the same with the sign changed",))
    return None


@rule(Op.SUM)
def centre(term: Term, context: RuleContext) -> Change | None:
    """Write Σ uᵢvᵢ as S_uv + n ū v̄, where an earlier result gives that formula for the centred sum S_uv. Else None."""
    for name in dict.fromkeys(context.named_sums.values()) if term.args[0].op in (Op.MUL, Op.POW) else ():
        for value, reason in context.known_values(name.args[0] if name.op == Op.NAMED else name):
            if value.op == Op.ADD and context.alike(value.args[0], term):
                rest = context.multiplied(-context.added(value.args[1:]))
                return Change(context.added([name, rest]), reason)
    return None


@rule(Op.SUM)
def recentre(term: Term, context: RuleContext) -> Change | None:
    """In a sum that has xᵢ - x̄ as a factor, write a bare factor xᵢ as (xᵢ - x̄) + x̄.

    None unless the deviations' powers add up to 2 or more, as in Σ (xᵢ - x̄)² xᵢ.
    """
    product = context.product(term.args[0])
    centred = {base.args[0]: Term(Op.ADD, (base, base.args[1].args[0])) for base in product.bases if is_deviation(base)}
    bare = [base for base in product.bases if base in centred]
    if not bare or sum(power for base, power in product.powers if is_deviation(base)) in (0, 1):
        return None
    body = context.multiplied(
        product._replace(powers=tuple((centred.get(base, base), power) for base, power in product.powers))
    )
    return Change(term.with_args([body, *term.args[1:]]), ("add and subtract the mean of ", bare[0]))


def _is_shifted(gap: Term, bound: Term) -> bool:
    """True for xᵢ - c, where i is the bound index, and c is a number other than a mean."""
    match gap:
        case Term(Op.ADD, (Term(Op.SYM, (at,)), Term(Op.NEG, (point,)))):
            return at is bound and not point.free and not is_deviation(gap)
    return False


@rule(Op.SUM)
def about_the_mean(term: Term, context: RuleContext) -> Change | None:
    """Work out Σ (xᵢ - a)(yᵢ - b), or a square, as Σ (xᵢ - x̄)(yᵢ - ȳ) + n (x̄ - a)(ȳ - b).

    None for any other sum, or if a or b is itself a sample mean.
    """
    whole = context.merged(context.product(term.args[0]))
    gaps = [base for base, power in whole.powers for _ in range(min(power, 3))]
    bound, size = term.args[1], term.args[3]
    if not is_full_sum(term) or whole.scale != 1 or len(gaps) != 2 or len(set(gaps)) != len(whole.powers):
        return None
    if not all(_is_shifted(gap, bound) for gap in gaps):
        return None
    means = [node(Op.MEAN, gap.args[0], bound, size) for gap in gaps]
    deviations = [gap.args[0] - centre for gap, centre in zip(gaps, means, strict=True)]
    shifts = [centre + gap.args[1] for gap, centre in zip(gaps, means, strict=True)]

    def summed(*factors: Term) -> Term:
        return total(context.multiplied(*factors), bound, size)

    split = [Term(Op.ADD, pair) for pair in zip(deviations, shifts, strict=True)]
    crosses = [context.product(shift * summed(each)) for shift, each in zip(shifts[::-1], deviations, strict=True)]
    centred, constant = summed(*deviations), context.multiplied(size, *shifts)
    steps = chain_of(
        term,
        (summed(*split), ("add and subtract ", *listed((each,) for each in means))),
        (context.added([centred, *context.collected(crosses), constant]), ("multiply out, and sum term by term",)),
        (centred + constant, DEVIATIONS_VANISH),
    )
    return side_calculation(steps, context)._replace(work=0)


@rule(Op.SUM)
def deviations_vanish(term: Term, context: RuleContext) -> Change | None:
    """Replace Σ (xᵢ - x̄) by zero. None for any other sum, or if this one is itself what is to be shown."""
    vanishes = is_deviation(term.args[0]) and not context.is_claimed(term) and context.holds(node(Op.EQ, term, ZERO))
    return Change(ZERO, DEVIATIONS_VANISH) if vanishes else None


def _by_definition(mean: Term) -> Reason:
    """Return the reason "definition of x̄", the same whichever letter is bound, so that it is given once."""
    letter = {mean.args[1]: index("i")} if not mean.free else {}
    return "definition of ", mean.with_args(substitute(arg, letter) for arg in mean.args)


@rule(Op.SUM)
def sum_to_mean(term: Term, context: RuleContext) -> Change | None:
    """Write Σ xᵢ, over the whole sample, as n x̄.

    None unless x is a single symbol with no definition, so not for Σ eᵢ.
    """
    body, bound, _, size = term.args[:4]
    if not (is_full_sum(term) and body.op == Op.SYM and body.args == (bound,) and size is context.setting.size):
        return None
    if body.data in context.setting.definitions:
        return None
    mean = node(Op.MEAN, body, bound, size)
    return Change(size * mean, _by_definition(mean))


def _mean_to_sum(term: Term) -> Change:
    return Change(1 / term.args[2] * total(*term.args), _by_definition(term))


@rule(Op.MEAN)
def mean_to_sum(term: Term, _context: RuleContext) -> Change | None:
    """Write x̄ as (1/n) Σ xᵢ."""
    return _mean_to_sum(term)._replace(penalty=0.5)


@rule(Op.MEAN)
def random_mean_to_sum(term: Term, context: RuleContext) -> Change | None:
    """Write a sample mean such as ȳ as (1/n) Σ yᵢ, if it is random. None for the mean of fixed data."""
    return _mean_to_sum(term) if context.random_parts(term) else None


@rule(Op.ADD)
def into_deviations(term: Term, context: RuleContext) -> Change | None:
    """Regroup a sum or difference into deviations: yᵢ - (ȳ - b x̄) - b xᵢ becomes (yᵢ - ȳ) - b (xᵢ - x̄).

    None unless every summand pairs off into a deviation from a mean, or if it is already written so.
    """
    if not term.free or Op.MEAN not in term.ops or is_deviation(term):
        return None
    parts = list(context.summands(context.expanded(term), False))
    paired = with_deviations_paired(parts, context)
    is_all_paired = len(context.collected(parts)) == len(parts) == 2 * len(paired)
    if not is_all_paired or all(map(_has_a_deviation, context.summands(term))):
        return None
    reason = "regroup into deviations from the means" if len(paired) > 1 else "factor"
    return Change(context.added(positive_first(paired)), (reason,), ("multiply out",))


def _has_a_deviation(part: Product) -> bool:
    return any(map(is_deviation, part.bases))


def with_deviations_paired(parts: list[Product], context: RuleContext) -> list[Product]:
    """Return the summands with each c z_i and -c z̄ joined as c (z_i - z̄)."""
    for part in parts:
        for centre in [base for base, power in part.powers if base.op == Op.MEAN and power == 1]:
            rest = Product(-part.scale, tuple(pair for pair in part.powers if pair[0] is not centre))
            for at, other in enumerate(parts):
                for member in [base for base in other.bases if base.op == Op.SYM and base.data == centre.args[0].data]:
                    if context.alike(context.multiplied(other), context.multiplied(rest, member)):
                        joined = [*parts[:at], rest.times(context.product(member - centre)), *parts[at + 1 :]]
                        return with_deviations_paired([each for each in joined if each is not part], context)
    return parts
