"""The report for GitHub Actions: annotations, and a job summary for those that GitHub does not show."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from derivations.errors import InputError
from derivations.notes.report import INTERNAL_ERROR, SUSPECT, CheckedStep, Report
from derivations.notes.sources.places import FilePlace
from derivations.output.check import wording
from derivations.output.check.wording import printable

# GitHub drops a step's summary if it is over 1 MiB.
SUMMARY_BYTES = 900_000


class _Annotation(NamedTuple):
    level: str
    place: FilePlace
    code: str
    message: str
    step: str = ""


def to_github(report: Report) -> str:
    """Return the report as GitHub workflow commands, an annotation a line, followed by the line of counts.

    GitHub shows only ten annotations of each level, so unchecked steps are left out unless they fail the run.
    """
    reason = wording.reason_for_status_3(report)
    lines = list(map(_command, _annotations(report)))
    if reason:
        lines.append(f"::error title=betahat::{reason}")
    return "".join(f"{line}\n" for line in [*lines, wording.summary(report)])


def add_job_summary(report: Report) -> None:
    """Append the report's counts, errors and warnings, as Markdown, to the summary page of the GitHub Actions job.

    That page is the file named by GITHUB_STEP_SUMMARY; if the variable is not set, nothing is done. The list is cut
    short to fit GitHub's limit on size. Raises InputError if the file cannot be written.
    """
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "ab") as file:
                file.write(_job_summary(report).encode())
        except OSError as error:
            raise InputError(f"{path}: cannot write the job summary: {error.strerror}") from error


def _job_summary(report: Report) -> str:
    """Return the job summary as Markdown.

    The author's text is indented inside a code block, so that none of its lines can close the block.
    """
    annotations, listed, size = list(_annotations(report)), [], 0
    for each in annotations:
        words = "\n    ".join(filter(None, [each.step[:500], *each.message.split("\n")]))
        entry = f"{each.level}[{each.code}] {printable(str(each.place))}\n    {words}\n"
        size += len(entry.encode())
        if size > SUMMARY_BYTES:
            break
        listed.append(entry)
    parts = ["## betahat check", wording.summary(report), wording.reason_for_status_3(report)]
    if listed:
        parts.append(f"```text\n{''.join(listed)}```")
    if len(listed) < len(annotations):
        parts.append(f"{len(annotations) - len(listed):,} more do not fit here.")
    return "".join(f"{part}\n\n" for part in parts if part)


def _annotations(report: Report) -> Iterator[_Annotation]:
    """Yield the report's annotations, the most urgent first."""

    def of(step: CheckedStep, level: str, message: str = "") -> _Annotation:
        code, tex = step.code or step.verdict, wording.on_one_line(step.text)
        return _Annotation(level, step.place, code, message or wording.message(step), tex)

    steps = report.steps
    yield from (of(step, "error") for step in steps if step.outcome == "error" or step.code == INTERNAL_ERROR)
    yield from (of(step, "warning") for step in steps if step.outcome == "warning")
    yield from (_Annotation(each.severity, each.place, each.code, printable(each.message)) for each in report.problems)
    if report.strict:
        yield from (
            of(step, "warning") for step in steps if step.is_open and step.code not in (SUSPECT, INTERNAL_ERROR)
        )
    else:
        for needs, alike in (
            group for file in report.files for group in wording.conditional_steps_by_need(file).items()
        ):
            yield of(alike[0], "notice", printable(needs) + wording.and_more(alike))


def _command(annotation: _Annotation) -> str:
    """Return the workflow command for an annotation, with the author's text escaped."""

    def data(text: str) -> str:
        return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

    def value(text: str) -> str:
        return data(printable(text)).replace(":", "%3A").replace(",", "%2C")

    level, place, code, message, _ = annotation
    # GitHub takes paths from the top of the repository.
    path, top = Path(os.path.abspath(place.path)), os.environ.get("GITHUB_WORKSPACE") or Path.cwd()
    file = path.relative_to(top).as_posix() if path.is_relative_to(top) else place.path
    title = value(f"betahat: {code}")
    return f"::{level} file={value(file)},line={place.line},col={place.column},title={title}::{data(message)}"
