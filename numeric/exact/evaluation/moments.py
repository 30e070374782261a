"""Expectations, variances and covariances, as weighted sums over the outcomes of a concrete law."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import product
from typing import NamedTuple, TypeVar

from flint import fmpq

from numeric.exact.errors import CannotEvaluateError, OutcomeNeeded, UndefinedValueError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.numbers.matrices import entries, entrywise, transpose
from numeric.exact.numbers.polynomials import RandomPolynomial
from numeric.exact.numbers.scalars import NIL, UNIT, Dual, Surd, Value
from numeric.exact.numbers.sources import RandomSource
from numeric.exact.terms import TermLike, conditions, free_indices
from numeric.operators import RELATIONS, OpName

T = TypeVar("T")


class _OutcomeGroup(NamedTuple):
    """The outcomes that the conditions cannot tell apart, and the conditions that are left as normal variables."""

    branches: list[tuple[fmpq, Evaluator]]
    normals: list[Value]


def outcomes(
    evaluator: Evaluator, read: Callable[[Evaluator], T], weight: fmpq = UNIT
) -> Iterator[tuple[fmpq, Evaluator, T]]:
    """Call `read` at every random outcome, and yield (probability, evaluator at that outcome, result of `read`).

    Only the random draws that `read` needs are enumerated. Each probability is multiplied by `weight`.
    """
    waiting: list[tuple[fmpq, Evaluator, tuple[RandomSource, ...]]] = [(weight, evaluator, ())]
    while waiting:
        weight, evaluator, sources = waiting.pop()
        evaluator.work.spend(10)
        if not sources:
            try:
                found = read(evaluator)
            except OutcomeNeeded as needed:
                sources = needed.sources
            else:
                yield weight, evaluator, found
                continue
        branches = zip(sources[0].weights, evaluator.split(sources[0]), strict=True)
        waiting.extend([(weight * chance, branch, sources[1:]) for chance, branch in branches][::-1])


def moment(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate an E, Var or Cov term exactly, over the probability distribution of the sample's random symbols.

    It is the true moment, and no average of observations. A conditional moment such as E[y | x] is taken at the value
    that x has in the evaluator. Vectors give a covariance matrix. Raises UndefinedValueError if the condition has
    probability 0, or the argument has no value at some outcome.
    """
    if evaluator.perturbed:
        _require_smooth(evaluator, term)
    given = _random_conditions(evaluator, term, at)
    observed = _observe(evaluator, given, at)
    if given:
        branches, normals = _matching_outcomes(evaluator, given, at, observed)
    else:
        branches, normals = [(UNIT, evaluator.before_draws())], []
    bodies = term.args[: 2 if term.op == OpName.COV else 1]
    evaluated = _read_all(branches, lambda outcome: [outcome.value(body, at) for body in bodies])
    _, first_values = evaluated[0]
    left, right = first_values[0], first_values[-1]
    variables = evaluator.sample.law.variables
    is_single_covariance = term.op != OpName.E and len(evaluated) == 1 and not any(normals)
    if is_single_covariance and _are_multipliable_polynomials(left, right):
        return variables.covariance(left, right)
    scale = 1 / sum((weight for weight, _ in evaluated), fmpq(0))
    known = [(normal, seen) for normal, seen in zip(normals, observed, strict=True) if normal]
    integrate = variables.integrator(known)

    def average(of: Callable[[list[Value]], Value]) -> Value:
        evaluator.work.spend(len(evaluated) * len(entries(left)))
        total = sum((of(values) * weight for weight, values in evaluated), NIL) * scale
        return entrywise(lambda entry: _through_duals(integrate, entry), total)

    left_mean = average(lambda values: values[0])
    if term.op == OpName.E:
        return left_mean
    right_mean = left_mean if term.op == OpName.VAR else average(lambda values: values[1])
    return average(lambda values: values[0] * transpose(values[-1])) - left_mean * transpose(right_mean)


def _are_multipliable_polynomials(left: Value, right: Value) -> bool:
    return isinstance(left, RandomPolynomial) and isinstance(right, RandomPolynomial) and left.can_multiply(right)


def _require_smooth(evaluator: Evaluator, term: TermLike) -> None:
    """Raise CannotEvaluateError unless the moment is plainly a function of the variables of differentiation."""
    problem, variables = evaluator.sample.problem, {name for name, _ in evaluator.perturbed}
    if variables & problem.random & problem.dependencies(term):
        raise CannotEvaluateError("it differentiates a moment with respect to a random variable")
    written = problem.visible_names([term])
    equations = [problem.meanings[name].body for name in written if problem.is_data(name)]
    if variables & written & problem.dependencies(*equations):
        raise CannotEvaluateError("under a moment, the variable of differentiation is also a parameter of the data")


