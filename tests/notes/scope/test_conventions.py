"""Customary notation and textbook assumptions: a step that needs a guess is conditional, and never proved."""

import pytest

from derivations import prove
from tests.notes.outcomes import CLASSICAL, LINE, MATRIX, cases, expect, expect_last

NAMES = {
    "the first coefficient may be the intercept": (r"$\hat\beta_1 = \bar Y - \hat\beta_2 \bar X$", "conditional"),
    "Latin letters may be the estimates": (
        r"In regression $b_1 = S_{xy}/S_{xx}$ and $E[b_1] = \beta_1$.",
        "conditional, conditional",
    ),
    "a residual may be fitted less observed": (
        LINE + r"The residual is $e_i = \hat y_i - y_i$, so $\sum e_i y_i = -\sum e_i^2$.",
        "given, given or conditional, proved or conditional",
    ),
    "the words say which sum is SSR": (
        LINE
        + r"With the sum of squared residuals (SSR), $SST - SSR = \hat\beta_1 S_{xy}$ and $E[SSR] = (n - 2)\sigma^2$.",
        "given, proved, conditional",
    ),
    "other steps do not say which sum is SSR": (
        LINE + r"So $E[SSR] = (n - 2)\sigma^2$. Also $SST - SSR = \hat\beta_1^2 S_{xx}$.",
        "given, conditional, conditional",
    ),
    "a step that needs one reading of SSR is conditional on it": (
        LINE + r"So $E[SSR] = (n - 2)\sigma^2$.",
        "given, conditional",
    ),
    "small letters may be deviations": (
        r"Take $Y_i = \beta_1 + \beta_2 X_i + u_i$. Then $\hat\beta_2 = \sum x_i y_i / \sum x_i^2$,"
        r" and $\operatorname{Var}(\hat\beta_2) = \sigma^2 / \sum x_i^2$.",
        "given, conditional, conditional",
    ),
    "N may be mixed with n": (r"$\sum_{i=1}^n x_i = N \bar x$ and $\sum_{i=1}^n 1 = n$.", "conditional, proved"),
    "a variance may be the sample's": (LINE + r"The slope is $\hat\beta_1 = Cov(x, y)/Var(x)$.", "given, conditional"),
    "a symbol with no meaning stops a report": (
        LINE + r"So $E[\hat\beta_1] = \beta_1 + \delta$.",
        "given, not-checked",
    ),
    "a moment for its estimate is customary": (LINE + r"So $Var(\hat\beta_1) = s^2/S_{xx}$.", "given, not-checked"),
    "a weighted mean is not the plain mean": (
        r"Here $\bar x = \sum w_i x_i / \sum w_i$. So $\sum w_i (x_i - \bar x) x_i = \sum w_i (x_i - \bar x)^2$.",
        "given, proved",
    ),
    "other letters for a pair of indices": (
        LINE + r"So $Cov(y_t, y_s) = 0$ for $t \neq s$.",
        "given, conditional, given",
    ),
    "the sums of two regressors": (
        r"Take $y_i = \beta_0 + \beta_1 x_{1i} + \beta_2 x_{2i} + u_i$."
        r" So $S_{1y} = \hat\beta_1 S_{11} + \hat\beta_2 S_{12}$"
        r" and $Var(\hat\beta_1) = \frac{\sigma^2}{S_{11} (1 - r_{12}^2)}$.",
        "given, proved, conditional",
    ),
    "a matrix of ones": (r"Write $J = \mathbf{1}\mathbf{1}'$. So $J^2 = nJ$.", "given, proved"),
    "weighted means": (r"So $\sum w_i (x_i - \bar x_w) = 0$.", "conditional"),
    "a correlation with no subscript": (
        r"With their correlation, $Var(X - Y) = \sigma_X^2 + \sigma_Y^2 - 2\rho\sigma_X\sigma_Y$.",
        "conditional",
    ),
    "a sum that is a whole number": (LINE + r"So $\sum h_{ii} = 2$.", "given, proved"),
    "a column of ones is as long as the sample": (
        r"So $\iota (\iota'\iota)^{-1} \iota' = \frac1n \iota\iota'$.",
        "proved",
    ),
    "a mean in angle brackets": (
        r"$\sum (x_i - \langle x \rangle)^2 = n(\langle x^2 \rangle - \langle x \rangle^2)$",
        "proved",
    ),
    "the adjusted R squared": (LINE + r"So $\bar R^2 = 1 - \frac{n - 1}{n + 2}(1 - R^2)$.", "given, error"),
}
SPREAD = r"\sigma^2 (1 + 1/n + (%s - \bar x)^2/S_{xx})"
FORECASTS = {
    **{
        f"a new observation marked {mark}": (
            LINE + rf"So $Var(y{mark} - \hat y{mark}) = {SPREAD % ('x' + mark)}$.",
            "given, conditional",
        )
        for mark in ("_0", "_{n+1}", "_{new}", "^*", "_h")
    },
    "a slip in the variance of a forecast": (
        LINE + r"So $Var(y_{new} - \hat y_{new}) = \sigma^2 (1 - 1/n + (x_{new} - \bar x)^2/S_{xx})$.",
        "given, warning",
    ),
    "a new observation is no new model": (
        MATRIX + r"To predict, let $y_0 = x_0'\beta + \varepsilon_0$."
        r" So $Var(y_0 - x_0'\hat\beta) = \sigma^2 (1 + x_0'(X'X)^{-1}x_0)$.",
        "given, given, conditional",
    ),
    "a point on the line defines nothing": (
        LINE + "At $x_* = \\bar x$ we have $Var(\\hat y_*) = \\sigma^2/n$.\n\n"
        r"So $Var(\hat y_*) = \sigma^2 (1/n + (x_* - \bar x)^2/S_{xx})$, and never less.",
        "given, given, conditional, conditional",
    ),
}
U = "The model is $y_i = \\beta_0 + \\beta_1 x_i + u_i$.\n\n"
USUAL_VARIANCE, UNBIASED = "\n\n$$Var(\\hat\\beta_1) = \\sigma^2/S_{xx}$$", "\n\n$$E[\\hat\\beta_1] = \\beta_1$$"
RESIDUALS = "\n\n$$\\sum \\hat u_i = 0$$"
DEPARTURES = {
    "an intercept that is never estimated may be known": (
        LINE + "\n\n# One\n\n"
        r"$$\sum x_i (y_i - \beta_0 - \beta_1 x_i) = 0"
        r" \Rightarrow \hat\beta_1 = \frac{\sum x_i y_i - n \bar x \beta_0}{\sum x_i^2}$$"
        "\n\n"
        r"So $\sum x_i e_i = 0$ and $\sum \hat y_i = n \beta_0 + \hat\beta_1 n \bar x$. $$\sum e_i = 0$$"
        "\n\n# Two\n\n"
        r"The model is $y_i = \alpha_0 + \alpha_1 x_i + \varepsilon_i$.",
        "given, given, warning, conditional, warning or not-checked, conditional, given",
    ),
    "correlated errors": (
        U + r"Suppose $Cov(u_i, u_j) = \rho\sigma^2$ for $i \ne j$." + USUAL_VARIANCE,
        "given, given, given, conditional",
    ),
    "an autoregression of the errors": (
        U + r"Now $u_i = \rho u_{i-1} + v_i$." + USUAL_VARIANCE,
        "given, not-checked, conditional",
    ),
    "a mean that is not zero": (
        U + r"Suppose $E[u_i] \neq 0$." + "\n\n$$E[\\hat\\beta_0] = \\beta_0$$",
        "given, given, conditional",
    ),
    "an endogenous regressor": (
        U + r"Here $Cov(x_i, u_i) \neq 0$." + UNBIASED,
        "given, given or not-checked, conditional",
    ),
    "a directive that denies a custom": (
        U + r"<!-- betahat: assume Var(u_i) \neq \sigma^2 -->" + USUAL_VARIANCE,
        "given, conditional",
    ),
    "heteroskedastic errors": (
        U + "The errors are heteroskedastic." + UNBIASED + USUAL_VARIANCE,
        "given, conditional, conditional",
    ),
    "equal variances again, in passing": (
        U + "The errors are heteroskedastic.\n\nGo back to a constant variance." + USUAL_VARIANCE,
        "given, conditional",
    ),
    "a departure in an earlier passage": (
        U + "The errors are heteroskedastic.\n\n# Next" + USUAL_VARIANCE,
        "given, conditional",
    ),
    "a departure in an earlier case": (
        U + "If the errors are heteroskedastic, beware.\n\nBut" + USUAL_VARIANCE,
        "given, conditional",
    ),
    "an estimator named in words": (U + r"Let $\hat\beta_1$ be the ridge estimator." + UNBIASED, "given, conditional"),
    "a fit by weights": (U + "We fit by weighted least squares." + RESIDUALS, "given, conditional"),
    "a fit by absolute deviations": (
        U + "The line is fitted by least absolute deviations." + RESIDUALS,
        "given, conditional",
    ),
    "an intercept that is dropped": (
        U + "We drop the intercept and fit by least squares." + RESIDUALS,
        "given, conditional",
    ),
    "a design with no intercept": (
        r"The model is $y = X\beta + u$, with no intercept. Let $e = y - X\hat\beta$. So $X'e = 0$. $$\sum e_i = 0$$",
        "given, given, proved, conditional",
    ),
    "an equation for the errors outlasts its passage": (
        U + "Now $u_i = \\rho u_{i-1} + v_i$.\n\n# Next" + USUAL_VARIANCE,
        "given, not-checked, conditional",
    ),
    "a known intercept": (
        U + r"Now $\beta_0$ may be regarded as known." + "\n\n$$E[SSE] = (n-2)\\sigma^2$$",
        "given, conditional",
    ),
    "an unconditional moment": (U + r"Unconditionally, $$Var(\bar y) = \sigma^2/n$$", "given, conditional"),
    "a matrix that is constrained is not the customary one": (
        MATRIX + r"Take $P$ such that $P'P = V$. So $$X'P'PX = X'X$$",
        "given, given or not-checked, conditional or not-checked",
    ),
    "a condition in words before a colon": (
        U
        + r"They are related unless the loads are centred: $$Cov(\hat\beta_0, \hat\beta_1) = \sigma^2 \bar x/S_{xx}$$",
        "given, warning",
    ),
    "a new slope": (
        U + r"Multiply each $y_i$ by 100. The new slope is $$\hat\beta_1 = 100 S_{xy}/S_{xx}$$",
        "given, warning or not-checked",
    ),
    "errors with a covariance matrix": (
        MATRIX + r"Keep $X$, and let the errors have covariance matrix $\Sigma$."
        r" $$Var(\hat\beta) = (X'X)^{-1}X'\Sigma X(X'X)^{-1}$$",
        "given, conditional",
    ),
}


