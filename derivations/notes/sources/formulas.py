"""Scans one formula, from just after its opening to its closing. Macros are expanded and comments dropped."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from derivations.notes.sources import limits
from derivations.notes.sources.buffers import BufferBuilder, InputStack, TextBuffer
from derivations.notes.sources.conditionals import Conditionals
from derivations.notes.sources.macro_definitions import DEFINING_COMMANDS
from derivations.notes.sources.macros import Macro, Macros, RunawayError
from derivations.notes.sources.places import MacroCall

# Replaces a macro that could not be expanded. It is an unknown command, so only one side of a relation is lost.
RUNAWAY = r"\runaway "

# How deep an environment nests in itself, and how often maths opens again inside a formula's words.
_NESTING, _REOPENINGS = 5, 40
_COMMON = r"\\(?:begin|end)\s*\{[^{}\n]*\}|\\[a-zA-Z]+|\\.|\$|%|\n(?=[ \t]*\n)"
_TEX = re.compile(_COMMON, re.DOTALL)
_MARKDOWN = re.compile(r"\\{3,4}(?![a-zA-Z])|\\\\[{}]|&(?:lt|gt|amp);|<!--|\n(?:[ \t]*>)+|" + _COMMON, re.DOTALL)
_ESCAPES = {r"\_": "_", r"\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&", "\\" * 3: "\\\\", "\\" * 4: "\\\\"}
_NAME_WITH_UNDERSCORE = re.compile(r"(?<![\\a-zA-Z])[a-zA-Z]{2,}\\_[a-zA-Z]{2}\Z")
_TEXT_GROUP = re.compile(r"\\(?:text[a-z]*|[mhf]box|(?:short)?intertext|tag\*?)\s*\{")
_BRACES = re.compile(_TEXT_GROUP.pattern + r"|\\.|[{}]")
_AWAITS_ARGUMENT = re.compile(
    r"(?:[_^]|\\(?:hat|bar|tilde|vec|widehat|widetilde|overline|sqrt|bm|boldsymbol|math[a-z]+)"
    r"|\\[dt]?frac\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|\w)?)\s*\Z"
)
_GROUP_OR_COMMAND = re.compile(r"\{[^{}]*\}|\\[a-zA-Z]+")
_WORD = r"[^\W\d_]"
_SENTENCE = re.compile(
    rf"(?<!\S){_WORD}{{2,}},? {_WORD}{{2,}},? {_WORD}{{2,}}(?![^\s.,:])|\A\s*{_WORD}{{3,}}[\s.,:]*\Z"
)
_NEXT_LINE = re.compile(r"[\s>]{0,200}+(.{0,300})")
_STRUCTURE = re.compile(r"#+ |```|:::|\\(?:(?:sub)*section|chapter|item)\b")
_END_OF_HTML_COMMENT = re.compile("-->")
_WORDS = re.compile(rf"\s*{_WORD}{{2,}}(?:[ ,.:']+{_WORD}+)+[ ,.:]*(?=&)")


@dataclass(frozen=True)
class FormulaSyntax:
    """The options for reading one formula: whether it is in Markdown, and inside how many block quotes."""

    # Markdown's escapes apply, and a comment cannot hide the end of a formula.
    markdown: bool = False
    # How many block quotes the formula is in. Their marks start its lines.
    quotes: int = 0


@dataclass
class ScannedFormula:
    """One formula as it was read from a file, before it is parsed.

    `buffer` has its LaTeX, with macros expanded and comments removed. `calls` has the macro calls that were expanded,
    and `comments` the comments. `runaways` has the name and the file offset of each macro whose expansion did not end.
    """

    buffer: TextBuffer
    calls: tuple[MacroCall, ...]
    # Each comment, with its opener, and each macro that ran away.
    comments: list[TextBuffer]
    runaways: list[tuple[str, int]]


def without_groups(tex: str) -> str:
    """Return the LaTeX with # in place of each command and each group in braces."""
    for _ in range(3):
        tex = _GROUP_OR_COMMAND.sub("#", tex)
    return tex


def without_quote_marks(buffer: TextBuffer, quotes: int) -> TextBuffer:
    """Return the buffer with spaces for the > marks that `quotes` block quotes put at the start of each line."""
    marks = re.compile(rf"\n(?:[ \t]*>){{0,{quotes}}}")
    return TextBuffer(
        marks.sub(lambda found: found[0].replace(">", " "), buffer.text), buffer.origins, depth=buffer.depth
    )


def read_formula(source: InputStack, macros: Macros, closer: str, syntax: FormulaSyntax) -> ScannedFormula | None:
    """Read a formula from `source`, up to and past the delimiter `closer`, and return it with its macros expanded.

    With an empty `closer`, read all the input. Return None, and leave the input as it was, if the closer never comes.
    """
    saved = source.save()
    for run_on in (syntax.markdown, True):
        if formula := _FormulaReader(source, macros, closer, syntax, run_on).read():
            return formula
        source.restore(saved)
    return None


