r"""Reads the full stops, dots and plus signs of a subscript such as y_{i.}, y_{...} or y_{i+} as \cdot."""

import re

from derivations.latex.syntax.tokens import LatexToken

# A subscript with such a mark. That of t_{.05}, r_{12.3} or s_{y.x} is none.
DOTTED_SUBSCRIPT = re.compile(
    r"(?<![tzZF])_\s*(?:\{(?![0-9]+\.[0-9]+\s*\}|\.[0-9]{2})(?=[^{}]*(?:\.|dots|\+\s*\}|\{?(?<=\{)\+))"
    r"(?:[ijklt0-9.+,'\s]|\\[cl]?dots?|\\bullet|\\,)+\}|\.(?![0-9]))"
)
_LISTS_OR_ADDS = re.compile(
    r",.*(?:\.\.\.|dots)|(?:\.\.\.|dots).*,|[0-9a-z]\s*(?:\.\.\.?|\\[cl]?dots)\s*[0-9]|\+[^}]*[0-9]"
)
_PIECES = re.compile(r"[0-9]|\.")


def _as_cells(token: LatexToken) -> list[LatexToken]:
    """Return the tokens for one token of the subscript: a dot for each that it shows, and each digit alone."""
    if token.kind == "number":
        pieces = _PIECES.findall(token.text)
    elif token.kind in (".", "plus", "dots"):
        pieces = ["."] * (3 if token.kind == "dots" else 1)
    else:
        return [token]
    dot = token._replace(kind="mark", text=r"\cdot")
    return [dot if piece == "." else token._replace(text=piece) for piece in pieces]


def with_dotted_subscripts(tex: str, tokens: list[LatexToken], start: int, end: int) -> list[LatexToken]:
    r"""Return the tokens of tex[start:end], with each dot or + of a subscript such as y_{i.} made a \cdot."""
    spans = [each.span() for each in DOTTED_SUBSCRIPT.finditer(tex, start, end) if not _LISTS_OR_ADDS.search(each[0])]
    return [
        cell
        for token in tokens
        for cell in (_as_cells(token) if any(first < token.start < last for first, last in spans) else [token])
    ]
