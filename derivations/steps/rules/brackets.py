"""A bracket of fractions that comes to one term is simplified where it stands, before anything is done to it."""

from derivations.steps.algebra.closed_forms import best_arrangement
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.school import VAGUE, algebra_steps
from derivations.steps.rules.change import Change, combine_reasons, rule
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term

_MOST_MOVES = 3


@rule(Op.POW, Op.LOG)
def collapse(term: Term, context: RuleContext) -> Change | None:
    """Simplify the base of a power, or the argument of a logarithm, if it has fractions that add up to a single term.

    ((n - 2) a/n - a)² becomes 4 a²/n². None if a sum is left, or if it takes more than three elementary steps. None too
    if the bracket has a Σ, a root, a moment or a matrix.
    """
    inner = term.args[0]
    if not {Op.ADD, Op.DIV} <= inner.ops or inner.ops & {*MOMENTS, Op.SUM, Op.SQRT} or context.is_matrix(inner):
        return None
    neat = best_arrangement(inner, context)
    reasons = [] if Op.ADD in neat.ops else [step.reason for step in algebra_steps(inner, neat, context)]
    if not 0 < len(reasons) <= _MOST_MOVES or any(reason in VAGUE for reason in reasons):
        return None
    return Change(context.rebuilt(term, [neat, *term.args[1:]]), ("in the bracket, ", *combine_reasons(reasons)))
