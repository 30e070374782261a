"""A false step with slight doubts is a warning only where the steps around it are understood."""

from tests.notes.outcomes import LINE, expect_last

SOUND = r"$\sum (x_i - \bar x) = 0$, $\sum (y_i - \bar y) = 0$, $\sum x_i = n \bar x$ and $\sum y_i = n \bar y$. "
FOREIGN = r"$\sum x_i = q$, $\sum y_i = q^2$, $\sum x_i y_i = q^3$ and $\sum x_i^2 = q^4$. "
SLIP = r"$$\sum x_i y_i - n \bar x \bar y = \sum (x_i - \bar x) \sum (y_i^3 + x_i^3)$$"


def test_a_doubtful_step_among_confirmed_ones_is_a_warning():
    expect_last(LINE + SOUND + "Now suppose instead that the data are rescaled. " + SLIP, "warning")


def test_a_doubtful_step_among_unchecked_ones_is_not_checked():
    expect_last(LINE + SOUND + FOREIGN + "Now suppose instead that the data are rescaled. " + SLIP, "not-checked")
