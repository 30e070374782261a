"""Numbers as exact fractions, with the value that was typed: 0.1 is 1/10, and not the nearest float."""

import numbers
from decimal import MAX_PREC, Decimal, InvalidOperation, localcontext
from fractions import Fraction

from numeric.errors import DataError

LARGEST_EXPONENT = 100
MOST_DIGITS = 300
# How Python, NumPy and pandas write truth values and missing ones.
_WORDS = {"True": "1", "False": "0", "None": "nan", "<NA>": "nan", "": "nan"}


def exact(value: object, place: str) -> Fraction | None:
    """Return a number or decimal text as the fraction that was typed, so 0.1 is 1/10; None if it is missing or NaN.

    True and False are 1 and 0. Raises DataError, beginning with `place`, if it is out of range or is no number; text
    such as "1/2" is none.
    """
    if isinstance(value, numbers.Rational):
        found = Fraction(int(value.numerator), int(value.denominator))
        if abs(found) >= 10**LARGEST_EXPONENT or 0 < abs(found) * 10**LARGEST_EXPONENT < 1:
            raise DataError(f"{place}: the number is out of range (1e±{LARGEST_EXPONENT})")
        return found
    text = str(value).strip()
    text = _WORDS.get(text, text)
    try:
        with localcontext(prec=MAX_PREC):
            number = Decimal("?" if "_" in text else text)
    except InvalidOperation:
        raise DataError(f"{place}: {text[:40]!r} is not a number") from None
    if number.is_nan():
        return None
    if number.is_infinite() or (number and not -LARGEST_EXPONENT <= number.adjusted() < LARGEST_EXPONENT):
        raise DataError(f"{place}: {text[:40]} is out of range (1e±{LARGEST_EXPONENT})")
    if len(text) > MOST_DIGITS:
        raise DataError(f"{place}: the number has more than {MOST_DIGITS} digits")
    return Fraction(number) if number else Fraction(0)


def required(value: object, place: str) -> Fraction:
    """Return a number or numeric text as the fraction that was typed, so 0.1 is 1/10.

    Raises DataError, beginning with `place`, if it is missing, is no number or is out of range.
    """
    found = exact(value, place)
    if found is None:
        raise DataError(f"{place}: the number is missing")
    return found
