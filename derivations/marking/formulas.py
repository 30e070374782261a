"""Marking a typed formula: it is right if it is proved equal to the answer, and is in the form asked for."""

from dataclasses import dataclass

from derivations.keys.fields import FormulaField
from derivations.keys.forms import AnswerForm
from derivations.marking.judge import Judge
from derivations.marking.marks import AnswerStatus, Feedback
from derivations.marking.problem import problem_of
from derivations.marking.proofs.steps import JudgedStep, Truth, TypedStep, is_supposed, typed_steps
from derivations.marking.proofs.truth import StepJudge
from derivations.marking.typed.layout import TypedAnswer, TypedChain, split_answer
from derivations.marking.work import AnswerWork, TooMuchWorkError
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal

LONGEST_FORMULA = 5_000  # characters, with any working
_MOST_CHAINS = 20


@dataclass(frozen=True)
class FormulaMark:
    """The outcome and the feedback for a formula that a student typed.

    `formula` is that answer in the question's symbols, if it could be read and is in the form asked for.
    """

    outcome: AnswerStatus
    feedback: Feedback
    formula: Term | None = None


def _as_answer(chain: TypedChain) -> TypedStep:
    """Return the step that sets what was asked equal to the last side of this chain."""
    claim = TypedChain(chain.line, [], sides=["LHS", chain.sides[-1]], signs=[Op.EQ], lines=[chain.line])
    if len(chain.signs) in chain.cut_sides:
        claim.cut_sides.add(1)
    return TypedStep(claim, 0)


class FormulaMarker:
    """Marks the formulas that students typed for one question: right if proved equal to the key's, in the form asked.

    It remembers its work, so one marker should serve a whole class.
    """

    def __init__(self, field: FormulaField) -> None:
        self._field, self._work = field, AnswerWork()
        # The answer is no part of the problem, so that nothing which a student types can stand for it.
        self._problem = problem_of(field.maths.derivation, [equal(field.asked, field.asked)])
        self._steps, self._judge = StepJudge(self._problem, self._work), Judge(self._problem, self._work)

    def mark(self, typed: str, from_own_answers: Term | None = None) -> FormulaMark:
        """Return the mark of one typed formula, which may have working before it and definitions after it.

        `from_own_answers` is the formula that the student's earlier answers imply, if any; a wrong answer that equals
        it is marked FOLLOWS. What is too long, unreadable or undecided is left to the teacher.
        """
        answer = split_answer(typed) if len(typed) <= LONGEST_FORMULA else None
        if answer is None or len(answer.chains) > _MOST_CHAINS:
            return FormulaMark(AnswerStatus.FOR_TEACHER, "It is too long to check.")
        self._work.start_answer()
        try:
            return self._marked(answer, from_own_answers)
        except TooMuchWorkError:
            return FormulaMark(AnswerStatus.FOR_TEACHER, "It is too long or too hard to check.")

    def _candidates(self, answer: TypedAnswer) -> list[JudgedStep]:
        """Return, judged as the answer, the end of each chain that is no definition, reason or remark."""
        working = typed_steps(answer)
        chains = [chain for chain in answer.chains if set(chain.signs) <= {Op.EQ} and not is_supposed(chain)]
        # Alone, "V = ..." is a label on the answer. Beside another formula, it is a definition.
        defining = {step.typed.chain for step in self._steps.judged(working).steps if step.truth is Truth.ASIDE}
        main = [chain for chain in chains if not chain.is_reason and chain not in defining] or chains[:1]
        answers = [_as_answer(chain) for chain in main]
        definitions = [step for step in working if step.chain not in main]
        return self._steps.judged([*definitions, *answers]).steps[len(definitions) :]

    def _marked(self, answer: TypedAnswer, from_own_answers: Term | None) -> FormulaMark:
        candidates = self._candidates(answer)
        if not candidates:
            return FormulaMark(AnswerStatus.FOR_TEACHER, "No formula was found in it.")
        last = candidates[-1]
        is_hedged = any("or" in chain.before for chain in answer.chains)
        if len({step.truth for step in candidates}) > 1 and (
            is_hedged or last.truth is not Truth.TRUE or not any(chain.signs for chain in answer.chains)
        ):
            return FormulaMark(
                AnswerStatus.FOR_TEACHER, "It has several formulas, and which is the answer is not clear."
            )
        if last.relation is None or last.truth not in (Truth.TRUE, Truth.FALSE):
            reason = last.reason or "it has symbols that the question does not"
            return FormulaMark(AnswerStatus.FOR_TEACHER, f"{reason[0].upper()}{reason[1:]}.")
        formula = last.relation.args[1]
        fault = self._field.form.fault(formula)
        if last.truth is Truth.TRUE:
            return (
                self._in_another_form(formula, fault) if fault else FormulaMark(AnswerStatus.RIGHT, "Right.", formula)
            )
        if not fault and from_own_answers is not None and self._judge.proves(equal(formula, from_own_answers)):
            return FormulaMark(AnswerStatus.FOLLOWS, "It follows rightly from your earlier answers.", formula)
        feedback = equal(self._field.asked, formula), f" is false: {last.reason}."
        return FormulaMark(AnswerStatus.WRONG, feedback, None if fault else formula)

    def _in_another_form(self, formula: Term, fault: str) -> FormulaMark:
        """A student cannot be blamed for a symbol unless the question said which ones to use."""
        form = self._field.form
        is_worked_out = not AnswerForm(formula.names, unworked=form.unworked, size_limit=form.size_limit).fault(formula)
        is_restated = self._field.asked in formula.walk()
        if is_worked_out and not is_restated and not self._field.maths.lists_symbols:
            return FormulaMark(AnswerStatus.FOR_TEACHER, f"It equals the answer, but unlike the key's, {fault}.")
        return FormulaMark(AnswerStatus.WRONG, f"It equals the answer, but is not in the form asked for: {fault}.")
