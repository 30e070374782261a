"""Reading a variable of a regression, such as log(wage), exper^2, educ*female or C(region).

The text is matched against a small grammar. It is never evaluated.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from itertools import combinations

from numeric.errors import DataError

HIGHEST_POWER = 20
FORMS = "a variable is a column, or is made of columns as in log(x), sqrt(x), x^2, x*z, x:z or C(x)"
_MOST_FACTORS = 4
_LONGEST = 500
# A name with brackets or operators in it stands between backticks.
_NAME = r"`[^`]+`|[^`()*:^²³,]+?"
_FACTOR = re.compile(
    rf"\s*(?:(?P<function>\w+)\s*\(\s*(?P<argument>{_NAME})\s*(?:,\s*(?:base\s*=\s*)?(?P<base>[^()]+?)\s*)?\)"
    rf"|(?P<column>{_NAME}))\s*(?:(?:\^|\*\*)\s*(?P<power>\d{{1,3}})|(?P<raised>[²³]))?\s*(?P<joint>[*:](?!\*)|$)"
)


class Transform(Enum):
    """What a formula does to a column: nothing, log, sqrt, or C for a category. The value is that spelling."""

    NONE = ""
    LOG = "log"
    SQRT = "sqrt"
    CATEGORY = "C"


_FUNCTIONS = {
    "log": Transform.LOG,
    "ln": Transform.LOG,
    "sqrt": Transform.SQRT,
    "c": Transform.CATEGORY,
    "factor": Transform.CATEGORY,
}


@dataclass(frozen=True)
class Factor:
    """One factor of a regression variable: a data column, perhaps transformed and raised to a power, as in log(x)^2.

    It may also be a category, or the dummy for one `level` of it.
    """

    column: str
    transform: Transform = Transform.NONE
    power: int = 1
    # For a category: the level with which the others are compared, or "" for the first.
    base: str = ""
    # For the indicator of one level of a category: that level.
    level: str = ""

    @property
    def name(self) -> str:
        """The factor as a table prints it, such as log(wage), exper^2 or region[south]."""
        if self.level:
            return f"{self.column}[{self.level}]"
        name = self.column if self.transform is Transform.NONE else f"{self.transform.value}({self.column})"
        return name if self.power == 1 else f"{name}^{self.power}"

    @property
    def first_power(self) -> "Factor":
        """The same factor to the first power: exper for exper^2."""
        return replace(self, power=1)


@dataclass(frozen=True)
class Variable:
    """A response or a regressor: one factor, or the product of several."""

    factors: tuple[Factor, ...]

    @property
    def name(self) -> str:
        """The variable as a table prints it, such as educ:female."""
        return ":".join(factor.name for factor in self.factors)

    @property
    def is_plain(self) -> bool:
        """True if the variable is one numeric column as it stands, with no transform, power, category or product."""
        return self.factors == (Factor(self.factors[0].column),)

    @property
    def is_rational(self) -> bool:
        """True if the variable has no logarithm or root, so that its values are fractions where the data's are."""
        return all(factor.transform in (Transform.NONE, Transform.CATEGORY) for factor in self.factors)

    def is_same_as(self, other: "Variable") -> bool:
        """True if the two have the same factors, in any order."""
        return {factor.name for factor in self.factors} == {factor.name for factor in other.factors}


def plain_variable(column: str) -> Variable:
    """Return the variable that is this data column as it stands. The name is not parsed as a formula."""
    return Variable((Factor(column),))


def parse_variables(text: str) -> list[Variable]:
    """Return the variables that a text stands for, with the whole product last. Raises DataError if it has no form.

    As in R, `a*b` is a, b and their product, and `a:b` or `I(a*b)` is the product alone.

    >>> [variable.name for variable in parse_variables("ln(price) * C(shop)")]
    ['log(price)', 'C(shop)', 'log(price):C(shop)']
    """
    wrapped = re.fullmatch(r"\s*I\((.*)\)\s*", text)
    factors, joints = _factors(wrapped[1] if wrapped else text)
    if wrapped or "*" not in joints:
        return [_product(factors)]
    if ":" in joints:
        raise DataError("join the factors of a product all by * or all by :")
    sizes = range(1, len(factors) + 1)
    return list(dict.fromkeys(_product(some) for size in sizes for some in combinations(factors, size)))


def _factors(text: str) -> tuple[list[Factor], set[str]]:
    """The factors of a product, and the signs that join them."""
    factors: list[Factor] = []
    joints: set[str] = set()
    position = 0
    while len(text) <= _LONGEST and len(factors) < _MOST_FACTORS and (match := _FACTOR.match(text, position)):
        factors.append(_factor(match))
        if not match["joint"]:
            return factors, joints
        joints.add(match["joint"])
        position = match.end()
    raise DataError(FORMS)


def _factor(match: re.Match[str]) -> Factor:
    column = (match["argument"] or match["column"]).strip().strip("`")
    transform = _FUNCTIONS.get(match["function"].lower()) if match["function"] else Transform.NONE
    power = int(match["power"] or {"²": 2, "³": 3}.get(match["raised"], 1))
    if transform is None or not column:
        raise DataError(FORMS)
    if not 1 <= power <= HIGHEST_POWER:
        raise DataError(f"a power is a whole number from 1 to {HIGHEST_POWER}")
    if transform is Transform.CATEGORY and power > 1:
        raise DataError("a category has no powers")
    if match["base"] and transform is not Transform.CATEGORY:
        raise DataError("only a category has a base, as in C(region, base=north); a logarithm is the natural one")
    return Factor(column, transform, power, (match["base"] or "").strip("'\"`"))


def _product(factors: Iterable[Factor]) -> Variable:
    """The product of some factors, in which x:x is x^2."""
    powers: dict[Factor, int] = {}
    for factor in factors:
        if factor.first_power in powers and factor.transform is Transform.CATEGORY:
            raise DataError("a category has no powers")
        powers[factor.first_power] = powers.get(factor.first_power, 0) + factor.power
    return Variable(tuple(replace(root, power=power) for root, power in powers.items()))
