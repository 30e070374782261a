"""What the standard symbols stand for, and the law of the data, in each model."""

from sympy import Expr, IndexedBase, sqrt

from derivations.symbolic.least_squares import estimates
from derivations.symbolic.moments import DataLaw
from derivations.symbolic.sums import in_sums
from derivations.symbols import (
    MSE,
    SSE,
    SSR,
    SST,
    R,
    S_xx,
    S_xy,
    S_yy,
    beta_0,
    beta_1,
    betahat_0,
    betahat_1,
    e,
    h,
    i,
    j,
    k,
    mu,
    n,
    s,
    sigma,
    sigmahat,
    total,
    x,
    xbar,
    y,
    ybar,
    yhat,
)

LAWS = {
    "simple": DataLaw(y, beta_0 + beta_1 * x[i], sigma**2),
    "normal": DataLaw(y, beta_0 + beta_1 * x[i], sigma**2, is_normal=True),
    "hetero": DataLaw(y, beta_0 + beta_1 * x[i], IndexedBase("sigma")[i] ** 2),
    "iid": DataLaw(x, mu, sigma**2),
    "none": None,
}

_SCATTER = {
    xbar: total(x[i]) / n,
    ybar: total(y[i]) / n,
    S_xx: total((x[i] - xbar) ** 2),
    S_xy: total((x[i] - xbar) * (y[i] - ybar)),
    S_yy: total((y[i] - ybar) ** 2),
}
_LINE = {
    yhat[i]: betahat_0 + betahat_1 * x[i],
    e[i]: y[i] - yhat[i],
    k[i]: (x[i] - xbar) / S_xx,
    h[i, j]: 1 / n + (x[i] - xbar) * (x[j] - xbar) / S_xx,
    SSE: total(e[i] ** 2),
    SSR: total((yhat[i] - ybar) ** 2),
    SST: total((y[i] - ybar) ** 2),
    MSE: SSE / (n - 2),
    sigmahat: sqrt(SSE / (n - 2)),
    R: sqrt(SSR / SST),
}


def definitions(model: str) -> dict[Expr, Expr]:
    """Return a map from each standard SymPy symbol of the named model, such as xbar or SSE, to its formula.

    "none" has only the means and the centred sums, such as S_xx. "iid" adds the sample standard deviation s. Any other
    name adds instead the quantities of simple regression, such as the estimates, residuals and sums of squares.
    """
    if model == "none":
        return dict(_SCATTER)
    if model == "iid":
        return _SCATTER | {s: sqrt(S_xx / (n - 1))}
    return _SCATTER | _LINE | {estimate: in_sums(solution) for estimate, solution in estimates().items()}
