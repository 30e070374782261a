"""The calculation for one fitted line: its worksheet, its common mistakes, and the words for its sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from derivations.document import Inline
from derivations.keys import rounding
from derivations.keys.calculation import inference
from derivations.keys.calculation.answers import WrongMethod
from derivations.keys.calculation.quantities import QuantityGraph
from derivations.keys.calculation.tolerances import RoundingBounds
from derivations.keys.calculation.worksheet import Worksheet
from derivations.keys.line.exercise import LineExercise
from derivations.keys.line.formulas import PREDICTION, QUANTITIES, quantities_given
from derivations.terms import models
from derivations.terms.models import x, x_bar, y, y_bar
from derivations.terms.term import N, Term
from numeric.fitting.inference import critical_t

# A student keeps enough decimals for rounding to move each of these by no more than this share.
_LOOSEST = {"sxx": Fraction(1, 50), "syy": Fraction(1, 50), "slope": Fraction(1, 50), "mse": Fraction(1, 20)}
# The quantities that a student may add up from a column of products, with the two factors.
_FACTORS = {
    "sum_xx": (x, x),
    "sum_xy": (x, y),
    "sum_yy": (y, y),
    "sxx": (x - x_bar, x - x_bar),
    "sxy": (x - x_bar, y - y_bar),
    "syy": (y - y_bar, y - y_bar),
    "sse": (models.residual, models.residual),
}


@dataclass(frozen=True)
class WorkedLine:
    """A simple-regression exercise, with the worksheet that has its quantities' values, working and tolerances."""

    exercise: LineExercise
    sheet: Worksheet

    def predicting(self, at: Fraction) -> "WorkedLine":
        """Return a copy whose worksheet also has the prediction at x = `at`, with its standard errors and intervals."""
        return WorkedLine(self.exercise, self.sheet.extended(PREDICTION, {"at": at}))

    def filled(self, template: str) -> list[Inline]:
        """Return the template sentence, as words and maths, with its fields in braces filled in for this regression.

        {x} and {y} are the variables' names, and a field such as {slope} is that quantity's value.
        """
        exercise, fit = self.exercise, self.exercise.fit
        symbols = {"k": models.k, "fitted": models.fitted, "residual": models.residual, "beta": models.beta_1}
        words: dict[str, Inline] = {
            "x": exercise.x_name,
            "y": exercise.y_name,
            "slope_meaning": exercise.slope_meaning,
            "level": inference.percent(fit.level),
            "alpha": inference.percent(1 - fit.level),
            "df": inference.degrees_of_freedom(fit.df_residual),
            "p": inference.p_value_in_words(fit.slope_p),
            "percent": f"{100 * fit.r2:.{1 if 0.01 < fit.r2 < 0.99 else 2}f}%",
        }
        words |= {name: exercise.written(term) for name, term in symbols.items() if f"{{{name}}}" in template}
        return self.sheet.filled(template, words)

    def wrong_methods(self) -> list[WrongMethod]:
        """Return the mistakes that students commonly make in fitting a line."""
        exercise = self.exercise
        n, mean_x, mean_y, sxx, sxy, syy = map(self.sheet.value, ("n", "mean_x", "mean_y", "sxx", "sxy", "syy"))
        # Two groups have shorter formulas for the line, in which these mistakes would not show.
        line = {name: formula for name in ("slope", "intercept") if (formula := QUANTITIES[name].formula)}
        swapped = {"mean_x": mean_y, "mean_y": mean_x, "sxx": syy, "sxy": sxy, "syy": sxx}
        uncentred = {"sxx": sxx + n * mean_x**2, "sxy": sxy + n * mean_x * mean_y, "syy": syy + n * mean_y**2}
        spreads = ("mse", "rmse", "slope_se", "intercept_se", "t", "f")
        size = self.sheet.symbol("n").data
        size = size if size.isalpha() else "n"
        normal = Fraction(critical_t(inference.NORMAL_DF, exercise.fit.level))
        return [
            WrongMethod(f"Swapping {exercise.x_name} and {exercise.y_name}", line, {**line, **swapped}),
            WrongMethod("Not centring the sums on the means", (*uncentred, *line), {**line, **uncentred}),
            WrongMethod(f"Dividing by {size} in place of {size} − 2", spreads, {"mse": models.SSE / N}),
            WrongMethod(f"Dividing by {size} − 1 in place of {size} − 2", spreads, {"mse": models.SSE / (N - 1)}),
            WrongMethod("Taking the unexplained share", ("r2",), {"r2": models.SSE / models.SST}),
            WrongMethod("Using the normal critical value", ("slope_low", "slope_high"), {"critical": normal}),
        ]


