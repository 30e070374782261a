"""The derivative of a response is that of the equation which the text has given for it."""

from tests.notes.outcomes import cases, expect_last

SQUARE = r"The model is $y_i = \beta_0 + \beta_1 x_i + \beta_2 x_i^2 + u_i$. So "
PRICES = r"Consider $$\log(price) = b_0 + b_1 area + b_2 age + b_3 (area \times age) + e$$ The effect is "
DOTS = r"The model is $Y_i = \beta_0 + \beta_1 X_{1i} + \cdots + \beta_K X_{Ki} + \epsilon_i$. So "
CHANCE = r"Let $P(y = 1 \mid x) = G(\beta_0 + \beta_1 x)$. Then $\frac{\partial P(y = 1 \mid x)}{\partial x} = "
MEAN = r"The model is $E[y \mid x_1, x_2] = \beta_0 + \beta_1 x_1 + \beta_2 x_2 + \beta_3 x_1 x_2$. So "
NOT_CONFIRMED = "not-checked or warning"


@cases(
    {
        "of a square": (SQUARE + r"$\frac{\partial y}{\partial x} = \beta_1 + 2\beta_2 x$", "conditional"),
        "with its index": (SQUARE + r"$\frac{\partial y_i}{\partial x_i} = \beta_1 + 2\beta_2 x_i$", "conditional"),
        "without the square": (SQUARE + r"$\frac{\partial y}{\partial x} = \beta_1$", NOT_CONFIRMED),
        "of a logarithm": (PRICES + r"$\frac{\partial \log(price)}{\partial area} = b_1 + b_3 age$", "conditional"),
        "of the level": (PRICES + r"$\frac{\partial price}{\partial area} = b_1 + b_3 age$", NOT_CONFIRMED),
        "among dots": (DOTS + r"$\frac{\partial Y}{\partial X_j} = \beta_j$", "conditional"),
        "of another regressor": (DOTS + r"$\frac{\partial Y}{\partial X_j} = \beta_1$", NOT_CONFIRMED),
        "of a probability": (CHANCE + r"\beta_1 g(\beta_0 + \beta_1 x)$", "conditional"),
        "as if it were linear": (CHANCE + r"\beta_1$", NOT_CONFIRMED),
        "of a mean": (
            MEAN + r"$\frac{\partial E[y \mid x_1, x_2]}{\partial x_1} = \beta_1 + \beta_3 x_2$",
            "conditional",
        ),
    }
)
def test_a_marginal_effect_is_the_derivative_of_the_stated_equation(text, expected):
    expect_last(text, expected)
