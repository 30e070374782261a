"""Follows TeX's conditionals. A branch that is certainly not typeset is skipped, and any other is read."""

from __future__ import annotations

import re

from derivations.notes.sources.buffers import InputStack
from derivations.notes.sources.macros import Macros

# Those that take their branches in braces, as \ifthenelse does, have no \fi.
_OPENER = r"\\if(?!f(?![a-zA-Z@]))[a-zA-Z@]*+(?!\s*\{)"
_TOKEN = re.compile(r"\\newif\s*\\[a-zA-Z@]+|\\[a-zA-Z@]+|\\.|%.*")
_IS_OPENER = re.compile(_OPENER)
_SETTER = re.compile(r"(.+)(true|false)")


class Conditionals:
    r"""Tracks the TeX \if...\else...\fi blocks that are open, so that branches which are not typeset can be skipped.

    Only \iftrue, \iffalse and the switches of \newif have a known value. Both branches of any other are read.
    """

    def __init__(self, macros: Macros) -> None:
        self.macros = macros
        self.open: list[bool] = []  # For each open conditional, whether its value is known.
        self.unknown = 0  # How many of them have an unknown value.

    def handles(self, name: str) -> bool:
        r"""True if the TeX command `name`, given without its backslash, should be passed to `handle`.

        That is \else, \fi, a setter such as \drafttrue for a switch made by \newif, and any command that starts with
        \if and is not an ordinary macro.
        """
        if name.startswith("if"):
            return self.macros.is_switch(name) or not self.macros.get(name)
        return name in ("else", "fi") or self._switch_set_by(name) is not None

    def handle(self, name: str, source: InputStack, is_certain: bool = True) -> bool:
        r"""Carry out the \if..., \else, \fi or switch setter (\drafttrue) called `name`, just read from `source`.

        A branch known to be false is skipped in `source`. Return True if the command was dealt with, and False if it
        should stay in the text, as a conditional of unknown value does. Pass `is_certain=False` where TeX might never
        run the command: a switch that is set there has no known value afterwards.
        """
        if setting := self._switch_set_by(name):
            self.macros.set_switch(setting[0], setting[1] if is_certain and not self.unknown else None)
            return True
        if name in ("else", "fi"):
            is_known = bool(self.open) and self.open[-1]
            if self.open and (name == "fi" or (is_known and self._skip_branch(source, (r"\fi",)))):
                was_known = self.open.pop()
                if not was_known:
                    self.unknown -= 1
            return is_known
        value, buffer = self.macros.switch_value(name), source.top
        if value is False:
            ending = self._skip_branch(source, (r"\else", r"\fi"))
            if ending == r"\fi":
                return True
            value = True if ending else None
        if value or self._opens("\\" + name, buffer.text[buffer.position : buffer.position + 20]):
            self.open.append(bool(value))
            if not value:
                self.unknown += 1
        return bool(value)

    def _switch_set_by(self, name: str) -> tuple[str, bool] | None:
        r"""Return the switch and the value for a command such as \draftfalse, and None for any other command."""
        found = _SETTER.fullmatch(name) if name.endswith(("true", "false")) else None
        return (f"if{found[1]}", found[2] == "true") if found and self.macros.is_switch(f"if{found[1]}") else None

    def _opens(self, command: str, following: str) -> bool:
        r"""True if this command, given the text after it, opens a conditional that \fi closes."""
        return command.startswith(r"\if") and (
            self.macros.is_switch(command[1:]) or _IS_OPENER.match(f"{command} {following}") is not None
        )

    def _skip_branch(self, source: InputStack, endings: tuple[str, ...]) -> str:
        """Move past the first of `endings` that belongs to the innermost conditional. Return it, or "" if none does."""
        buffer, depth = source.top, 0
        may_end = buffer.text.find(r"\fi", buffer.position) >= 0
        for found in _TOKEN.finditer(buffer.text, buffer.position) if may_end else ():
            if depth == 0 and found[0] in endings:
                buffer.position = found.end()
                return found[0]
            if found[0] == r"\fi":
                depth -= 1
            elif self._opens(found[0], buffer.text[found.end() : found.end() + 20]):
                depth += 1
        source.unclosed += 1
        return ""
