"""What a document says, as phase 2 finds it: a role for each relation sign, and facts with their scopes and sources."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Generic, Literal, TypeAlias, TypeVar

from derivations.notes.parsing.parsed import ChainLink, ParsedSide, Span
from derivations.notes.sources.places import Place
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term

FOREVER = 1 << 60
# Only so many facts of one kind are looked at, so that the work for a step does not grow with the document.
_NEAREST = 12

FactSource: TypeAlias = Literal["stated", "convention", "guess"]
# What a relation is for. Only the first four are checked. A `disowned` one may be false on purpose. A `naming` is a
# formula for a symbol that may be the author's own. If it is `announced` as a definition, it is given,
# unless it restates an earlier one or has a slip that can be repaired.
Role: TypeAlias = Literal[
    "claim", "disowned", "naming", "announced", "definition", "model", "assumption", "hypothesis", "value", "equation"
]
CHECKED_ROLES = ("claim", "disowned", "naming", "announced")


@dataclass(frozen=True, eq=False, kw_only=True)
class ScopedFact:
    """Something that the text says. It is stated over `span`, and is a guess from there to `guessed_until`."""

    span: Span
    guessed_until: int = 0
    place: Place | None = None
    # The relation that says it, if one does.
    link: ChainLink | None = None

    def source_at(self, position: int) -> FactSource | None:
        """None where it does not apply."""
        if self.span.covers(position):
            return "stated"
        return "guess" if self.span.start <= position < self.guessed_until else None


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelFact(ScopedFact):
    regression: Regression
    # Whether its equation is written out, rather than implied by a mean, a fitted line or an objective.
    has_equation: bool = True
    # Whether a `model` setting, given before it, supplies what the text leaves unsaid.
    is_from_directive: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class DefinitionFact(ScopedFact):
    """A definition. The head is a symbol or a call. The body is None if it is in words or could not be read."""

    head: Term
    body: Term | None
    side: ParsedSide | None = None
    # The stretch of text that it was written in. Further off, the letter may have been put to another use.
    written_in: Span
    # Whether it may be a claim about a meaning that the symbol already has, and so is checked.
    is_checked: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class AssumptionFact(ScopedFact):
    assumption: Assumption
    # Whether a directive or a setting gives it. Words do not put such a law in doubt.
    is_from_directive: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class PremiseFact(ScopedFact):
    """A relation that a step may rest on: a supposition, an equation being solved, a value, or an earlier claim."""

    relation: Term
    kind: Literal["hypothesis", "equation", "value", "lemma"]


@dataclass(frozen=True, eq=False, kw_only=True)
class ObjectiveFact(ScopedFact):
    """A function that the text differentiates or minimises, and one of its variables."""

    function: Term
    variable: Term


@dataclass(frozen=True, eq=False, kw_only=True)
class Mention(ScopedFact):
    """A word that is said of a symbol, or a topic that is raised. `DocumentFacts` says which words there are."""

    word: str


@dataclass(frozen=True, eq=False, kw_only=True)
class NamedModelFact(ScopedFact):
    """A built-in model, in the notation that the author or the caller names."""

    setting: Setting
    has_model: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnCountFact(ScopedFact):
    """How many columns the design matrix is said to have."""

    columns: Term


_F = TypeVar("_F", bound=ScopedFact)


class Timeline(Generic[_F]):
    """Facts in the order in which they begin."""

    def __init__(self, facts: Iterable[_F] = ()) -> None:
        self._facts = sorted(facts, key=lambda fact: fact.span.start)
        self._starts = [fact.span.start for fact in self._facts]

    def before(self, position: int, count: int = _NEAREST) -> list[_F]:
        """The last few that begin by this position, the latest first."""
        at = bisect_right(self._starts, position)
        return self._facts[max(0, at - count) : at][::-1]

    def latest(self, position: int) -> _F | None:
        """The last one to begin by this position, whether or not it still applies."""
        return next(iter(self.before(position, 1)), None)

    def applying(self, position: int, count: int = _NEAREST) -> list[_F]:
        """Those of them that apply here, as statements or as guesses."""
        return [fact for fact in self.before(position, count) if fact.source_at(position)]

    def after(self, position: int) -> _F | None:
        at = bisect_right(self._starts, position)
        return self._facts[at] if at < len(self._facts) else None


@dataclass(frozen=True, eq=False)
class DocumentFacts:
    # By the number of the link.
    roles: Sequence[Role]
    # For each link whose sentence betahat itself failed on, the exception.
    faults: Mapping[int, str]
    models: Timeline[ModelFact]
    # What the letters of the document suggest, for where it states no model: a line, and a matrix form.
    assumed_models: tuple[Regression, ...]
    named_models: Timeline[NamedModelFact]
    column_counts: Timeline[ColumnCountFact]
    # By the symbol, or by `definition_key` of a function.
    definitions: Mapping[str, Timeline[DefinitionFact]]
    # By the first subject's name, taken whole.
    assumptions: Mapping[str, Timeline[AssumptionFact]]
    premises: Timeline[PremiseFact]
    # The author's `assume` settings that are no laws.
    directive_premises: tuple[PremiseFact, ...]
    objectives: Timeline[ObjectiveFact]
    # By the bare symbol. The words are constant, random, matrix, symmetric, idempotent, orthogonal, binary, residual
    # and explained (of a sum of squares), least_squares (of an estimate), and
    # described: it is the subject of words that were not understood.
    properties: Mapping[str, Timeline[Mention]]
    # By the word; see the `topics` of a word list. "unread" is prose in a language that has no list.
    topics: Mapping[str, Timeline[Mention]]

    def topic_at(self, word: str, position: int, since: int = 0) -> Mention | None:
        """The latest mention of a topic that applies here, if it does not come before `since`."""
        mentions = self.topics[word].applying(position) if word in self.topics else ()
        return next((each for each in mentions if each.span.start >= since), None)

    def last_mention(self, word: str, position: int) -> Mention | None:
        """The latest mention of a topic, whether or not it still applies."""
        return self.topics[word].latest(position) if word in self.topics else None

    def property_of(self, name: str, position: int, *words: str) -> Mention | None:
        """The latest of these words to be said of a bare symbol, if it applies here."""
        remarks = self.properties[name].applying(position) if name in self.properties else ()
        found = [each for each in remarks if each.word in words]
        agreeing = takewhile(lambda each: each.word == found[0].word, found)
        return next((each for each in agreeing if each.span.covers(position)), found[0] if found else None)


def definition_key(head: Term) -> str:
    """What a definition is filed under. Q(b) is defined at every b, but se(b) only for that estimator."""
    if head.op != Op.CALL:
        return str(head.data)
    is_of_estimator = head.data.lower().replace(".", "") in _OF_ESTIMATORS or head.data.startswith((r"\hat", r"\tilde"))
    return head.key if is_of_estimator and head.data not in "ST" else f"{head.data}()"


_OF_ESTIMATORS = ("se", "s", "sd", "ee", "std", "stderr", r"\sigma", "t", "avar", "p", r"\mathbb{p}", "pr", "df")
