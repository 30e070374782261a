"""Readings that would confirm a false step: an event as a hypothesis, a varying letter as a constant, and the like."""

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
