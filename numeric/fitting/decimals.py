"""From numbers as they were typed to an exact solution."""

import numbers
from collections.abc import Sequence
from decimal import MAX_PREC, Decimal, InvalidOperation, localcontext
from fractions import Fraction
from math import lcm
from operator import mul

from numeric.errors import DataError
from numeric.fitting.solution import Design, Solution, solve_exactly

LARGEST_EXPONENT = 100
MOST_DIGITS = 300
# How Python, NumPy and pandas write truth values and missing ones.
_WORDS = {"True": "1", "False": "0", "None": "nan", "<NA>": "nan", "": "nan"}


def exact(value: object, place: str) -> Fraction | None:
    """The number that was typed, so 0.1 is 1/10; None if it is missing."""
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
    found = exact(value, place)
    if found is None:
        raise DataError(f"{place}: the number is missing")
    return found


def solve_fractions(design: Design, columns: Sequence[Sequence[Fraction]]) -> Solution[Fraction]:
    """Each column is put over one denominator, so that the long sums are sums of whole numbers."""
    n, span = len(columns[0]), range(len(columns))
    scales = [lcm(*{value.denominator for value in column}) for column in columns]
    whole = [[value.numerator * (scales[j] // value.denominator) for value in columns[j]] for j in span]
    centres = [Fraction(sum(whole[j]) if design.intercept else 0, n * scales[j]) for j in span]

    def scatter(j: int, k: int) -> Fraction:
        return Fraction(sum(map(mul, whole[j], whole[k])), scales[j] * scales[k]) - n * centres[j] * centres[k]

    return solve_exactly(design, n, centres, [[scatter(j, k) if j <= k else Fraction(0) for k in span] for j in span])
