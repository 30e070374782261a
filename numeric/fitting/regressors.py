"""From a model's variables to the columns of numbers that are fitted."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from numeric.data.numerals import is_numeral
from numeric.data.typed_numbers import required
from numeric.errors import DataError
from numeric.fitting.dataset import Dataset
from numeric.fitting.formula import Factor, Transform, Variable, plain_variable
from numeric.fitting.solution import MOST_REGRESSORS, Design


@dataclass(frozen=True)
class RegressionModel:
    """The specification of a regression: how its response and each regressor are made from the columns of the data.

    It has no estimates. A categorical variable appears in `regressors` as 0/1 dummies. `levels` lists each category's
    labels, with the base level first, and `intercept` says whether there is one.
    """

    response: Variable
    regressors: tuple[Variable, ...]
    intercept: bool
    # The levels of each category, with its base first.
    levels: Mapping[str, Sequence[str]]

    @property
    def design(self) -> Design:
        """The names of the model's response and regressors, and whether it has an intercept, as a `Design`."""
        return Design(self.response.name, tuple(each.name for each in self.regressors), self.intercept)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the data columns of which the regressors are made, each once: x alone for x and x^2."""
        return _columns_of(self.regressors)

    @property
    def is_rational(self) -> bool:
        """True if there is no logarithm or root, so that the model can be fitted in fractions."""
        return all(variable.is_rational for variable in (self.response, *self.regressors))

    def point(self, values: Mapping[str, Any]) -> list[Fraction]:
        """Return each regressor's value, given the data columns' values by name: [3, 9] for x and x^2 at {"x": 3}."""
        return [self.value_at(variable, values) for variable in self.regressors]

    def value_at(self, variable: Variable, values: Mapping[str, Any]) -> Fraction:
        """Return the value of a variable such as log(x) or x:z at one point, given the data columns' `values` by name.

        A dummy gives 0 or 1. Raises DataError for a value that is no number, an unknown level of a category, or a
        logarithm or root that is undefined.
        """
        return math.prod((self._factor_at(each, values[each.column]) for each in variable.factors), start=Fraction(1))

    def _factor_at(self, factor: Factor, value: Any) -> Fraction:
        if factor.level:
            return Fraction(find_level(factor.column, self.levels[factor.column], str(value)) == factor.level)
        number = required(value, f"the value of {factor.column!r}")
        if factor.transform is Transform.NONE:
            return number**factor.power
        (result,) = _transformed(factor, np.array([float(number)]), None)
        return Fraction(result)


def plain_model(design: Design) -> RegressionModel:
    """Return the model whose response and regressors are the design's columns as they stand."""
    return RegressionModel(
        plain_variable(design.response), tuple(map(plain_variable, design.regressors)), design.intercept, {}
    )


def model_of(data: Dataset, y: str, xs: Sequence[str], intercept: bool = True) -> tuple[RegressionModel, Dataset]:
    """Return the regression of `y` on `xs`, and the dataset less the rows that lack a value that it needs.

    Each is a column or a formula for which `data` was read. Categories become dummies. Raises DataError for a repeated
    variable, or a category as the response.
    """
    response = data.variables[y][-1]
    if any(factor.transform is Transform.CATEGORY for factor in response.factors):
        raise DataError(f"the response {y!r} must be a number, not a category")
    variables = _distinct_regressors(data, xs)
    if any(response.is_same_as(variable) for variable in variables):
        raise DataError(f"{response.name!r} is given twice, as the response and as a regressor")
    used = data.with_rows(data.complete_rows(_columns_of([response, *variables])))
    categories = [factor for each in variables for factor in each.factors if factor.transform is Transform.CATEGORY]
    bases = {factor.column: factor.base for factor in categories if factor.base}
    levels = {factor.column: levels_of(used, factor.column, bases.get(factor.column, "")) for factor in categories}
    return RegressionModel(response, tuple(_with_indicators(variables, levels, intercept)), intercept, levels), used


def _columns_of(variables: Sequence[Variable]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(factor.column for variable in variables for factor in variable.factors))


def _distinct_regressors(data: Dataset, texts: Sequence[str]) -> list[Variable]:
    """Each text's variables. A factor that `a*b` brings in is left out if it is a regressor anyway."""
    named = [data.variables[text][-1] for text in texts]
    found: list[Variable] = []
    for text, whole in zip(texts, named, strict=True):
        if any(map(whole.is_same_as, found)):
            raise DataError(f"{whole.name!r} is given twice")
        found += [each for each in data.variables[text][:-1] if not any(map(each.is_same_as, [*named, *found]))]
        found.append(whole)
    return found


