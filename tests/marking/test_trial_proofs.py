"""A hundred proofs, model-written and model-labelled without a look at the marker, for the ten questions of one set."""

import json
from collections import Counter
from pathlib import Path

import pytest

from derivations.keys.build import set_papers
from derivations.keys.problem_file import read_problem_set
from derivations.marking.problem import problem_of
from derivations.marking.proofs.marker import ProofMarker
from derivations.output.documents.terminal import plain

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def markers():
    """The marker of each question, by its number."""
    [paper] = set_papers(read_problem_set(DATA / "trial_proofs.toml"))
    problems = [problem_of(field.maths.derivation, field.claims) for field in paper.fields]
    return dict(enumerate(map(ProofMarker, problems), 1))


def test_no_wrong_proof_earns_full_marks_and_no_right_one_is_marked_down(markers):
    counts = Counter()
    for line in (DATA / "trial_proofs.jsonl").read_text(encoding="utf-8").splitlines():
        proof = json.loads(line)
        mark = markers[proof["question"]].mark(proof["text"])
        fate = "teacher" if mark.needs_teacher else "full" if mark.share == 1 else "marked down"
        counts[proof["label"], fate] += 1
    assert counts["slip", "full"] == counts["gap", "full"] == counts["right", "marked down"] == 0
    assert counts["right", "full"] >= 47
    assert counts["slip", "marked down"] + counts["gap", "marked down"] >= 39


@pytest.mark.parametrize(
    ("question", "text", "outcome"),
    [
        # The parameters are written b0 and b1, and the last observation xn.
        (9, "ybar = b0 + b1 xbar + ubar. Var(ybar) = Var(ubar) = sum Var(ui)/n^2 = sigma^2/n", "proved"),
        (9, "ybar = b0 + b1 xbar + ubar. Var(ybar) = Var(ubar) = sum Var(ui)/n = sigma^2/n", "false-step"),
        (10, "E(btilde) = (E(yn) - E(y1))/(xn - x1) = (b0 + b1*xn - b0 - b1*x1)/(xn - x1) = b1", "proved"),
        # Definitions, and then the result.
        (10, "btilde = (yn - y1)/(xn - x1). So E[btilde] = beta1", "restated"),
        (6, "E[b0hat] = E[ybar - b1hat xbar] = beta0", "gap"),
        (2, "sum wi^2 = sum ((xi - xbar)/SSTx)^2 = 1/SSTx", "gap"),
        (1, "Sxy = sum (xi - xbar)yi + 0 = sum xi*yi - n*xbar*ybar", "restated"),
        # Words may drop a term only if one step shows that it is zero.
        (7, "SST = SSE + SSR + 2 sum uhat_i (yhat_i - ybar), and the cross term is zero", "gap"),
    ],
)
def test_other_proofs_of_the_same_questions_get_their_verdicts(markers, question, text, outcome):
    mark = markers[question].mark(text)
    assert mark.outcome == outcome, plain(mark.feedback)


def test_a_lost_two_in_a_term_that_is_zero_is_shown_to_the_teacher(markers):
    mark = markers[8].mark("sum (xi-c)^2 = sum (xi-xbar)^2 + (xbar-c) sum (xi-xbar) + n(xbar-c)^2 = RHS")
    assert mark.needs_teacher
    assert plain(mark.feedback).endswith("gives Σ (xᵢ − c)² = Σ (xᵢ − x̄)² + 2 (x̄ − c) Σ (xᵢ − x̄) + n (x̄ − c)².")
