"""Named results on measurement error, and on instrumental variables in a population and in a sample."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import cov, dx, dy, plim, sum_i, var
from derivations.terms import models
from derivations.terms.models import beta_0, beta_1, i
from derivations.terms.term import Term, equal, mean, sym

x, y, z, error = sym("x"), sym("y"), sym("z"), sym(r"\varepsilon")
true, noise = sym("x^{*}"), sym("v")
z_i, x_hat = sym("z_{#}", i), sym(r"\hat{x}_{#}", i)
dz, dx_hat = z_i - mean(z_i, i), x_hat - models.x_bar
S_zx, S_zy, S_zz = sym("S_{zx}"), sym("S_{zy}"), sym("S_{zz}")
_SUMS = (equal(S_zy, sum_i(dz * dy)), equal(S_zx, sum_i(dz * dx)))
_LINE = equal(y, beta_0 + beta_1 * x + error)
_MISMEASURED = (
    *(equal(x, true + noise), equal(y, beta_0 + beta_1 * true + error)),
    *(equal(cov(true, noise), 0), equal(cov(true, error), 0), equal(cov(noise, error), 0)),
)


def _group_means(letter: str, member: Term) -> tuple[Term, Term]:
    """Return the definitions of the member's means where z is 1 and where it is 0."""
    ones, zeros = sym(letter + "_{1}"), sym(letter + "_{0}")
    return equal(ones, sum_i(z_i * member) / sum_i(z_i)), equal(zeros, sum_i((1 - z_i) * member) / sum_i(1 - z_i))


_RESPONSES, _REGRESSORS = _group_means("m", models.y), _group_means("q", models.x)

MEASUREMENT_ERROR = Chapter(
    "Measurement error",
    "none",
    (
        equalities(
            "attenuation",
            "Error in the regressor shrinks the slope by the reliability ratio",
            *(cov(x, y) / var(x), beta_1 * (var(true) / (var(true) + var(noise)))),
            given=_MISMEASURED,
            about=("The regressor ", true, " is observed as ", x, ", with the error ", noise, "."),
        ),
    ),
)
INSTRUMENTS = Chapter(
    "Instrumental variables",
    "none",
    (
        equalities(
            "endogeneity",
            "Least squares misses the slope if the regressor is correlated with the error",
            cov(x, y) / var(x),
            beta_1 + cov(x, error) / var(x),
            given=(_LINE,),
        ),
        equalities(
            "iv-slope",
            "An instrument identifies the slope",
            cov(z, y) / cov(z, x),
            beta_1,
            given=(_LINE, equal(cov(z, error), 0)),
        ),
        equalities(
            "iv-consistent",
            "The instrumental-variable estimate is consistent",
            plim(S_zy / S_zx),
            beta_1,
            given=(_LINE, equal(cov(z, error), 0), *_SUMS),
        ),
        equalities(
            "wald",
            "With a 0/1 instrument it is the Wald estimator",
            (_RESPONSES[0].args[0] - _RESPONSES[1].args[0]) / (_REGRESSORS[0].args[0] - _REGRESSORS[1].args[0]),
            S_zy / S_zx,
            given=(*_SUMS, *_RESPONSES, *_REGRESSORS),
        ),
        equalities(
            "two-stages",
            "Two-stage least squares gives the same estimate",
            sum_i(dx_hat * dy) / sum_i(dx_hat**2),
            S_zy / S_zx,
            given=(*_SUMS, equal(S_zz, sum_i(dz**2)), equal(x_hat, models.x_bar + S_zx / S_zz * dz)),
            about=("So the ", x_hat, " are the fitted values of the first stage. Their mean is ", models.x_bar, "."),
        ),
    ),
)
