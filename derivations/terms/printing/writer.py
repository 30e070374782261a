"""Where brackets go, decided once for every way of writing a term. A `Style` supplies the signs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from derivations.terms.operators import BINDERS, RELATIONS, Op
from derivations.terms.printing.names import accented, with_indices, without_indices
from derivations.terms.term import ONE, Term, fresh_index, mul, node, num, substitute, sym, total

# A bar is a mean over the whole sample, which is counted by one of these.
SAMPLE_SIZES = ("n", "N", "T")
_IN_BRACES = {"E": r"\operatorname{E}", "Var": r"\sigma^{2}", "Cov": r"\sigma"}


class Level(IntEnum):
    """How tightly a piece holds together."""

    RELATION = 0
    SUM = 1
    SIGNED = 2
    PRODUCT = 3
    SCRIPTED = 4
    ATOM = 5


class Piece(NamedTuple):
    text: str
    level: Level = Level.ATOM
    # It ends in something, such as Σ xᵢ or a/b, that would swallow a factor written after it.
    open: bool = False


class Hand(NamedTuple):
    """A course's habits of writing that change no symbol's meaning."""

    # The letters that are written for the indices i and j.
    indices: str = "ij"
    # Whether the moments are E{Y}, σ²{Y} and σ{X, Y}.
    braces: bool = False

    def letter(self, name: str) -> str:
        """What is written for an index. The letters are exchanged, so two indices never become one."""
        return self._exchanged(name, backwards=False)

    def meant(self, letter: str) -> str:
        """The index for which this is written."""
        return self._exchanged(letter, backwards=True)

    def _exchanged(self, name: str, backwards: bool) -> str:
        usual, own = "ij" + "".join(each for each in self.indices if each not in "ij"), self.indices
        own += "".join(each for each in "ij" if each not in own)
        old, new = (own, usual) if backwards else (usual, own)
        return new[old.index(name[0])] + name[1:] if name[0] in old else name

    def writing(self, term: Term) -> Term:
        """The term, marked to be written in this hand. Only a `Writer` can read the result."""
        return term if self == USUAL else node(Op.STYLED, term, data=self)


USUAL = Hand()


@dataclass(frozen=True)
class Style:
    signs: Mapping[str, str]
    name: Callable[[str], str]
    script: Callable[[str, str], str]
    fence: Callable[[str, str, str], str]
    # From the index, its first and last values, the conditions, and whether the index goes without saying.
    limits: Callable[[str, str, str, list[str], bool], str]
    grid: Callable[[list[list[str]]], str]
    # Whether a fraction is stacked, and so needs no brackets.
    stacked: bool
    hand: Hand = USUAL


class Writer:
    """Writes terms inside which the indices in `scope` are already in use."""

    def __init__(self, style: Style, scope: frozenset[Term], in_script: bool = False) -> None:
        self.style, self.signs, self.scope, self.in_script = style, style.signs, scope, in_script

    def piece(self, term: Term) -> Piece:
        if term.op in RELATIONS or term.op == Op.APPROX:
            return Piece(f" {self.signs[term.op]} ".join(map(self.text, term.args)), Level.RELATION)
        if term.op in BINDERS and term.args[1] in self.scope:
            term = _rebound(term, fresh_index(self.scope | term.free))
        written: Piece = getattr(self, f"_{term.op}")(term)
        return written

    def text(self, term: Term) -> str:
        return self.piece(term).text

    def _at_least(self, level: Level, term: Term, closed: bool = False) -> Piece:
        piece = self.piece(term)
        if piece.level < level or (closed and piece.open):
            return Piece(self.style.fence("(", piece.text, ")"))
        return piece

    def _small(self, term: Term) -> str:
        return re.sub(r" ([-−+<>=]) ", r"\1", Writer(self.style, self.scope, in_script=True).text(term))

    def _binding(self, bound: Term) -> "Writer":
        return Writer(self.style, self.scope | {bound}, self.in_script)

    def _hand(self, term: Term) -> Piece:
        return Writer(replace(self.style, hand=term.data), self.scope).piece(term.args[0])

    def _num(self, term: Term) -> Piece:
        value = term.data
        if value < 0:
            return self._neg(-num(-value))
        return Piece(str(value)) if value.denominator == 1 else self._div(num(value.numerator) / value.denominator)

    def _pi(self, term: Term) -> Piece:
        return self._spelled(r"\pi")

    def _spelled(self, name: str) -> Piece:
        level = Level.SIGNED if name[:1] == "-" else Level.SCRIPTED if "^" in name or "'" in name else Level.ATOM
        return Piece(self.style.name(name), level)

    def _sym(self, term: Term) -> Piece:
        naming = _NAMING if self.style.hand == _NAMING.hand else replace(_NAMING, hand=self.style.hand)
        indices = [Writer(naming, self.scope)._small(arg) for arg in term.args]
        return self._spelled(with_indices(term.data, indices))

    def _index(self, term: Term) -> Piece:
        return self._spelled(self.style.hand.letter(term.data))

    def _all(self, term: Term) -> Piece:
        return self._spelled(without_indices(term.data))

    def _named(self, term: Term) -> Piece:
        # The name would not follow a change of the body's indices.
        if term.free:
            return self.piece(term.args[0])
        piece = self._spelled(term.data)
        return piece._replace(level=min(piece.level, Level.PRODUCT), open=True) if r"\times" in term.data else piece

    def _delta(self, term: Term) -> Piece:
        return self._sym(node(Op.SYM, *term.args, data=r"\delta_{##}"))

    def _add(self, term: Term) -> Piece:
        written = self._at_least(Level.SIGNED, term.args[0]).text
        for part in term.args[1:]:
            piece = self._at_least(Level.SIGNED, part)
            written += f" {self.signs['-']} {piece.text[1:]}" if piece.level == Level.SIGNED else f" + {piece.text}"
        return Piece(written, Level.SUM)

    def _neg(self, term: Term) -> Piece:
        piece = self._at_least(Level.PRODUCT, term.args[0])
        return Piece(self.signs["-"] + piece.text, Level.SIGNED, piece.open)

    def _mul(self, term: Term) -> Piece:
        last = len(term.args) - 1
        pieces = [
            self._at_least(Level.PRODUCT if at else Level.SIGNED, factor, closed=at < last)
            for at, factor in enumerate(term.args)
        ]
        written = pieces[0].text
        for before, piece in pairwise(pieces):
            # Side by side, 2 and 3 would read as 23, and 2 and a half as a mixed number.
            numeral = piece.text[0].isdigit() or (before.text[-1].isdigit() and piece.text.startswith(r"\frac"))
            word = re.search(r"\\mathrm\{\w+\}\S*$", before.text) or piece.text.startswith(r"\mathrm")
            written += (self.signs["times"] if numeral else r" \, " if word else " ") + piece.text
        return Piece(written, min(pieces[0].level, Level.PRODUCT), pieces[-1].open)

    def _div(self, term: Term) -> Piece:
        above, below = term.args
        if self.style.stacked and not self.in_script:
            return Piece(rf"\frac{{{self.text(above)}}}{{{self.text(below)}}}", Level.SCRIPTED)
        top = self._at_least(Level.SIGNED, above, closed=True)
        bottom = self.piece(below) if below.op == Op.SUM else self._at_least(Level.SCRIPTED, below)
        slash = " / " if " " in top.text + bottom.text else "/"
        return Piece(top.text + slash + bottom.text, min(top.level, Level.PRODUCT), open=True)

    def _raised(self, base: Term, script: str) -> Piece:
        return Piece(self._at_least(Level.ATOM, base).text + self.style.script("^", script), Level.SCRIPTED)

    def _pow(self, term: Term) -> Piece:
        return self._raised(term.args[0], self._small(term.args[1]))

    def _transpose(self, term: Term) -> Piece:
        return self._raised(term.args[0], self.style.name(r"\top"))

    def _sqrt(self, term: Term) -> Piece:
        if self.style.stacked:
            return Piece(rf"\sqrt{{{self.text(term.args[0])}}}", Level.SCRIPTED)
        return Piece("√" + self._at_least(Level.ATOM, term.args[0]).text, Level.SCRIPTED)

    def _abs(self, term: Term) -> Piece:
        return Piece(self.style.fence("|", self.text(term.args[0]), "|"))

    def _call(self, term: Term) -> Piece:
        """A function that has only a name."""
        inside = ", ".join(map(self.text, term.args))
        return Piece(self.text(sym(term.data)) + self.style.fence("(", inside, ")"), Level.SCRIPTED)

    def _applied(self, term: Term, count: int = 1, brackets: str = "()") -> Piece:
        """It is not an atom, since E[X]^2 is read both ways."""
        inside = ", ".join(map(self.text, term.args[:count]))
        if conditions := term.args[count:]:
            inside += self.signs["given"] + ", ".join(map(self.text, conditions))
        if self.style.hand.braces and term.op in _IN_BRACES:
            # Before a fraction or a number, σ² would be read as a factor.
            factor = term.op == Op.VAR and (inside[0].isdigit() or "/" in inside or r"\frac" in inside)
            name = self.signs["Var"] if factor else self.style.name(_IN_BRACES[term.op])
            return Piece(name + self.style.fence(self.signs["{"], inside, self.signs["}"]), Level.SCRIPTED)
        return Piece(self.signs[term.op] + self.style.fence(brackets[0], inside, brackets[1]), Level.SCRIPTED)

    _log = _exp = _trace = _Var = _applied

    def _det(self, term: Term) -> Piece:
        bracketed = term.args[0].op == Op.MATRIX
        return Piece(self.signs["det"] + self.text(term.args[0]), Level.SCRIPTED) if bracketed else self._applied(term)

    def _E(self, term: Term) -> Piece:
        return self._applied(term, brackets="[]")

    def _Cov(self, term: Term) -> Piece:
        return self._applied(term, count=2)

    def _sum(self, term: Term) -> Piece:
        body, bound, first, last, *conditions = term.args
        inner = self._binding(bound)
        letter, start, end, *restrictions = map(inner._small, (bound, first, last, *conditions))
        limits = self.style.limits(letter, start, end, restrictions, bound.data == "i")
        body_text = inner._at_least(Level.PRODUCT, body).text
        return Piece(f"{self.signs[term.op]}{limits} {body_text}", Level.PRODUCT, open=True)

    _prod = _sum

    def _mean(self, term: Term) -> Piece:
        body, bound, size = term.args
        if body.op == Op.SYM and body.args == (bound,) and size.data in SAMPLE_SIZES:
            return self._spelled(accented(without_indices(body.data), r"\bar"))
        return self.piece(1 / size * total(body, bound, size))

    def _coef(self, term: Term) -> Piece:
        return self.piece(fit_formula(term))

    def _diff(self, term: Term) -> Piece:
        body, variable = term.args
        partial, wrt = self.signs["partial"], self._at_least(Level.SCRIPTED, variable).text
        if body.op == Op.DIFF and body.args[0].op == Op.SYM:
            first = body.args[1]
            wrt = self._raised(first, "2").text if first is variable else f"{self.text(first)} {partial}{wrt}"
            body, above = body.args[0], partial.rstrip() + self.style.script("^", "2") + " " * self.style.stacked
        else:
            above = partial
        above = above + self.text(body) if body.op == Op.SYM else above.rstrip()
        operator = rf"\frac{{{above}}}{{{partial}{wrt}}}" if self.style.stacked else f"{above}/{partial}{wrt}"
        if body.op == Op.SYM:
            return Piece(operator, Level.PRODUCT, open=not self.style.stacked)
        enclosed = body.op in (Op.SUM, Op.DIFF, Op.E, Op.VAR, Op.COV, Op.LOG, Op.EXP, Op.TRACE)
        operand = self.text(body) if enclosed else self.style.fence("[", self.text(body), "]")
        return Piece(f"{operator} {operand}", Level.PRODUCT, open=True)

    def _identity(self, term: Term) -> Piece:
        return Piece(self.signs[term.op] + "".join(self.style.script("_", self._small(size)) for size in term.args))

    _ones = _identity

    def _ends(self, term: Term) -> list[str]:
        body, bound, size = term.args
        return [self.text(substitute(body, {bound: end})) for end in (ONE, size)]

    def _column(self, term: Term) -> Piece:
        first, last = self._ends(term)
        return Piece(self.style.grid([[first], [self.signs["vdots"]], [last]]))

    def _diag(self, term: Term) -> Piece:
        entries = f", {self.signs['dots']}, ".join(self._ends(term))
        return Piece(self.signs["diag"] + self.style.fence("(", entries, ")"), Level.SCRIPTED)

    def _matrix(self, term: Term) -> Piece:
        entries = [self.text(entry) for entry in term.args]
        return Piece(self.style.grid([entries[at : at + term.data] for at in range(0, len(entries), term.data)]))

    def _entry(self, term: Term) -> Piece:
        indices = [self._small(arg) for arg in term.args[1:]]
        script = ("," if any(len(index) > 1 for index in indices) else "").join(indices)
        return Piece(self.style.fence("[", self.text(term.args[0]), "]") + self.style.script("_", script))


def _rebound(term: Term, bound: Term) -> Term:
    return term.with_args(substitute(arg, {term.args[1]: bound}) for arg in term.args)


def fit_formula(coefficient: Term) -> Term:
    """A least-squares coefficient has no sign of its own, so it is written as the formula that gives it."""
    weight, i, size, response, *columns = coefficient.args

    def cross(*factors: Term) -> Term:
        return total(mul(*[factor for factor in (weight, *factors) if factor is not ONE]), i, size)

    def centre(column: Term) -> Term:
        return node(Op.MEAN, column, i, size) if weight is ONE else cross(column) / cross()

    if len(columns) == 1:
        return cross(columns[0], response) / cross(columns[0] if columns[0] is ONE else columns[0] ** 2)
    if len(columns) == 2 and columns[0] is ONE:
        deviation = columns[1] - centre(columns[1])
        slope = cross(deviation, response - centre(response)) / cross(deviation**2)
        return slope if coefficient.data else centre(response) - centre(columns[1]) * slope
    gram = node(Op.MATRIX, *[cross(a, b) for a in columns for b in columns], data=len(columns))
    moments = node(Op.MATRIX, *[cross(a, response) for a in columns], data=1)
    return node(Op.ENTRY, gram**-1 * moments, coefficient.data + 1, 1)


# Indices go into a name before it is spelled, so they are first written as a name is.
_NAMING = Style(
    {"-": "-", "times": "*"},
    name=str,
    script=lambda sign, script: f"{sign}{{{script}}}",
    fence=lambda left, inside, right: left + inside + right,
    limits=lambda *_: "",
    grid=str,
    stacked=False,
)
