"""Roots, logarithms, exponentials and products: atoms keyed by the normal form of their argument."""

from __future__ import annotations

from fractions import Fraction

from flint import fmpz

from derivations.kernel import work_limits
from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.indices import Indices
from derivations.kernel.scalar.monomials import Monomial
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.side_conditions import SideConditions
from derivations.kernel.scalar.sign_sets import NEGATIVE, NONNEGATIVE, POSITIVE
from derivations.kernel.scalar.signs import Signs
from derivations.kernel.scalar.sums import Sums
from derivations.kernel.work_limits import OutOfReachError, UndefinedError, check_limit
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, mul, node, num, substitute

# The atoms among whose powers there are relations.
REDUCIBLE = frozenset({Op.SQRT, Op.EXP, Op.ORDER})


def _prime_powers(number: Fraction) -> list[tuple[int, int]]:
    """The prime factors of a rational number, each with its power."""
    check_limit(
        max(number.numerator.bit_length(), number.denominator.bit_length()), 128, "bits under a root or logarithm"
    )
    parts = (abs(number.numerator), 1), (number.denominator, -1)
    return [(int(prime), sign * int(power)) for part, sign in parts for prime, power in fmpz(part).factor()]


class Functions:
    """Finds the normal forms of roots, logarithms, exponentials, powers and products over an index."""

    def __init__(
        self, core: NormaliserCore, indices: Indices, signs: Signs, conditions: SideConditions, sums: Sums
    ) -> None:
        self._core, self._indices, self._signs, self._conditions, self._sums = core, indices, signs, conditions, sums
        self._ring, self._value = core.ring, core.value

    def reduced(self, value: Ratio) -> Ratio:
        """Return the value with (√a)² = a and exp(a) exp(b) = exp(a + b) applied."""
        if not any(atom.op in REDUCIBLE for atom in value.atoms()):
            return value
        parts = value.collect(lambda atom: atom.op in REDUCIBLE)
        if all(self._is_reduced(monomial) for monomial, _ in parts):
            return value
        return self._ring.sum(scale * self._reduced_monomial(monomial) for monomial, scale in parts)

    @staticmethod
    def _is_reduced(monomial: Monomial) -> bool:
        simple = all(power == 1 for base, power in monomial if base.op in REDUCIBLE)
        return simple and sum(base.op == Op.EXP for base, _ in monomial) <= 1

    def _reduced_monomial(self, monomial: Monomial) -> Ratio:
        result, exponent = self._ring.one, self._ring.zero
        for base, power in monomial:
            if base.op == Op.EXP:
                exponent += self._ring.number(power) * self._value(base.args[0])
            elif base.op in REDUCIBLE:
                square = base.args[0] if base.op == Op.SQRT else 1 - node(Op.DELTA, *base.args)
                result *= self._value(square) ** (power // 2) * self._ring.atom(base) ** (power % 2)
            else:
                result *= self._value(base) ** power
        return result * self.exp(exponent)

    def root(self, radicand: Ratio) -> Ratio:
        """Return the square root of a normal form. No side condition is recorded; `radicand` does that.

        Squares and factors of known sign leave the root. The rest stay under one root, which is an atom. Raises
        UndefinedError if the value is always negative, and OutOfReachError if it is never positive but may be zero.
        """
        if not radicand:
            return radicand
        scale, powers = radicand.factors()
        ring, outside = self._ring, self._ring.one
        inside = ring.number(1 if scale > 0 else -1)
        for number, power in _prime_powers(scale):
            outside *= self._core.atom(node(Op.SQRT, number)) ** power
        for prime, power in powers.items():
            factor = ring.primes[prime]
            direction = self._signs.of_prime(prime).direction
            if direction is None:
                outside *= self._core.atom(node(Op.SQRT, (factor**2).term())) ** (power // 2)
                inside *= factor ** (power % 2)
            else:
                outside *= self._root_of_nonnegative(ring.number(direction) * factor) ** power
                inside *= ring.number(direction) ** (power % 2)
        if inside.constant == -1:
            if self._signs.of_ratio(radicand) == NEGATIVE:
                raise UndefinedError("it takes the root of a negative number")
            raise OutOfReachError("it takes the root of a term that is never positive")
        if inside.constant is None:
            # Where the outside vanishes, the inside may be negative; so the atom would have no value there.
            if not self._signs.is_nonzero(outside):
                return self._core.atom(node(Op.SQRT, radicand.term()))
            outside *= self._core.atom(node(Op.SQRT, inside.term()))
        return self._core.reduced(outside)

    def _root_of_nonnegative(self, factor: Ratio) -> Ratio:
        term = factor.term()
        if term.op == Op.EXP:
            return self.exp(self._value(term.args[0] / 2))
        return self._core.atom(node(Op.SQRT, term))

    def log(self, argument: Ratio) -> Ratio:
        """Return the logarithm of the argument's absolute value, as a sum over the argument's factors.

        The caller must see that the argument is not zero: no side condition is recorded.
        """
        scale, powers = argument.factors()
        logs = [(self._core.atom(node(Op.LOG, number)), power) for number, power in _prime_powers(scale)]
        logs += [(self._log_of_prime(self._ring.primes[prime].term()), power) for prime, power in powers.items()]
        return self._ring.sum(self._ring.number(power) * log for log, power in logs)

    def _log_of_prime(self, prime: Term) -> Ratio:
        match prime:
            case Term(Op.EXP, (exponent,)):
                return self._value(exponent)
            case Term(Op.SQRT, (radicand,)):
                return self.log(self._value(radicand)) * self._ring.number(Fraction(1, 2))
            case Term(Op.POW, (base, exponent)):
                return self._value(exponent * node(Op.LOG, node(Op.ABS, base)))
            case Term(Op.PROD, (body, variable, _, _)):
                return self._sums.over(self.log(self._value(body)), variable)
        return self._core.atom(node(Op.LOG, node(Op.ABS, prime)))

    def exp(self, exponent: Ratio) -> Ratio:
        """Return the exponential of a normal form.

        exp(k log a) is a^k for a whole or half k. The exponential of what remains is one atom.
        """
        result = self._ring.one
        for monomial, scale in exponent.collect(lambda atom: atom.op == Op.LOG):
            times = scale.constant
            if len(monomial) == 1 and monomial[0][1] == 1 and times is not None and times.denominator <= 2:
                log = monomial[0][0]
                base = self._value(log.args[0])
                result *= (base if times.denominator == 1 else self.root(base)) ** times.numerator
                exponent -= scale * self._ring.atom(log)
        return result * self._core.atom(node(Op.EXP, exponent.term())) if exponent else result

    def power(self, base: Term, exponent: Term) -> Ratio:
        """Return the normal form of base^exponent, and record the side conditions that it needs."""
        times = self._value(exponent).constant
        if times is not None and times.denominator == 1:
            return self._whole_power(base, int(times))
        if times is not None and times.denominator == 2:
            return self._whole_power(node(Op.SQRT, base), times.numerator)
        if self._signs.of(exponent) == NEGATIVE:
            self._conditions.require(node(Op.NE, base, 0))
        value = self._value(base)
        if self._signs.of_ratio(value) == POSITIVE:
            return self._core.reduced(self.exp(self._value(exponent) * self.log(value)))
        self._conditions.refuse_if_sealed("a power whose base may be negative")
        return self._core.atom(value.term() ** self._value(exponent).term())

    def _whole_power(self, base: Term, times: int) -> Ratio:
        # R² and s² are squares of symbols defined as roots. They say nothing of the sign of what they stand for.
        definition = self._core.setting.definitions.get(base.data) if base.op == Op.SYM else None
        if definition and definition.body.op == Op.SQRT and times % 2 == 0:
            self._core.meaning(base.data)
            return self._whole_power(definition.at(base.args).args[0], times // 2)
        if times < 0:
            self._conditions.require(node(Op.NE, base, 0))
        return self._core.reduced(self._value(base) ** times)

    def product(self, term: Term) -> Ratio:
        """Return the normal form of an `Op.PROD` term, a product over an index.

        Raises OutOfReachError if it has a condition, or unless it either has a few factors between two numbers or runs
        from 1 to a size such as n.
        """
        body, variable, first, last, *conditions = term.args
        indices = self._indices
        first, size = indices.normal_limit(first), indices.normal_limit(last)
        if first.op == size.op == Op.NUM and size.data - first.data < work_limits.MAX_WRITTEN_OUT and not conditions:
            positions = map(num, range(int(first.data), int(size.data) + 1))
            return self._value(mul(*[substitute(body, {variable: position}) for position in positions]))
        if conditions or first is not ONE or size.free or size.op == Op.ADD:
            raise OutOfReachError("a product runs over part of the sample")
        bound = indices.new_index(size, term.free)
        factor = self._value(substitute(body, {variable: bound}))
        if not factor:
            return factor
        if self._signs.of_ratio(factor) == POSITIVE:
            return self._core.reduced(self.exp(self._sums.over(self.log(factor), bound)))
        scale, powers = factor.factors()
        result = self.power(num(scale), size)
        for prime, power in powers.items():
            part = self._ring.primes[prime].term()
            if bound not in part.free:
                result *= self.power(part, size) ** power
            elif part.op == Op.EXP:
                result *= self.exp(self._sums.over(self._value(part.args[0]), bound)) ** power
            else:
                result *= self._core.atom(node(Op.PROD, part, bound, ONE, size)) ** power
        return self._core.reduced(result)

    def radicand(self, term: Term) -> Ratio:
        """Return the normal form of `term`, which is the argument a of a square root √a.

        It records the side condition a >= 0, unless that is already shown.
        """
        if not self._signs.of(term).implies(NONNEGATIVE):
            self._conditions.require(node(Op.GE, term, 0))
        return self._value(term)
