"""The laws of logarithms, as far as a likelihood needs them."""

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product
from derivations.steps.rules.change import Change, rule
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, equal, node, num


def _opened(inner: Term, context: RuleContext) -> Change:
    match inner:
        case Term(Op.PROD, (body, *limits)):
            return Change(node(Op.SUM, node(Op.LOG, body), *limits), ("the logarithm of a product is a sum",))
        case Term(Op.EXP, (exponent,)):
            return Change(exponent, ("the logarithm undoes the exponential",))
        case Term(Op.SQRT, (radicand,)):
            return Change(context.multiplied(node(Op.LOG, radicand) / 2), ("the logarithm of a root",))
        case Term(Op.POW, (base, exponent)):
            return Change(context.multiplied(exponent, node(Op.LOG, base)), ("the logarithm of a power",))
    scale, powers, _ = context.merged(context.product(inner))
    factors = [(num(scale), 1), *powers]
    parts = [Product(power, ((node(Op.LOG, base), 1),)) for base, power in factors if base is not ONE]
    return Change(context.added(parts), ("the logarithm of a product is a sum",))


@rule(Op.LOG)
def logarithm(term: Term, context: RuleContext) -> Change | None:
    """Expand a logarithm by one law: log(ab) becomes log a + log b, and log aᵇ becomes b log a.

    Quotients, roots, exponentials and a ∏ are expanded too. None if no law applies, or if the step is not proved, as
    when a factor is not known to be positive.
    """
    # Each law needs its parts to be positive, which the kernel confirms.
    change = _opened(term.args[0], context)
    return change if change.term is not term and context.holds(equal(term, change.term)) else None
