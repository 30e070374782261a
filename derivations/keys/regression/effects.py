"""Questions on what a regression says: the meaning of a coefficient, an effect at a point, and a prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from derivations.document import Block, Inline, Paragraph
from derivations.errors import InputError
from derivations.keys import rounding
from derivations.keys.calculation import inference
from derivations.keys.calculation.answers import WrongMethod
from derivations.keys.calculation.quantities import Quantity, interval_ends, standard_error_symbol, unnamed
from derivations.keys.calculation.question import NumericalQuestion
from derivations.keys.calculation.worksheet import Worksheet
from derivations.keys.interpretation import LARGEST_LOG_CHANGE
from derivations.keys.line.formulas import forecast
from derivations.keys.phrases import in_a_list, separated
from derivations.keys.problem_set import QuestionSpec
from derivations.keys.regression.worked_regression import WorkedRegression, as_decimal, estimate_name
from derivations.prover import decide
from derivations.terms import models
from derivations.terms.operators import Op
from derivations.terms.setting import Setting
from derivations.terms.term import Term, add, equal, mul, node
from numeric.fitting.formula import Factor, Transform, Variable
from numeric.fitting.inference import critical_t


def interpretation(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    """Return the question that asks what one coefficient means, in a sentence, with its solution.

    It is the one that `spec.of` names, or else the first slope. For a plain slope the question also asks for the change
    in the response, as a number or a percentage.
    """
    place, interpreter = regression.place_named(spec.of), regression.interpreter
    meaning = interpreter.of_intercept() if place is None else interpreter.of_slope(place)
    prompt = f"Say in a sentence what {regression.described(place)} means."
    question = NumericalQuestion(
        f"The meaning of {regression.described(place)}",
        2,
        prompt,
        regression.sheet,
        comments=[Paragraph(meaning)],
        criteria=["its meaning"],
        room=5,
    )
    if place is None or not interpreter.is_simple_change(place):
        return question
    (factor,) = regression.model.regressors[place].factors
    changes, wrong_methods = _changes(regression, place, factor)
    what = "percentage change" if interpreter.has_log_response else "change"
    how = ", first approximately and then by the exact formula" if len(changes) > 1 else ""
    cause = interpreter.cause(factor)
    prompt = f"Find, with its sign, the {what} in {interpreter.response} that goes with {cause}{how}. {prompt}"
    sheet = regression.sheet.extended(changes)
    points = 1 + len(changes)
    return replace(
        question, points=points, prompt=prompt, sheet=sheet, asked=list(changes), wrong_methods=wrong_methods
    )


def _changes(regression: WorkedRegression, place: int, factor: Factor) -> tuple[dict[str, Quantity], list[WrongMethod]]:
    """The change in the response for which a slope stands, in percent if the response is a logarithm."""
    slope, value = regression.symbols.estimate(place), regression.sheet.value(estimate_name(place))
    is_per_percent = factor.transform is Transform.LOG
    as_it_stands = WrongMethod("Reading the coefficient as it stands", ["change"], {"change": value})
    if not regression.interpreter.has_log_response:
        changes = {"change": unnamed("change", slope / 100 if is_per_percent else slope)}
    elif is_per_percent:
        changes = {"change": unnamed("percent change", slope)}
    else:
        changes = {"change": _percentage("percent change", 100 * slope)}
        if abs(value) < LARGEST_LOG_CHANGE:
            changes["exact"] = _percentage("exact percent change", 100 * (node(Op.EXP, slope) - 1))
    unsigned = {name: -each.formula for name, each in changes.items() if each.formula}
    no_sign = [WrongMethod("Leaving out the minus sign", list(changes), unsigned)] if value < 0 else []
    return changes, [as_it_stands, *no_sign]


def _percentage(label: str, formula: Term) -> Quantity:
    return replace(unnamed(label, formula), customary_decimals=1)


def _chosen_regressor(regression: WorkedRegression, spec: QuestionSpec) -> tuple[int, Factor]:
    """The regressor whose effect is asked for. It must be one column that is in no other form elsewhere."""
    place = regression.place_named(spec.of)
    if place is None or not regression.interpreter.is_simple_change(place):
        raise InputError("`of` must name a regressor that is one column, such as exper and not exper^2")
    return place, regression.model.regressors[place].factors[0]


def _place_of(regression: WorkedRegression, factor: Factor) -> int:
    """The place of the regressor that is this factor alone."""
    if Variable((factor,)) not in regression.model.regressors:
        raise InputError(f"this question needs {factor.name} as a regressor of its own")
    return regression.model.regressors.index(Variable((factor,)))


def _derivative(regression: WorkedRegression, factor: Factor) -> tuple[Term, list[Factor]]:
    """The proved derivative of the fitted equation with respect to a factor, and the factors that it holds."""

    def power(root: Factor, exponent: int) -> list[Term]:
        symbol = regression.symbols.of_slope(models.x, _place_of(regression, root))
        return [] if exponent == 0 else [symbol if exponent == 1 else symbol**exponent]

    terms, derivatives, held = [], [], []
    for place, variable in enumerate(regression.model.regressors):
        powers = {each.first_power: each.power for each in variable.factors}
        if factor in powers:
            slope, lowered = regression.symbols.estimate(place), powers | {factor: powers[factor] - 1}
            terms.append(mul(slope, *[part for each in powers.items() for part in power(*each)]))
            multiple = [powers[factor]] if powers[factor] > 1 else []
            derivatives.append(mul(*multiple, slope, *[part for each in lowered.items() for part in power(*each)]))
            held += [root for root, exponent in lowered.items() if exponent]
    derivative = add(*derivatives)
    if decide(equal(node(Op.DIFF, add(*terms), *power(factor, 1)), derivative), Setting()).verdict != "proved":
        raise InputError(f"the formula for the effect of {factor.name} could not be proved")
    return derivative, list(dict.fromkeys(held))


def _at_point(
    regression: WorkedRegression, quantities: Mapping[str, Quantity], values: Mapping[int, Fraction]
) -> tuple[Worksheet, list[Inline]]:
    """The worksheet with these quantities and these regressors' values, and a sentence that gives the values."""
    symbols = {f"x{place}": Quantity(regression.symbols.of_slope(models.x, place)) for place in values}
    typed = {f"x{place}": value for place, value in values.items() if rounding.ends_within(value, 8)}
    rounded = {f"x{place}": value for place, value in values.items() if f"x{place}" not in typed}
    sheet = regression.sheet.extended({**symbols, **quantities}, typed, rounded)
    stated: list[list[Inline]] = [[sheet.statement(f"x{place}"), f" for {regression.name(place)}"] for place in values]
    return sheet, ["Put ", *separated(stated, ", ", " and "), "."] if stated else ["Every regressor is zero."]


