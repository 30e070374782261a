"""Telling working from steps that only say the claim again, or that argue from it."""

from derivations.marking.proofs.argument import ProblemTools
from derivations.marking.proofs.meeting import LONGEST_STEP
from derivations.marking.proofs.steps import JudgedStep
from derivations.marking.typed.layout import INFERRING
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term

# Words that bring in a relation as a premise, and words that announce it as the goal.
_ASSUMING = frozenset(["assume", "assuming", "suppose", "supposing", "since", "because", "using", "know", "given"])
_ANNOUNCING = frozenset(
    ["show", "prove", "want", "need", "claim", "goal", "wts", "nts", "rtp", "shown", "verify", "aim"]
)


class Restatements:
    """Detects a proof whose true steps only restate or assume what it was asked to show.

    Each method may raise TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools) -> None:
        self._tools, self._problem = tools, tools.problem
        self._comparison, self._distances, self._consequences = tools.comparison, tools.distances, tools.consequences

    def only_puts_in_definitions(self, steps: list[JudgedStep]) -> bool:
        """True if each line is a side of a goal with definitions put in, and the key or a lemma has no such steps."""
        problem, form = self._problem, self._comparison.form

        def spelled(side: Term) -> Term:
            return form(problem.unfolded(side, lambda part: bool(part.args)))

        ends = {spelled(side) for goal in problem.goals for side in goal.args}
        lemmas = [set(map(form, lemma.statement.args)) for lemma in problem.lemmas]
        relations = [step.relation for step in steps if step.relation]
        working = [each for each in relations if not self._consequences.is_definition(each)]
        leaps = [each for each in working if len(set(map(spelled, each.args))) > 1]
        return (
            bool(leaps)
            and all(ends.issuperset(map(spelled, each.args)) for each in working)
            and not any(self._tools.step_of_key(each) or set(map(form, each.args)) in lemmas for each in leaps)
        )

    def first_use_of_the_result(self, steps: list[JudgedStep]) -> JudgedStep | None:
        """Return the step, if any, with which the answer opens by stating the result and then argues from it."""
        if len(steps) < 2 or len(self._problem.goals) > 1:
            return None
        (first, second), chain = steps[:2], steps[0].typed.chain
        if len(chain.signs) > 1 or not first.relation or not _ANNOUNCING.isdisjoint(chain.before):
            return None
        is_premise = not _ASSUMING.isdisjoint(chain.lead[-2:]) or not INFERRING.isdisjoint(second.typed.chain.lead[:1])
        return first if is_premise and self._consequences.has_sides_of(first.relation, self._problem.goals[0]) else None

    def is_worked_backwards(self, steps: list[JudgedStep]) -> bool:
        """True if the steps are inequalities that start from a claim and end elsewhere."""
        relations = [step.relation for step in steps if step.relation]
        return all(each.op != Op.EQ for each in relations) and any(
            self._consequences.has_sides_of(relations[0], goal)
            and not self._consequences.has_sides_of(relations[-1], goal)
            for goal in self._problem.goals
        )

    def transforms_the_claim(self, steps: list[JudgedStep], is_reversible: bool) -> bool:
        """True if relations that stand alone differ by more than moving terms, as when one works back from a claim."""
        value = self._comparison.value
        alone = [step.relation for step in steps if step.relation and len(step.typed.chain.signs) == 1]
        lemmas = [set(map(value, lemma.statement.args)) for lemma in self._problem.lemmas]
        own = [each for each in alone if set(map(value, each.args)) not in lemmas]
        lines = [each.args for each in own if not self._consequences.is_definition(each)]
        differences = {frozenset([value(left - right), value(right - left)]) for left, right in lines}
        is_working = is_reversible or any(each.op != Op.EQ for each in alone)
        return len(differences) > (1 if is_working else 2)

    def says_more_than_the_claim(self, steps: list[JudgedStep]) -> bool:
        """True if the steps have a line that is not the claim with padding, or one that the key itself has."""
        problem, value = self._problem, self._comparison.value
        relations = [step.relation for step in steps if step.relation]
        keys_lines = {side for step in problem.key_steps for side in step.relation.args}
        keys_lines -= {side for goal in problem.goals for side in goal.args}
        return any(not keys_lines.isdisjoint(each.args) for each in relations) or any(
            value(each.args[0]) != value(each.args[1])
            and not any(self._consequences.is_padded_form(each, goal) for goal in problem.goals)
            for each in relations
        )

    def is_nearer(self, step: JudgedStep, goals: list[Term]) -> bool:
        """True if a form of the claim may be real progress.

        It may if it takes fewer steps than the claim, if it ends a short claim unsimplified, as Sxx/Sxx does, or if
        it turns a moment into a sum that the claim lacks, as Var(β̃) = σ²Σwᵢ² does.
        """
        if step.relation is None or step.relation.op != Op.EQ:
            return False
        if any(self._reaches_a_new_sum(step.relation, goal) for goal in goals):
            return True
        whole = min(self._distances.of_goal(goal).steps for goal in goals)
        steps, form = self._distances.of(step.relation).steps, self._comparison.form
        unsimplified = [
            side
            for side in step.relation.args
            for result in (goal.args[1] for goal in goals)
            if self._comparison.value(side) == self._comparison.value(result) and form(side) is not form(result)
        ]
        return steps < whole or (
            steps <= LONGEST_STEP and any(side.names and ZERO not in side.args for side in unsimplified)
        )

    def _reaches_a_new_sum(self, equation: Term, goal: Term) -> bool:
        (left, right), value, parts = equation.args, self._comparison.value, self._comparison.parts
        is_from_a_moment = left.op in MOMENTS and value(left) == value(goal.args[0]) and MOMENTS.isdisjoint(right.ops)
        sums = {value(part) for part in right.walk() if part.op == Op.SUM}
        return is_from_a_moment and not sums <= parts(goal.args[1])
