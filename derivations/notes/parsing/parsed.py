"""A parsed document: sentences, the formulas in them, and the relation signs of each formula.

Each sentence, and then each of its formulas, takes the next position. A span is a range of positions.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derivations.latex import FormulaReading, LatexError, SyntaxNode, Vocabulary
from derivations.notes.parsing.term_forms import are_comparable
from derivations.notes.sources.document import Directive, Maths
from derivations.notes.sources.places import FilePlace
from derivations.terms.operators import RELATIONS, Op, operator_named
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term

EQUALITY_SIGNS = frozenset({"=", ":=", "=:", "≡"})
_SIGN_TEX = {
    "→p": r"\xrightarrow{p}",
    "→d": r"\xrightarrow{d}",
    "→as": r"\xrightarrow{a.s.}",
    "→ms": r"\xrightarrow{m.s.}",
    "!=": r"\neq",
    "<=": r"\leq",
    ">=": r"\geq",
    "~": r"\sim",
    "≡": r"\equiv",
    "≈": r"\approx",
}


class Span(NamedTuple):
    """A stretch of a document: the positions from `start` up to, but not including, `end`.

    Positions number the document's sentences and formulas in reading order.
    """

    start: int
    end: int

    def covers(self, position: int) -> bool:
        """True if the position lies in this span."""
        return self.start <= position < self.end


class EnclosingSpans(NamedTuple):
    """The ranges of document positions that enclose a sentence, from the smallest to the largest.

    They are the `sentence`, its `paragraph`, its `block` (a theorem or an exercise), its `passage` (the text under one
    heading or on one slide), its `section`, and its `division` (the section with its subsections).
    """

    sentence: Span
    paragraph: Span
    # A theorem with its proof, an exercise or one of its parts; failing those, the passage.
    block: Span
    # The text under a heading, on a slide, or after a run-in title such as "Example 2."
    passage: Span
    # From a heading to the next heading of any level.
    section: Span
    # A section with its subsections.
    division: Span


class InternalParseError(LatexError):
    """The error for a side that could not be read because of a bug in betahat, and not a fault in the text."""


@dataclass(frozen=True, eq=False)
class Sentence:
    """One sentence or heading of the document, with the spans that enclose it."""

    # Its prose, and the positions of its formulas, in reading order.
    parts: tuple[str | int, ...]
    extents: EnclosingSpans
    is_heading: bool = False
    # Whether it lies in a theorem, an example or an exercise, rather than in the running text.
    is_set_apart: bool = False
    # The unfinished sentence that it completes, as an item of a list.
    opening: Sentence | None = field(default=None, repr=False)

    @property
    def statement_span(self) -> Span:
        """The stretch of the document in which a model or an assumption stated in this sentence holds.

        It runs from the sentence to the end of its theorem, example or exercise, if it is in one, and otherwise to the
        end of its section and subsections.
        """
        enclosing = self.extents.block if self.is_set_apart else self.extents.division
        return Span(self.extents.sentence.start, enclosing.end)


@dataclass(frozen=True, eq=False)
class SectionNotation:
    """How the formulas of one section of the notes are read: what its symbols stand for, and whether it uses matrices.

    `symbol_counts` says how often each symbol occurs in the section.
    """

    vocabulary: Vocabulary
    has_matrices: bool
    symbol_counts: Counter[str] = field(repr=False)


@dataclass(frozen=True, eq=False)
class ParsedSide:
    """One side of a relation in the notes, parsed. Its LaTeX is `maths.text[start:end]`.

    Unless it is empty, it has either `readings`, the terms that it may mean, or the `error` from parsing it.
    """

    maths: Maths
    start: int
    end: int
    tree: SyntaxNode | None = None
    error: LatexError | None = None
    # All that an ambiguous form may mean, the usual first.
    readings: tuple[FormulaReading, ...] = ()
    # What stands above each brace, and the symbol under it.
    labels: tuple[tuple[Term, Term], ...] = ()
    # The symbols that are written in bold.
    bold: frozenset[str] = frozenset()

    @property
    def tex(self) -> str:
        """The LaTeX of this side."""
        return self.maths.text[self.start : self.end]

    @property
    def term(self) -> Term | None:
        """The term that this side most likely means, or None if the side is empty or could not be parsed."""
        return self.readings[0].term if self.readings else None

    @property
    def has_two_signs(self) -> bool:
        """True if it has a ± or a ∓, so that `term` is only the first of its two values."""
        return bool(self.readings) and "pm" in self.readings[0].choices

    @property
    def names(self) -> frozenset[Symbol]:
        """The symbols that occur in this side's term; empty if it could not be parsed."""
        return self.term.names if self.term else frozenset()


