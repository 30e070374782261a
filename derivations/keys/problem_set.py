"""A problem set as the instructor describes it: its data, its questions and its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from derivations.keys.variants import DataRanges


@dataclass(frozen=True)
class QuestionSpec:
    """One `[[question]]` of a problem set. docs/keys.md explains each field.

    `kind` is the key that introduces it, such as "ask" or "claim", and `subject` is that key's value.
    """

    kind: str
    subject: str
    points: Fraction | None = None
    title: str = ""
    text: str = ""
    rubric: tuple[str, ...] = ()
    # The regressor's value, for a prediction.
    at: Fraction | None = None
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


@dataclass(frozen=True)
class DataSource:
    """Where the data comes from: a file, summary statistics, or else the ranges within which a seed makes some."""

    file: Path | None = None
    summary: Mapping[str, Any] | None = None
    ranges: DataRanges = field(default_factory=DataRanges)
    x: str = ""
    y: str = ""
    # The names to use in sentences, if they are not the columns' own.
    x_label: str = ""
    y_label: str = ""
    sheet: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class ProblemSet:
    """A whole homework. If it lists no questions, the usual numerical ones are asked."""

    source: DataSource = field(default_factory=DataSource)
    questions: tuple[QuestionSpec, ...] = ()
    title: str = "Simple linear regression"
    course: str = ""
    instructions: str = ""
    notation: str = "default"
    level: float = 0.95
    # The fewest decimals that students must keep.
    decimals: int = 3
    seed: int | None = None