class _OpenCall(NamedTuple):
    """A macro call that is being expanded: its command, its buffer, and its start in the output and the file."""

    command: str
    buffer: TextBuffer
    output_start: int
    origin: int


class _FormulaReader:
    """One attempt to read a formula.

    With `run_on`, a line that holds both a comment and the closer is taken to have lost its line breaks.
    """

    def __init__(self, source: InputStack, macros: Macros, closer: str, syntax: FormulaSyntax, run_on: bool) -> None:
        self.source, self.macros, self.closer, self.syntax, self.run_on = source, macros, closer, syntax, run_on
        self.opener = {r"\]": r"\[", r"\)": r"\("}.get(closer, closer.replace(r"\end", r"\begin"))
        self.out = BufferBuilder()
        self.conditionals = Conditionals(macros)
        self.calls: list[MacroCall] = []
        self.comments: list[TextBuffer] = []
        self.runaways: list[tuple[str, int]] = []
        self.nested = self.reopenings = 0
        # The outermost call that is being expanded, and whether its expansion ran away.
        self.call: _OpenCall | None = None
        self.ran_away = False

    def read(self) -> ScannedFormula | None:
        """Return the formula, or None if its closer does not come or it is too long."""
        self.macros.renew_allowance()
        tokens = _MARKDOWN if self.syntax.markdown else _TEX
        while len(self.out) <= limits.FORMULA_CHARACTERS and not self.source.has_too_many_unclosed:
            buffer = self.source.top
            if self.call and (buffer is self.call.buffer or buffer.depth < self.call.buffer.depth):
                self._end_call()
            start, stop = buffer.position, buffer.position + limits.FORMULA_CHARACTERS + 1
            for found in tokens.finditer(buffer.text, start, stop):
                if action := self._action(found[0]):
                    self.out.copy(buffer, start, found.start())
                    buffer.position = found.end()
                    ended = action(buffer, found)
                    if ended is not None:
                        return self._formula() if ended else None
                    break
            else:
                self.out.copy(buffer, start, stop)
                buffer.position = min(stop, len(buffer.text))
                if buffer is self.source.buffers[0] and buffer.position == len(buffer.text):
                    return None if self.closer else self._formula()
        return None

    def _action(self, token: str) -> Callable[[TextBuffer, re.Match[str]], bool | None] | None:
        """Return the method that handles this token, or None if the token is just copied.

        The method returns True at the closer, False once the closer cannot come, and None to go on.
        """
        if token[0] != "\\":
            return {"$": self._on_dollar, "%": self._on_comment, "\n": self._on_line, "<": self._on_html_comment}.get(
                token[0], self._on_escape
            )
        name = token[1:].replace(" ", "")
        if "\\" + name in (self.opener, self.closer):
            return self._on_delimiter
        if name in DEFINING_COMMANDS:
            return self._on_definition
        if self.conditionals.handles(name):
            return self._on_conditional
        if self.macros.get(name):
            return self._on_macro
        if self.syntax.markdown and (token in _ESCAPES or token in ("\\\\{", "\\\\}")):
            return self._on_escape
        return (lambda *_: False) if name in ("end{document}", "end{frame}") else None

    def _keep(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        """Copy the token to the output."""
        self.out.copy(buffer, *found.span())

    def _on_delimiter(self, buffer: TextBuffer, found: re.Match[str]) -> bool | None:
        """Handle this formula's own opener or closer, which may be nested."""
        self.nested += -1 if found[0].replace(" ", "") == self.closer else 1
        if self.nested < 0:
            return True
        may_nest = self.closer.endswith("ed}") or self._in_text()  # as aligned and gathered do
        if self.nested > (_NESTING if may_nest else 0):
            return False
        self._keep(buffer, found)
        return None

    def _on_dollar(self, buffer: TextBuffer, found: re.Match[str]) -> bool | None:
        r"""Handle a dollar sign, which closes the formula unless it is inside \text."""
        if self.closer in ("$", "$$") and buffer.text.startswith(self.closer, found.start()) and not self._in_text():
            buffer.position = found.start() + len(self.closer)
            return True
        self._keep(buffer, found)
        return None

    def _in_text(self) -> bool:
        r"""True if the output so far ends inside \text or the like, where maths may open again."""
        self.reopenings += 1
        recent = self.out.tail(400)
        if self.reopenings > _REOPENINGS or not _TEXT_GROUP.search(recent):
            return False
        groups: list[bool] = []
        for found in _BRACES.finditer(recent):
            if found[0] == "}":
                del groups[-1:]
            elif found[0] != r"\{" and found[0].endswith("{"):
                groups.append(found[0] != "{")
        return any(groups)

    def _on_line(self, buffer: TextBuffer, found: re.Match[str]) -> bool | None:
        """Handle a blank line, or the quote marks at the start of a line."""
        if ">" in found[0]:
            self.out.copy(without_quote_marks(buffer.cut(*found.span()), self.syntax.quotes))
            if not re.compile(r"[ \t]*\n").match(buffer.text, found.end()):
                return None
        else:
            self._keep(buffer, found)
        # A blank line. MathJax lets a display run over one, so only words after it show that the closer is missing.
        if not self.closer or (buffer.depth > 0 and self.call):
            return None
        following = _NEXT_LINE.match(buffer.text, found.end())
        line = following[1] if following else ""
        is_prose = _STRUCTURE.match(line) or _SENTENCE.search(without_groups(re.split(r"%|\$\$|\\\]", line)[0]))
        return False if self.closer in ("$", r"\)") or is_prose else None

    def _on_comment(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        """Move past a % comment, and record it."""
        start = found.start()
        newline = buffer.text.find("\n", start, start + limits.FORMULA_CHARACTERS)
        end = min(len(buffer.text), start + limits.FORMULA_CHARACTERS) if newline < 0 else newline
        closing = buffer.text.find(self.closer, start, end) if self.run_on and self.closer else -1
        if closing >= 0 and "betahat:" not in buffer.text[start : start + 12]:
            if buffer.text[start - 1 : start].isdigit():
                self.out.add_generated(r"\%", buffer.origins[start])
                return
            end = _end_of_run_on_comment(buffer.text, start + 1, closing)
        elif closing >= 0:
            end = closing
        self.comments.append(buffer.cut(start, end))
        buffer.position = end

    def _on_html_comment(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        """Move past an HTML comment, and record it."""
        self.source.skip_past(_END_OF_HTML_COMMENT)
        self.comments.append(buffer.cut(found.start(), buffer.position))

    def _on_escape(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        r"""Replace a Markdown or HTML escape, such as \_ or &lt;, by what it stands for."""
        token, (start, end) = found[0], found.span()
        if token in _ESCAPES:
            is_literal = token == r"\_" and _NAME_WITH_UNDERSCORE.search(buffer.text, max(0, start - 30), end + 2)
            plain = token if is_literal else _ESCAPES[token]
        else:  # \\{ is a brace if its partner is written so too, and else a new row that opens with a group
            plain = token[1:] if "\\\\}" in buffer.text[start : start + 300] else token
        self.out.add(plain.rjust(len(token)), buffer.origins[start:end])

    def _on_definition(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        r"""Carry out a definition, such as \newcommand."""
        DEFINING_COMMANDS[found[0][1:]](self.macros, self.source)

    def _on_conditional(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        r"""Follow a conditional, such as \iffalse."""
        if not self.conditionals.handle(found[0][1:], self.source):
            self._keep(buffer, found)

    def _on_macro(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        """Push the expansion of a macro call on the input."""
        name, origin = found[0][1:].replace(" ", ""), buffer.origins[found.start()]
        macro = self.macros.get(name) or Macro("")
        if self.call is None:
            self.call = _OpenCall(found[0], buffer, len(self.out), origin)
        if macro.final:
            self.out.add_generated(macro.body, origin)
            return
        try:
            expansion = self.macros.expand(macro, self.source, origin, buffer.depth)
        except RunawayError:
            self.ran_away = True
            return
        if expansion is None:
            self._keep(buffer, found)
        elif _AWAITS_ARGUMENT.search(self.out.tail(80)) and not re.fullmatch(r"\\?\w+", expansion.text):
            # The whole of what a macro stands for is the argument, as in \hat\bbeta.
            origins = [origin, *expansion.origins, origin]
            self.source.push(TextBuffer(f"{{{expansion.text}}}", origins, depth=expansion.depth))
        else:
            self.source.push(expansion)

    def _end_call(self) -> None:
        """Record the outermost macro call, now that it is fully expanded. If it ran away, its text becomes RUNAWAY."""
        if self.call:
            name, buffer, start, origin = self.call
            if self.ran_away:
                self.out.truncate(start)
                self.out.add_generated(RUNAWAY, origin)
                self.runaways.append((name, origin))
                self.macros.renew_allowance()
            self.calls.append(MacroCall(start, len(self.out), origin, buffer.origins[buffer.position - 1] + 1))
        self.call, self.ran_away = None, False

    def _formula(self) -> ScannedFormula:
        """Return the finished formula."""
        self._end_call()
        return ScannedFormula(self.out.build(), tuple(self.calls), self.comments, self.runaways)


def _end_of_run_on_comment(text: str, start: int, closing: int) -> int:
    """Return where a comment ended before its line break was lost.

    That is after words that run into a row, or else at the end of the row that was commented out.
    """
    if words := _WORDS.match(text, start, closing):
        return words.end()
    depth = 0
    for found in re.compile(r"\\begin\b|\\end\b|\\\\|\\cr\b|\\.|%").finditer(text, start, closing):
        depth += {r"\begin": 1, r"\end": -1}.get(found[0], 0)
        if depth < 0 or found[0] == "%":
            return found.start()
        if depth == 0 and found[0] in ("\\\\", r"\cr"):
            return found.end()
    return closing
