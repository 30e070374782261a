"""Showing a law of variances or covariances from their definitions, where that law is itself the question."""

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import chain_of
from derivations.steps.rules.moments import covariance, random_summands
from derivations.terms.operators import Op
from derivations.terms.term import Term, node


def _centred(term: Term, given: tuple[Term, ...]) -> Term:
    return Term(Op.ADD, (term, -node(Op.E, term, *given)))


def _pairs(a: Term, b: Term, given: tuple[Term, ...], context: RuleContext) -> list[tuple[Product, Term, Term]]:
    """Return the terms of a times b, each as its constant and its two random factors. Like terms are added."""
    found: dict[frozenset[Term], tuple[Product, Term, Term]] = {}
    for left, u, _ in random_summands(a, given, context):
        for other, v, _ in random_summands(b, given, context):
            constant, key = context.product(context.multiplied(left, other)), frozenset((u, v))
            earlier = found.get(key)
            both = context.added(context.collected([earlier[0], constant])) if earlier else None
            found[key] = (context.product(both), *earlier[1:]) if earlier and both else (constant, u, v)
    return list(found.values())


def derive_from_the_definition(builder: DerivationBuilder, claim: Term) -> None:
    """Add the derivation of an equation whose left side is the variance or covariance of linear combinations.

    It writes that as a mean product of deviations, and multiplies out. Raises NotShownError for any other claim.
    """
    context, moment = builder.context, claim.args[0]
    if moment.op not in (Op.VAR, Op.COV) or context.is_matrix(moment) or Op.SUM in moment.ops:
        raise builder.undecided(claim, "it is not the variance or covariance of a few scalar terms")
    builder.check(claim)
    sides, given = parts_of_moment(moment)
    a, b = sides[0], sides[-1]

    def mean_product(one: Term, other: Term) -> Term:
        return node(Op.E, context.multiplied(one, other), *given)

    def in_deviations(side: Term) -> Term:
        parts = [context.multiplied(left, _centred(u, given)) for left, u, _ in random_summands(side, given, context)]
        return Term(Op.ADD, tuple(parts)) if len(parts) > 1 else context.added(parts)

    pairs = _pairs(a, b, given, context)
    means = [context.multiplied(c, mean_product(_centred(u, given), _centred(v, given))) for c, u, v in pairs]
    moments = context.added(context.multiplied(c, covariance(u, v, given, context)) for c, u, v in pairs)
    names = [name for op, name in ((Op.VAR, "variance"), (Op.COV, "covariance")) if op in moments.ops]
    steps = chain_of(
        moment,
        (
            mean_product(_centred(a, given), _centred(b, given)),
            (f"definition of {'variance' if a is b else 'covariance'}",),
        ),
        (mean_product(in_deviations(a), in_deviations(b)), ("expectation is linear; collect terms",)),
        (context.added(means), (f"{'multiply out; ' if len(pairs) > 1 else ''}expectation is linear",)),
        (moments, (f"definition of {' and of '.join(names)}",)),
    )
    rest = [] if context.alike(moments, claim.args[1]) else builder.find_steps(moments, claim.args[1])
    builder.add_passage((), [*steps, *rest])
    builder.conclude(claim)
