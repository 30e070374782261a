"""The numerical questions: what each asks, which quantities answer it, and what they mean."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from derivations.document import Block, Inline, Paragraph, numeral
from derivations.keys import pictures, properties, rounding, tables
from derivations.keys.working import Working
from derivations.terms import models
from derivations.terms.term import equal

# A sentence gives a figure to this many decimals.
_IN_WORDS = 3


@dataclass(frozen=True)
class Kind:
    """In `prompt` and the meanings, {x} and {y} are the variables' names, and any other field is a quantity."""

    title: str
    prompt: str
    points: int
    answers: tuple[str, ...] = ()
    meaning: Callable[[Working], str] | None = None
    # What follows the worked quantities, and what earns the points if no quantity does.
    more: Callable[[Working], Iterable[Block]] | None = None
    rubric: tuple[str, ...] = ()
    needs: str = ""
    room: int = 6


def filled(template: str, working: Working) -> list[Inline]:
    """{slope} is a value, {|slope} its size, and {$slope} its symbol. Names go in last, so they stay text."""
    exercise, fit = working.exercise, working.exercise.fit
    words = {
        "x": exercise.x_name,
        "y": exercise.y_name,
        "level": f"{100 * fit.level:g}%",
        "alpha": f"{100 * (1 - fit.level):.4g}%",
        "df": f"{fit.df_residual} degree{'s' * (fit.df_residual > 1)} of freedom",
        "p": "below 0.0001" if fit.slope_p < 0.0001 else f"{fit.slope_p:.4f}",
        "percent": f"{100 * fit.r2:.{1 if 0.01 < fit.r2 < 0.99 else 2}f}%",
    }
    symbols = {"k": models.k, "fitted": models.fitted, "residual": models.residual, "beta": models.beta_1}
    first, *rest = template.split("{")
    parts: list[Inline] = [first]
    for field, _, after in (piece.partition("}") for piece in rest):
        if field in words:
            parts.append(words[field])
        elif field in symbols:
            parts.append(exercise.written(symbols[field]))
        elif field[0] == "$":
            parts.append(working.symbol(field[1:]))
        else:
            text = working.text(field.lstrip("|"), _IN_WORDS)
            parts.append(numeral(text.lstrip("-") if field[0] == "|" else text))
        parts.append(after)
    return parts


def _by_sign(working: Working, name: str, positive: str, negative: str, zero: str) -> str:
    return positive if working.value(name) > 0 else negative if working.value(name) < 0 else zero


def _sums(working: Working) -> str:
    return "The sum of products is " + _by_sign(
        working,
        "sxy",
        "positive: {x} and {y} tend to lie on the same side of their means.",
        "negative: {x} and {y} tend to lie on opposite sides of their means.",
        "zero: {x} and {y} are uncorrelated in this sample.",
    )


def _slope(working: Working) -> str:
    change = _by_sign(working, "slope", "{|slope} higher", "{|slope} lower", "no different")
    if working.exercise.groups:
        return (
            "Since {x} is 0 or 1, the line passes through both group means, and its slope is their difference: "
            f"the mean of {{y}} is {change} where {{x}} is 1 "
            "(the group mean {$mean1} is {mean1}) than where it is 0 ({$mean0} is {mean0})."
        )
    change = _by_sign(working, "slope", "a rise of {|slope}", "a fall of {|slope}", "no change")
    return f"On average, a rise of one unit in {{x}} goes with {change} in {{y}}."


def _outside(working: Working, value: object) -> bool:
    columns = working.exercise.fit.columns
    return bool(columns) and not min(columns[0]) <= value <= max(columns[0])


def _intercept(working: Working) -> str:
    if working.exercise.groups:
        return "The intercept is the mean of {y} in the group where {x} is 0."
    caution = " That is outside the range of the data, so it may have no practical meaning." * _outside(working, 0)
    return "The line predicts {intercept} for {y} when the value of {x} is 0." + caution


def _equation(working: Working) -> list[Block]:
    written = working.exercise.written
    line = working.number("intercept") + working.number("slope") * written(models.x)
    return [Paragraph(["The fitted line is ", equal(written(models.fitted), line), "."])]


def _correlation(working: Working) -> str:
    size = abs(working.value("r"))
    strength = "strong" if size >= 0.7 else "moderate" if size >= 0.3 else "weak"
    relation = _by_sign(working, "r", f"a {strength} positive", f"a {strength} negative", "no")
    return f"In this sample {{x}} and {{y}} have {relation} linear relation."


