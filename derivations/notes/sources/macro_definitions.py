r"""Carries out the commands that define macros, such as \newcommand, \def and \let.

DEFINING_COMMANDS maps each to a function that takes the command's arguments from the input and updates the macros.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from derivations.notes.sources.buffers import BufferBuilder, InputStack, generated_text
from derivations.notes.sources.macros import RESERVED_NAMES, STAR, Macro, Macros, RunawayError

_DEF = re.compile(r"\s*\\([a-zA-Z@]+|.)\s*([^{}\n]{0,80})(?=\{)")
_LET = re.compile(r"\s*\\([a-zA-Z@]+)\s*=?\s*(\\[a-zA-Z@]+|\\?\S)")
_ASSIGNMENT = re.compile(r"\s*\\(?:long|[egx]?def|let|[a-zA-Z@]+(?:true|false))\b")
_SPECIFIER = re.compile(r"\s*\+?(?:(m)|O\{([^{}]*)\}|(\S))")
_COMMAND = re.compile(r"\\noexpand\s*(\\[a-zA-Z]+)|\\([a-zA-Z]+)|\\.")


def _read_name(source: InputStack) -> str:
    """Take the name that is being defined, and return it without its backslash."""
    source.take(STAR)
    return source.argument_text().removeprefix("\\")


def _read_signature(source: InputStack) -> tuple[str, tuple[str, ...]]:
    """Take LaTeX's [count][default], and return the signature and the defaults of a Macro."""
    count, default = source.option(), source.option()
    signature = "m" * int(count.text) if count and re.fullmatch(r"\s*[0-9]\s*", count.text) else ""
    return ("o" + signature[1:], (default.text,)) if default else (signature, ())


def _new_command(macros: Macros, source: InputStack) -> None:
    name, signature = _read_name(source), _read_signature(source)
    macros.define(name, source.argument_text(), *signature)


def _provide_command(macros: Macros, source: InputStack) -> None:
    name, signature, body = _read_name(source), _read_signature(source), source.argument_text()
    if name not in macros.own:
        macros.define(name, body, *signature)


def _document_command(macros: Macros, source: InputStack) -> None:
    r"""\NewDocumentCommand, if each of its arguments is `m` or `O{default}`."""
    name, specifiers, body = (
        _read_name(source),
        list(_SPECIFIER.finditer(source.argument_text())),
        source.argument_text(),
    )
    if not any(found[3] for found in specifiers):
        signature = "".join("m" if found[1] else "o" for found in specifiers)
        macros.define(name, body, signature, tuple(found[2] for found in specifiers if not found[1]))


def _def(macros: Macros, source: InputStack, is_global: bool = False, expands: bool = False) -> None:
    r"""\def, \gdef, \edef and \xdef."""
    if head := source.take(_DEF):
        delimiters = tuple(part.strip() for part in re.split(r"#\d", head[2]))
        signature, body = "m" * (len(delimiters) - 1), source.argument_text()
        macros.is_global |= is_global
        try:
            body = _expanded(body, macros) if expands else body
        except RunawayError:
            macros.assign(head[1], None)
        else:
            macros.define(head[1], body, signature, delimiters=delimiters if any(delimiters) else ())


def _expanded(body: str, macros: Macros) -> str:
    r"""Return the body with each macro replaced by its present meaning, as \edef does."""
    source, result = InputStack(generated_text(body, 0)), BufferBuilder()
    while (buffer := source.top).position < len(buffer.text):
        found = _COMMAND.search(buffer.text, buffer.position)
        result.copy(buffer, buffer.position, found.start() if found else None)
        buffer.position = found.end() if found else len(buffer.text)
        macro = macros.get(found[2]) if found and found[2] else None
        if macro and not macro.final and (expansion := macros.expand(macro, source, 0, buffer.depth)):
            source.push(expansion)
        elif found:
            result.add_generated(found[1] or found[0], 0)
    return result.build().text


def _global(macros: Macros, source: InputStack) -> None:
    r"""\global: the next definition outlasts its group."""
    buffer = source.top
    macros.is_global = _ASSIGNMENT.match(buffer.text, buffer.position) is not None


