"""Derivatives and least-squares coefficients, each written as a term without one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from derivations.kernel import work_limits
from derivations.kernel.work_limits import OutOfReachError, within
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ONE, ZERO, Term, add, by_key, fresh_index, mean, mul, node, num, substitute, total

if TYPE_CHECKING:
    from derivations.kernel.normaliser import Normaliser


def determinant(rows: Sequence[Sequence[Term]]) -> Term:
    within(len(rows), work_limits.MAX_REGRESSORS, "rows in a determinant")
    if len(rows) <= 1:
        return rows[0][0] if rows else ONE
    minors = [determinant([[*row[:k], *row[k + 1 :]] for row in rows[1:]]) for k in range(len(rows))]
    return add(*[-_times(rows[0][k], m) if k % 2 else _times(rows[0][k], m) for k, m in enumerate(minors)])


@lru_cache(maxsize=64)
def least_squares(coefficient: Term) -> tuple[Term, Term]:
    """The solution of the normal equations by Cramer's rule; and what is zero just where they have no one solution."""
    weight, variable, size, response, *regressors = coefficient.args

    def inner(a: Term, b: Term) -> Term:
        factors = [a**2] if a is b and a is not ONE else by_key([a, b])
        return total(mul(*[factor for factor in (weight, *factors) if factor is not ONE]), variable, size)

    gram = [[inner(a, b) for b in regressors] for a in regressors]
    swapped = [
        [inner(a, response if k == coefficient.data else b) for k, b in enumerate(regressors)] for a in regressors
    ]
    if len(regressors) == 1:
        spread = gram[0][0]
    elif weight is ONE and regressors[0] is ONE and len(regressors) == 2:
        spread = total((regressors[1] - mean(regressors[1], variable, size)) ** 2, variable, size)
    else:
        spread = node(Op.DET, node(Op.MATRIX, *[entry for row in gram for entry in row], data=len(gram)))
    return determinant(swapped) / determinant(gram), spread


def derivative(body: Term, variable: Term, normaliser: Normaliser, direction: Term = ONE) -> Term:
    """Definitions are followed. The model's equations are not: they generate the data, which are held fixed.

    With respect to a vector, it is the derivative along the given direction.
    """
    match variable:
        case Term(Op.POW, (Term(Op.SYM) as root, two)) if two is num(2):
            return derivative(body, root, normaliser) / (2 * root)
        case Term(Op.SYM):
            return _Differentiation(variable, direction, normaliser).of(body)
    raise OutOfReachError("a derivative is taken with respect to something other than a symbol")


class _Differentiation:
    def __init__(self, variable: Term, direction: Term, normaliser: Normaliser) -> None:
        self._variable, self._direction = variable, direction
        self._normaliser, self._setting = normaliser, normaliser.setting
        self._done: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if term not in self._done:
            moves = self._variable.data in self._setting.reach(term) or not MOMENTS.isdisjoint(term.ops)
            self._done[term] = self._rule(term) if moves or term.op == Op.SYM else ZERO
        return self._done[term]

    def _rule(self, term: Term) -> Term:
        d, args = self.of, term.args
        match term.op:
            case Op.SYM if term.data == self._variable.data:
                return mul(
                    self._direction, *[node(Op.DELTA, a, b) for a, b in zip(args, self._variable.args, strict=True)]
                )
            case Op.SYM:
                definition = self._setting.definitions.get(term.data)
                return d(definition.at(args)) if definition else ZERO
            case Op.ADD | Op.NEG | Op.NAMED | Op.TRANSPOSE | Op.TRACE | Op.MATRIX:
                return term.with_args(map(d, args))
            case Op.MUL:
                return _leibniz(term, [d(arg) for arg in args])
            case Op.DIV:
                return (d(args[0]) - _times(term, d(args[1]))) / args[1]
            case Op.POW | Op.SQRT if not self._normaliser.matrices.is_number(args[0]):
                return self._of_matrix_power(term)
            case Op.DET:
                return term * node(Op.TRACE, _times(args[0] ** -1, d(args[0])))
            case Op.POW if d(args[1]) is ZERO:
                return _times(args[1], args[0] ** (args[1] - 1), d(args[0])) if args[1] is not ZERO else ZERO
            case Op.POW:
                return term * d(args[1] * node(Op.LOG, args[0]))
            case Op.SQRT:
                return d(args[0]) / (2 * term)
            case Op.LOG:
                return d(args[0]) / args[0]
            case Op.EXP:
                return _times(term, d(args[0]))
            case Op.ABS:
                return _times(args[0] / term, d(args[0]))
            case Op.COEF:
                return d(least_squares(term)[0])
            case Op.DIFF if args[1].op == Op.POW:
                return d(derivative(args[0], args[1], self._normaliser))
            case Op.DIFF | Op.ENTRY:
                return term.with_args([d(args[0]), *args[1:]])
            case Op.SUM | Op.MEAN | Op.PROD | Op.COLUMN | Op.DIAG:
                return self._under_binder(term)
            case Op.E | Op.VAR | Op.COV:
                return self._under_moment(term)
        raise OutOfReachError("a derivative is taken of something that does not vary smoothly")

    def _of_matrix_power(self, term: Term) -> Term:
        base, power = term.args[0], self._normaliser.value(term.args[1]).constant if term.op == Op.POW else None
        if power == -1:
            return -_times(term, self.of(base), term)
        if power is None or power.denominator != 1 or power < 1:
            raise OutOfReachError("a derivative is taken of a root, or of a negative power, of a matrix")
        return self.of(_times(*[base] * int(power)))

    def _under_binder(self, term: Term) -> Term:
        if self._variable.data in self._setting.reach(*term.args[2:]):
            raise OutOfReachError("a derivative is taken with respect to the limit of a sum")
        unused = {term.args[1]: fresh_index(term.free | self._variable.free)}
        body, *rest = [substitute(arg, unused) for arg in term.args]
        if term.op == Op.PROD:
            return term * Term(Op.SUM, (self.of(body) / body, *rest))
        return term.with_args([self.of(body), *rest])

    def _under_moment(self, term: Term) -> Term:
        """A derivative passes through a moment only if no law, equation or condition depends on the variable."""
        count = 2 if term.op == Op.COV else 1
        laws = [part for fact in self._setting.assumptions if fact.kind != "constraint" for part in fact.terms]
        if self._variable.data in self._setting.reach(*laws, *term.args[count:]) | self._setting.random:
            raise OutOfReachError("a moment is differentiated with respect to something on which its law depends")
        conditions = term.args[count:]
        if term.op == Op.E:
            return node(Op.E, self.of(term.args[0]), *conditions)
        a, b = term.args[0], term.args[count - 1]
        return node(Op.COV, self.of(a), b, *conditions) + node(Op.COV, a, self.of(b), *conditions)


def _times(*factors: Term) -> Term:
    """Each factor stays whole: a'b times a matrix is not a' times b times it."""
    return Term(Op.MUL, factors)


def _leibniz(term: Term, slopes: Sequence[Term]) -> Term:
    args = term.args
    return add(*[_times(*args[:k], slope, *args[k + 1 :]) for k, slope in enumerate(slopes) if slope is not ZERO])
