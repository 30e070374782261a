"""Trying terms on samples: a sample is made to meet the assumptions, then evaluated at each pattern of free indices."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from math import inf
from typing import NamedTuple

from numeric.exact.budget import StepBudget
from numeric.exact.errors import CannotEvaluateError, UndefinedValueError, WorkLimitError
from numeric.exact.evaluation.evaluator import Cell, Indices, compare
from numeric.exact.numbers.scalars import Value
from numeric.exact.problem.sampling_problem import SamplingProblem
from numeric.exact.sampling.constraints import satisfy
from numeric.exact.sampling.instances import meets
from numeric.exact.sampling.sample import ExactSample, SampleRecipe
from numeric.exact.sampling.sizes import with_sizes
from numeric.exact.terms import TermLike
from numeric.operators import BINDERS, RELATIONS, OpName

_MOST_PATTERNS, _MOST_UNSUPPORTED = 80, 3


class TrialResult(NamedTuple):
    """One evaluation of the terms under test: the `sample`, the values `at` of their free indices, and their `values`.

    A relation adds two values, its left and right sides. Any other term adds one.
    """

    sample: ExactSample
    at: Indices
    values: list[Value]


class TrialRunner:
    """Draws test samples that meet a problem's assumptions, and evaluates the problem's terms on them.

    All its work is charged to the budget `work`. Once some sample has given results, no one sample may take more than
    `share` steps. `reason` is a phrase for the user on why samples gave no value, such as a division by zero.
    """

    def __init__(self, problem: SamplingProblem, work: StepBudget, share: int) -> None:
        self.problem, self.work, self.share = problem, work, share
        self.has_results, self._unsupported_count, self._too_large = False, 0, inf
        self.reason = "the assumptions were not met"
        self._outside: dict[int, frozenset[int]] = {}
        self._parts = [part for goal in problem.goals for part in (goal.args if goal.op in RELATIONS else [goal])]
        free = {index for term in [*problem.goals, *problem.index_rules] for index in term.free}
        # An index that runs to a group's size, n_i, needs a value for i.
        ranges = {index: problem.setting.ranges.get(index.data, problem.setting.size) for index in free}
        self._group_sizes = {index: size for index, size in ranges.items() if size.free}
        free.update(*[size.free for size in self._group_sizes.values()])
        self._free = sorted(free, key=lambda index: index.data)
        # Members cannot be renamed if an index is used as a number or a limit, or in a sample with ties and outliers.
        self._is_ordered = bool(free) and (_uses_order(problem) or any(goal.op != OpName.EQ for goal in problem.goals))
        rule_sides = [side for rule in problem.index_rules for side in rule.args]
        limits = [*problem.range_limits, *rule_sides] if self._is_ordered else []
        self._named_indices = [term for term in (*problem.literal_indices, *limits) if not term.free] if free else []
        has_rows = any(each.free for each in problem.constraints) or OpName.ALL in problem.ops
        self._tracks_outside = has_rows or bool(problem.families)

    def draw(self, recipe: SampleRecipe, also: tuple[TermLike, ...] = ()) -> list[TrialResult]:
        """Draw a sample that meets the assumptions and the relations in `also`, and return the claim's values on it.

        There is one result for each choice of free indices tried, and none if no such sample is found. Raises
        CannotEvaluateError after several samples that could not be evaluated.
        """
        if recipe.size >= self._too_large:
            return []
        blank = ExactSample(self.problem, self.work, recipe)
        self.work.spend(20)
        try:
            with self.work.at_most(self.share if self.has_results else self.work.left // 2):
                sample = with_sizes(blank)
                results = self.read(sample, turn=recipe.attempt, also=also) if sample else []
        except CannotEvaluateError as failure:
            # Another law or other sizes may be within reach, but seldom after several were not.
            self.problem.doubt, self._unsupported_count = str(failure), self._unsupported_count + 1
            if isinstance(failure, WorkLimitError) and recipe.size > self.problem.min_size + 2:
                self._too_large = recipe.size
            allowed = 2 * _MOST_UNSUPPORTED if self.has_results else _MOST_UNSUPPORTED
            if self._unsupported_count > allowed:
                raise
            return []
        self.has_results = self.has_results or bool(results)
        return results

    def read(
        self,
        sample: ExactSample,
        at: Indices | None = None,
        turn: int = 0,
        keep: Cell | None = None,
        also: tuple[TermLike, ...] = (),
    ) -> list[TrialResult]:
        """Adjust a sample to meet the constraints and the relations in `also`, and evaluate the claim on it.

        Return a `TrialResult` for each choice of free indices tried at which the claim has a value, or only for `at` if
        that is given. Return [] if the constraints cannot be met. `turn` varies which symbols are adjusted first.
        `keep` is the key of a number that is changed only as a last resort.
        """
        for _ in range(3):
            met = satisfy(sample, [*self.problem.constraints, *also], turn, keep)
            if met is None:
                return []
            # A fresh copy shows which members the goals themselves use.
            sample = met.with_cells() if self.problem.constraints else met
            results = list(self._results(sample, at))
            beyond = sample.touched.difference(sample.indices()) if self._tracks_outside else None
            if not beyond:
                return results
            sample = sample.with_new_law(outside=sample.outside | beyond)
        return []

    def _results(self, sample: ExactSample, only: Indices | None) -> Iterator[TrialResult]:
        """Yield a result for each pattern of indices that meets the rules on indices and gives the goals a value."""
        for at in self._patterns(sample, only):
            try:
                if any(at[index] > sample.evaluator.integer(size, at) for index, size in self._group_sizes.items()):
                    continue
                if all(sample.evaluator.holds(rule, at) for rule in self.problem.index_rules):
                    yield TrialResult(sample, at, [sample.evaluator.value(part, at) for part in self._parts])
            except UndefinedValueError as failure:
                self.reason = f"it meets {failure}"

    def _patterns(self, sample: ExactSample, only: Indices | None) -> Iterator[Indices]:
        """Yield values of the free indices for each way in which they can equal each other or a literal index."""
        problem, evaluator = self.problem, sample.evaluator
        try:
            ranges = [problem.setting.ranges.get(i.data, problem.setting.size) for i in self._free]
            sizes = [problem.min_size + 1 if size.free else evaluator.integer(size, {}) for size in ranges]
            named = {evaluator.integer(term, {}) for term in self._named_indices}
            if problem.shifted_indices:  # A lag of the last period is the likeliest to be in the sample.
                named.update(sizes)
        except UndefinedValueError:
            return
        if only is not None:
            yield from [only] if all(only[i] <= size for i, size in zip(self._free, sizes, strict=True)) else []
            return
        spare = [value for value in range(1, len(named) + len(sizes) + 2) if value not in named]
        spare = spare[: len(sizes) + 1 if self._is_ordered else len(sizes)]
        choices = [sorted(value for value in {*named, *spare} if 1 <= value <= size) for size in sizes]
        patterns = (
            each for each in islice(product(*choices), _MOST_PATTERNS**2) if self._is_ordered or _is_first(each, spare)
        )
        for values in islice(patterns, _MOST_PATTERNS):
            self.work.spend(2)
            yield dict(zip(self._free, values, strict=True))

    def first_failure(self, results: list[TrialResult]) -> TrialResult | None:
        """Return the first result on which the claim is surely false, or None."""
        for result in results:
            with suppress(UndefinedValueError):
                if compare(self.problem.goals[0].op, *result.values) is False:
                    return result
        return None

    def meets_assumptions(self, result: TrialResult) -> bool:
        """True if the result's sample, evaluated afresh, meets every constraint and the assumed moments of its law."""
        return meets(result.sample.with_cells(), [*self.problem.constraints, *self.problem.guaranteed])


def _is_first(values: tuple[int, ...], spare: list[int]) -> bool:
    """True if the pattern takes the spare indices in order. Any other pattern is a renaming of one that does."""
    used = list(dict.fromkeys(value for value in values if value in spare))
    return used == spare[: len(used)]


def _uses_order(problem: SamplingProblem) -> bool:
    """True if an index occurs other than as a subscript, or a sum runs over only part of the sample."""
    values = [
        part
        for term in problem.subterms
        if term.op not in (OpName.SYM, OpName.DELTA, OpName.ENTRY)
        for at, part in enumerate(term.args)
        if at != 1 or term.op not in BINDERS
    ]
    return any(part.op == OpName.INDEX for part in values) or len(problem.range_limits) > 2
