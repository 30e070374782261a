"""The small edits that could undo a slip, as changes to the author's own text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from derivations.latex import Node
from derivations.latex.tree import EMPTY, scripts

_TRANSPOSE = re.compile(
    r"'|\^\s*(?:\{\s*)?(?:\\(?:top|intercal|prime)\b|(?:\\math[a-z]+\s*\{T\}|T))(?:(?<=[a-zT}])\s*\})?"
)
_OPERANDS = ("letter", "word", "accent", "font", "script", "group", "frac", "root")


class Edit(NamedTuple):
    """`size` ranks it: 1 for one token, up to 3 for a whole factor that is brought in."""

    size: int
    start: int
    end: int
    new: str
    message: str


class Habits(NamedTuple):
    """How this author writes what an edit may bring in."""

    factors: Sequence[str]
    size: str
    summation: str
    indices: Sequence[str]
    transpose: str | None
    sequences: Set[str]  # The letters that may take an index or a bar.
    accents: Sequence[str]


def _factors(tree: Node) -> Iterator[Node]:
    """Each thing that is multiplied, added or divided, at any depth but in a name's scripts."""
    if tree.kind in _OPERANDS or tree.kind in ("number", "big"):
        yield tree
    for part in _bodies(tree):
        yield from _factors(part)


def _bodies(tree: Node) -> Sequence[Node]:
    """The parts of a node that are expressions in their own right."""
    if tree.kind in ("script", "accent", "font"):
        base = tree.kids[0]
        return _bodies(base) if base.kind != "product" else base.kids
    return () if tree.kind == "big" else tree.kids[:1] if tree.kind in ("brace", "given") else tree.kids


def _products(tree: Node) -> Iterator[tuple[Node, bool]]:
    """Each term, and whether it is the first of its sum and has no sign."""
    if tree.kind not in ("list", "given", "matrix", "empty"):
        for at, term in enumerate(tree.parts("add")):
            body = term.kids[0] if term.kind == "signed" else term
            yield body, at == 0 and body is term
            for factor in body.parts("product"):
                for inner in _bodies(factor):
                    yield from _products(inner)
    else:
        for part in _bodies(tree):
            yield from _products(part)


def _letter(symbol: Node) -> str:
    while symbol.kind in ("script", "accent", "font"):
        symbol = symbol.kids[0]
    return symbol.text


def _is_operator(factor: Node) -> bool:
    base = scripts(factor)[0]
    base = base.kids[0] if base.kind == "font" else base
    return base.is_("letter", "E") or (base.kind == "word" and not re.search("S", base.text))


def habits(texts: Sequence[tuple[str, Node]]) -> Habits:
    factors, sums, indices, transposes, letters = [], [], ["i"], [], set()
    sequences = {*"xyXYeu", r"\varepsilon"}
    for tex, tree in texts:
        for factor in _factors(tree):
            written = tex[factor.start : factor.end]
            if factor.kind == "big":
                sums.append(written)
            elif (
                factor.kind != "number"
                and not _is_operator(factor)
                and len(written) < 80
                and r"\partial" not in written
            ):
                factors.append(written)
        for part in tree.walk():
            letters.add(part.text)
            if part.is_("accent", r"\bar") or scripts(part)[1].is_("letter", *"ijt"):
                sequences.add(_letter(part))
            indices += [cell.text for cell in scripts(part)[1].walk() if cell.is_("letter", "i", "j", "k", "l", "t")]
            above = scripts(part)[2]
            if (
                part.kind == "script"
                and (found := _TRANSPOSE.search(tex, part.kids[0].end, part.end))
                and above is not EMPTY
            ):
                transposes.append(found[0] if found[0].count("{") == found[0].count("}") else r"^\top")
    size = "N" if "N" in letters and "n" not in letters else "n"
    x, y = "XY" if {"X", "Y"} & letters else "xy"
    # What holds of x is often written of y too.
    mirrored = [re.sub(rf"(?<![A-Za-z]){x}", y, factor) for factor in factors if len(factor) < 25]
    usual = [x, y, f"{x}{transposes[0]}"] if transposes else [rf"\bar{{{x}}}", f"{x}_i", f"{y}_i"]
    unique = list(
        {re.sub(r"[\s{}]|\\left|\\right", "", each): each for each in [*usual, *mirrored, *factors]}.values()
    )[::-1]
    return Habits(
        unique,
        size,
        [*sums, r"\sum"][0],
        list(dict.fromkeys(indices)),
        transposes[0] if transposes else None,
        sequences,
        [r"\hat", r"\bar", *letters & {r"\tilde"}],
    )


