"""The quantities of a worked regression, each with its formula, in the default notation.

A formula is a result of the catalogue or a definition of the model wherever there is one, so the key shows what
was proved. Those written out here define a statistic, or restate the summary that an exercise gives.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from derivations.steps.catalogue import entry, formula
from derivations.terms import models
from derivations.terms.models import SSE, SSR, SST, Sxx, Sxy, Syy, i, intercept, sigma, slope, x, x_bar, y, y_bar
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, node, substitute, sym, total

_DEFINED = {name: meaning.body for name, meaning in models.model("simple").definitions.items()}
sigma_hat, x_0, critical = sym(r"\hat{\sigma}"), sym("x_{#}", 0), sym("t_{c}")
forecast = sym(models.fitted.data, 0)
n_0, n_1, m_0, m_1 = map(sym, ("n_{0}", "n_{1}", "m_{0}", "m_{1}"))
s_x, s_y, s_xy, r, t = map(sym, ("s_{x}", "s_{y}", "s_{xy}", "r", "t"))


@dataclass(frozen=True)
class Quantity:
    """With no formula, its value is supplied."""

    symbol: Term
    formula: Term | None = None


def standard_error(of: Term) -> Term:
    return node(Op.NAMED, node(Op.SQRT, node(Op.VAR, of)), data="se")


def _right(name: str) -> Term:
    return formula(name).args[1]


def _given(name: str, symbol: Term) -> Term:
    """The definition of a symbol that a result brings in."""
    return next(relation.args[1] for relation in entry(name).given if relation.args[0] is symbol)


def _estimated_error(variance: str) -> Quantity:
    """The root of a proved variance, with σ² estimated."""
    left, right = formula(variance).args
    return Quantity(standard_error(left.args[0]), node(Op.SQRT, substitute(right, {sigma: sigma_hat})))


def _interval(name: str, centre: Term, error: Quantity) -> dict[str, Quantity]:
    margin = critical * error.symbol
    return {
        f"{name}_low": Quantity(node(Op.NAMED, centre - margin, data="lower"), centre - margin),
        f"{name}_high": Quantity(node(Op.NAMED, centre + margin, data="upper"), centre + margin),
    }


_SLOPE_SE, _MEAN_SE, _NEW_SE = map(_estimated_error, ("slope-variance", "fitted-variance", "prediction-variance"))
_T = substitute(_given("f-equals-t-squared", t), {_SLOPE_SE.formula or t: _SLOPE_SE.symbol})

QUANTITIES: Mapping[str, Quantity] = {
    "n": Quantity(N),
    "sum_x": Quantity(total(x, i)),
    "sum_y": Quantity(total(y, i)),
    "sum_xx": Quantity(total(x**2, i)),
    "sum_xy": Quantity(total(x * y, i)),
    "sum_yy": Quantity(total(y**2, i)),
    "var_x": Quantity(s_x**2),
    "var_y": Quantity(s_y**2),
    "sd_x": Quantity(s_x),
    "sd_y": Quantity(s_y),
    "cov": Quantity(s_xy),
    "n0": Quantity(n_0),
    "n1": Quantity(n_1),
    "mean0": Quantity(m_0),
    "mean1": Quantity(m_1),
    "at": Quantity(x_0),
    "critical": Quantity(critical),
    "mean_x": Quantity(x_bar, total(x, i) / N),
    "mean_y": Quantity(y_bar, total(y, i) / N),
    "sxx": Quantity(Sxx, _DEFINED[Sxx.data]),
    "sxy": Quantity(Sxy, _DEFINED[Sxy.data]),
    "syy": Quantity(Syy, _DEFINED[Syy.data]),
    "slope": Quantity(slope, _right("slope")),
    "intercept": Quantity(intercept, _right("intercept")),
    "difference": Quantity(formula("group-difference").args[0], formula("group-difference").args[0]),
    "sst": Quantity(SST, Syy),
    "ssr": Quantity(SSR, _right("ssr")),
    "sse": Quantity(SSE, entry("sse-shortcut").statements[0].args[1]),
    "r2": Quantity(sym("R") ** 2, _DEFINED["R"].args[0]),
    "r": Quantity(r, _given("r-squared", r)),
    "mse": Quantity(sigma_hat**2, _DEFINED[sigma_hat.data].args[0]),
    "rmse": Quantity(sigma_hat, node(Op.SQRT, sigma_hat**2)),
    "slope_se": _SLOPE_SE,
    "intercept_se": _estimated_error("intercept-variance"),
    "t": Quantity(t, _T),
    "f": Quantity(sym("F"), _given("f-equals-t-squared", sym("F"))),
    **_interval("slope", slope, _SLOPE_SE),
    "forecast": Quantity(forecast, substitute(_DEFINED[forecast.data], {x: x_0})),
    "mean_se": _MEAN_SE,
    "new_se": _NEW_SE,
    **_interval("mean", forecast, _MEAN_SE),
    **_interval("new", forecast, _NEW_SE),
}

# The formulas that change when an exercise gives this statistic.
ROUTES: Mapping[str, Mapping[str, Term]] = {
    "sum_xx": {"sxx": _right("sxx")},
    "sum_xy": {"sxy": _right("sxy")},
    "sum_yy": {"syy": _right("syy")},
    "sd_x": {"sxx": (N - 1) * s_x**2},
    "sd_y": {"syy": (N - 1) * s_y**2},
    "var_x": {"sxx": (N - 1) * s_x**2},
    "var_y": {"syy": (N - 1) * s_y**2},
    "cov": {"sxy": (N - 1) * s_xy},
    "r": {"sxy": (N - 1) * r * s_x * s_y},
    "sse": {"sst": _right("sum-of-squares"), "syy": SST},
    "n0": {
        "n": n_0 + n_1,
        "mean_x": n_1 / N,
        "mean_y": (n_0 * m_0 + n_1 * m_1) / N,
        "sxx": n_0 * n_1 / N,
        "sxy": slope * Sxx,
        "slope": formula("group-difference").args[0],
        "intercept": m_0,
        "ssr": entry("ssr").statements[0].args[1],
    },
}
