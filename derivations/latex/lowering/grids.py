"""Finds the general entry of a matrix that has dots both down and across, such as (x_11 … x_1k; ⋮; x_n1 … x_nk)."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from derivations.latex.commands import FUNCTION_OF_WORD
from derivations.latex.lowering.symbols import split_digits, subscript_cells
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, SyntaxNode, joined
from derivations.terms.operators import Op

Rows = Sequence[Sequence[SyntaxNode]]


class GridPattern(NamedTuple):
    """The general entry, such as x_ij, and the last row and column numbers of a matrix written with dots both ways.

    A first row or column that does not follow the pattern, such as a column of ones, is flagged and left out.
    """

    # The general entry. The letters that were asked for stand in it for the row and the column.
    entry: SyntaxNode
    last_row: SyntaxNode
    last_column: SyntaxNode
    # 1 if the first row, or the first column, stands apart, and otherwise 0.
    rows_apart: int
    columns_apart: int


def is_gap(line: Sequence[SyntaxNode]) -> bool:
    """True if a row or a column has nothing but dots and empty cells."""
    return all(cell.kind in ("dots", "empty") for cell in line)


def _cells(script: SyntaxNode) -> Sequence[SyntaxNode]:
    cells = subscript_cells(script.children[1])
    return split_digits(cells[0]) if len(cells) == 1 else cells


def _subscripts(entry: SyntaxNode) -> dict[str, SyntaxNode]:
    """Return each part of the subscripts of an entry's symbols, by its spelling."""
    scripts = (part for part in entry.walk() if part.kind == "script" and part.children[1] is not EMPTY)
    return {spell(cell): cell for script in scripts for cell in _cells(script)}


def _with_subscripts(entry: SyntaxNode, new: Mapping[str, SyntaxNode]) -> SyntaxNode:
    """Return the entry with these parts of its subscripts replaced, all at once."""
    if not entry.children:
        return entry
    if entry.kind == "script" and entry.children[1] is not EMPTY:
        below = joined("list", [new.get(spell(cell), cell) for cell in _cells(entry)])
        return entry._replace(children=(_with_subscripts(entry.children[0], new), below, entry.children[2]))
    return entry._replace(children=tuple(_with_subscripts(child, new) for child in entry.children))


def _factors(entry: SyntaxNode) -> Iterator[str]:
    """Yield the spelling of each factor of an entry, with those in a bracket sorted.

    A square is yielded twice, and Var(z) is spelled as Cov(z, z), so that a diagonal entry looks like the others.
    """
    factors = entry.parts("product")
    if len(factors) == 2 and factors[1].is_("group", "(", "["):
        name, arguments = factors[0].children[0] if factors[0].kind == "font" else factors[0], factors[1].children[0]
        moment = Op.VAR if name.text == "V" else FUNCTION_OF_WORD.get(name.text)
        if moment in (Op.VAR, Op.COV):
            spellings = sorted(map(spell, arguments.parts("list")))
            yield f"Cov{spellings * 2 if moment == Op.VAR else spellings}"
            return
    for factor in factors:
        if factor.is_("group", "(", "["):
            yield str(sorted(_factors(factor.children[0])))
        elif factor.kind == "script" and factor.children[2].is_("number", "2"):
            yield from [spell(factor._replace(children=(*factor.children[:2], EMPTY)))] * 2
        else:
            yield spell(factor)


def _is_same_entry(a: SyntaxNode, b: SyntaxNode) -> bool:
    """True if two entries differ only in the order of their factors, or in the commas of their subscripts."""
    return sorted(_factors(_with_subscripts(a, {}))) == sorted(_factors(_with_subscripts(b, {})))


def _numbers(count: int, at: SyntaxNode) -> list[SyntaxNode]:
    return [SyntaxNode("number", str(k + 1), (), at.start, at.end) for k in range(count)]


def _last_subscript(entry: SyntaxNode, earlier: SyntaxNode) -> SyntaxNode | None:
    """Return the one subscript with a letter that an entry after the dots has, and the one before them lacks."""
    known = _subscripts(earlier)
    new = [cell for text, cell in _subscripts(entry).items() if text not in known and cell.kind != "number"]
    return new[0] if len(new) == 1 else None


def grid_pattern(shown: Rows, row: SyntaxNode, column: SyntaxNode) -> GridPattern | None:
    """Find the general entry of a matrix written with dots down and across: x_ij for (x_11 … x_1k; ⋮; x_n1 … x_nk).

    `shown` is the matrix without its row and its column of dots, which stood before the last row and the last column.
    `row` and `column` are the index letters to use. Return None if the entries follow no pattern.
    """
    before = shown[-2][-2]
    last_row, last_column = _last_subscript(shown[-1][-2], before), _last_subscript(shown[-2][-1], before)
    if last_row is None or last_column is None:
        return None
    for rows_apart, columns_apart in product((0, 1), repeat=2):
        inner = [line[columns_apart:] for line in shown[rows_apart:]]
        if len(inner) < 2 or len(inner[0]) < 2:
            continue
        downs = [*_numbers(len(inner) - 1, before), last_row]
        acrosses = [*_numbers(len(inner[0]) - 1, before), last_column]
        entry = _with_subscripts(shown[-2][-1], {spell(downs[-2]): row, spell(last_column): column})
        if row.text in _subscripts(entry) and all(
            _is_same_entry(cell, _with_subscripts(entry, {row.text: down, column.text: across}))
            for line, down in zip(inner, downs, strict=True)
            for cell, across in zip(line, acrosses, strict=True)
        ):
            return GridPattern(entry, last_row, last_column, rows_apart, columns_apart)
    return None
