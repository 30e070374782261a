"""A concrete law that meets the assumptions and is otherwise generic: skewed, and dependent wherever it may be."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import product
from typing import TYPE_CHECKING

from flint import fmpq

from numeric.exact import matrices
from numeric.exact.families import Family
from numeric.exact.language import ZERO
from numeric.exact.limits import Cannot, Undefined, Unsettled
from numeric.exact.scalars import NIL, UNIT, Value, is_zero, sqrt
from numeric.exact.sources import COIN, SKEWED_COIN, Source, Variables, even_chances, generic_basis, noise

if TYPE_CHECKING:
    from numeric.exact.samples import Sample
    from numeric.exact.worlds import World

# The variants of a law, simplest first. From DEPENDENT on they are generic, and every third has independent rows.
COINS, SKEWED, DEPENDENT = 0, 1, 2
# Variables that are too many to share a source each get their own.
_MOST_SHARING = 24
_COMMON = "common"

# A member's indices, then its row and column if it is a matrix.
Row = tuple[int, ...] | str


class Law:
    """It depends on the sample's sizes alone. Its numbers (means, scales, tables) are cells of the sample."""

    def __init__(self, sample: Sample) -> None:
        self.variant, self.families = sample.variant, sample.problem.families
        self.variables = Variables(sample.work)
        self._sample = sample
        self._sources: dict[Hashable, tuple[Source, list[tuple[str, Row]]]] = {}

    def member(self, world: World, name: str, indices: tuple[int, ...]) -> Value:
        family, (height, width) = self.families[name], world.shape(name)
        world.sample.touched.update(indices)
        if family.tabled and (target := self._target(world, family, indices)) is not None:
            return target
        entry = self._tabled if family.tabled else self._standard

        def row(at: int, across: int) -> tuple[int, ...]:
            return (*indices, at + 1, across + 1) if name in world.sample.problem.setting.shapes else indices

        if family.tabled and name in world.sample.problem.forms:
            tag = ("table", self._level(world, family, indices))
            return world.sample.member(world, name, self._own(family, indices), tag)
        values = matrices.tabulate(height, width, lambda at, across: entry(world, family, row(at, across)))
        if family.tabled:
            return values
        if (variance := self._assumed(world, family, "variance", indices)) is None:
            spread = matrices.rows(values)
            values = matrices.tabulate(height, width, lambda a, b: spread[a][b] * self._scale(world, family, row(a, b)))
        elif width > 1 or (matrices.shape(variance) != (height, height) and not is_zero(variance)):
            raise Cannot("a variance does not have the shape of its variable")
        else:
            values = matrices.cholesky(variance) * values
        if (mean := self._assumed(world, family, "mean", indices)) is None:
            mean = matrices.tabulate(height, width, lambda a, b: self._number(world, family, row(a, b), "mean"))
        return mean + values

    def is_by_row(self, family: Family) -> bool:
        """Whether each row of the family has a source of its own."""
        if family.has("independent", "identical") or (family.tabled and family.has("uncorrelated")):
            return True
        return not family.tabled and (self.variant < DEPENDENT or self.variant % 3 == 1)

    def _assumed(self, world: World, family: Family, kind: str, indices: tuple[int, ...]) -> Value:
        fact = family.moments.get(kind)
        return fact and world.value(fact.value or ZERO, dict(zip(fact.subjects[0].args, indices, strict=True)))

    def _own(self, family: Family, row: tuple[int, ...]) -> tuple[int, ...]:
        """The row whose numbers this one uses: members that are alike all use the first's."""
        facts = family.moments.values()
        if family.has("identical") or (family.tabled and facts and not any(f.value and f.value.free for f in facts)):
            slots = family.name.count("#")
            return (1,) * slots + row[slots:] if slots else (1, *row[1:]) if row and family.has("identical") else row
        return row

    def _number(self, world: World, family: Family, row: tuple[int, ...], *tag: Hashable) -> Value:
        return world.sample.cell((family.name, self._own(family, row), tag))

    def _scale(self, world: World, family: Family, row: tuple[int, ...]) -> Value:
        return self._number(world, family, row, "scale", *self._circumstances(world, family, row))

    def _circumstances(self, world: World, family: Family, row: tuple[int, ...]) -> list[int]:
        """How the sources of the family's parents fell: all that is not assumed of its law may depend on that."""
        parents = [self.families[name] for name in family.influences] if self.variant >= DEPENDENT else []
        return [
            self._level(world, parent, row)
            for parent in parents
            if parent.tabled and (not self.is_by_row(parent) or len(self.rows(parent)[0]) == len(row))
        ]

    def _is_white(self, family: Family) -> bool:
        """Whether its standard variables must be uncorrelated from row to row."""
        if not family.name.count("#") or family.name in self._sample.problem.setting.shapes:
            return (
                len(self.rows(family)) == 1 or "variance" in family.moments or family.has("uncorrelated", "independent")
            )
        return family.has("uncorrelated", "independent")

    def _standard(self, world: World, family: Family, row: tuple[int, ...]) -> Value:
        """Mean 0 and variance 1, and correlated with another variable wherever nothing forbids it."""
        value = self._variable(world, family, row)
        if family.parents and sum(self._circumstances(world, family, row)) % 2:
            value = -value
        lead = self._lead(family)
        if lead is not family:
            anchor = self._variable(world, lead, row if len(self.rows(lead)[0]) == len(row) else self.rows(lead)[0])
        elif not self._is_white(family):
            anchor = self._variable(world, family, _COMMON)
        else:
            return value
        rho = self._number(world, family, row, "rho")
        return rho * anchor + sqrt(1 - rho * rho) * value

    def _lead(self, family: Family) -> Family:
        """The first family with which this one can be correlated, row by row, with no harm to what is assumed."""
        for other in self.families.values():
            if other is family:
                break
            is_kin = not other.tabled and other.layer == family.layer and other.has("normal") == family.has("normal")
            if is_kin and (len(self.rows(other)[0]) == len(self.rows(family)[0]) or len(self.rows(family)) == 1):
                if family.has("uncorrelated", "independent") and not self.rows(family)[0]:
                    continue
                if self.is_by_row(other) or not self.is_by_row(family):
                    return other
        return family

    def rows(self, family: Family) -> list[tuple[int, ...]]:
        sample = self._sample
        axes = [sample.indices()] * family.name.count("#")
        if family.name in sample.problem.setting.shapes:
            axes += [list(range(1, side + 1)) for side in sample.world.shape(family.name)]
        if family not in sample.rows:
            sample.work.spend(len(sample.indices()) ** family.name.count("#"))
            sample.rows[family] = list(product(*axes))
        return sample.rows[family]

    def _variable(self, world: World, family: Family, row: Row) -> Value:
        key = (family.name, row)
        if family.has("normal"):
            if world.outcome is None:
                return world.sample.cell((family.name, (), ("outcome", row)))
            return self.variables.named(key)
        source, keys = self._source(family, row)
        if key not in keys:
            source, keys = self._lone_source(key)
        column = keys.index(key)
        if world.outcome is None or source in world.outcome:
            return source.basis.columns[column][self._outcome(world, source)]
        return self.variables.named(key, (source, column))

    def _lone_source(self, key: tuple[str, Row]) -> tuple[Source, list[tuple[str, Row]]]:
        if key not in self._sources:
            simple = {COINS: COIN, SKEWED: SKEWED_COIN}
            self._sources[key] = Source(key, simple.get(self.variant) or generic_basis(3, self.variant)), [key]
        return self._sources[key]

    def _source(self, family: Family, row: Row) -> tuple[Source, list[tuple[str, Row]]]:
        """The source that the family's layer has for this row, or for all rows, and the variables on it."""
        by_row = self.is_by_row(family)
        if by_row and family.name.count("#") and row != _COMMON and len(row) > family.name.count("#"):
            row = row[: family.name.count("#")]
        key = (family.layer, row if by_row else None)
        if key not in self._sources:
            kin = [other for other in self.families.values() if other.layer == family.layer]
            kin = [other for other in kin if self.is_by_row(other) == by_row and not other.has("normal")]
            keys: list[tuple[str, Row]] = []
            for other in kin if self.variant >= DEPENDENT else []:
                if not other.tabled:
                    rows: list[Row] = [row] if by_row else [*self.rows(other), *[_COMMON][self._is_white(other) :]]
                    keys += [(other.name, each) for each in rows]
            keys = keys if len(keys) <= _MOST_SHARING else []
            tables = [other for other in kin if other.tabled]
            outcomes = max([len(keys) + 2, *[self._levels(other) for other in tables]])
            if self.variant < DEPENDENT:
                basis = even_chances(outcomes + self.variant)
            else:
                pooling = len(tables) + bool(keys) > 1 and any(other.conditioned for other in tables)
                outcomes = max(outcomes, 3, (4 if by_row else 8) if pooling else 2 + min(len(tables), 3))
                alike = not by_row or any(other.has("identical") or other.moments for other in tables)
                alike = alike or any(other.has("identical") for other in kin)
                basis = generic_basis(outcomes, self.variant if alike else noise(self.variant, row) % 5)
            self._sources[key] = Source(key, basis), keys
        return self._sources[key]

    def _outcome(self, world: World, source: Source) -> int:
        if world.outcome is None:
            return noise(world.sample.seed, source.key) % len(source.weights)
        if source not in world.outcome:
            raise Unsettled(source)
        return world.outcome[source]

    def _levels(self, family: Family) -> int:
        """How many values a family takes if it is conditioned on: few, so that outcomes are pooled."""
        return max(len(family.targets) + 1, 2 if self.variant < DEPENDENT or self.variant % 3 == 0 else 3)

    def _level(self, world: World, family: Family, row: tuple[int, ...]) -> int:
        source = self._source(family, row)[0]
        outcome = self._outcome(world, source)
        if not family.conditioned:
            return outcome
        order = sorted(range(len(source.weights)), key=lambda at: noise(self.variant, family.name, at))
        return order[outcome] % self._levels(family)

    def _target(self, world: World, family: Family, indices: tuple[int, ...]) -> Value:
        if not family.targets or (level := self._level(world, family, indices)) >= len(family.targets):
            return None
        side, target = family.targets[level]
        value = world.value(target, dict(zip(side.args, indices, strict=True)))
        if family.name in world.sample.problem.setting.positive and not (type(value) is fmpq and value > 0):
            raise Undefined("a condition that never holds")
        return value

    def _tabled(self, world: World, family: Family, row: tuple[int, ...]) -> Value:
        level = self._level(world, family, row)
        value = self._number(world, family, row, "table", level, *self._circumstances(world, family, row))
        if family.loose and self.variant >= DEPENDENT and not (family.conditioned and self.variant % 2 == 0):
            # Families with sources of their own would otherwise be independent of it, which no one assumed.
            for other in self.families.values():
                if other is not family and (other.layer != family.layer or other.structure) and not other.loose:
                    rows = self.rows(other)
                    value += self._coupling(world, family, row, other, row if len(rows[0]) == len(row) else rows[0])
        return value

    def _coupling(
        self, world: World, family: Family, row: tuple[int, ...], other: Family, at: tuple[int, ...]
    ) -> Value:
        if other.has("normal") and self.variant % 2:
            return NIL
        if not other.tabled:
            push = self._variable(world, other, at)
        else:
            push = UNIT * self._level(world, other, at)
        return push * self._number(world, family, row, "coupling", other.name)
