"""Words that limit an assumption, or give a symbol another meaning, leave no step proved or wrong by the usual one."""

from tests.notes.outcomes import LINE, cases, expect, expect_last

DUMMY = r"Let $W \in \{0,1\}$. "
NO_SELECTION = r" Then $E[Y_1 \mid W=1] = E[Y_1]$."
PRODUCT = " Then $E[VZ] = E[V]E[Z]$."
DEVIATIONS = r" Then $$\sum_{i=1}^n (z_i - \bar z)^2 = \sum_{i=1}^n z_i^2 - n \bar z^2.$$"
GROUPS = r"Let $y_{ij} = \mu + \alpha_i + \varepsilon_{ij}$ for $i = 1, \dots, k$ and $j = 1, \dots, m$. "
NORMAL_ERRORS = r"The $\varepsilon_{ij}$ are iid $N(0, \sigma^2)$. "
GROUP_MEAN = r" Then $Var(\bar y_{i.}) = \sigma^2/m$."
GRAND_MEAN = r" Then $$\bar y_{..} = \frac{1}{k} \sum_{i=1}^k \bar y_{i.}.$$"
TWO_NORMALS = r"Let $U \sim N(1, 5)$ and $V \sim N(2, 12)$ be independent. Then $U + V \sim N(3, 17)$."
AVERAGE = r"Let $z_t = a_t + \theta a_{t-1}$, where $a_t$ is white noise with variance $\sigma^2$. "
LAG_ONE = r" Then $Cov(z_t, z_{t-1}) = \theta \sigma^2$."
CELLS = r"Let $F$ and $M$ be dummies, and $Y = \alpha + \beta F + \gamma M + \delta FM + u$ with $E[u \mid F,M] = 0$. "
SLIP = r" $$\sum (z_i - \bar z)^2 = \sum z_i^2 - n \bar z$$"


@cases(
    {
        "no condition": (DUMMY + r"Assume $(Y_0, Y_1) \perp W$." + NO_SELECTION, "proved"),
        "a reason": (DUMMY + r"Assume $(Y_0, Y_1) \perp W$ by design." + NO_SELECTION, "proved"),
        "given a variable": (DUMMY + r"Assume $(Y_0, Y_1) \perp W$ given $Z$." + NO_SELECTION, "conditional"),
        "which is then used": (
            DUMMY + r"Assume $(Y_0, Y_1) \perp W$ given $Z$. Then $E[Y_1 \mid W=1, Z] = E[Y_1 \mid Z]$.",
            "proved",
        ),
        "a condition first": (DUMMY + r"Within a village, $(Y_0, Y_1) \perp W$." + NO_SELECTION, "conditional"),
        "unknown words": (DUMMY + r"Assume $(Y_0, Y_1) \perp W$ once age is matched." + NO_SELECTION, "conditional"),
        "a covariance": ("Assume $Cov(V, Z) = 0$." + PRODUCT, "proved"),
        "a covariance in a subgroup": ("Assume $Cov(V, Z) = 0$ among graduates." + PRODUCT, "conditional"),
        "a given day": ("On a given day, let $V$ and $Z$ have $Cov(V, Z) = 0$." + PRODUCT, "proved"),
        "conditionally": ("Conditionally on $W$, let $V$ and $Z$ be independent." + PRODUCT, "conditional"),
        "independent": ("Let $V$ and $Z$ be independent random variables." + PRODUCT, "proved"),
        "independent in a subgroup": ("Let $V$ and $Z$ be independent for twins." + PRODUCT, "conditional"),
        "errors, given the regressors": (
            LINE + r"Assume $E[\varepsilon_i] = 0$ given $x$. Then $E[\hat\beta_1] = \beta_1$.",
            "proved",
        ),
    }
)
def test_a_condition_in_words_limits_an_assumption(text, expected):
    expect_last(text, expected)


