"""The relations of a document, each with the words and the stretches of text around it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from derivations.latex import LatexError, Node, Reading, Vocabulary
from derivations.notes.reading.cues import cues_in, last_cues
from derivations.notes.reading.symbols import has_value
from derivations.notes.sources.document import Maths
from derivations.notes.sources.places import Place
from derivations.terms.term import RELATIONS, Term

Role = Literal["claim", "definition", "model", "assumption", "hypothesis", "value", "equation", "premise"]
_SIGN_TEX = {"!=": r"\neq", "<=": r"\leq", ">=": r"\geq", "~": r"\sim", "≡": r"\equiv"}
BOLD_CAPITAL = re.compile(r"\\(mathbf|bm|boldsymbol|bf)\s*\{?\s*[A-Z]")
EQUALS = frozenset({"=", ":=", "=:", "≡"})


@dataclass(eq=False)
class Stretch:
    """A sentence, paragraph, block or passage: the statements from `start` up to `end`, and its words."""

    start: int
    end: int = 0
    title: str = ""
    words: list[str] = field(default_factory=list)
    census: Counter[str] = field(default_factory=Counter)
    has_matrices: bool = False
    # For a part of an exercise, what comes before the first part.
    stem: Stretch | None = None
    # For each sentence in it, its cues and the letters of its formulas.
    said: list[tuple[frozenset[str], frozenset[str]]] = field(default_factory=list)

    def mentions(self, cue: str) -> Iterator[frozenset[str]]:
        return (letters for cues, letters in self.said if cue in cues)

    @property
    def is_part(self) -> bool:
        return self.stem is not None

    def __contains__(self, position: int) -> bool:
        return self.start <= position < self.end

    @cached_property
    def cues(self) -> frozenset[str]:
        return cues_in("".join([self.title, ". ", *self.words])) | (self.stem.cues if self.stem else frozenset())


@dataclass(eq=False)
class Side:
    maths: Maths
    start: int
    end: int
    tree: Node | None = None
    error: LatexError | None = None
    vocabulary: Vocabulary | None = None
    # All that an ambiguous form may mean, the usual first.
    readings: tuple[Reading, ...] = ()
    # What stands above each brace, and the symbol under it.
    labels: tuple[tuple[Term, Term], ...] = ()

    @property
    def tex(self) -> str:
        return self.maths.text[self.start : self.end]

    @property
    def term(self) -> Term | None:
        return self.readings[0].term if self.readings else None


@dataclass(eq=False)
class Link:
    """One relation sign, and the sides that it joins."""

    statement: Statement = field(repr=False)
    left: Side
    right: Side
    sign: str
    label: str
    place: Place
    role: Role = "claim"
    # What follows it begins with an operator or has no sign, so its right side may not be all there.
    may_run_on: bool = False
    previous: Link | None = field(default=None, repr=False)

    @property
    def position(self) -> int:
        return self.statement.position

    @cached_property
    def relation(self) -> Term | None:
        op, left, right = "=" if self.sign in EQUALS else self.sign, self.left.term, self.right.term
        is_relation = left and right and op in RELATIONS and has_value(left) and has_value(right)
        return Term(op, (left, right)) if left and right and is_relation else None

    @property
    def readings(self) -> tuple[tuple[Reading, ...], ...]:
        return self.left.readings, self.right.readings

    @property
    def sign_tex(self) -> str:
        return _SIGN_TEX.get(self.sign, self.sign)

    @property
    def text(self) -> str:
        return f"{self.left.tex} {self.sign_tex} {self.right.tex}".strip()

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*[side.term.names for side in (self.left, self.right) if side.term])

    @property
    def following(self) -> Link | None:
        """The next link of its chain, if that could be read."""
        return next((each for each in self.statement.links if each.previous is self and each.relation), None)

    def earlier(self, count: int) -> Iterator[Link]:
        """The links before it in its chain, nearest first."""
        link = self.previous
        while link and count:
            yield link
            link, count = link.previous, count - 1

    @property
    def is_first(self) -> bool:
        return self.left is self.statement.chain[0]

    @property
    def stands_alone(self) -> bool:
        return len(self.statement.chain) == 2


@dataclass(eq=False)
class Statement:
    """A chain as one display or formula holds it, or a lone expression.

    `clause` is what its sentence says before it, back to the last formula; `after` runs on to the next.
    `chain` has every side of the chain, those in other displays included.
    """

    position: int
    maths: Maths
    joint: str
    clause: str
    sentence: Stretch
    paragraph: Stretch
    block: Stretch
    passage: Stretch
    section: Stretch
    sides: list[Side] = field(default_factory=list)
    chain: list[Side] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    after: str = ""
    # The first few words that follow it, in whatever sentence.
    sequel: str = ""
    # The words before it since the last relation, lone expressions left out.
    lead: str = ""

    @cached_property
    def cues(self) -> frozenset[str]:
        """What the words just before it say of it."""
        return last_cues(self.lead)

    @cached_property
    def has_bold_capitals(self) -> bool:
        return any(BOLD_CAPITAL.search(side.tex) for side in self.chain)

    @cached_property
    def terms(self) -> list[Term]:
        return [side.term for side in self.chain if side.term]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*[term.names for term in self.terms])
