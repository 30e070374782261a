"""The sampling distribution of any statistic of a simple regression, by drawing many samples at once."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from numeric.errors import DataError
from numeric.exact.evaluation.evaluator import Indices
from numeric.exact.evaluation.rules import RULES
from numeric.exact.terms import SettingLike, TermLike, free_indices, member_name
from numeric.fitting.arrays import Array
from numeric.operators import BINDERS, OpName

# Each law has mean 0 and variance 1.
ERROR_LAWS: Mapping[str, Callable[[np.random.Generator, tuple[int, int]], Array]] = {
    "normal": lambda random, shape: random.standard_normal(shape),
    "uniform": lambda random, shape: random.uniform(-math.sqrt(3), math.sqrt(3), shape),
    "skewed": lambda random, shape: random.standard_exponential(shape) - 1,
}
# Samples are drawn in batches of about this many numbers, and one batch may take this many steps.
_BATCH, _MOST_STEPS = 1_000_000, 1_000_000
MOST_DRAWS = 50_000_000

_UFUNCS: Mapping[str, np.ufunc] = {name: getattr(np, rule.ufunc) for name, rule in RULES.items() if rule.ufunc}
_NOT_A_STATISTIC = "only a number worked out from the sample can be simulated: no free index, moment or matrix"


class _BatchEvaluator:
    """Evaluates terms in floating point on many samples: a random value is an array with one entry for each sample."""

    def __init__(self, setting: SettingLike, values: Mapping[str, Any]) -> None:
        self._meanings, self._values = {**setting.equations, **setting.definitions}, values
        self._memo: dict[tuple[Any, ...], Any] = {}
        self._steps = 0

    def value(self, term: TermLike, at: Indices) -> Any:
        """Return the term's value at these indices. Raises DataError if the term is not a statistic of the sample."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise DataError("the statistic takes too many steps to simulate; try a smaller sample")
        if ufunc := _UFUNCS.get(term.op):
            arguments = [self.value(part, at) for part in term.args]
            return ufunc(*arguments) if ufunc.nin == 1 else reduce(ufunc, arguments)
        if term.op not in self._METHODS:
            raise DataError(_NOT_A_STATISTIC)
        if term.op not in BINDERS:
            return self._METHODS[term.op](self, term, at)
        key = (term, *[at.get(index) for index in free_indices(term)])
        if key not in self._memo:
            self._memo[key] = self._METHODS[term.op](self, term, at)
        return self._memo[key]

    def _integer(self, term: TermLike, at: Indices) -> int:
        return int(self.value(term, at))

    def _index(self, term: TermLike, at: Indices) -> Any:
        if term not in at:
            raise DataError(_NOT_A_STATISTIC)
        return np.float64(at[term])

    def _symbol(self, term: TermLike, at: Indices) -> Any:
        name, indices = term.data, tuple(self._integer(index, at) for index in term.args)
        if name in self._values and all(1 <= index <= len(self._values[name]) for index in indices):
            return self._values[name][indices[0] - 1] if indices else np.float64(self._values[name])
        if name in self._values:
            raise DataError(f"there is no observation {indices[0]}: the sample has {len(self._values[name])}")
        meaning = self._meanings.get(name)
        if meaning is None:
            raise DataError(f"{member_name(name, indices)} has no value; define it with --given")
        if (name, indices) not in self._memo:
            self._memo[name, indices] = self.value(meaning.body, dict(zip(meaning.head.args, indices, strict=True)))
        return self._memo[name, indices]

    def _range_values(self, term: TermLike, at: Indices) -> Iterator[Any]:
        """Return the body of a sum or a product at each index that meets its conditions."""
        body, index, first, last, *conditions = term.args
        rows = _rows(index, self._integer(first, at), self._integer(last, at), at)
        return (self.value(body, row) for row in rows if all(self.value(test, row) for test in conditions))

    def _mean(self, term: TermLike, at: Indices) -> Any:
        body, index, size = term.args
        count = self._integer(size, at)
        return sum(self.value(body, row) for row in _rows(index, 1, count, at)) / count

    def _coefficient(self, term: TermLike, at: Indices) -> Any:
        weight, index, size, *variables = term.args
        rows = _rows(index, 1, self._integer(size, at), at)
        weights, response, *regressors = ([self.value(part, row) for row in rows] for part in (weight, *variables))
        return _coefficients(weights, response, regressors)[term.data]

    # The operators that are not a NumPy ufunc of their arguments.
    _METHODS: ClassVar[Mapping[str, Callable[..., Any]]] = {
        OpName.NUM: lambda self, term, at: np.float64(term.data),
        OpName.PI: lambda self, term, at: math.pi,
        OpName.INDEX: _index,
        OpName.SYM: _symbol,
        OpName.DELTA: lambda self, term, at: float(self.value(term.args[0], at) == self.value(term.args[1], at)),
        OpName.SUM: lambda self, term, at: sum(self._range_values(term, at), 0.0),
        OpName.PROD: lambda self, term, at: math.prod(self._range_values(term, at)),
        OpName.MEAN: _mean,
        OpName.COEF: _coefficient,
    }


def _rows(index: TermLike, first: int, last: int, at: Indices) -> list[Indices]:
    """Return the indices `at`, extended by each value of `index` from first to last."""
    if last - first > _MOST_STEPS:
        raise DataError("a sum has too many terms to simulate")
    return [{**at, index: row} for row in range(first, last + 1)]


def _coefficients(weights: Sequence[Any], response: Sequence[Any], regressors: Sequence[Sequence[Any]]) -> Any:
    """Return the weighted least-squares coefficients: a row for each regressor, a column for each sample."""
    roots = np.sqrt(weights)
    design, observed = np.transpose(regressors), np.array(response)
    solver = np.linalg.pinv(design * roots[:, None]) * roots
    rough = solver @ observed
    # Fitting the residuals again restores the digits that a regressor far from 0 costs.
    return rough + solver @ (observed - design @ rough)


def simulate(
    terms: Sequence[TermLike],
    setting: SettingLike,
    values: Mapping[str, Any],
    error: str,
    sd: float,
    law: str,
    n: int,
    samples: int,
    seed: int,
) -> list[Array]:
    """Return an array for each term, with the term's value in each of `samples` simulated samples.

    `values` gives the fixed symbols by name. The n members of the symbol `error` are drawn afresh for each sample,
    from the law named in `ERROR_LAWS`, scaled to standard deviation `sd`. Raises DataError for a term that is not a
    statistic of the sample, and for too many draws.
    """
    if n * samples > MOST_DRAWS:
        raise DataError(f"{samples:,} samples of {n:,} need more than {MOST_DRAWS:,} draws; ask for fewer")
    random, size = np.random.default_rng(seed), max(1, _BATCH // n)
    found: list[list[Array]] = [[] for _ in terms]
    for start in range(0, samples, size):
        count = min(size, samples - start)
        batch = _BatchEvaluator(setting, {**values, error: sd * ERROR_LAWS[law](random, (n, count))})
        with np.errstate(all="ignore"):
            for term, results in zip(terms, found, strict=True):
                results.append(np.broadcast_to(batch.value(term, {}), count))
    return [np.concatenate(results) for results in found]