def work_line(exercise: LineExercise) -> WorkedLine:
    """Return a simple-regression exercise with its worksheet: the formula, exact value and tolerance of each quantity.

    The decimals that students must keep are raised if the data needs more.
    """
    fit = exercise.fit
    given = {**exercise.groups, **exercise.statistics, "critical": Fraction(critical_t(fit.df_residual, fit.level))}
    graph = QuantityGraph(quantities_given(exercise.statistics), {**given, **_from_rows(exercise)})
    typed = {*exercise.statistics, "n", "sum_x", "sum_y"}
    bounds = RoundingBounds(graph, typed, ("ssr", "sse", "mse"), partial(_table_error, exercise))
    decimals = bounds.fewest_decimals(exercise.decimals, _LOOSEST)
    return WorkedLine(exercise, Worksheet(bounds, given.keys(), decimals, exercise.decimals, exercise.written))


def _from_rows(exercise: LineExercise) -> dict[str, Fraction]:
    """The sums that are read from the working table."""
    if not exercise.has_rows:
        return {}
    solution, n = exercise.fit.solution, exercise.fit.n
    mean_x, mean_y = solution.centres
    sxx, sxy, syy = solution.scatter(0, 0), solution.scatter(0, 1), solution.scatter(1, 1)
    sums = {"n": Fraction(n), "sum_x": n * mean_x, "sum_y": n * mean_y, "sxx": sxx, "sxy": sxy, "syy": syy}
    if not exercise.is_long:
        sums |= {"sum_xx": sxx + n * mean_x**2, "sum_xy": sxy + n * mean_x * mean_y, "sum_yy": syy + n * mean_y**2}
    return sums


def _table_error(exercise: LineExercise, _graph: QuantityGraph, name: str, decimals: int) -> Fraction:
    """How far the sum of a column of products can be off when each factor and each product in it is rounded."""
    if name not in _FACTORS or not exercise.has_rows or exercise.is_long:
        return Fraction(0)
    first, second = _FACTORS[name]
    values = zip(exercise.column(first), exercise.column(second), strict=True)
    errors = zip(_entry_errors(exercise, first, decimals), _entry_errors(exercise, second, decimals), strict=True)
    total = Fraction(0)
    for (a, b), (error_a, error_b) in zip(values, errors, strict=True):
        spread = abs(a) * error_b + abs(b) * error_a + error_a * error_b
        total += spread + rounding.rounding_error(a * b, decimals, spread)
    return total


def _entry_errors(exercise: LineExercise, factor: Term, decimals: int) -> Sequence[Fraction]:
    """How far each entry of a column can be off. In a difference, what is subtracted has been rounded too."""
    if factor in (x, y):
        return [Fraction(0)] * exercise.fit.n
    if factor is models.residual:
        subtracted = exercise.column(models.fitted)
    else:
        subtracted = [exercise.fit.solution.centres[0 if factor is x - x_bar else 1]]
    shift = max(rounding.rounding_error(each, decimals) for each in subtracted)
    return [shift + rounding.rounding_error(each, decimals, shift) for each in exercise.column(factor)]
