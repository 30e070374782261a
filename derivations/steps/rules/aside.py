"""Working out one moment or one sum on its own, where carrying it through a long line would bury the argument."""

from collections.abc import Callable, Iterator

from derivations.steps.closed import has_raw_sums, neatest
from derivations.steps.context import Context
from derivations.steps.derivation import ABOVE, Lemma, Step
from derivations.steps.joining import fused, link
from derivations.steps.rules.change import Change, Rule, everywhere, line_cost
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal

NextSteps = Callable[[Term, Context], Iterator[Change]]
LONGEST_LINE, MOST_LINES = 160, 40
# A part that takes fewer lines than this, or fewer signs in all, is done in place.
_FEWEST_STEPS, _LEAST_WORK = 4, 50
# Parts that lead nowhere beget more parts, so the signs written for all of them together are counted.
_MOST_WORK = 2500


def plodding(term: Term, next_steps: NextSteps, context: Context) -> Iterator[Change]:
    """Take the first step on offer each time, unless it leads back."""
    passed = {context.shape(term)}
    for _ in range(2 * MOST_LINES):
        change = next((c for c in next_steps(term, context) if context.shape(c.term) not in passed), None)
        if change is None or context.size(change.term) > LONGEST_LINE:
            return
        term = change.term
        passed.add(context.shape(term))
        yield change


def _worked_out(part: Term, next_steps: NextSteps, context: Context) -> list[Step]:
    """The steps to the shortest settled form that plodding reaches."""
    steps: list[Step] = []
    end = 0
    for change in plodding(part, next_steps, context):
        context.signs_aside += context.size(change.term)
        if context.signs_aside > _MOST_WORK:
            return []
        steps.append(Step(steps[-1].right if steps else part, change.term, change.reason))
        if context.waiting(change.term):
            continue
        if not has_raw_sums(change.term):
            end = len(steps)  # Only school algebra is left to do.
            break
        if part.op in MOMENTS and (not end or context.size(change.term) <= context.size(steps[end - 1].right)):
            end = len(steps)
    if not (steps := steps[:end]):
        return []
    value = steps[-1].right
    neat = neatest(value, context)
    return fused(steps + (link(value, neat, context) if 4 * context.size(neat) <= 3 * context.size(value) else []))


def setting_aside(ops: frozenset[str], next_steps: NextSteps) -> Rule:
    def aside(part: Term, context: Context) -> Change | None:
        if part in context.set_aside or (part.op in MOMENTS and context.waiting(part) != (part,)):
            return None
        if context.signs_aside > _MOST_WORK:
            return None
        # A sum inside another comes first.
        if part.op == Op.SUM and has_raw_sums(part.args[0]) and everywhere(rule, part.args[0], context):
            return None
        context.set_aside.add(part)
        steps = _worked_out(part, next_steps, context)
        context.set_aside.remove(part)
        if len(steps) < _FEWEST_STEPS or sum(context.size(step.right) for step in steps) < _LEAST_WORK:
            return None
        lemma = Lemma(ABOVE, equal(part, steps[-1].right), steps=tuple(steps))
        work = sum(line_cost(step.right, context) for step in steps)
        return Change(steps[-1].right, ("from", lemma), work=0.8 * work)

    rule = Rule("aside", ops, aside)
    return rule
