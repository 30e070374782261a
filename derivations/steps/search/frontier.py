"""The lines that a search has reached, what each costs, and which to extend next."""

from __future__ import annotations

from heapq import heappop, heappush
from itertools import count

from derivations.steps import rules
from derivations.steps.algebra.context import RuleContext
from derivations.steps.derivation import Lemma
from derivations.steps.rules.change import Change, line_cost
from derivations.steps.rules.side_calculations import LONGEST_LINE, MOST_LINES, NextSteps, follow_greedily
from derivations.steps.search.chains import SearchNode
from derivations.steps.search.estimates import RemainingWork
from derivations.steps.search.polishing import room_for
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Assumption
from derivations.terms.term import Term

# How long to look for a shorter derivation than one found, by the square of its cost; and the size of a short line.
_PATIENCE, _MOST_PATIENCE, _SHORT = 1.0, 250, 24
# Steps read upwards are harder to follow.
_UPWARDS = 1.25
# The cost of each sign by which a line is longer than a slide has room for.
_TOO_LONG = 0.06
_DETOUR = 1.5


def _is_a_constraint(cited: object) -> bool:
    return isinstance(cited, Assumption) and cited.kind == "constraint"


class Frontier:
    """The lines that a search has reached from the term `start` and from its goal, with their costs and meetings.

    It extends the most promising lines by the rules. `Search` builds on it, and decides what to aim for and how long.
    """

    def __init__(self, start: Term, context: RuleContext) -> None:
        self._context, self._start = context, start
        self._lines: dict[tuple[bool, Term], SearchNode] = {}
        self._by_value: dict[tuple[bool, int], list[SearchNode]] = {}
        self._waiting: list[tuple[float, int, SearchNode]] = []
        self._order = count()
        # The lines at which routine ran out, and whether each could be the answer.
        self._finished: dict[Term, bool] = {}
        self._best: tuple[float, SearchNode, SearchNode] | None = None
        # Each pair of lines, one from either end, that differ by school algebra alone, with its cost.
        self._meetings: list[tuple[float, SearchNode, SearchNode]] = []
        # What each end is making for.
        self._ends: dict[bool, Term | None] = {True: None, False: start}
        self._room = room_for([start], context)
        self._moments_first = True
        self._remaining = {end: RemainingWork(context) for end in (True, False)}
        self._work_done = 0.0
        # Whether each end has reached a line with no moment in it. With no goal yet, nothing waits for one.
        self._settled = {True: False, False: True}
        # How much the lines already written count against a line, beside those still needed.
        self._cost_weight = 1.0
        # No lemma speaks of weights that the derivation itself has named, so their sums have no short cut.
        named = [context.setting.definitions.get(name) for name in start.names]
        self._by_plan = start.op == Op.SUM and any(each and each.origin == "stated" for each in named)

    def _head_for_goal(self) -> None:
        """Reorder the queue so that the cost so far counts for little, once the short derivations have been tried."""
        self._cost_weight = 0.15
        self._waiting = sorted((self._priority(line), order, line) for _, order, line in self._waiting)

    def _aim(self, goal: Term) -> None:
        """Set the goal, and start to work back from it."""
        self._context.learn_names(goal)
        self._ends[True], self._room = goal, room_for([self._start, goal], self._context)
        self._remaining = {True: RemainingWork(self._context, goal), False: RemainingWork(self._context, self._start)}
        self._moments_first = MOMENTS.isdisjoint(goal.ops) or MOMENTS.isdisjoint(self._start.ops)
        self._settled[False] = not self._moments_first
        self._follow(SearchNode(goal, forward=False))

    def _run(self, budget: int) -> None:
        """Expand the most promising lines until the budget is spent, or little better can be found."""
        if self._by_plan and self._best:
            return
        limit, found = self._work_done + budget, False
        early: list[tuple[float, int, SearchNode]] = []
        while self._waiting and self._work_done < limit:
            if self._best and not found:
                # The longer it is, the likelier that there is a better one.
                limit, found = self._work_done + min(_PATIENCE * self._best[0] ** 2, _MOST_PATIENCE), True
            entry = heappop(self._waiting)
            line = entry[2]
            # Until the moments at one end have been taken, there is nothing for the other end to meet.
            if MOMENTS.isdisjoint(line.term.ops) and not self._settled[not line.forward] and self._waiting:
                early.append(entry)
                continue
            if self._best and line.cost + max(2, 1 + self._guess(line)) >= self._best[0]:
                continue
            for change in rules.choices(line.term, self._context, self._moments_first, self._ends[line.forward]):
                self._follow(self._after(line, change))
            while early and (all(self._settled.values()) or not self._waiting):
                heappush(self._waiting, early.pop())
        self._waiting = sorted(self._waiting + early)

    def _follow_plan(self, line: SearchNode, next_steps: NextSteps) -> None:
        """Take the first step that `next_steps` offers, again and again.

        The search may later branch off these lines.
        """
        context = self._context
        for change in follow_greedily(line.term, next_steps, context):
            line = self._after(line, change)
            if self._best and line.cost >= self._best[0]:
                return
            is_new = self._record(line)
            # The search may have come to the same line by a shorter way.
            known = self._lines[line.forward, context.canonical(line.term)]
            line = known if known.term is line.term else line
            if is_new and not self._routine(line):
                self._finish(line)
                heappush(self._waiting, (self._priority(line), next(self._order), line))

    def _routine(self, line: SearchNode) -> Change | None:
        """The routine step that comes next, unless it leads back."""
        context = self._context
        passed = [context.canonical(earlier.term) for earlier in line.history()]
        fresh = (change for change in rules.routine(line.term, context) if context.canonical(change.term) not in passed)
        return next(fresh, None) if len(passed) < MOST_LINES else None

    def _finish(self, line: SearchNode) -> None:
        self._finished[line.term] = self._finished.get(line.term) or (line.forward and line.above is not None)

    def _after(self, line: SearchNode, change: Change) -> SearchNode:
        too_long = _TOO_LONG * max(0, self._context.size(change.term) - self._room)
        cost = change.penalty + change.work + line_cost(change.term, self._context) + too_long
        cost += _DETOUR if self._loses_a_name(line, change) else 0
        cost += _DETOUR if self._centres_needlessly(line, change) else 0
        # Read upwards, an assumption brings in terms from nowhere.
        cost += _DETOUR if not line.forward and any(map(_is_a_constraint, change.reason)) else 0
        cost *= 1 if line.forward else _UPWARDS
        return SearchNode(change.term, line.forward, line.cost + cost, line, change)

    def _loses_a_name(self, line: SearchNode, change: Change) -> bool:
        """True if the change writes out a defined number that the other end has, and so will have to be undone."""
        end, definitions = self._ends[line.forward], self._context.setting.definitions
        lost = (line.term.names - change.term.names) & end.names if end else frozenset()
        return any(name in definitions and not name.slots for name in lost)

    def _centres_needlessly(self, line: SearchNode, change: Change) -> bool:
        """True if a result on any sequences brings in the mean of a defined one, such as ŷᵢ, that neither end has."""
        if not any(isinstance(part, Lemma) and part.general for part in change.reason):
            return False
        context = self._context
        old = {part for term in (line.term, *self._ends.values()) if term for part in context.subterms(term)}
        means = context.by_operator(change.term).get(Op.MEAN, ())
        return any(each not in old and each.args[0].data in context.setting.definitions for each in means)

    def _follow(self, line: SearchNode) -> None:
        """Record the line, and carry on from it for as long as the next step is routine."""
        chosen = line
        while not (self._best and line.cost >= self._best[0]) and self._record(line):
            change = self._routine(line)
            # One choice may call for another before any routine.
            if change is None or line is chosen:
                heappush(self._waiting, (self._priority(line) + bool(change), next(self._order), line))
            if change is None:
                self._finish(line)
                return
            line = self._after(line, change)

    def _record(self, line: SearchNode) -> bool:
        """Store the line, and note any meeting with the other end. Return False if it is too long or nothing new."""
        context = self._context
        if line.above and context.size(line.term) > LONGEST_LINE:
            self._work_done += LONGEST_LINE / _SHORT  # It was work to write it.
            return False
        key = line.forward, context.canonical(line.term)
        old = self._lines.get(key)
        if old and old.cost <= line.cost:
            return False
        self._work_done += max(1, context.size(line.term) / _SHORT)
        self._settled[line.forward] |= MOMENTS.isdisjoint(line.term.ops)
        self._lines[key] = line
        value = context.fingerprint(line.term)
        self._by_value.setdefault((line.forward, value), []).append(line)
        for other in self._by_value.get((not line.forward, value), []):
            cost = line.cost + other.cost
            if not context.alike(line.term, other.term):
                cost += 1.3 + ((context.size(line.term) + context.size(other.term)) / 24) ** 2
            meeting = (cost, line, other) if line.forward else (cost, other, line)
            self._meetings.append(meeting)
            if self._best is None or cost < self._best[0]:
                self._best = meeting
        return True

    def _guess(self, line: SearchNode) -> float:
        return self._remaining[line.forward].lines(line.term)

    def _furthest(self) -> SearchNode:
        """The line from the start that seems nearest to the goal."""
        lines = [line for line in self._lines.values() if line.forward]
        return min(lines, key=lambda line: self._guess(line) + 0.05 * (line.cost + self._context.size(line.term)))

    def _priority(self, line: SearchNode) -> float:
        # Once the moments are taken, what that cost counts for little against going on.
        spent = [earlier.cost for earlier in line.history() if not MOMENTS.isdisjoint(earlier.term.ops)]
        sunk = 0.7 * spent[0] if spent and MOMENTS.isdisjoint(line.term.ops) else 0
        return self._cost_weight * (line.cost - sunk) * (1 if line.forward else _UPWARDS) + self._guess(line)
