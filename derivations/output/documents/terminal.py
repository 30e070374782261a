"""A document as Unicode text."""

import re
import shutil

from derivations.document import (
    Block,
    Chain,
    Code,
    Document,
    Figure,
    Heading,
    Items,
    Paragraph,
    Space,
    Table,
    Text,
    inlines,
)
from derivations.terms.printing import TEXT_SIGNS, to_text
from derivations.terms.term import Term
from numeric.data.width import display_width

_WIDEST = 110
_BLANK = "_" * 24
# Stands for a space at which a paragraph must not break.
_NO_BREAK = "\x00"


def to_terminal(document: Document, width: int | None = None) -> str:
    """Return the document as Unicode text, wrapped at `width` columns or else at the terminal's width."""
    width = width or min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    opening: list[Block] = [Heading(document.title, 0), Paragraph(document.subtitle)]
    return "\n\n".join(filter(None, [_block(block, width) for block in [*opening, *document.blocks]])) + "\n"


def plain(text: Text, space: str = " ") -> str:
    """Return the text as one line of Unicode, with control characters replaced by spaces.

    `space` stands for each space inside a formula.
    """
    parts = [
        to_text(part).replace(" ", space) if isinstance(part, Term) else _printable(getattr(part, "text", part))
        for part in inlines(text)
    ]
    return "".join(parts)


def _printable(text: object) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def _pad(text: str, width: int, side: str = "l") -> str:
    gap = " " * (width - display_width(text))
    return text + gap if side == "l" else gap + text


def _wrapped(text: Text, width: int, first: str = "") -> str:
    """Return the text wrapped at the width, never inside a formula. `first` opens its first line."""
    lines = [first]
    for at, word in enumerate(plain(text, _NO_BREAK).split(" ")):
        word = word.replace(_NO_BREAK, " ")
        if at and display_width(f"{lines[-1]} {word}") > width:
            lines.append(" " * len(first) + word)
        else:
            lines[-1] += f" {word}" if at else word
    return "\n".join(lines)


def _block(block: Block, width: int) -> str:
    match block:
        case Heading(text, level):
            title = plain(text)
            return f"{title}\n{'=-'[level] * min(display_width(title), width)}" if title and level < 2 else title
        case Paragraph(text):
            return _wrapped(text, width)
        case Items(items):
            return "\n".join(_wrapped(item, width, "  • ") for item in items)
        case Chain():
            return _chain(block, width)
        case Table():
            return _table(block)
        case Figure(_, caption):
            return _wrapped(["[Figure: ", *inlines(caption), "]"], width)
        case Code(_, text):
            return "\n".join(f"    {plain(line)}".rstrip() for line in text.split("\n"))
        case Space(lines):
            return "\n" * (lines - 1)
    return ""


def _chain(chain: Chain, width: int) -> str:
    lefts = [to_text(line.left) if line.left else "" for line in chain.lines]
    gutter = 2 if any(line.follows for line in chain.lines) else 0
    rows = []
    if display_width(lefts[0]) > width // 3 and not any(lefts[1:]):
        rows, lefts[0] = ["  " + lefts[0]], "  "
    margin = max([size for size in map(display_width, lefts) if size <= width // 2], default=0)
    formulas = [
        f"  {_pad('⇒' if line.follows else '', gutter)}{_pad(left, margin, 'r')} {TEXT_SIGNS[line.sign]} "
        + (_BLANK if line.blank else to_text(line.right))
        for left, line in zip(lefts, chain.lines, strict=True)
    ]
    # A formula that would crowd out the reasons has its reason on the next row.
    column = 4 + max([size for size in map(display_width, formulas) if size <= width * 0.6], default=width // 3)
    for formula, line in zip(formulas, chain.lines, strict=True):
        if display_width(formula) + 2 > column:
            rows.append(formula)
            formula = ""
        first, *rest = _wrapped(line.reason, width - column).split("\n")
        rows += [_pad(formula, column) + first, *[" " * column + more for more in rest]]
    return "\n".join(row.rstrip() for row in rows if row.strip())


def _table(table: Table) -> str:
    parts = [[[plain(cell) for cell in row] for row in part] for part in ([table.header], table.rows, table.footer)]
    widths = [max(map(display_width, column)) for column in zip(*[row for part in parts for row in part], strict=True)]
    rule = "\n  " + "─" * (sum(widths) + 2 * len(widths) - 2) + "\n"
    written = ["\n".join("  " + "  ".join(map(_pad, row, widths, table.sides)).rstrip() for row in p) for p in parts]
    return "\n".join(filter(None, [plain(table.caption), rule.join(filter(None, written))]))
