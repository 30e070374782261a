"""A setting: all that is taken for granted when a claim is judged."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal

from derivations.terms.operators import MATRIX_OPS, Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import N, Term, rename, substitute

Kind = Literal[
    "equation",
    "mean",
    "variance",
    "uncorrelated",
    "independent",
    "identical",
    "normal",
    "law",
    "unrelated",
    "apart",
    "constraint",
]
_NO_NAMES: frozenset[Symbol] = frozenset()


def is_definable(term: Term) -> bool:
    """True if the term is a symbol whose subscripts, if any, are distinct index variables, as σ, x_i and h_ij are.

    Only such a term can stand on the left of a definition. The members x_1 and h_ii of those sequences cannot.
    """
    return term.op == Op.SYM and all(arg.op == Op.INDEX for arg in term.args) and len(term.free) == len(term.args)


@dataclass(frozen=True)
class Definition:
    """A symbol and what it stands for: `head`, such as e_i, equals `body` at every value of its indices.

    Two more fields are only notes, which affect neither proofs nor the comparison of definitions. `origin` says where
    it came from, such as "the model". If it is the closed form of a time series, `solves` holds the recurrence that it
    solves, and then any equation for the starting value.
    """

    head: Term
    body: Term
    origin: str = field(default="", compare=False)
    solves: tuple[Term, ...] = field(default=(), compare=False)

    @property
    def is_given_value(self) -> bool:
        """True if one of the user's givens sets the symbol to a value with no symbol in it, as β₁ = 0 does."""
        return self.origin == "given" and not self.body.names

    def with_body(self, body: Term) -> Definition:
        """Return the definition of the same symbol with another body."""
        return self if body is self.body else Definition(self.head, body, self.origin, self.solves)

    def rewritten(self, change: Callable[[Term], Term]) -> Definition:
        """Return the definition with `change`, such as a renaming, applied to each of its terms."""
        return Definition(change(self.head), change(self.body), self.origin, tuple(map(change, self.solves)))

    def at(self, indices: Iterable[Term]) -> Term:
        """Return what the defined symbol stands for at these indices: y_2 − ŷ_2 for e_i = y_i − ŷ_i at the index 2."""
        return _instance(self.head, self.body, tuple(indices))


@lru_cache(maxsize=1024)
def _instance(head: Term, body: Term, indices: tuple[Term, ...]) -> Term:
    changed = {old: new for old, new in zip(head.args, indices, strict=True) if old is not new}
    return substitute(body, changed) if changed else body


