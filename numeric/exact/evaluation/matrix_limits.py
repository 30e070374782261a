"""Limits of statistics that are written in matrices of data, found by repeating the sample's own rows without end.

Repeating the rows leaves X'X/n as it is. So the statistic is evaluated on the sample, and wherever two terms grow at
different rates with the number of repeats, the slower one is left out.
"""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from numeric.exact.errors import CannotEvaluateError
from numeric.exact.evaluation.evaluator import Evaluator
from numeric.exact.numbers import matrices, scalars
from numeric.exact.numbers.scalars import UNIT, Value
from numeric.exact.terms import TermLike
from numeric.operators import OpName

_NOT_REPEATED = (False, False)
_POWERS = (-2, -1, 1, 2, 3, 4, 5)


class _Repeated(NamedTuple):
    """A value on the sample, and the power of the number of repeats by which its entries grow."""

    value: Value
    order: int = 0
    # Whether it has a row, and whether it has a column, for each observation. None for a plain number.
    sides: tuple[bool, bool] | None = None


def limit(evaluator: Evaluator, statistic: TermLike) -> Value:
    """Return the probability limit of a statistic in matrices, such as X'X/n, with the sample as the population.

    That is its limit as the sample's rows are repeated without end, so it is 0 for one that shrinks like 1/n. Raises
    CannotEvaluateError if the statistic grows with n, or is not built from sums, products, transposes and inverses.
    """
    value, order, sides = _repeated(evaluator, statistic)
    if order > 0 or any(sides or _NOT_REPEATED):
        raise CannotEvaluateError("it takes the limit of something that may grow with the sample")
    return value if order == 0 else value - value


def _repeated(evaluator: Evaluator, term: TermLike) -> _Repeated:
    """Return the term's value on the sample, with the rate at which it grows as the rows are repeated."""
    problem = evaluator.sample.problem
    if term.op == OpName.SYM and term.data in problem.meanings and not term.args:
        return _repeated(evaluator, problem.meanings[term.data].body)
    if term.op in (OpName.SYM, OpName.IDENTITY, OpName.NUM, OpName.PLIM) and not term.free:
        return _leaf(evaluator, term)
    if term.op in (OpName.SUM, OpName.MEAN):
        return _sum(evaluator, term)
    if term.op == OpName.POW and (root := _squared_root(evaluator, term)):
        return _repeated(evaluator, root)
    if term.op == OpName.POW and not term.args[1].names and (power := evaluator.value(term.args[1], {})) in _POWERS:
        base = _repeated(evaluator, term.args[0])
        return reduce(_times, [_inverse(base) if power < 0 else base] * abs(int(power.p)))
    if term.op not in (OpName.ADD, OpName.MUL, OpName.DIV, OpName.NEG, OpName.TRANSPOSE, OpName.NAMED):
        raise CannotEvaluateError("it takes the limit of something that is not a sum, a product or an inverse")
    first, *others = (_repeated(evaluator, arg) for arg in term.args)
    if term.op == OpName.ADD:
        return reduce(_plus, others, first)
    if term.op == OpName.TRANSPOSE:
        return _Repeated(matrices.transpose(first.value), first.order, first.sides and first.sides[::-1])
    if term.op == OpName.NEG:
        others = [_Repeated(-UNIT)]
    return reduce(_times, map(_inverse, others) if term.op == OpName.DIV else others, first)


def _squared_root(evaluator: Evaluator, power: TermLike) -> TermLike | None:
    """Return v for s², where s is defined as the root of v; and None for any other power."""
    base, exponent = power.args
    meaning = evaluator.sample.problem.meanings.get(base.data) if base.op == OpName.SYM else None
    return meaning.body.args[0] if meaning and meaning.body.op == OpName.SQRT and exponent.data == 2 else None


def _leaf(evaluator: Evaluator, term: TermLike) -> _Repeated:
    setting, value = evaluator.sample.problem.setting, evaluator.value(term, {})
    if term is setting.size:
        return _Repeated(value, 1)
    shape = (term.args[0], term.args[0]) if term.op == OpName.IDENTITY else setting.shapes.get(term.data)
    if shape is None:
        return _Repeated(value)
    sides = shape[0] is setting.size, shape[1] is setting.size
    # An n × n matrix such as I keeps a column as it is, although a product with it sums over n.
    return _Repeated(value, -1 if all(sides) else 0, sides)


def _sum(evaluator: Evaluator, term: TermLike) -> _Repeated:
    """Return a sum or a mean over the sample, whose summand must depend on one observation alone."""
    problem, summand = evaluator.sample.problem, term.args[0]
    is_whole = term.args[-1] is problem.setting.size and (term.op == OpName.MEAN or term.args[2].data == 1)
    if term.free or not is_whole or problem.setting.size.data in problem.dependencies(summand):
        raise CannotEvaluateError("it takes the limit of a sum that is not of single observations")
    return _Repeated(evaluator.value(term, {}), 1 if term.op == OpName.SUM else 0, _NOT_REPEATED)


def _plus(a: _Repeated, b: _Repeated) -> _Repeated:
    if a.order != b.order:
        return a if a.order > b.order else b
    return _Repeated(a.value + b.value, a.order, a.sides or b.sides)


def _times(a: _Repeated, b: _Repeated) -> _Repeated:
    if a.sides is None or b.sides is None:
        return _Repeated(a.value * b.value, a.order + b.order, a.sides or b.sides)
    sums_over_the_sample = a.sides[1] and b.sides[0]
    order = a.order + b.order + (1 if sums_over_the_sample else 0)
    return _Repeated(a.value * b.value, order, (a.sides[0], b.sides[1]))


def _inverse(matrix: _Repeated) -> _Repeated:
    is_matrix = isinstance(matrix.value, matrices.ExactMatrix)
    value = matrices.inverse(matrix.value) if is_matrix else scalars.invert(matrix.value)
    return _Repeated(value, -matrix.order - (2 if matrix.sides == (True, True) else 0), matrix.sides)
