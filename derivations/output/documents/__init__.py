"""Rendering a document: for the terminal, or as LaTeX, Markdown, one HTML page, PDF or slides."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from derivations.document import Document, Figure
from derivations.errors import InputError
from derivations.output.companions import write_with_companions
from derivations.output.documents.drawings import to_svg
from derivations.output.documents.html import to_html
from derivations.output.documents.latex import to_latex_document, to_latex_fragment
from derivations.output.documents.markdown import to_markdown
from derivations.output.documents.pdf import compile_latex
from derivations.output.documents.slides.beamer import to_beamer
from derivations.output.documents.slides.revealjs import to_revealjs
from derivations.output.documents.terminal import to_terminal

__all__ = ["ENDINGS", "FORMATS", "files_of", "format_of", "render", "write_document"]

FORMATS = ("text", "latex", "fragment", "markdown", "html", "beamer", "revealjs", "pdf")
ENDINGS = {
    ".txt": "text",
    ".tex": "latex",
    ".md": "markdown",
    ".qmd": "markdown",
    ".rmd": "markdown",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
}


def format_of(path: Path, more: Mapping[str, str] | None = None) -> str:
    """Return the format that the file's ending names, or raise InputError.

    `more` maps further endings to formats that the caller can write.
    """
    endings = {**ENDINGS, **(more or {})}
    if path.suffix.lower() not in endings:
        *others, last = [ending.replace(".rmd", ".Rmd") for ending in endings]
        raise InputError(f"{path}: the name must end in {', '.join(others)} or {last}, which chooses the format")
    return endings[path.suffix.lower()]


def render(document: Document, form: str = "text", stem: str = "figure") -> str:
    """Return the document as text in any format but PDF.

    Markdown refers to its pictures as `stem`-1.svg, `stem`-2.svg, and so on.
    """
    match form:
        case "text":
            return to_terminal(document)
        case "latex":
            return to_latex_document(document)
        case "fragment":
            return to_latex_fragment(document)
        case "markdown":
            return to_markdown(document, stem)
        case "html":
            return to_html(document)
        case "beamer":
            return to_beamer(document)
        case "revealjs":
            return to_revealjs(document)
    raise InputError(f"{form!r} cannot be given as text; write it to a file, or choose from {', '.join(FORMATS[:-1])}")


def files_of(document: Document, path: Path, form: str | None = None) -> dict[Path, str | bytes]:
    """Return the content of each file that the document needs, by path: itself and, for Markdown, its pictures.

    The format is `form`, or else the one that the file's ending names. Beamer's slides are typeset if the ending
    is .pdf.
    """
    form = form or format_of(path)
    stem = re.sub(r"[^\w]+", "-", path.stem).strip("-") + "-figure"
    text = render(document, "latex" if form == "pdf" else form, stem)
    is_typeset = form == "pdf" or (form == "beamer" and path.suffix.lower() == ".pdf")
    files = {path: compile_latex(text)[0] if is_typeset else text}
    figures = [block for block in document.blocks if isinstance(block, Figure) and form == "markdown"]
    return files | {path.with_name(f"{stem}-{at}.svg"): to_svg(each.drawing) for at, each in enumerate(figures, 1)}


def write_document(document: Document, path: Path, form: str | None = None, inputs: Iterable[Path] = ()) -> list[str]:
    """Write the document to `path`, with any Markdown pictures beside it, all or nothing, and return any warnings.

    The format is `form`, or else the one that the ending names. Raises InputError rather than replace one of the
    `inputs`, or a picture that betahat did not write.
    """
    return write_with_companions(path, files_of(document, path, form), inputs)
