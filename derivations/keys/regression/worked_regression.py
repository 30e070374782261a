"""A fitted regression with the worksheet of its quantities: given by its output, or through the origin by hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

from derivations.errors import InputError
from derivations.keys import rounding
from derivations.keys.calculation.answers import WrongMethod
from derivations.keys.calculation.inference import Estimate
from derivations.keys.calculation.quantities import Quantity, QuantityGraph, standard_error_symbol
from derivations.keys.calculation.tolerances import RoundingBounds
from derivations.keys.calculation.worksheet import Worksheet
from derivations.keys.interpretation import ColumnWords, Interpreter
from derivations.keys.regression.symbols import RegressionSymbols, upright_symbol
from derivations.terms.models import i, x, y
from derivations.terms.operators import Op
from derivations.terms.term import Term, node, sym, total
from numeric.errors import DataError
from numeric.fitting.formula import Variable, parse_variables
from numeric.fitting.regressors import RegressionModel
from numeric.fitting.result import Fit

# The output has seven significant digits, so a printed figure is off by at most this share.
_PRINTING_ERROR = Fraction(5, 10**7)
# A student keeps enough decimals for rounding to move each of these by no more than this share.
_LOOSEST = {"b0": Fraction(1, 50), "mse": Fraction(1, 20)}
# Above this, an R² with three decimals leaves F off by more than 2%.
_HIGHEST_USABLE_R2 = 0.95
RESIDUAL_DF = upright_symbol("df")
ORIGIN_SUMS = {"sum_xx": x**2, "sum_xy": x * y, "sum_yy": y**2}


def as_decimal(figure: float) -> Fraction:
    """Return the float as an exact fraction, rounded to twelve significant digits to drop floating-point noise."""
    return Fraction(f"{figure:.12g}")


def estimate_name(place: int | None) -> str:
    """Return the worksheet's key for an estimate: "b0" for the first slope, and "b" for None (the intercept)."""
    return "b" if place is None else f"b{place}"


def error_name(place: int | None) -> str:
    """Return the worksheet's key for a standard error: "se0" for the first slope, and "se" for None (the intercept)."""
    return "se" if place is None else f"se{place}"


@dataclass(frozen=True)
class WorkedRegression:
    """A fitted regression with the worksheet, symbols and wording from which questions on it are written.

    A `place` is a slope's position from 0, or None for the intercept.
    """

    fit: Fit
    model: RegressionModel
    symbols: RegressionSymbols
    words: ColumnWords
    sheet: Worksheet
    # True for a line through the origin that students work out from its sums.
    is_by_hand: bool = False

    @cached_property
    def interpreter(self) -> Interpreter:
        """The `Interpreter` that puts the meaning of this fit's coefficients into words."""
        return Interpreter(self.fit, self.model, self.words)

    @property
    def places(self) -> list[int | None]:
        """The positions of all the coefficients in order: None for any intercept, then 0, 1, … for the slopes."""
        return _places(self.fit)

    def name(self, place: int | None) -> str:
        """Return the name, such as "educ", of the slope at this position from 0; for None, that of the intercept."""
        return self.fit.coefficients[self.places.index(place)].name

    def described(self, place: int | None) -> str:
        """Return the phrase "the coefficient of educ" for the slope at this position, or "the intercept" for None."""
        return "the intercept" if place is None else f"the coefficient of {self.name(place)}"

    def estimate(self, place: int | None) -> Estimate:
        """Return one coefficient as an `Estimate`, from which to write a question on its t test or interval.

        `place` is a slope's position from 0, or None for the intercept. The result has the worksheet with the
        coefficient's value and standard error, its symbol, its name in words, and the degrees of freedom.
        """
        parameter, fit = self.symbols.parameter(place), self.fit
        names = estimate_name(place), error_name(place)
        return Estimate(self.sheet, *names, parameter, self.described(place), fit.df_residual, fit.robust)

    def places_named(self, text: str) -> list[int | None]:
        """Return the positions of the coefficients that a text such as "educ" names; a category names all its dummies.

        Slopes count from 0, and the intercept is None. Raises InputError if the text names none.
        """
        found = [place for place in self.places if self.name(place) == text]
        found = found or [place for place in self.places if self.name(place).casefold() == text.strip().casefold()]
        if not found and text.strip().lower() == "intercept" and self.model.intercept:
            return [None]
        found = found or [place for place, each in enumerate(self.model.regressors) if _stands_for(text, each)]
        if not found:
            names = ", ".join(repr(self.name(place)) for place in self.places)
            raise InputError(f"the model has no coefficient {text!r}; its coefficients are {names}")
        return found

    def place_named(self, texts: tuple[str, ...]) -> int | None:
        """Return the position of the one coefficient that the texts name: from 0 for slopes, None for the intercept.

        With no texts it is the first slope. Raises InputError if they name several, or one that the model lacks.
        """
        place, *others = [place for text in texts for place in self.places_named(text)] or [0]
        if others:
            names = ", ".join(repr(self.name(each)) for each in (place, *others))
            raise InputError(f"this question is about one coefficient; choose one of {names}")
        return place

    def wrong_divisors(self) -> list[WrongMethod]:
        """Return the common mistakes of dividing SSE by the wrong degrees of freedom, such as n, to estimate σ²."""
        count, n = len(self.places), self.fit.n
        spoiled = ("mse", "rmse", "se0") if self.is_by_hand else ("mse", "rmse")
        return [
            WrongMethod(
                f"Dividing by {n - lost} in place of {n - count}", spoiled, {"mse": self.symbols.sse / (n - lost)}
            )
            for lost in dict.fromkeys((0, count - 1, 2))
            if lost != count and lost < n
        ]


