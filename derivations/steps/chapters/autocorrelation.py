"""Named results on errors that follow a stationary autoregression of the first order."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import at, cov, s2, var
from derivations.terms.models import beta_0, beta_1
from derivations.terms.term import index, sym

t, rho = index("t"), sym(r"\rho")
x, y, u, shock = (sym(letter + "_{#}", t) for letter in ("x", "y", "u", r"\varepsilon"))

AUTOCORRELATION = Chapter(
    "Autocorrelated errors",
    "ar1",
    (
        equalities(
            "autoregression-variance",
            "The variance of the errors",
            var(u),
            s2 / (1 - rho**2),
        ),
        equalities(
            "autocovariances",
            "Their covariances fall geometrically",
            *(cov(u, at(u, t - 1)), rho * var(u), cov(u, at(u, t - 2)), rho**2 * var(u)),
            avoid=("autoregression-variance",),
        ),
        equalities(
            "quasi-differences",
            "Quasi-differences leave only the shocks",
            y - rho * at(y, t - 1),
            beta_0 * (1 - rho) + beta_1 * (x - rho * at(x, t - 1)) + shock,
        ),
    ),
)
