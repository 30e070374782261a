"""Laying out a term. Where brackets go is decided here, once, for every output format."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from derivations.terms.distributions import NAMED_LAWS
from derivations.terms.events import is_event
from derivations.terms.mass_functions import SUM_OVER_VALUES
from derivations.terms.operators import BINDERS, FUNCTIONS, MOMENTS, RELATIONS, Op, Operator
from derivations.terms.printing.events import condition_text, event_text, integral_ends
from derivations.terms.printing.formats import INSIDE_A_NAME, PrintedRange, TermFormat
from derivations.terms.printing.names import accented, with_indices, without_indices
from derivations.terms.printing.style import DEFAULT_STYLE, PrintStyle
from derivations.terms.sample_formulas import coefficient_formula
from derivations.terms.term import ONE, Term, fresh_index, node, num, rows, substitute, sym, total

# A bar is a mean over the whole sample, which is counted by one of these.
SAMPLE_SIZES = ("n", "N", "T")
_NAMES_BEFORE_BRACES = {Op.E: r"\operatorname{E}", Op.VAR: r"\sigma^{2}", Op.COV: r"\sigma"}
# After ∂/∂b these need no brackets, since they begin with a sign or a name of their own.
_BARE_AFTER_A_DERIVATIVE = {Op.SUM, Op.DIFF, Op.TRACE, *MOMENTS, *FUNCTIONS} - {Op.SQRT, Op.ABS}


class Level(IntEnum):
    """The precedence of a printed piece. A piece of too low a level for its place is put in brackets."""

    RELATION = 0
    SUM = 1
    SIGNED = 2
    PRODUCT = 3
    SCRIPTED = 4
    ATOM = 5


class Piece(NamedTuple):
    """The printed `text` of a subterm, with the two facts that decide whether it needs brackets.

    `level` is its precedence. `is_open` says that it ends in something, such as Σ xᵢ, that would take in a factor
    written after it.
    """

    text: str
    level: Level = Level.ATOM
    # It ends in something, such as Σ xᵢ or a/b, that would swallow a factor written after it.
    is_open: bool = False


_CORRELATION = r"\operatorname{Corr}("


class TermWriter:
    """Prints terms as LaTeX or as text, as `term_format` says, with brackets only where they are needed.

    `scope` has the indices in use, which a sum must not bind again.
    """

    def __init__(
        self,
        term_format: TermFormat,
        scope: frozenset[Term],
        style: PrintStyle = DEFAULT_STYLE,
        in_script: bool = False,
    ) -> None:
        self.format, self.signs = term_format, term_format.signs
        self.scope, self.style, self.in_script = scope, style, in_script

    def piece(self, term: Term) -> Piece:
        """Return the printed term with its precedence. Raises KeyError if its operator has no written form."""
        if term.op in BINDERS and term.args[1] in self.scope:
            term = _with_bound_index(term, fresh_index(self.scope | term.free))
        return _LAYOUTS[term.op](self, term)

    def text(self, term: Term) -> str:
        """Return the printed term, with no brackets round it."""
        return self.piece(term).text

    def _at_least(self, level: Level, term: Term, closed: bool = False) -> Piece:
        """Write the term, in brackets if its level is lower, or if it is open where it must be `closed`."""
        piece = self.piece(term)
        if piece.level < level or (closed and piece.is_open):
            return Piece(self.format.fence("(", piece.text, ")"))
        return piece

    def _script_text(self, term: Term) -> str:
        """Write the term for a subscript or a superscript: on one line, with no spaces round its signs."""
        text = TermWriter(self.format, self.scope, self.style, in_script=True).text(term)
        return re.sub(r" ([-−+<>=]) ", r"\1", text)

    def _styled(self, term: Term) -> Piece:
        return TermWriter(self.format, self.scope, term.data).piece(term.args[0])

    def _relation(self, term: Term) -> Piece:
        return Piece(f" {self.signs[term.op]} ".join(map(self.text, term.args)), Level.RELATION)

    def _num(self, term: Term) -> Piece:
        value = term.data
        if value < 0:
            return self._neg(-num(-value))
        return Piece(str(value)) if value.denominator == 1 else self._div(num(value.numerator) / value.denominator)

    def _pi(self, term: Term) -> Piece:
        return self._spelled(r"\pi")

    def _spelled(self, name: str) -> Piece:
        """Write a name. One with a superscript or a prime needs brackets before it takes a power."""
        if name.startswith("-"):
            return Piece(self.format.name(name), Level.SIGNED)
        return Piece(self.format.name(name), Level.SCRIPTED if "^" in name or "'" in name else Level.ATOM)

    def _sym(self, term: Term) -> Piece:
        index_writer = TermWriter(INSIDE_A_NAME, self.scope, self.style)
        indices = [index_writer._script_text(arg) for arg in term.args]
        return self._spelled(with_indices(term.data, indices))

    def _index(self, term: Term) -> Piece:
        return self._spelled(self.style.printed_index(term.data))

    def _all(self, term: Term) -> Piece:
        return self._spelled(without_indices(term.data))

    def _named(self, term: Term) -> Piece:
        # The name would not follow a change of the body's indices, so it is written from the body.
        if term.free and term.data.startswith(_CORRELATION):
            covariance = term.args[0].args[0]
            inside = ", ".join(map(self.text, covariance.args[:2])) + self._given(covariance.args[2:])
            return Piece(self.format.name("Corr") + self.format.fence("(", inside, ")"), Level.SCRIPTED)
        if term.free:
            return self.piece(term.args[0])
        piece = self._spelled(term.data)
        return piece._replace(level=min(piece.level, Level.PRODUCT), is_open=True) if r"\times" in term.data else piece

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
        return Piece(self.signs["-"] + piece.text, Level.SIGNED, piece.is_open)

    def _mul(self, term: Term) -> Piece:
        last = len(term.args) - 1
        pieces = [
            self._at_least(Level.PRODUCT if at else Level.SIGNED, factor, closed=at < last)
            for at, factor in enumerate(term.args)
        ]
        written = pieces[0].text
        for before, piece in pairwise(pieces):
            written += self._between_factors(before.text, piece.text) + piece.text
        return Piece(written, min(pieces[0].level, Level.PRODUCT), pieces[-1].is_open)

    def _between_factors(self, before: str, after: str) -> str:
        # Side by side, 2 and 3 would read as 23, and 2 and a half as a mixed number.
        if after[0].isdigit() or (before[-1].isdigit() and after.startswith(r"\frac")):
            return self.signs["times"]
        is_beside_a_word = re.search(r"\\mathrm\{\w+\}\S*$", before) or after.startswith(r"\mathrm")
        return r" \, " if is_beside_a_word else " "

    def _div(self, term: Term) -> Piece:
        above, below = term.args
        if self.format.stacks_fractions and not self.in_script:
            return Piece(rf"\frac{{{self.text(above)}}}{{{self.text(below)}}}", Level.SCRIPTED)
        top = self._at_least(Level.SIGNED, above, closed=True)
        bottom = self.piece(below) if below.op == Op.SUM else self._at_least(Level.SCRIPTED, below)
        slash = " / " if " " in top.text + bottom.text else "/"
        return Piece(top.text + slash + bottom.text, min(top.level, Level.PRODUCT), is_open=True)

    def _raised(self, base: Term, script: str) -> Piece:
        return Piece(self._at_least(Level.ATOM, base).text + self.format.script("^", script), Level.SCRIPTED)

    def _pow(self, term: Term) -> Piece:
        return self._raised(term.args[0], self._script_text(term.args[1]))

    def _transpose(self, term: Term) -> Piece:
        return self._raised(term.args[0], self.format.name(r"\top"))

    def _sqrt(self, term: Term) -> Piece:
        if self.format.stacks_fractions:
            return Piece(rf"\sqrt{{{self.text(term.args[0])}}}", Level.SCRIPTED)
        return Piece("√" + self._at_least(Level.ATOM, term.args[0]).text, Level.SCRIPTED)

    def _abs(self, term: Term) -> Piece:
        return Piece(self.format.fence("|", self.text(term.args[0]), "|"))

    def _call(self, term: Term) -> Piece:
        """Write a function that has no built-in meaning, such as f(x)."""
        if not term.args:
            return self._spelled(term.data)
        inside = ", ".join(map(self.text, term.args))
        return Piece(self.text(sym(term.data)) + self.format.fence("(", inside, ")"), Level.SCRIPTED)

    def _law(self, term: Term) -> Piece:
        name = NAMED_LAWS[term.data].latex
        inside = self.format.fence("(", ", ".join(map(self.text, term.args)), ")")
        return Piece((self.format.name(name) if name else "") + inside, Level.SCRIPTED)

    def _applied(self, term: Term, brackets: str = "()") -> Piece:
        """Write name(arguments | conditions). The result is not an atom, since E[X]^2 is read both ways."""
        count = term.op.required_arguments
        inside = ", ".join(map(self.text, term.args[:count])) + self._given(term.args[count:])
        if self.style.braces and term.op in _NAMES_BEFORE_BRACES:
            return self._moment_in_braces(term.op, inside)
        return Piece(self.signs[term.op] + self.format.fence(brackets[0], inside, brackets[1]), Level.SCRIPTED)

    def _given(self, conditions: tuple[Term, ...]) -> str:
        """Write a bar and the conditions after it, or nothing if there are none."""
        written = [condition_text(each, self.text, self.format) for each in conditions]
        return self.signs["given"] + ", ".join(written) if written else ""

    def _indicator(self, term: Term) -> Piece:
        inside = event_text(term, self.text, self.format)
        return Piece(self.signs[term.op] + self.format.fence(self.signs["{"], inside, self.signs["}"]), Level.SCRIPTED)

    def _integral(self, term: Term) -> Piece:
        """Write an integral, or a sum over values."""
        body, variable = self._at_least(Level.PRODUCT, term.args[0]).text, self.text(term.args[1])
        if term.op == Op.VALUE_SUM or term.data == SUM_OVER_VALUES:
            sign = self.signs[Op.SUM] + self.format.script("_", variable)
            return Piece(f"{sign} {body}", Level.PRODUCT, is_open=True)
        ends = zip("_^", map(self._script_text, integral_ends(term)), strict=False)
        sign = self.signs[term.op] + "".join(self.format.script(place, end) for place, end in ends)
        return Piece(f"{sign} {body}{self.signs['differential']}{variable}", Level.PRODUCT, is_open=True)

    def _moment_in_braces(self, moment: Operator, inside: str) -> Piece:
        # Before a fraction or a number, σ² would be read as a factor.
        looks_like_a_product = moment == Op.VAR and (inside[0].isdigit() or "/" in inside or r"\frac" in inside)
        name = self.signs[Op.VAR] if looks_like_a_product else self.format.name(_NAMES_BEFORE_BRACES[moment])
        return Piece(name + self.format.fence(self.signs["{"], inside, self.signs["}"]), Level.SCRIPTED)

    def _det(self, term: Term) -> Piece:
        if term.args[0].op == Op.MATRIX:  # It has brackets of its own.
            return Piece(self.signs[Op.DET] + self.text(term.args[0]), Level.SCRIPTED)
        return self._applied(term)

    def _expectation(self, term: Term) -> Piece:
        if not is_event(term.args[0]):
            return self._applied(term, brackets="[]")
        inside = event_text(term.args[0], self.text, self.format) + self._given(term.args[1:])
        return Piece(self.signs["probability"] + self.format.fence("(", inside, ")"), Level.SCRIPTED)

    def _sum_or_product(self, term: Term) -> Piece:
        body, bound, first, last, *conditions = term.args
        inner = TermWriter(self.format, self.scope | {bound}, self.style, self.in_script)
        letter, start, end, *restrictions = map(inner._script_text, (bound, first, last, *conditions))
        is_whole_sample = start == "1" and end in SAMPLE_SIZES
        is_usual = bound.data == "i" and body.op != term.op
        limits = self.format.limits(PrintedRange(letter, start, end, restrictions, is_whole_sample, is_usual))
        body_text = inner._at_least(Level.PRODUCT, body).text
        return Piece(f"{self.signs[term.op]}{limits} {body_text}", Level.PRODUCT, is_open=True)

    def _mean(self, term: Term) -> Piece:
        body, bound, size = term.args
        if body.op == Op.SYM and body.args == (bound,) and size.data in SAMPLE_SIZES:
            return self._spelled(accented(without_indices(body.data), r"\bar"))
        plain = body.op == Op.SYM and len(body.args) > 1 and body.data.below == "#" * len(body.args)
        if plain and body.args.count(bound) == 1 and all(arg.op in (Op.INDEX, Op.NUM) for arg in body.args):
            below = "".join(r"\cdot " if arg is bound else "#" for arg in body.args).strip()
            name = accented(without_indices(body.data), r"\bar") + f"_{{{below}}}"
            return self.piece(sym(name, *[arg for arg in body.args if arg is not bound]))
        return self.piece(1 / size * total(body, bound, size))

    def _coef(self, term: Term) -> Piece:
        return self.piece(coefficient_formula(term))

    def _run(self, term: Term) -> Piece:
        body, bound, first, last = term.args
        ends = [self.text(substitute(body, {bound: end})) for end in (first, last)]
        return Piece(f", {self.signs['dots']}, ".join(ends), Level.RELATION)

    def _columns(self, design: Term, skipped: Sequence[Term] = ()) -> str:
        """Write a design's columns in brackets: (1, x_i1, …, x_ik), and the number of any that is left out."""
        inside = ("1, " if design.data else "") + self.text(design.args[0])
        inside += "".join(f"; {self.signs['-']}{self._at_least(Level.ATOM, each).text}" for each in skipped)
        return self.format.fence("(", inside, ")")

    def _design(self, term: Term) -> Piece:
        return Piece(self.text(sym("Gram")) + self._columns(term), Level.SCRIPTED)

    def _leverage_or_weight(self, term: Term) -> Piece:
        design, a, b, *skipped = term.args
        if design.args[1] in self.scope:
            design = _with_bound_index(design, fresh_index(self.scope))
        return Piece(self.text(sym(f"{term.op}_{{##}}", a, b)) + self._columns(design, skipped), Level.SCRIPTED)

    def _diff(self, term: Term) -> Piece:
        body, variable = term.args
        partial, wrt = self.signs["partial"], self._at_least(Level.SCRIPTED, variable).text
        if body.op == Op.DIFF and body.args[0].op == Op.SYM:
            first = body.args[1]
            wrt = self._raised(first, "2").text if first is variable else f"{self.text(first)} {partial}{wrt}"
            gap = " " if self.format.stacks_fractions else ""
            body, above = body.args[0], partial.rstrip() + self.format.script("^", "2") + gap
        else:
            above = partial
        above = above + self.text(body) if body.op == Op.SYM else above.rstrip()
        operator = rf"\frac{{{above}}}{{{partial}{wrt}}}" if self.format.stacks_fractions else f"{above}/{partial}{wrt}"
        if body.op == Op.SYM:
            return Piece(operator, Level.PRODUCT, is_open=not self.format.stacks_fractions)
        operand = (
            self.text(body) if body.op in _BARE_AFTER_A_DERIVATIVE else self.format.fence("[", self.text(body), "]")
        )
        return Piece(f"{operator} {operand}", Level.PRODUCT, is_open=True)

    def _identity_or_ones(self, term: Term) -> Piece:
        return Piece(
            self.signs[term.op] + "".join(self.format.script("_", self._script_text(size)) for size in term.args)
        )

    def _first_and_last_entries(self, term: Term) -> list[str]:
        body, bound, size = term.args
        return [self.text(substitute(body, {bound: end})) for end in (ONE, size)]

    def _column(self, term: Term) -> Piece:
        first, last = self._first_and_last_entries(term)
        return Piece(self.format.grid([[first], [self.signs["vdots"]], [last]]))

    def _diag(self, term: Term) -> Piece:
        entries = f", {self.signs['dots']}, ".join(self._first_and_last_entries(term))
        return Piece(self.signs[Op.DIAG] + self.format.fence("(", entries, ")"), Level.SCRIPTED)

    def _matrix(self, term: Term) -> Piece:
        return Piece(self.format.grid([[self.text(entry) for entry in row] for row in rows(term)]))

    def _entry(self, term: Term) -> Piece:
        indices = [self._script_text(arg) for arg in term.args[1:]]
        script = ("," if any(len(index) > 1 for index in indices) else "").join(indices)
        return Piece(self.format.fence("[", self.text(term.args[0]), "]") + self.format.script("_", script))


