"""What a sheet says of a regression: its equation, and its output or its sums."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction

from derivations.document import Block, Inline, Paragraph, Table, Text, numeral
from derivations.keys import rounding
from derivations.keys.line.exercise import LISTED_ROWS
from derivations.keys.line.tables import as_maths, rows_table
from derivations.keys.phrases import separated
from derivations.keys.regression.worked_regression import ORIGIN_SUMS, WorkedRegression
from derivations.terms import models
from numeric.fitting import table as fit_table

# The names by which figures of the output are left out or replaced, in the order in which `fit` prints them.
COEFFICIENT_COLUMNS = ("estimate", "se", "t", "p", "low", "high")
_SOURCES, _SOURCE_COLUMNS = ("model", "residual", "total"), ("ss", "df", "ms")
_OVERALL = ("n", "f", "f_p", "r2", "adj_r2", "rmse")
# The output has this many more digits than a student must keep, so the tolerances cover its rounding.
_SPARE_DIGITS = 2
_LONGEST_FIGURE = 12  # characters


def model_statement(regression: WorkedRegression) -> Paragraph:
    """Return the paragraph that states the regression's equation, with notes on dummies and on robust errors."""
    model, symbols = regression.model, regression.symbols
    terms: list[list[Inline]] = [
        [symbols.parameter(place)] if place is None else [symbols.parameter(place), f" {regression.name(place)}"]
        for place in regression.places
    ]
    terms.append([symbols.without_index(models.error)])
    words: list[Inline] = [f"The model is {model.response.name} = ", *separated(terms, " + "), "."]
    factors = [factor for variable in model.regressors for factor in variable.factors]
    for column, (base, *_) in model.levels.items():
        levels = [factor.level for factor in factors if factor.column == column and factor.level]
        words.append(f" The regressor {column}[{levels[0]}] is 1 where {column} is {levels[0]}, and 0 elsewhere")
        words.append("." if base in levels else f"; {base} is the base.")
    if any(len(variable.factors) > 1 for variable in model.regressors):
        words.append(" A colon stands for a product.")
    if not model.intercept:
        words.append(" There is no intercept, so sums of squares are taken about zero.")
    if regression.fit.robust:
        words.append(" The standard errors are robust to heteroskedasticity (HC1).")
    return Paragraph(words)


def output_tables(
    regression: WorkedRegression, hidden: Collection[str] = (), replaced: Mapping[str, Text] | None = None
) -> list[Block]:
    """Return a regression's output as three tables: the coefficients, the analysis of variance, and the overall fit.

    `hidden` names what to leave out: columns such as "t" and "p", rows of the analysis of variance such as "model", and
    overall figures such as "r2". `replaced` has text to show in place of single cells, by names such as "se 2" (the
    standard error in row 2, from 0), "residual ms" and "r2".
    """
    fit, replaced = regression.fit, {**_aligned_figures(regression), **(replaced or {})}
    header, *rows = fit_table.coefficients(fit)
    labels: list[Text] = [
        [regression.symbols.estimate(place), " ", regression.name(place)] for place in regression.places
    ]
    cell_names = [[f"{column} {row}" for column in COEFFICIENT_COLUMNS] for row in range(len(rows))]
    header[4] = "p-value"
    coefficients = _table(header, labels, _cells(rows, cell_names, replaced), COEFFICIENT_COLUMNS, hidden)

    header, *rows = fit_table.analysis_of_variance(fit)
    cells = _cells(rows, [[f"{source} {column}" for column in _SOURCE_COLUMNS] for source in _SOURCES], replaced)
    kept = [position for position, source in enumerate(_SOURCES) if source not in hidden]
    labels = [rows[position][0] for position in kept]
    variance = _table(header, labels, [cells[position] for position in kept], _SOURCE_COLUMNS, hidden)

    figures = [(name, *pair) for name, pair in zip(_OVERALL, fit_table.overall(fit), strict=True) if name not in hidden]
    headings = [replaced.get(f"{name} heading", heading) for name, heading, _ in figures]
    overall = Table(headings, [[replaced.get(name, as_maths(figure)) for name, _, figure in figures]])
    return [coefficients, variance, overall]


