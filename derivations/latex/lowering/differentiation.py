r"""Lowers derivatives, however they are written: \frac{\partial Q}{\partial b}, dQ/db, \nabla_b Q."""

from collections.abc import Sequence

from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.law_subscripts import varies_with
from derivations.latex.tree import EMPTY, SyntaxNode, scripts
from derivations.terms.operators import Op
from derivations.terms.term import Term, node

_MAX_ORDER = 8


def _differential_order(factor: SyntaxNode) -> int:
    r"""Return 1 for \partial or d, 2 for \partial^2 and so on, and 0 for any other factor."""
    base, below, above = scripts(factor)
    if not (base.is_("mark", r"\partial") or base.is_("letter", "d", r"\delta")) or below is not EMPTY:
        return 0
    if above is EMPTY:
        return 1
    return int(above.text) if above.text.isdigit() else 0


def differentiate(
    context: LoweringContext, body: Term, below: Sequence[SyntaxNode], order: int, at: SyntaxNode
) -> Term:
    """Return the term for the derivative of `body` with respect to the variables in `below`, the last one first.

    `below` has the factors of the written denominator, such as ∂a ∂b. Raises LatexError, pointing at `at`, if the
    number of variables is not `order`; also if one is not a symbol or its square.
    """
    variables = [factor for factor in below if not _differential_order(factor)]
    if len(variables) == 1 < order:
        base, sub, above = scripts(variables[0])
        if above.text != str(order) or order > _MAX_ORDER:
            raise at.error("the orders above and below this derivative differ")
        variables = [variables[0]._replace(children=(base, sub, EMPTY))] * order
    if len(variables) != order:
        raise at.error("the orders above and below this derivative differ")
    for variable in reversed(variables):
        term = context.term(variable)
        across = term.op == Op.TRANSPOSE
        term = term.args[0] if across else term
        if (term.args[0] if term.op == Op.POW and term.args[1].data == 2 else term).op != Op.SYM:
            raise variable.error("a derivative is read only with respect to a symbol or its square")
        body = node(Op.DIFF, body, term)
        body = node(Op.TRANSPOSE, body) if across and order == 1 else body
    return body


def leading_derivative(context: LoweringContext, factors: Sequence[SyntaxNode]) -> tuple[Term, int] | None:
    """If the factors start with a derivative, such as dQ/db or ∇_b Q, return its term and how many it uses; else None.

    An operator such as d/db or ∇_b covers all the factors after it. Raises LatexError for a derivative that cannot be
    read, such as one whose variable is not shown.
    """
    first = factors[0]
    base, below, above = scripts(first)
    if base.is_("mark", r"\partial", r"\nabla") and below is not EMPTY and factors[1:]:
        order = 1 if above is EMPTY else int(above.text) if above.text.isdigit() else 0
        if not 0 < order <= _MAX_ORDER:
            raise above.error("a derivative of this order is not read")
        return _derivative_of_product(context, factors[1:], [below] * order, order, first), len(factors)
    if first.is_("mark", r"\nabla") and factors[1:]:
        function = context.product(factors[1:])
        if function.op == Op.SYM and (argument := context.vocabulary.functions.get(function.data)):
            function = Term(Op.CALL, tuple(map(context.term, argument.parts("list"))), function.data)
        if function.op != Op.CALL or len(function.args) != 1 or function.args[0].op != Op.SYM:
            raise first.error("write the variable of this gradient under it")
        return node(Op.DIFF, function, function.args[0]), len(factors)
    if first.kind == "frac":
        upper, lower, count = first.children[0].parts("product"), first.children[1].parts("product"), 1
    else:
        slash = next((at for at, factor in enumerate(factors) if factor.is_("mark", "/")), 0)
        count = slash + 1
        while count + 1 < len(factors) and _differential_order(factors[count]):
            count += 2
        upper, lower = tuple(factors[:slash]), tuple(factors[slash + 1 : count])
    order = _differential_order(upper[0]) if upper and len(lower) > 1 and _differential_order(lower[0]) else 0
    if not order:
        return None
    if len(upper) == 1 and count == len(factors):
        raise first.error("nothing follows this derivative")
    body, count = (upper[1:], count) if len(upper) > 1 else (tuple(factors[count:]), len(factors))
    return _derivative_of_product(context, body, lower, order, first), count


def _derivative_of_product(
    context: LoweringContext, body: Sequence[SyntaxNode], below: Sequence[SyntaxNode], order: int, at: SyntaxNode
) -> Term:
    """Return the derivative of the factors `body`. Raises LatexError if a law in them varies with its variable."""
    if varies_with(body, below):
        raise at.error("a derivative of a mean or a probability whose law has a parameter is not read")
    return differentiate(context, context.product(body), below, order, at)
