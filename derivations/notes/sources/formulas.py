"""ScanState one formula, from just after its opening to its closing: macros are expanded and comments dropped."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from derivations.notes.sources import limits
from derivations.notes.sources.buffers import BufferBuilder, InputStack, TextBuffer
from derivations.notes.sources.conditionals import Conditionals
from derivations.notes.sources.macro_definitions import DEFINING_COMMANDS
from derivations.notes.sources.macros import Macro, Macros, RunawayError
from derivations.notes.sources.places import MacroCall

# Stands for a macro that could not be expanded. No reader knows it, so that side alone is lost.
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
    """What a format does to the maths in it."""

    # Markdown's escapes apply, and a comment cannot hide the end of a formula.
    markdown: bool = False
    # How many block quotes the formula is in. Their marks start its lines.
    quotes: int = 0


@dataclass
class ScannedFormula:
    buffer: TextBuffer
    calls: tuple[MacroCall, ...]
    # Each comment, with its opener, and each macro that ran away.
    comments: list[TextBuffer]
    runaways: list[tuple[str, int]]


def without_groups(tex: str) -> str:
    """What stands outside braces, less commands."""
    for _ in range(3):
        tex = _GROUP_OR_COMMAND.sub("#", tex)
    return tex


def without_quote_marks(buffer: TextBuffer, quotes: int) -> TextBuffer:
    """With a space for each of the marks that so many block quotes put at the start of a line."""
    marks = re.compile(rf"\n(?:[ \t]*>){{0,{quotes}}}")
    return TextBuffer(
        marks.sub(lambda found: found[0].replace(">", " "), buffer.text), buffer.origins, depth=buffer.depth
    )


def read_formula(source: InputStack, macros: Macros, closer: str, syntax: FormulaSyntax) -> ScannedFormula | None:
    """None, with the input left as it was, if the closer does not come. With no closer, all the input is read."""
    saved = source.save()
    for run_on in (syntax.markdown, True):
        if formula := _FormulaReader(source, macros, closer, syntax, run_on).read():
            return formula
        source.restore(saved)
    return None


class _FormulaReader:
    """With `run_on`, a line that holds both a comment and the closer is taken to have lost its line breaks."""

    def __init__(self, source: InputStack, macros: Macros, closer: str, syntax: FormulaSyntax, run_on: bool) -> None:
        self.source, self.macros, self.closer, self.syntax, self.run_on = source, macros, closer, syntax, run_on
        self.opener = {r"\]": r"\[", r"\)": r"\("}.get(closer, closer.replace(r"\end", r"\begin"))
        self.out = BufferBuilder()
        self.conditionals = Conditionals(macros)
        self.calls: list[MacroCall] = []
        self.comments: list[TextBuffer] = []
        self.runaways: list[tuple[str, int]] = []
        self.nested = self.reopenings = 0
        # The outermost call that is being expanded: its name, buffer, and start in the output and in the source.
        self.call: tuple[str, TextBuffer, int, int] | None = None
        self.failed = False

    def read(self) -> ScannedFormula | None:
        self.macros.renew_allowance()
        tokens = _MARKDOWN if self.syntax.markdown else _TEX
        while len(self.out) <= limits.FORMULA_CHARACTERS and not self.source.has_too_many_unclosed:
            buffer = self.source.top
            if self.call and (buffer is self.call[1] or buffer.depth < self.call[1].depth):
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
        """What to do at a token, if anything. It answers True at the closer, and False once that cannot come."""
        if token[0] != "\\":
            return {"$": self._dollar, "%": self._comment, "\n": self._line, "<": self._html}.get(
                token[0], self._escape
            )
        name = token[1:].replace(" ", "")
        if "\\" + name in (self.opener, self.closer):
            return self._delimiter
        if name in DEFINING_COMMANDS:
            return self._define
        if self.conditionals.handles(name):
            return self._conditional
        if self.macros.get(name):
            return self._expand
        if self.syntax.markdown and (token in _ESCAPES or token in ("\\\\{", "\\\\}")):
            return self._escape
        return (lambda *_: False) if name in ("end{document}", "end{frame}") else None

    def _keep(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        self.out.copy(buffer, *found.span())

    def _delimiter(self, buffer: TextBuffer, found: re.Match[str]) -> bool | None:
        self.nested += -1 if found[0].replace(" ", "") == self.closer else 1
        if self.nested < 0:
            return True
        may_nest = self.closer.endswith("ed}") or self._in_text()  # as aligned and gathered do
        if self.nested > (_NESTING if may_nest else 0):
            return False
        self._keep(buffer, found)
        return None

    def _dollar(self, buffer: TextBuffer, found: re.Match[str]) -> bool | None:
        if self.closer in ("$", "$$") and buffer.text.startswith(self.closer, found.start()) and not self._in_text():
            buffer.position = found.start() + len(self.closer)
            return True
        self._keep(buffer, found)
        return None

    def _in_text(self) -> bool:
        """Whether this is inside \\text or the like, where maths may open again."""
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

    def _line(self, buffer: TextBuffer, found: re.Match[str]) -> bool | None:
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

    def _comment(self, buffer: TextBuffer, found: re.Match[str]) -> None:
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

    def _html(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        self.source.skip_past(_END_OF_HTML_COMMENT)
        self.comments.append(buffer.cut(found.start(), buffer.position))

    def _escape(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        token, (start, end) = found[0], found.span()
        if token in _ESCAPES:
            is_literal = token == r"\_" and _NAME_WITH_UNDERSCORE.search(buffer.text, max(0, start - 30), end + 2)
            plain = token if is_literal else _ESCAPES[token]
        else:  # \\{ is a brace if its partner is written so too, and else a new row that opens with a group
            plain = token[1:] if "\\\\}" in buffer.text[start : start + 300] else token
        self.out.add(plain.rjust(len(token)), buffer.origins[start:end])

    def _define(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        DEFINING_COMMANDS[found[0][1:]](self.macros, self.source)

    def _conditional(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        if not self.conditionals.handle(found[0][1:], self.source):
            self._keep(buffer, found)

    def _expand(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        name, origin = found[0][1:].replace(" ", ""), buffer.origins[found.start()]
        macro = self.macros.get(name) or Macro("")
        if self.call is None:
            self.call = found[0], buffer, len(self.out), origin
        if macro.final:
            self.out.add_generated(macro.body, origin)
            return
        try:
            expansion = self.macros.expand(macro, self.source, origin, buffer.depth)
        except RunawayError:
            self.failed = True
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
        if self.call:
            name, buffer, start, origin = self.call
            if self.failed:
                self.out.truncate(start)
                self.out.add_generated(RUNAWAY, origin)
                self.runaways.append((name, origin))
                self.macros.renew_allowance()
            self.calls.append(MacroCall(start, len(self.out), origin, buffer.origins[buffer.position - 1] + 1))
        self.call, self.failed = None, False

    def _formula(self) -> ScannedFormula:
        self._end_call()
        return ScannedFormula(self.out.build(), tuple(self.calls), self.comments, self.runaways)


def _end_of_run_on_comment(text: str, start: int, closing: int) -> int:
    """Where the line break was: after words that run into a row, or else with the row that was commented out."""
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
