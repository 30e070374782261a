"""How far a student's answer can lie from the exact one, if every step is rounded or cut."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from derivations.keys import rounding
from derivations.keys.calculation.arithmetic import NO_VALUE
from derivations.keys.calculation.quantities import QuantityGraph
from derivations.keys.fields import AcceptedRange
from derivations.terms.operators import Op
from derivations.terms.term import Term

_MOST_DECIMALS = 40
# A formula with up to this many rounded inputs is tried at every combination of their bounds.
_MOST_COMBINED = 4


def _no_table(_graph: QuantityGraph, _name: str, _decimals: int) -> Fraction:
    return Fraction(0)


class RoundingBounds:
    """Finds the lowest and highest value that a student who rounds at each step can get for each quantity.

    Every usual formula for it is allowed for. A student copies the `typed` quantities exactly, and knows that those in
    `never_negative` cannot be below zero. `table_error(graph, name, decimals)` is how far a quantity can be off when it
    is read or added up from a table.
    """

    def __init__(
        self,
        graph: QuantityGraph,
        typed: Collection[str],
        never_negative: Collection[str] = (),
        table_error: Callable[[QuantityGraph, str, int], Fraction] = _no_table,
    ) -> None:
        self.graph, self.typed = graph, typed
        self._never_negative, self._table_error = never_negative, table_error
        self._bounds: dict[tuple[str, int, str], tuple[Fraction, Fraction]] = {}

    def extended(self, graph: QuantityGraph, typed: Collection[str]) -> "RoundingBounds":
        """Return rounding bounds for a larger `graph` of quantities, keeping those already computed.

        `typed` names the new quantities that a student is given exactly.
        """
        bounds = RoundingBounds(graph, {*self.typed, *typed}, self._never_negative, self._table_error)
        bounds._bounds = dict(self._bounds)
        return bounds

    def fewest_decimals(self, least: int, loosest: Mapping[str, Fraction]) -> int:
        """Return the fewest decimals, from `least` up, that a student must keep for the answers to be accurate enough.

        `loosest` has the largest relative error allowed in each named quantity, such as 1/50 for "slope".
        """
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
        """Return the lowest and the highest value that a student can get for the named quantity through rounding alone.

        The student may use any of its formulas, and rounds or truncates every step to at least `decimals` places. A
        quantity that is given exactly has both bounds equal to its value.

        `needed_for` names the quantity that this one is an input to, if any; an alternative formula that uses it would
        be circular, and is skipped. Raises one of the errors in NO_VALUE, such as ZeroDivisionError, if a formula has
        no value at an end of its inputs' ranges.
        """
        graph = self.graph
        if name in self.typed:
            return graph.value(name), graph.value(name)
        routes = graph.other_routes(name)
        usable = [route for route in routes if needed_for not in graph.named_in(route)]
        key = (name, decimals, needed_for if usable != routes else "")
        if key not in self._bounds:
            exact, error = graph.value(name), self._table_error(graph, name, decimals)
            if (places := graph.quantities[name].customary_decimals) is not None and name in graph.known:
                error += Fraction(1, 2 * 10**places)
            results = [exact - error, exact + error]
            for formula in filter(None, [graph.formula(name), *usable]):
                results += self._extremes(name, formula, decimals)
            low = max(min(results), Fraction(0)) if name in self._never_negative else min(results)
            self._bounds[key] = rounding.outward(low, max(results), decimals)
        return self._bounds[key]

    def _extremes(self, name: str, formula: Term, decimals: int) -> list[Fraction]:
        """A formula's values at the bounds of its inputs, among which are its own extremes."""
        names = self.graph.named_in(formula)
        ends = {each: tuple(dict.fromkeys(self.of(each, decimals, name))) for each in names}
        if sum(len(pair) > 1 for pair in ends.values()) > _MOST_COMBINED:
            corners = self._steepest_corners(formula, ends)
        else:
            corners = [dict(zip(names, corner, strict=True)) for corner in product(*ends.values())]
        return [self.graph.result(formula, corner) for corner in corners]

    def _steepest_corners(self, formula: Term, ends: Mapping[str, Sequence[Fraction]]) -> list[dict[str, Fraction]]:
        """The bounds of each input that, taken alone, make a formula lowest; and those that make it highest."""
        exact = {name: self.graph.value(name) for name in ends}

        def ordered(name: str) -> list[Fraction]:
            return sorted(ends[name], key=lambda end: self.graph.result(formula, exact | {name: end}))

        orders = {name: ordered(name) if ends[name][1:] else ends[name] for name in ends}
        return [{name: order[position] for name, order in orders.items()} for position in (0, -1)]

    def tolerance(self, name: str, shown: Fraction, decimals: int, set_decimals: int) -> Fraction:
        """Return how far a right answer for the named quantity may lie from the key's printed value, `shown`.

        It covers keeping only `decimals` at each step, and rounding the final answer as a problem set with
        `set_decimals` allows.
        """
        if self.graph.quantities[name].is_count:
            return Fraction(0)
        low, high = self.of(name, decimals)
        farthest = max(high - shown, shown - low)
        places = rounding.final_places(shown, set_decimals)
        if (customary := self.graph.quantities[name].customary_decimals) is not None:
            # Even so, a small answer keeps two significant digits.
            places = min(places, max(customary, 1 - rounding.magnitude(shown)))
        final = Fraction(10) ** -places / 2
        return rounding.rounded_up(max(farthest, final) if low == high else farthest + final)

    def narrow_range(self, name: str, shown: Fraction, decimals: int, set_decimals: int) -> AcceptedRange:
        """Return the right answers for the named quantity, with the same arguments as `tolerance`.

        The most roughly rounded answers are listed one by one, so the numbers between them and `shown` are left out.
        """
        formula, (low, high) = self.graph.formula(name), self.of(name, decimals)
        if formula is not None and formula.op == Op.ADD:
            # Each product in a sum may be rounded before it is added.
            terms = [self._extremes(name, term, decimals) for term in formula.args]
            lows, highs = zip(*[rounding.outward(min(each), max(each), decimals) for each in terms], strict=True)
            low, high = min(low, Fraction(sum(lows))), max(high, Fraction(sum(highs)))
        ends, fewest = (low, high), rounding.final_places(shown, set_decimals)

        def rounded_ends(places: int) -> list[Fraction]:
            unit = Fraction(10) ** -places
            return [rounding.rounded(end / unit, 0) * unit for end in ends]

        finer = range(fewest + 1, rounding.places_for(shown, decimals) + 1)
        reached = [*ends, *[end for places in finer for end in rounded_ends(places)]]
        near = AcceptedRange(shown, rounding.rounded_up(max(abs(each - shown) for each in reached)))
        return replace(near, also=tuple(each for each in dict.fromkeys(rounded_ends(fewest)) if each not in near))
