"""What a coefficient means, in a sentence: with logarithms, squares, interactions and categories."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from derivations.keys import rounding
from derivations.keys.phrases import counted, in_a_list
from numeric.errors import DataError
from numeric.fitting.formula import Factor, Transform, Variable, parse_variables
from numeric.fitting.regressors import RegressionModel
from numeric.fitting.result import Fit

# Beyond a coefficient of this size, 100 times it is far from the exact percentage.
_LARGEST_SMALL_CHANGE = 0.2
# Beyond this size, the exact percentage means nothing to a reader.
LARGEST_LOG_CHANGE = 10


@dataclass(frozen=True)
class ColumnWords:
    """The words for data columns in sentences, by column: `labels` such as "schooling", and `units` such as "year"."""

    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    def name(self, column: str) -> str:
        """Return a column's label, or else its own name."""
        return self.labels.get(column, column)

    def one_more(self, column: str) -> str:
        """Return the phrase for a unit rise in a column: "one more year of schooling", or "one more unit of educ"."""
        return f"one more {self.units.get(column, 'unit')} of {self.name(column)}"

    def amount(self, number: str, column: str) -> str:
        """Return the number with the column's unit, as in "2.5 dollars", or alone if the column has no unit."""
        return counted(number, self.units[column]) if column in self.units else number


def is_logarithm(variable: Variable) -> bool:
    """True for the logarithm of one column, to no power."""
    return variable.factors == (Factor(variable.factors[0].column, Transform.LOG),)


def named_logarithms(model: RegressionModel) -> RegressionModel:
    """Return a copy of the model in which a variable that is merely named "log(wage)" counts as the logarithm of wage.

    This applies to the response and to the regressors. It is for data that has only names and no formulas, such as
    summary statistics, so that the coefficients can still be interpreted in percentages.
    """

    def read(variable: Variable) -> Variable:
        with suppress(DataError):
            return next(filter(is_logarithm, parse_variables(variable.name)[-1:]), variable)
        return variable

    return replace(model, response=read(model.response), regressors=tuple(map(read, model.regressors)))


def _size(number: float) -> str:
    """A number's size to three decimals or three significant digits."""
    return rounding.written(Fraction(f"{abs(number):.12g}"), 3)


def _percentage(share: float) -> str:
    """A share's size in percent, to one decimal or two significant digits."""
    size = Fraction(abs(100 * share))
    return rounding.digits(size, max(1, 1 - rounding.magnitude(size)))


