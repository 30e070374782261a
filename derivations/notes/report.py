"""What checking finds: a verdict for each step, and what was taken for granted."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from derivations.notes.sources.document import Document, Problem
from derivations.notes.sources.places import Edit, Place, Source

Verdict: TypeAlias = Literal["proved", "refuted", "undecided", "unreadable", "given"]
VERDICTS: tuple[Verdict, ...] = ("proved", "refuted", "undecided", "unreadable", "given")


@dataclass(frozen=True)
class Options:
    """What the caller says of a document, before it is read. What is None is inferred from the text."""

    model: str | None = None
    notation: str | None = None
    define: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fact:
    """Something relied on, in words or Unicode maths, and the place that says so. A convention has no place."""

    text: str
    place: Place | None = None
    kind: Literal["definition", "assumption", "hypothesis", "condition"] = "definition"


@dataclass(frozen=True)
class Fix:
    """A repair that the kernel proved. `tex` is the mended step or definition, and `message` says what changed."""

    tex: str
    message: str
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Step:
    """One relation sign, which is at `place`. `text` is LaTeX: the left side, the sign and the right side.

    `code` is a stable name for the kind of outcome, such as false-step, and `reason` says it in a few words.
    `span` is what could not be read, or else the whole step. `help` says what would settle a step that has no fix.
    """

    place: Place
    verdict: Verdict
    text: str
    code: str = ""
    reason: str = ""
    span: Place | None = None
    counterexample: str = ""
    uses: tuple[Fact, ...] = ()
    remarks: tuple[str, ...] = ()
    help: str = ""
    fix: Fix | None = None

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def column(self) -> int:
        return self.place.column


@dataclass(frozen=True)
class Meaning:
    """What a symbol was taken to mean, both in Unicode, and on whose word: a place, or else a convention."""

    symbol: str
    meaning: str
    place: Place | None = None


@dataclass
class Findings:
    """One document's steps, in reading order. `assumed` has what it never states, such as its model."""

    steps: list[Step] = field(default_factory=list)
    assumed: list[Fact] = field(default_factory=list)
    meanings: list[Meaning] = field(default_factory=list)


@dataclass
class FileReport(Findings):
    """The findings that lie in one file. An included file has a report of its own."""

    path: str = ""
    problems: list[Problem] = field(default_factory=list)


@dataclass
class Report:
    """All that one call found."""

    files: list[FileReport]
    documents: list[Document] = field(default_factory=list, repr=False)
    strict: bool = False
    needs_a_proof: bool = True

    @property
    def steps(self) -> list[Step]:
        return [step for file in self.files for step in file.steps]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(step.verdict for step in self.steps)

    @property
    def problems(self) -> list[Problem]:
        return [problem for file in self.files for problem in file.problems]

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {path: source for document in self.documents for path, source in document.sources.items()}

    @property
    def status(self) -> int:
        """The exit status: 2 for bad input, 1 if a step is refuted, 3 if too little was shown, and else 0."""
        counts, problems = self.counts, self.problems
        if any(problem.severity == "error" for problem in problems):
            return 2
        if counts["refuted"]:
            return 1
        is_partial = counts["undecided"] or counts["unreadable"] or any(p.code != "empty-file" for p in problems)
        return 3 if (self.needs_a_proof and not counts["proved"]) or (self.strict and is_partial) else 0
