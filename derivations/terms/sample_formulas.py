"""The textbook formulas for a centred sum of products, a correlation and a least-squares coefficient."""

from __future__ import annotations

from derivations.terms.operators import Op
from derivations.terms.regression import i
from derivations.terms.term import (
    ONE,
    N,
    Term,
    mean,
    mul,
    node,
    square_root,
    total,
)


def scatter(a: Term, b: Term, size: Term = N) -> Term:
    """Return Σ(a − ā)(b − b̄), the centred sum of products of two terms in the index i."""
    first, second = a - mean(a, i, size), b - mean(b, i, size)
    return total(first**2 if a is b else first * second, i, size)


def correlation(a: Term, b: Term, size: Term) -> Term:
    """Return the sample correlation of two terms in the index i."""
    return scatter(a, b, size) / square_root(scatter(a, a, size) * scatter(b, b, size))


def coefficient_formula(coefficient: Term) -> Term:
    """Return the explicit formula for a term that stands for one least-squares coefficient (an `Op.COEF` term).

    The slope of a simple regression gives Σ(x − x̄)(y − ȳ) / Σ(x − x̄)². With more regressors, the formula is an entry
    of (X'X)⁻¹X'y, with the sums written out. Any weights of the fit appear in the sums.
    """
    weight, i, size, response, *columns = coefficient.args

    def cross(*factors: Term) -> Term:
        return total(mul(*[factor for factor in (weight, *factors) if factor is not ONE]), i, size)

    def centre(column: Term) -> Term:
        return node(Op.MEAN, column, i, size) if weight is ONE else cross(column) / cross()

    if len(columns) == 1:
        return cross(columns[0], response) / cross(columns[0] if columns[0] is ONE else columns[0] ** 2)
    if len(columns) == 2 and columns[0] is ONE:
        deviation = columns[1] - centre(columns[1])
        slope = cross(deviation, response - centre(response)) / cross(deviation**2)
        return slope if coefficient.data else centre(response) - centre(columns[1]) * slope
    gram = node(Op.MATRIX, *[cross(a, b) for a in columns for b in columns], data=len(columns))
    moments = node(Op.MATRIX, *[cross(a, response) for a in columns], data=1)
    return node(Op.ENTRY, gram**-1 * moments, coefficient.data + 1, 1)
