"""What the assumptions ask of each random symbol's law, sorted into what a law is built from and what is checked."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from numeric.exact.language import BINDERS, MOMENTS, ONE, ZERO, Assumption, Node, Term, is_plain, symbol
from numeric.exact.limits import Cannot

if TYPE_CHECKING:
    from numeric.exact.problems import Problem

_MOMENT_OF = {"mean": "E", "variance": "Var"}
_BY_ROW = ("independent", "identical")


class Fact(NamedTuple):
    kind: str
    subjects: tuple[Term, ...]
    value: Term | None
    given: tuple[Term, ...]


@dataclass(eq=False)
class Family:
    """A random symbol with all its members.

    Most are a mean plus a multiple of a standard variable. A `tabled` one is instead a table of values by outcome,
    which can be made to meet constraints and to repeat values. Families of one `layer` share sources of chance.
    """

    name: str
    is_matrix: bool
    moments: dict[str, Assumption] = field(default_factory=dict)
    structure: list[Assumption] = field(default_factory=list)
    # The random symbols on which its law is conditional, and those of them on which it is free to depend.
    parents: set[str] = field(default_factory=set)
    influences: list[str] = field(default_factory=list)
    # Its mean given all its parents is left open, though some average of it may be assumed.
    drifts: bool = False
    layer: int | str = 0
    tabled: bool = False
    conditioned: bool = False
    # Nothing is said of it or given it, so it may depend on anything.
    loose: bool = False
    # The sides of events such as X = x: values that it must be able to take.
    targets: list[tuple[Term, Term]] = field(default_factory=list)

    def has(self, *kinds: str) -> bool:
        return any(fact.kind in kinds for fact in self.structure)

    @cached_property
    def slots(self) -> int:
        return self.name.count("#")

    @property
    def dimensions(self) -> int:
        return self.slots + 2 * self.is_matrix

    @cached_property
    def is_white(self) -> bool:
        """Whether its standard variables must be uncorrelated from row to row."""
        is_settled = self.is_matrix and "variance" in self.moments
        return not self.dimensions or is_settled or self.has("uncorrelated", "independent")

    def model_row(self, row: tuple[int, ...]) -> tuple[int, ...]:
        """The row whose numbers this one uses: members that are alike all use the first's."""
        if self.has("identical"):
            return (1,) * (self.slots or 1) + row[self.slots or 1 :] if row else row
        has_one_mean = self.tabled and self.moments and not any((f.value or ZERO).free for f in self.moments.values())
        return (1,) * self.slots + row[self.slots :] if has_one_mean else row


def as_relation(fact: Assumption) -> Term:
    """A fact about a mean or a variance, as an equation."""
    return Node("=", Node(_MOMENT_OF[fact.kind], fact.subjects[0], *fact.given), fact.value or ZERO)


def _wholly_given(fact: Assumption) -> set[str]:
    return {each.data for each in fact.given if each.op in ("all", "sym") and not each.args}


def _no_correlation(fact: Assumption) -> list[Term]:
    rows = [subject for subject in fact.subjects if is_plain(subject) and len(subject.args) == 1]
    relations: list[Term] = []
    for ours, theirs in [(ours, symbol(theirs.data)) for ours in rows for theirs in rows]:
        apart = Node("add", ONE, Node("neg", Node("delta", ours.args[0], theirs.args[0])))
        relations.append(Node("=", Node("mul", apart, Node("Cov", ours, theirs, *fact.given)), ZERO))
    return relations


