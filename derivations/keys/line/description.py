"""What a sheet and its key say about a line's data, before the questions."""

from collections.abc import Collection, Iterator, Sequence

from derivations.document import Block, Heading, Inline, Items, Paragraph, inlines
from derivations.keys.line import tables
from derivations.keys.line.worked_line import WorkedLine
from derivations.keys.phrases import separated
from derivations.terms import models
from derivations.terms.notation import Notation
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal

# What the sheet gives in place of rows that are too many to add up.
SUMMARY = ("n", "mean_x", "mean_y", "sxx", "sxy", "syy")
_DEVIATIONS = (models.x - models.x_bar, models.y - models.y_bar)
_FIT_COLUMNS = (models.k, models.fitted, models.residual)
_MEANINGS = {
    "sd_x": "the standard deviation of {x}",
    "sd_y": "the standard deviation of {y}",
    "var_x": "the variance of {x}",
    "var_y": "the variance of {y}",
    "cov": "their covariance",
    "r": "their correlation",
    "sse": "the residual sum of squares",
    "n0": "the number of observations where {x} is 0",
    "n1": "the number where {x} is 1",
    "mean0": "the mean of {y} where {x} is 0",
    "mean1": "the mean of {y} where {x} is 1",
}


def data_description(line: WorkedLine, file_name: str) -> Iterator[Block]:
    """Yield the blocks that present a simple regression's data: its variables, then its rows or summary statistics.

    `file_name` is the file that has all the rows, which is mentioned if only the first few are shown.
    """
    exercise = line.exercise
    words: list[Inline] = ["The response is ", *inlines(exercise.name_and_symbol(models.y))]
    words += [" and the regressor is ", *inlines(exercise.name_and_symbol(models.x)), "."]
    if not exercise.has_rows:
        yield Paragraph([*words, " A sample gives:"])
        yield _statistics(line, exercise.statistics)
        return
    dropped = exercise.fit.dropped
    missing = f", after leaving out {dropped} with missing values" if dropped else ""
    shortened = f" The first few are shown; all are in {file_name}." if file_name and exercise.is_long else ""
    yield Paragraph([*words, f" There are {exercise.fit.n} observations{missing}.{shortened}"])
    yield tables.data_table(exercise)
    if exercise.is_long:
        sums: list[list[Inline]] = [[line.sheet.statement(name)] for name in SUMMARY]
        yield Paragraph(["All of them together give ", *separated(sums, ", ", " and "), "."])


def _statistics(line: WorkedLine, names: Collection[str]) -> Items:
    meanings = {name: line.filled(f", {_MEANINGS[name]}") for name in names if name in _MEANINGS}
    return Items([[line.sheet.statement(name), *meanings.get(name, [])] for name in names])


def working_tables(line: WorkedLine) -> Iterator[Block]:
    """Yield the key's section "The working table": a heading, a table of deviations and a table of residuals.

    The first table has x, y, their deviations from the means, and those deviations' squares and products. The second
    has the slope's weights, the fitted values and the residuals. A sentence before each defines the course's symbols in
    it, if it has any. With only summary statistics, at most the sentence on deviations is yielded.
    """
    exercise = line.exercise
    if exercise.has_rows:
        yield Heading("The working table")
    if words := _definitions(exercise.notation, _DEVIATIONS):
        yield Paragraph(words)
    if exercise.has_rows:
        yield tables.working_table(exercise, tables.DEVIATIONS, line.sheet.places)
        yield Paragraph(_definitions(exercise.notation, _FIT_COLUMNS))
        yield tables.working_table(exercise, tables.RESIDUALS, line.sheet.places)


def definitions_of_symbols(notation: Notation, used: Collection[Term]) -> list[Inline]:
    """Return a sentence "Here …" that defines the symbols for deviations, weights, fitted values and residuals.

    Only those among the terms `used` are defined. The list is empty if there are none.
    """
    columns = [term for term in (*_DEVIATIONS, *_FIT_COLUMNS) if notation.written(notation.term(term)) in used]
    return _definitions(notation, columns)


def _definitions(notation: Notation, terms: Sequence[Term]) -> list[Inline]:
    """A sentence that defines those of the terms for which the course has a symbol."""
    equations: list[list[Inline]] = []
    for head in (notation.written(notation.term(term)) for term in terms):
        if head.op == Op.SYM:
            body = notation.setting().definitions[head.data].body
            # Written in the course's notation, a deviation's definition would be its own symbol.
            equations.append([equal(head, body if notation.written(body) is head else notation.written(body))])
    return ["Here ", *separated(equations, ", ", " and "), ". "] if equations else []
