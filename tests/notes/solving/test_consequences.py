"""An equation that follows from those near it is confirmed, on condition of them."""

from tests.notes.outcomes import cases, expect, expect_last

MARKET = r"Demand is $q = a_0 + a_1 p + a_2 m + u$ and supply is $q = b_0 + b_1 p + v$. "
REDUCED = r"Hence $$p = \pi_0 + \pi_1 m + w$$ $$\pi_0 = \frac{a_0-b_0}{b_1-a_1}$$ $$\pi_1 = \frac{%s}{b_1-a_1}$$"
ITS_ERROR = r" $$w = \frac{u-v}{b_1-a_1}$$"


@cases(
    {
        "a link function is inverted": (
            r"Let $\eta = \log\frac{p}{1-p}$. Then $p = \frac{e^\eta}{1+e^\eta}$.",
            "conditional",
        ),
        "a solution reaches inside exp": (
            r"The model says that $\log\mu_i = a + b z_i$. Then $\mu_i = e^a e^{b z_i}$.",
            "conditional",
        ),
        "two equations are solved together": (
            MARKET + r"Then $$p = \frac{a_0 - b_0 + a_2 m + u - v}{b_1 - a_1}$$",
            "proved or conditional",
        ),
        "a factor that may vanish is not cancelled": (r"We have $a x = 0$. Then $x = 0$.", "not-checked"),
        "rival models do not make the error zero": (
            r"We have $t = a + b z$ and also $t = a + b z + w$. Then $w + a = a$.",
            "not-checked",
        ),
        "an equation of another section is not used": (
            "We have $a + b = c d$.\n\n# Next\n\nThen $a = c d - b$.",
            "not-checked or given",
        ),
    }
)
def test_a_step_follows_only_from_equations_that_give_it(text, expected):
    expect_last(text, expected)


def test_the_report_names_the_equation():
    step = expect_last(r"We have $t m = s + n y$. Then $m = (s + n y)/t$.", "conditional")
    assert step.reason == "it holds if t m = s + n y"


def test_the_coefficients_of_a_reduced_form_are_confirmed_together():
    expect(
        MARKET + REDUCED % "a_2" + ITS_ERROR,
        "given, given, conditional, conditional, conditional, given or conditional",
    )


def test_one_wrong_coefficient_leaves_the_reduced_form_unconfirmed():
    expect(
        MARKET + REDUCED % "a_1" + ITS_ERROR,
        "given, given, not-checked or warning, not-checked, not-checked, given or not-checked",
    )


def test_a_wrong_solution_is_reported_with_its_repair():
    step = expect_last(r"We have $\log\frac{p}{1-p} = a + b z$. Hence $$p = \frac{1}{1+e^{-a+bz}}$$", "warning")
    assert step.reason == "it does not follow from the equations being solved"
    assert step.fix


def test_a_parameter_is_not_equated_with_its_estimate():
    population = r"Hence $\beta = Cov(z, y)/Cov(z, x)$. "
    sample = r"$$\beta \sum (z_i - \bar z) x_i = \sum (z_i - \bar z) y_i$$"
    expect_last(population + sample, "not-checked or warning")


@cases(
    {
        "at an observation": (r"The link is $\eta = \log\mu$. Hence $\mu_i = e^{\eta_i}$.", "conditional"),
        "at another value": (
            r"We assume $E(W|Z=z) = a + bz$. Then $E(W|Z=z+1) - E(W|Z=z) = b$.",
            "conditional or proved",
        ),
        "at another value, wrongly": (
            r"We assume $E(W|Z=z) = a + bz$. Then $E(W|Z=z+2) - E(W|Z=z) = b$.",
            "not-checked or warning or error",
        ),
        "in a Lagrangian": (
            r"Let $\mathcal{L} = (b - c)^2 + \lambda (2b - r)$. The first-order conditions give $b^* = r/2$.",
            "proved",
        ),
    }
)
def test_a_general_equation_is_used_where_the_step_needs_it(text, expected):
    expect_last(text, expected)


def test_the_laws_of_exponents_are_conditional_on_a_positive_base():
    step = expect_last(r"$$r^{a-b} r^{2b} = r^{a+b}$$", "conditional")
    assert step.reason == "it holds if r > 0"


FITTED = r"The fit is $$\hat w = 2.13 + 0.57 x + 1.31 D + 0.22 G$$" + "\n\n"


@cases(
    {
        "both dummies are zero": (FITTED + r"For $D = G = 0$ we get $$\hat w = 2.13 + 0.57 x$$", "conditional"),
        "one dummy is one": (FITTED + r"For $D = 1$ and $G = 0$ we get $$\hat w = 3.44 + 0.57 x$$", "conditional"),
        "the other's coefficient is added": (
            FITTED + r"For $D = 1$ and $G = 0$ we get $$\hat w = 2.35 + 0.57 x$$",
            "not-checked",
        ),
        "a response in words": (
            r"The fit is $$\widehat{\text{test score}} = 6.9 - 2.3 x$$"
            "\n\n"
            r"Take $x = 2$, so $\widehat{\text{test score}} = 6.9 - 2.3 \times 2$.",
            "conditional",
        ),
        "a dummy has no value": (FITTED + r"For $D = 0$ we get $$\hat w = 2.13 + 0.57 x$$", "not-checked"),
    }
)
def test_the_numbers_of_a_sentence_are_put_into_an_earlier_formula(text, expected):
    expect_last(text, expected)


@cases(
    {
        "a term is said to vanish": (r"So $$a + \underbrace{g(c)}_{= 0 \text{ by design}} = a$$", "conditional"),
        "another term is lost with it": (r"So $$a + b + \underbrace{g(c)}_{= 0} = a$$", "not-checked"),
        "a bound is no value": (r"So $$a + \underbrace{g(c)}_{\ge 0} = a$$", "not-checked"),
        "a brace does not prove its own claim": (r"So $$\underbrace{g(c) + a}_{= 0} = 0$$", "not-checked"),
        "a brace does not excuse a slip": (
            r"So $$\sum (x_i - \bar x) x_i + \underbrace{\sum x_i^2}_{= 0} = \sum (x_i - \bar x)^2$$",
            "not-checked or warning or error",
        ),
    }
)
def test_a_number_under_a_brace_is_taken_for_the_value_of_what_is_above_it(text, expected):
    expect_last(text, expected)


def test_a_letter_in_an_exponent_is_no_standard_deviation():
    text = r"The model is $y_i = a + b x_i + u_i$. So $\phi^{t-s} (1 - \phi^{2s}) + \phi^{t+s} = \phi^{t-s}$."
    expect_last(text, "proved or conditional")
