"""A concrete law that meets the assumptions and is otherwise generic: skewed, and dependent wherever it may be."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache, partial

from numeric.exact.errors import CannotEvaluateError, OutcomeNeeded, UndefinedValueError
from numeric.exact.evaluation.evaluator import Evaluator, SampleLike
from numeric.exact.evaluation.moments import fingerprints
from numeric.exact.laws.layout import COMMON_ROW, DEPENDENT, Row, SourceLayout
from numeric.exact.numbers import matrices
from numeric.exact.numbers.random_variables import RandomVariables
from numeric.exact.numbers.scalars import NIL, UNIT, Value, is_zero, sign, sqrt
from numeric.exact.numbers.sources import RandomSource, stable_hash
from numeric.exact.problem.families import RandomFamily
from numeric.exact.terms import ZERO

# Makes a member, a number or a matrix, from a function that gives the scalar at each of its rows.
_Build = Callable[[Callable[[Row], Value]], Value]


class ConcreteLaw:
    """A specific joint distribution for a test sample's random symbols, under which moments can be computed exactly.

    It is built to meet the assumptions and to have no other special property: it may be skewed and dependent wherever
    they allow. Its structure depends only on the sample's sizes and `variant`, a number that picks one such
    distribution. Its parameters (means, scales, tables of values) are stored in the sample.
    """

    def __init__(self, sample: SampleLike) -> None:
        self.variant, self.families = sample.variant, sample.problem.families
        self.layout, self.variables = SourceLayout(sample), RandomVariables(sample.work)

    def member(self, evaluator: Evaluator, name: str, indices: Row) -> Value:
        """Return the value of the named random symbol at these indices, at the evaluator's outcome.

        If the draws that it depends on have no outcome yet, the value is a polynomial in standardised random variables.
        """
        family, shape = self.families[name], evaluator.shape(name)
        evaluator.sample.touched.update(indices)

        def build(entry: Callable[[Row], Value]) -> Value:
            if not family.is_matrix:
                return entry(indices)
            return matrices.tabulate(*shape, lambda row, column: entry((*indices, row + 1, column + 1)))

        if family.is_table:
            return self._from_table(evaluator, family, indices, build)
        return self._from_moments(evaluator, family, indices, build, shape)

    def _from_table(self, evaluator: Evaluator, family: RandomFamily, indices: Row, build: _Build) -> Value:
        """Return a member of a family that is a table. Its first levels are the values that events ask for."""
        has_form = family.name in evaluator.sample.problem.forms
        if family.targets or has_form:
            level = self._level(evaluator, family, indices)
            if level < len(family.targets):
                return _target(evaluator, family, level, indices)
            if has_form:
                return evaluator.sample.member(evaluator, family.name, family.parameter_row(indices), ("table", level))
        return build(lambda row: self._table_value(evaluator, family, row))

    def _from_moments(
        self, evaluator: Evaluator, family: RandomFamily, indices: Row, build: _Build, shape: tuple[int, int]
    ) -> Value:
        """Return a member as its mean plus the root of its variance times standard variables."""
        standard = partial(self._standard, evaluator, family)
        given_parents = partial(self._parameter_given_parents, evaluator, family)
        variance, mean = (_assumed(evaluator, family, kind, indices) for kind in ("variance", "mean"))
        if mean is None:
            mean = build(lambda row: _parameter(evaluator, family, row, "mean"))
        if family.mean_drifts and self.variant % 2:
            mean = mean + build(lambda row: given_parents(row, "drift"))
        if variance is None:
            return mean + build(lambda row: given_parents(row, "scale") * standard(row))
        height, width = shape
        if width > 1 or (matrices.shape(variance) != (height, height) and not is_zero(variance)):
            raise CannotEvaluateError("a variance does not have the shape of its variable")
        return mean + matrices.cholesky(variance) * build(standard)

    def _parameter_given_parents(self, evaluator: Evaluator, family: RandomFamily, row: Row, tag: str) -> Value:
        """Return a parameter of the law that has its own value for each value of the family's parents."""
        return _parameter(evaluator, family, row, tag, *self._parent_levels(evaluator, family, row))

    def _parent_levels(self, evaluator: Evaluator, family: RandomFamily, row: Row) -> list[int]:
        """Return which values the family's parents took. All that is not assumed of its law may depend on them."""
        parents = [self.families[name] for name in family.influences]
        return [
            self._first_equal_level(
                evaluator, parent, row[: parent.slots] if self.layout.has_source_per_row(parent) else None
            )
            for parent in parents
            if not self.layout.has_source_per_row(parent) or (parent.dimensions == len(row) and not parent.is_matrix)
        ]

    def _first_equal_level(self, evaluator: Evaluator, parent: RandomFamily, row: Row | None) -> int:
        """Return the first level at which the parent, or that row of it, has the value that it has here.

        Two levels can hold the same numbers. A law that told them apart would be a mixture, given the parent.
        """
        start, source = evaluator.before_draws(), self.layout.source(parent, row or ())
        if (parent, row) not in start.memo:
            rows = (
                [row]
                if row is not None
                else list(dict.fromkeys(each[: parent.slots] for each in self.layout.rows(parent)))
            )
            levels = [self._level(branch, parent, row or ()) for branch in start.split(source)]
            values = [
                fingerprints([entry for each in rows for entry in matrices.entries(branch.member(parent.name, each))])
                for branch in start.split(source)
            ]
            start.memo[parent, row] = [levels[values.index(value)] for value in values]
        return int(start.memo[parent, row][_outcome(evaluator, source)])

    def _standard(self, evaluator: Evaluator, family: RandomFamily, row: Row) -> Value:
        """Return a value with mean 0 and variance 1 that is correlated with others wherever nothing forbids it."""
        value = self._variable(evaluator, family, row)
        if family.influences and sum(self._parent_levels(evaluator, family, row)) % 2:
            value = -value
        anchors = [(lead, self.layout.matching_row(lead, row)) for lead in self.layout.correlated_before(family)]
        for lead, at in (anchors if family.has_uncorrelated_rows else [*anchors, (family, COMMON_ROW)])[::-1]:
            rho = _parameter(evaluator, family, row, "rho", lead.name)
            value = rho * self._variable(evaluator, lead, at) + sqrt(1 - rho * rho) * value
        return value

    def _variable(self, evaluator: Evaluator, family: RandomFamily, row: Row) -> Value:
        """Return one of the law's uncorrelated standard variables: a number once it is drawn, else a polynomial."""
        if family.has("normal"):
            is_drawn = evaluator.outcome is None
            return (
                evaluator.sample.cell((family.name, row, ("outcome",)))
                if is_drawn
                else self.variables.named((family, row))
            )
        source, column = place = self.layout.place(family, row)
        if evaluator.outcome is None or source in evaluator.outcome:
            return source.distribution.columns[column][_outcome(evaluator, source)]
        return self.variables.named((family, row), place)

    def _level(self, evaluator: Evaluator, family: RandomFamily, row: Row) -> int:
        """Return the position in its table of the value that the family takes at this outcome."""
        source = self.layout.source(family, row)
        outcome = _outcome(evaluator, source)
        if not family.conditioned:
            return outcome
        return _shuffled(len(source.weights), self.variant, family.name)[outcome] % self.layout.levels(family)

    def _table_value(self, evaluator: Evaluator, family: RandomFamily, row: Row) -> Value:
        """Return one scalar of a family that is a table."""
        parent_levels = self._parent_levels(evaluator, family, row)
        value = _parameter(evaluator, family, row, "table", self._level(evaluator, family, row), *parent_levels)
        if family.is_binary:
            return UNIT if sign(value) == 1 else NIL
        if not (family.is_unrestricted and self.variant % 2):
            return value
        # Families with sources of their own would otherwise be independent of it, which no one assumed.
        for other in self.families.values():
            is_apart = other.layer != family.layer or other.structure
            # Moments of a function of normal variables are seldom within reach, so only one variant risks them.
            if is_apart and (not other.has("normal") or self.variant == DEPENDENT + 1):
                push = (self._level if other.is_table else self._variable)(
                    evaluator, other, self.layout.matching_row(other, row)
                )
                value = value + _parameter(evaluator, family, row, "coupling", other.name) * push
        return value


