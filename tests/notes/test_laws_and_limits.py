"""Steps that give a statistic a law or a limit."""

import pytest

from tests.notes.outcomes import CLASSICAL, LINE, MATRIX, cases, expect, expect_last

NORMAL = LINE + r"The $x_i$ are fixed. The errors $\varepsilon_i$ are iid $N(0, \sigma^2)$. "
SLOPE_LAW = r"Then $$\hat\beta_1 \sim N(\beta_1, \sigma^2 / S_{xx})$$"
SAMPLE = r"Let $X_1, \dots, X_n$ be iid with mean $\mu$ and variance $\sigma^2$. "
POPULATION = r"We have a random sample from $y = \beta_0 + \beta_1 x + u$. "
NOISY = (
    r"In a random sample, $y = \beta_0 + \beta_1 x^* + u$, and we see $x = x^* + v$. "
    r"Assume that $x^*$, $v$ and $u$ are independent, with variances $a$, $c$ and $d$. "
)
LAWS = {
    "normal errors give the shape": (NORMAL + SLOPE_LAW, "proved"),
    "a mean and a variance do not": (CLASSICAL + SLOPE_LAW, "conditional"),
    "a multiple of a law": (NORMAL + r"Then $$RSS \sim \sigma^2 \chi^2_{n-2}$$", "proved"),
    "wrong degrees of freedom": (NORMAL + r"Then $$RSS / \sigma^2 \sim \chi^2(n-1)$$", "error or warning"),
    "a law under the null hypothesis": (
        NORMAL + r"We test $H_0: \beta_1 = 0$. Then $$\hat\beta_1^2 S_{xx} / \sigma^2 \sim \chi^2_1$$",
        "conditional",
    ),
    "an F law under the null hypothesis": (
        NORMAL + r"We test $H_0: \beta_1 = 0$. Then $$\frac{\hat\beta_1^2 S_{xx}}{RSS/(n-2)} \sim F_{1,n-2}$$",
        "conditional",
    ),
    "a null hypothesis that is only in words": (
        NORMAL + r"Under the null of no effect, $$\hat\beta_1^2 S_{xx} / \sigma^2 \sim \chi^2_1$$",
        "not-checked",
    ),
    "the numbers of an example": (NORMAL + r"Then $$RSS / 5 \sim \chi^2_9$$", "not-checked"),
    "a new law for a variable": (SAMPLE + r"Then $X_i \sim N(1, 2)$.", "not-checked"),
    "a law in words": (r"Let $K$ have a Poisson distribution with mean $m$. Then $$Var(2K) = 4m$$", "proved"),
    "one law of a list is not given to every variable": (
        r"Let $X$ and $Y$ be $N(0, 1)$ and $N(m, 2)$ respectively. Then $$Var(3Y) = 9$$",
        "not-checked",
    ),
    "a rate": (r"Let $T \sim Exp(\theta)$. Then $$E(T) = 1/\theta$$", "conditional"),
    "or a mean": (r"Let $T \sim Exp(\theta)$. Then $$Var(T) = \theta^2$$", "conditional"),
    "a higher moment is not refuted": (r"Let $K \sim Bernoulli(p)$. Then $$E(K^3) = p$$", "not-checked or conditional"),
    "a later law replaces the normal one": (
        r"Let $X \sim N(0, 1)$. Now let $X \sim Poisson(m)$. Then $$E[(X - m)^3] = 0$$",
        "not-checked",
    ),
}
LIMITS = {
    "the law of large numbers": (SAMPLE + r"Then $$\bar X \xrightarrow{p} \mu$$", "proved"),
    "the central limit theorem": (SAMPLE + r"Then $$\sqrt n (\bar X - \mu) \to_d N(0, \sigma^2)$$", "proved"),
    "an approximate law": (SAMPLE + r"Then $$\bar X \overset{a}{\sim} N(\mu, \sigma^2/n)$$", "proved"),
    "a wrong delta method": (
        SAMPLE + r"Then $$\sqrt n (\bar X^2 - \mu^2) \xrightarrow{d} N(0, 2 \mu^2 \sigma^2)$$",
        "error or warning",
    ),
    "consistency": (POPULATION + r"Assume $E(u \mid x) = 0$. Then $$\plim \hat\beta_1 = \beta_1$$", "proved"),
    "exogeneity that is not stated": (POPULATION + r"Then $$\plim \hat\beta_1 = \beta_1$$", "conditional"),
    "a covariance is not guessed away": (
        POPULATION + r"Then $$\plim \hat\beta_1 = \beta_1 - Cov(x, u)/Var(x)$$",
        "error or warning",
    ),
    "attenuation": (NOISY + r"Then $$\plim \hat\beta_1 = \beta_1 a / (a + c)$$", "proved or conditional"),
    "a slope that is named in words": (
        NOISY + r"Let $\tilde\gamma$ be the slope in the regression of $x$ on $y$. "
        r"Then $$\plim \tilde\gamma = \beta_1 a / (\beta_1^2 a + d)$$",
        "proved",
    ),
    "limits of matrices that are assumed": (
        MATRIX + r"Assume $\plim X'X/n = Q$ and $\plim X'\varepsilon/n = 0$. Then $$\plim \hat\beta = \beta$$",
        "proved",
    ),
    "limits of matrices that are not": (MATRIX + r"Then $$\hat\beta \xrightarrow{p} \beta$$", "conditional"),
    "a limit of matrices with a lost inverse": (
        MATRIX + r"Assume $\plim X'X/n = Q$ and $\plim X'\varepsilon/n = \gamma$. "
        r"Then $$\plim \hat\beta = \beta + Q \gamma$$",
        "not-checked or warning",
    ),
    "a wrong attenuation": (NOISY + r"Then $$\plim \hat\beta_1 = \beta_1 a / (a - c)$$", "error or warning"),
    "an instrument is uncorrelated with the error": (
        POPULATION + r"Assume $E(u \mid z) = 0$. Then $$Cov(z, y) = \beta_1 Cov(z, x)$$",
        "proved",
    ),
}


