"""What the assumptions ask of each random symbol's law: what can be built in, and what must be solved for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from numeric.exact.errors import CannotEvaluateError
from numeric.exact.problem.symbols import SymbolGraph
from numeric.exact.terms import ONE, ZERO, AssumptionLike, BuiltTerm, TermLike, generic_member, is_generic_member
from numeric.operators import BINDERS, OF_THE_LAW, OpName

_MOMENT_OF = {"mean": OpName.E, "variance": OpName.VAR}
_BY_ROW = ("independent", "identical")


class RestatedAssumption(NamedTuple):
    """An assumption rewritten to be about random symbols that have no definition, as one on yᵢ is restated for εᵢ."""

    kind: str
    subjects: tuple[TermLike, ...]
    value: TermLike | None
    given: tuple[TermLike, ...]


@dataclass(eq=False)
class RandomFamily:
    """One undefined random symbol at all its indices, such as ε_1 … ε_n, with the plan for building its distribution.

    `moments` holds its assumed mean and variance, and `structure` its other assumptions, such as independence. Most
    families are built as a mean plus a multiple of a variable with mean 0 and variance 1. One that `is_table` has
    instead a table of values, one for each outcome, which can be made to meet constraints and to repeat values.
    Families with the same `layer` share their random draws, and so may be dependent.
    """

    name: str
    is_matrix: bool
    # Its assumed "mean" and "variance".
    moments: dict[str, AssumptionLike] = field(default_factory=dict)
    # Its other assumptions, such as independence and normality.
    structure: list[AssumptionLike] = field(default_factory=list)
    # The random symbols on which its law is conditional, and those of them on which it is free to depend.
    parents: set[str] = field(default_factory=set)
    influences: list[str] = field(default_factory=list)
    # Its mean given all its parents is left open, though some average of it may be assumed.
    mean_drifts: bool = False
    layer: int | str = 0
    is_table: bool = False
    # A constraint D² = D lets it take only the values 0 and 1.
    is_binary: bool = False
    # A moment or another family's law is conditional on it.
    conditioned: bool = False
    # No assumption is about it or conditional on it, so it may depend on anything.
    is_unrestricted: bool = False
    # The sides of events such as X = x: values that it must be able to take.
    targets: list[tuple[TermLike, TermLike]] = field(default_factory=list)

    def has(self, *kinds: str) -> bool:
        """True if the symbol is assumed to have one of these properties, such as "normal" or "independent".

        An assumed mean or variance does not count; those are in `moments`.
        """
        return any(fact.kind in kinds for fact in self.structure)

    @cached_property
    def slots(self) -> int:
        """The number of the symbol's indices."""
        return self.name.count("#")

    @property
    def dimensions(self) -> int:
        """How many indices pick out one of its scalars: the symbol's own, and two more if it is a matrix."""
        return self.slots + 2 if self.is_matrix else self.slots

    @cached_property
    def has_uncorrelated_rows(self) -> bool:
        """True if the symbol's observations, such as ε_1 … ε_n, must be built from uncorrelated random variables.

        That is so if they are assumed uncorrelated or independent. It is also True for a single scalar, and for a
        vector whose variance matrix is assumed, since that matrix alone sets the correlations.
        """
        is_settled = self.is_matrix and "variance" in self.moments
        return not self.dimensions or is_settled or self.has("uncorrelated", "independent")

    def parameter_row(self, row: tuple[int, ...]) -> tuple[int, ...]:
        """Return the index tuple under which the parameters, such as the mean, of the observation at `row` are stored.

        That is usually `row` itself. If all observations share their parameters, as identically distributed ones do, it
        is the first observation's: (3,) gives (1,).
        """
        if self.has("identical"):
            return (1,) * (self.slots or 1) + row[self.slots or 1 :] if row else row
        has_one_mean = self.is_table and self.moments and not any((f.value or ZERO).free for f in self.moments.values())
        return (1,) * self.slots + row[self.slots :] if has_one_mean else row


def as_relation(fact: AssumptionLike) -> TermLike:
    """Return an assumption about a mean or a variance as an equation, such as E[u_i | x] = 0."""
    return BuiltTerm(OpName.EQ, BuiltTerm(_MOMENT_OF[fact.kind], fact.subjects[0], *fact.given), fact.value or ZERO)


def _equals_its_square(constraint: TermLike, name: str) -> bool:
    """True if the constraint is D² = D, for every member of the named symbol."""
    square, member = constraint.args
    is_square = square.op == OpName.POW and square.args[0] is member and square.args[1].data == 2
    return constraint.op == OpName.EQ and is_square and member.data == name and is_generic_member(member)


def _wholly_given(fact: AssumptionLike) -> set[str]:
    """Return the names of the symbols on which the assumption is conditional with all their members."""
    return {each.data for each in fact.given if each.op in (OpName.ALL, OpName.SYM) and not each.args}


