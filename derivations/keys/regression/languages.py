"""How R, Stata and Python each read data, make a column, fit a model and test it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScriptLanguage:
    """The code templates of one language (R, Stata or Python) for reading data, fitting a regression and testing it.

    A field in braces is filled in, and a new line separates statements.
    """

    name: str
    comment: str
    # What ends a line that goes on.
    continuation: str
    opening: str
    column: str
    function: str
    power: str
    indicator: str
    assignment: str
    joint: str
    # What is added to the regressors, or else to the options, to leave out the intercept.
    no_intercept: tuple[str, str]
    fit: str
    robust_fit: str
    intervals: str
    intercept: str
    combination: str
    group_summary: str
    joint_test: str
    restriction: str
    restriction_joint: str


R = ScriptLanguage(
    name="R",
    comment="#",
    continuation="",
    opening='d <- read.csv("{file}", na.strings = "", encoding = "UTF-8")',
    column="d${name}",
    function="{function}({argument})",
    power="^",
    indicator="as.numeric({column} == {level})",
    assignment="d${name} <- {value}",
    joint=" + ",
    no_intercept=(" + 0", ""),
    fit="m <- lm({y} ~ {xs}, data = d)\nV <- vcov(m)\nsummary(m)\nconfint(m, level = {level})\nanova(m)",
    robust_fit='m <- lm({y} ~ {xs}, data = d)\nV <- sandwich::vcovHC(m, type = "HC1")\nsummary(m)$r.squared\n'
    "lmtest::coeftest(m, vcov. = V)\nlmtest::coefci(m, vcov. = V, level = {level})",
    intervals="lmtest::coefci(m, vcov. = V, level = {level})",
    intercept="(Intercept)",
    combination="w <- c({weights})\nestimate <- sum(w * coef(m)){less}\nse <- sqrt(drop(w %*% V %*% w))\n"
    "c(estimate = estimate, se = se, t = estimate / se)",
    group_summary="aggregate({y} ~ {by}, d, function(v) c(n = length(v), mean = mean(v), sd = sd(v)))",
    joint_test="car::linearHypothesis(m, c({restrictions}), vcov. = V)",
    restriction='"{sum} = {value}"',
    restriction_joint=", ",
)
STATA = ScriptLanguage(
    name="Stata",
    comment="*",
    continuation=" ///",
    opening='import delimited using "{file}", varnames(1) case(preserve) asdouble encoding(utf-8) clear',
    column="{name}",
    function="{function}({argument})",
    power="^",
    indicator="cond(missing({column}), ., {column} == {level})",
    assignment="generate double {name} = {value}",
    joint=" ",
    no_intercept=("", " noconstant"),
    fit="regress {y} {xs}, level({percent}){options}",
    robust_fit="regress {y} {xs}, level({percent}) vce(robust){options}",
    intervals="regress, level({percent})",
    intercept="_cons",
    combination="lincom {sum}{less}, level({percent})",
    group_summary="oneway {y} {by}, tabulate",
    joint_test="test {restrictions}",
    restriction="({sum} = {value})",
    restriction_joint=" ",
)
PYTHON = ScriptLanguage(
    name="Python",
    comment="#",
    continuation="",
    opening="import numpy as np\nimport pandas as pd\nimport statsmodels.formula.api as smf\n"
    'd = pd.read_csv("{file}", keep_default_na=False, na_values="")',
    column='d["{name}"]',
    function="np.{function}({argument})",
    power=" ** ",
    indicator="({column} == {level}).astype(float).mask({column}.isna())",
    assignment='d["{name}"] = {value}',
    joint=" + ",
    no_intercept=(" + 0", ""),
    fit='m = smf.ols("{y} ~ {xs}", d).fit()\nprint(m.summary(alpha={alpha}), m.ssr)',
    robust_fit='m = smf.ols("{y} ~ {xs}", d).fit(cov_type="HC1", use_t=True)\nprint(m.summary(alpha={alpha}), m.ssr)',
    intervals="print(m.conf_int(alpha={alpha}))",
    intercept="Intercept",
    combination="print(m.t_test(([{weights}], {value})).summary(alpha={alpha}))",
    group_summary='print(d.groupby("{by}")["{y}"].agg(["count", "mean", "std"]))',
    joint_test="print(m.f_test([{restrictions}]))",
    restriction='"{sum} = {value}"',
    restriction_joint=", ",
)
