"""The token: the smallest piece of LaTeX that the parser reads."""

from typing import NamedTuple

from derivations.latex.commands import TokenKind


class LatexToken(NamedTuple):
    r"""One piece of LaTeX, with its offsets in the text. `text` is the standard spelling: `<=` for \le and \leq."""

    kind: TokenKind
    text: str
    start: int
    end: int