def _parameter(evaluator: Evaluator, family: RandomFamily, row: Row, *tag: Hashable) -> Value:
    """Return the sample's number for one parameter of a family's law. The tag says which, such as "mean"."""
    return evaluator.sample.cell((family.name, family.parameter_row(row), tag))


def _assumed(evaluator: Evaluator, family: RandomFamily, kind: str, indices: Row) -> Value:
    """Return the family's assumed "mean" or "variance" at these indices, or None if none is assumed."""
    fact = family.moments.get(kind)
    return fact and evaluator.value(fact.value or ZERO, dict(zip(fact.subjects[0].args, indices, strict=True)))


def _target(evaluator: Evaluator, family: RandomFamily, level: int, indices: Row) -> Value:
    """Return the value that the event with this position, such as X = x, asks the family to take."""
    side, target = family.targets[level]
    value = evaluator.value(target, dict(zip(side.args, indices, strict=True)))
    if family.name in evaluator.sample.problem.setting.positive and not family.is_matrix and sign(value) != 1:
        raise UndefinedValueError("a condition that never holds")
    return value


def _outcome(evaluator: Evaluator, source: RandomSource) -> int:
    """Return the source's outcome for this evaluator. Raises OutcomeNeeded if the source has not been drawn."""
    if evaluator.outcome is None:
        return stable_hash(evaluator.sample.seed, source.key) % len(source.weights)
    if source not in evaluator.outcome:
        raise OutcomeNeeded(source)
    return evaluator.outcome[source]


@lru_cache(maxsize=256)
def _shuffled(size: int, *key: Hashable) -> list[int]:
    """Return 0..size-1 in an order that the key fixes. Laws share the same few orders, so none owns the cache."""
    return sorted(range(size), key=lambda at: stable_hash(*key, at))
