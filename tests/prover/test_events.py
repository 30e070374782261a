"""Verdicts on probabilities, potential outcomes, sums over values, integrals and unknown functions."""

import pytest

from derivations import InputError, prove
from tests.prover.verdict_table import cases


@pytest.mark.parametrize("case", [case for case in cases("events") if case.verdict == "proved"], ids=str)
def test_each_proof_is_cross_checked(case):
    assert "not cross-checked" not in prove(case.claim, case.given, case.model).reason


def test_a_conditional_probability_lists_the_event_that_must_be_possible():
    result = prove(r"P(A \cap B) = P(A \mid B) P(B)", model="none")
    assert str(result) == "proved: P(A ∩ B) = P(A | B) P(B)\n  defined where: P(B) ≠ 0"


def test_a_proof_cites_that_a_variable_is_binary_and_what_it_is_independent_of():
    givens = [r"D \in \{0, 1\}", r"D \perp (Y_0, Y_1)"]
    result = prove(r"E[D Y_0 Y_1] = P(D = 1) E[Y_0 Y_1]", given=givens, model="none")
    assert result.details() == [("assuming", "D² = D; D is independent of (Y₀, Y₁)")]


def test_independence_of_each_outcome_alone_does_not_split_their_product():
    givens = [r"D \perp Y_0", r"D \perp Y_1"]
    assert prove(r"E[D Y_0 Y_1] = E[D] E[Y_0 Y_1]", given=givens, model="none").verdict != "proved"


def test_an_unknown_function_is_named_as_the_reason_for_no_verdict():
    result = prove(r"\sin(x)^2 + \cos(x)^2 = 1", model="none")
    assert result.reason == "it does not follow from the algebra alone, and the value of sin(x) is not known"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (r"\infty - \infty = 0", r"\\infty is not read here"),
        (r"\int x + 1 \, dx = 0", "this integral has no dx"),
        (r"\sum_{x \in A} P(X = x) = 1", "a sum over this range is not read"),
        (r"E[\hat g(x)] = \hat g(x)", "is an unknown function"),
    ],
)
def test_a_form_that_could_be_misjudged_is_refused(claim, message):
    with pytest.raises(InputError, match=message):
        prove(claim, model="none")
