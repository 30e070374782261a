"""What is read off a polynomial over Q: its variables, its terms and its factors. Variables go by their numbers.

To ask FLINT is slow, and neighbouring claims have the same small polynomials but not the same Ring. So no object can
own the caches here.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache, wraps
from itertools import compress, count
from typing import TypeVar

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

# A polynomial with more terms is seldom met twice, and is slow to print.
_MOST_SHARED_TERMS = 50

# The power of each of some variables.
Powers = tuple[int, ...]
_Detail = TypeVar("_Detail")
_Answer = TypeVar("_Answer")


def as_fraction(value: fmpq) -> Fraction:
    """Return one of FLINT's rational numbers as a Fraction."""
    return Fraction(int(value.p), int(value.q))


class Polynomial:
    """A FLINT polynomial, with all that has been worked out about it. Get one from `polynomial_of`."""

    def __init__(self, flint: fmpq_mpoly) -> None:
        self.flint = flint
        # The numbers of the variables that occur in it, in ascending order.
        self.variables = tuple(compress(count(), flint.degrees())) if flint else ()

    @cached_property
    def spelling(self) -> str:
        """Its printed text, which tells it from every other polynomial."""
        return str(self.flint)

    @cached_property
    def terms(self) -> list[tuple[Fraction, Powers]]:
        """Each term's coefficient, and its powers of the `variables`."""
        return [
            (as_fraction(scale), tuple([int(powers[at]) for at in self.variables]))
            for powers, scale in self.flint.terms()
        ]

    @cached_property
    def factors(self) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
        """Its constant factor, and its irreducible factors with their powers."""
        if (twin := _shared(self.flint)) is not self:  # Factoring is worth sharing at any size.
            return twin.factors
        scale, primes = self.flint.factor()
        return as_fraction(scale), [(polynomial_of(prime), int(power)) for prime, power in primes]


class _Spelling(str):
    """The printed text of a FLINT polynomial, as a cache key for it. FLINT's polynomials have no hash."""

    __slots__ = ("flint",)
    flint: fmpq_mpoly


def _shared(flint: fmpq_mpoly) -> Polynomial:
    """Return the one Polynomial that serves all who ask for this polynomial, in this context."""
    spelling = _Spelling(flint)
    spelling.flint = flint
    return _first_spelled(flint.context(), spelling)


@lru_cache(maxsize=1 << 13)
def _first_spelled(context: fmpq_mpoly_ctx, spelling: _Spelling) -> Polynomial:
    return Polynomial(spelling.flint)


def polynomial_of(flint: fmpq_mpoly) -> Polynomial:
    """Return a FLINT polynomial as a Polynomial, which is shared if it is small."""
    return _shared(flint) if len(flint) <= _MOST_SHARED_TERMS else Polynomial(flint)


def remembered(
    function: Callable[[Polynomial, _Detail], _Answer],
) -> Callable[[Polynomial, _Detail], _Answer]:
    """Decorate a pure function of a polynomial and one hashable detail, to cache its answers for small ones."""
    cached: Callable[..., _Answer] = lru_cache(maxsize=4096)(function)

    @wraps(function)
    def remembering(polynomial: Polynomial, detail: _Detail) -> _Answer:
        return (cached if len(polynomial.flint) <= _MOST_SHARED_TERMS else function)(polynomial, detail)

    return remembering


@lru_cache(maxsize=1024)
def variable(context: fmpq_mpoly_ctx, number: int) -> Polynomial:
    """Return the variable with this number."""
    return _shared(context.gen(number))


@lru_cache(maxsize=1024)
def constant(context: fmpq_mpoly_ctx, numerator: int, denominator: int) -> Polynomial:
    """Return a rational number as a polynomial."""
    return _shared(context.constant(fmpq(numerator, denominator)))


@remembered
def widened(polynomial: Polynomial, context: fmpq_mpoly_ctx) -> Polynomial:
    """Return the same polynomial in a context with more variables."""
    return polynomial_of(polynomial.flint.project_to_context(context))


@remembered
def grouped(polynomial: Polynomial, chosen: tuple[int, ...]) -> list[tuple[Powers, Polynomial]]:
    """Return each monomial in the chosen variables, as their powers, with its coefficient in the polynomial.

    The powers ascend, and no coefficient is zero. The caller must not change the list.
    """
    groups: list[tuple[Powers, fmpq_mpoly]] = [((), polynomial.flint)] if polynomial.flint else []
    for divisor in map(polynomial.flint.context().gen, chosen):
        whole, groups = groups, []
        for powers, higher in whole:
            power = 0
            while higher:
                higher, part = divmod(higher, divisor)
                if part:
                    groups.append(((*powers, power), part))
                power += 1
    return [(powers, polynomial_of(part)) for powers, part in groups]
