"""The rules for numbers, addition, multiplication, division and powers."""

from __future__ import annotations

from functools import lru_cache

from flint import fmpq

from numeric.exact.budget import MAX_BITS
from numeric.exact.errors import CannotEvaluateError, WorkLimitError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.evaluation.sums import bound_indices, bounded_product
from numeric.exact.numbers import matrices, scalars
from numeric.exact.numbers.matrices import ExactMatrix
from numeric.exact.numbers.scalars import Value, invert, sign
from numeric.exact.terms import DefinitionLike, TermLike
from numeric.operators import OpName

_TWO = fmpq(2)


# The same few numbers occur in every claim, so no sample can own this cache.
@lru_cache(maxsize=1024)
def rational(number: TermLike) -> fmpq:
    """Return the number that a numeric literal term holds, as an exact FLINT rational."""
    return fmpq(number.data.numerator, number.data.denominator)


def add(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate an addition exactly: return the sum of the term's arguments, with its free indices as in `at`."""
    total = evaluator.value(term.args[0], at)
    for part in term.args[1:]:
        total = (
            total - evaluator.value(part.args[0], at) if part.op == OpName.NEG else total + evaluator.value(part, at)
        )
    return total


def multiply(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a product of numbers or matrices exactly, in the written order, with its free indices as in `at`."""
    product = evaluator.value(term.args[0], at)
    for part in term.args[1:]:
        factor = evaluator.value(part, at)
        if type(factor) is ExactMatrix and type(product) is ExactMatrix:
            cost = product.shape[0] * factor.shape[0] * factor.shape[1]
            evaluator.work.spend(cost if None in (factor.rational, product.rational) else 4 + cost // 20)
        product = product * factor
    return product


def divide(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a quotient exactly: a number or a matrix over a number, with its free indices as in `at`.

    Raises UndefinedValueError if the divisor is 0, and CannotEvaluateError if it is a matrix.
    """
    top, bottom = evaluator.value(term.args[0], at), evaluator.number(term.args[1], at)
    return top / bottom if type(top) is fmpq and type(bottom) is fmpq and bottom else top * invert(bottom)


def power(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a term base^exponent: a number to any power, or a square matrix to a whole power.

    `at` gives the free indices. A negative power of a matrix uses its inverse. Raises CannotEvaluateError if a matrix's
    exponent is not whole or is too large (about 64), and UndefinedValueError if the power does not exist.
    """
    if term.args[1].op == OpName.NUM and rational(term.args[1]) == _TWO:
        return _square(evaluator, term.args[0], at)
    exponent = evaluator.number(term.args[1], at)
    if type(exponent) is fmpq and exponent.q == 1 and exponent.p % 2 == 0:
        base, exponent = _square(evaluator, term.args[0], at), exponent / 2
    else:
        base = evaluator.value(term.args[0], at)
    if not isinstance(base, ExactMatrix):
        return scalars.power(base, exponent)
    if type(exponent) is not fmpq or exponent.q != 1 or abs(exponent) > 64:
        raise CannotEvaluateError("it raises a matrix to a power that is not a small whole number")
    if not exponent:
        return matrices.identity(base.shape[0])
    evaluator.work.spend(base.shape[0] ** 2)
    return scalars.whole_power(matrices.inverse(base) if exponent < 0 else base, abs(int(exponent.p)))


def _square(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the square of the term. The square of a root is its radicand, even if the root has no exact value."""
    problem = evaluator.sample.problem
    if term.op == OpName.SQRT:
        radicand = evaluator.number(term.args[0], at)
        if type(radicand) is fmpq or not _never_negative(evaluator, term.args[0], at):
            # This raises if the root does not exist.
            scalars.sqrt(radicand)
        return radicand
    if term.op == OpName.SYM and term.data in problem.roots and not evaluator.is_overridden(term.data):
        meaning = problem.meanings[term.data]
        return _square(evaluator, meaning.body, _definition_indices(evaluator, meaning, term, at))
    if term.op == OpName.NAMED:
        return _square(evaluator, term.args[0], at)
    if term.op == OpName.DIV and problem.has_root(term):
        return _square(evaluator, term.args[0], at) * invert(_square(evaluator, term.args[1], at))
    if term.op == OpName.MUL and problem.has_root(term) and term.names.isdisjoint(problem.setting.shapes):
        squares = [_square(evaluator, factor, at) for factor in term.args]
        if not any(isinstance(square, ExactMatrix) for square in squares):
            return bounded_product(squares)
    value = evaluator.value(term, at)
    if type(value) is fmpq and value.height_bits() > MAX_BITS:
        raise WorkLimitError
    return value * value


def _never_negative(evaluator: Evaluator, term: TermLike, at: Indices) -> bool:
    """True if the term's form shows that no outcome makes it negative."""
    parts = term.args
    if evaluator.random.isdisjoint(term.names):
        value = evaluator.value(term, at)
        return not isinstance(value, ExactMatrix) and sign(value) in (0, 1)
    if term.op == OpName.SYM and (meaning := evaluator.sample.problem.meanings.get(term.data)):
        return _never_negative(evaluator, meaning.body, _definition_indices(evaluator, meaning, term, at))
    if term.op in (OpName.SUM, OpName.MEAN):
        first, last = (evaluator.integer(parts[2], at), parts[3]) if term.op == OpName.SUM else (1, parts[2])
        return all(
            _never_negative(evaluator, parts[0], inner) for inner in bound_indices(evaluator, term, at, first, last)
        )
    if term.op == OpName.POW:
        return parts[1].op == OpName.NUM and parts[1].data % 2 == 0
    if term.op == OpName.MUL and len(parts) == 2 and parts[0].op == OpName.TRANSPOSE and parts[0].args[0] is parts[1]:
        return True
    return term.op in (OpName.ADD, OpName.MUL, OpName.DIV, OpName.NAMED) and all(
        _never_negative(evaluator, part, at) for part in parts
    )


def _definition_indices(evaluator: Evaluator, meaning: DefinitionLike, use: TermLike, at: Indices) -> Indices:
    """Return the values that one use of a defined symbol gives to the indices of its definition."""
    return {slot: evaluator.integer(index, at) for slot, index in zip(meaning.head.args, use.args, strict=True)}