def _point_in_words(point: Mapping[str, str]) -> str:
    return in_a_list(f"{name} is {value}" for name, value in point.items())


def effect_at(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    """Return the question that asks for the partial effect of the regressor `spec.of` at the point `spec.at`.

    Raises InputError unless that regressor is one column that is also in a power or a product, so that its effect
    varies.
    """
    place, factor = _chosen_regressor(regression, spec)
    derivative, held = _derivative(regression, factor)
    if not held:
        raise InputError(f'the effect of {factor.name} is the same everywhere; use ask = "interpret"')
    point = spec.point(list(dict.fromkeys(each.column for each in held)))
    values = {_place_of(regression, each): regression.model.value_at(Variable((each,)), point) for each in held}
    effect = replace(unnamed("effect", derivative), has_near_miss=True)
    sheet, putting = _at_point(regression, {"effect": effect}, values)
    interpreter, response, where = regression.interpreter, regression.model.response.name, _point_in_words(point)
    meaning = f"{interpreter.opening()}, where {where}, {interpreter.effect(factor, float(sheet.value('effect')))}."
    kind = (
        "the gap between two fitted values" if interpreter.is_indicator(factor) else "the fitted equation's derivative"
    )
    alone = {"effect": regression.symbols.estimate(place)}
    wrong_methods = [WrongMethod(f"Taking the coefficient of {factor.name} alone", ["effect"], alone)]
    return NumericalQuestion(
        "An effect that varies",
        3,
        f"Find the partial effect of {factor.name} on {response} where {where}, and say what it means.",
        sheet,
        ["effect"],
        opening=[Paragraph([f"The effect is {kind}. ", *putting])],
        comments=[Paragraph(meaning)],
        criteria=["its meaning"],
        for_method="the formula",
        wrong_methods=wrong_methods,
    )


def turning_point(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    """Return the question that asks where a quadratic in one regressor turns, and whether it is a maximum or a minimum.

    The regressor is `spec.of`, or else the first that is squared. Raises InputError unless the model has it and its
    square, and no other term with it.
    """
    regressors = regression.model.regressors
    squared = [
        each.factors[0].first_power.name for each in regressors if [factor.power for factor in each.factors] == [2]
    ]
    place, factor = _chosen_regressor(regression, replace(spec, of=spec.of or tuple(squared[:1])))
    square = Variable((replace(factor, power=2),))
    others = [
        each
        for each in regressors
        if factor in [part.first_power for part in each.factors] and each != regressors[place]
    ]
    if others != [square] or not regression.sheet.value(estimate_name(regressors.index(square))):
        raise InputError(f"a turning point needs {factor.name} and {square.name}, and no other term with {factor.name}")
    linear, quadratic = (regression.symbols.estimate(each) for each in (place, regressors.index(square)))
    sheet = regression.sheet.extended({"turn": unnamed("turning point", -linear / (2 * quadratic))})
    is_maximum = sheet.value(estimate_name(regressors.index(square))) < 0
    words: dict[str, Inline] = {"x": factor.name, "y": regression.model.response.name, "square": square.name}
    meaning = "The coefficient of {square} is " + (
        "negative, so this is a maximum: the predicted {y} rises until {x} is {turn}, and then falls."
        if is_maximum
        else "positive, so this is a minimum: the predicted {y} falls until {x} is {turn}, and then rises."
    )
    if regression.fit.columns and _is_outside(regression, place, sheet.value("turn")):
        meaning += " That point is outside the range of the data, so the data shows only one side of the curve."
    return NumericalQuestion(
        "A turning point",
        3,
        sheet.filled("At what value of {x} does the predicted {y} turn? Is that a maximum or a minimum?", words),
        sheet,
        ["turn"],
        opening=[Paragraph(sheet.filled("Set the derivative with respect to {x} to zero, and solve.", words))],
        comments=[Paragraph(sheet.filled(meaning, words))],
        criteria=["saying which it is"],
        for_method="the formula",
        wrong_methods=[WrongMethod("Leaving out the 2", ["turn"], {"turn": -linear / quadratic})],
        room=5,
    )


def _is_outside(regression: WorkedRegression, place: int, value: Fraction) -> bool:
    column = regression.fit.columns[place]
    return not float(min(column)) <= value <= float(max(column))


def prediction(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    """Return the question that asks for the predicted response at the point `spec.at`, with its intervals.

    They are for the mean and, unless the errors are robust, for a new value. The sheet gives the fitted value's
    standard error.
    """
    fit, model, symbols = regression.fit, regression.model, regression.symbols
    point = spec.point(model.inputs)
    values = {place: value for place, value in enumerate(model.point(point)) if value}
    terms = [symbols.estimate(place) * symbols.of_slope(models.x, place) for place in values]
    fitted = symbols.written(forecast)
    error = standard_error_symbol(fitted)
    quantities = {
        "forecast": Quantity(
            fitted, add(*[symbols.estimate(None), *terms] if model.intercept else terms), "prediction"
        ),
        **interval_ends("mean", fitted, inference.CRITICAL_T * error, "mean's "),
    }
    prompt = "Predict {y} where {point}. The standard error of this fitted value is {=mean_se}. "
    meaning = "The model predicts {forecast}. With {level} confidence, the mean of {y} there lies between {mean_low} "
    if fit.robust:
        prompt += "Give a {level} interval for the mean of {y} there."
        meaning += "and {mean_high}."
    else:
        new_error = node(Op.SQRT, symbols.error_sd**2 + error**2)
        quantities |= interval_ends("new", fitted, inference.CRITICAL_T * new_error, "new value's ")
        prompt += "Assuming normal errors, give {level} intervals for the mean of {y} there and for one new value."
        meaning += "and {mean_high}, and one new value between {new_low} and {new_high}."
    if fit.df_residual > inference.LAST_TABULATED_DF:
        prompt += " The critical value is {critical}."
    sheet, putting = _at_point(regression, quantities, values)
    looked_up = {
        "mean_se": as_decimal(fit.predict(point).se),
        "critical": Fraction(critical_t(fit.df_residual, fit.level)),
    }
    sheet = sheet.extended({"mean_se": Quantity(error), "critical": inference.CRITICAL_VALUE}, {}, looked_up)
    words: dict[str, Inline] = {"y": model.response.name, "point": _point_in_words(point)}
    words |= {"level": inference.percent(fit.level), "df": inference.degrees_of_freedom(fit.df_residual)}
    lookup = sheet.filled(" With {df}, Student's critical value {$critical} is {critical}.", words)
    return NumericalQuestion(
        "Prediction",
        len(quantities),
        sheet.filled(prompt, words),
        sheet,
        list(quantities),
        opening=[Paragraph([*putting, *lookup])],
        comments=[Paragraph(sheet.filled(meaning, words)), *_cautions(regression, model.point(point))],
        room=8,
    )


def _cautions(regression: WorkedRegression, values: Sequence[Fraction]) -> list[Block]:
    """What a reader of a prediction must also know."""
    sentences = []
    if regression.fit.columns and any(_is_outside(regression, place, value) for place, value in enumerate(values)):
        sentences.append("The point is outside the range of the data, so this is an extrapolation.")
    if regression.interpreter.has_log_response:
        name = regression.interpreter.response
        sentences.append(
            f"These are logarithms. The exponential of the prediction tends to understate the mean of {name}."
        )
    return [Paragraph(" ".join(sentences))] if sentences else []
