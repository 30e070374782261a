"""The facts that phase 2 finds in a document: a role for each relation sign, and statements with their scopes."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Generic, Literal, Self, TypeAlias, TypeVar

from derivations.notes.parsing.parsed import ChainLink, ParsedSide, Span
from derivations.notes.parsing.term_forms import names_a_solution
from derivations.notes.sources.places import FilePlace
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Setting
from derivations.terms.symbol import Symbol
from derivations.terms.term import Shape, Term

# A position past the end of any document.
FOREVER = 1 << 60
# Only this many facts of one kind are looked at, so that the work for a step does not grow with the document.
_MAX_RECENT = 12
# Functions of an estimator, such as se(b). A formula for one of these holds only for the estimator that it names.
_ESTIMATOR_FUNCTIONS = ("se", "s", "sd", "ee", "std", "stderr", r"\sigma", "t", "avar", "p", r"\mathbb{p}", "pr", "df")

# Why a fact is taken to hold: the text states it, the notation has one usual meaning, or it is only likely.
FactSource: TypeAlias = Literal["stated", "convention", "guess"]

# What a relation is for. Only the first four are checked.
Role: TypeAlias = Literal[
    "claim",
    "disowned",  # Its sentence denies or questions it, so it may be false on purpose.
    "naming",  # A formula for a symbol, which may be a claim or the author's own definition.
    "announced",  # The same after "define". It is given, unless it restates a definition or has a repairable slip.
    "definition",
    "model",
    "assumption",
    "hypothesis",
    "value",
    "equation",
]
CHECKED_ROLES: tuple[Role, ...] = ("claim", "disowned", "naming", "announced")

Optimum: TypeAlias = Literal["minimum", "maximum"]
# A supposition, an equation being solved, a number in an example, a constraint on effects, or an earlier claim.
PremiseKind: TypeAlias = Literal["hypothesis", "equation", "value", "effects", "lemma"]

# What the words of a sentence can say of a symbol.
SymbolProperty: TypeAlias = Literal[
    "constant",
    "random",
    "matrix",
    "symmetric",
    "idempotent",
    "orthogonal",
    "orthonormal",  # Its columns are.
    "triangular",
    "invertible",
    "binary",
    "residual",  # It is the residual sum of squares.
    "explained",  # It is the explained sum of squares.
    "least_squares",  # It is a least-squares estimate.
    "described",  # It is introduced in words that were not understood.
    "usual",  # Words give it its conventional meaning. This and the next are kept under the whole name, or `mean_key`.
    "unusual",  # Words may give it another.
    "maybe_random",  # Words explain it, and do not show that it is a constant.
    "special",  # Words explain a sequence, and may restrict its values.
]

# A subject that the text mentions, and that may bear on the steps after the mention.
Topic: TypeAlias = Literal[
    # These are the keys of the `topics` table of a word list.
    "regression",
    "variance",  # Unequal variances.
    "correlation",  # Correlated errors.
    "exogeneity",  # Errors that may be related to the regressors.
    "fit",  # A method other than least squares.
    "regressors",  # More than one regressor.
    "intercept",  # A model with no intercept.
    "random_regressors",
    "structure",  # Matrices of a special kind.
    "nesting",  # One model or subspace lies within another.
    "unbiased",
    "centring",
    "change",  # A change of set-up, as in "now suppose instead".
    "approximation",
    "prediction",
    "sampling",  # A random sample.
    "testing",  # A test, whose null hypothesis may be taken for granted.
    "binary",
    "matrices",
    "unbalanced",  # Groups of unequal sizes.
    "balanced",
    "missing_moments",  # A mean or a variance may not exist.
    "coding",  # The data take special values, as ranks do.
    "new_data",  # Data that the model was not fitted to.
    "training_data",
    "joint_normality",
    # These are inferred from cue words or from formulas.
    "random_effects",
    "omission",  # The sentence leaves some terms out.
    "dots_as_means",
    "other_difference",  # Δ is no first difference.
    "other_base",  # Logarithms are not natural.
    "deviation_as_parameter",  # N(m, s) may be written with the standard deviation.
    "least_squares",
    "independence",
    "stationarity",
    "solving",
    "maximum_likelihood",  # The paragraph maximises a likelihood.
    "conclusion",  # The sentence draws one, with a word such as "hence".
    "quiz",
    "units",
    "errors",  # Something that was not understood is said about the errors.
    "correlated_shocks",  # Correlation is spoken of together with errors or shocks that have no equation.
    "condition",  # A condition is given in words alone.
    "unread",  # Prose in a language that has no word list, or a sentence that betahat failed on.
]


@dataclass(frozen=True, eq=False, kw_only=True)
class ScopedFact:
    """The base class of things that the notes state, such as a definition, with the stretch of text where it applies.

    It is certain within `span`. After that, up to the position `guessed_until`, it may still be used as a guess.
    """

    span: Span
    guessed_until: int = 0
    place: FilePlace | None = None
    # The relation that states the fact, if one does.
    link: ChainLink | None = None

    def source_at(self, position: int) -> FactSource | None:
        """Say how surely the fact holds at a position in the document: "stated", "guess", or None if it does not apply.

        It is "stated" within its span, and a "guess" after that up to `guessed_until`.
        """
        if self.span.covers(position):
            return "stated"
        return "guess" if self.span.start <= position < self.guessed_until else None

    def ended_at(self, position: int) -> Self:
        """Return the fact as one that is only a guess from `position` on."""
        return replace(self, span=Span(self.span.start, position), guessed_until=max(self.span.end, self.guessed_until))


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelFact(ScopedFact):
    """A regression model that the text states or implies."""

    regression: Regression
    # True if its equation is written out, rather than implied by a mean, a fitted line or an objective.
    has_equation: bool = True
    # True if an earlier `model` directive or setting supplies the assumptions that the text leaves out.
    is_from_directive: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class DefinitionFact(ScopedFact):
    """A definition `head = body` of a symbol or a function. The body is None if it could not be read."""

    head: Term
    body: Term | None
    # The body as it is written.
    side: ParsedSide | None = None
    # The passage or block that holds the definition. Outside it, the letter may have been put to another use.
    written_in: Span
    # True if the formula may be a claim about a meaning that the symbol already has, and so is checked.
    is_checked: bool = False
    # True if the text defines only the symbol's square, and the body is the positive root, though it may be negative.
    has_unknown_sign: bool = False
    # The conditions on a function's parameters under which the formula is given; None if they could not be read.
    domain: tuple[Term, ...] | None = ()
    # If there are any, the definition is only customary, and applies to a step that has one of these symbols.
    applies_beside: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False, kw_only=True)
class AssumptionFact(ScopedFact):
    """An assumption about the distribution of random variables, such as E[u_i] = 0."""

    assumption: Assumption
    # True if a directive or a setting gives the assumption. Later prose cannot then put it in doubt.
    is_from_directive: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class PremiseFact(ScopedFact):
    """A relation that later steps may use: a supposition, an equation being solved, a value, or an earlier claim."""

    relation: Term
    kind: PremiseKind


@dataclass(frozen=True, eq=False, kw_only=True)
class ObjectiveFact(ScopedFact):
    """A function that the text differentiates or minimises, with one of the variables in which it does so."""

    function: Term
    variable: Term
    # Which optimum the text asks for, if it says.
    sought: Optimum | None = None

    def is_solved_by(self, term: Term | None) -> bool:
        """True if the term is a name for the optimal value of the variable, as c* and ĉ are for c."""
        if term is None or term.op != Op.SYM:
            return False
        return any(names_a_solution(term.data, name) for name in self.variable.names)


@dataclass(frozen=True, eq=False, kw_only=True)
class PropertyFact(ScopedFact):
    """A property that a sentence gives a symbol in words, as in "A is symmetric"."""

    word: SymbolProperty


@dataclass(frozen=True, eq=False, kw_only=True)
class TopicMention(ScopedFact):
    """One mention of a topic, such as heteroskedasticity. The span is the text that the mention may bear on."""


@dataclass(frozen=True, eq=False, kw_only=True)
class NamedModelFact(ScopedFact):
    """A built-in model or notation that a directive, a setting or an option selects by name."""

    setting: Setting
    # False if only a notation was named.
    has_model: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnCountFact(ScopedFact):
    """The number of columns that the text gives the design matrix, such as k + 1."""

    columns: Term


@dataclass(frozen=True, eq=False, kw_only=True)
class ShapeFact(ScopedFact):
    """The numbers of rows and columns that the text gives a matrix, as in "R is m × k"."""

    shape: Shape


_F = TypeVar("_F", bound=ScopedFact)


class Timeline(Generic[_F]):
    """Facts of one kind, sorted by the position at which they begin, for look-up by position."""

    def __init__(self, facts: Iterable[_F] = ()) -> None:
        self._facts = sorted(facts, key=lambda fact: fact.span.start)
        self._starts = [fact.span.start for fact in self._facts]
        # What `applying` has found so far. Every reading of a step asks again.
        self._applying: dict[tuple[int, int], list[_F]] = {}

    def before(self, position: int, count: int = _MAX_RECENT) -> list[_F]:
        """Return the last `count` facts that begin at or before `position`, the latest first."""
        at = bisect_right(self._starts, position)
        return self._facts[max(0, at - count) : at][::-1]

    def latest(self, position: int) -> _F | None:
        """Return the last fact to begin at or before `position`, whether or not it still applies."""
        return next(iter(self.before(position, 1)), None)

    def applying(self, position: int, count: int = _MAX_RECENT) -> list[_F]:
        """Return the facts that hold, surely or as a guess, at a position in the document, the latest first.

        Only the last `count` facts to begin at or before that position are looked at.
        """
        if (key := (position, count)) not in self._applying:
            self._applying[key] = [fact for fact in self.before(position, count) if fact.source_at(position)]
        return self._applying[key].copy()

    def after(self, position: int) -> _F | None:
        """Return the first fact that begins after `position`, or None."""
        at = bisect_right(self._starts, position)
        return self._facts[at] if at < len(self._facts) else None


@dataclass(frozen=True, eq=False)
class DocumentFacts:
    """All that one document states, for look-up by position: models, definitions, assumptions, hypotheses and topics.

    `roles` says whether each relation is a claim, a definition and so on. Checking reads this, and never the prose.
    """

    # The role of each link, by its number.
    roles: Sequence[Role]
    # For each link whose sentence betahat itself failed on, the exception.
    faults: Mapping[int, str]
    models: Timeline[ModelFact]
    # The straight line and the matrix form that the document's letters suggest, for where it states no model.
    assumed_models: tuple[Regression, ...]
    named_models: Timeline[NamedModelFact]
    # The equations of layouts and of time series. In a recurrence, the body has earlier members of the head.
    indexed_models: Timeline[DefinitionFact]
    column_counts: Timeline[ColumnCountFact]
    # By the name of the matrix.
    shapes: Mapping[str, Timeline[ShapeFact]]
    # By the `definition_key` of the symbol or function.
    definitions: Mapping[str, Timeline[DefinitionFact]]
    # By the name of each subject without its index: u for u_i.
    assumptions: Mapping[str, Timeline[AssumptionFact]]
    premises: Timeline[PremiseFact]
    # The `assume` directives and settings that are not about a distribution.
    directive_premises: tuple[PremiseFact, ...]
    objectives: Timeline[ObjectiveFact]
    # By the bare symbol.
    properties: Mapping[str, Timeline[PropertyFact]]
    topics: Mapping[Topic, Timeline[TopicMention]]
    # What `topic_at` has found so far. Every reading of a step asks for the same few.
    _latest_mentions: dict[tuple[Topic, int], TopicMention | None] = field(default_factory=dict, init=False)

    def topic_at(self, topic: Topic, position: int, since: int = 0) -> TopicMention | None:
        """Return the latest mention of `topic` that applies at `position` and begins at or after `since`, or None."""
        if topic not in self.topics:
            return None
        if (topic, position) not in self._latest_mentions:
            self._latest_mentions[topic, position] = next(iter(self.topics[topic].applying(position)), None)
        latest = self._latest_mentions[topic, position]
        return latest if latest and latest.span.start >= since else None

    def last_mention(self, topic: Topic, position: int) -> TopicMention | None:
        """Return the latest mention of `topic` up to `position`, whether or not it still applies."""
        return self.topics[topic].latest(position) if topic in self.topics else None

    def property_of(self, name: str, position: int, *words: SymbolProperty) -> PropertyFact | None:
        """Return the statement, such as "A is symmetric", that gives the symbol `name` one of `words` at `position`.

        Return None if there is none. `name` has no subscript. The property that was given last wins; of the statements
        that repeat it, one that is still certain is preferred.
        """
        applying = self.properties[name].applying(position) if name in self.properties else ()
        found = [each for each in applying if each.word in words]
        agreeing = takewhile(lambda each: each.word == found[0].word, found)
        return next((each for each in agreeing if each.span.covers(position)), found[0] if found else None)


def mean_key(name: Symbol) -> str:
    """Return the string "mean of <name>", the key in `DocumentFacts.properties` for the mean of a sequence.

    What the text says of x̄ is stored under the key for the sequence x_i.
    """
    return f"mean of {name}"


def definition_key(head: Term) -> str:
    """Return the key under which the definitions of a symbol or a function are stored.

    A symbol's key is its name. Q(b) is defined at every b, so its key is "Q()". But se(b) is defined only for that
    estimator, so its key includes the argument.
    """
    if head.op != Op.CALL:
        return str(head.data)
    is_estimated = head.data.startswith((r"\hat", r"\tilde"))
    is_of_estimator = is_estimated or head.data.lower().replace(".", "") in _ESTIMATOR_FUNCTIONS
    return head.key if is_of_estimator and head.data not in "ST" else f"{head.data}()"
