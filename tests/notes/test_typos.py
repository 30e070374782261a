"""Typing slips that the form of a formula shows are warnings, even where its symbols have no meaning."""

import pytest

from tests.notes.outcomes import expect, steps_of

GRID = r"\begin{pmatrix} g_{11} & \dots & g_{1m} \\ \vdots & & \vdots \\ g_{r1} & \dots & g_{rm} \end{pmatrix}"
# Each has a formula with a slip, the same formula mended, and some words of the warning.
SLIPS = {
    "a sum with its limit for its index": (
        r"T = \sum_{j=1}^m q_m w_m",
        r"T = \sum_{j=1}^m q_j w_j",
        "the sum is over j, but its terms have m and no j",
    ),
    "a product with another index": (
        r"Q = \prod_{j=1}^m g(z_i)",
        r"Q = \prod_{j=1}^m g(z_j)",
        "the product is over j, but its terms have i and no j",
    ),
    "a run that changes case": (
        r"T = w_1 G_1 + \dots + w_m g_m",
        r"T = w_1 G_1 + \dots + w_m G_m",
        "the letter of g_{m} is out of step",
    ),
    "a run that loses a hat": (
        r"T = \hat\gamma_1 z_1 + \dots + \gamma_m z_m",
        r"T = \hat\gamma_1 z_1 + \dots + \hat\gamma_m z_m",
        r"the accent of \gamma_{m} is out of step",
    ),
    "a run that loses a square": (
        r"T = z_1^2 + z_2^2 + \dots + z_m",
        r"T = z_1^2 + z_2^2 + \dots + z_m^2",
        "the exponent of z_{m} is out of step",
    ),
    "a run with two ends": (
        r"T = w_1 z_1 + w_2 z_2 + \dots + w_m z_r",
        r"T = w_1 z_1 + w_2 z_2 + \dots + w_m z_m",
        "the subscript of z_{r} is out of step",
    ),
    "a coefficient that is repeated": (
        r"T = \gamma_1 z_1 + \gamma_1 z_2 + \dots + \gamma_m z_m",
        r"T = \gamma_1 z_1 + \gamma_2 z_2 + \dots + \gamma_m z_m",
        r"the subscript of \gamma_{1} is out of step",
    ),
    "a column of a matrix with a stray entry": (
        r"G = \begin{pmatrix} g_{1,1} & h \\ g_{2,2} & h \\ \vdots & \vdots \\ g_{r,1} & h \end{pmatrix}",
        r"G = \begin{pmatrix} g_{1,1} & h \\ g_{2,1} & h \\ \vdots & \vdots \\ g_{r,1} & h \end{pmatrix}",
        "the subscript of g_{2,2} is out of step",
    ),
    "a transpose lost after an inverse": (r"K = (G'WG)^{-1} G W", r"K = (G'WG)^{-1} G' W", "only if G is square"),
    "a transpose lost in bold": (
        r"K = \mathbf{(G^TG)^{-1} G}",
        r"K = \mathbf{(G^TG)^{-1} G}^T",
        "only if G is square",
    ),
    "a stray transpose before an inverse": (r"K = G'(G'G)^{-1} Q", r"K = G(G'G)^{-1} Q", "only if G is square"),
    "a transpose lost inside an inverse": (r"K = q (ZZ)^{-1}", r"K = q (Z'Z)^{-1}", "only if Z is square"),
    "a sandwich with no transpose": (r"K = R (G'G)^{-1} R", r"K = R (G'G)^{-1} R'", "only if R is square"),
    "a matrix as an exponent": (r"K = B^T F^T B^F", r"K = B^T F^T B^T", "the matrix F stands as an exponent"),
    "a matrix for its determinant": (
        r"\det(qB) = q^m B",
        r"\det(qB) = q^m \det(B)",
        "a determinant is a number",
    ),
    "a variance with no square": (
        r"s_w^2 = \frac{1}{m} \sum_{i=1}^m (y_i - q)",
        r"s_w^2 = \frac{1}{m} \sum_{i=1}^m (y_i - q)^2",
        "these deviations are not squared",
    ),
    "a normal density with no minus": (
        r"g(z) = \frac{1}{\sqrt{2\pi}} e^{\frac{z^2}{2}}",
        r"g(z) = \frac{1}{\sqrt{2\pi}} e^{-\frac{z^2}{2}}",
        "the exponent of a normal density is negative",
    ),
    "an absolute value with a symmetric law": (
        r"\frac{|g - q|}{w} \sim t_{m}",
        r"\frac{g - q}{w} \sim t_{m}",
        "an absolute value is never negative",
    ),
    "a variance for a standard deviation": (
        r"\frac{g - q}{\sigma^2 \sqrt{w}} \sim N(0, 1)",
        r"\frac{g - q}{\sigma \sqrt{w}} \sim N(0, 1)",
        "divided by a variance",
    ),
}
SOUND = {
    "a sum of a constant": r"\sum_{j=1}^m z_i q = w z_i",
    "a mean of n observations": r"T = \sum_{i=1}^n \bar{z}_n",
    "an inner sum of what the outer one indexes": r"T = \sum_{i=1}^r \sum_{j=1}^m z_i",
    "a sum that covers a later term": r"T = \sum_{i=1}^n z_n - z_i",
    "two sequences in turn": r"T = g(z_1, Z_1, \dots, z_m, Z_m)",
    "the terms of a double sum": r"T = a_1 b_1 + a_1 b_2 + \dots + a_m b_m",
    "neighbouring pairs": r"T = z_1 w_2 + z_2 w_3 + \dots + z_{m-1} w_m",
    "a row times a column": r"T = g_{11} z_1 + g_{12} z_2 + \dots + g_{1m} z_m",
    "a vector over its squared length": r"k = (g'g)^{-1} g",
    "a sandwich in a square matrix": r"K = D (G'G)^{-1} D",
    "the trace of a matrix with one entry": r"\operatorname{tr}(B) = B",
    "a label that is a matrix": r"K = P^G G^T",
    "a factor split off a density": r"q = \frac{1}{\sqrt{2\pi}} e^{\frac{t^2}{2}} e^{-\frac{(z-t)^2}{2}}",
    "a minus in the denominator": r"g(z) = \frac{1}{\sqrt{2\pi}} \exp\left(\frac{z^2}{-2}\right)",
    "a standardised variance": r"\frac{s^2 - \sigma^2}{\sigma^2 \sqrt{w}} \sim N(0, 1)",
    "a sum of squares as a sum of products": r"SSE = q \sum_{i=1}^m (y_i - w_i) y_i",
}


