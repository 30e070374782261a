"""Named results that need normal errors."""

from derivations.steps.chapters.entry import CatalogueEntry, Chapter, equalities
from derivations.steps.chapters.shorthand import has_law, s2, sum_i, var
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.terms.models import (
    SSE,
    Sxx,
    beta_0,
    beta_1,
    intercept,
    sigma,
    slope,
    x,
    x_bar,
    y,
)
from derivations.terms.operators import Op
from derivations.terms.term import N, node, sym

_SIGMA_HAT = sym(r"\hat{\sigma}")
_CONSTANT = -(N / 2 * node(Op.LOG, 2 * node(Op.PI) * s2))


NORMAL_ERRORS = Chapter(
    "Normal errors",
    "normal",
    (
        equalities(
            "maximum-likelihood",
            "The maximum-likelihood estimates",
            *(sym(r"\tilde{\sigma}") ** 2, SSE / N),
            about=(
                "Uncorrelated normal errors are independent, so the likelihood is a product of normal "
                "densities. Its logarithm is ",
                _CONSTANT - sum_i((y - beta_0 - beta_1 * x) ** 2) / (2 * s2),
                ". Whatever the variance, it is largest where the sum of squares is smallest, so the estimates of the "
                "coefficients are those of least squares. With them put in, only the variance is left.",
            ),
            objective=OptimisationProblem(
                _CONSTANT - SSE / (2 * s2),
                (s2,),
                (sym(r"\tilde{\sigma}") ** 2,),
                maximise=True,
            ),
            closing=("It is the only stationary point, so it is the maximum over all variances.",),
        ),
        CatalogueEntry(
            "slope-law",
            "The estimates are normal",
            (
                has_law(intercept, "normal", beta_0, s2 * (1 / N + x_bar**2 / Sxx)),
                has_law(slope, "normal", beta_1, s2 / Sxx),
            ),
        ),
        CatalogueEntry(
            "sse-law", "The residual sum of squares is chi-squared", (has_law(SSE / s2, "chi-squared", N - 2),)
        ),
        equalities("sse-variance", "The variance of the residual sum of squares", var(SSE), 2 * (N - 2) * sigma**4),
        CatalogueEntry(
            "t-law", "The t statistic", (has_law((slope - beta_1) / (_SIGMA_HAT / node(Op.SQRT, Sxx)), "t", N - 2),)
        ),
        CatalogueEntry(
            "f-law", "The F statistic", (has_law((slope - beta_1) ** 2 * Sxx / _SIGMA_HAT**2, "F", 1, N - 2),)
        ),
    ),
)
