"""The report for programs: JSON, GitHub's annotations and JUnit XML."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from derivations.notes.report import VERDICTS, Fact, FileReport, Report, Step
from derivations.notes.sources.places import Place
from derivations.output.check import wording
from derivations.output.check.wording import printable


def to_json(report: Report) -> str:
    outcomes = Counter(map(wording.outcome, report.steps))
    counts: dict[str, int] = {verdict: report.counts[verdict] for verdict in VERDICTS}
    counts["not_checked"] = sum(outcomes[name] for name in wording.UNCHECKED)
    return json.dumps({"files": list(map(_file, report.files)), "summary": counts, "status": report.status}) + "\n"


def _place(place: Place | None) -> dict[str, Any]:
    return {"path": place and place.path, "line": place and place.line}


def _fact(fact: Fact) -> dict[str, Any]:
    return {"kind": fact.kind, "text": fact.text, **_place(fact.place)}


def _file(file: FileReport) -> dict[str, Any]:
    return {
        "path": file.path,
        "steps": list(map(_step, file.steps)),
        "assumed": [fact.text for fact in file.assumed],
        "symbols": [{"symbol": each.symbol, "meaning": each.meaning, **_place(each.place)} for each in file.meanings],
        "problems": [
            {
                "line": p.place.line,
                "column": p.place.column,
                "severity": p.severity,
                "code": p.code,
                "message": p.message,
            }
            for p in file.problems
        ],
    }


def _step(step: Step) -> dict[str, Any]:
    return {
        "line": step.line,
        "column": step.column,
        "verdict": step.verdict,
        "text": wording.squeezed(step.text),
        "fix": step.fix and step.fix.tex,
        "code": step.code or step.verdict,
        "reason": step.reason or None,
        "counterexample": step.counterexample or None,
        "help": step.fix.message if step.fix else step.help or None,
        "uses": list(map(_fact, step.uses)),
        "remarks": list(step.remarks),
    }


def to_github(report: Report) -> str:
    """Workflow commands. GitHub shows only a few of each level, so unchecked steps are left out unless they fail."""
    return "".join(f"{line}\n" for line in [*_annotations(report), wording.summary(report)])


def _annotations(report: Report) -> Iterator[str]:
    for step in report.steps:
        if step.verdict == "refuted":
            yield _annotation("error", step.place, step.code, wording.message(step))
    for problem in report.problems:
        yield _annotation(problem.severity, problem.place, problem.code, printable(problem.message))
    for step in report.steps:
        if report.strict and step.verdict in ("undecided", "unreadable"):
            yield _annotation("warning", step.place, step.code or step.verdict, wording.message(step))
    if reason := wording.why_not_shown(report):
        yield f"::error title=betahat::{reason}"


def _annotation(level: str, place: Place, code: str, message: str) -> str:
    def data(text: str) -> str:
        return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

    def value(text: str) -> str:
        return data(printable(text)).replace(":", "%3A").replace(",", "%2C")

    # GitHub takes paths from the top of the repository.
    path, top = Path(os.path.abspath(place.path)), os.environ.get("GITHUB_WORKSPACE") or Path.cwd()
    file = path.relative_to(top).as_posix() if path.is_relative_to(top) else place.path
    title = value(f"betahat: {code}")
    return f"::{level} file={value(file)},line={place.line},col={place.column},title={title}::{data(message)}"


def to_junit(report: Report) -> str:
    """A test for each step that is not given. One that was not checked is skipped or, if strict, fails."""
    suites = Element("testsuites", name="betahat")
    for file in report.files:
        suite = SubElement(suites, "testsuite", name=printable(file.path))
        for problem in file.problems:
            is_fatal = problem.severity == "error" or (report.strict and problem.code != "empty-file")
            case = _case(suite, problem.place, problem.code)
            SubElement(case, "error" if is_fatal else "skipped", message=printable(problem.message))
        for step in file.steps:
            outcome = wording.outcome(step)
            if outcome == "given":
                continue
            case = _case(suite, step.place, wording.squeezed(step.text)[:200])
            if outcome == "refuted" or (report.strict and outcome in ("undecided", "unreadable")):
                failure = SubElement(case, "failure", message=printable(step.reason), type=step.code)
                failure.text = wording.message(step)
            elif outcome in wording.UNCHECKED:
                SubElement(case, "skipped", message=printable(f"{outcome}: {step.reason}"))
    for element in [suites, *suites]:
        for name, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            element.set(name, str(sum(1 for _ in element.iter(tag))))
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, encoding="unicode")}\n'


def _case(suite: Element, place: Place, name: str) -> Element:
    path, title = printable(place.path), f"{place.line}:{place.column} {name}"
    return SubElement(suite, "testcase", classname=path, name=title, file=path, line=str(place.line))