def _spread(working: Working) -> str:
    typical = "A typical value of {y} lies about {rmse} from the line."
    return typical if working.value("sse") else "Every value of {y} lies on the line."


def _test(working: Working) -> str:
    rejected = abs(working.value("t")) > working.value("critical")
    return (
        "With one regressor, {$f} is the square of {$t}. "
        "With {df}, the two-sided {alpha} critical value is {critical}. The size of {$t} is "
        + ("larger, so we reject" if rejected else "not larger, so we do not reject")
        + " the hypothesis of a zero slope (the p-value is {p}). At this level the sample gives "
        + ("evidence" if rejected else "too little evidence")
        + " of a linear relation between {y} and {x}."
    )


def _prediction(working: Working) -> str:
    return (
        "The line predicts {forecast} for {y} when the value of {x} is {at}. "
        "With {level} confidence, the mean of {y} there lies between "
        "{mean_low} and {mean_high}, and one new value between {new_low} and {new_high}. The second interval is wider "
        "because a new value has an error of its own."
    ) + " The point is outside the range of the data, so this is an extrapolation." * _outside(working, working.at)


def _residuals(working: Working) -> list[Block]:
    exercise = working.exercise
    residuals = exercise.column(models.residual)[: tables.listed(exercise)]
    row = max(range(len(residuals)), key=lambda at: abs(residuals[at]))
    side = "above" if exercise.column(models.y)[row] > exercise.column(models.fitted)[row] else "below"
    distance = rounding.shown(abs(residuals[row]), working.places)
    farthest: list[Inline] = [
        f"No observation shown lies farther from the line than number {row + 1}, which is ",
        distance,
        f" {side} it.",
    ]
    words = filled("The columns {fitted} and {residual} of the working table hold them. ", working)
    return [Paragraph([*words, *(farthest if residuals[row] else ["Every observation shown lies on the line."])])]


def _says(sentence: str) -> Callable[[Working], str]:
    return lambda _: sentence


