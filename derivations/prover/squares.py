"""Searching for a form that shows a normal form not to be negative: squares, projections, given inequalities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from derivations.kernel.matrices.signs import gram
from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.least_squares import determinant
from derivations.kernel.scalar.monomials import product
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import NONNEGATIVE, STATED_SIGN
from derivations.kernel.work_limits import OutOfReachError, RejectedError, UndefinedError
from derivations.prover.constraints import ConstraintReducer, constraint_instances, plus, times
from derivations.prover.forms import SemidefiniteSearch
from derivations.prover.nested_fits import distances_between_fits
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, mul, node, num, substitute

MAX_TRIES = 150
MAX_DEPTH = 8
MAX_DIRECTIONS = 4


@dataclass(frozen=True)
class _InnerProduct:
    """The inner product Σ w a b or E[w a b]. `form` is a sum or a mean to copy, and `weight` is w."""

    form: Term
    weight: Term

    def inner(self, a: Term, b: Term) -> Term:
        """Return the inner product of a and b."""
        return self.of(mul(self.weight, a, b))

    def of(self, body: Term) -> Term:
        """Return the same sum or mean, taken of another body."""
        return self.form.with_args([body, *self.form.args[1:]])


class SquaresSearch:
    """Tries to show that a scalar expression is never negative, by rewriting it as a sum of squares or the like.

    It completes squares, uses projections as in the Cauchy–Schwarz inequality, and applies the assumed inequalities. It
    gives up after a fixed number of tries. `forms` is the matching search for matrices.
    """

    def __init__(self, normaliser: Normaliser, reducer: ConstraintReducer) -> None:
        self._normaliser, self._reducer = normaliser, reducer
        self._ring, self._signs, self._value = normaliser.ring, normaliser.signs, normaliser.value
        self._tries = 0
        self.forms = SemidefiniteSearch(normaliser, self.nonnegative)
        self._atoms_at_start = len(self._ring.atoms)
        self._found: dict[Term, Term | None] = {}

    def nonnegative(self, value: Ratio, depth: int = 0) -> Term | None:
        """Return a term with exactly this value whose form shows that it is not negative, or None."""
        if self._signs.of_ratio(value).implies(NONNEGATIVE):
            return value.term()
        key = value.term()
        if key not in self._found and depth <= MAX_DEPTH:
            self._found[key] = None  # The search may meet the same value again.
            remainder, zero = self._reducer.reduce(value)
            found = self._by_factors(remainder, depth)
            if found:
                self._found[key] = plus(found, zero)
            elif zero is not ZERO:  # The constraints may have hidden a square.
                self._found[key] = self._by_factors(value, depth)
        return self._found.get(key)

    def _by_factors(self, value: Ratio, depth: int) -> Term | None:
        """Factor the value, and look for a witness of the sign of each factor whose sign is not known."""
        if self._signs.of_ratio(value).implies(NONNEGATIVE):
            return value.term()
        powers = value.factors()[1]
        unknown = [p for p, power in powers.items() if power % 2 and self._signs.of_prime(p).direction is None]
        # The largest factor comes last, when the others have shown which sign it needs.
        unknown.sort(key=lambda prime: (powers[prime] > 0, len(self._ring.primes[prime].top)))
        shown = []
        for prime in unknown:
            needed = self._signs.of_ratio(value * self._ring.primes[prime] ** -powers[prime]).direction
            for direction in [needed] if needed else [1, -1]:
                factor = self._ring.number(direction) * self._ring.primes[prime]
                if witness := self._polynomial(factor, depth + 1):
                    shown.append(witness if powers[prime] == 1 else witness ** powers[prime])
                    value *= factor ** -powers[prime]
                    break
            else:
                return None
        return times(value.term(), *shown) if self._signs.of_ratio(value).implies(NONNEGATIVE) else None

    def _polynomial(self, value: Ratio, depth: int) -> Term | None:
        """Take away a piece that is not negative, and show the same of what is left."""
        for pieces in (
            self.forms.pieces_of_number,
            lambda value, _: distances_between_fits(self._normaliser, value),
            self._roots,
            self._projections,
            self._completed,
            self._given,
            self._summed,
        ):
            try:
                for piece in pieces(value, depth):
                    self._tries += 1
                    if self._tries > MAX_TRIES:
                        return None
                    if rest := self.nonnegative(self._normaliser.reduced(value - self._value(piece)), depth):
                        return plus(piece, rest)
            except (RejectedError, OutOfReachError, UndefinedError):
                continue
        return None

    def _roots(self, value: Ratio, depth: int) -> Iterator[Term]:
        """Yield a witness for b - a, where a or b has a root, from b ≥ 0 and b² - a² ≥ 0."""
        for atom in value.atoms():
            if atom.op == Op.SQRT and set(parts := value.in_powers_of(atom)) == {0, 1}:
                rooted = parts[1] * self._ring.atom(atom)
                for b, a in ((rooted, -parts[0]), (parts[0], -rooted)):
                    if self._signs.of_ratio(b).implies(NONNEGATIVE):  # noqa: SIM102
                        if excess := self.nonnegative(self._normaliser.reduced(b * b - a * a), depth):
                            yield Term(Op.ADD, (node(Op.SQRT, Term(Op.ADD, (a.term() ** 2, excess))), -a.term()))

    def _completed(self, value: Ratio, depth: int) -> Iterator[Term]:
        """Yield the square that is completed in each atom."""
        for atom in value.atoms():
            powers = value.in_powers_of(atom)
            top = max(powers)
            if top % 2 == 0 and (scale := self.nonnegative(powers[top], depth)):
                root = self._ring.atom(atom) ** (top // 2)
                if top // 2 in powers:
                    root += powers[top // 2] * (self._ring.number(2) * powers[top]) ** -1
                if top // 2 not in powers or self._signs.is_nonzero(powers[top]):
                    yield times(scale, root.term() ** 2)

    def _given(self, value: Ratio, depth: int) -> Iterator[Term]:
        """Yield multiples of the given inequalities, each chosen to remove one atom."""
        for relation, given in constraint_instances(self._normaliser, value):
            direction = STATED_SIGN[relation].direction
            if relation == Op.EQ or direction is None:
                continue
            piece = given if direction > 0 else -given
            known = self._value(piece)
            for atom in known.numerator.atoms():
                powers = known.numerator.in_powers_of(atom)
                if atom in value.atoms() and self._signs.is_nonzero(powers[max(powers)]):
                    quotient = value.divided(known.numerator, atom)[0] * known.numerator * known**-1
                    if quotient and (scale := self.nonnegative(quotient, depth)):
                        yield times(scale, piece)

    def _summed(self, value: Ratio, depth: int) -> Iterator[Term]:
        """Join a combination of sums or means into one, and yield it if its body is shown not to be negative."""
        forms = [atom for atom in value.atoms() if atom.op in (Op.SUM, Op.E)]
        parts = value.collect(lambda atom: atom in forms)
        if not forms or any(sum(power for _, power in monomial) > 1 for monomial, _ in parts):
            return
        form = self._space_of(forms[0], value)
        bodies = [self._body(monomial[0][0], form) if monomial else ONE / form.of(ONE) for monomial, _ in parts]
        if all(bodies):
            summand = self._ring.sum(scale * self._value(b) for b, (_, scale) in zip(bodies, parts, strict=True) if b)
            # By iterated expectations, a mean may be taken of a conditional mean instead.
            inner = [part.args[1:] for atom in forms for part in atom.args[0].walk() if part.op == Op.E == atom.op]
            for each in (summand, *[self._value(node(Op.E, summand.term(), *given)) for given in dict.fromkeys(inner)]):
                if witness := self.nonnegative(each, depth):
                    yield form.of(witness)

    def _space_of(self, atom: Term, value: Ratio) -> _InnerProduct:
        """Return the unweighted inner product with the same range or conditions as this sum or mean."""
        if atom.op == Op.E:
            return _InnerProduct(atom, ONE)
        size = atom.args[3]
        return _InnerProduct(
            node(Op.SUM, ONE, self._normaliser.indices.new_index(size, value.term().free), ONE, size), ONE
        )

    @staticmethod
    def _body(atom: Term, space: _InnerProduct) -> Term | None:
        """Return what the atom sums or averages, or None if its range or conditions are not those of `space`."""
        form = space.form
        if atom.op == form.op == Op.SUM and atom.args[3] is form.args[3]:
            return substitute(atom.args[0], {atom.args[1]: form.args[1]})
        return atom.args[0] if atom.op == form.op == Op.E and atom.args[1:] == form.args[1:] else None

    def _projections(self, value: Ratio, depth: int) -> Iterator[Term]:
        """Yield multiples of Σ w (a - â)², where â projects a on other sequences, each chosen to remove Σ w a²."""
        constraints = [self._value(given) for _, given in constraint_instances(self._normaliser, value)]
        atoms = list({atom: None for each in (value, *constraints) for atom in each.atoms()})
        for atom in reversed(value.atoms()):
            if atom.op not in (Op.SUM, Op.E) or max(powers := value.in_powers_of(atom)) != 1:
                continue
            for space, vector in self._as_square(atom, value):
                directions = self._directions(space, vector, atom, atoms)[:MAX_DIRECTIONS]
                for count in range(len(directions), -1, -1):
                    for chosen in combinations(directions, count):
                        if piece := self._projection(space, vector, chosen, powers[1], depth):
                            yield piece

    def _as_square(self, atom: Term, value: Ratio) -> Iterator[tuple[_InnerProduct, Term]]:
        """Yield each way to read a sum or a mean as Σ w a² with w ≥ 0: the inner product, and a."""
        space = self._space_of(atom, value)
        body = self._value(self._body(atom, space) or ONE)
        factors = body.collect(lambda _: True)[0][0]
        vectors = [base for base, power in factors if power == 2]
        vectors.append(product((base, power // 2) for base, power in factors if abs(power) > 1))
        for vector in dict.fromkeys(vectors):
            weight = body * self._value(vector) ** -2
            if self._signs.of_ratio(weight).implies(NONNEGATIVE):
                yield _InnerProduct(space.form, weight.term()), vector

    def _directions(self, space: _InnerProduct, vector: Term, square: Term, atoms: Sequence[Term]) -> list[Term]:
        """Return the sequences u for which Σ w a u is among the atoms, and Σ w u² brings in no new atom."""
        scale = self._value(mul(space.weight, vector))
        bodies = [ONE, *[body for atom in atoms if atom is not square and (body := self._body(atom, space))]]
        found = []
        for body in bodies:
            direction = self._value(body) * scale**-1
            if all(self._signs.is_nonzero(self._ring.primes[prime]) for prime in direction.below):
                length = self._value(space.inner(direction.term(), direction.term()))
                known = self._ring.atoms[: self._atoms_at_start]
                if all(atom is not square and (atom.op == Op.SYM or atom in known) for atom in length.atoms()):
                    found.append(direction.term())
        if space.form.op == Op.SUM:
            positions = [atom.args[0] for atom in atoms if atom.op == Op.SYM and len(atom.args) == 1]
            positions = [
                p for p in dict.fromkeys(positions) if self._normaliser.indices.is_in_range(p, space.form.args[3])
            ]
            found += [node(Op.DELTA, space.form.args[1], position) for position in positions]
        return found

    def _projection(self, space: _InnerProduct, a: Term, onto: Sequence[Term], scale: Ratio, depth: int) -> Term | None:
        """Return `scale` times the squared distance from a to the span of `onto`, in a form that shows its sign."""
        rows = [[space.inner(u, v) for v in onto] for u in onto]
        volume = self._value(determinant(rows))
        if not volume:
            return None
        if not self._signs.is_nonzero(volume) and self._signs.is_nonzero(given := self._reducer.reduce(volume)[0]):
            volume = given
        if self._signs.is_nonzero(volume):
            fitted = []
            for k, u in enumerate(onto):
                swapped = [[*row[:k], space.inner(v, a), *row[k + 1 :]] for v, row in zip(onto, rows, strict=True)]
                slope, _ = self._reducer.reduce(self._value(determinant(swapped)) * volume**-1)
                if slope:
                    fitted.append(-times(slope.term(), u))
            piece = space.of(times(space.weight, plus(a, *fitted) ** num(2)))
        else:
            # The directions may be dependent, so there is no projection; but a Gram determinant is never negative.
            scale *= volume**-1
            if not all(self._signs.is_nonzero(self._ring.primes[prime]) for prime in scale.below):
                return None
            piece = gram(space.form, space.weight, [*onto, a])
        multiple = self.nonnegative(scale, depth)
        return multiple and times(multiple, piece)