def _let(macros: Macros, source: InputStack) -> None:
    if (found := source.take(_LET)) and found[1] not in RESERVED_NAMES:
        name, other = found.groups()
        is_opaque = other in (r"\relax", r"\undefined") or "@" in other
        macros.assign(name, None if is_opaque else macros.get(other[1:]) or Macro(other, final=True))


def _new_if(macros: Macros, source: InputStack) -> None:
    macros.set_switch(_read_name(source), False)


def _column_type(macros: Macros, source: InputStack) -> None:
    name, _ = source.argument_text(), source.option()
    macros.define(f"column{{{name}}}", source.argument_text())


def _operator(macros: Macros, source: InputStack) -> None:
    r"""\DeclareMathOperator."""
    name = _read_name(source)
    macros.define(name, rf"\operatorname{{{source.argument_text()}}}")


def _paired(macros: Macros, source: InputStack) -> None:
    r"""\DeclarePairedDelimiter."""
    name, left, right = _read_name(source), source.argument_text(), source.argument_text()
    macros.define(name, rf"\left{left} #1 \right{right}", "sm")


def _paired_with_body(macros: Macros, source: InputStack) -> None:
    r"""\DeclarePairedDelimiterX."""
    name, (signature, _), left, right = (
        _read_name(source),
        _read_signature(source),
        source.argument_text(),
        source.argument_text(),
    )
    body = source.argument_text().replace(r"\delimsize", "")
    macros.define(name, rf"\left{left} {body} \right{right}", "s" + signature.replace("o", "m"))


def _paired_with_prefix(macros: Macros, source: InputStack) -> None:
    r"""\DeclarePairedDelimiterXPP."""
    name, (signature, _) = _read_name(source), _read_signature(source)
    before, left, right, after, body = (source.argument_text().replace(r"\delimsize", "") for _ in range(5))
    macros.define(name, rf"{before}\left{left} {body} \right{right}{after}", "s" + signature.replace("o", "m"))


def _environment(macros: Macros, source: InputStack) -> None:
    r"""\newenvironment. If either half cannot be expanded, neither is."""
    name, signature, opening, closing = (
        _read_name(source),
        _read_signature(source),
        source.argument_text(),
        source.argument_text(),
    )
    macros.define(f"begin{{{name}}}", opening, *signature)
    macros.define(f"end{{{name}}}", closing)
    if not (macros.get(f"begin{{{name}}}") and macros.get(f"end{{{name}}}")):
        macros.assign(f"begin{{{name}}}", None)
        macros.assign(f"end{{{name}}}", None)


def _theorem(macros: Macros, source: InputStack) -> None:
    r"""\newtheorem: record the first word of the printed name."""
    name, _, printed = _read_name(source), source.option(), source.argument_text()
    source.option()
    if word := re.search(r"(?<![\\\w])[^\W\d]+", re.sub(r"\\['`^\"~]|[{}]", "", printed)):
        macros.define(f"name{{{name}}}", word[0].lower())


def _verbatim_environment(macros: Macros, source: InputStack) -> None:
    """Record that an environment holds code or comments."""
    source.option()
    macros.define(f"verbatim{{{source.argument_text()}}}", "")


DEFINING_COMMANDS: dict[str, Callable[[Macros, InputStack], None]] = {
    **dict.fromkeys(["newcommand", "renewcommand", "DeclareRobustCommand", "newrobustcmd"], _new_command),
    **dict.fromkeys(["NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"], _document_command),
    **dict.fromkeys(["newenvironment", "renewenvironment"], _environment),
    **dict.fromkeys(
        ["lstnewenvironment", "DefineVerbatimEnvironment", "newtcblisting", "excludecomment"], _verbatim_environment
    ),
    "providecommand": _provide_command,
    "def": _def,
    "gdef": partial(_def, is_global=True),
    "edef": partial(_def, expands=True),
    "xdef": partial(_def, is_global=True, expands=True),
    "global": _global,
    "let": _let,
    "newif": _new_if,
    "newcolumntype": _column_type,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _paired,
    "DeclarePairedDelimiterX": _paired_with_body,
    "DeclarePairedDelimiterXPP": _paired_with_prefix,
    "newtheorem": _theorem,
}
