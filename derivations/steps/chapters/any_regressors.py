"""Named results on least squares with any number of regressors."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import expectation, s2, sum_i, var
from derivations.terms.models import SSE, SSR, SST, i, j, y
from derivations.terms.term import N, equal, sym

estimate, parameter, partial = sym(r"\hat{\beta}_{#}", j), sym(r"\beta_{#}", j), sym(r"\hat{r}_{##}", i, j)
R, F, count = sym("R"), sym("F"), sym("k")
_UNEXPLAINED = sym("SST_{#}", j) * (1 - sym("R_{#}", j) ** 2)

ANY_REGRESSORS = Chapter(
    "Any number of regressors",
    "multiple",
    (
        equalities(
            "general-partialling-out",
            "Each slope is that on its regressor's own part",
            estimate,
            sum_i(partial * y) / sum_i(partial**2),
        ),
        equalities("general-unbiased", "Each slope is unbiased", expectation(estimate), parameter),
        equalities(
            "general-variance",
            "The variance of each slope",
            *(sum_i(partial**2), _UNEXPLAINED, var(estimate), s2 / _UNEXPLAINED),
        ),
        equalities(
            "general-sum-of-squares",
            "The total sum of squares splits in two",
            *(SST, SSR + SSE),
            avoid=("sum-of-squares", "multiple-sum-of-squares", "unexplained-share"),
        ),
        equalities(
            "general-f",
            "The F statistic for all the slopes",
            *(F, (R**2 / count) / ((1 - R**2) / (N - count - 1))),
            given=(equal(F, (SSR / count) / (SSE / (N - count - 1))),),
        ),
    ),
)
