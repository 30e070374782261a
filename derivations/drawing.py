"""A line drawing as data. Lengths are in points, from the bottom left corner.

Drawings are set by the document itself, so a LaTeX file needs no picture beside it and its labels match its text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from derivations.terms.term import Term

Colour: TypeAlias = tuple[int, int, int]
BLACK, BLUE, RED, GREY, PALE = (27, 27, 27), (29, 90, 150), (178, 58, 30), (130, 130, 130), (190, 209, 228)


@dataclass(frozen=True)
class Stroke:
    start: tuple[float, float]
    end: tuple[float, float]
    width: float = 0.5
    colour: Colour = BLACK


@dataclass(frozen=True)
class Dot:
    at: tuple[float, float]
    diameter: float = 4
    colour: Colour = BLACK


@dataclass(frozen=True)
class Label:
    """`side` says which part of the text lies at the point: l, c or r. An upright label reads upwards."""

    at: tuple[float, float]
    text: str | Term
    side: str = "c"
    colour: Colour = BLACK
    upright: bool = False


Mark: TypeAlias = Stroke | Dot | Label


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    marks: Sequence[Mark]
