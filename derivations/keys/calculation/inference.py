"""Questions on one coefficient, a t test and a confidence interval, and the conclusion of an F test."""

from dataclasses import dataclass
from fractions import Fraction

from scipy import special

from derivations.document import Inline, Paragraph, numeral
from derivations.errors import InputError
from derivations.keys import rounding
from derivations.keys.calculation.answers import WrongMethod
from derivations.keys.calculation.quantities import Quantity, interval_ends
from derivations.keys.calculation.question import NumericalQuestion
from derivations.keys.calculation.worksheet import Worksheet
from derivations.keys.phrases import counted
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal, node, sym
from numeric.fitting.inference import critical_t

ALTERNATIVES = {"two-sided": Op.NE, "greater": Op.GT, "less": Op.LT}
# Printed tables skip degrees of freedom above this, so the sheet gives the critical value.
LAST_TABULATED_DF = 30
# Student's law with this many degrees of freedom is the normal law, to every digit shown.
NORMAL_DF = 10**12
CRITICAL_T = sym("t_{c}")
# Tables, and the sheet, give it to three decimals.
CRITICAL_VALUE = Quantity(CRITICAL_T, customary_decimals=3)


@dataclass(frozen=True)
class Estimate:
    """An estimated regression coefficient, with what a question on its t test or confidence interval needs.

    `name` and `error` are the names in `sheet` of the estimate and of its standard error.
    """

    sheet: Worksheet
    name: str
    error: str
    # The true coefficient's symbol, and its name in a sentence, such as "the coefficient of educ".
    parameter: Term
    words: str
    df: int
    is_robust: bool = False

    @property
    def premise(self) -> str:
        """The words that open a question on this estimate: "Assuming normal errors".

        If the standard error is robust, they are "Using the robust standard error".
        """
        return "Using the robust standard error" if self.is_robust else "Assuming normal errors"

    def symbols(self) -> tuple[Term, Term]:
        """Return the symbols of the estimate and its standard error. Raises InputError if that error is zero."""
        if not self.sheet.value(self.error):
            raise InputError("the fit is perfect, so there is no test and no interval")
        quantities = self.sheet.graph.quantities
        return quantities[self.name].symbol, quantities[self.error].symbol


def percent(share: float) -> str:
    """Return a level such as 0.05 as "5%"."""
    return f"{100 * share:.6g}%"


def p_value_in_words(p: float) -> str:
    """Return a p-value to four decimals, or "below 0.0001"."""
    return "below 0.0001" if p < 0.0001 else f"{p:.4f}"


def degrees_of_freedom(df: int) -> str:
    """Return "1 degree of freedom" or "3 degrees of freedom"."""
    return f"{counted(df, 'degree')} of freedom"


def t_test(estimate: Estimate, value: Fraction, alternative: str, level: float) -> NumericalQuestion:
    """Return the question that asks for a t test that a coefficient equals `value`, with its solution.

    `alternative` is "two-sided", "greater" or "less". The significance level is 1 − level. Raises InputError if the
    standard error is zero.
    """
    symbol, error = estimate.symbols()
    hypothesised = numeral(rounding.as_typed(value))
    is_two_sided = alternative == "two-sided"
    critical = critical_t(estimate.df, level if is_two_sided else 2 * level - 1)
    statistic = Quantity(sym("t"), (symbol - hypothesised if value else symbol) / error, "t")
    sheet = estimate.sheet.extended({"test_t": statistic})
    prompt: list[Inline] = [
        f"{estimate.premise}, test at the {percent(1 - level)} level whether {estimate.words} is ",
        *(hypothesised, ". That is, test ", equal(estimate.parameter, hypothesised), " against "),
        *(node(ALTERNATIVES[alternative], estimate.parameter, hypothesised), ". Give ", sym("t")),
        " and your conclusion.",
    ]
    bound = rounding.shown(-critical if alternative == "less" else critical, 3)
    if estimate.df > LAST_TABULATED_DF:
        prompt += [" The critical value is ", bound, "."]
    conclusion = _t_conclusion(estimate, float(sheet.value("test_t")), critical, alternative, hypothesised)
    sides = "two-sided" if is_two_sided else "one-sided"
    lookup = f"With {degrees_of_freedom(estimate.df)}, the {sides} {percent(1 - level)} critical value is "
    wrong_methods = [
        WrongMethod("Testing against zero", ["test_t"], {"test_t": symbol / error}),
        WrongMethod("Subtracting the wrong way round", ["test_t"], {"test_t": -sheet.value("test_t")}),
    ]
    return NumericalQuestion(
        f"A {sides} test",
        3,
        prompt,
        sheet,
        ["test_t"],
        comments=[Paragraph([lookup, bound, ". ", *conclusion])],
        criteria=["the conclusion"],
        for_method="the formula",
        wrong_methods=wrong_methods if value else [],
    )


