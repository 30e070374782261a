"""Plain arithmetic, checked to the digits shown. A printed decimal stands for what rounds or is cut to it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from functools import reduce
from typing import Literal

from flint import arb, ctx, fmpq

from derivations.terms.operators import Op, Operator
from derivations.terms.term import Term, equal, num

Finding = Literal["as printed", "within rounding", "differs", "rescaled", "undefined", "too large"]

_NUMERAL = re.compile(r"(\d*)(?:\.|\{,\}|(?<=\d),)(\d+)")
_THOUSANDS = re.compile(r"(?<=\d)(?:\{,\}|\\,|,)(?=\d{3}(?!\d))")
# A whole number this large may have been rounded; a smaller one is a count or a constant of the formula.
_ROUNDED_FROM = 100
_MAX_EXPONENT = 400
_MAX_BITS = 100_000
# The precision of roots, logarithms and exponentials.
_WORKING_BITS = 256
# Two enclosures that overlap show equality only if each is at most this share of the last digit, or of a side's value.
_NEGLIGIBLE = Fraction(1, 10**20)


@dataclass(frozen=True)
class Interval:
    """A closed interval with exact ends. Arithmetic on intervals encloses every possible result."""

    low: Fraction
    high: Fraction

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __mul__(self, other: "Interval") -> "Interval":
        return _hull(*[a * b for a in (self.low, self.high) for b in (other.low, other.high)])

    def __pow__(self, exponent: int) -> "Interval":
        bits = max(end.numerator.bit_length() + end.denominator.bit_length() for end in (self.low, self.high))
        straddles = self.low <= 0 <= self.high
        if exponent < 0 and self.low == self.high == 0:
            raise ZeroDivisionError
        if abs(exponent) > _MAX_EXPONENT or abs(exponent) * bits > _MAX_BITS or (exponent < 0 and straddles):
            raise ArithmeticError
        ends = self.low**exponent, self.high**exponent
        return _hull(*ends, Fraction(0)) if straddles and exponent > 0 else _hull(*ends)

    def meets(self, other: "Interval") -> bool:
        """True if the two intervals have a point in common."""
        return self.low <= other.high and other.low <= self.high

    def through(self, increasing: Callable[[arb], arb]) -> "Interval":
        """Return an interval that encloses the image of this one under an increasing function, such as `arb.log`.

        Raises ArithmeticError if the function is undefined or too large at either end.
        """
        with ctx.workprec(_WORKING_BITS):
            ends = [increasing(arb(fmpq(end.numerator, end.denominator))) for end in (self.low, self.high)]
            if not all(end.is_finite() and abs(end.mid().man_exp()[1]) < _MAX_BITS for end in ends):
                raise ArithmeticError
            return Interval(_fraction(ends[0].lower()), _fraction(ends[1].upper()))


def _hull(*points: Fraction) -> Interval:
    """Return the smallest interval that holds these points."""
    return Interval(min(points), max(points))


def _fraction(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def last_places(tex: str) -> dict[Fraction, Fraction]:
    """Return the unit of the last digit of each decimal in the text: "0.50" gives {1/2: 1/100}."""
    places: dict[Fraction, Fraction] = {}
    for whole, digits in _NUMERAL.findall(_THOUSANDS.sub("", tex)) + _NUMERAL.findall(tex):
        if len(whole + digits) <= _MAX_EXPONENT:
            value, unit = Fraction(f"{whole or 0}.{digits}"), Fraction(1, 10 ** len(digits))
            places[value] = max(unit, places.get(value, unit))
    return places


def _printed(value: Fraction, unit: Fraction) -> Interval:
    """Return the numbers that round or are cut to this value, whose last digit has this unit."""
    # The upper end is open: 0.98 is not 0.97 cut short.
    spread = Interval(abs(value) - unit / 2, abs(value) + unit * (1 - Fraction(1, 10**30)))
    return -spread if value < 0 else spread if value else _hull(-spread.high, spread.high)


def _value(term: Term, units: Mapping[Fraction, Fraction]) -> Interval:
    """Return an enclosure of the term, in which each numeral listed in `units` stands for all that print as it.

    Raises ArithmeticError where the term is undefined or too large.
    """
    if term.op == Op.NUM:
        return _printed(term.data, units[abs(term.data)]) if abs(term.data) in units else _hull(term.data)
    if term.op == Op.PI:
        return _hull(Fraction(0)).through(lambda _: arb.pi())
    first = _value(term.args[0], units)
    if term.op == Op.POW:
        exponent = _value(term.args[1], {})
        if exponent.low == exponent.high and exponent.low.denominator == 1:
            return first ** int(exponent.low)
        return (first.through(arb.log) * _value(term.args[1], units)).through(arb.exp)
    rest = [_value(arg, units) for arg in term.args[1:]]
    match term.op:
        case Op.ADD | Op.MUL:
            return reduce(Interval.__add__ if term.op == Op.ADD else Interval.__mul__, rest, first)
        case Op.DIV:
            return first * rest[0] ** -1
        case Op.NEG:
            return -first
        case Op.ABS:
            ends = abs(first.low), abs(first.high)
            return _hull(*ends, Fraction(0)) if first.low < 0 < first.high else _hull(*ends)
    return first.through(getattr(arb, term.op))


def _result(term: Term) -> Term | None:
    """Return the numeral if the side is only that, signed or times a power of ten; and otherwise None."""
    match term:
        case Term(Op.NUM):
            return term
        case Term(Op.NEG, (inner,)) | Term(Op.MUL, (inner, Term(Op.POW, (Term(Op.NUM, _, 10), _)))):
            return _result(inner)
    return None


def _units(side: Term, places: Mapping[Fraction, Fraction], rounds_wholes: bool) -> dict[Fraction, Fraction]:
    numerals = [abs(part.data) for part in side.walk() if part.op == Op.NUM and part.data.denominator == 1]
    wholes = [value for value in numerals if value >= _ROUNDED_FROM or (rounds_wholes and _result(side))]
    return dict.fromkeys(wholes, Fraction(1)) | dict(places)


def compare(relation: Term, left_tex: str, right_tex: str, is_approximate: bool = False) -> Finding:
    """Say whether a relation between numbers holds, to the digits shown in the LaTeX of its two sides.

    | result | meaning |
    |---|---|
    | "as printed" | it holds exactly, or one side rounds or truncates to the other: 2/3 = 0.67 |
    | "within rounding" | it can hold only if the numbers put in were themselves rounded |
    | "rescaled" | an equation holds only as a percentage, or to a few significant figures |
    | "differs" | it is false |
    | "undefined" | a side divides by zero |
    | "too large" | a side could not be worked out to the digits shown |

    `is_approximate` says that the sign is ≈, so that a small whole number alone on a side may be rounded too.
    """
    sides, places = relation.args, [last_places(left_tex), last_places(right_tex)]
    try:
        exact = [_value(side, {}) for side in sides]
        is_whole = [value.low == value.high and value.low.denominator == 1 for value in exact]
        units = [
            _units(sides[k], places[k], is_approximate or bool(places[1 - k])) if not all(is_whole) else places[k]
            for k in (0, 1)
        ]
        loose = [_value(side, unit) for side, unit in zip(sides, units, strict=True)]
    except ZeroDivisionError:
        return "undefined"
    except ArithmeticError:
        return "too large"
    if relation.op != Op.EQ:
        # Two numerals are compared as they stand: nothing was worked out from them.
        compared = exact if all(map(_result, sides)) else loose
        return _order(relation.op, exact[0] + -exact[1], compared[0] + -compared[1])
    if loose[0].meets(loose[1]) and not _are_sharp(exact, places):
        return "too large"
    shown = [loose[k] if _shows_its_digits(sides[k], places[k], is_approximate) else exact[k] for k in (0, 1)]
    if exact[0].meets(shown[1]) or (shown[0].meets(exact[1]) and (not _result(sides[1]) or is_whole[0] == is_whole[1])):
        return "as printed"
    if loose[0].meets(loose[1]):
        return "within rounding"
    # A share is often given as a percentage, and a large number to a few figures.
    return "rescaled" if _rescaled(loose[0], loose[1]) or _to_few_figures(exact[0], sides[1], places[1]) else "differs"


def _are_sharp(values: Sequence[Interval], places: Sequence[Mapping[Fraction, Fraction]]) -> bool:
    """True if these enclosures are far narrower than each printed digit, and than each value that is not zero."""
    sizes = [min(abs(each.low), abs(each.high)) for each in values if each.low > 0 or each.high < 0]
    finest = min([Fraction(1), *sizes, *[unit for side in places for unit in side.values()]])
    return all(each.high - each.low <= finest * _NEGLIGIBLE for each in values)


def _shows_its_digits(side: Term, places: Mapping[Fraction, Fraction], is_approximate: bool) -> bool:
    """True if the side is a numeral to which the other may be rounded. After =, one digit is too few: 0.7 + 0.6 ≠ 1."""
    numeral = _result(side)
    if numeral is None:
        return False
    is_one_digit = Op.POW not in side.ops and not places and abs(numeral.data) < 10
    return is_approximate or not is_one_digit


def _rescaled(left: Interval, right: Interval) -> bool:
    return any(
        (small * _hull(Fraction(100))).meets(large) and 0 < abs(small.high) <= 1
        for small, large in [(left, right), (right, left)]
    )


def is_in_other_units(relation: Term, left_tex: str, right_tex: str) -> bool:
    """True if the sides agree once one of them is counted in thousands, millions or billions."""
    left, right = relation.args
    scaled = (equal(left * num(Fraction(1000) ** power), right) for power in (-3, -2, -1, 1, 2, 3))
    return any(compare(each, left_tex, right_tex) in ("as printed", "within rounding") for each in scaled)


def _to_few_figures(value: Interval, side: Term, places: Mapping[Fraction, Fraction]) -> bool:
    if side.op != Op.NUM or places or side.data < _ROUNDED_FROM:
        return False
    digits = str(side.data)
    return value.meets(_printed(side.data, Fraction(10 ** min(len(digits) - len(digits.rstrip("0")), len(digits) - 2))))


def _order(op: Operator, exact: Interval, loose: Interval) -> Finding:
    def always(gap: Interval) -> bool:
        return {
            Op.LT: gap.high < 0,
            Op.LE: gap.high <= 0,
            Op.GT: gap.low > 0,
            Op.GE: gap.low >= 0,
            Op.NE: gap.low > 0 or gap.high < 0,
        }[op]

    if always(exact):
        return "as printed"
    return "within rounding" if always(_hull(loose.low)) or always(_hull(loose.high)) else "differs"


def worked_out(side: Term) -> str:
    """Return an arithmetic expression's value as text: a whole number in full, others to 7 significant figures."""
    value = _value(side, {}).low
    shown = Context(prec=7).divide(value.numerator, value.denominator)
    return str(value) if value.denominator == 1 else f"{shown.normalize():f}"
