"""Collect the facts of a document while it is read from start to end."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import TypeVar

from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.facts import (
    AssumptionFact,
    ColumnCountFact,
    DefinitionFact,
    DocumentFacts,
    ModelFact,
    NamedModelFact,
    ObjectiveFact,
    PremiseFact,
    PropertyFact,
    Role,
    ScopedFact,
    ShapeFact,
    Timeline,
    Topic,
    TopicMention,
    definition_key,
)
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, Sentence, Span
from derivations.notes.parsing.term_forms import summands
from derivations.notes.sources.places import FilePlace
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, Regression, i
from derivations.terms.setting import Assumption
from derivations.terms.term import Term, sym

_Key = TypeVar("_Key", bound=str)
_F = TypeVar("_F", bound=ScopedFact)


class FactCollector:
    """Accumulates the models, definitions, assumptions and other facts of a document while it is read in order.

    `facts` returns them as a `DocumentFacts`, which has the same fields.
    """

    def __init__(self, text: ParsedDocument) -> None:
        self.text = text
        self.roles: list[Role] = ["claim"] * len(text.links)
        self.faults: dict[int, str] = {}
        self.models: list[ModelFact] = []
        self.assumed_models: tuple[Regression, ...] = ()
        self.named_models: list[NamedModelFact] = []
        self.indexed_models: list[DefinitionFact] = []
        self.column_counts: list[ColumnCountFact] = []
        self.shapes: defaultdict[str, list[ShapeFact]] = defaultdict(list)
        self.definitions: defaultdict[str, list[DefinitionFact]] = defaultdict(list)
        self.assumptions: defaultdict[str, list[AssumptionFact]] = defaultdict(list)
        self.premises: list[PremiseFact] = []
        self.directive_premises: list[PremiseFact] = []
        self.objectives: list[ObjectiveFact] = []
        self.properties: defaultdict[str, list[PropertyFact]] = defaultdict(list)
        self.topics: defaultdict[Topic, list[TopicMention]] = defaultdict(list)
        # The symbols and functions that have occurred in a relation so far.
        self.used_symbols: set[str] = set()

    @property
    def regressions(self) -> list[Regression]:
        """The regression models that the text may be about at this point, the likeliest first.

        They are the last two that it stated, and then the default ones that its letters suggest.
        """
        return [*[each.regression for each in self.models[:-3:-1]], *self.assumed_models]

    @property
    def errors(self) -> list[Term]:
        """The symbols that the words "the errors" refer to at this point of the text, such as [ε_i].

        If the latest model is an ANOVA or panel model, they are its error terms, such as ε_ij. Otherwise it is the
        error of the likeliest regression model. The list is empty if there is no model.
        """
        for model in self.indexed_models[-1:]:
            is_latest = not self.models or self.models[-1].span.start <= model.span.start
            if is_latest and model.link and model.body and len(model.head.args) > 1:
                members = [each for _, each in summands(model.body) if each.op == Op.SYM]
                return [each for each in members if each.args == model.head.args and each.data.letter in ERROR_LETTERS]
        return [sym(model.error.member, i) for model in self.regressions[:1]]

    def add_definition(self, fact: DefinitionFact) -> None:
        """Record a definition under the key of its symbol or function."""
        self.definitions[definition_key(fact.head)].append(fact)

    def add_assumption(self, fact: AssumptionFact) -> None:
        """Record an assumption under each variable that it is about."""
        for subject in fact.assumption.subjects:
            self.assumptions[subject.data.whole].append(fact)

    def add_stated_assumptions(
        self,
        assumptions: Iterable[Assumption],
        prose: TokenisedSentence,
        place: FilePlace | None,
        link: ChainLink | None = None,
        is_qualified: bool = False,
    ) -> None:
        """Record assumptions made in the sentence `prose`, to hold over the text that the sentence governs.

        `place` and `link` are the file position and the step that state them. A mere reminder ("recall that") of an
        assumption that is in force is skipped. `is_qualified` says that words which are not understood may limit the
        assumptions, so that they are guesses from the start.
        """
        span, guessed_until = prose.assumption_scope
        if is_qualified:
            span = Span(span.start, span.start)
        for each in assumptions:
            if "reminder" in prose.cues and self._is_in_force(each, span.start):
                continue
            self.add_assumption(
                AssumptionFact(span=span, guessed_until=guessed_until, place=place, link=link, assumption=each)
            )

    def _is_in_force(self, assumption: Assumption, position: int) -> bool:
        """True if this is the latest assumption of its kind about its first variable, and is stated at `position`."""
        earlier = self.assumptions.get(assumption.subjects[0].data.whole, []) if assumption.subjects else []
        of_its_kind = (each for each in reversed(earlier) if each.assumption.kind == assumption.kind)
        # A passing mention of the same assumption does not end an earlier statement of it.
        repeats = takewhile(lambda each: each.assumption == assumption, of_its_kind)
        latest = next((each for each in repeats if each.span.covers(position)), None)
        if latest is None:
            return False
        # A new model may have new errors, of which the assumption has yet to be stated.
        return not self.models or self.models[-1].span.start <= latest.span.start

    def add_topic(self, topic: Topic, span: Span) -> None:
        """Record that the text mentions a topic, such as unequal variances, which may bear on the steps in `span`.

        Nothing is added if the topic's latest mention has that very span.
        """
        mentions = self.topics[topic]
        if not mentions or mentions[-1].span != span:
            mentions.append(TopicMention(span=span))

    def record_fault(self, sentence: Sentence, cause: str) -> None:
        """Record an internal error, with the message `cause`, that betahat hit while reading this sentence.

        It is reported on the sentence's steps or, if it has none, on the next step. The rest of the section is marked
        as following text that was not understood.
        """
        span = sentence.extents.sentence
        self.add_topic("unread", Span(span.start, sentence.extents.division.end))
        later = [link for link in self.text.links if link.position >= span.start]
        links = [link for link in later if span.covers(link.position)] or later[:1]
        self.faults.update({link.number: cause for link in links})

    def facts(self) -> DocumentFacts:
        """Return what has been collected, indexed for look-up by position."""
        return DocumentFacts(
            tuple(self.roles),
            self.faults,
            Timeline(self.models),
            self.assumed_models,
            Timeline(self.named_models),
            Timeline(self.indexed_models),
            Timeline(self.column_counts),
            _timelines(self.shapes.items()),
            _timelines(self.definitions.items()),
            _timelines(self.assumptions.items()),
            Timeline(self.premises),
            tuple(self.directive_premises),
            Timeline(self.objectives),
            _timelines(self.properties.items()),
            _timelines(self.topics.items()),
        )


def _timelines(lists: Iterable[tuple[_Key, list[_F]]]) -> dict[_Key, Timeline[_F]]:
    return {key: Timeline(facts) for key, facts in lists if facts}
