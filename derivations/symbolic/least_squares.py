"""The least-squares line, derived: differentiate the squared error, set the derivatives to zero, and solve."""

from functools import cache

import sympy
from sympy import Eq, Expr, Symbol

from derivations.symbolic.sums import in_power_sums
from derivations.symbols import betahat_0, betahat_1, i, total, x, y

b_0, b_1 = sympy.symbols("b_0 b_1")
SQUARED_ERROR = total((y[i] - b_0 - b_1 * x[i]) ** 2)


def normal_equations() -> list[Eq]:
    """The derivatives of the squared error by b_0 and by b_1, each set to zero.

    >>> normal_equations()[0]
    Eq(2*b_0*n + 2*b_1*Σ(x[t]) - 2*Σ(y[t]), 0)
    """
    return [Eq(in_power_sums(SQUARED_ERROR.diff(b)), 0) for b in (b_0, b_1)]


@cache
def estimates() -> dict[Symbol, Expr]:
    """Return a map from the symbols betahat_0 and betahat_1 to their least-squares formulas, in sums such as Σxy.

    >>> estimates()[betahat_1]
    (n*Σ(x[t]*y[t]) - Σ(x[t])*Σ(y[t]))/(n*Σ(x[t]**2) - Σ(x[t])**2)
    """
    (solution,) = sympy.solve(normal_equations(), [b_0, b_1], dict=True)
    return {betahat_0: sympy.cancel(solution[b_0]), betahat_1: sympy.cancel(solution[b_1])}