@dataclass(frozen=True)
class Assumption:
    """One fact that a theorem can cite. It holds at every index, those outside the sample included.

    | kind | says |
    |---|---|
    | equation | the subject, which is data, is generated as `value` |
    | mean, variance | the subject's mean, or variance (a matrix for a vector), is `value` |
    | uncorrelated | members of the subjects at different indices are uncorrelated |
    | independent | the rows (the subjects at one index) are independent of each other |
    | identical | the rows all have one law |
    | normal | all members of the subjects are jointly normal |
    | law | the subject has the named distribution `value`, whose mean and variance are assumed beside it |
    | unrelated | the subjects, each with all its members, are independent of each other |
    | apart | at each index, the first subject is independent of the others taken together |
    | constraint | the relation `value` holds; one between indices alone (i != j) restricts the claim's indices |

    Subjects are symbols with their indices. A fact about a law holds conditionally on `given`.
    """

    kind: Kind
    subjects: tuple[Term, ...] = ()
    value: Term | None = None
    given: tuple[Term, ...] = ()
    origin: str = field(default="", compare=False)
    # It comes with a built-in model, so a given about the same thing takes its place.
    by_default: bool = field(default=False, compare=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        """All the terms in the assumption: its subjects, what it is conditional on, and its value if it has one."""
        return (*self.subjects, *self.given, *([] if self.value is None else [self.value]))


def equations_among(assumptions: Iterable[Assumption]) -> dict[str, Definition]:
    """Return the assumptions that are model equations, each as a `Definition` under its left side's name."""
    return {
        fact.subjects[0].data: Definition(fact.subjects[0], fact.value, fact.origin)
        for fact in assumptions
        if fact.kind == "equation" and fact.value is not None
    }


def names_reached(
    terms: Sequence[Term], definitions: Mapping[str, Definition], equations: Mapping[str, Definition]
) -> frozenset[Symbol]:
    """Return the names that the terms use, directly or through these definitions and model equations."""
    found = terms[0].names if len(terms) == 1 else _NO_NAMES.union(*[term.names for term in terms])
    if found.isdisjoint(definitions) and found.isdisjoint(equations):
        return found
    waiting = list(found)
    for name in waiting:
        if (meaning := definitions.get(name) or equations.get(name)) and (new := meaning.body.names - found):
            found |= new
            waiting += new
    return found


@dataclass(frozen=True, eq=False, repr=False)
class Setting:
    """The definitions, assumptions and kinds of symbols under which a claim is judged.

    A symbol with no definition and no equation is arbitrary: random if `random` names it, and otherwise fixed. Nothing
    is known of a random symbol's law, or of how it depends on others, but what is assumed. A symbol that is the limit
    of a sum or a side of a shape is a size: a whole number, at least 1.
    """

    definitions: Mapping[str, Definition] = field(default_factory=dict)
    assumptions: tuple[Assumption, ...] = ()
    random: frozenset[str] = frozenset()
    # Declared fixed, so that no guess makes them random. The judges do not read it.
    fixed: frozenset[str] = frozenset()
    positive: frozenset[str] = frozenset()
    # Rows and columns, by name. A symbol that is not listed is a number.
    shapes: Mapping[str, tuple[Term, Term]] = field(default_factory=dict)
    # A free index runs over 1..size, unless `ranges` gives its name another size.
    size: Term = N
    ranges: Mapping[str, Term] = field(default_factory=dict)

    def __repr__(self) -> str:
        defined = [meaning.head for meaning in self.definitions.values()]
        return f"Setting(defines={defined}, assumptions={self.assumptions})"

    @cached_property
    def equations(self) -> Mapping[str, Definition]:
        """The model's equations, such as y_i = β₀ + β₁x_i + ε_i, each as a `Definition` under its left side's name."""
        return equations_among(self.assumptions)

    @cached_property
    def constraints(self) -> tuple[Term, ...]:
        """The relations that are assumed to hold, in the order of the assumptions."""
        return tuple(fact.value for fact in self.assumptions if fact.kind == "constraint" and fact.value is not None)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Every term in the definitions and assumptions, and the sample size."""
        defining = [term for meaning in self.definitions.values() for term in (meaning.head, meaning.body)]
        return (*defining, *[term for fact in self.assumptions for term in fact.terms], self.size)

    @cached_property
    def names(self) -> frozenset[str]:
        """The names of all the symbols that occur in the setting's definitions, assumptions and declarations."""
        return self.random.union(self.fixed, self.positive, self.shapes, *[term.names for term in self.terms])

    @cached_property
    def has_matrices(self) -> bool:
        """True if the setting declares any matrix shape, or any of its terms uses a matrix operator."""
        return bool(self.shapes) or any(not MATRIX_OPS.isdisjoint(term.ops) for term in self.terms)

    def meaning(self, name: str) -> Definition | None:
        """Return the definition of a symbol, or the model's equation for it, or None if it is arbitrary."""
        return self.definitions.get(name) or self.equations.get(name)

    def names_used_by(self, *terms: Term) -> frozenset[Symbol]:
        """Return the names that the terms use, directly or through definitions and equations."""
        return names_reached(terms, self.definitions, self.equations if self.assumptions else {})

    def is_random(self, term: Term) -> bool:
        """True if the term uses a random symbol, even inside a moment or through definitions and equations."""
        return not self.random.isdisjoint(self.names_used_by(term))

    def defining(self, *definitions: Definition) -> Setting:
        """Return the setting with these definitions added. Each replaces any earlier one of its symbol."""
        return replace(self, definitions={**self.definitions, **{new.head.data: new for new in definitions}})

    def assuming(self, *facts: Assumption) -> Setting:
        """Return the setting with these assumptions added at the end."""
        return replace(self, assumptions=(*self.assumptions, *facts))

    def without(self, *facts: Assumption) -> Setting:
        """Return a copy of the setting with these assumptions removed.

        A variable stays random when its equation is removed. So if y_i = β₀ + β₁x_i + ε_i is removed and ε is random, y
        is added to the names in `random`.
        """
        dropped = [fact.subjects[0] for fact in facts if fact.kind == "equation"]
        random = self.random | {data.data for data in dropped if self.names_used_by(data) & self.random}
        return replace(self, assumptions=tuple(fact for fact in self.assumptions if fact not in facts), random=random)

    def undefining(self, *names: str) -> Setting:
        """Return a copy of the setting without the definitions of the symbols with these names."""
        return replace(self, definitions={name: old for name, old in self.definitions.items() if name not in names})

    def renamed(self, names: Mapping[str, str]) -> Setting:
        """Return the setting with its symbols renamed throughout. `names` maps old names to new ones."""

        def term(old: Term) -> Term:
            return rename(old, names)

        def each(old: Iterable[str]) -> frozenset[str]:
            return frozenset(names.get(name, name) for name in old)

        def fact(old: Assumption) -> Assumption:
            subjects, given = tuple(map(term, old.subjects)), tuple(map(term, old.given))
            return replace(old, subjects=subjects, value=old.value and term(old.value), given=given)

        definitions = [old.rewritten(term) for old in self.definitions.values()]
        return Setting(
            {new.head.data: new for new in definitions},
            tuple(map(fact, self.assumptions)),
            each(self.random),
            each(self.fixed),
            each(self.positive),
            {names.get(name, name): (term(rows), term(columns)) for name, (rows, columns) in self.shapes.items()},
            term(self.size),
            {name: term(size) for name, size in self.ranges.items()},
        )
