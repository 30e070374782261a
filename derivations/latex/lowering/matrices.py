"""Lowers a matrix that is written out, in numbers or blocks, with dots down, across, both ways or not at all."""

from collections.abc import Sequence
from itertools import takewhile

from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.dots import dotted_vector, find_dots, find_progression, lower_with_indices, unused_index
from derivations.latex.lowering.grids import grid_pattern, is_gap
from derivations.latex.tree import EMPTY, SyntaxNode
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, index, node, total


def _columns(context: LoweringContext, rows: Sequence[Sequence[SyntaxNode]], dots: SyntaxNode) -> list[Term]:
    """Return the columns of a matrix that has a row of dots. A constant column is as long as the others."""
    columns = [
        [dots if cell is EMPTY or cell.kind == "dots" else cell for cell in column]
        for column in zip(*rows, strict=True)
    ]
    varying = {
        at: dotted_vector(context, column, Op.COLUMN)
        for at, column in enumerate(columns)
        if any(cell is not dots and not cell.same(column[0]) for cell in column)
    }
    size = next((term.args[2] for term in varying.values() if term), None)
    ones = node(Op.ONES, size) if size else node(Op.ONES)

    def constant_column(entry: SyntaxNode) -> Term:
        """Return the column that has this entry in every row."""
        constant = context.term(entry)
        return ones if constant is ONE else constant * ones

    return [varying.get(at) or constant_column(column[0]) for at, column in enumerate(columns)]


def _bordered_column(context: LoweringContext, items: Sequence[SyntaxNode]) -> Term | None:
    """Return a column with dots whose first or last entry stands apart from the run from 1, or None for any other.

    Examples are (β_0, …, β_k), (1, x_1, …, x_k) and (w_1, …, w_d, b).
    """
    at = find_dots(items)
    if at is None or all(item.kind == "dots" or item.same(items[0]) for item in items):
        return None
    run = find_progression(context, items, at, items[at])
    before, after = items[: run.start + 1 if run.first is ZERO else run.start], items[run.stop :]
    if run.first not in (ZERO, ONE) or len(before) > 1 or len(after) > 1 or not (before or after):
        return None
    column = node(Op.COLUMN, run.body, run.over, run.last)
    return node(Op.MATRIX, *map(context.term, before), column, *map(context.term, after), data=1)


def _without_gaps(rows: Sequence[Sequence[SyntaxNode]]) -> list[list[SyntaxNode]] | None:
    """Return the rows less the row and the column of dots, or None unless each is the last but one."""
    across = list(zip(*rows, strict=True))
    if any(
        [at for at, line in enumerate(lines) if is_gap(line)] != [len(lines) - 2] or len(lines) < 3
        for lines in (rows, across)
    ):
        return None
    return [[*row[:-2], row[-1]] for row in (*rows[:-2], rows[-1])]


def _grid(context: LoweringContext, rows: Sequence[Sequence[SyntaxNode]], dots: SyntaxNode) -> Term | None:
    """Return a matrix with dots both down and across as the column of its rows, or None if it shows no pattern.

    A first row or column that stands apart, as the ones of a design matrix do, is a block of its own.
    """
    cells = [cell for row in rows for cell in row]
    down = unused_index(context, cells, index("i"))
    across = unused_index(context, cells, index("i"), down)
    holes = [SyntaxNode("letter", each.data, (), dots.start, dots.end) for each in (down, across)]
    shown = _without_gaps(rows)
    if shown is None or (pattern := grid_pattern(shown, *holes)) is None:
        return None
    entry = lower_with_indices(context, pattern.entry, down, across)
    height, width = context.term(pattern.last_row), context.term(pattern.last_column)
    context.limited_sums += [total(entry, down, height), total(entry, across, width)]
    blocks = [[node(Op.COLUMN, node(Op.TRANSPOSE, node(Op.COLUMN, entry, across, width)), down, height)]]
    if pattern.columns_apart:
        blocks[0].insert(0, _columns(context, [row[:1] for row in rows[pattern.rows_apart :]], dots)[0])
    if pattern.rows_apart:
        top = _columns(context, [[cell] for cell in rows[0][pattern.columns_apart :]], dots)[0]
        blocks.insert(0, [*map(context.term, rows[0][: pattern.columns_apart]), node(Op.TRANSPOSE, top)])
    flat = [block for line in blocks for block in line]
    return flat[0] if len(flat) == 1 else node(Op.MATRIX, *flat, data=len(blocks[0]))


