"""Choosing a sample's sizes: n, and any others, which are made different from each other where they may be."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from flint import fmpq

from numeric.exact.errors import UndefinedValueError
from numeric.exact.numbers.sources import stable_hash
from numeric.exact.problem.sampling_problem import SamplingProblem
from numeric.exact.sampling.sample import ExactSample
from numeric.exact.terms import TermLike
from numeric.operators import OpName

_MOST_TRIED = 1500
LARGEST_SIZE = 10**6


def _is_width(problem: SamplingProblem, name: str) -> bool:
    """True if the size is a side of a matrix and is not n, as p is."""
    return name != problem.setting.size.data and any(name in side.names for side in problem.matrix_sides)


def least_size(problem: SamplingProblem, name: str) -> int:
    """Return the smallest value to try for the size symbol with this name, such as "n" or "p".

    It is 1 for a dimension of a matrix, other than the sample size. For any other size it is `problem.min_size`, which
    is 3 if a term uses x_3. Constraints are not looked at.
    """
    return 1 if _is_width(problem, name) else problem.min_size


def size_of(sample: ExactSample, name: str) -> int:
    """Return the whole number that the sample has chosen for the size symbol with this name, such as "n"."""
    return int(sample.cells[name, (), ()].p)


def resized(sample: ExactSample, sizes: dict[str, int]) -> ExactSample | None:
    """Return a copy of the sample with these sizes, such as {"n": 3}, or None if they are not allowed.

    They are not if they break a constraint on sizes, make a dimension or a subscript such as n - 1 less than 1, put the
    k of x_k beyond n, or leave a regression too few rows or regressors. The copy keeps the sample's other numbers.
    """
    sample = sample.with_new_law({(name, (), ()): fmpq(size) for name, size in sizes.items()})
    problem, evaluator = sample.problem, sample.evaluator
    sample.work.spend(10)
    rules = [rule for rule in problem.constraints if not rule.free and problem.primitives(rule) <= {*problem.sizes}]
    places = [place for place in problem.literal_indices if place.names]
    # A letter that is an index and nothing else, as in x_k, names a member of the sample.
    members = [
        place
        for place in places
        if place.op == OpName.SYM and place not in (*problem.range_limits, *problem.matrix_sides)
    ]
    try:
        fits = (
            all(evaluator.integer(place, {}) >= 1 for place in (problem.setting.size, *places, *problem.matrix_sides))
            and all(evaluator.integer(place, {}) <= evaluator.integer(problem.setting.size, {}) for place in members)
            and all(evaluator.holds(rule, {}) for rule in rules)
            and all(_can_be_fitted(sample, design) for design in problem.designs)
        )
    except UndefinedValueError:
        return None
    return sample if fits else None


def _can_be_fitted(sample: ExactSample, design: TermLike) -> bool:
    """True if the design has every regressor that is named by a number, and fewer columns than observations."""
    run, _, rows = design.args
    first, last, size = (sample.evaluator.integer(each, {}) for each in (*run.args[2:], rows))
    return last >= max(first, sample.problem.min_size) and last - first + 1 + design.data < size


def with_sizes(sample: ExactSample) -> ExactSample | None:
    """Return a copy of the sample with n and its other sizes chosen; None if no sizes meet the constraints.

    n is as near as it can be to the size that the sample's `SampleRecipe` asks for.
    """
    for sizes in islice(_candidates(sample), _MOST_TRIED):
        if fitting := resized(sample, dict(zip(sample.problem.sizes, sizes, strict=True))):
            return fitting
    return None


def _candidates(sample: ExactSample) -> Iterator[tuple[int, ...]]:
    """Yield values for all the problem's sizes, the preferred ones first."""
    problem, target = sample.problem, sample.recipe.size
    wanted = {name: max(least_size(problem, name), _wanted(sample, name)) for name in problem.sizes}
    yield tuple(wanted.values())
    thresholds = [int(number) for number in problem.numbers if 1 < number < LARGEST_SIZE]
    far = [threshold + step for step in (target, 0, -1) for threshold in thresholds]
    choices = []
    for name, size in wanted.items():
        near = [size + step for step in (0, 1, 2, 3, -1, -2, -3)]
        choices.append(
            [each for each in dict.fromkeys([*near, *far, *range(1, 13)]) if each >= least_size(problem, name)]
        )
    yield from product(*choices)


def _side_of_layout(sample: ExactSample, name: str) -> int:
    """Return the preferred value of one size of a layout. They are kept small, since they multiply each other."""
    problem, recipe = sample.problem, sample.recipe
    turn = problem.sizes.index(name) + recipe.size + recipe.attempt
    if recipe.size <= problem.min_size:
        return recipe.size + (turn % 2 if recipe.attempt else 0)
    return max(problem.min_size, 2) + turn % (2 if problem.dimensions > 2 or recipe.size < 4 else 3)


def _wanted(sample: ExactSample, name: str) -> int:
    """Return the preferred value of the named size for the sample's recipe."""
    problem, target = sample.problem, sample.recipe.size
    if problem.dimensions > 1 and not problem.matrix_sides:
        return _side_of_layout(sample, name)
    if name == problem.setting.size.data:
        return target
    is_width = _is_width(problem, name)
    if is_width and sample.recipe.attempt % 4 == 1:
        # Some terms are defined only where a matrix is square.
        return target
    if sample.recipe.attempt:
        largest = target if is_width else target + 1
        return 1 + stable_hash(sample.seed, name) % largest
    narrow = [size for size in (2, 3, 1, 4) if size < target] or [1]
    options = narrow if is_width else [size for size in (target - 1, target + 1, target - 2, target + 2) if size > 0]
    return options[(problem.sizes.index(name) - 1) % len(options)]
