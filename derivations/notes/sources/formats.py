"""Picks the scanner for a file's format, and runs it."""

from __future__ import annotations

import re
from pathlib import Path

from derivations.notes.sources import project, site_config
from derivations.notes.sources.markdown import MarkdownScanner, TextScanner
from derivations.notes.sources.places import SourceFile
from derivations.notes.sources.scanner import Scanner, ScanState
from derivations.notes.sources.tex import TexScanner

_MAIN = re.compile(r"^[^%\n]*?\\(?:documentclass|begin\{document\}).*", re.MULTILINE)
_LATEX = re.compile(r"^[ \t]*\\(?:documentclass|begin\{(?:document|frame)\}|chapter|(?:sub)*section)", re.MULTILINE)


def is_main_file(source: SourceFile) -> bool:
    r"""True if the file is a whole LaTeX document, with a \documentclass or \begin{document} of its own.

    It must be a .tex, .ltx or .Rnw file. One of the class `subfiles` is a chapter, and does not count.
    """
    found = _MAIN.search(source.text) if source.path.lower().endswith(project.TEX_EXTENSIONS) else None
    return found is not None and "{subfiles}" not in found[0]


def scanner_for(source: SourceFile) -> type[Scanner]:
    """Return the scanner class for a file, by its extension or else by its content."""
    ending = Path(source.path).suffix.lower()
    if ending in (*project.TEX_EXTENSIONS, ".sty", ".cls", ".tikz", ".def"):
        return TexScanner
    if ending in project.NOTES_EXTENSIONS and ending != ".txt":
        return MarkdownScanner
    if _LATEX.search(source.text):
        return TexScanner
    return TextScanner if ending in (".txt", ".html") else MarkdownScanner


def scan(state: ScanState, source: SourceFile) -> None:
    """Scan a file with the scanner for its format, adding its prose, formulas and macros to `state`.

    A YAML, JavaScript or Python file gives only macros.
    """
    state.document.sources[source.path] = source
    state.including.append(project.real_path(Path(source.path)))
    if source.path.endswith((".yml", ".yaml")):
        MarkdownScanner(state, source).read_settings(source.text, 0)
    elif source.path.endswith((".js", ".py")):
        site_config.read_macros(state.macros, source.text)
    else:
        scanner_for(source)(state, source).run()
    state.including.pop()
