"""The report of `betahat check` as JSON."""

from __future__ import annotations

import json
from typing import Any

from derivations.notes.report import BASELINE, VERDICTS, CheckedStep, FileReport, Report, ReportedFact
from derivations.notes.sources.places import FilePlace
from derivations.output.check import wording


def to_json(report: Report) -> str:
    """Return the report as one line of JSON, with the keys "files", "summary" and "status".

    Each file has its steps with their verdicts, its assumptions, its symbols' meanings and its problems. The summary
    counts the steps by verdict, and the status is the exit status. docs/check.md describes every field.
    """
    verdicts, outcomes = report.counts, report.outcomes
    counts: dict[str, int] = {verdict: verdicts[verdict] for verdict in VERDICTS}
    counts.update(conditional=outcomes["conditional"], warning=outcomes["warning"], not_checked=outcomes["not-checked"])
    counts["baseline"] = sum(step.code == BASELINE for step in report.steps)
    return json.dumps({"files": list(map(_file, report.files)), "summary": counts, "status": report.status}) + "\n"


def _place(place: FilePlace | None) -> dict[str, Any]:
    return {"path": place and place.path, "line": place and place.line}


def _fact(fact: ReportedFact) -> dict[str, Any]:
    return {"kind": fact.kind, "text": fact.text, "source": fact.source, **_place(fact.place)}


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


def _step(step: CheckedStep) -> dict[str, Any]:
    return {
        "line": step.line,
        "column": step.column,
        "verdict": step.verdict,
        "outcome": step.outcome,
        "text": wording.on_one_line(step.text),
        "fix": step.fix and step.fix.tex,
        "code": step.code or step.verdict,
        "reason": step.reason or None,
        "counterexample": step.counterexample or None,
        "help": "; ".join(wording.advice(step)) or None,
        "uses": list(map(_fact, step.uses)),
        "remarks": list(step.remarks),
    }
