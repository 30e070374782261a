"""Writing the questions of one paper about one fitted line."""

from collections.abc import Iterator, Sequence

from derivations.document import Block, Heading, Paragraph, inlines
from derivations.errors import InputError
from derivations.keys import rounding
from derivations.keys.calculation import answers
from derivations.keys.line import description
from derivations.keys.line.exercise import LineExercise
from derivations.keys.line.formulas import PREDICTION, x_0
from derivations.keys.line.topics import LINE_TOPICS, LineTopic
from derivations.keys.line.worked_line import WorkedLine, work_line
from derivations.keys.marks import QuestionDraft
from derivations.keys.paper import PaperData, PosedQuestion
from derivations.keys.problem_set import ProblemSet, QuestionSpec
from derivations.terms.models import x_bar
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal

# Printed tables of Student's law skip degrees of freedom above this.
_LAST_TABULATED_DF = 30


class LineQuestions:
    """Writes the questions about one line, in order. A solution does not repeat the working of an earlier one."""

    def __init__(self, exercise: LineExercise) -> None:
        self.line = work_line(exercise)
        self._earlier = answers.EarlierWork(set(description.SUMMARY if exercise.is_long else ()))
        self._wrong_methods = self.line.wrong_methods()

    def obstacle(self, topic: LineTopic) -> str:
        """Return why a topic cannot be asked of this line, or "" if it can."""
        if topic.needs_rows and not self.line.exercise.has_rows:
            return "it needs rows of data, and there are only summary statistics"
        if topic.needs_errors and not self.line.sheet.value("sse"):
            return "the line fits perfectly, so there is no test and no interval"
        return ""

    def usual_questions(self) -> list[QuestionSpec]:
        """Return the questions for a problem set that lists none: all that the data allows and does not give away."""
        exercise = self.line.exercise
        left_out = {"correlation", "prediction", *self._illustrations()}
        if exercise.is_long or "n0" in exercise.statistics:
            left_out |= {"means", "sums"}
        return [
            QuestionSpec("ask", name)
            for name, topic in LINE_TOPICS.items()
            if name not in left_out and not self.obstacle(topic) and not self._is_given_away(topic)
        ]

    def _is_given_away(self, topic: LineTopic) -> bool:
        return bool(topic.answers) and all(name in self.line.sheet.given for name in topic.answers)

    def _illustrations(self) -> list[str]:
        """The topics that the usual key shows without asking. Long data cannot be drawn or checked by hand."""
        return ["plot", "properties", "output"] if self.line.exercise.is_long else ["output"]

    def question(self, spec: QuestionSpec, number: int) -> QuestionDraft:
        """Return the next question. Raises InputError if it cannot be asked of this line."""
        topic = LINE_TOPICS[spec.subject]
        if reason := self.obstacle(topic):
            raise InputError(f"{spec.subject!r} cannot be asked: {reason}")
        line = self.line if spec.at is None else self.line.predicting(spec.at)
        asked = [name for name in topic.answers if name not in line.sheet.given]
        working = list(self._working(line, asked, spec))
        comments: list[Block] = [Paragraph(line.filled(topic.meaning(line)))] if topic.meaning else []
        comments += topic.more(line) if topic.more else []
        fields = answers.number_fields(line.sheet, asked, number, self._wrong_methods, self._earlier)
        self._earlier.forget(PREDICTION)
        marked = answers.marked_numbers(fields, "the formula" if len(topic.answers) == 1 else "")
        criteria = topic.rubric or (() if fields else ("the answer",))
        marked += answers.marked_text(number, "explanation" if topic.answers else "answer", comments, criteria)
        prompt = topic.prompt
        if topic.needs_errors and line.exercise.fit.df_residual > _LAST_TABULATED_DF:
            prompt += " The critical value is {critical}."
        mistakes = answers.mistakes_in_words(fields, self._wrong_methods, line.sheet.places)
        return QuestionDraft(
            topic.title,
            topic.points,
            line.filled(prompt),
            [*working, *comments],
            marked,
            mistakes=mistakes,
            room=topic.room,
        )

    def _working(self, line: WorkedLine, asked: Sequence[str], spec: QuestionSpec) -> Iterator[Block]:
        exercise, wanted = line.exercise, list(asked)
        if spec.subject == "slope" and exercise.has_rows and exercise.groups:
            wanted.append("difference")
        steps = answers.steps_to_show(line.sheet, wanted, self._earlier)
        if any("critical" in line.sheet.graph.inputs(step) for step in steps):
            yield Paragraph(line.filled("With {df}, Student's critical value {$critical} is {critical}."))
        deviation = exercise.written(x_0 - x_bar)
        if spec.at is not None and deviation.op == Op.SYM:
            yield Paragraph(["Here ", equal(deviation, exercise.notation.term(x_0 - x_bar)), "."])
        yield from answers.working(line.sheet, steps)

    def paper_data(self, problems: ProblemSet, questions: Sequence[PosedQuestion]) -> PaperData:
        """Return what a paper with these questions says about the data."""
        line, exercise = self.line, self.line.exercise
        formulas = [part for question in questions for part in inlines(question.prompt) if isinstance(part, Term)]
        used = {part for formula in formulas for part in formula.walk()}
        rule = f"Show your working, and {rounding.rule(line.sheet.decimals)}."
        x, y = exercise.fit.columns or ((), ())
        return PaperData(
            description=[Heading("The data"), *description.data_description(line, problems.source.file)],
            directions=[Paragraph([*description.definitions_of_symbols(exercise.notation, used), rule])],
            working=list(description.working_tables(line)),
            appendix=[] if problems.questions else list(self._appendix()),
            decimals=line.sheet.decimals,
            x=x,
            y=y,
            names=(exercise.x_name, exercise.y_name),
            warnings=[*exercise.fit.notes, *self._warnings_about_units()],
        )

    def _appendix(self) -> Iterator[Block]:
        for topic in (LINE_TOPICS[name] for name in self._illustrations()):
            yield Heading(topic.title, room=topic.room + 6)
            yield from topic.more(self.line) if topic.more else ()

    def _warnings_about_units(self) -> Iterator[str]:
        exercise = self.line.exercise
        for name, squares in [(exercise.x_name, "sxx"), (exercise.y_name, "syy")]:
            if not 1e-8 < self.line.sheet.value(squares) / exercise.fit.n < 1e12:
                yield f"Column {name!r} gives very long numbers; in other units the key would be easier to read."
