"""SymPy expressions keep their value on the way in and out, where SymPy's own rewrites would lose it."""

import json
from pathlib import Path

import pytest
import sympy
from sympy import Derivative, Eq, Function, Idx, IndexedBase, MatrixSymbol, Rational, Sum, Symbol, symbols

from derivations import prove
from derivations.errors import InputError
from derivations.latex import read
from derivations.prover import holds
from derivations.terms.models import MODELS
from derivations.terms.operators import Op
from derivations.terms.sympy_bridge import from_sympy, shapes_of, to_sympy
from derivations.terms.term import equal, index, substitute, sym

SIMPLE = MODELS["simple"]
x, y, c = IndexedBase("x"), IndexedBase("y"), IndexedBase("c")
i, j, n, a, b = symbols("i j n a b")
CLAIMS = [json.loads(line) for line in (Path(__file__).parents[1] / "data/claims.jsonl").read_text().splitlines()]


def term(tex, model="simple"):
    return read([tex], MODELS[model])[0]


def on_sample(expression):
    return expression.subs(n, 2).doit().subs({x[1]: 1, x[2]: 2, y[1]: 1, y[2]: 3})


@pytest.mark.parametrize(
    ("name", "tex"),
    [
        *[(name, r"\beta_1") for name in ("beta_1", "beta1", r"\beta_1", r"\beta_{1}")],
        *[(name, r"\hat\beta_1") for name in ("beta1_hat", "betahat_1", "beta_hat_1", "beta_1_hat", r"\hat\beta_1")],
        *[(name, r"\bar x") for name in ("xbar", "x_bar", r"\bar{x}", r"\bar x")],
        *[(name, "S_{xx}") for name in ("Sxx", "S_xx", "SXX")],
        ("sigma", r"\sigma"),
        ("sigma2", r"\sigma^2"),
        ("SSE", "SSE"),
        ("x_0", "x_0"),
        ("epsilon_i", r"\varepsilon_i"),
    ],
)
def test_a_symbols_name_is_put_in_the_default_notation(name, tex):
    assert from_sympy(Symbol(name)) is term(tex)


def test_a_name_is_never_evaluated():
    assert from_sympy(Symbol("__import__('os').abort()")).op == Op.SYM
    with pytest.raises(InputError, match="SymPy expression"):
        from_sympy("1 + 1")


def test_a_float_is_the_decimal_that_was_typed():
    assert from_sympy(sympy.Float(0.1)) is term("0.1")


def test_sympy_relations_are_judged():
    xbar, sxx, sigma, slope = symbols("xbar S_xx sigma beta1_hat")
    k = Idx("k")
    assert prove(Eq(Sum((x[k] - xbar) ** 2, (k, 1, n)), sxx)).verdict == "proved"
    assert prove(Eq(Function("Var")(slope), sigma**2 / sxx)).verdict == "proved"
    assert prove(Sum(x[i] ** 2, (i, 1, n)) >= sxx).verdict == "proved"
    assert prove(Eq(Sum(x[i] * x[j], (j, 1, n), (i, 1, n)), n * xbar**2)).verdict == "refuted"


def test_moments_of_sympy_stats_are_read():
    from sympy.stats import Expectation, Normal, Variance
    from sympy.stats.rv import RandomSymbol

    v = RandomSymbol(Symbol("X"))
    assert prove(Eq(Variance(v), Expectation(v**2) - Expectation(v) ** 2), model="none").verdict == "proved"
    with pytest.raises(InputError, match="law would be lost"):
        from_sympy(Expectation(Normal("X", 0, 1)))


def test_matrix_symbols_bring_their_shapes():
    p = Symbol("p")
    design = MatrixSymbol("X", n, p)
    hat = design * (design.T * design).inverse() * design.T
    assert shapes_of(hat) == {"X": (sym("n"), sym("p"))}
    assert prove(Eq(sympy.Trace(hat), p), model="none").verdict == "proved"
    assert to_sympy(term("X(X'X)^{-1}X'", "matrix"), MODELS["matrix"].shapes) == hat


