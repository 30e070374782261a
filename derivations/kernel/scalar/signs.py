"""The signs that a term can take, as far as its form and the constraints show."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import product as combinations
from typing import TYPE_CHECKING

from derivations.kernel.indices import is_about_indices
from derivations.kernel.scalar.ratio import Ratio
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, ZERO, Term, by_key, mean, node, substitute, total, untransposed

if TYPE_CHECKING:
    from derivations.kernel.normaliser import Normaliser


@dataclass(frozen=True, eq=False)
class Sign:
    """A set of possible signs, each -1, 0 or 1. There are just eight, each one object."""

    possible: frozenset[int]

    def __mul__(self, other: Sign) -> Sign:
        return _sign(*[a * b for a in self.possible for b in other.possible])

    def __add__(self, other: Sign) -> Sign:
        pairs = [(a, b) for a in self.possible for b in other.possible]
        return ANY if any(a * b < 0 for a, b in pairs) else _sign(*[a or b for a, b in pairs])

    def __and__(self, other: Sign) -> Sign:
        return _the_sign(self.possible & other.possible)

    def __pow__(self, power: int) -> Sign:
        return _sign(*[a ** abs(power) for a in self.possible if a or power >= 0])

    def within(self, other: Sign) -> bool:
        return self.possible <= other.possible

    @cached_property
    def direction(self) -> int | None:
        return 1 if self.within(NONNEGATIVE) else -1 if self.within(NONPOSITIVE) else None


_the_sign = cache(Sign)


def _sign(*possible: int) -> Sign:
    return _the_sign(frozenset(possible))


ANY, NULL, NONZERO = _sign(-1, 0, 1), _sign(0), _sign(-1, 1)
POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE = _sign(1), _sign(-1), _sign(0, 1), _sign(-1, 0)
# The sign of left - right that each relation states.
STATED = {Op.EQ: NULL, Op.NE: NONZERO, Op.GT: POSITIVE, Op.GE: NONNEGATIVE, Op.LT: NEGATIVE, Op.LE: NONPOSITIVE}


# The operations whose rules of sign hold for matrices as for numbers.
_LINEAR = frozenset({"given", "named", "neg", "add", "mul", "div", "sum", "mean", "E", "Var"})


def _fold(operation: Callable[[Sign, Sign], Sign], signs: Iterable[Sign]) -> Sign:
    return reduce(operation, signs)


def instance(relation: Term, positions: Iterable[Term]) -> Term:
    """left - right of a constraint, with these positions for its indices in alphabetical order."""
    variables = [] if is_about_indices(relation) else by_key(relation.free)
    return substitute(relation.args[0] - relation.args[1], dict(zip(variables, positions, strict=True)))


def gram(form: Term, weight: Term, vectors: Sequence[Term]) -> Term:
    """The determinant of the inner products Σ w a b, or E[w a b], of these vectors. `form` is such a sum or mean."""
    entries = [form.with_args([Term(Op.MUL, (weight, a, b)), *form.args[1:]]) for a in vectors for b in vectors]
    return node(Op.DET, node(Op.MATRIX, *entries, data=len(vectors)))


class Signs:
    def __init__(self, normaliser: Normaliser) -> None:
        self._normaliser = normaliser
        self._ring, self._indices, self._value = normaliser.ring, normaliser.indices, normaliser.value
        self._asking: set[int] = set()
        self._known: dict[int, tuple[int, Sign]] = {}
        # Sums and variances met so far: those that are sums of squares show the signs of their factors.
        self.spreads: list[Term] = []

    def forget(self, kept: int) -> None:
        """Drop all that was learned, and all but the first spreads."""
        self._known.clear()
        del self.spreads[kept:]

    def of(self, term: Term) -> Sign:
        """From the term's form, and failing that from the factors of its normal form."""
        self._normaliser.step()
        if not self._normaliser.matrices.is_number(term):
            return self._of_matrix(term)
        sign = self._by_form(term)
        if sign in (NULL, POSITIVE, NEGATIVE):
            return sign
        value = self._value(term)
        if sign.direction is None:
            return sign & self.of_ratio(value)
        return sign & NONZERO if self.is_nonzero(value) else sign

    def _of_matrix(self, term: Term) -> Sign:
        """For a matrix, the signs are those of its quadratic form: not negative is positive semidefinite."""
        sign = self._by_form(term) if term.op in _LINEAR else ANY
        if sign.direction is not None:
            return sign
        parts = self._normaliser.matrices.value(term).parts
        return _fold(Sign.__add__, [NULL, *[self.of_ratio(part) * self._of_word(word) for word, part in parts.items()]])

    def _of_word(self, word: tuple[Term, ...]) -> Sign:
        """W'AW is not negative if A is not."""
        half = len(word) // 2
        if self._normaliser.matrices.words.flipped(word[:half]) != word[len(word) - half :]:
            return ANY
        sign = self._of_letter(word[half]) if len(word) % 2 else POSITIVE
        return sign * NONNEGATIVE if half else sign

    def _of_letter(self, letter: Term) -> Sign:
        match letter:
            case Term(Op.POW, (inverted, _)):
                return {1: POSITIVE, -1: NEGATIVE, None: ANY}[self.of(inverted).direction]
            case Term(Op.DIAG, (body, variable, size)):
                return self._of_summand(letter, body, variable, size)
            case Term(Op.SQRT):
                return NONNEGATIVE
            case Term(Op.E | Op.SUM):
                return self._by_form(letter)
        for fact in self._normaliser.setting.assumptions:
            if (
                fact.kind == "constraint"
                and fact.value
                and fact.value.args == (letter, ZERO)
                and fact.value.op != Op.NE
            ):
                self._normaliser.cite(fact)
                return STATED[fact.value.op]
        return ANY

    def _of_product(self, factors: Sequence[Term]) -> Sign:
        if any(factor.op == Op.GIVEN and self.of(factor) == NULL for factor in factors):
            return NULL
        if len(factors) in (2, 3) and factors[0] is node(Op.TRANSPOSE, factors[-1]):
            return NONNEGATIVE * (self.of(factors[1]) if len(factors) == 3 else POSITIVE)
        if sum(not self._normaliser.matrices.is_number(factor) for factor in factors) > 1:
            return ANY
        # One factor that is zero settles it, and the likeliest is one that cites a constraint.
        sign = POSITIVE
        for factor in sorted(factors, key=lambda factor: Op.GIVEN not in factor.ops):
            if (sign := sign * self.of(factor)) == NULL:
                break
        return sign

    def _of_trace(self, body: Term) -> Sign:
        word, words = body.args if body.op == Op.MUL else (body,), self._normaliser.matrices.words
        if not all(untransposed(letter) in words.shapes for letter in word):
            return self.of(body)
        return _fold(Sign.__and__, [self._of_word(word[k:] + word[:k]) for k in range(len(word))])

    def _by_form(self, term: Term) -> Sign:
        match term:
            case Term(Op.NUM, _, number):
                return _sign((number > 0) - (number < 0))
            case Term(Op.PI | Op.EXP | Op.INDEX):
                return POSITIVE
            case Term(Op.SQRT | Op.ABS, (argument,)):
                return NONNEGATIVE & NONZERO if self.is_nonzero(self._value(argument)) else NONNEGATIVE
            case Term(Op.VAR | Op.DELTA):
                return NONNEGATIVE
            case Term(Op.GIVEN, _, number):
                return STATED[self._normaliser.constraint(number).op]
            case Term(Op.NAMED | Op.E, (body, *_)):
                return self.of(body)
            case Term(Op.NEG, (body,)):
                return NEGATIVE * self.of(body)
            case Term(Op.ADD, (Term(Op.SQRT, (Term(Op.ADD, (square, excess)),)), Term(Op.NEG, (a,)))) if square is a**2:
                return NONNEGATIVE if self.of(excess).within(NONNEGATIVE) else ANY  # √(a² + excess) ≥ |a| ≥ a
            case Term(Op.DET, (Term(Op.MATRIX, entries, width),)):
                return self._of_gram(term, entries[:width])
            case Term(Op.ADD, args):
                return _fold(Sign.__add__, map(self.of, args))
            case Term(Op.MUL, args):
                return self._of_product(args)
            case Term(Op.TRACE, (body,)):
                return self._of_trace(body)
            case Term(Op.DIV, (top, bottom)):
                return self.of(top) * self.of(bottom) ** -1
            case Term(Op.POW, (base, Term(Op.NUM, _, power))) if power.denominator == 1:
                return (self.of(base) if power % 2 else NONZERO if self.is_nonzero(self._value(base)) else ANY) ** int(
                    power
                )
            case Term(Op.SUM, (body, variable, first, last)) if first is ONE and not last.free and last.op != Op.ADD:
                return self._of_summand(term, body, variable, last)
            case Term(Op.MEAN, (body, variable, size)):
                return self._of_summand(term, body, variable, size)
            case Term(Op.SYM, args, name):
                if definition := self._normaliser.setting.definitions.get(name):
                    return self.of(definition.at(args))
                if name in self._normaliser.setting.positive or term in self._indices.sizes:
                    return POSITIVE
        return ANY

    def _of_gram(self, term: Term, row: Sequence[Term]) -> Sign:
        """The Cauchy–Schwarz inequality, for any number of vectors: a Gram determinant is not negative."""
        if any(
            entry.op not in (Op.SUM, Op.E) or entry.args[0].op != Op.MUL or len(entry.args[0].args) != 3
            for entry in row
        ):
            return ANY
        form, weight = row[0], row[0].args[0].args[0]
        if term is not gram(form, weight, [entry.args[0].args[2] for entry in row]):
            return ANY
        return NONNEGATIVE if self._by_form(form.with_args([weight, *form.args[1:]])).within(NONNEGATIVE) else ANY

    def _of_summand(self, term: Term, body: Term, variable: Term, size: Term) -> Sign:
        size = self._indices.position(size)
        if size.op == Op.NUM and size.data < 1:
            return NULL
        sign = self.of(substitute(body, {variable: self._indices.bound(size, term.free)}))
        return sign + sign

    def is_nonzero(self, value: Ratio) -> bool:
        if not value:
            return False
        primes = [prime for prime, power in value.factors()[1].items() if power > 0]
        return all(self._normaliser.divides_by(prime) or self.of_prime(prime).within(NONZERO) for prime in primes)

    def of_ratio(self, value: Ratio) -> Sign:
        if not value:
            return NULL
        scale, powers = value.factors()
        signs = [self.of_prime(prime) ** power for prime, power in powers.items()]
        return _fold(Sign.__mul__, [POSITIVE if scale > 0 else NEGATIVE, *signs])

    def of_prime(self, prime: int) -> Sign:
        # What was not found is looked for again only when there is more to go on.
        learned, sign = self._known.get(prime, (-1, ANY))
        if sign.direction is None and learned != self._normaliser.learned and prime not in self._asking:
            self._asking.add(prime)
            try:
                sign = self._by_terms(self._ring.primes[prime]) & self._by_constraints(prime)
                if sign.direction is None:
                    sign &= self._by_squares(prime)
            finally:
                self._asking.remove(prime)
            self._known[prime] = self._normaliser.learned, sign
        return sign & NONZERO if self._normaliser.divides_by(prime) else sign

    def _by_terms(self, polynomial: Ratio) -> Sign:
        """Add up the signs of the terms, once each size is written as its least value plus an excess."""
        term = polynomial.term()
        if term in self._ring.atoms:
            return self._by_form(term)
        sizes = [atom for atom in polynomial.atoms() if atom in self._indices.sizes]
        for size in sizes:
            shifted = self._ring.atom(size) + self._ring.number(self._indices.least(size))
            polynomial = self._ring.sum(part * shifted**k for k, part in polynomial.in_powers_of(size).items())
        sign = NULL
        for scale, monomial in polynomial.monomials():
            signs = [(NONNEGATIVE if a in sizes else self.of_ratio(self._ring.atom(a))) ** k for a, k in monomial]
            sign += _fold(Sign.__mul__, [POSITIVE if scale > 0 else NEGATIVE, *signs])
            if sign == ANY:
                break
        return sign

    def _implied(self, prime: int, value: Ratio, sign: Sign) -> Sign:
        """What the sign of a product shows of one factor, if the others cannot vanish."""
        if not value or (powers := value.factors()[1]).get(prime, 0) == 0:
            return ANY
        others = self.of_ratio(value * self._ring.primes[prime] ** -powers[prime])
        return _sign(*[s for s in (-1, 0, 1) if (_sign(s) ** powers[prime] * others).possible & sign.possible])

    def _by_constraints(self, prime: int) -> Sign:
        found = ANY
        for fact, difference, stated in self._instances(self._ring.primes[prime]):
            if (implied := self._implied(prime, self._value(difference), stated)) != ANY:
                self._normaliser.cite(fact)
                found &= implied
        return found

    def _instances(self, polynomial: Ratio) -> Iterator[tuple[Assumption, Term, Sign]]:
        positions = by_key({position for atom in polynomial.atoms() if atom.op == Op.SYM for position in atom.args})
        for fact in self._normaliser.setting.assumptions:
            relation = fact.value
            if fact.kind == "constraint" and relation and relation.op != Op.EQ and not is_about_indices(relation):
                for chosen in combinations(positions, repeat=len(relation.free)):
                    if self._normaliser.matrices.is_number(difference := instance(relation, chosen)):
                        yield fact, difference, STATED[relation.op]

    def _by_squares(self, prime: int) -> Sign:
        atoms = self._ring.primes[prime].atoms()
        scatters = [
            total((body - mean(body, variable, size)) ** 2, variable, size)
            for body, variable, _, size in [atom.args for atom in atoms if atom.op == Op.SUM]
            if body.op == Op.SYM and body.args == (variable,)
        ]
        for spread in [*self.spreads, *scatters]:
            value = self._value(spread)
            if value and value.has_factor(prime):
                implied = self._implied(prime, value, self._by_form(spread))
                if implied.direction is not None:
                    return implied
        return ANY
