"""A document as LaTeX that needs nothing beyond TeX Live's base and recommended packages."""

import unicodedata
from collections.abc import Callable, Sequence

from derivations.document import (
    Block,
    Chain,
    Code,
    Document,
    Figure,
    Heading,
    Items,
    Line,
    Paragraph,
    Space,
    Strong,
    Table,
    Text,
    inlines,
)
from derivations.output.documents import line_breaking
from derivations.output.documents.alignment import aligned
from derivations.output.documents.drawings import to_picture
from derivations.output.documents.terminal import plain
from derivations.terms.printing import to_latex
from derivations.terms.printing.names import CHARACTERS
from derivations.terms.term import Term

# The text width in ems: of the page that the preamble sets, and of LaTeX's own article, for a fragment.
_PAGE_WIDTH, _ARTICLE_WIDTH = 43.0, 34.0
_LETTER_WIDTH = 0.5
_ESCAPES = str.maketrans(
    {
        **{sign: rf"\ensuremath{{{command}}}" for command, sign in CHARACTERS.items() if not sign.isascii()},
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{chr(code): " " for code in [*range(32), *range(127, 160)]},
        # After a row break or an item, TeX would take [ or * for an option.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "−": r"\ensuremath{-}",
        "–": "--",
        "—": "---",
        "’": "'",
    }
)
# Without Latin Modern, the fonts of T1 and TS1 may be bitmaps, so they set only the letters that OT1 lacks.
_FONTS = r"""  \makeatletter
  \IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{
    \usepackage[T1,OT1]{fontenc}
    \DeclareTextCommand{\textdollar}{OT1}{{\upshape\char36}}
    \DeclareTextSymbolDefault{\textbullet}{OMS}\DeclareTextSymbolDefault{\textperiodcentered}{OMS}
    \DeclareTextAccentDefault{\k}{T1}
    \@tfor\letter:=\DH\dh\DJ\dj\NG\ng\TH\th\guillemetleft\guillemetright\guillemotleft\guillemotright
      \guilsinglleft\guilsinglright\quotedblbase\quotesinglbase\textquotedbl\textogonekcentered
      \do{\expandafter\DeclareTextSymbolDefault\letter{T1}}}
  \makeatother
"""
_PREAMBLE = r"""\documentclass[11pt,fleqn]{article}
\usepackage[textwidth=6.55in,vmargin=1in]{geometry}
\usepackage{amsmath,amssymb,booktabs,color,graphicx,iftex,longtable,parskip}
\ifPDFTeX
  \ifdefined\pdftrailerid\pdftrailerid{}\pdfinfoomitdate=1\fi
%s\fi
\setlength{\mathindent}{1em}
\setlength{\emergencystretch}{4em}
\allowdisplaybreaks
\clubpenalty=10000 \widowpenalty=10000
\begin{document}
"""


def escape(text: str) -> str:
    """Return LaTeX that prints this plain text exactly, whatever characters it holds."""
    return unicodedata.normalize("NFC", text).replace("--", "-\u200b-").translate(_ESCAPES).replace("\u200b", "{}")


def to_latex_document(document: Document) -> str:
    """Return the document as a whole LaTeX file."""
    opening = [rf"{{\LARGE\raggedright {to_latex_text(document.title)}\par}}"] if document.title else []
    opening += [rf"{{\large\raggedright {to_latex_text(document.subtitle)}\par}}"] if document.subtitle else []
    body = _body(opening, document.blocks, _PAGE_WIDTH)
    return _PREAMBLE % font_setup(body) + "\n" + body + "\n\\end{document}\n"


def to_latex_fragment(document: Document) -> str:
    """Return the document's blocks as LaTeX to put inside another document.

    That document must load amsmath and amssymb and, for tables and pictures, booktabs, longtable, color and graphicx.
    """
    return "\\begingroup\\allowdisplaybreaks\n" + _body([], document.blocks, _ARTICLE_WIDTH) + "\\endgroup\n"


def font_setup(body: str) -> str:
    """Return LaTeX preamble lines that choose pdfTeX's fonts, and keep it from stopping at a character of `body`.

    One that it cannot print is set as its code point instead, such as [U+4E2D].
    """
    signs = sorted({sign for sign in body if not sign.isascii()})
    lines = [
        rf"\ifcsname u8:\detokenize{{{sign}}}\endcsname\else"
        rf"\DeclareUnicodeCharacter{{{ord(sign):04X}}}{{{{[}}U+{ord(sign):04X}]}}\fi"
        for sign in signs
    ]
    return _FONTS + "".join(f"  {line}\n" for line in lines)


def _body(opening: list[str], blocks: Sequence[Block], page: float) -> str:
    written = "\n".join(opening)
    for block in blocks:
        # A blank line before a display would set an empty line above it.
        written += ("\n" if isinstance(block, Chain) else "\n\n") + _block(block, page)
    return written.lstrip("\n") + "\n"


def to_latex_text(text: Text) -> str:
    """Return words and inline maths as LaTeX, with the words escaped and the maths between dollar signs."""
    written = ""
    for part in inlines(text):
        if isinstance(part, Term):
            written += "{}" if written.endswith("$") else ""
            written += f"${line_breaking.breakable_inline(to_latex(part))}$"
        elif isinstance(part, Strong):
            written += rf"\textbf{{{escape(part.text)}}}"
        else:
            written += escape(part if isinstance(part, str) else part.text)
    return written


