"""The facts that a text states, how far each reaches, and the source that a step gives for it."""

import pytest
from click.testing import CliRunner

from derivations import check_text
from derivations.cli import main
from tests.notes.outcomes import CLASSICAL, LINE, MATRIX, cases, expect, expect_last

MODELS = {
    "each exercise has its own model": (
        "# One\n" + LINE + "$\\hat\\beta_1 = S_{xy}/S_{xx}$.\n\n"
        "# Two\nTake $y_i = \\beta_1 x_i + \\varepsilon_i$. $\\hat\\beta_1 = \\sum x_i y_i/\\sum x_i^2$.",
        "given, proved, given, proved",
    ),
    "a variable may be omitted from the fit": (
        r"Suppose $y_i = \beta_0 + \beta_1 x_i + \beta_2 z_i + u_i$, and we omit $z$."
        r" Then $E[\hat\beta_1] = \beta_1 + \beta_2 S_{xz}/S_{xx}$.",
        "given, conditional",
    ),
    "many regressors are not read as one": (
        r"Take $y_i = \beta_0 + \beta_1 x_{i1} + \dots + \beta_k x_{ik} + u_i$. So $E[SSE] = (n - k - 1)\sigma^2$."
        r" And $E[SSE] = (n - 2)\sigma^2$.",
        "given, conditional, warning or not-checked",
    ),
    "matrices": (
        MATRIX + r"So $\hat\beta = (X'X)^{-1}X'y$, $X'e = 0$ and $Var(\hat\beta) = \sigma^2 X'X$.",
        "given, proved, proved, warning",
    ),
    "matrices do not commute": (r"Recall $(AB)' = B'A'$. Then $(AB)^{-1} = A^{-1}B^{-1}$.", "proved, not-checked"),
    "a stated shape counts the columns": (
        MATRIX + r"Let $X$ be $n \times (k + 1)$. So $tr(M) = n - k - 1$ and $tr(H) = k - 1$.",
        "given, conditional, error",
    ),
    "a matrix may be called symmetric": (r"For symmetric $A$, $\nabla_w (w^\top A w) = 2Aw$.", "proved"),
    "a fit may have only a constant": (LINE + r"With only an intercept, $e_i = y_i - \bar y$.", "given, conditional"),
    "rows of the design matrix": (MATRIX + r"So $X'X = \sum_{i=1}^n x_i x_i'$.", "given, proved"),
    "a population line": (
        r"Let $Y = \alpha + \beta X + U$. Then $Cov(X, Y) = \beta Var(X)$ and $Cov(X, Y) = -\beta Var(X)$.",
        "given, conditional, warning or error",
    ),
    "a sample follows a regression": (
        LINE + "\n\n# Samples\n\nLet $x_1, \\dots, x_n$ be independent with mean $\\mu$ and variance $\\sigma^2$."
        " Then $Var(\\bar x) = \\sigma^2/n$ and $E[\\bar x^2] = \\mu^2 - \\sigma^2/n$.",
        "given, proved, error",
    ),
    "two slips do not outvote the model just stated": (
        LINE + "\n\n# Next\n\n"
        r"Now fit $y_i = \beta x_i + \varepsilon_i$."
        r" $$\sum e_i = 0$$ $$E[\sum e_i^2] = (n-2)\sigma^2$$ $$E[\sum e_i^2] = (n-1)\sigma^2$$",
        "given, given, not-checked, warning, conditional",
    ),
}
LAWS = {
    "plain letters are random": (r"$E[XY] = E[X] E[Y]$", "conditional"),
    "independence in words": (r"If $X$ and $Y$ are independent, $E[XY] = E[X] E[Y]$.", "proved"),
    "independence is only a guess after its paragraph": (
        "If $X$ and $Y$ are independent, all is easy.\n\nIn general $Var(X + Y) = Var(X) + Var(Y)$.",
        "conditional",
    ),
    "a wrong sign is not excused by independence": (r"$Var(X + Y) = Var(X) + Var(Y) - 2 Cov(X, Y)$", "error"),
    "uncorrelated in words": (r"For uncorrelated variables, $Var(\sum u_i) = \sum Var(u_i)$.", "conditional"),
    "a constant is not squared": (r"$Var(aX + b) = a Var(X)$", "error or warning or not-checked"),
    "a guess never gives zero equals zero": (r"$Cov(X + Y, w) = Cov(X, w) - Cov(Y, w)$", "error"),
    "letters declared constant": (r"Let $K$ be a constant. Then $Var(KX) = K^2 Var(X)$.", "proved"),
    "indices that may be meant to differ": (
        LINE + r"So $E[\varepsilon_i \varepsilon_j] = E[\varepsilon_i] E[\varepsilon_j]$.",
        "given, conditional or warning",
    ),
    "a standard normal has mean zero": (
        r"For a standard normal $Z$, $E[Z^2] = Var(Z) + E[Z]^2 = Var(Z)$.",
        "proved, conditional",
    ),
    "a bar may be defined as an expectation": (
        r"Write $\bar\theta = E[\hat\theta]$. So $E[(\hat\theta - \bar\theta)^2] = Var(\hat\theta)$.",
        "given, proved",
    ),
    "unequal variances": (
        LINE + r"Assume $Var(\varepsilon_i) = \sigma_i^2$. Then $Var(\hat\beta_1) = \sum k_i^2 \sigma_i^2$.",
        "given, given, conditional",
    ),
    "an assumption does not prove itself": (r"Assume $E[u_i] = 0$. Again, $E[u_i] = 0$.", "given, given"),
    "the mean and variance of a normal law": (
        LINE + r"Let $\varepsilon_i \sim N(0, \sigma^2)$. Then $\hat\beta_1 \sim N(\beta_1, \sigma^2/S_{xx})$"
        r" and $\hat\beta_0 \sim N(\beta_0, \sigma^2 (1/n - \bar x^2/S_{xx}))$.",
        "given, given, conditional, warning",
    ),
    "a chi-squared law needs the textbook assumptions": (
        LINE + r"So $SSE/\sigma^2 \sim \chi^2_{n-2}$.",
        "given, conditional",
    ),
}
SPECIAL_CASES = {
    "a later special case proves nothing before it": (
        MATRIX + "So $X'X = n$.\n\nCorollary 2: In the special case of one column, $X = 1_n$. So $X'X = n$.",
        "given, conditional or not-checked, given or not-checked, proved or conditional",
    ),
    "a change of meaning ends with its part": (
        LINE + "$\\hat\\beta_1 = S_{xy}/S_{xx}$.\n\n(a) Now $S_{xx} = \\sum x_i^2$.\n\n"
        "(b) Again $Var(\\hat\\beta_1) = \\sigma^2/S_{xx}$.",
        "given, proved or conditional, given or conditional, conditional",
    ),
    "an objective says that there is no intercept": (
        LINE + "\n\n(a) Minimise $Q = \\sum (y_i - \\beta_1 x_i)^2$. So $E[SSE] = (n - 1)\\sigma^2$.\n\n"
        "(b) As before, $E[SSE] = (n - 2)\\sigma^2$.",
        "given, given or not-checked, conditional, conditional",
    ),
    "two samples have two sizes": (
        r"Take $X_1, \dots, X_n$ and $Y_1, \dots, Y_m$, independent, with common variance $\sigma^2$."
        r" So $Var(\bar X - \bar Y) = \sigma^2 (1/n + 1/m)$, and $Var(\bar Y) = \sigma^2/n$.",
        "proved, error or warning or not-checked",
    ),
    "a condition put only in words": (
        LINE + r"When the points are aligned, $S_{yy} = \hat\beta_1^2 S_{xx}$.",
        "given, not-checked",
    ),
    "a dummy described in words": (r"Let $X$ be 1 for a pass and 0 otherwise. So $E[X^2] = E[X]$.", "conditional"),
    "moments that the text defines by the sample": (
        r"Put $V(x) = \frac1n \sum (x_i - \bar x)^2$. So $V(x) = \frac1n \sum x_i^2 - \bar x^2$.",
        "given, conditional",
    ),
    "weights constrained in passing": (
        r"No bias means $\sum c_i = 0$. So $\sum c_i (x_i + 1) = \sum c_i x_i$.",
        "given or not-checked, proved or conditional",
    ),
}
WORDS = {
    "a mean of the errors put in words": (
        LINE + r"The errors have mean zero. So $E[\hat\beta_1] = \beta_1$.",
        "given, proved",
    ),
    "a variance of the errors put in words": (
        r"Take $y_i = \beta x_i + \varepsilon_i$, where the errors have variance $\sigma^2/w_i$."
        r" So $Var(\hat\beta) = \sigma^2 \frac{\sum x_i^2/w_i}{(\sum x_i^2)^2}$.",
        "given, conditional",
    ),
    "a covariance matrix put in words": (
        MATRIX
        + r"Let the errors have covariance $\sigma^2 V$. So $Var(\hat\beta) = \sigma^2 (X'X)^{-1}X'VX(X'X)^{-1}$.",
        "given, conditional",
    ),
    "a variance function of the response": (
        LINE + r"The variance is now $Var(Y | X = x_i) = \sigma^2/w_i$. So $Var(\sum w_i y_i) = \sigma^2 \sum w_i$.",
        "given, given, conditional",
    ),
    "weights that get a formula only later": (
        "We have $\\sum w_i x_i^2 = \\sum w_i x_i^2 + 0$ and $\\sum w_i x_i = n$.\n\nCounts give $w_i = 1/x_i$.",
        "proved, conditional or not-checked, given or not-checked",
    ),
    "the groups of a dummy": (
        r"Take $y_i = \alpha + \beta D_i + u_i$, with $D_i$ 1 for members and 0 otherwise."
        r" Then $\bar D = n_1/n$, $\hat\beta = \bar y_1 - \bar y_0$, and so $$\hat\alpha = \bar y_1$$",
        "given, conditional or not-checked, conditional, warning",
    ),
    "a coding that changes in words": (
        r"Take $y_i = \alpha + \beta D_i + u_i$, with $D_i$ a dummy."
        "\n\nCode the groups by signs instead. So $$\\hat\\beta = (\\bar y_1 - \\bar y_0)/2$$",
        "given, warning or not-checked",
    ),
    "a design that shows only by its sums": (
        MATRIX + r"For a line, $$X'X = \begin{pmatrix} n & \sum x_i \\ \sum x_i & \sum x_i^2 \end{pmatrix}$$",
        "given, conditional or not-checked",
    ),
    "moments that are named": (
        r"Let $\mu_X = E(X)$ and $\sigma_X^2 = Var(X)$. Then $E[X^2] = \sigma_X^2 + \mu_X^2$.",
        "given, given, proved",
    ),
    "estimates may be correlated while the errors are not": (
        LINE + r"The two estimates are correlated: $Cov(\hat\beta_0, \hat\beta_1) = -\bar x \sigma^2/S_{xx}$.",
        "given, conditional",
    ),
    "not to need independence is not to deny it": (
        "Take a random sample $X_1, \\dots, X_n$ with variance $\\sigma^2$.\n\n"
        r"The mean did not need independence. But $Var(\bar X) = \sigma^2/n$ does.",
        "proved",
    ),
}


