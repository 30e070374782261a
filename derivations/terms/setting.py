"""A setting: all that is taken for granted when a claim is judged."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal

from derivations.terms.operators import MATRIX_OPS, Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import N, Term, rename, substitute

Kind = Literal[
    "equation", "mean", "variance", "uncorrelated", "independent", "identical", "normal", "unrelated", "constraint"
]


def is_head(term: Term) -> bool:
    """Whether it is a symbol with a different index variable in each place."""
    return term.op == Op.SYM and all(arg.op == Op.INDEX for arg in term.args) and len(term.free) == len(term.args)


@dataclass(frozen=True)
class Definition:
    """`head` is a symbol with distinct indices. It stands for `body` at every value of them."""

    head: Term
    body: Term
    origin: str = field(default="", compare=False)

    def with_body(self, body: Term) -> Definition:
        return self if body is self.body else Definition(self.head, body, self.origin)

    def at(self, indices: Iterable[Term]) -> Term:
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
    | unrelated | the subjects, each with all its members, are independent of each other |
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
        return (*self.subjects, *self.given, *([] if self.value is None else [self.value]))


@dataclass(frozen=True, eq=False, repr=False)
class Setting:
    """A symbol with no definition and no equation is arbitrary: random if `random` names it, else fixed.

    Nothing is known of a random symbol's law, or of how it depends on others, but what is assumed.
    A symbol that is the limit of a sum or a side of a shape is a size: a whole number, at least 1.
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
        """The model's equations, by the name of the data that each generates."""
        return {
            fact.subjects[0].data: Definition(fact.subjects[0], fact.value, fact.origin)
            for fact in self.assumptions
            if fact.kind == "equation" and fact.value is not None
        }

    @cached_property
    def constraints(self) -> tuple[Term, ...]:
        return tuple(fact.value for fact in self.assumptions if fact.kind == "constraint" and fact.value is not None)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        defining = [term for meaning in self.definitions.values() for term in (meaning.head, meaning.body)]
        return (*defining, *[term for fact in self.assumptions for term in fact.terms], self.size)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every symbol that the setting speaks of."""
        return self.random.union(self.fixed, self.positive, self.shapes, *[term.names for term in self.terms])

    @cached_property
    def has_matrices(self) -> bool:
        return bool(self.shapes) or any(not MATRIX_OPS.isdisjoint(term.ops) for term in self.terms)

    def meaning(self, name: str) -> Definition | None:
        return self.definitions.get(name) or self.equations.get(name)

    def reach(self, *terms: Term) -> frozenset[Symbol]:
        """The names that the terms use, directly or through definitions and equations."""
        found: set[Symbol] = set()
        waiting = [name for term in terms for name in term.names]
        while waiting:
            name = waiting.pop()
            if name not in found:
                found.add(name)
                if meaning := self.meaning(name):
                    waiting.extend(meaning.body.names)
        return frozenset(found)

    def defining(self, *definitions: Definition) -> Setting:
        return replace(self, definitions={**self.definitions, **{new.head.data: new for new in definitions}})

    def assuming(self, *facts: Assumption) -> Setting:
        return replace(self, assumptions=(*self.assumptions, *facts))

    def without(self, *facts: Assumption) -> Setting:
        """The setting less some facts. Data that loses its equation stays random if it was."""
        dropped = [fact.subjects[0] for fact in facts if fact.kind == "equation"]
        random = self.random | {data.data for data in dropped if self.reach(data) & self.random}
        return replace(self, assumptions=tuple(fact for fact in self.assumptions if fact not in facts), random=random)

    def undefining(self, *names: str) -> Setting:
        """The setting in which these symbols are arbitrary."""
        return replace(self, definitions={name: old for name, old in self.definitions.items() if name not in names})

    def renamed(self, names: Mapping[str, str]) -> Setting:
        """The same setting in another notation."""

        def term(old: Term) -> Term:
            return rename(old, names)

        def each(old: Iterable[str]) -> frozenset[str]:
            return frozenset(names.get(name, name) for name in old)

        def fact(old: Assumption) -> Assumption:
            subjects, given = tuple(map(term, old.subjects)), tuple(map(term, old.given))
            return replace(old, subjects=subjects, value=old.value and term(old.value), given=given)

        definitions = [replace(old, head=term(old.head), body=term(old.body)) for old in self.definitions.values()]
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
