"""The named results: statements, and at most hints. Their steps are found each time, by the rules.

An entry may cite those above it, and each of its statements those before it.
"""

from dataclasses import dataclass

from derivations.steps.derivation import Reason
from derivations.terms.models import (
    SSE,
    SSR,
    SST,
    Sxx,
    Sxy,
    Syy,
    beta_0,
    beta_1,
    error,
    fitted,
    i,
    intercept,
    j,
    k,
    mu,
    residual,
    sigma,
    slope,
    x,
    x_bar,
    y,
    y_bar,
)
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, as_term, equal, index, mean, node, sym, total


@dataclass(frozen=True)
class Objective:
    function: Term
    over: tuple[Term, ...]
    # What the variables are called at the optimum.
    optimum: tuple[Term, ...] = ()
    maximise: bool = False

    @property
    def best(self) -> dict[Term, Term]:
        """Each variable, and what it is called at the optimum."""
        return dict(zip(self.over, self.optimum or self.over, strict=True))


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    statements: tuple[Term, ...]
    # Definitions and constraints that hold in this entry, and the words that bring them in.
    given: tuple[Term, ...] = ()
    about: Reason = ()
    closing: Reason = ()
    # It holds of any sequences.
    general: bool = False
    # So many of the first statements are only hints, on the way to the rest.
    hints: int = 0
    # More hints: an objective whose optimum it is; rules and results not to use; an inequality's difference.
    objective: Objective | None = None
    avoid: tuple[str, ...] = ()
    excess: Term | None = None

    @property
    def results(self) -> tuple[Term, ...]:
        return self.statements[self.hints :]


@dataclass(frozen=True)
class Part:
    title: str
    model: str
    entries: tuple[Entry, ...]


def _entry(name: str, title: str, *sides: Term | int, **rest: object) -> Entry:
    """The sides come in pairs, one pair for each equality."""
    statements = tuple(equal(left, right) for left, right in zip(sides[::2], sides[1::2], strict=True))
    return Entry(name, title, statements, **rest)  # type: ignore[arg-type]


def _sum(body: Term) -> Term:
    return total(body, i)


def _at(term: Term, place: Term | int) -> Term:
    return term.with_args([as_term(place)])


def _e(body: Term) -> Term:
    return node(Op.E, body)


def _var(body: Term) -> Term:
    return node(Op.VAR, body)


def _cov(a: Term, b: Term) -> Term:
    return node(Op.COV, a, b)


def _t(matrix: Term) -> Term:
    return node(Op.TRANSPOSE, matrix)


def _maker(row: Term, column: Term) -> Term:
    """An entry of the matrix that makes the residuals."""
    return node(Op.DELTA, row, column) - sym("h_{##}", row, column)


a, d, z, v, q = (sym(letter + "_{#}", i) for letter in "adzvq")
b_0, b_1, beta_2 = sym("b_{0}"), sym("b_{1}"), sym(r"\beta_{2}")
x_0, y_0, h, h_ij = _at(x, 0), _at(y, 0), sym("h_{##}", i, i), sym("h_{##}", i, j)
m = index("l")
dx, dy, s2, z_bar = x - x_bar, y - y_bar, sigma**2, mean(z, i)
sigma_hat, r, rival = sym(r"\hat{\sigma}"), sym("r"), sym(r"\tilde{\beta}")
n_0, n_1, m_0, m_1 = sym("n_{0}"), sym("n_{1}"), sym("m_{0}"), sym("m_{1}")
alpha, gamma, kappa, scale = sym(r"\alpha"), sym(r"\gamma"), sym(r"\kappa"), sym(r"\lambda")
new_slope, new_intercept, dv, dq = sym("g_{1}"), sym("g_{0}"), v - mean(v, i), q - mean(q, i)
miss, forecast = y - intercept - slope * x, _at(fitted, 0)
_D = (equal(d, 1 / N - k * x_bar),)