class Families:
    """`demands` are relations that a sample must be made to meet; `promises` hold by the way a law is built."""

    def __init__(self, problem: Problem, facts: list[Assumption]) -> None:
        self.problem, self._chances = problem, problem.chances
        self.by_name = {
            name: Family(name, name in problem.setting.shapes) for name in sorted(problem.chances(*problem.terms))
        }
        self.demands: list[Term] = []
        self.promises: list[Term] = []
        # A fact about a symbol itself comes before one that is passed on to it from the data.
        for fact in sorted(facts, key=lambda fact: any(each.data not in self.by_name for each in fact.subjects)):
            (self._add_moment if fact.kind in _MOMENT_OF else self._add_structure)(fact)
        self._mark_conditions()
        for family in self.by_name.values():
            self._choose_form(family)
        for family in self.by_name.values():
            self._place(family)
            self._state_moments(family)
        for fact in facts:
            if fact.kind == "uncorrelated" and self._chances(*fact.subjects):
                has_parents = any(self.by_name[name].parents for name in self._chances(*fact.subjects))
                (self.demands if has_parents and not fact.given else self.promises).extend(_no_correlation(fact))

    def _add_moment(self, fact: Assumption) -> None:
        subject, given = fact.subjects[0], self._chances(*fact.given)
        if fact.kind == "variance" and (error := self.problem.error_of(subject, besides=given)):
            subject = error
        family, value = self.by_name.get(subject.data), fact.value or ZERO
        parents = given | self._chances(value)
        if family and is_plain(subject) and value.free <= subject.free and subject.data not in parents:
            family.parents |= parents
            if fact.kind not in family.moments:
                family.moments[fact.kind] = Fact(fact.kind, (subject,), value, fact.given)
                return
        self.demands.append(as_relation(fact))

    def _add_structure(self, fact: Assumption) -> None:
        given = self._chances(*fact.given)
        groups = [self._chances(subject) - given for subject in fact.subjects]
        names, kind = sorted(set().union(*groups)), fact.kind
        derived = [subject for subject in fact.subjects if subject.data not in self.by_name]
        linear = all(self.problem.is_linear(subject, names) for subject in derived)
        if kind == "unrelated":
            # Between members of one sequence, it is the independence of its rows.
            kind = "independent" if len(names) == 1 and not derived else kind
            possible = kind == "independent" or sum(map(len, groups)) == len(names)
        elif kind == "normal":
            possible = linear
        else:
            possible = all(self._is_by_row(subject, subject, names, kind == "identical") for subject in derived)
            kind = "independent" if kind == "uncorrelated" and not linear else kind
        hidden = any(group != self._chances(subject) for group, subject in zip(groups, fact.subjects, strict=True))
        if (not possible and names) or (hidden and any(each.op not in ("sym", "all") for each in fact.given)):
            raise Cannot(f"no law is known that makes a statistic {fact.kind}")
        for name in names:
            self.by_name[name].structure.append(Fact(kind, tuple(map(symbol, names)), None, fact.given))
            self.by_name[name].parents |= given

    def _is_by_row(self, term: Term, row: Term, names: list[str], alike: bool) -> bool:
        """Whether the term reads these symbols at that row alone, and, if `alike`, nothing else that varies by row."""
        if self._chances(term).isdisjoint(names):
            return not (alike and term.free)
        if term.op == "sym":
            meaning = self.problem.meanings.get(term.data)
            return term.args == row.args and (not meaning or self._is_by_row(meaning.body, meaning.head, names, alike))
        is_local = term.op not in BINDERS | MOMENTS
        return is_local and all(self._is_by_row(part, row, names, alike) for part in term.args)

    def _mark_conditions(self) -> None:
        given = self.problem.conditions
        for name in self._chances(*given).union(*[family.parents for family in self.by_name.values()]):
            self.by_name[name].conditioned = True
        for event in (condition for condition in given if condition.op == "="):
            for side, target in (event.args, event.args[::-1]):
                family = self.by_name.get(side.data) if side.op == "sym" else None
                if family and not self._chances(target) and target.free <= set(side.args):
                    family.targets.append((side, target))

    def _depth(self, family: Family, below: tuple[Family, ...] = ()) -> int:
        if family in below:
            raise Cannot("the laws are each conditional on the other")
        return max((1 + self._depth(self.by_name[name], (*below, family)) for name in family.parents), default=0)

    def _place(self, family: Family) -> None:
        """A family has sources apart from its parents', so that what is built holds whatever the parents are."""
        depth = self._depth(family)
        family.layer = family.name if family.has("unrelated") else depth
        family.influences = [name for name in sorted(family.parents) if self._may_depend(family, name)]
        for fact in family.moments.values():
            value, subject = fact.value or ZERO, fact.subjects[0]
            drivers = sorted(self._chances(value))
            for rule in family.structure:
                others = [name for name in drivers if name not in {each.data for each in rule.given}]
                if rule.kind == "uncorrelated" or not (others or rule.kind == "identical"):
                    continue
                by_row = self._is_by_row(value, subject, others, rule.kind == "identical")
                if not by_row or (others and not all(self._shares_rows(rule, name) for name in others)):
                    raise Cannot(f"no law is known with that {fact.kind} that is also {rule.kind}")

    def _shares_rows(self, rule: Assumption, name: str) -> bool:
        return rule.kind in _BY_ROW and any(subject.data == name for subject in rule.subjects)

    def _may_depend(self, family: Family, parent: str) -> bool:
        return (
            self.by_name[parent].tabled
            and not self.by_name[parent].parents
            and all(
                rule.kind == "uncorrelated"
                or (parent in _wholly_given(rule) and rule.kind != "identical")
                or (self._shares_rows(rule, parent) and self.by_name[parent].slots == family.slots)
                for rule in family.structure
            )
        )

    def _choose_form(self, family: Family) -> None:
        problem, name = self.problem, family.name
        bounded = problem.is_bounded(name)
        is_free = not family.moments and not family.has("uncorrelated")
        family.tabled = not family.has("normal") and (bounded or is_free or bool(family.targets))
        if family.has("normal") and name in problem.setting.positive:
            raise Cannot("a normal variable cannot be positive")
        is_parent = any(name in other.parents for other in self.by_name.values())
        family.loose = is_free and not (family.structure or bounded or is_parent or family.targets)

    def _state_moments(self, family: Family) -> None:
        family.drifts = not family.tabled and bool(family.influences) and self._may_drift(family)
        is_sure = not family.tabled and not any(self._chances(fact.value or ZERO) for fact in family.moments.values())
        for kind, fact in family.moments.items():
            is_built = is_sure and not (family.drifts and kind == "mean")
            (self.promises if is_built else self.demands).append(as_relation(fact))

    def _may_drift(self, family: Family) -> bool:
        mean, variance = family.moments.get("mean"), family.moments.get("variance")
        spread = [
            *[fact for fact in family.structure if fact.kind == "uncorrelated"],
            *([variance] if variance else []),
        ]
        return not (mean and family.parents <= _wholly_given(mean)) and all(fact.given for fact in spread)
