"""Finding the lines between two terms: work from both ends until they differ by school algebra alone."""

from __future__ import annotations

from functools import cache

from derivations import prover
from derivations.steps import rules
from derivations.steps.algebra.closed_forms import best_arrangement, closed_form, has_raw_sums
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.manipulations import COLLECT, MULTIPLY_AND_DIVIDE, RESHAPING, SPLIT_A_TERM
from derivations.steps.derivation import Reason, Step
from derivations.steps.rules.change import apply_everywhere
from derivations.steps.rules.rearrangements import rearrangements
from derivations.steps.rules.side_calculations import LONGEST_LINE
from derivations.steps.search.chains import SearchNode, best_chain, joined
from derivations.steps.search.estimates import answer_quality
from derivations.steps.search.frontier import Frontier
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Setting
from derivations.terms.term import Term, equal

# Work is counted in short lines looked at: before the plan is followed, for a better way, and if the plan fails.
_FIRST_BUDGET, _SECOND_BUDGET, _LAST_BUDGET = 30, 70, 120
# How many of the best meetings are written out and compared, if they cost nearly as little as the best.
_CHAINS_COMPARED, _NEARLY = 6, 2.5
# A derivation that costs less than this is not compared with the plan's.
_NEAT = 9
_OPAQUE = MOMENTS | {Op.SUM, Op.PROD, Op.DIFF}
LEAP: Reason = ("proved in one step; no smaller steps were found",)


