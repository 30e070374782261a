"""`numeric` declares the operators for itself, and its declarations agree with the term language's."""

import numpy as np
import pytest

from derivations.terms.operators import OPERATORS, Op, OperatorFamily
from numeric.errors import DataError
from numeric.exact.evaluation.rules import RULES
from numeric.judge import evaluate
from numeric.operators import BINDERS, LIMITS, MOMENTS, RELATIONS, OpName
from numeric.simulation import simulate
from tests.numeric.written import claim

# Only the kernel makes PART, and its terms never leave the kernel. A distribution reaches `numeric` only as moments.
JUDGED = [
    each
    for each in OPERATORS
    if each.family not in (OperatorFamily.TEXT_ONLY, OperatorFamily.INTERNAL, OperatorFamily.DISTRIBUTION)
    and each is not Op.PART
]


def test_the_operators_with_a_rule_are_those_that_can_reach_a_judge():
    assert set(RULES) == set(JUDGED)


def test_each_operator_has_the_same_name_on_both_sides():
    names = {constant: name for constant, name in vars(OpName).items() if constant.isupper()}
    assert names == {constant: each for constant, each in vars(Op).items() if each in JUDGED}


def test_both_sides_agree_on_which_operators_bind_an_index():
    assert {each for each in JUDGED if each.binds_index} == BINDERS


@pytest.mark.parametrize(
    ("names", "family"),
    [(MOMENTS, OperatorFamily.MOMENT), (LIMITS, OperatorFamily.LIMIT), (RELATIONS, OperatorFamily.RELATION)],
)
def test_both_sides_agree_on_the_moments_and_the_relations(names, family):
    assert set(names) == {each for each in JUDGED if each.family is family}


def simulated(text, values):
    term, setting = claim(text, "none")
    return simulate([term], setting, values, error="u_{#}", sd=1, law="normal", n=3, samples=2, seed=0)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\sqrt{x_3} + |x_1 - x_2| - 2 x_1 x_2", -2),
        (r"\frac{x_2^2}{x_3} \exp(\log 9)", 16),
        (r"\sum_{i=2}^{n} i x_i", 35),
        (r"\sum_{i=1}^{n} \sum_{j \neq i} x_i x_j", 98),
        (r"\prod_{i=1}^{n} x_i", 36),
        (r"3 \bar{x}", 14),
        (r"x_1 < x_2", 1),
        (r"x_1 \geq x_2", 0),
    ],
)
def test_a_simulation_and_the_exact_judge_give_an_operator_the_same_value(text, expected):
    values = {"x_{#}": [1, 4, 9], "n": 3}
    assert float(evaluate(*claim(text, "none"), values)) == pytest.approx(expected)
    assert simulated(text, values).astype(np.float64) == pytest.approx([expected, expected])


@pytest.mark.parametrize("text", ["E[u_1]", "u_i"])
def test_a_simulation_refuses_what_is_not_a_statistic(text):
    with pytest.raises(DataError, match="no free index, moment or matrix"):
        simulated(text, {"n": 3})


def test_a_sample_may_be_larger_than_a_batch_of_draws():
    term, setting = claim(r"\sum_{i=1}^2 u_i", "none")
    (drawn,) = simulate([term], setting, {}, error="u_{#}", sd=1, law="normal", n=1_000_001, samples=2, seed=0)
    assert len(drawn) == 2
