"""Marking a class: each answer by its kind, with the marks that follow from a student's own earlier answers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path

from derivations.document import inlines
from derivations.keys import rounding
from derivations.keys.fields import AcceptedRange, AnswerField, FormulaField, NumberField, ProofField
from derivations.keys.paper import Paper, PosedQuestion
from derivations.marking.answer_file import read_answers
from derivations.marking.formulas import FormulaMarker
from derivations.marking.marks import AnswerMark, AnswerStatus, ClassMarks, Feedback, QuestionMarks, StudentMarks
from derivations.marking.matching import Submission, match_rows
from derivations.marking.numbers import NumberInAnswer, every_number, read_number
from derivations.marking.other_papers import answers_to_other_papers
from derivations.marking.problem import problem_of
from derivations.marking.proofs.marker import ProofMarker, ProofOutcome
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.term import Term, substitute

# What students and learning systems put for an answer that is not given.
_BLANKS = frozenset(["", "-", "--", "–", "—", "?", "na", "n/a", "nan"])
# Part of a proof's points is rounded down to a multiple of this.
_SMALLEST_PART = Fraction(1, 4)
# With fewer right than this share of at least so many numbers, the papers are probably not those that were set.
_SUSPECT_SHARE, _ENOUGH_NUMBERS = Fraction(1, 10), 10
_CHANGES_OF_UNIT = [Fraction(1000) ** power for power in (1, -1, 2, -2, 3, -3)]


def _all_or_nothing(field: AnswerField, typed: str, outcome: AnswerStatus, feedback: Feedback) -> AnswerMark:
    is_earned = outcome in (AnswerStatus.RIGHT, AnswerStatus.FOLLOWS)
    return AnswerMark(field, typed, outcome, field.points if is_earned else Fraction(0), feedback)


def _why_wrong(field: NumberField, number: Fraction) -> str:
    """Return the answer, and the mistake that gives the student's number if one is known."""
    answer = f"The answer is {field.key_answer}."
    if mistake := next((each for each in field.mistakes if number in each.answers), None):
        return f"{answer} {mistake.name} gives your number."
    if -number in field.accepted:
        return f"{answer} Your number has the wrong sign."
    places = rounding.exact_places(number, 6)
    if number and places is not None and rounding.rounded(field.value, places) == number:
        return f"{answer} Your number is rounded too far."
    return answer


def _names(field: NumberField) -> set[str]:
    """Return what a student may call the quantity, in lower case: "residual df" and "df" for "Q1 residual df"."""
    name = field.column.partition(" ")[2].casefold()
    symbols = [to_text(part).casefold() for part in inlines(field.label) if isinstance(part, Term)]
    # "t of age" is a t, and not an age.
    return {name, name.partition(" of ")[0].split()[-1], *symbols}


def _doubt(typed: str, number: NumberInAnswer, earning: Sequence[AcceptedRange]) -> str:
    """Return why an answer may be right though its number is in none of the `earning` ranges, or else ""."""

    def any_earns(values: Iterable[Fraction]) -> bool:
        return any(value in each for value in values for each in earning)

    if number.has_unit and any_earns(value * factor for value in number.values for factor in _CHANGES_OF_UNIT):
        return "It is right if its unit differs from the key's by a power of 1000."
    if re.search(r"\||\babs", typed, re.IGNORECASE) and any_earns(-value for value in number.values):
        return "It is right as an absolute value, but does not give the sign."
    return "It has several numbers, and one of them is right." if any_earns(every_number(typed)) else ""


def mark_number(field: NumberField, typed: str, earlier: dict[str, Fraction]) -> AnswerMark:
    """Mark a typed number: right, wrong, following from the student's earlier numbers, or for the teacher if unclear.

    Both a right number and one that follows get full points. `earlier` has the student's numbers so far, by column;
    this one is added to it unless it is in doubt.
    """
    number = read_number(typed, _names(field))
    if number is None:
        return _all_or_nothing(field, typed, AnswerStatus.FOR_TEACHER, "It could not be read as one number.")
    if right := [value for value in number.values if value in field.accepted]:
        earlier[field.column] = right[0]
        return _all_or_nothing(field, typed, AnswerStatus.RIGHT, "Right.")
    # An effect that is itself a percentage, as in a model in logarithms, may be typed with its sign.
    if number.is_percentage and 100 * number.values[0] in field.accepted:
        earlier[field.column] = 100 * number.values[0]
        if "percent" in field.column or "%" in field.column:
            return _all_or_nothing(field, typed, AnswerStatus.RIGHT, "Right.")
        return _all_or_nothing(field, typed, AnswerStatus.FOR_TEACHER, "It is right only without its percent sign.")
    following = field.follow_through(earlier)
    follows = [value for value in number.values if any(value in each for each in following)]
    if not follows and (doubt := _doubt(typed, number, [field.accepted, *following])):
        return _all_or_nothing(field, typed, AnswerStatus.FOR_TEACHER, doubt)
    earlier[field.column] = (follows or number.values)[0]
    if follows:
        feedback = f"It follows rightly from your earlier answers. From the key's, it is {field.key_answer}."
        return _all_or_nothing(field, typed, AnswerStatus.FOLLOWS, feedback)
    return _all_or_nothing(field, typed, AnswerStatus.WRONG, _why_wrong(field, number.values[0]))


def _from_own_formulas(field: FormulaField, earlier: Mapping[str, tuple[FormulaField, Term]]) -> Term | None:
    """Return an estimator's bias or mean squared error, from the student's earlier formulas in the same question."""
    name = field.column.partition(" ")[2]
    if name == "mse" and "variance" in earlier and "bias" in earlier:
        return earlier["variance"][1] + earlier["bias"][1] ** 2
    if name == "bias" and "expectation" in earlier and field.asked.op == Op.NAMED:
        expectation, typed = earlier["expectation"]
        return substitute(field.asked.args[0], {expectation.asked: typed})
    return None


