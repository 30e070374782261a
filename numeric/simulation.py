"""The sampling distribution of any statistic of a simple regression, by drawing many samples at once."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from numeric.errors import DataError
from numeric.fitting.arrays import Array

# Each law has mean 0 and variance 1.
LAWS: Mapping[str, Callable[[np.random.Generator, tuple[int, int]], Array]] = {
    "normal": lambda random, shape: random.standard_normal(shape),
    "uniform": lambda random, shape: random.uniform(-math.sqrt(3), math.sqrt(3), shape),
    "skewed": lambda random, shape: random.standard_exponential(shape) - 1,
}
_OPERATIONS: Mapping[str, Callable[..., Any]] = {
    "add": lambda *parts: reduce(operator.add, parts),
    "mul": lambda *parts: reduce(operator.mul, parts),
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "sqrt": np.sqrt,
    "log": np.log,
    "exp": np.exp,
    "abs": np.abs,
    "pi": lambda: math.pi,
    "named": lambda body: body,
    "delta": lambda a, b: float(a == b),
    **dict(
        zip(
            ("=", "!=", "<", "<=", ">", ">="),
            (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal),
            strict=True,
        )
    ),
}
# Samples are drawn in batches of about this many numbers, and one batch may take this many steps.
_BATCH, _MOST_STEPS = 1_000_000, 1_000_000
MOST_DRAWS = 50_000_000


class _Batch:
    """Evaluates terms on many samples: a random value is an array with one entry for each sample."""

    def __init__(self, setting: Any, values: Mapping[str, Any]) -> None:
        self._setting, self._values = setting, values
        self._members: dict[tuple[Any, ...], Any] = {}
        self._steps = 0

    def value(self, term: Any, at: Mapping[Any, int]) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise DataError("the statistic takes too many steps to simulate; try a smaller sample")
        if term.op in _OPERATIONS:
            return _OPERATIONS[term.op](*[self.value(part, at) for part in term.args])
        if term.op == "num":
            return np.float64(term.data)
        if term.op == "index" and term in at:
            return np.float64(at[term])
        if term.op == "sym":
            return self._member(term.data, tuple(int(self.value(index, at)) for index in term.args))
        if term.op not in ("sum", "prod", "mean", "coef"):
            raise DataError(
                "only a number worked out from the sample can be simulated: no free index, moment or matrix"
            )
        key = (term, *[at.get(index) for index in sorted(term.free, key=lambda index: index.data)])
        if key not in self._members:
            self._members[key] = self._over_rows(term, at)
        return self._members[key]

    def _member(self, name: str, indices: tuple[int, ...]) -> Any:
        if name in self._values and all(1 <= index <= len(self._values[name]) for index in indices):
            return self._values[name][indices[0] - 1] if indices else np.float64(self._values[name])
        if name in self._values:
            raise DataError(f"there is no observation {indices[0]}: the sample has {len(self._values[name])}")
        meaning = self._setting.meaning(name)
        if meaning is None:
            raise DataError(f"{name.replace('#', '%s') % indices} has no value; define it with --given")
        if (name, indices) not in self._members:
            self._members[name, indices] = self.value(meaning.body, dict(zip(meaning.head.args, indices, strict=True)))
        return self._members[name, indices]

    def _over_rows(self, term: Any, at: Mapping[Any, int]) -> Any:
        body, index, *rest = term.args
        counted = term.op in ("mean", "coef")
        first, last = 1 if counted else int(self.value(rest[0], at)), int(self.value(rest[not counted], at))
        if last - first > _MOST_STEPS:
            raise DataError("a sum has too many terms to simulate")
        rows = [{**at, index: row} for row in range(first, last + 1)]
        if term.op == "coef":
            weights, response, *regressors = ([self.value(part, row) for row in rows] for part in (body, *rest[1:]))
            return _coefficients(weights, response, regressors)[term.data]
        parts = (self.value(body, row) for row in rows if all(self.value(test, row) for test in rest[2:]))
        return math.prod(parts) if term.op == "prod" else sum(parts) / (last if counted else 1)


def _coefficients(weights: Sequence[Any], response: Sequence[Any], regressors: Sequence[Sequence[Any]]) -> Any:
    roots = np.sqrt(weights)
    design, observed = np.transpose(regressors), np.array(response)
    solver = np.linalg.pinv(design * roots[:, None]) * roots
    rough = solver @ observed
    # Fitting the residuals again restores the digits that a regressor far from 0 costs.
    return rough + solver @ (observed - design @ rough)


def simulate(
    terms: Sequence[Any],
    setting: Any,
    values: Mapping[str, Any],
    error: str,
    sd: float,
    law: str,
    n: int,
    samples: int,
    seed: int,
) -> list[Array]:
    """Each term's value in each sample. `values` gives what is fixed; the n members of `error` are drawn afresh."""
    if n * samples > MOST_DRAWS:
        raise DataError(f"{samples:,} samples of {n:,} need more than {MOST_DRAWS:,} draws; ask for fewer")
    random, size = np.random.default_rng(seed), _BATCH // n
    found: list[list[Array]] = [[] for _ in terms]
    for start in range(0, samples, size):
        count = min(size, samples - start)
        batch = _Batch(setting, {**values, error: sd * LAWS[law](random, (n, count))})
        with np.errstate(all="ignore"):
            for term, results in zip(terms, found, strict=True):
                results.append(np.broadcast_to(batch.value(term, {}), count))
    return [np.concatenate(results) for results in found]
