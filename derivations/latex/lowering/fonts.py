"""x"""

from derivations.latex.tree import Node, scripts


def distribute_font(body: Node, font: Node) -> Node:
    """A font over several symbols, put on each."""
    if body.kind in ("product", "add", "signed", "group", "list"):
        return body._replace(kids=tuple(distribute_font(kid, font) for kid in body.kids))
    base = scripts(body)[0]
    return font._replace(kids=(body,), start=body.start, end=body.end) if base.kind in ("letter", "accent") else body


def split_font_run(factor: Node) -> tuple[Node, ...]:
    is_run = factor.kind == "font" and factor.kids[0].kind == "product"
    return distribute_font(factor.kids[0], factor).kids if is_run else (factor,)
