"""Bounding the work that is done on one answer. Work is counted and never timed, so every machine marks alike."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Result = TypeVar("_Result")

# In the kernel's unit of work, which is a product of two monomials.
WORK_FOR_AN_ANSWER = 5_000_000


class TooMuchWorkError(Exception):
    """An answer needs more work than it is allowed. This says nothing of whether it is right."""


class AnswerWork:
    """A budget of computation for marking one student's answer, with a cache of results that all answers share.

    Work is counted and not timed, and TooMuchWorkError is raised when an answer has had too much. A cached result costs
    an answer what it first cost to find, so no mark depends on who was marked before.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Any, int]] = {}
        self._paid_for: set[Hashable] = set()
        self._spent = 0

    def start_answer(self) -> None:
        """Reset the count of work spent to zero, before marking another answer.

        Cached results are kept, but the new answer is charged for each one that it uses.
        """
        self._paid_for, self._spent = set(), 0

    def spend(self, work: int) -> None:
        """Count some work. Raises TooMuchWorkError if the answer has then had more than it is allowed."""
        self._spent += work
        if self._spent > WORK_FOR_AN_ANSWER:
            raise TooMuchWorkError

    def once(self, task: Callable[..., _Result], *arguments: Hashable) -> _Result:
        """Return `task(*arguments)`, computed only the first time, at no cost to the answer that is being marked.

        The task must not depend on any answer. It has an allowance of work of its own.
        """
        key = task, arguments
        if key not in self._results:
            interrupted = self._paid_for, self._spent
            self.start_answer()
            try:
                self._results[key] = task(*arguments), 0
            finally:
                self._paid_for, self._spent = interrupted
        result: _Result = self._results[key][0]
        return result

    def result_of(self, task: Callable[..., tuple[_Result, int]], *arguments: Hashable) -> _Result:
        """Call `task(*arguments)`, which returns a result and the work it took; count that work and return the result.

        Results are cached across answers, and each answer is charged for one only once. Raises TooMuchWorkError if the
        answer has then had more than it is allowed.
        """
        key = task, arguments
        if key not in self._results:
            self._results[key] = task(*arguments)
        result: _Result = self._results[key][0]
        if key not in self._paid_for:
            self._paid_for.add(key)
            self.spend(self._results[key][1])
        return result