def _stands_for(text: str, regressor: Variable) -> bool:
    """True if a formula is this regressor, or is the category of which the regressor has one level."""
    try:
        factors = parse_variables(text)[-1].factors
    except DataError:
        return False
    wanted = {each.name.casefold() for each in factors}
    by_level = {each.name.casefold() for each in regressor.factors}
    by_category = {(f"C({each.column})" if each.level else each.name).casefold() for each in regressor.factors}
    by_column = {(each.column if each.level else each.name).casefold() for each in regressor.factors}
    return wanted in (by_level, by_category, by_column)


def _places(fit: Fit) -> list[int | None]:
    slopes = range(fit.df_model)
    return [None, *slopes] if fit.design.intercept else list(slopes)


def overall_quantities(fit: Fit, symbols: RegressionSymbols) -> dict[str, Quantity]:
    """Return, by name, the symbols and formulas of a fit's n, df, sums of squares, R², adjusted R², MSE and RMSE."""
    n, sse, ssr, sst = symbols.n, symbols.sse, symbols.ssr, symbols.sst
    residual_df, total_df = RESIDUAL_DF, n - 1 if fit.design.intercept else n
    r2, variance = sym("R") ** 2, symbols.error_sd**2
    adjusted, by_sums = 1 - (1 - r2) * (total_df / residual_df), 1 - (sse / residual_df) / (sst / total_df)
    return {
        "n": Quantity(n),
        "df": Quantity(residual_df, n - len(fit.coefficients), "residual df", is_count=True),
        "sst": Quantity(sst, label="total SS"),
        "sse": Quantity(sse, label="residual SS"),
        "ssr": Quantity(ssr, sst - sse, "regression SS"),
        "r2": Quantity(r2, 1 - sse / sst, "R-squared", (ssr / sst,)),
        "adj_r2": Quantity(sym(r"\bar{R}") ** 2, adjusted, "adjusted R-squared", (by_sums,)),
        "mse": Quantity(variance, sse / residual_df, "error variance"),
        "rmse": Quantity(symbols.error_sd, node(Op.SQRT, variance), "root MSE"),
    }


def f_from_r_squared(fit: Fit) -> tuple[Term, ...]:
    """Return a tuple of the one formula for the overall F statistic in terms of R²: (R²/k) / ((1 − R²)/df).

    The tuple is empty if R² is so near 1 that, once rounded, it gives F too roughly.
    """
    r2 = sym("R") ** 2
    return ((r2 / fit.df_model) / ((1 - r2) / RESIDUAL_DF),) if fit.r2 <= _HIGHEST_USABLE_R2 else ()


def printed_worksheet(
    quantities: Mapping[str, Quantity],
    printed: Mapping[str, Fraction],
    decimals: int,
) -> Worksheet:
    """Return a worksheet for these quantities, in which a student reads the `printed` values from regression output.

    Its tolerances allow for that output's rounding, and for a student who keeps `decimals`.
    """
    graph = QuantityGraph(quantities, printed)
    return Worksheet(RoundingBounds(graph, ("n",), ("ssr",), _printing_error), printed.keys(), decimals, decimals)


