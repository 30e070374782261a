"""The ways in which an evaluation ends without a value, and the count that bounds its work."""

from typing import Any


class UndefinedValueError(ArithmeticError):
    """The term has no value on this sample. Another sample may give it one."""


class CannotEvaluateError(ValueError):
    """The term, or an assumption, is beyond the judge."""


class WorkLimitError(CannotEvaluateError):
    def __init__(self) -> None:
        super().__init__("evaluating it exactly would take too much work")


class OutcomeNeeded(Exception):
    """A value is needed that depends on sources of chance whose outcomes have not been chosen yet."""

    def __init__(self, *sources: Any) -> None:
        self.sources = sources
