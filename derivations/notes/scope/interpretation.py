"""One reading of a step: what it claims, the setting in which to judge that, and what each part of it rests on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

from derivations.notes.facts import DefinitionFact, DocumentFacts, FactSource, PremiseFact, ScopedFact
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, ParsedFormula
from derivations.notes.parsing.term_forms import summands
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.shapes import MAX_STEPS, ShapeError, infer
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term

# For each open question, the number of the option taken. A question that is not listed gets its first option.
Choices: TypeAlias = tuple[tuple[str, int], ...]
_STEPS_FOR_A_TRY = 250
_Option = TypeVar("_Option")


class Dependency(NamedTuple):
    """Something that a reading rests on. Words stand for a choice that is neither a definition nor an assumption."""

    content: Definition | Assumption | Regression | str
    source: FactSource
    # What the text says, where it says anything.
    fact: ScopedFact | None = None

    @property
    def is_open_to_doubt(self) -> bool:
        """Whether it is a guess, or a definition that is itself checked. A proof is better without it."""
        return self.source == "guess" or (isinstance(self.fact, DefinitionFact) and self.fact.is_checked)


class Suppositions(NamedTuple):
    """What is taken to hold besides the meanings of the symbols."""

    premises: tuple[tuple[PremiseFact, FactSource], ...] = ()
    # Symbols that are being solved for, whatever they mean elsewhere, and other names that the text gives them.
    unknowns: tuple[Symbol, ...] = ()
    aliases: tuple[tuple[Symbol, Symbol], ...] = ()


@dataclass(frozen=True, eq=False)
class Interpretation:
    # A step with ± claims two relations; so does a normal law, of its mean and of its variance.
    claims: tuple[Term, ...]
    setting: Setting
    # By the name that is defined, by the assumption, or by the words.
    dependencies: Mapping[Hashable, Dependency]
    model: Regression | None
    has_a_stated_model: bool
    # Names that stand for what they are, though nothing defines them: data, parameters, variables with a law.
    known_symbols: frozenset[str]
    # Names for the values of unknown functions, and symbols whose definitions could not be followed.
    unknown_calls: frozenset[str]
    unread_symbols: frozenset[str]
    choices: Choices
    suppositions: Suppositions
    # How many options each open question has.
    option_counts: Mapping[str, int]
    # Whether it is one of the many that are tried on a failing step. Shapes that fit are nearly always found early.
    is_speculative: bool = False

    def unknown_symbols(self, term: Term) -> frozenset[Symbol]:
        """The symbols behind a term that have no meaning."""
        return frozenset(
            name for name in self.setting.reach(term) - self.known_symbols if not self.setting.meaning(name)
        )

    @cached_property
    def with_shapes(self) -> tuple[tuple[Term, Setting], ...] | ShapeError:
        """Each claim with the setting in which its shapes are filled in; or why they cannot be."""
        steps = _STEPS_FOR_A_TRY if self.is_speculative else MAX_STEPS
        try:
            return tuple(infer(claim, self.setting, steps) for claim in self.claims)
        except ShapeError as error:
            return error.with_traceback(None)

    @cached_property
    def one_sided_unknowns(self) -> frozenset[Symbol]:
        """The symbols with no meaning that only one side has, and of which nothing is assumed."""
        left, right = map(self.unknown_symbols, self.claims[0].args)
        return (left ^ right) - self.setting.reach(*self.setting.constraints)

    @property
    def cannot_hold(self) -> bool:
        """Whether it cannot hold, because a foreign symbol stands alone on a side, or is added to it, just once."""
        claim = self.claims[0]
        terms = [term for side in claim.args for _, term in summands(side)]
        alone = [term.data for term in terms if term.op == Op.SYM and term.data in self.one_sided_unknowns]
        return any(sum(name in self.setting.reach(term) for term in terms) == 1 for name in alone)

    def with_claim(self, claim: Term) -> Interpretation:
        """The same reading of another claim."""
        return replace(self, claims=(claim,))

    def with_guesses(self, assumptions: Iterable[Assumption]) -> Interpretation:
        """This reading with further assumptions, each of them a guess."""
        new = [each for each in dict.fromkeys(assumptions) if each not in self.dependencies]
        dependencies = dict(self.dependencies)
        dependencies.update((each, Dependency(each, "guess")) for each in new)
        return replace(self, setting=self.setting.assuming(*new), dependencies=dependencies)


@dataclass(eq=False)
class InterpretationBuilder:
    """An interpretation in the making."""

    text: ParsedDocument
    facts: DocumentFacts
    link: ChainLink
    choices: Mapping[str, int]
    option_counts: dict[str, int] = field(default_factory=dict)
    dependencies: dict[Hashable, Dependency] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    assumptions: list[Assumption] = field(default_factory=list)
    # Every name that has been followed to its meaning.
    seen: set[Symbol] = field(default_factory=set)
    known_symbols: set[str] = field(default_factory=set)
    unknown_calls: set[str] = field(default_factory=set)
    unread_symbols: set[str] = field(default_factory=set)
    # The call that each opaque name stands for.
    calls: dict[Symbol, Term] = field(default_factory=dict)
    random: set[Symbol] = field(default_factory=set)
    fixed: set[str] = field(default_factory=set)

    @property
    def position(self) -> int:
        return self.link.position

    @property
    def formula(self) -> ParsedFormula:
        return self.text.formulas[self.link.position]

    @property
    def size(self) -> Term:
        return self.formula.section.vocabulary.size

    def choose(self, question: str, options: Sequence[_Option]) -> _Option:
        if len(options) > 1:
            self.option_counts[question] = max(len(options), self.option_counts.get(question, 0))
        return options[min(self.choices.get(question, 0), len(options) - 1)]

    def depend_on(self, words: str, source: FactSource, fact: ScopedFact | None = None) -> None:
        self.dependencies[words] = Dependency(words, source, fact)

    def assume(self, assumption: Assumption, source: FactSource, fact: ScopedFact | None = None) -> None:
        if assumption not in self.dependencies:
            self.assumptions.append(assumption)
            self.dependencies[assumption] = Dependency(assumption, source, fact)

    def withdraw(self, assumptions: Iterable[Assumption]) -> None:
        for each in assumptions:
            self.assumptions.remove(each)
            del self.dependencies[each]

    def define(self, definition: Definition, source: FactSource, fact: DefinitionFact | None = None) -> None:
        self.definitions[definition.head.data] = definition
        self.dependencies[definition.head.data] = Dependency(definition, source, fact)

    def has_topic(self, *words: str, since: int = 0) -> bool:
        """Whether any of these topics has been raised, at or after `since`, and still applies."""
        return any(self.facts.topic_at(word, self.position, since) for word in words)

    def reach(self, *terms: Term) -> frozenset[Symbol]:
        return Setting(self.definitions, tuple(self.assumptions)).reach(*terms)

    def is_primitive(self, name: str) -> bool:
        """Whether it occurs, and has neither a definition nor an equation."""
        is_generated = any(each.kind == "equation" and each.subjects[0].data == name for each in self.assumptions)
        return name in self.seen and name not in self.definitions and not is_generated
