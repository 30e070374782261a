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
    *(
        "b0 = 2.5, b1 = 0.03",
        "p = 0.5",
        "t = 0.5, 0.7",
        "t = 0.5, reject or 0.7",
        "0.5, negative",
        "#VALUE!",
        "=SUM(A1:A3)",
        "9" * 300,
        "0.5 squared",
        "2 + 0.5x",
        "1:2",
    ),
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


@pytest.mark.parametrize(
    "typed",
    [
        *("t = 0.5 with df = 72", "t = 0.5 so p = 0.0001", "t = 0.5, p = 0.03", "t=0.5,p=0.03", "t = 0.5 df = 72"),
        *("s = 0.5 with df = 77", "df = 72; t = 0.5", "F = 0.25 and t = 0.5", "0.5 (df = 77)", "t = 0.5 (p < 0.01)"),
        *("t = 0.5, reject H0", "t = 0.5 reject H0", "t = 0.5 < 1.96, so we do not reject H0 at the 5% level"),
        *("F(3, 72) = 0.5 > 0.12", "F = 0.5 on 3 and 76 df", "t = 0.5 > tc = 0.2", "t = 0.5, critical value = 1.96"),
        *("t = 1/2\n= 0.5\np-value = 0.6", "0.5, which is a minimum", "t = 0.5 => not significant", "t* = 0.5"),
    ],
)
def test_other_quantities_and_conclusions_are_passed_over(typed):
    assert read_number(typed, {"t"}).values == (Fraction(1, 2),)


def test_degrees_of_freedom_are_the_answer_where_they_are_asked_for():
    assert read_number("s = 100.3 with df = 77", {"df"}).values == (77,)
