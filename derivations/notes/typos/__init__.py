"""Typing slips that the form of a formula shows, whatever its symbols mean. Finding one needs no proof or sample."""

from derivations.latex import SyntaxNode
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, ParsedSide
from derivations.notes.typos.broken_runs import broken_run
from derivations.notes.typos.idle_sums import idle_sum
from derivations.notes.typos.impossible_laws import impossible_law
from derivations.notes.typos.matrix_marks import (
    matrix_as_exponent,
    matrix_for_a_number,
    transposed_part,
    wrong_transpose,
)
from derivations.notes.typos.typo import Typo

__all__ = ["Typo", "find_typo"]

# How many links back the matrix of a transpose is looked for.
_LOOK_BACK = 3


def find_typo(text: ParsedDocument, link: ChainLink) -> tuple[ParsedSide, Typo] | None:
    """Return the first typing slip in a step, with the side that has it; or None."""
    left, right = link.left, link.right
    for side in (left, right):
        if typo := _in_one_side(side, link):
            return side, typo
    if link.sign in ("~", "→d") and left.tree and right.term and (typo := impossible_law(left.tree, right.term)):
        return left, typo
    typo = _in_an_equation(text, link) if link.sign == "=" else None
    return (right, typo) if typo else None


def _in_an_equation(text: ParsedDocument, link: ChainLink) -> Typo | None:
    """Return a slip in the right side of an equation that its left side shows."""
    left, right = link.left, link.right
    if right.tree is None:
        return None
    if r"\begin" in right.tex and (matrix := _matrix_transposed(text, link)):
        return wrong_transpose(matrix, right.tree)
    return matrix_for_a_number(left.term, right.term, right.tree) if left.term and right.term else None


def _in_one_side(side: ParsedSide, link: ChainLink) -> Typo | None:
    """Return a slip that lies within one side of a step. Each search runs only if the text has what it needs."""
    tree, tex = side.tree, side.tex
    if tree is None:
        return None
    typo = None
    if "_" in tex and "=" in tex:
        near = link.chain[max(link.chain_index - 1, 0) : link.chain_index + 3]
        typo = idle_sum(tree, [each.tree for each in near if each.tree and each is not side])
    if typo is None and any(dots in tex for dots in ("dots", "...", "…", "⋯")):
        typo = broken_run(tree)
    if typo is None and tex.count("^") > 1:
        typo = matrix_as_exponent(tree)
    return typo


def _matrix_transposed(text: ParsedDocument, link: ChainLink) -> SyntaxNode | None:
    """Return what the left side of an equation is the transpose of. For a letter, return what it last equalled."""
    base = transposed_part(link.left.tree) if link.left.tree else None
    if base is None:
        return None
    passage = text.formulas[link.position].extents.passage
    for earlier in reversed(text.links[max(link.number - _LOOK_BACK, 0) : link.number]):
        if passage.covers(earlier.position) and earlier.left.tree and earlier.left.tree.same(base):
            return earlier.right.tree
    return base
