"""Exact numbers as decimals: how they are shown, and how far a student's rounding can move them."""

import math
from decimal import Decimal
from fractions import Fraction

from derivations.document import numeral
from derivations.terms.term import Term

# A decimal that ends within this many places of where it would be rounded is shown whole.
_GRACE = 2


def magnitude(value: Fraction) -> int:
    """The power of ten of the first digit."""
    if not value:
        return 0
    power = math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator))
    size = abs(value) / Fraction(10) ** power
    return power + (size >= 10) - (size < 1)


def places_for(value: Fraction, decimals: int) -> int:
    """So many decimals, or as many significant digits if that is finer."""
    return max(decimals, decimals - 1 - magnitude(value))


def ends_within(value: Fraction, places: int) -> bool:
    return pow(10, places, value.denominator) == 0


def rounded(value: Fraction, places: int) -> Fraction:
    """Halves go away from zero, as they do by hand."""
    units = math.floor(abs(value) * 10**places + Fraction(1, 2))
    return Fraction(units if value > 0 else -units, 10**places)


def digits(value: Fraction, places: int) -> str:
    number = Decimal(f"{rounded(value, places) * 10**places}e-{places}")
    return f"{number:e}" if number and number.adjusted() < -7 else f"{number:f}"


def exact_places(value: Fraction, most: int) -> int | None:
    return next((places for places in range(most + 1) if ends_within(value, places)), None)


def written(value: Fraction, decimals: int) -> str:
    """The number itself if it is short, or else rounded. A tie is short, so none is ever rounded."""
    places = places_for(value, decimals)
    whole = exact_places(value, places + _GRACE)
    return digits(value, places if whole is None else whole)


def as_typed(value: Fraction) -> str:
    """A number that was given, with all its digits."""
    places = exact_places(value, 400)
    return written(value, 6) if places is None else digits(value, places)


def shown(value: Fraction | float, decimals: int = 4) -> Term:
    return numeral(written(Fraction(value), decimals))


def outward(low: Fraction, high: Fraction, decimals: int) -> tuple[Fraction, Fraction]:
    """Bounds on any number between these, once it is rounded or cut to at least so many decimals."""
    below, above = (10 ** places_for(end, decimals) for end in (low, high))
    return Fraction(math.floor(low * below), below), Fraction(math.ceil(high * above), above)


def slip(value: Fraction, decimals: int, error: Fraction = Fraction(0)) -> Fraction:
    """How far rounding can move a number that is already within `error` of this one."""
    places = places_for(abs(value) + error, decimals)
    return Fraction(1, 10**places) if error or not ends_within(value, places) else Fraction(0)


def rounded_up(value: Fraction) -> Fraction:
    """The least number with one significant digit that is no smaller."""
    unit = Fraction(10) ** magnitude(value)
    return math.ceil(value / unit) * unit
