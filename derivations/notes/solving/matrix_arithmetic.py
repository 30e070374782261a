"""Write out the entries of an expression in matrices of numbers, so that each can be checked to the digits shown."""

from functools import reduce

from derivations.notes.parsing.term_forms import is_number
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, add, num, rows

Entries = list[list[Term]]
_MAX_ROWS_INVERTED = 4
_MAX_FACTORS = 4


def entries(term: Term) -> Entries | None:
    """Return the rows of an expression in matrices of numbers, each entry as plain arithmetic. A number has one entry.

    Return None if the term has a letter, shapes that do not fit, or anything but sums, products, division by a number,
    transposes, determinants and inverses. A product may have up to four factors, and a determinant or an inverse up to
    four rows.
    """
    if is_number(term):
        return [[term]]
    if term.op == Op.MATRIX:
        return [list(row) for row in rows(term)] if all(map(is_number, term.args)) else None
    parts = [each for arg in term.args if (each := entries(arg))]
    if not parts or len(parts) < len(term.args):
        return None
    first = parts[0]
    is_small_square = len(first) == len(first[0]) <= _MAX_ROWS_INVERTED
    match term.op:
        case Op.NEG:
            return [[-entry for entry in row] for row in first]
        case Op.TRANSPOSE:
            return [list(column) for column in zip(*first, strict=True)]
        case Op.ADD if len({(len(each), len(each[0])) for each in parts}) == 1:
            return [[add(*cells) for cells in zip(*lines, strict=True)] for lines in zip(*parts, strict=True)]
        case Op.MUL if len(parts) <= _MAX_FACTORS:
            return reduce(lambda a, b: _product(a, b) if a and b else [], parts) or None
        case Op.DIV if is_number(term.args[1]):
            return [[entry / term.args[1] for entry in row] for row in first]
        case Op.DET if is_small_square:
            return [[_determinant(first)]]
        case Op.POW if is_small_square and term.args[1] in (num(-1), -ONE):
            span = range(len(first))
            return [[_cofactor(first, column, row) / _determinant(first) for column in span] for row in span]
    return None


def _product(a: Entries, b: Entries) -> Entries:
    """Return the product, or no rows if the shapes do not fit."""
    for scale, other in ((a, b), (b, a)):
        if len(scale) == len(scale[0]) == 1:
            return [[scale[0][0] * entry for entry in row] for row in other]
    if len(a[0]) != len(b):
        return []
    columns = list(zip(*b, strict=True))
    return [[add(*[x * y for x, y in zip(row, column, strict=True)]) for column in columns] for row in a]


def _cofactor(matrix: Entries, row: int, column: int) -> Term:
    minor = _determinant([[*line[:column], *line[column + 1 :]] for at, line in enumerate(matrix) if at != row])
    return -minor if (row + column) % 2 else minor


def _determinant(matrix: Entries) -> Term:
    return add(*[entry * _cofactor(matrix, 0, at) for at, entry in enumerate(matrix[0])]) if matrix else ONE
