"""A fitted regression: the solution in floats, with its tests and intervals."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from numeric.errors import DataError
from numeric.fitting.arrays import Array
from numeric.fitting.covariance import Covariance
from numeric.fitting.decimals import fitted_and_residuals, leverages
from numeric.fitting.inference import Coefficient, critical_t, statistic
from numeric.fitting.regressors import RegressionModel, plain_model
from numeric.fitting.solution import Solution, as_float
from numeric.fitting.table import regression_table


@dataclass(frozen=True)
class Prediction:
    """A predicted value and its standard error, with the confidence interval (ci) and the prediction interval (pi).

    The first is for the mean response at that point. The second, with `se_new`, is for one new response.
    """

    value: float
    se: float
    ci_low: float
    ci_high: float
    se_new: float
    pi_low: float
    pi_high: float


class Fit:
    """A least-squares fit, with its coefficients, tests, intervals and predictions. Its figures are floats.

    `exact` is the solution in fractions if the fit was made exactly, as for short lists or files; otherwise it is None.
    If it is `robust`, its standard errors, tests and intervals allow for heteroskedasticity (HC1).
    """

    def __init__(
        self,
        solution: Solution[Any],
        columns: Sequence[Any] = (),
        level: float = 0.95,
        dropped: int = 0,
        notes: Sequence[str] = (),
        robust: bool = False,
        model: RegressionModel | None = None,
    ) -> None:
        if not 0 < level < 1:
            raise DataError(f"the confidence level is {level}; it must lie between 0 and 1, like 0.95")
        self.solution, self.design, self.n = solution, solution.design, solution.n
        self.exact: Solution[Fraction] | None = solution if isinstance(solution.mse, Fraction) else None
        # The rows used, by column and with the response last; none for a fit from summary statistics.
        self.columns = columns
        self.level, self.dropped, self.notes, self.robust = level, dropped, notes, robust
        self._model = model
        self.df_model, self.df_residual = solution.df_model, solution.df_residual
        self.ss_model, self.ss_residual = as_float(solution.ss_model), as_float(solution.ss_residual)
        self.ss_total, self.mse = as_float(solution.ss_total), as_float(solution.mse)
        self.r2, self.adj_r2, self.rmse = as_float(solution.r2), as_float(solution.adj_r2), math.sqrt(self.mse)
        names = self.design.coefficient_names
        if robust:
            unit_weights = np.eye(len(names))
            errors = list(map(self.covariance.standard_error, unit_weights))
            self.f = self.restriction_f(unit_weights[-self.df_model :], np.zeros(self.df_model))
        else:
            errors = [math.sqrt(as_float(solution.variance(position))) for position in range(len(names))]
            self.f = statistic(self.ss_model / self.df_model, self.mse)
        self.coefficients = [
            Coefficient(name, as_float(estimate), error, self.df_residual, level)
            for name, estimate, error in zip(names, solution.estimates, errors, strict=True)
        ]

    @property
    def model(self) -> RegressionModel:
        """How the response and each regressor are made from the columns of the data."""
        return self._model or plain_model(self.design)

    @cached_property
    def covariance(self) -> Covariance:
        """The estimates' covariance as a `Covariance` object, not an array: it gives standard errors and Wald tests.

        It stands for σ̂²(X'X)⁻¹ or, if the fit is `robust`, for the HC1 estimate.
        """
        if self.robust:
            return Covariance(self.solution, self._require_columns()[:-1], self.residuals)
        return Covariance(self.solution)

    def restriction_f(self, weights: Array, values: Array) -> float:
        """Return the F statistic for the hypothesis `weights @ coefficients == values`. Each row is one restriction."""
        estimates = np.array([as_float(estimate) for estimate in self.solution.estimates])
        return self.covariance.wald_f(weights, weights @ estimates - values)

    def __getitem__(self, name: str) -> Coefficient:
        return {coefficient.name: coefficient for coefficient in self.coefficients}[name]

    @property
    def intercept(self) -> float:
        """The estimated intercept, or 0 for a line through the origin."""
        return as_float(self.solution.intercept)

    @property
    def intercept_se(self) -> float:
        """The intercept's standard error, or 0 for a line through the origin."""
        return self.coefficients[0].se if self.design.intercept else 0.0

    @property
    def slope(self) -> float:
        """The estimated slope. Raises DataError if there are several."""
        return self._only_slope().estimate

    @property
    def slope_se(self) -> float:
        """The standard error of the slope of a fit with one regressor. Raises DataError if there are several."""
        return self._only_slope().se

    @property
    def slope_p(self) -> float:
        """The two-sided p-value of the slope of a fit with one regressor. Raises DataError if there are several."""
        return self._only_slope().p

    def _only_slope(self) -> Coefficient:
        if self.df_model > 1:
            raise DataError(
                f"this fit has {self.df_model} slopes; look one up by name: fit[{self.design.regressors[0]!r}]"
            )
        return self.coefficients[-1]

    @property
    def f_p(self) -> float:
        """The p-value of the F test that every slope is 0."""
        return float(special.fdtrc(self.df_model, self.df_residual, self.f))

    @property
    def fitted(self) -> Array:
        """The fitted value of each row used."""
        return np.array(self._fitted_and_residuals[0], float)

    @property
    def residuals(self) -> Array:
        """The residual of each row used: observed less fitted."""
        return np.array(self._fitted_and_residuals[1], float)

    @property
    def leverages(self) -> Array:
        """The leverage of each row used: the diagonal of the hat matrix."""
        columns = self._require_columns()
        return np.asarray(leverages(self.design, columns) if self.exact else self.solution.leverage(columns[:-1]))

    @cached_property
    def _fitted_and_residuals(self) -> tuple[Any, Any]:
        *regressors, response = columns = self._require_columns()
        if self.exact:
            return fitted_and_residuals(self.exact, columns)
        return self.solution.fitted(regressors), self.solution.residual(regressors, response)

    def _require_columns(self) -> Sequence[Any]:
        if not self.columns:
            raise DataError("a fit from summary statistics has no rows")
        return self.columns

    def predict(self, at: Any) -> Prediction:
        """Return the predicted value at one point, with its confidence and prediction intervals.

        `at` is a number, or a value for each data column that the regressors use, in order or by name. Raises DataError
        if the values do not match those columns.
        """
        names = self.model.inputs
        if isinstance(at, Mapping):
            at = [at[name] for name in names] if set(at) == set(names) else []
        values = list(at) if np.ndim(at) else [at]
        if len(values) != len(names):
            raise DataError(f"a prediction needs one value for each of {', '.join(map(repr, names))}")
        point = self.model.point(dict(zip(names, values, strict=True)))
        value, leverage = as_float(self.solution.fitted(point)), as_float(self.solution.leverage(point))
        se, se_new = math.sqrt(self.mse * leverage), math.sqrt(self.mse * (1 + leverage))
        if self.robust:
            weights = [1.0, *map(float, point)] if self.design.intercept else list(map(float, point))
            se = self.covariance.standard_error(weights)
            se_new = math.hypot(se, self.rmse)
        t = critical_t(self.df_residual, self.level)
        return Prediction(value, se, value - t * se, value + t * se, se_new, value - t * se_new, value + t * se_new)

    def __repr__(self) -> str:
        return regression_table(self)
