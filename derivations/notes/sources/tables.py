"""Finds where the cells of a table end, in Markdown and in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derivations.notes.sources import limits
from derivations.notes.sources.buffers import InputStack, TextBuffer
from derivations.notes.sources.macros import Macros

_PIPE_ROW = re.compile(r"^[ \t>]*\|.*", re.MULTILINE)
# The line under a header: dashes that are parted by pipes or, in pandoc's simple and multiline tables, by spaces.
_RULE = re.compile(r"^[ \t>]*+(?:\|? *:?-++:? *(?:\|[ :|-]*+)|(?P<spaced>--++(?: ++--++)++)) *$", re.MULTILINE)
_ROWS = re.compile(r"(?:\n[ \t>]*+\S.*)*+")
_MULTILINE_ROWS = re.compile(r"(?:\n(?![ \t]*--).*){0,200}+(?=\n[ \t]*--[- ]*(?:\n[ \t]*\n|\s*\Z))")
_TOP_RULE = re.compile(r"^[ \t]*---+ *\n(?:[ \t]*\S.*\n){1,5}\Z", re.MULTILINE)

_OPENS_MATHS = re.compile(r"\$|\\\(|\\begin\s*\{math\}")
_MOST_COLUMNS = 200
_BETWEEN_ROWS = re.compile(
    r"(?:\s|\[[^\]\n]{0,20}\]|%.*|\\(?:hline|(?:top|mid|bottom)rule|addlinespace|end(?:first)?head|end(?:last)?foot)\b"
    r"|\\(?:cline|cmidrule|rowcolor|noalign)(?:\(\w*\))?\{[^{}]*\})*+"
)
_IN_CELL = re.compile(r"\\(?:begin|end|tabularnewline)\b|\\.|%.*|[{}&]")
_SPAN = re.compile(r"\s*\\multicolumn\s*\{?\s*(\d{1,3})")


def markdown_borders(text: str) -> list[int]:
    """Return the sorted offsets in Markdown text of the pipes, spaces and line ends that may separate table cells.

    Some of them may lie inside formulas.
    """
    borders = {at for row in _PIPE_ROW.finditer(text) for at in _pipes(text, *row.span())}
    end = 0
    while rule := _RULE.search(text, end):
        start = text.rfind("\n", 0, max(rule.start() - 1, 0)) + 1
        has_top = rule["spaced"] and _TOP_RULE.search(text, max(rule.start() - 1000, 0), rule.start())
        rows = (has_top and _MULTILINE_ROWS.match(text, rule.end())) or _ROWS.match(text, rule.end())
        end = rows.end() if rows else rule.end()
        borders.update(_gaps(text, start, end, rule[0]) if rule["spaced"] else _pipes(text, start, end))
    return sorted(borders)


def _pipes(text: str, start: int, end: int) -> Iterator[int]:
    """Yield the offset of each pipe, and of the end of each row that has no pipe there."""
    for found in re.compile(r"\|[ \t]*\n?|\n").finditer(text, start, end + 1):
        yield found.start()


def _gaps(text: str, start: int, end: int, rule: str) -> Iterator[int]:
    """Yield the offset of each line end, and of each space that is just before a column of the rule."""
    columns = [found.start() for found in re.finditer(" -", rule)][:_MOST_COLUMNS]
    for line in text[start:end].split("\n"):
        yield from (start + column for column in columns if line[column : column + 1] == " ")
        yield start + len(line)
        start += len(line) + 1


class LatexTable:
    """Tracks the current column of a `tabular`, to find the cells in a column of maths, such as `>{$}c<{$}`."""

    def __init__(self, columns: TextBuffer | None, macros: Macros) -> None:
        self.is_maths = _columns(columns.text if columns else "", macros, depth=0)
        self.column = 0

    def next_cell(self, source: InputStack, starts_row: bool) -> TextBuffer | None:
        """Advance to the table's next cell, which is the first of a row if `starts_row`.

        If its column is set as maths, consume the cell from `source` and return its text. Otherwise return None.
        """
        if not any(self.is_maths):
            return None
        self.column = 0 if starts_row else self.column + 1
        if starts_row:
            source.take(_BETWEEN_ROWS)
        buffer, depth = source.top, 0
        if span := _SPAN.match(buffer.text, buffer.position):
            self.column += int(span[1]) - 1
        if span or not any(self.is_maths[self.column : self.column + 1]):
            return None
        for found in _IN_CELL.finditer(buffer.text, buffer.position, buffer.position + limits.CELL_CHARACTERS):
            if depth == 0 and found[0] in ("&", "\\\\", r"\tabularnewline", r"\end", "}"):
                cell, buffer.position = buffer.cut(buffer.position, found.start()), found.start()
                return cell
            depth += {r"\begin": 1, "{": 1, r"\end": -1, "}": -1}.get(found[0], 0)
        source.unclosed += 1
        return None


def _columns(specification: str, macros: Macros, depth: int) -> list[bool]:
    """Return, for each column of a specification such as `l>{$}c<{$}`, whether it is set as maths."""
    source = InputStack(TextBuffer(specification[:2000], range(2000)))
    columns: list[bool] = []
    opens_maths = False
    while depth < 3 and len(columns) < _MOST_COLUMNS and (token := source.argument()):
        if token.text == "*":
            count, repeated = source.argument_text(), _columns(source.argument_text(), macros, depth + 1)
            columns += repeated * (int(count) if re.fullmatch("[0-9]{1,2}", count) else 1)
        elif token.text in (">", "<", "@", "!"):
            opens_maths |= _OPENS_MATHS.search(source.argument_text()) is not None and token.text == ">"
        elif token.text.isalpha():
            own = macros.get(f"column{{{token.text}}}")
            columns.append(opens_maths or (own is not None and _OPENS_MATHS.search(own.body) is not None))
            opens_maths = False
            while source.option() or source.group():
                pass
    return columns
