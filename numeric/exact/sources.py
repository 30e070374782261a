"""Independent sources of chance, each with a few outcomes, and variables on them with mean 0 and variance 1."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from hashlib import blake2b
from math import prod
from typing import NamedTuple, NoReturn

from flint import fmpq, fmpq_mat

from numeric.exact.limits import Cannot, Undefined, Unsettled, Work
from numeric.exact.matrices import dot
from numeric.exact.polynomials import Polynomial, exponents
from numeric.exact.scalars import HALF, NIL, UNIT, Value, invert, is_zero, sign


@lru_cache(maxsize=1 << 14)
def noise(*key: object) -> int:
    """An arbitrary number, the same for this key on every machine and in every run."""
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=7).digest())


class Basis(NamedTuple):
    """Probabilities, and uncorrelated variables with mean 0 and variance 1, each as its value at every outcome."""

    weights: list[fmpq]
    columns: list[list[fmpq]]
    moments: dict[tuple[tuple[int, int], ...], fmpq]

    def moment(self, powers: tuple[tuple[int, int], ...]) -> fmpq:
        if powers not in self.moments:
            terms = self.weights
            for column, exponent in powers:
                terms = [term * value**exponent for term, value in zip(terms, self.columns[column], strict=True)]
            self.moments[powers] = sum(terms, NIL)
        return self.moments[powers]


COIN = Basis([HALF, HALF], [[-UNIT, UNIT]], {})
SKEWED_COIN = Basis([fmpq(4, 5), fmpq(1, 5)], [[-HALF, fmpq(2)]], {})
# It has the normal law's first five moments.
BELL_SHAPE = Basis([fmpq(share, 12) for share in (1, 2, 6, 2, 1)], [[fmpq(value) for value in range(-2, 3)]], {})


def even_chances(outcomes: int) -> Basis:
    return Basis([fmpq(1, outcomes)] * outcomes, [], {})


@lru_cache(maxsize=32)
def tied_basis(outcomes: int) -> Basis:
    """Dependent variables in small numbers: all are 1, except that one is low at each outcome and all at the first."""
    low, rest = fmpq(2 - outcomes, 2), range(1, outcomes)
    weights = [fmpq(outcomes - 2, outcomes) ** 2, *[fmpq(2, outcomes) ** 2 for _ in rest]]
    return Basis(weights, [[1 / low, *[low if at == own else UNIT for at in rest]] for own in rest], {})


@lru_cache(maxsize=256)
def generic_basis(outcomes: int, variant: int) -> Basis:
    """From a rational orthogonal Q: outcome k has probability Q[k, 0]², and there variable j is Q[k, j] / Q[k, 0]."""
    unit = fmpq_mat(outcomes, outcomes, [int(at % (outcomes + 1) == 0) for at in range(outcomes * outcomes)])
    attempt = 0
    while True:
        attempt += 1
        rotation = unit
        for mirror in range(2):
            draws = [noise(outcomes, variant, attempt, mirror, at) for at in range(outcomes)]
            normal = fmpq_mat(outcomes, 1, [(draw % 4 + 1) * (1 if draw & 8 else -1) for draw in draws])
            rotation *= unit - normal * normal.transpose() * (2 / (normal.transpose() * normal)[0, 0])
        roots, *columns = rotation.transpose().tolist()
        if all(roots):
            columns = [[value / root for value, root in zip(column, roots, strict=True)] for column in columns]
            basis = Basis([root * root for root in roots], columns, {})
            if all(basis.moment(((at, 3),)) for at in range(len(columns))):
                return basis


class Source:
    def __init__(self, key: Hashable, basis: Basis) -> None:
        self.key, self.basis, self.weights = key, basis, basis.weights


class Variables:
    """The variables that polynomials are written in: a source's column, or a standard normal of its own."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self._places: list[tuple[Source, int] | None] = []
        self._polynomials: dict[Hashable, Polynomial] = {}
        self._moments: dict[int, fmpq] = {}

    def named(self, key: Hashable, place: tuple[Source, int] | None = None) -> Polynomial:
        if key not in self._polynomials:
            self._polynomials[key] = Polynomial.variable(self, len(self._places))
            self._places.append(place)
        return self._polynomials[key]

    def settle_finite(self, variables: list[int]) -> None:
        sources = [place[0] for variable in variables if (place := self._places[variable])]
        if sources:
            raise Unsettled(*dict.fromkeys(sources))

    def settle(self, variables: list[int]) -> NoReturn:
        self.settle_finite(variables)
        raise Cannot("it takes a moment of a function of normal variables that is not a polynomial")

    def moment(self, monomial: int) -> fmpq:
        if monomial not in self._moments:
            self.work.spend(4)
            value = UNIT
            powers: dict[Source, list[tuple[int, int]]] = {}
            for variable, exponent in exponents(monomial):
                if place := self._places[variable]:
                    powers.setdefault(place[0], []).append((place[1], exponent))
                else:
                    value *= 0 if exponent % 2 else prod(range(1, exponent, 2))
            for source, columns in powers.items():
                value = value and value * source.basis.moment(tuple(sorted(columns)))
            self._moments[monomial] = value
        return self._moments[monomial]

    def covariance(self, left: Polynomial, right: Polynomial) -> Value:
        """Monomials with no source in common are independent, so in a large sample most pairs are passed over."""
        sharing: dict[Hashable, list[int]] = {}
        for monomial in right.terms:
            for source in self._sources(monomial):
                sharing.setdefault(source, []).append(monomial)
        total: Value = NIL
        for ours, factor in left.terms.items():
            others = dict.fromkeys(each for source in self._sources(ours) for each in sharing.get(source, ()))
            self.work.spend(1 + len(others))
            for theirs in others:
                if joint := self.moment(ours + theirs) - self.moment(ours) * self.moment(theirs):
                    total = total + factor * right.terms[theirs] * joint
        return total

    def _sources(self, monomial: int) -> list[Hashable]:
        return [place[0] if (place := self._places[each]) else each for each, _ in exponents(monomial)]

    def integrator(self, known: list[tuple[Polynomial, Value]]) -> Callable[[Polynomial], Value]:
        """The expectation, given the values of some linear forms in the normal variables."""
        if not known:
            return lambda polynomial: polynomial.linear_map(self.moment)
        images = self._conditioned(known)
        twins = sum(255 * next(iter(self.named(("twin", variable)).terms)) for variable in images)

        def over_twins(monomial: int) -> Value:
            kept = monomial & ~twins
            rest = Polynomial(self, {kept: UNIT}, sum(power for _, power in exponents(kept))) if kept else UNIT
            return rest * self.moment(monomial & twins)

        def image(monomial: int) -> Value:
            moved: Value = UNIT
            for variable, exponent in exponents(monomial):
                if variable in images:
                    monomial -= exponent << 8 * variable
                    moved = prod([images[variable]] * exponent, start=moved)
            return (moved.linear_map(over_twins) if isinstance(moved, Polynomial) else moved) * self.moment(monomial)

        return lambda polynomial: polynomial.linear_map(image)

    def _conditioned(self, known: list[tuple[Polynomial, Value]]) -> dict[int, Value]:
        """Each normal as its projection on the known forms, plus the residual of an independent twin."""
        if any(sum(power for _, power in exponents(monomial)) > 1 for form, _ in known for monomial in form.terms):
            raise Cannot("it conditions on a function of normal variables that is not linear")
        involved = sorted({variable for form, _ in known for variable in form.variables()})
        twins = [self.named(("twin", variable)) for variable in involved]
        images: list[Value] = list(twins)
        axes: list[tuple[list[Value], Value, Value]] = []
        for form, seen in known:
            axis = [form.terms.get(1 << 8 * variable, NIL) for variable in involved]
            seen = seen - form.terms.get(0, NIL)
            for earlier, scale, value in axes:
                share = dot(axis, earlier) * scale
                axis, seen = [a - share * b for a, b in zip(axis, earlier, strict=True)], seen - share * value
            if sign(length := dot(axis, axis)) == 0:
                if not is_zero(seen):
                    raise Undefined("a condition that never holds")
                continue
            axes.append((axis, invert(length), seen))
            shift = (seen - dot(axis, twins)) * invert(length)
            images = [image + shift * part for image, part in zip(images, axis, strict=True)]
        return dict(zip(involved, images, strict=True))
