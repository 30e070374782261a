"""The report as diagnostics for a terminal, in the manner of rustc."""

from __future__ import annotations

from collections.abc import Iterator

from click import style

from derivations.notes.report import INTERNAL_ERROR, CheckedStep, FileReport, Report
from derivations.notes.sources.document import FileProblem
from derivations.notes.sources.places import FilePlace, SourceFile
from derivations.output.check import wording
from derivations.output.check.wording import printable
from numeric.data.width import display_width

QUIET, USUAL, VERBOSE = -1, 0, 1
# Without -v, a file's overview lists at most this many reasons why steps were not checked.
MAX_REASONS_LISTED = 10
_WIDTH = 100
_COLOURS = {"error": "red", "proved": "green", "conditional": "cyan"}
_COLOURS |= dict.fromkeys(["warning", "undecided", "unreadable"], "yellow")


def render(report: Report, verbosity: int = USUAL, explain: bool = False) -> str:
    """Return the report as coloured text: an overview of each file, then the warnings, the errors and the summary.

    A `verbosity` of -1 leaves out the overviews and, unless the run is strict, the warnings. 0 is the default, and 1
    lists every step. With `explain`, each overview lists what the file's symbols were taken to mean.
    """
    blocks = [block for file in report.files for block in _file(file, report, verbosity, explain)]
    if verbosity >= USUAL or report.strict:
        blocks += warning_diagnostics(report)
    blocks += [_diagnostic(step, report) for step in report.steps if step.outcome == "error"]
    return "\n\n".join([*blocks, *fault_diagnostics(report), summary(report)]) + "\n"


def warning_diagnostics(report: Report) -> list[str]:
    """Return a message for the terminal, with its source line, for each step whose outcome is "warning"."""
    return [_diagnostic(step, report) for step in report.steps if step.outcome == "warning"]


def fault_diagnostics(report: Report) -> list[str]:
    """Return a message for the terminal for each input that could not be used, and each internal error of betahat."""
    return [
        *(_problem_diagnostic(problem, report) for problem in report.problems if _is_fault(problem)),
        *(_diagnostic(step, report) for step in report.steps if step.code == INTERNAL_ERROR),
    ]


def _is_fault(problem: FileProblem) -> bool:
    return problem.severity == "error" or problem.code == INTERNAL_ERROR


def summary(report: Report) -> str:
    """Return the end of the terminal report: a bold line that counts the steps, the files and the outcomes.

    If the exit status is 3, which means that too little was proved, a second line says why, such as "no step was
    proved".
    """
    reason = wording.reason_for_status_3(report)
    return style(wording.summary(report), bold=True) + (f"\n{reason}" if reason else "")


def _file(file: FileReport, report: Report, verbosity: int, explain: bool) -> Iterator[str]:
    """Yield a file's overview and, in a strict run, a diagnostic for each step that is not proved."""
    unproved = [step for step in file.steps if step.is_open and _kind(step) not in ("warning", "error")]
    problems = [problem for problem in file.problems if not _is_fault(problem)]
    lines = []
    if verbosity >= USUAL or explain:
        lines += [f"  assumed: {printable(fact)}" for fact in wording.assumptions_in_words(file)]
    if explain:
        lines += _meanings(file)
    if verbosity >= USUAL and not report.strict:
        lines += [_line(problem.place, "warning", problem.code, problem.message) for problem in problems]
    if verbosity >= VERBOSE:
        lines += [line for step in file.steps for line in _in_brief(step)]
    elif verbosity == USUAL and not report.strict:
        lines += _conditional(file)
        lines += _by_reason([step for step in unproved if step.outcome == "not-checked"])
    if lines or (verbosity >= USUAL and file.steps and len(report.files) > 1):
        yield "\n".join([f"{style(printable(file.path), bold=True)}: {wording.outcome_counts(file.steps)}", *lines])
    if report.strict:
        yield from (_problem_diagnostic(problem, report) for problem in problems)
        yield from (_diagnostic(step, report) for step in unproved)


def _conditional(file: FileReport) -> Iterator[str]:
    groups = wording.conditional_steps_by_need(file)
    for needs, steps in groups.items():
        yield from _group(needs, steps)
    if any(steps[0].guesses for steps in groups.values()):
        yield "  help: to have these proved, state what they need in the text, or with `model` or `assume`"


