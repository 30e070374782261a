"""Marks as data: those of one answer, one question and one student."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import TypeAlias

from derivations.keys.fields import AnswerField
from derivations.keys.paper import Paper, PosedQuestion
from derivations.keys.roster import Student
from derivations.terms.term import Term

# Words, or words and maths.
Feedback: TypeAlias = str | tuple[str | Term, ...]


class AnswerStatus(StrEnum):
    """How one answer was marked: right, wrong, blank, following from earlier answers, or left to the teacher."""

    RIGHT = "right"
    # It is not the key's answer, but follows rightly from the student's own earlier ones.
    FOLLOWS = "follows"
    WRONG = "wrong"
    BLANK = "blank"
    FOR_TEACHER = "teacher"
    # The file has no column for it, so the teacher marks it elsewhere.
    NOT_COLLECTED = "not-collected"


@dataclass(frozen=True)
class AnswerMark:
    """The mark of one answer: its outcome, its feedback, and the `points` given automatically.

    `typed` is the student's own text, which is never to be trusted.
    """

    field: AnswerField
    typed: str
    outcome: AnswerStatus
    points: Fraction
    feedback: Feedback

    @property
    def pending(self) -> Fraction:
        """The points that the teacher may still add: the rest of the answer's points if it is left to them, else 0."""
        is_open = self.outcome in (AnswerStatus.FOR_TEACHER, AnswerStatus.NOT_COLLECTED)
        return self.field.points - self.points if is_open else Fraction(0)


def _total(points: Iterable[Fraction]) -> Fraction:
    return sum(points, Fraction(0))


@dataclass(frozen=True)
class QuestionMarks:
    """One student's marks on one question."""

    question: PosedQuestion
    answers: Sequence[AnswerMark]

    @property
    def points(self) -> Fraction:
        """The total of automatically awarded points over this question's answers, without those still `pending`."""
        return _total(answer.points for answer in self.answers)

    @property
    def pending(self) -> Fraction:
        """The most points that the teacher may still add, over this question's answers that are left to them."""
        return _total(answer.pending for answer in self.answers)


@dataclass(frozen=True)
class StudentMarks:
    """One student's marks on a whole paper."""

    student: Student
    paper: Paper
    questions: Sequence[QuestionMarks]
    # The student's numbers as they were read, by column.
    numbers: Mapping[str, Fraction]

    @property
    def points(self) -> Fraction:
        """The student's total of automatically awarded points over all questions, without those still `pending`."""
        return _total(question.points for question in self.questions)

    @property
    def pending(self) -> Fraction:
        """The most points that the teacher may still add, over all of this student's answers that are left to them."""
        return _total(question.pending for question in self.questions)

    @property
    def answers(self) -> list[AnswerMark]:
        """The marks of all the answers, in order."""
        return [answer for question in self.questions for answer in question.answers]


@dataclass(frozen=True)
class ClassMarks:
    """The marks of a whole class: those of each student who handed in answers, in the order of the answer file.

    It also lists the students on the roster who are `absent` from the file, and `warnings` for the teacher.
    """

    students: Sequence[StudentMarks]
    # Those on the roster who did not.
    absent: Sequence[Student] = ()
    # What the teacher should know about the file.
    warnings: Sequence[str] = ()
    # A sentence on each student whose numbers are right for another student's paper.
    other_papers: Sequence[str] = ()

    @property
    def for_teacher(self) -> list[tuple[StudentMarks, AnswerMark]]:
        """Each answer in the file that is left for the teacher to mark, with its student, question by question.

        Answers for which the file has no column are not listed.
        """
        by_field = zip(*[[(student, answer) for answer in student.answers] for student in self.students], strict=True)
        return [pair for pairs in by_field for pair in pairs if pair[1].outcome is AnswerStatus.FOR_TEACHER]
