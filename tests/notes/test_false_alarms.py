"""Sound lines, of kinds that were once reported or cost a run, and what each must come to."""

import pytest

from tests.notes.outcomes import LINE, MATRIX, expect, expect_last, steps_of

SOUND = {
    "a letter E beside brackets": r"$$D(D+E)^{-1} = I - E(D+E)^{-1}$$",
    "a name that ends in min": r"$$var(xmin) = E(xmin^2) - E(xmin)^2$$",
    "an option of a quiz": MATRIX + "\n\nWhich of these is not true?\n\n" + r"b. $(X'X)^{-1}X'y = X^{-1}y$",
    "a mean of some of the data": r"Start from $\mu = \bar y = \frac{1}{n-2}\sum_{i=3}^n y_i$.",
    "a second parameter that is a deviation": (
        r"Let $X_i \sim N(\mu, \sigma)$ be independent. So $$\frac{1}{n^2}\sum Var(X_i) = \sigma^2/n$$"
    ),
    "one function after another": r"Take $f(x) = x^2$. Another example is $$f(x) = (x^2+4)^2$$",
    "a second value for a symbol": r"Let $B = 10 I$. For the second run $$B = 100 I$$",
    "parameters that are solved for": (
        LINE
        + "\n\n# Solving\n\n"
        + r"$$\beta_1 = \frac{n\sum x_i y_i - \sum x_i \sum y_i}{n\sum x_i^2 - (\sum x_i)^2}$$"
    ),
    "a derivative in a letter that is no symbol": r"$$f(y) = \frac{d}{d(y/a)} (y/a)^n = n (y/a)^{n-1}$$",
    "the end of a condition": LINE + r"$$Y_i | X_i = x_i \sim N(\beta_0 + \beta_1 x_i, \sigma^2)$$",
    "a function under a condition": r"$$\widehat{E[Y \mid g(X)]} = \overline{E[Y \mid g(X)]}$$",
    "a subscript in brackets": r"$$y_i = a_1 x_{i1} + a_2 x_{i2} + \cdots + a_{p-1} x_{i(p-1)} + u_i$$",
    "two cases of one variable": r"We denote $R_i^2 = 1$ when unit $i$ is treated and $R_i^2 = 0$ when it is not.",
    "braces that do not show in print": (
        r"$$c - \sum_{i=1}^n {a_i + \sum_{i=1}^n b} = c - \sum_{i=1}^n a_i + n b = nb + c - \sum_{i=1}^n a_i$$"
    ),
    "a mean over a sample of another size": (
        r"$$\sum_{i=1}^n Y_i = n \bar Y$$ $$\sum_{i=1}^n (X_i - Y_i) = \sum_{i=1}^n X_i - n \bar Y$$ "
        r"$$\sum_{i=1}^m (X_i - t)^2 = \sum_{i=1}^m [(X_i - \bar X) - (\bar X - t)]^2$$"
    ),
}
NO_ERROR = {
    "an estimate with no regressor": LINE + r"With a constant alone, $$\hat\beta_1 = \sum_{i=1}^n \frac{1}{n} y_i$$",
    "a mean that is a list": r"Assume $E(Y|X) = (\theta_1, \ldots, \theta_k)$. So $E[AY|X] = A' E(Y|X)$.",
    "a coefficient with a known value": r"So $$\sigma^2(\theta_0^2 + \theta_1^2) = \sigma^2(1 + \theta_1^2)$$",
    "a slope for transformed data": LINE
    + r"$$\hat\beta_1 = \frac{\sum (x_i - \bar x) \ln y_i}{\sum (x_i - \bar x)^2}$$",
    "a row after an arrow": LINE + r"$$S = 0 \implies \frac{2}{n}\sum y_i = \frac{2}{n} n \beta_0$$",
}


@pytest.mark.parametrize("text", SOUND.values(), ids=SOUND)
def test_a_sound_line_is_not_reported(text):
    steps = steps_of(text)
    assert steps
    assert not [step.text for step in steps if step.outcome in ("error", "warning")]


