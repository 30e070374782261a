"""Writing a term as a SymPy expression."""

import re
from collections.abc import Callable, Mapping
from functools import partial, reduce
from operator import mul as times
from typing import Any

import sympy

from derivations.errors import InputError
from derivations.terms.operators import BINDERS, FUNCTIONS, MOMENTS, RELATIONS, Op, Operator
from derivations.terms.sympy_bridge.names import to_sympy_name
from derivations.terms.term import ONE, N, Shape, Term, fresh_index, index, node

_N = sympy.Symbol("n")


def _indexed_base(name: str) -> Any:
    label = re.sub(r"_\{#+", "_{", name).replace("_{}", "")
    return sympy.IndexedBase(name.replace("#", r"\cdot ") if "#" in label else to_sympy_name(label))


def _mean_as_symbol(term: Term) -> Any:
    """Return the Symbol xbar for the mean of x over 1..n, and None for any other term."""
    if term.op != Op.MEAN or term.args[2] is not N:
        return None
    member = term.args[0]
    if member.op != Op.SYM or member.args != (term.args[1],) or not member.data.endswith("_{#}"):
        return None
    return sympy.Symbol(to_sympy_name(rf"\bar{{{member.data.removesuffix('_{#}')}}}"))


def _scalar(value: Any) -> Any:
    """Return the one entry of a 1 × 1 matrix. Any other value is returned as it is."""
    return value[0, 0] if value.is_Matrix and value.shape == (1, 1) else value


def _sum_of(*parts: Any) -> Any:
    if all(_scalar(part).is_Matrix for part in parts) or all(part.is_Matrix for part in parts):
        return sympy.MatAdd(*parts)
    return sympy.Add(*map(_scalar, parts))


def _product_of(left: Any, right: Any) -> Any:
    fits = not (left.is_Matrix and right.is_Matrix) or left.cols == right.rows
    return times(left, right) if fits else times(_scalar(left), _scalar(right))


def _relation(op: Operator, left: Any, right: Any) -> Any:
    left, right = _scalar(left), _scalar(right)
    if left.is_Matrix != right.is_Matrix:
        matrix = left if left.is_Matrix else right
        left, right = (sympy.ZeroMatrix(*matrix.shape) if side == 0 else side for side in (left, right))
    return getattr(sympy, op.sympy_class)(left, right, evaluate=False)


def _function(op: Operator, argument: Any) -> Any:
    return getattr(sympy, op.sympy_class)(_scalar(argument))


def _derivative(body: Any, variable: Any) -> Any:
    if isinstance(variable, sympy.Pow):  # By the chain rule, for a derivative by σ².
        return sympy.Derivative(body, variable.base) / (2 * variable.base)
    return sympy.Derivative(body, variable)


# How to build each operation from its arguments, which are already in SymPy.
_BUILDERS: dict[Operator, Callable[..., Any]] = {
    **{op: partial(_function, op) for op in FUNCTIONS if op.sympy_class},
    **{op: partial(_relation, op) for op in RELATIONS},
    **{op: sympy.Function(str(op)) for op in MOMENTS},
    Op.DIFF: _derivative,
    Op.ADD: _sum_of,
    Op.MUL: lambda *factors: reduce(_product_of, factors),
    Op.NEG: lambda a: -a,
    Op.DIV: lambda a, b: a / _scalar(b),
    Op.POW: lambda a, b: _scalar(a) ** b,
    Op.NAMED: lambda body: body,
    Op.PI: lambda: sympy.pi,
    Op.DELTA: sympy.KroneckerDelta,
    Op.TRANSPOSE: lambda a: a.T if a.is_Matrix else a,
    Op.TRACE: lambda a: sympy.Trace(a) if a.is_Matrix else a,
    Op.DET: lambda a: sympy.Determinant(a) if a.is_Matrix else a,
    Op.IDENTITY: lambda size=_N: sympy.Identity(size),
    Op.ONES: lambda size=_N: sympy.OneMatrix(size, 1),
    Op.ENTRY: lambda a, i, j: a[i - 1, j - 1],
    Op.AND: sympy.And,
}
# These need more than their arguments, so `_SympyWriter` builds them itself.
_WRITABLE = frozenset({*_BUILDERS, *BINDERS, Op.NUM, Op.INDEX, Op.ALL, Op.SYM, Op.MATRIX})


