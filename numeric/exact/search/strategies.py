"""Which samples to try, in what order: few and generic to confirm a claim, many and extreme to refute one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import cycle

from flint import fmpq

from numeric.exact.errors import UndefinedValueError, WorkLimitError
from numeric.exact.evaluation.evaluator import Cell
from numeric.exact.evaluation.rules import NOT_SMOOTH
from numeric.exact.laws.layout import BELL, COINS, DEPENDENT, TIED
from numeric.exact.numbers.matrices import ExactMatrix
from numeric.exact.numbers.scalars import midpoint
from numeric.exact.problem.sampling_problem import SamplingProblem
from numeric.exact.sampling.sample import MIXED_STYLE, SampleRecipe
from numeric.exact.sampling.sizes import LARGEST_SIZE
from numeric.exact.search.trials import TrialResult, TrialRunner
from numeric.exact.terms import ONE, BuiltTerm, TermLike, free_indices
from numeric.operators import GREATER_RELATIONS, MOMENTS, OpName

# Roots and logarithms are defined only on some samples, and some constraints are met only by simple numbers.
_FALLBACKS = ("generic", "positive", "unit", "small", MIXED_STYLE, "binary")
_BOUNDARIES = ("zero", "one", "line", "binary", "small", "lone", "constant", "unit", "outlier", "tiny", "large", "far")
# Conditioning pools outcomes only where values tie, and some solutions of constraints are special too.
_TIES = ("signs", "binary", "small", "one", MIXED_STYLE)
_SCALES = ("generic", "unit", "tiny", "outlier", MIXED_STYLE)
_FAR = 9


def is_smooth(problem: SamplingProblem) -> bool:
    """True if the claim is an equation, and the problem has no root, log, absolute value, indicator or inequality.

    Every exponent must be a whole number too. One generic sample nearly always decides such a claim.
    """
    claim = problem.goals[0]
    powers = [term.args[1] for term in problem.subterms if term.op == OpName.POW]
    is_whole = all(power.op == OpName.NUM and power.data.denominator == 1 for power in powers)
    return claim.op == OpName.EQ and is_whole and NOT_SMOOTH.isdisjoint(problem.ops)


def first_defined(trials: TrialRunner, size: int, tries: int, start: int = 0) -> list[TrialResult]:
    """Draw up to `tries` samples of about this size, and return the results of the first that gives the claim a value.

    There is one `TrialResult` for each choice of the claim's free indices. Return [] if no sample met the assumptions
    and gave it a value. `start` is the number of the first attempt, which seeds the draw.
    """
    # Only a special law meets a constraint on a higher moment, such as E[ε³] = 0 or E[ε⁴] = 3σ⁴.
    is_special = any(MOMENTS & each.ops and OpName.POW in each.ops for each in trials.problem.stated)
    if is_special:
        tries += 1
    for attempt, style in zip(range(start, start + tries), cycle(_FALLBACKS)):
        if attempt and trials.work.left < 2 * trials.share and not trials.has_results:
            break
        variant = (BELL, COINS)[attempt // 2 % 2] if is_special and attempt % 2 else DEPENDENT + attempt
        if results := trials.draw(SampleRecipe(size, style, attempt, variant)):
            return results
    return []


def samples_to_confirm(trials: TrialRunner) -> Iterator[list[TrialResult]]:
    """Yield the claim's values on a few samples, enough to cross-check a proof: a list of results for each sample.

    The samples have the two smallest sizes and a larger one, of at least 6. Other sizes are tried if the larger one
    fails, and extreme values are added for an inequality. A list is empty if no usable sample was found. The caller
    compares the sides.
    """
    least, found = trials.problem.min_size, False
    for size, tries in ((least, 1), (least + 1, 1), (max(least + 2, 6), 2)):
        results = first_defined(trials, size, tries)
        found = found or (bool(results) and size > least + 1)
        yield results
    for size in () if found else (least + 2, least + 3, least + 1, max(least + 2, 6), least, least + _FAR):
        if results := first_defined(trials, size, 12, start=1):
            yield results
            break
    if trials.problem.goals[:1] and _is_inequality(trials):
        # A false inequality holds on many samples, and to look for its proof takes far longer than to try these.
        for attempt, style in enumerate((*_BOUNDARIES[:5], *_SCALES * 2)):
            yield trials.draw(SampleRecipe(least + 2 - attempt // (5 + len(_SCALES)), style, attempt))


def _is_inequality(trials: TrialRunner) -> bool:
    return trials.problem.goals[0].op in (OpName.LT, OpName.LE, OpName.GT, OpName.GE, OpName.NE)


def _far_sizes(problem: SamplingProblem) -> list[int]:
    """Return large sample sizes to try: past the claim's degree, and past each number that n may be compared with.

    Beyond the degree, power sums are independent.
    """
    powers = [term.args[1].data for term in problem.subterms if term.op == OpName.POW and term.args[1].op == OpName.NUM]
    factors = [len(term.args) for term in problem.subterms if term.op == OpName.MUL]
    degree = int(max([0, *powers, *factors]))
    numbers = [int(max(number, 1 / number)) for number in problem.numbers if number]
    sizes = {
        degree + 2,
        *[number + 1 for number in numbers],
        *([] if problem.goals[0].op == OpName.EQ else [*numbers, 30]),
    }
    return sorted(size for size in sizes if problem.min_size + 4 < size < LARGEST_SIZE and size != _FAR)


def samples_to_refute(trials: TrialRunner) -> Iterator[list[TrialResult]]:
    """Yield the claim's values on many samples, in search of a counterexample: a list of results for each sample.

    Ordinary pseudo-random samples come first. Then come large ones, ones with extreme values, and ones with many equal
    values. A list is empty if no usable sample was found. The caller looks for a result in which the claim fails.
    """
    problem = trials.problem
    least, claim = problem.min_size, problem.goals[0]
    is_simple = not (problem.constraints or problem.conditions) and len(problem.integer_symbols) <= 1
    for size in (least, least + 1, least + 2, least + 3, max(_FAR, least + 4)):
        yield first_defined(trials, size, 1 if is_simple and size == least else 3)
    for attempt in range(1, 3 if is_simple and not problem.families else 8):
        yield first_defined(trials, least + 1 + attempt % 3, 2, start=attempt)
    for size in _far_sizes(problem)[:2]:
        yield first_defined(trials, size, 2)
    if not is_smooth(problem):
        yield from _extremes(trials, claim)
    for attempt, style in zip(range(8, 8 if is_simple else 28), cycle(_TIES)):
        yield trials.draw(SampleRecipe(least + attempt % 3, style, attempt, TIED + attempt % 4))
    for size in [*range(least + 4, _FAR), *_far_sizes(problem)[2:]]:
        yield first_defined(trials, size, 2)


def _extremes(trials: TrialRunner, claim: TermLike) -> Iterator[list[TrialResult]]:
    """Yield the results on extreme samples, then on a descent from those that came nearest to failing."""
    seen: list[TrialResult] = []
    for attempt, (recipe, also) in enumerate(_extreme_recipes(trials.problem, claim), start=20):
        variant = COINS if attempt % 4 == 0 else DEPENDENT + attempt % 7
        results = trials.draw(recipe._replace(attempt=attempt, variant=variant), also)
        seen += results if recipe.style != "zero" else []
        yield results
    if (
        claim.op in (OpName.EQ, OpName.NE)
        or not seen
        or any(isinstance(side, ExactMatrix) for each in seen for side in each.values)
    ):
        return
    largest = [each for each in seen if each.sample is seen[-1].sample]
    for starts, relative in ((seen, True), (largest, False), (seen, False), (largest, True)):
        start, failing = min(starts, key=partial(_slack, claim, relative=relative)), []
        with suppress(WorkLimitError), trials.work.at_most(trials.work.left // 2):
            failing = next(filter(trials.first_failure, _descend(trials, start, relative)), [])
        yield failing


def _extreme_recipes(problem: SamplingProblem, claim: TermLike) -> Iterator[tuple[SampleRecipe, tuple[TermLike, ...]]]:
    """Yield recipes for ties, zeros, perfect fits and extreme scales, each with further relations to meet.

    Those relations put a sample on the boundary of a strict inequality.
    """
    least = problem.min_size
    yield from ((SampleRecipe(least + more, style), ()) for style in _BOUNDARIES for more in (1, 2))
    sequences = [name for name in sorted(problem.names) if "#" in name or name in problem.setting.shapes]
    for name in [name for name in sequences if name not in problem.meanings][:4]:
        yield from ((SampleRecipe(least + 2, style, distinct_symbol=name), ()) for style in ("zero", "one"))
    if claim.op in (OpName.LT, OpName.GT, OpName.NE):
        at_first = [BuiltTerm(OpName.DELTA, index, ONE) for index in free_indices(claim)]
        boundary = BuiltTerm(OpName.EQ, *[BuiltTerm(OpName.MUL, side, *at_first) for side in claim.args])
        yield from ((SampleRecipe(least + more, ("small", "generic")[more % 2]), (boundary,)) for more in range(4))
    yield from ((SampleRecipe(least + more, MIXED_STYLE), ()) for more in (2, 1, 3, 0, 5) * 4)
    yield from (
        (SampleRecipe(least + more, style), ()) for more, style in ((2, "positive"), (2, "generic"), (6, "small"))
    )


def _slack(claim: TermLike, result: TrialResult, relative: bool) -> fmpq:
    """Return how far an inequality is from failing.

    If `relative`, divide by the size of its sides, so that scale does not count.
    """
    left, right = map(midpoint, result.values)
    slack = left - right if claim.op in GREATER_RELATIONS else right - left
    return slack / (abs(left) + abs(right)) if relative and slack else slack


def _descend(trials: TrialRunner, best: TrialResult, relative: bool) -> Iterator[list[TrialResult]]:
    """Yield results while moving one cell at a time towards less slack. Each move tries a parabola's low point too."""
    claim = trials.problem.goals[0]

    def moved(cell: Cell, value: fmpq) -> list[TrialResult]:
        with suppress(UndefinedValueError):
            return trials.read(best.sample.with_cells({cell: value}), best.at, keep=cell)
        return []

    for _ in range(6):
        start = best
        for cell in [cell for cell in best.sample.read if cell[0] not in trials.problem.integer_symbols][:16]:
            here = midpoint(best.sample.cells[cell])
            step = abs(here) / 2 or fmpq(1)
            near = [moved(cell, here - step), moved(cell, here + step)]
            tried = [*near, moved(cell, here * 8), moved(cell, -here)]
            if all(near):
                low, middle, high = (_slack(claim, each, relative) for each in (near[0][0], best, near[1][0]))
                if (bend := low + high - 2 * middle) > 0:
                    vertex = here + step * (low - high) / (2 * bend)
                    rounded = Fraction(int(vertex.p), int(vertex.q)).limit_denominator(10**4)
                    tried.append(moved(cell, fmpq(rounded.numerator, rounded.denominator)))
            yield from tried
            best = min([best, *[each[0] for each in tried if each]], key=lambda each: _slack(claim, each, relative))
        if best is start:
            return
