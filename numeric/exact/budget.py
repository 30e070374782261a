"""Limits on the work of an evaluation. They are counts, so a verdict does not depend on the machine's speed."""

from collections.abc import Iterator
from contextlib import contextmanager

from numeric.exact.errors import WorkLimitError

# The longest number that is worked with.
MAX_BITS = 200_000


class StepBudget:
    """The number of steps left to spend. A step is about one operation on small numbers."""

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
        """Limit a `with` block to this many steps. A block that runs out is charged only what it was allowed."""
        reserve = max(self.left - steps, 0)
        self.left -= reserve
        try:
            yield
        finally:
            self.left = max(self.left, 0) + reserve
