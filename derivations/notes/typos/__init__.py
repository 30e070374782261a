"""Typing slips that the form of a formula shows, whatever its symbols mean. Finding one needs no proof or sample."""

from collections.abc import Iterator, Sequence

from derivations.latex import SyntaxNode
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedDocument, ParsedSide
from derivations.notes.typos.broken_runs import broken_run
from derivations.notes.typos.idle_sums import idle_sum
from derivations.notes.typos.impossible_laws import impossible_law
from derivations.notes.typos.lost_transposes import lost_transpose
from derivations.notes.typos.matrix_marks import (
    matrix_as_exponent,
    matrix_for_a_number,
    transposed_part,
    wrong_transpose,
)
from derivations.notes.typos.standard_formulas import growing_density, unsquared_deviations
from derivations.notes.typos.typo import Typo

__all__ = ["Typo", "find_typo"]

# How many links back the matrix of a transpose is looked for.
_LOOK_BACK = 3


def find_typo(text: ParsedDocument, link: ChainLink) -> Typo | None:
    """Return the first typing slip, such as a lost transpose, that shows in how the step `link` is written; or None.

    No proof is tried, and the symbols need no meaning.
    """
    at = link.chain_index
    searches = (_within(link.chain, at), _within(link.chain, at + 1), _between_sides(text, link))
    return next((typo for search in searches for typo in search if typo), None)


def _within(chain: Sequence[ParsedSide], at: int) -> Iterator[Typo | None]:
    """Yield the result of each search within one side of a chain. A search runs only if the text has what it needs."""
    tree, tex = chain[at].tree, chain[at].tex
    if tree is None:
        return
    if "_" in tex and "=" in tex:
        neighbours = (*chain[max(at - 1, 0) : at], *chain[at + 1 : at + 2])
        yield idle_sum(tree, [each.tree for each in neighbours if each.tree])
    if any(dots in tex for dots in ("dots", "...", "…", "⋯")):
        yield broken_run(tree)
    if "^" in tex and "-" in tex:
        yield lost_transpose(tree)
    if r"\pi" in tex or "π" in tex:
        yield growing_density(tree)
    if tex.count("^") > 1:
        yield matrix_as_exponent(tree)


def _between_sides(text: ParsedDocument, link: ChainLink) -> Iterator[Typo | None]:
    """Yield the result of each search that compares the two sides of a step."""
    left, right = link.left, link.right
    if left.tree is None or right.tree is None:
        return
    if link.sign in ("~", "→d") and right.term:
        yield impossible_law(left.tree, right.term)
    if link.sign not in EQUALITY_SIGNS:
        return
    if r"\begin" in right.tex and (base := transposed_part(left.tree)):
        yield wrong_transpose(_latest_value(text, link, base), right.tree)
    if "sum" in right.tex:
        yield unsquared_deviations(left.tree, right.tree)
    if left.term and right.term:
        yield matrix_for_a_number(left.term, right.term)


def _latest_value(text: ParsedDocument, link: ChainLink, written: SyntaxNode) -> SyntaxNode:
    """Return what one of the last few equations of the passage set an expression equal to, or else the expression."""
    passage = text.formulas[link.position].extents.passage
    for earlier in reversed(text.links[max(link.number - _LOOK_BACK, 0) : link.number]):
        if passage.covers(earlier.position) and earlier.left.tree and earlier.left.tree.same(written):
            return earlier.right.tree or written
    return written
