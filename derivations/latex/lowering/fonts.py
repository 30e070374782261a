r"""Spreads a font that covers several symbols, as in \mathbf{Xy}, over each of them."""

from derivations.latex.tree import Node, scripts


def distribute_font(body: Node, font: Node) -> Node:
    """Return `body` with the font put on each of its symbols."""
    if body.kind in ("product", "add", "signed", "group", "list"):
        return body._replace(kids=tuple(distribute_font(kid, font) for kid in body.kids))
    base = scripts(body)[0]
    return font._replace(kids=(body,), start=body.start, end=body.end) if base.kind in ("letter", "accent") else body


def split_font_run(factor: Node) -> tuple[Node, ...]:
    r"""Return \mathbf{X} and \mathbf{y} for the factor \mathbf{Xy}. Any other factor is returned alone."""
    is_run = factor.kind == "font" and factor.kids[0].kind == "product"
    return distribute_font(factor.kids[0], factor).kids if is_run else (factor,)