@cases(MODELS)
def test_the_model_of_a_step(text, expected):
    expect(text, expected)


@cases(LAWS)
def test_the_laws_of_its_variables(text, expected):
    expect(text, expected)


@cases(SPECIAL_CASES)
def test_a_special_case_holds_only_where_it_is_made(text, expected):
    expect(text, expected)


@cases(WORDS)
def test_what_is_said_in_words(text, expected):
    expect(text, expected)


def assumptions(step):
    return {fact.text: (fact.source, fact.place and fact.place.line) for fact in step.uses if fact.kind == "assumption"}


def test_an_assumption_is_a_guess_until_the_text_states_it():
    claim = "\nSo $E[\\hat\\beta_1] = \\beta_1$."
    guessed = expect_last(LINE + claim, "conditional")
    stated = expect_last(LINE + "\nAssume $E[\\varepsilon_i] = 0$." + claim, "proved")
    assert assumptions(guessed)["E[εᵢ] = 0"] == ("guess", None)
    assert assumptions(stated)["E[εᵢ] = 0"] == ("stated", 2)
    assert (guessed.reason, stated.guesses) == ("it holds if E[εᵢ] = 0", ())


def test_a_step_lists_only_the_assumptions_that_its_proof_needs():
    used = assumptions(expect_last(CLASSICAL + r"So $E[\hat\beta_1] = \beta_1$.", "proved"))
    assert "E[εᵢ] = 0" in used
    assert used.keys().isdisjoint({"Var(εᵢ) = σ²", "the εᵢ are uncorrelated"})


