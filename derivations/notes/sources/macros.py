"""The author's macros: which are in force, and what a call of one expands to."""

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
# A body that is a TeX program cannot be expanded. Its name is kept, since a name like \widebar may be known.
_PROGRAM = re.compile(r"\\[a-zA-Z]*@|\\(?:if(?!f\b)|If|csname|expandafter|mathpalette|mathchoice|ooalign|setbox)")
# What gives a document its structure keeps its usual meaning, however it is restyled.
RESERVED_NAMES = frozenset(
    {"begin", "end", "item", "input", "include", "label", "section", "subsection", "left", "right"}
)
_COST_OF_A_CALL = 20


class RunawayError(Exception):
    """Raised if a macro's expansion does not end, or is too long."""


@dataclass(frozen=True)
class Macro:
    r"""The definition of one LaTeX macro: its `body`, with #1, #2 and so on for its arguments, and how it is called.

    `signature` has a letter for each thing that a call takes. `m` is a mandatory argument. `o` is an optional one,
    whose default is in `defaults`. `s` is an optional star or [size], which is skipped. For a macro like \def\f(#1,#2),
    `delimiters` has the text before the first argument and after each. If `final`, the body is a command of TeX's own,
    saved by \let, and is not expanded again.
    """

    body: str
    signature: str = ""
    defaults: tuple[str, ...] = ()
    final: bool = False
    # For \def\f(#1,#2){...}: what comes before the first argument, and after each.
    delimiters: tuple[str, ...] = ()


_BUILT_IN = {"ensuremath": Macro("#1", "m"), "xspace": Macro(""), "resizebox": Macro("#3", "mmm")}
# Scientific Word's, from its tcilatex.tex: an operator's name, and large operators in text or display style.
_BUILT_IN |= dict.fromkeys(["limfunc", "func"], Macro(r"\operatorname{#1}", "m"))
_BUILT_IN |= {style + name: Macro("\\" + name) for style in "td" for name in ("sum", "prod", "int", "bigcup", "bigcap")}
# From the physics, commath and derivative packages. Authors' own style files often define the first two alike.
_BUILT_IN |= {
    "abs": Macro(r"\left| #1 \right|", "sm"),
    # It takes no size, since \norm[0, 1] is some authors' normal law, and has no argument after the bracket.
    "norm": Macro(r"\left\| #1 \right\|", "m"),
    "pqty": Macro(r"\left( #1 \right)", "sm"),
    "bqty": Macro(r"\left[ #1 \right]", "sm"),
    "vb": Macro(r"\mathbf{#1}", "sm"),
    "odif": Macro(r"\, d #1", "m"),
}
# As in TeX, a switch is a command that has been \let to a conditional.
_SWITCHES = {
    True: Macro(r"\iftrue", final=True),
    False: Macro(r"\iffalse", final=True),
    None: Macro(r"\if", final=True),
}
_SWITCH_VALUES = {macro: value for value, macro in _SWITCHES.items()}


class Macros:
    """The table of the LaTeX macros that are defined at the current point of a document, by name without backslash.

    It defines and expands macros, and undoes a definition at the end of its TeX group. `from_neighbours` is a function
    that returns the macros of the files nearby, which are used for names that the document does not define.

    Some keys are special. An environment's two halves are `begin{name}` and `end{name}`. `name{thm}` is the printed
    name of a kind of theorem. `verbatim{code}` is set if that environment holds code. `column{C}` is a type of column
    in tables.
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
        # The characters that macros have produced in the document, and those that they may still produce here.
        self.spent = 0
        self.allowance = limits.FORMULA_EXPANSION

    def get(self, name: str) -> Macro | None:
        """Return the macro of this name: the document's own, a neighbouring file's or a built-in one.

        None if unknown.
        """
        if name in self.own:
            return self.own[name]
        return (self.from_neighbours().get(name) if self.uses_neighbours else None) or _BUILT_IN.get(name)

    def assign(self, name: str, macro: Macro | None) -> None:
        """Bind a macro name to a definition until the innermost TeX group ends. With None, the name is not expanded.

        If `is_global` is set, the binding outlasts the open groups, and the flag is cleared.
        """
        if self.is_global:
            for group in self._groups[: limits.GROUP_DEPTH]:
                group.pop(name, None)
        elif self._groups:
            self._groups[-1].setdefault(name, [self.own[name]] if name in self.own else [])
        self.own[name], self.is_global = macro, False

    def begin_group(self) -> None:
        """Open a TeX group. Later definitions last until the matching `end_group`."""
        self._groups.append({})

    def end_group(self, keep: bool = False) -> None:
        """Close the innermost group, and undo its definitions unless `keep` is true."""
        group = self._groups.pop() if self._groups else {}
        if keep:
            return
        for name, before in group.items():
            if before:
                self.own[name] = before[0]
            else:
                del self.own[name]

    def is_switch(self, name: str) -> bool:
        r"""True if the name is \iftrue, \iffalse or a conditional made by \newif."""
        return name in ("iftrue", "iffalse") or self.get(name) in _SWITCH_VALUES

    def switch_value(self, name: str) -> bool | None:
        """Return the value of a conditional such as `ifdraft`, or None if it is not known."""
        macro = self.get(name) or Macro("\\" + name, final=True)
        return None if name in self._unknown_switches else _SWITCH_VALUES.get(macro)

    def set_switch(self, name: str, value: bool | None) -> None:
        """Set a conditional such as `ifdraft`. None means that its value is not known."""
        self.assign(name, _SWITCHES[value])

    def define(
        self,
        name: str,
        body: str,
        signature: str = "",
        defaults: tuple[str, ...] = (),
        delimiters: tuple[str, ...] = (),
    ) -> None:
        r"""Define the macro `name`, written without its backslash, from its LaTeX body. A reserved name is ignored.

        `signature`, `defaults` and `delimiters` describe its arguments, as in `Macro`. If the body is a TeX program,
        such as one with \if or \csname, the name loses any definition, and its calls stay as they are written.
        """
        if name and name not in RESERVED_NAMES:
            body = _INVISIBLE.sub(" ", body)
            self._unknown_switches.update(f"if{stem}" for stem in re.findall(r"\\([a-zA-Z@]+)(?:true|false)\b", body))
            self.assign(
                name, None if _PROGRAM.search(body) else Macro(body, signature, defaults, delimiters=delimiters)
            )

    def renew_allowance(self) -> None:
        """Reset the number of characters that macro expansion may still produce, as at the start of each formula."""
        self.allowance = limits.FORMULA_EXPANSION

    def expand(self, macro: Macro, source: InputStack, origin: int, depth: int) -> TextBuffer | None:
        """Consume the arguments of a call of `macro` from `source`, and return its body with them put in.

        Return None if an argument is missing. `origin` is the call's offset in the file, and `depth` how many
        expansions it is nested in. Raises RunawayError if expansion goes too deep or produces too much text.
        """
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
    """Take the arguments that the macro's signature asks for. Return None if one is missing."""
    arguments, defaults = [], iter(macro.defaults)
    for kind in macro.signature:
        if kind == "s":
            if not source.take(STAR):
                source.option()
        elif kind == "o":
            default = next(defaults)
            arguments.append(source.option() or TextBuffer(default, [origin] * len(default)))
        elif argument := source.argument():
            arguments.append(argument)
        else:
            return None
    return arguments


def _take_delimited_arguments(macro: Macro, source: InputStack) -> list[TextBuffer] | None:
    r"""Take the arguments of a macro like \def\f(#1,#2). Return None if a delimiter is missing."""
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
