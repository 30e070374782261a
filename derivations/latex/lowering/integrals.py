r"""Lowers integrals, and sums over the values of a variable: \int x f(x) \, dx, \sum_{x \in S} x P(X = x)."""

from collections.abc import Sequence

from derivations.latex.lowering import sums
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.law_subscripts import varies_with
from derivations.latex.lowering.symbols import index_name, subscript_cells
from derivations.latex.names import as_symbol, spell
from derivations.latex.tree import EMPTY, SyntaxNode, joined, scripts
from derivations.latex.vocabulary import VALUE_LETTERS
from derivations.terms.events import bound_variable
from derivations.terms.mass_functions import FROM_LIMIT, SUM_OVER_VALUES, UP_TO_LIMIT, as_value_sum
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, Term, node, substitute

# How many integrals each sign stands for.
_INTEGRAL_SIGNS = {"int": 1, "iint": 2}
_PLUS_INFINITY, _MINUS_INFINITY = (r"\infty", r"+\infty"), r"-\infty"
# The letters with which the set of all a variable's values is usually named, besides the variable's own.
_WHOLE_RANGES = frozenset({"R", "S", r"\Omega", "supp", "Supp", "range", "Im"})


def big_operator(context: LoweringContext, operator: SyntaxNode, factors: Sequence[SyntaxNode]) -> tuple[Term, int]:
    """Return the term for the ∫, Σ or Π sign `operator` applied to the `factors` after it, and how many it covers."""
    if operator.text in _INTEGRAL_SIGNS:
        return _integral(context, operator, factors)
    below, above = operator.children
    is_over_a_range = operator.text == "sum" and _is_membership(below) and _is_whole_range(below)
    if is_over_a_range or (operator.text == "sum" and _counts_from_zero(below, above, factors)):
        term, count = sums.summation(context, operator._replace(children=(below.children[0], EMPTY)), factors)
        if (over_values := _over_values(term)) is term:
            raise below.error("a sum over this range is not read")
        return over_values, count
    term, count = sums.summation(context, operator, factors)
    context.calls.pop(r"\infty", None)  # As the limit of a sum, ∞ may be written again.
    if term.op != Op.SUM or term.ops.isdisjoint((Op.CALL, Op.E, Op.VALUE_SUM, Op.INTEGRAL)):
        return term, count
    return (_over_values(term) if above is EMPTY and below.kind != "relation" else as_value_sum(term) or term), count


def _is_membership(below: SyntaxNode) -> bool:
    return below.kind == "relation" and below.children[1].text == "∈" and index_name(below.children[0]) is not None


def _is_whole_range(membership: SyntaxNode) -> bool:
    r"""True for x \in \mathcal{X}, x \in S_X or the like."""
    letter = membership.children[0].text
    return letter in VALUE_LETTERS and _names_all_values(membership.children[2], letter.upper())


def _names_all_values(region: SyntaxNode, *own_letters: str) -> bool:
    r"""True for the set of all a variable's values: S, S_X, \mathbb{R}^p, supp(X), or one of `own_letters`.

    False for what may be a part of it, such as S_1, R^+, \Omega^c or S \cap A.
    """
    first, *rest = region.parts("product") or (EMPTY,)
    name, below, above = scripts(first)
    is_of_variables = all(part.kind in ("letter", "font") for each in subscript_cells(below) for part in each.walk())
    is_dimension = above is EMPTY or (spell(name) == "R" and above.kind in ("number", "letter") and above.text != "c")
    is_alone = not rest or (len(rest) == 1 and rest[0].is_("group", "("))
    return spell(name) in (*_WHOLE_RANGES, *own_letters) and is_of_variables and is_dimension and is_alone


def _counts_from_zero(below: SyntaxNode, above: SyntaxNode, factors: Sequence[SyntaxNode]) -> bool:
    """True for a sum of probabilities from k = 0 to ∞, which is over all the values of a count."""
    is_from_zero = below.kind == "relation" and spell(below)[1:] == "=0" and spell(above) in _PLUS_INFINITY
    return is_from_zero and any(part.kind == "relation" for factor in factors for part in factor.walk())


