"""Named results on the means and variances of the estimates of a line."""

from derivations.steps.chapters.entry import CatalogueEntry, Chapter, equalities
from derivations.steps.chapters.shorthand import INTERCEPT_WEIGHTS, a, at, cov, expectation, h, h_ij, s2, sum_i, var
from derivations.terms.models import (
    Sxx,
    beta_0,
    beta_1,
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
from derivations.terms.operators import Op
from derivations.terms.term import N, equal, node, sym

x_0, y_0, forecast = at(x, 0), at(y, 0), at(fitted, 0)
alpha, rival = sym(r"\alpha"), sym(r"\tilde{\beta}")


MOMENTS_OF_ESTIMATES = Chapter(
    "Means and variances of the estimates",
    "simple",
    (
        equalities("slope-unbiased", "The slope is unbiased", expectation(slope), beta_1),
        equalities(
            "intercept-unbiased", "The intercept is unbiased", expectation(intercept), beta_0, given=INTERCEPT_WEIGHTS
        ),
        equalities(
            "linear-combination",
            "The variance of a linear combination",
            *(var(alpha + sum_i(a * y)), sum_i(a**2 * var(y))),
            avoid=("uncorrelated", "model", "assumed_moment", "different_observations"),
        ),
        equalities("slope-variance", "The variance of the slope", var(slope), s2 / Sxx),
        equalities(
            "intercept-variance",
            "The variance of the intercept",
            var(intercept),
            s2 * (1 / N + x_bar**2 / Sxx),
            given=INTERCEPT_WEIGHTS,
        ),
        equalities(
            "mean-response",
            "The mean response and the slope",
            *(expectation(y_bar), beta_0 + beta_1 * x_bar, var(y_bar), s2 / N, cov(y_bar, slope), 0),
        ),
        equalities("covariance", "The covariance of the estimates", cov(intercept, slope), -(s2 * x_bar / Sxx)),
        equalities(
            "fitted-variance",
            "The variance of a fitted value",
            *(var(fitted), s2 * h, var(forecast), s2 * (1 / N + (x_0 - x_bar) ** 2 / Sxx)),
            about=(
                "Here ",
                x_0,
                " is any fixed value of the regressor, and ",
                forecast,
                " is the height of the fitted line there.",
            ),
        ),
        equalities(
            "prediction-variance",
            "The variance of a prediction error",
            *(cov(y_0, forecast), 0),
            *(var(y_0 - forecast), s2 * (1 + 1 / N + (x_0 - x_bar) ** 2 / Sxx)),
            about=(
                "Here ",
                y_0,
                " is a new observation at ",
                x_0,
                ", outside the sample. Its error is like the others: the assumptions cover it too.",
            ),
            hints=1,
        ),
        equalities(
            "residual-variance",
            "The mean and variance of a residual",
            *(expectation(residual), 0, cov(y, fitted), s2 * h, var(residual), s2 * (1 - h)),
        ),
        equalities(
            "residual-covariance",
            "The covariance of two residuals",
            *(cov(y, at(fitted, j)), s2 * h_ij, cov(fitted, at(fitted, j)), s2 * h_ij),
            *(cov(residual, at(residual, j)), s2 * (node(Op.DELTA, i, j) - h_ij)),
            hints=2,
        ),
        equalities(
            "residual-estimates",
            "The residuals are uncorrelated with the estimates",
            *(cov(y, slope), s2 * k, cov(y, y_bar), s2 / N, cov(residual, slope), 0, cov(residual, y_bar), 0),
            hints=2,
        ),
        CatalogueEntry(
            "gauss-markov",
            "Gauss–Markov: no linear unbiased estimator of the slope has a smaller variance",
            (equal(expectation(rival), beta_1), node(Op.GE, var(rival), var(slope))),
            given=(equal(rival, sum_i(a * y)), equal(sum_i(a), 0), equal(sum_i(a * x), 1)),
            about=(
                "A linear estimator has the mean ",
                beta_0 * sum_i(a) + beta_1 * sum_i(a * x),
                ", so the two conditions are both needed and enough to make it unbiased whatever the coefficients.",
            ),
            closing=(
                "The variances are equal only where each ",
                a,
                " is ",
                k,
                ", the weight that least squares gives.",
            ),
            signed_form=s2 * sum_i((a - k) ** 2),
            hints=1,
        ),
    ),
)
