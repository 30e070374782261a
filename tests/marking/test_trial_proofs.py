"""Sets of a hundred proofs for ten questions, model-written and model-labelled without a look at the marker."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from derivations.keys.build import build_papers
from derivations.keys.problem_file import read_problem_set
from derivations.marking.grading import proof_markers
from derivations.output.documents.terminal import plain

DATA = Path(__file__).parents[1] / "data" / "trial_proofs"
FIRST, SECOND, THIRD = 1, 2, 3
# How many proofs of each set, from the first on, are marked without the teacher.
DECIDED = (
    *(92, 95, 87, 95, 92, 90, 85, 91, 83, 87, 90, 94, 89, 85, 94),
    *(89, 90, 90, 91, 80, 92, 91, 91, 92, 92, 86, 87, 85, 91, 88),
)


@cache
def markers_of(trial):
    """The marker of each question of a trial set, by its number."""
    [paper] = build_papers(read_problem_set(DATA / f"{trial:02}.toml"))
    return dict(enumerate(proof_markers(paper).values(), 1))


def fates(trial):
    """How many proofs of each label earn full marks, are marked down, or go to the teacher."""
    counts = Counter()
    for line in (DATA / f"{trial:02}.jsonl").read_text(encoding="utf-8").splitlines():
        proof = json.loads(line)
        mark = markers_of(trial)[proof["question"]].mark(proof["text"])
        fate = "teacher" if mark.needs_teacher else "full" if mark.share == 1 else "marked down"
        counts[proof["label"], fate] += 1
    return counts


@pytest.mark.parametrize(("trial", "decided"), list(enumerate(DECIDED, 1)))
def test_no_wrong_proof_earns_full_marks_and_no_right_one_is_marked_down(trial, decided):
    counts = fates(trial)
    assert counts["slip", "full"] == counts["gap", "full"] == counts["right", "marked down"] == 0
    assert counts["right", "full"] + counts["slip", "marked down"] + counts["gap", "marked down"] >= decided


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
        (1, "Sxy = sum (xi - xbar)yi + 0 = sum xi*yi - n*xbar*ybar", "gap"),
        # Words may drop a term only if one step shows that it is zero.
        (7, "SST = SSE + SSR + 2 sum uhat_i (yhat_i - ybar), and the cross term is zero", "gap"),
    ],
)
def test_other_proofs_of_the_same_questions_get_their_verdicts(question, text, outcome):
    mark = markers_of(FIRST)[question].mark(text)
    assert mark.outcome == outcome, plain(mark.feedback)


def test_a_lost_two_in_a_term_that_is_zero_is_shown_to_the_teacher():
    mark = markers_of(FIRST)[8].mark("sum (xi-c)^2 = sum (xi-xbar)^2 + (xbar-c) sum (xi-xbar) + n(xbar-c)^2 = RHS")
    assert mark.needs_teacher
    assert plain(mark.feedback).endswith("gives Σ (xᵢ − c)² = Σ (xᵢ − x̄)² + 2 (x̄ − c) Σ (xᵢ − x̄) + n (x̄ − c)².")


SPLIT = "SST = sum (ei + yhat_i - ybar)^2 = SSE + SSR + 2 sum ei (yhat_i - ybar)"
DERIVATIVE = "Let g(c) = sum (xi-c)^2. g'(c) = -2 sum (xi - c) = 0 gives c = xbar."


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (1, "sum (xi-xbar)(yi-ybar) = sum xi yi - xbar sum yi\n- ybar sum xi + n xbar ybar = sum xi yi - n xbar ybar"),
        (2, "E[b1] = sum ki E[yi] = sum ki\n(beta0 + beta1 xi)\n= beta0 sum ki + beta1 sum ki xi = beta1"),
        (2, "E[b1] = sum ki E[yi] = beta0 sum ki and then + beta1 sum ki xi = beta1"),
        (2, "E[b1] = sum ki E[yi] = beta0 sum ki + beta1 sum ki xi = beta0.0 + beta1.1 = beta1"),
        (4, SPLIT + "\nCross term:\n= 2 sum ei yhat_i - 2 ybar sum ei = 0"),
        (4, SPLIT + " and the last term is = 0"),
        (6, "yi = beta xi + ei so btilde = beta + sum xi ei/sum xi^2"),
        (8, "Cov(yi,yj) = sigma^2 (i = j)"),
        (10, "sum (xi-c)^2 = Sxx + n(xbar-c)^2. Equality means n(xbar-c)^2 = 0, i.e. c = xbar."),
    ],
)
def test_a_step_that_is_false_only_as_it_was_guessed_goes_to_the_teacher(question, text):
    mark = markers_of(SECOND)[question].mark(text)
    assert mark.outcome == "unclear", plain(mark.feedback)


@pytest.mark.parametrize(
    ("question", "text", "outcome"),
    [
        # Calculus needs both derivatives.
        (10, DERIVATIVE + " g''(c) = 2n > 0", "proved"),
        (10, DERIVATIVE, "unclear"),
        (10, DERIVATIVE.replace("-2", "2") + " g''(c) = 2n > 0", "false-step"),
        (10, "Let f(c) = sum (xi-c)^2. Then f(c) >= f(xbar).", "restated"),
        # Working back from the claim needs steps that are said to be reversible.
        (10, "LHS >= RHS <=> sum xi^2 - 2nc xbar + nc^2 >= sum xi^2 - n xbar^2 <=> n(c-xbar)^2 >= 0", "proved"),
        (10, "LHS >= RHS => sum xi^2 - 2nc xbar + nc^2 >= sum xi^2 - n xbar^2 => n(c-xbar)^2 >= 0", "unclear"),
        # To expand a covariance is not to work it out.
        (8, "Cov(ybar,b1) = (1/n) sum_i sum_j kj Cov(yi,yj) = 0", "gap"),
        (8, "Cov(ybar,b1) = sum ki Var(yi) = sigma^2 sum ki = 0", "unclear"),
        (5, "(n-1)E[s^2] = (n-1) sigma^2 so E[s^2] = sigma^2", "restated"),
        # Words may give the value of a term.
        (4, SPLIT + "\ncross term = sum ei yhat_i - ybar sum ei = 0", "proved"),
        (4, SPLIT + "\ncross term = 2 sum ei yhat_i + 2 ybar sum ei = 0", "unclear"),
        # A remark on a law is passed over.
        (2, "eps_i ~ N(0, sigma^2). E[b1] = sum ki E[yi] = beta0 sum ki + beta1 sum ki xi = beta1", "proved"),
        # A symbol that the question does not use may be taken over.
        (6, "Write Sxx for sum xi^2. Var(btilde) = sum xi^2 Var(yi)/Sxx^2 = sigma^2 Sxx/Sxx^2 = RHS", "proved"),
    ],
)
def test_a_less_usual_route_earns_full_marks_only_if_it_is_complete(question, text, outcome):
    mark = markers_of(SECOND)[question].mark(text)
    assert mark.outcome == outcome, plain(mark.feedback)


def test_the_claim_of_an_earlier_question_may_be_cited_and_that_of_a_later_one_may_not():
    variance = "Var(b0) = Var(ybar) + xbar^2 Var(b1) - 2 xbar Cov(ybar, b1) = sigma^2/n + xbar^2 sigma^2/Sxx - 0 (Q7)"
    assert markers_of(THIRD)[8].mark(variance).outcome == "proved"
    slope = "Var(b1) = (Var(b0) - sigma^2/n)/xbar^2 = (sigma^2 xbar^2/Sxx)/xbar^2 = sigma^2/Sxx (Q8)"
    assert markers_of(THIRD)[5].mark(slope).outcome == "gap"


def test_a_sheet_does_not_offer_the_moment_that_it_asks_for():
    [paper] = build_papers(read_problem_set(DATA / "08.toml"))
    for field, marker in zip(paper.fields, proof_markers(paper).values(), strict=True):
        assert marker.mark(field.key_answer).outcome == "proved"
    offered = [plain([lemma]) for lemma in paper.fields[7].maths.lemmas]
    assert offered == ["Sxx = Σ xᵢ² − n x̄²", "Var(x̄) = σ²/n", "E[x̄] = μ"]


def test_the_wrong_multiple_of_a_sum_that_is_zero_is_named():
    mark = markers_of(THIRD)[7].mark("b1 = sum k_i y_i, so by A3 Cov(ybar, b1) = sigma^2 sum k_i = 0")
    assert mark.needs_teacher
    assert plain(mark.feedback).endswith("the wrong multiple of a term that happens to be zero: Σ kᵢ.")
