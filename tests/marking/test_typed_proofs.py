"""Typed proofs get the verdicts with which they are labelled, and the catalogue's own proofs earn full marks."""

from fractions import Fraction

import pytest

from derivations.keys.build import build_papers
from derivations.keys.problem_set import ProblemSet, QuestionSpec
from derivations.marking.problem import problem_of
from derivations.marking.proofs.marker import ProofMarker
from derivations.output.documents.terminal import plain
from derivations.steps import catalogue
from derivations.terms.printing import to_latex
from tests.marking.typed_proofs import labelled_proofs, marker_for

OUTCOME_OF_LABEL = {"right": "proved", "slip": "false-step"}
VARIANCE = "prove = slope-variance"
LAWS_AND_LIMITS = [name for name in catalogue.NAMES if name.endswith(("-law", "-consistent"))]


def as_case(proof):
    marks = [pytest.mark.xfail(reason="a known miss", strict=True)] if proof.is_missed else []
    return pytest.param(proof, id=f"line {proof.line}", marks=marks)


@pytest.mark.parametrize("proof", [as_case(proof) for proof in labelled_proofs()])
def test_a_typed_proof_gets_the_verdict_of_its_label(proof):
    mark = marker_for(proof.question).mark(proof.text)
    expected = ("gap", "unclear") if proof.is_left_to_teacher else (OUTCOME_OF_LABEL.get(proof.label, proof.label),)
    assert mark.outcome in expected, mark.feedback
    assert (mark.share == 1) == (mark.outcome == "proved")
    assert mark.share == 0 or proof.label != "restated"


def field_and_marker(name, notation="default", lemmas=True):
    [paper] = build_papers(ProblemSet(notation=notation, questions=(QuestionSpec("prove", name, lemmas=lemmas),)))
    [field] = paper.fields
    return field, ProofMarker(problem_of(field.maths.derivation, field.claims, lemmas))


@pytest.mark.parametrize("name", LAWS_AND_LIMITS)
def test_a_proof_of_a_law_or_a_limit_is_not_marked_down(name):
    field, marker = field_and_marker(name)
    assert marker.mark(field.key_answer).outcome in ("proved", "gap", "unclear")


@pytest.mark.parametrize("name", [name for name in catalogue.NAMES if name not in LAWS_AND_LIMITS])
def test_the_keys_proof_earns_every_mark_and_its_claim_alone_does_not(name):
    field, marker = field_and_marker(name)
    assert marker.mark(field.key_answer).outcome == "proved"
    assert marker.mark("\n".join(map(to_latex, field.claims))).share < 1


@pytest.mark.parametrize("notation", ["wooldridge", "gujarati", "kutner", "conditional"])
@pytest.mark.parametrize("name", ["slope", "ssr", "covariance", "sum-of-squares", "matrix-variance"])
def test_the_keys_proof_earns_every_mark_in_another_notation(name, notation):
    field, marker = field_and_marker(name, notation)
    assert marker.mark(field.key_answer).outcome == "proved"


@pytest.mark.parametrize("name", ["slope", "slope-unbiased", "slope-variance", "sum-of-squares", "matrix-variance"])
def test_the_keys_proof_earns_every_mark_where_the_lemmas_are_withheld(name):
    field, marker = field_and_marker(name, lemmas=False)
    assert marker.mark(field.key_answer).outcome == "proved"


def test_the_first_false_step_gets_its_counterexample_and_the_steps_before_it_earn_a_part():
    mark = marker_for(VARIANCE).mark("Var(b1) = sum k_i^2 Var(y_i)\n= sigma sum k_i^2\n= sigma^3/Sxx")
    assert plain(mark.feedback) == "Line 2, Σ kᵢ² Var(yᵢ) = σ Σ kᵢ², is false: for σ = 2, x = (0, 1): left 8, right 4."
    assert mark.share == Fraction(1, 8)


def test_a_step_is_judged_under_the_questions_own_assumptions():
    step = "Var(b1) = sum k_i^2 Var(y_i) = sum k_i^2 Var(y_1)"
    assert marker_for(VARIANCE).mark(step).outcome != "false-step"
    hetero = r"claim = Var(\hat\beta_1) = \frac{\sum (x_i - \bar x)^2 \sigma_i^2}{S_{xx}^2}; model = hetero"
    assert marker_for(hetero).mark(step).outcome == "false-step"


