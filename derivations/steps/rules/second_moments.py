"""Rules that turn the mean of a product into a variance or a covariance, and back."""

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Reason
from derivations.steps.rules.change import Change, rule
from derivations.steps.rules.moments import Given, covariance, random_summands
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, node


def _why_centred(term: Term, given: Given, context: RuleContext) -> Reason:
    """Return the lemma by which a term such as β̂₁ - β₁ has mean zero; an empty reason if there is none."""
    match term:
        case Term(Op.ADD, (first, Term(Op.NEG, (centre,)))):
            return next((why for value, why in context.known_values(node(Op.E, first, *given)) if value is centre), ())
    return ()


def _variance_and_bias(error: Term, context: RuleContext) -> Change | None:
    """Write the mean square of W - c as Var(W) + (E[W] - c)², unless the claim is an identity of that kind."""
    parts = context.summands(error, whole_deviations=False)
    constants = [part for part in parts if not context.random_parts(context.multiplied(part))]
    if not constants or any(part.scale > 0 for part in constants) or len(constants) == len(parts):
        return None
    if sum(not MOMENTS.isdisjoint(side.ops) for side in context.claimed) > 1:
        return None
    estimate = context.added(part for part in parts if part not in constants)
    bias = context.added([node(Op.E, estimate), *constants])
    return Change(
        node(Op.VAR, estimate) + bias**2, ("a mean squared error is the variance plus the squared bias",), penalty=-1
    )


@rule(Op.E)
def second_moment(term: Term, context: RuleContext) -> Change | None:
    """Write E[ab] as Cov(a, b) + E[a] E[b], or E[a²] as Var(a) + E[a]². None unless there are just two scalar factors.

    Where a factor is a variable less its known mean, the result is the covariance or variance alone. E[(W - c)²]
    becomes Var(W) + (E[W] - c)². Two different factors that are linear in the same one variable give None.
    """
    (body,), given = parts_of_moment(term)
    product = context.merged(context.product(body))
    factors = [base for base, power in product.powers for _ in range(min(power, 3))]
    if len(factors) != 2 or product.word or product.scale != 1 or any(power < 0 for _, power in product.powers):
        return None
    a, b = factors
    if a is b and a.op == Op.ADD and a is a.args[0] - node(Op.E, a.args[0], *given) and not context.is_claimed(term):
        return Change(node(Op.VAR, a.args[0], *given), ("definition of variance",))
    if a is b and (why := _why_centred(a, given, context)):
        return Change(node(Op.VAR, a.args[0], *given), ("definition of variance, since ", *why))
    for factor in (a, b) if a is not b else ():
        if why := _why_centred(factor, given, context):
            return Change(covariance(a, b, given, context), ("a covariance, since ", *why))
    if a is b and not given and (split := _variance_and_bias(a, context)):
        return split
    variables = [[inside for _, inside, _ in random_summands(factor, given, context)] for factor in (a, b)]
    if a is not b and len(variables[0]) == 1 and variables[0] == variables[1]:
        return None  # A quadratic in one variable is multiplied out, and needs only that variable's mean square.
    new = context.added(
        [covariance(a, b, given, context), context.multiplied(node(Op.E, a, *given), node(Op.E, b, *given))]
    )
    words = (
        "a mean square is the variance plus the squared mean"
        if a is b
        else "a mean product is the covariance plus the product of the means"
    )
    # Where no variance is known, this identity may be the very thing that is asked.
    return Change(
        new, (words,), penalty=0 if context.assumptions_about(("variance",), context.setting.names_used_by(body)) else 4
    )


def _sides_claimed(context: RuleContext) -> list[Term]:
    """Return the arguments of each covariance that is a side of the claim."""
    return [side for each in context.claimed if each.op == Op.COV for side in each.args[:2]]


@rule(Op.VAR, Op.COV)
def product_moment(term: Term, context: RuleContext) -> Change | None:
    """Write Cov(a, b) as E[ab] - E[a] E[b], and a variance likewise, where that is likely to help.

    That is where conditional means are involved, where a or b is not linear in the random symbols, or where a
    constraint speaks of ab or its mean. None otherwise, and for matrices.
    """
    sides, given = parts_of_moment(term)
    a, b = sides[0], sides[-1]
    facts = context.assumptions_about(("mean",), context.setting.names_used_by(term))
    conditional = term.op == Op.COV and any(fact.given for fact in facts)
    conditional |= term.op == Op.COV and any(side.op == Op.E for side in (*sides, *_sides_claimed(context)))
    higher = any(context.degree(side, given) > 1 for side in sides) and not any(fact.given for fact in facts)
    # A constraint such as D² = D, or E[X²] = 5, says something of the mean square.
    product = context.multiplied(a, b)
    squared = any(each.args[0] in (product, node(Op.E, product, *given)) for each in context.setting.constraints)
    if context.is_matrix(term) or not (conditional or higher or squared or (given and not facts)):
        return None
    means = context.multiplied(node(Op.E, a, *given), node(Op.E, b, *given))
    words = "the mean square less the squared mean" if a is b else "the mean product less the product of the means"
    return Change(node(Op.E, context.multiplied(a, b), *given) - means, (words,), penalty=not conditional)


@rule(Op.VAR, Op.COV)
def by_definition(term: Term, context: RuleContext) -> Change | None:
    """Write Cov(a, b) as E[(a - E[a])(b - E[b])], and a variance likewise. It always applies.

    Any conditions are kept. For vectors the second bracket is transposed.
    """
    sides, given = parts_of_moment(term)
    centred = [Term(Op.ADD, (side, -node(Op.E, side, *given))) for side in (sides[0], sides[-1])]
    if context.is_matrix(term):
        centred[1] = node(Op.TRANSPOSE, centred[1])
    words = "definition of variance" if term.op == Op.VAR else "definition of covariance"
    return Change(node(Op.E, context.multiplied(*centred), *given), (words,), penalty=2)
