"""The covariance of a fit's estimates, usual or robust, and the tests that rest on it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from numeric.fitting.arrays import Array
from numeric.fitting.solution import Solution, as_float


class Covariance:
    """The covariance of a fit's estimates, usual or robust (HC1), from which standard errors and Wald tests are made.

    It is held as G M G'. G G' is (X'X)⁻¹, so the columns of Q = X G are orthonormal. M is σ̂² I or, for robust standard
    errors, n/(n − p) Q' diag(e²) Q. No step squares the condition number of X.
    """

    def __init__(self, solution: Solution[Any], regressors: Sequence[Any] = (), residuals: Array | None = None) -> None:
        """Given the regressors' columns and the residuals, the covariance is the robust one."""
        p, n = solution.df_model, solution.n
        upper = np.triu([[as_float(entry) for entry in row[:p]] for row in solution.upper[:p]])
        lengths = np.sqrt([as_float(pivot) for pivot in solution.pivots[:p]])
        centres = np.array([as_float(centre) for centre in solution.centres[:p]])
        self._root = root = np.linalg.inv(upper) / lengths
        if solution.design.intercept:
            self._root = np.block([[1 / math.sqrt(n), -centres @ root], [np.zeros((p, 1)), root]])
        self._middle = as_float(solution.mse) * np.eye(len(self._root))
        if residuals is not None:
            basis = (np.array(regressors, float).T - centres) @ root
            if solution.design.intercept:
                basis = np.column_stack([np.full(n, 1 / math.sqrt(n)), basis])
            scores = basis * residuals[:, None]
            self._middle = n / solution.df_residual * (scores.T @ scores)

    def standard_error(self, weights: Sequence[float] | Array) -> float:
        """Return the standard error of a weighted sum of the estimates."""
        vector = np.asarray(weights) @ self._root
        return math.sqrt(max(0.0, vector @ self._middle @ vector))

    def wald_f(self, weights: Array, gaps: Array) -> float:
        """Return F for the hypothesis that some weighted sums of the coefficients have given values.

        `weights` has a row for each sum, and `gaps` holds each estimated sum less its value. F is NaN if their
        covariance is singular.
        """
        basis, triangle = np.linalg.qr((weights @ self._root).T)
        middle = basis.T @ self._middle @ basis
        if np.linalg.matrix_rank(middle) < len(gaps):
            return math.nan
        scaled = np.linalg.solve(triangle.T, gaps)
        return float(scaled @ np.linalg.solve(middle, scaled)) / len(gaps)
