"""What the figures of a fitted line mean, in sentences.

Each `of_` function returns a template for `WorkedLine.filled`.
"""

from fractions import Fraction

from derivations.document import Block, Inline, Paragraph, numeral
from derivations.keys import rounding
from derivations.keys.line import tables
from derivations.keys.line.worked_line import WorkedLine
from derivations.terms import models
from derivations.terms.term import equal


def _by_sign(line: WorkedLine, name: str, positive: str, negative: str, zero: str) -> str:
    return positive if line.sheet.value(name) > 0 else negative if line.sheet.value(name) < 0 else zero


def of_sums(line: WorkedLine) -> str:
    """Return a sentence template that interprets the sign of the sum of products Sxy."""
    return "The sum of products is " + _by_sign(
        line,
        "sxy",
        "positive: {x} and {y} tend to lie on the same side of their means.",
        "negative: {x} and {y} tend to lie on opposite sides of their means.",
        "zero: {x} and {y} are uncorrelated in this sample.",
    )


def of_slope(line: WorkedLine) -> str:
    """Return a sentence template that interprets the fitted slope; for a 0/1 regressor, as a difference of means."""
    if line.exercise.slope_meaning:
        return "{slope_meaning}"
    change = _by_sign(line, "slope", "{|slope} higher", "{|slope} lower", "no different")
    if line.exercise.groups:
        return (
            "Since {x} is 0 or 1, the line passes through both group means, and its slope is their difference: "
            f"the mean of {{y}} is {change} where {{x}} is 1 "
            "(the group mean {$mean1} is {mean1}) than where it is 0 ({$mean0} is {mean0})."
        )
    change = _by_sign(line, "slope", "a rise of {|slope}", "a fall of {|slope}", "no change")
    return f"On average, a rise of one unit in {{x}} goes with {change} in {{y}}."


def _is_outside_data(line: WorkedLine, value: Fraction) -> bool:
    columns = line.exercise.fit.columns
    return bool(columns) and not min(columns[0]) <= value <= max(columns[0])


def of_intercept(line: WorkedLine) -> str:
    """Return a sentence template that interprets the fitted intercept, with a caution if 0 is outside the data."""
    if line.exercise.groups:
        return "The intercept is the mean of {y} in the group where {x} is 0."
    meaning = "The line predicts {intercept} for {y} when the value of {x} is 0."
    if _is_outside_data(line, Fraction(0)):
        meaning += " That is outside the range of the data, so it may have no practical meaning."
    return meaning


def fitted_equation(line: WorkedLine) -> list[Block]:
    """Return a paragraph that gives the fitted equation in numbers: "The fitted line is ŷᵢ = 0.075 + 0.975 xᵢ"."""
    written = line.exercise.written
    height = numeral(line.sheet.digits("intercept")) + numeral(line.sheet.digits("slope")) * written(models.x)
    return [Paragraph(["The fitted line is ", equal(written(models.fitted), height), "."])]


def of_correlation(line: WorkedLine) -> str:
    """Return a sentence template that calls the correlation strong, moderate or weak, and gives its sign."""
    size = abs(line.sheet.value("r"))
    strength = "strong" if size >= 0.7 else "moderate" if size >= 0.3 else "weak"
    relation = _by_sign(line, "r", f"a {strength} positive", f"a {strength} negative", "no")
    return f"In this sample {{x}} and {{y}} have {relation} linear relation."


def of_spread(line: WorkedLine) -> str:
    """Return a sentence template that interprets the root MSE, as the typical distance of y from the line."""
    typical = "A typical value of {y} lies about {rmse} from the line."
    return typical if line.sheet.value("sse") else "Every value of {y} lies on the line."


def of_test(line: WorkedLine) -> str:
    """Return a template for the conclusion of the two-sided t test of a zero slope, with its p-value."""
    rejected = abs(line.sheet.value("t")) > line.sheet.value("critical")
    return (
        "With one regressor, {$f} is the square of {$t}. "
        "With {df}, the two-sided {alpha} critical value is {critical}. The size of {$t} is "
        + ("larger, so we reject" if rejected else "not larger, so we do not reject")
        + " the hypothesis of a zero slope (the p-value is {p}). At this level the sample gives "
        + ("evidence" if rejected else "too little evidence")
        + " of a linear relation between {y} and {x}."
    )


def of_prediction(line: WorkedLine) -> str:
    """Return a template that interprets a prediction, its confidence interval and its prediction interval."""
    meaning = (
        "The line predicts {forecast} for {y} when the value of {x} is {at}. "
        "With {level} confidence, the mean of {y} there lies between "
        "{mean_low} and {mean_high}, and one new value between {new_low} and {new_high}. The second interval is wider "
        "because a new value has an error of its own."
    )
    if _is_outside_data(line, line.sheet.value("at")):
        meaning += " The point is outside the range of the data, so this is an extrapolation."
    return meaning


def residuals_solution(line: WorkedLine) -> list[Block]:
    """Return the solution to the question on fitted values and residuals, as a list of one paragraph.

    It points to the working table for their values. It then says which of the observations listed there has the largest
    absolute residual, how large that is, and whether the point is above or below the line. If all their residuals are
    zero, it says so instead.
    """
    exercise = line.exercise
    residuals = exercise.column(models.residual)[: tables.rows_shown(exercise)]
    row = max(range(len(residuals)), key=lambda at: abs(residuals[at]))
    side = "above" if exercise.column(models.y)[row] > exercise.column(models.fitted)[row] else "below"
    distance = rounding.shown(abs(residuals[row]), line.sheet.places)
    farthest: list[Inline] = [
        f"No observation shown lies farther from the line than number {row + 1}, which is ",
        distance,
        f" {side} it.",
    ]
    words = line.filled("The columns {fitted} and {residual} of the working table hold them. ")
    return [Paragraph([*words, *(farthest if residuals[row] else ["Every observation shown lies on the line."])])]
