"""From each document's findings to one report by file, with the author's waivers applied."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from derivations.notes.report import (
    INTERNAL_ERROR,
    SKIPPED,
    WRONG_ON_PURPOSE,
    CheckedStep,
    FileReport,
    Findings,
    Report,
)
from derivations.notes.sources.document import FileProblem, NotesDocument, Waiver
from derivations.notes.sources.formulas import RUNAWAY
from derivations.notes.sources.places import FilePlace
from derivations.notes.sources.project import real_path

# A file that two documents include is reported once, with the outcome that most needs to be seen.
_PRECEDENCE = ("error", "warning", "proved", "conditional", "not-checked", "given")


def collate(documents: Sequence[NotesDocument], findings: Sequence[Findings]) -> Report:
    """Combine each document's findings into one report, by file, with the author's `skip` and `wrong` marks applied."""
    files: dict[str, FileReport] = {}
    waivers: dict[str, list[Waiver]] = {}

    def file(path: str) -> FileReport:
        return files.setdefault(path, FileReport(path=path))

    for document, found in zip(documents, findings, strict=True):
        steps = [step for step in found.steps if document.reports(step.place.path)]
        used = {fact for step in steps for fact in step.uses} if document.parts else set(found.assumed)
        first = file(document.parts[0] if document.parts else document.path)
        first.assumed += [fact for fact in found.assumed if fact in used]
        first.meanings += found.meanings
        for path in document.parts:
            file(path)
        for step in steps:
            file(step.place.path).steps.append(step)
        for problem in document.problems:
            if document.reports(problem.place.path) or problem.code == INTERNAL_ERROR:
                file(problem.place.path).problems.append(problem)
        for waiver in [*document.waivers, *_from_settings(document)]:
            waivers.setdefault(waiver.place.path, []).append(waiver)
    report = Report(list(files.values()), list(documents))
    for each in report.files:
        each.problems = list(dict.fromkeys(each.problems))
        _count_faults_as_steps(each, report)
        each.steps = _once_each(each.steps)
        for waiver in dict.fromkeys(waivers.get(each.path, [])):
            _waive(each, waiver)
    return report


def _from_settings(document: NotesDocument) -> list[Waiver]:
    """Return the waivers that the settings `skip` and `wrong` give for this document's files."""
    found = []
    for path, source in document.sources.items() if document.settings.lines else ():
        starts, target = [*source.line_starts, len(source.raw)], real_path(Path(path))
        for lines in document.settings.lines:
            if lines.path == target:
                start, end = (starts[min(line, len(starts) - 1)] for line in (max(lines.first - 1, 0), lines.last))
                place = FilePlace(path, lines.first, 1, start, end)
                found.append(Waiver("skip" if lines.kind == "skip" else "wrong", place))
    return found


def _count_faults_as_steps(file: FileReport, report: Report) -> None:
    """Turn a formula that never closes, or that a runaway macro spoiled, into an unreadable step."""
    runaways = {problem.place.line: problem for problem in file.problems if problem.code == "runaway-macro"}
    told = set()
    for at, step in enumerate(file.steps):
        if runaways and RUNAWAY.strip() in step.text:
            cause = runaways.get((step.span or step.place).line) or runaways.get(step.line)
            reason = cause.message if cause else "a macro calls itself, or expands past the limit"
            file.steps[at] = CheckedStep(
                step.place, "unreadable", step.text, "runaway-macro", reason, cause.place if cause else None
            )
            told.add(cause)
    for problem in file.problems:
        if problem.code == "unclosed":
            place = problem.place
            text = report.sources[file.path].raw[place.start : place.start + 80].partition("\n")[0].strip()
            file.steps.append(CheckedStep(place, "unreadable", text, problem.code, problem.message))
            told.add(problem)
    file.problems = [problem for problem in file.problems if problem not in told]


def _once_each(steps: list[CheckedStep]) -> list[CheckedStep]:
    """Return the steps in order, without the repeats that arise where two documents include one file."""

    def order(step: CheckedStep) -> tuple[int, bool, int]:
        return step.place.start, step.code != INTERNAL_ERROR, _PRECEDENCE.index(step.outcome)

    kept: dict[tuple[int, str], CheckedStep] = {}
    for step in sorted(steps, key=order):
        kept.setdefault((step.place.start, step.text), step)
    return list(kept.values())


def _waive(file: FileReport, waiver: Waiver) -> None:
    """Mark the steps that the waiver covers as skipped, or as wrong on purpose."""
    stretch = waiver.place.start, waiver.place.end
    covered = range(*(bisect_left(file.steps, end, key=lambda step: step.place.start) for end in stretch))
    verdicts = {file.steps[at].verdict for at in covered}
    for at in covered:
        step = file.steps[at]
        if step.code == INTERNAL_ERROR:
            continue
        if waiver.kind == "wrong" and step.outcome in ("error", "warning"):
            file.steps[at] = replace(step, verdict="given", code=WRONG_ON_PURPOSE, reason="wrong on purpose", fix=None)
        elif waiver.kind == "skip" or step.is_open:
            file.steps[at] = CheckedStep(
                step.place, "given", step.text, SKIPPED, "skipped, on the author's word", step.span
            )
    if waiver.kind == "wrong" and verdicts == {"proved"}:
        message = "this is marked as wrong on purpose, but it is proved"
        file.problems.append(FileProblem("warning", "not-wrong", message, file.steps[covered[0]].place))
