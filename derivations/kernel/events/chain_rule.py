"""Derivatives of unknown functions, and of integrals whose limits vary."""

from __future__ import annotations

import re

from derivations.kernel.events.integrals import NOT_POINTWISE
from derivations.kernel.scalar.derivatives import ordered_product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.rules import Differentiator
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.events import is_bound_variable, is_in_subscript
from derivations.terms.mass_functions import FROM_LIMIT, UP_TO_LIMIT
from derivations.terms.opaque import is_smooth_function
from derivations.terms.operators import Op
from derivations.terms.symbol import symbol
from derivations.terms.term import ZERO, Term, add, substitute

# The sign with which the integrand at each limit enters the derivative, by the data of the integral.
_SIGNS_OF_LIMITS = {None: (-1, 1), FROM_LIMIT: (-1,), UP_TO_LIMIT: (1,)}
_PARTIAL = re.compile(r"\\partial_\{(\d+)\} ")


def of_unknown_function(normaliser: ScalarNormaliser, d: Differentiator, term: Term) -> Term:
    """Return the derivative of an unknown function, such as f(g(x)), by the chain rule. It is taken to be smooth.

    `d` says what the variable is. Raises OutOfReachError if it is not a function of numbers that may be smooth, as a
    maximum is not, or if it has the variable or a defined symbol in its subscript, as f_θ has.
    """
    if not is_smooth_function(_PARTIAL.sub("", term.data)) or any(map(is_bound_variable, term.names)):
        raise OutOfReachError("a derivative is taken of something that does not vary smoothly")
    if any(is_in_subscript(name, symbol(term.data)) for name in (d.variable.data, *d.setting.definitions)):
        raise OutOfReachError("a derivative is taken of a function that may vary with its subscript")
    parts = []
    for position, argument in enumerate(term.args):
        if (slope := d.of(argument)) is ZERO:
            continue
        if not normaliser.is_number(argument):
            raise OutOfReachError("a derivative is taken of an unknown function of a matrix")
        parts.append(ordered_product(Term(Op.OPAQUE, term.args, _name_of_derivative(term, position)), slope))
    return add(*parts)


def _name_of_derivative(call: Term, position: int) -> str:
    """Return the name of a function's derivative in one argument: f' if it has no other but indices, or else ∂₂f.

    Partial derivatives are listed in the order of the arguments, since those of a smooth function commute.
    """
    name = symbol(call.data)
    is_only_argument = position == name.slots == len(call.args) - 1
    if is_only_argument and not name.above.strip("'") and not _PARTIAL.match(name):
        return name.with_above(name.above + "'")
    positions = sorted([position + 1, *map(int, _PARTIAL.findall(name))])
    return "".join(rf"\partial_{{{each}}} " for each in positions) + _PARTIAL.sub("", name)


def of_integral(d: Differentiator, term: Term) -> Term:
    """Return the derivative of an `Op.INTEGRAL` term by the fundamental theorem of calculus.

    Raises OutOfReachError unless only its limits vary, and its integrand may be taken to be continuous.
    """
    body, bound, *limits = term.args
    signs = _SIGNS_OF_LIMITS.get(term.data, ())
    functions = (part.data for part in body.walk() if part.op == Op.OPAQUE)
    is_continuous = body.ops.isdisjoint({*NOT_POINTWISE, Op.INDICATOR, Op.DIFF}) and all(
        map(is_smooth_function, functions)
    )
    if not limits or len(signs) != len(limits) or not is_continuous or d.of(body) is not ZERO:
        raise OutOfReachError("a derivative is taken under an integral")
    slopes = [(sign, limit, d.of(limit)) for sign, limit in zip(signs, limits, strict=True)]
    return add(
        *[
            sign * ordered_product(substitute(body, {bound: limit}), slope)
            for sign, limit, slope in slopes
            if slope is not ZERO
        ]
    )
