"""A bound on the work for one step, counted by what is put to the kernel and what it does, never by the clock."""

from collections.abc import Callable, Hashable
from functools import lru_cache

from derivations.kernel.limits import RationError, meter
from derivations.notes.reading.symbols import has_matrices
from derivations.terms.setting import Setting
from derivations.terms.term import Term

# About a thousand plain identities.
WORK_FOR_A_STEP = 60_000
_FOR_A_QUESTION = 2 * WORK_FOR_A_STEP
_ORDINARY = 100


class BudgetError(Exception):
    """The readings of a step are too many, or too large, to try them all."""


@lru_cache(maxsize=4096)
def size_of(term: Term) -> int:
    return sum(1 for _ in term.walk())


def cost(claim: Term, setting: Setting) -> int:
    """A claim that needs a search, for a certificate or for shapes, costs several times its size."""
    terms = [claim, *setting.constraints, *[each.body for each in setting.definitions.values()]]
    has_roots = any(not term.ops.isdisjoint(("sqrt", "log", "exp")) for term in terms)
    weight = 1 + 2 * len(setting.constraints) + 3 * (claim.op != "=") + 2 * any(map(has_matrices, terms))
    has_blocks = any("matrix" in term.ops for term in terms)
    return (10 + sum(map(size_of, terms))) * (weight + 2 * bool(setting.random) + 10 * has_blocks) * (1 + 3 * has_roots)


class Budget:
    """Each distinct question is charged once, cached or not, so that a verdict never depends on what came before."""

    def __init__(self, work: int = WORK_FOR_A_STEP) -> None:
        self._left = work
        self._paid: set[Hashable] = set()

    def charge(self, key: Hashable, claim: Term, setting: Setting, times: int = 1) -> None:
        if key not in self._paid:
            self.pay(key, times * cost(claim, setting))

    def pay(self, key: Hashable, work: int) -> None:
        if key not in self._paid:
            if self._left < 0:
                raise BudgetError
            self._paid.add(key)
            self._left -= work


def metered(question: Callable[[], bool]) -> tuple[bool, int]:
    """Its answer, and the kernel's work on it beyond that of an ordinary step. One that is cut short gets a no."""
    start = meter.work
    meter.ceiling = start + _FOR_A_QUESTION * meter.STEP
    try:
        return question(), max(0, (meter.work - start) // meter.STEP - _ORDINARY)
    except RationError:
        return False, _FOR_A_QUESTION
    finally:
        meter.ceiling = float("inf")