class _SympyWriter:
    """Writes the parts of one term. In each method, `bound` has SymPy's Symbol for each bound index."""

    def __init__(self, term: Term, shapes: Mapping[str, Shape], bars: bool) -> None:
        self.shapes, self.bars = shapes, bars
        # To SymPy, an index k and the label of a sequence k are one Symbol.
        self.taken = {*term.free, *[index(name.replace("_{#}", "")) for name in term.names]}

    def binder(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        """Return a sum, product, mean or column in SymPy. Each gets its own index, since SymPy confuses shared ones."""
        over = fresh_index(self.taken) if term.args[1] in self.taken else term.args[1]
        self.taken.add(over)
        at = sympy.Symbol(over.data)
        body, _, *rest = (self.write(arg, {**bound, term.args[1]: at}) for arg in term.args)
        if term.op == Op.MEAN:
            return sympy.Sum(body, (at, 1, rest[0])) / rest[0]
        if term.op in (Op.COLUMN, Op.DIAG):
            column = sympy.FunctionMatrix(rest[0], 1, sympy.Lambda((at, sympy.Dummy()), body.xreplace({at: at + 1})))
            return column if term.op == Op.COLUMN else sympy.DiagMatrix(column)
        first, last, *conditions = rest
        if conditions:
            body = sympy.Piecewise((body, sympy.And(*conditions)), (0 if term.op == Op.SUM else 1, True))
        return (sympy.Sum if term.op == Op.SUM else sympy.Product)(body, (at, first, last))

    def coefficient(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        """Return a least-squares coefficient in SymPy, by Cramer's rule on the normal equations."""
        weight, over, size, response, *regressors = term.args

        def moments(columns: list[Term]) -> Any:
            sums = [[node(Op.SUM, weight * a * b, over, ONE, size) for b in columns] for a in regressors]
            return sympy.Matrix([[self.write(each, bound) for each in row] for row in sums]).det(method="berkowitz")

        return moments([response if at == term.data else x for at, x in enumerate(regressors)]) / moments(regressors)

    def write(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        """Return the SymPy expression for any subterm. `bound` has SymPy's Symbol for each index that a sum binds."""
        op, data = term.op, term.data
        if self.bars and (bar := _mean_as_symbol(term)) is not None:
            return bar
        if op in BINDERS:
            return self.coefficient(term, bound) if op == Op.COEF else self.binder(term, bound)
        args = [self.write(arg, bound) for arg in term.args]
        match op:
            case Op.NUM:
                return sympy.Rational(data.numerator, data.denominator)
            case Op.INDEX:
                return bound[term] if term in bound else sympy.Symbol(data)
            case Op.ALL:
                return _indexed_base(data)
            case Op.SYM if data in self.shapes and not args:
                return sympy.MatrixSymbol(to_sympy_name(data), *[self.write(side, {}) for side in self.shapes[data]])
            case Op.SYM:
                return _indexed_base(data)[tuple(args)] if args else sympy.Symbol(to_sympy_name(data))
            case Op.MATRIX:
                rows = [args[at : at + data] for at in range(0, len(args), data)]
                return (sympy.BlockMatrix if any(arg.is_Matrix for arg in args) else sympy.ImmutableMatrix)(rows)
        return _BUILDERS[op](*args)


def to_sympy(term: Term, shapes: Mapping[str, Shape] | None = None, *, bars: bool = False) -> Any:
    """Return the term as a SymPy expression. Raises InputError if an operator in it has no SymPy form.

    E, Var and Cov become Functions of those names, and a symbol in `shapes` a MatrixSymbol. A mean becomes a Sum over
    n; with `bars`, the mean of a sequence is a Symbol such as xbar instead.
    """
    if unknown := term.ops - _WRITABLE:
        raise InputError(f"SymPy has no form for {', '.join(sorted(unknown))}")
    return _SympyWriter(term, shapes or {}, bars).write(term, {})
