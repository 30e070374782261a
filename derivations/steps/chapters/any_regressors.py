"""Named results on least squares with any number of regressors, without matrices."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import expectation, s2, sum_i, var
from derivations.terms.models import SSE, SSR, SST, beta_0, error, fitted, i, intercept, j, residual, y, y_bar
from derivations.terms.term import N, sym, total

count, partial = sym("k"), sym(r"\hat{r}_{##}", i, j)
estimate, coefficient = sym(r"\hat{\beta}_{#}", j), sym(r"\beta_{#}", j)
_SQUARES, _UNEXPLAINED = sum_i(partial**2), sym("SST_{#}", j) * (1 - sym("R_{#}", j) ** 2)
_MEAN, _SHARE = sym(r"\bar{x}_{#}", j), sym("R") ** 2

ANY_REGRESSORS = Chapter(
    "Any number of regressors",
    "multiple",
    (
        equalities(
            "k-through-means",
            "The fit passes through the means",
            *(y_bar, intercept + total(estimate * _MEAN, j, count)),
            *(intercept, y_bar - total(estimate * _MEAN, j, count)),
            hints=1,
        ),
        equalities(
            "k-sum-of-squares",
            "The total sum of squares splits in two",
            *(sum_i(residual * fitted), 0, SST, SSR + SSE),
            avoid=("sum-of-squares", "unexplained-share", "multiple-sum-of-squares", "residual-fitted"),
        ),
        equalities(
            "k-partialling-out", "Partialling out the other regressors", estimate, sum_i(partial * y) / _SQUARES
        ),
        equalities(
            "k-error",
            "A slope is the truth plus a weighted sum of the errors",
            *(sum_i(partial * y), coefficient * _SQUARES + sum_i(partial * error)),
            *(estimate, coefficient + sum_i(partial * error) / _SQUARES),
            hints=1,
        ),
        equalities("k-unbiased", "Each slope is unbiased", expectation(estimate), coefficient),
        equalities(
            "k-intercept-unbiased",
            "The intercept is unbiased",
            *(expectation(y_bar), beta_0 + total(coefficient * _MEAN, j, count), expectation(intercept), beta_0),
            hints=1,
        ),
        equalities("k-unexplained", "What the other regressors leave unexplained", _SQUARES, _UNEXPLAINED),
        equalities("k-variance", "The variance of a slope, inflated by collinearity", var(estimate), s2 / _UNEXPLAINED),
        equalities(
            "k-f",
            "The overall F statistic in terms of the share explained",
            (SSR / count) / (SSE / (N - count - 1)),
            (_SHARE / count) / ((1 - _SHARE) / (N - count - 1)),
        ),
    ),
)
