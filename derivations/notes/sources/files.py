"""Reads and decodes one file. Of a notebook, only the Markdown cells are kept."""

from __future__ import annotations

import json
import re
from array import array
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from pathlib import Path
from typing import Any

from derivations.notes.sources import limits
from derivations.notes.sources.document import FileProblem
from derivations.notes.sources.places import FilePlace, SourceFile
from numeric.data.text import decode as decode_text

# A baseline starts so. It holds LaTeX, but is not notes.
BASELINE_HEADER = "# betahat baseline, version"
# Each keeps the length of the text, and so every offset.
_PLAIN = str.maketrans({"\r": "\n", "\xa0": " ", "\u202f": " ", "\u200b": " ", "\ufeff": " ", "\x1a": " "})
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|.", re.DOTALL)


class UnreadableError(Exception):
    """Raised if a file cannot be read as notes. `problem` has the code, the message and the place."""

    def __init__(self, code: str, message: str, path: str, line: int = 1, column: int = 1) -> None:
        self.problem = FileProblem("error", code, message, FilePlace(path, line, column))


def is_notebook(path: str) -> bool:
    """True if the path names a Jupyter notebook."""
    return path.lower().endswith(".ipynb")


def size_limit(path: str) -> int:
    """Return the largest size, in bytes, that betahat accepts for this file. A Jupyter notebook has its own limit."""
    return limits.NOTEBOOK_BYTES if is_notebook(path) else limits.FILE_BYTES


def read_source(path: Path) -> SourceFile:
    """Read and decode a file. Raises UnreadableError if it is missing, too large, binary or a bad notebook."""
    name = path.as_posix()
    try:
        with path.open("rb") as file:
            return decode(file.read(size_limit(name) + 1), name)
    except OSError as error:
        raise UnreadableError("missing-file", f"cannot read this file: {error.strerror}", name) from error


def decode(data: bytes, path: str) -> SourceFile:
    """Decode the bytes of the file at `path` into a SourceFile.

    Raises UnreadableError if the file is too large, is binary, or is a malformed notebook.
    """
    if len(data) > size_limit(path):
        raise UnreadableError("oversized-file", f"this file is over the limit of {size_limit(path) >> 20} MB", path)
    decoded = decode_text(data)
    if decoded is None:
        raise UnreadableError("binary-file", "this is not text; give the source of the notes, in UTF-8", path)
    source = source_of(decoded.text, path)
    source.encoding = decoded.encoding
    return source


def source_of(raw: str, path: str) -> SourceFile:
    """Return a SourceFile for the text `raw` of the file at `path`. Of a notebook, only Markdown cells are its `text`.

    Raises UnreadableError for a malformed notebook.
    """
    return _notebook(raw, path) if is_notebook(path) and raw.strip() else SourceFile(path, raw, _plain(raw))


def _plain(text: str) -> str:
    """Return the text with plain line ends and spaces. Its length does not change."""
    return text.replace("\r\n", " \n").translate(_PLAIN)


class _LocatedString(str):
    """A JSON string with the offsets of its content in the file."""

    span: tuple[int, int]


def _located_string(raw: str, start: int, strict: bool) -> tuple[str, int]:
    value, end = scanstring(raw, start, strict)
    string = _LocatedString(value)
    string.span = start, end - 1
    return string, end


def _notebook(raw: str, path: str) -> SourceFile:
    """Return a source whose text is the notebook's Markdown cells, one after another."""
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = _located_string
    decoder.scan_once = py_make_scanner(decoder)
    parts, origins, starts = [], array("i"), []
    try:
        for cell in decoder.decode(raw)["cells"]:
            if cell["cell_type"] == "markdown" and cell["source"]:
                lines: list[Any] = [cell["source"]] if isinstance(cell["source"], str) else cell["source"]
                starts.append(len(origins))
                for line in lines:
                    parts.append(line)
                    origins.extend(found.start() for found in _JSON_CHARACTER.finditer(raw, *line.span))
                parts.append("\n\n")
                origins.extend([line.span[1]] * 2)
    except json.JSONDecodeError as error:
        message = f"this notebook is not valid JSON: {error.msg}"
        raise UnreadableError("bad-notebook", message, path, error.lineno, error.colno) from error
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise UnreadableError("bad-notebook", "this is not a Jupyter notebook of format 4", path) from error
    origins.append(origins[-1] if origins else 0)
    # JSON can spell half of a surrogate pair, which no output could hold.
    return SourceFile(path, raw, _plain("".join(parts)).encode(errors="replace").decode(), origins, cell_starts=starts)
