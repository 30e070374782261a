"""Sharing the checking of documents among processes. The findings are the same however it is shared."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from derivations.errors import InputError
from derivations.notes.checker import DocumentChecker
from derivations.notes.report import CheckOptions, Findings
from derivations.notes.sources.document import FileProblem, Maths, NotesDocument
from derivations.notes.sources.places import FilePlace

# With fewer relation signs than this, starting processes costs more than it saves.
WORTH_SHARING = 80
# A forked process inherits the checkers. A spawned one makes its own.
_CAN_FORK = sys.platform == "linux"


class _Task(NamedTuple):
    """One part of a document, or all of it. `signs` is about how many steps that is."""

    document: int
    part: int | None
    signs: float


class _Work:
    """All the documents of one run, and the checkers made for them so far."""

    def __init__(self, documents: Sequence[NotesDocument], options: Sequence[CheckOptions]) -> None:
        self.documents, self.options = documents, options
        self.sizes = list(map(_count_signs, documents))
        self.checkers: dict[int, DocumentChecker] = {}

    def checker(self, at: int) -> DocumentChecker:
        """Return the checker of document number `at`, creating it on first use."""
        if at not in self.checkers:
            self.checkers[at] = DocumentChecker(self.documents[at], self.options[at])
        return self.checkers[at]

    def do(self, task: _Task) -> Any:
        """Run one task, and return its decisions or findings; or a FileProblem if betahat fails on it."""
        return self.guarded(task.document, lambda: self._do(task))

    def _do(self, task: _Task) -> Any:
        checker = self.checker(task.document)
        if task.part is not None:
            return checker.judge(task.part)
        del self.checkers[task.document]
        return checker.report([checker.judge(part) for part in range(checker.parts)])

    def guarded(self, at: int, action: Callable[[], Any]) -> Any:
        """Return the result of `action`, or a FileProblem for document number `at` if betahat fails on it.

        The other documents can then still be checked. InputError is raised as it is.
        """
        try:
            return action()
        except InputError:
            raise
        except Exception as error:
            message = f"betahat failed on this file; please report it: {error!r}"
            return FileProblem("error", "internal-error", message, FilePlace(self.documents[at].path, 1, 1))

    def tasks(self, at: int, signs: int, is_long: bool) -> list[_Task]:
        """Return a document's tasks.

        A long one is read here, once, and shared out in parts; a short one is one task.
        """
        checker = self.guarded(at, lambda: self.checker(at)) if is_long else None
        if isinstance(checker, DocumentChecker):
            return [_Task(at, part, signs / checker.parts) for part in range(checker.parts)]
        return [_Task(at, None, signs)] if self.documents[at].pieces else []

    def findings(self, at: int, results: list[Any]) -> Findings:
        """Combine the results of the tasks of document number `at` into its findings.

        If a task failed, the problem is added to the document, and the findings are empty.
        """
        if problems := [result for result in results if isinstance(result, FileProblem)]:
            self.documents[at].problems += problems
            return Findings()
        return self.checkers[at].report(results) if at in self.checkers else results[0] if results else Findings()


def _count_signs(document: NotesDocument) -> int:
    return sum(piece.text.count("=") for piece in document.pieces if isinstance(piece, Maths))


def judge_all(
    documents: Sequence[NotesDocument], options: Sequence[CheckOptions], jobs: int, progress: Callable[[float], None]
) -> list[Findings]:
    """Check each document with the `options` at the same index, in up to `jobs` processes, and return its findings.

    `progress` is told the fraction done, but a short run never calls it, and uses one process. If betahat fails on a
    document, its findings are empty and the fault is added to its `problems`.
    """
    work = _Work(documents, options)
    total = sum(work.sizes)
    is_long = total >= WORTH_SHARING
    if is_long:
        progress(0)
    tasks = [
        task
        for at, size in enumerate(work.sizes)
        for task in work.tasks(at, size, size >= WORTH_SHARING and 4 * jobs * size > total)
    ]
    results: list[list[Any]] = [[] for _ in documents]
    done = 0.0
    for task, result in zip(tasks, _results(work, tasks, min(jobs, len(tasks)) if is_long else 1), strict=True):
        results[task.document].append(result)
        done += task.signs
        if is_long:
            progress(min(done / total, 1))
    return [work.findings(at, own) for at, own in enumerate(results)]


# Empty but in a worker process, where it is set once. A process pool has no other way to give its tasks shared data.
_work_of_this_process: list[_Work] = []


def _start_worker(work: _Work) -> None:
    """Set up a worker process, which is to do tasks of this work."""
    from multiprocessing import parent_process
    from threading import Thread

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    # Ctrl-C ends it without a traceback, and it does not outlive a parent that is killed.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=follow_parent, daemon=True).start()
    _work_of_this_process.append(work)


def _do(task: _Task) -> Any:
    return _work_of_this_process[-1].do(task)


def _results(work: _Work, tasks: Sequence[_Task], jobs: int) -> Iterator[Any]:
    if jobs <= 1:
        yield from map(work.do, tasks)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    gc.freeze()  # or the collector, by touching them, would copy every shared page
    shared = work if _CAN_FORK else _Work(work.documents, work.options)
    pool = ProcessPoolExecutor(jobs, get_context("fork" if _CAN_FORK else "spawn"), _start_worker, (shared,))
    try:
        # Neighbouring parts consult the same steps, so they go to one process in runs.
        yield from pool.map(_do, tasks, chunksize=1 + len(tasks) // (16 * jobs))
    except BrokenExecutor as error:
        raise InputError("a checking process was killed, perhaps for want of memory; try with one job") from error
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()
