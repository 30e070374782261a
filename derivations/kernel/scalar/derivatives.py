"""Derivatives, each written as a term that has none."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.least_squares import least_squares
from derivations.kernel.scalar.rules import Differentiator, first_answer
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.events import is_in_subscript, unknown_functions
from derivations.terms.operators import Op, Operator
from derivations.terms.term import ONE, ZERO, Term, add, fresh_index, mul, node, num, substitute


def derivative(body: Term, variable: Term, core: NormaliserCore, direction: Term = ONE) -> Term:
    """Return the derivative of the body with respect to a symbol or its square, as a term.

    Definitions are followed. The model's equations are not: they generate the data, which are held fixed. With respect
    to a vector, it is the derivative along the given direction.
    """
    match variable:
        case Term(Op.POW, (Term(Op.SYM) as root, two)) if two is num(2):
            return derivative(body, root, core) / (2 * root)
        case Term(Op.SYM):
            return _Differentiation(variable, direction, core).of(body)
    raise OutOfReachError("a derivative is taken with respect to something other than a symbol")


class _Differentiation:
    """Takes derivatives with respect to one symbol, and remembers them."""

    def __init__(self, variable: Term, direction: Term, core: NormaliserCore) -> None:
        self.variable, self.setting = variable, core.setting
        self._direction, self._core, self._rules = direction, core, core.rules
        self._done: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        """Return the derivative of a term."""
        if term not in self._done:
            self._done[term] = self._by_rule(term)
        return self._done[term]

    def _by_rule(self, term: Term) -> Term:
        if term.op == Op.SYM:
            return self._of_symbol(term)
        if not self._may_vary(term):
            return ZERO
        if (answer := first_answer(self._rules.derivative_hooks, self, term)) is not None:
            return answer
        if term.op == Op.DIFF and term.args[1].op == Op.POW:
            return self.of(derivative(term.args[0], term.args[1], self._core))
        if term.op not in self._rules.derivative:
            raise OutOfReachError("a derivative is taken of something that does not vary smoothly")
        return self._rules.derivative[term.op](self, term)

    def _may_vary(self, term: Term) -> bool:
        """True if the term uses the variable, has it in a function's name as f_θ has, or may use it unwritten."""
        name = self.variable.data
        if name in self.setting.names_used_by(term) or not self._rules.implicit_operators.isdisjoint(term.ops):
            return True
        return any(is_in_subscript(name, function) for function in unknown_functions(term))

    def _of_symbol(self, term: Term) -> Term:
        if term.data == self.variable.data:
            deltas = [node(Op.DELTA, a, b) for a, b in zip(term.args, self.variable.args, strict=True)]
            return mul(self._direction, *deltas)
        definition = self.setting.definitions.get(term.data)
        return self.of(definition.at(term.args)) if definition else ZERO


def ordered_product(*factors: Term) -> Term:
    """Return the product of the factors as a term, in this order and without flattening any that is itself a product.

    The grouping matters for matrices: the scalar a'b times a matrix M is not the matrix product a' b M.
    """
    return Term(Op.MUL, factors)


def of_each_argument(d: Differentiator, term: Term) -> Term:
    """Return the derivative of a term such as a + b: the same operation on the derivatives of all its arguments."""
    return term.with_args(map(d.of, term.args))


def of_first_argument(d: Differentiator, term: Term) -> Term:
    """Return the derivative of a term such as tr(A): the same operation, with its first argument differentiated."""
    return term.with_args([d.of(term.args[0]), *term.args[1:]])


def under_binder(d: Differentiator, term: Term) -> Term:
    """Return the derivative of a sum, a mean, a column or a product over an index, as a term.

    The body is differentiated in place, except that Π f gives Π f × Σ f'/f. Raises OutOfReachError if the variable
    occurs in a limit or a condition.
    """
    if d.variable.data in d.setting.names_used_by(*term.args[2:]):
        raise OutOfReachError("a derivative is taken with respect to the limit of a sum")
    unused = {term.args[1]: fresh_index(term.free | d.variable.free)}
    body, *rest = [substitute(arg, unused) for arg in term.args]
    if term.op == Op.PROD:
        return term * Term(Op.SUM, (d.of(body) / body, *rest))
    return term.with_args([d.of(body), *rest])


def _of_product(d: Differentiator, term: Term) -> Term:
    factors, slopes = term.args, [d.of(factor) for factor in term.args]
    return add(
        *[
            ordered_product(*factors[:k], slope, *factors[k + 1 :])
            for k, slope in enumerate(slopes)
            if slope is not ZERO
        ]
    )


def _of_power(d: Differentiator, term: Term) -> Term:
    base, exponent = term.args
    if d.of(exponent) is not ZERO:
        return term * d.of(exponent * node(Op.LOG, base))
    return ZERO if exponent is ZERO else ordered_product(exponent, base ** (exponent - 1), d.of(base))


# The rules of the scalar operators. A normaliser starts from a copy of this table.
SCALAR_DERIVATIVES: Mapping[Operator, Callable[[Differentiator, Term], Term]] = {
    Op.ADD: of_each_argument,
    Op.NEG: of_each_argument,
    Op.NAMED: of_each_argument,
    Op.MUL: _of_product,
    Op.DIV: lambda d, term: (d.of(term.args[0]) - ordered_product(term, d.of(term.args[1]))) / term.args[1],
    Op.POW: _of_power,
    Op.SQRT: lambda d, term: d.of(term.args[0]) / (2 * term),
    Op.LOG: lambda d, term: d.of(term.args[0]) / term.args[0],
    Op.EXP: lambda d, term: ordered_product(term, d.of(term.args[0])),
    Op.ABS: lambda d, term: ordered_product(term.args[0] / term, d.of(term.args[0])),
    Op.COEF: lambda d, term: d.of(least_squares(term)[0]),
    Op.DIFF: of_first_argument,
    Op.SUM: under_binder,
    Op.MEAN: under_binder,
    Op.PROD: under_binder,
}
