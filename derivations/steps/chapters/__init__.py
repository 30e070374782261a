"""The named results, in chapters. Each is its statements and at most some hints; the search finds its steps.

A result may cite those before it, and each of its statements may cite the statements before it.
"""

from derivations.steps.chapters.any_regressors import ANY_REGRESSORS
from derivations.steps.chapters.autocorrelation import AUTOCORRELATION
from derivations.steps.chapters.changes import CHANGES
from derivations.steps.chapters.consistency import CONSISTENCY
from derivations.steps.chapters.errors import IN_THE_ERRORS
from derivations.steps.chapters.groups import ANOVA, FIXED_EFFECTS, RANDOM_EFFECTS, TWO_BY_TWO
from derivations.steps.chapters.instruments import INSTRUMENTS, MEASUREMENT_ERROR
from derivations.steps.chapters.line import LINE
from derivations.steps.chapters.matrices import MATRICES
from derivations.steps.chapters.moments import MOMENTS_OF_ESTIMATES
from derivations.steps.chapters.multiple import MULTIPLE
from derivations.steps.chapters.normal_errors import NORMAL_ERRORS
from derivations.steps.chapters.random_sample import RANDOM_SAMPLE
from derivations.steps.chapters.sums import SUMS
from derivations.steps.chapters.sums_of_squares import SUMS_OF_SQUARES
from derivations.steps.chapters.unequal_variances import UNEQUAL_VARIANCES

CHAPTERS = (
    SUMS,
    LINE,
    MOMENTS_OF_ESTIMATES,
    SUMS_OF_SQUARES,
    IN_THE_ERRORS,
    NORMAL_ERRORS,
    CONSISTENCY,
    MEASUREMENT_ERROR,
    INSTRUMENTS,
    MULTIPLE,
    ANY_REGRESSORS,
    CHANGES,
    UNEQUAL_VARIANCES,
    RANDOM_SAMPLE,
    MATRICES,
    TWO_BY_TWO,
    ANOVA,
    FIXED_EFFECTS,
    RANDOM_EFFECTS,
    AUTOCORRELATION,
)
# Other names, each for one statement of a result: the result's name, and the statement's position in it.
ALIASES = {
    "normal-equations": ("least-squares", 1),
    "intercept": ("least-squares", 2),
    "slope": ("least-squares", 3),
    "fit-at-mean": ("line-through-means", 0),
    "frisch-waugh": ("partialling-out", 0),
}
