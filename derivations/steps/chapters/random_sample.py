"""Named results on the mean and variance of a random sample."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import expectation, s2, sum_i, var
from derivations.terms.models import (
    Sxx,
    mu,
    x,
    x_bar,
)
from derivations.terms.term import N, sym

RANDOM_SAMPLE = Chapter(
    "A random sample",
    "iid",
    (
        equalities("mean-unbiased", "The sample mean is unbiased", expectation(x_bar), mu),
        equalities("mean-variance", "The variance of the sample mean", var(x_bar), s2 / N),
        equalities(
            "sample-variance",
            "The sample variance is unbiased",
            expectation(Sxx),
            (N - 1) * s2,
            expectation(sym("s") ** 2),
            s2,
        ),
        equalities(
            "sxx-about-mean",
            "The sum of squares in deviations from the true mean",
            *(Sxx, sum_i((x - mu) ** 2) - 1 / N * sum_i(x - mu) ** 2),
        ),
    ),
)
