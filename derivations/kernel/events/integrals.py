"""Integrals, and sums over the values of a variable. Both are linear, and what no rule evaluates stays an atom."""

from __future__ import annotations

from collections.abc import Callable
from math import comb, prod

from derivations.kernel.events.indicators import Indicators
from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import POSITIVE
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.distributions import continuous_variables
from derivations.terms.events import hidden_dependence_in_integrand, indicator, is_bound_variable
from derivations.terms.mass_functions import SUM_OVER_VALUES
from derivations.terms.operators import BINDERS, MOMENTS, Op
from derivations.terms.printing.names import member_name
from derivations.terms.term import ONE, ZERO, Term, add, equal, mul, node, square_root, substitute

# The highest power of the variable that is integrated.
MAX_DEGREE = 8
# In a term with none of these, a random variable may be put for a number.
NOT_POINTWISE = frozenset({*MOMENTS, *BINDERS, Op.INTEGRAL, Op.VALUE_SUM})


class Integrals:
    """Finds the normal forms of integrals, and of sums over the values of a random variable, such as Σ_x x P(X = x).

    Both are taken term by term, and are assumed to converge absolutely. What no rule evaluates is left as it is.
    """

    def __init__(self, normaliser: ScalarNormaliser, indicators: Indicators) -> None:
        self._normaliser, self._indicators = normaliser, indicators
        self._ring, self._value = normaliser.ring, normaliser.value
        # The variable over whose values each bound symbol has run.
        self._variables: dict[Term, Term] = {}

    def integral(self, term: Term) -> Ratio:
        """Return the normal form of an integral, taken term by term.

        A polynomial is integrated between two limits, and a polynomial times exp(-ax² + bx + c) over the whole line, up
        to the degree MAX_DEGREE. The integral of any other monomial is left unevaluated. Raises OutOfReachError if a
        symbol in the integrand may vary with the variable without showing it.
        """
        if name := hidden_dependence_in_integrand(term, self._normaliser.setting):
            raise OutOfReachError(f"{member_name(name)} may vary with the variable of integration")
        bound, limits = term.args[1], [self._normaliser.normal_term(limit) for limit in term.args[2:]]

        def of_monomial(monomial: Monomial) -> Ratio:
            evaluated = None
            if term.data is None:
                evaluated = _of_power(monomial, bound, *limits) if limits else self._of_gaussian(monomial, bound)
            if evaluated:
                return self._value(evaluated)
            return self._normaliser.atom(term.with_args([product(monomial), bound, *limits]))

        return self._linearly(term, of_monomial)

    def _linearly(self, term: Term, of_monomial: Callable[[Monomial], Ratio]) -> Ratio:
        """Apply a linear map to the term's body, given its image of each monomial that depends on the bound symbol."""
        body, bound = term.args[:2]
        setting = self._normaliser.setting
        is_spoken_of = bound.data in setting.random | setting.positive or setting.meaning(bound.data)
        if bound.op != Op.SYM or bound.args or not is_bound_variable(bound.data) or is_spoken_of:
            raise OutOfReachError("the variable of an integral or a sum has a meaning outside it")
        if any(bound.data in limit.names for limit in term.args[2:]):
            raise OutOfReachError("the variable of an integral is also in its limits")
        value = self._value(body).map_linearly(
            lambda atom: bound.data in atom.names, of_monomial, self._normaliser.signs.is_nonzero
        )
        return self._normaliser.reduced(value)

    def _of_gaussian(self, monomial: Monomial, bound: Term) -> Term | None:
        """The integral of xᵏ exp(-a x² + b x + c) over the whole line, for a > 0; None for any other monomial."""
        powers = dict(monomial)
        degree = powers.pop(bound, 0)
        if list(powers.values()) != [1] or (weight := next(iter(powers))).op != Op.EXP or not 0 <= degree <= MAX_DEGREE:
            return None
        parts = dict(self._value(weight.args[0]).collect(lambda atom: bound.data in atom.names))
        c, b, minus_a = (parts.pop(each, self._ring.zero) for each in ((), ((bound, 1),), ((bound, 2),)))
        if parts or self._normaliser.signs.of_ratio(-minus_a) != POSITIVE:
            return None
        variance = (self._ring.number(-2) * minus_a) ** -1
        mean, spread = (b * variance).term(), variance.term()
        moment = add(
            *[
                comb(degree, k) * prod(range(1, k, 2)) * mul(*[spread] * (k // 2), *[mean] * (degree - k))
                for k in range(0, degree + 1, 2)
            ]
        )
        return square_root(2 * node(Op.PI) * spread) * node(Op.EXP, c.term() + b.term() * mean / 2) * moment

    def value_sum(self, term: Term) -> Ratio:
        """Return the normal form of a sum over the values of a random variable X, by Σ_x g(x) P(X = x) = E[g(X)].

        A part that is not of that form is left unevaluated. For a 0/1 variable the two terms are written out, with the
        side condition that both values can occur. Raises OutOfReachError if X is not one random symbol, or if X is
        continuous and the term was written as a sum and not as an integral.
        """
        _, bound, variable = term.args
        setting = self._normaliser.setting
        if term.data == SUM_OVER_VALUES and setting.names_used_by(variable) & continuous_variables(setting):
            raise OutOfReachError("a sum runs over the values of a continuous variable")
        # A side condition on the bound symbol holds at the values of one variable only.
        if self._variables.setdefault(bound, variable) is not variable:
            raise OutOfReachError("one letter runs over the values of two variables")
        event = self._value(indicator(equal(variable, bound)))
        if len(event.atoms()) != 1 or self._indicators.variable_and_value(event.atoms()[0]) is None:
            if self._indicators.is_binary(variable) and variable.data in setting.random:
                return self._over_zero_and_one(term)
            raise OutOfReachError("a sum runs over the values of something other than one random symbol")

        def of_monomial(monomial: Monomial) -> Ratio:
            if mean := self._as_mean(monomial, event.atoms()[0], bound, variable):
                return self._value(mean)
            return self._normaliser.atom(term.with_args([product(monomial), bound, variable]))

        return self._linearly(term, of_monomial)

    def _over_zero_and_one(self, term: Term) -> Ratio:
        """The sum over the values of a binary variable, where it takes both."""
        body, bound, variable = term.args
        for level in (0, 1):
            chance = node(Op.E, indicator(equal(variable, level)))
            self._normaliser.conditions.require(node(Op.NE, chance, 0))
        return self._value(add(*[substitute(body, {bound: level}) for level in (ZERO, ONE)]))

    def _as_mean(self, monomial: Monomial, event: Term, bound: Term, variable: Term) -> Term | None:
        """The sum of the monomial over the values of the variable, as an expectation; or None.

        Each factor E[1{X = x} Z] is P(X = x) E[Z | X = x]. Their powers must add up to 1, so that P(X = x) is left.
        """
        means, plain, conditions = [], [], set()
        for base, power in monomial:
            factors = _factors(base.args[0]) if base.op == Op.E else ()
            if event in factors:
                conditions.add(base.args[1:])
                means.append((mul(*[factor for factor in factors if factor is not event]), power))
            else:
                plain.append((base, power))
        weight, random = product(plain), self._normaliser.setting.random
        bodies = [weight, *[body for body, _ in means]]
        is_pointwise = all(each.ops.isdisjoint(NOT_POINTWISE) for each in bodies if bound.data in each.names)
        if sum(power for _, power in means) != 1 or not is_pointwise or not random.isdisjoint(weight.names):
            return None
        given = conditions.pop()
        if conditions or any(bound.data in each.names for each in given):
            return None
        weight, *bodies = (substitute(each, {bound: variable}) for each in bodies)
        if len(means) > 1:
            powers = [power for _, power in means]
            bodies = [node(Op.E, body, variable, *given) ** power for body, power in zip(bodies, powers, strict=True)]
        return node(Op.E, mul(weight, *bodies), *given)


def _factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == Op.MUL else (term,)


def _of_power(monomial: Monomial, bound: Term, lower: Term, upper: Term) -> Term | None:
    """The integral of xᵏ between two limits; None for any other monomial."""
    powers = dict(monomial)
    degree = powers.pop(bound, 0)
    if powers or not 0 <= degree <= MAX_DEGREE:
        return None
    return (upper ** (degree + 1) - lower ** (degree + 1)) / (degree + 1)
