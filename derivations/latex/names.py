"""Gives a written symbol one standard name, wherever its author put the accents, fonts and scripts."""

from __future__ import annotations

import re
from typing import NamedTuple

from derivations.latex.commands import FUNCTION_OF_WORD
from derivations.latex.tree import BOLD_FONTS, EMPTY, SyntaxNode, joined
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.symbol import Symbol

_CLOSING = {"(": ")", "[": "]", r"\{": r"\}", "|": "|", r"\|": r"\|", "{": "}", "<": ">"}
_COMMAND_END = re.compile(r"\\[A-Za-z]+$")
# M^0 centres, and β^0 is the true value.
_MARKED_BY_ZERO = ("M", r"\beta", r"\theta")
_NAMED_OPERATORS = frozenset(name for name in FUNCTION_OF_WORD if len(name) > 1)
_LABEL_MARKS = ("*", r"\dagger", r"\circ", r"\perp")


class WrittenSymbol(NamedTuple):
    r"""One LaTeX symbol taken apart into its letter, accents, boldness, subscript (`below`) and superscripts.

    A superscript is one of the `labels` if it is part of the name, and otherwise one of the `powers`.
    \hat{\beta_1}^{*2} has the accent \hat, the letter \beta, the subscript 1, the label * and the power 2.
    """

    accents: tuple[str, ...]
    letter: str
    bold: bool = False
    below: SyntaxNode = EMPTY
    labels: tuple[SyntaxNode, ...] = ()
    powers: tuple[SyntaxNode, ...] = ()  # Exponents and transposes, innermost first.

    @property
    def stem(self) -> str:
        r"""The letter under its accents, with no scripts: \hat{\beta}."""
        stem = self.letter
        for accent in reversed(self.accents):
            stem = f"{accent}{{{stem}}}"
        return stem

    def name(self, subscript: str = "", superscript: str | None = None) -> Symbol:
        """Return the standard `Symbol` for this letter and its accents, with the given LaTeX subscript and superscript.

        The superscript defaults to the symbol's own labels, such as *. Powers are never included.
        """
        superscript = join_latex([spell(label) for label in self.labels]) if superscript is None else superscript
        return Symbol(self.letter, self.accents, subscript, superscript)


def join_latex(parts: list[str]) -> str:
    """Join pieces of LaTeX, with a space only where a command would run into a letter."""
    text = ""
    for part in parts:
        text += " " + part if part[:1].isalpha() and _COMMAND_END.search(text) else part
    return text


def spell(node: SyntaxNode) -> str:
    """Return a syntax tree as a plain LaTeX string with no fonts or spaces, so that equal labels compare equal."""
    children = [spell(kid) for kid in node.children]
    match node.kind:
        case "accent":
            return f"{node.text}{{{children[0]}}}"
        case "script":
            return children[0] + "".join(
                f"{sign}{{{kid}}}" for sign, kid in zip("_^", children[1:], strict=True) if kid
            )
        case "group":
            return children[0] if node.text == "{" else node.text + children[0] + _CLOSING[node.text]
        case "signed":
            return node.text + children[0]
        case "list" | "given":
            return {"list": ",", "given": "|"}[node.kind].join(children)
        case "frac":
            pairs = zip(node.children, children, strict=True)
            return "/".join(f"({text})" if kid.kind == "add" else text for kid, text in pairs)
        case "root":
            return r"\sqrt" + (f"[{children[1]}]" if children[1] else "") + f"{{{children[0]}}}"
    return join_latex(children) if children else node.text


def _is_label(part: SyntaxNode, vocabulary: Vocabulary) -> bool:
    """True if this part of a superscript belongs to the name, as *, (1) and OLS do."""
    if part.kind == "mark":
        return part.text in _LABEL_MARKS or (part.text == "'" and not vocabulary.matrices)
    if part.is_("group", "("):  # x^{(1)}, \hat{y}^{(-i)}
        body = part.children[0].children[0] if part.children[0].kind == "signed" else part.children[0]
        return body.kind in ("letter", "word") or (body.kind == "number" and part.children[0] is body)
    return part.kind in ("word", "text") or (part.kind == "signed" and part.children[0] is EMPTY)


