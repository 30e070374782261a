"""Readings that would confirm a false step: an event as a hypothesis, a varying letter as a constant, and the like."""

import pytest

from tests.notes.outcomes import MATRIX, cases, expect_last

UNCONFIRMED = "not-checked or warning or error"
NORMAL_SAMPLE = r"Let $y_i \sim N(\mu,\sigma^2)$ be %s. "
LIKELIHOOD = r"The log-likelihood is $$\ell = -\frac{n}{2}\log(2\pi\sigma^2) - \frac{1}{2\sigma^2}\sum (y_i-\mu)^2$$"


def sources(text: str) -> set[str]:
    """The facts, as they are shown, on which the last step of the text is confirmed or left unchecked."""
    return {fact.text for fact in expect_last(text, "proved or conditional or not-checked").uses}


def test_a_supposed_value_of_a_random_letter_is_not_used():
    assert "Y = 1" not in sources(r"If $Y = 1$, then $$E[Y \mid X] = E[Y]$$")
    assert "X > 0" not in sources(r"If $X > 0$, then $$E[Y \mid X > 0] = E[Y]$$")
    assert "y = 8" not in sources("The draw is $y = 8$.\n\nWe have $E(y) = 1/18$. So $E(y) + 1 = 1/18 + 1$.")


@cases(
    {
        "a value of a random letter": (r"If $Y = 1$, then $$E[XY] = E[X]$$", "not-checked"),
        "a step that may be meant given it": (r"When $X = 0$, we get $$Var(X + Y) = Var(Y)$$", "not-checked"),
        "a rule that holds anyway": (r"When $X = 0$, we get $$E[X + Y] = E[X] + E[Y]$$", "proved"),
        "a value of a constant": (r"If $a = 1$, then $$Var(aX) = Var(X)$$", "proved"),
        "two variables that are equal": (r"If $X = Y$, then $$Cov(X, Y) = Var(X)$$", "proved"),
        "a value in plain algebra": (r"If $y = 1$, then $$(x + y)^2 = x^2 + 2x + 1$$", "proved"),
    }
)
def test_an_event_is_no_hypothesis(text, expected):
    expect_last(text, expected)


@cases(
    {
        "under an integral": (r"We have $w = t^2$. So $$\int_0^1 w \, dt = w$$", "not-checked"),
        "under a derivative": (r"We have $w = t^2$. So $$\frac{d}{dt} (t w) = w$$", "not-checked"),
        "in a function": (r"Let $y = x^2$ and $g(x) = x y$. Then $$g'(x) = y$$", UNCONFIRMED),
        "under a lag": (r"Let $z = x_t$. Then $$\Delta(y_t - z) = \Delta y_t$$", "not-checked"),
        "a constant under a lag": (r"Let $z = 2a$. Then $$\Delta(y_t - z) = \Delta y_t$$", "proved"),
        "in an inverse": (r"Let $g(x) = a x$ where $a = b^2$ and $b = x$. Then $$g^{-1}(y) = y/a$$", UNCONFIRMED),
        "the variable is no error": (r"We have $$y = u^2 + u$$ Then $$\frac{dy}{du} = 2u$$", UNCONFIRMED),
        "its true derivative": (r"We have $$y = u^2 + u$$ Then $$\frac{dy}{du} = 2u + 1$$", "proved or conditional"),
        "the response is on both sides": (r"We have $$y = a x + x y$$ Then $$\frac{dy}{dx} = a + y$$", UNCONFIRMED),
    }
)
def test_a_letter_that_varies_is_not_held_constant(text, expected):
    expect_last(text, expected)


@cases(
    {
        "at another variable": (
            r"We have $E[Y \mid X = x] = a + b x$. Then $$E[Y \mid X = Z] = a + b Z$$",
            UNCONFIRMED,
        ),
        "at two values for one letter": (
            r"We have $E[Y \mid X = x, Z = x] = a + b x$. Then $$E[Y \mid X = 1, Z = 2] = a + 2b$$",
            UNCONFIRMED,
        ),
        "with the letter left in the mean": (
            r"We have $E[x Y \mid X = x] = a + b x$. Then $$E[x Y \mid X = 2] = a + 2b$$",
            UNCONFIRMED,
        ),
    }
)
def test_a_conditional_mean_is_used_only_at_its_instances(text, expected):
    expect_last(text, expected)


def test_a_brace_that_is_provably_wrong_is_not_believed():
    expect_last(r"$$\underbrace{E[X - E[X]]}_{1} + a = 1 + a$$", UNCONFIRMED)


