"""`derivations.verify`: three verdicts on each core result, and on each with one slip."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from sympy import Eq, IndexedBase

from derivations import InputError, verify
from derivations.symbols import (
    Cov,
    E,
    S_xx,
    S_xy,
    Var,
    beta_0,
    beta_1,
    betahat_0,
    betahat_1,
    e,
    i,
    k,
    n,
    sigma,
    total,
    x,
    xbar,
    y,
    ybar,
    yhat,
)  # fmt: skip
from numeric import DataError

FIVE_POINTS = {"x": [1, 2, 3, 4, 5], "y": [0.75, 2.25, 4, 2.5, 5.5]}
a = IndexedBase("a")

# Each core result, and the same with one slip: a sign, a square, or n - 1 for n.
CORE = {
    "slope": (Eq(betahat_1, S_xy / S_xx), Eq(betahat_1, S_xy / S_xx**2)),
    "intercept": (Eq(betahat_0, ybar - betahat_1 * xbar), Eq(betahat_0, ybar + betahat_1 * xbar)),
    "normal equation": (
        Eq(total(x[i] * (y[i] - betahat_0 - betahat_1 * x[i])), 0),
        Eq(total(x[i] * (y[i] + betahat_0 - betahat_1 * x[i])), 0),
    ),
    "property 1": (Eq(ybar, betahat_0 + betahat_1 * xbar), Eq(ybar, betahat_0 - betahat_1 * xbar)),
    "property 2": (Eq(total(yhat[i] / n), ybar), Eq(total(yhat[i] / (n - 1)), ybar)),
    "property 3": (Eq(total(e[i]) / n, 0), Eq(total(e[i] ** 2) / n, 0)),
    "property 4": (Eq(total(e[i] * yhat[i]), 0), Eq(total(e[i] * yhat[i] ** 2), 0)),
    "property 5": (Eq(total(e[i] * x[i]), 0), Eq(total(e[i] * x[i] ** 2), 0)),
    "property 6": (Eq(betahat_1, total(k[i] * y[i])), Eq(betahat_1, total(k[i] ** 2 * y[i]))),
    "property 6, centred": (Eq(betahat_1, total(k[i] * (y[i] - ybar))), Eq(betahat_1, total(k[i] * (ybar - y[i])))),
    "property 6, intercept": (
        Eq(betahat_0, total((1 / n - k[i] * xbar) * y[i])),
        Eq(betahat_0, total((1 / n - k[i] * x[i]) * y[i])),
    ),
    "sum of k": (Eq(total(k[i]), 0), Eq(total(k[i] ** 2), 0)),
    "sum of kx": (Eq(total(k[i] * x[i]), 1), Eq(total(k[i] * x[i]), -1)),
    "sum of k squared": (Eq(total(k[i] ** 2), 1 / S_xx), Eq(total(k[i] ** 2), 1 / S_xx**2)),
    "Sxx, raw": (Eq(S_xx, total(x[i] ** 2) - n * xbar**2), Eq(S_xx, total(x[i] ** 2) - (n - 1) * xbar**2)),
    "Sxx, half centred": (Eq(S_xx, total((x[i] - xbar) * x[i])), Eq(S_xx, total((x[i] + xbar) * x[i]))),
    "Sxy, raw": (Eq(S_xy, total(x[i] * y[i]) - n * xbar * ybar), Eq(S_xy, total(x[i] * y[i]) + n * xbar * ybar)),
    "Sxy, half centred": (Eq(S_xy, total((x[i] - xbar) * y[i])), Eq(S_xy, total((x[i] - xbar) ** 2 * y[i]))),
    "slope unbiased": (Eq(E(betahat_1), beta_1), Eq(E(betahat_1), n * beta_1 / (n - 1))),
    "intercept unbiased": (Eq(E(betahat_0), beta_0), Eq(E(betahat_0), -beta_0)),
    "linear combination": (
        Eq(Var(total(a[i] * y[i])), total(a[i] ** 2 * Var(y[i]))),
        Eq(Var(total(a[i] * y[i])), total(a[i] * Var(y[i]))),
    ),
    "slope variance": (Eq(Var(betahat_1), sigma**2 / S_xx), Eq(Var(betahat_1), sigma / S_xx)),
    "intercept variance": (
        Eq(Var(betahat_0), sigma**2 * (1 / n + xbar**2 / S_xx)),
        Eq(Var(betahat_0), sigma**2 * (1 / (n - 1) + xbar**2 / S_xx)),
    ),
    "covariance": (
        Eq(Cov(betahat_0, betahat_1), -(sigma**2) * xbar / S_xx),
        Eq(Cov(betahat_0, betahat_1), sigma**2 * xbar / S_xx),
    ),
}


def verdicts(found):
    return found.sympy, found.kernel, found.numeric


@pytest.mark.parametrize("name", CORE)
def test_all_three_confirm_a_core_result_and_refute_it_with_one_slip(name):
    true, slip = CORE[name]
    # Given as the caller's own, the five points must show the slip themselves.
    assert verdicts(verify(true, **FIVE_POINTS)) == (True, True, True)
    assert verdicts(verify(slip, **FIVE_POINTS)) == (False, False, False)


def test_a_row_has_the_two_sides_on_the_sample():
    (row,) = verify(Eq(total(k[i] ** 2), S_xx), x=[0, 1, 5], y=[1, 1, 2]).rows
    assert (row.left, row.right) == (Fraction(1, 14), 14)


def test_only_a_true_result_is_truthy():
    assert verify("weights_sum")
    assert not verify(Eq(total(k[i]), 1))


def test_a_slip_that_the_five_points_hide_is_shown_on_another_sample():
    # There x̄ and ȳ are both 3.
    slip = Eq(betahat_0, xbar - betahat_1 * xbar)
    assert verdicts(verify(slip)) == (False, False, False)
    own = verify(slip, **FIVE_POINTS)
    assert verdicts(own) == (False, False, True)
    assert not own.judges_disagree


def test_a_free_index_is_tried_beyond_the_first_row():
    (row,) = verify(Eq(x[i], x[1]), **FIVE_POINTS).rows
    assert (row.numeric, row.left, row.notes) == (False, 2, ("at i = 2",))


def test_givens_and_models_reach_every_judge():
    assert verdicts(verify(Eq(total(a[i]), 1), given=Eq(a[i], 1 / n - k[i] * xbar))) == (True, True, True)
    assert verdicts(verify(Eq(Var(betahat_1), sigma**2 / S_xx), model="hetero")) == (False, False, False)


def test_a_sample_that_does_not_meet_the_givens_has_no_verdict():
    assert verdicts(verify(r"S_{xx} = \sum x_i^2", given=r"\sum x_i = 0")) == (True, True, None)
    assert verdicts(verify("e_i = 0", given="n = 2")) == (None, True, None)


def test_sympy_does_not_take_a_random_letter_as_fixed():
    assert verify("E[XY] = E[X] E[Y]", model="none").sympy is None


def test_sympy_does_not_cancel_a_zero():
    assert verify(r"\frac{\sum e_i}{\sum e_i} = 1").sympy is None
    assert verify(r"\frac{\bar{x}}{\bar{x}} = 1", given=r"\bar{x} = 0").sympy is None


def test_the_row_says_where_sympy_does_not_reach():
    found = verify("matrix-variance")
    assert verdicts(found) == (None, True, True)
    assert "SymPy's method does not reach it: it is about matrices" in repr(found)


def test_a_large_sample_is_thinned_only_for_slow_moments():
    data = {"x": range(60), "y": [row * row % 7 for row in range(60)]}
    (slope,), (sse,) = verify("slope-variance", **data).rows, verify("expected-sse", **data).rows
    assert (slope.left, slope.notes) == (Fraction(49, 17995), ())
    assert (sse.left, sse.notes) == (18 * 49, ("on 20 of the rows, spread over x",))


def test_no_judge_contradicts_a_known_verdict():
    lines = (Path(__file__).parents[1] / "data" / "claims.jsonl").read_text("utf-8").splitlines()
    decided = 0
    for case in map(json.loads, lines):
        found = verify(case["claim"], case["given"], case["model"])
        assert (not case["true"]) not in (found.sympy, found.kernel), case["claim"]
        assert not found.judges_disagree, case["claim"]
        decided += found.sympy is not None
    assert decided > len(lines) / 2


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"what": "slope-varience"}, InputError, "did you mean slope-variance"),
        ({"what": "slope", "model": "iid"}, InputError, "its own model"),
        ({"what": total(k[i]) == 0}, InputError, "not a == b"),
        ({"what": S_xx}, InputError, "an equation, an inequality or a law"),
        ({"what": "slope", "x": [1, 2, 3]}, InputError, "both x and y"),
        ({"what": "slope", "x": [1, 2, 3], "y": [1, 2]}, DataError, "x has 3 values"),
        ({"what": "slope", "x": [1, 2, None], "y": [1, 2, 3]}, DataError, "at least 3"),
        ({"what": "slope", "x": [1, 1, 1], "y": [1, 2, 3]}, DataError, "same in every row"),
        ({"what": "slope", "x": [1, 2, "a"], "y": [1, 2, 3]}, DataError, "row 3"),
        ({"what": "slope", "x": 3, "y": 4}, DataError, "a sequence"),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        verify(**arguments)


def test_the_parameters_behind_a_moment_are_shown_though_it_does_not_name_them():
    assert "with β₀ = 11, β₁ = 13, σ = 7." in " ".join(repr(verify(Eq(Var(betahat_0), 0))).split())


@pytest.mark.parametrize("given", ["x_i > 0", "x_i x_j > 0"])
@pytest.mark.parametrize(("middle", "verdict"), [(-100, None), (4, True)])
def test_a_given_is_checked_at_every_row(given, middle, verdict):
    sample = {"x": [1, 2, 3, middle, 5, 6, 7], "y": [1, 3, 2, 5, 4, 7, 6]}
    assert verify(r"\sum_{i=1}^n x_i^3 \geq n \bar{x}^3", [given], **sample).numeric is verdict


def test_an_unknown_function_is_beyond_sympy():
    found = verify("f(a) + f(a) = 2 f(a)")
    assert found.sympy is None
    assert "SymPy's method does not reach it" in repr(found)
