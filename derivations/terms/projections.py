"""Projections and generalised inverses, as formulas in the matrix that they belong to."""

from derivations.terms.operators import Op
from derivations.terms.term import Term, equal, node


def projection_onto(matrix: Term) -> Term:
    """Return A(A'A)⁻¹A', the orthogonal projection onto the columns of a matrix A of full column rank."""
    transposed = node(Op.TRANSPOSE, matrix)
    return matrix * (transposed * matrix) ** -1 * transposed


def inverse_conditions(matrix: Term, inverse: Term, is_moore_penrose: bool) -> list[Term]:
    """Return the equations that make G, the `inverse`, a generalised inverse of A, the `matrix`.

    The list has just AGA = A. If `is_moore_penrose`, it also has GAG = G, (AG)' = AG and (GA)' = GA.
    """
    conditions = [equal(matrix * inverse * matrix, matrix)]
    if is_moore_penrose:
        conditions.append(equal(inverse * matrix * inverse, inverse))
        conditions += [equal(node(Op.TRANSPOSE, each), each) for each in (matrix * inverse, inverse * matrix)]
    return conditions
