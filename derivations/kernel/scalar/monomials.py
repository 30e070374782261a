"""Monomials: products of powers of atoms."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from derivations.terms.term import Term, mul, num

# Powers of atoms. A negative power may also be that of an irreducible polynomial, as a term.
Monomial: TypeAlias = tuple[tuple[Term, int], ...]


def product(monomial: Iterable[tuple[Term, int]]) -> Term:
    """Return a monomial as a term: ((x, 2), (y, 1)) gives x²y."""
    return mul(*[base if power == 1 else _power(base, power) for base, power in monomial])


# The same powers are built in claim after claim, each with a new Ring, so no object can own this cache.
_power = lru_cache(maxsize=1024)(Term.__pow__)


def multiple(scale: Fraction, monomial: Monomial) -> Term:
    """Return a number times a monomial, as a term. A factor of 1 is left out."""
    if not monomial:
        return num(scale)
    return product(monomial) if scale == 1 else mul(num(scale), product(monomial))


def sorted_monomial(powers: dict[Term, int]) -> Monomial:
    """Return a mapping from bases to exponents as a tuple of pairs, in canonical order and without zero exponents."""
    pairs = [pair for pair in powers.items() if pair[1]]
    return tuple(sorted(pairs, key=lambda pair: pair[0].key) if len(pairs) > 1 else pairs)
