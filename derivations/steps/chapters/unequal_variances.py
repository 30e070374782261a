"""Named results on errors whose variances differ: the robust variance, and weighted least squares."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import dx, expectation, sum_i, var
from derivations.terms.models import Sxx, beta_1, error, i, slope, x, y
from derivations.terms.term import equal, sym

spread, weight = sym(r"\sigma_{#}", i), sym("w_{#}", i)
centre, weighted = sym("m"), sym(r"\tilde{\beta}")
_SQUARES = sum_i(weight * (x - centre) ** 2)
_WEIGHTED = (
    equal(weight, 1 / spread**2),
    equal(centre, sum_i(weight * x) / sum_i(weight)),
    equal(weighted, sum_i(weight * (x - centre) * y) / _SQUARES),
)

UNEQUAL_VARIANCES = Chapter(
    "Unequal variances",
    "hetero",
    (
        equalities(
            "robust-variance",
            "The variance of the slope, which a robust standard error estimates",
            var(slope),
            sum_i(dx**2 * spread**2) / Sxx**2,
            avoid=("slope-error",),
        ),
        equalities("weighting", "Dividing by the standard deviation makes the variances equal", var(error / spread), 1),
        equalities(
            "wls-unbiased",
            "The weighted least-squares slope is unbiased",
            *(
                sum_i(weight * (x - centre)),
                0,
                sum_i(weight * (x - centre) * x),
                _SQUARES,
                expectation(weighted),
                beta_1,
            ),
            given=_WEIGHTED,
            hints=2,
        ),
        equalities(
            "wls-variance",
            "The variance of the weighted least-squares slope",
            var(weighted),
            1 / _SQUARES,
            given=_WEIGHTED,
        ),
    ),
)
