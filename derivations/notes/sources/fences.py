"""Tells what a fenced block of Markdown holds, from its opening line."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from derivations.notes.sources.buffers import TextBuffer
from derivations.notes.sources.site_config import unescaped

# Quarto's and bookdown's short names.
_THEOREMS = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
    "rem": "remark",
}
_BLOCK_NAMES = frozenset({*_THEOREMS.values(), "proof", "assumption", "property", "problem", "answer", "question"})
# The engines of knitr and Quarto, and the directives of MyST and Sphinx, whose content is not typeset as text.
_CODE_LANGUAGES = frozenset(
    "r rscript rcpp python julia stata sas matlab octave maxima gretl eviews stan sql bash sh zsh awk gawk sed perl "  # noqa: SIM905
    "ruby node js ojs d3 css sass scss c cc cpp fortran fortran95 go haskell scala groovy lein coffee mysql psql exec "
    "cat comment verbatim embed highlight targets glue asy dot tikz mermaid graphviz ditaa webr pyodide shinylive "
    "code sourcecode literalinclude raw-cell jupyter-execute ipython ipython3 doctest testcode testoutput plot "
    "toctree tableofcontents bibliography index".split()
)
# Their argument is a file or a condition, not a title.
_UNTITLED = frozenset({"figure", "image", "glue:figure", "iframe", "only", "raw", "solution", "solution-start"})
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_INFO = re.compile(rf"\s*(?:\{{(?P<inside>(?:{_QUOTED}|\{{[^{{}}]*\}}|[^{{}}])*+)\}}|(?P<bare>\S*))\s*(?P<title>.*)")
_OPTION = re.compile(rf"(?<![\w.-])([\w.-]++)\s*=\s*({_QUOTED})")


@dataclass(frozen=True)
class Fence:
    """The kind of a fenced Markdown block (``` or :::), as its opening line gives it.

    `holds` says how to read the content: `equations` are separated by blank lines, and `latex` has % comments. `name`
    is the kind of block, such as "theorem", `title` its title, and `file` a file that it includes.
    """

    holds: Literal["text", "latex", "formula", "equations", "code"]
    name: str = ""
    title: TextBuffer | None = None
    file: str = ""


def read_fence(bar: str, info: TextBuffer) -> Fence:
    """Parse the opening line of a fenced Markdown block, and return what the block holds: code, maths or text.

    `bar` is the line's run of backticks, tildes or colons, and `info` is the rest of the line, such as {r} or {math}.
    """
    found = _INFO.match(info.text.rstrip(": \t"))
    assert found is not None  # each part of the pattern may be empty
    attributes, title = (found["inside"] or found["bare"] or "").strip().lower(), info.cut(*found.span("title"))
    options = {each[1]: info.cut(each.start(2) + 1, each.end(2) - 1) for each in _OPTION.finditer(info.text)}
    words = re.findall(r"=?[a-z][\w:-]*", attributes.replace("prf:", ""))
    # A word in braces names a directive or an engine. After a dot, or with no braces, it is a class or a language.
    is_directive = found["inside"] is not None and re.match(r"[=a-z]", attributes) is not None
    kind = options["engine"].text.lower() if "engine" in options else next(iter(words), "")
    if kind == "math" and (is_directive or bar[0] != ":"):
        return Fence("equations" if is_directive else "formula", title=title)
    if is_directive and kind == "include":
        return Fence("code", file=title.text.strip())
    is_code = kind in _CODE_LANGUAGES or kind.partition("-")[0] in ("code", "webr", "pyodide", "shinylive")
    if (is_directive and is_code) or (not is_directive and bar[0] != ":"):
        return Fence("code", file=options["child"].text if "child" in options else "")
    is_latex = kind in ("=latex", "=tex", "=beamer") or (kind, title.text.strip()) == ("raw", "latex")
    name = _block_name(words, title.text)
    if option := options.get("name") or options.get("title"):
        title = unescaped(option) if is_directive else option
    return Fence("latex" if is_latex else "text", name, None if is_directive and kind in _UNTITLED else title)


def _block_name(attributes: list[str], title: str) -> str:
    """Return the kind of a block, such as "theorem", from its class, its label (#thm-ols) or its title."""
    candidates = [*attributes, *re.findall(r"^\w+", title.lower())]
    names = [_THEOREMS.get(word.split("-")[0], word) for word in candidates]
    return next((name for name in names if name in _BLOCK_NAMES), candidates[0] if candidates else "div")


def closing_pattern(bar: str, column: int, quotes: int, is_chunk: bool) -> re.Pattern[str]:
    """Return a regex for the end of a fenced Markdown block: its closing line, or the end of its quote or list item.

    The block was opened by `bar`, such as ```, at `column` and inside `quotes` block quotes. `is_chunk` marks a knitr
    code chunk, whose lines may have any indentation. The group `chunk` matches if a chunk opens before any closing
    line, which shows that a plain opening bar was a stray.
    """
    marks = rf"(?:[ \t]*>){{{quotes}}}"
    near = "" if is_chunk else rf"(?![ >]{{{column + 4}}})"
    endings = [rf"{near}{marks}[ \t]*{bar}{bar[0]}*[ \t]*$"]
    if quotes:
        endings.append(r"(?=[ \t]*$)")
    if column >= 4 and not is_chunk:
        endings.append(rf"(?=[ >]{{0,{column - 4}}}[^\s>])")
    if column == 0 and not is_chunk:
        endings.append(rf"(?P<chunk>{bar}\{{[a-z])")
    return re.compile(f"^(?:{'|'.join(endings)})", re.MULTILINE)


def split_equations(body: TextBuffer) -> list[TextBuffer]:
    """Split a block of maths at its blank lines, except those inside an environment or braces."""
    parts, start, depth = [], 0, 0
    for found in re.finditer(r"\\begin\b|\\end\b|\\.|[{}]|\n[ \t]*(?=\n)", body.text):
        depth += {r"\begin": 1, "{": 1, r"\end": -1, "}": -1}.get(found[0], 0)
        if depth <= 0 and found[0][0] == "\n":
            parts.append(body.cut(start, found.start()))
            start = found.end()
    return [*parts, body.cut(start, len(body.text))]
