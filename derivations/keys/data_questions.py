"""The questions of one paper that need data: each goes to the model that it is about, by hand or from output."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from derivations.document import Block, Heading, Paragraph, Table, Text, inlines
from derivations.errors import InputError
from derivations.keys import rounding
from derivations.keys.calculation.answers import EarlierWork
from derivations.keys.fields import FormulaField, ProofField
from derivations.keys.interpretation import ColumnWords, Interpreter, named_logarithms
from derivations.keys.line import description
from derivations.keys.line.exercise import LISTED_ROWS, LineExercise
from derivations.keys.line.questions import LineQuestions
from derivations.keys.line.topics import LINE_TOPICS
from derivations.keys.marks import QuestionDraft
from derivations.keys.paper import DataFile, PaperData, PosedQuestion
from derivations.keys.phrases import plural
from derivations.keys.problem_set import ModelSpec, ProblemSet, QuestionSpec
from derivations.keys.regression.code import Analysis, code_appendix, interval_levels
from derivations.keys.regression.one_way import one_way_anova
from derivations.keys.regression.questions import RegressionQuestions, usual_regression_questions
from derivations.keys.regression.symbols import RegressionSymbols
from derivations.keys.regression.topics import REGRESSION_TOPICS
from derivations.keys.regression.worked_regression import (
    WorkedRegression,
    regression_from_output,
    regression_through_origin,
)
from derivations.keys.student_data import StudentData
from derivations.terms.notation import Notation
from derivations.terms.term import Term
from numeric.data.typed_numbers import required
from numeric.fitting.result import Fit

# What is worked by hand for a line through the origin. Any other question on it uses its output.
_ORIGIN_TOPICS = ("slope", "anova", "r-squared", "variance", "standard-errors", "test", "interval", "prediction")
# A fit in floating point that leaves less than this share of the variation is perfect.
_NOISE_SHARE = 1e-22


class DataQuestions:
    """Writes the numerical questions of one student's paper, in order, and then the paper's description of the data."""

    def __init__(self, problems: ProblemSet, notation: Notation, data: StudentData) -> None:
        self._problems, self._notation, self._data = problems, notation, data
        self._symbols = RegressionSymbols(notation)
        self._main = problems.source.model_for(QuestionSpec("ask", ""))
        self._words = _column_words(problems, data)
        self._fits: dict[ModelSpec, Fit] = {}
        self._lines: dict[ModelSpec, LineQuestions] = {}
        # By model, and by whether it is a line through the origin that is worked by hand.
        self._regressions: dict[tuple[ModelSpec, bool], RegressionQuestions] = {}
        self._one_way: list[Analysis] = []
        # The questions on each line, by number.
        self._line_specs: dict[LineQuestions, dict[int, QuestionSpec]] = {}
        self._decimals = problems.decimals
        self._warnings: list[str] = []

    def usual_questions(self) -> list[QuestionSpec]:
        """Return the default numerical questions, which are asked when the problem set lists none of its own."""
        slope = QuestionSpec("ask", "slope")
        if self._is_line(slope):
            return self._line(self._main).usual_questions()
        return usual_regression_questions(self._worked_regression(self._main, self._is_origin(slope)))

    def question(self, spec: QuestionSpec, number: int, specs: Sequence[QuestionSpec]) -> QuestionDraft:
        """Return the draft of question `number`, which `spec` describes. `specs` holds all the paper's questions."""
        model = self._problems.source.model_for(spec)
        if spec.subject == "one-way-anova":
            return self._one_way_question(spec, number)
        if self._is_line(spec):
            return self._line_question(spec, number)
        key = (model, self._is_origin(spec))
        if key not in self._regressions:
            own = [each for each in specs if each.needs_data and self._regression_key(each) == key]
            subjects = {each.subject for each in own}
            self._regressions[key] = RegressionQuestions(self._worked_regression(*key, subjects), own)
            if "blanks" in subjects and len(subjects) > 1:
                self._warnings.append("Another question shows the output that fills the blanks; use another model.")
        return self._regressions[key].question(spec, number)

    def _regression_key(self, spec: QuestionSpec) -> tuple[ModelSpec, bool] | None:
        is_other = spec.subject == "one-way-anova" or self._is_line(spec)
        return None if is_other else (self._problems.source.model_for(spec), self._is_origin(spec))

    def _is_by_hand(self, spec: QuestionSpec) -> bool:
        """True if a question is about one plain regressor, and needs no figure that only a program can give."""
        source = self._problems.source
        model = source.model_for(spec)
        is_wanted = source.by_hand if spec.by_hand is None else spec.by_hand
        needs_program = spec.subject in REGRESSION_TOPICS and (model.robust or not is_wanted)
        return self._data.is_one_plain_regressor(model) and not needs_program

    def _is_line(self, spec: QuestionSpec) -> bool:
        has_intercept = self._problems.source.model_for(spec).intercept
        return self._is_by_hand(spec) and has_intercept and spec.subject in LINE_TOPICS

    def _is_origin(self, spec: QuestionSpec) -> bool:
        has_intercept = self._problems.source.model_for(spec).intercept
        return self._is_by_hand(spec) and not has_intercept and spec.subject in _ORIGIN_TOPICS

    def _fit(self, model: ModelSpec) -> Fit:
        if model not in self._fits:
            self._fits[model] = fit = self._data.fit(model)
            if not fit.ss_total:
                raise InputError(f"column {fit.design.response!r} is constant, so there is nothing to explain")
        return self._fits[model]

    def _worked_regression(self, model: ModelSpec, by_hand: bool, subjects: Collection[str] = ()) -> WorkedRegression:
        fit = self._fit(model)
        if not fit.exact and fit.ss_residual < _NOISE_SHARE * fit.ss_total:
            raise InputError("the model fits perfectly, so its standard errors would be only rounding")
        arguments = fit, fit.model, self._symbols, self._words, self._problems.decimals
        if by_hand and fit.exact:
            regression = regression_through_origin(*arguments, only_slope=set(subjects) == {"slope"})
        else:
            regression = regression_from_output(*arguments)
        self._decimals = max(self._decimals, regression.sheet.decimals)
        return regression

    def _line(self, model: ModelSpec) -> LineQuestions:
        model = replace(model, robust=False)
        if model not in self._lines:
            fit, summary = self._fit(model), self._problems.source.summary or {}
            x_name, y_name = map(self._words.name, fit.design.columns)
            statistics = {name: required(value, name) for name, value in summary.items()}
            exercise = LineExercise(
                fit, self._notation, x_name, y_name, self._problems.decimals, statistics, self._slope_meaning(fit)
            )
            self._lines[model] = line = LineQuestions(exercise)
            self._decimals = max(self._decimals, line.line.sheet.decimals)
        return self._lines[model]

    def _slope_meaning(self, fit: Fit) -> str:
        """What a line's slope means if its variables have units or are named as logarithms, or else nothing."""
        model = fit.model if self._problems.source.file else named_logarithms(fit.model)
        if model == fit.model and self._words.units.keys().isdisjoint(fit.design.columns):
            return ""
        return Interpreter(fit, model, self._words).of_slope(0)

    def _main_line(self) -> LineQuestions | None:
        """The line that the paper describes at its top, if it has one."""
        return self._lines.get(replace(self._main, robust=False))

    def _line_question(self, spec: QuestionSpec, number: int) -> QuestionDraft:
        """A line other than the problem set's own is described with its questions, and has its tables in a solution."""
        questions = self._line(self._problems.source.model_for(spec))
        draft = questions.question(spec, number)
        self._line_specs.setdefault(questions, {})[number] = spec
        if questions.is_answered_by_the_sheet(spec.subject):
            self._warnings.append(f"The sheet prints the answers to question {number}, since the data is long.")
        if questions is self._main_line():
            return draft
        background = list(description.data_description(questions.line, self._file_name()))
        return replace(draft, background=background, solution=[*questions.tables_once(spec), *draft.solution])

    def _one_way_question(self, spec: QuestionSpec, number: int) -> QuestionDraft:
        model = self._problems.source.model_for(spec)
        fit = self._fit(model)
        question = one_way_anova(fit, self._symbols, self._problems.decimals, spec.level or fit.level)
        self._decimals = max(self._decimals, question.sheet.decimals)
        self._one_way.append(Analysis([number], fit, groups=fit.model.inputs[0]))
        return question.draft(number, EarlierWork(), (), spec.explain)

    def _file_name(self) -> str:
        return self._data.handout.file_name if self._data.handout else ""

    def paper_data(self, questions: Sequence[PosedQuestion]) -> PaperData:
        """Return the `PaperData` for a paper with these questions: what it says of its data outside the questions.

        That is the data's description, the rule for rounding, the key's working tables and appendix of code, any file
        to hand out, and warnings for the instructor. Call it after the last question is written.
        """
        main, dataset = self._main_line(), self._data.dataset
        blocks, file = self._description()
        rule = f"Show your working, and {rounding.rule(self._decimals)}. {rounding.final_rule(self._problems.decimals)}"
        definitions = description.definitions_of_symbols(self._notation, _symbols_in(questions) if self._lines else ())
        first_fit = next(iter(self._fits.values()))
        is_listed = dataset is not None and first_fit.df_model == 1 and first_fit.exact and first_fit.n <= LISTED_ROWS
        x, y = first_fit.columns if is_listed and len(self._fits) == 1 else ((), ())
        columns = list(dataset.columns if dataset else first_fit.design.columns)
        return PaperData(
            description=[Heading("The data"), *blocks] if blocks else [],
            directions=[Paragraph([*definitions, rule])],
            working=list(description.working_tables(main.line)) if main else [],
            appendix=[*(main.illustrations() if main and not self._problems.questions else ()), *self._code()],
            decimals=self._decimals,
            x=x,
            y=y,
            file=file,
            names=list(map(self._words.name, columns)),
            warnings=list(self._all_warnings(columns)),
        )

    def _description(self) -> tuple[list[Block], DataFile | None]:
        """What the top of the paper says about the data, and the file that must be handed out with it."""
        main, source, handout = self._main_line(), self._problems.source, self._data.handout
        if main and len(self._fits) == 1 and not self._regressions:
            # The line's own description is enough. It lists short data, and no code needs a tidy file.
            if handout and source.sample and main.line.exercise.is_long:
                return list(description.data_description(main.line, handout.file_name)), handout.file
            return list(description.data_description(main.line, source.file.name if source.file else "")), None
        blocks = list(self._file_description())
        if main:
            blocks += description.data_description(main.line, self._file_name())
        return blocks, handout.file if handout else None

    def _file_description(self) -> Iterator[Block]:
        dataset, handout = self._data.dataset, self._data.handout
        if dataset is None or handout is None:
            return
        whose = "the sample to use" if self._problems.source.sample else "the data"
        yield Paragraph(f"The file {handout.file_name} holds {whose}, which has {len(dataset.rows):,} rows.")
        rows: list[list[Text]] = []
        for column, name in handout.names.items():
            unit = self._words.units.get(column)
            meaning = self._words.name(column) + (f", in {plural(unit)}" if unit else "")
            if meaning != name:
                rows.append([name, meaning])
        if rows:
            yield Table(["Column", "Meaning"], rows, align="ll")
        if changed := [f"“{old}” is written “{new}”" for old, new in handout.labels.items() if old != new]:
            yield Paragraph(f"In the file, {'; '.join(changed)}.")

    def _all_warnings(self, columns: Sequence[str]) -> Iterator[str]:
        if self._data.dataset and (file := self._problems.source.file):
            yield from (f"{file}: {note}" for note in self._data.dataset.notes)
        for line in self._lines.values():
            yield from line.warnings_about_units()
        for column in {**self._words.labels, **self._words.units}:
            if column not in columns:
                yield f"There is a label or a unit for {column!r}, but no question uses such a column."
        yield from self._warnings

    def _code(self) -> list[Block]:
        """The scripts for every model of the paper, or none if all its regressions are worked by hand."""
        regressions = self._regressions.values()
        if not self._data.handout or not (self._one_way or any(not each.regression.is_by_hand for each in regressions)):
            return []
        analyses = [*[each.analysis() for each in regressions], *self._one_way]
        for questions, specs in self._line_specs.items():
            fit = questions.line.exercise.fit
            analyses.append(Analysis(list(specs), fit, levels=interval_levels(specs.values(), fit)))
        return code_appendix(analyses, self._data.handout)


def _column_words(problems: ProblemSet, data: StudentData) -> ColumnWords:
    """The instructor's labels and units, keyed by the columns' names as the data has them."""
    source = problems.source
    columns = list(data.dataset.columns) if data.dataset else [*source.x, source.y]

    def column_for(text: str) -> str:
        if data.dataset and text in data.dataset.variables:
            return data.dataset.variables[text][-1].factors[0].column
        return next((column for column in columns if column.casefold() == text.casefold()), text)

    labels = {column_for(text): label for text, label in source.labels.items()}
    for text, label in [(source.x[0] if source.x else "", source.x_label), (source.y, source.y_label)]:
        if label:
            labels[column_for(text)] = label
    return ColumnWords(labels, {column_for(text): unit for text, unit in source.units.items()})


def _symbols_in(questions: Sequence[PosedQuestion]) -> set[Term]:
    """The terms in the questions' prompts. A proof or a formula defines its own symbols, so it is passed over."""
    others = [each for each in questions if not any(isinstance(one, FormulaField | ProofField) for one in each.fields)]
    formulas = [part for question in others for part in inlines(question.prompt) if isinstance(part, Term)]
    return {part for formula in formulas for part in formula.walk()}