def _read_all(branches: list[tuple[fmpq, Evaluator]], read: Callable[[Evaluator], T]) -> list[tuple[fmpq, T]]:
    """Return (probability, value) for each outcome of the branches. Raises UndefinedValueError if any has no value."""

    def attempt(evaluator: Evaluator) -> T | UndefinedValueError:
        try:
            return read(evaluator)
        except UndefinedValueError as failure:
            return failure

    found = [
        (chance, each) for weight, evaluator in branches for chance, _, each in outcomes(evaluator, attempt, weight)
    ]
    defined = [(chance, each) for chance, each in found if not isinstance(each, UndefinedValueError)]
    for _, failure in found:
        if isinstance(failure, UndefinedValueError):
            if defined:
                # Under a continuous law such outcomes could have probability 0, and the moment exist.
                branches[0][1].sample.problem.doubt = f"on a finite law, a moment meets {failure} at some outcomes"
            raise failure
    return defined


def _through_duals(integrate: Callable[[RandomPolynomial], Value], number: Value) -> Value:
    """Return the expectation of a number, taken in the value and the slope of a dual number separately."""
    if isinstance(number, Dual):
        return Dual(number.rank, _through_duals(integrate, number.value), _through_duals(integrate, number.slope))
    return integrate(number) if isinstance(number, RandomPolynomial) else number


def _random_conditions(evaluator: Evaluator, term: TermLike, at: Indices) -> tuple[TermLike, ...]:
    """Return the moment's random conditions. Raises UndefinedValueError if another is an event that fails."""
    for condition in conditions(term):
        if (
            condition.op in RELATIONS
            and evaluator.random.isdisjoint(condition.names)
            and not evaluator.is_true(condition, at)
        ):
            raise UndefinedValueError("a condition that never holds")
    return tuple(condition for condition in conditions(term) if not evaluator.random.isdisjoint(condition.names))


def _observe(evaluator: Evaluator, given: tuple[TermLike, ...], at: Indices, inside: bool = False) -> list[Value]:
    """Return the values that the conditions take.

    An event gives 0 where it happens. It is taken to happen, unless the evaluator is at an outcome `inside` the
    moment.
    """
    seen: list[Value] = []
    for condition in given:
        if condition.op == OpName.ALL:
            members = product(evaluator.sample.indices(), repeat=condition.data.count("#"))
            seen += [entry for indices in members for entry in entries(evaluator.member(condition.data, indices))]
        elif condition.op in RELATIONS:
            seen.append(_event_gap(evaluator, condition, at) if inside else NIL)
        else:
            seen += entries(evaluator.value(condition, at))
    for value in seen:
        if isinstance(value, RandomPolynomial):
            evaluator.sample.law.variables.raise_if_any_discrete(value.variables())
    return seen


def _event_gap(evaluator: Evaluator, event: TermLike, at: Indices) -> Value:
    """Return 0 if the event happens and 1 if not; for an equation between polynomials, their difference."""
    if event.op == OpName.EQ:
        gap = evaluator.value(event.args[0], at) - evaluator.value(event.args[1], at)
        if isinstance(gap, RandomPolynomial):
            return gap
    return NIL if evaluator.is_true(event, at) else UNIT


def _matching_outcomes(
    evaluator: Evaluator, given: tuple[TermLike, ...], at: Indices, observed: list[Value]
) -> _OutcomeGroup:
    """Return the outcomes at which the conditions take the `observed` values."""
    start = evaluator.before_draws()
    key = (given, None, *[at[index] for condition in given for index in free_indices(condition)])
    if key not in start.memo:
        found = list(outcomes(start, lambda outcome: _observe(outcome, given, at, inside=True)))
        groups: dict[Hashable, _OutcomeGroup] = {}
        for weight, outcome, seen in found:
            normals = [value if isinstance(value, RandomPolynomial) else None for value in seen]
            group = groups.setdefault(_finite_part(seen, normals), _OutcomeGroup([], normals))
            group.branches.append((weight, outcome))
            forms = [[value and value.terms for value in each] for each in (normals, group.normals)]
            if forms[0] != forms[1] or [not value for value in normals] != [not _is_normal(v) for v in found[0][2]]:
                raise CannotEvaluateError("it conditions on a mixture of normal variables")
        start.memo[key] = groups
    known: dict[Hashable, _OutcomeGroup] = start.memo[key]
    matching = known.get(_finite_part(observed, next(iter(known.values())).normals))
    if matching is None:
        evaluator.sample.problem.doubt = "it conditions on an event that no finite law tried gives any chance"
        raise UndefinedValueError("a condition that never holds")
    return matching


def _is_normal(value: Value) -> bool:
    return isinstance(value, RandomPolynomial)


def _finite_part(values: list[Value], normals: list[Value]) -> Hashable:
    """Return a key for those values of the conditions that are not normal variables."""
    return fingerprints([value for value, normal in zip(values, normals, strict=True) if not normal])


def fingerprints(values: list[Value]) -> Hashable:
    """Return a hashable key that is equal for two lists of numbers exactly when their values are equal.

    Raises CannotEvaluateError for a value that is neither a rational nor a sum of square roots.
    """
    return tuple(map(_fingerprint, values))


def _fingerprint(value: Value) -> Hashable:
    if type(value) is fmpq:
        return str(value)
    if isinstance(value, Surd):
        return tuple(sorted(str(factor * abs(factor) * radicand) for factor, radicand in value.terms))
    raise CannotEvaluateError("it conditions on a value that is not known exactly")
