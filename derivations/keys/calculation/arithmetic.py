"""A formula with numbers put in, shown with enough digits for the line to add up."""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import NamedTuple

from derivations.document import numeral
from derivations.keys import rounding
from derivations.terms.operators import Op, Operator
from derivations.terms.setting import Setting
from derivations.terms.term import Term, node, num, substitute
from numeric.judge import CannotEvaluateError, UndefinedValueError, evaluate

# What `value_of` raises where a formula has no value, as for the root of a negative number.
NO_VALUE = (ZeroDivisionError, UndefinedValueError, CannotEvaluateError)
_NO_DEFINITIONS = Setting()
_RATIONAL: Mapping[Operator, Callable[[Fraction, Fraction], Fraction]] = {
    Op.ADD: operator.add,
    Op.MUL: operator.mul,
    Op.DIV: operator.truediv,
}


class Equality(NamedTuple):
    """One step of a worked calculation, such as "≈ 0.333": its `sign`, = or ≈, and the expression on its `right`."""

    sign: Operator
    right: Term


def sign_for(is_exact: bool) -> Operator:
    """Return = for an exact value, and ≈ for a rounded one."""
    return Op.EQ if is_exact else Op.APPROX


def value_of(formula: Term, inputs: Mapping[Term, Fraction]) -> Fraction:
    """Return a formula's value, given in `inputs` a number for each symbol, or for a whole part such as a sum.

    It is exact, except that a root or the like is found to far more digits than are shown. Raises one of NO_VALUE if
    the formula has no value.
    """
    if formula in inputs:
        return inputs[formula]
    if formula.op == Op.NUM:
        return Fraction(formula.data)
    operands = [value_of(part, inputs) for part in formula.args]
    is_whole_power = formula.op == Op.POW and operands[1].denominator == 1
    if formula.op in _RATIONAL or is_whole_power:
        # A class needs these so often that setting up the exact evaluator for each would take most of the time.
        return reduce(_RATIONAL.get(formula.op, operator.pow), operands)
    if formula.op in (Op.NEG, Op.NAMED):
        return -operands[0] if formula.op == Op.NEG else operands[0]
    value = evaluate(formula.with_args(map(num, operands)), _NO_DEFINITIONS, {})
    return Fraction(getattr(value, "near", value))  # type: ignore[arg-type]


def worked(
    formula: Term,
    inputs: Mapping[Term, Fraction],
    typed: Collection[Term],
    decimals: int,
    alike: Sequence[Term] = (),
) -> list[Equality]:
    """Return the two steps that work a formula out in numbers: for a/b, "= 1/3" and then "≈ 0.333".

    `inputs` has the value of each symbol. The result is rounded to about `decimals` places. If the formula is itself an
    input, only the second step is returned.

    The inputs are shown with enough digits that a reader who works the line as printed gets the printed result. That
    must hold for the formulas in `alike` too, such as the other end of an interval. The symbols in `typed` are shown
    with all their digits.
    """
    values = {each: value_of(each, inputs) for each in (formula, *alike)}
    for places in count(decimals):
        texts = {
            symbol: rounding.as_typed(number) if symbol in typed else rounding.written(number, places)
            for symbol, number in inputs.items()
        }
        shown = {symbol: Fraction(text) for symbol, text in texts.items()}
        if all(_adds_up(each, shown, value, decimals) for each, value in values.items()):
            break
        typed = ()
    numbers = substitute(formula, {symbol: numeral(text) for symbol, text in texts.items()})
    value = values[formula]
    result = rounding.written(value, decimals)
    last = Equality(sign_for(value_of(formula, shown) == Fraction(result) == value), numeral(result))
    first = Equality(sign_for(shown == inputs), numbers)
    return [last] if formula in inputs else [first, last]


def joined(first: Term, equalities: Sequence[Equality]) -> Term:
    """Return the chain a = b ≈ c as one term to print, given a and then each sign with what follows it."""
    for sign, right in equalities:
        first = node(sign, first, right)
    return first


def _adds_up(formula: Term, shown: Mapping[Term, Fraction], value: Fraction, decimals: int) -> bool:
    """True if the formula, worked exactly on the numbers shown, rounds to what is printed for the value."""
    result = Fraction(rounding.written(value, decimals))
    places = max(rounding.places_for(value, decimals), rounding.exact_places(result, 400) or 0)
    try:
        return rounding.rounded(value_of(formula, shown), places) == result
    except NO_VALUE:
        return False
