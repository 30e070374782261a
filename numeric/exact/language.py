"""What the judge reads: terms and settings, described by their shape alone, so that it shares no code with a prover."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, Protocol

MOMENTS = frozenset({"E", "Var", "Cov"})
# In each of these, args[1] is an index that is bound in the other arguments.
BINDERS = frozenset({"sum", "prod", "mean", "coef", "column", "diag"})
# The signs of left - right for which each relation holds.
RELATIONS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class Term(Hashable, Protocol):
    """A node of a tree, with the free indices, the symbols' names and the operations that occur in it."""

    @property
    def op(self) -> str: ...
    @property
    def args(self) -> tuple[Term, ...]: ...
    @property
    def data(self) -> Any: ...
    @property
    def free(self) -> frozenset[Term]: ...
    @property
    def names(self) -> frozenset[str]: ...
    @property
    def ops(self) -> frozenset[str]: ...


class Definition(Protocol):
    @property
    def head(self) -> Term: ...
    @property
    def body(self) -> Term: ...


class Assumption(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def subjects(self) -> tuple[Term, ...]: ...
    @property
    def value(self) -> Term | None: ...
    @property
    def given(self) -> tuple[Term, ...]: ...


class Setting(Protocol):
    @property
    def definitions(self) -> Mapping[str, Definition]: ...
    @property
    def equations(self) -> Mapping[str, Definition]: ...
    @property
    def assumptions(self) -> tuple[Assumption, ...]: ...
    @property
    def random(self) -> frozenset[str]: ...
    @property
    def positive(self) -> frozenset[str]: ...
    @property
    def shapes(self) -> Mapping[str, tuple[Term, Term]]: ...
    @property
    def size(self) -> Term: ...
    @property
    def ranges(self) -> Mapping[str, Term]: ...


def contents(setting: Setting) -> Hashable:
    """All that the judge reads of a setting, as a key."""
    definitions = [(each.head, each.body) for each in setting.definitions.values()]
    facts = [(fact.kind, fact.subjects, fact.value, fact.given) for fact in setting.assumptions]
    tables = tuple(definitions), tuple(facts), tuple(setting.shapes.items()), tuple(setting.ranges.items())
    return *tables, setting.random, setting.positive, setting.size


class Node:
    """A term that the judge writes for itself, to state what a sample must meet. It binds no index."""

    def __init__(self, op: str, *args: Term, data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data
        self.free: frozenset[Term] = frozenset([self] if op == "index" else []).union(*[arg.free for arg in args])
        self.names: frozenset[str] = frozenset([data] if op == "sym" else []).union(*[arg.names for arg in args])
        self.ops: frozenset[str] = frozenset([op]).union(*[arg.ops for arg in args])


ZERO, ONE = Node("num", data=Fraction(0)), Node("num", data=Fraction(1))


def symbol(name: str) -> Term:
    """The symbol of that name, with a new index in each slot."""
    return Node("sym", *[Node("index", data=f"#{slot}") for slot in range(name.count("#"))], data=name)


def is_plain(term: Term) -> bool:
    """Whether it is a symbol with a different index in each slot, which so stands for all its members."""
    return term.op == "sym" and len(term.free) == len(term.args) and term.free == set(term.args)


def subterms(terms: Iterable[Term]) -> Iterator[Term]:
    """Every distinct subterm, in reading order."""
    seen, stack = set(), list(terms)[::-1]
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(term.args[::-1])


def conditions(moment: Term) -> tuple[Term, ...]:
    return moment.args[2 if moment.op == "Cov" else 1 :]


def free_indices(term: Term) -> list[Term]:
    return sorted(term.free, key=lambda index: index.data)
