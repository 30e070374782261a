"""Working out one moment or one sum on its own, where carrying it through a long line would bury the argument."""

from collections.abc import Callable, Iterator

from derivations.steps.algebra.closed_forms import best_arrangement, has_raw_sums
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.joining import merge_steps
from derivations.steps.algebra.school import algebra_steps
from derivations.steps.derivation import Step
from derivations.steps.rules.change import Change, Rule, apply_everywhere, side_calculation
from derivations.terms.operators import MOMENTS, Op, Operator
from derivations.terms.term import Term

NextSteps = Callable[[Term, RuleContext], Iterator[Change]]
LONGEST_LINE, MOST_LINES = 160, 40
# A part that takes fewer lines than this, or fewer signs in all, is done in place.
_FEWEST_STEPS, _LEAST_WORK = 4, 50
# Parts that lead nowhere beget more parts, so the signs written for all of them together are counted.
_MOST_WORK = 2500


def follow_greedily(term: Term, next_steps: NextSteps, context: RuleContext) -> Iterator[Change]:
    """Yield successive rewritings of the term, each the first that `next_steps` proposes and that gives a new line.

    It stops when there is none, or when a line or the chain grows too long.
    """
    passed = {context.canonical(term)}
    for _ in range(2 * MOST_LINES):
        change = next((c for c in next_steps(term, context) if context.canonical(c.term) not in passed), None)
        if change is None or context.size(change.term) > LONGEST_LINE:
            return
        term = change.term
        passed.add(context.canonical(term))
        yield change


def worked_out(part: Term, next_steps: NextSteps, context: RuleContext) -> list[Step]:
    """Return the steps that evaluate one moment or sum, `part`, by always taking the first rewriting from `next_steps`.

    They end at the shortest line with no moment left to evaluate. The list is empty if there is no such line, or if the
    work allowed runs out.
    """
    steps: list[Step] = []
    end = 0
    for change in follow_greedily(part, next_steps, context):
        context.side_calculation_size += context.size(change.term)
        if context.side_calculation_size > _MOST_WORK:
            return []
        steps.append(Step(steps[-1].right if steps else part, change.term, change.reason))
        if context.pending_moments(change.term):
            continue
        is_shortest = not end or context.size(change.term) <= context.size(steps[end - 1].right)
        if is_shortest and (part.op in MOMENTS or not has_raw_sums(change.term)):
            end = len(steps)
        if not has_raw_sums(change.term):
            break  # Only school algebra is left to do.
    if not (steps := steps[:end]):
        return []
    value = steps[-1].right
    neat = best_arrangement(value, context)
    return merge_steps(
        steps + (algebra_steps(value, neat, context) if 4 * context.size(neat) <= 3 * context.size(value) else [])
    )


def side_calculation_rule(ops: frozenset[Operator], next_steps: NextSteps) -> Rule:
    """Return a rewriting rule that evaluates a subterm in a separate calculation, and replaces it by the result.

    The rule is tried on subterms with an operator in `ops`, such as sums or moments. `next_steps` proposes the
    rewritings of that calculation, which the change cites and carries. The rule gives None if the calculation fails, or
    is short enough to do in place.
    """

    def work_out_apart(part: Term, context: RuleContext) -> Change | None:
        if part in context.in_side_calculation or (part.op in MOMENTS and context.pending_moments(part) != (part,)):
            return None
        if context.side_calculation_size > _MOST_WORK:
            return None
        # A sum inside another comes first.
        if part.op == Op.SUM and has_raw_sums(part.args[0]) and apply_everywhere(rule, part.args[0], context):
            return None
        context.in_side_calculation.add(part)
        steps = worked_out(part, next_steps, context)
        context.in_side_calculation.remove(part)
        if len(steps) < _FEWEST_STEPS or sum(context.size(step.right) for step in steps) < _LEAST_WORK:
            return None
        return side_calculation(steps, context)

    rule = Rule("side_calculation", ops, work_out_apart)
    return rule
