"""The pictures of a fit: the scatter with its line, and the residuals."""

import math
from collections.abc import Sequence

from derivations.document import Figure, Inline
from derivations.drawing import BLACK, BLUE, GREY, RED, Colour, Drawing
from derivations.keys.line.exercise import LineExercise
from derivations.keys.plot import Plot, Point, ticks
from derivations.terms import models
from derivations.terms.operators import Op
from derivations.terms.printing import to_latex
from derivations.terms.term import Term, node

_MOST_DOTS = 1000


def _rows(exercise: LineExercise, *bodies: Term) -> list[list[float]]:
    """The columns of these terms as floats. Of long data, only evenly spaced rows are kept."""
    every = math.ceil(exercise.fit.n / _MOST_DOTS)
    return [[float(value) for value in exercise.column(body)[::every]] for body in bodies]


def _thinned(exercise: LineExercise) -> str:
    every = math.ceil(exercise.fit.n / _MOST_DOTS)
    return f" One row in every {every} is drawn." if every > 1 else ""


def _dot_style(count: int) -> tuple[float, Colour]:
    """A crowd of dots is faint, so that the labels on it can be read."""
    return (4, BLACK) if count <= 60 else (2, (165, 165, 165))


def scatter_plot(exercise: LineExercise) -> Figure:
    """Return a figure of the data with its fitted line, in which the point of means and one residual are marked."""
    xs, ys, heights = _rows(exercise, models.x, models.y, models.fitted)
    fit, written = exercise.fit, exercise.written
    means = (float(fit.solution.centres[0]), float(fit.solution.centres[1]))
    points = list(zip(xs, ys, strict=True))
    plot = Plot((0, 0), (330, 215), ticks(xs, 7), ticks([*ys, *heights], 6), (exercise.x_name, exercise.y_name))
    plot.dashes((means[0], plot.ys[0]), means)
    plot.dashes((plot.xs[0], means[1]), means)
    plot.dots(points, *_dot_style(len(xs)))
    plot.line([(x, fit.intercept + fit.slope * x) for x in (min(xs), max(xs))], 1.1, BLUE)
    plot.dots([means], 5, BLUE)
    pair = node(Op.NAMED, 0, data=f"({to_latex(written(models.x_bar))}, {to_latex(written(models.y_bar))})")
    plot.label(means, pair, _clearest_side(plot, means, points, _direction(fit.slope)), BLUE)
    caption: list[Inline] = ["The data and the fitted line, which passes through ", pair, "."]
    if fit.ss_residual:
        row = _row_to_mark(points, heights, means[0])
        _mark_residual(plot, exercise, points[row], heights[row])
        caption += [" One residual ", written(models.residual), " is marked, between the observed ", written(models.y)]
        caption += [" and the fitted ", written(models.fitted), "."]
    return Figure(Drawing(330, 215, plot.marks), [*caption, _thinned(exercise)])


def _direction(change: float) -> int:
    return 1 if change >= 0 else -1


def _clearest_side(plot: Plot, point: Point, others: Sequence[Point], rising: int) -> Point:
    """The shift, to one side of the line or the other, that puts a point's label farthest from the other points."""
    across, up = plot.place(*point)

    def clearance(shift: Point) -> float:
        return min(math.dist(plot.place(*other), (across + 4 * shift[0], up + shift[1])) for other in others)

    return max([(-4 * rising, 10), (4 * rising, -10)], key=clearance)


def _row_to_mark(points: Sequence[Point], heights: Sequence[float], mean_x: float) -> int:
    """The row with a long residual, away from the label of the means if there is such a row."""
    width = max(points)[0] - min(points)[0]

    def merit(row: int) -> float:
        x, y = points[row]
        return abs(y - heights[row]) * (1 if abs(x - mean_x) > width / 8 else 0.3)

    return max(range(len(points)), key=merit)


def _mark_residual(plot: Plot, exercise: LineExercise, observed: Point, height: float) -> None:
    fitted, above = (observed[0], height), _direction(observed[1] - height)
    plot.line([observed, fitted], 1, RED)
    plot.dots([observed, fitted], 4, RED)
    # The line leaves room beside the residual on this side.
    free_side = -5 * _direction(exercise.fit.slope) * above
    length = abs(plot.place(*observed)[1] - plot.place(*fitted)[1])
    plot.label(observed, exercise.written(models.y), (0, 9 * above), RED)
    plot.label(fitted, exercise.written(models.fitted), (0, -11 * above), RED)
    plot.label(observed, exercise.written(models.residual), (free_side, -above * length / 2), RED)


def residual_plot(exercise: LineExercise) -> Figure:
    """Return a figure of the residuals against the regressor."""
    xs, residuals = _rows(exercise, models.x, models.residual)
    heights = ticks([*residuals, *[-each for each in residuals]], 4)
    plot = Plot((0, 0), (330, 135), ticks(xs, 7), heights, (exercise.x_name, exercise.written(models.residual)))
    plot.line([(plot.xs[0], 0), (plot.xs[-1], 0)], 0.9, BLUE)
    for x, residual in zip(xs, residuals, strict=True) if not exercise.is_long else ():
        plot.line([(x, 0), (x, residual)], 0.5, GREY)
    plot.dots(zip(xs, residuals, strict=True), *_dot_style(len(xs)))
    return Figure(Drawing(330, 135, plot.marks), f"The residuals against {exercise.x_name}.{_thinned(exercise)}")
