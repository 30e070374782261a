"""Powers whose exponent counts periods, as in φ^{t−s}, and the geometric sums of such powers.

The base may be negative. The rules add side conditions: that the base is not 0, and that the ratio of a geometric sum
is not 1. So they serve only equations, in letters that no equality constraint could give one of those values.
"""

from __future__ import annotations

from functools import cached_property

from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import POSITIVE
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, node, substitute


class GeometricSums:
    """The rules for powers with symbolic whole exponents, such as φ^{t−s} = φ^t / φ^s, and for geometric sums Σ φ^s.

    Making one adds them to the normaliser. They may record the side conditions that the base is not 0 and that the
    ratio of a sum is not 1, and they serve only claims that are equations.
    """

    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._normaliser, self._ring, self._value = normaliser, normaliser.ring, normaliser.value
        # The claim that is being normalised, if there is one.
        self.claim: Term | None = None
        self._nonzero_bases: set[Term] = set()
        self._any_power = normaliser.rules.value[Op.POW]
        normaliser.rules.value[Op.POW] = self.power
        normaliser.rules.power_sum_hooks.append(self.power_sum)

    def _may_restrict(self, term: Term) -> bool:
        """True if a side condition may be put on this term: it is no data, and no equation bears on its letters."""
        setting = self._normaliser.setting
        equations = [each for each in setting.constraints if each.op == Op.EQ]
        is_free = not term.free and setting.names_used_by(*equations).isdisjoint(term.names)
        return is_free and (self.claim is None or self.claim.op == Op.EQ)

    @cached_property
    def _counters(self) -> set[Term]:
        """The letters that are added or subtracted in a subscript or a limit, as h is in x_{t−h}. They are whole."""
        setting, claims = self._normaliser.setting, [self.claim] if self.claim else []
        meanings = [setting.meaning(name) for name in setting.names_used_by(*claims)]
        parts = [part for term in (*claims, *[each.body for each in meanings if each]) for part in term.walk()]
        positions = [arg for part in parts if part.op == Op.SYM for arg in part.args]
        positions += [limit for part in parts if part.op == Op.SUM for limit in part.args[2:4]]
        plain = (each for each in positions if each.ops <= {Op.ADD, Op.NEG, Op.SYM, Op.INDEX, Op.NUM})
        return {part for each in plain for part in each.walk() if part.op == Op.SYM}

    def _is_whole(self, atom: Term) -> bool:
        return atom.op == Op.INDEX or self._normaliser.indices.is_size(atom) or atom in self._counters

    def power(self, term: Term) -> Ratio:
        """Return the normal form of a power, splitting an exponent that is a sum of whole numbers.

        φ^{2t − h + 1} is (φ^t)² φ / φ^h, with the side condition φ ≠ 0. The ordinary rule is used instead for any other
        power, for a base that is positive, has a free index or is in an equality constraint, and if the claim is no
        equation.
        """
        base, exponent = term.args
        if exponent.op == Op.NUM or any(name.slots for name in exponent.names):
            return self._any_power(term)
        value, times = self._value(base), self._value(exponent)
        if times.constant is not None or times.below or not value or not self._may_restrict(value.term()):
            return self._any_power(term)
        if self._normaliser.signs.of_ratio(value) == POSITIVE:
            return self._any_power(term)
        result, rest = self._ring.one, times
        for scale, monomial in times.monomials():
            if scale.denominator == 1 and all(self._is_whole(atom) for atom, _ in monomial):
                is_whole_exponent = not times - self._value(product(monomial))
                if not is_whole_exponent:
                    self._require_nonzero(value)
                result *= self._whole_power(value, monomial) ** int(scale)
                rest -= self._ring.number(scale) * self._value(product(monomial))
        return self._normaliser.reduced(result * self._any_power(base ** rest.term())) if rest else result

    def _require_nonzero(self, base: Ratio) -> None:
        self._normaliser.conditions.require(node(Op.NE, base.term(), 0))
        self._nonzero_bases.update([base.term(), *[atom for atom, _ in _as_monomial(base)]])

    def _whole_power(self, base: Ratio, exponent: Monomial) -> Ratio:
        """The base to a product of whole numbers. A base that is a product gives a product of powers."""
        if not exponent:
            return base
        result = self._ring.one
        for factor, times in _as_monomial(base) or ((base.term(), 1),):
            if self._normaliser.signs.of(factor) == POSITIVE:
                result *= self._any_power(factor ** product(exponent)) ** times
                continue
            atom = self._normaliser.atom(factor ** product(exponent))
            if factor in self._nonzero_bases:
                self._normaliser.signs.nonzero_primes.update(dict.fromkeys(atom.factors()[1]))
            result *= atom**times
        return self._normaliser.reduced(result)

    def power_sum(self, monomial: Monomial, variable: Term) -> Ratio | None:
        """Return the closed form of the geometric sum of `monomial`, such as φ^s, as `variable` runs over 1..n.

        If the summand f has f(s + 1) = r f(s), the sum is (f(n + 1) − f(1)) / (r − 1), and the side condition r ≠ 1 is
        recorded. Returns None if the summand is not geometric, if the claim is not an equation, or if an equality
        constraint uses a symbol of r.
        """
        if not all(base.op in (Op.POW, Op.EXP) for base, _ in monomial):
            return None
        body = product(monomial)
        if any(name.slots for name in body.names):
            return None

        def at(position: Term) -> Ratio:
            return self._value(substitute(body, {variable: position}))

        ratio = self._normaliser.reduced(at(variable + 1) * at(variable) ** -1)
        growth = ratio - self._ring.one
        if not growth or not self._may_restrict(growth.term()):
            return None
        self._normaliser.conditions.require(node(Op.NE, growth.numerator.term(), 0))
        beyond = self._normaliser.indices.size(variable) + 1
        return self._normaliser.reduced((at(beyond) - at(ONE)) * growth**-1)


def _as_monomial(value: Ratio) -> Monomial:
    """The powers of atoms whose product is the value, or () if it is no such product."""
    (scale, monomial), *more = value.monomials()
    return () if more or scale != 1 or value.below else monomial
