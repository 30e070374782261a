"""A repair restores what the author meant, or is not offered."""

import pytest

from tests.notes.outcomes import CLASSICAL, LINE, MATRIX, expect, expect_last, steps_of


def repaired(text, step):
    [edit] = step.fix.edits
    return text[: edit.place.start] + edit.new + text[edit.place.end :]


def offered(text):
    """The formula that the last step's repair gives, without its spaces."""
    fix = steps_of(text)[-1].fix
    return fix and fix.tex.replace(" ", "")


@pytest.mark.parametrize(
    ("opening", "left", "right", "meant"),
    [
        (LINE, "S_{xx}", r"\sum x_i^2 + n\bar{x}^2", r"\sum x_i^2 - n\bar{x}^2"),
        (LINE, "S_{xx}", r"\sum x_i^2 - n\bar{x}", r"\sum x_i^2 - n\bar{x}^2"),
        (LINE, "S_{xx}", r"\sum x_i^3 - n\bar{x}^2", r"\sum x_i^2 - n\bar{x}^2"),
        (LINE, "S_{xy}", r"\sum (x_i - \bar{x}) y_i^2", r"\sum (x_i - \bar{x}) y_i"),
        (LINE, "S_{xy}", r"2 \sum (x_i - \bar{x}) y_i", r"\sum (x_i - \bar{x}) y_i"),
        (LINE, r"\hat\beta_0", r"\bar y - \beta_1 \bar x", r"\bar y - \hat{\beta}_1 \bar x"),
        (LINE, r"\hat\beta_0", r"\bar y - \hat\beta_1", r"\bar y - \hat\beta_1 \bar{x}"),
        (LINE, r"\sum_j h_{ij} x_j", "x_j", "x_i"),
        (CLASSICAL, r"E[\sum e_i^2]", r"(n-1)\sigma^2", r"(n-2)\sigma^2"),
        (CLASSICAL, r"Cov(\hat\beta_0, \hat\beta_1)", r"\sigma^2 \bar x/S_{xx}", r"-\sigma^2 \bar x/S_{xx}"),
        (MATRIX, r"\hat\beta", "(X'X) X'y", "(X'X)^{-1} X'y"),
        (MATRIX, r"\hat\beta", r"(X^\top X)^{-1} X y", r"(X^\top X)^{-1} X^\top y"),
        (MATRIX, r"\hat\beta", "(X'X)^{-1} y", "(X'X)^{-1} X' y"),
    ],
    ids=lambda value: "" if value.startswith("The model") else None,
)
def test_a_slip_of_one_token_is_undone_in_the_authors_notation(opening, left, right, meant):
    text = f"{opening}So $${left} = {right}$$"
    step = expect_last(text, "warning or error")
    assert step.fix.tex == f"{left} = {meant}"
    expect_last(repaired(text, step), "proved")


@pytest.mark.parametrize(
    ("opening", "left", "right", "meant"),
    [
        (LINE, "S_{xx}", r"\sum x_i^2 - \bar{x}^2", r"\sum x_i^2 - n \bar{x}^2"),
        (LINE, "S_{xx}", r"x_i^2 - n\bar{x}^2", r"\sum x_i^2 - n\bar{x}^2"),
        (LINE, "S_{xx}", r"\sum x_i^2 - \frac1n \sum x_i^2", r"\sum x_i^2 - \frac1n \left(\sum x_i\right)^2"),
        (LINE, "S_{xy}", r"\sum (x_i - \bar y) y_i", r"\sum (x_i - \bar x) y_i"),
        (LINE, r"\hat\beta_1", r"\frac{S_{xx}}{S_{xy}}", r"\frac{S_{xy}}{S_{xx}}"),
        (LINE, r"\hat\beta_1", "S_{xy}", "S_{xy}/S_{xx}"),
        (LINE, r"\hat\beta_0", r"\hat\beta_1 \bar x - \bar y", r"\bar y - \hat\beta_1 \bar x"),
        (CLASSICAL, "E[SSE]", r"n\sigma^2", r"(n-2)\sigma^2"),
        (CLASSICAL, r"Var(\hat\beta_1)", r"\sigma^2", r"\sigma^2/S_{xx}"),
        ("", "Var(X)", "E[X]^2 - E[X^2]", "E[X^2] - E[X]^2"),
        (MATRIX, r"\hat\beta", "(XX')^{-1}X'y", "(X'X)^{-1}X'y"),
    ],
    ids=lambda value: "" if value.startswith("The model") else None,
)
def test_a_larger_slip_gets_the_repair_that_was_meant_or_none(opening, left, right, meant):
    text = f"{opening}So $${left} = {right}$$"
    expect_last(text, "warning or error or not-checked")
    assert offered(text) in (None, f"{left}={meant}".replace(" ", ""))


