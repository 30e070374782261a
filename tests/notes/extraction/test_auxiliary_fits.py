"""A second regression, described in words or written beside the model, gives its symbols their meanings."""

from tests.notes.outcomes import cases, expect_last

TWO = r"The model is $y_i = \beta_0 + \beta_1 x_{i1} + \beta_2 x_{i2} + u_i$. "
THREE = r"The model is $y_i = \beta_0 + \beta_1 x_{i1} + \beta_2 x_{i2} + \beta_3 x_{i3} + u_i$. "
MANY = r"The model is $y_i = \beta_0 + \beta_1 x_{i1} + \dots + \beta_k x_{ik} + u_i$. "
PARTIALLED = r" Then $$\hat\beta_1 = \frac{\sum_i v_i y_i}{\sum_i v_i^2}$$"
ORTHOGONAL = r" Then $$\sum_i v_i x_{i2} = 0$$"

IN_WORDS = {
    "the verb first": (TWO + r"Regress $x_1$ on $x_2$ and call the residuals $v_i$." + PARTIALLED, "proved"),
    "the symbol first": (
        TWO + r"Let $v_i$ be the residuals from a regression of $x_{i1}$ on $x_{i2}$." + PARTIALLED,
        "proved",
    ),
    "the passive": (TWO + r"Let $v_i$ be the residual when $x_1$ is regressed on $x_2$." + PARTIALLED, "proved"),
    "the next sentence": (TWO + r"First regress $x_1$ on $x_2$. Denote the residuals by $v_i$." + PARTIALLED, "proved"),
    "the others": (
        MANY + r"Let $v_i$ be the residuals from regressing $x_1$ on the other regressors." + PARTIALLED,
        "proved",
    ),
    "a list with dots": (
        MANY + r"Regress $x_1$ on $x_2, \dots, x_k$ and call the residuals $v_i$." + PARTIALLED,
        "proved",
    ),
    "three regressors": (
        THREE + r"Regress $x_1$ on $x_2$ and $x_3$, and call the residuals $v_i$." + PARTIALLED,
        "proved",
    ),
    "too few regressors": (
        THREE + r"Regress $x_1$ on $x_2$ and call the residuals $v_i$." + PARTIALLED,
        "error or warning",
    ),
    "two regressions": (
        TWO + r"Regress $x_1$ on $x_2$ and call the residuals $v_i$; then regress $y$ on $v_i$ and call the slope $g$. "
        r"Then $$g = \hat\beta_1$$",
        "proved",
    ),
    "two responses": (
        TWO + r"Let $w_i$ and $v_i$ be the residuals from regressing $y$ and $x_1$ on $x_2$. "
        r"Then $$\hat\beta_1 = \frac{\sum_i v_i w_i}{\sum_i v_i^2}$$",
        "proved",
    ),
}
NOT_FOLLOWED = {
    "a regressor that is a formula": (
        TWO + r"Regress $x_1$ on $x_2$ and $x_2^2$, and call the residuals $v_i$." + PARTIALLED,
        "not-checked",
    ),
    "regressors in words": (
        TWO + r"Regress $x_1$ on $x_2$ and some controls, and call the residuals $v_i$." + PARTIALLED,
        "not-checked",
    ),
    "a subsample": (
        TWO + r"Regress $x_1$ on $x_2$ for the men, and call the residuals $v_i$." + ORTHOGONAL,
        "not-checked",
    ),
    "another method": (
        TWO + r"Let $v_i$ be the residuals from a ridge regression of $x_1$ on $x_2$." + ORTHOGONAL,
        "not-checked",
    ),
}
WRITTEN = {
    "a short and an auxiliary line": (
        TWO + r"The short line is $\tilde y = \tilde\alpha_0 + \tilde\alpha_1 x_1$, and the auxiliary one is "
        r"$\hat x_2 = \hat\pi_0 + \hat\pi_1 x_1$. Then $$\tilde\alpha_1 = \hat\beta_1 + \hat\beta_2 \hat\pi_1$$",
        "proved",
    ),
    "a null hypothesis": (
        TWO + r"We test $H_0: \beta_1 = \beta_2 = 0$. The restricted fit has $$RSS_r = \sum_i (y_i - \bar y)^2$$",
        "proved",
    ),
    "a restricted model with dots": (
        MANY + r"The restricted model is $y_i = \beta_0 + \beta_1 x_{i1} + \dots + \beta_{k-m} x_{i,k-m} + u_i$. "
        r"Then $$RSS_r \ge RSS_{ur}$$",
        "proved",
    ),
    "the mean of a restricted sum needs the null": (
        MANY + r"The restricted model drops the last $q$ regressors. Then $$E(RSS_r) = (n - k - 1 + q)\sigma^2$$",
        "conditional",
    ),
    "a value of one coefficient": (MANY + r"An example is $\beta_1 = 0$.", "given"),
    "a line beside many regressors": (MANY + r"Recall that $\hat\beta_1 = S_{xy}/S_{xx}$.", "proved or conditional"),
}


@cases(IN_WORDS)
def test_words_define_the_quantities_of_a_second_regression(text, expected):
    expect_last(text, expected)


@cases(NOT_FOLLOWED)
def test_a_regression_that_is_not_wholly_understood_defines_nothing(text, expected):
    expect_last(text, expected)


@cases(WRITTEN)
def test_a_smaller_model_is_read_beside_the_larger(text, expected):
    expect_last(text, expected)
