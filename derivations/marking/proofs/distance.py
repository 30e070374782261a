"""How far apart the two sides of a true equation are, in steps by the rules of `derive`."""

from collections.abc import Sequence
from functools import cache, lru_cache

from derivations.marking.judge import holds
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import Comparison
from derivations.marking.proofs.meeting import LARGEST_LINE, TOO_FAR, Distance, Meeting
from derivations.marking.work import AnswerWork
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import size
from derivations.steps.derivation import ABOVE, Lemma
from derivations.steps.search import Search
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal

# On how many lines a search may try every rule.
FIRST_EFFORT, FULL_EFFORT, _EFFORT_FOR_A_GOAL = 2, 14, 40
_CONTEXTS_KEPT = 64
_WORK_FOR_A_SIGN, _WORK_FOR_A_SEARCH, _WORK_FOR_A_DERIVATION = 15, 2_000, 100_000


class Distances:
    """Counts the steps of a derivation between the two sides of an equation, and remembers the results."""

    def __init__(self, problem: ProofProblem, comparison: Comparison, work: AnswerWork) -> None:
        self._problem, self._comparison, self._work = problem, comparison, work
        # Where the estimates are to be derived, nothing is known of them until the student shows it.
        self._setting = problem.with_arbitrary([name for _, best in problem.estimates for name in best.names])
        self.of_goal = cache(self._of_goal)
        self._contexts = lru_cache(_CONTEXTS_KEPT)(self._new_context)

    def of(
        self,
        equation: Term,
        shown: Sequence[Term] = (),
        effort: int = FULL_EFFORT,
        enough: Distance = TOO_FAR,
        is_goal: bool = False,
    ) -> Distance:
        """Return the length of a derivation from the problem's lemmas and the equations `shown`, or TOO_FAR.

        The search stops at the first that is shorter than `enough`. `is_goal` is True for a goal in any form.
        """
        left, right = equation.args
        return self._work.result_of(self._measured, left, right, tuple(shown), effort, enough, is_goal and bool(shown))

    def _of_goal(self, goal: Term) -> Distance:
        """Return the length of the shortest derivation found for a goal, which may use the goals before it."""
        goals = self._problem.goals
        if goal.op != Op.EQ:
            return TOO_FAR
        earlier = tuple(each for each in goals[: goals.index(goal)] if each.op == Op.EQ)
        return self._measured(goal.args[0], goal.args[1], earlier, _EFFORT_FOR_A_GOAL, Distance(0, 0), is_goal=True)[0]

    def _measured(
        self, left: Term, right: Term, shown: tuple[Term, ...], effort: int, enough: Distance, is_goal: bool
    ) -> tuple[Distance, int]:
        comparison = self._comparison
        if comparison.value(left) == comparison.value(right):
            return Distance(0, 0 if comparison.form(left) is comparison.form(right) else 1), 0
        if not self._is_searchable(left, right):
            return TOO_FAR, _WORK_FOR_A_SEARCH
        meeting = Meeting(self._context(left, right, shown), comparison, shown, is_goal)
        distance = meeting.shortest(left, right, effort, enough)
        return distance, _WORK_FOR_A_SEARCH + _WORK_FOR_A_SIGN * meeting.signs_written

    def steps_of_derive(self, left: Term, right: Term) -> int | None:
        """Return how many steps `derive` writes between two equal terms, however many, or None if it finds none."""
        return self._work.result_of(self._derived, left, right)

    def _derived(self, left: Term, right: Term) -> tuple[int | None, int]:
        if not self._is_searchable(left, right):
            return None, 0
        search = Search(left, self._context(left, right, ()))
        steps = search.steps(right)
        search.release()
        return None if any(step.leap for step in steps) else len(steps), _WORK_FOR_A_DERIVATION

    def _is_searchable(self, left: Term, right: Term) -> bool:
        if max(size(left), size(right)) > LARGEST_LINE:
            return False
        return not self._problem.estimates or holds(equal(left, right), self._setting)[0]

    def _context(self, left: Term, right: Term, shown: tuple[Term, ...]) -> RuleContext:
        """Return a context for the rules.

        A context learns from the terms that it sees. So that one student's lines never bear on another's marks,
        contexts are kept apart by all that they would learn.
        """
        names = left.names | right.names
        has_errors = not MOMENTS.isdisjoint(left.ops | right.ops) or not self._setting.random.isdisjoint(names)
        # An equation about one member of a sequence holds for every member, so the rules must know it as a lemma.
        general = tuple(each for each in shown if each.free or each.args[0].op in (Op.SUM, *MOMENTS))
        context = self._contexts(general, has_errors, names - self._setting.names)
        context.register(left, right)
        return context

    def _new_context(self, shown: tuple[Term, ...], *_what_it_learns: object) -> RuleContext:
        own = [Lemma(ABOVE, each, home=self._setting) for each in shown]
        return RuleContext(self._setting, [*own, *self._problem.lemmas])
