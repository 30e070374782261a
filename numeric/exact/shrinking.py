"""Making a counterexample as small as it can be: the least sizes, the simplest law, the simplest numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from numeric.exact.layouts import COINS, DEPENDENT, SKEWED
from numeric.exact.limits import Cannot, Undefined
from numeric.exact.samples import Cell, Sample
from numeric.exact.scalars import NIL, Value
from numeric.exact.sizes import least, resized, size_of
from numeric.exact.trials import Reading, Recipe, Trials

_SIMPLE = [NIL, *[fmpq(top, bottom) for top, bottom in ((1, 1), (-1, 1), (2, 1), (-2, 1), (3, 1), (1, 2), (4, 1))]]
_IRRATIONAL = 10**9


def _cost(value: Value) -> int:
    if type(value) is not fmpq:
        return _IRRATIONAL
    return min(int(2 * abs(value.p) + 5 * (value.q - 1) + (value < 0)), _IRRATIONAL // 1000)


def _total_cost(sample: Sample) -> int:
    return sum(_cost(value) for value in sample.cells.values())


class Shrinker:
    def __init__(self, trials: Trials, found: Reading) -> None:
        self.trials, self.best = trials, found

    def run(self) -> Reading:
        """The best found when nothing more helps, or when the work allowed is spent."""
        with suppress(Cannot):
            self._sizes()
            self._law()
            self._restart()
            while self._numbers():
                pass
            if self._sizes() | self._law():
                self._numbers()
        return self.best

    def _accept(self, readings: list[Reading]) -> bool:
        found = self.trials.fails(readings)
        self.best = found or self.best
        return found is not None

    def _sizes(self) -> bool:
        start, problem = self.best, self.trials.problem
        # Making one size smaller can make room for another to be, as with p and n.
        for name in problem.sizes[::-1] * min(len(problem.sizes), 2):
            for size in _smaller(least(problem, name), size_of(self.best.sample, name)):
                if (sample := resized(self.best.sample, {name: size})) and self._accept(self.trials.read(sample)):
                    break
        return self.best is not start

    def _law(self) -> bool:
        sample = self.best.sample
        simpler = range(COINS, min(sample.variant, SKEWED + 1)) if sample.problem.families else ()
        return any(self._accept(self.trials.read(sample.rebuilt({}, each, sample.outside))) for each in simpler)

    def _restart(self) -> None:
        """Numbers that constraints tie together shrink badly one by one, so look among samples that start simple."""
        problem = self.trials.problem
        names = problem.sizes
        is_tied = any(each.op == "=" for each in problem.constraints) or problem.goals[0].op != "="
        if not is_tied or not names:
            return
        size = int(self.best.sample.cells[names[0], (), ()].p)
        for smaller in [*_smaller(problem.least, size)[:4], size]:
            for attempt in range(8):
                variant = min(self.best.sample.variant, attempt % 3) if smaller == size else DEPENDENT
                recipe = Recipe(smaller, ("small", "binary")[attempt % 2], attempt, variant)
                found = self.trials.fails(self.trials.draw(recipe))
                if found and self._rank(found) < self._rank(self.best):
                    self.best = found
                    if _total_cost(found.sample) < _IRRATIONAL:
                        return

    def _rank(self, reading: Reading) -> tuple[bool, fmpq, int]:
        sample = reading.sample
        sizes = sum((sample.cells[name, (), ()] for name in sample.problem.sizes), NIL)
        return _total_cost(sample) >= _IRRATIONAL, sizes, _total_cost(sample)

    def _numbers(self) -> bool:
        start = self.best
        used = self._used()
        for cell in used:
            for value in _simpler(self.best.sample.cells[cell]):
                with suppress(Undefined):
                    sample = self.best.sample.revised({cell: value})
                    found = self.trials.fails(self.trials.read(sample, self.best.at, keep=cell))
                    if (
                        found
                        and sum(_cost(found.sample.cells[each]) - _cost(self.best.sample.cells[each]) for each in used)
                        < 0
                    ):
                        self.best = found
                        break
        return self.best is not start

    def _used(self) -> list[Cell]:
        sample = self.best.sample.revised()
        self.trials.read(sample, self.best.at)
        cells = {*self.best.sample.read, *sample.read}
        return sorted((cell for cell in cells if cell[0] not in sample.problem.whole or cell[1]), key=repr)


def _smaller(lowest: int, size: int) -> list[int]:
    return sorted({*range(lowest, min(size, lowest + 12)), *[each for each in (size // 2, size - 1) if each >= lowest]})


def _simpler(value: Value) -> Iterator[fmpq]:
    rounded = [fmpq(value.floor()), fmpq(value.ceil()), fmpq((value / 2).ceil())] if type(value) is fmpq else []
    for candidate in [*_SIMPLE, *[each for each in rounded if each not in _SIMPLE]]:
        if _cost(candidate) < _cost(value):
            yield candidate
