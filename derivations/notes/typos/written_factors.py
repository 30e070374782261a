"""Takes a written product apart, whatever fonts and braces its author put round its factors."""

from collections.abc import Iterator

from derivations.latex import SyntaxNode
from derivations.latex.tree import EMPTY, scripts


def _is_invisible(node: SyntaxNode) -> bool:
    return node.kind == "font" or node.is_("group", "{")


def written_factors(node: SyntaxNode) -> list[SyntaxNode]:
    r"""Return the factors that a reader sees side by side, without fonts and braces round them.

    \mathbf{AB}^{-1} gives A and B^{-1}. A node that is no product gives itself.
    """
    if _is_invisible(node):
        return written_factors(node.children[0])
    if node.kind == "product":
        return [factor for child in node.children for factor in written_factors(child)]
    if node.kind == "script" and _is_invisible(node.children[0]) and (inner := written_factors(node.children[0])):
        base, below, above = scripts(inner[-1])
        _, outer_below, outer_above = node.children
        if EMPTY in (below, outer_below) and EMPTY in (above, outer_above):
            below = below if outer_below is EMPTY else outer_below
            above = above if outer_above is EMPTY else outer_above
            return [*inner[:-1], node._replace(children=(base, below, above))]
    return [node]


def products_in(tree: SyntaxNode) -> Iterator[list[SyntaxNode]]:
    """Yield the written factors of each product in the tree, at any depth. A lone factor counts as a product."""
    factors = written_factors(tree)
    yield factors
    for factor in factors:
        for child in factor.children:
            if child.children:
                yield from products_in(child)