# An edit of each subject would make its step true: a factor, a sign, or a hat or a transpose taken off.
@pytest.mark.parametrize(
    ("opening", "subject", "right"),
    [
        (CLASSICAL, r"Var(\hat\beta_1)", r"\sigma^2 S_{xx}"),
        (CLASSICAL, r"Var(\bar y)", r"n \sigma^2"),
        ("", "Var(X)", "E[X]^2 - E[X^2]"),
        ("", "Cov(X, Y)", "E[X] E[Y] - E[XY]"),
        (LINE, r"\hat\beta_0", r"\hat\beta_1 \bar x - \bar y"),
        (LINE, r"\hat y_i", r"\beta_0 + \beta_1 x_i + \varepsilon_i"),
        (CLASSICAL, r"Var(\hat y_i)", r"\sigma^2"),
        ("Let $A$ be a fixed matrix. ", r"\nabla_x (x^T A x)", "2Ax"),
    ],
    ids=lambda value: "" if value.startswith("The model") else None,
)
def test_a_repair_never_changes_the_subject_of_a_formula(opening, subject, right):
    step = expect_last(f"{opening}So $${subject} = {right}$$", "conditional or warning or error or not-checked")
    assert step.fix is None or step.fix.tex.startswith(f"{subject} = ")


def test_a_subject_gets_back_a_hat_that_it_lost():
    assert offered(LINE + r"Solve for $\hat\beta_1$. So $$\beta_1 = S_{xy}/S_{xx}$$") == r"\hat{\beta}_1=S_{xy}/S_{xx}"


@pytest.mark.parametrize(
    "text",
    [
        LINE + "\n\nMultiply each $y_i$ by 100. The new slope is $$\\hat\\beta_1 = 100 S_{xy}/S_{xx}$$",
        r"Take $y_i = \alpha + \beta D_i + u_i$, with $D_i$ a dummy."
        "\n\nCode the groups by signs instead. So $$\\hat\\beta = (\\bar y_1 - \\bar y_0)/2$$",
    ],
    ids=["new units", "a new coding"],
)
def test_a_repair_does_not_undo_a_change_that_the_words_announce(text):
    assert offered(text) is None


def test_copying_the_other_side_is_no_repair():
    assert offered(LINE + r"So $$\hat\beta_1 = \beta_1$$") is None


def test_the_other_side_transposed_is_no_repair():
    mended = offered(MATRIX + r"Put $e = y - X(X^\top X)^{-1}X^\top y$. So $$\operatorname{Var}(e) = \sigma^2 I$$")
    assert mended is None or "(I-H)" in mended


def test_a_slip_in_a_definition_is_mended_there():
    text = LINE + "So $\\hat\\beta_0 = \\sum g_i y_i$,\nwhere $g_i = 1/n + \\bar x (x_i - \\bar x)/S_{xx}$."
    _, step, _ = expect(text, "given, error, given")
    assert (step.fix.edits[0].place.line, step.fix.tex) == (2, r"g_i = 1/n - \bar x (x_i - \bar x)/S_{xx}")
    expect(repaired(text, step), "given, proved, given")


def test_a_dropped_factor_is_put_back_and_the_whole_chain_holds():
    text = r"We have $$\sum (x_i - \bar x)(z_i - \bar z) = \sum x_i z_i - n \bar x = \sum (x_i - \bar x) z_i$$"
    step, _ = expect(text, "error, not-checked")
    expect(repaired(text, step), "proved, proved")


def test_a_repair_leaves_the_authors_macros_and_spacing():
    text = r"$\newcommand{\gram}{X'X}$ " + MATRIX + r"$$\hat\beta  =  (\gram)\, X'y$$"
    assert repaired(text, expect_last(text, "error")) == text.replace(r"(\gram)", r"(\gram)^{-1}")


def test_a_repair_says_which_occurrence_it_changes():
    step = expect_last("$$(a + b)^2 = a^2 + 2 a b + b^2 + b^2 - b$$", "error")
    assert step.fix.message.startswith("with b for the first b^2")


def test_a_difference_that_is_the_wrong_way_round_is_turned_back():
    text = MATRIX + r"The residuals are $$\hat\varepsilon = X\hat\beta - y$$"
    assert offered(text) == r"\hat\varepsilon=y-X\hat\beta"
