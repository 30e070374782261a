r"""Drops a subscript that only notes the size of a matrix, as in X_{n \times p}."""

import re

from derivations.latex.syntax.tokens import LatexToken

_SIZE = r"[nNpkKmMqrTd0-9+\-()\s]+"
# A bracket, or a letter of a regression. On another letter a size may tell two matrices apart, as for U and its first
# k columns; and on I or 1 it is part of the meaning.
_MATRIX = r"(?:[)\]]|matrix\}|(?<![a-zA-Z\\])[XYyHbeu]|\\beta|\\(?:var)?epsilon)"
_SUPERSCRIPT = r"(?:'|\^(?:T|\\top|\{[^{}]{1,9}\}))"
_SIZED = re.compile(rf"{_MATRIX}[\s}}]*(?:{_SUPERSCRIPT}[\s}}]*)?(_\s*\{{{_SIZE}(?:\\times|×){_SIZE}\}})")


def without_size_subscripts(tex: str, tokens: list[LatexToken], start: int, end: int) -> list[LatexToken]:
    r"""Return `tokens`, those of tex[start:end], without subscripts that only note a size, as in X_{n \times p}.

    Only a subscript of the form rows × columns is dropped. It must be on a bracket, a matrix, or a usual letter of
    regression, such as X, y or β. That of I_{n \times n} is kept.
    """
    spans = [each.span(1) for each in _SIZED.finditer(tex, start, end)] if r"\times" in tex or "×" in tex else []
    if not spans:
        return tokens
    return [token for token in tokens if not any(first <= token.start < last for first, last in spans)]
