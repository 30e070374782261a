"""A document as data: what derivations and answer keys are written in, before any format is chosen.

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
    text: str


@dataclass(frozen=True)
class Link:
    """Text that leads to the heading with this anchor, where the format has links."""

    text: str
    anchor: str


Inline: TypeAlias = str | Term | Strong | Link
Text: TypeAlias = Inline | Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    text: Text
    level: int = 1
    anchor: str = ""
    # It starts a new page unless this many lines fit on the present one.
    room: int = 0


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Items:
    items: Sequence[Text]


@dataclass(frozen=True)
class Line:
    """One row of a chain. With no `left` it carries on from the row above; a `blank` one hides its right side."""

    left: Term | None
    right: Term
    reason: Text = ""
    # A relation of terms, or "~=" for a rounded value.
    sign: str = "="
    blank: bool = False
    # The row is a consequence of the row above, as when an equation is being solved.
    follows: bool = False


@dataclass(frozen=True)
class Chain:
    lines: Sequence[Line]


@dataclass(frozen=True)
class Table:
    """`align` has an l or an r for each column; columns past its end are set to the right."""

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    footer: Sequence[Sequence[Text]] = ()
    align: str = ""
    caption: Text = ""

    @property
    def sides(self) -> str:
        return self.align.ljust(len(self.header), "r")


@dataclass(frozen=True)
class Figure:
    drawing: Drawing
    caption: Text = ""


@dataclass(frozen=True)
class Space:
    """Room for a student to write, in lines."""

    lines: int = 4


@dataclass(frozen=True)
class PageBreak:
    pass


Block: TypeAlias = Heading | Paragraph | Items | Chain | Table | Figure | Space | PageBreak


@dataclass(frozen=True)
class Document:
    title: Text
    blocks: Sequence[Block]
    subtitle: Text = ""


def inlines(text: Text) -> Iterator[Inline]:
    yield from [text] if isinstance(text, Inline) else text


def numeral(digits: str) -> Term:
    """A number that is shown exactly as typed, such as "-0.150", and may stand anywhere in a term."""
    mantissa, _, exponent = digits.lower().partition("e")
    shown = rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else digits
    return node(Op.NAMED, Fraction(digits), data=shown)
