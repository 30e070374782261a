"""Marking typed formulas."""

from functools import cache

import pytest

from derivations.keys.build import build_papers
from derivations.keys.problem_set import ProblemSet, QuestionSpec
from derivations.marking.formulas import FormulaMarker
from derivations.output.documents.terminal import plain

ORIGIN = r"\tilde{\beta}_1 = \frac{\sum x_i y_i}{\sum x_i^2}"


@cache
def marker(name, kind="claim", subject=r"Var(\hat\beta_0)", **options):
    [paper] = build_papers(ProblemSet(questions=(QuestionSpec(kind, subject, **options),)))
    return FormulaMarker(next(field for field in paper.fields if field.column == f"Q1 {name}"))


@pytest.mark.parametrize(
    "typed",
    [
        r"\sigma^2 \left( \frac{1}{n} + \frac{\bar{x}^2}{S_{xx}} \right)",
        r"$\frac{\sigma^2 \sum x_i^2}{n \sum (x_i - \bar x)^2}$",
        "sigma^2*(1/n + xbar^2/Sxx)",
        "σ²/n + x̄²σ²/Sxx.",
        "= sigma^2/n + xbar^2 sigma^2/Sxx",
        "Var(b0) = Var(ybar) + xbar^2 Var(b1) = sigma^2/n + xbar^2 sigma^2/Sxx",
        "V = sigma^2 (1/n + xbar^2/Sxx)",
        "sigma^2 (1/n + xbar^2/D), where D = sum (x_i - xbar)^2",
        "Let D = sum (x_i - xbar)^2. Then the answer is sigma^2 (1/n + xbar^2/D)",
        "The variance is sigma^2 (1/n + xbar^2/Sxx), which is smallest when xbar = 0",
    ],
)
def test_an_equal_formula_is_right_however_it_is_typed(typed):
    assert marker("formula").mark(typed).outcome == "right"


def test_a_wrong_formula_gets_a_counterexample():
    mark = marker("formula").mark("sigma^2*(1/n + xbar/Sxx)")
    assert mark.outcome == "wrong"
    assert plain(mark.feedback) == "Var(β̂₀) = σ² (1/n + x̄/Sxx) is false: for σ = 1, x = (0, 1): left 1, right 3/2."


@pytest.mark.parametrize("typed", ["Var(b0)", "Var(ybar - b1*xbar)", "E[b0^2] - beta0^2", "LHS", "RHS"])
def test_the_question_is_not_its_own_answer(typed):
    mark = marker("formula").mark(typed)
    assert mark.outcome == "wrong"
    assert "still to be worked out" in mark.feedback


def test_a_symbol_is_barred_only_if_the_question_lists_those_to_use():
    typed = "sigma^2 (1/n + xbar^2 sum k_i^2)"
    listed = marker("formula", in_terms_of=(r"\sigma", r"\bar{x}", "S_{xx}")).mark(typed)
    assert (listed.outcome, listed.feedback) == (
        "wrong",
        "It equals the answer, but is not in the form asked for: it uses kᵢ.",
    )
    assert marker("formula").mark(typed).outcome == "teacher"


@pytest.mark.parametrize(
    "typed",
    [
        "sigma squared over n plus the rest",
        "sigma^2/n or sigma^2 (1/n + xbar^2/Sxx)",
        "sigma^2 (1/n + xbar^2/Q)",
        "sigma^2 (1/n + xbar^2/Sxx",
        "I do not know",
        "x" * 6000,
    ],
)
def test_what_cannot_be_read_or_decided_goes_to_the_teacher(typed):
    assert marker("formula").mark(typed).outcome == "teacher"


def test_a_bias_may_be_given_with_its_label():
    bias = marker("bias", "estimator", ORIGIN)
    assert bias.mark("Bias = beta0*n*xbar/sum(x_i^2)").outcome == "right"
    assert bias.mark("Bias = 0").outcome == "wrong"
    assert bias.mark("0").outcome == "wrong"
