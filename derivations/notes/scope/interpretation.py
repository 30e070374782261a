"""One reading of a step: what it claims, the setting in which to judge that, and what each part of it rests on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

from derivations.notes.facts import Fact, Facts, Meaning, Premise, Source
from derivations.notes.parsing.forms import summands
from derivations.notes.parsing.text import Formula, Link, Text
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


class Ground(NamedTuple):
    """Something that a reading rests on. Words stand for a choice that is neither a definition nor an assumption."""

    content: Definition | Assumption | Regression | str
    source: Source
    # What the text says, where it says anything.
    fact: Fact | None = None

    @property
    def is_open_to_doubt(self) -> bool:
        """Whether it is a guess, or a definition that is itself checked. A proof is better without it."""
        return self.source == "guess" or (isinstance(self.fact, Meaning) and self.fact.is_checked)


class Frame(NamedTuple):
    """What is taken to hold besides the meanings of the symbols."""

    premises: tuple[tuple[Premise, Source], ...] = ()
    # Symbols that are being solved for, whatever they mean elsewhere, and other names that the text gives them.
    unknowns: tuple[Symbol, ...] = ()
    aliases: tuple[tuple[Symbol, Symbol], ...] = ()


@dataclass(frozen=True, eq=False)
class Interpretation:
    # A step with ± claims two relations; so does a normal law, of its mean and of its variance.
    claims: tuple[Term, ...]
    setting: Setting
    # By the name that is defined, by the assumption, or by the words.
    grounds: Mapping[Hashable, Ground]
    model: Regression | None
    has_a_stated_model: bool
    # Names that stand for what they are, though nothing defines them: data, parameters, variables with a law.
    known: frozenset[str]
    # Names for the values of unknown functions, and symbols whose definitions could not be followed.
    opaque: frozenset[str]
    unread: frozenset[str]
    choices: Choices
    frame: Frame
    # How many options each open question has.
    questions: Mapping[str, int]
    # Whether it is one of the many that are tried on a failing step. Shapes that fit are nearly always found early.
    is_a_try: bool = False

    def unknown(self, term: Term) -> frozenset[Symbol]:
        """The symbols behind a term that have no meaning."""
        return frozenset(name for name in self.setting.reach(term) - self.known if not self.setting.meaning(name))

    @cached_property
    def fitted(self) -> tuple[tuple[Term, Setting], ...] | ShapeError:
        """Each claim with the setting in which its shapes are filled in; or why they cannot be."""
        steps = _STEPS_FOR_A_TRY if self.is_a_try else MAX_STEPS
        try:
            return tuple(infer(claim, self.setting, steps) for claim in self.claims)
        except ShapeError as error:
            return error.with_traceback(None)

    @cached_property
    def foreign(self) -> frozenset[Symbol]:
        """The symbols with no meaning that only one side has, and of which nothing is assumed."""
        left, right = map(self.unknown, self.claims[0].args)
        return (left ^ right) - self.setting.reach(*self.setting.constraints)

    @property
    def is_hopeless(self) -> bool:
        """Whether it cannot hold, because a foreign symbol stands alone on a side, or is added to it, just once."""
        claim = self.claims[0]
        terms = [term for side in claim.args for _, term in summands(side)]
        alone = [term.data for term in terms if term.op == Op.SYM and term.data in self.foreign]
        return any(sum(name in self.setting.reach(term) for term in terms) == 1 for name in alone)

    def about(self, claim: Term) -> Interpretation:
        """The same reading of another claim."""
        return replace(self, claims=(claim,))

    def supposing(self, assumptions: Iterable[Assumption]) -> Interpretation:
        """This reading with further assumptions, each of them a guess."""
        new = [each for each in dict.fromkeys(assumptions) if each not in self.grounds]
        grounds = dict(self.grounds)
        grounds.update((each, Ground(each, "guess")) for each in new)
        return replace(self, setting=self.setting.assuming(*new), grounds=grounds)


@dataclass(eq=False)
class Draft:
    """An interpretation in the making."""

    text: Text
    facts: Facts
    link: Link
    choices: Mapping[str, int]
    questions: dict[str, int] = field(default_factory=dict)
    grounds: dict[Hashable, Ground] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    assumptions: list[Assumption] = field(default_factory=list)
    # Every name that has been followed to its meaning.
    seen: set[Symbol] = field(default_factory=set)
    known: set[str] = field(default_factory=set)
    opaque: set[str] = field(default_factory=set)
    unread: set[str] = field(default_factory=set)
    # The call that each opaque name stands for.
    calls: dict[Symbol, Term] = field(default_factory=dict)
    random: set[Symbol] = field(default_factory=set)
    fixed: set[str] = field(default_factory=set)

    @property
    def position(self) -> int:
        return self.link.position

    @property
    def formula(self) -> Formula:
        return self.text.formulas[self.link.position]

    @property
    def size(self) -> Term:
        return self.formula.section.vocabulary.size

    def ask(self, question: str, options: Sequence[_Option]) -> _Option:
        if len(options) > 1:
            self.questions[question] = max(len(options), self.questions.get(question, 0))
        return options[min(self.choices.get(question, 0), len(options) - 1)]

    def rest_on(self, words: str, source: Source, fact: Fact | None = None) -> None:
        self.grounds[words] = Ground(words, source, fact)

    def assume(self, assumption: Assumption, source: Source, fact: Fact | None = None) -> None:
        if assumption not in self.grounds:
            self.assumptions.append(assumption)
            self.grounds[assumption] = Ground(assumption, source, fact)

    def withdraw(self, assumptions: Iterable[Assumption]) -> None:
        for each in assumptions:
            self.assumptions.remove(each)
            del self.grounds[each]

    def define(self, definition: Definition, source: Source, fact: Meaning | None = None) -> None:
        self.definitions[definition.head.data] = definition
        self.grounds[definition.head.data] = Ground(definition, source, fact)

    def topic(self, *words: str, since: int = 0) -> bool:
        """Whether any of these topics has been raised, at or after `since`, and still applies."""
        return any(self.facts.topic(word, self.position, since) for word in words)

    def reach(self, *terms: Term) -> frozenset[Symbol]:
        return Setting(self.definitions, tuple(self.assumptions)).reach(*terms)

    def is_primitive(self, name: str) -> bool:
        """Whether it occurs, and has neither a definition nor an equation."""
        is_generated = any(each.kind == "equation" and each.subjects[0].data == name for each in self.assumptions)
        return name in self.seen and name not in self.definitions and not is_generated
