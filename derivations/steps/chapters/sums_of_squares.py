"""Named results on the analysis of variance of a line."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import dy, expectation, s2, sum_i
from derivations.terms.models import (
    SSE,
    SSR,
    SST,
    Sxx,
    Sxy,
    Syy,
    fitted,
    residual,
    slope,
    y,
    y_bar,
)
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, equal, node, sym

sigma_hat, r = sym(r"\hat{\sigma}"), sym("r")


SUMS_OF_SQUARES = Chapter(
    "The analysis of variance",
    "simple",
    (
        equalities(
            "sum-of-squares",
            "The total sum of squares splits in two",
            *(sum_i((fitted - y_bar) * residual), 0, dy, Term(Op.ADD, (fitted - y_bar, residual)), SST, SSR + SSE),
            hints=2,
        ),
        equalities("residual-response", "The residuals against the data", sum_i(residual * y), SSE),
        equalities("ssr", "The regression sum of squares", SSR, slope**2 * Sxx, SSR, Sxy**2 / Sxx),
        equalities(
            "sse-shortcut",
            "The residual sum of squares from the sums alone",
            *(SSE, Syy - Sxy**2 / Sxx),
        ),
        equalities(
            "r-squared",
            "The share explained is the squared correlation",
            *(sym("R") ** 2, r**2),
            given=(equal(r, Sxy / node(Op.SQRT, Sxx * Syy)),),
        ),
        equalities("unexplained-share", "The share that is not explained", sym("R") ** 2, 1 - SSE / SST),
        equalities("expected-sse", "The mean of the residual sum of squares", expectation(SSE), (N - 2) * s2),
        equalities("sigma-unbiased", "The estimate of the error variance is unbiased", expectation(sigma_hat**2), s2),
        equalities(
            "f-equals-t-squared",
            "The F statistic is the square of the t statistic",
            *(sym("F"), sym("t") ** 2),
            given=(equal(sym("F"), SSR / sigma_hat**2), equal(sym("t"), slope / node(Op.SQRT, sigma_hat**2 / Sxx))),
        ),
    ),
)
