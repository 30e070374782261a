"""Exact numbers beyond the rationals, and the functions on them.

There are five kinds, and each can hold those before it: a rational (FLINT's `fmpq`); a sum of square roots (`Surd`); a
ball (FLINT's `arb`), which is an interval that is sure to hold the number; a polynomial in random variables
(`RandomValue`); and a dual number (`Dual`), which carries a derivative.
"""

from __future__ import annotations

from typing import Any, NoReturn, TypeAlias

from flint import arb, fmpq, fmpz

from numeric.exact.budget import MAX_BITS
from numeric.exact.errors import UndefinedValueError, WorkLimitError

# The types mix through Python's operators, in more ways than a union could say.
Value: TypeAlias = Any

NIL, UNIT, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_MAX_ROOTS = 40
_SMALL_SQUARES = [(prime, prime * prime) for prime in (2, 3, 5, 7, 11, 13)]


class RingElement:
    """The base class of the special values of exact evaluation: sums of roots, random polynomials, duals and matrices.

    A subclass defines `plus` and `times`, and gets Python's +, - and * from them. When two kinds of value meet, the one
    with the higher `rank` does the arithmetic.
    """

    __slots__ = ()
    rank = 0

    def plus(self, other: Value) -> Value:
        """Return self + other. It is abstract: each subclass implements it, and here it raises NotImplementedError.

        `other` is a plain number or a value whose `rank` is no higher than this one's; the + operator sees to that.
        """
        raise NotImplementedError

    def times(self, other: Value) -> Value:
        """Return self * other. It is abstract: each subclass implements it, and here it raises NotImplementedError.

        `other` is a plain number or a value whose `rank` is no higher than this one's; the * operator sees to that.
        """
        raise NotImplementedError

    def __add__(self, other: Value) -> Value:
        return other.plus(self) if isinstance(other, RingElement) and other.rank > self.rank else self.plus(other)

    def __mul__(self, other: Value) -> Value:
        return other.times(self) if isinstance(other, RingElement) and other.rank > self.rank else self.times(other)

    def __radd__(self, other: Value) -> Value:
        return self.plus(other)

    def __rmul__(self, other: Value) -> Value:
        return self.times(other)

    def __neg__(self) -> Value:
        return self.times(-UNIT)

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other


