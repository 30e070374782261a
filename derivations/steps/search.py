"""Finding the lines between two terms: work from both ends until they differ by school algebra alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from heapq import heappop, heappush
from itertools import count, pairwise

from derivations.steps import rules
from derivations.steps.algebra import is_deviation
from derivations.steps.closed import closed_form, length, neatest
from derivations.steps.context import Context
from derivations.steps.derivation import Lemma, Reason, Step
from derivations.steps.rules.change import Change
from derivations.terms.term import MOMENTS, Term

# Work is counted in lines looked at: in all, after a first derivation is found, and for a shorter answer.
_BUDGET, _PATIENCE, _GLANCE = 900, 25, 50
_LONGEST_LINE = 160
# Steps read upwards, and long lines, are harder to follow.
_UPWARDS, _PER_SIGN = 1.25, 0.02
LEAP: Reason = ("proved by the kernel, which found no smaller steps",)


@dataclass(frozen=True, eq=False)
class Line:
    term: Term
    forward: bool
    cost: float = 0
    above: Line | None = None
    change: Change | None = None

    def history(self) -> Iterator[Line]:
        """This line and those that led to it, the latest first."""
        line: Line | None = self
        while line:
            yield line
            line = line.above


def _fused(steps: list[Step]) -> list[Step]:
    """A constant that an assumption brings in is written outside the sum at once."""
    kept: list[Step] = []
    for step in steps:
        if kept and kept[-1].assumptions and step.reason == rules.sums.CONSTANTS_OUT:
            step = replace(kept.pop(), right=step.right)
        match step.reason:
            case (Term("=", (left, _)), Lemma() as lemma) if left is step.left or left is step.right:
                step = replace(step, reason=("by", lemma))
        kept.append(step)
    return kept


class Search:
    def __init__(self, start: Term, context: Context) -> None:
        self._context, self._start = context, start
        self._lines: dict[tuple[bool, Term], Line] = {}
        self._by_value: dict[tuple[bool, int], list[Line]] = {}
        self._waiting: list[tuple[float, int, Line]] = []
        self._order = count()
        self._ends: dict[bool, frozenset[Term]] = {True: frozenset(), False: frozenset()}
        self._best: tuple[float, Line, Line] | None = None
        self._moments_first = True
        self._remaining = cache(self._remaining_work)
        self._looked = 0
        # How much the lines already written count against a line, beside those still needed.
        self._thrift = 1.0

    def answer(self) -> Term | None:
        """The shortest form found for the start: the kernel's closed form, or a line reached on the way to it."""
        context = self._context
        closed = closed_form(self._start, context)
        if closed is not None:
            self._aim(closed)
        self._follow(Line(self._start, forward=True))
        self._run(_GLANCE if closed is not None else _BUDGET // 3)
        # Helpers of the catalogue, such as its weights, mean nothing to whoever asked.
        reached = [line.term for line in self._lines.values() if line.forward and line.above]
        reached = [term for term in reached if term.op != "sym" or not context.setting.meaning(term.data)]
        reached.sort(key=lambda term: length(term, context))
        forms = [closed, *[neatest(term, context) for term in reached[:3]]]
        if reached and context.setting.constraints:
            forms.append(closed_form(reached[0], context))
        answer = min(filter(None, forms), key=lambda term: length(term, context), default=None)
        if answer is not closed:
            self._lines = {key: line for key, line in self._lines.items() if line.forward}
            self._by_value = {key: lines for key, lines in self._by_value.items() if key[0]}
            self._waiting, self._best = sorted(entry for entry in self._waiting if entry[2].forward), None
        return answer

    def steps(self, goal: Term) -> list[Step]:
        """Steps from the start to the goal, which the caller knows to be equal. They are not yet proved."""
        self._aim(goal)
        self._follow(Line(self._start, forward=True))
        self._run(_BUDGET // 6)
        if not self._best:
            # The short derivations have been tried, so now head straight for the goal.
            self._thrift = 0.15
            self._waiting = sorted((self._priority(line), order, line) for _, order, line in self._waiting)
            self._run(_BUDGET)
        if self._best:
            _, down, up = self._best
            link = self._link(down.term, up.term)
        else:
            down = min((line for line in self._lines.values() if line.forward), key=self._priority)
            up, link = Line(goal, forward=False), [Step(down.term, goal, LEAP, leap=True)]
        steps = [Step(b.term, a.term, a.change.reason) for a, b in pairwise(down.history()) if a.change][::-1] + link
        rising = [
            Step(a.term, b.term, a.change.backward or a.change.reason) for a, b in pairwise(up.history()) if a.change
        ]
        if not link and steps:
            steps[-1] = Step(steps[-1].left, up.term, steps[-1].reason)
        elif not link:
            rising[:1] = [Step(self._start, *((rising[0].right, rising[0].reason) if rising else (goal, ("reorder",))))]
        return _fused(steps + rising)

    def _aim(self, goal: Term) -> None:
        definitions = self._context.setting.definitions
        ends = [
            [end, *[definitions[name].body for name in end.names & definitions.keys()]] for end in (goal, self._start)
        ]
        shapes = [frozenset(self._context.shape(part) for term in end for part in term.walk()) for end in ends]
        self._ends = {True: shapes[0], False: shapes[1]}
        self._moments_first = MOMENTS.isdisjoint(goal.ops) or MOMENTS.isdisjoint(self._start.ops)
        self._remaining.cache_clear()
        self._follow(Line(goal, forward=False))

    def _run(self, budget: int) -> None:
        limit, settled = self._looked + budget, False
        while self._waiting and self._looked < limit:
            if self._best and not settled:
                limit, settled = min(limit, self._looked + _PATIENCE), True
            line = heappop(self._waiting)[2]
            if self._best and line.cost + 2 >= self._best[0]:
                continue
            for change in rules.choices(line.term, self._context, self._moments_first):
                self._follow(self._after(line, change))

    def _after(self, line: Line, change: Change) -> Line:
        cost = (1 + change.penalty + _PER_SIGN * self._context.size(change.term)) * (1 if line.forward else _UPWARDS)
        return Line(change.term, line.forward, line.cost + cost, line, change)

    def _follow(self, line: Line) -> None:
        """Record the line, and carry on from it for as long as the next step is routine."""
        context = self._context
        chosen = line
        while not (self._best and line.cost >= self._best[0]) and self._record(line):
            passed = [context.shape(earlier.term) for earlier in line.history()]
            fresh = (c for c in rules.routine(line.term, context) if context.shape(c.term) not in passed)
            change = next(fresh, None) if len(passed) < rules.MOST_LINES else None
            # One choice may call for another before any routine.
            if change is None or line is chosen:
                heappush(self._waiting, (self._priority(line) + bool(change), next(self._order), line))
            if change is None:
                return
            line = self._after(line, change)

    def _record(self, line: Line) -> bool:
        context = self._context
        key = line.forward, context.shape(line.term)
        old = self._lines.get(key)
        if (old and old.cost <= line.cost) or (line.above and context.size(line.term) > _LONGEST_LINE):
            return False
        self._looked += 1
        self._lines[key] = line
        value = context.value(line.term)
        self._by_value.setdefault((line.forward, value), []).append(line)
        for other in self._by_value.get((not line.forward, value), []):
            cost = line.cost + other.cost
            if not context.alike(line.term, other.term):
                cost += 1.3 + 0.07 * (context.size(line.term) + context.size(other.term))
            if self._best is None or cost < self._best[0]:
                self._best = (cost, line, other) if line.forward else (cost, other, line)
        return True

    def _priority(self, line: Line) -> float:
        return self._thrift * line.cost + sum(self._remaining(line.term, line.forward).values())

    def _remaining_work(self, term: Term, forward: bool) -> dict[object, float]:
        """A guess at the lines still needed, for each kind of thing in the term that the other end lacks."""
        context = self._context
        if context.shape(term) in self._ends[forward]:
            return {}
        if term.op in ("sym", "named"):
            meaning = context.setting.definitions.get(term.data)
            return {term.data: 1.0 if meaning else term.op == "named"}
        work = {kind: lines for arg in term.args for kind, lines in self._remaining(arg, forward).items()}
        if term.op in MOMENTS:
            means = {part: 2.0 for part in term.walk() if part.op == "mean" and context.leaves(part)}
            return work | means | {("moment", kind): lines for kind, lines in work.items()} | {"moment": 3}
        brackets = term.op in ("sum", "trace", "diff") and 1 + 0.7 * ("add" in term.ops)
        return work | {context.shape(term): 0.6 * brackets} if brackets else work

    def _link(self, one: Term, other: Term) -> list[Step]:
        """The school algebra between two terms, named, and in two steps where it goes out and comes back."""
        context = self._context
        if context.alike(one, other):
            return []

        def opened(term: Term, deviations: bool) -> Term:
            term = term.with_args([opened(arg, deviations) for arg in term.args]) if term.ops & {"add"} else term
            if term.op not in ("add", "mul", "div", "neg", "pow") or (is_deviation(term) and not deviations):
                return term
            parts = context.summands(
                context.expanded(term, lambda b: deviations or not is_deviation(b)), not deviations
            )
            return context.added(context.collected(parts))

        for deviations in (False, True):
            middle, end = opened(one, deviations), opened(other, deviations)
            if context.alike(middle, end):
                break
        if context.alike(middle, other):
            return [Step(one, other, ("multiply out",) if context.size(other) >= context.size(one) else ("simplify",))]
        fractions = len(context.summands(one)) > len(context.summands(other)) and "div" in one.ops
        gather: Reason = (
            ("factor",) if context.alike(middle, end) else ("use a common denominator",) if fractions else ("simplify",)
        )
        if context.alike(middle, one):
            return [Step(one, other, gather)]
        if context.size(one) + context.size(other) < 24 or context.size(middle) > 2 * context.size(one):
            return [Step(one, other, ("simplify",) if context.size(other) < context.size(one) else ("rearrange",))]
        return [Step(one, middle, ("multiply out",)), Step(middle, other, gather)]