def test_a_step_that_misfits_the_definitions_of_its_passage_is_not_proved():
    expect_last(MATRIX + "Let $A = X'X$ and $c = X'y$. Then $$c A = A c$$", "conditional")
    expect_last(MATRIX + "Let $A = X'X$ and $c = X'y$.\n\nThen $$c A = A c$$", "conditional")


def test_a_correlated_sample_has_not_the_likelihood_of_an_independent_one():
    expect_last(NORMAL_SAMPLE % "independent" + LIKELIHOOD, "proved")
    expect_last(NORMAL_SAMPLE % "correlated" + LIKELIHOOD, "given or not-checked")


def test_the_start_of_a_series_is_no_event_that_excuses_a_slip():
    walk = r"Let $w_t = w_{t-1} + \varepsilon_t$ for $t \ge 1$, starting from $w_0 = 0$. "
    step = expect_last(walk + r"Then $$Cov(w_t, w_{t+h}) = (t+h)\sigma^2$$", UNCONFIRMED)
    assert "given that" not in step.reason


def test_the_maximum_likelihood_variance_of_a_sample_divides_by_n():
    estimator = r"The maximum likelihood estimator is $$\hat\sigma^2 = \frac{1}{%s}\sum (y_i - \bar y)^2$$"
    expect_last(NORMAL_SAMPLE % "independent" + estimator % "n", "proved or conditional")
    expect_last(NORMAL_SAMPLE % "independent" + estimator % "n-1", UNCONFIRMED)


@pytest.mark.parametrize(
    "tex",
    [
        "x^k/k! = (x^k/k)!",
        r"a/b\% = (a/b)\%",
        r"\log n! = (\log n)!",
        "E X! = (E X)!",
        "n!! = (n!)!",
        r"E_{\theta_0}[X] = E_{\theta_1}[X]",
        r"Var_\mu(X) - Var_\nu(X) = 0",
        "E_0[X] - E_1[X] = 0",
        r"P_\theta(A) = \mathbb{E}_\mu[1_A]",
        "E_Z[E[Y|X]] = E[Y]",
        "E_X[E[Y|X,Z]] = E[Y]",
        r"\exp_2(x) - \exp(x) = 0",
        r"\log^{-1}(x) \log(x) = 1",
        r"\|x\|_1 = \|x\|_2",
        r"\int_{R_1} g(x) dx = \int_{R_2} g(x) dx",
        r"\sum_{x \in R^+} P(X = x) = 1",
        r"\sum_{x \in S \cap A} P(X = x) = 1",
        r"\partial_x^3 x^3 = 3x^2",
        r"\partial_x^n x^3 = 3x^2",
        r"\lim_{n \to \infty} a_{nT} - \lim_{T \to \infty} a_{nT} = 0",
        r"2 z_{\frac{1-\alpha}{2}} = z_{1-\alpha/2} \cdot 2",
        r"2 z_{\sqrt{n}} = z_n \cdot 2",
        r"\sum_{i=1}^n x_{i^2} = n x_{i^2}",
        r"\sum_{i=1}^n x^{ij} = n x^{ij}",
        r"\sum_{i=1}^n E_{\theta_i}[X] = n E_{\theta_i}[X]",
        r"\sum_{i=1}^n \sin^i x = n \sin^i x",
        r"\int_0^1 E_\theta[X] \, d\theta = E_\theta[X]",
        r"\nabla_\theta (\theta E_\theta[X]) = E_\theta[X]",
        r"\frac{\partial}{\partial\mu} (\mu Cov_\mu(X, Y)) = Cov_\mu(X, Y)",
    ],
)
def test_notations_that_differ_are_not_read_alike(tex):
    expect_last(f"$${tex}$$", UNCONFIRMED)


@pytest.mark.parametrize(
    "text",
    [
        r"$$x^k/k! = \frac{x^k}{k!}$$",
        r"$$\log n! = \log(n!)$$",
        r"$$\partial_x^3 x^3 = 6$$",
        r"$$E_0[2X] = 2E_0[X]$$ and $$E_1[X + Y] = E_1[X] + E_1[Y]$$",
        r"$$Var(Y) = E_X[Var(Y|X)] + Var_X(E[Y|X])$$",
        r"$$\sum_{x \in S_X} P(X = x) = 1$$",
        r"$$\frac{d}{dx} F(2x) = 2 F'(2x)$$",
    ],
)
def test_notations_for_one_thing_are_read_alike(text):
    expect_last(text, "proved")


