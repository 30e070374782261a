"""The parser's position in a list of tokens, and the errors that point at it."""

from collections.abc import Iterator

from derivations.latex.commands import TokenKind
from derivations.latex.syntax.tokens import LatexToken
from derivations.latex.tree import LatexError, NodeKind, SyntaxNode

MAX_DEPTH = 40
_UNEXPECTED: dict[TokenKind, str] = {
    "close": "this bracket closes nothing",
    "}": "this brace closes nothing",
    "end": "this \\end has no \\begin",
    "stop": "something is missing at the end",
    "_": "this subscript belongs to nothing",
    "^": "this superscript belongs to nothing",
    "bar": "this bar has no partner",
}


def _without_layout(tokens: list[LatexToken]) -> Iterator[LatexToken]:
    """Yield the tokens without gaps, rows and columns, except in a matrix or the stacked limits of a sum."""
    inside, stacked = 0, False
    for token in tokens:
        kind = token.kind
        if kind == "begin":
            inside += 1
        elif kind == "end":
            inside -= 1
        stacked = kind == "substack" or (stacked and kind != "}")
        if kind != "gap" and (inside or stacked or kind not in ("&", "row")):
            yield token


def token_error(message: str, token: LatexToken) -> LatexError:
    """Return a LatexError that points at this token."""
    return LatexError(message, token.start, token.end)


class TokenCursor:
    """A parser's position in the tokens of one formula. `next` is tokens[at], and the last token is of the kind `stop`.

    Its `tokens` leave out wide spaces, and also row breaks and & outside a matrix or the stacked limits of a sum.
    """

    def __init__(self, tokens: list[LatexToken]) -> None:
        last = tokens[-1] if tokens else LatexToken("stop", "", 0, 0)
        self.tokens = [*_without_layout(tokens), LatexToken("stop", "", last.start, last.end)]
        self.at = self.depth = 0
        self.next = self.tokens[0]

    def take(self) -> LatexToken:
        """Consume and return the next token. Raises LatexError at the end of the input."""
        token = self.next
        if token.kind == "stop":
            raise self.unexpected_error()
        self.at += 1
        self.next = self.tokens[self.at]
        return token

    def node(self, kind: NodeKind, text: str, start: int, *children: SyntaxNode) -> SyntaxNode:
        """Return a syntax node of this kind, text and children, from offset `start` to the last token consumed."""
        return SyntaxNode(kind, text, children, start, self.tokens[self.at - 1].end)

    def unexpected_error(self) -> LatexError:
        """Return the error for a next token that is out of place."""
        return token_error(_UNEXPECTED.get(self.next.kind, "this is out of place"), self.next)

    def missing_error(self) -> LatexError:
        """Return the error for something that is missing after the last token."""
        if self.at == 0 or self.next.kind in ("_", "^"):
            return self.unexpected_error()
        return token_error("something is missing after this", self.tokens[self.at - 1])

    def descend(self, token: LatexToken) -> None:
        """Add 1 to `depth`, the parser's level of nesting. Raises LatexError, pointing at `token`, past MAX_DEPTH.

        No token is consumed. The caller must lower `depth` again when it leaves that level.
        """
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise token_error(f"nested more than {MAX_DEPTH} deep", token)
