"""Independent random sources, each with a few outcomes, and variables on them with mean 0 and variance 1."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from flint import fmpq, fmpq_mat

from numeric.exact.numbers.scalars import HALF, NIL, UNIT


# Every claim asks for much the same hashes and distributions, so the caches here belong to no one sample.
@lru_cache(maxsize=1 << 14)
def stable_hash(*key: object) -> int:
    """Return a pseudo-random number that is the same for this key on every machine and in every run."""
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=7).digest())


@dataclass(frozen=True, eq=False)
class FiniteDistribution:
    """A probability distribution on a few outcomes, with some random variables defined on them.

    `weights` has the probability of each outcome. Each of the `columns` is one variable, given as its value at every
    outcome. The variables are uncorrelated, with mean 0 and variance 1.
    """

    weights: list[fmpq]
    columns: list[list[fmpq]]


@lru_cache(maxsize=1 << 14)
def joint_moment(distribution: FiniteDistribution, powers: tuple[tuple[int, int], ...]) -> fmpq:
    """Return the mean of a product of the distribution's variables, given as pairs (column, exponent)."""
    terms = distribution.weights
    for column, exponent in powers:
        terms = [term * value**exponent for term, value in zip(terms, distribution.columns[column], strict=True)]
    return sum(terms, NIL)


COIN = FiniteDistribution([HALF, HALF], [[-UNIT, UNIT]])
SKEWED_COIN = FiniteDistribution([fmpq(4, 5), fmpq(1, 5)], [[-HALF, fmpq(2)]])
# It has the normal law's first five moments.
BELL_SHAPE = FiniteDistribution(
    [fmpq(share, 12) for share in (1, 2, 6, 2, 1)], [[fmpq(value) for value in range(-2, 3)]]
)


def even_chances(outcomes: int) -> FiniteDistribution:
    """Return the uniform distribution on this many outcomes, with no random variables defined on it."""
    return FiniteDistribution([fmpq(1, outcomes)] * outcomes, [])


@lru_cache(maxsize=32)
def tied_distribution(outcomes: int) -> FiniteDistribution:
    """Return a distribution on this many outcomes, with `outcomes - 1` variables that are uncorrelated but dependent.

    Each has mean 0 and variance 1, and takes simple values. At the first outcome all the variables are negative. At
    each other outcome one is negative and the rest are 1.
    """
    low, rest = fmpq(2 - outcomes, 2), range(1, outcomes)
    weights = [fmpq(outcomes - 2, outcomes) ** 2, *[fmpq(2, outcomes) ** 2 for _ in rest]]
    return FiniteDistribution(weights, [[1 / low, *[low if at == own else UNIT for at in rest]] for own in rest])


@lru_cache(maxsize=256)
def generic_distribution(outcomes: int, variant: int) -> FiniteDistribution:
    """Return a pseudo-random distribution on this many outcomes, with `outcomes - 1` skewed variables on it.

    The variables are uncorrelated, with mean 0 and variance 1, and all numbers are rational. `variant` is the seed.

    It comes from an orthogonal matrix Q: outcome k has probability Q[k, 0]², and there variable j is Q[k, j] / Q[k, 0].
    """
    unit = fmpq_mat(outcomes, outcomes, [int(at % (outcomes + 1) == 0) for at in range(outcomes * outcomes)])
    attempt = 0
    while True:
        attempt += 1
        rotation = unit
        for mirror in range(2):
            draws = [stable_hash(outcomes, variant, attempt, mirror, at) for at in range(outcomes)]
            normal = fmpq_mat(outcomes, 1, [(draw % 4 + 1) * (1 if draw & 8 else -1) for draw in draws])
            rotation *= unit - normal * normal.transpose() * (2 / (normal.transpose() * normal)[0, 0])
        roots, *columns = rotation.transpose().tolist()
        if all(roots):
            columns = [[value / root for value, root in zip(column, roots, strict=True)] for column in columns]
            distribution = FiniteDistribution([root * root for root in roots], columns)
            if all(joint_moment(distribution, ((at, 3),)) for at in range(len(columns))):
                return distribution


class RandomSource:
    """One random draw from a finite distribution, independent of every other source. `key` names it."""

    def __init__(self, key: Hashable, distribution: FiniteDistribution) -> None:
        self.key, self.distribution, self.weights = key, distribution, distribution.weights
