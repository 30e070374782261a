"""A formula with numbers put in, shown with enough digits for the line to add up."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from derivations.document import numeral
from derivations.keys import rounding
from derivations.terms.operators import Op, Operator
from derivations.terms.setting import Setting
from derivations.terms.term import Term, node, num, substitute
from numeric.judge import CannotEvaluateError, UndefinedValueError, evaluate

# What `value_of` raises where a formula has no value, as for the root of a negative number.
NO_VALUE = (UndefinedValueError, CannotEvaluateError)
_NO_DEFINITIONS = Setting()


class Equality(NamedTuple):
    """One more part of a worked line: the sign = or ≈, and what follows it."""

    sign: Operator
    right: Term


def sign_for(is_exact: bool) -> Operator:
    """Return = for an exact value, and ≈ for a rounded one."""
    return Op.EQ if is_exact else Op.APPROX


def value_of(formula: Term, inputs: Mapping[Term, Fraction]) -> Fraction:
    """Return a formula's value, given a number for each symbol. A root is found to far more digits than are shown."""
    return _evaluated(substitute(formula, {symbol: num(number) for symbol, number in inputs.items()}))


# Every student's paper repeats much of the same arithmetic, and no object lives across papers to hold the results.
@lru_cache(maxsize=4096)
def _evaluated(term: Term) -> Fraction:
    value = evaluate(term, _NO_DEFINITIONS, {})
    return Fraction(getattr(value, "near", value))  # type: ignore[arg-type]


def worked(
    formula: Term,
    inputs: Mapping[Term, Fraction],
    typed: Collection[Term],
    decimals: int,
    alike: Sequence[Term] = (),
) -> list[Equality]:
    """Return the formula with numbers put in, and then its result.

    The inputs get as many digits as it takes for the line, worked as it is shown, to round to the result. Those in
    `typed` keep the digits that they were given with. The same digits must serve the formulas in `alike`, such as
    the other end of an interval.
    """
    values = {each: value_of(each, inputs) for each in (formula, *alike)}
    for places in count(decimals):
        texts = {
            symbol: rounding.as_typed(number) if symbol in typed else rounding.written(number, places)
            for symbol, number in inputs.items()
        }
        if all(_adds_up(_with_numerals(each, texts), value, decimals) for each, value in values.items()):
            break
        typed = ()
    numbers, value = _with_numerals(formula, texts), values[formula]
    result = rounding.written(value, decimals)
    last = Equality(sign_for(_evaluated(numbers) == Fraction(result) == value), numeral(result))
    first = Equality(sign_for(all(Fraction(texts[symbol]) == inputs[symbol] for symbol in inputs)), numbers)
    return [last] if formula in inputs else [first, last]


def joined(first: Term, equalities: Sequence[Equality]) -> Term:
    """Return a = b ≈ c as one term to print."""
    for sign, right in equalities:
        first = node(sign, first, right)
    return first


def _with_numerals(formula: Term, texts: Mapping[Term, str]) -> Term:
    return substitute(formula, {symbol: numeral(text) for symbol, text in texts.items()})


def _adds_up(numbers: Term, value: Fraction, decimals: int) -> bool:
    """True if the numbers, worked exactly, round to what is printed for the value."""
    result = Fraction(rounding.written(value, decimals))
    places = max(rounding.places_for(value, decimals), rounding.exact_places(result, 400) or 0)
    try:
        return rounding.rounded(_evaluated(numbers), places) == result
    except NO_VALUE:
        return False
