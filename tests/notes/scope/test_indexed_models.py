"""Steps about groups, panels and time series are read in the layout and the equations that the text has stated."""

from tests.notes.outcomes import cases, expect, expect_last

ONE_WAY = (
    r"The model is $y_{ij} = \mu + \tau_i + e_{ij}$, for $i = 1, \dots, a$ and $j = 1, \dots, n$. "
    r"Assume $e_{ij} \overset{iid}{\sim} N(0, \sigma^2)$. "
)
PANEL = r"Consider $y_{it} = \alpha_i + \beta x_{it} + u_{it}$ with $Var(u_{it}) = \sigma^2$. "
NOISE = r"Let $e_t \sim WN(0, \sigma^2)$. "
AR = NOISE + r"Let $y_t = \phi y_{t-1} + e_t$. "
UNREPORTED, UNCONFIRMED = "proved or conditional or not-checked", "error or warning or not-checked"

READ = {
    "a stated model proves": (ONE_WAY + r"Then $E(SS_E) = a(n-1)\sigma^2$.", "proved"),
    "an unstated constraint is a guess": (ONE_WAY + r"Then $E(\bar y_{..}) = \mu$.", "conditional"),
    "a stated constraint proves": (ONE_WAY + r"Also $\sum_i \tau_i = 0$. Then $E(\bar y_{..}) = \mu$.", "proved"),
    "a dot that is defined as a mean": (
        r"Let $y_{i.} = \frac{1}{n} \sum_{j=1}^n y_{ij}$. Then $\sum_j (y_{ij} - y_{i.}) = 0$.",
        "proved",
    ),
    "a sum of squares follows the layout": (
        r"Let $SSE = \sum_{i=1}^a \sum_{j=1}^n (y_{ij} - \bar y_{i.})^2$."
        "\n\n# Unequal groups\n\n"
        r"Now $SSE = \sum_{i=1}^a \sum_{j=1}^{n_i} y_{ij}^2 - \sum_i n_i \bar y_{i.}^2$.",
        "proved",
    ),
    "stationarity that is said": (AR + r"It is stationary, so $E(y_t) = 0$.", "proved"),
    "stationarity that is not said": (AR + r"Then $Var(y_t) = \sigma^2 / (1 - \phi^2)$.", "conditional"),
    "a start that is not said": (NOISE + r"Let $w_t = w_{t-1} + e_t$. Then $Var(w_t) = t \sigma^2$.", "conditional"),
    "a ratio that is a number below 1": (r"So $\sum_{j=0}^\infty (2/3)^j = 3$.", "proved"),
    "a geometric series needs its ratio below 1": (r"So $\sum_{j=0}^\infty r^{2j} = 1 / (1 - r^2)$.", "conditional"),
}
NOT_CONFIRMED = {
    "a lag that may be zero": (
        NOISE + r"Let $y_t = e_t + e_{t-1}$. For $h \ge 0$, $Cov(y_t, y_{t-h}) = 0$.",
        UNCONFIRMED,
    ),
    "a regressor is not fixed under its own covariance": (PANEL + r"Then $Cov(x_{it}, \alpha_i) = 0$.", UNCONFIRMED),
    "an estimate is no constant": (PANEL + r"Then $Var(\hat\gamma + u_{it}) = \sigma^2$.", UNCONFIRMED),
    "a series that diverges": (r"So $\sum_{j=0}^\infty 2^j = -1$.", UNCONFIRMED),
    "a ratio that is a fraction above 1": (r"So $\sum_{j=0}^\infty (3/2)^j = -2$.", UNCONFIRMED),
    "a ratio that is a power above 1": (r"So $\sum_{j=0}^\infty 2^{2j} = -1/3$.", UNCONFIRMED),
    "a ratio that is a root above 1": (r"So $\sum_{j=0}^\infty (\sqrt{2})^j = 1 / (1 - \sqrt{2})$.", UNCONFIRMED),
    "a forecast looks only ahead": (AR + r"Then $E[e_t \mid y_t] = 0$.", UNCONFIRMED),
}
NO_FALSE_ALARM = {
    "exogeneity in each of two periods": (
        PANEL + r"In particular $$Cov(x_{i1}, u_{i1}) = Cov(x_{i2}, u_{i2}) = 0.$$",
        "given",
    ),
    "a null hypothesis in words": (
        ONE_WAY + r"When the treatments are alike, the two lines agree. Then $$E(MS_A) = E(MS_E).$$",
        UNREPORTED,
    ),
    "errors with a recurrence that is not read": (
        PANEL + r"Suppose $u_{it} = u_{i,t-1} + r_{it}$. Then $$Cov(\Delta u_{it}, \Delta u_{i,t-1}) = 0.$$",
        UNREPORTED,
    ),
    "lags that only the words restrict": (
        NOISE + r"Let $y_t = e_t + \theta e_{t-1}$. Beyond the first lag, $$Cov(y_t, y_{t-h}) = 0.$$",
        UNREPORTED,
    ),
    "a forward difference": (
        r"Let $\Delta x_t = x_{t+1} - x_t$. Then $$\sum_{t=1}^n \Delta x_t = x_{n+1} - x_1.$$",
        UNREPORTED,
    ),
}


@cases(READ | NOT_CONFIRMED | NO_FALSE_ALARM)
def test_the_last_step_gets_its_outcome(text, expected):
    expect_last(text, expected)


def test_an_equation_that_restates_a_recurrence_is_a_claim():
    expect(AR + r"So $y_t = \phi^2 y_{t-2} + \phi e_{t-1} + e_t$.", "given, given, proved")
