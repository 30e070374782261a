"""Student's t law, and the test and interval for one coefficient."""

import math
from dataclasses import dataclass

from scipy import special


def critical_t(df: int, level: float) -> float:
    """Return the two-sided critical value of Student's t with `df` degrees of freedom, at the confidence `level`.

    That is the t with P(−t < T < t) = level: about 2.23 for 10 and 0.95.
    """
    return -float(special.stdtrit(df, (1 - level) / 2))


def two_sided_p(df: int, t: float) -> float:
    """Return the chance that Student's t is farther from 0 than this one."""
    return 2 * float(special.stdtr(df, -abs(t)))


def statistic(top: float, bottom: float) -> float:
    """Return the ratio top / bottom of a test statistic such as t or F, without raising if the bottom is 0.

    That happens in a perfect fit. The result is then infinity with the sign of `top`, or NaN for 0/0.
    """
    return top / bottom if bottom else top * math.inf


@dataclass(frozen=True)
class Coefficient:
    """One estimate with its standard error, and the degrees of freedom and level of its test and interval."""

    name: str
    estimate: float
    se: float
    df: int
    level: float

    @property
    def t(self) -> float:
        """The t statistic for the hypothesis that the true coefficient is 0."""
        return statistic(self.estimate, self.se)

    @property
    def p(self) -> float:
        """The two-sided p-value of `t`."""
        return two_sided_p(self.df, self.t)

    @property
    def ci_low(self) -> float:
        """The lower end of the confidence interval."""
        return self.estimate - critical_t(self.df, self.level) * self.se

    @property
    def ci_high(self) -> float:
        """The upper end of the confidence interval."""
        return self.estimate + critical_t(self.df, self.level) * self.se
