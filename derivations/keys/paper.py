"""One student's paper: the data, and each question with its solution, rubric and answer fields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from derivations.document import Block, Text, inlines
from derivations.keys.fields import AnswerField
from derivations.keys.phrases import separated
from derivations.keys.problem_set import ProblemSet
from derivations.keys.roster import Student


@dataclass(frozen=True)
class RubricItem:
    """One line of a marking scheme: the `points` that it is worth, and the `text` that says what earns them."""

    points: Fraction
    text: Text
    # The column of the answer that earns them. It is empty in an instructor's own rubric, which is for all the answers.
    column: str = ""


@dataclass(frozen=True)
class PosedQuestion:
    """One finished question of a paper: its number, wording and points, with its solution, rubric and answer fields.

    A student reads `background`, which other questions may share, then `setup`, and then `prompt`.
    """

    number: int
    title: Text
    points: Fraction
    # What other questions may share, such as the model's assumptions. A printed sheet gives it only once.
    background: Sequence[Block]
    setup: Sequence[Block]
    prompt: Text
    solution: Sequence[Block]
    rubric: Sequence[RubricItem]
    fields: Sequence[AnswerField]
    # The answers that common mistakes give, in a sentence or two. It may be empty.
    mistakes: Text
    # How many lines the sheet leaves for the answer.
    room: int
    # True if it is answered from the paper's data.
    uses_data: bool

    def rubric_for(self, fields: Sequence[AnswerField]) -> list[RubricItem]:
        """Return the rubric of some of the question's answers, whose points add up to theirs.

        An instructor's own rubric cannot be split, so for a part of the question it becomes one item.
        """
        if len(fields) == len(self.fields) or all(item.column for item in self.rubric):
            return [item for item in self.rubric if item.column in ("", *[each.column for each in fields])]
        whole = separated([list(inlines(item.text)) for item in self.rubric], "; ")
        points = sum((each.points for each in fields), Fraction(0))
        return [RubricItem(points, ["this part of a question whose whole rubric is: ", *whole])]


@dataclass(frozen=True)
class DataFile:
    """A CSV file that is handed out with a sheet. The first of its `rows` is the header."""

    name: str
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class PaperData:
    """The parts of a paper that concern its data: description, rounding rule, working tables, appendix and file.

    All are empty for a paper with only proofs.
    """

    # The data or its summary, for the sheet and the key.
    description: Sequence[Block] = ()
    # Symbols and the rule for rounding, for the sheet.
    directions: Sequence[Block] = ()
    # The tables that the key puts before the first question, and what it adds after the last.
    working: Sequence[Block] = ()
    appendix: Sequence[Block] = ()
    # The decimals, and significant digits, that a student must keep at every step.
    decimals: int = 0
    # The regressor's and the response's values, if they were made for this student.
    x: Sequence[Fraction] = ()
    y: Sequence[Fraction] = ()
    # The rows that a student needs and that the instructor's own file does not give as they are.
    file: DataFile | None = None
    # The names of the variables, as they are printed.
    names: Sequence[str] = ()
    # What the instructor should know before handing the paper out.
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Paper:
    """One student's homework: the data, and each question with its solution and rubric.

    `student` is None if the whole class gets the same paper.
    """

    problems: ProblemSet = field(repr=False)
    student: Student | None
    instructions: Sequence[Block] = field(repr=False)
    data: PaperData = field(repr=False)
    questions: Sequence[PosedQuestion] = field(repr=False)

    @property
    def points(self) -> Fraction:
        """The points of all the questions together."""
        return sum((question.points for question in self.questions), Fraction(0))

    @property
    def fields(self) -> list[AnswerField]:
        """The answer fields of all the questions, in order."""
        return [each for question in self.questions for each in question.fields]