@pytest.mark.parametrize(
    ("expression", "cause"),
    [(sympy.sin(a), "sin"), (Eq(a, a), "evaluate=False"), (Sum(Symbol("x_i"), (i, 1, n)), "IndexedBase"), (True, "==")],
)
def test_what_would_be_misread_is_refused(expression, cause):
    with pytest.raises(InputError, match=cause):
        from_sympy(expression)


def test_a_round_trip_keeps_the_value_of_every_scalar_side():
    sides = {(claim["model"], side) for claim in CLAIMS for side in term(claim["claim"], claim["model"]).args}
    for model, side in sides:
        if model != "matrix":
            assert holds(equal(from_sympy(to_sympy(side)), side), MODELS[model]), side


def test_the_fitted_slope_is_written_out_by_its_sums():
    assert on_sample(to_sympy(SIMPLE.definitions[r"\hat{\beta}_{1}"].body)) == 2


def test_a_sum_that_skips_an_index_keeps_its_condition():
    assert on_sample(to_sympy(term(r"\sum_{i<j} x_i y_j"))) == 3


def test_simplify_cannot_confuse_the_index_of_a_mean_with_that_of_its_sum():
    assert on_sample(sympy.simplify(to_sympy(term(r"\sum (x_i - \bar{x})(y_i - \bar{y})")))) == 1


def test_sums_that_differ_only_in_their_letter_cancel():
    assert prove(Eq(Sum(x[i], (i, 1, n)) - Sum(x[j], (j, 1, n)), 0)).verdict == "proved"
    assert prove(r"\sum_i x_i - \sum_j x_j = 0").verdict == "proved"


def test_the_derivative_of_a_sum_by_one_member_is_one_term():
    assert prove(Eq(Derivative(Sum(c[i] * x[i], (i, 1, n)), x[i]), c[i]), model="none").verdict == "proved"
    assert prove(r"\frac{\partial}{\partial x_i} \sum_{i=1}^n c_i x_i = \sum c_i", model="none").verdict == "refuted"


def test_a_free_index_put_under_a_sum_is_not_captured():
    result = substitute(from_sympy(Sum(a * x[i], (i, 1, n))), {sym("a"): sym("y_{#}", index("i"))})
    assert holds(equal(result, term(r"y_i \sum_j x_j")), SIMPLE)
    assert on_sample(to_sympy(result).subs(i, 2)) == 9


def test_a_definition_applies_at_every_index():
    claim = Eq(Sum(x[j] * y[j], (j, 1, n)), 2 * Sum(x[j] ** 2, (j, 1, n)))
    assert prove(claim, given=[Eq(y[i], 2 * x[i])], model="none").verdict == "proved"


def test_the_normal_equations_are_solved_by_the_estimates():
    squares = Sum((y[i] - a - b * x[i]) ** 2, (i, 1, n))
    estimates = [Eq(a, Symbol("beta0_hat")), Eq(b, Symbol("beta1_hat"))]
    for variable in (a, b):
        assert prove(Eq(squares.diff(variable), 0), given=estimates).verdict == "proved"


def test_tiny_numbers_are_told_apart():
    assert prove(Eq(Rational(1, 2**99), Rational(1, 2**98), evaluate=False)).verdict == "refuted"


def test_a_symbols_sign_is_a_given():
    q, w = Symbol("q", positive=True), IndexedBase("w", nonnegative=True)
    assert prove(sympy.Ge(q * a**2, 0, evaluate=False)).verdict == "proved"
    assert prove(sympy.Ge(Sum(w[j], (j, 1, n)), 0, evaluate=False)).verdict == "proved"
    assert prove(sympy.Ge(b * a**2, 0, evaluate=False)).verdict == "refuted"


@pytest.mark.parametrize("assumption", [{"commutative": False}, {"integer": True}, {"imaginary": True}])
def test_an_assumption_that_would_be_lost_is_refused(assumption):
    with pytest.raises(InputError, match="q "):
        prove(Eq(Symbol("q", **assumption) * a, a))


def test_sizes_and_indices_may_be_integers():
    k, size = symbols("k n", integer=True, positive=True)
    assert prove(Eq(Sum(x[k], (k, 1, size)), size * Symbol("xbar"))).verdict == "proved"
