"""Terms have their exact values on the caller's data."""

import math
from decimal import Decimal
from fractions import Fraction

import pytest

from numeric.judge import CannotEvaluateError, UndefinedValueError, evaluate
from tests.numeric.written import claim

DATA = {"x_{#}": [1, 2, 4], "y_{#}": [1, 2, 3], r"\sigma": 2, r"\beta_{0}": 1, r"\beta_{1}": 3}
DESIGN = {"X": [[1, 1], [1, 2], [1, 4]], "y": [1, 2, 3]}


@pytest.mark.parametrize(
    ("text", "more", "value"),
    [
        ("S_{xx}", {}, Fraction(14, 3)),
        (r"\hat{\beta}_1", {}, Fraction(9, 14)),
        ("R^2", {}, Fraction(27, 28)),
        ("k_i", {"i": 3}, Fraction(5, 14)),
        (r"\hat{y}_0", {("x_{#}", (0,)): 7}, 5),
        (r"\frac{\partial}{\partial b} \sum (y_i - b x_i)^2", {"b": 1}, 8),
        (r"\operatorname{Var}(\hat{\beta}_1)", {}, Fraction(6, 7)),
        (r"E[\bar{y}] - \bar{y}", {}, 6),
        (r"\sqrt{\frac{9}{4}} + 27^{1/3}", {}, Fraction(9, 2)),
        (r"\sum e_i = 0", {}, True),
        ("SSE > SSR", {}, False),
    ],
)
def test_a_term_has_the_value_worked_by_hand(text, more, value):
    assert evaluate(*claim(text), DATA | more) == value


def test_a_matrix_comes_back_by_rows():
    assert evaluate(*claim(r"\hat{\beta}", "matrix"), DESIGN) == ((Fraction(1, 2),), (Fraction(9, 14),))
    assert evaluate(*claim(r"\det(X'X)", "matrix"), DESIGN) == 14


def test_decimals_are_taken_as_typed():
    assert evaluate(*claim(r"\sum x_i"), {"x_{#}": [0.1, Decimal("0.2"), "0.3", Fraction(2, 5)]}) == 1


def test_a_summary_statistic_overrides_its_definition():
    assert evaluate(*claim(r"\hat{\sigma}^2"), {"SSE": 6, "n": 5}) == 2


def test_an_irrational_value_is_written_exactly_and_converts_to_a_float():
    root = evaluate(*claim("R"), DATA)
    assert (str(root), float(root)) == ("3√21/14", pytest.approx(math.sqrt(27 / 28)))


def test_work_grows_in_step_with_a_large_sample():
    values = {"x_{#}": range(3000), "y_{#}": [at * at % 17 for at in range(3000)]}
    assert evaluate(*claim(r"\sum h_{ii} + \sum e_i x_i"), values) == 2


@pytest.mark.parametrize(("text", "message"), [("c S_{xx}", "for c"), ("x_4", r"for x_\{4\}"), ("k_i", "index i")])
def test_a_missing_value_is_named(text, message):
    with pytest.raises(CannotEvaluateError, match=message):
        evaluate(*claim(text), DATA)


def test_a_moment_that_the_assumptions_leave_open_has_no_value():
    with pytest.raises(CannotEvaluateError, match="law"):
        evaluate(*claim(r"\operatorname{Var}(SSE)"), DATA)


def test_a_constant_regressor_has_no_slope():
    with pytest.raises(UndefinedValueError):
        evaluate(*claim(r"\hat{\beta}_1"), {"x_{#}": [2, 2], "y_{#}": [0, 1]})
