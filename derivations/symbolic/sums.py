"""Sums over a sample of symbolic size n, written in terms of power sums.

A power sum is the sum of a product of powers of the data, such as Σx, Σxy or Σx². Once its brackets are opened, any
sum of a polynomial is a combination of these. For large n no equation ties one power sum to another, so each can be
treated as a plain symbol, and an identity between sums becomes school algebra.
"""

import sympy
from sympy import Dummy, Expr, Indexed, KroneckerDelta, Symbol
from sympy.printing.printer import Printer

from derivations.symbols import n

t = Symbol("t", integer=True, positive=True)


class PowerSum(sympy.Function):  # type: ignore[misc]
    """PowerSum(x[t]*y[t]) is the sum of x[t]*y[t] over t = 1..n. SymPy treats it as an unknown, and leaves it whole."""

    def _sympystr(self, printer: Printer) -> str:
        return f"Σ({printer.doprint(self.args[0])})"

    def _latex(self, printer: Printer, exp: str = "") -> str:
        return rf"\left(\sum {printer.doprint(self.args[0])}\right)" + (f"^{{{exp}}}" if exp else "")


class BeyondMethodError(ValueError):
    """Raised when the SymPy judge can neither prove nor refute a claim. The message says why."""


def sum_over(body: Expr, index: Symbol) -> Expr:
    """The sum of the body as the index runs over 1..n, in power sums. The body may hold power sums, but no Sum.

    >>> from derivations.symbols import i, x
    >>> sum_over((x[i] - 1) ** 2, i)
    n - 2*Σ(x[t]) + Σ(x[t]**2)
    """
    summed = []
    for term in sympy.Add.make_args(_expanded(body, index)):
        constant, varying = term.as_independent(index, as_Add=False)
        summed.append(constant * _sum_of_product(varying, index))
    return sympy.Add(*summed)


def _expanded(body: Expr, index: Symbol) -> Expr:
    """The body with the brackets opened that hold the index. Opening any others would only cost time."""
    if not body.has(index) or not (body.is_Add or body.is_Mul or (body.is_Pow and body.exp.is_Integer)):
        return body
    if body.is_Add:
        return sympy.Add(*[_expanded(term, index) for term in body.args])
    if body.is_Pow and body.exp < 0:
        return body
    terms = [sympy.S.One]
    for factor in body.args if body.is_Mul else [body.base] * body.exp:
        parts = sympy.Add.make_args(_expanded(factor, index)) if factor.has(index) else [factor]
        terms = sympy.Add.make_args(sympy.Add(*[term * part for term in terms for part in parts]))
    return sympy.Add(*terms)


def _sum_of_product(product: Expr, index: Symbol) -> Expr:
    if product == 1:
        return n
    for factor in sympy.Mul.make_args(product):
        if isinstance(factor, KroneckerDelta) and index in factor.args:
            # δ(index, other) picks out the one term at which the index is the other.
            (other,) = set(factor.args) - {index}
            return at(product, index, other)
    for base, power in product.as_powers_dict().items():
        if not (isinstance(base, Indexed) and base.indices == (index,) and power.is_Integer):
            raise BeyondMethodError(f"a sum of {product} is not made of power sums")
    return PowerSum(product.xreplace({index: t}))


def delta(first: Expr, second: Expr) -> Expr:
    """Return Kronecker's delta of two observations' indices, as a SymPy expression.

    The index 0 marks a new observation outside the sample, so the result is 0 if exactly one index is 0.
    """
    return sympy.S.Zero if (first == 0) != (second == 0) else KroneckerDelta(first, second)


def at(expression: Expr, index: Symbol, observation: Expr) -> Expr:
    """Return the expression with `observation` in place of the index, and its Kronecker deltas evaluated again."""
    return expression.xreplace({index: observation}).replace(KroneckerDelta, delta)


def in_power_sums(expression: Expr) -> Expr:
    """Return the expression with each Sum over 1..n expanded into `PowerSum`s, such as Σx and Σxy, innermost first."""
    return expression.replace(sympy.Sum, evaluate_sum)


def evaluate_sum(body: Expr, *limits: sympy.Tuple) -> Expr:
    """Return Sum(body, *limits) expanded into `PowerSum`s such as Σx². Raises BeyondMethodError unless over 1..n."""
    for index, first, last in limits:
        if (first, last) != (1, n):
            raise BeyondMethodError("a sum does not run from 1 to n")
        body = sum_over(body, index)
    return body


def in_sums(expression: Expr) -> Expr:
    """Return the expression with each `PowerSum`, such as Σxy, written as an ordinary SymPy Sum over 1..n.

    Each Sum gets a dummy index of its own, so that SymPy cannot confuse them.
    """

    def ordinary(product: Expr) -> sympy.Sum:
        index = Dummy("i")
        return sympy.Sum(product.xreplace({t: index}), (index, 1, n))

    return expression.replace(PowerSum, ordinary)