def reports(formula):
    return [
        f"{step.reason}; {step.help}" for step in steps_of(f"$${formula}$$") if step.outcome in ("error", "warning")
    ]


@pytest.mark.parametrize(("wrong", "mended", "words"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_reported_until_it_is_mended(wrong, mended, words):
    [report] = reports(wrong)
    assert words in report
    assert reports(mended) == []


@pytest.mark.parametrize("formula", SOUND.values(), ids=SOUND)
def test_a_sound_formula_of_a_like_form_is_not_reported(formula):
    assert reports(formula) == []


def test_a_transpose_is_compared_with_the_matrix_just_written():
    opening = rf"G = {GRID}$$ $$G^T = \begin{{pmatrix}} g_{{11}} & \dots & "
    [report] = reports(opening + r"g_{m1} \\ \vdots & & \vdots \\ g_{1r} & \dots & g_{mr} \end{pmatrix}")
    assert "the transpose has g_{m1} where the matrix gives g_{r1}" in report
    assert reports(opening + r"g_{r1} \\ \vdots & & \vdots \\ g_{1m} & \dots & g_{rm} \end{pmatrix}") == []


def test_a_slip_that_a_chain_repeats_is_reported_once():
    steps = expect(r"$$T + q = \sum_{j=1}^m z_m w = u + v \sum_{j=1}^m z_m$$", "warning, not-checked")
    assert steps[1].code == "same-slip"


def test_a_slip_in_a_definition_hides_nothing_in_the_steps_that_use_it():
    text = r"Let $T = \sum_{j=1}^m z_m$. Then $2T = 2 m z_m$, and $(T + 1)^2 = T^2 - 2T + 1$."
    expect(text, "warning, proved, error")


def test_a_sum_is_examined_after_dots_in_a_chain():
    steps = steps_of(r"$$z_m = z_{m-1} + w_m = \cdots = z_0 + \sum_{j=1}^m w_m$$")
    assert steps[-1].reason == "the sum is over j, but its terms have m and no j"


def test_a_step_that_is_proved_as_written_is_left_alone():
    expect(r"$$\sum_{j=1}^m 2 z_m = 2 \sum_{j=1}^m z_m$$", "proved")


def test_an_option_of_a_quiz_may_be_wrong_on_purpose():
    expect("Which of these is not true?\n\n" + r"b. $K + Q = (G'G)^{-1} G$", "not-checked")
