"""The ways in which an evaluation ends without a value, and the count that bounds its work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MAX_BITS = 200_000


class Undefined(ArithmeticError):
    """The term has no value on this sample. Another sample may give it one."""


class Cannot(ValueError):
    """The term, or an assumption, is beyond the judge."""


class Exhausted(Cannot):
    def __init__(self) -> None:
        super().__init__("evaluating it exactly would take too much work")


class Unsettled(Exception):
    """A value is needed that depends on sources of chance whose outcomes have not been chosen yet."""

    def __init__(self, *sources: Any) -> None:
        self.sources = sources


class Work:
    """Steps left to spend. A step is about one operation on small numbers."""

    __slots__ = ("left",)

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise Exhausted

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Keep all but these steps in reserve. Steps that are asked for and refused cost only what was allowed."""
        reserve = max(self.left - steps, 0)
        self.left -= reserve
        try:
            yield
        finally:
            self.left = max(self.left, 0) + reserve
