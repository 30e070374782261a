"""Which sources of chance a law has, and which of its variables share one, and so depend on each other."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import product
from typing import TYPE_CHECKING

from numeric.exact.families import Family
from numeric.exact.sources import (
    BELL_SHAPE,
    COIN,
    SKEWED_COIN,
    Basis,
    Source,
    even_chances,
    generic_basis,
    noise,
    tied_basis,
)

if TYPE_CHECKING:
    from numeric.exact.samples import Sample

# The variants of a law. Some can be checked by hand: independent bell-shaped variables, fair coins or skewed
# coins, and a small dependent law. From DEPENDENT on they are generic, and every third has independent rows.
BELL, COINS, SKEWED, TIED, DEPENDENT = -2, -1, 0, 1, 2
_SIMPLE = {BELL: BELL_SHAPE, COINS: COIN, SKEWED: SKEWED_COIN, TIED: tied_basis(3)}
# Variables that are too many to share a source each get their own.
_MOST_SHARING = 24

# A member's indices, then its row and column if it is a matrix.
Row = tuple[int, ...]
# The row of a shock that all a family's members feel, where nothing says that they are uncorrelated.
COMMON: Row = (-(10**9),)


class Layout:
    def __init__(self, sample: Sample) -> None:
        self.variant, self._sample = sample.variant, sample
        self._families = list(sample.problem.families.values())
        self._shared: dict[Hashable, tuple[Source, list[tuple[Family, Row]]]] = {}
        self._places: dict[tuple[Family, Row], tuple[Source, int]] = {}
        self._rows: dict[Family, list[Row]] = {}
        self._leads: dict[Family, list[Family]] = {}

    def rows(self, family: Family) -> list[Row]:
        if family not in self._rows:
            sample = self._sample
            axes = [sample.indices()] * family.slots
            if family.is_matrix:
                axes += [list(range(1, side + 1)) for side in sample.world.shape(family.name)]
            sample.work.spend(len(sample.indices()) ** family.slots)
            self._rows[family] = list(product(*axes))
        return self._rows[family]

    def beside(self, family: Family, row: Row) -> Row:
        """The family's row that goes with this row of another."""
        return row if family.dimensions == len(row) else self.rows(family)[0]

    def is_by_row(self, family: Family) -> bool:
        """Whether each row of the family has a source of its own."""
        if family.has("independent", "identical") or (family.tabled and family.has("uncorrelated")):
            return True
        return not family.tabled and self.variant != TIED and (self.variant < TIED or self.variant % 3 == 1)

    def leads(self, family: Family) -> list[Family]:
        """The earlier families with which this one can be correlated, row by row, with no harm to what is assumed."""
        if family not in self._leads:
            earlier = self._families[: self._families.index(family)]
            self._leads[family] = [other for other in earlier if self._may_lead(other, family)]
        return self._leads[family]

    def _may_lead(self, lead: Family, family: Family) -> bool:
        return (
            not lead.tabled
            and (lead.layer, lead.has("normal")) == (family.layer, family.has("normal"))
            and family.dimensions in (0, lead.dimensions)
            and (self.is_by_row(lead) or not self.is_by_row(family))
        )

    def place(self, family: Family, row: Row) -> tuple[Source, int]:
        """The source of a standard variable, and its column there."""
        key = (family, row)
        if key not in self._places:
            source, sharing = self._sharing(family, row)
            if key in sharing:
                self._places[key] = source, sharing.index(key)
            else:
                basis = _SIMPLE.get(self.variant) or generic_basis(3, self.variant)
                self._places[key] = Source((family.name, row), basis), 0
        return self._places[key]

    def source(self, family: Family, row: Row) -> Source:
        """The source that the family's layer has for this row, or for all rows."""
        return self._sharing(family, row)[0]

    def _sharing(self, family: Family, row: Row) -> tuple[Source, list[tuple[Family, Row]]]:
        by_row = self.is_by_row(family)
        row = row[: family.slots or None]
        key = (family.layer, row if by_row else None)
        if key not in self._shared:
            kin = [other for other in self._families if other.layer == family.layer and not other.has("normal")]
            kin = [other for other in kin if self.is_by_row(other) == by_row]
            sharing = [
                (other, each)
                for other in kin
                if not other.tabled and self.variant >= TIED
                for each in ([row] if by_row else self.rows(other) + ([] if other.is_white else [COMMON]))
            ]
            sharing = sharing if len(sharing) <= _MOST_SHARING else []
            self._shared[key] = Source(key, self._basis(kin, len(sharing), row if by_row else None)), sharing
        return self._shared[key]

    def _basis(self, kin: list[Family], variables: int, row: Row | None) -> Basis:
        tables = [family for family in kin if family.tabled]
        # One outcome more than the variables need, or every function of them would be linear.
        outcomes = max([variables + 2, *map(self.levels, tables)])
        is_pooled = len(tables) + bool(variables) > 1 and any(family.conditioned for family in tables)
        if self.variant == TIED and variables:
            return tied_basis(max(variables + 1, 6 if is_pooled else 3, *map(self.levels, tables)))
        if self.variant < DEPENDENT:
            return even_chances((outcomes + (self.variant == SKEWED)) * (1 + is_pooled))
        if is_pooled:
            outcomes = max(outcomes, 8 if row is None else 4)
        is_alike = row is None or any(family.has("identical") or (family.tabled and family.moments) for family in kin)
        variant = self.variant if is_alike else noise(self.variant, row) % 5
        return generic_basis(max(outcomes, 3, 2 + min(len(tables), 3)), variant)

    def levels(self, family: Family) -> int:
        """How many values a table takes if it is conditioned on: few, so that outcomes are pooled."""
        return max(len(family.targets) + 1, 2 if self.variant < TIED or self.variant % 3 == 0 else 3)
