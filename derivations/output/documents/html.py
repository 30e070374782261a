"""A document as one HTML page that needs no script, no font and no network."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from pathlib import Path

from math_core import LatexError, LatexToMathML

from derivations.document import (
    Chain,
    Code,
    Document,
    Figure,
    Heading,
    Line,
    PageBreak,
    Space,
    Table,
    Text,
)
from derivations.output.documents import line_breaking
from derivations.output.documents.drawings import to_svg
from derivations.output.documents.html_walker import HtmlWalker, text_as_html
from derivations.output.documents.terminal import plain
from derivations.terms.printing import LATEX_SIGNS, to_latex

# In ems, the widest row of a formula, and the widest left side that shares a row with it.
_ROW, _LEFT = 36.0, 14.0
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def to_mathml(tex: str, display: bool = False) -> str:
    """Return LaTeX as MathML, or as escaped source in a <code> element if the converter cannot read it."""
    try:
        mathml = _converter().convert_with_local_state(tex, displaystyle=display)
    except LatexError:
        return f"<code>{escape(tex)}</code>"
    # Browsers draw the converter's bars and tildes touching the letter, so that x̄ looks like x.
    return re.sub("[\u00af\u0332](?=</mo>)", "\u203e", mathml).replace("\u02dc</mo>", "~</mo>")


def page(title: str, style: str, body: Iterable[str]) -> str:
    """Return a whole HTML page, in which the browser may run no script and fetch nothing.

    The title is plain text, and the body is HTML.
    """
    return _PAGE.format(title=escape(title), style=style, body="\n".join(body))


def to_html(document: Document) -> str:
    """Return the document as one self-contained HTML page."""
    opening = [f"<h1>{_text(document.title)}</h1>"] if document.title else []
    opening += [f'<p class="subtitle">{_text(document.subtitle)}</p>'] if document.subtitle else []
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    return page(plain(document.title) or "betahat", style, [*opening, _PageHtml().blocks(document.blocks)])


def _text(text: Text) -> str:
    return text_as_html(text, to_mathml, escape, has_links=True)


class _PageHtml(HtmlWalker):
    """Writes blocks for a page that has the style sheet `page.css`, with MathML and with its pictures inside it."""

    def _text(self, text: Text) -> str:
        return _text(text)

    def _heading(self, heading: Heading) -> str:
        tag, name = f"h{heading.level + 1}", f' id="{escape(heading.anchor)}"' if heading.anchor else ""
        return f"<{tag}{name}>{_text(heading.text)}</{tag}>"

    def _chain(self, chain: Chain) -> str:
        only_left = not any(line.left for line in chain.lines[1:])
        return '<div class="chain">\n' + "\n".join(_line(line, only_left) for line in chain.lines) + "\n</div>"

    def _table(self, table: Table) -> str:
        def rows(part: str, cell: str, content: Sequence[Sequence[Text]]) -> str:
            written = [
                "".join(
                    f'<{cell} class="{side}">{_text(text)}</{cell}>'
                    for text, side in zip(row, table.sides, strict=True)
                )
                for row in content
            ]
            return f"<{part}>" + "\n".join(f"<tr>{row}</tr>" for row in written) + f"</{part}>" if content else ""

        caption = f"<caption>{_text(table.caption)}</caption>" if table.caption else ""
        parts = (
            rows("thead", "th", [table.header]) + rows("tbody", "td", table.rows) + rows("tfoot", "td", table.footer)
        )
        return f'<div class="wide"><table>{caption}{parts}</table></div>'

    def _figure(self, figure: Figure) -> str:
        source = "data:image/svg+xml;base64," + b64encode(to_svg(figure.drawing).encode()).decode()
        image = f'<img src="{source}" alt="{escape(plain(figure.caption))}">'
        return f"<figure>{image}<figcaption>{_text(figure.caption)}</figcaption></figure>"

    def _code(self, code: Code) -> str:
        return f"<pre><code>{escape(code.text)}</code></pre>"

    def _gap(self, gap: Space | PageBreak) -> str:
        return f'<div style="height:{1.5 * gap.lines}em"></div>' if isinstance(gap, Space) else '<hr class="page">'


def _line(line: Line, only_left: bool) -> str:
    """Return the three grid cells of one row of a chain.

    `only_left` says that no later row has a left side, so that a long one may stand above the chain.
    """

    def maths(tex: str) -> str:
        return to_mathml(rf"\displaystyle {tex}") if tex else ""

    left = to_latex(line.left) if line.left else ""
    arrow = maths(r"\Rightarrow") if line.follows else ""
    above = ""
    if only_left and line_breaking.width_in_ems(left) > _LEFT:
        above, left = f'<div class="above">{maths(left)}</div>', r"\quad"
    first, *rest = [""] if line.blank else line_breaking.broken_into_rows(to_latex(line.right), _ROW, scale=False)
    right = maths(f"{{}} {LATEX_SIGNS[line.sign]} {first or '{}'}")
    if line.blank:
        right += '<span class="blank"></span>'
    right += "".join("<br>" + maths(rf"\qquad {{}} {row}") for row in rest)
    cells = {
        "left": arrow + (f"<span>{maths(left)}</span>" if left else ""),
        "right": right,
        "reason": _text(line.reason),
    }
    return above + "".join(f'<div class="{name}">{content}</div>' for name, content in cells.items())
