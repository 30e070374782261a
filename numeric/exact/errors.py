"""The ways in which an exact evaluation can end without a value."""

from typing import Any


class UndefinedValueError(ArithmeticError):
    """The term has no value on this sample, though another sample may give it one.

    The message is a noun phrase, such as "a division by zero".
    """


class CannotEvaluateError(ValueError):
    """Raised when the exact evaluator has no method to compute a term, or to build a sample that meets an assumption.

    It does not say that the claim is false. The message is a clause about the claim, such as "it adds matrices of
    different shapes".
    """


class WorkLimitError(CannotEvaluateError):
    """The steps allowed have been spent, or a number has grown too long."""

    def __init__(self) -> None:
        super().__init__("evaluating it exactly would take too much work")


class OutcomeNeeded(Exception):
    """Raised when a value depends on random draws, the `sources`, whose outcomes have not been chosen yet.

    This is a signal, not a failure: `outcomes` catches it and evaluates again at each possible outcome of those draws.
    """

    def __init__(self, *sources: Any) -> None:
        self.sources = sources
