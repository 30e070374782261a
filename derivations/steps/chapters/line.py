"""Named results on the least-squares line, its residuals and its weights."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import INTERCEPT_WEIGHTS, at, d, dx, dy, h, h_ij, m, sum_i
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.terms.models import (
    Sxx,
    Sxy,
    fitted,
    i,
    intercept,
    j,
    k,
    residual,
    slope,
    x,
    x_bar,
    y,
    y_bar,
)
from derivations.terms.term import N, equal, sym, total

b_0, b_1 = sym("b_{0}"), sym("b_{1}")
miss = y - intercept - slope * x


LINE = Chapter(
    "The least-squares line",
    "simple",
    (
        equalities(
            "least-squares",
            "The normal equations and the estimates",
            *(sum_i(miss), 0, sum_i(x * miss), 0, intercept, y_bar - slope * x_bar, slope, Sxy / Sxx),
            objective=OptimisationProblem(sum_i((y - b_0 - b_1 * x) ** 2), (b_0, b_1), (intercept, slope)),
            about=("The least-squares line is ", equal(fitted, intercept + slope * x), "."),
        ),
        equalities("line-through-means", "The line passes through the means", intercept + slope * x_bar, y_bar),
        equalities("fitted-deviation", "The fitted line in deviations", fitted, y_bar + slope * dx),
        equalities("fitted-mean", "The fitted values have the mean of the data", 1 / N * sum_i(fitted), y_bar),
        equalities("fit-and-residual", "An observation is its fitted value and its residual", y, fitted + residual),
        equalities("residual-sum", "The residuals sum to zero", sum_i(residual), 0),
        equalities("residual-regressor", "The residuals are uncorrelated with the regressor", sum_i(residual * x), 0),
        equalities(
            "residual-fitted", "The residuals are uncorrelated with the fitted values", sum_i(residual * fitted), 0
        ),
        equalities("weights-sum", "The slope's weights sum to zero", sum_i(k), 0),
        equalities("weights-regressor", "The slope's weights against the regressor", sum_i(k * x), 1),
        equalities("weights-squares", "The sum of the squared weights", sum_i(k**2), 1 / Sxx),
        equalities("slope-weights", "The slope is linear in the response", slope, sum_i(k * dy), slope, sum_i(k * y)),
        equalities(
            "intercept-weights",
            "The intercept is linear in the response",
            intercept,
            sum_i(d * y),
            given=INTERCEPT_WEIGHTS,
        ),
        equalities(
            "intercept-weight-sums",
            "Sums of the intercept's weights",
            *(sum_i(d), 1, sum_i(d * x), 0, sum_i(d**2), 1 / N + x_bar**2 / Sxx),
            given=INTERCEPT_WEIGHTS,
        ),
        equalities(
            "leverage",
            "Leverages",
            *(fitted, total(h_ij * at(y, j), j), total(h_ij.with_args([i, m]) * h_ij.with_args([j, m]), m), h_ij),
            *(total(h_ij**2, j), h, sum_i(h), 2),
        ),
    ),
)