def _aligned_figures(regression: WorkedRegression) -> dict[str, Text]:
    """The cells of estimates, errors and limits with one number of decimals, and those of sums of squares with one.

    A coefficient so small that it needs many decimals has them in its own row only.
    """
    fit, digits = regression.fit, regression.sheet.decimals + _SPARE_DIGITS
    inputs = [figure for each in fit.coefficients for figure in (each.estimate, each.se)]
    common = min(_places(inputs, digits), digits + 1)
    coefficients: dict[str, tuple[float, int]] = {}
    for row, each in enumerate(fit.coefficients):
        places = max(common, _places((each.estimate, each.se), digits - 1))
        figures = {"estimate": each.estimate, "se": each.se, "low": each.ci_low, "high": each.ci_high}
        coefficients |= {f"{column} {row}": (figure, places) for column, figure in figures.items()}
    squares: dict[str, float] = {}
    sums, dfs = (fit.ss_model, fit.ss_residual, fit.ss_total), (fit.df_model, fit.df_residual)
    for source, ss, df in zip(_SOURCES, sums, (*dfs, sum(dfs)), strict=True):
        squares |= {f"{source} ss": ss, f"{source} ms": ss / df}
    places = _places(squares.values(), digits)
    return _written(coefficients) | _written({name: (figure, places) for name, figure in squares.items()})


def _places(figures: Iterable[float], digits: int) -> int:
    """The decimals that give each of the figures so many digits."""
    return max((rounding.places_for(Fraction(each), digits) for each in figures if math.isfinite(each)), default=0)


def _written(figures: Mapping[str, tuple[float, int]]) -> dict[str, Text]:
    """Each figure with the decimals that are paired with it, or none of them if some would be long."""
    if not all(math.isfinite(figure) for figure, _ in figures.values()):
        return {}
    written = {name: rounding.digits(Fraction(figure), places) for name, (figure, places) in figures.items()}
    if max(map(len, written.values())) > _LONGEST_FIGURE:
        return {}
    return {name: numeral(text) for name, text in written.items()}


def _cells(
    rows: Sequence[Sequence[str]], names: Sequence[Sequence[str]], replaced: Mapping[str, Text]
) -> list[list[Text]]:
    """The figures of each row, without its label."""
    return [
        [replaced.get(name, as_maths(figure)) for name, figure in zip(own, row[1:], strict=True)]
        for own, row in zip(names, rows, strict=True)
    ]


def _table(
    header: Sequence[str],
    labels: Sequence[Text],
    cells: Sequence[Sequence[Text]],
    columns: Sequence[str],
    hidden: Collection[str],
) -> Table:
    kept = [position for position, column in enumerate(columns) if column not in hidden]
    rows = [[label, *[row[position] for position in kept]] for label, row in zip(labels, cells, strict=True)]
    return Table([header[0], *[header[position + 1] for position in kept]], rows, align="l")


def line_data(regression: WorkedRegression) -> list[Block]:
    """Return the data of a one-regressor fit for the sheet: a table of its rows or, if many, n, Σx², Σxy and Σy²."""
    fit, model, written = regression.fit, regression.model, regression.symbols.written
    heads: list[Text] = [
        [regression.words.name(variable.name), " (", written(symbol), ")"]
        for variable, symbol in [(model.regressors[0], models.x), (model.response, models.y)]
    ]
    if fit.n <= LISTED_ROWS:
        return [rows_table(heads, fit.columns)]
    names: list[Inline] = ["With ", written(models.x), f" for {model.regressors[0].name} and ", written(models.y)]
    sums = separated([[regression.sheet.statement(name)] for name in ("n", *ORIGIN_SUMS)], ", ", " and ")
    return [Paragraph([*names, f" for {model.response.name}, the data gives ", *sums, "."])]


def origin_working_table(regression: WorkedRegression) -> list[Block]:
    """Return a list of one table, with x, y, x², xy and y² in each row and the last three's sums.

    It is the key's working for a line through the origin. The list is empty if there are too many rows to list, since
    the question sheet then gives the sums.
    """
    if regression.fit.n > LISTED_ROWS:
        return []
    values: list[tuple[Fraction, ...]] = [
        (x, y, x * x, x * y, y * y) for x, y in zip(*regression.fit.columns, strict=True)
    ]
    rows: list[list[Text]] = [
        [str(number), *[numeral(rounding.as_typed(value)) for value in row]] for number, row in enumerate(values, 1)
    ]
    sums = [numeral(rounding.as_typed(regression.sheet.value(name))) for name in ORIGIN_SUMS]
    heads = map(regression.symbols.written, (models.x, models.y, *ORIGIN_SUMS.values()))
    return [Table([models.i, *heads], rows, [["Sum", "", "", *sums]], align="l")]