@cases(
    {
        "plain": (r"Let $V$ be independent of $Z$. Then $E[V^2 \mid Z] = E[V^2]$.", "proved"),
        "in the mean": (r"Let $V$ be mean independent of $Z$. Then $E[V^2 \mid Z] = E[V^2]$.", "conditional"),
        "what that does give": (r"Let $V$ be mean independent of $Z$. Then $E[V \mid Z] = E[V]$.", "proved"),
        "after the word": (r"Let $V$ and $Z$ be independent in mean. Then $E[V^2 Z] = E[V^2] E[Z]$.", "conditional"),
        "an adverb": ("Take locally independent $V$ and $Z$." + PRODUCT, "conditional"),
        "an adverb that adds nothing": ("Take statistically independent $V$ and $Z$." + PRODUCT, "proved"),
    }
)
def test_a_lesser_independence_is_not_independence(text, expected):
    expect_last(text, expected)


@cases(
    {
        "an estimator": (r"Let $c$ be an estimator of $\theta$. Then $E[c^2] = (E[c])^2$.", "warning or error"),
        "its variance": (r"Let $c$ be an estimator of $\theta$. Then $Var(c) = E[c^2] - (E[c])^2$.", "proved"),
        "unread words": ("Let $a$ be the winning bid. Then $E[aZ] = a E[Z]$.", "conditional"),
        "a number": ("Let $a$ be a real number. Then $E[aZ] = a E[Z]$.", "proved"),
        "a comma after a number": ("For an integer $a$, the product has $E[aZ] = a E[Z]$.", "proved"),
        "the next clause": ("Multiplying by $a$, the usual rule implies $E[aZ] = a E[Z]$.", "proved"),
        "no words": ("Note that $E[aZ] = a E[Z]$.", "proved"),
        "fixed effects": (GROUPS + NORMAL_ERRORS + GROUP_MEAN, "proved"),
        "random effects": (GROUPS + NORMAL_ERRORS + "The levels are random." + GROUP_MEAN, "conditional"),
        "random slopes": (r"We allow random slopes. Then $E[\gamma_i Z_i] = \gamma_i E[Z_i]$.", "conditional"),
    }
)
def test_a_letter_that_words_may_make_random_is_no_sure_constant(text, expected):
    expect_last(text, expected)


@cases(
    {
        "the sample mean": (r"Let $\bar z$ be the sample mean of the heights." + DEVIATIONS, "proved"),
        "a remark on it": (r"Here $\bar z$ is an unbiased estimator of the population mean." + DEVIATIONS, "proved"),
        "a trimmed mean": (r"We use the trimmed mean $\bar z$." + DEVIATIONS, "conditional"),
        "an unknown name": (r"Let $\bar z$ denote the midrange." + DEVIATIONS, "conditional"),
        "part of the data": (r"Write $\bar z$ for the mean of the last ten." + DEVIATIONS, "conditional"),
        "another letter's bar": (r"Let $\bar x$ denote the midrange." + DEVIATIONS, "proved"),
        "the usual meaning again": (
            r"Let $\bar z$ denote the midrange. Later we let $\bar z$ be the average." + DEVIATIONS,
            "proved",
        ),
        "a step that fails": (r"Let $\bar z$ denote the midrange." + SLIP, "not-checked"),
        "residuals": (LINE + r"Let $e_i$ be the OLS residual. Then $\sum e_i = 0$.", "proved"),
        "two names": (LINE + r"Let $e_i$ be the residual and let $m = 2n$. Then $\sum e_i = 0$.", "proved"),
        "other residuals": (LINE + r"Let $e_i$ be the studentised residual. Then $\sum e_i = 0$.", "conditional"),
        "equal groups": (GROUPS + GRAND_MEAN, "proved"),
        "unequal groups": (GROUPS + "In fact the design is unbalanced." + GRAND_MEAN, "conditional"),
        "equal again": ("Some designs are unbalanced. Ours is balanced. " + GROUPS + GRAND_MEAN, "proved"),
        "variances": (TWO_NORMALS, "proved"),
        "deviations": ("Normal laws are written with their standard deviation. " + TWO_NORMALS, "conditional"),
        "a first difference": (r"Let $\Delta$ be the first difference. So $\Delta y_t = y_t - y_{t-1}$.", "proved"),
        "a yearly one": (r"Let $\Delta$ be the annual change. So $\Delta y_t = y_t - y_{t-1}$.", "conditional"),
        "natural logarithms": (r"We take logs. Then $\frac{d}{dz} \log z^2 = 2/z$.", "proved"),
        "another base": (r"We take logs in base two. Then $\frac{d}{dz} \log z^2 = 2/z$.", "conditional"),
        "dots as totals": (GROUPS + r"A dot marks a sum. Then $y_{i.} = m \bar y_{i.}$.", "proved"),
        "dots as means": (GROUPS + r"A dot marks a mean. Then $y_{i.} = m \bar y_{i.}$.", "conditional"),
        "an inequality's name": ("Before Cauchy-Schwarz, note that $Var(2Z) = 4 Var(Z)$.", "proved"),
        "what it estimates": (r"We have an estimate of the true mean $\bar z$." + DEVIATIONS, "proved"),
        "no variance": ("Let $Z$ have infinite variance. Then $Var(2Z) = 4 Var(Z)$.", "conditional"),
    }
)
def test_a_convention_that_words_contest_is_a_guess(text, expected):
    expect_last(text, expected)


