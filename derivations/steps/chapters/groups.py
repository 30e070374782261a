"""Named results on data in groups: the one-way analysis of variance, fixed effects, and difference-in-differences."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import cov, expectation, s2, var
from derivations.terms.models import SSE, SST, i, j, mu
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, equal, index, mean, node, sym, total

groups, effect, y, SSA = sym("a"), sym(r"\tau_{#}", i), sym("y_{##}", i, j), sym("SSA")
group_mean = mean(y, j)


def _grand_mean(group: Term, within: Term) -> Term:
    """Return the mean of all the observations, as a sum over these two indices."""
    whole = total(total(y.with_args([group, within]), within), group, groups)
    return node(Op.NAMED, whole / (groups * N), data=r"\bar{y}_{\cdot\cdot}")


grand_mean = _grand_mean(i, j)

ANOVA = Chapter(
    "The one-way analysis of variance",
    "anova",
    (
        equalities("anova-split", "The total sum of squares splits between and within the groups", SST, SSA + SSE),
        equalities(
            "anova-means",
            "The means of the group means and of the grand mean",
            *(expectation(group_mean), mu + effect, expectation(grand_mean), mu),
        ),
        equalities(
            "anova-variances",
            "The variances of the group means and of the grand mean",
            *(var(group_mean), s2 / N, var(grand_mean), s2 / (groups * N)),
        ),
        equalities(
            "anova-covariances",
            "The covariance of a mean with one of its parts",
            *(cov(y, group_mean), s2 / N, cov(group_mean, _grand_mean(index("l"), j)), s2 / (groups * N)),
        ),
        equalities(
            "anova-within",
            "The mean square within the groups is unbiased",
            *(
                expectation((y - group_mean) ** 2),
                s2 - s2 / N,
                expectation(SSE),
                groups * (N - 1) * s2,
                expectation(sym("MSE")),
                s2,
            ),
            hints=1,
        ),
        equalities(
            "anova-between",
            "The mean square between the groups grows with their effects",
            *(expectation((group_mean - grand_mean) ** 2), s2 / N - s2 / (groups * N) + effect**2),
            *(
                expectation(SSA),
                (groups - 1) * s2 + N * total(effect**2, i, groups),
                expectation(sym("MSA")),
                s2 + N * total(effect**2, i, groups) / (groups - 1),
            ),
            hints=1,
        ),
    ),
)

_BETWEEN = sym(r"\sigma_{\tau}") ** 2
_OF_A_MEAN = _BETWEEN + s2 / N

RANDOM_EFFECTS = Chapter(
    "Random effects",
    "anova-random",
    (
        equalities(
            "random-group-means",
            "The mean and the variance of a group's mean",
            *(group_mean, mu + effect + mean(sym(r"\varepsilon_{##}", i, j), j)),
            *(expectation(group_mean), mu, var(group_mean), _OF_A_MEAN),
            hints=1,
        ),
        equalities(
            "random-grand-mean",
            "The mean and the variance of the grand mean",
            *(grand_mean, 1 / groups * total(group_mean, i, groups)),
            *(expectation(grand_mean), mu, var(grand_mean), _OF_A_MEAN / groups),
            avoid=("anova-means",),
            hints=1,
        ),
        equalities(
            "random-between",
            "The mean square between the groups grows with the variance of their effects",
            *(SSA, N * total(group_mean**2, i, groups) - groups * N * grand_mean**2),
            *(expectation(SSA), (groups - 1) * (s2 + N * _BETWEEN), expectation(sym("MSA")), s2 + N * _BETWEEN),
            avoid=("anova-means",),
            hints=1,
        ),
    ),
)

t, periods, beta = index("t"), sym("T"), sym(r"\beta")
x_it, y_it, u_it = (sym(letter + "_{##}", i, t) for letter in "xyu")
dx, dy, du = (member - mean(member, t, periods) for member in (x_it, y_it, u_it))
within = sym(r"\hat{\beta}_{FE}")


def _over_periods(body: Term) -> Term:
    return total(body, t, periods)


def _change(member: Term) -> Term:
    return member - member.with_args([i, t - 1])


FIXED_EFFECTS = Chapter(
    "Fixed effects",
    "panel",
    (
        equalities(
            "within-transformation",
            "Deviations from a unit's means remove its effect",
            dy,
            Term(Op.ADD, (beta * dx, du)),
        ),
        equalities(
            "first-differences",
            "First differences remove a unit's effect",
            _change(y_it),
            Term(Op.ADD, (beta * _change(x_it), _change(u_it))),
        ),
        equalities(
            "within-error",
            "The within estimate is the truth plus a weighted sum of the errors",
            *(
                _over_periods(dx * du),
                _over_periods(dx * u_it),
                within,
                beta + total(_over_periods(dx * u_it), i) / total(_over_periods(dx**2), i),
            ),
            hints=1,
        ),
        equalities("within-unbiased", "The within estimate is unbiased", expectation(within), beta),
    ),
)

level, gap, trend, treatment, estimate = map(sym, (r"\alpha", r"\gamma", r"\lambda", r"\tau", "d"))
m_1, m_2, m_3, m_4 = (sym(f"m_{{{cell}}}") for cell in "1234")
_NOISE = [sym(rf"\eta_{{{cell}}}") for cell in "1234"]
_CELLS = (
    *(equal(m_1, level + _NOISE[0]), equal(m_2, level + trend + _NOISE[1])),
    *(equal(m_3, level + gap + _NOISE[2]), equal(m_4, level + gap + trend + treatment + _NOISE[3])),
    equal(estimate, Term(Op.ADD, (m_4 - m_3, -(m_2 - m_1)))),
    *[equal(expectation(each), 0) for each in _NOISE],
)

TWO_BY_TWO = Chapter(
    "Difference-in-differences",
    "none",
    (
        equalities(
            "difference-in-differences",
            "The two differences remove the groups' levels and their common trend",
            *(estimate, treatment + _NOISE[3] - _NOISE[2] - _NOISE[1] + _NOISE[0], expectation(estimate), treatment),
            given=_CELLS,
            about=(
                *("Here ", m_1, " and ", m_2, " are the controls before and after, and ", m_3, " and ", m_4),
                *(" the treated. The numbers ", level, ", ", gap, ", ", trend, " and ", treatment, " are constants."),
            ),
        ),
    ),
)
