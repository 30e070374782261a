"""Named results on sums and means."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import dx, dy, sum_i
from derivations.terms.models import (
    Sxx,
    Sxy,
    Syy,
    x,
    x_bar,
    y,
    y_bar,
)
from derivations.terms.term import N

_GAP = sum_i(dx * dy) / (N * x_bar * (1 - x_bar))

SUMS = Chapter(
    "Sums and means",
    "simple",
    (
        equalities("deviations-sum", "Deviations from the mean sum to zero", sum_i(dx), 0, general=True),
        equalities(
            "centring",
            "In a sum of products, one factor need not be centred",
            sum_i(dx * dy),
            sum_i(dx * y),
            general=True,
        ),
        equalities("sxx", "Other forms of the sum of squares", Sxx, sum_i(dx * x), Sxx, sum_i(x**2) - N * x_bar**2),
        equalities(
            "syy", "Other forms of the response's sum of squares", Syy, sum_i(dy * y), Syy, sum_i(y**2) - N * y_bar**2
        ),
        equalities(
            "sxy", "Other forms of the sum of products", Sxy, sum_i(dx * y), Sxy, sum_i(x * y) - N * x_bar * y_bar
        ),
        equalities(
            "shortcut",
            "The computing formula, for any two sequences",
            sum_i(dx * dy),
            sum_i(x * y) - N * x_bar * y_bar,
            general=True,
        ),
        equalities(
            "group-means",
            "The difference of two groups' means is a multiple of a sum of products",
            *(sum_i(x * y) / sum_i(x) - sum_i((1 - x) * y) / (N - sum_i(x)), _GAP),
            *(sum_i(x * y) / sum_i(x) - sum_i((1 - x) * y) / sum_i(1 - x), _GAP),
            about=("Where each ", x, " is 0 or 1, the two quotients are the means of the ones and of the zeros."),
            general=True,
        ),
    ),
)