@pytest.mark.parametrize(
    "text",
    [
        "x" * 30_000,
        "(" * 19_000,
        "a = " * 500 + "b",
        "Var(b1) = 9^9^9^9^9",
        "sum^i y_i = 0",
        "A = B + 1\nB = A + 1\nVar(b1) = A",
        "\n".join(f"A_{{{k + 1}}} = A_{{{k}}}^2 + A_{{{k}}}" for k in range(60)) + "\nVar(b1) = A_{60}",
        "\n".join(f"sum(sum(sum(x_i + {k})))/a b = E(a - b)^2 sum(x_i) y_i" for k in range(190)),
        "Var(b1) = __import__('os').getcwd()",
    ],
    ids=lambda text: text[:20],
)
def test_text_that_is_too_large_or_is_no_maths_goes_to_the_teacher(text):
    assert marker_for(VARIANCE).mark(text).outcome == "unclear"


PLAIN_PROOF = """b1 = beta1 + sum (x_i - xbar) eps_i/Sxx, so Var(b1) = (1/Sxx^2) sum (x_i - xbar)^2 Var(eps_i)
= (1/Sxx^2) sigma^2 sum (x_i - xbar)^2
= sigma^2 * Sxx/Sxx^2 = sigma^2/Sxx"""
SPELLINGS = {
    "xbar": ["x bar", "X-bar", "x_mean", "mean(x)"],
    "b1": ["b1^", "beta hat 1", "ß1hat", "𝛽̂1", r"\hat\beta_{1}^{OLS}"],
    "sigma^2": ["s^2", "sigma squared", "sigma_sq", r"\sigma_u^2", "σ_ε²", "𝜎²"],
    "sum ": ["summation ", "sum_i=1^n ", "Σ(i=1 to n) ", "∑ᵢ₌₁ⁿ ", "sum from i=1 to n of ", r"\sum_{i=1}^N "],
    "Sxx": ["SSx", "SS_X"],
    "_i": ["(i)", "[i]"],
    "Var": ["variance", "𝕍"],
    " * ": [" x ", " × "],
}


@pytest.mark.parametrize(("usual", "other"), [(usual, each) for usual in SPELLINGS for each in SPELLINGS[usual]])
def test_a_proof_earns_every_mark_however_its_symbols_are_spelled(usual, other):
    mark = marker_for(VARIANCE).mark(PLAIN_PROOF.replace(usual, other))
    assert mark.outcome == "proved", plain(mark.feedback)


@pytest.mark.parametrize(("usual", "other"), [("b1", "b(1)"), ("_i", " i"), (" * ", " . "), (" - ", " — ")])
def test_a_spelling_that_is_not_understood_costs_no_marks(usual, other):
    assert marker_for(VARIANCE).mark(PLAIN_PROOF.replace(usual, other)).outcome in ("proved", "unclear")


def test_a_mark_does_not_depend_on_who_was_marked_before():
    proofs = [proof.text for proof in labelled_proofs() if proof.question == VARIANCE][::6]
    forwards, backwards = marker_for.__wrapped__(VARIANCE), marker_for.__wrapped__(VARIANCE)
    assert [forwards.mark(text) for text in proofs] == [backwards.mark(text) for text in proofs[::-1]][::-1]


@pytest.mark.parametrize(("cross_term", "is_doubted"), [("- 2 xbar", False), ("+ 2 xbar", True), ("- xbar", True)])
def test_a_wrong_multiple_of_a_covariance_that_is_zero_is_noticed(cross_term, is_doubted):
    text = f"Var(b0) = Var(ybar - b1 xbar) = Var(ybar) + xbar^2 Var(b1) {cross_term} Cov(ybar, b1)"
    mark = marker_for("prove = intercept-variance").mark(text + " = sigma^2/n + xbar^2 sigma^2/Sxx")
    assert ("happens to be zero" in plain(mark.feedback)) == is_doubted
