"""Named quantities whose formulas refer to each other, and their exact values."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from derivations.keys.calculation.arithmetic import NO_VALUE, value_of
from derivations.terms.operators import Op
from derivations.terms.printing import to_latex
from derivations.terms.term import Term, node

# From a student's own numbers, at most this many different values of one quantity are followed up.
_MOST_OUTCOMES = 8


@dataclass(frozen=True)
class Quantity:
    """A number in a worked solution, such as the slope. With no `formula`, its value must be supplied."""

    symbol: Term
    formula: Term | None = None
    # What its column of answers is called, if not by the quantity's own name.
    label: str = ""
    # Other formulas by which students reach it. The tolerance covers them too.
    other_routes: tuple[Term, ...] = ()
    # For an end of an interval, the formula of the other end.
    other_end: Term | None = None
    # False if it has no symbol of its own, so that the key calls it by its label.
    has_symbol: bool = True
    # The decimals to which it is customary to round it, if those are fewer than a sheet asks for.
    customary_decimals: int | None = None
    # True for a whole number that is counted, such as degrees of freedom, and so has no tolerance.
    is_count: bool = False
    # True if a common mistake is apt to come as near to it as a rounded final answer does.
    has_near_miss: bool = False


def unnamed(label: str, formula: Term, other_end: Term | None = None) -> Quantity:
    """Return a `Quantity` that has a formula but no symbol, such as a turning point, and so is called by its label.

    For one end of an interval, `other_end` is the formula of the other.
    """
    return Quantity(node(Op.NAMED, formula, data=label), formula, label, other_end=other_end, has_symbol=False)


def interval_ends(name: str, centre: Term, margin: Term, owner: str = "") -> dict[str, Quantity]:
    """Return the two ends of the interval centre ± margin, as quantities under the keys NAME_low and NAME_high.

    Their labels are "lower limit" and "upper limit", after any `owner` such as "mean's ".
    """
    low, high = centre - margin, centre + margin
    return {
        f"{name}_low": unnamed(f"{owner}lower limit", low, high),
        f"{name}_high": unnamed(f"{owner}upper limit", high, low),
    }


def standard_error_symbol(estimate: Term) -> Term:
    """Return se(β̂₁), given β̂₁ as the course writes it."""
    return node(Op.NAMED, node(Op.SQRT, node(Op.VAR, estimate)), data=rf"\operatorname{{se}}({to_latex(estimate)})")


class QuantityGraph:
    """The named quantities of a calculation, such as "sxx" and "slope", whose formulas refer to each other.

    It computes their exact values. Those in `known` have a supplied value, and the others follow by their formulas.
    """

    def __init__(self, quantities: Mapping[str, Quantity], known: Mapping[str, Fraction]) -> None:
        self.quantities, self.known = quantities, known
        self._values = dict(known)
        self._names = {
            quantity.symbol: name
            for name, quantity in quantities.items()
            if (name in known or quantity.formula) and quantity.symbol is not quantity.formula
        }
        self._named_in: dict[Term, list[str]] = {}
        self._dependencies: dict[str, frozenset[str]] = {}

    def formula(self, name: str) -> Term | None:
        """Return the formula by which the key works a quantity out, or None if its value is supplied."""
        return None if name in self.known else self.quantities[name].formula

    def other_routes(self, name: str) -> list[Term]:
        """Return the alternative formulas for the named quantity that a student could use here.

        One that needs an unknown value, or that depends on the quantity itself, is left out.
        """
        return [
            route
            for route in self.quantities[name].other_routes
            if self._is_workable(route) and not any(name in self.depends_on(each) for each in self.named_in(route))
        ]

    def _is_workable(self, term: Term) -> bool:
        if term in self._names:
            return True
        return term.op != Op.SYM and all(map(self._is_workable, term.args))

    def named_in(self, term: Term) -> list[str]:
        """Return the names of the quantities whose symbols occur in the term, each once.

        Their formulas are not followed.
        """
        if term in self._names:
            return [self._names[term]]
        if term not in self._named_in:
            self._named_in[term] = list(dict.fromkeys(name for part in term.args for name in self.named_in(part)))
        return self._named_in[term]

    def inputs(self, name: str) -> list[str]:
        """Return the names of the quantities in the formula for the named one; [] if its value is supplied."""
        formula = self.formula(name)
        return [] if formula is None else self.named_in(formula)

    def depends_on(self, name: str) -> frozenset[str]:
        """Return the names of the quantity and of all those that its formula uses, directly or through others."""
        if name not in self._dependencies:
            self._dependencies[name] = frozenset({name}).union(*map(self.depends_on, self.inputs(name)))
        return self._dependencies[name]

    def result(self, formula: Term, values: Mapping[str, Fraction]) -> Fraction:
        """Return a formula's value, given the value of each quantity in it by name."""
        return value_of(formula, {self.quantities[name].symbol: value for name, value in values.items()})

    def value(self, name: str) -> Fraction:
        """Return the exact value of a quantity."""
        if name not in self._values:
            formula = self.quantities[name].formula
            if formula is None:
                raise KeyError(name)
            self._values[name] = self.result(formula, {each: self.value(each) for each in self.named_in(formula)})
        return self._values[name]

    def value_if(self, name: str, changes: Mapping[str, Term | Fraction]) -> Fraction:
        """Return the value that the named quantity would have if `changes` replaced some formulas or values, by name.

        It gives the answer that a mistake leads to. The graph is not changed.
        """
        change = changes.get(name)
        if isinstance(change, Fraction):
            return change
        formula = change or self.formula(name)
        if formula is None or self.depends_on(name).isdisjoint(changes):
            return self.value(name)
        return self.result(formula, {each: self.value_if(each, changes) for each in self.named_in(formula)})

    def outcomes(self, name: str, own: Mapping[str, Fraction]) -> list[Fraction]:
        """Return the values that the named quantity gets when worked correctly from a student's own earlier answers.

        `own` has those answers, right or wrong, by the name of their quantity. The values earn follow-through credit.
        Each alternative formula is tried, so there may be several. A value that uses none of the student's answers is
        left out, so the list may be empty.
        """
        return [value for value, uses_own in self._outcomes(name, own, frozenset()).items() if uses_own]

    def _outcomes(self, name: str, own: Mapping[str, Fraction], waiting: frozenset[str]) -> dict[Fraction, bool]:
        """Each possible value, and whether it uses the student's own. `waiting` holds those that need this one."""
        if name in own and waiting:
            return {own[name]: True}
        formula = self.formula(name)
        found = {self.value(name): False} if formula is None else {}
        for route in filter(None, [formula, *self.other_routes(name)]):
            names = self.named_in(route)
            if not waiting.isdisjoint(names):
                continue
            for choice in product(*[self._outcomes(each, own, waiting | {name}).items() for each in names]):
                if len(found) < _MOST_OUTCOMES:
                    with suppress(*NO_VALUE):
                        value = self.result(route, dict(zip(names, [value for value, _ in choice], strict=True)))
                        found[value] = found.get(value, False) or any(uses_own for _, uses_own in choice)
        return found
