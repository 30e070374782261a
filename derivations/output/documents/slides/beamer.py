"""A document as beamer frames, with one step an overlay. A frame needs no macro or package beyond beamer's own."""

from collections.abc import Sequence

from derivations.document import Chain, Citation, Document, Heading, Inline, Items, Line, Text, inlines
from derivations.output.documents.alignment import Row
from derivations.output.documents.latex import escape, font_setup, to_latex_text
from derivations.output.documents.slides.measuring import SlideSize, lay_out_chain
from derivations.output.documents.slides.pagination import Slide, SlideBlock, paginate

# In ems of \small. The frames are 16:9, but a formula is broken to fit a frame of 4:3 too.
_SIZE = SlideSize(
    width=39.8, height=21.5, widest_formula=30.0, title_letters=60, scales=True, after_item=0.65, around_chain=0.3
)
_PREAMBLE = r"""\documentclass[aspectratio=169,fleqn]{beamer}
\usepackage{iftex}
\ifPDFTeX
  \ifdefined\pdftrailerid\pdftrailerid{}\pdfinfoomitdate=1\fi
%s\fi
\usefonttheme[onlymath]{serif}
\setbeamertemplate{navigation symbols}{}
\setbeamertemplate{footline}[frame number]
\setbeamercolor{alerted text}{fg=red!70!black}
\setlength{\mathindent}{0.5em}
\begin{document}
"""
# Where a theme leaves less room, `shrink` scales the frame's text down to fit.
_FRAME = r"""\begin{frame}[t,shrink]{%s}
\small\abovedisplayskip=4pt \belowdisplayskip=4pt
%s
\end{frame}"""


def to_beamer(document: Document) -> str:
    """Return the document as a whole LaTeX file of slides."""
    body = "\n\n".join(
        _section(part) if isinstance(part, Heading) else _frame(part) for part in paginate(document, _SIZE)
    )
    return _PREAMBLE % font_setup(body) + "\n" + body + "\n\n\\end{document}\n"


def _section(heading: Heading) -> str:
    command = r"\section" if heading.level == 1 else r"\subsection"
    return f"{command}{{{to_latex_text(heading.text)}}}"


def _frame(slide: Slide) -> str:
    written = ""
    for block, overlay in zip(slide.blocks, slide.overlays(), strict=True):
        if written:
            # A blank line before a display would set an empty line above it.
            written += "\n" if isinstance(block, Chain | Items) else "\n\n\\smallskip\n"
        elif isinstance(block, Chain):
            written += "\\vspace*{-0.7\\baselineskip}\n"
        written += _block(block, overlay)
    return _FRAME % (to_latex_text(slide.title), written + _foot(slide.notes))


def _foot(notes: Sequence[Citation]) -> str:
    if not notes:
        return ""
    stated = ";\\quad\n".join(f"({_text(note)})~{_text(note.statement)}" for note in notes)
    return "\n\n\\smallskip{\\structure{\\hrule}\\smallskip\\scriptsize\nRecall " + stated + ".\\par}"


def _text(text: Text) -> str:
    """Return the text in LaTeX, with the label of each assumption that it cites highlighted."""
    written = ""
    plain_run: list[Inline] = []
    for part in inlines(text):
        if isinstance(part, Citation) and part.is_assumption:
            written += to_latex_text(plain_run) + rf"\alert{{{escape(part.text)}}}"
            plain_run = []
        else:
            plain_run.append(part)
    return written + to_latex_text(plain_run)


def _from(overlay: int, tex: str) -> str:
    """Return LaTeX that takes up its room on every overlay, and is seen from this one on."""
    return rf"\uncover<{overlay}->{{{tex}}}" if overlay > 1 and tex else tex


def _block(block: SlideBlock, overlay: int) -> str:
    if isinstance(block, Chain):
        return _chain(block.lines, overlay)
    if isinstance(block, Items):
        # The braces keep beamer from reading the start of an item as its overlay or its label.
        items = [rf"\item<{overlay}-> {{}}{_text(item)}" for item in block.items]
        return "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"])
    return _from(overlay, _text(block.text))


def _chain(lines: Sequence[Line], first_overlay: int) -> str:
    chain = lay_out_chain(lines, _SIZE)
    column = rf"{chain.reason_width / _SIZE.width:.2f}\linewidth"
    steps = []
    for overlay, (line, rows) in enumerate(zip(lines, chain.rows, strict=True), first_overlay):
        step = " \\\\\n".join(_row(row, overlay) for row in rows)
        reason = rf"\parbox[t]{{{column}}}{{\raggedright\footnotesize {_text(line.reason)}}}"
        steps.append(step + (f"\n  \\tag*{{{_from(overlay, reason)}}}" if line.reason else ""))
    return "\\begin{align*}\n" + " \\\\\n".join(steps) + "\n\\end{align*}"


def _row(row: Row, overlay: int) -> str:
    # Inside \uncover's group, a sign needs the empty {} before it to keep its spacing.
    right = "{}" + row.right if overlay > 1 else row.right
    return Row(_from(overlay, row.left), _from(overlay, right)).tex