def text_width(text: Text) -> float:
    """Return an estimate of the text's width in ems."""
    return sum(
        line_breaking.width_in_ems(to_latex(part)) if isinstance(part, Term) else _LETTER_WIDTH * len(plain(part))
        for part in inlines(text)
    )


def _block(block: Block, page: float) -> str:
    match block:
        case Heading(text, level, _, room):
            # \relax ends the penalty's number, so that a full page is shipped out before the room is measured.
            keep = rf"\par\penalty0\relax\ifdim\dimexpr\pagegoal-\pagetotal\relax<{room}\baselineskip\newpage\fi"
            return (f"{keep}\n" if room else "") + rf"\{'sub' * min(level - 1, 2)}section*{{{to_latex_text(text)}}}"
        case Paragraph(text):
            # A fragment has no preamble in which to let its lines stretch around long formulas.
            loose = page != _PAGE_WIDTH and any(
                text_width(part) > 9 for part in inlines(text) if isinstance(part, Term)
            )
            return rf"\begin{{sloppypar}}{to_latex_text(text)}\end{{sloppypar}}" if loose else to_latex_text(text)
        case Items(items):
            return "\n".join(
                [r"\begin{itemize}", *[rf"\item {to_latex_text(item)}" for item in items], r"\end{itemize}"]
            )
        case Chain(lines):
            *rows, last = chain_rows(lines, page, _tag)
            # The starred break keeps a chain's last row from standing alone on a new page.
            above = " \\\\\n".join(rows) + " \\\\*\n" if rows else ""
            return f"\\begin{{align*}}\n{above}{last}\n\\end{{align*}}"
        case Table():
            return _table(block, page)
        case Figure(drawing, caption):
            image = to_picture(drawing, to_latex_text)
            inside = rf"\centering {image}\par\small {to_latex_text(caption)}"
            return rf"\begin{{center}}\begin{{minipage}}{{\linewidth}}{inside}\end{{minipage}}\end{{center}}"
        case Code(_, text):
            # The one thing that would end the listing early gets a space.
            listing = text.replace(r"\end{", r"\end {")
            return f"{{\\small\n\\begin{{verbatim}}\n{listing}\n\\end{{verbatim}}\n}}"
        case Space(lines):
            return rf"\vspace*{{{lines}\baselineskip}}"
    return r"\clearpage"


def _tag(reason: Text, page: float, room: float) -> str:
    """Return a reason as the tag of its row.

    amsmath sets a tag beside its row, and moves it down where there is no room. On a page of known width the reasons
    form a column, as near to the formulas as they can be.
    """
    if page == _PAGE_WIDTH or text_width(reason) > 0.7 * page:
        column = f"{min(max(room, 13), 23):.0f}em" if page == _PAGE_WIDTH else r"0.6\linewidth"
        return rf" \tag*{{\parbox[t]{{{column}}}{{\raggedright\small {to_latex_text(reason)}}}}}"
    return rf" \tag*{{\small {to_latex_text(reason)}}}"


def chain_rows(lines: Sequence[Line], page: float, reason: Callable[[Text, float, float], str]) -> list[str]:
    r"""Return the LaTeX rows of an `align` display for a chain of equations, broken to fit a page `page` ems wide.

    A line's justification, if it has one, is appended to its last row. `reason(text, page, room)` must return the LaTeX
    for it, where `room` is the width in ems that is left beside the formulas. The rows have no \\ at their ends.
    """
    alignment = aligned(lines, page)
    room = page - 1 - max([width for width in alignment.unbroken_widths if width < page - 14], default=page)
    rows = []
    for line, its_rows in zip(lines, alignment.rows, strict=True):
        rows += [row.tex for row in its_rows]
        rows[-1] += reason(line.reason, page, room) if line.reason else ""
    return rows


def _table(table: Table, page: float) -> str:
    def row(cells: Sequence[Text]) -> str:
        return " & ".join(map(to_latex_text, cells)) + r" \\"

    columns = list(zip(table.header, *table.rows, *table.footer, strict=True))
    widths = [1.1 + max(map(text_width, column)) for column in columns]
    sides = list(table.sides)
    # A column of sentences wraps. If numbers alone are too wide, the table is scaled down.
    prose = [at for at, size in enumerate(widths) if size > 14 and sides[at] == "l"] if sum(widths) > page else []
    spare = max((page - sum(size for at, size in enumerate(widths) if at not in prose)) / max(len(prose), 1), 10)
    for at in prose:
        sides[at], widths[at] = f"p{{{spare - 1.2:.1f}em}}", spare - 0.01
    head = [r"\toprule", row(table.header), r"\midrule"]
    footer = [r"\midrule", *map(row, table.footer)] if table.footer else []
    body = [*map(row, table.rows), *footer, r"\bottomrule"]
    caption = [to_latex_text(table.caption) + r"\par\nopagebreak"] if table.caption else []
    if sum(widths) <= page and len(table.rows) <= 16 and not prose:
        # A short table is kept on one page.
        lines = [rf"\begin{{center}}\begin{{tabular}}{{{''.join(sides)}}}", *head, *body, r"\end{tabular}\end{center}"]
    elif sum(widths) <= page:
        lines = [rf"\begin{{longtable}}{{{''.join(sides)}}}", *head, r"\endhead", *body, r"\end{longtable}"]
    else:
        scale = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
        lines = [rf"{scale}{{\begin{{tabular}}{{{''.join(sides)}}}", *head, *body, r"\end{tabular}}"]
    return "\n".join([*caption, *lines])
