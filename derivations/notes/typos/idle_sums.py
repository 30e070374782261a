"""Finds a sum whose terms are written with another letter in place of its index, as in Σ_{i=1}^k p_k."""

from collections.abc import Iterator, Sequence

from derivations.latex import SyntaxNode
from derivations.latex.lowering.symbols import subscript_cells
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, scripts
from derivations.notes.typos.typo import Typo

_USUAL_INDICES = frozenset("ijkt")


def idle_sum(side: SyntaxNode, other_sides: Sequence[SyntaxNode]) -> Typo | None:
    """Return a likely typo if a Σ or Π in `side` has terms with the wrong subscript, as Σ_{i=1}^k p_k has; or None.

    The terms must lack the sum's index altogether. In its place they must have the upper limit, or another usual index
    such as j. `other_sides` are the neighbouring sides of the relation. If one has the same subscripted symbol, it is
    taken as meant: Σ_{j=1}^n x_i = n x_i is no typo.
    """
    for operator, terms, later in _sums(side, ()):
        index = _index_of(operator)
        if not index or any(_mentions(each, index) for each in (*terms, *later)):
            continue
        bound = {name for part in side.walk() if part.kind == "big" for name in _letters(part.children[0])}
        last = operator.children[1].text if operator.children[1].kind == "letter" else ""
        for member, cell in _subscripted(terms):
            is_loose = cell.text in _USUAL_INDICES and not any(cell.text in _letters(each) for each in other_sides)
            if cell.text not in bound and (cell.text == last or is_loose) and not _is_repeated(member, other_sides):
                kind = "product" if operator.text == "prod" else "sum"
                reason = f"the {kind} is over {index}, but its terms have {cell.text} and no {index}"
                return Typo(reason, f"{index} may be meant for {cell.text} in {spell(member)}")
    return None


def _sums(
    tree: SyntaxNode, later: Sequence[SyntaxNode]
) -> Iterator[tuple[SyntaxNode, Sequence[SyntaxNode], Sequence[SyntaxNode]]]:
    """Yield each sum or product sign, the factors after it, and the later summands that it may also cover."""
    for at, child in enumerate(tree.children):
        if tree.kind == "product" and child.is_("big", "sum", "prod"):
            yield child, tree.children[at + 1 :], later
        if tree.kind == "add":
            yield from _sums(child, tree.children[at + 1 :])
        elif child.children:
            yield from _sums(child, later if tree.kind == "signed" else ())


def _index_of(operator: SyntaxNode) -> str:
    """Return the i of a lower limit such as i = 1, or "" if the limit has another form."""
    below = operator.children[0]
    is_start = below.kind == "relation" and len(below.children) == 3 and below.children[1].text == "="
    return below.children[0].text if is_start and below.children[0].kind == "letter" else ""


def _letters(tree: SyntaxNode) -> set[str]:
    return {part.text for part in tree.walk() if part.kind == "letter"}


def _mentions(tree: SyntaxNode, index: str) -> bool:
    """True if the index is written in the tree, perhaps inside a word such as "in", or may be hidden by dots."""
    words = [each for part in tree.walk() for each in scripts(part)[1].walk() if each.kind in ("word", "text")]
    has_dots = any(part.kind == "dots" for part in tree.walk())
    return index in _letters(tree) or has_dots or any(index in word.text for word in words)


def _subscripted(terms: Sequence[SyntaxNode]) -> Iterator[tuple[SyntaxNode, SyntaxNode]]:
    """Yield each symbol that has a letter in its subscript, with that letter. A mean such as x̄_n is left out."""
    for part in (part for term in terms for part in term.walk() if part.kind == "script"):
        if part.children[1] is not EMPTY and not spell(part).startswith(r"\bar"):
            yield from ((part, cell) for cell in subscript_cells(part.children[1]) if cell.kind == "letter")


def _is_repeated(member: SyntaxNode, other_sides: Sequence[SyntaxNode]) -> bool:
    """True if another side has this symbol with this subscript, and no sum or product."""
    plain = [side for side in other_sides if not any(part.kind == "big" for part in side.walk())]
    return any(
        all(map(SyntaxNode.same, scripts(part)[:2], member.children[:2])) for side in plain for part in side.walk()
    )
