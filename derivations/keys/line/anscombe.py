"""The question on Anscombe's four sets of data, which have the same fit and look nothing alike."""

import numeric
from derivations.document import Block, Figure, Inline, Paragraph, Table, Text, numeral
from derivations.drawing import BLUE, Drawing, Mark
from derivations.keys.calculation.answers import marked_text
from derivations.keys.marks import QuestionDraft
from derivations.keys.plot import Plot
from derivations.terms import models
from derivations.terms.notation import Notation
from derivations.terms.term import sym

# F. J. Anscombe, "Graphs in Statistical Analysis", The American Statistician 27 (1973).
_X = "10 8 13 9 11 14 6 4 12 7 5"
ANSCOMBE = {
    "I": (_X, "8.04 6.95 7.58 8.81 8.33 9.96 7.24 4.26 10.84 4.82 5.68"),
    "II": (_X, "9.14 8.14 8.74 8.77 9.26 8.1 6.13 3.1 9.13 7.26 4.74"),
    "III": (_X, "7.46 6.77 12.74 7.11 7.81 8.84 6.08 5.39 8.15 6.42 5.73"),
    "IV": ("8 8 8 8 8 8 8 19 8 8 8", "6.58 5.76 7.71 8.84 8.47 7.04 5.25 12.5 5.56 7.91 6.89"),
}


def anscombe_question(number: int, notation: Notation) -> QuestionDraft:
    """Return the question that asks students to fit and plot Anscombe's four data sets, with its solution."""
    lesson = (
        "The four fits agree to two decimals, but only in set I is the line a fair summary. Set II is a curve. In "
        "set III one outlier pulls the line away from the other points. In set IV one point alone fixes the slope."
    )
    solution = [Paragraph(lesson), *_fits_and_plots(notation)]
    criteria = ["the four fits", "the four plots", "choosing set I", "what is wrong in the others"]
    return QuestionDraft(
        "Anscombe's four sets",
        4,
        "Fit a line to each of the four sets above, and plot each with its line. For which is the line a fair summary?",
        solution,
        marked_text(number, "answer", solution, criteria),
        setup=[_data_table(notation)],
        room=14,
    )


def _data_table(notation: Notation) -> Table:
    x, y = notation.term(models.x), notation.term(models.y)
    # The first three sets share their values of x.
    x_headings = {"I": "I–III", "IV": "IV"}
    rows: list[list[Text]] = []
    for name, (xs, ys) in ANSCOMBE.items():
        if name in x_headings:
            rows.append([[x_headings[name], ": ", x], *map(numeral, xs.split())])
        rows.append([[name, ": ", y], *[numeral(f"{float(each):.2f}") for each in ys.split()]])
    return Table([models.i, *[str(row) for row in range(1, 12)]], rows, align="l")


def _fits_and_plots(notation: Notation) -> list[Block]:
    marks: list[Mark] = []
    rows: list[list[Inline]] = []
    axis_names = [notation.term(models.x), notation.term(models.y)]
    corners = [(0, 140), (200, 140), (0, 0), (200, 0)]
    for corner, (name, (xs, ys)) in zip(corners, ANSCOMBE.items(), strict=True):
        fit = numeric.fit(xs.split(), ys.split())
        plot = Plot(corner, (200, 140), [0, 5, 10, 15, 20], [2, 6, 10, 14], axis_names)
        plot.line([(x, fit.intercept + fit.slope * x) for x in (1, 20)], 1.1, BLUE)
        plot.dots(zip(map(float, xs.split()), map(float, ys.split()), strict=True))
        plot.label((0, 14), f"Set {name}", (8, -5))
        marks += plot.marks
        figures = (*fit.solution.centres, fit.intercept, fit.slope, fit.slope_se, fit.r2)
        rows.append([name, *[numeral(f"{float(figure):.3f}") for figure in figures]])
    heads = [notation.term(each) for each in (models.x_bar, models.y_bar, models.intercept, models.slope)]
    return [
        Table(["Set", *heads, "Slope's std. err.", sym("R") ** 2], rows, align="l"),
        Figure(Drawing(400, 280, marks), "Four sets of data with almost the same fit (Anscombe, 1973)."),
    ]
