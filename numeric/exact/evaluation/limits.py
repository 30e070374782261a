"""Limits as the sample grows, found by evaluating a statistic on the population itself.

A sample that repeats each outcome of the law in proportion to its probability has every mean equal to a moment, so a
sum is n times an expectation. Only the highest power of n is kept. The asymptotic variance is the variance of the
change that one more observation makes, which is carried along as a slope with respect to each sum.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import reduce
from itertools import product
from typing import NamedTuple

from flint import fmpq

from numeric.exact.errors import CannotEvaluateError
from numeric.exact.evaluation import matrix_limits
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.evaluation.moments import outcomes
from numeric.exact.numbers import scalars
from numeric.exact.numbers.polynomials import RandomPolynomial
from numeric.exact.numbers.scalars import FIRST_DUAL_RANK, HALF, NIL, UNIT, Dual, Value
from numeric.exact.terms import TermLike, conditions
from numeric.operators import BINDERS, LIMITS, OF_THE_LAW, OpName

_STEPS_FOR_A_PART = 4
_FIXED_DATA = "it takes a limit over data that are fixed, and not drawn at random"
_FUNCTIONS = {OpName.LOG: scalars.log, OpName.EXP: scalars.exp}


class _Growth(NamedTuple):
    """n^order × value, with lower powers of n left out. `slopes` has the derivative of the value by each mean."""

    order: fmpq
    value: Value
    slopes: Mapping[Hashable, Value]

    def times(self, other: _Growth) -> _Growth:
        slopes = _combined(self.slopes, other.value, other.slopes, self.value)
        return _Growth(self.order + other.order, self.value * other.value, slopes)

    def mapped(self, function: Callable[[Value], Value], order: fmpq) -> _Growth:
        """Return the function of the value, with the slopes that the chain rule gives."""
        if not self.slopes:
            return _Growth(order, function(self.value), {})
        image = function(Dual(FIRST_DUAL_RANK, self.value, UNIT))
        return _Growth(order, image.value, {key: slope * image.slope for key, slope in self.slopes.items()})

    def power(self, exponent: fmpq) -> _Growth:
        return self.mapped(lambda value: scalars.power(value, exponent), self.order * exponent)


def _constant(value: Value) -> _Growth:
    return _Growth(NIL, value, {})


_MINUS_ONE = _constant(-UNIT)


def _combined(
    first: Mapping[Hashable, Value], a: Value, second: Mapping[Hashable, Value], b: Value
) -> dict[Hashable, Value]:
    """Return a × first + b × second."""
    slopes = {key: slope * a for key, slope in first.items()}
    for key, slope in second.items():
        slopes[key] = slopes.get(key, NIL) + slope * b
    return slopes


class _Population:
    """Evaluates statistics on the whole population. With `has_slopes`, also their derivatives by each mean."""

    def __init__(self, evaluator: Evaluator, has_slopes: bool) -> None:
        self._start, self._has_slopes = evaluator.before_draws(), has_slopes
        self._problem, self._size = evaluator.sample.problem, evaluator.sample.problem.setting.size
        self._known: dict[Hashable, _Growth] = {}
        self._fits: dict[Hashable, list[_Growth]] = {}
        # What each mean is the average of, as a function of the outcome.
        self.summands: dict[Hashable, Callable[[Evaluator], _Growth]] = {}

    def limit(self, term: TermLike) -> _Growth:
        """Return the limit of a statistic. Raises CannotEvaluateError unless it is a function of means."""
        if term.free or self._size.op != OpName.SYM or self._size.data in self._problem.meanings:
            raise CannotEvaluateError("it takes a limit at one observation, or at one sample size")
        found = self._growth(term, self._start)
        if found.order > 0:
            raise CannotEvaluateError("it takes the limit of something that may grow with the sample")
        self._require_precise(found.order)
        return found if found.order == 0 else _constant(NIL)

    def average(self, of: Callable[[Evaluator], Value]) -> Value:
        """Return the expectation of a function of the outcome."""
        return sum((weight * self._integrated(value) for weight, _, value in outcomes(self._start, of)), NIL)

    def _integrated(self, value: Value) -> Value:
        variables = self._start.sample.law.variables
        return value.linear_map(variables.moment) if isinstance(value, RandomPolynomial) else value

    def _require_precise(self, dropped: fmpq) -> None:
        """An asymptotic variance may ignore only what is smaller than 1/√n."""
        if self._has_slopes and -1 < dropped < 0:
            raise CannotEvaluateError("it differs from a function of means by as much as 1/√n")

    def _growth(self, term: TermLike, outcome: Evaluator) -> _Growth:
        """Return the term at one outcome of one observation, which every index stands for."""
        key = (term, outcome) if term.free else term
        if key not in self._known:
            outcome.work.spend(_STEPS_FOR_A_PART)
            self._known[key] = self._new_growth(term, outcome)
        return self._known[key]

    def _new_growth(self, term: TermLike, outcome: Evaluator) -> _Growth:
        if term.op == OpName.SYM:
            return self._symbol(term, outcome)
        if term.op in BINDERS:
            return self._over_the_sample(term)
        if term.op in (OpName.NUM, OpName.PI) or term.op in OF_THE_LAW:
            return self._parameter(term)
        parts = [self._growth(arg, outcome) for arg in term.args]
        match term.op:
            case OpName.NAMED:
                return parts[0]
            case OpName.ADD:
                return reduce(self._plus, parts)
            case OpName.MUL:
                return reduce(_Growth.times, parts)
            case OpName.NEG:
                return parts[0].times(_MINUS_ONE)
            case OpName.DIV:
                return parts[0].times(parts[1].power(-UNIT))
            case OpName.SQRT:
                return parts[0].power(HALF)
            case OpName.ABS:
                return parts[0].mapped(scalars.absolute, parts[0].order)
            case OpName.POW if not term.args[1].names and type(parts[1].value) is fmpq:
                return parts[0].power(parts[1].value) if parts[1].value else _constant(UNIT)
            case OpName.LOG | OpName.EXP if parts[0].order == 0:
                return parts[0].mapped(_FUNCTIONS[term.op], NIL)
        raise CannotEvaluateError("it takes the limit of something that is not a smooth function of means")

    def _plus(self, a: _Growth, b: _Growth) -> _Growth:
        if a.order == b.order:
            return _Growth(a.order, a.value + b.value, _combined(a.slopes, UNIT, b.slopes, UNIT))
        self._require_precise(-abs(a.order - b.order))
        return a if a.order > b.order else b

    def _parameter(self, term: TermLike) -> _Growth:
        """Return a number, a moment or another limit."""
        is_limit = term.op in LIMITS
        if not is_limit and (self._size.data in self._problem.dependencies(term) or conditions(term)):
            raise CannotEvaluateError("it takes the limit of a conditional moment, or of a moment of a statistic")
        if any(name in self._problem.dependencies(term) for name in self._fixed_sequences()):
            raise CannotEvaluateError(_FIXED_DATA)
        return _constant(self._start.value(term, dict.fromkeys(term.free, 1)))

    def _fixed_sequences(self) -> list[str]:
        problem = self._problem
        return [name for name in problem.names - problem.random if "#" in name and name not in problem.meanings]

    def _symbol(self, term: TermLike, outcome: Evaluator) -> _Growth:
        problem, name = self._problem, term.data
        if name == self._size.data:
            return _Growth(UNIT, UNIT, {})
        if name in problem.setting.shapes:
            raise CannotEvaluateError("it takes the limit of a matrix")
        if name in problem.meanings and all(arg.op == OpName.INDEX for arg in term.args):
            return self._growth(problem.meanings[name].body, outcome)
        if name not in problem.random:
            if term.args:
                raise CannotEvaluateError(_FIXED_DATA)
            return _constant(outcome.member(name, ()))
        if name in problem.families and set(term.args) <= {self._size} and not self._has_slopes:
            # Nothing says how this estimator depends on the sample, so its limit is an arbitrary number.
            return _constant(outcome.sample.cell((name, (), ("limit",))))
        family = problem.families.get(name)
        if not (family and family.has("independent") and family.has("identical")):
            raise CannotEvaluateError("it takes a limit, but the observations are not known to be a random sample")
        if len(term.args) != 1 or term.args[0].op != OpName.INDEX:
            raise CannotEvaluateError("it takes the limit of a particular observation")
        return _constant(outcome.member(name, (1,)))

    def _over_the_sample(self, term: TermLike) -> _Growth:
        """Return a sum, a mean or a least-squares coefficient."""
        limits = term.args[2:] if term.op == OpName.SUM else term.args[2:3]
        starts_at_one = term.op != OpName.SUM or (len(limits) == 2 and limits[0].data == 1)
        if term.free or limits[-1] is not self._size or not starts_at_one:
            raise CannotEvaluateError("it takes the limit of a sum that is not over the whole sample")
        if term.op == OpName.COEF:
            return self._coefficients(term)[int(term.data)]
        if term.op not in (OpName.SUM, OpName.MEAN):
            raise CannotEvaluateError("it takes the limit of something that is not a smooth function of means")
        mean = self._mean_of_product(term.args[0])
        return mean._replace(order=mean.order + 1) if term.op == OpName.SUM else mean

    def _mean_of_product(self, *factors: TermLike) -> _Growth:
        def summand(outcome: Evaluator) -> _Growth:
            return reduce(_Growth.times, [self._growth(factor, outcome) for factor in factors])

        found = [(weight, each) for weight, _, each in outcomes(self._start, summand)]
        value = sum((weight * self._integrated(each.value) for weight, each in found), NIL)
        slopes: dict[Hashable, Value] = {}
        for weight, each in found:
            inner = {key: self._integrated(slope) for key, slope in each.slopes.items()}
            slopes = _combined(slopes, UNIT, inner, weight)
        if self._has_slopes:
            self.summands[factors], slopes[factors] = summand, UNIT
        return _Growth(found[0][1].order, value, slopes)

    def _coefficients(self, fit: TermLike) -> list[_Growth]:
        """Solve the normal equations of the population by elimination."""
        if fit.args not in self._fits:
            weight, _, _, response, *regressors = fit.args
            rows = [[self._mean_of_product(weight, a, b) for b in (*regressors, response)] for a in regressors]
            for pivot, row in product(range(len(rows)), repeat=2):
                if row != pivot:
                    factor = rows[row][pivot].times(rows[pivot][pivot].power(-UNIT)).times(_MINUS_ONE)
                    rows[row] = [self._plus(a, factor.times(b)) for a, b in zip(rows[row], rows[pivot], strict=True)]
            self._fits[fit.args] = [row[-1].times(row[at].power(-UNIT)) for at, row in enumerate(rows)]
        return self._fits[fit.args]


def limit(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a plim term: the exact limit in probability of its argument, with the sample's law as the population.

    For a statistic in matrices, the sample's own rows are the population. Raises CannotEvaluateError if the statistic
    may grow with n, or is no smooth function of means over a random sample.
    """
    problem = evaluator.sample.problem
    if not problem.dependencies(term).isdisjoint(problem.setting.shapes):
        return matrix_limits.limit(evaluator, term.args[0])
    return _Population(evaluator, has_slopes=False).limit(term.args[0]).value


def asymptotic_variance(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Return the exact asymptotic variance of the term's argument T: that of the limit of √n (T - plim T).

    The sample's distribution is taken as the population.
    """
    population = _Population(evaluator, has_slopes=True)
    slopes = population.limit(term.args[0]).slopes

    def influence(outcome: Evaluator) -> Value:
        return sum((slope * population.summands[key](outcome).value for key, slope in slopes.items()), NIL)

    mean = population.average(influence)
    return population.average(lambda outcome: scalars.whole_power(influence(outcome) - mean, 2))