class Surd(RingElement):
    """An irrational sum of square roots, Σ c·√r, held as pairs (c, r).

    No two radicands r have a square as their product, so the roots are linearly independent.
    """

    __slots__ = ("terms",)
    rank = 1

    def __init__(self, terms: list[tuple[fmpq, fmpz]]) -> None:
        self.terms = terms

    @staticmethod
    def of(terms: list[tuple[fmpq, fmpz]]) -> Value:
        """Return Σ c·√r for these pairs (c, r), with like roots merged.

        The result is a rational if no root is left, and an enclosing interval if too many are.
        """
        merged: list[tuple[fmpq, fmpz]] = []
        for factor, radicand in terms:
            if radicand.is_square():
                factor, radicand = factor * radicand.isqrt(), fmpz(1)
            for at, (earlier, base) in enumerate(merged):
                if (product := base * radicand).is_square():
                    merged[at] = (earlier + factor * product.isqrt() / base, base)
                    break
            else:
                merged.append((factor, radicand))
        merged = [term for term in merged if term[0]]
        if all(radicand == 1 for _, radicand in merged):
            return merged[0][0] if merged else NIL
        return Surd(merged) if len(merged) <= _MAX_ROOTS else ball(Surd(merged))

    def plus(self, other: Value) -> Value:
        """Return self + other: exactly, or as an enclosing interval if other is an interval."""
        if isinstance(other, arb):
            return ball(self) + other
        return Surd.of(self.terms + (other.terms if isinstance(other, Surd) else [(other, fmpz(1))]))

    def times(self, other: Value) -> Value:
        """Return self * other: exactly, or as an enclosing interval if other is an interval."""
        if isinstance(other, arb):
            return ball(self) * other
        if not isinstance(other, Surd):
            return Surd([(factor * other, radicand) for factor, radicand in self.terms]) if other else NIL
        products = [(a * b, r * s, r.gcd(s)) for a, r in self.terms for b, s in other.terms]
        return Surd.of([(factor * common, radicand // (common * common)) for factor, radicand, common in products])

    def inverse(self) -> Value:
        """Return 1 / self: exactly if there are at most two terms, and otherwise as an enclosing interval."""
        if len(self.terms) > 2:
            return invert(ball(self))
        conjugate = Surd([self.terms[0], *[(-factor, radicand) for factor, radicand in self.terms[1:]]])
        return conjugate * (1 / (self * conjugate))


class RandomValue(RingElement):
    """The abstract base class of a random quantity that is kept symbolic, with no outcome chosen yet.

    It can be added and multiplied. Any other operation, such as division or a comparison, calls `require_outcomes`,
    which raises. `RandomPolynomial` implements it.
    """

    __slots__ = ()
    rank = 2

    def require_outcomes(self) -> NoReturn:
        """Always raise, for an operation such as division that needs this value at a definite outcome.

        The error is OutcomeNeeded, naming the discrete draws to fix; or CannotEvaluateError if it depends on none.
        """
        raise NotImplementedError


class Dual(RingElement):
    """A dual number, value + slope·ε with ε² = 0. A function of it carries its derivative in `slope`.

    Each derivative has its own ε, told apart by `rank`. An inner derivative has the higher rank.
    """

    __slots__ = ("rank", "slope", "value")

    def __init__(self, tag: int, value: Value, slope: Value) -> None:
        self.rank, self.value, self.slope = tag, value, slope

    def plus(self, other: Value) -> Value:
        """Return the dual number self + other, by adding the values and adding the slopes.

        If `other` is no dual number of the same `rank`, it is a constant for this derivative, and the slope is
        unchanged.
        """
        if isinstance(other, Dual) and other.rank == self.rank:
            return Dual(self.rank, self.value + other.value, self.slope + other.slope)
        return Dual(self.rank, self.value + other, self.slope)

    def times(self, other: Value) -> Value:
        """Return self * other, by the product rule."""
        if isinstance(other, Dual) and other.rank == self.rank:
            return Dual(self.rank, self.value * other.value, self.value * other.slope + self.slope * other.value)
        return Dual(self.rank, self.value * other, self.slope * other)

    def chain(self, value: Value, derivative: Value) -> Dual:
        """Return the dual number f(self) by the chain rule: `value`, with the slope `derivative * self.slope`.

        The caller supplies `value` = f(self.value) and `derivative` = f'(self.value).
        """
        return Dual(self.rank, value, derivative * self.slope)


FIRST_DUAL_RANK = RandomValue.rank + 1


def ball(number: Value) -> arb:
    """Return an interval that is sure to hold the number."""
    if isinstance(number, Surd):
        return sum((arb(radicand).sqrt() * factor for factor, radicand in number.terms), arb(0))
    if isinstance(number, RandomValue):
        number.require_outcomes()
    return number if isinstance(number, arb) else arb(number)


def midpoint(number: Value) -> fmpq:
    """Return a rational near the number, for display and to steer a search."""
    if type(number) is fmpq:
        return number
    mantissa, exponent = ball(number).mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** max(-4000, min(4000, int(exponent)))


def sign(number: Value) -> int | None:
    """Return -1, 0 or 1; or None if the number is known only as an interval that holds 0 and other numbers."""
    if type(number) is fmpq:
        return (1 if number.p > 0 else -1) if number else 0
    if isinstance(number, Dual):
        return sign(number.value)
    enclosure = ball(number)
    if enclosure > 0:
        return 1
    if enclosure < 0:
        return -1
    return 0 if enclosure.is_zero() else None


def is_zero(number: Value) -> bool:
    """True if the value is exactly the rational 0. An interval or a matrix never is."""
    return type(number) is fmpq and not number


def invert(number: Value) -> Value:
    """Return 1 / number. Raises UndefinedValueError if the number is or may be 0."""
    if type(number) is fmpq and number:
        return UNIT / number
    if isinstance(number, Dual):
        inverse = invert(number.value)
        return number.chain(inverse, -inverse * inverse)
    if isinstance(number, Surd):
        return number.inverse()
    if not sign(number):
        raise UndefinedValueError("a division by zero")
    return 1 / number


def sqrt(number: Value) -> Value:
    """Return the square root, exactly for a rational. Raises UndefinedValueError if the number may be negative."""
    if isinstance(number, Dual):
        root = sqrt(number.value)
        return number.chain(root, invert(root) * HALF)
    if sign(number) not in (0, 1):
        raise UndefinedValueError("the root of a negative number")
    if type(number) is not fmpq:
        return ball(number).sqrt()
    factor, radicand = fmpq(1, number.q), number.p * number.q
    if radicand.is_square():
        return factor * radicand.isqrt()
    for prime, square in _SMALL_SQUARES:
        while radicand % square == 0:
            factor, radicand = factor * prime, radicand // square
    return Surd([(factor, radicand)])


def log(number: Value) -> Value:
    """Return the natural logarithm. Raises UndefinedValueError unless the number is surely positive."""
    if isinstance(number, Dual):
        return number.chain(log(number.value), invert(number.value))
    if sign(number) != 1:
        raise UndefinedValueError("the logarithm of a number that is not positive")
    return NIL if is_zero(number - 1) else ball(number).log()


def exp(number: Value) -> Value:
    """Return e to the power of the number. Raises WorkLimitError if that overflows."""
    if isinstance(number, Dual):
        value = exp(number.value)
        return number.chain(value, value)
    if is_zero(number):
        return UNIT
    value = ball(number).exp()
    if not value.is_finite():
        raise WorkLimitError
    return value


def absolute(number: Value) -> Value:
    """Return the absolute value of a number.

    A dual number, which carries a derivative, raises UndefinedValueError if it is or may be 0. A plain 0 gives 0.
    """
    direction = sign(number)
    if isinstance(number, Dual) and not direction:
        raise UndefinedValueError("the derivative of an absolute value at 0")
    return abs(ball(number)) if direction is None else number * fmpq(direction)


def bit_size(number: Value) -> int:
    """Return roughly how many bits it takes to write the number."""
    if isinstance(number, Dual):
        return bit_size(number.value) + bit_size(number.slope)
    if isinstance(number, Surd):
        return sum(factor.height_bits() + radicand.bit_length() for factor, radicand in number.terms)
    return number.height_bits() if type(number) is fmpq else 1


def whole_power(base: Value, exponent: int) -> Value:
    """Return base to an integer power, by repeated squaring. For a matrix the exponent must be at least 1."""
    if exponent < 0:
        base, exponent = invert(base), -exponent
    if exponent > 2 and exponent * max(bit_size(base), 25) > MAX_BITS:
        raise WorkLimitError
    if type(base) is fmpq:
        return base**exponent
    if exponent < 2:
        return base if exponent else UNIT
    half = whole_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def power(base: Value, exponent: Value) -> Value:
    """Return a number to any power: exactly for a whole or half-whole exponent or a rational root, else as an interval.

    Raises UndefinedValueError for 0 to a negative power, and for a negative base with an exponent that is not whole.
    """
    if type(exponent) is fmpq and exponent.q <= 2:
        return whole_power(base if exponent.q == 1 else sqrt(base), int(exponent.p))
    if is_zero(base) and sign(exponent) == 1:
        return NIL
    if type(base) is fmpq and type(exponent) is fmpq and base > 0 and exponent.q < 100:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return whole_power(root, int(exponent.p))
    return exp(exponent * log(base))
