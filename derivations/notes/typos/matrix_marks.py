"""Finds slips in the writing of matrices: a matrix as an exponent or for its determinant, and a wrong transpose."""

from derivations.latex import SyntaxNode
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, scripts
from derivations.notes.parsing.term_forms import factors, has_matrices
from derivations.notes.typos.typo import Typo
from derivations.terms.operators import Op
from derivations.terms.term import Term

TRANSPOSE_MARKS = ("'", "T", r"\top")


def transposed_part(node: SyntaxNode) -> SyntaxNode | None:
    r"""Return the A of A', A^T or A^\top, or None if the node is no transpose or has a subscript."""
    base, below, above = scripts(node)
    return base if below is EMPTY and spell(above) in TRANSPOSE_MARKS else None


def matrix_as_exponent(side: SyntaxNode) -> Typo | None:
    """Return a likely typo if an expression raises one matrix to the power of another, as in A^G; or else None.

    A^T was probably meant. A and G count as matrices only if each is also transposed somewhere in the expression.
    """
    matrices = {spell(base) for part in side.walk() if (base := transposed_part(part))}
    for base, below, above in map(scripts, side.walk()):
        exponent = spell(above)
        if below is EMPTY and exponent != "T" and exponent.isupper() and {spell(base), exponent} <= matrices:
            reason = f"the matrix {exponent} stands as an exponent of the matrix {spell(base)}"
            return Typo(reason, f"the transpose of {spell(base)} may be meant")
    return None


def matrix_for_a_number(left: Term, right: Term) -> Typo | None:
    """Return a likely typo if `left = right` equates a trace or a determinant with a multiple of its matrix; or None.

    An example is tr(cA) = cA, where c tr(A) was meant. Every other letter on the right must be a small one with no
    transpose, so that it is a number. tr(A) = A is not reported, since it is said of a matrix with one entry.
    """
    if left.op not in (Op.DET, Op.TRACE) or right.op != Op.MUL or has_matrices(right):
        return None
    capitals = [each for each in factors(right) if any(name.is_capital for name in each.names)]
    if len(capitals) != 1 or capitals[0].op != Op.SYM or capitals[0] not in factors(left.args[0]):
        return None
    name, function = capitals[0].data, "determinant" if left.op == Op.DET else "trace"
    reason = f"a {function} is a number, but the right side is a multiple of the matrix {name}"
    return Typo(reason, f"the {function} of {name} may be meant")


def wrong_transpose(matrix: SyntaxNode, transpose: SyntaxNode) -> Typo | None:
    """Return a likely typo if `transpose`, a written-out matrix, is visibly not the transpose of `matrix`; or None.

    Only the four corner entries are compared, by their subscripts: x_{1p} in the top right must reappear in the bottom
    left. The order of the subscripts does not count, so x_{p1} is accepted there too. Corners with different letters
    are not compared. The result is None unless both matrices are written out.
    """
    old, new = _corners(matrix), _corners(transpose)
    if not (old and new):
        return None
    for expected, found in zip((old[0], old[2], old[1], old[3]), new, strict=True):
        (letter, below, _), (other, other_below, _) = scripts(expected), scripts(found)
        if letter.same(other) and sorted(_subscript(below)) != sorted(_subscript(other_below)):
            reason = f"the transpose has {spell(found)} where the matrix gives {spell(expected)}"
            return Typo(reason, "a transpose moves each entry, and leaves its subscripts as they were")
    return None


def _subscript(below: SyntaxNode) -> str:
    return spell(below).replace(",", "")


def _corners(node: SyntaxNode) -> list[SyntaxNode]:
    """Return the top left, top right, bottom left and bottom right entries of a matrix; none for any other node."""
    while node.is_("group", "(", "["):
        node = node.children[0]
    rows = [row.children for row in node.children if row.children] if node.kind == "matrix" else []
    return [row[at] for row in (rows[0], rows[-1]) for at in (0, -1)] if rows else []
