"""Exact numbers as decimals: how they are shown, and how far a student's rounding can move them."""

import math
from decimal import Decimal
from fractions import Fraction

from derivations.document import numeral
from derivations.terms.term import Term

# A decimal that ends within this many places of where it would be rounded is shown whole.
_GRACE = 2


def magnitude(value: Fraction) -> int:
    """Return the power of ten of a number's first digit: 2 for 345, and 0 for zero."""
    top, bottom = abs(value.numerator), value.denominator
    if not top:
        return 0
    power = math.floor(math.log10(top) - math.log10(bottom))
    # The logarithms may put a number on the wrong side of a power of ten.
    top, bottom = (top, bottom * 10**power) if power >= 0 else (top * 10**-power, bottom)
    if top >= 10 * bottom:
        return power + 1
    return power - 1 if top < bottom else power


def places_for(value: Fraction, decimals: int) -> int:
    """Return the decimal places at which to round this value, when `decimals` are asked for.

    A small number gets more, so as to keep that many significant digits. A huge one gets fewer.
    """
    power = magnitude(value)
    return max(0, min(decimals, decimals + 5 - power), decimals - 1 - power)


def ends_within(value: Fraction, places: int) -> bool:
    """True if the number needs no more than so many decimal places."""
    return pow(10, places, value.denominator) == 0


def _units(value: Fraction, places: int) -> int:
    """The number in units of its last decimal place. Halves go away from zero, as they do by hand."""
    units: int = (2 * abs(value.numerator) * 10**places + value.denominator) // (2 * value.denominator)
    return units if value.numerator > 0 else -units


def rounded(value: Fraction, places: int) -> Fraction:
    """Return the number rounded to so many decimal places, with halves going away from zero."""
    return Fraction(_units(value, places), 10**places)


def digits(value: Fraction, places: int) -> str:
    """Return the number written with exactly so many decimal places, or with an exponent if it is tiny."""
    number = Decimal(f"{_units(value, places)}e-{places}")
    return f"{number:e}" if number and places > 12 and number.adjusted() < -6 else f"{number:f}"


def exact_places(value: Fraction, most: int) -> int | None:
    """Return the decimal places that write the number exactly, or None if it needs more than `most`."""
    return next((places for places in range(most + 1) if ends_within(value, places)), None)


def written(value: Fraction, decimals: int) -> str:
    """Return the number as a decimal string, rounded to about `decimals` places.

    A small number gets more places, to keep that many significant digits, and a huge one gets fewer. A number that
    needs at most two places more than that is written exactly, with no trailing zeros. With 3 decimals, 1/3 is "0.333",
    1/2 is "0.5" and 0.12345 is "0.12345".
    """
    places = places_for(value, decimals)
    whole = exact_places(value, places + _GRACE)
    return digits(value, places if whole is None else whole)


def as_typed(value: Fraction) -> str:
    """Return the number as a decimal string with all its digits: "0.125" for 1/8. One that never ends is rounded."""
    places = exact_places(value, 400)
    return written(value, 6) if places is None else digits(value, places)


def shown(value: Fraction | float, decimals: int = 4) -> Term:
    """Return a term that prints as the number, rounded to about `decimals` places."""
    return numeral(written(Fraction(value), decimals))


def outward(low: Fraction, high: Fraction, decimals: int) -> tuple[Fraction, Fraction]:
    """Return `low` rounded down and `high` rounded up, to about `decimals` places.

    The two then bound whatever a student gets by rounding or cutting a number between them.
    """
    below, above = (10 ** places_for(end, decimals) for end in (low, high))
    return Fraction(math.floor(low * below), below), Fraction(math.ceil(high * above), above)


def rounding_error(value: Fraction, decimals: int, error: Fraction = Fraction(0)) -> Fraction:
    """Return a bound on the further error from rounding or cutting a number to about `decimals` places.

    The number is within `error` of `value`. The bound is one unit of the last place, or 0 if the number is exact and
    has no more places.
    """
    places = places_for(abs(value) + error, decimals)
    return Fraction(1, 10**places) if error or not ends_within(value, places) else Fraction(0)


def rounded_up(value: Fraction) -> Fraction:
    """Return the number rounded up to one significant digit: 0.03 for 0.021."""
    unit = Fraction(10) ** magnitude(value)
    return math.ceil(value / unit) * unit


def final_decimals(decimals: int) -> int:
    """Return the decimals to which a final answer may be rounded: one fewer than the problem set's, and at least 2."""
    return max(2, decimals - 1)


def final_digits(decimals: int) -> int:
    """Return the significant digits to which a large final answer may be rounded, given the problem set's `decimals`.

    It is one more than `decimals`, and at least 4.
    """
    return final_decimals(decimals) + 2


def final_places(answer: Fraction, decimals: int) -> int:
    """Return the fewest decimal places to which a student may round this final answer, given the set's `decimals`.

    It is usually one fewer than `decimals`, and at least 2. A small answer needs more. A large one needs fewer, and −1
    means to the nearest ten. For a whole number, such as a count, it is never negative, so that no digit is lost.
    """
    places = places_for(answer, final_decimals(decimals))
    return places if answer.denominator == 1 else min(places, final_digits(decimals) - 1 - magnitude(answer))


def rule(decimals: int) -> str:
    """Return the sheet's instruction on rounding: "keep at least 3 decimals, and at least 3 significant digits, …"."""
    return f"keep at least {decimals} decimals, and at least {decimals} significant digits, at every step"


def final_rule(decimals: int) -> str:
    """Return the sheet's sentence on rounding a final answer, given the problem set's `decimals`."""
    places = final_decimals(decimals)
    return (
        f"A final answer needs at least {places} decimals and at least {places} significant digits; "
        f"from 100 up, {final_digits(decimals)} significant digits are enough."
    )
