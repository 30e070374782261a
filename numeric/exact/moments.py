"""Expectations, variances and covariances, as weighted sums over the outcomes of a concrete law."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from flint import fmpq

from numeric.exact.language import RELATIONS, Term, conditions, free_indices
from numeric.exact.limits import Cannot, Undefined, Unsettled
from numeric.exact.matrices import entries, entrywise, transpose
from numeric.exact.polynomials import Polynomial
from numeric.exact.scalars import NIL, UNIT, Dual, Surd, Value

if TYPE_CHECKING:
    from numeric.exact.sources import Source
    from numeric.exact.worlds import Indices, World

T = TypeVar("T")


class _Pool(NamedTuple):
    """The outcomes that the conditions cannot tell apart, and the conditions that are left as normal variables."""

    worlds: list[tuple[fmpq, World]]
    normals: list[Value]


def outcomes(world: World, read: Callable[[World], T], weight: fmpq = UNIT) -> Iterator[tuple[fmpq, World, T]]:
    """Read each outcome, with its probability. A source of chance is split only once the reading asks for it."""
    waiting: list[tuple[fmpq, World, tuple[Source, ...]]] = [(weight, world, ())]
    while waiting:
        weight, world, sources = waiting.pop()
        world.work.spend(10)
        if not sources:
            try:
                found = read(world)
            except Unsettled as unsettled:
                sources = unsettled.sources
            else:
                yield weight, world, found
                continue
        branches = zip(sources[0].weights, world.split(sources[0]), strict=True)
        waiting.extend([(weight * chance, branch, sources[1:]) for chance, branch in branches][::-1])


def moment(world: World, term: Term, at: Indices) -> Value:
    if world.pins:
        _require_smooth(world, term)
    given = _random_conditions(world, term, at)
    observed = _observe(world, given, at)
    worlds, normals = _pool(world, given, at, observed) if given else _Pool([(UNIT, world.before_chance())], [])
    bodies = term.args[: 2 if term.op == "Cov" else 1]
    readings = _read_all(worlds, lambda outcome: [outcome.value(body, at) for body in bodies])
    left, right = readings[0][1][0], readings[0][1][-1]
    is_plain = term.op != "E" and len(readings) == 1 and not any(normals)
    if is_plain and isinstance(left, Polynomial) and isinstance(right, Polynomial) and left.can_multiply(right):
        return world.sample.law.variables.covariance(left, right)
    scale = 1 / sum((weight for weight, _ in readings), fmpq(0))
    known = [(normal, seen) for normal, seen in zip(normals, observed, strict=True) if normal]
    integrate = world.sample.law.variables.integrator(known)

    def average(of: Callable[[list[Value]], Value]) -> Value:
        world.work.spend(len(readings) * len(entries(readings[0][1][0])))
        total = sum((of(values) * weight for weight, values in readings), NIL) * scale
        return entrywise(lambda entry: _through_duals(integrate, entry), total)

    left = average(lambda values: values[0])
    if term.op == "E":
        return left
    right = left if term.op == "Var" else average(lambda values: values[1])
    return average(lambda values: values[0] * transpose(values[-1])) - left * transpose(right)


def _require_smooth(world: World, term: Term) -> None:
    """Under a derivative, a moment is a function of the model's parameters. Refuse where that is not plain."""
    problem, variables = world.sample.problem, {name for name, _ in world.pins}
    if variables & problem.random & problem.reach(term):
        raise Cannot("it differentiates a moment with respect to a random variable")
    written = problem.written([term])
    if variables & written & problem.reach(*[problem.meanings[name].body for name in written if problem.is_data(name)]):
        raise Cannot("under a moment, the variable of differentiation is also a parameter of the data")


def _read_all(worlds: list[tuple[fmpq, World]], read: Callable[[World], T]) -> list[tuple[fmpq, T]]:
    def attempt(world: World) -> T | Undefined:
        try:
            return read(world)
        except Undefined as failure:
            return failure

    found = [(chance, each) for weight, world in worlds for chance, _, each in outcomes(world, attempt, weight)]
    defined = [(chance, each) for chance, each in found if not isinstance(each, Undefined)]
    for _, failure in found:
        if isinstance(failure, Undefined):
            if defined:
                # Under a continuous law such outcomes could have probability 0, and the moment exist.
                worlds[0][1].sample.problem.doubt = f"on a finite law, a moment meets {failure} at some outcomes"
            raise failure
    return defined


