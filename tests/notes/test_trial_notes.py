"""Model-written, model-labelled documents in tests/data/trial_notes. The first five come from the manual alone."""

from collections import Counter
from pathlib import Path

import derivations

FOLDER = Path(__file__).parents[1] / "data" / "trial_notes"


def tally(folder=FOLDER):
    """How often each label meets each outcome, in the files that the folder's labels name."""
    rows = [line.split("\t") for line in (folder / "labels.tsv").read_text("utf-8").splitlines()[1:]]
    steps = [step for name in sorted({row[0] for row in rows}) for step in derivations.check(folder / name).steps]
    counts = Counter()
    for name, line, labels in rows:
        found = [step for step in steps if (Path(step.place.path).name, step.place.line) == (name, int(line))]
        counts.update(zip(labels, [step.outcome for step in found], strict=True))
    return counts


def test_nothing_false_is_proved_nothing_true_is_an_error_and_most_is_decided():
    counts = tally()
    assert counts["F", "proved"] == counts["X", "proved"] == counts["T", "error"] == counts["G", "error"] == 0
    assert counts["T", "proved"] + counts["T", "conditional"] >= 60
    assert counts["F", "error"] + counts["F", "warning"] >= 22


def test_lectures_on_estimation_are_confirmed_and_their_slips_reported():
    counts = tally(FOLDER / "estimation")
    assert counts["F", "proved"] == counts["F", "conditional"] == 0
    assert all(counts[label, outcome] == 0 for label in "TG" for outcome in ("error", "warning"))
    assert counts["T", "proved"] + counts["T", "conditional"] >= 144
    assert counts["F", "error"] + counts["F", "warning"] >= 22


def test_lectures_on_laws_and_limits_are_confirmed_and_their_slips_reported():
    counts = tally(FOLDER / "laws")
    assert counts["F", "proved"] == counts["F", "conditional"] == 0
    assert all(counts[label, outcome] == 0 for label in "TG" for outcome in ("error", "warning"))
    assert counts["T", "proved"] + counts["T", "conditional"] >= 47
    assert counts["F", "error"] + counts["F", "warning"] >= 12


def test_lectures_on_probability_and_treatments_are_confirmed_and_their_slips_reported():
    counts = tally(FOLDER / "events")
    assert all(counts[label, outcome] == 0 for label in "TG" for outcome in ("error", "warning"))
    assert counts["T", "proved"] + counts["T", "conditional"] == 45
    assert counts["F", "error"] + counts["F", "warning"] == 10


def test_lectures_of_a_first_course_in_econometrics_are_confirmed_and_their_slips_reported():
    counts = tally(FOLDER / "first_course")
    assert counts["F", "proved"] == counts["F", "conditional"] == 0
    assert counts["T", "error"] == counts["T", "warning"] == 0
    assert counts["T", "proved"] >= 81
    assert counts["T", "proved"] + counts["T", "conditional"] >= 87
    assert counts["F", "error"] + counts["F", "warning"] >= 16
