"""Least squares in plain SymPy, for a symbolic sample size n. It shares no rule with the kernel or with `numeric`.

Read it in this order:

- `sums` writes any sum over the sample in terms of a few power sums, such as Σx and Σxy;
- `least_squares` differentiates the squared error, and solves the normal equations;
- `definitions` says what each standard symbol stands for;
- `moments` takes expectations, variances and covariances;
- `models` puts these together, and tells whether an equation holds.

>>> from sympy import Eq
>>> from derivations.symbols import S_xx, Var, betahat_1, sigma
>>> model("simple").holds(Eq(Var(betahat_1), sigma**2 / S_xx))
True
"""

from derivations.symbolic.least_squares import estimates, normal_equations
from derivations.symbolic.models import SympyJudge, model
from derivations.symbolic.sums import BeyondMethodError

__all__ = ["BeyondMethodError", "SympyJudge", "estimates", "model", "normal_equations"]
