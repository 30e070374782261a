"""Writes out the difference and lag operators: Δy_t is y_t − y_{t−1}, and (1 − φL) y_t is y_t − φ y_{t−1}."""

from derivations.latex.lowering.context import LoweringContext
from derivations.latex.names import WrittenSymbol
from derivations.latex.tree import EMPTY
from derivations.terms.layouts import Layout
from derivations.terms.operators import Op
from derivations.terms.series import PERIOD, shifted
from derivations.terms.term import ONE, Term, add, mul, num, substitute

LAG_OPERATORS = ("L", "B")
_MAX_ORDER = 4


def _lagged(series: Term, periods: Term, layout: Layout | None) -> Term | None:
    """Return the series so many periods earlier, x_{t−1} for x_t and 1; None if the term is no series.

    x_i2 counts as one if the layout writes x as x_it.
    """
    if series.op == Op.SYM and series.args:
        indices = layout.subscripts.get(series.data.letter, ()) if layout else ()
        is_dated = len(indices) == len(series.args) and indices[-1] == PERIOD.data
        if is_dated or any(each.data in ("t", "s") for each in series.args[-1].free):
            return series.with_args([*series.args[:-1], shifted(series.args[-1], -periods)])
    if PERIOD not in series.free or any(name == PERIOD.data for name in series.names):
        return None
    members = [part for part in series.walk() if part.op == Op.SYM and part.args and PERIOD in part.args[-1].free]
    is_dated_elsewhere = any(PERIOD in at.free for part in series.walk() if part.op == Op.SYM for at in part.args[:-1])
    if is_dated_elsewhere or not series.ops.isdisjoint((Op.SUM, Op.PROD, Op.CALL)):
        return None
    return substitute(series, {each: _lagged(each, periods, layout) or each for each in members})


def difference(context: LoweringContext, head: WrittenSymbol, series: Term) -> Term | None:
    """Apply the difference operator `head` to a time series: Δ on y_t gives y_t − y_{t−1}. Δ² and Δ_4 work too.

    Return None if `series` is no time series, or if Δ has other scripts or is a symbol that the text defines.
    """
    span, orders = head.below, head.powers
    is_plain = (span is EMPTY or span.text.isdigit()) and all(each.text.isdigit() for each in orders)
    if not is_plain or head.labels or len(orders) > 1 or r"\Delta" in context.vocabulary.names:
        return None
    order = int(orders[0].text) if orders else 1
    if not 0 < order <= _MAX_ORDER:
        return None
    for _ in range(order):
        if (
            earlier := _lagged(series, ONE if span is EMPTY else num(int(span.text)), context.vocabulary.layout)
        ) is None:
            return None
        series = series - earlier
    return Term(Op.ADD, series.args)


def lag_polynomial_of(context: LoweringContext, polynomials: list[Term], series: Term) -> Term | None:
    """Apply polynomials in the lag operator L or B to a time series: (1 − φL) on y_t gives y_t − φ y_{t−1}.

    Return None if one of them is not such a polynomial, or if `series` cannot be lagged.
    """
    result: Term | None = series
    for polynomial in reversed(polynomials):
        result = result and _applied(polynomial, result, context.vocabulary.layout)
    return result


def _applied(operator: Term, series: Term, layout: Layout | None) -> Term | None:
    """Return one polynomial in the lag operator applied to a series, or None."""
    if operator.names.isdisjoint(LAG_OPERATORS):
        return series if operator is ONE else mul(operator, series)
    match operator:
        case Term(Op.SYM):
            return _lagged(series, ONE, layout)
        case Term(Op.POW, (Term(Op.SYM), periods)) if periods.names.isdisjoint(LAG_OPERATORS):
            return _lagged(series, periods, layout)
        case Term(Op.POW, (base, Term(Op.NUM, _, order))) if order in range(1, _MAX_ORDER + 1):
            return _applied(Term(Op.MUL, (base,) * int(order)), series, layout)
        case Term(Op.NEG, (body,)):
            applied = _applied(body, series, layout)
            return applied and -applied
        case Term(Op.ADD, summands):
            parts = [_applied(each, series, layout) for each in summands]
            return add(*filter(None, parts)) if all(parts) else None
        case Term(Op.MUL, factors):
            result: Term | None = series
            for factor in reversed(factors):
                result = result and _applied(factor, result, layout)
            return result
    return None