def _printing_error(graph: QuantityGraph, name: str, _decimals: int) -> Fraction:
    return abs(graph.known.get(name, Fraction(0))) * _PRINTING_ERROR


def regression_from_output(
    fit: Fit, model: RegressionModel, symbols: RegressionSymbols, words: ColumnWords, decimals: int
) -> WorkedRegression:
    """Return the fit with a worksheet for questions that students answer from its printed output.

    The estimates, standard errors and sums of squares are given, and the rest follows from them.
    """
    quantities: dict[str, Quantity] = {}
    printed = {"n": Fraction(fit.n), "sse": as_decimal(fit.ss_residual), "sst": as_decimal(fit.ss_total)}
    for place, coefficient in zip(_places(fit), fit.coefficients, strict=True):
        symbol, name = symbols.estimate(place), "intercept" if place is None else coefficient.name
        quantities[estimate_name(place)] = Quantity(
            symbol, label="intercept" if place is None else f"coefficient of {name}"
        )
        quantities[error_name(place)] = Quantity(standard_error_symbol(symbol), label=f"SE of {name}")
        printed[estimate_name(place)] = as_decimal(coefficient.estimate)
        printed[error_name(place)] = as_decimal(coefficient.se)
    sheet = printed_worksheet(quantities | overall_quantities(fit, symbols), printed, decimals)
    return WorkedRegression(fit, model, symbols, words, sheet)


def origin_quantities(fit: Fit, symbols: RegressionSymbols) -> dict[str, Quantity]:
    """Return, by name, the symbols and formulas for working out a line through the origin from Σx², Σxy and Σy²."""
    sums: dict[str, Term] = {name: symbols.written(total(body, i)) for name, body in ORIGIN_SUMS.items()}
    sum_xx, sum_xy, sum_yy = sums.values()
    slope, error = symbols.estimate(0), node(Op.SQRT, symbols.error_sd**2 / sum_xx)
    return {
        **{name: Quantity(symbol) for name, symbol in sums.items()},
        "b0": Quantity(slope, sum_xy / sum_xx, "slope"),
        **overall_quantities(fit, symbols),
        "sst": Quantity(symbols.sst, sum_yy, "total SS"),
        "sse": Quantity(symbols.sse, sum_yy - sum_xy**2 / sum_xx, "residual SS", (sum_yy - slope * sum_xy,)),
        "mse": Quantity(symbols.error_sd**2, symbols.sse / (symbols.n - 1), "error variance"),
        "se0": Quantity(standard_error_symbol(slope), error, "slope's SE"),
    }


def regression_through_origin(
    fit: Fit, model: RegressionModel, symbols: RegressionSymbols, words: ColumnWords, decimals: int, only_slope: bool
) -> WorkedRegression:
    """Return the fit with a worksheet, for students to work a line through the origin by hand from Σx², Σxy and Σy².

    `fit` must be exact, with one regressor and no intercept. Students keep `decimals`, or more if the data needs them.
    With `only_slope`, no question needs the error variance, so it has no say in that.
    """
    scatter = fit.solution.scatter
    known = {"n": Fraction(fit.n), "sum_xx": scatter(0, 0), "sum_xy": scatter(0, 1), "sum_yy": scatter(1, 1)}
    graph = QuantityGraph(origin_quantities(fit, symbols), known)
    bounds = RoundingBounds(graph, ("n",), ("sse", "mse"), partial(_products_error, fit))
    loosest = {"b0": _LOOSEST["b0"]} if only_slope else _LOOSEST
    sheet = Worksheet(bounds, known.keys(), bounds.fewest_decimals(decimals, loosest), decimals)
    return WorkedRegression(fit, model, symbols, words, sheet, is_by_hand=True)


def _products_error(fit: Fit, _graph: QuantityGraph, name: str, decimals: int) -> Fraction:
    """How far a sum of products can be off when each product is rounded."""
    if name not in ORIGIN_SUMS:
        return Fraction(0)
    first, second = (fit.columns["xy".index(letter)] for letter in name[-2:])
    return sum((rounding.rounding_error(a * b, decimals) for a, b in zip(first, second, strict=True)), Fraction(0))
