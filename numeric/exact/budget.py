"""Limits on the work of an evaluation. They are counts, so a verdict does not depend on the machine's speed."""

from collections.abc import Iterator
from contextlib import contextmanager

from numeric.exact.errors import WorkLimitError

# The longest number that is worked with.
MAX_BITS = 200_000


class StepBudget:
    """A counter of the work that an exact evaluation may still do; `spend` raises WorkLimitError when it runs out.

    `left` is the number of steps that remain. A step is about one operation on small numbers.
    """

    __slots__ = ("left",)

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        """Take steps from the budget. Raises WorkLimitError if too few are left."""
        self.left -= steps
        if self.left < 0:
            raise WorkLimitError

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """A context manager that lets its block spend at most `steps` of the budget, or what is left if that is less.

        The rest is held back and restored afterwards. If the block overspends, WorkLimitError is raised, and the budget
        loses only what the block was allowed.
        """
        reserve = max(self.left - steps, 0)
        self.left -= reserve
        try:
            yield
        finally:
            self.left = max(self.left, 0) + reserve
