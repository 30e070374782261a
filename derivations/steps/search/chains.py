"""Turning two lines at which a search met into one chain of steps, and choosing the chain that reads best."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.joining import merge_steps
from derivations.steps.algebra.manipulations import ADD_AND_SUBTRACT, SPLIT_A_TERM
from derivations.steps.algebra.school import VAGUE, algebra_steps
from derivations.steps.derivation import Lemma, Step
from derivations.steps.rules.change import Change, line_cost
from derivations.steps.search.polishing import polished, room_for
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ZERO, Term

# What it costs to start from the right-hand side, to read a step upwards, and to conjure something out of nothing.
_FROM_THE_RIGHT, _READ_UPWARDS, _CONJURED = 1.2, 0.15, 1.5
# To gather sums into one, or to factor inside a sum, is harder to foresee than to take them apart.
_GATHERING, _GATHERED = (("combine the sums",), ("constants go inside the sum",), ("factor",)), 0.5
# What it costs to work on each side in turn, rather than in one chain.
_TWO_CHAINS = 2.8


@dataclass(frozen=True, eq=False)
class SearchNode:
    """One expression that a search for a derivation has reached, from the start (`forward`) or else from the goal.

    `above` is the node that it came from, `change` the rewriting that made it, and `cost` that of the way so far.
    """

    term: Term
    forward: bool
    cost: float = 0
    above: SearchNode | None = None
    change: Change | None = None

    def history(self) -> Iterator[SearchNode]:
        """Yield this node and then each of its ancestors, back to the expression at which the search began."""
        line: SearchNode | None = self
        while line:
            yield line
            line = line.above


def joined(down: SearchNode, middle: Sequence[Step], up: SearchNode) -> list[Step]:
    """Return one chain of steps from the two halves of a search that worked from both ends of an equation.

    It is the steps that led to the node `down`, then `middle`, and then the steps that led to `up`, reversed.
    """
    falling = [Step(b.term, a.term, a.change.reason) for a, b in pairwise(down.history()) if a.change][::-1]
    rising = [Step(a.term, b.term, a.change.backward or a.change.reason) for a, b in pairwise(up.history()) if a.change]
    if middle:
        return merge_steps([*falling, *middle, *rising])
    # The two lines differ at most in their order, so one of them stands for both.
    if falling:
        falling[-1] = Step(falling[-1].left, up.term, falling[-1].reason)
    elif rising:
        rising[0] = Step(down.term, rising[0].right, rising[0].reason)
    return merge_steps(falling + rising) or [Step(down.term, up.term, ("reorder",))]


def _brings_back_a_zero(line: SearchNode) -> bool:
    """True if the step to this line uses a value of zero. Read upwards, it brings back the terms that it removed."""
    reason = line.change.reason if line.change else ()
    return any(isinstance(part, Term) and part.op == Op.EQ and part.args[1] is ZERO for part in reason)


def _conjures(line: SearchNode, above: SearchNode, context: RuleContext) -> bool:
    """True if the step to this line, read upwards, brings in terms that a reader had no reason to expect."""
    reason = line.change.reason if line.change else ()
    shrinks = line.term.names <= above.term.names and context.size(line.term) < context.size(above.term)
    shrinks |= _brings_back_a_zero(line)
    # No one finds a derivative by recognising its value.
    shrinks |= Op.DIFF in above.term.ops
    worked_out = any(isinstance(part, Lemma) and part.steps for part in reason)
    return shrinks or worked_out or any(isinstance(part, Assumption) and part.kind != "equation" for part in reason)


def reading_cost(steps: Sequence[Step], room: int, context: RuleContext) -> float:
    """Return a score for how hard the steps are to follow. Less is better.

    Each step costs about 1, and more for a long line or a vague reason such as "simplify". `room` is the size in
    symbols beyond which a line costs extra. Side calculations that the steps cite are counted too.
    """
    cost = 0.0
    for step in steps:
        size = context.size(step.right)
        cost += line_cost(step.right, context) + 0.15 * max(0, size - room)
        if step.reason in VAGUE:
            cost += 3 + 0.15 * (context.size(step.left) + size)
        cost += sum(reading_cost(lemma.steps, room, context) for lemma in step.lemmas)
    return cost


def best_chain(meetings: Sequence[tuple[SearchNode, SearchNode]], either_way: bool, context: RuleContext) -> list[Step]:
    """Return the most readable chain of steps among those that a search from both ends of an equation found.

    Each meeting is a pair of nodes, one from each end, that differ by elementary algebra alone. With `either_way` the
    chain may start at the goal; or be two chains, one from each end, that come to the same line.
    """
    room = room_for([[*line.history()][-1].term for line in meetings[0]], context)
    chains: list[tuple[float, list[Step]]] = []
    for meeting in meetings:
        for down, up in (meeting, meeting[::-1]) if either_way else (meeting,):
            middle = algebra_steps(down.term, up.term, context)
            conjured = sum(_conjures(a, b, context) for a, b in pairwise(up.history()))
            conjured += sum(_brings_back_a_zero(line) for line in up.history())
            conjured += sum(_undoes_a_cancellation(step, context) for step in middle)
            cost = (
                _CONJURED * conjured + _READ_UPWARDS * len([*up.history()]) + (0 if down.forward else _FROM_THE_RIGHT)
            )
            cost += _GATHERED * sum(line.change.backward in _GATHERING for line in up.history() if line.change)
            cost += sum(line.change.penalty for end in meeting for line in end.history() if line.change)
            steps = joined(down, middle, up)
            shown = polished(steps, room, context)
            # A step that was merged into another still has to be followed.
            chains.append((cost + reading_cost(shown, room, context) + 0.6 * max(0, len(steps) - len(shown)), shown))
        if either_way and all(len([*end.history()]) > 2 for end in meeting):
            chains.append(_from_both_ends(*meeting, room, context))
    return min(chains, key=lambda chain: chain[0])[1]


def _from_both_ends(down: SearchNode, up: SearchNode, room: int, context: RuleContext) -> tuple[float, list[Step]]:
    """Return the cost and the steps of working each end down to the shorter of the two lines at which they meet."""
    shared = min(down.term, up.term, key=context.size)
    cost, steps = _TWO_CHAINS, []
    for end in (down, up):
        middle = algebra_steps(end.term, shared, context)
        whole = joined(end, middle, SearchNode(shared, forward=False))
        steps += (shown := polished(whole, room, context))
        cost += reading_cost(shown, room, context) + 0.6 * max(0, len(whole) - len(shown))
        cost += _CONJURED * sum(_undoes_a_cancellation(step, context) for step in middle)
        cost += sum(line.change.penalty for line in end.history() if line.change)
    return cost, steps


def split_at_the_second_chain(steps: Sequence[Step], context: RuleContext) -> tuple[list[Step], list[Step]]:
    """Split the steps in two, at the first that does not start where the one before it ended.

    The second list is empty if they form one chain. A step that is a whole equation never starts a new chain.
    """
    breaks = [at for at in range(1, len(steps)) if not context.alike(steps[at - 1].right, steps[at].left)]
    at = next((at for at in breaks if not steps[at].follows), len(steps))
    return list(steps[:at]), list(steps[at:])


def _undoes_a_cancellation(step: Step, context: RuleContext) -> bool:
    grows = context.size(step.right) > context.size(step.left) + 2
    return grows and (
        step.reason in (ADD_AND_SUBTRACT, SPLIT_A_TERM, *VAGUE) or not step.right.names <= step.left.names
    )
