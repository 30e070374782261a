"""Lectures on several regressors and on matrices written out. They are model-written and model-labelled.

A comment at the end of a line labels its step: T if it is true, and F if it is a slip.
"""

import re
from collections import Counter
from pathlib import Path

import derivations

FOLDER = Path(__file__).parents[1] / "data" / "lectures_on_several_regressors"
_LABEL = re.compile(r"(?:% |<!-- )([TF])(?: -->)?$")


def tally():
    """How often each label meets each outcome. A step with no label is counted under ""."""
    counts = Counter()
    for step in derivations.check(FOLDER, jobs=1).steps:
        line = (FOLDER / Path(step.place.path).name).read_text("utf-8").splitlines()[step.place.line - 1]
        label = _LABEL.search(line)
        counts[label[1] if label else "", step.outcome] += 1
    return counts


def test_true_lines_are_confirmed_and_slips_are_not():
    counts = tally()
    assert counts["F", "proved"] == counts["F", "conditional"] == 0
    assert [counts[label, outcome] for label in ("T", "") for outcome in ("error", "warning")] == [0, 0, 0, 0]
    assert counts["T", "proved"] + counts["T", "conditional"] >= 94
    assert counts["F", "error"] + counts["F", "warning"] >= 21
