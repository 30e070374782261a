"""Deriving a crowded formula part by part: each of its sums and moments is worked out alone, and then put in."""

from collections.abc import Callable, Iterator, Sequence

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.school import VAGUE
from derivations.steps.derivation import Step
from derivations.steps.rules.change import Change, combine_reasons, side_calculation
from derivations.steps.search import Search
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing import to_text
from derivations.terms.term import Term

# A line of more characters than the first crowds a slide. The parts are sought in so many of a chain's first lines.
_CROWDED, _FIRST_LINES = 68, 4
# How many more steps a derivation may take, for the sake of shorter lines.
_MORE_STEPS = 8


def _every(steps: Sequence[Step]) -> list[Step]:
    """Return the steps, and those of their side calculations."""
    return [each for step in steps for each in (*_every([s for lemma in step.lemmas for s in lemma.steps]), step)]


def _widest(steps: Sequence[Step]) -> int:
    """Return the number of characters in the longest line between the two ends."""
    return max([len(to_text(step.right)) for step in _every(steps)[:-1]], default=0)


def _faults(steps: Sequence[Step]) -> tuple[int, int]:
    """Return the numbers of leaps and of steps with a vague reason."""
    return sum(step.leap for step in _every(steps)), sum(step.reason in VAGUE for step in _every(steps))


def _outermost_parts(term: Term) -> Iterator[Term]:
    """Yield the sums and moments that are inside no other, except that a sum of moments gives those moments."""
    if term.op == Op.SUM and term.ops & MOMENTS:
        yield from _outermost_parts(term.args[0])
    elif term.op in (Op.SUM, *MOMENTS):
        yield term
    elif term.op in (Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.SQRT):
        for arg in term.args:
            yield from _outermost_parts(arg)


def _alone(part: Term, search: Callable[[Term], Search], context: RuleContext) -> Change | None:
    """Return the part's closed form with the steps to it; None if it has none that can be reached with no leap."""
    finder = search(part)
    answer = finder.answer()
    steps = [] if answer is None or context.alike(answer, part) else finder.steps_to_answer(answer)
    if not steps or _faults(steps)[0]:
        return None
    return side_calculation(steps, context) if len(steps) > 1 else Change(steps[0].right, steps[0].reason)


def part_by_part(steps: list[Step], search: Callable[[Term], Search], context: RuleContext) -> list[Step]:
    """Return the chain of steps redone with its sums and moments evaluated in side calculations, if that reads better.

    It is tried only for a chain with an unexplained step or a very long line, and not with matrices. The new chain has
    the same two ends. It is taken if it has fewer unexplained or vague steps, or much shorter lines; otherwise `steps`
    is returned. `search(term)` makes a new `Search` from a term.
    """
    if not steps or steps[-1].follows or context.setting.shapes:
        return steps
    if not _faults(steps)[0] and _widest(steps) <= max(_CROWDED, len(to_text(steps[0].left)) + 12):
        return steps
    for at, step in enumerate(steps[:_FIRST_LINES]):
        parts = list(dict.fromkeys(_outermost_parts(step.left)))
        if not 1 < len(parts) <= 4:
            continue
        changes = {part: change for part in parts if (change := _alone(part, search, context))}
        if not changes:
            return steps
        line = context.replaced(step.left, {part: change.term for part, change in changes.items()}.get)
        rest = [] if context.alike(line, steps[-1].right) else search(line).steps(steps[-1].right)
        reason = combine_reasons([change.reason for change in changes.values()])
        other = [*steps[:at], Step(step.left, line if rest else steps[-1].right, reason), *rest]
        is_narrower = 5 * _widest(other[at:]) <= 4 * _widest(steps[at:])
        is_short = len(_every(other)) <= len(_every(steps)) + _MORE_STEPS
        is_better = _faults(other) < _faults(steps) or (_faults(other) == _faults(steps) and is_narrower and is_short)
        return other if is_better else steps
    return steps
