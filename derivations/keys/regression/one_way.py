"""One-way analysis of variance, from each group's size, mean and standard deviation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from derivations.document import Inline, Paragraph, Table, Text, numeral
from derivations.errors import InputError
from derivations.keys.calculation import inference
from derivations.keys.calculation.answers import WrongMethod
from derivations.keys.calculation.quantities import Quantity, QuantityGraph
from derivations.keys.calculation.question import NumericalQuestion
from derivations.keys.calculation.tolerances import RoundingBounds
from derivations.keys.calculation.worksheet import Worksheet
from derivations.keys.regression.symbols import RegressionSymbols, subscripted, upright_symbol
from derivations.keys.regression.worked_regression import as_decimal
from derivations.terms.term import add, sym
from numeric.fitting.result import Fit

MOST_GROUPS = 12
_COLUMNS = {"n": "Size ", "m": "Mean ", "s": "Standard deviation "}
# A student keeps enough decimals for rounding to move F by no more than this share.
_LOOSEST = {"f": Fraction(1, 50)}


@dataclass(frozen=True)
class _Group:
    level: str
    size: int
    mean: Fraction
    sd: Fraction


def _groups(fit: Fit) -> list[_Group]:
    """The groups of a fit on the indicators of one category."""
    ((column, levels),) = fit.model.levels.items()
    if len(levels) > MOST_GROUPS:
        raise InputError(f"{column!r} has {len(levels)} groups; at most {MOST_GROUPS} can be worked by hand")
    *indicators, response = fit.columns
    groups = []
    for level, is_member in zip(levels, [1 - sum(indicators), *indicators], strict=True):
        values = response[is_member == 1]
        if len(values) < 2:
            raise InputError(f"the group {level!r} has only one row, so it has no standard deviation")
        sd = float(np.std(values, ddof=1))
        groups.append(_Group(level, len(values), as_decimal(math.fsum(values) / len(values)), as_decimal(sd)))
    if not any(group.sd for group in groups):
        raise InputError("the response does not vary within any group, so there is no F")
    return groups


def one_way_quantities(count: int, symbols: RegressionSymbols) -> dict[str, Quantity]:
    """Return, by name, the symbols and formulas of a one-way ANOVA of `count` groups, from SSB and SSW to F.

    Group 1 has the inputs n1, mean1 and sd1, and so on.
    """
    n, grand_mean = symbols.n, sym("m")
    groups = [[subscripted(sym(letter), number) for letter in "nms"] for number in range(1, count + 1)]
    quantities = {
        f"{name}{number}": Quantity(symbol)
        for number, group in enumerate(groups, 1)
        for name, symbol in zip(("n", "mean", "sd"), group, strict=True)
    }
    between, within, between_mean, within_mean = map(upright_symbol, ("SSB", "SSW", "MSB", "MSW"))
    shortcut = add(*[size * mean**2 for size, mean, _ in groups]) - n * grand_mean**2
    return quantities | {
        "n": Quantity(n),
        "mean": Quantity(grand_mean, add(*[size * mean for size, mean, _ in groups]) / n),
        "between": Quantity(
            between, add(*[size * (mean - grand_mean) ** 2 for size, mean, _ in groups]), "between SS", (shortcut,)
        ),
        "within": Quantity(within, add(*[(size - 1) * sd**2 for size, _, sd in groups]), "within SS"),
        "between_ms": Quantity(between_mean, between / (count - 1)),
        "within_ms": Quantity(within_mean, within / (n - count)),
        "f": Quantity(sym("F"), between_mean / within_mean, "F"),
    }


def _worksheet(groups: Sequence[_Group], symbols: RegressionSymbols, decimals: int) -> Worksheet:
    """The worksheet, which starts from the means and standard deviations as the sheet prints them."""
    sizes = {f"n{number}": Fraction(group.size) for number, group in enumerate(groups, 1)}
    sizes["n"] = Fraction(sum(group.size for group in groups))
    exact: dict[str, Fraction] = {}
    for number, group in enumerate(groups, 1):
        exact |= {f"mean{number}": group.mean, f"sd{number}": group.sd}
    quantities = one_way_quantities(len(groups), symbols)

    def bounds_from(figures: Mapping[str, Fraction]) -> RoundingBounds:
        def printing_error(_graph: QuantityGraph, name: str, _decimals: int) -> Fraction:
            return abs(figures[name] - exact[name]) if name in exact else Fraction(0)

        return RoundingBounds(QuantityGraph(quantities, {**sizes, **figures}), sizes, ("between",), printing_error)

    bounds = bounds_from(exact)
    sheet = Worksheet(bounds, {*sizes, *exact}, bounds.fewest_decimals(decimals, _LOOSEST), decimals)
    printed = {name: Fraction(sheet.digits(name)) for name in exact}
    return replace(sheet, bounds=bounds_from(printed))


def one_way_anova(fit: Fit, symbols: RegressionSymbols, decimals: int, level: float) -> NumericalQuestion:
    """Return the question that asks for a one-way ANOVA F test, from each group's size, mean and standard deviation.

    `fit` is the regression on the groups' dummies. Students keep at least `decimals`, and test at 1 − level.
    """
    groups = _groups(fit)
    sheet = _worksheet(groups, symbols, decimals)
    (column,), response = fit.model.levels, fit.design.response
    words: dict[str, Inline] = {"y": response, "by": column, "alpha": inference.percent(1 - level)}
    prompt = sheet.filled(
        "Find the sums of squares between the groups ({$between}) and within them ({$within}). Assuming normal errors "
        "with one variance, test at the {alpha} level whether the mean of {y} is the same in every group. "
        "Give {$f} and your conclusion.",
        words,
    )
    if fit.df_residual > inference.LAST_TABULATED_DF:
        prompt += [" The critical value is ", inference.critical_f(fit.df_model, fit.df_residual, level), "."]
    header: list[Text] = [sym("j"), column]
    for letter, name in _COLUMNS.items():
        header.append([name, sym(f"{letter}_{{j}}")])
    rows: list[list[Text]] = [
        [str(number), group.level, *[numeral(sheet.digits(f"{name}{number}")) for name in ("n", "mean", "sd")]]
        for number, group in enumerate(groups, 1)
    ]
    quantities = sheet.graph.quantities
    unweighted = add(*[quantities[f"mean{number}"].symbol for number in range(1, len(groups) + 1)]) / len(groups)
    undivided = quantities["between"].symbol / quantities["within"].symbol
    finding = f"the mean of {response} differs between the groups"
    return NumericalQuestion(
        "One-way analysis of variance",
        4,
        prompt,
        sheet,
        ["between", "within", "f"],
        opening=[Paragraph(sheet.filled("The overall mean {$mean} weights each group by its size.", {}))],
        comments=[
            _anova_table(sheet, fit),
            inference.f_conclusion(float(sheet.value("f")), fit.df_model, fit.df_residual, level, finding),
        ],
        criteria=["the conclusion"],
        wrong_methods=[
            WrongMethod("Not weighting the overall mean", ["between"], {"mean": unweighted}),
            WrongMethod("Not dividing by the degrees of freedom", ["f"], {"f": undivided}),
        ],
        setup=[Paragraph(sheet.filled("This table describes {y} by {by}.", words)), Table(header, rows, align="ll")],
        room=10,
    )


def _anova_table(sheet: Worksheet, fit: Fit) -> Table:
    def row(source: str, name: str, df: int) -> list[Text]:
        return [source, numeral(sheet.digits(name)), str(df), numeral(sheet.digits(f"{name}_ms"))]

    rows = [
        [*row("Between groups", "between", fit.df_model), numeral(sheet.digits("f"))],
        [*row("Within groups", "within", fit.df_residual), ""],
    ]
    return Table(["Source", "SS", "df", "MS", "F"], rows, align="l")
