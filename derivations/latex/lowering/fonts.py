r"""Spreads a font that covers several symbols, as in \mathbf{Xy}, over each of them."""

from derivations.latex.tree import SyntaxNode, scripts


def distribute_font(body: SyntaxNode, font: SyntaxNode) -> SyntaxNode:
    """Return `body` with the font put on each of its symbols."""
    if body.kind in ("product", "add", "signed", "group", "list"):
        return body._replace(children=tuple(distribute_font(kid, font) for kid in body.children))
    base = scripts(body)[0]
    return (
        font._replace(children=(body,), start=body.start, end=body.end) if base.kind in ("letter", "accent") else body
    )


def split_font_run(factor: SyntaxNode) -> tuple[SyntaxNode, ...]:
    r"""Return \mathbf{X} and \mathbf{y} for the factor \mathbf{Xy}. Any other factor is returned alone."""
    is_run = factor.kind == "font" and factor.children[0].kind == "product"
    return distribute_font(factor.children[0], factor).children if is_run else (factor,)
