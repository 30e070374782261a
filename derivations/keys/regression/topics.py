"""The table of what can be asked about any regression, and the shorter of those questions."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction

from derivations.document import Inline, Paragraph
from derivations.errors import InputError
from derivations.keys.calculation import inference
from derivations.keys.calculation.answers import WrongMethod
from derivations.keys.calculation.question import NumericalQuestion
from derivations.keys.phrases import separated
from derivations.keys.problem_set import QuestionSpec
from derivations.keys.regression import effects
from derivations.keys.regression.blanks import blanks_question
from derivations.keys.regression.output import output_tables
from derivations.keys.regression.restrictions import f_test
from derivations.keys.regression.worked_regression import WorkedRegression, error_name, estimate_name


def _from_templates(
    regression: WorkedRegression, title: str, prompt: str, asked: list[str], meaning: str
) -> NumericalQuestion:
    """A question worth a point for each quantity. {y} is the response, and {percent} is R² as a percentage."""
    fit, sheet = regression.fit, regression.sheet
    words: dict[str, Inline] = {"y": regression.model.response.name, "percent": f"{100 * fit.r2:.1f}%"}
    words["centre"] = "its mean" if regression.model.intercept else "zero"
    return NumericalQuestion(
        title,
        max(2, len(asked)),
        sheet.filled(prompt, words),
        sheet,
        asked,
        comments=[Paragraph(sheet.filled(meaning, words))],
        wrong_methods=regression.wrong_divisors(),
        room=5,
    )


def _slope(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    if not regression.is_by_hand:
        return effects.interpretation(regression, spec)
    xs, ys = regression.fit.columns
    sheet, n = regression.sheet, Fraction(regression.fit.n)
    sxx, sxy = sheet.value("sum_xx") - sum(xs) ** 2 / n, sheet.value("sum_xy") - sum(xs) * sum(ys) / n
    centred = [WrongMethod("Using the slope of a line with an intercept", ["b0"], {"b0": sxy / sxx})] if sxx else []
    return NumericalQuestion(
        "A line through the origin",
        3,
        sheet.filled("Find the least-squares slope {$b0} of the line through the origin, and say what it means.", {}),
        sheet,
        ["b0"],
        comments=[Paragraph(regression.interpreter.of_slope(0))],
        criteria=["its meaning"],
        for_method="the formula",
        wrong_methods=centred,
    )


def _intercept(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    if not regression.model.intercept:
        raise InputError("the model has no intercept")
    return effects.interpretation(regression, replace(spec, of=(regression.name(None),)))


def _anova(regression: WorkedRegression, _spec: QuestionSpec) -> NumericalQuestion:
    prompt = "Find the part {$ssr} of the total sum of squares that the regression accounts for."
    meaning = "Of the variation in {y} about {centre}, {sst}, the regression accounts for {ssr} and leaves {sse}."
    return _from_templates(regression, "The analysis of variance", prompt, ["ssr"], meaning)


def _r_squared(regression: WorkedRegression, _spec: QuestionSpec) -> NumericalQuestion:
    prompt = "Find {$r2} and the adjusted {$adj_r2}, and say what the first means."
    meaning = "The regression accounts for {percent} of the variation in {y} about {centre}."
    question = _from_templates(regression, "Goodness of fit", prompt, ["r2", "adj_r2"], meaning)
    unexplained = WrongMethod(
        "Taking the unexplained share", ["r2"], {"r2": regression.symbols.sse / regression.symbols.sst}
    )
    return replace(question, points=3, criteria=["its meaning"], wrong_methods=[unexplained])


def _variance(regression: WorkedRegression, _spec: QuestionSpec) -> NumericalQuestion:
    prompt = "Find the estimate {$mse} of the error variance, and its root {$rmse}."
    meaning = "A typical value of {y} lies about {rmse} from its fitted value."
    return _from_templates(regression, "The error variance", prompt, ["mse", "rmse"], meaning)


def _standard_errors(regression: WorkedRegression, _spec: QuestionSpec) -> NumericalQuestion:
    if not regression.is_by_hand:
        raise InputError('the output gives the standard errors; ask for "blanks", or for the "output" itself')
    meaning = "In new samples with the same regressor, the slope would typically miss its true value by about {se0}."
    return _from_templates(regression, "A standard error", "Find the standard error of the slope.", ["se0"], meaning)


def _t_test(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    estimate = regression.estimate(regression.place_named(spec.of))
    return inference.t_test(estimate, spec.value, spec.alternative, spec.level or regression.fit.level)


def _interval(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    estimate = regression.estimate(regression.place_named(spec.of))
    return inference.confidence_interval(estimate, spec.level or regression.fit.level)


def _output(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    """Students fit the model themselves, and report the coefficients in `of`, or else all of them."""
    if not regression.fit.columns:
        raise InputError("a program needs rows of data, and there are only summary statistics")
    places = [place for text in spec.of for place in regression.places_named(text)] or regression.places
    places = list(dict.fromkeys(places))
    estimates = separated([[regression.symbols.estimate(place)] for place in places], ", ", " and ")
    ending = ", each with its standard error." if places[1:] else " and its standard error."
    return NumericalQuestion(
        "Fitting a regression",
        len(places),
        ["Fit this model with a program of your choice. Report ", *estimates, ending],
        regression.sheet,
        [name for place in places for name in (estimate_name(place), error_name(place))],
        opening=[Paragraph("The output is this."), *output_tables(regression)],
        room=len(places) + 2,
    )


# For each value of `ask`, the function that writes the question.
REGRESSION_TOPICS: Mapping[str, Callable[[WorkedRegression, QuestionSpec], NumericalQuestion]] = {
    "slope": _slope,
    "intercept": _intercept,
    "interpret": effects.interpretation,
    "effect": effects.effect_at,
    "turning-point": effects.turning_point,
    "anova": _anova,
    "r-squared": _r_squared,
    "variance": _variance,
    "standard-errors": _standard_errors,
    "test": _t_test,
    "interval": _interval,
    "f-test": f_test,
    "prediction": effects.prediction,
    "blanks": blanks_question,
    "output": _output,
}
