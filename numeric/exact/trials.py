"""Trying terms on samples: a sample is made to meet the assumptions, and read at each pattern of the free indices."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from math import inf
from typing import NamedTuple

from numeric.exact.constraints import meets, satisfy
from numeric.exact.language import BINDERS, RELATIONS, Term
from numeric.exact.limits import Cannot, Exhausted, Undefined, Work
from numeric.exact.problems import Problem
from numeric.exact.samples import Cell, Recipe, Sample
from numeric.exact.scalars import Value
from numeric.exact.sizes import with_sizes
from numeric.exact.worlds import Indices, compare

_MOST_PATTERNS, _MOST_SETBACKS = 80, 3


class Reading(NamedTuple):
    """The values of the problem's goals: for a claim, of its two sides."""

    sample: Sample
    at: Indices
    values: list[Value]


class Trials:
    """`reason` says why the last sample that failed did so."""

    def __init__(self, problem: Problem, work: Work, share: int) -> None:
        self.problem, self.work, self.share = problem, work, share
        self.any_read, self._setbacks, self._too_large = False, 0, inf
        self.reason = "the assumptions were not met"
        self._outside: dict[int, frozenset[int]] = {}
        self._parts = [part for goal in problem.goals for part in (goal.args if goal.op in RELATIONS else [goal])]
        free = {index for term in [*problem.goals, *problem.index_rules] for index in term.free}
        self._free = sorted(free, key=lambda index: index.data)
        # Members cannot be renamed if an index is used as a number or a limit, or in a sample with ties and outliers.
        self._is_ordered = bool(free) and (_uses_order(problem) or any(goal.op != "=" for goal in problem.goals))
        limits = [*problem.extents, *[side for rule in problem.index_rules for side in rule.args]] * self._is_ordered
        self._landmarks = [term for term in (*problem.places, *limits) if not term.free] if free else []
        has_rows = any(each.free for each in problem.constraints) or "all" in problem.ops
        self._minds_outside = has_rows or bool(problem.families)

    def draw(self, recipe: Recipe, also: tuple[Term, ...] = ()) -> list[Reading]:
        """The readings of a new sample, which `also` meets further relations.

        Once one sample has been read, each other gets only a share of the work, so that none ends the search.
        """
        if recipe.size >= self._too_large:
            return []
        blank = Sample(self.problem, self.work, recipe)
        self.work.spend(20)
        try:
            with self.work.at_most(self.share if self.any_read else self.work.left // 2):
                sample = with_sizes(blank)
                readings = self.read(sample, turn=recipe.attempt, also=also) if sample else []
        except Cannot as failure:
            # Another law or other sizes may be within reach, but seldom after several were not.
            self.problem.doubt, self._setbacks = str(failure), self._setbacks + 1
            if isinstance(failure, Exhausted) and recipe.size > self.problem.least + 2:
                self._too_large = recipe.size
            if self._setbacks > _MOST_SETBACKS * (1 + self.any_read):
                raise
            return []
        self.any_read = self.any_read or bool(readings)
        return readings

    def read(
        self,
        sample: Sample,
        at: Indices | None = None,
        turn: int = 0,
        keep: Cell | None = None,
        also: tuple[Term, ...] = (),
    ) -> list[Reading]:
        """One reading for each pattern of indices, or for the one given, at which the goals are defined."""
        for _ in range(3):
            met = satisfy(sample, [*self.problem.constraints, *also], turn, keep)
            if met is None:
                return []
            # A fresh copy shows which members the goals themselves use.
            sample = met.revised() if self.problem.constraints else met
            readings = list(self._readings(sample, at))
            beyond = sample.touched.difference(sample.indices()) if self._minds_outside else None
            if not beyond:
                return readings
            sample = sample.rebuilt(outside=sample.outside | beyond)
        return []

    def _readings(self, sample: Sample, only: Indices | None) -> Iterator[Reading]:
        for at in self._patterns(sample, only):
            try:
                if all(sample.world.holds(rule, at) for rule in self.problem.index_rules):
                    yield Reading(sample, at, [sample.world.value(part, at) for part in self._parts])
            except Undefined as failure:
                self.reason = f"it meets {failure}"

    def _patterns(self, sample: Sample, only: Indices | None) -> Iterator[Indices]:
        """Values of the free indices that show each way in which they can coincide, with each other and with places."""
        problem, world = self.problem, sample.world
        try:
            sizes = [world.whole(problem.setting.ranges.get(i.data, problem.setting.size), {}) for i in self._free]
            named = {world.whole(term, {}) for term in self._landmarks}
        except Undefined:
            return
        if only is not None:
            yield from [only] if all(only[i] <= size for i, size in zip(self._free, sizes, strict=True)) else []
            return
        spare = [value for value in range(1, len(named) + len(sizes) + 2) if value not in named]
        spare = spare[: len(sizes) + self._is_ordered]
        choices = [sorted(value for value in {*named, *spare} if 1 <= value <= size) for size in sizes]
        patterns = (
            each for each in islice(product(*choices), _MOST_PATTERNS**2) if self._is_ordered or _is_first(each, spare)
        )
        for values in islice(patterns, _MOST_PATTERNS):
            self.work.spend(2)
            yield dict(zip(self._free, values, strict=True))

    def fails(self, readings: list[Reading]) -> Reading | None:
        """The first reading on which the claim is false."""
        for reading in readings:
            with suppress(Undefined):
                if compare(self.problem.goals[0].op, *reading.values) is False:
                    return reading
        return None

    def is_sound(self, reading: Reading) -> bool:
        """Check again, from nothing, all that can be checked: even what the law was built to meet."""
        return meets(reading.sample.revised(), [*self.problem.constraints, *self.problem.promises])


def _is_first(values: tuple[int, ...], spare: list[int]) -> bool:
    """Of patterns that differ only by renaming the members, it is the one that takes them in order."""
    used = list(dict.fromkeys(value for value in values if value in spare))
    return used == spare[: len(used)]


def _uses_order(problem: Problem) -> bool:
    """Whether an index occurs other than as a subscript, or a sum runs over part of the sample."""
    values = [
        part
        for term in problem.subterms
        if term.op not in ("sym", "delta", "entry")
        for at, part in enumerate(term.args)
        if at != 1 or term.op not in BINDERS
    ]
    return any(part.op == "index" for part in values) or len(problem.extents) > 2
