"""Square roots: a product of them is put under one root, and simplified there."""

from derivations.steps.algebra.closed_forms import best_arrangement
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.manipulations import CANCEL
from derivations.steps.algebra.products import Product
from derivations.steps.algebra.signs import is_never_negative
from derivations.steps.rules.change import Change, rule
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ONE, Term, node, num


@rule(Op.MUL, Op.DIV)
def one_root(term: Term, context: RuleContext) -> Change | None:
    """Put a product's square roots, and its non-negative factors in the same symbols, under one root: √a √b as √(ab).

    None unless there is a root and at least two such factors, roots included.
    """
    scale, powers, word = context.merged(context.product(term))
    roots = [power for base, power in powers if base.op == Op.SQRT]
    if not roots or word or any(part.op in MOMENTS and part.args[0].op != Op.SYM for part in term.walk()):
        return None
    within = frozenset().union(*[base.names for base, _ in powers if base.op == Op.SQRT])
    under = tuple(pair for pair in powers if pair[0].names <= within and is_never_negative(pair[0], context))
    if len(under) < 2:
        return None
    side = 1 if sum(roots) > 0 else -1
    radicand = context.multiplied(*[base ** (2 * side * power) for base, power in under])
    rest = Product(scale, tuple(pair for pair in powers if pair not in under))
    new = context.multiplied(rest, node(Op.SQRT, radicand) ** num(side))
    return Change(new, ("put the positive factors under one root",), ("take positive factors out of the root",))


@rule(Op.SQRT)
def radicand(term: Term, context: RuleContext) -> Change | None:
    """Replace what is under a square root by a shorter equal form. None if there is none, or if it has a moment."""
    old = term.args[0]
    new = best_arrangement(old, context) if MOMENTS.isdisjoint(old.ops) else old
    shorter = context.size(new) < context.size(old)
    return Change(node(Op.SQRT, new), ("simplify under the root",), ("rearrange under the root",)) if shorter else None


@rule(Op.SQRT)
def root_of_a_square(term: Term, context: RuleContext) -> Change | None:
    """Take even powers of non-negative factors out of a square root: √(σ² a) becomes σ √a.

    √1 becomes 1. None if no factor that is known to be non-negative has an even power.
    """

    def comes_out(base: Term, power: int) -> bool:
        if power % 2 or (context.pending_moments(base) and base.op != Op.VAR):
            return False
        return is_never_negative(base, context) or (
            bool(context.setting.constraints) and context.holds(node(Op.GE, base, 0))
        )

    if term.args[0] is ONE:
        return Change(ONE, CANCEL)
    whole = context.merged(context.product(term.args[0]))
    squares = [pair for pair in whole.powers if comes_out(*pair)]
    if not squares:
        return None
    rest = context.multiplied(whole._replace(powers=tuple(pair for pair in whole.powers if pair not in squares)))
    outside = Product(powers=tuple((base, power // 2) for base, power in squares))
    new = context.multiplied(outside, rest if rest is ONE else node(Op.SQRT, rest))
    return Change(new, ("take the square of a positive factor out of the root",), ("take a factor under the root",))
