"""The quantities of a worked regression, each with its formula, in the default notation.

A formula is a result of the catalogue or a definition of the model wherever there is one, so the key shows what
was proved. Those written out here define a statistic, or restate the summary that an exercise gives.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from derivations.keys.calculation.inference import CRITICAL_T, CRITICAL_VALUE
from derivations.keys.calculation.quantities import Quantity, interval_ends
from derivations.steps.catalogue import entry, formula
from derivations.terms import models
from derivations.terms.models import SSE, SSR, SST, Sxx, Sxy, Syy, i, intercept, sigma, slope, x, x_bar, y, y_bar
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, node, substitute, sym, total

_DEFINED = {name: meaning.body for name, meaning in models.model("simple").definitions.items()}
sigma_hat, x_0 = sym(r"\hat{\sigma}"), sym("x_{#}", 0)
forecast = sym(models.fitted.data, 0)
n_0, n_1, m_0, m_1 = map(sym, ("n_{0}", "n_{1}", "m_{0}", "m_{1}"))
s_x, s_y, s_xy, r, t = map(sym, ("s_{x}", "s_{y}", "s_{xy}", "r", "t"))


def standard_error(of: Term) -> Term:
    """Return the term √Var(of), named "se", that stands for the standard error of the estimate `of`.

    `LineExercise.written` makes it print with the estimate's symbol, as se(β̂₁).
    """
    return node(Op.NAMED, node(Op.SQRT, node(Op.VAR, of)), data="se")


def _right_side(name: str) -> Term:
    return formula(name).args[1]


def _definition(name: str, symbol: Term) -> Term:
    """The definition of a symbol that a result brings in."""
    return next(relation.args[1] for relation in entry(name).given if relation.args[0] is symbol)


def _estimated_error(variance: str, label: str = "") -> Quantity:
    """The root of a proved variance, with σ² estimated."""
    left, right = formula(variance).args
    return Quantity(standard_error(left.args[0]), node(Op.SQRT, substitute(right, {sigma: sigma_hat})), label)


_SLOPE_SE = _estimated_error("slope-variance", "slope's SE")
_MEAN_SE, _NEW_SE = _estimated_error("fitted-variance"), _estimated_error("prediction-variance")
_SUM_X, _SUM_Y, _SUM_XX, _SUM_XY, _SUM_YY = (total(body, i) for body in (x, y, x**2, x * y, y**2))
_T = substitute(_definition("f-equals-t-squared", t), {_SLOPE_SE.formula or t: _SLOPE_SE.symbol})

QUANTITIES: Mapping[str, Quantity] = {
    "n": Quantity(N),
    "sum_x": Quantity(_SUM_X),
    "sum_y": Quantity(_SUM_Y),
    "sum_xx": Quantity(_SUM_XX),
    "sum_xy": Quantity(_SUM_XY),
    "sum_yy": Quantity(_SUM_YY),
    "var_x": Quantity(s_x**2),
    "var_y": Quantity(s_y**2),
    "sd_x": Quantity(s_x),
    "sd_y": Quantity(s_y),
    "cov": Quantity(s_xy),
    "n0": Quantity(n_0),
    "n1": Quantity(n_1),
    "mean0": Quantity(m_0),
    "mean1": Quantity(m_1),
    "critical": CRITICAL_VALUE,
    "mean_x": Quantity(x_bar, _SUM_X / N, "mean of x"),
    "mean_y": Quantity(y_bar, _SUM_Y / N, "mean of y"),
    "sxx": Quantity(Sxx, _DEFINED[Sxx.data], "Sxx", (_right_side("sxx"),)),
    "sxy": Quantity(Sxy, _DEFINED[Sxy.data], "Sxy", (_right_side("sxy"),)),
    "syy": Quantity(Syy, _DEFINED[Syy.data], "Syy", (_right_side("syy"),)),
    "slope": Quantity(slope, _right_side("slope")),
    "intercept": Quantity(intercept, _right_side("intercept")),
    # It has no symbol of its own, and is written as m₁ − m₀.
    "difference": Quantity(_right_side("group-difference"), _right_side("group-difference")),
    "sst": Quantity(SST, Syy, "total SS"),
    "ssr": Quantity(SSR, _right_side("ssr"), "regression SS", (slope**2 * Sxx, slope * Sxy, SST - SSE)),
    "sse": Quantity(SSE, entry("sse-shortcut").statements[0].args[1], "residual SS", (Syy - slope * Sxy, SST - SSR)),
    "r2": Quantity(sym("R") ** 2, _DEFINED["R"].args[0], "R-squared", (r**2, SSR / SST, 1 - SSE / SST)),
    "r": Quantity(r, _definition("r-squared", r)),
    "mse": Quantity(sigma_hat**2, _DEFINED[sigma_hat.data].args[0], "error variance"),
    "rmse": Quantity(sigma_hat, node(Op.SQRT, sigma_hat**2), "root MSE"),
    "slope_se": _SLOPE_SE,
    "intercept_se": _estimated_error("intercept-variance", "intercept's SE"),
    "t": Quantity(t, _T),
    "f": Quantity(sym("F"), _definition("f-equals-t-squared", sym("F")), "F", (t**2,)),
    **interval_ends("slope", slope, CRITICAL_T * _SLOPE_SE.symbol),
}

# What a prediction adds. "at" is the regressor's value.
PREDICTION: Mapping[str, Quantity] = {
    "at": Quantity(x_0),
    "forecast": Quantity(forecast, substitute(_DEFINED[forecast.data], {x: x_0}), "prediction"),
    "mean_se": _MEAN_SE,
    "new_se": _NEW_SE,
    **interval_ends("mean", forecast, CRITICAL_T * _MEAN_SE.symbol, "mean's "),
    **interval_ends("new", forecast, CRITICAL_T * _NEW_SE.symbol, "new value's "),
}

# For each summary statistic, the formulas that change when an exercise gives it.
FORMULAS_GIVEN: Mapping[str, Mapping[str, Term]] = {
    "sum_xx": {"sxx": _right_side("sxx")},
    "sum_xy": {"sxy": _right_side("sxy")},
    "sum_yy": {"syy": _right_side("syy")},
    "sd_x": {"sxx": (N - 1) * s_x**2},
    "sd_y": {"syy": (N - 1) * s_y**2},
    "var_x": {"sxx": (N - 1) * s_x**2},
    "var_y": {"syy": (N - 1) * s_y**2},
    "cov": {"sxy": (N - 1) * s_xy},
    "r": {"sxy": (N - 1) * r * s_x * s_y},
    "sse": {"sst": _right_side("sum-of-squares"), "syy": SST},
    "n0": {
        "n": n_0 + n_1,
        "mean_x": n_1 / N,
        "mean_y": (n_0 * m_0 + n_1 * m_1) / N,
        "sxx": n_0 * n_1 / N,
        "sxy": slope * Sxx,
        "slope": _right_side("group-difference"),
        "intercept": m_0,
        "ssr": entry("ssr").statements[0].args[1],
    },
}


def quantities_given(statistics: Iterable[str]) -> dict[str, Quantity]:
    """Return all the quantities of a simple regression by name, with formulas that start from these `statistics`.

    Given "sd_x", for example, Sxx is worked out as (n − 1) s_x².
    """
    quantities = dict(QUANTITIES)
    for statistic in statistics:
        for name, changed in FORMULAS_GIVEN.get(statistic, {}).items():
            quantities[name] = replace(quantities[name], formula=changed)
    return quantities
