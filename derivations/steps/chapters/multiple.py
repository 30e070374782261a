"""Named results on least squares with two regressors."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import cov, dy, expectation, s2, sum_i, var
from derivations.terms.models import (
    SSE,
    SSR,
    SST,
    beta_0,
    beta_1,
    error,
    fitted,
    i,
    intercept,
    slope,
    y,
    y_bar,
)
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, equal, mean, sym

x_1, x_2, r = sym("x_{#1}", i), sym("x_{#2}", i), sym(r"\hat{r}_{#}", i)
beta_2, second_slope = sym(r"\beta_{2}"), sym(r"\hat{\beta}_{2}")
mean_1, mean_2 = mean(x_1, i), mean(x_2, i)
S_11, S_12, S_22, S_1y, S_2y = (sym(f"S_{{{below}}}") for below in ("11", "12", "22", "1y", "2y"))
d_1, d_2 = x_1 - mean_1, x_2 - mean_2
R_1 = sym("R_{1}")
_MODEL = (
    equal(y, beta_0 + beta_1 * x_1 + beta_2 * x_2 + error),
    *(equal(S_11, sum_i(d_1**2)), equal(S_12, sum_i(d_1 * d_2)), equal(S_22, sum_i(d_2**2))),
    *(equal(S_1y, sum_i(d_1 * dy)), equal(S_2y, sum_i(d_2 * dy))),
)
_PARTIAL = (*_MODEL, equal(r, Term(Op.ADD, (d_1, -(S_12 / S_22 * d_2)))))
_SHARE = (*_PARTIAL, equal(R_1**2, S_12**2 / (S_11 * S_22)))

MULTIPLE = Chapter(
    "Multiple regression",
    "simple",
    (
        equalities(
            "multiple-intercept",
            "The fitted plane passes through the means",
            y_bar,
            intercept + slope * mean_1 + second_slope * mean_2,
            intercept,
            y_bar - slope * mean_1 - second_slope * mean_2,
            given=_MODEL,
            hints=1,
        ),
        equalities(
            "multiple-fitted-deviation",
            "The fitted plane in deviations",
            fitted,
            y_bar + slope * d_1 + second_slope * d_2,
            given=_MODEL,
        ),
        equalities(
            "multiple-normal-equations",
            "The normal equations in centred sums",
            S_1y,
            slope * S_11 + second_slope * S_12,
            S_2y,
            slope * S_12 + second_slope * S_22,
            given=_MODEL,
        ),
        equalities(
            "multiple-sum-of-squares",
            "The total sum of squares splits in two, with any regressors",
            SST,
            SSR + SSE,
            given=_MODEL,
            avoid=("sum-of-squares", "unexplained-share"),
        ),
        equalities(
            "multiple-ssr",
            "The regression sum of squares with two regressors",
            SSR,
            slope * S_1y + second_slope * S_2y,
            given=_MODEL,
        ),
        equalities(
            "short-and-long",
            "Leaving a regressor out of the fit",
            S_1y / S_11,
            slope + second_slope * (S_12 / S_11),
            given=_MODEL,
        ),
        equalities(
            "partialling-out",
            "Frisch–Waugh: partialling out the other regressor",
            slope,
            sum_i(r * y) / sum_i(r**2),
            given=_PARTIAL,
            about=("Here ", r, " is the residual from regressing ", x_1, " on a constant and ", x_2, "."),
        ),
        equalities(
            "partial-residual-squares",
            "What the other regressor leaves unexplained",
            sum_i(r**2),
            S_11 - S_12**2 / S_22,
            sum_i(r**2),
            S_11 * (1 - R_1**2),
            given=_SHARE,
            about=("Here ", R_1**2, " is the share of the variation in ", x_1, " that ", x_2, " explains."),
            hints=1,
        ),
        equalities(
            "multiple-unbiased",
            "A slope of a multiple regression is unbiased",
            expectation(second_slope),
            beta_2,
            given=_PARTIAL,
        ),
        equalities(
            "multiple-variance",
            "The variance of a slope, inflated by collinearity",
            var(slope),
            s2 / (S_11 * (1 - R_1**2)),
            given=_SHARE,
        ),
        equalities(
            "multiple-sums-moments",
            "The variances and the covariance of the sums of products",
            *(var(S_1y), s2 * S_11, var(S_2y), s2 * S_22, cov(S_1y, S_2y), s2 * S_12),
            given=_MODEL,
        ),
        equalities(
            "multiple-variances",
            "The variances of the two slopes, in centred sums",
            *(var(slope), s2 * S_22 / (S_11 * S_22 - S_12**2), var(second_slope), s2 * S_11 / (S_11 * S_22 - S_12**2)),
            given=_MODEL,
        ),
        equalities(
            "multiple-covariance",
            "The covariance of two slopes",
            cov(slope, second_slope),
            -(s2 * S_12 / (S_11 * S_22 - S_12**2)),
            given=_MODEL,
        ),
        equalities(
            "multiple-f",
            "The F statistic in terms of the share explained",
            sym("F"),
            (sym("R") ** 2 / 2) / ((1 - sym("R") ** 2) / (N - 3)),
            given=(*_MODEL, equal(sym("F"), (SSR / 2) / (SSE / (N - 3)))),
        ),
    ),
)
