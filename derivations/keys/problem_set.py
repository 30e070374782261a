"""A problem set as the instructor describes it: its data, its questions and its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from derivations.errors import InputError
from derivations.keys.variants import DataRanges


@dataclass(frozen=True)
class QuestionSpec:
    """The instructor's description of one question: a `[[question]]` table of a problem set's TOML file.

    `kind` is "ask" for a numerical question, "prove" for a named result, "claim" for a relation or expression,
    "estimator" for an estimator's properties, or "answer" for free text. `subject` is that key's value, such as "slope"
    in ask = "slope". The other fields are options, such as points and wording, which docs/keys.md explains.
    """

    kind: str
    subject: str
    points: Fraction | None = None
    title: str = ""
    text: str = ""
    rubric: tuple[str, ...] = ()
    # False if only the numbers earn points.
    explain: bool = True

    # For `ask`: the model, where it is not that of the problem set.
    y: str = ""
    x: tuple[str, ...] = ()
    intercept: bool | None = None
    robust: bool | None = None
    by_hand: bool | None = None
    # The coefficients that the question is about, and what it asks of them.
    of: tuple[str, ...] = ()
    value: Fraction = Fraction(0)
    alternative: str = "two-sided"
    level: float | None = None
    restrictions: tuple[str, ...] = ()
    # The point of a prediction or an effect: its values by column, or in the order of the columns.
    at: Mapping[str, str] | tuple[str, ...] | None = None
    # The column that holds the groups of an analysis of variance.
    by: str = ""
    blanks: tuple[str, ...] = ()

    # For proofs and formulas.
    given: tuple[str, ...] = ()
    model: str = "simple"
    target: str | None = None
    # Whether the sheet offers the earlier results that a proof uses.
    lemmas: bool = True
    # Which of an estimator's properties are asked for.
    find: tuple[str, ...] = ()
    # The symbols that a formula may use, in LaTeX.
    in_terms_of: tuple[str, ...] = ()

    @property
    def needs_data(self) -> bool:
        """True if the answer depends on the problem set's data."""
        return self.kind == "ask" and self.subject != "anscombe"

    def point(self, columns: Sequence[str]) -> dict[str, str]:
        """Return the point at which a prediction or an effect is asked (the question's `at`), as a value by column.

        Raises InputError unless `at` gives exactly these columns.
        """
        if isinstance(self.at, Mapping):
            given = {name.casefold(): value for name, value in self.at.items()}
            if given.keys() == {column.casefold() for column in columns}:
                return {column: self.at.get(column, given[column.casefold()]) for column in columns}
        elif self.at and len(self.at) == len(columns):
            return dict(zip(columns, self.at, strict=True))
        raise InputError(f"the point needs one value for each of {', '.join(map(repr, columns))}, and for no other")


@dataclass(frozen=True)
class ModelSpec:
    """A regression as the instructor describes it. The response and each regressor is a column or a formula."""

    y: str
    x: tuple[str, ...]
    intercept: bool = True
    robust: bool = False


@dataclass(frozen=True)
class DataSource:
    """Where the data comes from: a file, summary statistics, or else the ranges within which a seed makes some."""

    file: Path | None = None
    summary: Mapping[str, Any] | None = None
    ranges: DataRanges = field(default_factory=DataRanges)
    # The model of every question that names none.
    x: tuple[str, ...] = ()
    y: str = ""
    intercept: bool = True
    robust: bool = False
    by_hand: bool = True
    # How many of the file's rows each student gets, if not all.
    sample: int | None = None
    # The names to use in sentences, if they are not the columns' own, and each column's unit.
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    x_label: str = ""
    y_label: str = ""
    sheet: str | None = None
    decimal: str | None = None

    def model_for(self, spec: QuestionSpec) -> ModelSpec:
        """Return the regression that a question is about: this source's y and x, unless the question has its own.

        For a one-way analysis of variance it is the regression on dummies for the groups.
        """
        if spec.by:
            return ModelSpec(spec.y or self.y, (f"C(`{spec.by}`)",))
        intercept = self.intercept if spec.intercept is None else spec.intercept
        robust = self.robust if spec.robust is None else spec.robust
        return ModelSpec(spec.y or self.y, spec.x or self.x, intercept, robust)


@dataclass(frozen=True)
class ProblemSet:
    """A homework as the instructor's TOML file describes it: the data's source, the questions and the settings.

    If it lists no questions, a default set of numerical ones is asked.
    """

    source: DataSource = field(default_factory=DataSource)
    questions: tuple[QuestionSpec, ...] = ()
    # With no title, the papers get one that suits the model.
    title: str = ""
    course: str = ""
    instructions: str = ""
    notation: str = "default"
    level: float = 0.95
    # The fewest decimals that students must keep.
    decimals: int = 3
    seed: int | None = None
