"""Places in files, and text that knows where in a file each of its characters came from."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True, order=True, slots=True)
class FilePlace:
    """A stretch of a file. Lines and columns count from 1; `start` and `end` are offsets in the file's raw text."""

    path: str
    line: int
    column: int
    start: int = 0
    end: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class FileEdit:
    """A change to a file: the text at `place` is replaced by `new`."""

    place: FilePlace
    new: str


@dataclass(eq=False)
class SourceFile:
    """One file of notes. `raw` is its whole content, and `text` is the part that is scanned.

    The two differ in a notebook, where `text` is the Markdown cells. There, `raw_offsets` has the offset in `raw` of
    each character of `text`, and of its end. `cell_starts` has the offset in `text` of each cell.
    """

    path: str
    raw: str = field(repr=False)
    text: str = field(repr=False)
    raw_offsets: Sequence[int] | None = field(default=None, repr=False)
    encoding: str = "utf-8"
    cell_starts: Sequence[int] = field(default=(0,), repr=False)

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset in `raw` at which each line starts."""
        return [0, *(match.end() for match in re.finditer("\n" if "\n" in self.raw else "\r", self.raw))]

    def place(self, start: int, end: int | None = None) -> FilePlace:
        """Return the place of text[start:end]. With no end, return the place of one character."""
        end = min(start + 1, len(self.text)) if end is None else end
        if self.raw_offsets is not None:
            start, end = self.raw_offsets[start], self.raw_offsets[end]
        line = bisect_right(self.line_starts, start)
        return FilePlace(self.path, line, start - self.line_starts[line - 1] + 1, start, end)

    def line(self, number: int) -> str:
        """Return the line of the file with this number, counting from 1, without its line break."""
        start = self.line_starts[number - 1]
        end = self.line_starts[number] if number < len(self.line_starts) else len(self.raw)
        return self.raw[start:end].rstrip("\r\n")

    def edit(self, start: int, end: int, new: str) -> FileEdit:
        """Return the change that replaces text[start:end] by `new`. In a notebook, `new` is escaped for JSON."""
        return FileEdit(self.place(start, end), new if self.raw_offsets is None else json.dumps(new)[1:-1])


@dataclass(frozen=True, slots=True)
class MacroCall:
    """The record of where one LaTeX macro call stood in a file, and where its expansion stands in a formula.

    `start` and `end` are the offsets of the expansion in the formula's expanded text. `source_start` and `source_end`
    are the offsets of the call, with its arguments, in the file's text.
    """

    start: int
    end: int
    source_start: int
    source_end: int


@dataclass(eq=False)
class Excerpt:
    """A piece of text from the file `source`, with macros expanded, that can be traced back to its place there.

    `origins` has the offset in the file of each character of `text`. Text that a macro produced has the offset of the
    call, but the call's arguments keep their own offsets. `calls` lists the macro calls that were expanded.
    """

    text: str
    source: SourceFile = field(repr=False)
    origins: Sequence[int] = field(repr=False)
    calls: tuple[MacroCall, ...] = field(default=(), repr=False)

    def place(self, start: int = 0, end: int | None = None) -> FilePlace:
        """Return where text[start:end] was written in the file. With no end, return where one character was.

        Text that a macro produced gives the place of the whole call. Offsets outside the text are moved to its nearest
        end.
        """
        start = max(0, min(start, len(self.text) - 1))
        end = start + 1 if end is None else max(start + 1, min(end, len(self.text)))
        if not self._is_verbatim(start, end):
            start, end = self._whole_calls(start, end)
        return self.source.place(*self._source_range(start, end))

    def line(self, offset: int = 0) -> int:
        """Return the number of the line in the file on which the character at this offset was written."""
        return self.source.place(self.origins[min(offset, len(self.origins) - 1)]).line

    def edit(self, start: int, end: int, new: str) -> FileEdit:
        """Return the change to the file that replaces text[start:end] by `new`.

        A macro call that the change cuts into is written out in full. If that cannot be done, the edit changes nothing.
        """
        if start == end:  # An insertion replaces a neighbouring character, since only a character has a place.
            if start:
                return self.edit(start - 1, end, self.text[start - 1] + new)
            return self.edit(start, end + 1, new + self.text[end])
        if self._is_verbatim(start, end):
            return self.source.edit(*self._source_range(start, end), new)
        first, last = self._whole_calls(start, end)
        stretch = self._source_range(first, last)
        if self._is_supplied(first) or self._is_supplied(last - 1):
            return self.source.edit(stretch[0], stretch[0], "")
        return self.source.edit(*stretch, self.text[first:start] + new + self.text[end:last])

    def _is_supplied(self, offset: int) -> bool:
        """True if this character comes from a macro that holds the whole formula, and so cannot be edited in it."""
        in_call = self._calls_in(offset, offset + 1)
        around = self.origins[max(offset - 1, 0) : offset + 2]
        is_typed = (
            self.source.text[self.origins[offset]] == self.text[offset] and around.count(self.origins[offset]) == 1
        )
        return not (in_call or is_typed or self.text[offset].isspace())

    def _is_verbatim(self, start: int, end: int) -> bool:
        """True if text[start:end] was typed exactly so, and is used only once. A macro may repeat its argument."""
        origin = self.origins[start]
        first, last = self._whole_calls(start, end)
        return (
            list(self.origins[start:end]) == list(range(origin, origin + end - start))
            and self.source.text.startswith(self.text[start:end], origin)
            and self.origins[first:last].count(origin) == 1
        )

    def _calls_in(self, start: int, end: int) -> tuple[MacroCall, ...]:
        """Return the macro calls that overlap text[start:end]."""
        first = bisect_right(self.calls, start, key=lambda call: call.end)
        return self.calls[first : bisect_left(self.calls, end, key=lambda call: call.start)]

    def _whole_calls(self, start: int, end: int) -> tuple[int, int]:
        """Return the range widened so that it cuts no macro call."""
        cut = self._calls_in(start, end)
        return (min(start, cut[0].start), max(end, cut[-1].end)) if cut else (start, end)

    def _source_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets in the file's text that text[start:end] came from."""
        whole = [call for call in self._calls_in(start, end) if start <= call.start < call.end <= end]
        first = min([self.origins[start], *(call.source_start for call in whole)])
        return first, max([self.origins[end - 1] + 1, first + 1, *(call.source_end for call in whole)])
