import pytest

from derivations.notes.checker import check_document
from derivations.notes.sources.loading import from_text


def verdict(tex: str) -> str:
    return check_document(from_text(f"$${tex}$$", "notes.md")).steps[-1].verdict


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
def test_a_decimal_stands_for_what_rounds_or_is_cut_to_it(tex: str) -> None:
    assert verdict(tex) == "proved"


@pytest.mark.parametrize(
    "tex", ["9.75/10 = 0.957", "2/3 = 0.68", r"\sqrt{2} = 1.441", "7/2 = 3", "2 + 2 = 5", "3^2 < 8"]
)
def test_a_wrong_digit_is_refuted(tex: str) -> None:
    assert verdict(tex) == "refuted"


@pytest.mark.parametrize(
    "tex", ["332.67 - 4.1912(81.67) = -9.61", "0.5 + 0.3 = 0.9", "41/50 = 82", "1/0 = 1", "9^{99999} = 1"]
)
def test_what_rounding_or_a_percentage_could_explain_is_neither_proved_nor_refuted(tex: str) -> None:
    assert verdict(tex) == "undecided"


def test_one_wrong_number_in_a_chain_is_one_diagnostic() -> None:
    steps = check_document(from_text("$$6/4 = 5/2 = 1.5$$", "notes.md")).steps
    assert [step.verdict for step in steps] == ["refuted", "undecided"]
    assert steps[0].counterexample == "left 1.5, right 2.5"
