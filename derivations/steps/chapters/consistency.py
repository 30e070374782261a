"""Named results on the line in a population, and on what the estimates tend to in a large random sample from it."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import cov, expectation, plim, s2, var
from derivations.terms.models import beta_0, beta_1, intercept, slope
from derivations.terms.term import sym

x, y, error = sym("x"), sym("y"), sym(r"\varepsilon")

CONSISTENCY = Chapter(
    "The population line and consistency",
    "population",
    (
        equalities(
            "error-uncorrelated",
            "The error has mean zero and is uncorrelated with the regressor",
            *(expectation(error), 0, expectation(x * error), 0, cov(x, error), 0),
        ),
        equalities(
            "population-moments",
            "The moments of the response",
            *(
                expectation(y),
                beta_0 + beta_1 * expectation(x),
                cov(x, y),
                beta_1 * var(x),
                var(y),
                beta_1**2 * var(x) + s2,
            ),
        ),
        equalities(
            "slope-consistent",
            "The slope is consistent",
            plim(slope),
            beta_1,
        ),
        equalities("intercept-consistent", "The intercept is consistent", plim(intercept), beta_0),
        equalities(
            "sigma-consistent", "The estimate of the error variance is consistent", plim(sym(r"\hat{\sigma}") ** 2), s2
        ),
    ),
)
