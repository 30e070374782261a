"""Integrals, by rules of quadrature with rational weights.

The rules are exact for a polynomial between finite limits, and for a polynomial times a normal density over the whole
line. For any other integrand they give an arbitrary value that is linear in it.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod

from flint import arb, fmpq, fmpq_mat

from numeric.exact.errors import CannotEvaluateError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.evaluation.events import arbitrary_number, drawn_number, split_duals, with_value
from numeric.exact.evaluation.moments import fingerprints
from numeric.exact.numbers.scalars import NIL, Dual, Value, exp, invert, sign, sqrt
from numeric.exact.terms import TermLike, subterms
from numeric.operators import OpName

# With this many nodes, a rule is exact up to degree _NODES - 1.
_NODES = 9
# The data of an integral that runs from its one limit to ∞.
_FROM_LIMIT = "from"


def _rule(nodes: list[fmpq], moment: Callable[[int], fmpq]) -> list[tuple[fmpq, fmpq]]:
    """Return each node with its weight, such that the weighted sum of the k-th powers is `moment(k)`."""
    powers = fmpq_mat([[node**k for node in nodes] for k in range(_NODES)])
    weights = powers.solve(fmpq_mat([[moment(k)] for k in range(_NODES)]))
    return list(zip(nodes, weights.entries(), strict=True))


_UNIT_INTERVAL = _rule([fmpq(k + 1, _NODES + 2) for k in range(_NODES)], lambda k: fmpq(1, k + 1))
_STANDARD_NORMAL = _rule(
    [fmpq(k - _NODES // 2) for k in range(_NODES)], lambda k: fmpq(0 if k % 2 else prod(range(1, k, 2)))
)


def _degree(term: TermLike, name: str) -> int:
    """Return a bound on the term's degree as a polynomial in the named symbol; at least _NODES if it is none."""
    if name not in term.names:
        return 0
    degrees = [_degree(arg, name) for arg in term.args]
    match term.op:
        case OpName.SYM:
            return 1
        case OpName.ADD | OpName.NEG | OpName.NAMED:
            return max(degrees)
        case OpName.MUL:
            return sum(degrees)
        case OpName.DIV if not degrees[1]:
            return degrees[0]
        case OpName.POW if term.args[1].op == OpName.NUM and term.args[1].data in range(_NODES):
            return degrees[0] * int(term.args[1].data)
    return _NODES


def _factors(term: TermLike, name: str) -> list[TermLike]:
    """Return the factors of a product that depend on the named symbol, where no denominator does."""
    if name not in term.names:
        return []
    if term.op in (OpName.MUL, OpName.NEG) or (term.op == OpName.DIV and name not in term.args[1].names):
        return [factor for arg in term.args for factor in _factors(arg, name)]
    return [term]


def _gaussian_exponents(body: TermLike, name: str) -> list[TermLike]:
    """Return the exponents if the body is a polynomial times exponentials of quadratics, and otherwise []."""
    factors = _factors(body, name)
    exponents = [factor.args[0] for factor in factors if factor.op == OpName.EXP]
    degree = sum(_degree(factor, name) for factor in factors if factor.op != OpName.EXP)
    return exponents if degree < _NODES and all(_degree(each, name) <= 2 for each in exponents) else []


def is_exact(term: TermLike) -> bool:
    """True if `integral` gives the true value of this integral term, and not an arbitrary one.

    It does for a polynomial of degree at most 8 between finite limits, or times a normal density over the whole line.
    """
    body, bound, *limits = term.args
    if term.data is not None:
        return False
    return _degree(body, bound.data) < _NODES if limits else bool(_gaussian_exponents(body, bound.data))


def integral(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate an integral term: truly where that is possible, and otherwise by a stand-in value.

    The value is true for a polynomial between finite limits, or a polynomial times a normal density over the whole line
    (see `is_exact`). For any other integral it is a weighted sum of the integrand at a few points. That is not the true
    value, but it is linear in the integrand, as an integral is.

    Raises CannotEvaluateError for an integral over the whole line whose exponential diverges or is not Gaussian.
    """
    ends = [drawn_number(evaluator, limit, at) for limit in term.args[2:]]
    while ends and evaluator.outer and not _varies(evaluator, term.args[0]):
        evaluator = evaluator.outer
    return _between(evaluator, term, at, ends)


def _varies(evaluator: Evaluator, term: TermLike) -> bool:
    """True if the term, or a definition that it uses, has a variable that the evaluator is differentiating by."""
    definitions = evaluator.sample.problem.setting.definitions
    return any(
        evaluator.is_overridden(name) or (name in definitions and _varies(evaluator, definitions[name].body))
        for name in term.names
    )


def _between(evaluator: Evaluator, term: TermLike, at: Indices, ends: list[Value]) -> Value:
    """Return the value of an integral, given those of its limits, which may be dual numbers."""
    body, bound = term.args[:2]

    def value_at(point: Value, part: TermLike = body) -> Value:
        return drawn_number(with_value(evaluator, bound, point), part, at)

    rank, centre, slopes = split_duals(ends)
    if slopes and not is_exact(term):  # Moving a limit by ε adds or removes a strip of that width.
        strips = {k: slope * value_at(centre[k]) for k, slope in slopes.items()}
        upper = None if term.data == _FROM_LIMIT else len(ends) - 1
        change = sum((strip if k == upper else -strip for k, strip in strips.items()), NIL)
        return Dual(rank, _between(evaluator, term, at, centre), change)
    if len(ends) == 2:
        lower, width = ends[0], ends[1] - ends[0]
        return width * sum((weight * value_at(lower + width * node) for node, weight in _UNIT_INTERVAL), NIL)
    if is_exact(term):
        exponents = _gaussian_exponents(body, bound.data)
        return _gaussian(value_at, [sum((value_at(fmpq(x), each) for each in exponents), NIL) for x in (-1, 0, 1)])
    if term.data is None and any(part.op == OpName.EXP and bound.data in part.names for part in subterms([body])):
        raise CannotEvaluateError("it integrates an exponential that is not a normal density")
    region = str(term.data), fingerprints(ends)
    points = [(arbitrary_number(evaluator, region, k), arbitrary_number(evaluator, k, region)) for k in range(3)]
    return sum((weight * value_at(abs(point)) for point, weight in points), NIL)


def _gaussian(integrand: Callable[[Value], Value], exponent: list[Value]) -> Value:
    """Return the integral of a polynomial times exp(q(x)), given the quadratic q at -1, 0 and 1."""
    before, middle, after = exponent
    precision = 2 * middle - before - after
    if sign(precision) != 1:
        raise CannotEvaluateError("an integral does not converge")
    centre, deviation = (after - before) * invert(2 * precision), sqrt(invert(precision))
    heights = [weight * integrand(centre + deviation * z) * exp(z * z / 2) for z, weight in _STANDARD_NORMAL]
    return sum(heights, NIL) * deviation * (2 * arb.pi()).sqrt()
