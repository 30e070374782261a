"""The verdict on a typed proof, with its share of the points and what to tell the student."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from derivations.marking.marks import Feedback
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.argument import Argument, ProblemTools
from derivations.marking.proofs.calculus import shows_minimum, with_solving_supposed
from derivations.marking.proofs.meeting import LONGEST_STEP
from derivations.marking.proofs.restatements import Restatements
from derivations.marking.proofs.steps import JudgedStep, Truth, typed_steps
from derivations.marking.proofs.truth import StepJudge
from derivations.marking.typed.layout import TypedAnswer, TypedChain, split_answer
from derivations.marking.work import TooMuchWorkError
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term

LONGEST_ANSWER = 20_000  # characters
MOST_STEPS = 200
_LONGEST_QUOTE = 200  # characters
# So many words may be an argument in themselves, or may finish one that the formulas leave open.
_WORDS_OF_AN_ARGUMENT, _WORDS_OF_AN_ENDING = 20, 4
# The most that a goal earns when the way to it is begun and not finished.
_MOST_PARTIAL_CREDIT = Fraction(1, 2)

_ONLY_RESTATES = ", only restates what was to be shown, and no other step shows it."


class ProofOutcome(StrEnum):
    """The verdict on a student's proof, such as proved, unfinished, or spoilt by a false step."""

    PROVED = "proved"
    FALSE_STEP = "false-step"
    RESTATED = "restated"
    UNFINISHED = "unfinished"
    # The last two are left to the teacher.
    GAP = "gap"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class ProofMark:
    """`share` is the part of the points that the proof is sure to have earned, from 0 to 1."""

    outcome: ProofOutcome
    share: Fraction
    feedback: Feedback

    @property
    def needs_teacher(self) -> bool:
        """True if the teacher must decide the rest of the points."""
        return self.outcome in (ProofOutcome.GAP, ProofOutcome.UNCLEAR)


def _about(step: JudgedStep, verdict: str) -> tuple[str | Term, ...]:
    """Return where the step is, what it says, and the verdict. A step with unknown symbols is quoted as typed."""
    if step.relation is not None and step.truth in (Truth.TRUE, Truth.FALSE):
        return f"Line {step.typed.line}, ", step.relation, verdict
    said = step.typed.text
    return (
        f"Line {step.typed.line}, “{said if len(said) <= _LONGEST_QUOTE else said[:_LONGEST_QUOTE] + '…'}”{verdict}",
    )


def _first(steps: list[JudgedStep], *truths: Truth) -> JudgedStep | None:
    return next((step for step in steps if step.truth in truths), None)


