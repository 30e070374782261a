"""A likelihood has the meaning that the stated law gives it, and an optimum that of its first-order condition."""

from tests.notes.outcomes import cases, expect, expect_last

NORMAL = r"Let $X_1,\dots,X_n$ be iid $N(\mu,\sigma^2)$. The log-likelihood is "
SQUARES = r"\frac{1}{2\sigma^2}\sum_{i=1}^n (X_i-\mu)^2"
LOG_LIKELIHOOD = NORMAL + rf"$$\ell(\mu,\sigma^2) = -\frac n2\log(2\pi\sigma^2) - {SQUARES}$$ "
WAITING = r"Let $T_1,\dots,T_n$ have density $f(t;\theta) = \theta e^{-\theta t}$. The log-likelihood is "
COINS = r"Let $Y_1,\dots,Y_n$ be iid Bernoulli with parameter $p$. The likelihood is "


@cases(
    {
        "in full": (LOG_LIKELIHOOD, "proved"),
        "without its constant": (NORMAL + rf"$$\ell(\mu,\sigma^2) = -n\log\sigma - {SQUARES}$$", "conditional"),
        "with a wrong sign": (
            NORMAL + rf"$$\ell(\mu,\sigma^2) = -\frac n2\log(2\pi\sigma^2) + {SQUARES}$$",
            "error or warning",
        ),
        "of a stated density": (WAITING + r"$$l(\theta) = n\log\theta - \theta\sum_{i=1}^n T_i$$", "proved"),
        "written as log L": (COINS + r"$$\log L(p) = \sum_i [Y_i\log p + (1-Y_i)\log(1-p)]$$", "proved"),
        "of no stated law": (r"The log-likelihood is $$\ell(\theta) = n\log\theta - \theta\sum_i t_i$$", "given"),
    }
)
def test_a_likelihood_is_checked_against_its_law(text, expected):
    expect_last(text, expected)


@cases(
    {
        "a score": (r"$$\frac{\partial\ell}{\partial\mu} = \frac{1}{\sigma^2}\sum_i (X_i-\mu)$$", "proved"),
        "information": (r"$$-E\left[\frac{\partial^2\ell}{\partial\mu^2}\right] = \frac{n}{\sigma^2}$$", "proved"),
        "wrong information": (
            r"$$-E\left[\frac{\partial^2\ell}{\partial(\sigma^2)^2}\right] = \frac{n}{2\sigma^2}$$",
            "warning or error",
        ),
        "the estimate": (r"The maximum likelihood estimator is $\hat\mu_{ML} = \bar X$.", "proved"),
    }
)
def test_scores_and_information_follow_from_the_likelihood(text, expected):
    expect_last(LOG_LIKELIHOOD + text, expected)


def test_a_formula_for_a_minimiser_in_words_is_a_claim():
    loss = r"Let $Q(b) = \sum_i (y_i - b x_i)^2 + \lambda b^2$. It is smallest at "
    expect(loss + r"$$b^* = \frac{\sum x_i y_i}{\sum x_i^2 + \lambda}$$", "given, proved")
    expect(loss + r"$$b^* = \frac{\sum x_i y_i}{\sum x_i^2 - \lambda}$$", "given, warning or error")


def test_a_factorial_is_a_constant_of_the_likelihood():
    counts = r"Let $X_i \sim \text{Poisson}(\lambda)$. The likelihood is "
    likelihood = r"$$L(\lambda) = \prod_i \frac{e^{-\lambda}\lambda^{X_i}}{X_i!}$$ "
    score = r"$$\frac{d\log L}{d\lambda} = -n + \frac{1}{\lambda}\sum_i X_i$$"
    expect(counts + likelihood + score, "given, proved, proved")


def test_a_factorial_that_is_worked_out_is_never_refuted():
    expect_last("$4! = 24$", "proved")


def test_the_bias_of_a_named_estimator_is_about_the_likely_parameter():
    sample = r"Let $Y_1,\dots,Y_n$ be iid with mean $\mu$. Let $W = \frac{n-1}{n}\bar Y$. "
    expect_last(sample + r"Then $\mathrm{Bias}(W) = -\mu/n$.", "conditional")
    expect_last(sample + r"Then $\mathrm{Bias}(W) = \mu/n$.", "warning")


def test_a_sign_with_no_sides_is_no_density_and_no_objective():
    expect("To minimise the density, use $=$ here.", "not-checked")


BINARY = r"The model is $P(y_i = 1 \mid x_i) = G(a + b x_i)$. "
CHANCE = "G(a + b x_i)"
UNEQUAL = r"The model is $y_i = x_i'\beta + \varepsilon_i$, with $\varepsilon_i \sim N(0, \sigma_i^2)$. "
UNEQUAL += "The log-likelihood is "
WEIGHTED = r"\frac12\sum_i \frac{(y_i - x_i'\beta)^2}{\sigma_i^2}"


@cases(
    {
        "binary": (
            BINARY + rf"The likelihood is $$L(a,b) = \prod_i {CHANCE}^{{y_i}} (1-{CHANCE})^{{1-y_i}}$$",
            "proved",
        ),
        "binary, over the two groups": (
            BINARY + rf"The likelihood is $$L(a,b) = \prod_{{y_i=1}} {CHANCE} \prod_{{y_i=0}} (1-{CHANCE})$$",
            "conditional",
        ),
        "binary, with the groups swapped": (
            BINARY + rf"The likelihood is $$L(a,b) = \prod_{{y_i=0}} {CHANCE} \prod_{{y_i=1}} (1-{CHANCE})$$",
            "not-checked or warning",
        ),
        "unequal variances": (
            UNEQUAL + rf"$$\ell = -\frac n2\log(2\pi) - \frac12\sum_i \log\sigma_i^2 - {WEIGHTED}$$",
            "proved",
        ),
        "unequal variances, with a half lost": (
            UNEQUAL + rf"$$\ell = -\frac n2\log(2\pi) - \sum_i \log\sigma_i^2 - {WEIGHTED}$$",
            "not-checked or warning or error",
        ),
    }
)
def test_a_likelihood_follows_from_the_law_of_each_observation(text, expected):
    expect_last(text, expected)


COUNTS = r"Let $X_1,\dots,X_n$ be iid Poisson with mean $\lambda$. The maximum likelihood estimator is "


@cases(
    {
        "right": (COUNTS + r"$\hat\lambda = \bar X$.", "proved"),
        "wrong": (COUNTS + r"$\hat\lambda = 1/\bar X$.", "not-checked or warning or error"),
        "of a rate or a scale": (
            r"Let $X_i \sim Exp(\theta)$. The maximum likelihood estimator is $\hat\theta = 1/\bar X$.",
            "not-checked",
        ),
    }
)
def test_an_estimate_is_checked_against_a_likelihood_that_is_not_written(text, expected):
    expect_last(text, expected)


def test_the_data_of_a_lagrangian_are_not_solved_for():
    text = (
        r"The model is $y = X\beta + \varepsilon$. Let $\mathcal{L} = (y-Xb)'(y-Xb) + \lambda'(Rb - r)$. "
        r"We call the fitted values $\hat y$. The first order conditions give "
    )
    expect_last(text + r"$$0 = -2X'(y - X\tilde b) + R'\lambda$$", "proved or conditional")
    expect_last(text + r"$$0 = 2X'(y - X\tilde b) + R'\lambda$$", "not-checked or warning or error")
