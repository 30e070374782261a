"""Student's t law, and the test and interval for one coefficient."""

import math
from dataclasses import dataclass

from scipy import special


def critical_t(df: int, level: float) -> float:
    """The t with the share `level` of Student's law between -t and t."""
    return -float(special.stdtrit(df, (1 - level) / 2))


def two_sided_p(df: int, t: float) -> float:
    return 2 * float(special.stdtr(df, -abs(t)))


def statistic(top: float, bottom: float) -> float:
    """A perfect fit has infinite t and F, and 0/0 is undefined."""
    return top / bottom if bottom else top * math.inf


@dataclass(frozen=True)
class Coefficient:
    name: str
    estimate: float
    se: float
    df: int
    level: float

    @property
    def t(self) -> float:
        return statistic(self.estimate, self.se)

    @property
    def p(self) -> float:
        return two_sided_p(self.df, self.t)

    @property
    def ci_low(self) -> float:
        return self.estimate - critical_t(self.df, self.level) * self.se

    @property
    def ci_high(self) -> float:
        return self.estimate + critical_t(self.df, self.level) * self.se
