"""How far a student's answer can lie from the exact one, if every step is rounded or cut."""

from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from itertools import product

from derivations.keys import rounding
from derivations.keys.calculation.arithmetic import NO_VALUE
from derivations.keys.calculation.quantities import QuantityGraph
from derivations.terms.term import Term

_MOST_DECIMALS = 40


def _no_table(_name: str, _decimals: int) -> Fraction:
    return Fraction(0)


class RoundingBounds:
    """The lowest and highest value that a student can get for each quantity, by any of its routes.

    A student copies the `typed` quantities exactly, and knows that those in `never_negative` cannot be below zero.
    `table_error(name, decimals)` is how far a quantity can be off when it is added up from a rounded column.
    """

    def __init__(
        self,
        graph: QuantityGraph,
        typed: Collection[str],
        never_negative: Collection[str] = (),
        table_error: Callable[[str, int], Fraction] = _no_table,
    ) -> None:
        self.graph, self.typed = graph, typed
        self._never_negative, self._table_error = never_negative, table_error
        self._bounds: dict[tuple[str, int, str], tuple[Fraction, Fraction]] = {}

    def extended(self, graph: QuantityGraph, typed: Collection[str]) -> "RoundingBounds":
        """Return the bounds for a graph that adds quantities to this one, of which some are `typed`."""
        bounds = RoundingBounds(graph, {*self.typed, *typed}, self._never_negative, self._table_error)
        bounds._bounds = dict(self._bounds)
        return bounds

    def fewest_decimals(self, least: int, loosest: Mapping[str, Fraction]) -> int:
        """Return the fewest decimals, from `least` up, that keep each named quantity within its share of the truth."""
        for decimals in range(least, _MOST_DECIMALS):
            if all(self._is_within(name, share, decimals) for name, share in loosest.items()):
                return decimals
        return _MOST_DECIMALS

    def _is_within(self, name: str, share: Fraction, decimals: int) -> bool:
        try:
            low, high = self.of(name, decimals)
        except NO_VALUE:
            return False
        value = self.graph.value(name)
        return not value or high - low <= 2 * share * abs(value)

    def of(self, name: str, decimals: int, needed_for: str = "") -> tuple[Fraction, Fraction]:
        """Return the bounds on a quantity. Routes that use the quantity that it is `needed_for` are left out."""
        graph = self.graph
        if name in self.typed:
            return graph.value(name), graph.value(name)
        routes = graph.other_routes(name)
        usable = [route for route in routes if needed_for not in graph.named_in(route)]
        key = (name, decimals, needed_for if usable != routes else "")
        if key not in self._bounds:
            exact, error = graph.value(name), self._table_error(name, decimals)
            results = [exact - error, exact + error]
            for formula in filter(None, [graph.formula(name), *usable]):
                results += self._extremes(name, formula, decimals)
            low = max(min(results), Fraction(0)) if name in self._never_negative else min(results)
            self._bounds[key] = rounding.outward(low, max(results), decimals)
        return self._bounds[key]

    def _extremes(self, name: str, formula: Term, decimals: int) -> Iterator[Fraction]:
        """A formula's values at the bounds of its inputs, among which are its own extremes."""
        names = self.graph.named_in(formula)
        for corner in product(*[dict.fromkeys(self.of(each, decimals, name)) for each in names]):
            yield self.graph.result(formula, dict(zip(names, corner, strict=True)))

    def tolerance(self, name: str, shown: Fraction, decimals: int) -> Fraction:
        """Return the tolerance about the answer as it is `shown`. It also covers rounding the final answer."""
        low, high = self.of(name, decimals)
        farthest = max(high - shown, shown - low)
        final = Fraction(1, 2 * 10 ** rounding.places_for(shown, rounding.final_decimals(decimals)))
        return rounding.rounded_up(max(farthest, final) if low == high else farthest + final)
