"""All that a document defines, assumes and supposes, each with the stretch over which it holds."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol, TypeVar

from derivations.notes.reading.regressions import Model
from derivations.notes.reading.statements import Link, Side, Statement, Stretch
from derivations.notes.reading.symbols import key_of, whole
from derivations.notes.sources.places import Place
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import N, Term

FOREVER = 1 << 60
# Only the nearest few are looked at, so that the work for a step does not grow with the document.
_NEAREST = 12


@dataclass(frozen=True, eq=False)
class Entry:
    """A definition. The head is a symbol or a call; the body is None if it could not be read.

    One that is `tentative` replaced a meaning without saying so. One that is `doubted` contradicts the meaning and is
    judged as a claim: it can explain why a later step fails, and never proves one.
    """

    head: Term
    body: Term | None
    start: int
    place: Place | None = None
    link: Link | None = None
    side: Side | None = None
    standing: Literal["stated", "tentative", "doubted"] = "stated"

    @property
    def name(self) -> str:
        return key_of(self.head)


@dataclass(frozen=True, eq=False)
class Law:
    fact: Assumption
    start: int
    end: int
    place: Place | None = None


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A relation that is taken to hold from `start` to `end`. Elsewhere in its passage it may still be meant."""

    relation: Term
    start: int
    end: int
    place: Place | None = None
    link: Link | None = None


@dataclass(frozen=True, eq=False)
class Property:
    """What prose says of some symbols, by their bare names; or, if it names none, of whatever is at hand."""

    cue: str
    names: frozenset[str]
    start: int
    end: int


Usual = Literal["mean", "variance", "uncorrelated", "least squares", "intercept"]


@dataclass(frozen=True, eq=False)
class Departure:
    """A stretch in which something usual is given up. An empty one brings it back."""

    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Stated:
    model: Model
    start: int
    place: Place | None = None
    passage: Stretch | None = None
    section: Stretch | None = None


@dataclass(frozen=True, eq=False)
class Objective:
    """A function that the text differentiates or minimises, and one of its variables."""

    function: Term
    variable: Term
    start: int


@dataclass(frozen=True, eq=False)
class Imposed:
    """A built-in model, in the notation that the author or the caller names."""

    setting: Setting
    name: str
    start: int
    has_model: bool


@dataclass(frozen=True, eq=False)
class Columns:
    """How many columns the design matrix is said to have."""

    size: Term
    start: int


class _Placed(Protocol):
    @property
    def start(self) -> int: ...


_T = TypeVar("_T", bound=_Placed)


def _start(item: _Placed) -> int:
    return item.start


def before(items: Sequence[_T], position: int) -> list[_T]:
    """The last few that start by this position, nearest first."""
    at = bisect_right(items, position, key=_start)
    return list(reversed(items[max(0, at - _NEAREST) : at]))


def after(items: Sequence[_T], position: int) -> list[_T]:
    at = bisect_right(items, position, key=_start)
    return list(items[at : at + _NEAREST])


def enter(items: list[_T], item: _T) -> None:
    insort(items, item, key=_start)


@dataclass(eq=False)
class Ledger:
    statements: list[Statement]
    # How often each name occurs, and how often under a bar.
    census: Counter[str] = field(default_factory=Counter)
    averaged: Counter[str] = field(default_factory=Counter)
    size: Term = N
    # Letters that are somewhere written in bold.
    bold: frozenset[str] = frozenset()
    cues: frozenset[str] = frozenset()
    stated: list[Stated] = field(default_factory=list)
    models: set[Model] = field(default_factory=set)
    assumed: list[Model] = field(default_factory=list)
    columns: list[Columns] = field(default_factory=list)
    imposed: list[Imposed] = field(default_factory=list)
    entries: defaultdict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    laws: defaultdict[str, list[Law]] = field(default_factory=lambda: defaultdict(list))
    # By cue and bare name; the name is empty where the prose gives none.
    properties: defaultdict[tuple[str, str], list[Property]] = field(default_factory=lambda: defaultdict(list))
    hypotheses: defaultdict[Stretch, list[Hypothesis]] = field(default_factory=lambda: defaultdict(list))
    departures: defaultdict[str, list[Departure]] = field(default_factory=lambda: defaultdict(list))
    directed: list[Hypothesis] = field(default_factory=list)
    objectives: defaultdict[Stretch, list[Objective]] = field(default_factory=lambda: defaultdict(list))
    # Which reading of a convention the prose points to, as "residual sum of squares (SSR)" does.
    named: dict[str, int] = field(default_factory=dict)

    # Letters that are stated to be a variance, up to a factor.
    variances: set[str] = field(default_factory=set)
    # Every letter in the value of a stated mean or variance.
    in_laws: set[str] = field(default_factory=set)

    @cached_property
    def first_matrix(self) -> Stated | None:
        """The first model in matrix form. It is asked for only once all the models have been found."""
        return next((each for each in self.stated if each.model.is_matrix), None)

    def add_law(self, law: Law) -> None:
        enter(self.laws[law.fact.subjects[0].data], law)
        self.in_laws.update(law.fact.value.names if law.fact.value else ())
        if law.fact.kind == "variance" and law.fact.value and law.fact.value.ops <= {"sym", "mul", "pow", "num"}:
            letters = [name for name in law.fact.value.names if name != r"\sigma"]
            self.variances.update(letters * (len(letters) == 1))

    def definitions(self, name: str, position: int) -> list[Entry]:
        """The different definitions of a name: the one in force first, or else the next to come."""
        entries = self.entries.get(name)
        if not entries:
            return []
        distinct: dict[tuple[Term | None, bool], Entry] = {}
        # A lone letter is used for many things, so only its own section can define it in arrears.
        at = self.statements[position]
        reach = at.section.end if len(whole(name).lstrip("\\")) == 1 or name.startswith("\\") else FOREVER
        reach = max(reach, position + _NEAREST) if "#" in name else reach
        later = [each for each in after(entries, position) if each.standing == "stated" and each.start < reach]
        for entry in before(entries, position) + later:
            is_own = entry.link and entry.link.position == position and entry.link.role != "definition"
            if not is_own or entry.side is None:
                distinct.setdefault((entry.body, entry.standing == "doubted"), entry)
        return list(distinct.values())[:4]

    def is_redefined(self, name: str | None, start: int, end: int) -> bool:
        entries = before(self.entries.get(name or "", ()), end)
        return any(
            each.start > start and each.link and each.link.position > start and each.link.role == "definition"
            for each in entries
        )

    def said(self, cue: str, name: str, position: int) -> Property | None:
        """The latest such word on a bare name, if it still holds."""
        return next(
            (each for each in before(self.properties.get((cue, name), ()), position) if position < each.end), None
        )

    def departure(self, usual: str, position: int) -> Departure | None:
        return next(
            (each for each in before(self.departures.get(usual, ()), position)[:1] if position < each.end), None
        )

    def hypotheses_near(self, at: Statement) -> list[Hypothesis]:
        """Those of its section, nearest first: the earlier ones, then the later ones of its paragraph."""
        listed = self.hypotheses.get(at.section, ())
        return before(listed, at.position) + [each for each in after(listed, at.position) if each.start in at.paragraph]
