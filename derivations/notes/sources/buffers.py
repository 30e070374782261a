"""Text that is being scanned. As in TeX, the input is a stack, and a macro's expansion is pushed on top of it."""

from __future__ import annotations

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from derivations.notes.sources import limits

_GAP = re.compile(r"(?:[ \t]+|\n(?![ \t]*\n)|%.*)*+")
_TOKEN = re.compile(r"\\[a-zA-Z@]+|\\.|[^\s}$]", re.DOTALL)
_NESTING = re.compile(r"\\.|(?<!\d)%[^\n]*|[{}\]]", re.DOTALL)
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+\Z")


@dataclass(slots=True)
class TextBuffer:
    """A piece of a file of notes, or of a macro's expansion, with a cursor for reading it.

    `origins` has the offset in the source file of each character. `position` is how far the text has been read.
    """

    text: str
    origins: Sequence[int]
    position: int = 0
    # How many macros, each called by the last, it took to get here.
    depth: int = 0

    def cut(self, start: int, end: int) -> TextBuffer:
        """Return a new buffer for text[start:end], with the same origins."""
        return TextBuffer(self.text[start:end], self.origins[start:end], depth=self.depth)


def generated_text(text: str, origin: int) -> TextBuffer:
    """Return a buffer for text that is not in the file, with every character attributed to the file offset `origin`."""
    return TextBuffer(text, [origin] * len(text))


class BufferBuilder:
    """Joins pieces of text into one TextBuffer, keeping the offset in the source file of each character."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.origins = array("i")

    def __len__(self) -> int:
        return len(self.origins)

    def add(self, text: str, origins: Sequence[int]) -> None:
        r"""Append text; `origins` has the offset in the source file of each of its characters.

        A space is put in where a LaTeX command would run into a letter: \hat and then x make \hat x.
        """
        if text:
            # \hat and then x must not become \hatx.
            if text[0].isalpha() and self.parts and _ENDS_IN_COMMAND.search(self.parts[-1][-40:]):
                self.parts.append(" ")
                self.origins.append(self.origins[-1])
            self.parts.append(text)
            self.origins.extend(origins)

    def add_generated(self, text: str, origin: int) -> None:
        """Append text that is not in the file, with every character attributed to the file offset `origin`."""
        self.add(text, [origin] * len(text))

    def copy(self, buffer: TextBuffer, start: int = 0, end: int | None = None) -> None:
        """Append buffer.text[start:end], with its origins."""
        self.add(buffer.text[start:end], buffer.origins[start:end])

    def tail(self, length: int) -> str:
        """Return the end of the text so far, at most `length` characters of it."""
        return "".join(part[-length:] for part in self.parts[-30:])[-length:]

    def truncate(self, length: int) -> None:
        """Keep only the first `length` characters."""
        self.parts = ["".join(self.parts)[:length]]
        self.origins = self.origins[:length]

    def build(self, depth: int = 0) -> TextBuffer:
        """Return all the text that was added as one TextBuffer, with the file offset of each character.

        `depth` is stored in the buffer: it is the number of nested macro expansions that produced the text.
        """
        return TextBuffer("".join(self.parts), self.origins, depth=depth)


class InputStack:
    """The LaTeX still to be read, as a stack of buffers: the file at the bottom, and macro expansions on top of it.

    `unclosed` counts the braces, formulas and the like that were opened and whose end could not be found.
    """

    def __init__(self, buffer: TextBuffer) -> None:
        self.buffers = [buffer]
        self.unclosed = 0

    @property
    def has_too_many_unclosed(self) -> bool:
        """True if the number of braces and formulas that never close is over the limit at which scanning gives up."""
        return self.unclosed > limits.UNCLOSED

    @property
    def top(self) -> TextBuffer:
        """The buffer that is read next. Buffers that are used up are dropped first."""
        buffers = self.buffers
        while len(buffers) > 1 and buffers[-1].position >= len(buffers[-1].text):
            buffers.pop()
        return buffers[-1]

    def push(self, buffer: TextBuffer) -> None:
        """Make this buffer the next one to be read."""
        self.buffers.append(buffer)

    def save(self) -> list[tuple[TextBuffer, int]]:
        """Return the state of the stack, for `restore`."""
        return [(buffer, buffer.position) for buffer in self.buffers]

    def restore(self, saved: list[tuple[TextBuffer, int]]) -> None:
        """Go back to a state that `save` returned."""
        self.buffers = [buffer for buffer, _ in saved]
        for buffer, position in saved:
            buffer.position = position

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """If the pattern matches at the current position, move past it and return the match. Otherwise return None."""
        buffer = self.top
        if found := pattern.match(buffer.text, buffer.position):
            buffer.position = found.end()
        return found

    def skip_past(self, pattern: re.Pattern[str]) -> TextBuffer:
        """Move past the next match of the pattern, or to the end of the buffer. Return the text before the match."""
        buffer = self.top
        start, found = buffer.position, pattern.search(buffer.text, buffer.position)
        end, buffer.position = found.span() if found else (len(buffer.text), len(buffer.text))
        return buffer.cut(start, end)

    def group(self, brackets: str = "{}") -> TextBuffer | None:
        """Consume the LaTeX group that comes next, such as {abc}, and return the text between its `brackets`.

        Spaces and comments before it are skipped. Return None, and consume nothing, if no such group comes next or it
        is never closed. One that is never closed adds to `unclosed`.
        """
        buffer, start = self._next()
        if not buffer.text.startswith(brackets[0], start) or self.has_too_many_unclosed:
            return None
        depth = 0
        for found in _NESTING.finditer(buffer.text, start + 1, start + limits.FORMULA_CHARACTERS):
            if depth == 0 and found[0] == brackets[1]:
                buffer.position = found.end()
                return buffer.cut(start + 1, found.start())
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if depth < 0:
                return None
        self.unclosed += 1
        return None

    def option(self) -> TextBuffer | None:
        """Take an optional argument in square brackets and return its inside, or None if there is none."""
        return self.group("[]")

    def argument(self) -> TextBuffer | None:
        """Consume and return the next LaTeX argument: the inside of a {group}, or else one token.

        None if there is none.
        """
        buffer, start = self._next()
        if buffer.text.startswith("{", start):
            return self.group()
        if found := _TOKEN.match(buffer.text, start):
            buffer.position = found.end()
            return buffer.cut(*found.span())
        return None

    def argument_text(self) -> str:
        """Take the next argument and return its text, stripped. The text is empty if there is no argument."""
        argument = self.argument()
        return argument.text.strip() if argument else ""

    def _next(self) -> tuple[TextBuffer, int]:
        """Return the buffer and the offset of the next token, past spaces and comments."""
        for buffer in reversed(self.buffers):
            start = gap.end() if (gap := _GAP.match(buffer.text, buffer.position)) else buffer.position
            if start < len(buffer.text):
                break
        return buffer, start