def _no_correlation(fact: AssumptionLike) -> list[TermLike]:
    """Return equations that say that the subjects have covariance 0 at any two different indices."""
    rows = [subject for subject in fact.subjects if is_generic_member(subject) and len(subject.args) == 1]
    relations: list[TermLike] = []
    for ours, theirs in [(ours, generic_member(theirs.data)) for ours in rows for theirs in rows]:
        apart = BuiltTerm(OpName.ADD, ONE, BuiltTerm(OpName.NEG, BuiltTerm(OpName.DELTA, ours.args[0], theirs.args[0])))
        relations.append(
            BuiltTerm(OpName.EQ, BuiltTerm(OpName.MUL, apart, BuiltTerm(OpName.COV, ours, theirs, *fact.given)), ZERO)
        )
    return relations


class FamilyPlan:
    """A plan for building a joint distribution of the random symbols `names` that meets the assumptions `facts`.

    `by_name` has a `RandomFamily` for each symbol, with the assumptions about it. `guaranteed` lists the equations,
    such as E[ε_i] = 0, that will hold by construction. `required` lists those that a sample must still be adjusted to
    meet. Raises CannotEvaluateError if no way is known to build such a distribution.
    """

    def __init__(
        self,
        symbols: SymbolGraph,
        names: set[str],
        facts: list[AssumptionLike],
        conditions: list[TermLike],
        is_bounded: Callable[[str], bool],
    ) -> None:
        self.symbols, self._random_primitives, self._is_bounded = symbols, symbols.random_primitives, is_bounded
        self.by_name = {name: RandomFamily(name, name in symbols.setting.shapes) for name in sorted(names)}
        self.required: list[TermLike] = []
        self.guaranteed: list[TermLike] = []
        # A fact about a symbol itself comes before one that is passed on to it from the data.
        for fact in sorted(facts, key=lambda fact: any(each.data not in self.by_name for each in fact.subjects)):
            (self._add_moment if fact.kind in _MOMENT_OF else self._add_structure)(fact)
        self._mark_conditions(conditions)
        for family in self.by_name.values():
            self._choose_form(family)
        for family in self.by_name.values():
            self._assign_layer(family)
            self._state_moments(family)
        for fact in facts:
            if fact.kind == "uncorrelated" and self._random_primitives(*fact.subjects):
                has_parents = any(self.by_name[name].parents for name in self._random_primitives(*fact.subjects))
                (self.required if has_parents and not fact.given else self.guaranteed).extend(_no_correlation(fact))

    def _add_moment(self, fact: AssumptionLike) -> None:
        """Record an assumed mean or variance on its family if a law can be built with it, or else as required."""
        subject, given = fact.subjects[0], self._random_primitives(*fact.given)
        if fact.kind == "variance" and (error := self.symbols.error_of(subject, besides=given)):
            subject = error
        family, value = self.by_name.get(subject.data), fact.value or ZERO
        parents = given | self._random_primitives(value)
        if family and is_generic_member(subject) and value.free <= subject.free and subject.data not in parents:
            family.parents |= parents
            if fact.kind not in family.moments:
                family.moments[fact.kind] = RestatedAssumption(fact.kind, (subject,), value, fact.given)
                return
        self.required.append(as_relation(fact))

    def _add_structure(self, fact: AssumptionLike) -> None:
        """Record an assumption such as independence or normality on each family that it is about."""
        given = self._random_primitives(*fact.given)
        groups = [self._random_primitives(subject) - given for subject in fact.subjects]
        names, kind = sorted(set().union(*groups)), fact.kind
        derived = [subject for subject in fact.subjects if subject.data not in self.by_name]
        linear = all(self.symbols.is_linear(subject, names) for subject in derived)
        if kind == "apart":
            if derived:
                raise CannotEvaluateError("no law is known that makes a statistic independent of others")
            # The first subject gets sources of its own, and the others go on sharing theirs.
            self.by_name[fact.subjects[0].data].structure.append(
                RestatedAssumption("unrelated", fact.subjects, None, fact.given)
            )
            possible = True
        elif kind == "unrelated":
            # Between members of one sequence, it is the independence of its rows.
            kind = "independent" if len(names) == 1 and not derived else kind
            possible = kind == "independent" or sum(map(len, groups)) == len(names)
        elif kind == "normal":
            possible = linear
        else:
            possible = all(self._reads_one_row(subject, subject, names, kind == "identical") for subject in derived)
            kind = "independent" if kind == "uncorrelated" and not linear else kind
        hidden = any(
            group != self._random_primitives(subject) for group, subject in zip(groups, fact.subjects, strict=True)
        )
        if (not possible and names) or (hidden and any(each.op not in (OpName.SYM, OpName.ALL) for each in fact.given)):
            raise CannotEvaluateError(f"no law is known that makes a statistic {fact.kind}")
        for name in names:
            self.by_name[name].structure.append(
                RestatedAssumption(kind, tuple(map(generic_member, names)), None, fact.given)
            )
            self.by_name[name].parents |= given

    def _reads_one_row(self, term: TermLike, row: TermLike, names: list[str], alike: bool) -> bool:
        """True if the term reads the named symbols at this row alone.

        If `alike`, the term must read nothing else that varies by row.
        """
        if self._random_primitives(term).isdisjoint(names):
            return not (alike and term.free)
        if term.op == OpName.SYM:
            meaning = self.symbols.meanings.get(term.data)
            return term.args == row.args and (
                not meaning or self._reads_one_row(meaning.body, meaning.head, names, alike)
            )
        is_local = term.op not in BINDERS | OF_THE_LAW
        return is_local and all(self._reads_one_row(part, row, names, alike) for part in term.args)

    def _mark_conditions(self, given: list[TermLike]) -> None:
        """Mark the families that are conditioned on, and note the values that events such as X = x ask of them."""
        for name in self._random_primitives(*given).union(*[family.parents for family in self.by_name.values()]):
            self.by_name[name].conditioned = True
        for event in (condition for condition in given if condition.op == OpName.EQ):
            for side, target in (event.args, event.args[::-1]):
                family = self.by_name.get(side.data) if side.op == OpName.SYM else None
                is_new = family is not None and all(target is not old for _, old in family.targets)
                if family and is_new and not self._random_primitives(target) and target.free <= set(side.args):
                    family.targets.append((side, target))

    def _depth(self, family: RandomFamily, below: tuple[RandomFamily, ...] = ()) -> int:
        """Return the length of the longest chain of parents above the family."""
        if family in below:
            raise CannotEvaluateError("the laws are each conditional on the other")
        return max((1 + self._depth(self.by_name[name], (*below, family)) for name in family.parents), default=0)

    def _assign_layer(self, family: RandomFamily) -> None:
        """Give the family sources apart from its parents', so that its assumptions hold whatever the parents are."""
        depth = self._depth(family)
        family.layer = family.name if family.has("unrelated") else depth
        family.influences = [name for name in sorted(family.parents) if self._may_depend(family, name)]
        for fact in family.moments.values():
            value, subject = fact.value or ZERO, fact.subjects[0]
            drivers = sorted(self._random_primitives(value))
            for rule in family.structure:
                others = [name for name in drivers if name not in {each.data for each in rule.given}]
                if rule.kind == "uncorrelated" or not (others or rule.kind == "identical"):
                    continue
                by_row = self._reads_one_row(value, subject, others, rule.kind == "identical")
                if not by_row or (others and not all(self._shares_rows(rule, name) for name in others)):
                    raise CannotEvaluateError(f"no law is known with that {fact.kind} that is also {rule.kind}")

    def _shares_rows(self, rule: AssumptionLike, name: str) -> bool:
        """True if the assumption makes rows independent or identical, and the named symbol is part of those rows."""
        return rule.kind in _BY_ROW and any(subject.data == name for subject in rule.subjects)

    def _may_depend(self, family: RandomFamily, parent: str) -> bool:
        """True if the family's law can vary with this parent's value and still meet its assumptions."""
        return (
            self.by_name[parent].is_table
            and not self.by_name[parent].parents
            and all(
                rule.kind == "uncorrelated"
                or (parent in _wholly_given(rule) and rule.kind != "identical")
                or (self._shares_rows(rule, parent) and self.by_name[parent].slots == family.slots)
                for rule in family.structure
            )
        )

    def _choose_form(self, family: RandomFamily) -> None:
        """Decide whether the family is a table of values, and whether it is unrestricted."""
        name = family.name
        bounded = self._is_bounded(name)
        stated = [fact.value for fact in self.symbols.setting.assumptions if fact.kind == "constraint" and fact.value]
        family.is_binary = not family.is_matrix and any(_equals_its_square(each, name) for each in stated)
        is_free = not family.moments and not family.has("uncorrelated")
        family.is_table = not family.has("normal") and (bounded or is_free or bool(family.targets))
        if family.has("normal") and name in self.symbols.setting.positive:
            raise CannotEvaluateError("a normal variable cannot be positive")
        is_parent = any(name in other.parents for other in self.by_name.values())
        family.is_unrestricted = is_free and not (family.structure or bounded or is_parent or family.targets)

    def _state_moments(self, family: RandomFamily) -> None:
        """List each assumed moment of the family as guaranteed or as required."""
        family.mean_drifts = not family.is_table and bool(family.influences) and self._may_drift(family)
        is_sure = not family.is_table and not any(
            self._random_primitives(fact.value or ZERO) for fact in family.moments.values()
        )
        for kind, fact in family.moments.items():
            is_built = is_sure and not (family.mean_drifts and kind == "mean")
            (self.guaranteed if is_built else self.required).append(as_relation(fact))

    def _may_drift(self, family: RandomFamily) -> bool:
        """True if the family's mean can vary with its parents and still meet its assumptions."""
        mean, variance = family.moments.get("mean"), family.moments.get("variance")
        spread = [
            *[fact for fact in family.structure if fact.kind == "uncorrelated"],
            *([variance] if variance else []),
        ]
        return not (mean and family.parents <= _wholly_given(mean)) and all(fact.given for fact in spread)
