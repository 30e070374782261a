"""The parts of an expression that an edit can touch, and its author's way of writing what an edit may bring in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from itertools import permutations
from typing import NamedTuple

from derivations.latex import SyntaxNode
from derivations.latex.commands import FUNCTION_OF_WORD
from derivations.latex.tree import EMPTY, scripts

OPERANDS = ("letter", "word", "accent", "font", "script", "group", "frac", "root")
_TRANSPOSE = re.compile(r"'|\^\s*(\{\s*)?(?:\\(?:top|intercal|prime)\b|\\math[a-z]+\s*\{T\}|T)(?(1)\s*\})")
_SPACING = re.compile(r"[\s{}]|\\left|\\right")
_MAX_FACTOR = 120
_SHORT = 30


class WritingHabits(NamedTuple):
    """How an author writes factors, the sample size, the sum sign and so on, as LaTeX that an edit may insert."""

    factors: Sequence[str]
    numbers: Sequence[str]
    size: str
    summation: str
    indices: Sequence[str]
    transpose: str | None  # None where there are no matrices.
    sequences: Set[str]  # The letters that may take an index or a bar.
    has_tilde: bool


def _bodies(tree: SyntaxNode) -> Sequence[SyntaxNode]:
    """The parts of a node that are expressions in their own right."""
    if tree.kind in ("script", "accent", "font"):
        base, above = tree.children[0], scripts(tree)[2]
        is_exponential = base.is_("letter", "e") and above.kind in ("add", "product", "signed", "frac")
        exponent = [above] if is_exponential else []
        return [*(_bodies(base) if base.kind != "product" else base.children), *exponent]
    return () if tree.kind == "big" else tree.children[:1] if tree.kind in ("brace", "given") else tree.children


def terms_in(tree: SyntaxNode) -> Iterator[tuple[SyntaxNode, bool]]:
    """Yield (summand, is_unsigned) for each summand of a parsed formula, including those inside brackets and fractions.

    The summand comes without its + or −, and `is_unsigned` is True if it was written with neither. So a − b gives (a,
    True) and (b, False). An expression that is no sum counts as one summand.
    """
    if tree.kind in ("list", "given", "matrix", "empty"):
        for part in _bodies(tree):
            yield from terms_in(part)
        return
    for term in tree.parts("add"):
        body = term.children[0] if term.kind == "signed" else term
        yield body, body is term
        for factor in body.parts("product"):
            for inner in _bodies(factor):
                yield from terms_in(inner)


def letter_of(symbol: SyntaxNode) -> str:
    """Return the bare letter of a symbol, without its scripts, accents and fonts."""
    while symbol.kind in ("script", "accent", "font"):
        symbol = symbol.children[0]
    return symbol.text


def factors_of(term: SyntaxNode) -> list[SyntaxNode]:
    """Return the factors of a product, or the term alone if it is no product.

    A function such as E or Var and the bracket after it count as one factor, a node of the kind `applied`.
    """
    factors: list[SyntaxNode] = []
    for factor in term.parts("product"):
        if (
            factors
            and factors[-1].kind != "applied"
            and letter_of(factors[-1]) in FUNCTION_OF_WORD
            and scripts(factor)[0].kind == "group"
        ):
            factor = SyntaxNode("applied", "", (factors[-1], factor), factors.pop().start, factor.end)
        factors.append(factor)
    return factors


def operands_in(tree: SyntaxNode) -> list[SyntaxNode]:
    """Return each factor, at any depth, that stands for a value, such as a symbol or E[x], but not a bare E or ∂."""
    factors = [factor for term, _ in terms_in(tree) for factor in factors_of(term)]
    return [
        f for f in factors if f.kind == "applied" or (f.kind in OPERANDS and letter_of(f) not in ("E", r"\partial"))
    ]


def _from_inside(tex: str, tree: SyntaxNode) -> Iterator[str]:
    """Yield what comes out of a moment or a square: from Var(aZ), a² and Var(Z); from (y - bx)², b²."""
    for outer in operands_in(tree):
        operator, bracket = outer.children if outer.kind == "applied" else (EMPTY, outer)
        if operator is not EMPTY or scripts(bracket)[2].is_("number", "2"):
            for inner in operands_in(scripts(bracket)[0].children[0]) if scripts(bracket)[0].kind == "group" else ():
                text = tex[inner.start : inner.end]
                if scripts(inner)[2] is EMPTY and inner.kind != "applied":
                    yield rf"\left({text}\right)^2" if inner.kind == "frac" else f"{text}^2"
                    if operator is not EMPTY:
                        yield f"{tex[operator.start : operator.end]}({text})"


def find_habits(texts: Sequence[tuple[str, SyntaxNode]], known: Sequence[str], has_matrices: bool) -> WritingHabits:
    """Return how the author writes sums, transposes, indices and likely factors, so that a suggested edit can match.

    `texts` are the expressions around a step, each as LaTeX and its syntax tree. `known` has other symbols that have a
    meaning there.
    """
    parts = [(tex, part) for tex, tree in texts for part in tree.walk()]
    letters = {part.text for _, part in parts}
    scripted = [(tex, part) for tex, part in parts if part.kind == "script"]
    marks = (
        _TRANSPOSE.search(tex, part.children[0].end, part.end)
        for tex, part in scripted
        if part.children[2] is not EMPTY
    )
    transpose = next((mark[0] for mark in marks if mark), r"^\top" if has_matrices else None)
    indices = [cell.text for _, part in scripted for cell in part.children[1].walk() if cell.is_("letter", *"ijklt")]
    data = [part for _, part in parts if part.is_("accent", r"\bar") or scripts(part)[1].is_("letter", *"ijt")]

    x, y = "XY" if {"X", "Y"} & letters and not {"x", "y"} & letters else "xy"
    written = [tex[factor.start : factor.end] for tex, tree in texts for factor in operands_in(tree)]
    sums = [(tex, term) for tex, tree in texts for term, _ in terms_in(tree) if term.parts("product")[:1]]
    written += [f"({tex[term.start : term.end]})" for tex, term in sums if term.parts("product")[0].kind == "big"]
    written = [factor for factor in written if len(factor) < _MAX_FACTOR and r"\partial" not in factor]
    # What holds of x is often written of y too.
    short = [factor for factor in written if len(factor) < _SHORT]
    pairs = [(x, y), *permutations(sorted(letters & set("UVWXYZ"))[:2], 2)]
    mirrored = [re.sub(rf"(?<![A-Za-z]){a}(?![a-z])", b, factor) for a, b in pairs for factor in short]
    mirrored += [factor.replace(x + x, y + y) for factor in short]
    usual = [rf"\bar{{{x}}}", rf"\bar{{{x}}}^2", f"{x}_i", f"{y}_i", rf"({x}_i - \bar{{{x}}})"]
    usual = ["X", x, y, f"X{transpose}", "(I - H)"] if transpose else usual
    if r"\sigma" in letters and not letters.isdisjoint(("log", "ln", "exp")):
        usual.append(r"\frac{1}{2\sigma^2}")
    usual += [each for tex, tree in texts[:2] for each in _from_inside(tex, tree)]
    if transpose:  # Half of a product such as y'y may be all that is left of it.
        mirrored += [each.removesuffix(transpose) if each.endswith(transpose) else each + transpose for each in short]
    factors: dict[str, str] = {}
    for factor in (*written, *known, *mirrored, *usual):
        factors.setdefault(_SPACING.sub("", factor), factor)
    return WritingHabits(
        list(factors.values()),
        list(dict.fromkeys(["2", *[part.text for _, part in parts if part.is_("number", *"3456789")]]))[:3],
        "N" if "N" in letters and "n" not in letters else "n",
        next((tex[part.start : part.end] for tex, part in parts if part.is_("big", "sum")), r"\sum"),
        list(dict.fromkeys(indices or "i")),
        transpose,
        {*"xyXYeu", r"\varepsilon", *map(letter_of, data)},
        r"\tilde" in letters,
    )
