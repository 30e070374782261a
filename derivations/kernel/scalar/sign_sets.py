"""Sets of possible signs, and their arithmetic."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

from derivations.terms.operators import Op


@dataclass(frozen=True, eq=False)
class SignSet:
    """The signs that a value may have, as a subset of {-1, 0, 1}. There are eight, and each is one object.

    `*`, `+` and `**` give the signs of a product, a sum and a power. `&` joins two things known of one value.
    """

    possible: frozenset[int]

    @cache  # noqa: B019
    def __mul__(self, other: SignSet) -> SignSet:
        return sign_set(*[a * b for a in self.possible for b in other.possible])

    @cache  # noqa: B019
    def __add__(self, other: SignSet) -> SignSet:
        pairs = [(a, b) for a in self.possible for b in other.possible]
        return ANY if any(a * b < 0 for a, b in pairs) else sign_set(*[a or b for a, b in pairs])

    def __and__(self, other: SignSet) -> SignSet:
        return _the_sign(self.possible & other.possible)

    @cache  # noqa: B019
    def __pow__(self, power: int) -> SignSet:
        return sign_set(*[a ** abs(power) for a in self.possible if a or power >= 0])

    def implies(self, other: SignSet) -> bool:
        """True if every sign that is possible here is possible in the other set: POSITIVE implies NONNEGATIVE."""
        return self.possible <= other.possible

    @cached_property
    def direction(self) -> int | None:
        """1 if the value is never negative; otherwise -1 if it is never positive; otherwise None."""
        if self.implies(NONNEGATIVE):
            return 1
        return -1 if self.implies(NONPOSITIVE) else None


# Makes each of the eight sets once, so that they can be compared by identity.
_the_sign = cache(SignSet)


def sign_set(*possible: int) -> SignSet:
    """Return the set of these signs, each -1, 0 or 1."""
    return _the_sign(frozenset(possible))


ANY, NULL, NONZERO = sign_set(-1, 0, 1), sign_set(0), sign_set(-1, 1)
POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE = sign_set(1), sign_set(-1), sign_set(0, 1), sign_set(-1, 0)
# The sign of left - right that each relation states.
STATED_SIGN = {Op.EQ: NULL, Op.NE: NONZERO, Op.GT: POSITIVE, Op.GE: NONNEGATIVE, Op.LT: NEGATIVE, Op.LE: NONPOSITIVE}
