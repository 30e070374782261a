"""A document as Markdown that Quarto, Jupyter and GitHub all show."""

import re
from collections.abc import Callable, Sequence
from itertools import count
from math import inf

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
    Strong,
    Table,
    Text,
    inlines,
)
from derivations.output.documents.latex import chain_rows
from derivations.output.documents.terminal import plain
from derivations.terms.printing import to_latex
from derivations.terms.term import Term

# MathJax knows no commands inside \text, so these are set as maths.
_AS_MATHS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\backslash ",
    "^": r"\wedge ",
    "~": r"\sim ",
    "<": "{<}",
    ">": "{>}",
}
# Matches up to the sign that has to be escaped.
_LIST_MARK = re.compile(r"^(?:\d*(?=[-+=.):](?:\s|$|[-=:]))|\(?(?:\d+|[A-Za-z]|[ivxlcdm]+|[IVXLCDM]+)(?=[.)](?:\s|$)))")


def to_markdown(document: Document, stem: str = "figure") -> str:
    """Return the document as Markdown. It refers to its pictures as `stem`-1.svg, `stem`-2.svg, and so on."""
    pictures = (f"{stem}-{at}.svg" for at in count(1))
    opening = [Heading(document.title, 0)] if document.title else []
    blocks = [*opening, Paragraph(document.subtitle), *document.blocks]
    return "\n\n".join(filter(None, [_block(block, lambda: next(pictures)) for block in blocks])) + "\n"


def _escape(text: str) -> str:
    # Brackets are left to entities, since \[ opens a display in some dialects.
    text = re.sub(r"[\\`*_$|~^@{}#]", r"\\\g<0>", plain(text))
    return re.sub(r"[<>\[\]]|&(?=\S)", lambda sign: f"&#{ord(sign[0])};", text)


def to_markdown_text(text: Text) -> str:
    """Return words and inline maths as Markdown, with the words escaped and the maths between dollar signs."""
    written = ""
    for part in inlines(text):
        if isinstance(part, Term):
            written += " " if written.endswith("$") else ""
            written += "$" + to_latex(part).replace("|", r"\vert ").strip() + "$"
        elif isinstance(part, Strong):
            written += f"**{_escape(part.text.strip())}**" + (" " if part.text.endswith(" ") else "")
        else:
            written += _escape(part if isinstance(part, str) else part.text)
    return written


def text_at_line_start(text: Text) -> str:
    """Return the text as Markdown, escaped so that a leading dash, "1.", "(1)" or "a." does not begin a list."""
    return _LIST_MARK.sub(r"\g<0>\\", to_markdown_text(text).lstrip())


def _reason(reason: Text, _page: float, _room: float) -> str:
    """Return a reason as the last column of an aligned row."""
    written = ""
    for part in inlines(reason):
        if isinstance(part, Term):
            written += f"${to_latex(part)}$"
        else:
            written += "".join(rf"}}{_AS_MATHS[sign]}\text{{" if sign in _AS_MATHS else sign for sign in plain(part))
    return rf" && \text{{{written}}}"


def _block(block: Block, picture: Callable[[], str]) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * (level + 1)} {to_markdown_text(text)}"
        case Paragraph(text):
            return text_at_line_start(text)
        case Items(items):
            return "\n".join(f"- {text_at_line_start(item)}" for item in items)
        case Chain(lines):
            return "$$\n\\begin{aligned}\n" + " \\\\\n".join(chain_rows(lines, inf, _reason)) + "\n\\end{aligned}\n$$"
        case Table():
            return _table(block)
        case Figure(_, caption):
            return f"![{to_markdown_text(caption)}]({picture()})"
        case Code(language, text):
            fence = "`" * max([3, *[len(run) + 1 for run in re.findall("`+", text)]])
            return f"{fence}{language}\n{text}\n{fence}"
        case Space(lines):
            return "\n\n".join(["&nbsp;"] * max(lines // 2, 1))
    return "---"


def _table(table: Table) -> str:
    def row(cells: Sequence[Text]) -> str:
        return "| " + " | ".join(map(to_markdown_text, cells)) + " |"

    rule = "|" + "".join(":--|" if side == "l" else "--:|" for side in table.sides)
    rows = "\n".join([row(table.header), rule, *map(row, [*table.rows, *table.footer])])
    return f"{text_at_line_start(table.caption)}\n\n{rows}" if table.caption else rows