@cases(NAMES)
def test_a_customary_name(text, expected):
    expect(text, expected)


@cases(FORECASTS)
def test_a_new_observation(text, expected):
    expect(text, expected)


@cases(DEPARTURES)
def test_a_custom_that_the_text_gives_up_proves_nothing(text, expected):
    expect(text, expected)


@pytest.mark.parametrize(
    ("words", "claim"),
    [
        ("Here $x$ is endogenous.", UNBIASED),
        ("The regressor is measured with error.", UNBIASED),
        (r"Let $\hat\beta_1$ be the ridge estimator.", UNBIASED),
        (r"Suppose $E[\varepsilon_i] \neq 0$.", r" $$E[\hat\beta_0] = \beta_0$$"),
        ("Now the errors are heteroskedastic.", USUAL_VARIANCE),
        ("Now the errors are autocorrelated.", USUAL_VARIANCE),
        ("The errors do not all have the same variance.", USUAL_VARIANCE),
        ("The spread of the errors grows with $x$.", USUAL_VARIANCE),
        (r"Suppose $Cov(\varepsilon_i, \varepsilon_j) = \rho\sigma^2$ for $i \ne j$.", USUAL_VARIANCE),
        (r"Now $\varepsilon_i = \rho \varepsilon_{i-1} + v_i$.", USUAL_VARIANCE),
        ("We fit a logit.", r" $$\sum (y_i - \hat\beta_0 - \hat\beta_1 x_i) = 0$$"),
    ],
)
def test_a_stated_assumption_becomes_a_guess_once_it_is_put_in_doubt(words, claim):
    expect_last(CLASSICAL + claim, "proved")
    expect_last(f"{CLASSICAL}\n\n{words}{claim}", "conditional")


