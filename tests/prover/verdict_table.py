"""Reads the claims in `tests/data/verdicts/`, which has one file for each subject.

A line is `verdict ; model ; claim ; given ; given ...`, and one that starts with # is a comment. The verdict is
"proved", "refuted", "undecided", "refused" for an InputError, or "never" for refuted or undecided.
"""

from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parents[1] / "data" / "verdicts"


class Case(NamedTuple):
    """A claim with its model and givens, and the verdict that it must get."""

    verdict: str
    model: str
    claim: str
    given: list[str]


def subjects():
    """Return the name of each file's subject, such as "events"."""
    return sorted(path.stem for path in FOLDER.glob("*.txt"))


def cases(subject):
    """Return the cases in the file of one subject, such as "events"."""
    lines = (FOLDER / f"{subject}.txt").read_text("utf-8").splitlines()
    rows = [line.split(" ; ") for line in lines if line and not line.startswith("#")]
    return [Case(verdict, model, claim, given) for verdict, model, claim, *given in rows]
