"""The formulas for the quantities of a regression's least-squares fit, such as its residuals, SSE and hat matrix."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from derivations.terms.fits import DesignFit, run_member
from derivations.terms.operators import Op
from derivations.terms.regression import Regression, i, j
from derivations.terms.symbol import HAT
from derivations.terms.term import (
    ONE,
    ZERO,
    N,
    Term,
    mean,
    node,
    num,
    substitute,
    sym,
    total,
)


@dataclass(frozen=True, eq=False)
class FitFormulas:
    """Builds the symbolic formulas of a regression's least-squares fit, such as its residuals, SSE and hat matrix.

    `model` is the regression, in scalar or matrix form, and `size` the number of observations. `width` is the number of
    coefficients, where the model does not show it. Formulas use the indices i and j, and the symbols for the estimates
    and the fitted values.

    `names` maps a property's name, such as "residual_ss", to a symbol, such as SSE. Other formulas then use that symbol
    in place of writing the quantity out.
    """

    model: Regression
    size: Term = N
    # The number of columns of a design matrix, or of a model whose regressors are not known one by one.
    width: Term | None = None
    names: Mapping[str, Term] = field(default_factory=dict)

    def _named(self, quantity: str) -> Term:
        """Return the symbol for the property with this name if `names` has one, and otherwise its formula."""
        found: Term = self.names.get(quantity) or getattr(self, quantity)
        return found

    def _squared_length(self, vector: Term) -> Term:
        return node(Op.TRANSPOSE, vector) * vector if self.model.is_matrix else total(vector**2, i, self.size)

    @property
    def columns(self) -> Term:
        """The term for the number of coefficients, any intercept included.

        It is a number if the regressors are listed, and k + 1 for an intercept and x_i1, …, x_ik. Otherwise, as in
        matrix form, it is `width`, or else the symbol p.
        """
        if self.model.run:
            return self.design_fit.columns
        is_counted = bool(self.model.regressors) and not self.model.is_matrix
        return num(len(self.model.regressors)) if is_counted else self.width or sym("p")

    @property
    def explained_mean_squares(self) -> tuple[Term, ...]:
        """The formulas for the regression mean square, the most usual first, for a model with p coefficients.

        It is the explained sum of squares over p − 1. If the regressors are listed and have no intercept, it is
        Σŷ_i² / p, or else the explained sum of squares over p.
        """
        if self.model.regressors and not (self.model.is_matrix or self.model.has_intercept):
            return self._squared_length(self.y_hat) / self.columns, self.explained_ss / self.columns
        return (self.explained_ss / (num(self.columns.data - 1) if self.columns.op == Op.NUM else self.columns - 1),)

    @property
    def design_fit(self) -> DesignFit:
        """The same regression as a `DesignFit`, from which fits with fewer regressors or another response are made.

        It is for a model that is written without matrices.
        """
        return DesignFit(self.y, self.model.regressors, self.size)

    @property
    def y(self) -> Term:
        """The response: y_i, or the vector y."""
        return self.model.variable(self.model.response)

    @property
    def y_hat(self) -> Term:
        """The symbol for the fitted value: ŷ_i, or the vector ŷ."""
        return self.model.variable(self.model.response.with_accent(HAT))

    @property
    def y_bar(self) -> Term:
        """The term for the mean response ȳ; in matrix form, ȳ times a column of ones."""
        y_bar = mean(sym(self.model.response.member, i), i, self.size)
        return y_bar * self.ones if self.model.is_matrix else y_bar

    @property
    def error(self) -> Term:
        """The model's error: ε_i, or the vector ε."""
        return self.model.variable(self.model.error)

    def estimate(self, position: int) -> Term:
        """Return the formula for the least-squares estimate of the model's parameter at this position, counted from 0.

        In matrix form it is the vector (X'X)⁻¹X'y, or one block of that if X is partitioned. The slopes of x_i1, …,
        x_ik share one position, which gives the general slope β̂_i with i as a free index.
        """
        if run := self.model.run:
            is_slope = self.model.regressors[position] is run
            return substitute(self.design_fit.coefficient(run_member(run, j) if is_slope else ONE) or ZERO, {j: i})
        if self.model.is_partitioned:
            return self._block_selector(position) * self.pseudoinverse * self.y
        if self.model.is_matrix:
            return self.pseudoinverse * self.y
        return node(Op.COEF, ONE, i, self.size, self.y, *self.model.regressors, data=position)

    @property
    def fitted(self) -> Term:
        """The formula for the fitted value, such as β̂₀ + β̂₁ x_i."""
        return self.model.combination(self.model.estimates)

    @property
    def residual(self) -> Term:
        """The formula for the residual: y_i − ŷ_i, or y − ŷ; My if the residual maker has the symbol M."""
        return self.names["residual_maker"] * self.y if "residual_maker" in self.names else self.y - self.y_hat

    @property
    def residual_ss(self) -> Term:
        """The residual sum of squares, Σ e_i²."""
        return self._squared_length(self._named("residual"))

    @property
    def explained_ss(self) -> Term:
        """The explained sum of squares, Σ(ŷ_i − ȳ)²."""
        return self._squared_length(self.y_hat - self.y_bar)

    @property
    def total_ss(self) -> Term:
        """The total sum of squares, Σ(y_i − ȳ)²."""
        return self._squared_length(self.y - self.y_bar)

    @property
    def uncentred_total_ss(self) -> Term:
        """The sum of the squared responses, Σ y_i²."""
        return self._squared_length(self.y)

    @property
    def objective(self) -> Term:
        """The least-squares criterion as a function of the parameters, such as Σ(y_i − β₀ − β₁x_i)²."""
        return self._squared_length(self.y - self.model.combination(self.model.parameters))

    def residual_ss_over(self, divisor: Term) -> Term:
        """Return the residual sum of squares divided by `divisor`."""
        return self._named("residual_ss") / divisor

    @property
    def mean_square(self) -> Term:
        """The residual mean square: the residual sum of squares over n − p."""
        return self.residual_ss_over(self.size - self.columns)

    @property
    def r_squared(self) -> Term:
        """The formula for R²: explained / total sum of squares with an intercept, and 1 − residual / total without one.

        The total is taken about the mean in both cases.
        """
        if self.model.has_intercept:
            return self._named("explained_ss") / self._named("total_ss")
        return 1 - self.residual_ss_over(self._named("total_ss"))

    # The quantities of a straight line. For any other model in scalar form they raise ValueError.

    @property
    def _x(self) -> Term:
        if self.model.regressor is None:
            raise ValueError("the model is not a straight line")
        return self.model.regressor

    def _deviation(self, at: Term) -> Term:
        x = substitute(self._x, {i: at})
        return x - mean(self._x, i, self.size) if self.model.has_intercept else x

    @property
    def sxx(self) -> Term:
        """The formula Σ(x_i − x̄)² of a simple regression, or Σ x_i² if it has no intercept.

        Raises ValueError if the model is not a straight line in one regressor.
        """
        return total(self._deviation(i) ** 2, i, self.size)

    @property
    def slope_weight(self) -> Term:
        """The formula for the weight of y_i in a simple regression's estimated slope: (x_i − x̄) / Sxx.

        With no intercept it is x_i / Σ x_i². Raises ValueError if the model is not a straight line in one regressor.
        """
        return self._deviation(i) / self._named("sxx")

    @property
    def intercept_weight(self) -> Term:
        """The formula for the weight of y_i in a simple regression's estimated intercept: 1/n − k_i x̄.

        k_i is its weight in the slope, `slope_weight`. Raises ValueError if the model is not a straight line in one
        regressor.
        """
        return 1 / self.size - self._named("slope_weight") * mean(self._x, i, self.size)

    @property
    def leverage(self) -> Term:
        """The formula for h_ij, the entry in row i and column j of the hat matrix.

        For a straight line with an intercept it is 1/n + (x_i − x̄)(x_j − x̄) / Sxx.
        """
        if self.model.is_matrix:
            return node(Op.ENTRY, self.hat_matrix, i, j)
        if self.model.has_several_regressors:
            return self.design_fit.of(node(Op.DELTA, i, j)).fitted
        of_slope = self._deviation(i) * self._deviation(j) / self._named("sxx")
        return 1 / self.size + of_slope if self.model.has_intercept else of_slope

    # The quantities of the matrix form.

    @property
    def ones(self) -> Term:
        """The column of n ones."""
        return node(Op.ONES, self.size)

    @property
    def design(self) -> Term:
        """The design matrix: X, or [X₁ X₂]."""
        blocks = self.model.regressors
        return node(Op.MATRIX, *blocks, data=2) if self.model.is_partitioned else blocks[0]

    def _block_selector(self, position: int) -> Term:
        """[I 0] or [0 I]. The zero is written as a difference, from which its shape can be inferred."""
        own, other = self.model.regressors[position], self.model.regressors[1 - position]
        cross = node(Op.TRANSPOSE, own) * other
        blocks = [node(Op.IDENTITY), node(Op.NAMED, cross - cross, data="0")]
        return node(Op.MATRIX, *(reversed(blocks) if position else blocks), data=2)

    @property
    def pseudoinverse(self) -> Term:
        """(X'X)⁻¹X', which takes the response to the estimates."""
        design = self.design
        return (node(Op.TRANSPOSE, design) * design) ** -1 * node(Op.TRANSPOSE, design)

    @property
    def hat_matrix(self) -> Term:
        """The hat matrix, X(X'X)⁻¹X'."""
        return self.design * self.pseudoinverse

    @property
    def residual_maker(self) -> Term:
        """The residual maker, I - H."""
        return node(Op.IDENTITY, self.size) - self._named("hat_matrix")