@cases(LAWS)
def test_a_law_is_proved_only_with_its_shape(text, expected):
    expect_last(text, expected)


@cases(LIMITS)
def test_a_limit_is_judged_in_a_random_sample(text, expected):
    expect_last(text, expected)


@pytest.mark.parametrize("arrow", [r"\xrightarrow{a.s.}", r"\overset{L^2}{\to}", r"\stackrel{q.m.}{\longrightarrow}"])
def test_convergence_that_is_stronger_than_in_probability_is_listed_as_not_checked(arrow):
    [step] = expect(rf"$\bar X {arrow} \mu$", "not-checked")
    assert step.reason == "almost sure and mean square convergence are not checked"


def test_a_law_makes_a_new_variable_of_a_letter_that_an_earlier_section_defined():
    text = "# Shares\n\nLet $Y_i = S_i / m_i$.\n\n# Counts\n\nWe model $Y_i \\sim Poisson(\\mu_i)$. Then "
    expect(text + r"$Var(Y_i) = \mu_i$.", "given, given, proved")
    expect_last(text + r"$Var(Y_i) = \mu_i^2$.", "warning or error")


def test_degrees_of_freedom_are_not_a_statistic_of_an_earlier_section():
    text = "# Shape\n\nLet $k = \\frac1n \\sum_i (x_i - \\bar x)^4$.\n\n# Tests\n\n"
    text += r"The model is $y = X\beta + \varepsilon$, with $\varepsilon \sim N(0, \sigma^2 I)$. Then "
    expect_last(text + r"$RSS/\sigma^2 \sim \chi^2_{n-k}$.", "proved or conditional")


STUDENTISED = r"Let $X_1,\dots,X_n$ be iid $N(\mu,\sigma^2)$. Then "


@cases(
    {
        "by se": (r"$\frac{\bar X - \mu}{se(\bar X)} \sim t_{n-1}$", "conditional"),
        "by se, with a degree too many": (r"$\frac{\bar X - \mu}{se(\bar X)} \sim t_n$", "not-checked or warning"),
        "by s with a hat": (r"$\frac{\bar X - \mu}{\hat s/\sqrt n} \sim t_{n-1}$", "conditional"),
        "by a capital S": (r"$\frac{\bar X - \mu}{S/\sqrt n} \sim t_{n-1}$", "conditional"),
        "by S without the root": (r"$\frac{\bar X - \mu}{S/n} \sim t_{n-1}$", "not-checked or warning"),
    }
)
def test_a_mean_is_studentised_in_the_usual_spellings(text, expected):
    expect_last(STUDENTISED + text, expected)
