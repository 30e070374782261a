"""Small data sets that work out by hand, one for each student, from a seed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import TypeVar

from derivations.errors import InputError

MOST_VARIANTS = 2000
_TRIES, _TIDY_TRIES = 50_000, 2000
_Item = TypeVar("_Item")

Data = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Recipe:
    """Every value and both means are whole numbers; the slope and the intercept are whole or halves."""

    rows: int = 5
    x_range: tuple[float, float] = (1, 12)
    slope_range: tuple[float, float] = (-3, 3)
    intercept_range: tuple[float, float] = (1, 40)


def _pick(random: Random, choices: Sequence[_Item]) -> _Item:
    # Python promises the same stream in every release for random() alone.
    return choices[int(random.random() * len(choices))]


def _halves(name: str, ends: tuple[float, float], unwanted: Sequence[int]) -> list[int]:
    """Twice each half or whole number in a range."""
    found = [k for k in range(math.ceil(2 * ends[0]), math.floor(2 * ends[1]) + 1) if k / 2 not in unwanted]
    if not found:
        raise InputError(f"{name} holds no whole number or half, other than {', '.join(map(str, unwanted))}")
    return found


def _attempt(
    random: Random, n: int, places: range, slopes: Sequence[int], intercepts: Sequence[int], tidy: bool
) -> Data | None:
    """Choose the line, then residuals that meet its normal equations. Both are doubled, to stay whole."""
    xs = [_pick(random, places) for _ in range(n)]
    if sum(xs) % n or len(set(xs)) < min(n, len(places), 5) or xs[0] == xs[1]:
        return None
    slope, intercept = _pick(random, slopes), _pick(random, intercepts)
    mean, line = sum(xs) // n, [intercept + slope * x for x in xs]
    if (intercept + slope * mean) % 2:
        return None
    sxx = sum((x - mean) ** 2 for x in xs)
    # With no prime factor but 2 and 5 in Sxx, the weights are short decimals too.
    if tidy and 10_000 % sxx:
        return None
    spread = max(2, round(abs(slope) * math.sqrt(sxx / n) / 3))
    for _ in range(20):
        rest = [2 * _pick(random, range(-spread, spread + 1)) - height % 2 for height in line[2:]]
        first, remainder = divmod(sum(e * (x - xs[1]) for e, x in zip(rest, xs[2:], strict=True)), xs[1] - xs[0])
        residuals = [first, -first - sum(rest), *rest]
        doubled = [height + e for height, e in zip(line, residuals, strict=True)]
        if remainder or any(y % 2 for y in doubled) or max(map(abs, residuals)) > 2 * spread + 2:
            continue
        if min(doubled) <= 0 < min(intercepts):
            continue
        rows = sorted(zip(xs, [y // 2 for y in doubled], strict=True))
        data = tuple(x for x, _ in rows), tuple(y for _, y in rows)
        return data if _instructive(data, Fraction(slope, 2), sxx) else None
    return None


def _instructive(data: Data, slope: Fraction, sxx: int) -> bool:
    """The fit is neither poor nor perfect, and swapping the variables or not centring gives a plainly wrong slope."""
    (xs, ys), n = data, len(data[0])
    syy = sum(y * y for y in ys) - sum(ys) ** 2 // n
    r2 = slope**2 * sxx / syy
    wrong = (slope * sxx / syy, Fraction(sum(x * y for x, y in zip(xs, ys, strict=True)), sum(x * x for x in xs)))
    return (
        Fraction(2, 5) <= r2 <= Fraction(97, 100)
        and r2 != Fraction(1, 2)
        and all(20 * abs(each - slope) > 1 for each in wrong if sum(xs))
    )


def samples(recipe: Recipe, seed: int, count: int) -> Iterator[Data]:
    """Different data for each student. Asking for more leaves the earlier ones as they were."""
    places = range(math.ceil(recipe.x_range[0]), math.floor(recipe.x_range[1]) + 1)
    # With a slope of ±1, a ratio taken upside down would give the right answer.
    slopes = _halves("slope_range", recipe.slope_range, [0, 1, -1])
    intercepts = _halves("intercept_range", recipe.intercept_range, [0])
    if len(places) < 3:
        raise InputError("x_range must hold at least three whole numbers")
    random = Random(f"betahat {seed}")
    seen: set[Data] = set()
    while len(seen) < count:
        attempts = (_attempt(random, recipe.rows, places, slopes, intercepts, at < _TIDY_TRIES) for at in range(_TRIES))
        data = next((each for each in attempts if each and each not in seen), None)
        if data is None:
            raise InputError(
                f"only {len(seen)} different data sets with positive whole numbers were found; "
                "widen x_range, slope_range or intercept_range"
            )
        seen.add(data)
        yield data
