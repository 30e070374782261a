"""Quotients of polynomials, where rings share what is known of their polynomials."""

from fractions import Fraction

import pytest

from derivations.kernel.scalar.ratio import Ring
from derivations.terms.term import sym

a, b, x, y = map(sym, "abxy")


def test_one_polynomial_is_written_in_the_atoms_of_each_ring():
    for first, second in ((a, b), (x, y), (b, a)):
        ring = Ring()
        assert (ring.atom(first) ** 2 + ring.atom(second)).term() is first**2 + second


def test_a_value_outlasts_the_growth_of_its_ring():
    ring = Ring()
    early = ring.atom(a) + ring.one
    assert early.atoms() == [a]
    late = [ring.atom(sym(f"z_{{{k}}}")) for k in range(60)][-1]
    assert ((early * late + early) * (late + ring.one) ** -1).term() is a + 1


def test_a_denominator_gives_negative_powers_when_grouping():
    ring = Ring()
    value = (ring.atom(a) * ring.atom(x) ** 3 + ring.atom(b)) * (ring.atom(x) * ring.atom(y)) ** -1
    assert {power: part.term() for power, part in value.in_powers_of(x).items()} == {-1: b / y, 2: a / y}


@pytest.mark.parametrize("power", [2, 60])
def test_small_and_large_polynomials_are_grouped_and_factored_alike(power):
    ring = Ring()
    value = ring.number(3) * (ring.atom(a) + ring.atom(x)) ** power
    assert value.in_powers_of(x)[power - 1].monomials() == [(Fraction(3 * power), ((a, 1),))]
    scale, powers = value.factors()
    assert (scale, {ring.primes[prime].term(): times for prime, times in powers.items()}) == (3, {a + x: power})