def _through_duals(integrate: Callable[[Polynomial], Value], number: Value) -> Value:
    if isinstance(number, Dual):
        return Dual(number.rank, _through_duals(integrate, number.value), _through_duals(integrate, number.slope))
    return integrate(number) if isinstance(number, Polynomial) else number


def _random_conditions(world: World, term: Term, at: Indices) -> tuple[Term, ...]:
    """The conditions that chance bears on. Any other tells nothing, unless it is an event that fails."""
    for condition in conditions(term):
        if condition.op in RELATIONS and world.random.isdisjoint(condition.names) and not world.is_true(condition, at):
            raise Undefined("a condition that never holds")
    return tuple(condition for condition in conditions(term) if not world.random.isdisjoint(condition.names))


def _observe(world: World, given: tuple[Term, ...], at: Indices, inside: bool = False) -> list[Value]:
    """What the conditions show. An event is taken to happen, except inside the moment, where it may or may not."""
    seen: list[Value] = []
    for condition in given:
        if condition.op == "all":
            members = product(world.sample.indices(), repeat=condition.data.count("#"))
            seen += [entry for indices in members for entry in entries(world.member(condition.data, indices))]
        elif condition.op in RELATIONS:
            seen.append(_miss(world, condition, at) if inside else NIL)
        else:
            seen += entries(world.value(condition, at))
    for value in seen:
        if isinstance(value, Polynomial):
            world.sample.law.variables.settle_finite(value.variables())
    return seen


def _miss(world: World, event: Term, at: Indices) -> Value:
    """0 where the event happens."""
    if event.op == "=":
        gap = world.value(event.args[0], at) - world.value(event.args[1], at)
        if isinstance(gap, Polynomial):
            return gap
    return NIL if world.is_true(event, at) else UNIT


def _pool(world: World, given: tuple[Term, ...], at: Indices, observed: list[Value]) -> _Pool:
    start = world.before_chance()
    key = (given, None, *[at[index] for condition in given for index in free_indices(condition)])
    if key not in start.memo:
        found = list(outcomes(start, lambda outcome: _observe(outcome, given, at, inside=True)))
        pools: dict[Hashable, _Pool] = {}
        for weight, outcome, seen in found:
            normals = [value if isinstance(value, Polynomial) else None for value in seen]
            pool = pools.setdefault(_finite_part(seen, normals), _Pool([], normals))
            pool.worlds.append((weight, outcome))
            forms = [[value and value.terms for value in each] for each in (normals, pool.normals)]
            if forms[0] != forms[1] or [not value for value in normals] != [not _is_normal(v) for v in found[0][2]]:
                raise Cannot("it conditions on a mixture of normal variables")
        start.memo[key] = pools
    known: dict[Hashable, _Pool] = start.memo[key]
    matching = known.get(_finite_part(observed, next(iter(known.values())).normals))
    if matching is None:
        world.sample.problem.doubt = "it conditions on an event that no finite law tried gives any chance"
        raise Undefined("a condition that never holds")
    return matching


def _is_normal(value: Value) -> bool:
    return isinstance(value, Polynomial)


def _finite_part(values: list[Value], normals: list[Value]) -> Hashable:
    return fingerprints([value for value, normal in zip(values, normals, strict=True) if not normal])


def fingerprints(values: list[Value]) -> Hashable:
    """Equal exactly where the values are equal."""
    return tuple(map(_fingerprint, values))


def _fingerprint(value: Value) -> Hashable:
    if type(value) is fmpq:
        return str(value)
    if isinstance(value, Surd):
        return tuple(sorted(str(factor * abs(factor) * radicand) for factor, radicand in value.terms))
    raise Cannot("it conditions on a value that is not known exactly")