def test_a_model_that_is_never_stated_is_a_guess():
    report = check_text(r"$E[\hat\beta_1] = \beta_1$")
    assert {(fact.text, fact.source) for fact in report.files[0].assumed} >= {
        ("yᵢ = β₀ + β₁ xᵢ + εᵢ", "guess"),
        ("E[εᵢ] = 0", "guess"),
    }


def test_a_hypothesis_is_shown_on_the_step_that_uses_it_and_on_no_other():
    text = LINE + r"If $\bar x = 0$, then $\hat\beta_0 = \bar y$ and $\sum e_i = 0$."
    steps = expect(text, "given, given, proved, proved")
    assert [[fact.text for fact in step.uses if fact.kind == "hypothesis"] for step in steps[2:]] == [["x̄ = 0"], []]


def test_an_assumption_that_the_notes_lack_is_named():
    step = expect_last(r"$Var(\sum Z_i) = \sum Var(Z_i)$", "conditional")
    assert step.reason == "it holds if the Zᵢ are uncorrelated"


def test_each_meaning_comes_with_its_line_or_as_a_convention():
    meanings = check_text("Let $g_i = x_i - \\bar x$.\nSo $\\sum g_i^2 = S_{xx}$.").files[0].meanings
    assert {each.symbol: each.place and each.place.line for each in meanings} == {"gᵢ": 1, "Sxx": None}