KINDS = {
    "means": Kind(
        "The means",
        "Find the means of {x} and {y}.",
        2,
        ("mean_x", "mean_y"),
        _says("In this sample the mean of {x} is {mean_x}, and that of {y} is {mean_y}."),
    ),
    "sums": Kind(
        "Sums of squares and products",
        "Find the sums of squares and of products about the means: {$sxx}, {$sxy} and {$syy}.",
        3,
        ("sxx", "sxy", "syy"),
        _sums,
    ),
    "slope": Kind(
        "The slope",
        "Find the least-squares slope {$slope} of {y} on {x}, and say what it means.",
        3,
        ("slope",),
        _slope,
        rubric=("its meaning",),
    ),
    "intercept": Kind(
        "The intercept",
        "Find the intercept {$intercept}, say what it means, and write down the fitted line.",
        3,
        ("intercept",),
        _intercept,
        _equation,
        rubric=("its meaning and the line",),
    ),
    "residuals": Kind(
        "Fitted values and residuals",
        "Find the fitted value {fitted} and the residual {residual} of each observation shown.",
        2,
        more=_residuals,
        rubric=("the fitted values", "the residuals, with their signs"),
        needs="rows",
    ),
    "plot": Kind(
        "The picture",
        "Draw the data and the fitted line. Mark the point of means, and one observation with its fitted value and "
        "residual. Then plot the residuals against {x}.",
        3,
        more=lambda working: [pictures.scatter(working.exercise), pictures.residual_plot(working.exercise)],
        rubric=("the points and the line", "the labels", "the residual plot"),
        room=14,
        needs="rows",
    ),
    "anova": Kind(
        "The analysis of variance",
        "Split the total sum of squares {$sst} into the regression's part {$ssr} and the residual part {$sse}.",
        3,
        ("sst", "ssr", "sse"),
        _says("Of the variation in {y} about its mean, {sst}, the line accounts for {ssr} and leaves {sse}."),
    ),
    "r-squared": Kind(
        "Goodness of fit",
        "Find {$r2}, and say what it means.",
        3,
        ("r2",),
        _says("The regression on {x} accounts for {percent} of the variation in {y}."),
        rubric=("its meaning",),
    ),
    "correlation": Kind(
        "The correlation",
        "Find the correlation {$r} of {x} and {y}.",
        2,
        ("r",),
        _correlation,
    ),
    "variance": Kind(
        "The error variance",
        "Find the estimate {$mse} of the error variance, and its root {$rmse}.",
        2,
        ("mse", "rmse"),
        _spread,
    ),
    "standard-errors": Kind(
        "Standard errors",
        "Find the standard errors of the slope and the intercept.",
        2,
        ("slope_se", "intercept_se"),
        _says(
            "In new samples with the same values of {x}, the slope would typically miss its true value by about "
            "{slope_se}, and the intercept by about {intercept_se}."
        ),
    ),
    "test": Kind(
        "Testing the slope",
        "Assuming normal errors, test at the {alpha} level whether the true slope {beta} is zero, against a two-sided "
        "alternative. Give both {$t} and {$f}.",
        3,
        ("t", "f"),
        _test,
        rubric=("the conclusion",),
        needs="errors",
    ),
    "interval": Kind(
        "An interval for the slope",
        "Assuming normal errors, find a {level} confidence interval for the true slope {beta}.",
        2,
        ("slope_low", "slope_high"),
        _says(
            "With {level} confidence, one more unit of {x} goes with a change in the mean of {y} of between "
            "{slope_low} and {slope_high}."
        ),
        needs="errors",
    ),
    "prediction": Kind(
        "Prediction",
        "Predict {y} when the value of {x} is {at}. "
        "Assuming normal errors, give {level} intervals for the mean of {y} there and "
        "for one new value.",
        5,
        ("forecast", "mean_low", "mean_high", "new_low", "new_high"),
        _prediction,
        needs="errors",
    ),
    "properties": Kind(
        "Properties of the fit",
        "Verify on this sample that (1) the line passes through the means; (2) the fitted values have the same mean as "
        "the observed ones; (3) the residuals sum to zero; they are uncorrelated with (4) the fitted values and "
        "(5) the regressor; and (6) the estimates are weighted sums of the responses. Find the sums of the "
        "weights {k}, of their products with the regressor, and of their squares.",
        7,
        more=properties.verified,
        rubric=(*list(properties.PROPERTIES)[:-1], "the sums of the weights"),
        room=14,
        needs="rows",
    ),
    "output": Kind(
        "The regression table",
        "Set out the results as a regression program would print them.",
        2,
        more=lambda w: tables.regression_output(w.exercise.fit, w.exercise.x_name, w.exercise.y_name),
        rubric=("the coefficients' table", "the analysis of variance"),
    ),
}
# What a column of the table of answers is called.
LABELS = {
    "mean_x": "mean of x",
    "mean_y": "mean of y",
    "sxx": "Sxx",
    "sxy": "Sxy",
    "syy": "Syy",
    "sst": "total SS",
    "ssr": "regression SS",
    "sse": "residual SS",
    "r2": "R-squared",
    "mse": "error variance",
    "rmse": "root MSE",
    "slope_se": "slope's SE",
    "intercept_se": "intercept's SE",
    "f": "F",
    "slope_low": "lower limit",
    "slope_high": "upper limit",
    "forecast": "prediction",
    "mean_low": "mean's lower limit",
    "mean_high": "mean's upper limit",
    "new_low": "new value's lower limit",
    "new_high": "new value's upper limit",
}


def obstacle(kind: Kind, working: Working) -> str:
    """Why this exercise cannot have such a question, if it cannot."""
    if kind.needs == "rows" and not working.exercise.has_rows:
        return "it needs rows of data, and there are only summary statistics"
    if kind.needs == "errors" and not working.value("sse"):
        return "the line fits perfectly, so there is no test and no interval"
    return ""


def illustrations(working: Working) -> Sequence[str]:
    """What the usual key shows without asking for it: long data cannot be drawn or checked by hand."""
    return ["plot", "properties", "output"] if working.exercise.is_long else ["output"]


def usual(working: Working) -> Sequence[str]:
    """The questions of a key for which none were listed: all that the exercise allows and does not give away."""
    exercise = working.exercise
    left_out = {"correlation", "prediction"} | (
        {"means", "sums"} if exercise.is_long or "n0" in exercise.statistics else set()
    )
    left_out |= set(illustrations(working))
    return [
        name
        for name, kind in KINDS.items()
        if name not in left_out
        and not obstacle(kind, working)
        and not (kind.answers and set(kind.answers) <= set(working.given))
    ]
