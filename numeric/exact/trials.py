"""Trying terms on samples: a sample is made to meet the assumptions, and read at each pattern of the free indices."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from numeric.exact.constraints import meets, satisfy
from numeric.exact.language import RELATIONS, Term
from numeric.exact.layouts import DEPENDENT
from numeric.exact.limits import Cannot, Exhausted, Undefined, Work
from numeric.exact.problems import Problem
from numeric.exact.samples import Cell, Sample
from numeric.exact.scalars import Value
from numeric.exact.sizes import LARGEST, with_sizes
from numeric.exact.worlds import Indices, compare

_MOST_PATTERNS, _MOST_SETBACKS = 80, 3


class Reading(NamedTuple):
    """The values of the problem's goals: for a claim, of its two sides."""

    sample: Sample
    at: Indices
    values: list[Value]


class Recipe(NamedTuple):
    size: int
    style: str = "generic"
    attempt: int = 0
    variant: int = DEPENDENT


class Trials:
    """`reason` says why the last sample that failed did so."""

    def __init__(self, problem: Problem, work: Work, share: int) -> None:
        self.problem, self.work, self.share = problem, work, share
        self._any_read, self._setbacks, self._too_large = False, 0, LARGEST
        self.reason = "the assumptions were not met"
        self._outside: dict[int, frozenset[int]] = {}
        self._parts = [part for goal in problem.goals for part in (goal.args if goal.op in RELATIONS else [goal])]
        free = {index for term in [*problem.goals, *problem.index_rules] for index in term.free}
        self._free = sorted(free, key=lambda index: index.data)
        has_rows = any(each.free for each in problem.constraints) or any(each.op == "all" for each in problem.subterms)
        self._minds_outside = has_rows or bool(problem.families)

    def draw(self, recipe: Recipe, also: tuple[Term, ...] = ()) -> list[Reading]:
        """The readings of a new sample, which `also` meets further relations.

        Once one sample has been read, each other gets only a share of the work, so that none ends the search.
        """
        if recipe.size >= self._too_large:
            return []
        seed = 1000 * recipe.size + recipe.attempt
        blank = Sample(self.problem, self.work, seed, recipe.style, recipe.variant)
        self.work.spend(20)
        try:
            with self.work.at_most(self.share if self._any_read else self.work.left // 2):
                sample = with_sizes(blank, recipe.size, recipe.attempt)
                readings = self.read(sample, turn=recipe.attempt, also=also) if sample else []
        except Cannot as failure:
            # Another law or other sizes may be within reach, but seldom after several were not.
            self.problem.doubt, self._setbacks = str(failure), self._setbacks + 1
            if isinstance(failure, Exhausted):
                self._too_large = recipe.size
            if self._setbacks > _MOST_SETBACKS * (1 + self._any_read):
                raise
            return []
        self._any_read = self._any_read or bool(readings)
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
            sample = sample.rebuilt({}, sample.variant, sample.outside | beyond)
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
        with suppress(Undefined):
            sizes = [world.whole(problem.setting.ranges.get(i.data, problem.setting.size), {}) for i in self._free]
            if only is not None or not sizes:
                if only is None or all(only[index] <= size for index, size in zip(self._free, sizes, strict=True)):
                    yield only or {}
                return
            limits = [term for term in (*problem.places, *problem.extents) if not term.free]
            limits += [side for rule in problem.index_rules for side in rule.args if not side.free]
            is_ordered = any(term.op == "index" for term in _bare_indices(problem))
            named = {world.whole(term, {}) for term in (limits if is_ordered else problem.places)}
            spare = [value for value in range(1, len(named) + len(sizes) + 2) if value not in named]
            spare = spare[: len(sizes) + is_ordered]
            choices = [sorted(value for value in {*named, *spare} if 1 <= value <= size) for size in sizes]
            for values in islice(
                (each for each in product(*choices) if is_ordered or _is_first(each, spare)), _MOST_PATTERNS
            ):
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


def _bare_indices(problem: Problem) -> Iterator[Term]:
    """Arguments that are used as numbers or limits. If an index is among them, the members' order matters."""
    for term in problem.subterms:
        if term.op in ("sum", "prod"):
            yield from (term.args[0], *term.args[2:])
        elif term.op not in ("sym", "delta", "entry", "mean", "coef", "column", "diag"):
            yield from term.args
        elif term.op in ("mean", "coef", "column", "diag"):
            yield from (term.args[0], *term.args[2:])
