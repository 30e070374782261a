"""A calculation as the key prints it: each quantity's symbol, digits, worked line and tolerance."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from derivations.document import Inline, Line, Text, numeral
from derivations.keys import rounding
from derivations.keys.calculation.arithmetic import Equality, joined, sign_for, worked
from derivations.keys.calculation.quantities import Quantity, QuantityGraph
from derivations.keys.calculation.tolerances import RoundingBounds
from derivations.keys.fields import AcceptedRange
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.term import Term, node

# Past this many characters, the numbers go on a row below the formula.
_LONGEST_ROW = 76
# A sentence gives a figure to this many decimals.
_DECIMALS_IN_WORDS = 3


def _unchanged(term: Term) -> Term:
    return term


@dataclass(frozen=True)
class Worksheet:
    """One calculation of an answer key, with each named quantity's value, printed form, working and tolerance."""

    bounds: RoundingBounds
    # The quantities that a student is told or looks up, and so does not work out.
    given: Collection[str]
    # The decimals that a student must keep.
    decimals: int
    # The problem set's own decimals. They fix the rule for final answers, which is thus the same on every paper.
    set_decimals: int
    # Turns a term into the course's notation.
    written: Callable[[Term], Term] = _unchanged

    @property
    def graph(self) -> QuantityGraph:
        """The worksheet's quantities, with their formulas and exact values."""
        return self.bounds.graph

    @property
    def places(self) -> int:
        """The number of decimals that the key shows: one more than a student must keep, and at least 4."""
        return max(4, self.decimals + 1)

    def extended(
        self,
        quantities: Mapping[str, Quantity],
        typed: Mapping[str, Fraction] | None = None,
        looked_up: Mapping[str, Fraction] | None = None,
    ) -> "Worksheet":
        """Return a copy of the worksheet with more `quantities`, for one question.

        `typed` has values that a student is given exactly, and `looked_up` those that a student may round, such as a
        critical value.
        """
        typed, looked_up = typed or {}, looked_up or {}
        graph = QuantityGraph({**self.graph.quantities, **quantities}, {**self.graph.known, **typed, **looked_up})
        return replace(self, bounds=self.bounds.extended(graph, typed), given={*self.given, *typed, *looked_up})

    def value(self, name: str) -> Fraction:
        """Return a quantity's exact value."""
        return self.graph.value(name)

    def symbol(self, name: str) -> Term:
        """Return a quantity's symbol in the course's notation."""
        return self.written(self.graph.quantities[name].symbol)

    def label(self, name: str) -> Text:
        """Return a quantity's symbol, or its label in words if it has no symbol of its own."""
        quantity = self.graph.quantities[name]
        return self.symbol(name) if quantity.has_symbol else quantity.label

    def digits(self, name: str, places: int | None = None) -> str:
        """Return the named quantity's value as a decimal string, rounded to about `places` decimals.

        By default those are the decimals that the key shows. A number that the student is given exactly keeps all its
        digits.
        """
        if name in self.bounds.typed:
            return rounding.as_typed(self.value(name))
        return rounding.written(self.value(name), places or self.places)

    def statement(self, name: str) -> Term:
        """Return the term "symbol = value" for the named quantity, with ≈ if the value is rounded."""
        sign, value = self._value_as_shown(name)
        return node(sign, self.symbol(name), value)

    def _value_as_shown(self, name: str) -> Equality:
        digits = self.digits(name)
        return Equality(sign_for(Fraction(digits) == self.value(name)), numeral(digits))

    def tolerance(self, name: str) -> Fraction:
        """Return how far a right answer for the named quantity can lie from the value that the key prints."""
        return self.bounds.tolerance(name, Fraction(self.digits(name)), self.decimals, self.set_decimals)

    def accepted(self, name: str) -> AcceptedRange:
        """Return the right answers for the named quantity: those within its tolerance, or fewer near a mistake."""
        shown = Fraction(self.digits(name))
        if self.graph.quantities[name].has_near_miss:
            return self.bounds.narrow_range(name, shown, self.decimals, self.set_decimals)
        return AcceptedRange(shown, self.tolerance(name))

    def steps_to(self, name: str) -> Iterator[str]:
        """Yield the names of the quantities that must be worked out to reach this one, in order and with it last.

        A name may come more than once. One that is given, or has no formula, is left out, even if it is this one.
        """
        if self.graph.quantities[name].formula and name not in self.given:
            for each in sorted(self.graph.inputs(name), key=list(self.graph.quantities).index):
                yield from self.steps_to(each)
            yield name

    def lines(self, name: str, note: str = "") -> list[Line]:
        """Return the worked line for the named quantity, "symbol = formula = numbers ≈ result", as rows of a display.

        There is one row, or two if it is long. `note` is printed beside the first. A quantity whose value is supplied
        has no step with numbers put in, and gets the note "from the working table" instead.
        """
        quantity = self.graph.quantities[name]
        left, formula = self.symbol(name), self.written(quantity.formula or quantity.symbol)
        equalities = self._worked(name)
        if formula is left or not quantity.has_symbol:
            left = formula
        else:
            equalities.insert(0, Equality(Op.EQ, formula))
        first, *rest = equalities
        if len(rest) < 2 or len(to_text(joined(left, equalities))) <= _LONGEST_ROW:
            reason = "from the working table" if name in self.graph.known else note
            return [Line(left, joined(first.right, rest), reason, first.sign)]
        second, *rest = rest
        return [Line(left, first.right, note, first.sign), Line(None, joined(second.right, rest), sign=second.sign)]

    def _worked(self, name: str) -> list[Equality]:
        graph = self.graph
        formula, other_end = graph.formula(name), graph.quantities[name].other_end
        if formula is None:
            return [self._value_as_shown(name)]
        symbols = {each: graph.quantities[each].symbol for each in graph.inputs(name)}
        inputs = {symbol: self.value(each) for each, symbol in symbols.items()}
        typed = {symbol for each, symbol in symbols.items() if each in self.bounds.typed}
        return worked(formula, inputs, typed, self.places, [other_end] if other_end else [])

    def filled(self, template: str, words: Mapping[str, Inline]) -> list[Inline]:
        """Return the template sentence, as words and maths, with each field in braces filled in.

        {slope} is that quantity's value, {|slope} its absolute value, {=slope} its value to all the digits that the key
        shows, and {$slope} its symbol. A field that is in `words` gets that text, in which braces mean nothing.
        """
        first, *rest = template.split("{")
        parts: list[Inline] = [first]
        for field, _, after in (piece.partition("}") for piece in rest):
            if field in words:
                parts.append(words[field])
            elif field.startswith("$"):
                parts.append(self.symbol(field[1:]))
            elif field.startswith("="):
                parts.append(numeral(self.digits(field[1:])))
            elif field.startswith("|"):
                parts.append(numeral(self.digits(field[1:], _DECIMALS_IN_WORDS).lstrip("-")))
            else:
                parts.append(numeral(self.digits(field, _DECIMALS_IN_WORDS)))
            parts.append(after)
        return parts
