"""The wording that every form of the report shares: the notes on a step, and the summary."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable

from derivations.notes.report import (
    BASELINE,
    INTERNAL_ERROR,
    SKIPPED,
    WRONG_ON_PURPOSE,
    CheckedStep,
    FileReport,
    Report,
    ReportedFact,
)
from derivations.notes.sources.places import FilePlace

_UNCHECKED = ("undecided", "unreadable", SKIPPED)
_UNSTATED = {"convention": "by convention", "guess": "not stated"}
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_VERBS = {"definition": "uses", "assumption": "assumes", "hypothesis": "supposes", "condition": "needs"}
_UNREAD = frozenset({"missing-include", "outside-project", "include-cycle", "include-limit", "no-body"})


def printable(text: str) -> str:
    """Return the text with a space for each control character, newlines and tabs too, so that it is safe to print."""
    return _CONTROL.sub(" ", text)


def on_one_line(tex: str) -> str:
    """Return the text on one printable line, with single spaces."""
    return " ".join(printable(tex).split())


def outcome_label(step: CheckedStep) -> str:
    """Return the word by which a report calls a step, such as "proved", "warning", "unreadable" or "skipped"."""
    if step.code in (SKIPPED, WRONG_ON_PURPOSE, BASELINE):
        return step.code
    return step.outcome if step.outcome in ("conditional", "warning") else step.verdict


def grouped(steps: Iterable[CheckedStep], words: Callable[[CheckedStep], str]) -> dict[str, list[CheckedStep]]:
    """Group the steps by what `words` says of each, in order of first appearance."""
    groups: dict[str, list[CheckedStep]] = {}
    for step in steps:
        groups.setdefault(words(step), []).append(step)
    return groups


def conditional_steps_by_need(file: FileReport) -> dict[str, list[CheckedStep]]:
    """Return a file's conditional steps, grouped by what they need in order to hold.

    A conditional step is proved only under something that the notes do not state. Each key is a phrase such as "needs
    what the text does not state: E[εᵢ] = 0", or the step's own `reason` if it lists no guess.
    """

    def needs(step: CheckedStep) -> str:
        guesses = sorted({fact.text for fact in step.guesses})
        return f"needs what the text does not state: {'; '.join(guesses)}" if guesses else step.reason

    return grouped((step for step in file.steps if step.outcome == "conditional"), needs)


def and_more(steps: list[CheckedStep]) -> str:
    """Return " (and 3 more)" for a group of four steps, and nothing for a single step."""
    return f" (and {len(steps) - 1:,} more)" if len(steps) > 1 else ""


def place_in_words(place: FilePlace | None, path: str) -> str:
    """Return "line 12" for a place in the file of this path, "other.tex:12" for one elsewhere, and "" for None."""
    if place is None:
        return ""
    return f"line {place.line}" if place.path == path else f"{place.path}:{place.line}"


def with_its_source(fact: ReportedFact, path: str) -> str:
    """Return a fact's text with where it comes from, as in "E[εᵢ] = 0 (line 12)" or "... (by convention)"."""
    origin = ", ".join(filter(None, [_UNSTATED.get(fact.source), place_in_words(fact.place, path)]))
    return f"{fact.text} ({origin})" if origin else fact.text


def assumptions_in_words(file: FileReport) -> list[str]:
    """Return a line for each assumption used for the whole file, with its source, as in "E[εᵢ] = 0 (line 12)"."""
    return list(dict.fromkeys(with_its_source(fact, file.path) for fact in file.assumed))


def advice(step: CheckedStep) -> list[str]:
    """Return sentences on how to mend a failing step: its proved repair, if any, and its hint.

    An error that has a repair gets that alone.
    """
    if step.fix and step.outcome == "error":
        return [step.fix.message]
    return list(dict.fromkeys(filter(None, [step.fix.message if step.fix else "", step.help])))


def notes(step: CheckedStep) -> list[str]:
    """Return the lines of detail that a report prints under a step, after its reason and counterexample.

    There is one for each fact that it used, such as "assumes E[εᵢ] = 0 (line 12)". Then come a "note: …" for each
    remark, and a "help: …" for each piece of advice.
    """
    return [
        *(f"{_VERBS[fact.kind]} {with_its_source(fact, step.place.path)}" for fact in step.uses),
        *(f"note: {remark}" for remark in step.remarks),
        *(f"help: {words}" for words in advice(step)),
    ]


def message(step: CheckedStep) -> str:
    """Return all that is said of a step, one printable line each: its reason, counterexample and notes."""
    return "\n".join(map(printable, filter(None, [step.reason or step.verdict, step.counterexample, *notes(step)])))


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 step" and "1,200 steps"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def outcome_counts(steps: Iterable[CheckedStep]) -> str:
    """Return the steps' counts in words, as in "28 proved, 1 refuted; 2 not checked (2 undecided)"."""
    counts = Counter(map(outcome_label, steps))
    checked = [
        counted(counts[name], name) if name == "warning" else f"{counts[name]:,} {name.replace('-', ' ')}"
        for name in ("proved", "conditional", "refuted", "warning", "given", WRONG_ON_PURPOSE)
        if counts[name] or name in ("proved", "refuted")
    ]
    if counts[BASELINE]:
        checked.append(f"{counts[BASELINE]:,} in the baseline")
    kinds = ", ".join(f"{counts[name]:,} {name}" for name in _UNCHECKED if counts[name])
    unchecked = f"{sum(counts[name] for name in _UNCHECKED):,} not checked" + (f" ({kinds})" if kinds else "")
    return f"{', '.join(checked)}; {unchecked}"


def summary(report: Report) -> str:
    """Return the report's last line: how many steps and files were checked, and with what outcomes."""
    files = sum(file.path in report.sources for file in report.files)
    unread = sum(problem.code in _UNREAD or problem.place.path not in report.sources for problem in report.problems)
    words = f"{counted(len(report.steps), 'step')} in {counted(files, 'file')}: {outcome_counts(report.steps)}"
    if unread:
        words += f"; {counted(unread, 'file')} not read"
    if faults := sum(failure.code == INTERNAL_ERROR for failure in report.failures):
        words += f"; {counted(faults, 'internal error')}"
    return words


def reason_for_status_3(report: Report) -> str:
    """Return why `check` exits with status 3, such as "no step was proved", or "" if its status is another."""
    if report.status != 3:
        return ""
    if not report.files:
        return "no file was checked: the settings exclude all that was named"
    if not report.lacks_a_proof:
        return "strict: every claim must be proved"
    return "no step was proved" if report.steps else "no step was found: there is no LaTeX maths with a relation sign"
