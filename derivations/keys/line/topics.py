"""The table of what can be asked about a line: each question's wording, answers, points and rubric."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from derivations.document import Block
from derivations.keys.line import meanings, pictures, properties, tables
from derivations.keys.line.worked_line import WorkedLine


@dataclass(frozen=True)
class LineTopic:
    """One kind of question on a simple regression, such as "slope": its wording, answers, points and rubric.

    A problem set chooses it with `ask`. The prompt and the meaning are templates for `WorkedLine.filled`.
    """

    title: str
    prompt: str
    points: int
    # The names of the quantities that are asked for.
    answers: tuple[str, ...] = ()
    meaning: Callable[[WorkedLine], str] | None = None
    # What the solution shows after the quantities and their meaning.
    more: Callable[[WorkedLine], Iterable[Block]] | None = None
    # What earns points, other than the numbers.
    rubric: tuple[str, ...] = ()
    # Whether it cannot be asked of summary statistics, and whether it cannot be asked of a perfect fit.
    needs_rows: bool = False
    needs_errors: bool = False
    # How many lines the sheet leaves for the answer.
    room: int = 6


def _always(sentence: str) -> Callable[[WorkedLine], str]:
    return lambda _line: sentence


LINE_TOPICS = {
    "means": LineTopic(
        "The means",
        "Find the means of {x} and {y}.",
        2,
        ("mean_x", "mean_y"),
        _always("In this sample the mean of {x} is {mean_x}, and that of {y} is {mean_y}."),
    ),
    "sums": LineTopic(
        "Sums of squares and products",
        "Find the sums of squares and of products about the means: {$sxx}, {$sxy} and {$syy}.",
        3,
        ("sxx", "sxy", "syy"),
        meanings.of_sums,
    ),
    "slope": LineTopic(
        "The slope",
        "Find the least-squares slope {$slope} of {y} on {x}, and say what it means.",
        3,
        ("slope",),
        meanings.of_slope,
        rubric=("its meaning",),
    ),
    "intercept": LineTopic(
        "The intercept",
        "Find the intercept {$intercept}, say what it means, and write down the fitted line.",
        3,
        ("intercept",),
        meanings.of_intercept,
        meanings.fitted_equation,
        rubric=("its meaning and the line",),
    ),
    "residuals": LineTopic(
        "Fitted values and residuals",
        "Find the fitted value {fitted} and the residual {residual} of each observation shown.",
        2,
        more=meanings.residuals_solution,
        rubric=("the fitted values", "the residuals, with their signs"),
        needs_rows=True,
    ),
    "plot": LineTopic(
        "The picture",
        "Draw the data and the fitted line. Mark the point of means, and one observation with its fitted value and "
        "residual. Then plot the residuals against {x}.",
        3,
        more=lambda line: [pictures.scatter_plot(line.exercise), pictures.residual_plot(line.exercise)],
        rubric=("the points and the line", "the labels", "the residual plot"),
        room=14,
        needs_rows=True,
    ),
    "anova": LineTopic(
        "The analysis of variance",
        "Split the total sum of squares {$sst} into the regression's part {$ssr} and the residual part {$sse}.",
        3,
        ("sst", "ssr", "sse"),
        _always("Of the variation in {y} about its mean, {sst}, the line accounts for {ssr} and leaves {sse}."),
    ),
    "r-squared": LineTopic(
        "Goodness of fit",
        "Find {$r2}, and say what it means.",
        3,
        ("r2",),
        _always("The regression on {x} accounts for {percent} of the variation in {y}."),
        rubric=("its meaning",),
    ),
    "correlation": LineTopic(
        "The correlation",
        "Find the correlation {$r} of {x} and {y}.",
        2,
        ("r",),
        meanings.of_correlation,
    ),
    "variance": LineTopic(
        "The error variance",
        "Find the estimate {$mse} of the error variance, and its root {$rmse}.",
        2,
        ("mse", "rmse"),
        meanings.of_spread,
    ),
    "standard-errors": LineTopic(
        "Standard errors",
        "Find the standard errors of the slope and the intercept.",
        2,
        ("slope_se", "intercept_se"),
        _always(
            "In new samples with the same values of {x}, the slope would typically miss its true value by about "
            "{slope_se}, and the intercept by about {intercept_se}."
        ),
    ),
    "test": LineTopic(
        "Testing the slope",
        "Assuming normal errors, test at the {alpha} level whether the true slope {beta} is zero, against a two-sided "
        "alternative. Give both {$t} and {$f}.",
        3,
        ("t", "f"),
        meanings.of_test,
        rubric=("the conclusion",),
        needs_errors=True,
    ),
    "interval": LineTopic(
        "An interval for the slope",
        "Assuming normal errors, find a {level} confidence interval for the true slope {beta}.",
        2,
        ("slope_low", "slope_high"),
        _always(
            "With {level} confidence, one more unit of {x} goes with a change in the mean of {y} of between "
            "{slope_low} and {slope_high}."
        ),
        needs_errors=True,
    ),
    "prediction": LineTopic(
        "Prediction",
        "Predict {y} when the value of {x} is {at}. "
        "Assuming normal errors, give {level} intervals for the mean of {y} there and "
        "for one new value.",
        5,
        ("forecast", "mean_low", "mean_high", "new_low", "new_high"),
        meanings.of_prediction,
        needs_errors=True,
    ),
    "properties": LineTopic(
        "Properties of the fit",
        "Verify on this sample that (1) the line passes through the means; (2) the fitted values have the same mean as "
        "the observed ones; (3) the residuals sum to zero; they are uncorrelated with (4) the fitted values and "
        "(5) the regressor; and (6) the estimates are weighted sums of the responses. Find the sums of the "
        "weights {k}, of their products with the regressor, and of their squares.",
        7,
        more=properties.verified_properties,
        rubric=(*list(properties.PROPERTIES)[:-1], "the sums of the weights"),
        room=14,
        needs_rows=True,
    ),
    "output": LineTopic(
        "The regression table",
        "Set out the results as a regression program would print them.",
        2,
        more=lambda line: tables.regression_output(line.exercise.fit, line.exercise.x_name, line.exercise.y_name),
        rubric=("the coefficients' table", "the analysis of variance"),
    ),
}
