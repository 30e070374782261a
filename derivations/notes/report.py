"""What checking finds: a verdict for each step, and what was taken for granted."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from derivations.notes.sources.document import FileProblem, NotesDocument
from derivations.notes.sources.places import FileEdit, FilePlace, SourceFile

Verdict: TypeAlias = Literal["proved", "refuted", "undecided", "unreadable", "given"]
VERDICTS: tuple[Verdict, ...] = ("proved", "refuted", "undecided", "unreadable", "given")
Outcome: TypeAlias = Literal["proved", "conditional", "error", "warning", "given", "not-checked"]

# The codes that change what a verdict means.
CONDITIONAL, SUSPECT, INTERNAL_ERROR = "conditional", "suspect", "internal-error"
SKIPPED, WRONG_ON_PURPOSE, BASELINE = "skipped", "wrong-on-purpose", "baseline"
_BY_CODE: dict[str, Outcome] = {CONDITIONAL: "conditional", SUSPECT: "warning", SKIPPED: "not-checked"}
_BY_VERDICT: dict[Verdict, Outcome] = {"proved": "proved", "refuted": "error", "given": "given"}
# What lays a formula out, or numbers it.
_LAYOUT = re.compile(
    r"\\(?:label|tag\*?|eqref)\s*\{[^{}]*\}|\(\\#[\w:-]+\)|\\(?:nonumber|notag|pause|qedhere|displaystyle)(?![a-zA-Z])"
)
_ALIGNMENT = re.compile(r"\\\\(?:\[[^\]]*\])?|\\cr(?![a-zA-Z])|(\\.)|&")


def without_layout(tex: str) -> str:
    r"""Return a step's LaTeX with a space for each label, tag, line break and alignment mark of its display.

    If the step has a \begin or a \substack, as a matrix does, all its line breaks and & marks are kept.
    """
    bare = _LAYOUT.sub(" ", tex)
    has_rows = r"\begin" in bare or r"\substack" in bare
    return bare if has_rows else _ALIGNMENT.sub(lambda found: found[1] or " ", bare)


@dataclass(frozen=True)
class CheckOptions:
    """The model, notation, definitions and assumptions that the user gives for checking a document.

    A model or notation that is None is inferred from the text.
    """

    model: str | None = None
    notation: str | None = None
    define: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReportedFact:
    """A definition, assumption or condition that a step's verdict relied on, as the report shows it.

    `text` is words or Unicode maths, and `place` is where the notes say it, if they do. `source` is "stated" if the
    text or a setting says it, "convention" if it is the notation's one usual meaning, and "guess" if it is customary
    but the text does not say it.
    """

    text: str
    place: FilePlace | None = None
    kind: Literal["definition", "assumption", "hypothesis", "condition"] = "definition"
    source: Literal["stated", "convention", "guess"] = "stated"


@dataclass(frozen=True)
class Fix:
    """A suggested correction that makes a false step provable.

    `tex` is the corrected step or definition, `message` says what changed, and `edits` make the change in the file.
    """

    tex: str
    message: str
    edits: tuple[FileEdit, ...] = ()


@dataclass(frozen=True)
class CheckedStep:
    """The result of checking one step of the notes, such as a = b. `place` is its relation sign, and `text` its LaTeX.

    `code` is a stable name for the kind of outcome, such as false-step, and `reason` says it in a few words. `span` is
    what could not be read, or else the whole step. `help` says what else would settle it. `uses` has the facts that its
    proof or counterexample used.
    """

    place: FilePlace
    verdict: Verdict
    text: str
    code: str = ""
    reason: str = ""
    span: FilePlace | None = None
    counterexample: str = ""
    uses: tuple[ReportedFact, ...] = ()
    remarks: tuple[str, ...] = ()
    help: str = ""
    fix: Fix | None = None

    @property
    def outcome(self) -> Outcome:
        """How the step is reported: one of the six words below, worked out from its `verdict` and its `code`.

        | outcome | verdict (and code) | the step |
        |---|---|---|
        | proved | proved | holds on what the text states |
        | conditional | undecided (conditional) | holds if its `guesses` do |
        | error | refuted | is false, and its meaning is certain |
        | warning | undecided (suspect) | is false under its likely meaning |
        | given | given | is a definition or an assumption, is wrong on purpose, or is in the baseline |
        | not-checked | undecided, unreadable, given (skipped) | is none of these, for the `reason` given |

        The baseline is the user's file of known findings, which are not to fail the run.
        """
        return _BY_CODE.get(self.code) or _BY_VERDICT.get(self.verdict, "not-checked")

    @property
    def guesses(self) -> tuple[ReportedFact, ...]:
        """The facts in `uses` that betahat guessed: definitions and assumptions that the notes do not state.

        A standard convention, such as the meaning of x̄, is not a guess and is left out.
        """
        return tuple(fact for fact in self.uses if fact.source == "guess")

    @property
    def is_open(self) -> bool:
        """True if the step's outcome is conditional, a warning or not checked, unless the author asked to skip it.

        Such a step fails a strict run. An error is not open.
        """
        return self.verdict in ("undecided", "unreadable")

    @property
    def line(self) -> int:
        """The line of the relation sign, from 1."""
        return self.place.line

    @property
    def column(self) -> int:
        """The column of the relation sign, from 1."""
        return self.place.column


@dataclass(frozen=True)
class SymbolMeaning:
    """A report's entry that says what a symbol of the notes was taken to stand for.

    `symbol` and `meaning` are both Unicode text. `place` is where the notes define the symbol, or None if they do not,
    as when its meaning is a convention.
    """

    symbol: str
    meaning: str
    place: FilePlace | None = None


@dataclass
class Findings:
    """The results of checking one document.

    `steps` has the result for each step, in reading order. `assumed` has the assumptions, stated or not, that its
    proofs used. `meanings` says what its symbols were taken to mean.
    """

    steps: list[CheckedStep] = field(default_factory=list)
    assumed: list[ReportedFact] = field(default_factory=list)
    meanings: list[SymbolMeaning] = field(default_factory=list)


@dataclass
class FileReport(Findings):
    """The results of a check for the one file at `path`: its steps, assumptions and meanings of symbols.

    `problems` has the faults in reading the file, such as a missing include. An included file has a report of its own.
    """

    path: str = ""
    problems: list[FileProblem] = field(default_factory=list)


@dataclass(repr=False)
class Report:
    """All that one call of `check` found, file by file. It prints as a line for each step and each problem.

    With `strict`, conditional steps, warnings and unchecked steps fail the run too. With `needs_a_proof`, a run fails
    if it confirms no step.
    """

    files: list[FileReport]
    documents: list[NotesDocument] = field(default_factory=list)
    strict: bool = False
    needs_a_proof: bool = True

    def __repr__(self) -> str:
        lines = [f"{step.place}: {step.outcome}: {' '.join(step.text.split())}" for step in self.steps]
        lines += [f"{problem.place}: {problem.severity}: {problem.message}" for problem in self.problems]
        return "\n".join(lines) or "no steps"

    @property
    def steps(self) -> list[CheckedStep]:
        """The steps of all the files, in order."""
        return [step for file in self.files for step in file.steps]

    @property
    def counts(self) -> Counter[Verdict]:
        """How many steps have each verdict."""
        return Counter(step.verdict for step in self.steps)

    @property
    def outcomes(self) -> Counter[Outcome]:
        """How many steps have each outcome."""
        return Counter(step.outcome for step in self.steps)

    @property
    def problems(self) -> list[FileProblem]:
        """The problems with whole files, such as a missing include."""
        return [problem for file in self.files for problem in file.problems]

    @cached_property
    def sources(self) -> dict[str, SourceFile]:
        """The text of each file that was read, by path."""
        return {path: source for document in self.documents for path, source in document.sources.items()}

    def fails(self, finding: CheckedStep | FileProblem) -> bool:
        """True if this step, or this problem with a file, is enough to make the check fail.

        A refuted step, a file's error and an internal error always are. In a strict run, so is an undecided or
        unreadable step, and any warning about a file except that it is empty.
        """
        if finding.code == INTERNAL_ERROR:
            return True
        if isinstance(finding, CheckedStep):
            return finding.outcome == "error" or (self.strict and finding.is_open)
        return finding.severity == "error" or (self.strict and finding.code != "empty-file")

    @property
    def failures(self) -> list[CheckedStep | FileProblem]:
        """The steps and problems that make the run fail."""
        findings: list[CheckedStep | FileProblem] = [*self.steps, *self.problems]
        return list(filter(self.fails, findings))

    @property
    def lacks_a_proof(self) -> bool:
        """True if the run must confirm at least one step (`needs_a_proof`), and none is proved or conditional.

        A step in the baseline counts as confirmed.
        """
        holds = (step.outcome in ("proved", "conditional") or step.code == BASELINE for step in self.steps)
        return self.needs_a_proof and not any(holds)

    @property
    def status(self) -> int:
        """The exit status of `betahat check`, which is the first of these that applies.

        - 4: betahat itself failed.
        - 2: an input could not be used.
        - 1: a step was refuted.
        - 3: a proof is required and no step is confirmed (`lacks_a_proof`); or the run is strict, and has an undecided
          or unreadable step, or a warning about a file.
        - 0: the check passed.
        """
        failures = self.failures
        if any(failure.code == INTERNAL_ERROR for failure in failures):
            return 4
        if any(problem.severity == "error" for problem in self.problems):
            return 2
        if self.counts["refuted"]:
            return 1
        return 3 if failures or self.lacks_a_proof else 0
