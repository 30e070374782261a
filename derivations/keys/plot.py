"""One panel of a chart: axes with round ticks, and marks placed by their data."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from derivations.drawing import BLACK, GREY, Colour, Dot, Label, Mark, Stroke
from derivations.terms.term import Term

Point = tuple[float, float]
_LONGEST_NAME = 36


def ticks(values: Iterable[float], most: int) -> list[float]:
    """Return axis ticks: about `most` round numbers, evenly spaced, that reach a little past all the values."""
    low, high = min(values := list(values)), max(values)
    margin = max(0.04 * (high - low), 1e-12 * abs(high)) or 1
    low, high = (0 if 0 < low < margin else low - margin), high + margin
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= most)
    return [step * at for at in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _labels(marks: Sequence[float]) -> list[str]:
    """The fewest digits that tell the ticks apart."""
    step = marks[1] - marks[0]
    digits = max(6, 2 + math.ceil(math.log10(max(map(abs, marks)) / step)))
    return [f"{mark + 0.0:.{digits}g}".replace("-", "−") for mark in marks]


def _short(name: str | Term) -> str | Term:
    return name[: _LONGEST_NAME - 3] + "..." if isinstance(name, str) and len(name) > _LONGEST_NAME else name


class Plot:
    """One x–y chart with axes, to which lines, dots and labels are added in data coordinates.

    Its `marks` make a Drawing. `xs` and `ys` are the ticks, and `names` the titles of the two axes. `corner` (bottom
    left) and `size` are those of the whole panel, labels included.
    """

    def __init__(
        self,
        corner: Point,
        size: Point,
        xs: Sequence[float],
        ys: Sequence[float],
        names: Sequence[str | Term],
        has_y_axis: bool = True,
    ) -> None:
        self.xs, self.ys = xs, ys
        heights = _labels(ys) if has_y_axis else []
        self.left, self.bottom = corner[0] + 20 + 4.8 * max(map(len, heights), default=0), corner[1] + 28
        self.right, self.top = corner[0] + size[0] - 12, corner[1] + size[1] - 8
        self.marks: list[Mark] = [
            Stroke((self.left, self.bottom), (self.right, self.bottom)),
            Label(((self.left + self.right) / 2, corner[1] + 6), _short(names[0])),
            Label((corner[0] + 6, (self.bottom + self.top) / 2), _short(names[1]), is_vertical=True),
        ]
        if has_y_axis:
            self.marks.append(Stroke((self.left, self.bottom), (self.left, self.top)))
        self._draw_ticks(heights)

    def _draw_ticks(self, heights: Sequence[str]) -> None:
        """Draw the ticks of both axes. Along the bottom, labels are left out where they would overlap."""
        xs, ys = self.xs, self.ys
        texts = _labels(xs)
        every = math.ceil(len(xs) * (4.8 * max(map(len, texts)) + 4) / (self.right - self.left))
        for at, (x, text) in enumerate(zip(xs, texts, strict=True)):
            across = self.place(x, ys[0])[0]
            self.marks.append(Stroke((across, self.bottom), (across, self.bottom - 3)))
            if at % every == 0:
                self.marks.append(Label((across, self.bottom - 10), text))
        for y, text in zip(ys, heights, strict=False):
            up = self.place(xs[0], y)[1]
            self.marks += [Stroke((self.left - 3, up), (self.left, up)), Label((self.left - 5, up), text, "r")]

    def place(self, x: float, y: float) -> Point:
        """Return the position in the drawing of the point with the data coordinates (x, y)."""
        across, up = (x - self.xs[0]) / (self.xs[-1] - self.xs[0]), (y - self.ys[0]) / (self.ys[-1] - self.ys[0])
        return self.left + across * (self.right - self.left), self.bottom + up * (self.top - self.bottom)

    def line(self, points: Iterable[Point], width: float = 0.9, colour: Colour = BLACK) -> None:
        """Draw a line through these points of the data."""
        self.marks += [Stroke(self.place(*a), self.place(*b), width, colour) for a, b in pairwise(points)]

    def dashes(self, start: Point, end: Point, colour: Colour = GREY) -> None:
        """Draw a dashed line between two points of the data."""
        steps = 2 * int(math.dist(self.place(*start), self.place(*end)) / 7) + 1
        along = [
            (start[0] + (end[0] - start[0]) * k / steps, start[1] + (end[1] - start[1]) * k / steps)
            for k in range(steps + 1)
        ]
        for at in range(0, steps, 2):
            self.line(along[at : at + 2], 0.5, colour)

    def dots(self, points: Iterable[Point], diameter: float = 4, colour: Colour = BLACK) -> None:
        """Draw a dot at each point of the data."""
        self.marks += [Dot(self.place(*point), diameter, colour) for point in points]

    def label(self, point: Point, text: str | Term, shift: Point, colour: Colour = BLACK) -> None:
        """Add a text label to the plot, beside `point`, which is in data coordinates.

        `shift` is the label's offset (right, up) from there, in printer's points. The text starts there if the shift is
        to the right, ends there if it is to the left, and is otherwise centred.
        """
        across, up = self.place(*point)
        side = "l" if shift[0] > 0 else "r" if shift[0] < 0 else "c"
        self.marks.append(Label((across + shift[0], up + shift[1]), text, side, colour))