class _Editor:
    def __init__(self, tex: str, habits: Habits) -> None:
        self.tex, self.habits = tex, habits

    def text(self, node: Node) -> str:
        return self.tex[node.start : node.end]

    def swap(self, size: int, node: Node, new: str, message: str = "") -> Edit:
        """An edit of a whole node. As the bare argument of a command or a script, the new text needs braces."""
        is_argument = re.search(
            r"(?:[_^]|\\[dt]?frac\s*(?:\w|\{[^{}]*\})?|\\sqrt)\s*$", self.tex[max(node.start - 40, 0) : node.start]
        )
        braced = f"{{{new}}}" if is_argument and len(new) > 1 else new
        return Edit(size, node.start, node.end, braced, message or f"{new} for {self.text(node)}")

    def signs(self, tree: Node) -> Iterator[Edit]:
        firsts = {part.kids[0] for part in tree.walk() if part.kind == "add"}
        later = {kid for part in tree.walk() if part.kind == "add" for kid in part.kids} - firsts
        for part in tree.walk():
            if part.is_("signed", "+", "-") and self.tex[part.start] in "+-−":
                term, sign = self.text(part.kids[0]), "+" if part.text == "-" else "-"
                if part in later or sign == "-":
                    yield Edit(1, part.start, part.start + 1, sign, f"{sign} for {part.text} before {term}")
                else:
                    yield Edit(1, part.start, part.start + 1, "", f"no minus before {term}")
        for first, unsigned in _products(tree):
            if unsigned:
                yield Edit(1, first.start, first.start, "-", f"a minus before {self.text(first)}")

    def numbers(self, tree: Node) -> Iterator[Edit]:
        """Exponents, coefficients and the numbers in subscripts and limits."""
        for part in tree.walk():
            if part.kind == "number" and part.text.isdigit() and len(part.text) < 3:
                value = int(part.text)
                for other in dict.fromkeys([value - 1, value + 1, 2 * value, value // 2]):
                    if other >= 0 and other != value:
                        yield self.swap(1 if abs(other - value) == 1 else 2, part, str(other))
            for cell in scripts(part)[1].parts("product") if part.kind == "script" else ():
                if cell.kind == "letter":
                    pool = self.habits.indices if cell.text in self.habits.indices else "xy" * (cell.text in "xy")
                    for letter in pool:
                        if letter != cell.text:
                            new = self.tex[part.start : cell.start] + letter + self.tex[cell.end : part.end]
                            yield Edit(1, cell.start, cell.end, letter, f"{new} for {self.text(part)}")

    def powers(self, factor: Node) -> Iterator[Edit]:
        base, below, above = scripts(factor)
        written, transpose = self.text(factor), self.habits.transpose
        if above is EMPTY:
            whole = written if base.kind not in ("frac", "root") else rf"\left({written}\right)"
            for power in ["^2", *([transpose, "^{-1}"] if transpose else [])]:
                yield self.swap(1, factor, whole + power)
            yield self.swap(2, factor, whole + "^{-1}" if base.kind == "group" else rf"\sqrt{{{written}}}")
            return
        bare = self.text(base) + (f"_{self.braced(below)}" if below is not EMPTY else "")
        yield self.swap(1, factor, bare)
        if transpose:
            yield from (self.swap(2, factor, bare + power) for power in (transpose, "^{-1}"))
            yield from (self.swap(2, factor, f"({written}){power}") for power in (transpose, "^{-1}"))
        elif above.kind != "number":
            yield self.swap(2, factor, f"({written})^2")

    def braced(self, script: Node) -> str:
        text = self.text(script)
        return text if len(text) == 1 else f"{{{text}}}"

    def accents(self, factor: Node) -> Iterator[Edit]:
        base, below, above = scripts(factor)
        written = self.text(factor)
        before, after = self.tex[factor.start : base.start], self.tex[base.end : factor.end]
        power = "" if above is EMPTY else "'" if above.text == "'" else f"^{self.braced(above)}"
        letter = _letter(base)
        is_sequence, is_estimated = letter in self.habits.sequences, letter in "yYeub" or letter.startswith("\\")
        accents = [
            each
            for each in self.habits.accents
            if (is_estimated if each == r"\hat" else is_sequence or is_estimated * (each != r"\bar"))
        ]
        if base.kind == "font" and base.kids[0].kind == "accent":
            base = base.kids[0]
            before, after = self.tex[factor.start : base.start], self.tex[base.end : factor.end]
        if base.kind == "accent":
            bare = self.text(base.kids[0])
            yield self.swap(1, factor, before + bare + after)
            if base.text == r"\bar" and below is EMPTY:
                for index in self.habits.indices:
                    yield self.swap(1, factor, f"{bare}_{index}{power}")
                    if is_estimated:
                        yield self.swap(2, factor, rf"\hat{{{bare}}}_{index}{power}")
            yield from (
                self.swap(2, factor, f"{before}{other}{{{bare}}}{after}") for other in accents if other != base.text
            )
        elif base.kind in ("letter", "font"):
            bare = self.text(base)
            for accent in accents:
                yield self.swap(2 if accent == r"\tilde" else 1, factor, f"{before}{accent}{{{bare}}}{after}")
            if below is EMPTY and is_sequence:
                yield from (self.swap(1, factor, f"{bare}_{index}{power}") for index in self.habits.indices[:2])
        else:
            return
        if below.kind == "letter" and is_sequence:
            yield self.swap(1 if base.kind != "accent" else 2, factor, rf"\bar{{{bare}}}{power}")
        if written == self.habits.size:
            yield from (self.swap(1, factor, f"({written}-{less})") for less in (1, 2))

    def symbols(self, factor: Node) -> Iterator[Edit]:
        written, base = self.text(factor), scripts(factor)[0]
        if base.kind == "group":
            if re.fullmatch(r"[nN]\s*[-+]\s*\w", self.text(base.kids[0])):
                yield self.swap(1, base, self.text(base.kids[0])[0])
        elif base.kind == "root":
            yield self.swap(1, factor, f"({self.text(base.kids[0])})")
        elif base.kind == "frac":
            above, below = map(self.text, base.kids)
            yield self.swap(2, base, rf"\frac{{{below}}}{{{above}}}")
            yield self.swap(2, base, above if base.kids[0].kind != "add" else f"({above})")
        else:
            for other in self.habits.factors:
                if other != written and len(other) < 30 and not other.startswith(("(", "[", r"\left", r"\frac")):
                    yield self.swap(2, factor, other)
            letter = base.kids[0] if base.kind == "accent" else base
            if letter.is_("letter", *"xyXY"):
                other = letter.text.translate(str.maketrans("xyXY", "yxYX"))
                yield self.swap(
                    1, factor, self.tex[factor.start : letter.start] + other + self.tex[letter.end : factor.end]
                )

    def terms(self, tree: Node) -> Iterator[Edit]:
        """A factor, sum sign or term that is stray, or that was dropped."""
        habits = self.habits
        usual = ["2", habits.size, rf"\frac{{1}}{{{habits.size}}}", r"\frac{1}{2}", f"({habits.size}-1)", r"\sigma^2"]
        for term, _ in _products(tree):
            factors, written = term.parts("product"), self.text(term)
            for at, factor in enumerate(factors):
                stray = self.text(factor)
                if len(factors) > 1 and factor.kind != "mark":
                    start = factors[at - 1].start if at and factors[at - 1].kind == "mark" else factor.start
                    end = factors[1].end if not at and factors[1].is_("mark", r"\cdot", "*") else factor.end
                    yield Edit(1 if factor.kind in ("number", "big") else 2, start, end, "", f"no {stray} in {written}")
                if "_" in stray and factor.kind != "big" and not (at and factors[at - 1].kind == "big"):
                    yield Edit(
                        2, factor.start, factor.start, habits.summation + " ", f"{habits.summation} before {stray}"
                    )
                if factor.kind == "big" and at + 2 == len(factors) and scripts(factors[-1])[2].is_("number", "2"):
                    inside = self.tex[factor.start : term.end].rpartition("^")[0]
                    yield Edit(
                        2, factor.start, term.end, rf"\left({inside}\right)^2", f"the square of the whole {inside}"
                    )
                if habits.transpose and at and factors[at - 1].kind in _OPERANDS and factor.kind in _OPERANDS:
                    first = self.text(factors[at - 1])
                    yield Edit(
                        2, factors[at - 1].start, factor.end, f"{stray} {first}", f"{stray} {first} for {first} {stray}"
                    )
            yield from self.insertions(term, dict.fromkeys([*usual, *habits.factors]), len(usual))
        for part in tree.walk():
            for term in part.kids[1:] if part.kind == "add" else ():
                yield Edit(3 - (term.kids[0].kind == "number"), term.start, term.end, "", f"no {self.text(term)}")

    def insertions(self, term: Node, pool: dict[str, None], usual: int) -> Iterator[Edit]:
        factors, written = term.parts("product"), self.text(term)
        for rank, new in enumerate(pool):
            size, message = 2 if rank < usual else 3, f"a factor {new} in {written}"
            if term.is_("number", "1"):
                yield self.swap(2, term, new)
            elif rank < usual or len(factors) == 1:
                joint = r" \cdot " if factors[0].kind == "number" else " "
                yield self.swap(size, term, new + joint + written, message)
            if rank >= usual and not term.is_("number", "1"):
                # Order matters among matrices, and around a sum sign.
                inner = [f.start for f in factors if (self.habits.transpose or f.kind == "big") and len(factors) > 1]
                yield from (Edit(size, at, at, new + " ", message) for at in inner)
                if len(factors) > 1 or self.habits.transpose:
                    yield Edit(size, term.end, term.end, " " + new, message)
            if not self.habits.transpose and not new.startswith(r"\frac") and rank > 1 and len(new) < 30:
                yield self.swap(4, term, rf"\frac{{{written}}}{{{new}}}")


def edits(tex: str, tree: Node, habits: Habits) -> Iterator[Edit]:
    """Every small edit of one expression. Some may not parse, and some may be the same."""
    editor = _Editor(tex, habits)
    yield from editor.signs(tree)
    operands = [factor for factor in _factors(tree) if factor.kind in _OPERANDS and not _is_operator(factor)]
    for propose in (editor.powers, editor.accents):
        for factor in operands:
            yield from propose(factor)
    yield from editor.numbers(tree)
    yield from editor.terms(tree)
    for factor in operands:
        yield from editor.symbols(factor)
