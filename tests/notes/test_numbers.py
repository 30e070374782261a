"""Arithmetic, and stated numbers put into a formula."""

import pytest

from tests.notes.outcomes import LINE, cases, expect

SUMS = LINE + "Here $S_{xy} = 12$ and $S_{xx} = 4$. "
SUBSTITUTIONS = {
    "the right value": ("Let $a = 3$ and $b = 4$. Then $a^2 + b^2 = 25$.", "given, given, proved"),
    "a wrong value": ("Let $a = 3$ and $b = 4$. Then $a^2 + b^2 = 24$.", "given, given, warning"),
    "a worked slope": (
        SUMS + r"So $\hat\beta_1 = S_{xy}/S_{xx} = 12/4 = 3$.",
        "given, given, given, proved, proved, proved",
    ),
    "numbers in the wrong places": (
        SUMS + r"So $\hat\beta_1 = S_{xy}/S_{xx} = 4/12$.",
        "given, given, given, proved, warning",
    ),
    "a wrong slope with no working": (SUMS + r"So $\hat\beta_1 = 5$.", "given, given, given, warning or not-checked"),
}


@pytest.mark.parametrize(
    "tex",
    [
        "9.75/10 = 0.975",
        r"\frac{15}{5} = 3",
        "2/3 = 0.667",
        "2/3 = 0.666",
        r"\sqrt{2} = 1.414",
        r"\ln 10 = 2.303",
        "54825/23 = 2384",
        r"1/40000 = 2.5 \times 10^{-5}",
        "1.475^2 = 2.17",
        "-2/3 = -0.67",
        "1/3 < 0.34",
    ],
)
def test_a_decimal_stands_for_what_rounds_or_is_cut_to_it(tex):
    expect(f"$${tex}$$", "proved")


@pytest.mark.parametrize("tex", ["9.75/10 = 0.957", "2/3 = 0.68", r"\sqrt{2} = 1.441", "7/2 = 3", "2 + 2 = 5"])
def test_a_wrong_digit_is_an_error(tex):
    expect(f"$${tex}$$", "error")


def test_a_false_inequality_is_a_warning():
    expect("$$3^2 < 8$$", "warning")


@pytest.mark.parametrize("tex", ["332.67 - 4.1912(81.67) = -9.61", "0.5 + 0.3 = 0.9", "41/50 = 82", "9^{99999} = 1"])
def test_what_rounding_or_a_percentage_could_explain_or_is_too_large_is_not_checked(tex):
    expect(f"$${tex}$$", "not-checked")


@pytest.mark.parametrize("tex", [r"2/3 \approx 0.67", r"\sqrt{50} \approx 7", r"332.67 - 4.1912(81.67) \approx -9.61"])
def test_an_approximation_allows_for_all_that_rounds_to_the_printed_numbers(tex):
    expect(f"$${tex}$$", "proved")


@pytest.mark.parametrize("tex", [r"2/3 \approx 0.76", r"\sqrt{50} \approx 9", r"1.96 \times 0.52 \approx 1.20"])
def test_an_approximation_that_no_rounding_explains_is_a_warning(tex):
    expect(f"$${tex}$$", "warning")


def test_one_wrong_number_in_a_chain_is_reported_once():
    first, second = expect("$$6/4 = 5/2 = 1.5$$", "error, not-checked")
    assert (first.counterexample, second.code) == ("left 1.5, right 2.5", "same-slip")


@cases(SUBSTITUTIONS)
def test_putting_stated_numbers_into_a_formula_is_a_claim(text, expected):
    expect(text, expected)


@cases(
    {
        "a difference of close roots": (r"$$\sqrt{10^{40}+10^{22}} - 10^{20} = 7$$", "error"),
        "one past the working precision": (r"$$\sqrt{10^{200}+10^{102}} - 10^{100} = 7$$", "not-checked"),
        "a tiny value past it": (r"$$\sqrt{1+10^{-300}} - 1 = 7 \times 10^{-200}$$", "not-checked"),
        "roots that cancel": (r"$$\sqrt{2}\sqrt{2} - 2 = 0$$", "proved"),
    }
)
def test_an_enclosure_confirms_only_if_it_is_narrow(text, expected):
    expect(text, expected)


@pytest.mark.parametrize("tex", ["0.7 + 0.6 = 1", r"0.5 \times 0.5 = 0", "2^{0.5} = 1"])
def test_nothing_is_rounded_to_one_whole_digit_after_an_equals_sign(tex):
    expect(f"$${tex}$$", "not-checked")


@pytest.mark.parametrize("tex", [r"1/2 = 0.5 \neq 0.5", "51/100 = 0.51 < 0.50"])
def test_two_numerals_are_compared_as_they_stand(tex):
    expect(f"$${tex}$$", "proved, warning")


@cases(
    {
        "both values agree": (r"$$10 \pm 2 \cdot 3 = 10 \pm 6$$", "proved"),
        "the values change places": (r"$$5 - (1 \pm 2) = 4 \pm 2$$", "conditional"),
        "only the upper values agree": (r"$$10 \pm 2 = 11 \pm 1$$", "error"),
        "one side has one value": (r"$$(1 \pm 2)^2 = 9$$", "conditional"),
    }
)
def test_a_plus_or_minus_stands_for_two_values(text, expected):
    expect(text, expected)


def test_a_factorial_after_a_slash_is_in_the_denominator():
    expect("$$6/3! = 1$$", "proved")
