"""Stated numbers are put into the formulas that the text has given."""

from tests.notes.outcomes import cases, expect_last

SAMPLE = r"Let $X_1,\dots,X_n$ be iid with mean $\mu$ and variance $\sigma^2$. "
LOSS = r"Let $g(c) = c^2 + a (1-c)^2$. Suppose $a = 4$. Then "


@cases(
    {
        "a moment": (SAMPLE + r"With $\sigma^2 = 36$ and $n = 8$ we get $Var(\bar X) = 4.5$.", "proved"),
        "a wrong moment": (SAMPLE + r"With $\sigma = 6$ and $n = 8$ we get $Var(\bar X) = 0.75$.", "warning"),
        "a function": (LOSS + "$g(0.5) = 1.25$.", "proved"),
        "a wrong value of a function": (LOSS + "$g(0.5) = 2.25$.", "warning"),
        "a rounded value": (LOSS + r"$g(1/3) \approx 1.89$.", "proved"),
        "a letter with no number": (r"Let $g(c) = c^2 + a (1-c)^2$. Here $g(0.5) = 1.25$.", "given or not-checked"),
    }
)
def test_a_quantity_is_worked_out_from_the_numbers_given(text, expected):
    expect_last(text, expected)
