"""A drawing as SVG, and as a LaTeX picture that needs only the graphicx and color packages."""

import math
from collections.abc import Callable
from html import escape

from derivations.drawing import Dot, Drawing, Label, Mark, Stroke
from derivations.output.documents.terminal import plain
from derivations.terms.term import Term

_ANCHORS = {"l": "start", "c": "middle", "r": "end"}


def to_svg(drawing: Drawing) -> str:
    """Return the drawing as a whole SVG file."""
    width, height = drawing.width, drawing.height
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" width="{1.6 * width:.0f}" '
        "font-size=\"9\" font-family=\"Cambria, 'Times New Roman', 'Liberation Serif', serif\">"
        '<rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *[_element(mark, height) for mark in drawing.marks], "</svg>\n"])


def _element(mark: Mark, height: float) -> str:
    """Return the SVG element for one mark. SVG measures y from the top, hence the drawing's `height`."""
    colour = "#" + bytes(mark.colour).hex()
    match mark:
        case Stroke((x1, y1), (x2, y2), width):
            path = f"M{x1:.2f} {height - y1:.2f}L{x2:.2f} {height - y2:.2f}"
            return f'<path d="{path}" stroke="{colour}" stroke-width="{width:.2f}"/>'
        case Dot((x, y), diameter):
            return f'<circle cx="{x:.2f}" cy="{height - y:.2f}" r="{diameter / 2:g}" fill="{colour}"/>'
        case Label((x, y), text, side, _, is_vertical):
            place = f"translate({x:.2f} {height - y:.2f})" + (" rotate(-90)" if is_vertical else "")
            style = f'text-anchor="{_ANCHORS[side]}" fill="{colour}"'
            if isinstance(text, Term):
                style += ' font-style="italic"'
            return f'<text transform="{place}" y="3" {style}>{escape(plain(text))}</text>'


def to_picture(drawing: Drawing, write: Callable[[str | Term], str]) -> str:
    """Return the drawing as a LaTeX `picture`. `write` turns the text of a label into LaTeX."""
    lines = [rf"{{\setlength{{\unitlength}}{{1pt}}\footnotesize\begin{{picture}}({drawing.width:g},{drawing.height:g})"]
    colour = None
    for mark in drawing.marks:
        if mark.colour != colour:
            colour = mark.colour
            lines.append(r"\color[rgb]{" + ",".join(f"{part / 255:.2f}" for part in colour) + "}")
        (x, y), content = _put(mark, write)
        lines.append(rf"\put({x:.2f},{y:.2f}){{{content}}}")
    return "%\n".join([*lines, r"\end{picture}}"])


def _put(mark: Mark, write: Callable[[str | Term], str]) -> tuple[tuple[float, float], str]:
    """Return where to put one mark, and its LaTeX.

    LaTeX's own lines have few slopes, so a stroke is a rule turned about its middle.
    """
    match mark:
        case Stroke((x1, y1), (x2, y2), width):
            rule = rf"\makebox(0,0){{\rule{{{math.hypot(x2 - x1, y2 - y1):.2f}pt}}{{{width:.2f}pt}}}}"
            return ((x1 + x2) / 2, (y1 + y2) / 2), _turned(rule, math.degrees(math.atan2(y2 - y1, x2 - x1)))
        case Dot(at, diameter):
            return at, rf"\circle*{{{diameter:g}}}"
        case Label(at, text, side, _, is_vertical):
            return at, _turned(rf"\makebox(0,0)[{side}]{{{write(text)}}}", 90 if is_vertical else 0)


def _turned(box: str, degrees: float) -> str:
    return rf"\rotatebox{{{degrees:.2f}}}{{{box}}}" if degrees else box
