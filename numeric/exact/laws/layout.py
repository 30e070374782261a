"""Which random sources a law has, and which of its variables share a source and so depend on each other."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import product

from numeric.exact.evaluation.evaluator import SampleLike
from numeric.exact.numbers.sources import (
    BELL_SHAPE,
    COIN,
    SKEWED_COIN,
    FiniteDistribution,
    RandomSource,
    even_chances,
    generic_distribution,
    stable_hash,
    tied_distribution,
)
from numeric.exact.problem.families import RandomFamily

# The variants of a law. Some can be checked by hand: independent bell-shaped variables, fair coins or skewed
# coins, and a small dependent law. From DEPENDENT on they are generic, and every third has independent rows.
BELL, COINS, SKEWED, TIED, DEPENDENT = -2, -1, 0, 1, 2
_SIMPLE = {BELL: BELL_SHAPE, COINS: COIN, SKEWED: SKEWED_COIN, TIED: tied_distribution(3)}
# Variables that are too many to share a source each get their own.
_MOST_SHARING = 24

# A member's indices, then its row and column if it is a matrix.
Row = tuple[int, ...]
# The row of a shock that all a family's members feel, where nothing says that they are uncorrelated.
COMMON_ROW: Row = (-(10**9),)


class SourceLayout:
    """The dependence structure of a test distribution: which random variables are independent, and which are not.

    Random symbols are built from variables with mean 0 and variance 1. The layout assigns each of those to a
    `RandomSource`, an independent draw with finitely many outcomes. Variables on one source may be dependent, and those
    on different sources are independent. The sample's `variant` number picks one of the layouts that the assumptions
    allow.
    """

    def __init__(self, sample: SampleLike) -> None:
        self.variant, self._sample = sample.variant, sample
        self._families = list(sample.problem.families.values())
        self._shared: dict[Hashable, tuple[RandomSource, list[tuple[RandomFamily, Row]]]] = {}
        self._places: dict[tuple[RandomFamily, Row], tuple[RandomSource, int]] = {}
        self._rows: dict[RandomFamily, list[Row]] = {}
        self._correlated_before: dict[RandomFamily, list[RandomFamily]] = {}

    def rows(self, family: RandomFamily) -> list[Row]:
        """Return the index tuple of each scalar of a random symbol: (1,), …, (n,) for εᵢ.

        Any index outside 1..n that the sample uses is included. For a matrix, the entry's row and column follow the
        symbol's own indices.
        """
        if family not in self._rows:
            sample = self._sample
            axes = [sample.indices()] * family.slots
            if family.is_matrix:
                axes += [list(range(1, side + 1)) for side in sample.evaluator.shape(family.name)]
            sample.work.spend(len(sample.indices()) ** family.slots)
            self._rows[family] = list(product(*axes))
        return self._rows[family]

    def matching_row(self, family: RandomFamily, row: Row) -> Row:
        """Return `row` if it has as many indices as this random symbol takes, and otherwise the symbol's first indices.

        `row` is the index tuple of another symbol. This finds the entry to correlate that one with, as u_3 for ε_3.
        """
        return row if family.dimensions == len(row) else self.rows(family)[0]

    def has_source_per_row(self, family: RandomFamily) -> bool:
        """True if the random symbol's observations, such as the εᵢ, each get their own draw, and so are independent."""
        if family.has("independent", "identical") or (family.is_table and family.has("uncorrelated")):
            return True
        return not family.is_table and self.variant != TIED and (self.variant < TIED or self.variant % 3 == 1)

    def correlated_before(self, family: RandomFamily) -> list[RandomFamily]:
        """Return the random symbols, listed before this one in the problem, with which it may be made correlated.

        They are those for which no assumption rules out a correlation at the same observation. Symbols that are given
        by a table of values are left out.
        """
        if family not in self._correlated_before:
            earlier = self._families[: self._families.index(family)]
            self._correlated_before[family] = [other for other in earlier if self._may_correlate(other, family)]
        return self._correlated_before[family]

    def _may_correlate(self, lead: RandomFamily, family: RandomFamily) -> bool:
        return (
            not lead.is_table
            and (lead.layer, lead.has("normal")) == (family.layer, family.has("normal"))
            and family.dimensions in (0, lead.dimensions)
            and (self.has_source_per_row(lead) or not self.has_source_per_row(family))
        )

    def place(self, family: RandomFamily, row: Row) -> tuple[RandomSource, int]:
        """Return (source, column) for the variable, with mean 0 and variance 1, that drives a random symbol at `row`.

        `row` is the symbol's indices, such as (2,) for ε_2. The source is the independent random draw that decides the
        variable. `source.distribution.columns[column]` lists the variable's value at each outcome.
        """
        key = (family, row)
        if key not in self._places:
            source, sharing = self._sharing(family, row)
            if key in sharing:
                self._places[key] = source, sharing.index(key)
            else:
                distribution = _SIMPLE.get(self.variant) or generic_distribution(3, self.variant)
                self._places[key] = RandomSource((family.name, row), distribution), 0
        return self._places[key]

    def source(self, family: RandomFamily, row: Row) -> RandomSource:
        """Return the independent random draw on which the random symbol depends at the indices `row`.

        Other symbols may share it, and so may the symbol's other observations.
        """
        return self._sharing(family, row)[0]

    def _sharing(self, family: RandomFamily, row: Row) -> tuple[RandomSource, list[tuple[RandomFamily, Row]]]:
        """Return the layer's source for this row, and the standard variables that are its columns."""
        by_row = self.has_source_per_row(family)
        own_row = row[: family.slots or None] if by_row else None
        key = (family.layer, own_row)
        if key not in self._shared:
            layer = [other for other in self._families if other.layer == family.layer and not other.has("normal")]
            relatives = [other for other in layer if self.has_source_per_row(other) == by_row]
            sharing = [(other, each) for other in relatives for each in self._shared_rows(other, own_row)]
            if len(sharing) > _MOST_SHARING:
                sharing = []
            self._shared[key] = RandomSource(key, self._distribution(relatives, len(sharing), own_row)), sharing
        return self._shared[key]

    def _shared_rows(self, family: RandomFamily, row: Row | None) -> list[Row]:
        """Return the family's rows that are columns of the source for this row, or for all rows if it is None."""
        if family.is_table or self.variant < TIED:
            return []
        if row is not None:
            return [row]
        return self.rows(family) if family.has_uncorrelated_rows else [*self.rows(family), COMMON_ROW]

    def _distribution(self, relatives: list[RandomFamily], variables: int, row: Row | None) -> FiniteDistribution:
        """Return a distribution with enough outcomes for this many variables and for the relatives' tables."""
        tables = [family for family in relatives if family.is_table]
        # One outcome more than the variables need, or every function of them would be linear.
        outcomes = max([variables + 2, *map(self.levels, tables)])
        has_several_users = len(tables) >= (1 if variables else 2)
        is_pooled = has_several_users and any(family.conditioned for family in tables)
        if self.variant == TIED and variables:
            return tied_distribution(max(variables + 1, 6 if is_pooled else 3, *map(self.levels, tables)))
        if self.variant < DEPENDENT:
            if self.variant == SKEWED:
                outcomes += 1
            return even_chances(2 * outcomes if is_pooled else outcomes)
        if is_pooled:
            outcomes = max(outcomes, 8 if row is None else 4)
        is_alike = row is None or any(
            family.has("identical") or (family.is_table and family.moments) for family in relatives
        )
        variant = self.variant if is_alike else stable_hash(self.variant, row) % 5
        return generic_distribution(max(outcomes, 3, 2 + min(len(tables), 3)), variant)

    def levels(self, family: RandomFamily) -> int:
        """Return how many distinct values to give a discrete random symbol that is conditioned on: usually 2 or 3.

        It is at least one more than the number of values that events such as X = x name. They are few, so that several
        outcomes share each value.
        """
        return max(len(family.targets) + 1, 2 if self.variant < TIED or self.variant % 3 == 0 else 3)
