"""Finds macros in the front matter of a page and the configuration of a site.

YAML, JavaScript and Python are searched as text, and never run.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from derivations.notes.sources import limits, project
from derivations.notes.sources.buffers import TextBuffer
from derivations.notes.sources.macros import Macros

# Between rules, a block is settings only if it opens with a key.
FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n){0,99}+[ \t]*[\w\"'][^:\n]{0,99}:\s)((?s:.*?))\n(?:---|\.\.\.)[ \t]*$",
    re.MULTILINE,
)
_PRINTED_FIELD = re.compile(
    r"^(title|subtitle|abstract|description):[ \t]*(?:[|>][-+]?)?\s*(.*(?:\n+[ \t].*)*)", re.MULTILINE
)
_SECTION = re.compile(
    r"""(?:^[ \t]*+["']?math|macros)["']?\]?[ \t]*[:=](?P<brace>\s*\{)?""", re.IGNORECASE | re.MULTILINE
)
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|`[^`]*+`"""
_NESTING = re.compile(rf"{_STRING}|//.*|[{{}}]")
_ENTRY = re.compile(
    r"""^[ \t]*(?://|\#).*|(?<![\w\\])["']?\\{0,2}(?P<name>[a-zA-Z]+)["']?[ \t]*:[ \t]*(?:\[\s*)?"""
    rf"(?:(?P<raw>r|String\.raw)?(?P<body>{_STRING})(?:\s*,\s*\d\s*,\s*(?P<default>{_STRING}))?|(?P<bare>\\.*))",
    re.MULTILINE,
)
_KEY_OR_FILE = re.compile(r"(?<![\w./{:@-])(?:(?P<key>[\w-]+):\s|(?P<file>[\w./-]+\.(?:tex|sty|html|js))\b)")
_INCLUDING_KEY = re.compile(r"header|body|include|javascript|js_files")
_DOCS_FOLDER = re.compile(r"""^docs_dir:[ \t]*["']?([\w./-]+)""", re.MULTILINE)


def unescaped(string: TextBuffer) -> TextBuffer:
    """Return a quoted string's content with each doubled backslash made single.

    A space takes the place of each backslash that is dropped, so the length and every offset stay the same.
    """
    return TextBuffer(
        string.text.replace("\\\\", " \\").replace(" \\ \\", "  \\\\"), string.origins, depth=string.depth
    )


def printed_fields(front_matter: TextBuffer) -> dict[str, TextBuffer]:
    """Return the title, subtitle, abstract and description in front matter, by key, without their quotes."""
    fields = {}
    for found in _PRINTED_FIELD.finditer(front_matter.text):
        text, start = found[2].rstrip(), found.start(2)
        quote = text[0] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else ""
        value = front_matter.cut(start + len(quote), start + len(text) - len(quote))
        fields[found[1]] = unescaped(value) if quote == '"' else value
    return fields


def named_files(yaml: str) -> Iterator[tuple[str, int]]:
    """Yield the name and offset of each file in the YAML that may define macros.

    These are all TeX files, and the HTML and scripts that every page includes.
    """
    key = ""
    for found in _KEY_OR_FILE.finditer(yaml):
        if found["key"]:
            key = key if found["key"] in ("file", "path") else found["key"]
        elif key == "extra_javascript":  # MkDocs looks in its folder of pages
            folder = _DOCS_FOLDER.search(yaml)
            yield f"{folder[1] if folder else 'docs'}/{found['file']}", found.start()
        elif found["file"].endswith((".tex", ".sty")) or _INCLUDING_KEY.search(key):
            yield found["file"], found.start()


def read_macros(macros: Macros, text: str) -> None:
    """Add to `macros` those that `text`, a configuration of MyST, MathJax or KaTeX, lists as `name: "body"`."""
    position = 0
    while section := _SECTION.search(text, position):
        position = _end_of(section)
        for entry in _ENTRY.finditer(text, section.end(), position):
            if entry["name"]:
                body = entry["bare"] or _content(entry["body"], is_raw=bool(entry["raw"]))
                signature = "m" * max(map(int, re.findall(r"#([1-9])", body)), default=0)
                if entry["default"]:
                    macros.define(entry["name"], body, "o" + signature[1:], (_content(entry["default"]),))
                else:
                    macros.define(entry["name"], body, signature)


def _content(string: str, is_raw: bool = False) -> str:
    """Return the value of a quoted string of YAML, JavaScript or Python."""
    # Between single quotes, JavaScript doubles a backslash and YAML does not.
    is_escaped = not is_raw and (string[0] == '"' or re.search(r"\\\\[a-zA-Z]", string))
    return string[1:-1].replace("\\\\", "\\") if is_escaped else string[1:-1]


def _end_of(section: re.Match[str]) -> int:
    """Return where a table of macros ends: at its closing brace or, if it has none, where its indentation ends."""
    text, depth = section.string, 1
    if section["brace"]:
        for found in _NESTING.finditer(text, section.end()):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if depth == 0:
                return found.end()
        return len(text)
    line = text[max(section.start() - 200, 0) : section.end()].rpartition("\n")[2]
    ending = re.compile(rf"\n[ \t]{{0,{len(line) - len(line.lstrip())}}}\S").search(text, section.end())
    return ending.start() if ending else len(text)


def is_myst(path: Path, text: str, root: Path) -> bool:
    """True if MyST builds this file: its name or its front matter says so, or it lies in a MyST project."""
    front_matter = FRONT_MATTER.match(text)
    if path.suffix == ".myst" or (front_matter and "format_name: myst" in front_matter[1]):
        return True
    if path.suffix.lower() in (".qmd", ".rmd"):
        return False
    return any(_holds_myst_project(folder, root) for folder in project.folders_above(path, root))


def _holds_myst_project(folder: Path, root: Path) -> bool:
    sphinx = folder / "conf.py"
    try:
        if sphinx.is_file() and project.is_inside(sphinx, root) and sphinx.stat().st_size < limits.FILE_BYTES:
            return b"myst" in sphinx.read_bytes()
        return (folder / "myst.yml").is_file() or (folder / "_toc.yml").is_file()
    except OSError:
        return False
