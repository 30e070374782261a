"""A concrete law that meets the assumptions and is otherwise generic: skewed, and dependent wherever it may be."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from numeric.exact import matrices
from numeric.exact.families import Family
from numeric.exact.language import ZERO
from numeric.exact.layouts import COMMON, DEPENDENT, Layout, Row
from numeric.exact.limits import Cannot, Undefined, Unsettled
from numeric.exact.moments import fingerprints
from numeric.exact.scalars import Value, is_zero, sign, sqrt
from numeric.exact.sources import Source, Variables, noise

if TYPE_CHECKING:
    from numeric.exact.samples import Sample
    from numeric.exact.worlds import World


class Law:
    """It depends on the sample's sizes alone. Its numbers (means, scales, tables) are cells of the sample."""

    def __init__(self, sample: Sample) -> None:
        self.variant, self.families = sample.variant, sample.problem.families
        self.layout, self.variables = Layout(sample), Variables(sample.work)

    def member(self, world: World, name: str, indices: Row) -> Value:
        family, (height, width) = self.families[name], world.shape(name)
        world.sample.touched.update(indices)

        def entrywise(entry: Callable[[Row], Value]) -> Value:
            if not family.is_matrix:
                return entry(indices)
            return matrices.tabulate(height, width, lambda row, column: entry((*indices, row + 1, column + 1)))

        if family.tabled:
            level = (
                self._level(world, family, indices) if family.targets or name in world.sample.problem.forms else None
            )
            if level is None or (level >= len(family.targets) and name not in world.sample.problem.forms):
                return entrywise(lambda row: self._tabled(world, family, row))
            if level < len(family.targets):
                return _target(world, family, level, indices)
            return world.sample.member(world, name, family.model_row(indices), ("table", level))
        standard = partial(self._standard, world, family)
        variance, mean = (_assumed(world, family, kind, indices) for kind in ("variance", "mean"))
        if mean is None:
            mean = entrywise(lambda row: _number(world, family, row, "mean"))
        if family.drifts and self.variant % 2:
            mean = mean + entrywise(lambda row: self._by_circumstance(world, family, row, "drift"))
        if variance is None:
            return mean + entrywise(lambda row: self._by_circumstance(world, family, row, "scale") * standard(row))
        if width > 1 or (matrices.shape(variance) != (height, height) and not is_zero(variance)):
            raise Cannot("a variance does not have the shape of its variable")
        return mean + matrices.cholesky(variance) * entrywise(standard)

    def _by_circumstance(self, world: World, family: Family, row: Row, tag: str) -> Value:
        return _number(world, family, row, tag, *self._circumstances(world, family, row))

    def _circumstances(self, world: World, family: Family, row: Row) -> list[int]:
        """Which values the family's parents took: all that is not assumed of its law may depend on that."""
        parents = [self.families[name] for name in family.influences]
        return [
            self._value_number(world, parent, row[: parent.slots] if self.layout.is_by_row(parent) else None)
            for parent in parents
            if not self.layout.is_by_row(parent) or (parent.dimensions == len(row) and not parent.is_matrix)
        ]

    def _value_number(self, world: World, parent: Family, row: Row | None) -> int:
        """The first level at which the parent, or that row of it, is as it is here.

        Two levels can hold the same numbers. A law that told them apart would be a mixture, given the parent.
        """
        start, source = world.before_chance(), self.layout.source(parent, row or ())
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
        return int(start.memo[parent, row][_outcome(world, source)])

    def _standard(self, world: World, family: Family, row: Row) -> Value:
        """Mean 0 and variance 1, and correlated with another variable wherever nothing forbids it."""
        value = self._variable(world, family, row)
        if family.influences and sum(self._circumstances(world, family, row)) % 2:
            value = -value
        anchors = [(lead, self.layout.beside(lead, row)) for lead in self.layout.leads(family)]
        for lead, at in (anchors if family.is_white else [*anchors, (family, COMMON)])[::-1]:
            rho = _number(world, family, row, "rho", lead.name)
            value = rho * self._variable(world, lead, at) + sqrt(1 - rho * rho) * value
        return value

    def _variable(self, world: World, family: Family, row: Row) -> Value:
        """One of the law's uncorrelated standard variables: a number if its source has fallen, else a symbol."""
        if family.has("normal"):
            is_drawn = world.outcome is None
            return (
                world.sample.cell((family.name, row, ("outcome",))) if is_drawn else self.variables.named((family, row))
            )
        source, column = place = self.layout.place(family, row)
        if world.outcome is None or source in world.outcome:
            return source.basis.columns[column][_outcome(world, source)]
        return self.variables.named((family, row), place)

    def _level(self, world: World, family: Family, row: Row) -> int:
        """Which entry of its table a family takes."""
        source = self.layout.source(family, row)
        outcome = _outcome(world, source)
        if not family.conditioned:
            return outcome
        return _shuffled(len(source.weights), self.variant, family.name)[outcome] % self.layout.levels(family)

    def _tabled(self, world: World, family: Family, row: Row) -> Value:
        circumstances = self._circumstances(world, family, row)
        value = _number(world, family, row, "table", self._level(world, family, row), *circumstances)
        if not (family.loose and self.variant % 2):
            return value
        # Families with sources of their own would otherwise be independent of it, which no one assumed.
        for other in self.families.values():
            is_apart = other.layer != family.layer or other.structure
            # Moments of a function of normal variables are seldom within reach, so only one variant risks them.
            if is_apart and (not other.has("normal") or self.variant == DEPENDENT + 1):
                push = (self._level if other.tabled else self._variable)(world, other, self.layout.beside(other, row))
                value = value + _number(world, family, row, "coupling", other.name) * push
        return value


def _number(world: World, family: Family, row: Row, *tag: Hashable) -> Value:
    return world.sample.cell((family.name, family.model_row(row), tag))


def _assumed(world: World, family: Family, kind: str, indices: Row) -> Value:
    fact = family.moments.get(kind)
    return fact and world.value(fact.value or ZERO, dict(zip(fact.subjects[0].args, indices, strict=True)))


def _target(world: World, family: Family, level: int, indices: Row) -> Value:
    side, target = family.targets[level]
    value = world.value(target, dict(zip(side.args, indices, strict=True)))
    if family.name in world.sample.problem.setting.positive and not family.is_matrix and sign(value) != 1:
        raise Undefined("a condition that never holds")
    return value


def _outcome(world: World, source: Source) -> int:
    if world.outcome is None:
        return noise(world.sample.seed, source.key) % len(source.weights)
    if source not in world.outcome:
        raise Unsettled(source)
    return world.outcome[source]


@lru_cache(maxsize=256)
def _shuffled(size: int, *key: Hashable) -> list[int]:
    return sorted(range(size), key=lambda at: noise(*key, at))
