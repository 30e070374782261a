r"""Recognises the \cdot of a dot product: it stands between two vectors, written as small bold letters or arrows."""

from derivations.latex.tree import EMPTY, SyntaxNode, bold_letters, scripts


def is_vector(part: SyntaxNode) -> bool:
    """True if the node is written as a vector: a small bold letter, a multiple of one, or a sum of those.

    The letter may have an accent or a subscript.
    """
    base, _, above = scripts(part)
    if above is not EMPTY:
        return False
    if base.kind in ("accent", "signed") or base.is_("group", "("):
        return is_vector(base.children[0])
    if base.kind == "add":
        return all(map(is_vector, base.children))
    if base.kind == "product":
        *others, last = base.children
        return is_vector(last) and not any(each.kind == "mark" or _has_small_bold(each) for each in others)
    return base.kind == "font" and _has_small_bold(base)


def _has_small_bold(part: SyntaxNode) -> bool:
    return any(letter.lstrip("\\").islower() for letter in bold_letters(part))
