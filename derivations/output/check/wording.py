"""What every form of the report says in words: the notes on a step, and the summary."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from derivations.notes.collating import SKIPPED, WRONG_ON_PURPOSE
from derivations.notes.report import Fact, FileReport, Report, Step
from derivations.notes.sources.places import Place

UNCHECKED = ("undecided", "unreadable", SKIPPED)
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_VERBS = {"definition": "uses", "assumption": "assumes", "hypothesis": "supposes", "condition": "needs"}
_UNREAD = frozenset({"missing-include", "outside-project", "include-cycle", "include-limit", "no-body"})


def printable(text: str) -> str:
    """One line, as long as the text, with nothing that a terminal or an XML reader would act on."""
    return _CONTROL.sub(" ", text)


def squeezed(tex: str) -> str:
    return " ".join(printable(tex).split())


def outcome(step: Step) -> str:
    """The verdict, but for a step that the author waived."""
    return step.code if step.code in (SKIPPED, WRONG_ON_PURPOSE) else step.verdict


def where(place: Place | None, path: str) -> str:
    """A place, as seen from the file of this path."""
    if place is None:
        return ""
    return f"line {place.line}" if place.path == path else f"{place.path}:{place.line}"


def cited(fact: Fact, path: str) -> str:
    return f"{fact.text} ({where(fact.place, path)})" if fact.place else fact.text


def assumed(file: FileReport) -> str:
    return "; ".join(cited(fact, file.path) for fact in file.assumed)


def notes(step: Step) -> list[str]:
    """All that there is to say of a step, after its reason and counterexample."""
    advice = step.fix.message if step.fix else step.help
    return [
        *(f"{_VERBS[fact.kind]} {cited(fact, step.place.path)}" for fact in step.uses),
        *(f"note: {remark}" for remark in step.remarks),
        *([f"help: {advice}"] if advice else []),
    ]


def message(step: Step) -> str:
    return "\n".join(map(printable, filter(None, [step.reason or step.verdict, step.counterexample, *notes(step)])))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def tally(steps: Iterable[Step]) -> str:
    """28 proved, 1 refuted, 9 given; 2 not checked (1 undecided, 1 unreadable)"""
    counts = Counter(map(outcome, steps))
    checked = [f"{counts[name]:,} {name}" for name in ("proved", "refuted", "given") if counts[name] or name != "given"]
    checked += [f"{counts[WRONG_ON_PURPOSE]:,} wrong on purpose"] * bool(counts[WRONG_ON_PURPOSE])
    kinds = ", ".join(f"{counts[name]:,} {name}" for name in UNCHECKED if counts[name])
    unchecked = f"{sum(counts[name] for name in UNCHECKED):,} not checked" + (f" ({kinds})" if kinds else "")
    return f"{', '.join(checked)}; {unchecked}"


def summary(report: Report) -> str:
    files = sum(file.path in report.sources for file in report.files)
    unread = sum(problem.code in _UNREAD or problem.place.path not in report.sources for problem in report.problems)
    words = f"{counted(len(report.steps), 'step')} in {counted(files, 'file')}: {tally(report.steps)}"
    return words + (f"; {counted(unread, 'file')} not read" if unread else "")


def why_not_shown(report: Report) -> str:
    """The reason for exit status 3."""
    if report.status != 3:
        return ""
    if not report.files:
        return "no file was checked: the settings exclude all that was named"
    if not report.steps and report.needs_a_proof:
        return "no step was found: there is no LaTeX maths with a relation sign"
    return (
        "no step was proved" if report.needs_a_proof and not report.counts["proved"] else "strict: all must be checked"
    )
