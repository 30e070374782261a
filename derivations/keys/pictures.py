"""The pictures of a fit: the scatter with its line, the residuals, and Anscombe's four sets."""

import math
from collections.abc import Sequence

import numeric
from derivations.document import Block, Figure, Inline, Table, numeral
from derivations.drawing import BLACK, BLUE, GREY, RED, Colour, Drawing, Mark
from derivations.keys.exercise import Exercise
from derivations.keys.plot import Plot, Point, ticks
from derivations.terms import models
from derivations.terms.notation import Notation
from derivations.terms.operators import Op
from derivations.terms.printing import to_latex
from derivations.terms.term import Term, node, sym

_MOST_DOTS = 1000
# F. J. Anscombe, "Graphs in Statistical Analysis", The American Statistician 27 (1973).
_X = "10 8 13 9 11 14 6 4 12 7 5"
ANSCOMBE = {
    "I": (_X, "8.04 6.95 7.58 8.81 8.33 9.96 7.24 4.26 10.84 4.82 5.68"),
    "II": (_X, "9.14 8.14 8.74 8.77 9.26 8.1 6.13 3.1 9.13 7.26 4.74"),
    "III": (_X, "7.46 6.77 12.74 7.11 7.81 8.84 6.08 5.39 8.15 6.42 5.73"),
    "IV": ("8 8 8 8 8 8 8 19 8 8 8", "6.58 5.76 7.71 8.84 8.47 7.04 5.25 12.5 5.56 7.91 6.89"),
}


def _rows(exercise: Exercise, *bodies: Term) -> list[list[float]]:
    """Of long data, rows evenly spaced through it."""
    every = math.ceil(exercise.fit.n / _MOST_DOTS)
    return [[float(value) for value in exercise.column(body)[::every]] for body in bodies]


def _thinned(exercise: Exercise) -> str:
    every = math.ceil(exercise.fit.n / _MOST_DOTS)
    return f" One row in every {every} is drawn." if every > 1 else ""


def _dot_style(count: int) -> tuple[float, Colour]:
    """A crowd of dots is faint, so that the labels on it can be read."""
    return (4, BLACK) if count <= 60 else (2, (165, 165, 165))


def scatter(exercise: Exercise) -> Figure:
    xs, ys, heights = _rows(exercise, models.x, models.y, models.fitted)
    fit, written = exercise.fit, exercise.written
    means = (float(fit.solution.centres[0]), float(fit.solution.centres[1]))
    ends = [(x, fit.intercept + fit.slope * x) for x in (min(xs), max(xs))]
    plot = Plot((0, 0), (330, 215), ticks(xs, 7), ticks([*ys, *heights], 6), (exercise.x_name, exercise.y_name))
    plot.dashes((means[0], plot.ys[0]), means)
    plot.dashes((plot.xs[0], means[1]), means)
    plot.dots(zip(xs, ys, strict=True), *_dot_style(len(xs)))
    plot.line(ends, 1.1, BLUE)
    plot.dots([means], 5, BLUE)
    # The residual that is marked is a long one, away from the means if there is one.
    reach = max(xs) - min(xs)
    at = max(
        range(len(xs)),
        key=lambda row: abs(ys[row] - heights[row]) * (1 if abs(xs[row] - means[0]) > reach / 8 else 0.3),
    )
    rising, above = (1 if fit.slope >= 0 else -1), (1 if ys[at] >= heights[at] else -1)
    pair = node(Op.NAMED, 0, data=f"({to_latex(written(models.x_bar))}, {to_latex(written(models.y_bar))})")
    dots, centre = [plot.place(*point) for point in zip(xs, ys, strict=True)], plot.place(*means)

    def clearance(shift: Point) -> float:
        return min(math.dist(dot, (centre[0] + 4 * shift[0], centre[1] + shift[1])) for dot in dots)

    plot.label(means, pair, max([(-4 * rising, 10), (4 * rising, -10)], key=clearance), BLUE)
    words: list[Inline] = ["The data and the fitted line, which passes through ", pair, "."]
    if fit.ss_residual:
        observed, fitted = (xs[at], ys[at]), (xs[at], heights[at])
        plot.line([observed, fitted], 1, RED)
        plot.dots([observed, fitted], 4, RED)
        # The line leaves room beside the residual on this side.
        free = 5 * rising * -above
        gap = abs(plot.place(*observed)[1] - plot.place(*fitted)[1])
        plot.label(observed, written(models.y), (0, 9 * above), RED)
        plot.label(fitted, written(models.fitted), (0, -11 * above), RED)
        plot.label(observed, written(models.residual), (free, -above * gap / 2), RED)
        words += [" One residual ", written(models.residual), " is marked, between the observed ", written(models.y)]
        words += [" and the fitted ", written(models.fitted), "."]
    return Figure(Drawing(330, 215, plot.marks), [*words, _thinned(exercise)])


def residual_plot(exercise: Exercise) -> Figure:
    xs, residuals = _rows(exercise, models.x, models.residual)
    heights = ticks([*residuals, *[-each for each in residuals]], 4)
    plot = Plot((0, 0), (330, 135), ticks(xs, 7), heights, (exercise.x_name, exercise.written(models.residual)))
    plot.line([(plot.xs[0], 0), (plot.xs[-1], 0)], 0.9, BLUE)
    for x, residual in zip(xs, residuals, strict=True) if not exercise.is_long else ():
        plot.line([(x, 0), (x, residual)], 0.5, GREY)
    plot.dots(zip(xs, residuals, strict=True), *_dot_style(len(xs)))
    return Figure(Drawing(330, 135, plot.marks), f"The residuals against {exercise.x_name}.{_thinned(exercise)}")


def anscombe_data(notation: Notation) -> Table:
    x, y = notation.term(models.x), notation.term(models.y)
    rows: list[list[Inline | Sequence[Inline]]] = []
    for name, (xs, ys) in ANSCOMBE.items():
        rows += [[["I–III" if xs == _X else name, ": ", x], *map(numeral, xs.split())]] * (name in ("I", "IV"))
        rows.append([[name, ": ", y], *[numeral(f"{float(each):.2f}") for each in ys.split()]])
    return Table([models.i, *[str(row) for row in range(1, 12)]], rows, align="l")


def anscombe(notation: Notation) -> list[Block]:
    marks: list[Mark] = []
    rows: list[list[Inline]] = []
    for at, (name, (xs, ys)) in enumerate(ANSCOMBE.items()):
        fit = numeric.fit(xs.split(), ys.split())
        corner: Point = (200 * (at % 2), 140 * (1 - at // 2))
        plot = Plot(
            corner,
            (200, 140),
            [0, 5, 10, 15, 20],
            [2, 6, 10, 14],
            [notation.term(each) for each in (models.x, models.y)],
        )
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
