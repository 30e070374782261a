"""Quotients of polynomials over Q, whose variables are terms called atoms."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import compress, count
from math import comb
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from flint.utils.flint_exceptions import DomainError

from derivations.kernel import work_limits
from derivations.kernel.work_limits import UndefinedError, WorkBudget, within
from derivations.terms.term import ONE, Term, add, mul, num

# Powers of atoms. A negative power may also be that of an irreducible polynomial, as a term.
Monomial: TypeAlias = tuple[tuple[Term, int], ...]


def product(monomial: Iterable[tuple[Term, int]]) -> Term:
    return mul(*[base if power == 1 else _power(base, power) for base, power in monomial])


_power = lru_cache(maxsize=1024)(Term.__pow__)


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


@dataclass(frozen=True)
class _Spelled:
    """A polynomial as a key: FLINT's own have no hash."""

    variables: int
    spelling: str
    polynomial: fmpq_mpoly = field(compare=False)


def _spelled(polynomial: fmpq_mpoly) -> _Spelled:
    return _Spelled(polynomial.context().nvars(), str(polynomial), polynomial)


@lru_cache(maxsize=4096)
def _factored(key: _Spelled) -> tuple[Fraction, tuple[tuple[_Spelled, int], ...]]:
    """Neighbouring claims have the same denominators, and to spell one is far quicker than to factor it."""
    scale, primes = key.polynomial.factor()
    return as_fraction(scale), tuple((_spelled(prime), int(power)) for prime, power in primes)


