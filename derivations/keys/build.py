"""Setting the papers of a problem set: one for the class, or one for each student."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat

from derivations.errors import InputError
from derivations.keys.algebra import algebra_question
from derivations.keys.fields import TextField, column_name
from derivations.keys.line.anscombe import anscombe_question
from derivations.keys.line.exercise import LineExercise
from derivations.keys.line.questions import LineQuestions
from derivations.keys.marks import MarkedField, QuestionDraft, pose
from derivations.keys.paper import Paper, PaperData, PosedQuestion
from derivations.keys.problem_set import ProblemSet, QuestionSpec
from derivations.keys.prose import ProseReader
from derivations.keys.roster import Student, numbered_students
from derivations.keys.variants import samples_for
from derivations.terms.notation import Notation, notation
from derivations.terms.printing.names import text_name, without_indices
from numeric import fit, fit_file
from numeric.data.typed_numbers import required
from numeric.fitting.summaries import fit_statistics

_FREE_TEXT_POINTS = 2


def set_papers(
    problems: ProblemSet, students: Sequence[Student] | None = None, more: Sequence[QuestionSpec] = ()
) -> list[Paper]:
    """Return a paper for each student, or one for the whole class if `students` is None.

    The `more` questions follow the problem set's own. Every paper has the same answer fields in the same order.
    Raises InputError, naming the question, if one cannot be asked; that is an UnprovedError if a claim is not proved.
    """
    setter = _PaperSetter(problems, more)
    needs_data = not problems.questions or any(spec.needs_data for spec in [*problems.questions, *more])
    exercises = _exercises(problems, setter.prose.notation, students) if needs_data else repeat(None)
    readers: Sequence[Student | None] = students or [None]
    return [setter.paper(student, exercise) for student, exercise in zip(readers, exercises, strict=False)]


class _PaperSetter:
    """Sets the papers of one problem set. A question that needs no data is written once, for all of them."""

    def __init__(self, problems: ProblemSet, more: Sequence[QuestionSpec]) -> None:
        self._problems, self._more = problems, more
        self.prose = ProseReader(notation(problems.notation))
        self._shared: dict[int, PosedQuestion] = {}

    def paper(self, student: Student | None, exercise: LineExercise | None) -> Paper:
        problems = self._problems
        line = LineQuestions(exercise) if exercise else None
        usual = line.usual_questions() if line and not problems.questions else []
        questions = []
        for number, spec in enumerate([*problems.questions, *usual, *self._more], 1):
            with _naming_question(number):
                if line and spec.needs_data:
                    questions.append(pose(line.question(spec, number), spec, number, self.prose))
                else:
                    questions.append(self._question_without_data(spec, number))
        data = line.paper_data(problems, questions) if line else PaperData()
        return Paper(problems, student, self.prose.paragraphs(problems.instructions), data, questions)

    def _question_without_data(self, spec: QuestionSpec, number: int) -> PosedQuestion:
        if number not in self._shared:
            if spec.kind == "ask":
                draft = anscombe_question(number, self.prose.notation)
            elif spec.kind == "answer":
                draft = _free_text_question(spec, number, self.prose)
            else:
                draft = algebra_question(spec, number, self.prose.notation)
            self._shared[number] = pose(draft, spec, number, self.prose)
        return self._shared[number]


@contextmanager
def _naming_question(number: int) -> Iterator[None]:
    """Put the question's number before the message of any InputError."""
    try:
        yield
    except InputError as error:
        error.args = (f"question {number}: {error}",)
        raise


def _free_text_question(spec: QuestionSpec, number: int, prose: ProseReader) -> QuestionDraft:
    model_answer = prose.paragraphs(spec.subject)
    field = TextField(column=column_name(number, "answer"), label="answer", model_answer=model_answer)
    marked = [MarkedField(field, ["an answer that makes these points"])]
    return QuestionDraft("In your own words", _FREE_TEXT_POINTS, spec.text, model_answer, marked)


def _exercises(problems: ProblemSet, course: Notation, students: Sequence[Student] | None) -> Iterator[LineExercise]:
    source, level = problems.source, problems.level
    x = source.x or text_name(without_indices(course.symbol("regressor")))
    y = source.y or text_name(without_indices(course.symbol("response")))
    x_name, y_name = source.x_label or x, source.y_label or y
    if students is not None and (source.file or source.summary is not None):
        raise InputError("variants make their own data from the seed; leave out the data file or the summary")
    if source.file:
        found = fit_file(source.file, y, x, level=level, sheet=source.sheet, decimal=source.decimal)
        x_name, y_name = source.x_label or found.design.regressors[0], source.y_label or found.design.response
        yield LineExercise(found, course, x_name, y_name, problems.decimals)
    elif source.summary is not None:
        found = fit_statistics(source.summary, x, y, level)
        statistics = {name: required(value, name) for name, value in source.summary.items()}
        yield LineExercise(found, course, x_name, y_name, problems.decimals, statistics)
    elif problems.seed is None:
        raise InputError("there is no data: give a data file, summary statistics, or --seed to make some")
    else:
        for xs, ys in samples_for(students or numbered_students(1), source.ranges, problems.seed):
            yield LineExercise(fit(xs, ys, level=level), course, x_name, y_name, problems.decimals)
