"""Fitting a line from summary statistics, as textbook exercises give them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from numeric.data.typed_numbers import required
from numeric.errors import DataError
from numeric.fitting.result import Fit
from numeric.fitting.solution import Design, constant_column_error, solve_from_scatter

_Statistics = dict[str, Fraction]

# For each statistic that a fit needs, the others that can stand for it. Each may use the rows above it.
_ROUTES: dict[str, dict[str, Callable[[Fraction, _Statistics], Fraction]]] = {
    "n": {},
    "mean_x": {"sum_x": lambda total, known: total / known["n"]},
    "mean_y": {"sum_y": lambda total, known: total / known["n"]},
    "sxx": {
        "sum_xx": lambda total, known: total - known["n"] * known["mean_x"] ** 2,
        "sd_x": lambda sd, known: sd**2 * (known["n"] - 1),
        "var_x": lambda variance, known: variance * (known["n"] - 1),
    },
    "sxy": {
        "sum_xy": lambda total, known: total - known["n"] * known["mean_x"] * known["mean_y"],
        "cov": lambda covariance, known: covariance * (known["n"] - 1),
        "r": lambda r, known: r * known["sd_x"] * known["sd_y"] * (known["n"] - 1),
    },
    "syy": {
        "sum_yy": lambda total, known: total - known["n"] * known["mean_y"] ** 2,
        "sd_y": lambda sd, known: sd**2 * (known["n"] - 1),
        "var_y": lambda variance, known: variance * (known["n"] - 1),
        "sse": lambda sse, known: sse + known["sxy"] ** 2 / known["sxx"],
    },
}
STATISTICS = tuple(name for needed, routes in _ROUTES.items() for name in (needed, *routes))
GROUPS = ("n0", "n1", "mean0", "mean1", "sse")
_NEVER_NEGATIVE = ("sd_x", "sd_y", "var_x", "var_y", "sse")


def _count(value: Any, name: str) -> int:
    count = required(value, name)
    if count.denominator != 1 or count < 1:
        raise DataError(f"{name} is {value}; it must be a whole number, at least 1")
    return int(count)


def _require_known(names: Iterable[str]) -> None:
    for name in names:
        if name not in STATISTICS:
            raise DataError(f"there is no summary statistic {name!r}; choose from {', '.join(STATISTICS)}")


def _only_route(needed: str, given: Iterable[str]) -> str:
    choices = [needed, *_ROUTES[needed]]
    found = [name for name in choices if name in given]
    if len(found) > 1:
        raise DataError(f"{' and '.join(found)} tell the same thing; give only one of them")
    if not found:
        raise DataError(f"the summary statistics lack {' or '.join(choices)}")
    return found[0]


def fit_summary(*, x: str = "x", y: str = "y", level: float = 0.95, **statistics: Any) -> Fit:
    """Fit a simple regression from summary statistics, given as keywords, with no rows of data.

    It needs n, mean_x, mean_y, sxx, sxy and syy, the last three taken about the means. Others may stand in for them:
    the raw sums sum_x, sum_y, sum_xx, sum_xy and sum_yy; sd_x, sd_y, var_x or var_y; cov, or r with both sd; and sse
    for syy. `x` and `y` are only the variables' names, and `level` is the confidence level. Raises DataError if a
    statistic is unknown, missing, redundant or impossible.

    >>> fit_summary(n=5, mean_x=3, mean_y=3, sxx=10, sxy=9.75, syy=13.125).slope
    0.975
    """
    design = Design(y, (x,))
    _require_known(statistics)
    known = {name: required(value, name) for name, value in statistics.items()}
    routes = {needed: _only_route(needed, statistics) for needed in _ROUTES}
    if "r" in known and not {"sd_x", "sd_y"} <= set(known):
        raise DataError("r needs sd_x and sd_y")
    for name in _NEVER_NEGATIVE:
        if known.get(name, 0) < 0:
            raise DataError(f"{name} is {statistics[name]}; it cannot be negative")
    n = _count(statistics["n"], "n")
    design.require_rows(n)
    for needed, route in routes.items():
        if route != needed:
            known[needed] = _ROUTES[needed][route](known[route], known)
        if known.get("sxx") == 0:
            raise constant_column_error(design, x)
    sxx, sxy, syy = known["sxx"], known["sxy"], known["syy"]
    if sxx < 0 or sxy**2 > sxx * syy:
        raise DataError(
            f"no sample has these statistics: they give Sxx = {float(sxx):g}, Sxy = {float(sxy):g} and "
            f"Syy = {float(syy):g}, but Sxx must be positive and Sxy² at most Sxx·Syy"
        )
    return Fit(solve_from_scatter(design, n, [known["mean_x"], known["mean_y"]], [[sxx, sxy], [sxy, syy]]), level=level)


def fit_groups(
    sizes: Sequence[Any], means: Sequence[Any], sse: Any, *, x: str = "x", y: str = "y", level: float = 0.95
) -> Fit:
    """Fit y on a 0/1 regressor from each group's size and mean (group 0 first) and the residual sum of squares."""
    if len(sizes) != 2 or len(means) != 2:
        raise DataError("give two group sizes and two group means, those of group 0 first")
    n0, n1 = (_count(size, "a group's size") for size in sizes)
    mean0, mean1 = (required(mean, "a group's mean") for mean in means)
    sxx = Fraction(n0 * n1, n0 + n1)
    sum_y = n0 * mean0 + n1 * mean1
    return fit_summary(
        x=x, y=y, level=level, n=n0 + n1, sum_x=n1, sum_y=sum_y, sxx=sxx, sxy=sxx * (mean1 - mean0), sse=sse
    )


def fit_statistics(given: Mapping[str, Any], x: str, y: str, level: float) -> Fit:
    """Fit a line from summary statistics by name: those of `fit_summary`, or n0, n1, mean0, mean1, sse for two groups.

    `x` and `y` are only the variables' names, and `level` is the confidence level. Raises DataError if a statistic is
    unknown, missing or impossible.
    """
    if not given.keys() & GROUPS[:-1]:
        _require_known(given)
        return fit_summary(x=x, y=y, level=level, **given)
    if set(given) != set(GROUPS):
        raise DataError(f"two groups are described by exactly these: {', '.join(GROUPS)}")
    n0, n1, mean0, mean1, sse = (given[name] for name in GROUPS)
    return fit_groups([n0, n1], [mean0, mean1], sse, x=x, y=y, level=level)
