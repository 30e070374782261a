"""Which of a proof's true steps it has earned, and whether they lead from the start to each goal.

Being true is not enough, since the claim itself is true. A step is earned if it is short, given the lemmas and the
steps that are already earned. Nothing is earned from a step that is not, so no result can be used to prove itself.
"""

from collections.abc import Callable, Sequence

from derivations.marking.problem import KeyStep, ProofProblem
from derivations.marking.proofs.comparison import Comparison
from derivations.marking.proofs.consequences import Consequences
from derivations.marking.proofs.distance import FIRST_EFFORT, FULL_EFFORT, Distances
from derivations.marking.proofs.earned import EarnedRelations
from derivations.marking.proofs.hidden_slips import HiddenSlips
from derivations.marking.proofs.meeting import LONGEST_STEP, TOO_FAR, Distance, is_sum_over_pairs
from derivations.marking.work import AnswerWork
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, add, equal

# How many of the latest earned relations are tried as premises of a step: one at a time, or as school algebra; and
# all together, by rearranging.
_PREMISES, _JOINT_PREMISES = 10, 4
_WORK_FOR_A_TEST = 300


def _is_double_sum(term: Term) -> bool:
    return term.op == Op.SUM and term.args[0].op == Op.SUM


class ProblemTools:
    """The helpers and caches that all answers to one proof question share, so work on one serves the next."""

    def __init__(self, problem: ProofProblem) -> None:
        self.problem, self.work, self.comparison = problem, AnswerWork(), Comparison(problem)
        self.distances = Distances(problem, self.comparison, self.work)
        self.consequences = Consequences(problem, self.comparison, self.work)
        self.hidden_slips = HiddenSlips(problem, self.comparison, self.consequences, self.work)
        self._key_steps = {self._key(step.relation): step for step in problem.key_steps}

    def step_of_key(self, relation: Term) -> KeyStep | None:
        """Return the step of the question's own derivation that this relation is, if it is one."""
        return self._key_steps.get(self._key(relation))

    def _key(self, relation: Term) -> tuple[object, ...]:
        return relation.op, *map(self.comparison.form, relation.args)