class Search(Frontier):
    """A best-first search for the steps of a derivation that starts from the term `start`.

    `steps` looks for a chain to a given equal term, working from both ends. `answer` looks for a closed form. It gives
    up after a fixed amount of work, not of time, so its results are repeatable. It proves no step.
    """

    def __init__(self, start: Term, context: RuleContext) -> None:
        super().__init__(start, context)
        self._quality = cache(lambda answer: answer_quality(answer, context))
        # Whether the last resort has already been tried, with the answer as its goal.
        self._last_resort_tried = False

    def release(self) -> None:
        """Drop the caches, which refer back to the search. It cannot be used afterwards."""
        vars(self).clear()

    def answer(self) -> Term | None:
        """Search for a closed form of the starting term, and return the best found, such as σ²/Sxx for Var(β̂₁).

        The best has the least left under E, Var and Cov, and is then the shortest. A plain moment such as Var(X) may
        stay in it. It may be the starting term itself, if nothing found is better. None if every form found is very
        long, or has a moment or limit still to be worked out.
        """
        context = self._context
        closed = closed_form(self._start, context)
        if closed is not None and self._needs_a_further_law(closed):
            return self._start if self._is_best_as_it_is(None) else None
        # The kernel's form takes no account of constraints, so with them the rules must be left to go past it.
        aimed = closed is not None and not context.setting.constraints and self._rank(closed) < (1, LONGEST_LINE / 3)
        if closed is not None and aimed:
            self._aim(closed)
        settled = min(1, self._quality(closed)[0]) if closed else 1

        def done() -> bool:
            return any(self._quality(term)[0] <= settled for term in self._reached())

        self._follow(SearchNode(self._start, forward=True))
        if self._by_plan:
            self._follow_plan(SearchNode(self._start, forward=True), rules.planned)
        if not self._by_plan or all(map(has_raw_sums, self._reached())):
            self._run(_FIRST_BUDGET)
        if not self._by_plan and (not self._best or self._best[0] > _NEAT):
            self._follow_plan(SearchNode(self._start, forward=True), rules.planned)
        if not done():
            self._head_for_goal()
            self._run(_LAST_BUDGET)
            self._last_resort_tried = aimed
        reached = self._reached()
        forms = [closed, *reached[:1], *[best_arrangement(term, context) for term in reached[:2]]]
        if reached and context.setting.constraints:
            forms.append(closed_form(reached[0], context))
        answer = min(filter(None, forms), key=self._rank, default=None)
        answer = self._start if self._is_best_as_it_is(answer) else answer
        if answer is not None and self._rank(answer) > (1, LONGEST_LINE / 2):
            return None
        if aimed and answer is not closed:
            self._lines = {key: line for key, line in self._lines.items() if line.forward}
            self._by_value = {key: lines for key, lines in self._by_value.items() if key[0]}
            self._last_resort_tried, self._meetings = False, []
            self._waiting, self._best = sorted(entry for entry in self._waiting if entry[2].forward), None
        return answer

    def _needs_a_further_law(self, closed: Term) -> bool:
        """Whether it has a moment such as E[εᵢ² εⱼ²] of errors that are only uncorrelated. No rule settles that."""
        context = self._context
        return not context.setting.constraints and any(
            len(moment.free) > 1 and context.assumptions_about(("uncorrelated",), moment.names)
            for moment in context.pending_moments(closed)
        )

    def _is_best_as_it_is(self, answer: Term | None) -> bool:
        """True if the start is in the data's own terms, and the answer is neither shorter nor rid of its sums."""
        start, context = self._start, self._context
        if not start.ops.isdisjoint({Op.NAMED, Op.DIFF, Op.PLIM}) or not start.names.isdisjoint(
            context.setting.definitions
        ):
            return False
        if answer is None:
            return True
        if (start.names - answer.names) & context.setting.random and start.op in MOMENTS:
            return False  # It is rid of a variable, as b Var(X) is for Cov(X, Y).
        summed = Op.SUM in start.ops and not has_raw_sums(answer) and context.size(answer) <= 2 * context.size(start)
        return not summed and self._rank(start) <= self._rank(answer)

    def _rank(self, answer: Term) -> tuple[int, float]:
        """The less that is left under E, Var and Cov the better; then the shorter, and the fewer steps away."""
        worst, signs = self._quality(answer)
        return worst, signs - 0.5 * self._finished.get(answer, False)

    def _reached(self) -> list[Term]:
        """Return the lines that could be the answer, the best first. A mere name for the question is no answer."""
        terms = [term for term, reached in self._finished.items() if reached]
        return sorted([t for t in terms if t.op != Op.SYM or not self._context.setting.meaning(t.data)], key=self._rank)

    def steps(self, goal: Term, either_way: bool = False) -> list[Step]:
        """Return a chain of steps from the starting term to `goal`, which the caller knows to be equal to it.

        The steps are not yet proved. A stretch that no rule explains is one step with `leap` set. With `either_way` the
        chain may instead start from the goal, or be two chains, one from each end, that finish on the same line.
        """
        start, end = SearchNode(self._start, forward=True), SearchNode(goal, forward=False)
        searched = bool(self._work_done)
        self._aim(goal)
        self._follow(start)
        if not searched:
            self._run(_FIRST_BUDGET)
        if not self._best or self._best[0] > _NEAT:
            glanced = self._best
            self._follow_plan(end, rules.planned)
            self._follow_plan(start, rules.planned)
            # The search has already tried for a short way, in looking for the answer or in finding the best so far.
            if not (self._best and (searched or self._best is glanced)) and not self._last_resort_tried:
                self._run(_SECOND_BUDGET)
        if not self._best and not self._last_resort_tried:
            self._head_for_goal()
            self._run(_LAST_BUDGET)
        for line in (end, self._furthest(), start):
            if not self._best:
                self._follow_plan(line, rules.towards_raw_sums)
        self._try_short_cuts(goal)
        if self._best:
            meetings = sorted(self._meetings, key=lambda meeting: meeting[0])[:_CHAINS_COMPARED]
            near = [(down, up) for cost, down, up in meetings if cost <= self._best[0] + _NEARLY]
            return best_chain(near, either_way, self._context)
        if circular := self._back_at_the_start(goal):
            solved = Step(self._start, goal, ("solve for ", self._start), follows=True)
            return [*joined(circular, [], SearchNode(circular.term, forward=False)), solved]
        if across := self._by_roots():
            down, up = across
            return joined(down, [Step(down.term, up.term, ("the laws of roots and powers",))], up)
        down = self._furthest()
        return joined(down, [Step(down.term, goal, LEAP, leap=True)], end)

    def _try_short_cuts(self, goal: Term) -> None:
        """If the best chain brings in a factor above and below, try a known equation the other way round instead.

        The lines that allow that have no sum or moment left. They come late, so the budget may not have reached them.
        """
        if not self._best:
            return
        _, down, up = self._best
        if not any(line.change and line.change.backward == MULTIPLY_AND_DIVIDE for line in up.history()):
            return
        for line in down.history():
            for rule in rearrangements(line.term, goal, self._context) if _OPAQUE.isdisjoint(line.term.ops) else ():
                if change := apply_everywhere(rule, line.term, self._context):
                    self._follow(self._after(line, change))

    def steps_to_answer(self, answer: Term) -> list[Step]:
        """Return steps from the start towards `answer`, a closed form that `answer()` gave. They are not yet proved.

        They stop early at a line that is far shorter, or about as good, so the last line may be another form than
        `answer`.
        """
        steps = self.steps(answer)
        settled, size = self._rank(answer)
        ranks = [self._rank(step.right) for step in steps]
        better = [at for at, rank in enumerate(ranks) if rank <= (settled, size * 0.6) and steps[at].right.op != Op.SYM]
        if better and size > 20:
            return steps[: min(better, key=lambda at: (ranks[at], -at)) + 1]
        # An answer is not worked over for several more lines, only to save a sign or two.
        for at in range(len(steps) - 2):
            is_reshaped = all(step.reason in (*RESHAPING, COLLECT, SPLIT_A_TERM) for step in steps[at + 1 :])
            has_open_bracket = any(each.op == Op.NEG and each.args[0].op == Op.ADD for each in steps[at].right.args)
            if is_reshaped and not settled and not has_open_bracket and ranks[at] <= (settled, size + 2):
                return steps[: at + 1]
        return steps

    def _back_at_the_start(self, goal: Term) -> SearchNode | None:
        """Return a line with the start in it again, as ρ² Var(u) + σ² for Var(u), whose solution is the goal."""
        context, start = self._context, self._start

        def is_solution(line: SearchNode, value: Term) -> bool:
            return context.fingerprint(context.replaced(line.term, {start: value}.get)) == context.fingerprint(value)

        lines = [line for line in self._lines.values() if line.forward and start in context.subterms(line.term)]
        # A line that any value solves says nothing.
        lines = [line for line in lines if is_solution(line, goal) and not is_solution(line, goal + 1)]
        return min(lines, key=lambda line: line.cost, default=None)

    def _by_roots(self) -> tuple[SearchNode, SearchNode] | None:
        """Two short lines, one from each end, that are equal whatever positive numbers their symbols are."""
        context = self._context
        short = [
            each for each in self._lines.values() if context.size(each.term) < 25 and each.term.ops.isdisjoint(_OPAQUE)
        ]
        pairs = [
            (a, b)
            for a in short
            if a.forward
            for b in short
            if not b.forward and (a.term.names <= b.term.names or b.term.names <= a.term.names)
        ]
        pairs = [(a, b) for a, b in pairs if not (a.term.ops | b.term.ops).isdisjoint({Op.SQRT, Op.EXP, Op.ABS})]
        for a, b in sorted(pairs, key=lambda pair: pair[0].cost + pair[1].cost)[:4]:
            if prover.holds(equal(a.term, b.term), Setting(positive=a.term.names | b.term.names)):
                return a, b
        return None