@cases(
    {
        "no words": ("We have" + SLIP, "error"),
        "usual words": ("Let $z_i$ be the observations. Then" + SLIP, "error"),
        "unread words": ("Let $z_i$ be the sign of the return. Then" + SLIP, "warning"),
        "in an earlier paragraph": ("Let $z_i$ be the sign of the return.\n\nWe have" + SLIP, "error"),
        "zero and one": (r"Put $z_i$ at 1 for owners and 0 for tenants. So $\sum z_i^2 = \sum z_i$.", "conditional"),
        "between them": (r"Each $z_i$ lies between 0 and 1. So $$\sum z_i^2 = \sum z_i$$", "error or warning"),
        "terms left out": (
            r"Omitting the terms without $b$, $$\sum (y_i - b)^2 = n b^2 - 2 b \sum y_i$$",
            "not-checked",
        ),
    }
)
def test_a_step_that_unread_words_may_explain_is_no_error(text, expected):
    expect_last(text, expected)


@cases(
    {
        "white noise": (AVERAGE + LAG_ONE, "proved"),
        "a correlated series": (AVERAGE + "The series is autocorrelated." + LAG_ONE, "proved"),
        "correlated shocks": (AVERAGE + "In truth the $a_t$ are autocorrelated." + LAG_ONE, "conditional"),
        "a law before the errors": (GROUPS + r"It has independent $N(0, \sigma^2)$ errors." + GROUP_MEAN, "proved"),
    }
)
def test_what_words_state_of_the_errors_is_not_asked_for(text, expected):
    expect_last(text, expected)


@cases(
    {
        "the next topic": (SLIP + "\nThe naive formula loses digits.", "error"),
        "this formula": (SLIP + "\nThis is naive.", "not-checked"),
        "its mistake": (SLIP + "\nThe mistake is the square.", "not-checked"),
    }
)
def test_the_next_sentence_denies_a_formula_only_if_it_is_about_it(text, expected):
    expect_last(text, expected)


def test_the_mean_of_a_cell_is_a_claim_and_leaves_the_model_in_force():
    cells = r"The means are $E[Y \mid F=1, M=0] = \alpha + \beta$ and $E[Y \mid F=0, M=1] = \alpha - \gamma$."
    later = r" Also $E[Y \mid F=1, M=1] - E[Y \mid F=0, M=1] = \beta + \delta$."
    expect(CELLS + cells + later, "given, given, proved, warning or error, proved")


def test_a_repair_brackets_a_divisor_after_a_slash():
    step = expect_last(GROUPS + NORMAL_ERRORS + r"Then $Var(\bar y_{..}) = \sigma^2/k$.", "warning or error")
    assert r"\sigma^2/(k m)" in str(step.fix)