def _group(words: str, steps: list[CheckedStep]) -> Iterator[str]:
    """Yield two lines that show the first of these steps, with the words and a count of the others."""
    first, tex = steps[0], wording.on_one_line(steps[0].text)
    yield _line(first.place, _kind(first), first.code, words + wording.and_more(steps))
    yield "      " + style(tex[:_WIDTH] + "…" if len(tex) > _WIDTH else tex, dim=True)


def _by_reason(unchecked: list[CheckedStep]) -> Iterator[str]:
    """Yield lines that show one unchecked step for each reason."""
    groups = list(wording.grouped(unchecked, lambda step: step.reason).items())
    for reason, steps in groups[:MAX_REASONS_LISTED]:
        yield from _group(reason, steps)
    if rest := sum(len(steps) for _, steps in groups[MAX_REASONS_LISTED:]):
        yield f"  and {rest:,} more not checked; -v lists every step"
    if any(reason.startswith("unknown command") for reason, _ in groups):
        yield "  help: if your own macros are in a file that was not found, name it under `macros` in betahat.toml"


def _kind(step: CheckedStep) -> str:
    """Return the word that opens a step's line, such as "error" or "undecided"."""
    if step.code == INTERNAL_ERROR:
        return "error"
    return step.verdict if step.outcome == "not-checked" else step.outcome


def _label(kind: str, code: str) -> str:
    return style(f"{kind}[{code}]" if code and code != kind else kind, fg=_COLOURS.get(kind), bold=True)


def _line(place: FilePlace, kind: str, code: str, words: str) -> str:
    return f"  {printable(str(place))}: {_label(kind, code)}: {printable(words)}"


def _in_brief(step: CheckedStep) -> list[str]:
    kind = _kind(step)
    notes = [] if kind in ("error", "warning") else [*filter(None, [step.reason]), *wording.notes(step)]
    first = _line(step.place, kind, step.code, wording.on_one_line(step.text))
    return [first, *(f"      {printable(note)}" for note in notes)]


def _meanings(file: FileReport) -> list[str]:
    width = max((display_width(each.symbol) for each in file.meanings), default=0)
    return [
        printable(f"  {each.symbol}{' ' * (width - display_width(each.symbol))}  {each.meaning}  ")
        + style(printable(f"({wording.place_in_words(each.place, file.path) or 'by convention'})"), dim=True)
        for each in file.meanings
    ]


def _diagnostic(step: CheckedStep, report: Report) -> str:
    place = step.span if step.verdict == "unreadable" and step.span else step.place
    return _block(_kind(step), step.code, step.reason, place, report, step.counterexample, wording.notes(step))


def _problem_diagnostic(problem: FileProblem, report: Report) -> str:
    return _block(problem.severity, problem.code, problem.message, problem.place, report, "", [])


def _block(kind: str, code: str, reason: str, place: FilePlace, report: Report, label: str, notes: list[str]) -> str:
    """Return one diagnostic: a heading, the place, the source line with `label` under the place, and the notes."""
    margin, source = " " * len(str(place.line)), report.sources.get(place.path)
    lines = [f"{_label(kind, code)}: {style(printable(reason), bold=True)}"]
    lines.append(f"{margin}--> {printable(str(place) if source or place.line > 1 else place.path)}")
    if source and source.raw.strip():
        shown, before, under = _excerpt(source, place)
        pointer = style(printable(f"{'^' * under} {label}").rstrip(), fg=_COLOURS.get(kind), bold=True)
        lines += [f"{margin} |", f"{place.line} | {shown}", f"{margin} | {' ' * before}{pointer}"]
    return "\n".join([*lines, *(f"{margin} = {printable(note)}" for note in notes)])


def _excerpt(source: SourceFile, place: FilePlace) -> tuple[str, int, int]:
    """Return as much of the line as fits around the place, and the widths before the place and under it."""
    line, at = source.line(place.line), place.column - 1
    start = 0 if len(line) <= _WIDTH or at < _WIDTH // 2 else at - _WIDTH // 3
    before = ("…" if start else "") + printable(line[start:at])
    rest = printable(line[at : start + _WIDTH])
    shown = before + rest + ("…" if len(line) > start + _WIDTH else "")
    return shown.rstrip(), display_width(before), max(display_width(rest[: place.end - place.start]), 1)
