"""Writing the questions of one paper about one regression."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derivations.document import Block
from derivations.errors import InputError
from derivations.keys.calculation.answers import EarlierWork
from derivations.keys.line.exercise import LISTED_ROWS
from derivations.keys.marks import QuestionDraft
from derivations.keys.problem_set import QuestionSpec
from derivations.keys.regression import output
from derivations.keys.regression.code import Analysis, Combination, JointTest, interval_levels
from derivations.keys.regression.restrictions import Restriction, restrictions_of
from derivations.keys.regression.topics import REGRESSION_TOPICS
from derivations.keys.regression.worked_regression import WorkedRegression

# The usual questions ask for the meaning of at most this many coefficients.
_MOST_INTERPRETED = 6
# The figures of the output that would give away the answer to each question.
_GIVEAWAYS = {
    "anova": ("model",),
    "r-squared": ("r2", "adj_r2"),
    "variance": ("ms", "rmse"),
    "interval": ("low", "high"),
}


def usual_regression_questions(regression: WorkedRegression) -> list[QuestionSpec]:
    """Return the default questions on a regression, for a problem set that lists none.

    They ask for the slopes' meanings, R², a t test, an interval and an F test; of a line through the origin, for its
    slope, errors, test and interval.
    """
    tests = [QuestionSpec("ask", "test"), QuestionSpec("ask", "interval")] if regression.fit.ss_residual else []
    if regression.is_by_hand:
        return [*[QuestionSpec("ask", name) for name in ("slope", "variance", "standard-errors")], *tests]
    places = range(min(regression.fit.df_model, _MOST_INTERPRETED))
    meanings = [QuestionSpec("ask", "interpret", of=(regression.name(place),)) for place in places]
    if tests and regression.fit.df_model > 1:
        tests.append(QuestionSpec("ask", "f-test"))
    return [*meanings, QuestionSpec("ask", "r-squared"), *tests]


class RegressionQuestions:
    """Writes the questions about one regression, in order, and notes what the key's code must reproduce.

    `specs` holds all the questions that will be asked of it, so that the output can leave their answers out.
    """

    def __init__(self, regression: WorkedRegression, specs: Sequence[QuestionSpec]) -> None:
        self.regression = regression
        self._earlier = EarlierWork()
        self._background = _background(regression, specs)
        self._asked: dict[int, QuestionSpec] = {}
        self._commands: list[Combination | JointTest] = []

    def question(self, spec: QuestionSpec, number: int) -> QuestionDraft:
        """Return the question that `spec` describes, numbered `number`, with its solution and rubric.

        Raises InputError if it cannot be asked of this regression.
        """
        regression = self.regression
        if spec.subject not in REGRESSION_TOPICS:
            raise InputError(f"{spec.subject!r} is worked by hand, and needs one plain regressor and an intercept")
        question = REGRESSION_TOPICS[spec.subject](regression, spec)
        if regression.is_by_hand and not self._asked:
            question = replace(question, opening=[*output.origin_working_table(regression), *question.opening])
        self._asked[number] = spec
        self._note_command(spec, number)
        if spec.subject == "blanks":
            draft = question.draft(number, EarlierWork(), ())
            return replace(draft, setup=[output.model_statement(regression), *draft.setup])
        draft = question.draft(number, self._earlier, regression.sheet.graph.quantities, spec.explain)
        return replace(draft, background=self._background)

    def _note_command(self, spec: QuestionSpec, number: int) -> None:
        regression = self.regression
        if spec.subject == "test":
            hypothesis = Restriction({regression.place_named(spec.of): Fraction(1)}, spec.value)
            self._commands.append(Combination(number, hypothesis))
        elif spec.subject == "f-test":
            self._commands.append(JointTest(number, restrictions_of(regression, spec)))
        elif spec.subject == "prediction":
            weights: dict[int | None, Fraction] = {None: Fraction(1)} if regression.model.intercept else {}
            weights |= enumerate(regression.model.point(spec.point(regression.model.inputs)))
            if nonzero := {place: weight for place, weight in weights.items() if weight}:
                self._commands.append(Combination(number, Restriction(nonzero)))

    def analysis(self) -> Analysis:
        """Return the fit and the tests that the key's R, Stata and Python scripts must run for the questions so far."""
        fit = self.regression.fit
        return Analysis(list(self._asked), fit, self._commands, levels=interval_levels(self._asked.values(), fit))


def _background(regression: WorkedRegression, specs: Sequence[QuestionSpec]) -> list[Block]:
    """The model with its data or its output. Students who are asked for the output do not get it."""
    statement = output.model_statement(regression)
    if regression.is_by_hand:
        return [statement, *output.line_data(regression)]
    if any(spec.subject == "output" for spec in specs):
        is_listed = regression.fit.exact and regression.fit.n <= LISTED_ROWS
        return [statement, *output.line_data(regression)] if is_listed else [statement]
    hidden = {figure for spec in specs for figure in _GIVEAWAYS.get(spec.subject, ())}
    if any(spec.subject == "test" and not spec.value for spec in specs):
        hidden |= {"t", "p"}
    if any(spec.subject == "f-test" and not spec.of and not spec.restrictions for spec in specs):
        hidden |= {"f", "f_p"}
    return [statement, *output.output_tables(regression, hidden)]
