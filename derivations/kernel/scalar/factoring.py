"""Factoring polynomials over Q with FLINT."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mpoly


def as_fraction(value: fmpq) -> Fraction:
    """Return one of FLINT's rational numbers as a Fraction."""
    return Fraction(int(value.p), int(value.q))


@dataclass(frozen=True)
class SpelledPolynomial:
    """A FLINT polynomial with its printed text, so that it can be a dictionary key.

    FLINT's polynomials have no hash.
    """

    variables: int
    spelling: str
    polynomial: fmpq_mpoly = field(compare=False)


def spelled(polynomial: fmpq_mpoly) -> SpelledPolynomial:
    """Return the polynomial wrapped with its printed text, which makes it hashable."""
    return SpelledPolynomial(polynomial.context().nvars(), str(polynomial), polynomial)


@lru_cache(maxsize=4096)
def factored(key: SpelledPolynomial) -> tuple[Fraction, tuple[tuple[SpelledPolynomial, int], ...]]:
    """Return a polynomial's constant factor, and its irreducible factors with their powers.

    Neighbouring claims have the same denominators but not the same Ring, so no object can own this cache.
    """
    scale, primes = key.polynomial.factor()
    return as_fraction(scale), tuple((spelled(prime), int(power)) for prime, power in primes)
