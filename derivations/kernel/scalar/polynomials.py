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
    """A polynomial of the FLINT library, with rational coefficients, wrapped to cache its text, terms and factors.

    `flint` is the polynomial, and `variables` has the positions of the variables that occur in it. Get one from
    `polynomial_of`.
    """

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
        """The polynomial's terms, each as a pair of its rational coefficient and a tuple of exponents.

        There is one exponent for each entry of `variables`, which lists the variables that occur in the polynomial.
        """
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
    """Wrap a FLINT polynomial in a `Polynomial`, which caches its terms and factors.

    Equal polynomials of up to 50 terms get the same cached object. A larger one gets a new object.
    """
    return _shared(flint) if len(flint) <= _MOST_SHARED_TERMS else Polynomial(flint)


def remembered(
    function: Callable[[Polynomial, _Detail], _Answer],
) -> Callable[[Polynomial, _Detail], _Answer]:
    """Decorate a pure function f(polynomial, x), where x is hashable, so that its results are cached.

    A call with a polynomial of more than 50 terms bypasses the cache.
    """
    cached: Callable[..., _Answer] = lru_cache(maxsize=4096)(function)

    @wraps(function)
    def remembering(polynomial: Polynomial, detail: _Detail) -> _Answer:
        return (cached if len(polynomial.flint) <= _MOST_SHARED_TERMS else function)(polynomial, detail)

    return remembering


@lru_cache(maxsize=1024)
def variable(context: fmpq_mpoly_ctx, number: int) -> Polynomial:
    """Return the polynomial that is just the variable at position `number`, from 0, of a FLINT polynomial ring."""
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
    """Collect a polynomial by the variables at the positions `chosen`, and return pairs of exponents and coefficient.

    The exponents are those of the chosen variables, and the coefficient is a polynomial in the others. With x chosen,
    ax² + bx² + c gives ((0,), c) and ((2,), a + b). The exponents ascend, and no coefficient is zero. The list is
    cached, so the caller must not change it.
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
