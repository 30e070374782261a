"""A defined function brings its derivatives, its inverse and its density. An unknown one has a chain rule."""

from tests.notes.outcomes import cases, expect, expect_last

NOT_CONFIRMED = "not-checked or warning or error"
RECIPROCAL = r"Let $g(x) = 1/x$. Then "
LOGIT = r"Let $g(\mu_i) = \log\frac{\mu_i}{1-\mu_i}$. Then "
FAMILY = r"Let $\ell(\theta) = \frac{y\theta - b(\theta)}{a(\phi)} + c(y,\phi)$. Then "
INDEX = r"(\beta_0 + \beta_1 x)"
BELL = r"$F(z) = \frac{1}{\sqrt{2\pi}} \int_{-\infty}^z e^{-t^2/2} dt$. "


@cases(
    {
        "at a formula": (RECIPROCAL + r"$g'(1/\theta) = -\theta^2$", "proved"),
        "with a wrong sign": (RECIPROCAL + r"$g'(1/\theta) = \theta^2$", "warning or error"),
        "through the formula": (RECIPROCAL + r"$g'(1/\theta) = 1$", NOT_CONFIRMED),
        "at a number": (RECIPROCAL + r"$g'(2) = -0.25$", "proved"),
        "the second": (RECIPROCAL + r"$g''(2\mu) = \frac{1}{4\mu^3}$", "proved"),
        "differentiated again": (RECIPROCAL + r"$\frac{d}{dt} g'(2t) = \frac{1}{2t^3}$", "proved"),
        "in its own letter": (RECIPROCAL + r"$g'(2x) = -\frac{1}{2x^2}$", "not-checked or warning"),
    }
)
def test_a_derivative_is_taken_at_the_point_named(text, expected):
    expect_last(text, expected)


@cases(
    {
        "of the logit": (LOGIT + r"$g^{-1}(a + b x_i) = \frac{e^{a+bx_i}}{1+e^{a+bx_i}}$", "proved"),
        "of the logit, wrongly": (LOGIT + r"$g^{-1}(\eta) = \frac{1}{1+e^{\eta}}$", NOT_CONFIRMED),
        "nested": (r"Let $g(p) = \log(-\log(1-p))$. Then $g^{-1}(\eta) = 1 - \exp(-\exp(\eta))$", "proved"),
        "of a logistic curve": (
            r"Let $F(z) = \frac{e^z}{1+e^z}$. Then $F^{-1}(p) = \log\frac{p}{1-p}$",
            "proved",
        ),
        "is no reciprocal": (r"Let $g(x) = 2x + 1$. Then $g^{-1}(x) = \frac{1}{2x+1}$", NOT_CONFIRMED),
        "of a square, which has none": (r"Let $g(x) = x^2$. Then $g^{-1}(y) = \sqrt{y}$", "not-checked"),
    }
)
def test_an_inverse_is_that_of_the_defined_function(text, expected):
    expect_last(text, expected)


@cases(
    {
        "logistic": (r"$F(z) = \frac{1}{1+e^{-z}}$. $f(z) = \frac{e^{-z}}{(1+e^{-z})^2}$", "conditional"),
        "under an integral": (BELL + r"$f(z) = \frac{1}{\sqrt{2\pi}} e^{-z^2/2}$", "conditional"),
        "with a wrong exponent": (BELL + r"$f(z) = \frac{1}{\sqrt{2\pi}} e^{-z^2}$", NOT_CONFIRMED),
        "with a wrong sign": (r"$F(x) = 1 - e^{-\lambda x}$, so $f(x) = -\lambda e^{-\lambda x}$", "warning"),
        "defined in its own right": (r"Let $F(x) = x^2$. Let $f(x) = 3x$.", "given"),
    }
)
def test_a_density_is_guessed_to_be_the_derivative_of_its_distribution_function(text, expected):
    expect_last(text, expected)


@cases(
    {
        "a score": (FAMILY + r"$\frac{\partial \ell}{\partial\theta} = \frac{y - b'(\theta)}{a(\phi)}$", "proved"),
        "a curvature": (
            FAMILY + r"$\frac{\partial^2 \ell}{\partial\theta^2} = -\frac{b''(\theta)}{a(\phi)}$",
            "proved",
        ),
        "a wrong curvature": (
            FAMILY + r"$\frac{\partial^2 \ell}{\partial\theta^2} = \frac{b''(\theta)}{a(\phi)}$",
            NOT_CONFIRMED,
        ),
        "a marginal effect": (rf"$\frac{{\partial}}{{\partial x}}\Phi{INDEX} = \beta_1\phi{INDEX}$", "conditional"),
        "with no inner derivative": (rf"$\frac{{\partial}}{{\partial x}}\Phi{INDEX} = \phi{INDEX}$", NOT_CONFIRMED),
        "in a letter that is not written": (r"$\frac{\partial}{\partial\theta} \log f(x) = 0$", "not-checked or given"),
    }
)
def test_an_unknown_function_is_differentiated_by_the_chain_rule(text, expected):
    expect_last(text, expected)


def test_an_expansion_with_a_remainder_does_not_define_its_function_anew():
    text = r"Let $f(x) = \ln(x)$. It has $f(x) = x - 1 + O((x-1)^2)$. At $x = 2$ we get $f(x) = 0.69315$."
    expect(text, "given, not-checked, given, proved")
