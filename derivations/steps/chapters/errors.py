"""Named results that write the estimates and the residuals in terms of the errors."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import dx, dy, expectation, s2, sum_i
from derivations.terms.models import SSE, SSR, Sxx, beta_1, error, i, residual, slope
from derivations.terms.operators import Op
from derivations.terms.term import Term, mean

centred_error = error - mean(error, i)

IN_THE_ERRORS = Chapter(
    "The estimates in terms of the errors",
    "simple",
    (
        equalities("model-deviation", "The model in deviations", dy, Term(Op.ADD, (beta_1 * dx, centred_error))),
        equalities(
            "slope-error",
            "The slope is the truth plus a weighted sum of the errors",
            slope,
            beta_1 + sum_i(dx * error) / Sxx,
        ),
        equalities(
            "residual-error",
            "A residual in terms of the errors",
            residual,
            Term(Op.ADD, (centred_error, -((slope - beta_1) * dx))),
        ),
        equalities(
            "sse-error",
            "The residual sum of squares in terms of the errors",
            *(
                sum_i(dx * centred_error),
                (slope - beta_1) * Sxx,
                SSE,
                sum_i(centred_error**2) - (slope - beta_1) ** 2 * Sxx,
            ),
            hints=1,
        ),
        equalities("expected-ssr", "The mean of the regression sum of squares", expectation(SSR), s2 + beta_1**2 * Sxx),
    ),
)