def levels_of(data: Dataset, column: str, base: str = "") -> list[str]:
    """Return the distinct labels of a category's column in order, by number or alphabet, with any `base` first.

    Raises DataError if there are fewer than 2 or more than 200, or if `base` is not among them.
    """
    labels = {label for label in data.columns[column] if label is not None}
    if len(labels) < 2:
        raise DataError(f"the category {column!r} needs at least two levels in the rows used")
    if len(labels) > MOST_REGRESSORS:
        raise DataError(f"the category {column!r} has {len(labels):,} levels; at most {MOST_REGRESSORS} are fitted")
    levels = sorted(labels, key=lambda label: (_as_number(label), label.casefold(), label))
    first = find_level(column, levels, base) if base else levels[0]
    return [first, *[level for level in levels if level != first]]


def _as_number(label: str) -> float:
    """A label's value if it is a plain number, or else infinity."""
    try:
        return float(label) if is_numeral(label) else math.inf
    except ValueError:
        return math.inf


def find_level(column: str, levels: Sequence[str], typed: str) -> str:
    """Return the one of a category's `levels` that a user typed, ignoring letter case unless it tells two apart.

    Raises DataError, naming the column, if there is none.
    """
    found = [typed] if typed in levels else [level for level in levels if level.casefold() == typed.casefold()]
    if len(found) != 1:
        raise DataError(f"{column!r} has no level {typed!r}; its levels are {', '.join(map(repr, levels[:20]))}")
    return found[0]


def _with_indicators(
    variables: Sequence[Variable], levels: Mapping[str, Sequence[str]], intercept: bool
) -> Iterator[Variable]:
    """The regressors, with an indicator for each level of a category other than its base.

    With no intercept, the first category that stands alone keeps its base too.
    """
    has_constant = intercept
    for variable in variables:
        _require_margins(variable, variables)
        keeps_base = not has_constant and [each.transform for each in variable.factors] == [Transform.CATEGORY]
        has_constant = has_constant or keeps_base
        choices = [_indicators(factor, levels, keeps_base) for factor in variable.factors]
        if math.prod(map(len, choices)) > MOST_REGRESSORS:
            raise DataError(f"{variable.name!r} makes more than {MOST_REGRESSORS} regressors")
        yield from map(Variable, product(*choices))


def _indicators(factor: Factor, levels: Mapping[str, Sequence[str]], keeps_base: bool) -> list[Factor]:
    if factor.transform is not Transform.CATEGORY:
        return [factor]
    own = levels[factor.column]
    return [replace(factor, base="", level=level) for level in (own if keeps_base else own[1:])]


def _require_margins(variable: Variable, variables: Sequence[Variable]) -> None:
    """A category's base is left out of a product, so the rest of the product must be a regressor that stands for it."""
    for factor in variable.factors:
        rest = Variable(tuple(each for each in variable.factors if each != factor))
        if factor.transform is Transform.CATEGORY and rest.factors and not any(map(rest.is_same_as, variables)):
            raise DataError(f"{variable.name!r} needs {rest.name!r} as a regressor too; join the factors by *")


def column_of(variable: Variable, data: Dataset, exactly: bool = False) -> Any:
    """Return a variable's value, such as log(wage), in each row: a float array, or if `exactly` a list of fractions.

    The data must have no missing values. Raises DataError where a logarithm or a root is undefined, and for any
    logarithm or root with `exactly`.
    """
    if exactly and not variable.is_rational:
        raise DataError(f"{variable.name} cannot be worked out in exact fractions")
    columns = [_factor_column(factor, data, exactly) for factor in variable.factors]
    with np.errstate(over="ignore"):
        values = math.prod(columns[1:], start=columns[0])
    return values.tolist() if exactly else values


def _factor_column(factor: Factor, data: Dataset, exactly: bool) -> Any:
    cells = data.columns[factor.column]
    if factor.level:
        return np.array([int(cell == factor.level) for cell in cells], object if exactly else float)
    if not exactly:
        return _transformed(factor, np.array(cells, float), data.rows)
    places = (f"column {factor.column!r}, row {row}" for row in data.rows)
    return np.array(list(map(required, cells, places)), object) ** factor.power


def _transformed(factor: Factor, values: Any, rows: Sequence[int] | None) -> Any:
    """A factor's values, from those of its column. Raises DataError where a logarithm or a root is undefined."""
    if factor.transform is not Transform.NONE:
        is_log = factor.transform is Transform.LOG
        outside = np.flatnonzero(values <= 0 if is_log else values < 0)
        if len(outside):
            row = "" if rows is None else f", row {rows[outside[0]]}"
            others = f" (nor in {len(outside) - 1} more)" if len(outside) > 1 else ""
            value = f"{values[outside[0]]:g}"
            raise DataError(f"column {factor.column!r}{row}: {factor.first_power.name} has no value at {value}{others}")
        values = np.log(values) if is_log else np.sqrt(values)
    with np.errstate(over="ignore"):
        return values**factor.power
