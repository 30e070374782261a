"""One reading of a step (`Interpretation`), and the object in which a reading is put together."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeAlias, TypeVar

from derivations.notes.facts import DefinitionFact, DocumentFacts, FactSource, PremiseFact, ScopedFact, Topic
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, ParsedFormula
from derivations.notes.parsing.term_forms import summands
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Definition, Setting, equations_among, names_reached
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term

# An open question is a point on which a step can be read in several ways, such as "model" or the meaning of a symbol.
# `Choices` gives the number of the option taken for each. A question that is not listed gets its first option.
Choices: TypeAlias = tuple[tuple[str, int], ...]
_SHAPE_STEPS, _SPECULATIVE_SHAPE_STEPS = 1_500, 200
_Option = TypeVar("_Option")
_Answer = TypeVar("_Answer")
_Arguments = ParamSpec("_Arguments")


class Dependency(NamedTuple):
    """A fact that an interpretation of a step relies on. `source` says whether it is stated, a convention or a guess.

    The content is a definition, an assumption or a model. Any other choice is given in words, such as "x is fixed".
    """

    content: Definition | Assumption | Regression | str
    source: FactSource
    # The statement in the text that it comes from, if there is one.
    fact: ScopedFact | None = None

    @property
    def is_open_to_doubt(self) -> bool:
        """True if the fact is a guess, or is a formula of the notes that is itself being checked and may be wrong.

        A proof that does without such a fact is preferred.
        """
        return self.source == "guess" or (isinstance(self.fact, DefinitionFact) and self.fact.is_checked)


class Suppositions(NamedTuple):
    """The extra premises, such as "if x̄ = 0" or earlier equations, that are taken as true while one step is checked.

    Each of `premises` comes with its source, "stated" or "guess". `unknowns` are symbols that are being solved for, and
    so lose their definitions. `aliases` pairs another name with its unknown, as (b̂, b). If `solves_lemmas`, each
    earlier equation is solved for a symbol and substituted, and not kept as a constraint.
    """

    premises: tuple[tuple[PremiseFact, FactSource], ...] = ()
    # Symbols that are being solved for. They lose whatever meaning they have elsewhere.
    unknowns: tuple[Symbol, ...] = ()
    # Other names that the text gives the unknowns, as pairs such as (b̂, b).
    aliases: tuple[tuple[Symbol, Symbol], ...] = ()
    # Whether each lemma is solved for one of its symbols, rather than kept as a constraint.
    solves_lemmas: bool = False


@dataclass(frozen=True, eq=False)
class Interpretation:
    """One way to understand a step, also called a reading: its claim, the setting to judge it in, and the facts
    relied on.
    """

    # Usually one relation. A step with ± claims two, and so does a law read as a mean and a variance.
    claims: tuple[Term, ...]
    setting: Setting
    # The key is the defined name, the assumption, or the words of the dependency.
    dependencies: Mapping[Hashable, Dependency]
    model: Regression | None
    has_a_stated_model: bool
    # Symbols that need no definition: data, parameters, and variables with a distribution.
    known_symbols: frozenset[str]
    # The stand-in symbols for the values of unknown functions.
    unknown_calls: frozenset[str]
    # Symbols whose definitions could not be followed.
    unread_symbols: frozenset[str]
    choices: Choices
    suppositions: Suppositions
    # How many options each open question has.
    option_counts: Mapping[str, int]
    # True for the many readings that are tried on a failing step. Their search for shapes is cut short, since shapes
    # that fit are nearly always found early.
    is_speculative: bool = False
    # True if it is read in a layout or the model of a series, and nothing about its lags or its laws is left open.
    has_an_indexed_model: bool = False
    # True if the first unit has been put for the index of a step about any one unit.
    is_about_one_unit: bool = False

    def unknown_symbols(self, term: Term) -> frozenset[Symbol]:
        """Return the unexplained symbols that occur in `term`, or in the definitions that it uses.

        A symbol is unexplained if it has no definition or model equation, and is not among `known_symbols`: the data,
        the parameters, and the variables with a distribution.
        """
        return frozenset(
            name for name in self.setting.names_used_by(term) - self.known_symbols if not self.setting.meaning(name)
        )

    @cached_property
    def with_shapes(self) -> tuple[tuple[Term, Setting], ...] | ShapeError:
        """A (claim, setting) pair for each claim of the step, with the dimensions of all its matrices inferred.

        If no dimensions fit, the value is the ShapeError itself, which is not raised.
        """
        steps = _SPECULATIVE_SHAPE_STEPS if self.is_speculative else _SHAPE_STEPS
        try:
            return tuple(infer(claim, self.setting, steps) for claim in self.claims)
        except ShapeError as error:
            return error.with_traceback(None)

    @cached_property
    def one_sided_unknowns(self) -> frozenset[Symbol]:
        """The unexplained symbols that occur on just one side of the claim, directly or by way of definitions.

        A symbol is unexplained if it has no definition, and is not known as data, a parameter or a random variable. One
        that a constraint mentions is left out. Such symbols suggest that the step cannot be proved as it is understood.
        """
        left, right = map(self.unknown_symbols, self.claims[0].args)
        return (left ^ right) - self.setting.names_used_by(*self.setting.constraints)

    @property
    def cannot_hold(self) -> bool:
        """True if the claim is plainly not an identity, because it adds an undefined symbol that nothing can cancel.

        An example is c in a + b = b + a + c: it is a whole summand of one side, and occurs nowhere else.
        """
        claim = self.claims[0]
        terms = [term for side in claim.args for _, term in summands(side)]
        alone = [term.data for term in terms if term.op == Op.SYM and term.data in self.one_sided_unknowns]
        return any(sum(name in self.setting.names_used_by(term) for term in terms) == 1 for name in alone)

    def with_claim(self, claim: Term) -> Interpretation:
        """Return this reading with `claim` in place of its own claims."""
        return replace(self, claims=(claim,))

    def with_guesses(self, assumptions: Iterable[Assumption]) -> Interpretation:
        """Return this reading with further assumptions, each recorded as a guess."""
        new = [each for each in dict.fromkeys(assumptions) if each not in self.dependencies]
        dependencies = dict(self.dependencies)
        dependencies.update((each, Dependency(each, "guess")) for each in new)
        return replace(self, setting=self.setting.assuming(*new), dependencies=dependencies)


@dataclass(eq=False)
class InterpretationBuilder:
    """Collects the definitions, assumptions and guesses for one way of understanding one step of the notes.

    `link` is the step, `text` the parsed document, and `facts` what the document states. `choices` says which option to
    take for each ambiguity, by default the first. Many functions add to a builder, and an `Interpretation` is then made
    from it.
    """

    text: ParsedDocument
    facts: DocumentFacts
    link: ChainLink
    choices: Mapping[str, int]
    # If false, the step is read as if the text had no layout and no model of a series.
    may_be_indexed: bool = True
    # What `once_per_step` has worked out. All the builders of one step share it.
    answers: dict[Hashable, Any] = field(default_factory=dict)
    option_counts: dict[str, int] = field(default_factory=dict)
    dependencies: dict[Hashable, Dependency] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    assumptions: list[Assumption] = field(default_factory=list)
    # Every name that has been followed to its meaning.
    seen: set[Symbol] = field(default_factory=set)
    known_symbols: set[str] = field(default_factory=set)
    unknown_calls: set[str] = field(default_factory=set)
    unread_symbols: set[str] = field(default_factory=set)
    # The call that each name in `unknown_calls` stands for.
    calls: dict[Symbol, Term] = field(default_factory=dict)
    random: set[Symbol] = field(default_factory=set)
    fixed: set[str] = field(default_factory=set)
    # True once a definition such as p = P(D_i = 1) has been read as being about the first unit.
    is_about_one_unit: bool = False

    @property
    def position(self) -> int:
        """The position of the step's formula in the document: an integer that grows in reading order."""
        return self.link.position

    @property
    def formula(self) -> ParsedFormula:
        """The formula that holds the step."""
        return self.text.formulas[self.link.position]

    @property
    def size(self) -> Term:
        """The letter for the sample size in the step's section, such as n."""
        return self.formula.section.vocabulary.size

    def choose(self, question: str, options: Sequence[_Option]) -> _Option:
        """Return the option that `choices` selects for the ambiguity named `question`, by default the first.

        The number of options is recorded, so that later interpretations of the step can try the others.
        """
        if len(options) > 1:
            self.option_counts[question] = max(len(options), self.option_counts.get(question, 0))
        return options[min(self.choices.get(question, 0), len(options) - 1)]

    def depend_on(self, words: str, source: FactSource, fact: ScopedFact | None = None) -> None:
        """Record that the interpretation relies on something that is given only in words, such as "the regressors are
        fixed".

        `source` says whether it is stated, a convention or a guess, and `fact` is the text's statement, if any.
        """
        self.dependencies[words] = Dependency(words, source, fact)

    def assume(self, assumption: Assumption, source: FactSource, fact: ScopedFact | None = None) -> None:
        """Add an assumption under which the step is checked, and record it as a fact that the verdict may rely on.

        `source` says whether it is stated, a convention or a guess, and `fact` is the text's statement, if any. Nothing
        is done if the builder has this assumption already.
        """
        if assumption not in self.dependencies:
            self.assumptions.append(assumption)
            self.dependencies[assumption] = Dependency(assumption, source, fact)

    def withdraw(self, assumptions: Iterable[Assumption]) -> None:
        """Remove these assumptions, and their dependencies, from the reading."""
        for each in assumptions:
            self.assumptions.remove(each)
            del self.dependencies[each]

    def define(self, definition: Definition, source: FactSource, fact: DefinitionFact | None = None) -> None:
        """Add the definition of a symbol, in place of any that it had, and record it as a dependency.

        `source` says whether it is stated, a convention or a guess, and `fact` is the text's statement, if any.
        """
        self.definitions[definition.head.data] = definition
        self.dependencies[definition.head.data] = Dependency(definition, source, fact)

    def has_topic(self, *topics: Topic, since: int = 0) -> bool:
        """True if the text raises one of these topics, such as heteroskedasticity, so that it applies at the step.

        Mentions before the position `since` do not count.
        """
        return any(self.facts.topic_at(topic, self.position, since) for topic in topics)

    def names_used_by(self, *terms: Term) -> frozenset[Symbol]:
        """Return the symbols of these terms, and of the definitions and model equations that they lead to."""
        return names_reached(terms, self.definitions, equations_among(self.assumptions))

    def is_primitive(self, name: str) -> bool:
        """True if the symbol has been met in interpreting this step, and has no definition and no model equation.

        Such a symbol stands only for itself, as the data x_i or a parameter does.
        """
        is_generated = any(each.kind == "equation" and each.subjects[0].data == name for each in self.assumptions)
        return name in self.seen and name not in self.definitions and not is_generated


def once_per_step(
    function: Callable[Concatenate[InterpretationBuilder, _Arguments], _Answer],
) -> Callable[Concatenate[InterpretationBuilder, _Arguments], _Answer]:
    """Decorate a function of a builder so that it runs once for each step and arguments, however many readings ask.

    The function may use only the builder's document, facts and step. Its callers must not change what it returns.
    """

    @wraps(function)
    def remembering(builder: InterpretationBuilder, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Answer:
        key = function, args, *kwargs.items()
        if key not in builder.answers:
            builder.answers[key] = function(builder, *args, **kwargs)
        answer: _Answer = builder.answers[key]
        return answer

    return remembering
