"""A document as data, before any format is chosen. Derivations and answer keys are built as documents.

A `str` is always plain text, whatever it holds, and a `Term` is always maths.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from derivations.drawing import Drawing
from derivations.terms.operators import Op
from derivations.terms.term import Term, node


@dataclass(frozen=True)
class Strong:
    """Text in bold."""

    text: str


@dataclass(frozen=True)
class Citation:
    """An inline reference to an assumption or an earlier result, printed as its label `text`, such as SLR.4 or 7.

    `statement` is what the assumption or result says; a slide shows it at its foot. `anchor` is the link target of the
    heading under which the result is derived, if any. If the result is an earlier chain of equations in the same
    derivation, `above` is that chain's left side.
    """

    text: str
    statement: Sequence[str | Term] = ()
    is_assumption: bool = False
    anchor: str = ""
    above: Term | None = None


Inline: TypeAlias = str | Term | Strong | Citation
Text: TypeAlias = Inline | Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    """A heading. Level 1 is a section, and a `Citation` can lead to its `anchor`."""

    text: Text
    level: int = 1
    anchor: str = ""
    # It starts a new page unless this many lines fit on the present one.
    room: int = 0


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of a document, whose `text` mixes words and inline maths.

    The other fields only guide how slides are broken. A paragraph that `leads` introduces the next block, and is kept
    with it. `topic` names the part of the argument that it is in. One that `is_the_aim` says what is to be shown, and
    goes on as early a slide as has room.
    """

    text: Text
    leads: bool = False
    topic: str = ""
    # It says what is to be shown, and so belongs on as early a slide as has room for it.
    is_the_aim: bool = False


@dataclass(frozen=True)
class Items:
    """A bulleted list."""

    items: Sequence[Text]


@dataclass(frozen=True)
class Line:
    """One row of a `Chain`: left side, sign, right side and reason.

    With no `left`, the row continues the one above. A `blank` row hides its right side, for a class to fill in.
    """

    left: Term | None
    right: Term
    reason: Text = ""
    # The name of a relation, such as "<=", or "~=" before a rounded value.
    sign: str = "="
    blank: bool = False
    # The row is a consequence of the row above, as when an equation is being solved.
    follows: bool = False


@dataclass(frozen=True)
class Chain:
    """A displayed chain of equations or inequalities, one `Line` a row, aligned on their relation signs."""

    lines: Sequence[Line]


@dataclass(frozen=True)
class Table:
    """A table of text and maths. `align` has an l or an r for each column; any further columns are aligned right."""

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    footer: Sequence[Sequence[Text]] = ()
    align: str = ""
    caption: Text = ""

    @property
    def sides(self) -> str:
        """The alignment of every column, as a string of l and r."""
        return self.align.ljust(len(self.header), "r")


@dataclass(frozen=True)
class Figure:
    """A drawing with a caption."""

    drawing: Drawing
    caption: Text = ""


@dataclass(frozen=True)
class Code:
    """Lines of a program, printed as they are. `language` is a name such as "python"."""

    language: str
    text: str


@dataclass(frozen=True)
class Space:
    """A blank gap in a document, so many lines high, for a student to write in."""

    lines: int = 4


@dataclass(frozen=True)
class PageBreak:
    """The start of a new page, in formats that have pages."""


Block: TypeAlias = Heading | Paragraph | Items | Chain | Table | Figure | Code | Space | PageBreak


@dataclass(frozen=True)
class Document:
    """A title and a sequence of blocks. `output.documents` renders it in each format."""

    title: Text
    blocks: Sequence[Block]
    subtitle: Text = ""
    # What to write over each slide, if not the title.
    running_title: Text = ""


def inlines(text: Text) -> Iterator[Inline]:
    """Yield the pieces of a text, whether it is one piece or a sequence of them."""
    yield from [text] if isinstance(text, Inline) else text


def numeral(digits: str) -> Term:
    """Return a term for a number that prints exactly as typed, such as "-0.150" with its last zero."""
    mantissa, _, exponent = digits.lower().partition("e")
    shown = rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else digits
    return node(Op.NAMED, Fraction(digits), data=shown)
