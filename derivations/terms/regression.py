"""A linear model in any letters, and the formulas for the quantities of its least-squares fit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from derivations.terms.fits import DesignFit, run_member
from derivations.terms.operators import Op
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import (
    ONE,
    ZERO,
    N,
    Term,
    add,
    equal,
    index,
    mean,
    mul,
    node,
    num,
    square_root,
    substitute,
    sym,
    total,
)

i, j = index("i"), index("j")
ERROR_LETTERS = (r"\varepsilon", "u", "e", "U", "v", r"\eta", r"\nu", r"\xi")


@dataclass(frozen=True)
class Regression:
    """A linear model: response = Σ parameter × regressor + scale × error.

    Each regressor is a term in the index i (1 for the intercept) or, if `is_matrix`, a matrix. A regression with no
    regressors stands for a model of any other form, of which only the response and the error are known. One regressor
    may be an `Op.RUN`, x_i1, …, x_ik; its parameter and its estimate are then sequences, β_# and β̂_#.
    """

    response: Symbol
    parameters: tuple[Symbol, ...]
    regressors: tuple[Term, ...]
    error: Symbol
    is_matrix: bool = False
    estimates: tuple[Symbol, ...] = ()
    scale: Term = ONE
    # Parameters and regressors that generate the data, but are left out of the fit.
    omitted: tuple[tuple[Symbol, Term], ...] = ()

    @property
    def has_intercept(self) -> bool:
        """True if one of the regressors is the constant 1."""
        return ONE in self.regressors

    @property
    def regressor(self) -> Term | None:
        """The x of a straight line, and None for any other model."""
        others = [regressor for regressor in self.regressors if regressor is not ONE]
        return others[0] if len(others) == 1 and not self.is_matrix and not self.run else None

    @cached_property
    def run(self) -> Term | None:
        """The run of regressors x_i1, …, x_ik, or None if they are listed or are a matrix."""
        return next((regressor for regressor in self.regressors if regressor.op == Op.RUN), None)

    @property
    def is_partitioned(self) -> bool:
        """True in matrix form with two blocks of regressors, X₁β₁ + X₂β₂."""
        return self.is_matrix and len(self.regressors) == 2

    @property
    def has_several_regressors(self) -> bool:
        """True in scalar form, with a run or with two or more regressors besides any intercept."""
        return bool(self.run) or (not self.is_matrix and sum(each is not ONE for each in self.regressors) > 1)

    @property
    def regressor_numbers(self) -> list[Term]:
        """The numbers of the listed regressors, which are the subscripts of their parameters."""
        pairs = zip(self.parameters, self.regressors, strict=True)
        return [num(int(name.below)) for name, regressor in pairs if regressor is not ONE and name.below.isdigit()]

    def regressor_numbered(self, number: Term) -> Term | None:
        """Return the regressor whose parameter has this subscript, or None if there is none."""
        if self.run:
            first = self.run.args[2]
            return None if number.op == Op.NUM and number.data < first.data else run_member(self.run, number)
        pairs = zip(self.parameters, self.regressors, strict=True)
        return next((x for name, x in pairs if x is not ONE and name.below == str(number.data)), None)

    @property
    def puts_number_first(self) -> bool:
        """True if a regressor's number is written before the observation's, as in x_1i."""
        member = self.run.args[0] if self.run else self.regressors[-1]
        return (
            member.op == Op.SYM
            and member.data.below not in ("", "#")
            and member.data.below[-1] == "#"
            and member.args[-1] is i
        )

    @cached_property
    def regressor_names(self) -> frozenset[Symbol]:
        """The names of the symbols in the regressors, the omitted ones included."""
        members = [each.args[0] if each is self.run else each for each in self.regressors]
        return frozenset().union(*[each.names for each in (*members, *dict(self.omitted).values())])

    @property
    def all_parameters(self) -> tuple[Symbol, ...]:
        """The parameters that are fitted, and then those that are omitted."""
        return (*self.parameters, *dict(self.omitted))

    @cached_property
    def names(self) -> frozenset[Symbol]:
        """Its parameters and its variables, each variable both as a sequence and whole."""
        variables = [self.response, self.error, self.response.member, self.error.member, *self.regressor_names]
        return frozenset([*self.all_parameters, *variables, *[name.whole for name in variables]])

    def variable(self, name: Symbol) -> Term:
        """Return the vector of this name in matrix form, and otherwise member i of the sequence."""
        return sym(name) if self.is_matrix else sym(name.member, i)

    def combination(self, coefficients: Iterable[Symbol]) -> Term:
        """Return the sum of each coefficient times its regressor, such as b₀ + b₁ x_i."""
        return add(*[self._times(b, x) for b, x in zip(coefficients, self.regressors, strict=True)])

    def _times(self, name: Symbol, regressor: Term) -> Term:
        if regressor is self.run:
            member, number, first, last = regressor.args
            return node(Op.SUM, sym(name, number) * member, number, first, last)
        coefficient = sym(name)
        if regressor is ONE:
            return coefficient
        return regressor * coefficient if self.is_matrix else coefficient * regressor

    @cached_property
    def equation(self) -> Term:
        """The equation that generates the response, with any omitted regressors in it."""
        noise = self.variable(self.error) if self.scale is ONE else self.scale * self.variable(self.error)
        omitted = [sym(parameter) * regressor for parameter, regressor in self.omitted]
        return equal(self.variable(self.response), add(self.combination(self.parameters), *omitted, noise))

    def keeping(self, positions: Iterable[int]) -> Regression:
        """Return the model with only the coefficients at these positions."""
        kept = list(positions)
        return replace(
            self,
            parameters=tuple(self.parameters[k] for k in kept),
            regressors=tuple(self.regressors[k] for k in kept),
            estimates=tuple(self.estimates[k] for k in kept),
        )

    def through_origin(self) -> Regression:
        """Return the model without its intercept."""
        return self.keeping(k for k, regressor in enumerate(self.regressors) if regressor is not ONE)

    def on_first_regressor(self) -> Regression:
        """Return the model in which the same data are fitted on the first regressor, and any intercept, alone."""
        count = 2 if self.has_intercept else 1
        omitted = tuple(zip(self.parameters[count:], self.regressors[count:], strict=True))
        return replace(self.keeping(range(count)), omitted=omitted)


def scatter(a: Term, b: Term, size: Term = N) -> Term:
    """Return Σ(a − ā)(b − b̄), the centred sum of products of two terms in the index i."""
    first, second = a - mean(a, i, size), b - mean(b, i, size)
    return total(first**2 if a is b else first * second, i, size)


def correlation(a: Term, b: Term, size: Term) -> Term:
    """Return the sample correlation of two terms in the index i."""
    return scatter(a, b, size) / square_root(scatter(a, a, size) * scatter(b, b, size))


def coefficient_formula(coefficient: Term) -> Term:
    """Return the textbook formula for an `Op.COEF` term, such as Σ(x − x̄)(y − ȳ) / Σ(x − x̄)² for a slope."""
    weight, i, size, response, *columns = coefficient.args

    def cross(*factors: Term) -> Term:
        return total(mul(*[factor for factor in (weight, *factors) if factor is not ONE]), i, size)

    def centre(column: Term) -> Term:
        return node(Op.MEAN, column, i, size) if weight is ONE else cross(column) / cross()

    if len(columns) == 1:
        return cross(columns[0], response) / cross(columns[0] if columns[0] is ONE else columns[0] ** 2)
    if len(columns) == 2 and columns[0] is ONE:
        deviation = columns[1] - centre(columns[1])
        slope = cross(deviation, response - centre(response)) / cross(deviation**2)
        return slope if coefficient.data else centre(response) - centre(columns[1]) * slope
    gram = node(Op.MATRIX, *[cross(a, b) for a in columns for b in columns], data=len(columns))
    moments = node(Op.MATRIX, *[cross(a, response) for a in columns], data=1)
    return node(Op.ENTRY, gram**-1 * moments, coefficient.data + 1, 1)


@dataclass(frozen=True, eq=False)
class FitFormulas:
    """The formulas for the quantities of a regression's least-squares fit, in the indices i and j.

    A formula is written in terms of the symbols for the estimates and the fitted values, and of those that `names`
    gives for other quantities. Any other quantity in it is written out.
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
        """The number of coefficients: a number if they are listed, and otherwise a letter such as p."""
        if self.model.run:
            return self.whole.columns
        is_counted = bool(self.model.regressors) and not self.model.is_matrix
        return num(len(self.model.regressors)) if is_counted else self.width or sym("p")

    @property
    def whole(self) -> DesignFit:
        """In scalar form, the fit of the response on all the regressors, from which others can be made."""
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
        """The mean response. In matrix form it multiplies a column of ones."""
        y_bar = mean(sym(self.model.response.member, i), i, self.size)
        return y_bar * self.ones if self.model.is_matrix else y_bar

    @property
    def error(self) -> Term:
        """The model's error: ε_i, or the vector ε."""
        return self.model.variable(self.model.error)

    def estimate(self, position: int) -> Term:
        """Return the least-squares estimate of the coefficient at this position; in matrix form, of that block.

        For a run, it is the estimate whose number is the index i.
        """
        if run := self.model.run:
            is_slope = self.model.regressors[position] is run
            return substitute(self.whole.coefficient(run_member(run, j) if is_slope else ONE) or ZERO, {j: i})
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
        """The response less the fitted value; My where the residual maker has a symbol M."""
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
        """The sum of squares at the parameters, which least squares minimises."""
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
        """R²: the explained over the total sum of squares; with no intercept, 1 less the residual over the total."""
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
        """Σ(x_i − x̄)², or Σ x_i² for a line through the origin."""
        return total(self._deviation(i) ** 2, i, self.size)

    @property
    def slope_weight(self) -> Term:
        """The weight of y_i in the estimated slope, (x_i − x̄) / Sxx."""
        return self._deviation(i) / self._named("sxx")

    @property
    def intercept_weight(self) -> Term:
        """The weight of y_i in the estimated intercept, 1/n − k_i x̄."""
        return 1 / self.size - self._named("slope_weight") * mean(self._x, i, self.size)

    @property
    def leverage(self) -> Term:
        """Entry i, j of the hat matrix."""
        if self.model.is_matrix:
            return node(Op.ENTRY, self.hat_matrix, i, j)
        if self.model.has_several_regressors:
            return self.whole.of(node(Op.DELTA, i, j)).fitted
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