class Argument:
    """Finds which true steps of one student's proof are earned, and whether those steps show the goals.

    A step is earned if it follows in a short derivation from the lemmas and the steps already earned. Each method may
    raise TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools) -> None:
        self._tools, self._problem, self._value = tools, tools.problem, tools.comparison.value
        self._distances, self._consequences = tools.distances, tools.consequences
        self.earned = EarnedRelations(tools.problem, tools.comparison)

    def earn(self, relations: Sequence[Term]) -> list[Term]:
        """Record as earned each of these true relations that follows by a short step, and return those not shown.

        They are taken in any order, until the goals are shown or no more can be earned.
        """
        waiting = list(dict.fromkeys(relations))
        # The cheap tests are exhausted first, since what they earn often makes the dear ones needless.
        tests = (self._is_routine, self._follows_by_algebra, self._is_short, self._is_short_given_the_rest)
        while waiting and not self._shows_all_goals():
            if not any(self._earn_by(test, waiting, just_one=at > 1) for at, test in enumerate(tests)):
                break
        return [relation for relation in waiting if not self.earned.shows(relation)]

    def _earn_by(self, test: Callable[[Term], bool], waiting: list[Term], just_one: bool) -> bool:
        """Move the relations that pass the test from `waiting` to those earned. Return whether there were any."""
        count = len(waiting)
        # A conclusion is tried last, since the steps before it will often have shown it by then.
        for relation in sorted(waiting, key=self._has_sides_of_a_goal):
            self._tools.work.spend(_WORK_FOR_A_TEST)
            if self.earned.shows(relation) or test(relation):
                self.earned.add(relation)
                waiting.remove(relation)
                if just_one or self._shows_all_goals():
                    break
        return len(waiting) < count

    def _shows_all_goals(self) -> bool:
        return all(map(self.earned.shows, self._problem.goals))

    def _has_sides_of_a_goal(self, relation: Term) -> bool:
        return any(self._consequences.has_sides_of(relation, goal) for goal in self._problem.goals)

    def reaches(self, goal: Term) -> bool:
        """True if the earned steps show the goal. One step that joins two chains may be left to the reader."""
        left, right = goal.args
        if self.earned.shows(goal):
            return True
        if goal.op != Op.EQ:
            return self.earned.has_inequality and self._inequality_follows(goal)
        if self._problem.objective is not None and self._follows_from_one(goal):
            return True
        if any(self._is_rearranged(goal, each) for each in self.earned.derived_chains()):
            return True
        starts = [term for term in self.earned.equal_to(right)[:1] if self._value(term) != self._value(right)]
        ends = dict.fromkeys([left, self.earned.equal_to(left)[-1]])
        links = [equal(end, start) for end in ends for start in starts]
        return any(self._is_within(step, min(self._bound(step), Distance(2, 0)), ()) for step in links)

    def may_add_up_to(self, goal: Term) -> bool:
        """True if the earned equations, all put together, give the goal by school algebra."""
        equations = self._equations_for(goal)[: _JOINT_PREMISES if self._problem.setting.shapes else _PREMISES]
        return self._consequences.by_school_algebra(goal, *equations)

    def _is_rearranged(self, equation: Term, other: Term) -> bool:
        """True if it is the other equation with terms moved across, or both sides scaled by n, n − 1 or n − 2."""
        size = self._problem.setting.size
        difference, wanted = equation.args[0] - equation.args[1], self._value(other.args[0] - other.args[1])
        multiples = [difference, size * difference, (size - 1) * difference, (size - 2) * difference]
        return any(wanted in (self._value(each), self._value(-each)) for each in multiples)

    def lacks_one_step(self, goal: Term) -> bool:
        """True if one more step from the furthest lines that the student reached would show this equation."""
        rest = self._between_furthest_lines(goal)
        return self._distances.of(rest, self.earned.lemmas_for(rest), enough=Distance(2, 0), is_goal=True).steps <= 1

    def lacks_only_dropping_zeros(self, goal: Term) -> bool:
        """True if the furthest line is the goal's right side, plus terms that are each zero by one step at most."""
        left, right = goal.args
        furthest = self.earned.equal_to(left)[-1]
        if goal.op != Op.EQ or furthest.op != Op.ADD or self._value(furthest) == self._value(left):
            return False
        wanted = set(map(self._value, right.args if right.op == Op.ADD else [right]))
        kept = [each for each in furthest.args if self._value(each) in wanted]
        zeros = [equal(each, ZERO) for each in furthest.args if each not in kept]
        is_rest_right = bool(kept) and self._value(add(*kept)) == self._value(right)
        return is_rest_right and all(
            self._distances.of(each, self.earned.lemmas_for(each), enough=Distance(2, 0)).steps <= 1 for each in zeros
        )

    # Steps that the rules of `derive` can take.

    def _is_routine(self, relation: Term) -> bool:
        if (step := self._tools.step_of_key(relation)) and all(map(self.earned.shows, step.needs)):
            return True
        if relation.op != Op.EQ:
            is_whole_claim = self._problem.setting.shapes and self._consequences.restates(relation, self._problem.goals)
            return not is_whole_claim and self._consequences.by_school_algebra(relation)
        if self._is_term_by_term(relation) and not any(map(self._is_term_by_term, self._problem.goals)):
            return True
        distance = self._distances.of(relation, effort=FIRST_EFFORT)
        if distance is TOO_FAR:
            return False
        # No form of a goal is this much shorter than the goal itself, so the kernel need not be asked.
        is_plain = all(distance.steps + 1 < self._distances.of_goal(goal).steps for goal in self._problem.goals)
        return is_plain or distance < self._bound_alone(relation)

    def _is_term_by_term(self, equation: Term) -> bool:
        """True for Σ(xᵢ − x̄) = n x̄ − n x̄, which shows its working though it is the claim but for school algebra."""
        left, right = equation.args
        return self._tools.comparison.is_term_by_term(left, right) or self._tools.comparison.is_term_by_term(
            right, left
        )

    def _is_short(self, relation: Term) -> bool:
        if relation.op != Op.EQ:
            return False
        # To write out the cross terms of a square is one step, though `derive` has no use for it.
        has_cross_terms = any(is_sum_over_pairs(part) or _is_double_sum(part) for part in relation.walk())
        if has_cross_terms and self._consequences.by_rearranging(relation):
            return not self._consequences.restates(relation, self._problem.goals)
        return self._is_within(relation, self._bound_alone(relation), ()) or self._expands_a_covariance(relation)

    def _expands_a_covariance(self, equation: Term) -> bool:
        """True for Cov(ȳ, β̂₁) = Σ (kᵢ/n) Var(yᵢ), which leaves the moments to be worked out and the weights unused."""
        has_moments = all(not MOMENTS.isdisjoint(side.ops) for side in equation.args)
        if self._problem.setting.shapes or Op.COV not in equation.ops or not has_moments:
            return False
        consequences, goals = self._consequences, self._problem.goals
        return consequences.for_any_weights(equation) and not any(map(consequences.for_any_weights, goals))

    def _is_short_given_the_rest(self, relation: Term) -> bool:
        """True if it is short given the other earned equations, from its sides or the furthest lines equal to them."""
        if relation.op != Op.EQ:
            return False
        for each in dict.fromkeys([self._between_furthest_lines(relation), relation]):
            lemmas = self.earned.lemmas_for(each)
            has_help = not all(map(self._says_nothing_new, lemmas))
            bound = min(self._bound(relation), self._bound(each) if has_help else self._bound_alone(each))
            # A step that the student has not written at all must be shorter than one that they have.
            bound = bound if each is relation else min(bound, Distance(LONGEST_STEP, 0))
            if (lemmas or each is not relation) and self._is_within(each, bound, lemmas):
                return True
        return False

    def _says_nothing_new(self, equation: Term) -> bool:
        return self._consequences.is_definition(equation) or self._consequences.by_rearranging(equation)

    def _between_furthest_lines(self, relation: Term) -> Term:
        return relation.with_args([self.earned.furthest_from(side) for side in relation.args])

    def _is_within(self, equation: Term, bound: Distance, lemmas: Sequence[Term]) -> bool:
        is_goal = bool(lemmas) and self._consequences.restates(equation, self._problem.goals)
        return self._distances.of(equation, lemmas, FULL_EFFORT, bound, is_goal) < bound

    def _bound_alone(self, equation: Term) -> Distance:
        """Return the bound for a step that uses none of the others. It is tighter for the claim with padding."""
        bound = self._bound(equation)
        long_goals = [goal for goal in self._problem.goals if self._distances.of_goal(goal).steps > 1]
        if any(self._consequences.only_spells_out(equation, goal) for goal in long_goals):
            return Distance(0, 0)
        if any(self._consequences.only_unfolds(equation, goal) for goal in long_goals):
            return min(bound, Distance(2, 0))
        is_padded = self._consequences.is_padded_goal(equation, self._problem.goals)
        return min(bound, Distance(LONGEST_STEP, 0)) if is_padded else bound

    def _bound(self, equation: Term) -> Distance:
        """Return the length from which this step is not earned.

        That is the length of a gap. But a short claim could then be earned by stating it, so a step that is the claim
        with padding must be shorter than the claim, and no step that ends where the claim ends may be longer.
        """
        bound, goals = Distance(TOO_FAR.steps, 0), self._problem.goals
        if any(map(self.earned.derives, self._problem.cited)):
            return bound  # The student has proved what the key only cites, and may now cite it as the key does.
        for goal in goals:
            whole = self._distances.of_goal(goal)
            if whole is TOO_FAR or whole.lines <= 1:
                continue
            if self._consequences.is_padded_form(equation, goal):
                # School algebra at either end of the claim can save a line, so there a whole step must be saved.
                is_bare = whole.steps > 1 and self._consequences.has_sides_of(equation, goal)
                bound = min(bound, Distance(whole.steps, 0) if is_bare else whole)
            elif len(goals) == 1 and self._consequences.is_equivalent(equation, goal):
                bound = min(bound, Distance(whole.steps + 1, 0))
        return bound

    # Steps from equation to equation.

    def _follows_by_algebra(self, relation: Term) -> bool:
        if relation.op != Op.EQ:
            return self._inequality_follows(relation)
        if any(self._is_rearranged(relation, each) for each in self._equations_for(relation)[:_PREMISES]):
            return True
        return self._follows_from_one(relation) or self._follows_from_several(relation)

    def _equations_for(self, relation: Term) -> list[Term]:
        return [each for each in self.earned.premises_for(relation) if each.op == Op.EQ and Op.DIFF not in each.ops]

    def _informative(self, equations: list[Term]) -> list[Term]:
        """Return the equations that say something which rearranging alone does not."""
        latest = [each for each in equations[: 2 * _PREMISES] if len(each.free) <= 1]
        return [each for each in latest if not self._consequences.by_rearranging(each)][:_PREMISES]

    def _follows_from_one(self, relation: Term) -> bool:
        """True if it is an earned equation rearranged, as when an equation is being solved."""
        follows = self._consequences.by_rearranging
        if follows(relation):
            return False
        premises = self._informative(self._equations_for(relation))
        if not relation.free and self._is_solved_for_a_goal(relation):
            # To sum an equation and reach the goal is the whole of many a short proof.
            premises = [each for each in premises if not each.free]
        # What the student has derived of a part of an estimator may be put into the estimator's definition.
        definitions = self._problem.setting.definitions
        spelled = self._problem.unfolded(relation, lambda part: definitions[part.data].origin == "given")
        derived = filter(self.earned.derives, premises) if spelled is not relation and not follows(spelled) else ()
        return any(follows(relation, each) for each in premises) or any(follows(spelled, each) for each in derived)

    def _follows_from_several(self, relation: Term) -> bool:
        """True if it comes of putting earned equations into each other.

        Lemmas that are only quoted may lead to a goal by school algebra alone.
        """
        consequences, equations = self._consequences, self._equations_for(relation)
        is_identity = consequences.by_rearranging(relation)
        if not equations or (is_identity and self._problem.setting.shapes):
            return False
        if is_identity or (self._is_solved_for_a_goal(relation) and not self._has_derived(equations)):
            return consequences.by_school_algebra(
                relation, *equations[: _JOINT_PREMISES if self._problem.setting.shapes else _PREMISES]
            )
        premises = [each for each in self._informative(equations) if not each.free][:_JOINT_PREMISES]
        return len(premises) > 1 and consequences.by_rearranging(relation, *premises)

    def _has_derived(self, equations: list[Term]) -> bool:
        """True if the student has derived one of these premises. Normal equations must still be solved step by step."""
        return self._problem.objective is None and any(map(self.earned.derives, self._informative(equations)))

    def _is_solved_for_a_goal(self, relation: Term) -> bool:
        """True if it restates a goal, and has that goal's left side as one of its own."""
        sides = set(map(self._value, relation.args))
        goals = [goal for goal in self._problem.goals if self._value(goal.args[0]) in sides]
        return self._consequences.restates(relation, goals)

    def _inequality_follows(self, relation: Term) -> bool:
        consequences, earned = self._consequences, self.earned
        if self._problem.setting.shapes and consequences.by_rearranging(relation):
            return earned.has_inequality
        left, right = relation.args
        # Each side, or their difference, may be replaced by a term that is shown to equal it.
        forms = [(one, other) for one in earned.equal_to(left)[-3:] for other in earned.equal_to(right)[-3:]]
        forms += [(difference, ZERO) for difference in earned.equal_to(left - right)[-3:]]
        rewritten = [relation.with_args(sides) for sides in forms if sides != relation.args]
        if any(earned.shows(each) or consequences.by_school_algebra(each) for each in rewritten):
            return True
        parts = set(relation.walk())
        lemmas = [lemma.statement for lemma in self._problem.lemmas if lemma.statement.args[0] in parts]
        premises = earned.premises_for(relation)[: 2 * _PREMISES]
        if consequences.by_school_algebra(relation, *premises, *lemmas):
            return True
        return any(self._rewrites_each_side(relation, each) for each in premises if each.op == relation.op)

    def _rewrites_each_side(self, inequality: Term, other: Term) -> bool:
        """True if each side of one inequality is a short step from the same side of the other."""
        steps = [equal(*sides) for sides in zip(inequality.args, other.args, strict=True)]
        return all(map(self._consequences.by_rearranging, steps)) and all(
            self._is_within(step, TOO_FAR, ()) for step in steps
        )
