"""What a search must know of a claim and its setting before it draws a sample: symbols, sizes and constraints."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from functools import cached_property

from numeric.exact.errors import CannotEvaluateError
from numeric.exact.problem import matrix_forms
from numeric.exact.problem.families import FamilyPlan, RandomFamily
from numeric.exact.problem.symbols import SymbolGraph
from numeric.exact.terms import (
    ZERO,
    AssumptionLike,
    BuiltTerm,
    SettingLike,
    TermLike,
    conditions,
    generic_member,
    subterms,
)
from numeric.operators import (
    BINDERS,
    INDEX_ARGUMENTS,
    MOMENTS,
    OF_THE_LAW,
    RELATIONS,
    SIZE_ARGUMENTS,
    SYMBOL_BINDERS,
    OpName,
)


class SamplingProblem(SymbolGraph):
    """An analysis of what a random test sample must contain for the terms `goals` to be evaluated in a setting.

    It collects the symbols, the sizes such as n, and the `constraints` that a sample must meet. If a distribution is
    needed, as for E or Var, it plans one in `families`, and `random` names the symbols that depend on it. Otherwise
    both are empty, and random symbols get numbers like any others.

    `supplied` names the symbols whose values the caller gives. If it is not None, the setting's constraints are
    ignored.
    """

    def __init__(
        self, setting: SettingLike, goals: Iterable[TermLike], supplied: Collection[str] | None = None
    ) -> None:
        super().__init__(setting)
        self.goals = list(goals)
        self.stated = [fact.value for fact in setting.assumptions if fact.kind == "constraint" and fact.value]
        self.index_rules = [relation for relation in self.stated if _restricts_indices(relation)]
        self.constraints = [each for each in self.stated if each not in self.index_rules and supplied is None]
        self.facts = [fact for fact in setting.assumptions if fact.kind not in ("constraint", "equation")]
        self.random: frozenset[str] = frozenset()
        self.families: dict[str, RandomFamily] = {}
        # Relations that hold by the way in which a law is built.
        self.guaranteed: list[TermLike] = []
        # If set, why a sample may exist even though none is found.
        self.doubt = ""
        self.terms: list[TermLike] = []
        self._include([*self.goals, *self.constraints, *self.index_rules])
        if OF_THE_LAW & self.ops or (supplied is None and any(map(self._restricts_sample, self.facts))):
            self._plan_law()
        if supplied is not None and self.constraints:
            raise CannotEvaluateError("its moments need a law that would have to be searched for")
        # Names that take the sample's own numbers, whatever defines them.
        self.observed = self._directly_drawn_data() if supplied is None else frozenset(supplied)
        if supplied is None and (implied := list(self._implied_constraints())):
            self.constraints += implied
            self._include(implied)
        self.roots = (
            {name for name in self.names - self.observed if self.uses_a_square_root(name)}
            if OpName.SQRT in self.ops
            else ()
        )
        self.forms = self._forms()
        # A variance matrix that is solved for, not built, must still be positive definite.
        self.constraints += [
            BuiltTerm(OpName.GT, generic_member(name), ZERO)
            for name, form in self.forms.items()
            if "zero" in form.properties
        ]
        self.constraints.sort(key=self._difficulty)

    def _difficulty(self, constraint: TermLike) -> tuple[int, bool, bool]:
        """Return a sort key for the order of solving: fewer symbols first, then no sums, then linear."""
        names, reached = (
            self.primitives(constraint) - self.integer_symbols,
            self.dependencies(constraint) & self.meanings.keys(),
        )
        has_sums = any(BINDERS & term.ops for term in (constraint, *[self.meanings[name].body for name in reached]))
        return len(names), has_sums, not all(self.is_linear(side, names) for side in constraint.args)

    def _include(self, terms: list[TermLike]) -> None:
        """Add terms that a sample must evaluate, and update `names`, `subterms` and `ops`."""
        self.terms += terms
        self.names = self.dependencies(*self.terms)
        meanings = [self.meanings[name] for name in sorted(self.names) if name in self.meanings]
        if not all(meaning.body.free <= meaning.head.free for meaning in meanings):
            raise CannotEvaluateError("a definition has an index that its symbol lacks")
        trees = [*self.terms, *[meaning.body for meaning in meanings]]
        self.subterms = list(subterms(trees))
        self.ops = frozenset().union(*[tree.ops for tree in trees])

    def _restricts_sample(self, fact: AssumptionLike) -> bool:
        """True if an assumed mean or variance can restrict a sample's numbers even where no moment is taken."""
        if fact.kind not in ("mean", "variance") or fact.value is None:
            return False
        subject, value = fact.subjects[0], fact.value
        if subject.data in self.setting.random and subject.data not in self.meanings:
            times_stated = sum(
                (other.kind, other.subjects[0].data) == (fact.kind, subject.data) for other in self.facts
            )
            is_constant = fact.kind == "variance" and value.op == OpName.NUM and value.data <= 0
            bounds_a_parameter = self.is_bounded(subject.data) and self.dependencies(value) & self.names
            if not (times_stated > 1 or is_constant or bounds_a_parameter):
                return False
        return bool(self.dependencies(subject, value) & self.names)

    def is_bounded(self, name: str) -> bool:
        """True if the values that a random symbol can take are restricted, as by X > 0 or x_i² = x_i.

        A constraint counts only if it has no sum, no moment and no other random symbol.
        """
        pointwise = [each for each in self.constraints if each.ops.isdisjoint(BINDERS | OF_THE_LAW)]
        return name in self.setting.positive or any(self.random_primitives(each) == {name} for each in pointwise)

    def _plan_law(self) -> None:
        """Collect the assumptions that bear on the terms, and set `random`, `families` and their constraints."""
        taken: dict[int, AssumptionLike] = {}
        while more := {
            at: fact
            for at, fact in enumerate(self.facts)
            if at not in taken and (self.random_primitives(*fact.subjects) & self.names or self._restricts_sample(fact))
        }:
            taken |= more
            self._include(
                [term for fact in more.values() for term in (*fact.subjects, *fact.given, fact.value or ZERO)]
            )
        chances = self.random_primitives(*self.terms)
        self.random = frozenset(name for name in self.names if self.dependencies_of(name) & chances)
        if any(self.random_primitives(each) and not OF_THE_LAW & each.ops for each in self.constraints):
            self.doubt = "no law was found under which the constraints on random quantities always hold"
        families = FamilyPlan(self, chances, list(taken.values()), self.events, self.is_bounded)
        self.families, self.guaranteed = families.by_name, families.guaranteed
        self.constraints += families.required

    def _directly_drawn_data(self) -> frozenset[str]:
        """Return the data that can be drawn directly: its error occurs nowhere else, so any value is possible."""
        free: set[str] = set()
        for name in sorted(filter(self.is_data, () if self.random else self.names)):
            elsewhere, parts = (
                self.visible_names(self.terms, held={*free, name}) | self.setting.positive,
                self.summands(name),
            )
            for part in parts:
                rest = self.dependencies(*[other for other in parts if other is not part])
                if self.is_error(part, name) and part.data not in elsewhere | rest:
                    free.add(name)
        return frozenset(free)

    def _implied_constraints(self) -> Iterator[TermLike]:
        """Yield the constraints that nobody states: positive variances, full rank, and conditions that hold."""
        names = self.visible_names(self.terms, held=self.observed)
        for fact in self.facts:
            subject, variance = fact.subjects[0].data, fact.value if fact.kind == "variance" else None
            is_open = subject not in self.families
            if variance and is_open and not self.is_positive(variance) and self.dependencies(variance) & names:
                # With a variance of 0, the subject could not take just any value.
                yield BuiltTerm(OpName.GT if subject in self.names else OpName.GE, variance, ZERO)
        for name in sorted(names & self.setting.positive & self.meanings.keys()):
            yield BuiltTerm(OpName.GT, generic_member(name), ZERO)
        # A model that speaks of (X'X)⁻¹ takes X to have full rank.
        matrices = names.intersection(self.setting.shapes)
        for term in subterms(meaning.body for meaning in self.setting.definitions.values()) if matrices else ():
            is_inverse = term.op == OpName.POW and term.args[1].op == OpName.NUM and term.args[1].data < 0
            if is_inverse and term.names and not term.free and term.names <= matrices and term not in self.subterms:
                yield BuiltTerm(OpName.NE, BuiltTerm(OpName.DET, term.args[0]), ZERO)
        for condition in self.conditions:
            if condition.op in RELATIONS and self.random.isdisjoint(condition.names):
                self.doubt = "it conditions on an event that is not random, and no sample was found in which it holds"
                yield condition

    def _forms(self) -> dict[str, matrix_forms.MatrixForm]:
        """Return, by name, how to build each primitive matrix that must have a special property."""
        matrices = self.names.intersection(self.setting.shapes).difference(self.meanings)
        if not matrices:
            return {}
        variances = self.dependencies(*[fact.value for fact in self.facts if fact.kind == "variance" and fact.value])
        square = [name for name in matrices if len(set(self.setting.shapes[name])) == 1]
        positive = sorted((variances | self.setting.positive).intersection(square))
        found = matrix_forms.stated_forms(self.constraints, matrices, positive)
        for constraint in filter(self._fits_a_constant, self.constraints):
            if len(designs := self.primitives(constraint) & matrices.difference(square)) == 1:
                found.setdefault(min(designs), matrix_forms.MatrixForm({"intercept"}))
        return found

    def _fits_a_constant(self, constraint: TermLike) -> bool:
        """True if the constraint looks like H·1 = 1 or (I - H)·1 = 0, which a design meets by a column of ones."""
        bodies = [self.meanings[name].body for name in self.dependencies(constraint) & self.setting.definitions.keys()]
        ops = constraint.ops.union(*[body.ops for body in bodies])
        sides = sum(OpName.ONES in side.ops for side in constraint.args)
        return (
            constraint.op == OpName.EQ and OpName.POW in ops and (sides == 2 or (sides == 1 and OpName.IDENTITY in ops))
        )

    def has_root(self, term: TermLike) -> bool:
        """True if the term uses a square root, directly or through a definition."""
        return OpName.SQRT in term.ops or not term.names.isdisjoint(self.roots)

    @property
    def conditions(self) -> list[TermLike]:
        """Everything that an E, Var or Cov in the problem is conditional on, such as x in E[y | x], each once."""
        moments = [term for term in self.subterms if term.op in MOMENTS] if MOMENTS & self.ops else []
        return list(dict.fromkeys(condition for moment in moments for condition in conditions(moment)))

    @property
    def events(self) -> list[TermLike]:
        """The distinct conditions of the problem's moments, as x in E[y | x], and the relations inside its indicators.

        A relation such as X = x, whose x is the variable of a sum over values or of an integral, is listed as just X.
        """
        bound = {term.args[1].data for term in self.subterms if term.op in SYMBOL_BINDERS}
        found = [*self.conditions, *[term.args[0] for term in self.subterms if term.op == OpName.INDICATOR]]
        plain = [each.args[0] if each.op in RELATIONS and each.names & bound else each for each in found]
        return list(dict.fromkeys(plain))

    @cached_property
    def literal_indices(self) -> list[TermLike]:
        """The subscripts that have no index variable, such as 2 and n - 1."""
        found = [
            part for term in self.subterms if term.op in INDEX_ARGUMENTS for part in term.args[INDEX_ARGUMENTS[term.op]]
        ]
        filters = [test for term in self.subterms if term.op in (OpName.SUM, OpName.PROD) for test in term.args[4:]]
        found += [side for test in filters if any(side.op == OpName.INDEX for side in test.args) for side in test.args]
        return [part for part in dict.fromkeys(found) if not part.free]

    @cached_property
    def range_limits(self) -> list[TermLike]:
        """The distinct terms, such as 1 and n, that say how far an index runs or how large something is in the problem.

        They are the lower and upper limits of sums and products, the sizes of means, fits, identity matrices and the
        like, and any declared last value of a free index.
        """
        found = [
            part for term in self.subterms if term.op in SIZE_ARGUMENTS for part in term.args[SIZE_ARGUMENTS[term.op]]
        ]
        free = {index.data for term in self.terms for index in term.free}
        return list(dict.fromkeys([*found, *[size for name, size in self.setting.ranges.items() if name in free]]))

    @cached_property
    def designs(self) -> list[TermLike]:
        """The subterms that describe the design matrix of a least-squares fit on any number of regressors."""
        return [term for term in self.subterms if term.op == OpName.DESIGN] if OpName.DESIGN in self.ops else []

    @cached_property
    def matrix_sides(self) -> list[TermLike]:
        """The terms, such as n and p, for the height and the width of each matrix symbol used, in one flat list.

        After them comes the k of each fit on regressors x_1, …, x_k. Raises CannotEvaluateError if a shape depends on
        an index.
        """
        shapes = [self.setting.shapes[name] for name in sorted(self.names.intersection(self.setting.shapes))]
        if any(side.free for shape in shapes for side in shape):
            raise CannotEvaluateError("the shape of a matrix changes with its index")
        return [side for shape in shapes for side in shape] + [design.args[0].args[3] for design in self.designs]

    @cached_property
    def integer_symbols(self) -> set[str]:
        """The names of the undefined symbols that must be whole numbers, at least 1, such as n and p.

        They are those in the sample size, the limits of sums, the dimensions of matrices, and subscripts, as h is in
        x_{t−h}.
        """
        declared = [*self.setting.ranges.values(), *[side for sides in self.setting.shapes.values() for side in sides]]
        mentioned = [size for size in declared if size.names & self.names]
        positions = *self.literal_indices, *self.shifted_indices
        return self.primitives(self.setting.size, *self.range_limits, *self.matrix_sides, *positions, *mentioned)

    @cached_property
    def shifted_indices(self) -> list[TermLike]:
        """The subscripts that are worked out from an index variable, such as t - 1 and t + h."""
        members = (term for term in self.subterms if term.op == OpName.SYM)
        return [part for term in members for part in term.args if part.free and part.op != OpName.INDEX]

    @cached_property
    def dimensions(self) -> int:
        """The largest number of subscript indices on any symbol in the problem, such as 2 for y_ij; at least 1.

        It is 1 whatever the symbols are, unless the problem has two or more whole-number symbols, such as n and m.
        """
        return max([1, *[name.count("#") for name in self.names]]) if len(self.integer_symbols) > 1 else 1

    @cached_property
    def sizes(self) -> list[str]:
        """The names of the whole-number symbols that have no index, with the sample size first."""
        names = [name for name in sorted(self.integer_symbols) if "#" not in name]
        return sorted(names, key=lambda name: name != self.setting.size.data)

    @cached_property
    def min_size(self) -> int:
        """The least sample size to try: the largest number written as a subscript or as an index's limit, or else 1.

        It is 3 if a term uses x_3, or a sum that starts or ends at 3.
        """
        written = [
            *self.literal_indices,
            *self.range_limits,
            *[part for rule in self.index_rules for part in rule.args],
        ]
        return int(max([1, *[term.data for term in written if term.op == OpName.NUM]]))

    @cached_property
    def numbers(self) -> list[Fraction]:
        """The absolute values of the numbers in the terms. A search looks near them, as they may be thresholds."""
        return sorted({abs(term.data) for term in self.subterms if term.op == OpName.NUM})


def _restricts_indices(relation: TermLike) -> bool:
    """True if the relation is about indices alone, as i ≠ j is, and not about a sequence's members."""
    has_members = any(term.op == OpName.SYM and term.args for term in subterms([relation]))
    return bool(relation.free) and not has_members and relation.ops.isdisjoint({*BINDERS, OpName.ENTRY, OpName.DELTA})