@cases(
    {
        "another law": (r"Assume $E_{\theta_0}[X] = 0$. Then $$E_{\theta_1}[X + 1] = 1$$", "conditional"),
        "the same law": (r"Assume $E_{\theta_0}[X] = 0$. Then $$E_{\theta_0}[X + 1] = 1$$", "proved"),
    }
)
def test_a_moment_under_one_law_is_a_guess_under_another(text, expected):
    expect_last(text, expected)


@cases(
    {
        "across an inequality": (r"We have $a + x \le b + y = c + z$. Then $2(a + x) = 2(c + z)$.", UNCONFIRMED),
        "across an approximation": (r"We have $a + x \approx b = c + z$. Then $2(a + x) = 2(c + z)$.", UNCONFIRMED),
        "after an inequality": (r"We have $a + x \le b + y = c + z$. Then $2(b + y) = 2(c + z)$.", "conditional"),
    }
)
def test_a_chain_concludes_only_its_last_equalities(text, expected):
    expect_last(text, expected)


@cases(
    {
        "a value of any letter": ("Let $x^2 = 4$. Then $x + 1 = 3$.", "conditional"),
        "a value of a positive letter": ("Let $x^2 = 4$ and $x > 0$. Then $x + 1 = 3$.", "proved"),
        "a value of a standard deviation": ("Let $s^2 = 4$. Then $s + 1 = 3$.", "proved"),
        "a correlation": (r"Define $r^2 := (a-b)^2$. Then $r \ge 0$.", "conditional"),
        "a correlation in a directive": ("<!-- betahat: define r^2 = (a-b)^2 -->\nThen $r \\ge 0$.", "conditional"),
        "a correlation that stays squared": (r"Define $r^2 := (a-b)^2$. Then $r^2 \ge 0$.", "proved"),
        "a standard deviation": (r"Define $s^2 := (a-b)^2$. Then $s \ge 0$.", "proved"),
    }
)
def test_the_sign_of_a_root_is_a_guess_unless_it_is_known(text, expected):
    expect_last(text, expected)


@cases(
    {
        "either of two values": ("If $a = 3$ or $a = 4$, then $a + 1 = 5$.", "conditional"),
        "either of two hypotheses": ("If $a = 0$ or $b = 0$, then $a + b = 0$.", "conditional"),
        "an exception": ("Unless $a = 3$, we have $a + 1 = 4$.", "conditional"),
        "a denied case": ("Suppose it is not the case that $a = 3$. Then $a + 1 = 4$.", "conditional"),
        "some index": (r"Suppose $x_i = 0$ for some $i$. Then $\sum_{i=1}^n x_i = 0$.", "conditional"),
        "odd indices": (r"Let $w_i = 2a$ for odd $i$. Then $\sum_{i=1}^n w_i = 2na$.", "conditional"),
        "the first indices": (r"Let $x_i = 2$ for $i \le m$. Then $\sum_{i=1}^n x_i = 2n$.", "conditional"),
        "every index": (r"Let $x_i = 2$ for $i \le n$. Then $\sum_{i=1}^n x_i = 2n$.", "proved"),
        "both hypotheses": ("If $a = 0$ and $b = 0$, then $a + b = 0$.", "proved"),
        "a value with two signs": (r"Let $a = \pm 2$. Then $a + 1 = 3$.", "conditional"),
        "a definition with two signs": (r"Let $b = a \pm 2$. Then $b - a = 2$.", "conditional"),
    }
)
def test_one_of_several_cases_is_a_guess(text, expected):
    expect_last(text, expected)


@cases(
    {
        "the opposite sign": ("Suppose $a > 0$. Now suppose $a < 0$. Then $|a| = a$.", "conditional or " + UNCONFIRMED),
        "a range without the value": (
            "Suppose $a = 3$. Now suppose $a > 5$. Then $a + 1 = 4$.",
            "conditional or " + UNCONFIRMED,
        ),
        "a denial": (r"Suppose $a = b$. Now suppose $a \ne b$. Then $a - b = 0$.", "conditional"),
        "a formula for the letter": ("Let $a = 3$. Now let $a = b + 1$. Then $a + 1 = 4$.", "conditional"),
        "a range with the value": ("Suppose $a = 3$. Suppose $a > 1$. Then $a + 1 = 4$.", "proved"),
        "a second bound": ("Suppose $a > 0$. Suppose $a < 1$. Then $|a| = a$.", "proved"),
    }
)
def test_a_supposition_ends_an_earlier_one_that_it_contradicts(text, expected):
    expect_last(text, expected)
