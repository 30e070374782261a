"""The results as SymPy equations, confirmed by SymPy's own algebra with each power sum as a symbol."""

import pytest
import sympy
from sympy import Indexed, Sum, Symbol

from derivations import prove, results

BY_ALGEBRA = [
    *("deviations-sum", "sxx", "sxy", "least-squares", "line-through-means", "fitted-mean", "residual-sum"),
    *("residual-regressor", "residual-fitted", "weights-sum", "weights-regressor", "weights-squares"),
    *("slope-weights", "intercept-weights", "intercept-weight-sums", "sum-of-squares", "slope-unbiased"),
    *("intercept-unbiased", "linear-combination", "slope-variance", "intercept-variance", "covariance"),
]
AT = Symbol("at")


class PowerSums:
    """Σ m(i), for a monomial m, becomes a symbol. Moments follow from the data being linear in uncorrelated errors."""

    def __init__(self, name):
        self.givens, self.monomials = results.givens(name), {}
        self.symbols = {symbol.name: symbol for symbol in results.slope_variance.free_symbols}
        for equation in (results.slope_unbiased, results.intercept_unbiased, results.weights_sum):
            self.symbols |= {symbol.name: symbol for symbol in equation.atoms(Symbol)}
        self.x, self.y = (next(a.base for a in results.sxy.atoms(Indexed) if a.base.name == name) for name in "xy")

    def power_sum(self, monomial):
        if monomial == 1:
            return self.symbols["n"]
        symbol = Symbol(f"P[{monomial}]")
        self.monomials[symbol] = monomial
        return symbol

    def summed(self, body, index):
        top, bottom = sympy.fraction(sympy.together(body))
        assert not bottom.has(index)
        parts = [term.as_independent(index, as_Add=False) for term in sympy.Add.make_args(sympy.expand(top))]
        return sympy.factor(sum(scale * self.power_sum(rest.subs(index, AT)) for scale, rest in parts) / bottom)

    def weights(self, value):
        """The constant, and the weight of y at the index AT, in a value that is linear in y."""
        sums = {symbol: monomial for symbol, monomial in self.monomials.items() if monomial.has(self.y[AT])}
        weight = sum(value.diff(symbol) * monomial / self.y[AT] for symbol, monomial in sums.items())
        assert not sympy.cancel(weight).has(self.y, *sums)
        return value.subs(dict.fromkeys(sums, 0)), weight

    def moment(self, name, arguments):
        sigma, beta_0, beta_1 = (self.symbols[each] for each in ("sigma", "beta_0", "beta_1"))
        if name == "Var" and isinstance(arguments[0], Indexed):
            return sigma**2
        (constant, first), (_, last) = self.weights(arguments[0]), self.weights(arguments[-1])
        if name == "E":
            return constant + self.summed(first * (beta_0 + beta_1 * self.x[AT]), AT)
        return sigma**2 * self.summed(first * last, AT)

    def value(self, term):
        for given in self.givens:
            if given.lhs == term or (isinstance(term, Indexed) and getattr(given.lhs, "base", None) == term.base):
                # Its sums are taken first, so that no index is captured.
                places = zip(getattr(given.lhs, "indices", ()), getattr(term, "indices", ()), strict=True)
                return self.value(given.rhs).xreplace(dict(places))
        if isinstance(term, Sum):
            return self.summed(self.value(term.function), term.variables[0])
        if isinstance(term, Indexed) or not term.args:
            return term
        arguments = [self.value(argument) for argument in term.args]
        name = type(term).__name__
        return self.moment(name, arguments) if name in ("E", "Var", "Cov") else term.func(*arguments)

    def difference(self, left, right):
        return sympy.cancel(self.value(left) - self.value(right))


@pytest.mark.parametrize("name", BY_ALGEBRA)
def test_sympy_confirms_the_result_and_tells_a_wrong_one_apart(name):
    algebra = PowerSums(name)
    for equation in results.equations(name):
        assert algebra.difference(equation.lhs, equation.rhs) == 0
    assert algebra.difference(equation.lhs, 2 * equation.rhs + 1) != 0


@pytest.mark.parametrize("name", ["weights_squares", "slope_variance", "residual_fitted", "covariance"])
def test_an_imported_equation_can_be_proved_as_it_is(name):
    assert prove(getattr(results, name)).verdict == "proved"


def test_a_defined_matrix_is_a_matrix():
    assert results.projections.lhs.arg.is_Matrix


def test_an_unknown_result_is_no_attribute():
    assert not hasattr(results, "slope_varience")
