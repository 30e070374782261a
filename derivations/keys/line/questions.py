"""Writing the questions of one paper about one fitted line."""

from collections.abc import Iterator

from derivations.document import Block, Heading, Paragraph
from derivations.errors import InputError
from derivations.keys.calculation import answers, inference
from derivations.keys.calculation.question import NumericalQuestion
from derivations.keys.line import description
from derivations.keys.line.exercise import LineExercise
from derivations.keys.line.formulas import QUANTITIES, x_0
from derivations.keys.line.topics import LINE_TOPICS, LineTopic
from derivations.keys.line.worked_line import WorkedLine, work_line
from derivations.keys.marks import QuestionDraft
from derivations.keys.problem_set import QuestionSpec
from derivations.terms.models import beta_0, beta_1, x_bar
from derivations.terms.operators import Op
from derivations.terms.term import equal
from numeric.data.typed_numbers import required


class LineQuestions:
    """Writes a paper's by-hand questions on one simple regression, in order, each with its worked solution.

    A solution does not repeat the working of an earlier one.
    """

    def __init__(self, exercise: LineExercise) -> None:
        self.line = work_line(exercise)
        self._earlier = answers.EarlierWork(set(description.SUMMARY if exercise.is_long else ()))
        self._wrong_methods = self.line.wrong_methods()
        self._has_shown_tables = False

    def obstacle(self, topic: LineTopic) -> str:
        """Return why a topic cannot be asked of this line, or "" if it can."""
        if topic.needs_rows and not self.line.exercise.has_rows:
            return "it needs rows of data, and there are only summary statistics"
        if topic.needs_errors and not self.line.sheet.value("sse"):
            return "the line fits perfectly, so there is no test and no interval"
        return ""

    def usual_questions(self) -> list[QuestionSpec]:
        """Return the default questions, for a problem set that lists none.

        Topics that this data does not allow, or whose answers the sheet already prints, are left out.
        """
        exercise = self.line.exercise
        left_out = {"correlation", "prediction", *self._illustrated_topics()}
        if exercise.is_long or "n0" in exercise.statistics:
            left_out |= {"means", "sums"}
        return [
            QuestionSpec("ask", name)
            for name, topic in LINE_TOPICS.items()
            if name not in left_out and not self.obstacle(topic) and not self._is_given_away(topic)
        ]

    def _is_given_away(self, topic: LineTopic) -> bool:
        return bool(topic.answers) and all(map(self._is_given, topic.answers))

    def _is_given(self, name: str) -> bool:
        """True if the data states this quantity. The total sum of squares is Syy under another name."""
        if name == "sst" and (self.line.exercise.is_long or self._is_given("syy")):
            return True
        return name in self.line.sheet.given

    def is_answered_by_the_sheet(self, subject: str) -> bool:
        """True if the data is too long to list, and the sums printed in its place answer this topic.

        `subject` is the topic's name, such as "means".
        """
        asked = LINE_TOPICS[subject].answers
        return self.line.exercise.is_long and bool(asked) and set(asked) <= set(description.SUMMARY)

    def _illustrated_topics(self) -> list[str]:
        """The topics that the usual key shows without asking. Long data cannot be drawn or checked by hand."""
        return ["plot", "properties", "output"] if self.line.exercise.is_long else ["output"]

    def question(self, spec: QuestionSpec, number: int) -> QuestionDraft:
        """Return the question that `spec` describes, numbered `number`, with its solution and rubric.

        Raises InputError if it cannot be asked of this line.
        """
        topic = LINE_TOPICS[spec.subject]
        if reason := self.obstacle(topic):
            raise InputError(f"{spec.subject!r} cannot be asked: {reason}")
        is_own_test = spec.value or spec.alternative != "two-sided" or spec.level or self._is_about_intercept(spec)
        if spec.subject in ("test", "interval") and is_own_test:
            question = self._inference(spec)
        else:
            question = self._from_topic(topic, spec)
        return question.draft(number, self._earlier, QUANTITIES, spec.explain)

    def _is_about_intercept(self, spec: QuestionSpec) -> bool:
        """True if `of` names the intercept. Raises InputError unless it names that, the slope, or nothing."""
        (regressor,) = self.line.exercise.fit.design.regressors
        named = [text.casefold() for text in spec.of]
        if named in (["intercept"], ["(intercept)"]):
            return True
        if named not in ([], ["slope"], [regressor.casefold()]):
            raise InputError(f"`of` must be 'intercept' or {regressor!r}")
        return False

    def _inference(self, spec: QuestionSpec) -> NumericalQuestion:
        """A test or an interval that is not the usual one for the slope."""
        exercise = self.line.exercise
        name, parameter = ("intercept", beta_0) if self._is_about_intercept(spec) else ("slope", beta_1)
        estimate = inference.Estimate(
            self.line.sheet,
            name,
            f"{name}_se",
            exercise.written(parameter),
            f"the true {name}",
            exercise.fit.df_residual,
        )
        level = spec.level or exercise.fit.level
        if spec.subject == "interval":
            return inference.confidence_interval(estimate, level)
        return inference.t_test(estimate, spec.value, spec.alternative, level)

    def _from_topic(self, topic: LineTopic, spec: QuestionSpec) -> NumericalQuestion:
        line, exercise = self.line, self.line.exercise
        if spec.at is not None:
            (value,) = spec.point(exercise.fit.design.regressors).values()
            line = line.predicting(required(value, "at"))
        comments: list[Block] = [Paragraph(line.filled(topic.meaning(line)))] if topic.meaning else []
        comments += topic.more(line) if topic.more else []
        prompt = topic.prompt
        if topic.needs_errors and exercise.fit.df_residual > inference.LAST_TABULATED_DF:
            prompt += " The critical value is {critical}."
        shows_groups = spec.subject == "slope" and exercise.has_rows and exercise.groups
        return NumericalQuestion(
            topic.title,
            topic.points,
            line.filled(prompt),
            line.sheet,
            [name for name in topic.answers if not self._is_given(name)],
            opening=list(_opening(line, spec)),
            comments=comments,
            criteria=topic.rubric,
            for_method="the formula" if len(topic.answers) == 1 else "",
            wrong_methods=self._wrong_methods,
            also_worked=["difference"] if shows_groups else [],
            room=topic.room,
        )

    def tables_once(self, spec: QuestionSpec) -> list[Block]:
        """Return the working tables of deviations and residuals, to put in the solution to the question `spec`.

        They are returned only once, and after that the list is empty. It is also empty if the data is too long to list
        and this question does not need its rows; a later question can then still get the tables.
        """
        is_needed = not self.line.exercise.is_long or LINE_TOPICS[spec.subject].needs_rows
        if self._has_shown_tables or not is_needed:
            return []
        self._has_shown_tables = True
        tables = [block for block in description.working_tables(self.line) if not isinstance(block, Heading)]
        return [Paragraph("This is the working table."), *tables]

    def illustrations(self) -> Iterator[Block]:
        """Yield the headings and blocks of the appendix that ends a key when the default questions are asked.

        It shows the regression output. If the data is too long to list, the plots and a numerical check of the
        properties of least squares come first, since students are not asked for those.
        """
        for topic in (LINE_TOPICS[name] for name in self._illustrated_topics()):
            yield Heading(topic.title, room=topic.room + 6)
            yield from topic.more(self.line) if topic.more else ()

    def warnings_about_units(self) -> Iterator[str]:
        """Yield a warning for each variable whose scale is so large or small that the key's numbers would be long."""
        exercise = self.line.exercise
        for name, squares in [(exercise.x_name, "sxx"), (exercise.y_name, "syy")]:
            if not 1e-8 < self.line.sheet.value(squares) / exercise.fit.n < 1e12:
                yield f"Column {name!r} gives very long numbers; in other units the key would be easier to read."


def _opening(line: WorkedLine, spec: QuestionSpec) -> Iterator[Block]:
    """What a solution must say before its worked lines."""
    if spec.subject in ("interval", "prediction"):
        yield Paragraph(line.filled("With {df}, Student's critical value {$critical} is {critical}."))
    deviation = line.exercise.written(x_0 - x_bar)
    if spec.at is not None and deviation.op == Op.SYM:
        yield Paragraph(["Here ", equal(deviation, line.exercise.notation.term(x_0 - x_bar)), "."])
