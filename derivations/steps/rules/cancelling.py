"""Rules that cancel common factors and collect like terms."""

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.manipulations import CANCEL, MULTIPLY_AND_DIVIDE, name_of_collecting
from derivations.steps.algebra.products import is_deviation, positive_first
from derivations.steps.rules.change import Change, rule
from derivations.steps.rules.sample_means import with_deviations_paired
from derivations.terms.operators import Op
from derivations.terms.term import Term


@rule(Op.ADD, Op.MUL, Op.DIV)
def simplify(term: Term, context: RuleContext) -> Change | None:
    """Cancel a common factor in a product or fraction, or collect like terms in a sum or difference.

    a x / x becomes a, and 2a + b - a becomes a + b. None if nothing cancels or can be collected.
    """
    if term.op != Op.ADD:
        if all(power > 0 for _, power in context.product(term).powers):
            return None
        product = context.merged(context.product(term))
        cancelled = context.merged(product, cancel=True)
        return Change(context.multiplied(cancelled), CANCEL, MULTIPLY_AND_DIVIDE) if cancelled != product else None
    for whole_deviations in (True, False) if Op.MEAN in term.ops else (True,):
        parts = context.summands(term, whole_deviations and not is_deviation(term))
        collected = context.collected(parts)
        if len(collected) < len(parts):
            reason = name_of_collecting(parts, collected, context)
            return Change(
                context.added(positive_first(with_deviations_paired(collected, context))),
                reason,
                ("add and subtract equal terms",),
            )
    return None


@rule(Op.MUL, Op.DIV)
def cancel_a_sum(term: Term, context: RuleContext) -> Change | None:
    """Cancel a Σ that is a factor of both the numerator and the denominator of a fraction; None if there is none."""
    sums = [(context.canonical(base), power > 0) for base, power in context.product(term).powers if base.op == Op.SUM]
    return simplify.apply(term, context) if any((key, not above) in sums for key, above in sums) else None
