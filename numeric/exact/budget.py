"""The ways in which an evaluation ends without a value, and the count that bounds its work."""

from collections.abc import Iterator
from contextlib import contextmanager

from numeric.exact.errors import WorkLimitError

# The longest number that is worked with.
MAX_BITS = 200_000


class WorkBudget:
    """Steps left to spend. A step is about one operation on small numbers."""

    __slots__ = ("left",)

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise WorkLimitError

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Keep all but these steps in reserve. Steps that are asked for and refused cost only what was allowed."""
        reserve = max(self.left - steps, 0)
        self.left -= reserve
        try:
            yield
        finally:
            self.left = max(self.left, 0) + reserve
