"""Setting the papers of a problem set: one for the class, or one for each student."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import repeat

from derivations.errors import InputError
from derivations.keys.algebra import algebra_question
from derivations.keys.data_questions import DataQuestions
from derivations.keys.fields import TextField, column_name
from derivations.keys.line.anscombe import anscombe_question
from derivations.keys.marks import MarkedField, QuestionDraft, pose_question
from derivations.keys.paper import Paper, PaperData, PosedQuestion
from derivations.keys.problem_set import ProblemSet, QuestionSpec
from derivations.keys.prose import ProseReader
from derivations.keys.roster import Student
from derivations.keys.student_data import StudentData, data_for
from derivations.terms.notation import Notation, notation
from derivations.terms.printing.names import text_name, without_indices
from numeric.errors import DataError

_FREE_TEXT_POINTS = 2


def build_papers(
    problems: ProblemSet, students: Sequence[Student] | None = None, more: Sequence[QuestionSpec] = ()
) -> list[Paper]:
    """Build the homework papers of a problem set: one for each student, or one for the class if `students` is None.

    The `more` questions follow the problem set's own. Every paper has the same answer fields in the same order. Raises
    InputError, naming the question, if one cannot be asked; that is an UnprovedError if a claim is not proved.
    """
    prose = ProseReader(notation(problems.notation))
    problems = _with_default_names(problems, prose.notation)
    setter = _PaperSetter(problems, more, prose)
    # The usual questions are about the problem set's own model.
    numerical = [spec for spec in [*(problems.questions or [QuestionSpec("ask", "")]), *more] if spec.needs_data]
    datasets = data_for(problems, numerical, students) if numerical else repeat(None)
    readers: Sequence[Student | None] = students or [None]
    return [setter.paper(student, data) for student, data in zip(readers, datasets, strict=False)]


class _PaperSetter:
    """Sets the papers of one problem set. A question that needs no data is written once, for all of them."""

    def __init__(self, problems: ProblemSet, more: Sequence[QuestionSpec], prose: ProseReader) -> None:
        self._problems, self._more, self._prose = problems, more, prose
        self._shared: dict[int, PosedQuestion] = {}
        self._first: Paper | None = None

    def paper(self, student: Student | None, data: StudentData | None) -> Paper:
        """Return one student's paper, with each question written for their data; for None, the whole class's.

        Raises InputError if the data calls for other answer fields than the first paper has.
        """
        problems = self._problems
        writer = DataQuestions(problems, self._prose.notation, data) if data else None
        usual = writer.usual_questions() if writer and not problems.questions else []
        specs = [*problems.questions, *usual, *self._more]
        questions = []
        for number, spec in enumerate(specs, 1):
            with _naming_question(number):
                if writer and spec.needs_data:
                    questions.append(pose_question(writer.question(spec, number, specs), spec, number, self._prose))
                else:
                    questions.append(self._question_without_data(spec, number))
        about_data = writer.paper_data(questions) if writer else PaperData()
        paper = Paper(problems, student, self._prose.paragraphs(problems.instructions), about_data, questions)
        self._first = self._first or paper
        if student and _columns(paper) != _columns(self._first):
            raise InputError(f"the data of {student.name} calls for other questions than the rest; take another seed")
        return paper

    def _question_without_data(self, spec: QuestionSpec, number: int) -> PosedQuestion:
        if number not in self._shared:
            if spec.kind == "ask":
                draft = anscombe_question(number, self._prose.notation)
            elif spec.kind == "answer":
                draft = _free_text_question(spec, number, self._prose)
            else:
                draft = algebra_question(spec, number, self._prose.notation)
            self._shared[number] = pose_question(draft, spec, number, self._prose)
        return self._shared[number]


def _columns(paper: Paper) -> list[str]:
    return [each.column for each in paper.fields]


@contextmanager
def _naming_question(number: int) -> Iterator[None]:
    """Put the question's number before the message of any InputError."""
    try:
        yield
    except InputError as error:
        error.args = (f"question {number}: {error}",)
        raise
    except DataError as error:
        raise InputError(f"question {number}: {error}") from None


def _free_text_question(spec: QuestionSpec, number: int, prose: ProseReader) -> QuestionDraft:
    model_answer = prose.paragraphs(spec.subject)
    field = TextField(column=column_name(number, "answer"), label="answer", model_answer=model_answer)
    marked = [MarkedField(field, ["an answer that makes these points"])]
    return QuestionDraft("In your own words", _FREE_TEXT_POINTS, spec.text, model_answer, marked)


def _with_default_names(problems: ProblemSet, course: Notation) -> ProblemSet:
    """The problem set with a title and, unless its data is a file, with names for its two variables."""
    source = problems.source
    if source.file is None:
        x, y = (text_name(without_indices(course.symbol(role))) for role in ("regressor", "response"))
        source = replace(source, x=source.x or (x,), y=source.y or y)
    is_simple = all(len(source.model_for(spec).x) < 2 for spec in [*problems.questions, QuestionSpec("ask", "")])
    title = problems.title or ("Simple linear regression" if is_simple else "Linear regression")
    return replace(problems, source=source, title=title)