_SUMS = (
    _entry("deviations-sum", "Deviations from the mean sum to zero", _sum(dx), 0, general=True),
    _entry(
        "centring", "In a sum of products, one factor need not be centred", _sum(dx * dy), _sum(dx * y), general=True
    ),
    _entry("sxx", "Other forms of the sum of squares", Sxx, _sum(dx * x), Sxx, _sum(x**2) - N * x_bar**2),
    _entry("syy", "Other forms of the response's sum of squares", Syy, _sum(dy * y), Syy, _sum(y**2) - N * y_bar**2),
    _entry("sxy", "Other forms of the sum of products", Sxy, _sum(dx * y), Sxy, _sum(x * y) - N * x_bar * y_bar),
    _entry(
        "shortcut",
        "The computing formula, for any two sequences",
        _sum(dx * dy),
        _sum(x * y) - N * x_bar * y_bar,
        general=True,
    ),
)
_FIT = (
    _entry(
        "least-squares",
        "The normal equations and the estimates",
        *(_sum(miss), 0, _sum(x * miss), 0, intercept, y_bar - slope * x_bar, slope, Sxy / Sxx),
        objective=Objective(_sum((y - b_0 - b_1 * x) ** 2), (b_0, b_1), (intercept, slope)),
    ),
    _entry("line-through-means", "The line passes through the means", intercept + slope * x_bar, y_bar),
    _entry("fitted-deviation", "The fitted line in deviations", fitted, y_bar + slope * dx),
    _entry("fitted-mean", "The fitted values have the mean of the data", 1 / N * _sum(fitted), y_bar),
    _entry("fit-and-residual", "An observation is its fitted value and its residual", y, fitted + residual),
    _entry("residual-sum", "The residuals sum to zero", _sum(residual), 0),
    _entry("residual-regressor", "The residuals are uncorrelated with the regressor", _sum(residual * x), 0),
    _entry("residual-fitted", "The residuals are uncorrelated with the fitted values", _sum(residual * fitted), 0),
    _entry("weights-sum", "The slope's weights sum to zero", _sum(k), 0),
    _entry("weights-regressor", "The slope's weights against the regressor", _sum(k * x), 1),
    _entry("weights-squares", "The sum of the squared weights", _sum(k**2), 1 / Sxx),
    _entry("slope-weights", "The slope is linear in the response", slope, _sum(k * dy), slope, _sum(k * y)),
    _entry("intercept-weights", "The intercept is linear in the response", intercept, _sum(d * y), given=_D),
    _entry(
        "intercept-weight-sums",
        "Sums of the intercept's weights",
        *(_sum(d), 1, _sum(d * x), 0, _sum(d**2), 1 / N + x_bar**2 / Sxx),
        given=_D,
    ),
    _entry(
        "leverage",
        "Leverages",
        *(fitted, total(h_ij * _at(y, j), j), total(h_ij.with_args([i, m]) * h_ij.with_args([j, m]), m), h_ij),
        *(total(h_ij**2, j), h, _sum(h), 2),
    ),
)
_MOMENTS = (
    _entry("slope-unbiased", "The slope is unbiased", _e(slope), beta_1),
    _entry("intercept-unbiased", "The intercept is unbiased", _e(intercept), beta_0, given=_D),
    _entry(
        "linear-combination",
        "The variance of a linear combination",
        *(_var(alpha + _sum(a * y)), _sum(a**2 * _var(y))),
        avoid=("uncorrelated", "model", "law", "different_observations"),
    ),
    _entry("slope-variance", "The variance of the slope", _var(slope), s2 / Sxx),
    _entry(
        "intercept-variance", "The variance of the intercept", _var(intercept), s2 * (1 / N + x_bar**2 / Sxx), given=_D
    ),
    _entry("mean-response", "The mean response and the slope", _var(y_bar), s2 / N, _cov(y_bar, slope), 0),
    _entry("covariance", "The covariance of the estimates", _cov(intercept, slope), -(s2 * x_bar / Sxx)),
    _entry(
        "fitted-variance",
        "The variance of a fitted value",
        *(_var(fitted), s2 * h, _var(forecast), s2 * (1 / N + (x_0 - x_bar) ** 2 / Sxx)),
        about=(
            "Here ",
            x_0,
            " is any fixed value of the regressor, and ",
            forecast,
            " is the height of the fitted line there. The results on leverages carry over to it, "
            "since their derivations never use that the point is in the sample.",
        ),
    ),
    _entry(
        "prediction-variance",
        "The variance of a prediction error",
        *(_cov(y_0, forecast), 0),
        *(_var(y_0 - forecast), s2 * (1 + 1 / N + (x_0 - x_bar) ** 2 / Sxx)),
        about=(
            "Here ",
            y_0,
            " is a new observation at ",
            x_0,
            ", outside the sample. Its error is like the others: (A0) to (A3) cover it too.",
        ),
        hints=1,
    ),
    _entry(
        "residual-variance",
        "The mean and variance of a residual",
        *(_e(residual), 0, _cov(y, fitted), s2 * h, _var(residual), s2 * (1 - h)),
    ),
    _entry(
        "residual-covariance",
        "The covariance of two residuals",
        *(_cov(y, _at(fitted, j)), s2 * h_ij, _cov(fitted, _at(fitted, j)), s2 * h_ij),
        *(_cov(residual, _at(residual, j)), s2 * (node(Op.DELTA, i, j) - h_ij)),
        hints=2,
    ),
    _entry(
        "residual-estimates",
        "The residuals are uncorrelated with the estimates",
        *(_cov(y, slope), s2 * k, _cov(y, y_bar), s2 / N, _cov(residual, slope), 0, _cov(residual, y_bar), 0),
        hints=2,
    ),
    Entry(
        "gauss-markov",
        "Gauss–Markov: no linear unbiased estimator of the slope has a smaller variance",
        (equal(_e(rival), beta_1), node(Op.GE, _var(rival), _var(slope))),
        given=(equal(rival, _sum(a * y)), equal(_sum(a), 0), equal(_sum(a * x), 1)),
        about=(
            "A linear estimator has the mean ",
            beta_0 * _sum(a) + beta_1 * _sum(a * x),
            ", so the two conditions are both needed and enough to make it unbiased whatever the coefficients.",
        ),
        closing=("The variances are equal only where each ", a, " is ", k, ", the weight that least squares gives."),
        excess=s2 * _sum((a - k) ** 2),
        hints=1,
    ),
)
_VARIANCE = (
    _entry(
        "sum-of-squares",
        "The total sum of squares splits in two",
        *(_sum((fitted - y_bar) * residual), 0, dy, Term(Op.ADD, (fitted - y_bar, residual)), SST, SSR + SSE),
        hints=2,
    ),
    _entry("ssr", "The regression sum of squares", SSR, slope**2 * Sxx, SSR, Sxy**2 / Sxx),
    _entry(
        "sse-shortcut",
        "The residual sum of squares from the sums alone",
        SSE,
        SST - SSR,
        SSE,
        Syy - Sxy**2 / Sxx,
        hints=1,
    ),
    _entry(
        "r-squared",
        "The share explained is the squared correlation",
        *(sym("R") ** 2, r**2),
        given=(equal(r, Sxy / node(Op.SQRT, Sxx * Syy)),),
    ),
    _entry("expected-sse", "The mean of the residual sum of squares", _e(SSE), (N - 2) * s2),
    _entry("sigma-unbiased", "The estimate of the error variance is unbiased", _e(sigma_hat**2), s2),
    _entry(
        "f-equals-t-squared",
        "The F statistic is the square of the t statistic",
        *(sym("F"), sym("t") ** 2),
        given=(equal(sym("F"), SSR / sigma_hat**2), equal(sym("t"), slope / node(Op.SQRT, sigma_hat**2 / Sxx))),
    ),
)
_CASES = (
    _entry(
        "rescaling",
        "Rescaling and shifting the data",
        *(dv, scale * dx, dq, kappa * dy, new_slope, kappa / scale * slope),
        *(new_intercept, gamma + kappa * intercept - alpha * kappa / scale * slope),
        given=(
            equal(v, alpha + scale * x),
            equal(q, gamma + kappa * y),
            equal(new_slope, _sum(dv * dq) / _sum(dv**2)),
            equal(new_intercept, mean(q, i) - new_slope * mean(v, i)),
        ),
        about=("So ", new_slope, " and ", new_intercept, " are the slope and the intercept in the new units."),
        hints=2,
    ),
    _entry(
        "group-difference",
        "With a 0/1 regressor the slope is the difference of the group means",
        *(y, intercept + slope * x + residual, m_1, intercept + slope),
        *(_sum((1 - x) * x), 0, _sum((1 - x) * residual), 0, m_0, intercept, m_1 - m_0, slope),
        given=(
            equal(x**2, x),
            equal(n_1, _sum(x)),
            equal(n_0, _sum(1 - x)),
            equal(m_1, _sum(x * y) / n_1),
            equal(m_0, _sum((1 - x) * y) / n_0),
        ),
        about=("So ", n_0, " and ", n_1, " count the zeros and the ones, whose means are ", m_0, " and ", m_1, "."),
        hints=5,
    ),
    _entry(
        "omitted-variable",
        "Omitted-variable bias",
        *(_sum(k * z), _sum(dx * (z - z_bar)) / Sxx, _e(slope), beta_1 + beta_2 * _sum(dx * (z - z_bar)) / Sxx),
        given=(equal(y, beta_0 + beta_1 * x + beta_2 * z + error),),
        about=(
            *("This equation replaces the usual one, and ", z, " is fixed. "),
            *("The fit is still on ", x, " alone, so let ", equal(slope, Sxy / Sxx), "."),
        ),
        hints=1,
    ),
)
_CONSTANT = -(N / 2 * node(Op.LOG, 2 * node(Op.PI) * s2))
_NORMAL = (
    _entry(
        "maximum-likelihood",
        "The maximum-likelihood estimates",
        *(sym(r"\tilde{\sigma}") ** 2, SSE / N),
        about=(
            "Uncorrelated normal errors (A3, A4) are independent, so the likelihood is a product of normal "
            "densities. Its logarithm is ",
            _CONSTANT - _sum((y - beta_0 - beta_1 * x) ** 2) / (2 * s2),
            ". Whatever the variance, it is largest where the sum of squares is smallest, so the estimates of the "
            "coefficients are those of least squares. With them put in, only the variance is left.",
        ),
        objective=Objective(
            _CONSTANT - SSE / (2 * s2),
            (s2,),
            (sym(r"\tilde{\sigma}") ** 2,),
            maximise=True,
        ),
        closing=("It is the only stationary point, so it is the maximum over all variances.",),
    ),
    _entry(
        "sse-variance",
        "The variance of the residual sum of squares",
        *(total(_maker(i, m) * _maker(j, m), m), _maker(i, j), _var(SSE), 2 * (N - 2) * sigma**4),
    ),
)
_SAMPLE = (
    _entry("mean-unbiased", "The sample mean is unbiased", _e(x_bar), mu),
    _entry("mean-variance", "The variance of the sample mean", _var(x_bar), s2 / N),
    _entry("sample-variance", "The sample variance is unbiased", _e(Sxx), (N - 1) * s2, _e(sym("s") ** 2), s2),
    _entry(
        "sxx-about-mean",
        "The sum of squares in deviations from the true mean",
        *(Sxx, _sum((x - mu) ** 2) - 1 / N * _sum(x - mu) ** 2),
    ),
)