class Ring:
    """The atoms met so far, and the irreducible polynomials, each numbered as it comes."""

    def __init__(self, budget: WorkBudget | None = None) -> None:
        self.budget = budget or WorkBudget()
        self.context = fmpq_mpoly_ctx.get(("a", 24), "lex")
        self.atoms: list[Term] = []
        self.primes: list[Ratio] = []
        self._variables: dict[Term, Ratio] = {}
        self._numbers: dict[str, int] = {}
        self._constants: dict[tuple[int, int], Ratio] = {}
        self._work = 0
        self.zero, self.one = self.number(0), self.number(1)

    def number(self, value: int | Fraction) -> Ratio:
        key = value.numerator, value.denominator
        if key not in self._constants:
            self._constants[key] = Ratio(self, self.context.constant(fmpq(*key)), {})
        return self._constants[key]

    def atom(self, term: Term) -> Ratio:
        if term not in self._variables:
            position = len(self.atoms)
            within(position, work_limits.MAX_ATOMS, "distinct quantities")
            if position == self.context.nvars():
                self.context = fmpq_mpoly_ctx.get(("a", 2 * position), "lex")
            self.atoms.append(term)
            variable = self._variables[term] = Ratio(self, self.context.gen(position), {})
            variable._atoms, variable._term = [position], term
        return self._variables[term]

    def prime(self, irreducible: _Spelled) -> int:
        """Its number. FLINT gives a factor in one form: primitive, with a positive leading coefficient."""
        number = self._numbers.setdefault(irreducible.spelling, len(self.primes))
        if number == len(self.primes):
            self.primes.append(Ratio(self, irreducible.polynomial, {}))
        return number

    def times(self, left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
        """A call into FLINT cannot be interrupted, so its cost is counted first."""
        work = len(left) * len(right)
        self.spend(work)
        result = left * right
        if work > work_limits.MAX_TERMS:
            within(len(result), work_limits.MAX_TERMS, "terms")
        return result

    def spend(self, work: int) -> None:
        self._work += work
        self.budget.spend(work)
        within(self._work, work_limits.MAX_WORK, "multiplications")

    def sum(self, values: Iterable[Ratio]) -> Ratio:
        parts = [value for value in values if not value._top.is_zero()]
        if len(parts) < 2:
            return parts[0] if parts else self.zero
        # A prime can cancel only if two parts have it to its highest power.
        below: dict[int, int] = {}
        shared = set()
        for part in parts:
            for prime, power in part.below.items():
                if power > below.get(prime, 0):
                    below[prime] = power
                    shared.discard(prime)
                elif power == below[prime]:
                    shared.add(prime)
        top = parts[0]._over(below)
        for part in parts[1:]:
            top += part._over(below)
        return self.lowest(top, below, shared)

    def lowest(self, top: fmpq_mpoly, below: dict[int, int], suspects: Iterable[int]) -> Ratio:
        """The quotient in lowest terms. No prime divides the top, unless it is one of the suspects."""
        if top.is_constant():
            return self.zero if top.is_zero() else self.one if top.is_one() and not below else Ratio(self, top, below)
        for prime in suspects:
            divisor, power = self.primes[prime].top, below[prime]
            try:
                while power:
                    top, power = top / divisor, power - 1
            except DomainError:
                pass
            if power != below[prime]:
                below = {other: times for other, times in (below | {prime: power}).items() if times}
        return Ratio(self, top, below)

    def product(self, values: Iterable[Ratio]) -> Ratio:
        result = self.one
        for value in values:
            result *= value
        return result


class Ratio:
    """A polynomial over a product of powers of primes, in lowest terms. Equal values have equal parts."""

    __slots__ = ("_atoms", "_factors", "_term", "_top", "below", "ring")

    def __init__(self, ring: Ring, top: fmpq_mpoly, below: dict[int, int]) -> None:
        self.ring, self._top, self.below = ring, top, below
        self._atoms: list[int] | None = None
        self._term: Term | None = None
        self._factors: tuple[Fraction, dict[int, int]] | None = None

    @property
    def top(self) -> fmpq_mpoly:
        if self._top.context() is not self.ring.context:
            self._top = self._top.project_to_context(self.ring.context)
        return self._top

    @property
    def numerator(self) -> Ratio:
        return Ratio(self.ring, self.top, {}) if self.below else self

    @property
    def constant(self) -> Fraction | None:
        if self.below or not self._top.is_constant():
            return None
        return as_fraction(self._top.leading_coefficient()) if self else Fraction(0)

    def __bool__(self) -> bool:
        return not self._top.is_zero()

    def _over(self, below: dict[int, int]) -> fmpq_mpoly:
        top = self.top
        for prime, power in below.items():
            for _ in range(power - self.below.get(prime, 0)):
                top = self.ring.times(top, self.ring.primes[prime].top)
        return top

    def __add__(self, other: Ratio) -> Ratio:
        return self.ring.sum((self, other))

    def __neg__(self) -> Ratio:
        return Ratio(self.ring, -self.top, self.below)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        if self is self.ring.one or other is self.ring.one:
            return other if self is self.ring.one else self
        if not (self.below or other.below):
            return Ratio(self.ring, self.ring.times(self.top, other.top), {})
        # Each is in lowest terms, so a prime can cancel only against the top of a factor that it is not under.
        below = self.below.copy()
        suspects: list[int] = []
        for prime, power in other.below.items():
            below[prime] = below.get(prime, 0) + power
        for a, b in ((self, other), (other, self)):
            if a.below and not b._top.is_constant():
                suspects += a.below.keys() - b.below.keys()
        return self.ring.lowest(self.ring.times(self.top, other.top), below, suspects)

    def __pow__(self, power: int) -> Ratio:
        """A negative power is taken formally: whoever takes one must know that the base is not zero."""
        if power < 0:
            return self._inverse() ** -power
        if power <= 1:
            return self if power else self.ring.one
        top = self.top
        degree = max([int(top.total_degree()), *self.below.values()])
        within(degree * power, work_limits.MAX_DEGREE, "in a degree")
        within(power * max([0, *[c.height_bits() for c in top.coeffs()]]), work_limits.MAX_BITS, "bits in a number")
        self.ring.spend(comb(len(top) + power - 1, power) if len(top) > 1 else 1)
        result = top**power
        within(len(result), work_limits.MAX_TERMS, "terms")
        return Ratio(self.ring, result, {prime: times * power for prime, times in self.below.items()})

    def _inverse(self) -> Ratio:
        if not self:
            raise UndefinedError("it divides by a term that is always zero")
        scale, powers = self.factors()
        top = self.ring.number(1 / scale)._over(self.below)
        return Ratio(self.ring, top, {prime: power for prime, power in powers.items() if power > 0})

    def factors(self) -> tuple[Fraction, dict[int, int]]:
        """The constant, and the power of each prime, whose product this is."""
        if self._factors is None:
            within(len(self.top), work_limits.MAX_FACTORED, "terms in a denominator or under a root")
            scale, primes = _factored(_spelled(self.top))
            powers = {self.ring.prime(prime): power for prime, power in primes}
            self._factors = scale, powers | {prime: -power for prime, power in self.below.items()}
        return self._factors

    def _positions(self) -> list[int]:
        if self._atoms is None:
            self._atoms = [] if self._top.is_constant() else list(compress(count(), self._top.degrees()))
        return self._atoms

    def atoms(self) -> list[Term]:
        if not self.below:
            return list(map(self.ring.atoms.__getitem__, self._positions()))
        parts = [self, *[self.ring.primes[prime] for prime in self.below]]
        return [self.ring.atoms[at] for at in sorted({at for part in parts for at in part._positions()})]

    def collect(self, chosen: Callable[[Term], bool]) -> list[tuple[Monomial, Ratio]]:
        """This as a sum of monomials in the chosen atoms, each times a coefficient that has none of them."""
        groups, rest = self._grouped(chosen)
        return [(monomial, self.ring.lowest(part, rest, rest)) for monomial, part in groups]

    def _grouped(self, chosen: Callable[[Term], bool]) -> tuple[list[tuple[Monomial, fmpq_mpoly]], dict[int, int]]:
        """As `collect`, with the coefficients over one denominator."""
        ring = self.ring
        under: dict[Term, int] = {}
        rest = {}
        for prime, power in self.below.items():
            if any(map(chosen, ring.primes[prime].atoms())):
                under[ring.primes[prime].term()] = -power
            else:
                rest[prime] = power
        groups: list[tuple[dict[Term, int], fmpq_mpoly]] = [(under, self.top)] if self else []
        for at in self._positions():
            atom = ring.atoms[at]
            if chosen(atom):
                whole, groups, variable = groups, [], ring.atom(atom).top
                for group in whole:
                    powers, polynomial = group
                    higher, part = divmod(polynomial, variable)
                    if higher.is_zero():
                        groups.append(group)
                        continue
                    for power in count(powers.get(atom, 0)):
                        if not part.is_zero():
                            groups.append((powers | {atom: power}, part))
                        if higher.is_zero():
                            break
                        higher, part = divmod(higher, variable)
        return [(_monomial(powers), part) for powers, part in groups], rest

    def mapped(
        self, chosen: Callable[[Term], bool], image: Callable[[Monomial], Ratio], is_nonzero: Callable[[Ratio], bool]
    ) -> Ratio:
        """A linear map, such as Σ or E, given by its image of each monomial in the chosen atoms."""
        ring, images = self.ring, []
        for groups, rest in [part._grouped(chosen) for part in self._partial_fractions(chosen, is_nonzero)]:
            top = ring.sum([Ratio(ring, part, {}) * value for each, part in groups if (value := image(each))])
            images.append(top * Ratio(ring, ring.one.top, rest) if rest else top)
        return ring.sum(images)

    def _partial_fractions(self, chosen: Callable[[Term], bool], is_nonzero: Callable[[Ratio], bool]) -> list[Ratio]:
        """h/(1 - h) as -1 and 1/(1 - h), so that like parts are spelled alike."""
        moving = [prime for prime in self.below if any(map(chosen, self.ring.primes[prime].atoms()))]
        if len(moving) == 1 and len((divisor := self.ring.primes[moving[0]]).top) > 1:
            for atom in filter(chosen, divisor.atoms()):
                powers = divisor.in_powers_of(atom)
                leading = powers[max(powers)]
                if not any(map(chosen, leading.atoms())) and is_nonzero(leading):
                    parts, rest = [], self * divisor ** self.below[moving[0]]
                    for power in range(self.below[moving[0]], 0, -1):
                        rest, remainder = rest.divided(divisor, atom)
                        parts.append(remainder * divisor**-power)
                    return [*parts, rest]
        return [self]

    def has_factor(self, prime: int) -> bool:
        return prime in self.below or not self.ring.lowest(self.top, {prime: 1}, [prime]).below

    def in_powers_of(self, atom: Term) -> dict[int, Ratio]:
        """The coefficient of each power of an atom that is not in the denominator."""
        return {dict(monomial).get(atom, 0): part for monomial, part in self.collect(lambda other: other is atom)}

    def divided(self, divisor: Ratio, atom: Term) -> tuple[Ratio, Ratio]:
        """Quotient and remainder, as polynomials in the atom. The leading coefficient must not vanish."""
        powers = divisor.in_powers_of(atom)
        degree, quotient, remainder = max(powers), self.ring.zero, self
        while remainder and (highest := max(parts := remainder.in_powers_of(atom))) >= degree:
            step = parts[highest] * powers[degree] ** -1 * self.ring.atom(atom) ** (highest - degree)
            quotient, remainder = quotient + step, remainder - step * divisor
        return quotient, remainder

    def monomials(self) -> list[tuple[Fraction, Monomial]]:
        """The terms of the numerator."""
        atoms, positions = self.ring.atoms, self._positions()
        return [
            (as_fraction(scale), _monomial({atoms[at]: int(powers[at]) for at in positions}))
            for powers, scale in self._top.terms()
        ]

    def term(self) -> Term:
        """A term with this value; within one ring, equal values give one term."""
        if self._term is None:
            top = add(*[product(m) if c == 1 else mul(num(c), *[product(m)][: len(m)]) for c, m in self.monomials()])
            below = product((self.ring.primes[prime].term(), power) for prime, power in sorted(self.below.items()))
            self._term = top if below is ONE else top / below
        return self._term


def _monomial(powers: dict[Term, int]) -> Monomial:
    pairs = [pair for pair in powers.items() if pair[1]]
    return tuple(sorted(pairs, key=lambda pair: pair[0].key) if len(pairs) > 1 else pairs)