def _diagonal(context: LoweringContext, rows: Sequence[Sequence[SyntaxNode]]) -> Term | None:
    """Return a matrix with dots that has zeros off its diagonal, or None for any other."""
    if not (lines := [row for row in rows if not is_gap(row)]):
        return None
    shown = [[cell for cell in row if cell.kind not in ("dots", "empty")] for row in lines]
    nonzero = [[cell for cell in row if not cell.is_("number", "0")] for row in shown]
    is_in_place = (
        all(len(row) == 1 for row in nonzero) and nonzero[0][0] is lines[0][0] and nonzero[-1][0] is lines[-1][-1]
    )
    places = [row.index(own[0]) for row, own in zip(shown, nonzero, strict=True)] if is_in_place else []
    before_the_dots = takewhile(lambda row: not is_gap(row), rows[:-1])
    is_diagonal = places == sorted(set(places)) and not any(
        row[at].is_("number", "0") for at, row in enumerate(before_the_dots) if row[at:]
    )
    after_the_dots = takewhile(lambda row: not is_gap(row), rows[:0:-1])
    is_diagonal &= not any(
        is_gap([row[-1 - at]]) or row[-1 - at].is_("number", "0") for at, row in enumerate(after_the_dots) if row[at:]
    )
    if len(places) > 1 and is_diagonal and all(row[0].same(nonzero[0][0]) for row in nonzero):
        scale = context.term(nonzero[0][0])
        return node(Op.IDENTITY) if scale is ONE else scale * node(Op.IDENTITY)
    off = [cell for i, row in enumerate(rows) for j, cell in enumerate(row) if i != j]
    if len(rows) != len(rows[0]) or not all(cell.kind in ("dots", "empty") or cell.is_("number", "0") for cell in off):
        return None
    return dotted_vector(context, [row[at] for at, row in enumerate(rows)], Op.DIAG)


def _constant(context: LoweringContext, rows: Sequence[Sequence[SyntaxNode]]) -> Term | None:
    """Return c11' for a matrix with dots that shows c in its four corners and all other entries; or else None."""
    corners = [row[at] for row in (rows[0], rows[-1]) for at in (0, -1)]
    shown = [cell for row in rows for cell in row if not is_gap([cell])]
    has_blanks = any(cell is EMPTY for row in rows if not is_gap(row) for cell in row)  # They may stand for zeros.
    if has_blanks or is_gap(corners[:1]) or not all(cell.same(corners[0]) for cell in (*corners, *shown)):
        return None
    entry, ones = context.term(corners[0]), node(Op.ONES) * node(Op.TRANSPOSE, node(Op.ONES))
    if entry is ZERO:
        return ZERO
    return ones if entry is ONE else entry * ones


def matrix_term(context: LoweringContext, rows: Sequence[Sequence[SyntaxNode]], at: SyntaxNode) -> Term:
    """Return the term for a matrix with these rows of numbers or blocks. It may have dots down, across or both.

    `at` is the matrix's node. Raises LatexError if the rows differ in length, an entry is missing, or the entries round
    the dots show no pattern.
    """
    dots = next((cell for row in rows for cell in row if cell.kind == "dots"), None)
    width = max(map(len, rows), default=0)
    if dots:
        rows = [[*row, *[EMPTY] * (width - len(row))] if row[0].kind in ("dots", "empty") else row for row in rows]
    if not rows or any(len(row) != width for row in rows):
        raise at.error("the rows of this matrix differ in length")
    if dots is None:
        if any(cell is EMPTY for row in rows for cell in row):
            raise at.error("this matrix has an empty entry")
        return node(Op.MATRIX, *[context.term(cell) for row in rows for cell in row], data=width)
    across = [list(column) for column in zip(*rows, strict=True)]
    down, along = (any(map(is_gap, lines)) for lines in (rows, across))
    if down == along:
        if term := _constant(context, rows) or _diagonal(context, rows) or _grid(context, rows, dots):
            return term
        raise dots.error("the entries of this matrix show no pattern that runs both down and across")
    if 1 in (len(rows), width) and (bordered := _bordered_column(context, [cell for row in rows for cell in row])):
        return bordered if down else node(Op.TRANSPOSE, bordered)
    columns = _columns(context, rows if down else across, dots)
    if down:
        return columns[0] if len(columns) == 1 else node(Op.MATRIX, *columns, data=len(columns))
    lines = [node(Op.TRANSPOSE, column) for column in columns]
    return lines[0] if len(lines) == 1 else node(Op.MATRIX, *lines, data=1)
