"""The author's macros: how they are defined, and what a call stands for."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from derivations.notes.sources import limits
from derivations.notes.sources.buffers import BufferBuilder, InputStack, TextBuffer

STAR = re.compile(r"\s*(?:\*|<>)")
_PARAMETER = re.compile(r"#([1-9#])")
_INVISIBLE = re.compile(
    r"(?<!\\)%.*\n?[ \t]*|\\m?kern\s*-?[\d.]+\s*[a-z]{2}|\\(?:xspace|relax|protect|ignorespaces)(?![a-zA-Z])"
)
# A body that computes cannot be followed. Its name says more, as that of \widebar does.
_PROGRAM = re.compile(r"\\[a-zA-Z]*@|\\(?:if(?!f\b)|If|csname|expandafter|mathpalette|mathchoice|ooalign|setbox)")
# What gives a document its structure keeps its usual meaning, however it is restyled.
RESERVED_NAMES = frozenset(
    {"begin", "end", "item", "input", "include", "label", "section", "subsection", "left", "right"}
)
_COST_OF_A_CALL = 20


class RunawayError(Exception):
    """A macro's expansion does not end, or is too long."""


@dataclass(frozen=True)
class Macro:
    """`signature` has a letter for each thing that a call takes.

    `m` is an argument; `o` an optional one, with its value in `defaults`; `s` a star or size, which is passed over.
    A `final` body is a command of TeX's own, saved by \\let, and is not expanded again.
    """

    body: str
    signature: str = ""
    defaults: tuple[str, ...] = ()
    final: bool = False
    # For \def\f(#1,#2){...}: what comes before the first argument, and after each.
    delimiters: tuple[str, ...] = ()


_BUILT_IN = {"ensuremath": Macro("#1", "m"), "xspace": Macro("")}
# Scientific Word's, from its tcilatex.tex: an operator's name, and large operators in text or display style.
_BUILT_IN |= dict.fromkeys(["limfunc", "func"], Macro(r"\operatorname{#1}", "m"))
_BUILT_IN |= {style + name: Macro("\\" + name) for style in "td" for name in ("sum", "prod", "int", "bigcup", "bigcap")}
# As in TeX, a switch is a command that has been \let to a conditional.
_SWITCHES = {
    True: Macro(r"\iftrue", final=True),
    False: Macro(r"\iffalse", final=True),
    None: Macro(r"\if", final=True),
}
_SWITCH_VALUES = {macro: value for value, macro in _SWITCHES.items()}


