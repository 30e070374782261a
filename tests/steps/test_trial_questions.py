"""Forty exercises, model-written from the manual alone, are derived as well as they were at their first try."""

import json
from pathlib import Path

from derivations import derive

DATA = Path(__file__).parents[1] / "data" / "trial_questions.jsonl"


def test_nine_in_ten_are_derived_with_no_leap():
    derivations = [derive(**json.loads(line)).derivation for line in DATA.read_text("utf-8").splitlines()]
    assert "refuted" not in {each.verdict for each in derivations}
    smooth = [each for each in derivations if each.verdict == "proved" and not any(step.leap for step in each.steps)]
    assert len(smooth) >= 36
