r"""Finds the symbols that are written both with an underline and without, as x is in \underline{x} \le x.

An underline is read as bold, which does not change a symbol. Beside the plain symbol it may mark another, such as a
lower bound.
"""

from collections.abc import Iterable, Iterator

from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, UNDERLINE, SyntaxNode


def symbols_written_both_ways(trees: Iterable[SyntaxNode]) -> list[str]:
    """Return the LaTeX of each symbol that these formulas have both underlined and plain, in alphabetical order."""
    trees = list(trees)
    if not any(map(_has_an_underline, trees)):
        return []
    found = {each for tree in trees for each in _symbols(tree, is_underlined=False)}
    return sorted(name for name, is_underlined in found if is_underlined and (name, False) in found)


def _has_an_underline(tree: SyntaxNode) -> bool:
    return any(part.is_("font", UNDERLINE) for part in tree.walk())


def _is_one_symbol(part: SyntaxNode) -> bool:
    return _is_one_symbol(part.children[0]) if part.kind in ("script", "accent", "font") else part.kind == "letter"


def _symbols(part: SyntaxNode, is_underlined: bool) -> Iterator[tuple[str, bool]]:
    """Yield each symbol in the node, without its superscript, and whether it is underlined."""
    if part.kind != "font" and _is_one_symbol(part):
        bare = part._replace(children=(*part.children[:2], EMPTY)) if part.kind == "script" else part
        yield spell(bare), is_underlined or _has_an_underline(bare)
        return
    for each in part.children:
        yield from _symbols(each, is_underlined or part.is_("font", UNDERLINE))
