"""The sizes of a sample: n, and any others, different from each other where they may be."""

from __future__ import annotations

from itertools import islice, product

from flint import fmpq

from numeric.exact.limits import Undefined
from numeric.exact.problems import Problem
from numeric.exact.samples import Cell, Sample
from numeric.exact.sources import noise

_MOST_TRIED = 1500
LARGEST = 10**6


def size_names(problem: Problem) -> list[str]:
    """The sample's own size first."""
    names = [name for name in sorted(problem.whole) if "#" not in name]
    return sorted(names, key=lambda name: name != problem.setting.size.data)


def least(problem: Problem, name: str) -> int:
    is_side = any(name in side.names for side in problem.sides) and name != problem.setting.size.data
    return 1 if is_side else problem.least


def with_sizes(sample: Sample, target: int, attempt: int) -> Sample | None:
    """The sample with n as near to the target as the constraints on sizes allow."""
    problem, names = sample.problem, size_names(sample.problem)
    wanted = [max(least(problem, name), size) for name, size in zip(names, _wanted(sample, target, attempt))]  # noqa: B905
    thresholds = [int(number) for number in problem.numbers if 1 < number < LARGEST]
    choices = []
    for name, size in zip(names, wanted, strict=True):
        near = [size + step for step in (0, 1, 2, 3, -1, -2, -3)]
        far = [threshold + step for step in (target, 0, -1) for threshold in thresholds]
        choices.append([each for each in dict.fromkeys([*near, *far, *range(1, 13)]) if each >= least(problem, name)])
    for sizes in islice(product(*choices), _MOST_TRIED):
        cells: dict[Cell, fmpq] = {(name, (), ()): fmpq(size) for name, size in zip(names, sizes, strict=True)}
        if fits(candidate := sample.rebuilt(cells, sample.variant)):
            return candidate
    return None


def _wanted(sample: Sample, target: int, attempt: int) -> list[int]:
    problem = sample.problem
    narrow = [size for size in (2, 3, 1, 4) if size < target] or [1]
    wide = [size for size in (target - 1, target + 1, target - 2, target + 2) if size > 0]
    sizes = []
    for at, name in enumerate(size_names(problem)):
        is_side = any(name in side.names for side in problem.sides)
        if name == problem.setting.size.data:
            sizes.append(target)
        elif attempt:
            sizes.append(1 + noise(sample.seed, name) % (target + (not is_side)))
        else:
            options = narrow if is_side else wide
            sizes.append(options[(at - 1) % len(options)])
    return sizes


def fits(sample: Sample) -> bool:
    """Whether the sizes meet the constraints that speak of sizes alone, and every place that is named exists."""
    problem, world = sample.problem, sample.world
    sample.work.spend(10)
    rules = [rule for rule in problem.constraints if not rule.free and problem.primitives(rule) <= problem.whole]
    places = [place for place in problem.places if place.names]
    try:
        size = world.whole(problem.setting.size, {})
        # A letter that is an index and nothing else, as in x_k, names a member of the sample.
        members = [place for place in places if place.op == "sym" and place not in (*problem.extents, *problem.sides)]
        return (
            size >= 1
            and all(world.whole(place, {}) >= 1 for place in [*places, *problem.sides])
            and all(world.whole(place, {}) <= size for place in members)
            and all(world.holds(rule, {}) for rule in rules)
        )
    except Undefined:
        return False