@pytest.mark.parametrize("text", NO_ERROR.values(), ids=NO_ERROR)
def test_a_line_that_may_rest_on_words_is_no_error(text):
    steps = steps_of(text)
    assert steps
    assert "error" not in [step.outcome for step in steps]


def test_a_relation_between_values_of_a_function_is_no_definition():
    expect(r"$$\Phi(a) = -\Phi(1 - a)$$", "not-checked")


def test_numbers_alone_are_checked_whatever_leads_up_to_them():
    expect(r"Suppose that $2 \cdot 3 = 6$.", "proved")


@pytest.mark.parametrize("words", ["Without independence,", "We now drop this assumption."])
def test_an_assumption_that_is_given_up_proves_nothing(words):
    expect(f"Let $X$ and $Y$ be independent.\n\n{words}\n\n$$Var(X+Y) = Var(X) + Var(Y)$$", "conditional")


@pytest.mark.parametrize("words", ["Remove the constant term and refit.", "Set the intercept to zero."])
def test_an_intercept_that_is_removed_proves_nothing(words):
    expect(LINE + words + r" $$\sum \hat\varepsilon_i = 0$$", "given, conditional")


def test_a_matrix_that_is_introduced_again_may_lack_its_property():
    expect("Let $A$ be a symmetric matrix.\n\nFor a general matrix $A$, $$(A'A)' = A A$$", "conditional")


def test_the_law_of_a_weighted_estimate_is_not_judged_as_that_of_least_squares():
    model = r"Let $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 V)$, fitted by GLS. "
    expect_last(model + r"Then $\hat\beta \sim N(\beta, \sigma^2 (X'V^{-1}X)^{-1})$.", "not-checked or conditional")


def test_a_text_with_a_second_slope_is_not_refuted_by_the_formulas_of_a_line():
    text = r"""The fit is $\hat\beta_0 \approx 2.5$, $\hat\beta_1 \approx 0.5$ and $\hat\beta_2 \approx 0.1$.

    Let $m = n - 3$. Then $$\bar{R}^2 = 1 - (1 - R^2) \frac{n - 1}{m}$$""".replace("\n    ", "\n")
    assert steps_of(text)[-1].outcome == "not-checked"


def test_an_unwritten_convention_of_a_series_is_no_warning_where_its_law_is_only_guessed():
    text = "\n\n".join(
        [
            "# Noise",
            r"Let $\epsilon_t \sim WN(0, \sigma^2)$.",
            "# Moving averages",
            r"Consider the process $$Y_t = \epsilon_t + \theta_1 \epsilon_{t-1}.$$",
            r"Then $$\operatorname{Var}(Y_t) = \sigma^2 \sum_{r=0}^{1} \theta_r^2.$$",
        ]
    )
    assert steps_of(text)[-1].outcome == "not-checked"


def test_a_transposed_mean_is_of_a_vector():
    misplaced = r"$$Var(b) = E[(b - E(b))(b - E(b)^T)]$$"
    expect_last(misplaced, "not-checked or warning or error")
    expect_last(r"$$Var(b) = E[(b - E(b))(b - E(b))^T]$$", "proved")


def test_a_letter_that_is_defined_by_an_estimate_is_fixed_only_on_a_guess():
    split = "\n\n# Error\n\n" + r"$$E[(T - \theta)^2] = Var(T) + (E[T] - \theta)^2$$"
    expect_last(MATRIX + r"Let $\theta = a'\hat\beta$." + split, "conditional or not-checked")
    expect_last(MATRIX + r"Let $\theta = a'\beta$." + split, "proved")


@pytest.mark.parametrize(
    ("regressor", "expected"),
    [
        ("Suppose $x_i = y_{i-1}$.", "not-checked"),
        ("Income is $x_i = y_i + z_i$.", "not-checked"),
        (r"In turn, $x_i = (y_i - \beta_0 - \varepsilon_i)/\beta_1$.", "proved"),
        ("Suppose $x_i = i$.", "proved"),
    ],
)
def test_a_regressor_that_depends_on_the_response_is_not_held_fixed(regressor, expected):
    expect_last(LINE + r"Assume $E[\varepsilon_i] = 0$. " + regressor + r" Then $E[\hat\beta_1] = \beta_1$.", expected)
