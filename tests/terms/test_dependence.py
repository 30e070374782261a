"""The quick test for letters that cannot cancel lists them, and never lists one of a true claim."""

import pytest

import derivations
from derivations.terms.dependence import letters_that_cannot_cancel


def letters(claim, *given, model="none"):
    result = derivations.prove(claim, given, model)
    return letters_that_cannot_cancel(result.claim, result.setting), result.verdict


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("a + b = a c", [], ["b", "c"]),
        (r"\sqrt{1 - p} / a = a", [], ["p"]),
        (r"\sum w_i x_i = \sum x_i", [], ["w_{#}"]),
        ("t = a", ["t = a + 2 b"], ["b"]),
        ("Var(X + Y) = Var(X)", [], ["Y"]),
    ],
)
def test_a_letter_that_one_side_plainly_depends_on_is_listed(claim, given, expected):
    assert letters(claim, *given) == (expected, "refuted")


@pytest.mark.parametrize(
    ("claim", "given", "model"),
    [
        ("a + b - b = a", [], "none"),
        (r"c \sum (x_i - \bar x) = 0", [], "none"),
        ("Var(X + c) = Var(X)", [], "none"),
        ("Cov(a X, c) = 0", [], "none"),
        ("E[E[X | Y]] = E[X]", [], "none"),
        (r"c \sum w_i = 0", [r"\sum w_i = 0"], "none"),
        (r"E[c \varepsilon_i] = 0", [], "simple"),
        (r"\frac{\partial}{\partial a} (a + b) = 1", [], "none"),
        ("(I - H) X a = 0", [], "matrix"),
        ("a^2 + b^2 \\geq 0", [], "none"),
    ],
)
def test_no_letter_of_a_true_claim_is_listed(claim, given, model):
    assert letters(claim, *given, model=model) == ([], "proved")
