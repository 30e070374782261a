r"""The syntax tree: maths as it was written, with the span of each part, before any symbol has a meaning.

| kind | text | kids |
|---|---|---|
| number | the digits shown | |
| letter, word | `x`, `\beta`; `SSE`, `Var` | |
| mark | `*`, `'`, `\top`, `\cdot`, `/`, `\partial`, `\nabla`, `!`, `\infty` | |
| dots, empty | | |
| text | prose | |
| accent, font | `\hat`; `\mathbf` | the body |
| script | | base, subscript, superscript; either script may be `empty` |
| big | `sum`, `prod` | lower limit, upper limit |
| group | the opening bracket | the body |
| product | | factors side by side, with the marks `\cdot` and `/` among them |
| add | | terms, each `signed` but perhaps the first |
| signed | `+`, `-`, `\pm`, `\mp` | the term |
| frac, root | | numerator, denominator; radicand, degree |
| list | | items |
| given | | the body, the conditions |
| relation | | sides, with a `sign` between each two |
| brace | | the body of an `\underbrace`, its label |
| matrix | | rows, each a `list` |
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivations.errors import InputError


class LatexError(InputError):
    """Maths that cannot be read, with the span at fault."""

    def __init__(self, message: str, start: int, end: int, source: str | None = None) -> None:
        super().__init__(message, start, end, source)
        self.message, self.start, self.end, self.source = message, start, end, source

    def __str__(self) -> str:
        if self.source is None:
            return self.message
        first = max(0, self.start - 60)
        shown = "".join(c if c.isprintable() else " " for c in self.source[first : self.start + 60])
        carets = "^" * max(1, min(self.end - self.start, 60))
        return f"{self.message}, at character {self.start + 1}\n  {shown}\n  {' ' * (self.start - first)}{carets}"


class LatexToken(NamedTuple):
    """The kinds are those of `commands.TOKENS`, and number, begin, end and bad, whose text says what is wrong."""

    kind: str
    text: str
    start: int
    end: int


class Words(NamedTuple):
    """Prose among the maths, or a remark about it."""

    text: str
    start: int
    end: int


class Node(NamedTuple):
    kind: str
    text: str
    kids: tuple[Node, ...]
    start: int
    end: int

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in reading order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.kids:
                stack += node.kids[::-1]

    def parts(self, kind: str) -> tuple[Node, ...]:
        """Its kids if it is of this kind; otherwise it is the only part."""
        return self.kids if self.kind == kind else () if self.kind == "empty" else (self,)

    def is_(self, kind: str, *texts: str) -> bool:
        return self.kind == kind and self.text in texts

    def same(self, other: Node) -> bool:
        """Whether the two are written alike, wherever they stand."""
        alike = self.kind == other.kind and self.text == other.text and len(self.kids) == len(other.kids)
        return alike and all(map(Node.same, self.kids, other.kids))

    def error(self, message: str) -> LatexError:
        return LatexError(message, self.start, self.end)


EMPTY = Node("empty", "", (), 0, 0)


def joined(kind: str, parts: Sequence[Node]) -> Node:
    """One node for these parts; a single part stands for itself."""
    if len(parts) > 1:
        return Node(kind, "", tuple(parts), parts[0].start, parts[-1].end)
    return parts[0] if parts else EMPTY


def scripts(node: Node) -> tuple[Node, Node, Node]:
    """The base, subscript and superscript of any node."""
    return (node.kids[0], node.kids[1], node.kids[2]) if node.kind == "script" else (node, EMPTY, EMPTY)