class Interpreter:
    """Writes the sentences that interpret a fitted regression's coefficients, allowing for logs, squares and dummies.

    A `place` is a regressor's position among the slopes, from 0.
    """

    def __init__(self, fit: Fit, model: RegressionModel, words: ColumnWords) -> None:
        self._model, self._words = model, words
        self._intercept, self._slopes = fit.intercept, [float(slope) for slope in fit.solution.slopes]
        self._indicators = {
            variable.factors[0]
            for variable, column in zip(model.regressors, fit.columns, strict=False)
            if variable.is_plain and set(column) == {0, 1}
        }
        self.has_log_response = is_logarithm(model.response)
        is_one_column = self.has_log_response or model.response.is_plain
        # The response without its logarithm: as a key of `words`, and as sentences name it.
        self._response_column = model.response.factors[0].column if is_one_column else model.response.name
        self.response = words.name(self._response_column)

    def is_indicator(self, factor: Factor) -> bool:
        """True if the factor is a dummy variable: one level of a category, or a column of only 0 and 1."""
        return bool(factor.level) or factor in self._indicators

    def is_simple_change(self, place: int) -> bool:
        """True if the slope at this position can be read as the effect of a change in one column.

        It is False for a square, a product, a column that also enters in another transform, or a group's own intercept.
        It is True for x even if x² or a product with x is in the model too.
        """
        first, *others = self._model.regressors[place].factors
        shares_column = any(each.first_power != first and not each.level for each in self._all_factors(first.column))
        return not (others or first.power > 1 or shares_column or self._is_height(first))

    def _all_factors(self, column: str) -> list[Factor]:
        return [each for variable in self._model.regressors for each in variable.factors if each.column == column]

    def _is_height(self, factor: Factor) -> bool:
        """True if every level of the factor's category has a coefficient, which is then that level's intercept."""
        levels = {each.level for each in self._all_factors(factor.column)}
        return bool(factor.level) and levels == set(self._model.levels[factor.column])

    def cause(self, factor: Factor) -> str:
        """Return the phrase for the change in a regressor that its slope refers to, such as "a rise of 1% in price"."""
        if factor.level:
            return f"{factor.column} being {factor.level} and not {self._model.levels[factor.column][0]}"
        if self.is_indicator(factor):
            return f"{factor.column} being 1 and not 0"
        if factor.transform is Transform.LOG:
            return f"a rise of 1% in {self._words.name(factor.column)}"
        return self._words.one_more(factor.column if factor.transform is Transform.NONE else factor.name)

    def effect(self, factor: Factor, slope: float) -> str:
        """Return a clause that says what a slope means: "a rise of 1% in price goes with a fall of … in sales"."""
        size, exact = self._change(factor, slope)
        if any(each.power > 1 for each in self._all_factors(factor.column)):
            # On a curve the slope changes on the way, so the usual exact formula is not exact.
            size, exact = f"about {size.removeprefix('about ')}", ""
        if self.is_indicator(factor):
            direction = "higher" if slope >= 0 else "lower"
            return f"{self.response} is {size} {direction}{exact} {self._contrast(factor)}"
        direction = "rise" if slope >= 0 else "fall"
        return f"{self.cause(factor)} goes with a {direction} of {size}{exact} in {self.response}"

    def _change(self, factor: Factor, slope: float) -> tuple[str, str]:
        """The size of the change in the response, and the exact percentage in brackets if there is one."""
        is_per_percent = factor.transform is Transform.LOG
        if not self.has_log_response:
            amount = self._words.amount(_size(slope / 100 if is_per_percent else slope), self._response_column)
            return f"about {amount}" if is_per_percent else amount, ""
        if is_per_percent:
            return f"about {_size(slope)}%", ""
        exact = f" ({_percentage(math.expm1(slope))}% by the exact formula)" if abs(slope) < LARGEST_LOG_CHANGE else ""
        return f"about {_percentage(slope)}%", exact

    def _contrast(self, indicator: Factor) -> str:
        level, base = (indicator.level, self._model.levels[indicator.column][0]) if indicator.level else ("1", "0")
        return f"where {indicator.column} is {level} than where it is {base}"

    def _at_zero(self, factor: Factor) -> str:
        """The condition under which a factor is zero."""
        if factor.level:
            return f"{factor.column} is {self._model.levels[factor.column][0]}"
        name = factor.column if self.is_indicator(factor) else self._words.name(factor.column)
        return f"{name} is {1 if factor.transform is Transform.LOG else 0}"

    def _all_at_zero(self, factors: list[Factor]) -> str:
        return in_a_list(dict.fromkeys(map(self._at_zero, factors)))

    def opening(self) -> str:
        """Return the words that open an interpretation: "On average".

        They go on "and with the other variables held fixed" if the regressors come from more than one column of data.
        """
        return "On average, and with the other variables held fixed" if self._model.inputs[1:] else "On average"

    def of_intercept(self) -> str:
        """Return a sentence that interprets the intercept: "The model predicts 3.2 for wage where educ is 0"."""
        factors = [factor for variable in self._model.regressors for factor in variable.factors]
        return f"{self._prediction(self._intercept)} where {self._all_at_zero(factors)}."

    def _prediction(self, height: float) -> str:
        return f"The model predicts {'−' if height < 0 else ''}{_size(height)} for {self._model.response.name}"

    def of_slope(self, place: int) -> str:
        """Return a sentence or two that interpret the coefficient of the regressor at this position, counted from 0."""
        variable, slope = self._model.regressors[place], self._slopes[place]
        first, *others = variable.factors
        if self.is_simple_change(place):
            return self._of_simple_change(first, slope)
        if not others and self._is_height(first):
            rest = [each for other in self._model.regressors for each in other.factors if each.column != first.column]
            conditions = f" and {self._all_at_zero(rest)}" if rest else ""
            return f"{self._prediction(slope)} where {first.column} is {first.level}{conditions}."
        if not others and first.power == 2:
            return self._of_square(first.first_power, slope)
        if len(others) == 1 and first.power == others[0].power == 1:
            return self._of_interaction(first, others[0], slope)
        return (
            f"{variable.name} cannot change while the other regressors stay fixed, so its coefficient has no meaning "
            "alone. Compare the model's predictions at two points."
        )

    def _of_simple_change(self, factor: Factor, slope: float) -> str:
        sentence = f"{self.opening()}, {self.effect(factor, slope)}."
        if self.has_log_response and factor.transform is Transform.LOG:
            sentence += " The coefficient is an elasticity."
        elif self.has_log_response and abs(slope) > _LARGEST_SMALL_CHANGE:
            sentence += " For so large a coefficient the approximation is rough."
        # In any higher term, the factor is multiplied by these.
        partners = [
            each.first_power
            for variable in self._model.regressors
            if factor in [each.first_power for each in variable.factors]
            for each in variable.factors
            if each != factor
        ]
        if partners:
            sentence += (
                f" This holds only where {self._all_at_zero(partners)}, since {factor.name} is in other terms too."
            )
        return sentence

    def _slope_change(self, factor: Factor, change: float) -> str:
        """The size of a change in the effect of a factor."""
        if self.has_log_response and factor.transform is not Transform.LOG:
            return f"about {_percentage(change)} percentage points"
        return _size(change)

    def _of_square(self, root: Factor, slope: float) -> str:
        direction, shape = ("rises", "convex") if slope > 0 else ("falls", "concave")
        step = self._words.one_more(root.column if root.transform is Transform.NONE else root.name)
        return (
            f"The relation with {root.name} is {shape}. With {step}, the slope of {self._model.response.name} on "
            f"{root.name} {direction} by twice this coefficient, which is {self._slope_change(root, 2 * slope)}."
        )

    def _of_interaction(self, first: Factor, second: Factor, slope: float) -> str:
        if self.is_indicator(first) and not self.is_indicator(second):
            first, second = second, first
        subject = f"the slope of {self._model.response.name} on {first.name}"
        if self.is_indicator(first):
            subject = f"the difference in {self.response} that goes with {self.cause(first)}"
        size, direction = self._slope_change(first, slope), "higher" if slope >= 0 else "lower"
        if self.is_indicator(second):
            return f"In this model {subject} is {size} {direction} {self._contrast(second)}."
        step = self._words.one_more(second.column if second.transform is Transform.NONE else second.name)
        return f"With {step}, {subject} is {size} {direction}."