def proof_markers(paper: Paper) -> dict[str, ProofMarker]:
    """Return a `ProofMarker` for each proof question of a problem sheet, keyed by the name of its answer column.

    A student's proof may cite the claims of the earlier proof questions, unless its question withholds lemmas.
    """
    markers, earlier = {}, list[Term]()
    for field in paper.fields:
        if isinstance(field, ProofField):
            problem = problem_of(field.maths.derivation, field.claims, not field.maths.withholds_lemmas, earlier)
            markers[field.column] = ProofMarker(problem)
            earlier += field.claims
    return markers


class ClassMarker:
    """Marks the papers of one problem set. All students have the same proofs and formulas, so their work is shared."""

    def __init__(self, paper: Paper) -> None:
        self._formulas = {each.column: FormulaMarker(each) for each in paper.fields if isinstance(each, FormulaField)}
        self._proofs = proof_markers(paper)

    def mark(self, submission: Submission) -> StudentMarks:
        """Mark every answer in one student's submission, and return the points and feedback, question by question.

        Numbers, formulas and proofs are marked automatically, and a blank answer gets no points. Any other kind of
        answer, or one that cannot be checked, is left to the teacher.
        """
        numbers: dict[str, Fraction] = {}
        questions = [self._question(each, submission.row.answers, numbers) for each in submission.paper.questions]
        return StudentMarks(submission.student, submission.paper, questions, numbers)

    def _question(
        self, question: PosedQuestion, answers: Mapping[str, str], numbers: dict[str, Fraction]
    ) -> QuestionMarks:
        marks, formulas = [], dict[str, tuple[FormulaField, Term]]()
        for field in question.fields:
            typed = answers.get(field.column)
            if typed is None:
                marks.append(_all_or_nothing(field, "", AnswerStatus.NOT_COLLECTED, "Your teacher marks this."))
            elif typed.lower() in _BLANKS:
                marks.append(_all_or_nothing(field, "", AnswerStatus.BLANK, "There is no answer."))
            elif isinstance(field, NumberField):
                marks.append(mark_number(field, typed, numbers))
            elif isinstance(field, FormulaField | ProofField):
                marks.append(self._maths(field, typed, formulas))
            else:
                marks.append(_all_or_nothing(field, typed, AnswerStatus.FOR_TEACHER, "Your teacher marks this."))
        return QuestionMarks(question, marks)

    def _maths(
        self, field: FormulaField | ProofField, typed: str, earlier: dict[str, tuple[FormulaField, Term]]
    ) -> AnswerMark:
        """Return the mark of a formula or a proof. A fault in betahat costs that one answer, and not the class."""
        try:
            return (
                self._formula(field, typed, earlier) if isinstance(field, FormulaField) else self._proof(field, typed)
            )
        except Exception as error:
            feedback = (
                f"It could not be checked because of an internal error ({type(error).__name__}); please report it."
            )
            return _all_or_nothing(field, typed, AnswerStatus.FOR_TEACHER, feedback)

    def _formula(self, field: FormulaField, typed: str, earlier: dict[str, tuple[FormulaField, Term]]) -> AnswerMark:
        mark = self._formulas[field.column].mark(typed, _from_own_formulas(field, earlier))
        if mark.formula is not None:
            earlier[field.column.partition(" ")[2]] = field, mark.formula
        return _all_or_nothing(field, typed, mark.outcome, mark.feedback)

    def _proof(self, field: ProofField, typed: str) -> AnswerMark:
        mark = self._proofs[field.column].mark(typed)
        if mark.outcome is ProofOutcome.PROVED:
            return _all_or_nothing(field, typed, AnswerStatus.RIGHT, mark.feedback)
        points = field.points * mark.share // _SMALLEST_PART * _SMALLEST_PART
        return AnswerMark(
            field, typed, AnswerStatus.FOR_TEACHER if mark.needs_teacher else AnswerStatus.WRONG, points, mark.feedback
        )


def _doubts_about_papers(students: Sequence[StudentMarks]) -> list[str]:
    """Return a warning if so few numbers are right that the students were probably given other data."""
    numbers = [each for student in students for each in student.answers if isinstance(each.field, NumberField)]
    given = [each for each in numbers if each.outcome in (AnswerStatus.RIGHT, AnswerStatus.FOLLOWS, AnswerStatus.WRONG)]
    right = sum(each.outcome is AnswerStatus.RIGHT for each in given)
    if len(given) < _ENOUGH_NUMBERS or right >= _SUSPECT_SHARE * len(given):
        return []
    return [
        f"only {right} of {len(given)} numbers are right; are --seed and --students or --variants as for `betahat key`?"
    ]


def grade(papers: Sequence[Paper], path: Path) -> ClassMarks:
    """Mark the CSV file of a class's answers at `path`, each row against its student's paper, and return the marks.

    Raises InputError if the file cannot be read, or a row matches no student or repeats one.
    """
    answers = read_answers(path, [field.column for field in papers[0].fields])
    submissions, marker = match_rows(answers, papers), ClassMarker(papers[0])
    students = [marker.mark(each) for each in submissions]
    present = {each.student for each in submissions}
    roster = [paper.student for paper in papers if paper.student and not paper.student.is_numbered]
    absent = [student for student in roster if student not in present]
    warnings = [*answers.warnings, *_doubts_about_papers(students)]
    return ClassMarks(students, absent, warnings, list(answers_to_other_papers(students, papers)))
