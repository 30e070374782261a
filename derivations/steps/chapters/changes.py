"""Named results on rescaled data, a 0/1 regressor and an omitted variable."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import dx, dy, expectation, sum_i
from derivations.terms.models import (
    Sxx,
    Sxy,
    beta_0,
    beta_1,
    error,
    i,
    intercept,
    k,
    slope,
    x,
    y,
)
from derivations.terms.term import equal, mean, sym

z, v, q = (sym(letter + "_{#}", i) for letter in "zvq")
z_bar, dv, dq = mean(z, i), v - mean(v, i), q - mean(q, i)
n_0, n_1, m_0, m_1 = sym("n_{0}"), sym("n_{1}"), sym("m_{0}"), sym("m_{1}")
alpha, gamma, kappa, scale = sym(r"\alpha"), sym(r"\gamma"), sym(r"\kappa"), sym(r"\lambda")
new_slope, new_intercept, beta_2 = sym("g_{1}"), sym("g_{0}"), sym(r"\beta_{2}")

CHANGES = Chapter(
    "Changes to the data and to the model",
    "simple",
    (
        equalities(
            "rescaling",
            "Rescaling and shifting the data",
            *(dv, scale * dx, dq, kappa * dy, new_slope, kappa / scale * slope),
            *(new_intercept, gamma + kappa * intercept - alpha * kappa / scale * slope),
            given=(
                equal(v, alpha + scale * x),
                equal(q, gamma + kappa * y),
                equal(new_slope, sum_i(dv * dq) / sum_i(dv**2)),
                equal(new_intercept, mean(q, i) - new_slope * mean(v, i)),
            ),
            about=("So ", new_slope, " and ", new_intercept, " are the slope and the intercept in the new units."),
            hints=2,
        ),
        equalities(
            "group-difference",
            "With a 0/1 regressor the slope is the difference of the group means",
            *(slope, m_1 - m_0),
            given=(
                equal(x**2, x),
                equal(n_1, sum_i(x)),
                equal(n_0, sum_i(1 - x)),
                equal(m_1, sum_i(x * y) / n_1),
                equal(m_0, sum_i((1 - x) * y) / n_0),
            ),
            about=("So ", n_0, " and ", n_1, " count the zeros and the ones, whose means are ", m_0, " and ", m_1, "."),
        ),
        equalities(
            "omitted-variable",
            "Omitted-variable bias",
            *(
                sum_i(k * z),
                sum_i(dx * (z - z_bar)) / Sxx,
                expectation(slope),
                beta_1 + beta_2 * sum_i(dx * (z - z_bar)) / Sxx,
            ),
            given=(equal(y, beta_0 + beta_1 * x + beta_2 * z + error),),
            about=(
                *("This equation replaces the usual one, and ", z, " is fixed. "),
                *("The fit is still on ", x, " alone, so let ", equal(slope, Sxy / Sxx), "."),
            ),
            hints=1,
        ),
    ),
)
