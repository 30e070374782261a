"""Quotients of polynomials over Q, whose variables are terms called atoms."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import comb

from flint import fmpq_mpoly, fmpq_mpoly_ctx
from flint.utils.flint_exceptions import DomainError

from derivations.kernel import work_limits
from derivations.kernel.scalar import polynomials
from derivations.kernel.scalar.monomials import Monomial, multiple, product, sorted_monomial
from derivations.kernel.scalar.polynomials import Polynomial
from derivations.kernel.work_limits import UndefinedError, WorkBudget, check_limit
from derivations.terms.term import Term, add

# A ring starts with this many variables, and doubles them as needed.
_FIRST_CONTEXT = fmpq_mpoly_ctx.get(("a", 24), "lex")


class Ring:
    """The exact arithmetic of quotients of polynomials (`Ratio`), with a bound on the work.

    It numbers the terms that serve as variables ("atoms") and the irreducible polynomials ("primes") as it meets them.
    """

    def __init__(self, budget: WorkBudget | None = None) -> None:
        self.budget = budget or WorkBudget()
        self.context = _FIRST_CONTEXT
        self.atoms: list[Term] = []
        self.primes: list[Ratio] = []
        self._variables: dict[Term, Ratio] = {}
        self._numbers: dict[str, int] = {}
        self._constants: dict[tuple[int, int], Ratio] = {}
        self._work = 0
        self.zero, self.one = self.number(0), self.number(1)

    def number(self, value: int | Fraction) -> Ratio:
        """Return a rational number as a Ratio."""
        key = value.numerator, value.denominator
        if key not in self._constants:
            self._constants[key] = self._whole(polynomials.constant(self.context, *key))
        return self._constants[key]

    def atom(self, term: Term) -> Ratio:
        """Return the polynomial variable that stands for a term, such as n or Σx². A new term gets a new variable."""
        if term not in self._variables:
            position = len(self.atoms)
            check_limit(position, work_limits.MAX_ATOMS, "distinct quantities")
            if position == self.context.nvars():
                self.context = fmpq_mpoly_ctx.get(("a", 2 * position), "lex")
            self.atoms.append(term)
            variable = self._variables[term] = self._whole(polynomials.variable(self.context, position))
            variable._term = term
        return self._variables[term]

    def prime(self, irreducible: Polynomial) -> int:
        """Return the position of an irreducible polynomial in `primes`, adding it if it is new.

        FLINT gives a factor in one form: primitive, with a positive leading coefficient.
        """
        number = self._numbers.setdefault(irreducible.spelling, len(self.primes))
        if number == len(self.primes):
            self.primes.append(self._whole(irreducible))
        return number

    def _whole(self, polynomial: Polynomial) -> Ratio:
        """The polynomial as a Ratio, with no denominator."""
        value = Ratio(self, polynomial.flint, {})
        value._known = polynomial
        return value

    def times(self, left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
        """Return the product of two FLINT polynomials, after charging the work to the budget.

        The work is the product of their numbers of terms. Raises BudgetSpentError if the budget runs out, and
        OutOfReachError if the total work or the result is too large.
        """
        work = len(left) * len(right)
        self.spend(work)
        result = left * right
        if work > work_limits.MAX_TERMS:
            check_limit(len(result), work_limits.MAX_TERMS, "terms")
        return result

    def spend(self, work: int) -> None:
        """Charge this many monomial multiplications to the budget.

        Raises OutOfReachError or BudgetSpentError if too many.
        """
        self._work += work
        self.budget.spend(work)
        check_limit(self._work, work_limits.MAX_WORK, "multiplications")

    def sum(self, values: Iterable[Ratio]) -> Ratio:
        """Return the sum of the values, in lowest terms."""
        parts = [value for value in values if value._top]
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
        """Return the fraction with the numerator `top` and the denominator `below`, with common factors cancelled.

        The denominator is given factored: `below` maps each irreducible factor's position in `primes` to its power.
        Only the factors whose positions are in `suspects` are tried for cancelling, so the caller must list all that
        may divide `top`.
        """
        if top.is_constant():
            if top.is_zero():
                return self.zero
            return self.one if top.is_one() and not below else Ratio(self, top, below)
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
        """Return the product of the values, in lowest terms."""
        result = self.one
        for value in values:
            result *= value
        return result


class Ratio:
    """A quotient of polynomials with rational coefficients, in lowest terms: the normal form of a scalar.

    Its variables, called atoms, are terms such as n or Σx². `below` maps the number of each irreducible factor of the
    denominator to its power. Equal values have equal parts. It is false just if it is zero.
    """

    __slots__ = ("_factors", "_known", "_term", "_top", "below", "ring")

    def __init__(self, ring: Ring, top: fmpq_mpoly, below: dict[int, int]) -> None:
        self.ring, self._top, self.below = ring, top, below
        self._known: Polynomial | None = None
        self._term: Term | None = None
        self._factors: tuple[Fraction, dict[int, int]] | None = None

    @property
    def top(self) -> fmpq_mpoly:
        """The numerator, as a FLINT polynomial in all the ring's variables."""
        if self._top.context() is not self.ring.context:
            self._known = polynomials.widened(self._polynomial(), self.ring.context)
            self._top = self._known.flint
        return self._top

    def _polynomial(self) -> Polynomial:
        """The numerator, with what is known of it."""
        if self._known is None:
            self._known = polynomials.polynomial_of(self._top)
        return self._known

    @property
    def numerator(self) -> Ratio:
        """The numerator, as a Ratio."""
        return Ratio(self.ring, self.top, {}) if self.below else self

    @property
    def constant(self) -> Fraction | None:
        """The value as a rational number, or None if it has a variable in it."""
        if self.below or not self._top.is_constant():
            return None
        return self._polynomial().terms[0][0] if self else Fraction(0)

    def __bool__(self) -> bool:
        return bool(self._top)

    def _over(self, below: dict[int, int]) -> fmpq_mpoly:
        """The numerator of this value when it is written over a multiple of its denominator."""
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
        """Return a whole power. For a negative one, the caller must know that this value is not zero."""
        if power < 0:
            return self._inverse() ** -power
        if power <= 1:
            return self if power else self.ring.one
        top = self.top
        degree = max([int(top.total_degree()), *self.below.values()])
        check_limit(degree * power, work_limits.MAX_DEGREE, "in a degree")
        check_limit(
            power * max([0, *[c.height_bits() for c in top.coeffs()]]), work_limits.MAX_BITS, "bits in a number"
        )
        self.ring.spend(comb(len(top) + power - 1, power) if len(top) > 1 else 1)
        result = top**power
        check_limit(len(result), work_limits.MAX_TERMS, "terms")
        return Ratio(self.ring, result, {prime: times * power for prime, times in self.below.items()})

    def _inverse(self) -> Ratio:
        if not self:
            raise UndefinedError("it divides by a term that is always zero")
        scale, powers = self.factors()
        top = self.ring.number(1 / scale)._over(self.below)
        return Ratio(self.ring, top, {prime: power for prime, power in powers.items() if power > 0})

    def factors(self) -> tuple[Fraction, dict[int, int]]:
        """Return the constant factor, and the power of each irreducible factor by its position in `ring.primes`.

        The factors of the denominator have negative powers. Raises OutOfReachError if the numerator has too many terms.
        """
        if self._factors is None:
            check_limit(len(self.top), work_limits.MAX_FACTORED, "terms in a denominator or under a root")
            scale, primes = self._polynomial().factors
            powers = {self.ring.prime(prime): power for prime, power in primes}
            self._factors = scale, powers | {prime: -power for prime, power in self.below.items()}
        return self._factors

    def _atoms_above(self) -> tuple[Term, ...]:
        """The atoms in the numerator, in the order that the ring met them."""
        return tuple(map(self.ring.atoms.__getitem__, self._polynomial().variables))

    def degrees(self) -> dict[Term, int]:
        """Return the highest power to which each atom, or variable, occurs in the numerator."""
        degrees = self._top.degrees()
        return {self.ring.atoms[at]: int(degrees[at]) for at in self._polynomial().variables}

    def atoms(self) -> list[Term]:
        """Return the terms that are variables of the numerator or denominator, in the order the ring met them."""
        if not self.below:
            return list(self._atoms_above())
        parts = [self, *[self.ring.primes[prime] for prime in self.below]]
        return [self.ring.atoms[at] for at in sorted({at for part in parts for at in part._polynomial().variables})]

    def collect(self, chosen: Callable[[Term], bool]) -> list[tuple[Monomial, Ratio]]:
        """Group the value by the variables that `chosen` picks; return pairs of a monomial in them and its coefficient.

        With x chosen, ax² + bx² + c gives x² with a + b, and the empty monomial with c. A factor of the denominator
        that has a chosen variable goes into each monomial, with a negative power. Zero gives [].
        """
        groups, rest = self._grouped(chosen)
        return [(monomial, self.ring.lowest(part.top, rest, rest)) for monomial, part in groups]

    def _grouped(self, chosen: Callable[[Term], bool]) -> tuple[list[tuple[Monomial, Ratio]], dict[int, int]]:
        """As `collect`, with the coefficients over one denominator."""
        ring = self.ring
        under: dict[Term, int] = {}
        rest = {}
        for prime, power in self.below.items():
            if any(map(chosen, ring.primes[prime].atoms())):
                under[ring.primes[prime].term()] = -power
            else:
                rest[prime] = power
        polynomial = self._polynomial()
        numbers = tuple([at for at in polynomial.variables if chosen(ring.atoms[at])])
        groups = []
        for powers, part in polynomials.grouped(polynomial, numbers):
            monomial = under.copy()
            for at, power in zip(numbers, powers, strict=True):
                monomial[ring.atoms[at]] = under.get(ring.atoms[at], 0) + power
            groups.append((sorted_monomial(monomial), ring._whole(part)))
        return groups, rest

    def map_linearly(
        self, chosen: Callable[[Term], bool], image: Callable[[Monomial], Ratio], is_nonzero: Callable[[Ratio], bool]
    ) -> Ratio:
        """Apply a linear operator, such as Σ or E, to the value term by term, and return the result.

        `chosen` is True for the variables on which the operator acts; the others are constants that factor out. `image`
        returns the operator's value on one monomial in the chosen variables. So with x chosen, ax² + b gives a ×
        image(x²) + b × image(1). A denominator with a chosen variable is first split into partial fractions, if
        `is_nonzero` shows its leading coefficient not to be zero.
        """
        ring, images = self.ring, []
        for groups, rest in [part._grouped(chosen) for part in self._partial_fractions(chosen, is_nonzero)]:
            top = ring.sum([part * value for each, part in groups if (value := image(each))])
            images.append(top * Ratio(ring, ring.one.top, rest) if rest else top)
        return ring.sum(images)

    def _partial_fractions(self, chosen: Callable[[Term], bool], is_nonzero: Callable[[Ratio], bool]) -> list[Ratio]:
        """Split the value into parts, h/(1 - h) into -1 and 1/(1 - h), so that like parts are spelled alike."""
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
        """True if the irreducible polynomial `ring.primes[prime]` divides the numerator or the denominator."""
        return prime in self.below or not self.ring.lowest(self.top, {prime: 1}, [prime]).below

    def in_powers_of(self, atom: Term) -> dict[int, Ratio]:
        """Return the value as a polynomial in the variable `atom`: each exponent with its coefficient.

        The variable must not be in the denominator.
        """
        return {dict(monomial).get(atom, 0): part for monomial, part in self.collect(lambda other: other is atom)}

    def divided(self, divisor: Ratio, atom: Term) -> tuple[Ratio, Ratio]:
        """Return the quotient and remainder of long division by `divisor`, as polynomials in the variable `atom`.

        The caller must know that the divisor's leading coefficient is not zero.
        """
        powers = divisor.in_powers_of(atom)
        degree, quotient, remainder = max(powers), self.ring.zero, self
        while remainder and (highest := max(parts := remainder.in_powers_of(atom))) >= degree:
            step = parts[highest] * powers[degree] ** -1 * self.ring.atom(atom) ** (highest - degree)
            quotient, remainder = quotient + step, remainder - step * divisor
        return quotient, remainder

    def monomials(self) -> list[tuple[Fraction, Monomial]]:
        """Return the terms of the numerator, each as its coefficient and its monomial."""
        return _monomials(self._polynomial(), self._atoms_above())

    def term(self) -> Term:
        """Return a term with this value. Within one ring, equal values give the same term."""
        if self._term is None:
            top = _as_term(self._polynomial(), self._atoms_above())
            below = [(self.ring.primes[prime].term(), power) for prime, power in sorted(self.below.items())]
            self._term = top / product(below) if below else top
        return self._term


def _monomials(polynomial: Polynomial, atoms: tuple[Term, ...]) -> list[tuple[Fraction, Monomial]]:
    """The coefficient and monomial of each of a polynomial's terms. `atoms` are what its variables stand for."""
    return [(scale, sorted_monomial(dict(zip(atoms, powers, strict=True)))) for scale, powers in polynomial.terms]


@polynomials.remembered
def _as_term(polynomial: Polynomial, atoms: tuple[Term, ...]) -> Term:
    """The polynomial written as a term. `atoms` are what its variables stand for."""
    return add(*[multiple(scale, monomial) for scale, monomial in _monomials(polynomial, atoms)])
