"""The rough value of a term that is plain arithmetic."""

import math
from collections.abc import Callable, Mapping

from derivations.terms.operators import Op, Operator
from derivations.terms.term import Term

_ARITHMETIC: Mapping[Operator, Callable[..., float]] = {
    Op.ADD: lambda *summands: math.fsum(summands),
    Op.MUL: lambda *factors: math.prod(factors),
    Op.NEG: lambda value: -value,
    Op.DIV: lambda above, below: above / below,
    Op.POW: math.pow,
    Op.SQRT: math.sqrt,
    Op.EXP: math.exp,
    Op.LOG: math.log,
    Op.ABS: abs,
    Op.PI: lambda: math.pi,
}


def is_arithmetic(term: Term) -> bool:
    """True if the term is arithmetic on numbers alone, as 3/2 and √2 are."""
    return term.ops <= {Op.NUM, *_ARITHMETIC}


def approximately(number: Term) -> float:
    """Return the value of a term that passes `is_arithmetic`. Raises ArithmeticError or ValueError if it has none."""
    return float(number.data) if number.op == Op.NUM else _ARITHMETIC[number.op](*map(approximately, number.args))
