"""The small edits that could undo a slip, as changes to the author's own text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from derivations.latex import SyntaxNode
from derivations.latex.tree import EMPTY, scripts
from derivations.notes.repair.event_edits import event_replacements
from derivations.notes.repair.habits import OPERANDS, WritingHabits, factors_of, letter_of, operands_in, terms_in


class EditSize(IntEnum):
    """An ordered scale of how much a suggested correction changes a formula.

    From the smallest, the levels are NONE, SIGN, MARK (an exponent, accent, index or transpose), NUMBER, FACTOR and
    OTHER. The larger the edit, the likelier it is to make a false step true by accident.
    """

    NONE = 0
    SIGN = 1
    MARK = 2  # An exponent, an accent, an index, a transpose or an inverse.
    NUMBER = 3  # A number that is wrong or was dropped; n for n - 1; a dropped 1/n.
    FACTOR = 4  # A factor or a sum sign that is stray or was dropped; a member for its mean.
    OTHER = 5  # Another symbol, a stray term, a dropped divisor, a root.


NONE, SIGN, MARK, NUMBER, FACTOR, OTHER = EditSize
_BEFORE_ARGUMENT = re.compile(r"(?:[_^]|\\[dt]?frac\s*(?:\w|\{[^{}]*\})?|\\sqrt)\s*$")
# The letters that count regressors.
_COUNTS = "kKp"
_SHORT = 30
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


class CandidateEdit(NamedTuple):
    """A possible correction of a formula, not yet tested: the LaTeX `new` replaces the characters `start:end`.

    `message` says the change in words, and `size` ranks how large it is.
    """

    size: EditSize
    start: int
    end: int
    new: str
    message: str


class _Editor:
    """Makes the possible edits of one expression. Each method that yields edits covers one kind of slip."""

    def __init__(self, tex: str, tree: SyntaxNode, habits: WritingHabits) -> None:
        self.tex, self.tree, self.habits = tex, tree, habits
        self.parts = list(tree.walk())
        # Where each part starts, by its kind and text.
        self._starts: dict[tuple[str, str], list[int]] = {}
        for part in self.parts:
            self._starts.setdefault((part.kind, self.text(part)), []).append(part.start)
        # Many edits start at one place.
        self._is_argument = cache(lambda start: bool(_BEFORE_ARGUMENT.search(tex[max(start - 40, 0) : start])))

    def text(self, node: SyntaxNode) -> str:
        return self.tex[node.start : node.end]

    def which(self, node: SyntaxNode) -> str:
        """Return the node's text and, if the expression has it more than once, which one it is."""
        alike = self._starts.get((node.kind, self.text(node)), [])
        at = alike.index(node.start) if len(alike) > 1 and node.start in alike else len(_ORDINALS)
        return f"the {_ORDINALS[at]} {self.text(node)}" if at < len(_ORDINALS) else self.text(node)

    def with_part(self, whole: SyntaxNode, part: SyntaxNode, new: str) -> str:
        """Return the text of `whole` with new text for one part of it."""
        return self.tex[whole.start : part.start] + new + self.tex[part.end : whole.end]

    def script(self, mark: str, script: SyntaxNode) -> str:
        text = self.text(script)
        return "" if script is EMPTY else text if text == "'" else mark + (text if len(text) == 1 else f"{{{text}}}")

    def swap(self, size: EditSize, node: SyntaxNode, new: str, message: str = "") -> CandidateEdit:
        """Return an edit that replaces a whole node.

        As the bare argument of a command or script, the new text gets braces.
        """
        is_argument = len(new) > 1 and self._is_argument(node.start)
        message = message or f"with {new} for {self.which(node)}"
        return CandidateEdit(size, node.start, node.end, f"{{{new}}}" if is_argument else new, message)

    def signs(self) -> Iterator[CandidateEdit]:
        """Yield edits that flip, drop or add one sign, or turn a whole side a - b into b - a."""
        later = {kid for part in self.parts if part.kind == "add" for kid in part.children[1:]}
        for part in self.parts:
            # An inverse without its minus would be a power of 1. Another edit strikes it out whole.
            is_inverse = part not in later and self.tex[part.start - 2 : part.end + 1] == "^{-1}"
            if part.is_("signed", "+", "-") and self.tex[part.start] in "+-−" and not is_inverse:
                term, sign = self.text(part.children[0]), "+" if part.text == "-" else "-"
                if part in later or sign == "-":
                    yield CandidateEdit(
                        SIGN, part.start, part.start + 1, sign, f"with {sign} {term} for {part.text} {term}"
                    )
                else:
                    yield CandidateEdit(SIGN, part.start, part.start + 1, "", f"without the minus before {term}")
        terms = self.tree.parts("add")
        if len(terms) == 2 and terms[0].kind != "signed" and terms[1].is_("signed", "-"):
            # This counts as larger than a sign, since authors differ on which way round a residual is.
            yield self.swap(NUMBER, self.tree, f"{self.text(terms[1].children[0])} - {self.text(terms[0])}")
        for first, unsigned in terms_in(self.tree):
            if unsigned:
                yield CandidateEdit(SIGN, first.start, first.start, "-", f"with a minus before {self.text(first)}")

    def numbers(self) -> Iterator[CandidateEdit]:
        """Yield edits of exponents, coefficients, and the numbers in subscripts and limits."""
        owners = {kid: part for part in self.parts if part.kind in ("script", "big") for kid in part.children[-2:]}
        # The 1 of n - 1 is told by its bracket.
        shown = {
            t.children[0]: part
            for part in self.parts
            if part.kind == "add" and len(part.children) == 2
            for t in part.children[1:]
        }
        never_one = {part.children[0] for part in self.parts if part.kind == "product" and part.children[1].text != "/"}
        # To the power 1 or 0 is no way to write anything: `powers` drops an exponent instead.
        never_one |= {part.children[2] for part in self.parts if part.kind == "script"}
        never_one |= {part.children[0] for part in never_one if part.kind == "signed"}
        for part in self.parts:
            if part.kind == "number" and part.text.isdigit() and len(part.text) < 3:
                value, owner = int(part.text), owners.get(part, part)
                is_a_pair = value > 10 and owner is not part and part is owner.children[-2]  # The 12 of A_{12}.
                others = [int(part.text[::-1])] if is_a_pair else [value - 1, value + 1, 2 * value, value // 2]
                for other in dict.fromkeys(others):
                    # A zero strikes a term out, unless it is a script or the whole side.
                    least = 2 if part in never_one else int(owner is part and part is not self.tree)
                    if other >= least and other != value:
                        whole = shown.get(part, owner) if len(self.text(shown.get(part, owner))) < _SHORT else owner
                        message = f"with {self.with_part(whole, part, str(other))} for {self.which(whole)}"
                        yield self.swap(NUMBER if owner is part else MARK, part, str(other), message)

    def subscripts(self, factor: SyntaxNode) -> Iterator[CandidateEdit]:
        """Yield edits that put another index in a subscript, or y for x."""
        indices = self.habits.indices
        for cell in scripts(factor)[1].parts("product"):
            for letter in indices if cell.text in indices else "xy" if cell.is_("letter", "x", "y") else ():
                if letter != cell.text:
                    yield self.swap(MARK, factor, self.with_part(factor, cell, letter))

    def powers(self, factor: SyntaxNode) -> Iterator[CandidateEdit]:
        """Yield edits that add, drop or change a square, an inverse or a transpose."""
        if factor.kind == "applied":
            operator, factor = factor.children
            name, below, above = scripts(operator)
            if above is not EMPTY:
                yield self.swap(MARK, operator, self.text(name) + self.script("_", below))
        base, below, above = scripts(factor)
        written, transpose = self.text(factor), self.habits.transpose
        of_matrices = [transpose, "^{-1}"] if transpose else []
        if above is EMPTY:
            whole = written if base.kind not in ("frac", "root") else rf"\left({written}\right)"
            inverse = ["^{-1}"] if base.kind == "group" or f"{written}^{{-1}}" in self.tex else []
            for power in ["^2", *(of_matrices or inverse)]:
                yield self.swap(MARK, factor, whole + power)
            return
        bare = self.text(base) + self.script("_", below)
        yield from (self.swap(MARK, factor, bare + power) for power in ["", *of_matrices])
        if above.kind != "number":
            yield from (self.swap(MARK, factor, f"({written}){power}") for power in of_matrices or ["^2"])

    def accents(self, factor: SyntaxNode) -> Iterator[CandidateEdit]:
        """Yield edits that add, drop or change a hat, bar or tilde, and that swap a member and its mean."""
        base, below, above = scripts(factor)
        base = base.children[0] if base.kind == "font" and base.children[0].kind == "accent" else base
        if base.kind not in ("accent", "letter", "font"):
            return
        habits, letter, power = self.habits, letter_of(base), self.script("^", above)
        is_data, is_estimated = letter in habits.sequences, letter in "yYeub" or letter.startswith("\\")
        possible = {r"\hat": is_estimated, r"\bar": is_data, r"\tilde": habits.has_tilde and (is_data or is_estimated)}
        bare = self.text(base.children[0] if base.kind == "accent" else base)
        for new in [bare, *[f"{accent}{{{bare}}}" for accent in possible if possible[accent] and accent != base.text]]:
            if new != self.text(base):
                yield self.swap(MARK, factor, self.with_part(factor, base, new))
        size = OTHER if factor is self.tree else FACTOR
        if is_data and below is EMPTY:
            for index in habits.indices[:2]:
                yield self.swap(size if base.kind == "accent" else MARK, factor, f"{bare}_{index}{power}")
                if is_estimated and base.text == r"\bar":
                    yield self.swap(size, factor, rf"\hat{{{bare}}}_{index}{power}")
        elif is_data and below.kind == "letter":
            yield self.swap(size, factor, rf"\bar{{{bare}}}{power}")

    def degrees_of_freedom(self, factor: SyntaxNode) -> Iterator[CandidateEdit]:
        """Yield edits of the degrees of freedom: n - 1 or n - 2 for n, and the other way."""
        size, base = self.habits.size, scripts(factor)[0]
        in_sum = any(part.kind == "add" and part.children[0] is factor for part in self.parts)
        if base.is_("letter", size) and scripts(factor)[1] is EMPTY and not in_sum:
            is_alone = any(factor in part.children for part in self.parts if part.kind == "frac")
            yield from (
                self.swap(NUMBER, base, f"{size}-{k}" if is_alone and base is factor else f"({size}-{k})")
                for k in (1, 2)
            )
        elif base.kind == "group" and re.fullmatch(rf"{size}\s*[-+]\s*\w", self.text(base.children[0])):
            yield self.swap(NUMBER, base, size)

    def counts_of_coefficients(self) -> Iterator[CandidateEdit]:
        """Yield edits that count the intercept or leave it out: n - k - 1 for n - k, and k for k + 1."""
        for part in self.parts if self.habits.size in self.tex else ():
            *_, before, last = (EMPTY, EMPTY, *part.children) if part.kind == "add" else (EMPTY, EMPTY)
            if last.is_("signed", "-") and last.children[0].is_("letter", *_COUNTS) and before.text == self.habits.size:
                yield self.swap(NUMBER, part, f"{self.text(part)}-1")
            elif (
                last.kind == "signed"
                and last.children[0].is_("number", "1")
                and (before.children[0] if before.kind == "signed" else before).is_("letter", *_COUNTS)
            ):
                yield CandidateEdit(
                    NUMBER, last.start, last.end, "", f"without the {self.text(last)} in {self.text(part)}"
                )

    def symbols(self, factor: SyntaxNode) -> Iterator[CandidateEdit]:
        """Yield edits that put another symbol for a factor, turn a fraction over, or add or drop a root."""
        written, base = self.text(factor), scripts(factor)[0]
        if base.kind == "root":
            yield self.swap(OTHER, factor, f"({self.text(base.children[0])})")
        elif base.kind == "frac":
            above, below = map(self.text, base.children)
            yield self.swap(NUMBER if base is self.tree else OTHER, base, rf"\frac{{{below}}}{{{above}}}")
            yield self.swap(FACTOR, base, above if base.children[0].kind != "add" else f"({above})")
        elif base.kind not in ("group", "applied"):
            letter = base.children[0] if base.kind == "accent" else base
            if letter.is_("letter", *"xyXY"):
                other = letter.text.translate(str.maketrans("xyXY", "yxYX"))
                yield self.swap(OTHER if factor is self.tree else FACTOR, factor, self.with_part(factor, letter, other))
            if (
                letter.is_("letter", *"xyXY") and base is letter and factor is not base
            ):  # A deviation, or the raw value.
                yield self.swap(NUMBER, factor, self.with_part(factor, letter, letter.text.swapcase()))
            for other in self.habits.factors:
                if other != written and len(other) < _SHORT and not other.startswith(("(", "[", r"\left", r"\frac")):
                    yield self.swap(OTHER, factor, other)
        if base.kind != "root":
            yield self.swap(OTHER, factor, rf"\sqrt{{{written}}}")

    def stray_factors(self, term: SyntaxNode) -> Iterator[CandidateEdit]:
        """Yield edits that drop one factor of a product."""
        factors = factors_of(term)
        # A factor that was left over from the line before is most often the last.
        for at, factor in reversed(list(enumerate(factors if len(factors) > 1 else ()))):
            if factor.kind != "mark":
                start = factors[at - 1].start if at and factors[at - 1].kind == "mark" else factor.start
                end = factors[1].end if not at and factors[1].is_("mark", r"\cdot", "*") else factor.end
                yield CandidateEdit(
                    NUMBER if factor.kind == "number" else FACTOR,
                    start,
                    end,
                    "",
                    f"without {self.text(factor)} in {self.text(term)}",
                )

    def stray_terms(self) -> Iterator[CandidateEdit]:
        """Yield edits that drop one summand."""
        for part in self.parts:
            for term in part.children[1:] if part.kind == "add" else ():
                is_freedom = term.children[0].kind == "number" and part.children[0].is_("letter", self.habits.size)
                yield CandidateEdit(
                    NUMBER if is_freedom else OTHER, term.start, term.end, "", f"without the term {self.text(term)}"
                )

    def arrangements(self, term: SyntaxNode) -> Iterator[CandidateEdit]:
        """Yield edits for a dropped sum sign, a square that belongs outside its sum, and matrices in the wrong
        order.
        """
        factors, summation = factors_of(term), self.habits.summation
        for at, factor in enumerate(factors):
            written, before = self.text(factor), factors[at - 1] if at else EMPTY
            if "_" in written and "big" not in (factor.kind, before.kind):
                yield CandidateEdit(
                    FACTOR, factor.start, factor.start, summation + " ", f"with {summation} before {written}"
                )
            if factor.kind == "big" and factor is not factors[-1]:
                whole = self.tex[factor.start : term.end]
                yield CandidateEdit(
                    MARK, factor.start, term.end, rf"\left({whole}\right)^2", f"with the square of {whole}"
                )
            if before.kind == "big" and factor is factors[-1] and scripts(factor)[2].is_("number", "2"):
                inside = self.tex[before.start : term.end].rpartition("^")[0]
                yield CandidateEdit(
                    FACTOR, before.start, term.end, rf"\left({inside}\right)^2", f"with the square of all of {inside}"
                )
            if self.habits.transpose and before.kind in OPERANDS and factor.kind in OPERANDS:
                new = f"{written} {self.text(before)}"
                yield CandidateEdit(
                    FACTOR, before.start, factor.end, new, f"with {new} for {self.tex[before.start : factor.end]}"
                )

    def with_last_factor(self, term: SyntaxNode, new: str) -> Iterator[CandidateEdit]:
        """Yield the term with the factor `new` at its end. After a slash that is ambiguous, so yield each meaning."""
        written = self.text(term)
        message = f"with a factor {new} in {written}"
        slashes = [each for each in term.parts("product") if each.is_("mark", "/")]
        if not slashes:
            yield self.swap(FACTOR, term, f"{written} {new}", message)
            return
        above, below = self.tex[term.start : slashes[-1].start].strip(), self.tex[slashes[-1].end : term.end].strip()
        yield self.swap(FACTOR, term, f"{above}/({below} {new})", f"with a divisor {new} in {written}")
        yield self.swap(FACTOR, term, f"{above} {new}/{below}", message)

    def dropped(self, term: SyntaxNode) -> Iterator[CandidateEdit]:
        """Yield edits that put in a factor or a divisor that may have been dropped."""
        habits, factors, written = self.habits, factors_of(term), self.text(term)
        usual = [
            *habits.numbers,
            habits.size,
            rf"\frac{{1}}{{{habits.size}}}",
            r"\frac{1}{2}",
            f"({habits.size}-1)",
            r"\sigma^2",
        ]
        is_added = any(
            term in (*part.children, *part.children[-1].children) for part in self.parts if part.kind == "add"
        )
        # The order matters among matrices, and around a sum sign.
        inner = [f.start for before, f in pairwise(factors) if (habits.transpose or before.kind == "big")]
        inner = [at for at in inner if self.tex[at] not in "/*"]
        for new in dict.fromkeys([*usual, *habits.factors]):
            message = f"with a factor {new} in {written}"
            if term.is_("number", "1"):
                yield self.swap(OTHER if is_added and new not in usual else FACTOR, term, new)
                continue
            if new in usual or habits.transpose or any(factor.kind == "big" for factor in factors):
                size = NUMBER if new in (*habits.numbers, rf"\frac{{1}}{{{habits.size}}}") else FACTOR
                yield self.swap(
                    size, term, new + (r" \cdot " if factors[0].kind == "number" else " ") + written, message
                )
            if new not in usual:
                yield from self.with_last_factor(term, new)
                yield from (CandidateEdit(FACTOR, at, at, new + " ", message) for at in inner)
            if not habits.transpose and not new.startswith(r"\frac") and new != written and len(new) < _SHORT:
                yield self.swap(OTHER, term, rf"\frac{{{written}}}{{{new}}}")


def edits(tex: str, tree: SyntaxNode, habits: WritingHabits) -> Iterator[CandidateEdit]:
    """Yield every small edit of the LaTeX `tex` that might undo a slip, such as a changed sign, exponent or factor.

    `tree` is its syntax, and `habits` gives the author's spelling of what is inserted. Some edits may not parse, and
    some may be the same.
    """
    editor, operands = _Editor(tex, tree, habits), operands_in(tree)
    yield from editor.signs()
    yield from editor.counts_of_coefficients()
    yield from (editor.swap(NUMBER, part, new) for part, new in event_replacements(tex, tree))
    yield from editor.numbers()
    for of_factor in (editor.powers, editor.accents, editor.subscripts, editor.degrees_of_freedom, editor.symbols):
        for factor in operands:
            yield from of_factor(factor)
    for of_term in (editor.stray_factors, editor.arrangements, editor.dropped):
        for term, _ in terms_in(tree):
            yield from of_term(term) if term is not EMPTY else ()
    yield from editor.stray_terms()