def _add_superscript(inner: WrittenSymbol, above: SyntaxNode, vocabulary: Vocabulary) -> WrittenSymbol:
    """Return the symbol with this superscript sorted into labels, which are part of the name, and a power."""
    parts = above.parts("product")
    if inner.powers or (inner.letter == "e" and inner.below is EMPTY and above.kind != "mark" and not inner.accents):
        count = 0
    elif all(part.kind == "letter" for part in parts) and (
        (len(parts) > 1 and all(len(part.text) == 1 for part in parts))
        or inner.name(spell(inner.below), spell(above)) in vocabulary.names
        or inner.name("#", spell(above)) in vocabulary.sequences
    ):
        count = len(parts)
    elif (above.is_("number", "0") and inner.letter in _MARKED_BY_ZERO) or (
        above.is_("mark", "'") and inner.name(spell(inner.below), "'") in vocabulary.names
    ):
        count = 1
    else:
        count = next((at for at, part in enumerate(parts) if not _is_label(part, vocabulary)), len(parts))
    power = (joined("product", parts[count:]),) if parts[count:] else ()
    return inner._replace(labels=inner.labels + parts[:count], powers=inner.powers + power)


def count_primes(symbol: WrittenSymbol) -> int:
    """Return the number of primes on the symbol, or 0 if anything else stands in its superscript."""
    marks = [part for each in (*symbol.labels, *symbol.powers) for part in each.parts("product")]
    return len(marks) if all(mark.is_("mark", "'") for mark in marks) else 0


def _interaction(node: SyntaxNode, vocabulary: Vocabulary) -> WrittenSymbol | None:
    r"""Return the one symbol (\tau\beta) if the node is that bracket with a subscript, in a text about a layout."""
    if vocabulary.layout is None or node.kind != "script" or node.children[1] is EMPTY:
        return None
    name = spell(node.children[0]) if node.children[0].kind == "group" else ""
    return WrittenSymbol((), name) if name in vocabulary.layout.subscripts else None


def as_symbol(node: SyntaxNode, vocabulary: Vocabulary) -> WrittenSymbol | None:
    r"""Split a node such as \hat{\beta}_1^2 into its letter, accents and scripts; None if it is not one symbol."""
    kind = node.kind
    if kind == "letter" or kind == "word":
        return WrittenSymbol((), node.text)
    if kind not in ("script", "accent", "font") and not node.is_("group", "{"):
        return None
    inner = as_symbol(node.children[0], vocabulary) or _interaction(node, vocabulary)
    if inner is None or kind == "group":
        return inner
    if kind == "accent":
        # The hat of σ² is taken as the square of σ's, but the mean of x² is not the square of x's.
        squared = node.text != r"\bar" and all(power.kind == "number" for power in inner.powers)
        return inner._replace(accents=(node.text, *inner.accents)) if squared or not inner.powers else None
    if kind == "font":
        kept = node.text in (r"\mathbb", r"\mathcal") or (node.text == r"\mathbf" and inner.letter in vocabulary.bold)
        kept = kept and inner.letter not in _NAMED_OPERATORS and not inner.letter.startswith(node.text)
        letter = f"{node.text}{{{inner.letter}}}" if kept else inner.letter
        return inner._replace(letter=letter, bold=inner.bold or node.text in BOLD_FONTS)
    _, below, above = node.children
    if below is not EMPTY:
        if inner.below is not EMPTY:  # \hat{\beta_1}_{OLS}
            below = joined("list", [inner.below, below])
        inner = inner._replace(below=below)
    return inner if above is EMPTY else _add_superscript(inner, above, vocabulary)
