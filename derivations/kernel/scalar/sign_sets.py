"""Sets of possible signs, and their arithmetic."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

from derivations.terms.operators import Op


@dataclass(frozen=True, eq=False)
class Sign:
    """A set of possible signs, each -1, 0 or 1. There are just eight, each one object."""

    possible: frozenset[int]

    def __mul__(self, other: Sign) -> Sign:
        return sign_set(*[a * b for a in self.possible for b in other.possible])

    def __add__(self, other: Sign) -> Sign:
        pairs = [(a, b) for a in self.possible for b in other.possible]
        return ANY if any(a * b < 0 for a, b in pairs) else sign_set(*[a or b for a, b in pairs])

    def __and__(self, other: Sign) -> Sign:
        return _the_sign(self.possible & other.possible)

    def __pow__(self, power: int) -> Sign:
        return sign_set(*[a ** abs(power) for a in self.possible if a or power >= 0])

    def within(self, other: Sign) -> bool:
        return self.possible <= other.possible

    @cached_property
    def direction(self) -> int | None:
        return 1 if self.within(NONNEGATIVE) else -1 if self.within(NONPOSITIVE) else None


_the_sign = cache(Sign)


def sign_set(*possible: int) -> Sign:
    return _the_sign(frozenset(possible))


ANY, NULL, NONZERO = sign_set(-1, 0, 1), sign_set(0), sign_set(-1, 1)
POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE = sign_set(1), sign_set(-1), sign_set(0, 1), sign_set(-1, 0)
# The sign of left - right that each relation states.
STATED = {Op.EQ: NULL, Op.NE: NONZERO, Op.GT: POSITIVE, Op.GE: NONNEGATIVE, Op.LT: NEGATIVE, Op.LE: NONPOSITIVE}
