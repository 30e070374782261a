"""The tables of an exercise: its data, the working, and the regression output."""

from collections.abc import Sequence
from fractions import Fraction

from derivations.document import Block, Paragraph, Table, Text, numeral
from derivations.keys import rounding
from derivations.keys.line.exercise import LineExercise
from derivations.terms.models import fitted, i, k, residual, x, x_bar, y, y_bar
from derivations.terms.term import Term
from numeric.fitting import table as fit_table
from numeric.fitting.result import Fit

# Of long data, this many rows are shown.
_FIRST_ROWS = 8
# Up to this many rows may be set across the page.
_MOST_ACROSS = 12
_dx, _dy = x - x_bar, y - y_bar
DEVIATIONS = (x, y, _dx, _dy, _dx**2, _dx * _dy, _dy**2)
RESIDUALS = (k, k * y, fitted, residual, residual**2)


def rows_shown(exercise: LineExercise) -> int:
    """Return how many rows of the data a table lists: all of them, or only the first 8 if the data is long."""
    return _FIRST_ROWS if exercise.is_long else exercise.fit.n


def _places(values: Sequence[Fraction], decimals: int, typed: bool) -> int:
    """One number of decimals for a whole column: all that it has if they are few, or if it is data."""
    places = rounding.places_for(max(map(abs, values)), decimals)
    whole = [rounding.exact_places(value, 400 if typed else places + 2) for value in values]
    return places if None in whole else max(each or 0 for each in whole)


def data_table(exercise: LineExercise) -> Table:
    """Return the table of the data, or of its first rows if it is long."""
    heads = [exercise.name_and_symbol(x), exercise.name_and_symbol(y)]
    return rows_table(heads, [column[: rows_shown(exercise)] for column in exercise.fit.columns])


def rows_table(heads: Sequence[Text], columns: Sequence[Sequence[Fraction]]) -> Table:
    """Return a table of data with numbered observations, given each variable's heading and its column of values.

    If there are at most 12 observations and they fit across the page, each variable is a row of the table. Otherwise
    each observation is a row.
    """
    count = len(columns[0])
    texts = [[rounding.as_typed(value) for value in column] for column in columns]
    numbers = [str(row) for row in range(1, count + 1)]
    rows: list[list[Text]] = [[head, *map(numeral, column)] for head, column in zip(heads, texts, strict=True)]
    if count <= _MOST_ACROSS and sum(max(map(len, pair)) + 2 for pair in zip(*texts, strict=True)) <= 70:
        return Table([i, *numbers], rows, align="l")
    return Table([i, *heads], [[number, *map(numeral, pair)] for number, *pair in zip(numbers, *texts, strict=True)])


def working_table(exercise: LineExercise, bodies: Sequence[Term], decimals: int) -> Table:
    """Return a table for hand calculation: a row for each observation, a column for each term in `bodies`, and sums.

    The terms are such as xᵢ², and their values are rounded to about `decimals` places. Of long data only the first rows
    are listed. So that each column adds up to its printed sum, an extra row holds the total of the rows left out, or
    else any discrepancy from rounding.
    """
    count, columns, rests, sums = rows_shown(exercise), [], [], []
    for body in bodies:
        values, whole = exercise.column(body)[:count], exercise.total(body)
        places = _places([*values, whole] if body in (x, y) else values, decimals, body in (x, y))
        if not rounding.ends_within(whole, places) or exercise.is_long:
            places = max(places, _places([whole], decimals, False))
        rest = rounding.rounded(whole, places) - sum(rounding.rounded(value, places) for value in values)
        columns.append([numeral(rounding.digits(value, places)) for value in values])
        rests.append(numeral(rounding.digits(rest, places)) if rest or exercise.is_long else "")
        sums.append(numeral(rounding.digits(whole, places)))
    rows: list[list[Text]] = [[str(row), *cells] for row, cells in enumerate(zip(*columns, strict=True), 1)]
    if any(rests):
        rows.append([f"{count + 1}–{exercise.fit.n}" if exercise.is_long else "rounding", *rests])
    return Table([i, *map(exercise.written, bodies)], rows, [["Sum", *sums]], align="l")


def as_maths(cell: str) -> Text:
    """Return a cell of a regression table as maths if it is a number, or else as it is."""
    try:
        return numeral(cell)
    except ValueError:
        return cell


def _table_of(rows: Sequence[Sequence[str]]) -> Table:
    return Table(rows[0], [[name, *map(as_maths, cells)] for name, *cells in rows[1:]], align="l")


def regression_output(fit: Fit, x_name: str, y_name: str) -> list[Block]:
    """Return the tables that a regression program prints for a line."""
    header, constant, line = fit_table.coefficients(fit)
    names, figures = zip(*fit_table.overall(fit), strict=True)
    return [
        _table_of([[y_name, *header[1:]], constant, [x_name, *line[1:]]]),
        _table_of(fit_table.analysis_of_variance(fit)),
        Table(names, [list(map(as_maths, figures))]),
        *map(Paragraph, fit_table.remarks(fit)),
    ]