def _t_conclusion(estimate: Estimate, t: float, critical: float, alternative: str, value: Term) -> list[Inline]:
    # How far t lies in the direction of the alternative.
    distance = {"two-sided": abs(t), "greater": t, "less": -t}[alternative]
    p = float(special.stdtr(estimate.df, -distance)) * (2 if alternative == "two-sided" else 1)
    is_rejected = distance > critical
    subject: list[Inline] = ["The size of ", sym("t")] if alternative == "two-sided" else ["The statistic"]
    comparison = "below it" if alternative == "less" else "above it"
    claim = {"two-sided": "differs from", "greater": "is greater than", "less": "is less than"}[alternative]
    outcome = f" is {comparison}, so we reject" if is_rejected else f" is not {comparison}, so we do not reject"
    evidence = "evidence" if is_rejected else "too little evidence"
    return [
        *subject,
        f"{outcome} the hypothesis (the p-value is {p_value_in_words(p)}). ",
        *(f"At this level the sample gives {evidence} that {estimate.words} {claim} ", value, "."),
    ]


def confidence_interval(estimate: Estimate, level: float) -> NumericalQuestion:
    """Return the question that asks for a coefficient's t confidence interval, at a `level` such as 0.95.

    Raises InputError if the standard error is zero.
    """
    symbol, error = estimate.symbols()
    quantities = {"own_critical": CRITICAL_VALUE, **interval_ends("own", symbol, CRITICAL_T * error)}
    sheet = estimate.sheet.extended(quantities, looked_up={"own_critical": Fraction(critical_t(estimate.df, level))})
    words: dict[str, Inline] = {
        "premise": estimate.premise,
        "level": percent(level),
        "what": estimate.words,
        "parameter": estimate.parameter,
        "df": degrees_of_freedom(estimate.df),
    }
    prompt = "{premise}, find a {level} confidence interval for {parameter}, {what}."
    if estimate.df > LAST_TABULATED_DF:
        prompt += " The critical value is {own_critical}."
    holds_zero = sheet.value("own_low") <= 0 <= sheet.value("own_high")
    meaning = "With {level} confidence, {what} lies between {own_low} and {own_high}. The interval "
    meaning += "includes zero." if holds_zero else "does not include zero."
    lookup = "With {df}, Student's critical value {$own_critical} is {own_critical}."
    ends = ["own_low", "own_high"]
    normal = {"own_critical": Fraction(critical_t(NORMAL_DF, level))}
    return NumericalQuestion(
        "A confidence interval",
        2,
        sheet.filled(prompt, words),
        sheet,
        ends,
        opening=[Paragraph(sheet.filled(lookup, words))],
        comments=[Paragraph(sheet.filled(meaning, words))],
        wrong_methods=[WrongMethod("Using the normal critical value", ends, normal)],
        room=5,
    )


def critical_f(df_top: int, df_bottom: int, level: float) -> Term:
    """Return the critical value of an F test of significance level 1 − level, rounded for printing."""
    return rounding.shown(float(special.fdtri(df_top, df_bottom, level)), 3)


def f_conclusion(f: float, df_top: int, df_bottom: int, level: float, finding: str) -> Paragraph:
    """Return the paragraph that ends an F test: the critical value, the p-value, and whether to reject.

    The significance level is 1 − level. `finding` says in words what a rejection gives evidence of.
    """
    p = float(special.fdtrc(df_top, df_bottom, f))
    is_rejected = p < 1 - level
    outcome = "above it, so we reject" if is_rejected else "not above it, so we do not reject"
    evidence = "evidence" if is_rejected else "too little evidence"
    return Paragraph(
        [
            f"With {df_top} and {df_bottom} degrees of freedom, the {percent(1 - level)} critical value is ",
            critical_f(df_top, df_bottom, level),
            f". The statistic is {outcome} the hypothesis (the p-value is {p_value_in_words(p)}). ",
            f"At this level the sample gives {evidence} that {finding}.",
        ]
    )
