"""Least-squares coefficients and small determinants, written out in sums and products."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from derivations.kernel import work_limits
from derivations.kernel.work_limits import check_limit
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, add, mean, mul, node, sorted_by_key, total


def determinant(rows: Sequence[Sequence[Term]]) -> Term:
    """Return the determinant of a small square matrix of terms, expanded along its first row; 1 if it has no rows.

    Raises OutOfReachError if it has more than `work_limits.MAX_REGRESSORS` rows.
    """
    check_limit(len(rows), work_limits.MAX_REGRESSORS, "rows in a determinant")
    if len(rows) <= 1:
        return rows[0][0] if rows else ONE
    minors = [determinant([[*row[:k], *row[k + 1 :]] for row in rows[1:]]) for k in range(len(rows))]
    products = [Term(Op.MUL, pair) for pair in zip(rows[0], minors, strict=True)]
    return add(*[-each if k % 2 else each for k, each in enumerate(products)])


# The same fit is met in claim after claim, each with a new normaliser, so no object can own this cache.
@lru_cache(maxsize=64)
def least_squares(coefficient: Term) -> tuple[Term, Term]:
    """Return a least-squares coefficient's formula, and the quantity that must not be zero for it to exist.

    `coefficient` is an `Op.COEF` term, which holds a regression's response, regressors and weight, and says which
    coefficient is meant. The formula is a ratio of determinants of sums, by Cramer's rule. The second term is zero just
    where the normal equations have no unique solution. For a simple regression it is S_xx.
    """
    weight, variable, size, response, *regressors = coefficient.args

    def inner(a: Term, b: Term) -> Term:
        factors = [a**2] if a is b and a is not ONE else sorted_by_key([a, b])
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
