"""The rule for a variable that is independent of several others together, as a treatment is of potential outcomes."""

from __future__ import annotations

from derivations.kernel.moments.conditioning import GivenTerms
from derivations.kernel.moments.expectations import Moments
from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import Term, substitute


class JointIndependence:
    """Simplifies expectations by assumptions such as D ⊥ (Y₀, Y₁) | X: one variable is independent of several together.

    Such an assumption has the kind "apart". It relates the variables of one observation, given that observation's
    conditions. It lets a mean be factored, or a condition be dropped from it.
    """

    def __init__(self, normaliser: ScalarNormaliser, moments: Moments) -> None:
        self._normaliser, self._moments = normaliser, moments
        self._random_symbols = moments.conditioning.random_symbols
        self._facts = [fact for fact in normaliser.setting.assumptions if fact.kind == "apart"]

    def mean(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """Return E[monomial | given], simplified by an assumption such as D ⊥ (Y₀, Y₁); None if none helps.

        `monomial` is a product of powers, and `given` is what the mean is conditional on. Either the mean factors, as
        E[D Y₁] = E[D] E[Y₁], or a condition is dropped, as E[Y₁ | D] = E[Y₁]. The assumption is recorded as used.
        """
        for fact in self._facts:
            symbols = self._random_symbols(product(monomial), given)
            indices = next((each.args for each in symbols if each.op == Op.SYM and each.args), ())
            row = dict(zip(_indices_of(fact), indices, strict=False))
            first, *others = (self._normaliser.normal_term(substitute(each, row)) for each in fact.subjects)
            conditions, values = self._moments.conditioning.read([substitute(each, row) for each in fact.given])
            if values or not set(conditions) <= set(given):
                continue
            further = set(given) - set(conditions)
            # A condition that the monomial contains is random again once it is dropped.
            remaining = set(self._random_symbols(product(monomial), conditions))
            for ours, theirs in (({first}, set(others)), (set(others), {first})):
                if further and remaining <= ours and further <= theirs:
                    self._normaliser.cite(fact)
                    return self._mean(monomial, conditions)
            own = tuple(pair for pair in monomial if self._random_symbols(pair[0], given) == [first])
            rest = tuple(pair for pair in monomial if pair not in own)
            if own and rest and not further and set(self._random_symbols(product(rest), given)) <= set(others):
                self._normaliser.cite(fact)
                return self._mean(own, given) * self._mean(rest, given)
        return None

    def _mean(self, monomial: Monomial, given: GivenTerms) -> Ratio:
        return self._moments.expect(self._normaliser.value(product(monomial)), given)


def _indices_of(fact: Assumption) -> tuple[Term, ...]:
    """The indices of the row that the assumption is about."""
    return next((each.args for each in fact.subjects if each.args), ())
