r"""The syntax tree: maths as it was written, with the offsets of each part, before any symbol has a meaning.

| kind | text | children |
|---|---|---|
| number | the digits shown | |
| letter, word | `x`, `\beta`; `SSE`, `Var` | |
| mark | `*`, `'`, `\top`, `\cdot`, `/`, `\partial`, `\nabla`, `!`, `\infty` | |
| dots, empty | | |
| text | prose | |
| accent, font | `\hat`; `\mathbf` | the body |
| script | | base, subscript, superscript; either script may be `empty` |
| big | `sum`, `prod`, `int`, `iint` | lower limit, upper limit |
| group | the opening bracket | the body |
| product | | factors side by side, with the marks `\cdot` and `/` among them |
| add | | terms, each `signed` but perhaps the first |
| signed | `+`, `-`, `\pm`, `\mp` | the term |
| frac, root | | numerator, denominator; radicand, degree |
| list | | items |
| given | | the body, the conditions |
| relation | | sides, with a `sign` between each two |
| sign | `=`, `<=`, `~` and the other values of `commands.SIGNS` | |
| brace | | the body of an `\underbrace`, its label |
| matrix | the environment | rows, each a `list` |
| law | | what follows `~`, which may name a distribution |
| cases | | rows, each a `list` of a value and its condition |
| applied | | an operator and its bracket; made only by the search for repairs |
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from derivations.errors import InputError

NodeKind: TypeAlias = Literal[
    "number",
    "letter",
    "word",
    "mark",
    "dots",
    "empty",
    "text",
    "accent",
    "font",
    "script",
    "big",
    "group",
    "product",
    "add",
    "signed",
    "frac",
    "root",
    "list",
    "given",
    "relation",
    "sign",
    "brace",
    "matrix",
    "law",
    "cases",
    "applied",
]


class LatexError(InputError):
    """Raised for maths that cannot be read. `start` and `end` are the offsets of the fault.

    If `source`, the whole text, is given, the message quotes it with carets under the fault.
    """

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


class LocatedText(NamedTuple):
    """A piece of prose in a formula, or a remark about a formula, with the offsets that it refers to."""

    text: str
    start: int
    end: int


class SyntaxNode(NamedTuple):
    """A node of the syntax tree of a LaTeX formula, such as a letter, a fraction or a product, with its offsets.

    The module's docstring lists the `text` and `children` of each `kind`.
    """

    kind: NodeKind
    text: str
    children: tuple[SyntaxNode, ...]
    start: int
    end: int

    def walk(self) -> Iterator[SyntaxNode]:
        """Yield this node and all its descendants, in reading order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack += node.children[::-1]

    def parts(self, kind: NodeKind) -> tuple[SyntaxNode, ...]:
        """Return the children if this node is of the given kind, nothing if it is empty, and else the node alone.

        So `parts("add")` gives the terms of a + b, and also the single term of ab.
        """
        if self.kind == kind:
            return self.children
        return () if self.kind == "empty" else (self,)

    def is_(self, kind: NodeKind, *texts: str) -> bool:
        """True if this node is of the given kind and its text is one of `texts`."""
        return self.kind == kind and self.text in texts

    def same(self, other: SyntaxNode) -> bool:
        """True if the two nodes are written alike. Their offsets are ignored."""
        alike = self.kind == other.kind and self.text == other.text and len(self.children) == len(other.children)
        return alike and all(map(SyntaxNode.same, self.children, other.children))

    def error(self, message: str) -> LatexError:
        """Return a LatexError that points at this node."""
        return LatexError(message, self.start, self.end)


EMPTY = SyntaxNode("empty", "", (), 0, 0)
# An underline is the handwritten form of bold.
UNDERLINE = r"\underline"
BOLD_FONTS = (r"\mathbf", UNDERLINE)


def joined(kind: NodeKind, parts: Sequence[SyntaxNode]) -> SyntaxNode:
    """Return a node of this kind with these children. One part is returned as it is, and none gives EMPTY."""
    if len(parts) > 1:
        return SyntaxNode(kind, "", tuple(parts), parts[0].start, parts[-1].end)
    return parts[0] if parts else EMPTY


def scripts(node: SyntaxNode) -> tuple[SyntaxNode, SyntaxNode, SyntaxNode]:
    """Return the base, subscript and superscript of any node. A missing script is EMPTY."""
    return (node.children[0], node.children[1], node.children[2]) if node.kind == "script" else (node, EMPTY, EMPTY)


def bold_letters(tree: SyntaxNode) -> frozenset[str]:
    r"""Return the letters that are written in bold: X and y for \mathbf{X_n}'\mathbf{y}."""
    bold = (part for part in tree.walk() if part.is_("font", *BOLD_FONTS))
    return frozenset(
        each.text for part in bold for each in scripts(part.children[0])[0].walk() if each.kind == "letter"
    )