@pytest.mark.parametrize("opening", [LINE, CLASSICAL], ids=["guessed", "stated"])
def test_the_default_output_shows_an_assumption_that_a_proof_used(opening):
    result = CliRunner().invoke(main, ["check", "-"], input=opening + r"So $E[\hat\beta_1] = \beta_1$.")
    assert result.exit_code == 0
    assert "E[εᵢ] = 0" in result.stdout


def test_a_reason_that_cites_an_assumption_puts_no_other_in_doubt():
    row = r"$$\begin{aligned} E[\bar\varepsilon] &= 0 && \text{the errors have mean zero (A1)} \end{aligned}$$"
    expect_last(f"{CLASSICAL}\n\n{row}\n\n" + r"So $Var(\hat\beta_1) = \sigma^2/S_{xx}$.", "proved")


@cases(
    {
        "matched with the coefficients named": (
            LINE
            + r"Write $B$ and $A$ for the least-squares estimators of $\beta_1$ and $\beta_0$. $B = S_{xy}/S_{xx}$",
            "proved",
        ),
        "matched in order": (LINE + r"Let $A$ and $B$ be the OLS estimates. Then $A = \bar y - B \bar x$.", "proved"),
        "not those of another method": (
            LINE + r"Let $A$ and $B$ be the ridge estimates. $\bar y = A + B \bar x$",
            "not-checked",
        ),
    }
)
def test_words_give_the_estimates_other_names(text, expected):
    expect_last(text, expected)


def test_words_that_name_the_moment_of_an_estimate_put_no_assumption_in_doubt():
    named = r"The covariance of $\hat\beta_0$ and $e_i$ is $$Cov(\hat\beta_0, e_i) = 0$$ "
    expect_last(CLASSICAL + named + r"Then $$Var(\hat\beta_1) = \sigma^2/S_{xx}$$", "proved")
