"""Rules that multiply out the brackets inside a sum, a trace or a moment."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_deviation
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.rules.change import Change, Rule
from derivations.steps.rules.sample_means import into_deviations
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term

# The penalty for multiplying out a mean square.
_SQUARE_OPENED = 3


def _is_a_mean_square(term: Term, context: RuleContext) -> bool:
    """True for E[W²], where W is linear in variables with a known variance: Var(W) + E[W]² is the shorter way."""
    match term:
        case Term(Op.E, (Term(Op.POW, (base, Term(Op.NUM, _, 2))),)) if context.degree(base) == 1:
            return bool(context.assumptions_about(("variance",), context.setting.names_used_by(base)))
    return False


def opening(opens: Callable[[Term], bool]) -> Rule:
    """Return the rule that multiplies out the brackets that `opens` chooses, inside a sum, a trace or a moment."""

    def multiply_out(term: Term, context: RuleContext) -> Change | None:
        bodies, rest = parts_of_moment(term) if term.op in MOMENTS else (term.args[:1], term.args[1:])

        def wanted(bracket: Term) -> bool:
            varies = (
                rest[0] in bracket.free
                if term.op == Op.SUM
                else term.op == Op.TRACE or context.random_parts(bracket, rest)
            )
            return bool(varies) and opens(bracket)

        def regrouped(part: Term) -> Term | None:
            change = into_deviations.apply(part, context) if part.op == Op.ADD and wanted(part) else None
            return change and change.term

        grouped = tuple(context.replaced(body, regrouped) for body in bodies)
        new = term.with_args([*[context.expanded(body, wanted) for body in grouped], *rest])
        reason = "multiply out" if grouped == bodies else "regroup into deviations from the means, and multiply out"
        penalty = _SQUARE_OPENED if _is_a_mean_square(term, context) else 0
        return None if context.alike(new, term) else Change(new, (reason,), ("factor",), penalty)

    return Rule("multiply_out", frozenset({Op.SUM, Op.TRACE, *MOMENTS}), multiply_out)


OPEN_ALL_BUT_DEVIATIONS, OPEN_ALL = opening(lambda bracket: not is_deviation(bracket)), opening(lambda _: True)


@lru_cache(maxsize=256)
def _opening_one(chosen: Term) -> Rule:
    """Return the rule that multiplies out this one bracket. It is cached, so that its results are too."""
    return opening(lambda bracket: bracket is chosen)._replace(names=chosen.names)


def openings(term: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield the rewriting rules that multiply out brackets inside the term's sums, moments and traces.

    The first spares deviations such as xᵢ - x̄, the next open one bracket each, and the last opens them all.
    """
    brackets = [
        base
        for part in term.walk()
        if part.op in (Op.SUM, Op.E, Op.TRACE)
        for base in context.product(part.args[0]).bases
        if base.op == Op.ADD
    ]
    yield OPEN_ALL_BUT_DEVIATIONS
    yield from map(_opening_one, dict.fromkeys(brackets) if len(brackets) > 1 else ())
    yield OPEN_ALL