class ProofMarker:
    """Marks typed proofs of one problem. It remembers its work, so one marker should serve a whole class."""

    def __init__(self, problem: ProofProblem) -> None:
        tools = self._tools = ProblemTools(problem)
        self._problem, self._judge = problem, StepJudge(problem, tools.work)
        self._comparison, self._distances, self._consequences = tools.comparison, tools.distances, tools.consequences
        self._restatements = Restatements(tools)

    def mark(self, typed: str) -> ProofMark:
        """Return the outcome, the share of the points and the feedback for a typed proof, whatever its text."""
        if len(typed) > LONGEST_ANSWER:
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), f"It has more than {LONGEST_ANSWER:,} characters.")
        if any(goal.op == Op.HAS_LAW for goal in self._problem.goals):
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), "A proof of a distribution is not checked.")
        answer = split_answer(typed)
        steps = typed_steps(answer)
        if not steps or len(steps) > MOST_STEPS:
            cause = f"It has more than {MOST_STEPS} steps." if steps else "It has no equation that could be checked."
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), cause)
        self._tools.work.start_answer()
        try:
            return self._verdict(answer, with_solving_supposed(self._tools, self._judge.judged(steps)))
        except TooMuchWorkError:
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), "It is too long or too hard to check.")

    def _verdict(self, answer: TypedAnswer, steps: list[JudgedStep]) -> ProofMark:
        false = _first(steps, Truth.FALSE)
        argument = Argument(self._tools)
        true = self._without_detours([step for step in steps if step.truth is Truth.TRUE])
        for condition in self._judge.first_order_conditions(true):
            argument.earned.add(condition)
        unearned = argument.earn(true)
        missing = [
            goal
            for goal in self._problem.goals
            if not argument.reaches(goal)
            and not (answer.says_terms_vanish and argument.lacks_only_dropping_zeros(goal))
            and not shows_minimum(self._tools, argument.earned, steps, goal)
        ]
        supposed = _first(steps[: steps.index(false)] if false else steps, Truth.SUPPOSED)
        if false and not supposed:
            feedback = _about(false, f", is false: {false.reason}.")
            return ProofMark(ProofOutcome.FALSE_STEP, self._share(argument, missing, has_slip=True), feedback)
        if mark := self._only_a_special_case(answer, steps):
            return mark
        if doubtful := _first(steps, Truth.UNCLEAR) or (supposed if missing or false else None):
            return self._for_teacher(ProofOutcome.UNCLEAR, missing, _about(doubtful, f": {doubtful.reason}."))
        if mark := self._only_states_the_claims(answer, steps) or self._with_hidden_slip(steps, missing):
            return mark
        if not missing:
            return self._complete(answer, steps)
        gaps = [step for step in steps if step.relation in unearned]
        if gaps:
            return self._with_gaps(answer, steps, gaps, missing)
        return self._unfinished(answer, steps, argument, missing)

    def _only_states_the_claims(self, answer: TypedAnswer, steps: list[JudgedStep]) -> ProofMark | None:
        """Return the verdict if, definitions apart, every line is a side of a claim. Otherwise return None."""
        goals, form = self._problem.goals, self._comparison.form
        ends = {form(side) for goal in goals for side in goal.args}
        true = {step: step.relation for step in steps if step.truth is Truth.TRUE and step.relation}
        stating = [step for step, relation in true.items() if ends.issuperset(map(form, relation.args))]
        others = [relation for step, relation in true.items() if step not in stating]
        if not stating or not all(map(self._consequences.is_definition, others)):
            return None
        is_worth_reading = answer.words >= _WORDS_OF_AN_ARGUMENT or _has_loose_formula(answer)
        if is_worth_reading or all(self._distances.of_goal(goal).lines <= 1 for goal in goals):
            return ProofMark(ProofOutcome.GAP, Fraction(0), "Its equations only state the claim; the rest is in words.")
        leap = next((step for step in stating if len(set(map(form, true[step].args))) > 1), stating[0])
        return ProofMark(ProofOutcome.RESTATED, Fraction(0), _about(leap, _ONLY_RESTATES))

    def _only_a_special_case(self, answer: TypedAnswer, steps: list[JudgedStep]) -> ProofMark | None:
        """Return the verdict if the answer fixes a constant of the claim and shows nothing in general; else None."""
        general = [step for step in steps if step.relation is None or step.relation.names]
        if answer.words >= _WORDS_OF_AN_ARGUMENT or _first(general, Truth.TRUE, Truth.UNCLEAR):
            return None
        problem = self._problem
        constants = problem.goal_names - problem.setting.names
        for step in steps:
            chosen = step.relation.args[0] if step.relation and step.truth is Truth.SUPPOSED else ZERO
            if chosen.op == Op.SYM and not chosen.args and chosen.data in constants:
                feedback = _about(step, ", picks a special case, but the claim must be shown for every value.")
                return ProofMark(ProofOutcome.UNFINISHED, Fraction(0), feedback)
        return None

    def _with_hidden_slip(self, steps: list[JudgedStep], missing: list[Term]) -> ProofMark | None:
        """Return the verdict if a step is true only because the term that it gets wrong is zero; else None."""
        for step in steps:
            if step.truth is not Truth.TRUE or step.relation is None or self._tools.step_of_key(step.relation):
                continue
            if mended := self._tools.hidden_slips.mended(step.relation):
                said = _about(step, ", seems to have a slip in a term that happens to be zero: the algebra gives ")
                return self._for_teacher(ProofOutcome.UNCLEAR, missing, (*said, mended, "."))
        return None

    def _without_detours(self, steps: list[JudgedStep]) -> list[Term]:
        """Return the steps' relations, less each stretch of a chain that comes back to where it began."""
        value = self._comparison.value
        paths: dict[TypedChain, list[Term]] = {}
        for step in steps:
            path = paths.setdefault(step.typed.chain, [])
            if relation := step.relation:
                left, right = map(value, relation.args)
                starts = [value(each.args[0]) for each in path]
                if left != right and right in starts and relation.op == Op.EQ and relation.args[1].names:
                    del path[starts.index(right) :]
                else:
                    path.append(relation)
        return [relation for path in paths.values() for relation in path]

    def _for_teacher(self, outcome: ProofOutcome, missing: list[Term], feedback: Feedback) -> ProofMark:
        count = len(self._problem.goals)
        return ProofMark(outcome, Fraction(count - max(len(missing), 1), count), feedback)

    def _share(self, argument: Argument, missing: list[Term], has_slip: bool) -> Fraction:
        """Return the share for the goals that are shown, and for the part of the way to each of the others."""
        goals = self._problem.goals
        shown = len(goals) - len(missing) + sum(self._progress(argument, goal) for goal in missing)
        return Fraction(min(shown, len(goals) - _MOST_PARTIAL_CREDIT) if has_slip else shown) / len(goals)

    def _progress(self, argument: Argument, goal: Term) -> Fraction:
        """Return half the part of the goal's steps that the earned lines have left behind them."""
        furthest = argument.earned.equal_to(goal.args[0])[-1]
        if goal.op != Op.EQ or self._comparison.value(furthest) == self._comparison.value(goal.args[0]):
            return Fraction(0)
        whole, rest = (self._distances.steps_of_derive(start, goal.args[1]) for start in (goal.args[0], furthest))
        if whole is None or rest is None or rest >= whole:
            return Fraction(0)
        return _MOST_PARTIAL_CREDIT * Fraction(whole - rest, whole)

    def _restates(self, step: JudgedStep, goals: list[Term] | tuple[Term, ...]) -> bool:
        return step.relation is not None and self._consequences.is_padded_goal(step.relation, goals)

    def _complete(self, answer: TypedAnswer, steps: list[JudgedStep]) -> ProofMark:
        """Return the verdict on steps that reach every goal."""
        true, goals = [step for step in steps if step.truth is Truth.TRUE], self._problem.goals
        if assumed := self._restatements.first_use_of_the_result(true):
            return self._for_teacher(ProofOutcome.UNCLEAR, [], _about(assumed, ": the result itself seems to be used."))
        if true and not answer.is_reversible and self._restatements.is_worked_backwards(true):
            feedback = "It works back from the claim, and does not say that the steps can be reversed."
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), feedback)
        if all(
            self._distances.of_goal(goal).lines <= 1 for goal in goals
        ) and not self._restatements.says_more_than_the_claim(true):
            return ProofMark(
                ProofOutcome.UNCLEAR, Fraction(0), "It only states the claim, which the key too shows in one step."
            )
        if self._restatements.only_puts_in_definitions(true):
            return ProofMark(ProofOutcome.GAP, Fraction(0), "It puts in the definitions, and then states the result.")
        return ProofMark(ProofOutcome.PROVED, Fraction(1), "Every step is proved, and the steps lead to the result.")

    def _with_gaps(
        self, answer: TypedAnswer, steps: list[JudgedStep], gaps: list[JudgedStep], missing: list[Term]
    ) -> ProofMark:
        """Return the verdict on true steps, some of which are too long."""
        real_gaps = [
            step for step in gaps if not self._restates(step, missing) or self._restatements.is_nearer(step, missing)
        ]
        if not real_gaps and not self._has_other_work(answer, steps, gaps) and len(missing) == len(self._problem.goals):
            feedback = _about(gaps[0], _ONLY_RESTATES)
            return ProofMark(ProofOutcome.RESTATED, Fraction(0), feedback)
        if real_gaps:
            feedback = _about(
                real_gaps[0], f", is true, but it skips more than {LONGEST_STEP} steps or most of the proof."
            )
        else:
            feedback = _about(gaps[-1], ", is true, but the other steps were not found to lead to it.")
        return self._for_teacher(ProofOutcome.GAP, missing, feedback)

    def _has_other_work(self, answer: TypedAnswer, steps: list[JudgedStep], restating: list[JudgedStep]) -> bool:
        """True if, beside the steps that restate the claim, there is something that a teacher might give marks for.

        The rest of a chain that passes through the claim is a detour, and to quote a lemma is not to use it, unless
        the claim is so short that the lemma is most of its proof.
        """
        if answer.words >= _WORDS_OF_AN_ARGUMENT or _has_loose_formula(answer):
            return True
        if self._restatements.transforms_the_claim(steps, answer.is_reversible):
            return True
        # One chain may restate one claim and go on to prove another.
        detours = {step.typed.chain for step in restating if len(self._problem.goals) == 1}
        others = [step for step in steps if step.typed.chain not in detours and step.truth is Truth.TRUE]
        is_short = any(self._distances.of_goal(goal).steps <= LONGEST_STEP for goal in self._problem.goals)
        value, ends = self._comparison.value, [side for goal in self._problem.goals for side in goal.args]
        # The steps made in each chain, and those made from either end of the claim.
        by_chain, from_ends = Counter[TypedChain](), dict[frozenset[int], int]()
        for step in others:
            if step.relation and step.relation.op == Op.EQ:
                count, sides = self._distances.of(step.relation).steps, frozenset(map(value, step.relation.args))
                by_chain[step.typed.chain] += count
                if not sides.isdisjoint(map(value, ends)):
                    from_ends[sides] = count
        return sum(from_ends.values()) > 1 or any(count > (0 if is_short else 1) for count in by_chain.values())

    def _unfinished(
        self, answer: TypedAnswer, steps: list[JudgedStep], argument: Argument, missing: list[Term]
    ) -> ProofMark:
        """Return the verdict on earned steps that do not reach every goal."""
        goal = missing[0]
        feedback = "Every step is true, but the steps do not show that ", goal, "."
        is_worked_from_the_end = len(argument.earned.equal_to(goal.args[1])) > 1 and goal.args[1].names
        may_be_finished = (
            answer.words_after_last_sign >= _WORDS_OF_AN_ENDING
            or answer.words >= 2 * _WORDS_OF_AN_ARGUMENT
            or _has_loose_formula(answer)
            or any(step.is_reinterpreted for step in steps)
            or not any(step.truth is Truth.TRUE for step in steps)
            or is_worked_from_the_end
            or goal.op != Op.EQ
            # What was taken for a definition or a remark may be the conclusion, in the student's own symbols.
            or (steps[-1].truth is Truth.ASIDE and not steps[-1].typed.chain.is_reason)
            or any(self._restates(step, missing) for step in steps if step.truth is Truth.TRUE)
            or any(
                argument.lacks_one_step(each) or argument.may_add_up_to(each) for each in missing if each.op == Op.EQ
            )
        )
        if may_be_finished:
            return self._for_teacher(ProofOutcome.GAP, missing, feedback)
        return ProofMark(ProofOutcome.UNFINISHED, self._share(argument, missing, has_slip=False), feedback)


def _has_loose_formula(answer: TypedAnswer) -> bool:
    """True if a formula of some length stands with no sign, so that only the words say what is claimed of it."""
    return any(not chain.signs and len(chain.sides[0]) > 16 for chain in answer.chains)
