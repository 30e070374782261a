"""A baseline: the steps that were not proved when it was written, which later runs do not report again.

The file is UTF-8. After its header, each line is an outcome, a tab and a step's LaTeX, once for each occurrence, sorted
by the LaTeX. It names no file and no line, so text may move. A warning about a file has `problem` for its outcome.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from derivations.errors import InputError
from derivations.notes.report import (
    BASELINE,
    INTERNAL_ERROR,
    SKIPPED,
    WRONG_ON_PURPOSE,
    CheckedStep,
    FileReport,
    Report,
    without_layout,
)
from derivations.notes.sources.document import FileProblem
from derivations.notes.sources.files import BASELINE_HEADER, UnreadableError, read_source

VERSION = 1
_PROBLEM = "problem"
_STEP_OUTCOMES = ("given", "conditional", "not-checked", "warning", "error")
# A space matters only where it ends a command's name.
_SPACING = re.compile(r"(\\[a-zA-Z]+ (?=[a-zA-Z]))| |[ .,;]+\Z")


class _Entry(NamedTuple):
    text: str
    outcome: str

    def key(self) -> _Entry:
        """Equal for two entries that differ only in spacing, or in the punctuation that ends them."""
        return self._replace(text=_SPACING.sub(lambda found: found[1] or "", self.text))


def to_text(report: Report) -> str:
    """Return the text of a baseline file: the report's unproved steps and warnings, for later runs to ignore."""
    entries = sorted(entry for file in report.files for _, entry in _entries(file))
    return "".join([f"{BASELINE_HEADER} {VERSION}\n", *(f"{entry.outcome}\t{entry.text}\n" for entry in entries)])


def apply(report: Report, path: Path | None = None) -> list[Path]:
    """Mark in `report`, in place, the known findings listed in a baseline file as accepted, so that they do not fail.

    The file is `path` or, if that is None, the one in each document's settings. Return the baseline files that were
    read. One that is missing or malformed raises InputError.
    """
    named = {name: path or each.settings.baseline for each in report.documents for name in each.sources}
    baselines = list(filter(None, dict.fromkeys([path, *named.values()])))
    for baseline in baselines:
        try:
            text = read_source(baseline).text
        except UnreadableError as error:
            raise InputError(f"{baseline}: {error.problem.message}; --write-baseline makes a baseline") from error
        waive([file for file in report.files if named.get(file.path) == baseline], text, baseline)
    return baselines


def _entries(file: FileReport) -> Iterator[tuple[CheckedStep | FileProblem, _Entry]]:
    """Yield each finding that a baseline may cover, with its entry.

    It may not cover bad input or faults in betahat, and what the author has waived needs no entry.
    """
    for step in file.steps:
        if step.outcome != "proved" and step.code not in (INTERNAL_ERROR, SKIPPED, WRONG_ON_PURPOSE):
            yield step, _Entry(" ".join(without_layout(step.text).split()), step.outcome)
    for problem in file.problems:
        if problem.severity == "warning" and problem.code != INTERNAL_ERROR:
            yield problem, _Entry(" ".join(f"{problem.code}: {problem.message}".split()), _PROBLEM)


def _parse(text: str, path: Path) -> Counter[_Entry]:
    header, *lines = text.split("\n")
    version = re.fullmatch(rf"{BASELINE_HEADER} ([0-9]{{1,9}})\s*", header)
    if version is None:
        raise InputError(f"{path}:1: this is not a baseline, which starts with '{BASELINE_HEADER} {VERSION}'")
    if int(version[1]) != VERSION:
        raise InputError(f"{path}:1: this baseline is of version {version[1]}, not {VERSION}; upgrade betahat")
    entries: Counter[_Entry] = Counter()
    for number, line in enumerate(lines, 2):
        if words := line.split():
            if words[0] not in (*_STEP_OUTCOMES, _PROBLEM):
                raise InputError(f"{path}:{number}: a line must start with {', '.join(_STEP_OUTCOMES)} or {_PROBLEM}")
            entries[_Entry(" ".join(words[1:]), words[0]).key()] += 1
    return entries


def waive(files: list[FileReport], text: str, path: Path) -> None:
    """Accept, in place, the findings in `files` that a baseline lists, so that they are no longer reported.

    A listed step gets the verdict "given", and a listed warning about a file is removed. `text` is the baseline's
    content, and `path` names it in the InputError raised if it is malformed.

    Each entry covers one step with the same LaTeX: first one with the same outcome, and else one whose outcome has
    changed. But a step that has become an error is still reported, unless it was a warning before.
    """
    unused = _parse(text, path)
    findings = [(finding, entry.key()) for file in files for finding, entry in _entries(file)]
    covered: set[int] = set()
    for must_match in (True, False):
        for finding, entry in findings:
            former = {"error": ("warning",), _PROBLEM: ()}.get(entry.outcome, _STEP_OUTCOMES)
            candidates = [entry] if must_match else [entry._replace(outcome=outcome) for outcome in former]
            if id(finding) not in covered and (match := next((each for each in candidates if unused[each]), None)):
                unused[match] -= 1
                covered.add(id(finding))
    for file in files:
        file.problems = [problem for problem in file.problems if id(problem) not in covered]
        file.steps = [_waived(step) if id(step) in covered and step.outcome != "given" else step for step in file.steps]


def _waived(step: CheckedStep) -> CheckedStep:
    reason = f"in the baseline ({step.outcome.replace('-', ' ')})"
    return CheckedStep(step.place, "given", step.text, BASELINE, reason, step.span)
