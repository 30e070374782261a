"""The report as one HTML page that needs no script, no font and no network."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path

from derivations.notes.report import INTERNAL_ERROR, CheckedStep, FileReport, Report, without_layout
from derivations.notes.sources.document import StructureMark
from derivations.output.check import wording
from derivations.output.documents.html import page, to_mathml

# A sign for each outcome, for readers who cannot tell the colours apart.
_SIGNS = {
    "refuted": "✗",
    "warning": "△",
    "proved": "✓",
    "conditional": "(✓)",
    "undecided": "?",
    "unreadable": "!",
    "given": "≡",
    "skipped": "–",
    "baseline": "–",
    "wrong-on-purpose": "✗",
}
_SPELLINGS = {
    r"\bm": r"\boldsymbol",
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\mbox": r"\text",
    r"\hdots": r"\dots",
}


def to_page(report: Report) -> str:
    """Return the report as an HTML page, with each step typeset and a filter for each outcome."""
    counts = Counter(map(wording.outcome_label, report.steps))
    filters = "".join(
        f'<label class="{name}"><input type="checkbox" id="show-{name}" checked>{_badge(name)} {counts[name]:,}</label>'
        for name in _SIGNS
        if counts[name]
    )
    hiding = ", ".join(f"body:has(#show-{name}:not(:checked)) .step.{name}" for name in _SIGNS)
    header = f"<h1>betahat check</h1>\n<p>{_text(wording.summary(report))}</p>\n<nav>{filters}</nav>"
    files = [_file(file, number, report) for number, file in enumerate(report.files) if file.steps or file.problems]
    names = wording.printable(", ".join(Path(file.path).name for file in report.files[:3]))
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8") + hiding + " { display: none; }\n"
    return page(f"betahat check: {names}", style, [header, *_contents(report), *files])


def _text(words: str) -> str:
    return escape(wording.printable(words))


def _badge(outcome: str) -> str:
    return f'<span class="badge">{_SIGNS[outcome]} {outcome.replace("-", " ")}</span>'


def _maths(tex: str) -> str:
    """Return the author's LaTeX as MathML, or as escaped source if it cannot be converted."""
    plain = re.sub(r"\\[a-zA-Z]+", lambda command: _SPELLINGS.get(command[0], command[0]), without_layout(tex))
    written = to_mathml(rf"\displaystyle {wording.on_one_line(plain)}")
    return f"<code>{_text(wording.on_one_line(tex))}</code>" if written.startswith("<code>") else written


def _contents(report: Report) -> Iterator[str]:
    """Yield a list of links to the errors and warnings and, if there are several files, one of links to them."""
    wrong = [
        f'<li class="{wording.outcome_label(step)}">{_badge(wording.outcome_label(step))} '
        f'<a href="#step-{number}-{at}">{_text(f"{file.path}:{step.line}")}</a> {_maths(step.text)}</li>'
        for number, file in enumerate(report.files)
        for at, step in enumerate(file.steps)
        if step.outcome in ("error", "warning") or step.code == INTERNAL_ERROR
    ]
    files = [
        f'<li><a href="#file-{number}">{_text(file.path)}</a> {wording.outcome_counts(file.steps)}</li>'
        for number, file in enumerate(report.files)
        if file.steps or file.problems
    ]
    if wrong:
        yield f'<ul class="contents reported">{"".join(wrong)}</ul>'
    if len(files) > 1:
        yield f'<ul class="contents">{"".join(files)}</ul>'


def _file(file: FileReport, number: int, report: Report) -> str:
    parts = [f'<h2 id="file-{number}">{_text(file.path)}</h2>']
    if file.assumed:
        parts.append(f'<p class="aside">Assumed: {_text("; ".join(wording.assumptions_in_words(file)))}</p>')
    parts += [
        f'<p class="aside conditional">{_badge("conditional")} line {steps[0].line}{wording.and_more(steps)}: '
        f"{_text(needs)}</p>"
        for needs, steps in wording.conditional_steps_by_need(file).items()
    ]
    parts += [
        f'<p class="problem">{problem.severity}, line {problem.place.line}: {_text(problem.message)}</p>'
        for problem in file.problems
    ]
    if file.meanings:
        rows = "".join(
            f"<tr><td>{_text(each.symbol)}</td><td>{_text(each.meaning)}</td>"
            f"<td>{_text(wording.place_in_words(each.place, file.path) or 'by convention')}</td></tr>"
            for each in file.meanings
        )
        parts.append(f"<details><summary>What each symbol was taken to mean</summary><table>{rows}</table></details>")
    headings = _headings(file, report)
    for at, step in enumerate(file.steps):
        title = ""
        while headings and headings[-1].place.start <= step.place.start:
            title = headings.pop().title
        if title:
            parts.append(f"<h3>{_text(title)}</h3>")
        parts.append(_step(step, f"step-{number}-{at}"))
    return "<section>\n" + "\n".join(parts) + "\n</section>"


def _headings(file: FileReport, report: Report) -> list[StructureMark]:
    """Return the file's headings, last first."""
    document = next((each for each in report.documents if file.path in each.sources), None)
    marks = [piece for piece in document.pieces if isinstance(piece, StructureMark)] if document else []
    return [mark for mark in reversed(marks) if mark.kind == "heading" and mark.title and mark.place.path == file.path]


def _step(step: CheckedStep, anchor: str) -> str:
    outcome = wording.outcome_label(step)
    notes = [f"<p>{_text(note)}</p>" for note in wording.notes(step)]
    paragraphs = {"reason": step.reason, "counterexample": step.counterexample}
    said = [f'<p class="{name}">{_text(words)}</p>' for name, words in paragraphs.items() if words]
    if outcome == "proved" and len(notes) > 1 and not step.remarks:
        notes = [f"<details><summary>rests on {len(notes)} facts</summary>{''.join(notes)}</details>"]
    caption = "perhaps" if outcome == "warning" else "repaired"
    repair = f'<div class="fix"><span>{caption}</span> {_maths(step.fix.tex)}</div>' if step.fix else ""
    return (
        f'<div class="step {outcome}" id="{anchor}"><div class="line">{step.line}</div><div>{_badge(outcome)}</div>'
        f'<div class="maths">{_maths(step.text)}{repair}</div><div class="notes">{"".join(said + notes)}</div></div>'
    )
