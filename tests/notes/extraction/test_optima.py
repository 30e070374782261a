"""A formula for an optimum is checked against the problem that the text has last set, and the kind of optimum."""

from tests.notes.outcomes import cases, expect_last

SQUARES = r"Let $Q(c) = \sum (x_i - c)^2$. "
MEAN = r"The value $c^*$ that minimises $Q(c)$ is $$c^* = \bar{x}$$"
PROFIT = r"Let $R(q) = 10 q - q^2$. "
SLOPE = r"\sum (y_i - b x_i)^2$. The first-order condition gives $$\hat b = \frac{\sum x_i y_i}{\sum x_i^2}$$"


@cases(
    {
        "a minimum": (SQUARES + MEAN, "proved"),
        "a minimum called a maximum": (SQUARES + MEAN.replace("minimises", "maximises"), "warning"),
        "a maximum": (PROFIT + "It is largest at $$q^* = 5$$", "proved"),
        "a maximum called a minimum": (PROFIT + "It is smallest at $$q^* = 5$$", "warning"),
        "a maximum in the wrong place": (PROFIT + "It is largest at $$q^* = 10$$", "not-checked or warning"),
        "under min": (r"We solve $\min_b " + SLOPE, "proved"),
        "under max": (r"We solve $\max_b " + SLOPE, "warning"),
    }
)
def test_the_kind_of_optimum_is_checked(text, expected):
    expect_last(text, expected)


def test_the_solution_of_an_earlier_problem_does_not_confirm_a_new_one():
    second = r"Let $Q(c) = \sum (x_i - 2c)^2$. "
    expect_last(SQUARES + MEAN + "\n\n# Next\n\n" + second + MEAN, "not-checked or warning")


@cases(
    {
        "a derivative": (r"$$\frac{d}{dt} (m t) = m$$", "not-checked"),
        "an integral": (r"$$\int_0^1 m \, dt = m$$", "not-checked"),
        "in another variable": (r"$$\frac{d}{ds} (m s) = m$$", "proved"),
    }
)
def test_a_letter_that_an_earlier_section_makes_vary_is_not_held_constant(text, expected):
    expect_last("Let $m = a t^2$.\n\n# Next\n\n" + text, expected)
