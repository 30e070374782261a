"""Derivations fit a slide: the idea comes before the expansion, in a few short steps that are each named."""

import json
from pathlib import Path
from unicodedata import normalize

import pytest

from derivations import steps
from derivations.steps.algebra.products import size
from derivations.steps.algebra.school import VAGUE
from derivations.terms.printing import to_text

DATA = Path(__file__).parents[1] / "data" / "derivations.jsonl"
QUESTIONS = {question.pop("name"): question for question in map(json.loads, DATA.read_text("utf-8").splitlines())}
# The questions that still take more than eight steps.
LONG = {"t-in-r", "error-squares", "limit-origin", "limit-random", "k-unbiased", "law-f", "law-one-sample"}
# These work out two sums apart, or derive the result that they would otherwise only restate.
LONG |= {"two-stages", "biased-variance", "anova-mse", "anova-msa", "ratio-estimator"}


def derived(name):
    derivation = steps.derive(**QUESTIONS[name])
    assert derivation.verdict == "proved"
    return derivation


def text(*parts):
    """Words and terms as one text, without citations."""
    shown = [part if isinstance(part, str) else to_text(part) for part in parts if not hasattr(part, "origin")]
    return normalize("NFC", "".join(shown))


def reasons(name):
    return [text(*[part for part in step.reason if part not in step.lemmas]) for step in derived(name).steps]


def lines(name):
    return [text(step.right) for step in derived(name).steps]


@pytest.mark.parametrize("name", QUESTIONS)
def test_an_exercise_of_a_first_course_takes_at_most_eight_named_steps(name):
    derivation = derived(name)
    assert not [step for step in derivation.steps if step.leap]
    if name not in LONG:
        assert len(derivation.steps) <= 8
        assert not [step for step in derivation.steps if step.reason in VAGUE]


@pytest.mark.parametrize(
    "name",
    [
        *("t-squared", "t-squared-in-r", "adjusted-r-squared", "adjusted-r-squared-named", "f-in-r-squared"),
        *("f-of-restrictions", "two-f", "wald", "iv-slope", "attenuation", "attenuation-ratio"),
    ],
)
def test_no_line_is_more_than_twice_as_long_as_the_claim(name):
    derivation = derived(name)
    longest = max(map(size, derivation.statement.args))
    assert max(size(side) for step in derivation.steps for side in (step.left, step.right)) <= 2 * longest


@pytest.mark.parametrize("name", [name for name in QUESTIONS if name.startswith("frisch-waugh")])
def test_frisch_waugh_rests_on_orthogonality_and_writes_out_no_estimate(name):
    said = reasons(name)
    assert any("is orthogonal to" in reason for reason in said)
    assert "the least-squares formula" not in said


def test_f_in_r_squared_puts_in_each_sum_of_squares_and_cancels():
    assert lines("f-in-r-squared") == [
        "SSR / (SSE / (n − 2))",
        "(n − 2) R² SST / (SST (1 − R²))",
        "R² / ((1 − R²) / (n − 2))",
    ]


@pytest.mark.parametrize("name", ["t-squared", "adjusted-r-squared", "adjusted-r-squared-named", "wald"])
def test_nothing_is_multiplied_out_only_to_be_gathered_again(name):
    assert not {"multiply out", "use a common denominator"} & set(reasons(name))


def test_a_second_calculation_in_other_letters_is_not_repeated():
    assert "the same steps, with xᵢ for yᵢ" in reasons("wald")


def test_the_instrumental_slope_starts_from_the_ratio_of_covariances():
    first, *_, last = derived("iv-slope").steps
    assert (text(first.left), text(last.right)) == ("Cov(z, y) / Cov(z, x)", "β₁")


def test_attenuation_ends_on_the_slope_times_the_reliability_ratio():
    slope, ratio = derived("attenuation").answer.args
    assert (text(slope), text(ratio)) == ("β₁", "Var(x*) / (Var(x*) + Var(e))")


@pytest.mark.parametrize(
    ("function", "name"),
    [
        ("p (1 - p)", "the product rule"),
        (r"\frac{p}{1 - p}", "the quotient rule"),
        ("(1 - p)^2", "the chain rule"),
        (r"\log(1 - p)", "the chain rule"),
        ("3 p^2", "differentiate"),
    ],
)
def test_a_derivative_names_the_rule_that_it_uses(function, name):
    assert steps.derive(rf"\frac{{d}}{{dp}} {function}", model="none").steps[0].reason == (name,)


def test_a_variance_that_comes_back_is_solved_for():
    assert lines("ar-variance")[-2:] == ["ρ² Var(u) + σ²", "σ² / (1 − ρ²)"]
    assert reasons("ar-variance")[-1] == "solve for Var(u)"


def test_an_identity_is_never_solved_for_its_own_unknown():
    assert not [reason for reason in reasons("slope-in-r") if reason.startswith("solve for")]


def test_no_step_divides_by_an_estimate_that_the_claim_does_not():
    assert not [line for line in lines("fit-on-data") if "/ β" in line or "/β" in line]


def test_the_orthogonality_of_a_given_residual_is_shown_when_it_is_the_question():
    given = [r"u_i = y_i - b x_i", r"b = \frac{\sum x_i y_i}{\sum x_i^2}"]
    derivation = steps.derive(r"\sum u_i x_i = 0", given)
    assert text(*derivation.steps[0].reason) == "definition of uᵢ"


def test_a_result_with_its_terms_moved_across_is_not_cited_as_its_own_proof():
    cited = {lemma.source for step in derived("slope-error-sum").steps for lemma in step.lemmas}
    assert "slope-error" not in cited
