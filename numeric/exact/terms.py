"""The parts of terms and settings that the judge reads, as protocols, so that it needs no import from a prover."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, Protocol

from numeric.operators import OpName


class TermLike(Hashable, Protocol):
    """A node of a term: its operator's name, its arguments and its data.

    `free`, `names` and `ops` are the unbound indices, the symbols' names and the operators anywhere in the term.
    """

    @property
    def op(self) -> str:
        """The name of the operator, such as "sum"."""

    @property
    def args(self) -> tuple[TermLike, ...]:
        """The operator's arguments, in order."""

    @property
    def data(self) -> Any:
        """What a leaf holds, such as a number's value or a symbol's name."""

    @property
    def free(self) -> frozenset[TermLike]:
        """The indices in the term that no sum binds."""

    @property
    def names(self) -> frozenset[str]:
        """The names of all the symbols in the term."""

    @property
    def ops(self) -> frozenset[str]:
        """The names of all the operators in the term."""


class DefinitionLike(Protocol):
    """A symbol with its indices, the `head`, and the term that it stands for, the `body`."""

    @property
    def head(self) -> TermLike:
        """The symbol that is defined, with its indices."""

    @property
    def body(self) -> TermLike:
        """The term that the symbol stands for."""


class AssumptionLike(Protocol):
    """One assumption, of a `kind` such as "mean", "independent" or "constraint".

    It is about the `subjects`, conditional on the terms `given`. `value` is the mean, the variance or the constraint.
    """

    @property
    def kind(self) -> str:
        """What is assumed, such as "mean" or "independent"."""

    @property
    def subjects(self) -> tuple[TermLike, ...]:
        """The symbols that the assumption is about."""

    @property
    def value(self) -> TermLike | None:
        """The mean, the variance or the constraint; None for an assumption that has no formula."""

    @property
    def given(self) -> tuple[TermLike, ...]:
        """The terms on which the assumption is conditional."""


class SettingLike(Protocol):
    """All that a claim may rely on: definitions, the equations of the data, assumptions, and kinds of symbols.

    `size` is the sample size. `ranges` gives, by name, the last value of each index that does not run to `size`.
    """

    @property
    def definitions(self) -> Mapping[str, DefinitionLike]:
        """The definition of each defined symbol, by its name."""

    @property
    def equations(self) -> Mapping[str, DefinitionLike]:
        """The model's equations, such as y_i = β₀ + β₁x_i + ε_i, each under the name of the symbol on its left."""

    @property
    def assumptions(self) -> tuple[AssumptionLike, ...]:
        """All the assumptions: means, variances, distributions, independence, and constraints on the sample."""

    @property
    def random(self) -> frozenset[str]:
        """The names of the symbols that are random."""

    @property
    def positive(self) -> frozenset[str]:
        """The names of the symbols that are assumed positive."""

    @property
    def shapes(self) -> Mapping[str, tuple[TermLike, TermLike]]:
        """The rows and columns of each matrix, by its name."""

    @property
    def size(self) -> TermLike:
        """The sample size."""

    @property
    def ranges(self) -> Mapping[str, TermLike]:
        """The upper limit, such as m, of each index that does not run to the sample size, by the index's name."""


def setting_key(setting: SettingLike) -> Hashable:
    """Return a hashable key for a setting's mathematical content, for caching the results of numeric checks.

    It is made of the definitions, assumptions, shapes, index ranges, random and positive names, and the sample size.
    Labels, such as where an assumption came from, are left out.
    """
    definitions = [(each.head, each.body) for each in setting.definitions.values()]
    facts = [(fact.kind, fact.subjects, fact.value, fact.given) for fact in setting.assumptions]
    tables = tuple(definitions), tuple(facts), tuple(setting.shapes.items()), tuple(setting.ranges.items())
    return *tables, setting.random, setting.positive, setting.size


class BuiltTerm:
    """A minimal term node, with an operator's name, arguments and data, that `numeric` builds for its own use.

    It implements `TermLike`, and serves to state a condition on a sample, such as σ² > 0. It must not be a sum or any
    other operator that binds an index, since it counts every index as free.
    """

    def __init__(self, op: str, *args: TermLike, data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data
        self.free: frozenset[TermLike] = frozenset([self] if op == OpName.INDEX else []).union(
            *[arg.free for arg in args]
        )
        self.names: frozenset[str] = frozenset([data] if op == OpName.SYM else []).union(*[arg.names for arg in args])
        self.ops: frozenset[str] = frozenset([op]).union(*[arg.ops for arg in args])


ZERO, ONE = BuiltTerm(OpName.NUM, data=Fraction(0)), BuiltTerm(OpName.NUM, data=Fraction(1))


def generic_member(name: str) -> TermLike:
    """Return a term for the named symbol with a new index variable in each index place (#): like x_i for "x_{#}".

    It stands for every member of the sequence at once. A name with no # gives the plain symbol.
    """
    return BuiltTerm(
        OpName.SYM, *[BuiltTerm(OpName.INDEX, data=f"#{slot}") for slot in range(name.count("#"))], data=name
    )


def is_generic_member(term: TermLike) -> bool:
    """True if the term is a symbol with a different index variable in each slot: x_{ij}, but not x_{ii} or x_1."""
    return term.op == OpName.SYM and len(term.free) == len(term.args) and term.free == set(term.args)


def subterms(terms: Iterable[TermLike]) -> Iterator[TermLike]:
    """Yield every distinct subterm of the terms, in reading order."""
    seen, stack = set(), list(terms)[::-1]
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(term.args[::-1])


def conditions(moment: TermLike) -> tuple[TermLike, ...]:
    """Return the conditions of an E, Var or Cov term: the arguments after its bar."""
    return moment.args[2 if moment.op == OpName.COV else 1 :]


def free_indices(term: TermLike) -> list[TermLike]:
    """Return the term's unbound index variables, sorted by name."""
    return sorted(term.free, key=lambda index: index.data)


def member_name(name: str, indices: tuple[int, ...]) -> str:
    """Return a symbol's name with the indices filled in: "x_{#}" at (2,) is "x_{2}"."""
    return name.replace("#", "%s") % indices