X, Y, H, M, D, b, p = map(sym, ["X", "y", "H", "M", "D", "b", "p"])
beta, estimate, errors, residuals = sym(r"\beta"), sym(r"\hat{\beta}"), sym(r"\varepsilon"), sym("e")
inverse = (_t(X) * X) ** -1
_MATRIX = (
    _entry(
        "matrix-estimates",
        "The normal equations and the estimates in matrix form",
        *(estimate, inverse * _t(X) * Y),
        objective=Objective(_t(Y - X * b) * (Y - X * b), (b,), (estimate,)),
    ),
    _entry("matrix-error", "The estimates as the truth plus noise", estimate, beta + inverse * _t(X) * errors),
    _entry("matrix-unbiased", "The estimates are unbiased", _e(estimate), beta),
    _entry("matrix-variance", "The variance of the estimates", _var(estimate), s2 * inverse),
    _entry(
        "projections",
        "The hat matrix and the residual maker",
        *(
            _t(H),
            H,
            H * H,
            H,
            node(Op.TRACE, H),
            p,
            _t(M),
            M,
            M * M,
            M,
            M * X,
            0,
            _t(X) * M,
            0,
            node(Op.TRACE, M),
            N - p,
        ),
    ),
    _entry(
        "matrix-expected-sse",
        "The mean of the residual sum of squares in matrix form",
        *(Y - X * estimate, residuals, residuals, M * errors, _e(_t(residuals) * residuals), (N - p) * s2),
    ),
    Entry(
        "matrix-gauss-markov",
        "Gauss–Markov in matrix form",
        (
            equal(_e(rival), beta),
            equal(_var(rival), s2 * inverse + s2 * D * _t(D)),
            node(Op.GE, _var(rival), _var(estimate)),
        ),
        given=(equal(rival, (inverse * _t(X) + D) * Y), equal(D * X, 0)),
        about=(
            "Any linear estimator has this form for some fixed ",
            D,
            ". Its mean is ",
            beta + D * X * beta,
            ", so the condition is what makes it unbiased. One variance matrix is at least another in the "
            "sense that their difference is positive semidefinite.",
        ),
        closing=("The variances are equal only where ", D, " is zero, that is, for least squares itself."),
        excess=s2 * D * _t(D),
        hints=2,
    ),
)

PARTS = (
    Part("Sums and means", "simple", _SUMS),
    Part("The least-squares line", "simple", _FIT),
    Part("Means and variances of the estimates", "simple", _MOMENTS),
    Part("The analysis of variance", "simple", _VARIANCE),
    Part("Changes to the data and to the model", "simple", _CASES),
    Part("Normal errors", "normal", _NORMAL),
    Part("A random sample", "iid", _SAMPLE),
    Part("Least squares in matrix form", "matrix", _MATRIX),
)
# Other names, each for one statement of an entry.
ALIASES = {
    "normal-equations": ("least-squares", 1),
    "intercept": ("least-squares", 2),
    "slope": ("least-squares", 3),
    "fit-at-mean": ("line-through-means", 0),
}