def _over_values(total: Term) -> Term:
    """Return a sum with no limits as one over values, if its letter is one. Any other term is returned as it is."""
    if total.op != Op.SUM or len(total.args) > 4:
        return total
    body, letter = total.args[:2]
    if letter.data in VALUE_LETTERS:
        body = _over_values(body)
    if any(part.op == Op.SYM and letter in part.free for part in body.walk()):
        return as_value_sum(total) or total
    bound = bound_variable(Symbol(letter.data))
    over_values = node(Op.INTEGRAL, substitute(body, {letter: bound}), bound, data=SUM_OVER_VALUES)
    return as_value_sum(over_values) or (over_values if letter.data in VALUE_LETTERS else total)


def _integral(context: LoweringContext, operator: SyntaxNode, factors: Sequence[SyntaxNode]) -> tuple[Term, int]:
    """Return an integral, and how many factors it takes, up to and including its dx."""
    if operator.text == "iint":
        outer = operator._replace(text="int")
        term, count = _integral(context, outer, [outer, *factors])
        return term, count - 1
    end = _own_differential(context, factors)
    if end is None and factors and factors[0].is_("group", "{"):  # The braces hold the dx too.
        inside = factors[0].children[0].parts("product")
        if _own_differential(context, inside) == len(inside) - 2:
            return _integral(context, operator, inside)[0], 1
    if end is None:
        raise operator.error("this integral has no dx that is read; a sum under it needs brackets")
    variable = context.term(factors[end + 1])
    if variable.op not in (Op.SYM, Op.INDEX):
        raise factors[end + 1].error("an integral is read only over a letter")
    if varies_with(factors[:end], [factors[end + 1]]):
        raise operator.error("an integral of a mean or a probability over its law's parameter is not read")
    bound = bound_variable(variable.data.whole if variable.op == Op.SYM else Symbol(variable.data))
    integrand = context.product(factors[:end]) if end else ONE
    kind, limits = _range(context, operator, variable)
    return node(Op.INTEGRAL, substitute(integrand, {variable: bound}), bound, *limits, data=kind), end + 2


def _own_differential(context: LoweringContext, factors: Sequence[SyntaxNode]) -> int | None:
    """Return the position of the d that closes an integral whose sign comes just before these factors, or None."""
    waiting = 1
    for at, factor in enumerate(factors[:-1]):
        if factor.kind == "big":
            waiting += _INTEGRAL_SIGNS.get(factor.text, 0)
        elif spell(factor) == "d" and as_symbol(factors[at + 1], context.vocabulary):
            waiting -= 1
            if not waiting:
                is_of_a_function = scripts(joined("product", factors[at + 2 : at + 3]))[0].kind == "group"
                return None if is_of_a_function else at
    return None


def _range(context: LoweringContext, operator: SyntaxNode, variable: Term) -> tuple[str | None, list[Term]]:
    """Return the data and the limits of an `Op.INTEGRAL` term, from what is written under and over its sign."""
    below, above = operator.children
    if above is EMPTY:
        if below is EMPTY or spell(below) == variable.data or _names_all_values(below, variable.data.upper()):
            return None, []
        if as_symbol(below, context.vocabulary) is None or (region := context.term(below)).args:
            raise below.error("an integral over this range is not read")
        return str(region.data), []
    if below is EMPTY:
        raise operator.error("this integral has no lower limit")
    has_lower, has_upper = spell(below) != _MINUS_INFINITY, spell(above) not in _PLUS_INFINITY
    limits = [context.term(limit) for limit, is_finite in ((below, has_lower), (above, has_upper)) if is_finite]
    if has_lower == has_upper:
        return None, limits
    return FROM_LIMIT if has_lower else UP_TO_LIMIT, limits
