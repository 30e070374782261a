r"""Blocks of a document as the HTML of a quiz, and the quiz as XML.

Moodle and Canvas both drop style sheets and inline SVG, and both typeset what stands between \( and \) with MathJax.
"""

import re
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from derivations.document import (
    Chain,
    Code,
    Figure,
    Heading,
    Line,
    PageBreak,
    Space,
    Table,
    Text,
)
from derivations.output.documents import line_breaking
from derivations.output.documents.alignment import left_side
from derivations.output.documents.drawings import to_svg
from derivations.output.documents.html_walker import HtmlWalker, text_as_html
from derivations.output.documents.terminal import plain
from derivations.terms.printing import LATEX_SIGNS, to_latex

# These could open maths, a gap of a Moodle question or the address of a file. In an element of its own, each is text.
_ACTIVE_CHARACTER = re.compile(r"[\\${@]")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WIDEST_ROW_IN_EMS = 30
_CELL = "padding: 0.2em 0.6em; text-align: {}"


class QuizHtml(HtmlWalker):
    """Writes blocks as HTML for Moodle or Canvas, and gathers the pictures that they show in `pictures`, by file name.

    `picture_folder` is what the learning system expects before a picture's name.
    """

    def __init__(self, picture_folder: str) -> None:
        self._picture_folder = picture_folder
        self.pictures: dict[str, bytes] = {}

    def _text(self, text: Text) -> str:
        return inline_html(text)

    def _heading(self, heading: Heading) -> str:
        return f"<h4>{inline_html(heading.text)}</h4>"

    def _chain(self, chain: Chain) -> str:
        return _table_of(map(_chain_row, chain.lines))

    def _table(self, table: Table) -> str:
        header = _row(map(inline_html, table.header), table.sides, "th")
        rows = [_row(map(inline_html, row), table.sides, "td") for row in [*table.rows, *table.footer]]
        caption = f"<p>{inline_html(table.caption)}</p>" if table.caption else ""
        return caption + _table_of([header, *rows], ' border="1"')

    def _code(self, code: Code) -> str:
        return "<pre>" + "\n".join(map(inline_html, code.text.split("\n"))) + "</pre>"

    def _gap(self, gap: Space | PageBreak) -> str:
        """A quiz has no pages, and no room for writing."""
        return ""

    def _figure(self, figure: Figure) -> str:
        picture = to_svg(figure.drawing).encode()
        name = f"figure-{sha256(picture).hexdigest()[:12]}.svg"
        self.pictures[name] = picture
        description = _ACTIVE_CHARACTER.sub(lambda sign: f"&#{ord(sign[0])};", escape(plain(figure.caption)))
        image = f'<img src="{self._picture_folder}/{name}" alt="{description}" style="max-width: 100%">'
        return f"<p>{image}<br>{inline_html(figure.caption)}</p>"


def inline_html(text: Text) -> str:
    r"""Return words and inline maths as HTML for a Moodle or Canvas quiz, with the maths between \( and \).

    The words are escaped, so that a \, $, { or @ in them is not taken for maths, an embedded answer box or a file's
    address.
    """
    return text_as_html(text, _maths, _words, has_links=False)


def _words(words: str) -> str:
    return _ACTIVE_CHARACTER.sub(r"<span>\g<0></span>", escape(plain(words), quote=False))


def _maths(tex: str) -> str:
    return rf"\({escape(tex, quote=False)}\)"


def _chain_row(line: Line) -> str:
    left = left_side(line)
    first, *rest = line_breaking.broken_into_rows(to_latex(line.right), _WIDEST_ROW_IN_EMS, scale=False)
    rows = [f"{{}} {LATEX_SIGNS[line.sign]} {first}", *[rf"\qquad {{}} {row}" for row in rest]]
    cells = [
        _maths(rf"\displaystyle {left}") if left else "",
        "<br>".join(_maths(rf"\displaystyle {row}") for row in rows),
        inline_html(line.reason),
    ]
    return _row(cells, "rll", "td")


def _row(cells: Iterable[str], sides: str, tag: str) -> str:
    styles = [_CELL.format("left" if side == "l" else "right") for side in sides]
    written = [f'<{tag} style="{style}">{cell}</{tag}>' for cell, style in zip(cells, styles, strict=True)]
    return f"<tr>{''.join(written)}</tr>"


def _table_of(rows: Iterable[str], attributes: str = "") -> str:
    return f'<table{attributes} style="border-collapse: collapse; margin: 0.8em 0">{"".join(rows)}</table>'


def add_element(parent: Element, path: str, text: str | None = None, /, **attributes: str) -> Element:
    """Add nested elements, such as "name/text", and return the innermost. It gets the text and the attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    parent.attrib.update(attributes)
    return parent


def to_xml(root: Element) -> bytes:
    """Return a whole XML file in UTF-8. A character that XML does not allow becomes a space."""
    indent(root)
    return _NOT_IN_XML.sub(" ", f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n').encode()
