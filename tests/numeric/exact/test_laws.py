"""Whatever is assumed of two random sequences, the judge's laws have what follows from it, and no more."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ZERO, equal, index, node, sym
from numeric.exact.budget import StepBudget
from numeric.exact.errors import CannotEvaluateError
from numeric.exact.laws.layout import COINS
from numeric.exact.problem.sampling_problem import SamplingProblem
from numeric.exact.sampling.sample import SampleRecipe
from numeric.exact.search.trials import TrialRunner
from numeric.judge import find_counterexample

i = index("i")
u, x, every_x = sym("u_{#}", i), sym("x_{#}", i), node(Op.ALL, data="x_{#}")
u1, u2, x1, x2 = (sym(name, at) for name in (u.data, x.data) for at in (1, 2))
s = sym("s")


def E(*args):
    return node(Op.E, *args)


def no_covariance(*args):
    return equal(node(Op.COV, *args), 0)


def normal_kurtosis(term, *given):
    return equal(E((term - E(term, *given)) ** 4, *given), 3 * node(Op.VAR, term, *given) ** 2)


# Each fact, with something that follows from it.
FACTS = {
    "mean": (Assumption("mean", (u,), ZERO), equal(E(u2), 0)),
    "mean of x": (Assumption("mean", (x,), sym("m")), equal(E(x1), E(x2))),
    "mean given the row": (Assumption("mean", (u,), ZERO, (x,)), equal(E(u1 * x1**2), 0)),
    "mean given all": (Assumption("mean", (u,), ZERO, (every_x,)), equal(E(u1 * x1 * x2), 0)),
    "variance": (Assumption("variance", (u,), s**2), equal(node(Op.VAR, u2), s**2)),
    "variance of x": (Assumption("variance", (x,), sym("t") ** 2), equal(node(Op.VAR, x1), node(Op.VAR, x2))),
    "variance given x": (Assumption("variance", (u,), x**2, (every_x,)), equal(node(Op.VAR, u1, every_x), x1**2)),
    "uncorrelated": (Assumption("uncorrelated", (u,)), no_covariance(u1, u2)),
    "uncorrelated rows": (Assumption("uncorrelated", (x, u)), no_covariance(u1 + x1, u2 + 2 * x2)),
    "uncorrelated given x": (Assumption("uncorrelated", (u,), None, (every_x,)), no_covariance(u1, u2, every_x)),
    "independent": (Assumption("independent", (u,)), no_covariance(u1**2, u2**2 + u2)),
    "independent rows": (Assumption("independent", (x, u)), no_covariance(u1**2 + x1**2, u2**2 + x2 * u2)),
    "independent given x": (Assumption("independent", (u,), None, (every_x,)), no_covariance(u1**2, u2**2, every_x)),
    "identical": (Assumption("identical", (u,)), equal(E(u1**3 + u1**4), E(u2**3 + u2**4))),
    "identical rows": (Assumption("identical", (x, u)), equal(E(u1**3 * x1 + x1**3), E(u2**3 * x2 + x2**3))),
    "normal": (Assumption("normal", (u,)), normal_kurtosis(u1 + u2)),
    "normal given x": (Assumption("normal", (u,), None, (every_x,)), normal_kurtosis(u1 + u2, every_x)),
    "jointly normal": (Assumption("normal", (x, u)), normal_kurtosis(u1 + x1)),
    "unrelated": (Assumption("unrelated", (x, u)), no_covariance(u1**2 + u1 + u2, x1**2 + x1)),
}


def setting_with(names):
    return Setting(assumptions=tuple(FACTS[name][0] for name in names), random=frozenset([u.data, x.data]))


@settings(max_examples=3 * settings().max_examples)
@given(
    st.lists(st.sampled_from(list(FACTS)), min_size=1, max_size=5, unique=True),
    st.integers(COINS, 8),
    st.sampled_from(["generic", "binary", "signs"]),
)
def test_every_variant_of_a_law_has_what_follows_from_its_assumptions(names, variant, style):
    # The second summand brings in both sequences, whichever the consequence speaks of.
    left, right = FACTS[names[0]][1].args
    try:
        trials = TrialRunner(
            SamplingProblem(setting_with(names), [equal(left + 0 * E(u1 * x1), right)]), StepBudget(10**5), 10**5
        )
        results = trials.draw(SampleRecipe(2, style, variant=variant))
    except CannotEvaluateError:
        results = []
    assume(results and trials.meets_assumptions(results[0]))
    assert trials.first_failure(results) is None


@pytest.mark.parametrize("name", FACTS)
def test_what_follows_from_a_fact_is_refuted_without_it(name):
    assert find_counterexample(FACTS[name][1], setting_with([name])) is None
    assert find_counterexample(FACTS[name][1], setting_with([]))


@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [
        ("mean given the row", ["mean", "variance", "independent", "identical"]),
        ("mean given the row", ["mean", "normal"]),
        ("uncorrelated", ["mean", "variance", "normal"]),
        ("uncorrelated", ["mean", "variance", "identical"]),
        ("uncorrelated rows", ["uncorrelated"]),
        ("independent", ["mean", "variance", "uncorrelated"]),
        ("independent given x", ["mean given all", "uncorrelated given x"]),
        ("identical", ["mean", "variance", "independent"]),
        ("normal", ["mean", "variance", "independent", "identical"]),
        ("unrelated", ["independent rows", "identical rows", "mean given the row"]),
        ("unrelated", ["jointly normal", "independent rows"]),
    ],
)
def test_a_law_has_no_more_than_is_assumed(stronger, weaker):
    assert find_counterexample(FACTS[stronger][1], setting_with(weaker))
