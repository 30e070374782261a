"""The report of `betahat check` as JUnit XML."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from derivations.notes.report import INTERNAL_ERROR, CheckedStep, Report
from derivations.notes.sources.places import FilePlace
from derivations.output.check import wording
from derivations.output.check.wording import printable


def to_junit(report: Report) -> str:
    """Return the report as JUnit XML, with a test suite for each file and a test case for each step and each problem.

    Steps with the outcome "given", such as definitions and assumptions, are left out. A proved or conditional step
    passes, and a warning or an unchecked step is skipped. But whatever fails the run is a failure or an error.
    """
    suites = Element("testsuites", name="betahat")
    for file in report.files:
        suite = SubElement(suites, "testsuite", name=printable(file.path))
        for problem in file.problems:
            case = _case(suite, problem.place, problem.code)
            SubElement(case, "error" if report.fails(problem) else "skipped", message=printable(problem.message))
        for step in file.steps:
            if step.outcome != "given":
                _add_result(_case(suite, step.place, wording.on_one_line(step.text)[:200]), step, report)
    for element in [suites, *suites]:
        for name, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            element.set(name, str(sum(1 for _ in element.iter(tag))))
    indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, encoding="unicode")}\n'


def _add_result(case: Element, step: CheckedStep, report: Report) -> None:
    if report.fails(step):
        tag = "error" if step.code == INTERNAL_ERROR else "failure"
        SubElement(case, tag, message=printable(step.reason), type=step.code).text = wording.message(step)
    elif step.outcome == "conditional":
        SubElement(case, "system-out").text = f"conditional: {wording.message(step)}"
    elif step.outcome != "proved":
        skipped = SubElement(case, "skipped", message=printable(f"{wording.outcome_label(step)}: {step.reason}"))
        skipped.text = wording.message(step)


def _case(suite: Element, place: FilePlace, name: str) -> Element:
    path, title = printable(place.path), f"{place.line}:{place.column} {name}"
    return SubElement(suite, "testcase", classname=path, name=title, file=path, line=str(place.line))
