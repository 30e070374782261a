"""Linear restrictions on a regression's coefficients, and the question that tests them with F."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from derivations.document import Inline, Paragraph, inlines, numeral
from derivations.errors import InputError
from derivations.keys import rounding
from derivations.keys.calculation import inference
from derivations.keys.calculation.answers import WrongMethod
from derivations.keys.calculation.quantities import Quantity
from derivations.keys.calculation.question import NumericalQuestion
from derivations.keys.phrases import in_a_list, separated
from derivations.keys.problem_set import QuestionSpec
from derivations.keys.regression.symbols import subscripted
from derivations.keys.regression.worked_regression import RESIDUAL_DF, WorkedRegression, as_decimal, f_from_r_squared
from derivations.terms.term import Term, add, equal, sym

_NUMBER = r"(?:\d{1,15}\.?\d{0,15}|\.\d{1,15})"
_LONGEST = 2000


@dataclass(frozen=True)
class Restriction:
    """The linear hypothesis that a weighted sum of a regression's coefficients equals `value`.

    `weights` is keyed by each slope's position from 0, and by None for the intercept.
    """

    weights: Mapping[int | None, Fraction]
    value: Fraction = Fraction(0)

    def equation(self, regression: WorkedRegression) -> Term:
        """Return the restriction as an equation in the true coefficients, such as β₁ − 2β₂ = 0."""
        terms = []
        for place, weight in self.weights.items():
            parameter = regression.symbols.parameter(place)
            size = parameter if abs(weight) == 1 else numeral(rounding.as_typed(abs(weight))) * parameter
            terms.append(size if weight > 0 else -size)
        return equal(add(*terms), numeral(rounding.as_typed(self.value)))


def restrictions_of(regression: WorkedRegression, spec: QuestionSpec) -> list[Restriction]:
    """Return the linear restrictions that an F-test question tests.

    Each coefficient named in `spec.of` is zero, and each equation in `spec.restrictions` holds. With neither, every
    slope is zero. Raises InputError if one is unreadable, redundant or contradictory.
    """
    zeros = [place for text in spec.of for place in regression.places_named(text)]
    if not spec.of and not spec.restrictions:
        zeros = list(range(regression.fit.df_model))
    found = [Restriction({place: Fraction(1)}) for place in dict.fromkeys(zeros)]
    found += [each for text in spec.restrictions for each in _parsed(text, regression)]
    if np.linalg.matrix_rank(_matrix(regression, found)) < len(found):
        raise InputError("one of the restrictions says nothing, or follows from the others, or contradicts them")
    return found


def _parsed(text: str, regression: WorkedRegression) -> Iterator[Restriction]:
    """The restrictions in a text such as "educ = 2*exper" or "a = b = 0"."""
    sides = _sides(text, regression)
    if len(sides) < 2:
        raise InputError(f"the restriction {text[:80]!r} needs an equals sign, as in 'educ = 0'")
    for left, right in pairwise(sides):
        weights = {place: left.weights.get(place, 0) - right.weights.get(place, 0) for place in regression.places}
        yield Restriction({place: Fraction(each) for place, each in weights.items() if each}, right.value - left.value)


def _sides(text: str, regression: WorkedRegression) -> list[Restriction]:
    """Each side of an equation, as the weights of the coefficients in it and its constant term."""
    places = {regression.name(place): place for place in regression.places}
    if regression.model.intercept:
        places.setdefault("intercept", None)
    names = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    summand = re.compile(rf"\s*([-+]?)\s*(?:(?:({_NUMBER})\s*\*?\s*)?({names})|({_NUMBER}))\s*(=|(?=[-+])|$)")
    sides, weights, constant, position = [], dict[int | None, Fraction](), Fraction(0), 0
    while len(text) <= _LONGEST and (match := summand.match(text, position)):
        sign, multiple, name, number, ending = match.groups("")
        amount = Fraction(sign + (multiple or number or "1"))
        if name:
            weights[places[name]] = weights.get(places[name], 0) + amount
        else:
            constant += amount
        position = match.end()
        if ending or position == len(text):
            sides.append(Restriction(weights, constant))
            weights, constant = {}, Fraction(0)
            if not ending:
                return sides
    raise InputError(
        f"cannot read the restriction {text[:80]!r} from character {position + 1}; write sums of multiples of "
        f"{', '.join(map(repr, places))}, as in 'a + 2*b = 1'"
    )


def _matrix(regression: WorkedRegression, restrictions: Sequence[Restriction]) -> np.ndarray:
    return np.array([[float(each.weights.get(place, 0)) for place in regression.places] for each in restrictions])


def _finding(regression: WorkedRegression, restrictions: Sequence[Restriction]) -> str:
    """What a rejection gives evidence of."""
    if any(each.value or len(each.weights) > 1 for each in restrictions):
        return "the restrictions do not all hold" if restrictions[1:] else "the restriction does not hold"
    names = [regression.name(place) for each in restrictions for place in each.weights]
    if len(names) == 1:
        return f"the coefficient of {names[0]} is not zero"
    return f"the coefficients of {in_a_list(names)} are not all zero"


def f_test(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    """Return the question that asks for an F test of the restrictions in `spec`, with its solution.

    Students work F out from two residual sums of squares. With robust errors they are given F, and asked for its
    degrees of freedom.
    """
    fit, restrictions = regression.fit, restrictions_of(regression, spec)
    count, level = len(restrictions), spec.level or fit.level
    f = fit.restriction_f(_matrix(regression, restrictions), np.array([float(each.value) for each in restrictions]))
    if not math.isfinite(f):
        raise InputError("these restrictions have no F statistic, since too few residuals differ from zero")
    hypothesis = separated([[each.equation(regression)] for each in restrictions], ", ", " and ")
    premise = "Test" if fit.robust else "Assuming normal errors, test"
    prompt: list[Inline] = [f"{premise} at the {inference.percent(1 - level)} level whether ", *hypothesis, ". "]
    conclusion = inference.f_conclusion(f, count, fit.df_residual, level, _finding(regression, restrictions))
    question = _robust_test(regression, f, count) if fit.robust else _test_by_sums(regression, spec, f, count)
    prompt += inlines(question.prompt)
    if fit.df_residual > inference.LAST_TABULATED_DF:
        prompt += [" The critical value is ", inference.critical_f(count, fit.df_residual, level), "."]
    return replace(question, prompt=prompt, comments=[conclusion], criteria=["the conclusion"])


def _test_by_sums(regression: WorkedRegression, spec: QuestionSpec, f: float, count: int) -> NumericalQuestion:
    fit, symbols = regression.fit, regression.symbols
    routes: tuple[Term, ...] = ()
    if spec.of or spec.restrictions:
        restricted = subscripted(symbols.sse, "r")
        given = {"restricted": as_decimal(fit.ss_residual + f * count * fit.mse)}
        told = "Under the hypothesis, the residual sum of squares is {=restricted}. "
        opening = "Call the restricted sum of squares {$restricted}. "
    else:
        restricted, routes = symbols.sst, f_from_r_squared(fit)
        given, told = {}, ""
        opening = "With every slope zero, the residual sum of squares is {$sst}. "
    gain, variance = restricted - symbols.sse, symbols.error_sd**2
    quantities = {name: Quantity(restricted) for name in given}
    quantities["f"] = Quantity(sym("F"), gain / (count * variance if count > 1 else variance), "F", routes)
    sheet = regression.sheet.extended(quantities, {}, given)
    opening += f"There are {count} restrictions." if count > 1 else "There is one restriction."
    wrong_methods = [
        WrongMethod("Not dividing by the number of restrictions", ["f"], {"f": gain / variance}),
        WrongMethod("Dividing by the restricted sum", ["f"], {"f": (gain / count) / (restricted / RESIDUAL_DF)}),
    ]
    return NumericalQuestion(
        "An F test",
        3,
        sheet.filled(told + "Give {$f} and your conclusion.", {}),
        sheet,
        ["f"],
        opening=[Paragraph(sheet.filled(opening, {}))],
        for_method="the formula",
        wrong_methods=wrong_methods,
    )


def _robust_test(regression: WorkedRegression, f: float, count: int) -> NumericalQuestion:
    """A robust F cannot be found from sums of squares, so the sheet gives it and asks for its degrees of freedom."""
    quantities = {"count": Quantity(sym("q"), label="restrictions", is_count=True)}
    sheet = regression.sheet.extended(quantities, {"count": Fraction(count)})
    prompt: list[Inline] = ["The robust statistic is ", equal(sym("F"), rounding.shown(f, 3)), ". "]
    prompt += sheet.filled("Give the number of restrictions {$count}, the residual {$df}, and your conclusion.", {})
    opening = "The usual formula for F needs a constant variance, so software gives it. Here {$count} is {count}."
    return NumericalQuestion(
        "A robust F test", 3, prompt, sheet, ["count", "df"], opening=[Paragraph(sheet.filled(opening, {}))], room=4
    )
