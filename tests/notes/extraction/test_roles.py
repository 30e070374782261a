"""What a relation is for: "given" is kept for what the text plainly introduces, and the rest are claims."""

import pytest

from tests.notes.outcomes import LINE, MATRIX, cases, expect, expect_last

HABITS = {
    "a formula for the slope is a claim": (r"The slope is $\hat\beta_1 = S_{xy}/S_{yy}$.", "warning"),
    "a definition may follow its use": (r"$\sum g_i = 0$, where $g_i = x_i - \bar x$.", "proved, given"),
    "a theorem may come before its definitions": (
        "We have $T = A + B$.\n\nDefine $A = u^2$, $B = 2uv + v^2$ and $T = (u + v)^2$.",
        "proved, given, given, given",
    ),
    "a restated definition with a slip is an error": (
        LINE + "Let $e_i = y_i - \\hat y_i$.\n\n# Later\n\nRecall $e_i = y_i + \\hat y_i$.",
        "given, given, error",
    ),
    "a letter may be defined anew": (
        "# One\nLet $z = a + b$.\n\n# Two\nLet $z = a - b$. So $z + b = a$.",
        "given, given, proved",
    ),
    "a hypothesis holds in its sentence": (
        LINE + r"If $\bar x = 0$, then $\hat\beta_0 = \bar y$.",
        "given, given, proved",
    ),
    "a hypothesis ends with its section": (
        LINE
        + "If $\\bar x = 0$, the line is centred.\n\n# Next\n\nSo $\\hat\\beta_0 = \\bar y + \\hat\\beta_1 \\bar x$.",
        "given, given, warning",
    ),
    "a null hypothesis is given": (
        LINE + r"We test $H_0: \beta_1 = 0$ against $H_1: \beta_1 \neq 0$.",
        "given, given, given",
    ),
    "constraints hold for the rest of a proof": (
        LINE + r"For unbiasedness we need $\sum c_i = 0$ and $\sum c_i x_i = 1$. So $E[\sum c_i y_i] = \beta_1$.",
        "given, given, given, conditional",
    ),
    "suppositions in a list support a later step": (
        "Suppose that:\n\n- $\\sum a_i = 0$\n- $\\sum a_i x_i = 1$\n\nSo $\\sum a_i (x_i - \\bar x) = 1$.",
        "given or not-checked, given or not-checked, proved or conditional",
    ),
    "to take expectations supposes nothing": (r"Taking expectations: $$E[(X + 1)^2] = E[X^2] - 2E[X] + 1$$", "error"),
    "a worked value defines nothing": (
        LINE + r"Here $\hat\beta_1 = 0.975$. Also $\hat y = 0.075 + 0.975 x$. And $\sum e_i = 0$.",
        "given, given, given or not-checked, proved",
    ),
    "a denied formula is not reported": (r"It is not true that $(a + b)^2 = a^2 + b^2$.", "not-checked"),
    "a condition on the data is not reported": (r"Both slopes agree. $\sum x_i^2 = \sum y_i^2$.", "not-checked"),
    "a limit is no step": (r"$\hat\beta_1 \to \beta_1$ and $s \approx \sigma$.", ""),
    "an index range is given": (r"$x_i - x_i = 0$ for $i = 1, \dots, n$.", "proved, given"),
    "a brace may define a symbol": (r"$$a + b + c = \underbrace{a + b}_{g} + c = g + c$$", "proved, proved"),
    "a function is applied": (
        r"Let $Q(a) = \sum (y_i - a)^2$. Then $Q(\bar y) = \sum y_i^2 - n \bar y^2$.",
        "given, proved",
    ),
    "a standard error belongs to its estimator": (
        LINE + r"Let $se(\hat\beta_1) = s/\sqrt{S_{xx}}$ and $se(\hat\beta_0) = s\sqrt{1/n + \bar x^2/S_{xx}}$.",
        "given, given, given",
    ),
    "a mistake that is then disowned": ("So $$Var(2X) = 2 Var(X)$$\n\nWrong! The factor is squared.", "not-checked"),
    "a later clause denies nothing": (r"Because $$\sum x_i^2 = S_{xx} + n \bar x$$ we never lose.", "warning"),
    "a note is no denial": (r"We note that $\sum (x_i - \bar x)^2 = \sum x_i^2 + n \bar x^2$.", "error"),
    "a denial ends at a semicolon": (
        LINE + r"It is not true of each point; it is the mean that is linear, $E[y_i] = \beta_0 - \beta_1 x_i$.",
        "given, warning",
    ),
}
CONCLUSIONS = {
    "a true one": (r"If $Y = aX$, then $Var(Y) = a^2 Var(X)$.", "given, proved"),
    "a wrong sign": (LINE + r"If $\bar x = 0$, then $\hat\beta_0 = -\bar y$.", "given, given, error"),
    "a lost square": (r"If $Y = aX$, then $Var(Y) = a Var(X)$.", "given, error or warning or not-checked"),
    "a lost term": (r"If $z = a + b$, then $z^2 = a^2 + b^2$.", "given, error or warning or not-checked"),
    "one that looks like a definition": (r"If $X$ is binary, then $q = p (1 - p)$.", "not-checked"),
}
RESIDUAL_SUM = LINE + "With the residual sum of squares SSE, "


@cases(HABITS)
def test_the_role_of_a_relation(text, expected):
    expect(text, expected)


@cases(CONCLUSIONS)
def test_the_conclusion_of_if_and_then_is_a_claim(text, expected):
    expect(text, expected)


@pytest.mark.parametrize(
    ("opening", "right", "wrong"),
    [
        (LINE + "So", r"R^2 = 1 - \frac{\sum e_i^2}{S_{yy}}", r"R^2 = \frac{\sum e_i^2}{S_{yy}}"),
        (RESIDUAL_SUM + "the coefficient of determination is", "R^2 = 1 - SSE/SST", "R^2 = SSE/SST"),
        (RESIDUAL_SUM + "we define", "R^2 = 1 - SSE/SST", "R^2 = SSE/SST"),
        (LINE + "The standard error is", r"se(\hat\beta_1) = s/\sqrt{S_{xx}}", r"se(\hat\beta_1) = s/S_{xx}"),
        (MATRIX + "The hat matrix is", "H = X(X'X)^{-1}X'", "H = X(X'X)X'"),
    ],
    ids=["R squared", "R squared by name", "R squared as a definition", "a standard error", "the hat matrix"],
)
def test_a_formula_for_a_standard_statistic_is_a_claim(opening, right, wrong):
    expect_last(f"{opening} $${wrong}$$", "warning or error")
    expect_last(f"{opening} $${right}$$", "proved or conditional")


def test_a_slip_is_reported_though_it_is_announced_as_a_definition():
    expect(MATRIX + "Define the hat matrix $$H = X(X'X)X'$$", "given, warning")


def test_rows_under_a_brace_that_stand_alone_are_claims():
    expect(
        r"We have $$\begin{cases} (a+b)^2 &= a^2 + 2ab + b^2 \\ (a-b)^2 &= a^2 - 2ab + b^2 \end{cases}$$",
        "proved, proved",
    )


def test_a_word_in_the_title_of_a_slide_introduces_none_of_its_items():
    items = r"\begin{itemize}\item $(a+b)^2 = a^2 + 2ab + b^2$\end{itemize}"
    slide = r"\begin{frame}{Least squares with constraints}" + items + r"\end{frame}"
    expect(slide, "proved", name="slides.tex")