_LAYOUTS: dict[Operator, Callable[[TermWriter, Term], Piece]] = {
    # These are written from their entries alone, unless a line below gives one a layout of its own.
    **dict.fromkeys([*FUNCTIONS, *MOMENTS, Op.PLIM, Op.AVAR, Op.TRACE], TermWriter._applied),
    **dict.fromkeys([*RELATIONS, Op.APPROX, Op.HAS_LAW, Op.INDEPENDENT], TermWriter._relation),
    Op.NUM: TermWriter._num,
    Op.PI: TermWriter._pi,
    Op.SYM: TermWriter._sym,
    Op.INDEX: TermWriter._index,
    Op.ALL: TermWriter._all,
    Op.NAMED: TermWriter._named,
    Op.ADD: TermWriter._add,
    Op.MUL: TermWriter._mul,
    Op.NEG: TermWriter._neg,
    Op.DIV: TermWriter._div,
    Op.POW: TermWriter._pow,
    Op.SQRT: TermWriter._sqrt,
    Op.ABS: TermWriter._abs,
    Op.MEAN: TermWriter._mean,
    Op.COEF: TermWriter._coef,
    Op.RUN: TermWriter._run,
    Op.DESIGN: TermWriter._design,
    Op.LEVERAGE: TermWriter._leverage_or_weight,
    Op.WEIGHT: TermWriter._leverage_or_weight,
    Op.DELTA: TermWriter._delta,
    Op.DIFF: TermWriter._diff,
    Op.TRANSPOSE: TermWriter._transpose,
    Op.DET: TermWriter._det,
    Op.COLUMN: TermWriter._column,
    Op.DIAG: TermWriter._diag,
    Op.MATRIX: TermWriter._matrix,
    Op.ENTRY: TermWriter._entry,
    Op.CALL: TermWriter._call,
    Op.LAW: TermWriter._law,
    Op.OPAQUE: TermWriter._call,
    Op.INDICATOR: TermWriter._indicator,
    Op.INTEGRAL: TermWriter._integral,
    Op.VALUE_SUM: TermWriter._integral,
    Op.STYLED: TermWriter._styled,
    Op.SUM: TermWriter._sum_or_product,
    Op.PROD: TermWriter._sum_or_product,
    Op.E: TermWriter._expectation,
    Op.IDENTITY: TermWriter._identity_or_ones,
    Op.ONES: TermWriter._identity_or_ones,
}


def _with_bound_index(term: Term, bound: Term) -> Term:
    """Return the same sum, product or column with another letter for its bound index."""
    return term.with_args(substitute(arg, {term.args[1]: bound}) for arg in term.args)
