"""Making a counterexample as small as it can be: the least sizes, the simplest law, the simplest numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from numeric.exact.errors import CannotEvaluateError, UndefinedValueError
from numeric.exact.evaluation.evaluator import Cell
from numeric.exact.laws.layout import COINS, DEPENDENT
from numeric.exact.numbers.scalars import Value
from numeric.exact.sampling.sample import ExactSample, SampleRecipe
from numeric.exact.sampling.sizes import least_size, resized, size_of
from numeric.exact.search.trials import TrialResult, TrialRunner
from numeric.operators import OpName

_SIMPLE = [fmpq(value) for value in (0, 1, -1, 2, -2, 3, fmpq(1, 2), 4)]
_FRACTIONS = [fmpq(1, bottom) for bottom in (3, 4, 10, 20, 100)]
_IRRATIONAL = 10**12
_RESTARTS = 15


def _cost(value: Value) -> int:
    """Return how hard a number is to read. Small whole numbers cost least, and irrational ones most."""
    if type(value) is not fmpq:
        return _IRRATIONAL
    size = int(2 * abs(value.p) + 5 * (value.q - 1))
    return min(size + 1 if value < 0 else size, _IRRATIONAL // 10**4)


def _complexity(result: TrialResult) -> tuple[bool, int, int, int]:
    """Return a sort key that puts simpler counterexamples first: by being rational, then size, law and numbers."""
    sample = result.sample
    cost = sum(map(_cost, sample.cells.values()))
    law = min(sample.variant, DEPENDENT) if sample.problem.families else 0
    return cost >= _IRRATIONAL, sum(size_of(sample, name) for name in sample.problem.sizes), law, cost


class Shrinker:
    """Simplifies a counterexample: it tries smaller sizes, simpler distributions and simpler numbers.

    It starts from `found`, a trial in which the claim is false. `run` does the search, and `best` holds the simplest
    trial so far in which the claim is still false.
    """

    def __init__(self, trials: TrialRunner, found: TrialResult) -> None:
        self.trials, self.problem, self.best = trials, trials.problem, found

    def run(self) -> TrialResult:
        """Return the simplest counterexample found, once no change helps or the work allowed is spent."""
        with suppress(CannotEvaluateError):
            self._shrink_sizes()
            self._shrink_law()
            with suppress(CannotEvaluateError), self.trials.work.at_most(self.trials.work.left // 2):
                self._restart()
            while self._shrink_numbers():
                pass
            if self._shrink_sizes() | self._shrink_law():
                self._shrink_numbers()
        return self.best

    def _accept(self, results: list[TrialResult]) -> bool:
        """Keep the first failing result if it is simpler than the best. Return True if it was kept."""
        found = self.trials.first_failure(results)
        if found is None or _complexity(found) >= _complexity(self.best):
            return False
        self.best = found
        return True

    def _shrink_sizes(self) -> bool:
        """Try smaller values of each size. Return True if one helped."""
        start, sizes = self.best, self.problem.sizes
        # Making one size smaller can make room for another to be, as with p and n.
        for name in sizes[::-1] * min(len(sizes), 2):
            for size in _smaller(least_size(self.problem, name), size_of(self.best.sample, name)):
                if (sample := resized(self.best.sample, {name: size})) and self._accept(self.trials.read(sample)):
                    break
        return self.best is not start

    def _shrink_law(self) -> bool:
        """Try the simpler variants of the law. Return True if one helped."""
        sample = self.best.sample
        # Another attempt has another outcome, which matters if the claim reads one.
        attempts = range(4 if any(name in self.problem.families for name, _ in sample.evaluator.members()) else 1)
        return any(
            self._accept(
                self.trials.read(sample.with_new_law(outside=sample.outside, variant=variant, attempt=attempt))
            )
            for variant in range(COINS, min(sample.variant, DEPENDENT) if self.problem.families else COINS)
            for attempt in [sample.recipe.attempt + more for more in attempts]
        )

    def _restart(self) -> None:
        """Try new samples of simple numbers, since numbers that an equation ties together shrink badly one by one."""
        problem = self.problem
        is_irrational, _, law, _ = _complexity(self.best)
        if (
            problem.goals[0].op == OpName.EQ
            and law < DEPENDENT
            and all(each.op != OpName.EQ for each in problem.constraints)
        ):
            return
        size = size_of(self.best.sample, problem.sizes[0]) if problem.sizes else 1
        for other in [*_smaller(problem.min_size, size)[-3:], *range(size, size + (4 if is_irrational else 1))]:
            recipes = [
                SampleRecipe(other, ("signs", "small", "binary")[at % 3], at, COINS + at // 2 % 3)
                for at in range(_RESTARTS)
            ]
            if sum(self._accept(self.trials.draw(recipe)) for recipe in recipes) and not _complexity(self.best)[0]:
                return

    def _shrink_numbers(self) -> bool:
        """Try simpler values for each cell in turn. Return True if one helped."""
        start = self.best
        for cell in self._used(start.sample):
            for value in _simpler(self.best.sample.cells[cell]):
                with suppress(UndefinedValueError):
                    if self._accept(
                        self.trials.read(self.best.sample.with_cells({cell: value}), self.best.at, keep=cell)
                    ):
                        break
        return self.best is not start

    def _used(self, sample: ExactSample) -> list[Cell]:
        """Return the cells that the claim or a constraint reads, and drop the others from the sample."""
        fresh = sample.with_cells()
        self.trials.read(fresh, self.best.at)
        used = {*sample.read, *fresh.read, *[(name, (), ()) for name in self.problem.sizes]}
        sample.cells = {cell: value for cell, value in sample.cells.items() if cell in used}
        return sorted((cell for cell in sample.cells if cell[0] not in self.problem.sizes), key=_order)


def _order(cell: Cell) -> tuple[str, tuple[int, ...], str]:
    """Return a sort key for cells, whose tags may not be comparable."""
    return cell[0], cell[1], repr(cell[2])


def _smaller(lowest: int, size: int) -> list[int]:
    """Return the sizes to try below this one, in rising order."""
    return sorted({*range(lowest, min(size, lowest + 12)), *[each for each in (size // 2, size - 1) if each >= lowest]})


def _simpler(value: Value) -> Iterator[fmpq]:
    """Return values that cost less than this one."""
    near = [fmpq(value.floor()), fmpq(value.ceil()), fmpq((value / 2).ceil())] if type(value) is fmpq else []
    fractions = _FRACTIONS if type(value) is fmpq and value.q > 1 else []
    candidates = [*_SIMPLE, *[each for each in near if each not in _SIMPLE], *fractions]
    return (candidate for candidate in candidates if _cost(candidate) < _cost(value))
