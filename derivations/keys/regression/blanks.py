"""The question that leaves blanks in a regression table, each of which follows from the figures that remain."""

from dataclasses import replace
from fractions import Fraction
from string import ascii_lowercase

from derivations.document import Paragraph, Strong, Text
from derivations.errors import InputError
from derivations.keys import rounding
from derivations.keys.calculation import inference
from derivations.keys.calculation.quantities import Quantity, interval_ends
from derivations.keys.calculation.question import NumericalQuestion
from derivations.keys.problem_set import QuestionSpec
from derivations.keys.regression.output import output_tables
from derivations.keys.regression.symbols import subscripted
from derivations.keys.regression.worked_regression import (
    WorkedRegression,
    as_decimal,
    error_name,
    estimate_name,
    f_from_r_squared,
    printed_worksheet,
)
from derivations.terms.term import sym
from numeric.fitting.inference import critical_t

BLANKS = ("t", "interval", "se", "estimate", "ss", "df", "ms", "f", "r-squared", "adjusted", "root-mse")
# For each blank outside the table of coefficients: its quantity, and its cell in the output.
_OVERALL = {
    "ss": ("ssr", "model ss"),
    "df": ("df", "residual df"),
    "ms": ("mse", "residual ms"),
    "f": ("f", "f"),
    "r-squared": ("r2", "r2"),
    "adjusted": ("adj_r2", "adj_r2"),
    "root-mse": ("rmse", "rmse"),
}
# The cells of the output, in the order in which they are read.
_COLUMN_ORDER = ("estimate", "se", "t", "low", "high")


def blanks_question(regression: WorkedRegression, spec: QuestionSpec) -> NumericalQuestion:
    """Return the question that asks students to fill in blanked-out cells of the regression's output tables.

    The blanks are those in `spec.blanks`, or else all that this model allows. Raises InputError if one cannot be worked
    out.
    """
    if not all(each.se and each.estimate for each in regression.fit.coefficients):
        raise InputError("a table with an estimate or a standard error of zero has blanks that cannot be filled")
    table = _TableWithBlanks(regression)
    possible = [name for name in BLANKS if table.allows(name)]
    if impossible := [name for name in spec.blanks if name not in possible]:
        raise InputError(f"this table cannot have the blank {impossible[0]!r}; choose from {', '.join(possible)}")
    for name in possible:
        if name in spec.blanks or not spec.blanks:
            table.leave_blank(name)
    return table.question()


class _TableWithBlanks:
    """The figures of the output, some of which are given formulas in place of values."""

    def __init__(self, regression: WorkedRegression) -> None:
        self._regression = regression
        fit, symbols, graph = regression.fit, regression.symbols, regression.sheet.graph
        self._printed = dict(graph.known)
        self._quantities = dict(graph.quantities)
        count, variance = fit.df_model, symbols.error_sd**2
        self._quantities |= {
            "mse": replace(graph.quantities["mse"], label="residual MS"),
            "f": Quantity(
                sym("F"), symbols.ssr / (count * variance if count > 1 else variance), "F", f_from_r_squared(fit)
            ),
        }
        # The quantity that belongs in each blank cell, and the cells that are printed with more digits than usual.
        self._blanks: dict[str, str] = {}
        self._reprinted: dict[str, Text] = {}
        # The first three slopes each lose a different figure. With fewer slopes, the intercept takes a turn.
        turns = sorted(regression.places, key=lambda place: place is None)
        self._places = dict(zip(("t", "se", "estimate"), turns, strict=False)) | {"interval": turns[0]}

    def allows(self, blank: str) -> bool:
        """True if the table has enough rows for this blank, and it can be worked out. A robust F cannot."""
        if blank in _OVERALL:
            return blank != "f" or not self._regression.fit.robust
        return blank in self._places

    def leave_blank(self, blank: str) -> None:
        """Take one figure, or both ends of an interval, out of the table."""
        if blank in _OVERALL:
            name, cell = _OVERALL[blank]
            self._blanks[cell] = name
            return
        regression, place = self._regression, self._places[blank]
        row, names = regression.places.index(place), {"estimate": estimate_name(place), "se": error_name(place)}
        estimate, error = (self._quantities[name].symbol for name in names.values())
        t = subscripted(sym("t"), estimate.data.below or 0)
        if blank == "interval":
            self._quantities["critical"] = inference.CRITICAL_VALUE
            self._printed["critical"] = Fraction(critical_t(regression.fit.df_residual, regression.fit.level))
            self._quantities |= interval_ends("end", estimate, inference.CRITICAL_T * error)
            self._blanks |= {f"low {row}": "end_low", f"high {row}": "end_high"}
        elif blank == "t":
            self._quantities["t"] = Quantity(t, estimate / error, f"t of {regression.name(place)}")
            self._blanks[f"t {row}"] = "t"
        else:
            self._quantities[f"t{row}"] = Quantity(t)
            self._printed[f"t{row}"] = value = as_decimal(regression.fit.coefficients[row].t)
            self._reprinted[f"t {row}"] = rounding.shown(value, regression.sheet.places)
            formula = estimate / t if blank == "se" else t * error
            self._quantities[names[blank]] = replace(self._quantities[names[blank]], formula=formula)
            del self._printed[names[blank]]
            self._blanks[f"{blank} {row}"] = names[blank]

    def question(self) -> NumericalQuestion:
        """Return the question that shows the table, with its blanks lettered (a), (b), …, and asks for them."""
        regression, fit = self._regression, self._regression.fit
        sheet = printed_worksheet(self._quantities, self._printed, regression.sheet.decimals)
        rows = [f"{column} {row}" for row in range(len(regression.places)) for column in _COLUMN_ORDER]
        cells = [cell for cell in [*rows, *[cell for _, cell in _OVERALL.values()]] if cell in self._blanks]
        letters = {self._blanks[cell]: f"({letter})" for cell, letter in zip(cells, ascii_lowercase, strict=False)}
        replaced = self._reprinted | {cell: Strong(letters[name]) for cell, name in self._blanks.items()}
        # These would give a blank away.
        if "residual df" in cells:
            replaced["f heading"] = "F"
        if "model ss" in cells and fit.df_model == 1:
            replaced["model ms"] = ""
        prompt = (
            "Fill in the blank (a)." if len(cells) == 1 else f"Fill in the blanks (a) to {list(letters.values())[-1]}."
        )
        opening = []
        if "critical" in self._printed:
            df = inference.degrees_of_freedom(fit.df_residual)
            lookup = sheet.filled("With {df}, Student's critical value {$critical} is {critical}.", {"df": df})
            opening.append(Paragraph(lookup))
            if fit.df_residual > inference.LAST_TABULATED_DF:
                prompt += " The critical value of t is {critical}."
        return NumericalQuestion(
            "Completing a regression table",
            (len(cells) + 1) // 2,
            sheet.filled(prompt, {}),
            sheet,
            list(letters),
            opening=opening,
            wrong_methods=regression.wrong_divisors()[:1],
            setup=output_tables(regression, (), replaced),
            letters=letters,
            room=min(len(cells) + 2, 8),
        )
