"""Sets of model-written exercises are derived in small, named steps."""

import json
from pathlib import Path

import pytest

from derivations import derive
from derivations.steps.algebra.school import VAGUE

DATA = Path(__file__).parents[1] / "data"
FILES = [
    "trial_questions.jsonl",
    "second_trial_questions.jsonl",
    "third_trial_questions.jsonl",
    "fourth_trial_questions.jsonl",
    "further_questions.jsonl",
    "chapter_questions.jsonl",
]


def derived(name):
    return [derive(**json.loads(line)).derivation for line in (DATA / name).read_text("utf-8").splitlines()]


def is_vague(step):
    """To rearrange an equation is a plain step; to rearrange a formula is not."""
    return step.reason in VAGUE and not step.follows


@pytest.mark.parametrize("name", FILES)
def test_every_exercise_is_derived_with_no_leap_and_no_vague_reason(name):
    derivations = derived(name)
    assert {each.verdict for each in derivations} == {"proved"}
    rough = [step for each in derivations for step in each.steps if step.leap or is_vague(step)]
    assert rough == []
