"""Small data sets that work out by hand, made from a seed.

A seed must give the same data in every release, so the order of the random draws here may not change.
"""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import TypeAlias, TypeVar

from derivations.errors import InputError
from derivations.keys.roster import Student

# The first tries also ask for weights that are short decimals.
_TRIES, _TIDY_TRIES = 50_000, 2000
_Item = TypeVar("_Item")

# The values of x and the values of y.
WholeSample: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class DataRanges:
    """The settings for generated data: the number of rows, and the ranges of x, the slope and the intercept."""

    rows: int = 5
    x_range: tuple[float, float] = (1, 12)
    slope_range: tuple[float, float] = (-3, 3)
    intercept_range: tuple[float, float] = (1, 40)


def numbered_samples(ranges: DataRanges, seed: int) -> Iterator[WholeSample]:
    """Yield a small data set (xs, ys), made from the seed, for variant 1, 2, 3 and so on. No two are the same.

    Every value and both means are whole numbers, and the slope and the intercept are whole or halves. Raises InputError
    when the ranges allow no more.
    """
    maker = _SampleMaker(ranges, Random(f"betahat {seed}"))
    seen: set[WholeSample] = set()
    while True:
        sample = maker.new_sample(seen)
        seen.add(sample)
        yield sample


def samples_for(students: Sequence[Student], ranges: DataRanges, seed: int) -> Iterator[WholeSample]:
    """Yield a small whole-number data set (xs, ys) for each student, made from the seed within these ranges.

    That of a named student depends only on who they are, and on the seed.
    """
    numbered = numbered_samples(ranges, seed)
    for student in students:
        if student.is_numbered:
            yield next(numbered)
        else:
            yield _SampleMaker(ranges, student.random(seed)).new_sample(())


def pick(random: Random, choices: Sequence[_Item]) -> _Item:
    """Return one of the choices at random. Only `random()` is used, since its stream is the same in every Python."""
    return choices[int(random.random() * len(choices))]


class _SampleMaker:
    """Draws a line, then residuals that meet its normal equations. Both are doubled, so that they stay whole."""

    def __init__(self, ranges: DataRanges, random: Random) -> None:
        self._random, self._n = random, ranges.rows
        self._x_values = range(math.ceil(ranges.x_range[0]), math.floor(ranges.x_range[1]) + 1)
        # With a slope of ±1, a ratio taken upside down would give the right answer.
        self._slopes = _doubled_halves("slope_range", ranges.slope_range, [0, 1, -1])
        self._intercepts = _doubled_halves("intercept_range", ranges.intercept_range, [0])
        if len(self._x_values) < 3:
            raise InputError("x_range must hold at least three whole numbers")

    def new_sample(self, seen: Container[WholeSample]) -> WholeSample:
        """Return a sample that is not among those seen."""
        for count in range(_TRIES):
            sample = self._attempt(tidy=count < _TIDY_TRIES)
            if sample and sample not in seen:
                return sample
        raise InputError(
            "too few different data sets with positive whole numbers were found; "
            "widen x_range, slope_range or intercept_range"
        )

    def _attempt(self, tidy: bool) -> WholeSample | None:
        n = self._n
        xs = [pick(self._random, self._x_values) for _ in range(n)]
        if sum(xs) % n or len(set(xs)) < min(n, len(self._x_values), 5) or xs[0] == xs[1]:
            return None
        slope, intercept = pick(self._random, self._slopes), pick(self._random, self._intercepts)
        mean_x = sum(xs) // n
        if (intercept + slope * mean_x) % 2:
            return None
        sxx = sum((x - mean_x) ** 2 for x in xs)
        # With no prime factor but 2 and 5 in Sxx, the weights are short decimals too.
        if tidy and 10_000 % sxx:
            return None
        spread = max(2, round(abs(slope) * math.sqrt(sxx / n) / 3))
        ys = self._responses(xs, [intercept + slope * x for x in xs], spread)
        if ys is None:
            return None
        rows = sorted(zip(xs, ys, strict=True))
        sample = tuple(x for x, _ in rows), tuple(y for _, y in rows)
        return sample if _is_instructive(sample, Fraction(slope, 2), sxx) else None

    def _responses(self, xs: Sequence[int], line: Sequence[int], spread: int) -> list[int] | None:
        """Whole responses whose fit is the doubled `line`. The first two residuals are solved for."""
        for _ in range(20):
            rest = [2 * pick(self._random, range(-spread, spread + 1)) - height % 2 for height in line[2:]]
            first, remainder = divmod(sum(e * (x - xs[1]) for e, x in zip(rest, xs[2:], strict=True)), xs[1] - xs[0])
            residuals = [first, -first - sum(rest), *rest]
            doubled = [height + e for height, e in zip(line, residuals, strict=True)]
            is_whole = not remainder and not any(y % 2 for y in doubled)
            is_near_line = max(map(abs, residuals)) <= 2 * spread + 2
            has_right_sign = min(doubled) > 0 or min(self._intercepts) <= 0
            if is_whole and is_near_line and has_right_sign:
                return [y // 2 for y in doubled]
        return None


def _doubled_halves(name: str, ends: tuple[float, float], unwanted: Sequence[int]) -> list[int]:
    """Twice each half or whole number in a range."""
    found = [k for k in range(math.ceil(2 * ends[0]), math.floor(2 * ends[1]) + 1) if k / 2 not in unwanted]
    if not found:
        raise InputError(f"{name} holds no whole number or half, other than {', '.join(map(str, unwanted))}")
    return found


def _is_instructive(sample: WholeSample, slope: Fraction, sxx: int) -> bool:
    """True if the fit is neither poor nor perfect, and the common mistakes give a plainly wrong slope."""
    xs, ys = sample
    syy = sum(y * y for y in ys) - sum(ys) ** 2 // len(ys)
    r2 = slope**2 * sxx / syy
    swapped = slope * sxx / syy
    uncentred = Fraction(sum(x * y for x, y in zip(xs, ys, strict=True)), sum(x * x for x in xs))
    mistakes_show = not sum(xs) or all(20 * abs(wrong - slope) > 1 for wrong in (swapped, uncentred))
    return Fraction(2, 5) <= r2 <= Fraction(97, 100) and r2 != Fraction(1, 2) and mistakes_show
