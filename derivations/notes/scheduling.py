"""Sharing the judging of documents among processes. The findings are the same however it is shared."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from derivations.notes.checker import Plan, read_document
from derivations.notes.report import Findings, Options
from derivations.notes.sources.document import Document, Maths

# With fewer relation signs than this, starting processes costs more than it saves.
WORTH_SHARING = 120
# A forked process inherits the plans. A spawned one makes its own.
_CAN_FORK = sys.platform == "linux"


class _Task(NamedTuple):
    """One part of a document, or all of it. `signs` is about how many steps that is."""

    document: int
    part: int | None
    signs: float


class _Work:
    def __init__(self, documents: Sequence[Document], options: Sequence[Options]) -> None:
        self.documents, self.options = documents, options
        self.plans: dict[int, Plan] = {}

    def plan(self, at: int) -> Plan:
        if at not in self.plans:
            self.plans[at] = read_document(self.documents[at], self.options[at])
        return self.plans[at]

    def do(self, task: _Task) -> Any:
        plan = self.plan(task.document)
        if task.part is not None:
            return plan.judge(task.part)
        del self.plans[task.document]
        return plan.report([plan.judge(part) for part in range(plan.parts)])


def count_signs(document: Document) -> int:
    return sum(piece.text.count("=") for piece in document.pieces if isinstance(piece, Maths))


def judge_all(
    documents: Sequence[Document], options: Sequence[Options], jobs: int, progress: Callable[[float], None]
) -> list[Findings]:
    work, sizes = _Work(documents, options), [count_signs(document) for document in documents]
    total = max(sum(sizes), 1)
    jobs = jobs if total >= WORTH_SHARING else 1
    tasks: list[_Task] = []
    for at, size in enumerate(sizes):
        # A long document is read here, once, and its parts shared out. A short one goes whole to one process.
        if size >= WORTH_SHARING and size * 4 * jobs > total:
            progress(0)
            parts = work.plan(at).parts
            tasks += [_Task(at, part, size / parts) for part in range(parts)]
        elif any(isinstance(piece, Maths) for piece in documents[at].pieces):
            tasks.append(_Task(at, None, size))
    results: list[list[Any]] = [[] for _ in documents]
    done = 0.0
    for task, result in zip(tasks, _results(work, tasks, min(jobs, len(tasks))), strict=True):
        results[task.document].append(result)
        done += task.signs
        if total >= WORTH_SHARING:
            progress(min(done / total, 1))
    return [
        work.plans[at].report(own) if at in work.plans else own[0] if own else Findings()
        for at, own in enumerate(results)
    ]


_adopted: list[_Work] = []


def _adopt(work: _Work) -> None:
    import signal

    # An interrupt is the parent's to report.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _adopted.append(work)


def _do(task: _Task) -> Any:
    return _adopted[-1].do(task)


def _results(work: _Work, tasks: Sequence[_Task], jobs: int) -> Iterator[Any]:
    if jobs <= 1:
        yield from map(work.do, tasks)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    gc.freeze()  # or the collector, by touching them, would copy every shared page
    shared = work if _CAN_FORK else _Work(work.documents, work.options)
    pool = ProcessPoolExecutor(jobs, get_context("fork" if _CAN_FORK else "spawn"), _adopt, (shared,))
    try:
        yield from pool.map(_do, tasks)
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()