def test_a_doubt_leaves_the_other_assumptions_stated():
    expect_last(f"{CLASSICAL}\n\nNow the errors are heteroskedastic.{UNBIASED}", "proved")


def test_an_assumption_that_is_denied_is_not_made():
    expect("We do not assume that $X$ and $Y$ are independent. $$E[XY] = E[X]E[Y]$$", "conditional")


def test_a_step_that_needs_something_unusual_is_a_warning():
    expect_last(LINE + r"So $$\hat\beta_0 = \bar y$$", "warning")


@pytest.mark.parametrize("claim", ["E[Y|X] = E[Y]", "E[XY] = X E[Y]", "E[X] = X", "Var(X) = 0", "AB = BA"])
def test_neither_check_nor_prove_makes_a_letter_fixed_or_scalar_in_silence(claim):
    expect(f"$${claim}$$", "conditional or warning or not-checked")
    assert prove(claim).verdict != "proved"


@pytest.mark.parametrize(
    "claim",
    [
        r"S_{xy} = \sum (x_i - \bar x) y_i",
        r"\sum e_i x_i = 0",
        r"\sum h_{ii} = 2",
        r"\sum k_i x_i = 1",
        r"\hat y_i - \bar y = \hat\beta_1 (x_i - \bar x)",
        r"Var(\hat\beta_1) = \sigma^2/S_{xx}",
    ],
)
def test_check_and_prove_give_a_symbol_the_same_meaning(claim):
    expect(f"$${claim}$$", "proved", model="simple")
    assert prove(claim, model="simple").verdict == "proved"


def test_the_regression_mean_square_of_a_line_through_the_origin_has_one_degree_of_freedom():
    model = r"The model is $y_i = \beta x_i + \varepsilon_i$. "
    expect_last(model + r"Then $$MSR = \hat\beta^2 \sum x_i^2$$", "conditional")
