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
    """A straight line between two points."""

    start: tuple[float, float]
    end: tuple[float, float]
    width: float = 0.5
    colour: Colour = BLACK


@dataclass(frozen=True)
class Dot:
    """A filled circle, centred at a point."""

    at: tuple[float, float]
    diameter: float = 4
    colour: Colour = BLACK


@dataclass(frozen=True)
class Label:
    """Text at a point. `side` says whether its left end, centre or right end (l, c or r) lies there.

    A label that `is_vertical` is turned to read upwards, as on a vertical axis.
    """

    at: tuple[float, float]
    text: str | Term
    side: str = "c"
    colour: Colour = BLACK
    is_vertical: bool = False


Mark: TypeAlias = Stroke | Dot | Label


@dataclass(frozen=True)
class Drawing:
    """A picture of a given size. Its marks are drawn in order."""

    width: float
    height: float
    marks: Sequence[Mark]