class Macros:
    """The macros in force. An environment's two halves are `begin{name}` and `end{name}`.

    `name{thm}` is the printed name of a kind of theorem, and `verbatim{code}` is set if that environment holds code.
    `column{C}` is a type of column in tables.

    `from_neighbours` gives those of the files around, which serve where the document has none of that name.
    """

    def __init__(self, from_neighbours: Callable[[], Mapping[str, Macro]] = dict) -> None:
        self.own: dict[str, Macro | None] = {}
        self.from_neighbours = from_neighbours
        self.uses_neighbours = True
        # For each open group, what each name that it defines meant before: a list of one meaning, or of none.
        self._groups: list[dict[str, list[Macro | None]]] = []
        # Whether the next definition outlasts its group.
        self.is_global = False
        # Switches that a macro sets. Not every call is followed, so their values are never known.
        self._unknown_switches: set[str] = set()
        self.spent = 0
        self.allowance = limits.FORMULA_EXPANSION

    def get(self, name: str) -> Macro | None:
        if name in self.own:
            return self.own[name]
        return (self.from_neighbours().get(name) if self.uses_neighbours else None) or _BUILT_IN.get(name)

    def assign(self, name: str, macro: Macro | None) -> None:
        """Give a name its meaning until the innermost group ends. None leaves the name as it is written."""
        if self.is_global:
            for group in self._groups[: limits.GROUP_DEPTH]:
                group.pop(name, None)
        elif self._groups:
            self._groups[-1].setdefault(name, [self.own[name]] if name in self.own else [])
        self.own[name], self.is_global = macro, False

    def begin_group(self) -> None:
        self._groups.append({})

    def end_group(self, keep: bool = False) -> None:
        """Undo the innermost group's definitions, unless told to keep them."""
        group = self._groups.pop() if self._groups else {}
        for name, before in () if keep else group.items():
            if before:
                self.own[name] = before[0]
            else:
                del self.own[name]

    def is_switch(self, name: str) -> bool:
        return name in ("iftrue", "iffalse") or self.get(name) in _SWITCH_VALUES

    def switch_value(self, name: str) -> bool | None:
        """The value of a conditional such as `ifdraft`, if it is known."""
        macro = self.get(name) or Macro("\\" + name, final=True)
        return None if name in self._unknown_switches else _SWITCH_VALUES.get(macro)

    def set_switch(self, name: str, value: bool | None) -> None:
        self.assign(name, _SWITCHES[value])

    def define(
        self,
        name: str,
        body: str,
        signature: str = "",
        defaults: tuple[str, ...] = (),
        delimiters: tuple[str, ...] = (),
    ) -> None:
        if name and name not in RESERVED_NAMES:
            body = _INVISIBLE.sub(" ", body)
            self._unknown_switches.update(f"if{stem}" for stem in re.findall(r"\\([a-zA-Z@]+)(?:true|false)\b", body))
            self.assign(
                name, None if _PROGRAM.search(body) else Macro(body, signature, defaults, delimiters=delimiters)
            )

    def renew_allowance(self) -> None:
        self.allowance = limits.FORMULA_EXPANSION

    def expand(self, macro: Macro, source: InputStack, origin: int, depth: int) -> TextBuffer | None:
        """What a call stands for, with its arguments taken from the input; None if they are not there."""
        if depth >= limits.MACRO_DEPTH or self.allowance < 0 or self.spent > limits.DOCUMENT_EXPANSION:
            self.allowance = -1
            raise RunawayError
        saved = source.save()
        arguments = (
            _take_delimited_arguments(macro, source) if macro.delimiters else _take_arguments(macro, source, origin)
        )
        if arguments is None:
            source.restore(saved)
            return None
        result = BufferBuilder()
        for at, part in enumerate(_PARAMETER.split(macro.body)):
            if at % 2 == 0 or part == "#":
                result.add_generated(part, origin)
            elif int(part) <= len(arguments):
                result.copy(arguments[int(part) - 1])
            if len(result) > 2 * limits.FORMULA_EXPANSION:
                break
        self.allowance -= len(result) + _COST_OF_A_CALL
        self.spent += len(result) + _COST_OF_A_CALL
        if len(result) > 2 * limits.FORMULA_EXPANSION:
            raise RunawayError
        return result.build(depth + 1)


def _take_arguments(macro: Macro, source: InputStack, origin: int) -> list[TextBuffer] | None:
    arguments, defaults = [], iter(macro.defaults)
    for kind in macro.signature:
        if kind == "s":
            _ = source.take(STAR) or source.option()
        elif kind == "o":
            default = next(defaults)
            arguments.append(source.option() or TextBuffer(default, [origin] * len(default)))
        elif argument := source.argument():
            arguments.append(argument)
        else:
            return None
    return arguments


def _take_delimited_arguments(macro: Macro, source: InputStack) -> list[TextBuffer] | None:
    if not source.take(re.compile(r"\s*" + re.escape(macro.delimiters[0]))):
        return None
    arguments = []
    for delimiter in macro.delimiters[1:]:
        buffer = source.top
        if not delimiter:
            argument = source.argument()
        elif (end := buffer.text.find(delimiter, buffer.position, buffer.position + 1000)) >= 0:
            argument, buffer.position = buffer.cut(buffer.position, end), end + len(delimiter)
        else:
            argument = None
        if argument is None:
            return None
        arguments.append(argument)
    return arguments
