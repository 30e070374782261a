"""The verdict on a typed proof, with its share of the points and what to tell the student."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from derivations.kernel.work_limits import BudgetSpentError, OutOfReachError, UndefinedError
from derivations.marking.marks import Feedback
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.argument import Argument
from derivations.marking.proofs.calculus import shows_minimum, with_solving_supposed
from derivations.marking.proofs.circularity import is_announced
from derivations.marking.proofs.doubts import doubt_about
from derivations.marking.proofs.hidden_slips import takes_a_member_out
from derivations.marking.proofs.outline import Outline
from derivations.marking.proofs.prose_doubts import doubt_about_prose
from derivations.marking.proofs.prose_lines import possible_links
from derivations.marking.proofs.step_size import LONGEST_STEP
from derivations.marking.proofs.steps import JudgedStep, Truth, is_assumed, typed_steps
from derivations.marking.proofs.tools import ProblemTools
from derivations.marking.proofs.truth import JudgedAnswer, StepJudge
from derivations.marking.typed.layout import TypedAnswer, split_answer
from derivations.marking.work import TooMuchWorkError
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term

LONGEST_ANSWER = 20_000  # characters
MOST_STEPS = 200
_LONGEST_QUOTE = 200  # characters
# No claim is measured beyond this size.
_LARGEST_CLAIM = 5
# The most that a goal earns when the way to it is begun and not finished.
_MOST_PARTIAL_CREDIT = Fraction(1, 2)

_ONLY_RESTATES = ", only restates what was to be shown, and no other step shows it."
_SKIPS = f", is true, but skips more than {LONGEST_STEP} steps or the main one."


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
    """The mark of one typed proof: its outcome, its feedback, and the `share` of the points, from 0 to 1.

    The share is what the proof is sure to have earned; a teacher may add to it.
    """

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
        self._problem, self._tools = problem, ProblemTools(problem)
        self._judge = StepJudge(problem, self._tools.work)

    def mark(self, typed: str) -> ProofMark:
        """Return the outcome, the share of the points and the feedback for a typed proof, whatever its text."""
        if len(typed) > LONGEST_ANSWER:
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), f"It has more than {LONGEST_ANSWER:,} characters.")
        if any(goal.op == Op.HAS_LAW for goal in self._problem.goals):
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), "A proof of a distribution is not checked.")
        answer = split_answer(typed)
        steps = typed_steps(answer)
        if len(steps) > MOST_STEPS:
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), f"It has more than {MOST_STEPS} steps.")
        links = list(possible_links(answer, len(self._problem.goals) == 1))
        self._tools.work.start_answer()
        try:
            reading = self._judge.judged(steps, links)
            if not steps and len(reading.steps) < 2:
                return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), "It has no equation that could be checked.")
            return self._marked(answer, reading)
        except (TooMuchWorkError, BudgetSpentError, OutOfReachError, UndefinedError):
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), "It is too long or too hard to check.")

    def _marked(self, answer: TypedAnswer, reading: JudgedAnswer) -> ProofMark:
        """Return the mark. An argument that is too much work to follow is followed up to its first false step."""
        try:
            return _Verdict(self._tools, self._judge, answer, reading).mark()
        except TooMuchWorkError:
            if (false := _first(reading.steps, Truth.FALSE)) is None:
                raise
        self._tools.work.start_answer()
        opening = reading._replace(steps=reading.steps[: reading.steps.index(false) + 1])
        return _Verdict(self._tools, self._judge, answer, opening).mark()


class _Verdict:
    """Follows the argument of one answer whose steps have been judged, and marks it."""

    def __init__(self, tools: ProblemTools, judge: StepJudge, answer: TypedAnswer, reading: JudgedAnswer) -> None:
        steps = with_solving_supposed(tools, reading.steps)
        self._tools, self._goals, self._steps, self._remarks = tools, tools.problem.goals, steps, answer.remarks
        self._answer, self._argument = answer, Argument(tools, answer.remarks)
        self._outline = Outline(tools, self._argument, answer, steps)
        true = self._outline.without_detours()
        self._formulas = {chain: judge.formula(chain, reading.symbols) for chain in self._outline.loose_formulas()}
        for condition in judge.first_order_conditions([step.relation for step in true if step.relation]):
            self._argument.grant_condition(condition)
        self._values_in_words = list(self._outline.values_in_words.terms_said_to_be(self._formulas))
        in_words = [*self._outline.values_in_words.terms_said_to_vanish(), *self._values_in_words]
        unearned = self._argument.earn([*in_words, *true])
        self._gaps = [step for step in unearned if step in true]
        self._missing = [goal for goal in self._goals if not self._is_shown(goal)]

    def _is_shown(self, goal: Term) -> bool:
        argument, remarks = self._argument, self._remarks
        if argument.arrives_at(goal) or shows_minimum(self._tools, argument.inequalities, self._steps, goal):
            return True
        if remarks.gives_up or goal.op != Op.EQ:
            return False
        if argument.shows(goal):
            return remarks.ends_by_concluding or self._outline.ends_at(goal)
        if self._outline.ends_at(goal) and argument.lacks_only_a_formula(goal):
            return True
        cites_results = remarks.cites_near(self._steps[-1].typed.line)
        if self._outline.ends_with_the_result(goal) and not self._gaps:
            return argument.concludes(goal, cites_results, limit=1)
        limit = int(cites_results and remarks.ends_with_the_result)
        return remarks.ends_by_concluding and argument.concludes(goal, cites_results, limit)

    def mark(self) -> ProofMark:
        """Return the mark."""
        steps, outline = self._steps, self._outline
        false = _first(steps, Truth.FALSE)
        supposed = _first(steps[: steps.index(false)] if false else steps, Truth.SUPPOSED)
        if false and not supposed and self._may_not_be_meant(false):
            feedback = _about(false, f", is false as it stands, but may not be meant so: {false.reason}.")
            return self._for_teacher(ProofOutcome.UNCLEAR, feedback)
        if false and not supposed:
            feedback = _about(false, f", is false: {false.reason}.")
            return ProofMark(ProofOutcome.FALSE_STEP, self._share(has_slip=True), feedback)
        if chosen := outline.only_special_case(is_shown=not self._missing):
            feedback = _about(chosen, ", picks a special case, but the claim must be shown for every value.")
            return ProofMark(ProofOutcome.UNFINISHED, Fraction(0), feedback)
        # "Cross term = ..." and "need bias = 0" do not spoil a proof that is complete without them.
        needed = [step for step in steps if self._missing or (all(step.typed.parts) and not is_announced(step))]
        if doubtful := _first(needed, Truth.UNCLEAR) or (supposed if false else None):
            return self._for_teacher(ProofOutcome.UNCLEAR, _about(doubtful, f": {doubtful.reason}."))
        if mark := self._circular() or self._with_invalid_step():
            return mark
        if not self._missing:
            return self._with_doubt() or self._complete()
        stated: list[JudgedStep] = []
        for step in self._gaps:
            if step.relation and self._argument.claims.is_padding(step.relation, is_asserted=bool(stated)):
                stated.append(step)
        if mark := self._restated(stated):
            return mark
        if supposed:
            return self._for_teacher(ProofOutcome.UNCLEAR, _about(supposed, f": {supposed.reason}."))
        return self._stopped_short() or self._with_doubt() or self._with_gaps(stated)

    def _may_not_be_meant(self, false: JudgedStep) -> bool:
        """True if a false step may be meant in another setting, as a remark after the proof, or in the limit."""
        has_moments = false.relation is not None and not MOMENTS.isdisjoint(false.relation.ops)
        may_be_a_limit = has_moments and any(Op.PLIM in goal.ops for goal in self._goals)
        return self._remarks.changes_the_setting or may_be_a_limit or self._is_an_afterword(false)

    def _is_an_afterword(self, step: JudgedStep) -> bool:
        """True if the step opens a new statement after a proof that is complete, as a remark on practice may."""
        is_last = _first(self._steps[self._steps.index(step) :], Truth.TRUE) is None
        is_reason = step.typed.chain.is_reason or step.typed.chain.lead[:1] in (["since"], ["because"], ["as"])
        return is_last and not self._missing and not step.typed.position and not is_reason

    def _for_teacher(self, outcome: ProofOutcome, feedback: Feedback) -> ProofMark:
        count = len(self._goals)
        return ProofMark(outcome, Fraction(count - max(len(self._missing), 1), count), feedback)

    def _own_true_steps(self) -> Iterator[tuple[JudgedStep, Term]]:
        """Yield each true step that the student typed with a sign and that is not the key's, with its relation."""
        for step in self._steps:
            is_typed = step.truth is Truth.TRUE and not step.typed.chain.source
            if is_typed and step.relation is not None and not self._tools.step_of_key(step.relation):
                yield step, step.relation

    def _with_invalid_step(self) -> ProofMark | None:
        """Return the verdict if a step breaks a rule for sums, and is true only because its sides are zero."""
        for step, relation in self._own_true_steps():
            if takes_a_member_out(relation) or self._tools.hidden_slips.splits_a_product(relation):
                said = _about(step, ", holds only by chance: a factor that depends on the index cannot leave its sum.")
                if step.is_reinterpreted or step.typed.is_cut or not step.typed.is_whole:
                    return self._for_teacher(ProofOutcome.UNCLEAR, said)
                return ProofMark(ProofOutcome.FALSE_STEP, self._share(has_slip=True), said)
        return None

    def _with_doubt(self) -> ProofMark | None:
        """Return the verdict if some of the answer's mathematics is not known to be right; else None."""
        feedback = next(self._doubts(), None)
        return None if feedback is None else self._for_teacher(ProofOutcome.UNCLEAR, feedback)

    def _doubts(self) -> Iterator[Feedback]:
        tools, relations = self._tools, self._outline.relations
        for step in self._steps:
            if step.reason and step.truth in (Truth.TRUE, Truth.ASIDE):
                yield _about(step, f"{', is true, but' if step.truth is Truth.TRUE else ':'} {step.reason}.")
            elif step.truth is Truth.SUPPOSED and not self._is_a_remark_on_a_case(step):
                yield _about(step, f": {step.reason}.")
        for step, relation in self._own_true_steps():
            if doubt := doubt_about(relation, tools, self._argument.letters, relations, self._remarks):
                yield (*_about(step, ", "), *doubt, ".")
        for step in self._values_in_words:
            if step.relation is not None and (mended := tools.hidden_slips.mended(step.relation)):
                yield "It says that ", step.relation, ", which is true, but the algebra gives ", mended, "."
        if feedback := doubt_about_prose(self._answer, self._formulas, relations, tools):
            yield feedback

    def _is_a_remark_on_a_case(self, supposed: JudgedStep) -> bool:
        """True for the likes of "unbiased if β₀ = 0" and of solving f′(c) = 0, on which a proof does not rest."""
        if supposed.relation is None or is_assumed(supposed.typed.chain):
            return False
        at = self._steps.index(supposed)
        if not self._missing and _first(self._steps[at:], Truth.TRUE) is None:
            return True
        is_opening = supposed.relation.args[1].op == Op.NUM and _first(self._steps[:at], Truth.TRUE) is None
        if is_opening and not self._remarks.may_generalise:
            return False  # All the work is done in that case.
        left, right = supposed.relation.args
        is_a_value = right.op in (Op.NUM, Op.SYM, Op.MEAN) or left.names.isdisjoint(self._tools.problem.setting.names)
        return is_a_value or any(Op.DIFF in each.ops for each in self._outline.relations)

    def _circular(self) -> ProofMark | None:
        """Return the verdict if the answer plainly argues from the claim, and has no other way to it; else None."""
        circularity = self._outline.circularity
        if self._remarks.is_reversible or not (assumed := circularity.certain_use(is_shown=not self._missing)):
            return None
        return ProofMark(ProofOutcome.RESTATED, Fraction(0), _about(assumed, ", uses what was to be shown."))

    def _share(self, has_slip: bool) -> Fraction:
        """Return the share for the claims that are shown, and for the part of the way to each of the others."""
        count = len(self._goals)
        shown = count - len(self._missing) + sum(map(self._progress, self._missing))
        return Fraction(min(shown, count - _MOST_PARTIAL_CREDIT) if has_slip else shown) / count

    def _progress(self, goal: Term) -> Fraction:
        """Return half the part of the claim's size that the earned steps have done away with."""
        if goal.op != Op.EQ or not self._outline.has_work():
            return Fraction(0)
        whole = self._argument.size_of_the_whole(goal, _LARGEST_CLAIM)
        rest = self._argument.size_of_the_rest(goal, whole - 1) if whole else 0
        return _MOST_PARTIAL_CREDIT * Fraction(whole - rest, max(whole, 1))

    def _complete(self) -> ProofMark:
        """Return the verdict on steps that reach every claim."""
        if assumed := self._outline.circularity.use_of_the_result() or self._outline.equating_to_the_result():
            return self._for_teacher(ProofOutcome.UNCLEAR, _about(assumed, ": the result itself seems to be used."))
        if skipped := [step for step in self._argument.unsupported if step in self._steps]:
            return self._for_teacher(ProofOutcome.GAP, _about(skipped[0], _SKIPS))
        if self._outline.is_worked_backwards() and not self._remarks.is_reversible:
            feedback = "It works back from the claim, and does not say that the steps can be reversed."
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), feedback)
        if not self._outline.says_more_than_the_claim():
            feedback = "It only states the claim, which the key too shows in one step."
            return ProofMark(ProofOutcome.UNCLEAR, Fraction(0), feedback)
        if not self._remarks.ends_by_concluding and (goal := self._outline.claim_not_reached()):
            return self._for_teacher(ProofOutcome.GAP, ("Its steps imply the result, but do not get to ", goal, "."))
        if self._outline.only_quotes_other_results():
            feedback = "It only puts together results that the question does not offer, and shows none of them."
            return ProofMark(ProofOutcome.GAP, Fraction(0), feedback)
        if self._outline.only_puts_in_definitions():
            return ProofMark(ProofOutcome.GAP, Fraction(0), "It puts in the definitions, and then states the result.")
        return ProofMark(ProofOutcome.PROVED, Fraction(1), "Every step is proved, and the steps lead to the result.")

    def _restated(self, stated: list[JudgedStep]) -> ProofMark | None:
        """Return the verdict if the answer only says the claims again, perhaps with symbols written out; else None."""
        outline = self._outline
        has_guess = any(step.is_reinterpreted and step.truth is Truth.ASIDE for step in self._steps)
        if len(self._missing) < len(self._goals) or has_guess:
            return None
        if len(self._gaps) == 1 and outline.leaps_from_the_definitions():
            return ProofMark(ProofOutcome.RESTATED, Fraction(0), _about(self._gaps[0], _ONLY_RESTATES))
        if stated and stated == self._gaps and not outline.may_have_other_work(stated):
            return ProofMark(ProofOutcome.RESTATED, Fraction(0), _about(stated[0], _ONLY_RESTATES))
        return None

    def _stopped_short(self) -> ProofMark | None:
        """Return the verdict if the steps, with any gaps among them, plainly do not get to a claim; else None."""
        argument = Argument(self._tools, self._remarks)
        # A student who gives up does not claim what is still to be shown.
        unclaimed = [step.relation for step in self._gaps] if self._remarks.gives_up else []
        for relation in self._outline.relations:
            if relation not in unclaimed:
                argument.grant(relation)
        if not all(self._outline.stops_short_of(goal, argument) for goal in self._missing):
            return None
        return ProofMark(ProofOutcome.UNFINISHED, self._share(has_slip=False), self._not_shown())

    def _not_shown(self) -> Feedback:
        return "Every step is true, but the steps do not show that ", self._missing[0], "."

    def _with_gaps(self, stated: list[JudgedStep]) -> ProofMark:
        """Return the verdict on true steps that may lead to the claims, though they were not found to."""
        if long := [step for step in self._gaps if step not in stated]:
            feedback: Feedback = _about(long[0], _SKIPS)
        elif stated:
            feedback = _about(stated[-1], ", is true, but the other steps were not found to lead to it.")
        else:
            feedback = self._not_shown()
        return self._for_teacher(ProofOutcome.GAP, feedback)