@dataclass(frozen=True, eq=False)
class ChainLink:
    """One step of the notes: a relation sign with the expressions on its two sides, such as b = c in a = b = c.

    `chain` has all the sides of the whole chain, and the step joins `chain[chain_index]` to the next.
    """

    # Its index in `ParsedDocument.links`, and the position of its formula.
    number: int
    position: int
    # The sign, such as "=" or "<=", and any text written above it.
    sign: str
    label: str
    place: FilePlace
    chain: tuple[ParsedSide, ...] = field(repr=False)
    chain_index: int
    # Whether a side may not be all there: words stand between the two, or the right one seems to go on.
    may_be_incomplete: bool = False

    @property
    def left(self) -> ParsedSide:
        """The side before the sign."""
        return self.chain[self.chain_index]

    @property
    def right(self) -> ParsedSide:
        """The side after the sign."""
        return self.chain[self.chain_index + 1]

    @property
    def is_first(self) -> bool:
        """True if this step is the first of its chain, as a = b is in a = b = c."""
        return self.chain_index == 0

    @property
    def is_last(self) -> bool:
        """True if this step is the last of its chain, as b = c is in a = b = c."""
        return self.chain_index + 2 == len(self.chain)

    @property
    def stands_alone(self) -> bool:
        """True if this step is a relation on its own, a = b, and not part of a longer chain a = b = c."""
        return len(self.chain) == 2

    @cached_property
    def relation(self) -> Term | None:
        """The step as one equation or inequality, in its usual reading; or None if it cannot be written as one.

        := and ≡ become =, and a →p b becomes plim a = b. It is None for ~, ≈ and other limits, and if a side is
        unreadable, a list or a law.
        """
        op, left, right = "=" if self.sign in EQUALITY_SIGNS else self.sign, self.left.term, self.right.term
        if left and self.sign == "→p":
            op, left = "=", Term(Op.PLIM, (left,))
        if left and right and op in RELATIONS and are_comparable(left, right):
            if Op.LAW in left.ops | right.ops:
                return None
            return Term(operator_named(op), (left, right))
        return None

    @cached_property
    def names(self) -> frozenset[Symbol]:
        """The symbols that occur on either side of this step."""
        return self.left.names | self.right.names

    @property
    def sign_tex(self) -> str:
        """The sign in LaTeX."""
        return _SIGN_TEX.get(self.sign, self.sign)

    @property
    def text(self) -> str:
        """The step in LaTeX: its two sides and the sign between them."""
        return f"{self.left.tex} {self.sign_tex} {self.right.tex}".strip()


@dataclass(frozen=True, eq=False)
class ParsedFormula:
    """One parsed inline formula or row of a display, with its sides, its steps (`links`) and its place in the text.

    It may be part of a longer chain a = b = c, or a lone expression. `joint` says what separates it from the formula
    before, such as "row" or "implies".
    """

    position: int
    maths: Maths
    joint: str
    sides: tuple[ParsedSide, ...]
    links: tuple[ChainLink, ...]
    extents: EnclosingSpans
    section: SectionNotation

    @property
    def follows_an_arrow(self) -> bool:
        """True if ⇒ or ⇔ stands between this formula and the one before it."""
        return self.joint in ("implies", "iff")


@dataclass(frozen=True, eq=False)
class ParsedDocument:
    """A document of notes after parsing: its sentences, formulas, steps (`links`), directives and notation."""

    sentences: tuple[Sentence, ...]
    # By position, in reading order.
    formulas: Mapping[int, ParsedFormula]
    links: tuple[ChainLink, ...]
    # Each with the position from which it holds.
    directives: tuple[tuple[int, Directive], ...]
    vocabulary: Vocabulary
    # How often each symbol occurs, and how often each sequence stands under a bar.
    symbol_counts: Counter[str]
    mean_counts: Counter[str]

    def neighbour(self, link: ChainLink, offset: int) -> ChainLink | None:
        """Return the step `offset` places from `link` in the same chain a = b = c, or None if there is none.

        An offset of −1 gives the step before. Only the eight steps of the document on each side of `link` are searched.
        """
        near = self.links[max(0, link.number - 8) : link.number + 9]
        return next(
            (each for each in near if each.chain is link.chain and each.chain_index == link.chain_index + offset), None
        )
