"""Estimating the room that formulas, text and steps take on a slide. Lengths are in ems, and err high."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

from derivations.document import Line, Text, inlines
from derivations.output.documents.alignment import Row, aligned
from derivations.output.documents.latex import text_width
from derivations.output.documents.line_breaking import TOKEN, width_in_ems
from derivations.terms.printing import to_latex
from derivations.terms.term import Term

LINE_HEIGHT = 1.2
# The size of a reason, and of the notes at the foot of a slide, beside that of a formula.
REASON_SIZE, NOTE_SIZE = 0.9, 0.8
_BETWEEN_ROWS = 0.4
# The least and the most of a slide's width that the reasons take.
_NARROWEST_REASONS, _WIDEST_REASONS = 0.26, 0.55
# How far each reaches above and below the baseline.
_LETTER, _ACCENTED, _DISPLAYED_SUM, _INLINE_SUM = (0.75, 0.25), (1.0, 0.25), (1.65, 1.3), (0.85, 0.35)
_BIG_BRACKET = (1.75, 1.25)
# A j under a sum hangs lower than an i, and an N or a k over it stands higher than an n.
_LARGE_LIMITS = {r"\\sum_\{j": 0.2, r"\\sum_\{[^}]*\}\^[A-Zk]": 0.25}


@dataclass(frozen=True)
class SlideSize:
    """The dimensions of a slide in one format, which decide how much fits on it. Lengths are in ems.

    `width` and `height` are the room under the title. A formula wider than `widest_formula` is broken into rows, and
    `scales` says whether one that cannot be broken can be shrunk. `title_letters` is how many letters fit on a line of
    the title. `after_item` and `around_chain` are the space after a list item and around a chain of equations.
    """

    width: float
    height: float
    widest_formula: float
    # The letters that fit on one line of the title.
    title_letters: int
    # Whether the format can scale down a formula that cannot be broken.
    scales: bool
    # The space after an item of a list, and around a chain.
    after_item: float = 0.3
    around_chain: float = 0.8


@dataclass(frozen=True)
class ChainLayout:
    """A chain of equations laid out for a slide: each line broken into rows, the width for the reasons, and the height.

    Lengths are in ems.
    """

    rows: Sequence[Sequence[Row]]
    reason_width: float
    height: float


@lru_cache(maxsize=4096)
def formula_height(tex: str, display: bool = True) -> float:
    """Return an estimate, in ems, of a LaTeX formula's whole height, above and below the baseline.

    It is set as a display or, if not `display`, within a line of text.
    """
    limits = sum(more for pattern, more in _LARGE_LIMITS.items() if display and re.search(pattern, tex))
    return sum(_extent_of_group(iter(TOKEN.findall(tex)), display)) + limits


def _extent_of_group(tokens: Iterator[str], display: bool) -> tuple[float, float]:
    """Return how far the tokens, up to the end of this group, reach above and below the baseline."""
    above, below = _LETTER
    earlier_rows = 0.0
    for token in tokens:
        if token in ("}", r"\right") or token.startswith(r"\end"):
            break
        if token == "\\\\":
            earlier_rows += max(above + below, LINE_HEIGHT)
            above, below = _LETTER
        else:
            up, down = _extent_of_token(token, tokens, display)
            above, below = max(above, up), max(below, down)
    return above + earlier_rows / 2, below + earlier_rows / 2


def _extent_of_token(token: str, tokens: Iterator[str], display: bool) -> tuple[float, float]:
    """Return the extent of one token, with any arguments that it takes from `tokens`."""
    if token == "{":
        return _extent_of_group(tokens, display)
    if token.startswith(r"\begin"):
        above, below = _extent_of_group(tokens, display=False)
        return above + 0.2, below + 0.2
    if token == r"\left":
        # Brackets are centred on the axis, a quarter of an em above the baseline. A script may stand on them.
        above, below = _extent_of_group(tokens, display)
        half = max(above - 0.25, below + 0.25)
        return half + 0.4, half - 0.25
    if token == r"\frac":
        top, bottom = (sum(_extent_of_token(next(tokens, ""), tokens, display=False)) for _ in range(2))
        return (top + 0.4, bottom - 0.1) if display else (0.7 * top + 0.3, 0.7 * bottom - 0.2)
    if token in ("^", "_"):
        size = 0.7 * sum(_extent_of_token(next(tokens, ""), tokens, display=False))
        return (size + 0.2, 0.0) if token == "^" else (0.0, size - 0.4)
    if token == r"\sqrt":
        above, below = _extent_of_token(next(tokens, ""), tokens, display)
        return above + 0.4, below + 0.2
    if token in (r"\sum", r"\prod"):
        return _DISPLAYED_SUM if display else _INLINE_SUM
    if re.match(r"\\(Bigg|substack)", token):
        return _BIG_BRACKET if token != r"\substack" else (1.2, 1.2)
    return _ACCENTED if token in (r"\hat", r"\tilde") else _LETTER


def text_height(text: Text, width: float, size: float = 1.0) -> float:
    """Return an estimate of the height of text that is wrapped at this width, in a font of this relative size."""
    formulas = [to_latex(part) for part in inlines(text) if isinstance(part, Term)]
    natural = size * text_width(text)
    # A formula that does not fit on a line leaves the end of that line empty.
    ragged = min(size * max(map(width_in_ems, formulas), default=0) / 2 + 1, width / 3)
    lines = 1 if natural <= width else ceil(natural / (width - ragged))
    excess = sorted((max(formula_height(tex, display=False) - 1.3, 0) for tex in formulas), reverse=True)
    return size * (lines * LINE_HEIGHT + sum(excess[:lines]))


def lay_out_chain(lines: Sequence[Line], size: SlideSize) -> ChainLayout:
    """Lay out the lines of a chain of equations for a slide: return their rows, the reasons' width and the height.

    A reason stands beside its formula or, if that is too wide, under it.
    """
    beside = size.width * (1 - _NARROWEST_REASONS) - 2
    rows = aligned(lines, size.widest_formula, beside - 2, size.scales).rows
    margin = max(width_in_ems(row.left) for line in rows for row in line)
    ends = [margin + 0.7 + min(width_in_ems(line[-1].right), size.widest_formula) for line in rows]
    widest_beside = max((end for end in ends if end <= beside), default=0.0)
    reason_width = min(size.width - 2 - widest_beside, size.width * _WIDEST_REASONS)
    height = 0.0
    for line, its_rows, end in zip(lines, rows, ends, strict=True):
        *upper, last = (max(formula_height(row.tex), LINE_HEIGHT) for row in its_rows)
        reason = text_height(line.reason, reason_width, REASON_SIZE) if line.reason else 0.0
        # A reason's first line is level with the formula, so the others hang below the formula's middle.
        last = last + reason if end > beside else max(last, (last - LINE_HEIGHT) / 2 + reason + 0.1)
        height += sum(upper) + last + _BETWEEN_ROWS * len(its_rows)
    return ChainLayout(rows, reason_width, height)
