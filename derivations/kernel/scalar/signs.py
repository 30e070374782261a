"""The signs that a term can take, as far as its form and the constraints show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import product as cartesian_product

from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.indices import Indices, is_about_indices, is_plain_size
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.rules import first_answer
from derivations.kernel.scalar.sign_sets import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    STATED_SIGN,
    SignSet,
    sign_set,
)
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, Term, mean, sorted_by_key, substitute, total


def instance(relation: Term, positions: Iterable[Term]) -> Term:
    """Return the left side minus the right side of a constraint, at particular subscripts.

    For x_i > c and the position 3, it is x_3 - c. `positions` has one subscript for each free index of the relation, in
    the indices' alphabetical order. For a relation between bare indices, such as i != j, it must be empty, and nothing
    is replaced.
    """
    variables = [] if is_about_indices(relation) else sorted_by_key(relation.free)
    return substitute(relation.args[0] - relation.args[1], dict(zip(variables, positions, strict=True)))


class Signs:
    """Finds the signs that a term can take. An answer may allow too many signs, but never too few."""

    def __init__(self, core: NormaliserCore, indices: Indices) -> None:
        self._core, self._indices = core, indices
        self._ring, self._value, self._rules = core.ring, core.value, core.rules
        self._asking: set[int] = set()
        self._known: dict[int, tuple[int, SignSet]] = {}
        # The primes that the claim's side conditions say are not zero, in order.
        self.nonzero_primes: dict[int, None] = {}

    def forget(self) -> None:
        """Drop the signs found so far, because a side condition that they may have used is withdrawn."""
        self._known.clear()

    @property
    def _learned(self) -> int:
        """A count that grows whenever there is more from which to tell a sign."""
        return len(self.nonzero_primes) + len(self._core.spreads)

    def is_required_nonzero(self, prime: int) -> bool:
        """True if the claim is defined only where the irreducible polynomial `ring.primes[prime]` is not zero.

        That is so of a factor of a denominator. A denominator under a sum is not zero at any index.
        """
        if prime in self.nonzero_primes or not self.nonzero_primes:
            return prime in self.nonzero_primes
        moving = [atom for atom in self._ring.primes[prime].atoms() if atom.free]
        if not moving or any(atom.op != Op.SYM for atom in moving):
            return False
        if len((term := self._ring.primes[prime].term()).free) != 1:
            return False
        (variable,) = term.free
        general = self._value(substitute(term, {variable: self._indices.new_index(self._indices.size(variable), ())}))
        return all(other in self.nonzero_primes for other in general.factors()[1])

    def of(self, term: Term) -> SignSet:
        """Return the possible signs of a term, from its written form and from the factors of its normal form."""
        self._core.step()
        if (sign := first_answer(self._rules.sign_hooks, term)) is not None:
            return sign
        sign = self.by_form(term)
        if sign in (NULL, POSITIVE, NEGATIVE):
            return sign
        value = self._value(term)
        if sign.direction is None:
            return sign & self.of_ratio(value)
        return sign & NONZERO if self.is_nonzero(value) else sign

    def _of_product(self, factors: Sequence[Term]) -> SignSet:
        if any(factor.op == Op.GIVEN and self.of(factor) == NULL for factor in factors):
            return NULL
        if (sign := first_answer(self._rules.product_sign_hooks, factors)) is not None:
            return sign
        # One factor that is zero settles it, and the likeliest is one that cites a constraint.
        sign = POSITIVE
        for factor in sorted(factors, key=lambda factor: Op.GIVEN not in factor.ops):
            if (sign := sign * self.of(factor)) == NULL:
                break
        return sign

    def by_form(self, term: Term) -> SignSet:
        """Return the possible signs of a term from its operator and the signs of its arguments."""
        match term:
            case Term(Op.SYM, args, name):
                if definition := self._core.setting.definitions.get(name):
                    return self.of(definition.at(args))
                if name in self._core.setting.positive or self._indices.is_size(term):
                    return POSITIVE
                if not args and self._indices.bounds.is_positive(term):
                    return POSITIVE
            case Term(Op.NUM, _, number):
                return sign_set((number.numerator > 0) - (number.numerator < 0))
            case Term(Op.PI | Op.EXP | Op.INDEX):
                return POSITIVE
            case Term(Op.SQRT | Op.ABS, (argument,)):
                return NONNEGATIVE & NONZERO if self.is_nonzero(self._value(argument)) else NONNEGATIVE
            case Term(Op.DELTA):
                return NONNEGATIVE
            case Term(Op.GIVEN, _, number):
                return STATED_SIGN[self._core.constraint(number).op]
            case Term(Op.NAMED, (body,)):
                return self.of(body)
            case Term(Op.NEG, (body,)):
                return NEGATIVE * self.of(body)
            case Term(Op.ADD, (Term(Op.SQRT, (Term(Op.ADD, (square, excess)),)), Term(Op.NEG, (a,)))) if square is a**2:
                return NONNEGATIVE if self.of(excess).implies(NONNEGATIVE) else ANY  # √(a² + excess) ≥ |a| ≥ a
            case Term(Op.ADD, args):
                return reduce(SignSet.__add__, map(self.of, args))
            case Term(Op.MUL, args):
                return self._of_product(args)
            case Term(Op.DIV, (top, bottom)):
                return self.of(top) * self.of(bottom) ** -1
            case Term(Op.POW, (base, Term(Op.NUM, _, power))) if power.denominator == 1:
                if power % 2:
                    return self.of(base) ** int(power)
                return (NONZERO if self.is_nonzero(self._value(base)) else ANY) ** int(power)
            case Term(Op.SUM, (body, variable, first, last)) if first is ONE and is_plain_size(last):
                return self.of_sum(body, variable, last)
            case Term(Op.MEAN, (body, variable, size)):
                return self.of_sum(body, variable, size)
        rule = self._rules.sign.get(term.op)
        return rule(term) if rule else ANY

    def of_sum(self, body: Term, variable: Term, size: Term) -> SignSet:
        """Return the possible signs of the sum of the body as the variable runs over 1..size."""
        taken = (body.free - {variable}) | size.free
        size = self._indices.normal_position(size)
        if size.op == Op.NUM and size.data < 1:
            return NULL
        sign = self.of(substitute(body, {variable: self._indices.new_index(size, taken)}))
        return sign + sign

    def is_nonzero(self, value: Ratio) -> bool:
        """True if the value is shown to be nonzero wherever the claim is defined."""
        if not value:
            return False
        primes = [prime for prime, power in value.factors()[1].items() if power > 0]
        return all(self.is_required_nonzero(prime) or self.of_prime(prime).implies(NONZERO) for prime in primes)

    def of_ratio(self, value: Ratio) -> SignSet:
        """Return the possible signs of a normal form, from those of its irreducible factors."""
        if not value:
            return NULL
        scale, powers = value.factors()
        signs = [self.of_prime(prime) ** power for prime, power in powers.items()]
        return reduce(SignSet.__mul__, [POSITIVE if scale > 0 else NEGATIVE, *signs])

    def of_prime(self, prime: int) -> SignSet:
        """Return the possible signs of the irreducible polynomial `ring.primes[prime]`.

        They are found from the signs of its terms, from the inequality constraints, and from sums of squares of which
        it is a factor. Zero is left out if the claim divides by it. Any constraint that is relied on is recorded as
        used.
        """
        # What was not found is looked for again only when there is more to go on.
        learned, sign = self._known.get(prime, (-1, ANY))
        if sign.direction is None and learned != self._learned and prime not in self._asking:
            self._asking.add(prime)
            try:
                sign = self._by_terms(self._ring.primes[prime]) & self._by_constraints(prime)
                if sign.direction is None:
                    sign &= self._by_squares(prime)
            finally:
                self._asking.remove(prime)
            self._known[prime] = self._learned, sign
        return sign & NONZERO if self.is_required_nonzero(prime) else sign

    def _by_terms(self, polynomial: Ratio) -> SignSet:
        """Add up the signs of the terms, once each size is written as its least value plus an excess."""
        if len(polynomial.top) == 1:  # A prime with one term is an atom.
            return self.by_form(polynomial.term())
        odd = (atom for atom, degree in polynomial.degrees().items() if degree % 2 and atom not in self._indices.sizes)
        if any(atom.op == Op.SYM and self.of_ratio(self._ring.atom(atom)) == ANY for atom in odd):
            return ANY
        sizes = [atom for atom in polynomial.atoms() if atom in self._indices.sizes]
        for size in sizes:
            shifted = self._ring.atom(size) + self._ring.number(self._indices.least_value(size))
            polynomial = self._ring.sum(part * shifted**k for k, part in polynomial.in_powers_of(size).items())
        sign = NULL
        for scale, monomial in polynomial.monomials():
            signs = [(NONNEGATIVE if a in sizes else self.of_ratio(self._ring.atom(a))) ** k for a, k in monomial]
            sign += reduce(SignSet.__mul__, [POSITIVE if scale > 0 else NEGATIVE, *signs])
            if sign == ANY:
                break
        return sign

    def _implied(self, prime: int, value: Ratio, sign: SignSet) -> SignSet:
        """The signs that are left to one prime factor of a value, given the signs of the value."""
        if not value or (powers := value.factors()[1]).get(prime, 0) == 0:
            return ANY
        others = self.of_ratio(value * self._ring.primes[prime] ** -powers[prime])
        return sign_set(*[s for s in (-1, 0, 1) if (sign_set(s) ** powers[prime] * others).possible & sign.possible])

    def _by_constraints(self, prime: int) -> SignSet:
        """The signs that the inequality constraints leave to a prime. It cites those that it uses."""
        found = ANY
        for fact, difference, stated in self._instances(self._ring.primes[prime]):
            if (implied := self._implied(prime, self._value(difference), stated)) != ANY:
                self._core.cite(fact)
                found &= implied
        return found

    def _instances(self, polynomial: Ratio) -> Iterator[tuple[Assumption, Term, SignSet]]:
        """Each inequality constraint, with its left - right at the polynomial's indices and the sign that it states."""
        positions = sorted_by_key(
            {position for atom in polynomial.atoms() if atom.op == Op.SYM for position in atom.args}
        )
        for fact in self._core.setting.assumptions:
            relation = fact.value
            if fact.kind == "constraint" and relation and relation.op != Op.EQ and not is_about_indices(relation):
                for chosen in cartesian_product(positions, repeat=len(relation.free)):
                    if self._core.is_number(difference := instance(relation, chosen)):
                        yield fact, difference, STATED_SIGN[relation.op]

    def _by_squares(self, prime: int) -> SignSet:
        """The sign of a prime that is a factor of a sum of squares, as nΣx² - (Σx)² is of Σ(x - x̄)²."""
        atoms = self._ring.primes[prime].atoms()
        scatters = [
            total((body - mean(body, variable, size)) ** 2, variable, size)
            for body, variable, _, size in [atom.args for atom in atoms if atom.op == Op.SUM]
            if body.op == Op.SYM and body.args == (variable,)
        ]
        for spread in [*self._core.spreads, *scatters]:
            value = self._value(spread)
            if value and value.has_factor(prime):
                implied = self._implied(prime, value, self.by_form(spread))
                if implied.direction is not None:
                    return implied
        return ANY
