"""A linear model in any letters: its response, parameters, regressors and error."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from derivations.terms.fits import run_member
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import (
    ONE,
    Term,
    add,
    equal,
    index,
    node,
    num,
    sym,
)

i, j = index("i"), index("j")
ERROR_LETTERS = (r"\varepsilon", "u", "e", "U", "v", r"\eta", r"\nu", r"\xi")


@dataclass(frozen=True)
class Regression:
    """The symbolic form of a linear model: response = Σ parameter × regressor + scale × error.

    It holds names and terms, and no data. `estimates` names the estimate of each parameter. Each regressor is a term in
    the index i (1 for the intercept) or, if `is_matrix`, a matrix. `omitted` has the (parameter, regressor) pairs that
    generate the data but are left out of the fit.

    One regressor may be an `Op.RUN` term, which stands for all of x_i1, …, x_ik; its parameter and its estimate are
    then sequences. A regression with no regressors stands for a model of any other form, of which only the response and
    the error are known.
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
        """The model's one regressor x_i if it is a simple regression, with or without an intercept; otherwise None."""
        others = [regressor for regressor in self.regressors if regressor is not ONE]
        return others[0] if len(others) == 1 and not self.is_matrix and not self.run else None

    @cached_property
    def run(self) -> Term | None:
        """The one term that stands for all the regressors x_i1, …, x_ik, if the model is written that way.

        It is None if the regressors are listed one by one, or are matrices.
        """
        return next((regressor for regressor in self.regressors if regressor.op == Op.RUN), None)

    @property
    def is_partitioned(self) -> bool:
        """True in matrix form with two blocks of regressors, X₁β₁ + X₂β₂."""
        return self.is_matrix and len(self.regressors) == 2

    @property
    def has_several_regressors(self) -> bool:
        """True for a multiple regression written without matrices: x_i1, …, x_ik, or two or more listed regressors."""
        return bool(self.run) or (not self.is_matrix and sum(each is not ONE for each in self.regressors) > 1)

    @property
    def regressor_numbers(self) -> list[Term]:
        """The numbers of the listed regressors, read from their parameters: [1, 2] for β₀ + β₁x_i + β₂z_i."""
        pairs = zip(self.parameters, self.regressors, strict=True)
        return [num(int(name.below)) for name, regressor in pairs if regressor is not ONE and name.below.isdigit()]

    def regressor_numbered(self, number: Term) -> Term | None:
        """Return the regressor whose parameter has the subscript `number`: z_i for 2 in β₀ + β₁x_i + β₂z_i.

        Return None if there is none, or if it is the intercept. In a model written x_i1, …, x_ik, the number may be a
        letter: j gives x_ij.
        """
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
        """The names of the fitted coefficients, followed by those of any regressors that the fit omits."""
        return (*self.parameters, *dict(self.omitted))

    @cached_property
    def names(self) -> frozenset[Symbol]:
        """The names of all the model's parameters and variables; a variable is there both as y_{#} and as y."""
        variables = [self.response, self.error, self.response.member, self.error.member, *self.regressor_names]
        return frozenset([*self.all_parameters, *variables, *[name.whole for name in variables]])

    def variable(self, name: Symbol) -> Term:
        """Return the term for a variable as this model writes it: the vector y in matrix form, and otherwise y_i."""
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
        """Return a copy of the model with only the regressors at these positions, and their parameters and estimates.

        Positions count from 0, and an intercept has one too. The others are dropped, and do not move to `omitted`.
        """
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
        """Return the short regression: the same data, fitted on the first regressor and any intercept alone.

        The other regressors move to `omitted`.
        """
        count = 2 if self.has_intercept else 1
        omitted = tuple(zip(self.parameters[count:], self.regressors[count:], strict=True))
        return replace(self.keeping(range(count)), omitted=omitted)
