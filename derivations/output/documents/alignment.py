"""The lines of a chain as the rows of an amsmath alignment, broken so that none is too wide. Widths are in ems."""

from collections.abc import Sequence
from dataclasses import dataclass

from derivations.document import Line
from derivations.output.documents.line_breaking import broken_into_rows, width_in_ems
from derivations.terms.printing import LATEX_SIGNS, to_latex

_BLANK_WIDTH = 17
_BLANK = rf"\underline{{\hspace{{{_BLANK_WIDTH}em}}}}\vphantom{{\Bigg|}}"


@dataclass(frozen=True)
class Row:
    """One row of a LaTeX `align` display: the LaTeX to the `left` and to the `right` of its & sign."""

    left: str
    right: str

    @property
    def tex(self) -> str:
        """The row's LaTeX, with & between its two parts."""
        return f"{self.left} &{self.right}".lstrip()


@dataclass(frozen=True)
class Alignment:
    """A chain of equations laid out as the rows of a LaTeX `align` display.

    Both fields have one item for each line of the chain. `rows` has the rows into which that line was broken to fit the
    page. `unbroken_widths` has the width, in ems, that the line would have on a single row.
    """

    rows: Sequence[Sequence[Row]]
    unbroken_widths: Sequence[float]


def aligned(lines: Sequence[Line], page: float, comfortable: float | None = None, scale: bool = True) -> Alignment:
    """Lay out the lines of a chain of equations as rows of a LaTeX `align` display, at most `page` ems wide.

    A long left side gets a row to itself if the chain would be wider than `comfortable`, by default 0.6 of the page.
    With `scale`, a row that cannot be broken is scaled down, by a command that only TeX knows.
    """
    lefts = [left_side(line) for line in lines]
    rights = [_BLANK if line.blank else to_latex(line.right) for line in lines]
    widths = [_BLANK_WIDTH if right is _BLANK else width_in_ems(right) for right in rights]
    margin, several_lefts = max(map(width_in_ems, lefts)), any(lefts[1:])
    limit = 0.9 * page if several_lefts else comfortable or 0.6 * page
    # Equations that follow from each other start at the margin, so that their arrows stand in a column.
    arrows = any(line.follows for line in lines)
    apart = arrows or margin > 0.6 * page or (margin > page / 4 and margin + max(widths) > limit)
    indent = 1 if apart else margin
    rows = []
    for line, left, right in zip(lines, lefts, rights, strict=True):
        first, *rest = [right] if line.blank else broken_into_rows(right, page - 3 - indent, scale)
        parts = [f"{LATEX_SIGNS[line.sign]} {first}", *[rf"\qquad {part}" for part in rest]]
        if not apart:
            opening = [Row(left, parts[0])]
        elif left and several_lefts and width_in_ems(" ".join([left, *parts])) < page - 4:
            opening = [Row("", f"{left} {parts[0]}")]
        else:
            opening = [*_rows_of_its_own(left, page, scale), Row("", rf"\quad {parts[0]}")]
        rows.append([*opening, *[Row("", part) for part in parts[1:]]])
    starts = [width_in_ems(left) + 1 if arrows else indent for left in lefts]
    return Alignment(rows, [start + 2.5 + width for start, width in zip(starts, widths, strict=True)])


def _rows_of_its_own(left: str, page: float, scale: bool) -> list[Row]:
    if not left:
        return []
    first, *rest = broken_into_rows(left, page - 2, scale)
    return [Row("", first), *[Row("", rf"\qquad {part}") for part in rest]]


def left_side(line: Line) -> str:
    """Return the LaTeX before a line's sign: an arrow if it follows from the line above, and any left side."""
    arrow = r"\Rightarrow\quad " if line.follows else ""
    return arrow + (to_latex(line.left) if line.left else "")
