"""Lectures on analyses of variance, panels and time series, with slips, in tests/data/trial_notes/indices."""

from pathlib import Path

import pytest

import derivations

FOLDER = Path(__file__).parents[1] / "data" / "trial_notes" / "indices"
ALLOWED = {"T": ("proved", "conditional"), "F": ("error", "warning"), "G": ("given", "proved", "conditional")}
ROWS = [line.split("\t") for line in (FOLDER / "labels.tsv").read_text("utf-8").splitlines()[1:]]


@pytest.mark.parametrize("name", sorted({name for name, _, _ in ROWS}))
def test_every_true_line_is_confirmed_and_every_slip_is_reported(name):
    steps = derivations.check(FOLDER / name).steps
    wrong = [
        f"line {line}: {step.outcome}: {step.text}"
        for file, line, labels in ROWS
        if file == name
        for label, step in zip(labels, [step for step in steps if step.place.line == int(line)], strict=True)
        if step.outcome not in ALLOWED[label]
    ]
    assert wrong == []
