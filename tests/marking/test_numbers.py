"""Reading numbers as students type them."""

from fractions import Fraction

import pytest

from derivations.marking.numbers import read_number

HALVES = [
    *("0.5", ".5", "+0.50", "1/2", "1 / 2", "0,5", "50%", "50 %", "50 percent", "5e-1", "5 x 10^-1", "5×10⁻¹", "½"),
    *(
        r"\frac{1}{2}",
        r"$\dfrac{1}{2}$",
        r"$0{,}5$",
        r"50\%",
        "$0.50",
        "0.5€",
        "０.５",
        "0.5.",
        "0.5...",
        "≈ 0.5",
        "~0.5",
    ),
    *("b1 = 0.5", "R^2=.5", r"\hat\beta_1 \approx 0.5", "slope: 0.5", "the slope is about 0.5", "t(4) = 0.5"),
    *("b1 = Sxy/Sxx = 5/10 = 0.5", "0.5 points per hour", "0.5kg", "0.5 $/h", "0.5 m^2", "0.50 (2 d.p.)"),
    "0.5 (rounded)",
]
UNCLEAR = [
    *("", "abc", "0.5 or 0.7", "(0.2, 0.5)", "0.5, 0.7", "0.5 0.7", "not 0.5", "minus 0.5", "< 0.5", ">= 0.5"),
    *(
        "1/0",
        "2-Jan",
        "02 Jan",
        "1/2/2027",
        "5 million",
        "5k",
        "0.5 ± 0.1",
        "2 + 3",
        "sqrt(2)",
        "2^3",
        "1.2.3",
        "1e999",
    ),
    *("t = 2.5, p = 0.03", "#VALUE!", "=SUM(A1:A3)", "9" * 300, "0.5 squared", "2 + 0.5x", "1:2"),
]


@pytest.mark.parametrize("typed", HALVES)
def test_a_half_is_read_however_it_is_typed(typed):
    assert read_number(typed).values == (Fraction(1, 2),)


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("−2.5", ["-2.5"]),
        ("- 2,5", ["-2.5"]),
        ("-$2.50", ["-2.5"]),
        ("5/-2", ["-2.5"]),
        ("-2 1/2", ["-2.5"]),
        ("2½", ["2.5"]),
        ("1,234.5", ["1234.5"]),
        ("1.234,5", ["1234.5"]),
        ("1 234,5", ["1234.5"]),
        ("1.234", ["1.234"]),
        ("0,975", ["0.975"]),
        ("1,234", ["1234", "1.234"]),
    ],
)
def test_signs_and_separators(typed, values):
    assert read_number(typed).values == tuple(map(Fraction, values))


@pytest.mark.parametrize("typed", UNCLEAR)
def test_what_is_not_plainly_one_number_is_not_read(typed):
    assert read_number(typed) is None
