"""A counterexample is the smallest and simplest, and shows what matters and nothing else."""

import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from numeric.judge import Counterexample, evaluate, find_counterexample
from tests.numeric.written import claim


def found(*parts):
    return find_counterexample(*claim(*parts))


def names(example):
    return {name for name, _ in example.values}


def test_it_shows_the_data_itself_in_the_simplest_numbers():
    values = {(name, (at + 1,)): at for name in ("x_{#}", "y_{#}") for at in (0, 1)}
    example = found(r"\hat{\beta}_0 = \sum d_i y_i", "simple", r"d_i = \frac{1}{n} - k_i x_i")
    assert example == Counterexample(values, {"n": 2}, {}, Fraction(0), Fraction(-1, 2))


@pytest.mark.parametrize(
    ("text", "size"),
    [
        (r"\sum (x_i - \bar{x})^3 = 0", 3),
        (r"\sum (x_i - \bar{x})^5 = \frac{5}{6} S_{xx} \sum (x_i - \bar{x})^3", 5),
        (r"(n-1)(n-2)(n-3)(n-4)(n-5)(n-6) \bar{x} = 0", 7),
        (r"x_3 = \bar{x}", 3),
        (r"\operatorname{Cov}(\varepsilon_2, \varepsilon_n) = 0", 2),
    ],
)
def test_it_has_the_smallest_size(text, size):
    assert found(text).sizes == {"n": size}


def test_it_names_the_indices_that_coincide():
    assert found(r"\operatorname{Cov}(e_i, e_j) = -\sigma^2 h_{ij}").indices == {"i": 1, "j": 1}


def test_it_leaves_out_parameters_and_a_law_that_do_not_matter():
    example = found(r"\operatorname{Var}(\hat{\beta}_1) = \sigma^2")
    assert (names(example), example.law) == ({"x_{#}", r"\sigma"}, "")


def test_it_shows_the_errors_where_the_claim_speaks_of_them():
    assert names(found(r"e_i = \varepsilon_i")) == {"x_{#}", r"\varepsilon_{#}"}


@pytest.mark.parametrize(
    ("parts", "law"),
    [
        (["E[X Y] = E[X] E[Y]", "none"], "(X, Y) = (0, 0) or (1, 1) with equal chances"),
        (
            [r"E[\varepsilon_1^2 \varepsilon_2^2] = \sigma^4"],
            "(ε₁, ε₂) = (-2, -2) or (-1/2, 1) or (1, -1/2) with chances 1/9, 4/9, 4/9",
        ),
        (
            [r"\operatorname{Cov}(\hat{\beta}_1, SSE) = 0"],
            "independent ε, each 2 standard deviations above its mean with chance 1/5, or else 1/2 below",
        ),
    ],
)
def test_it_describes_a_law_that_matters(parts, law):
    assert found(*parts).law == law


def test_an_irrational_side_is_written_exactly_where_it_can_be():
    assert str(found(r"\sqrt{8} + 1 = 3").left) == "1 + 2√2"
    assert str(found(r"\log 2 = 1").left) == "≈0.69314718"


@pytest.mark.parametrize(
    "parts",
    [
        [r"\sum k_i d_i = 0", "simple", r"\sum d_i = 0"],
        [r"\sum w_i^2 < \frac{9}{10}", "simple", "w_i > 0", r"\sum w_i = 1", "n > 1"],
        [r"h_{ij} \geq -\frac{1}{4}"],
        [r"\operatorname{Var}(\sum a_i y_i) = \sigma^2 \sum a_i"],
        ["A X = X", "matrix", "A A = A", "A' = A"],
        ["H A = A H", "matrix"],
    ],
)
def test_its_numbers_meet_the_constraints_and_give_its_sides(parts):
    (relation, setting), example = claim(*parts), found(*parts)
    values = {"x_{#}": [9] * 9, r"\beta_{0}": 5, r"\beta_{1}": 7, **example.values, **example.sizes, **example.indices}
    assert [evaluate(side, setting, values) for side in relation.args] == [example.left, example.right]
    assert not evaluate(relation, setting, values)
    assert all(evaluate(each, setting, {"i": 1, **values}) for each in setting.constraints)


def test_it_is_the_same_in_every_run():
    code = (
        "from tests.numeric.test_counterexamples import claim, find_counterexample as find\n"
        "for parts in (['E[E[Y|X]|Z] = E[Y|Z]', 'none'], ['a_i > b_j', 'none', 'a_i > b_i'], ['H = A', 'matrix']):\n"
        "    print(ascii(find(*claim(*parts), shrink=False)))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code], cwd=Path(__file__).parents[2], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert [output.count(b"Counterexample") for output in outputs] == [3]
