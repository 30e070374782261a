"""Checking notes: from files to a verdict for each step."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derivations.notes.report import Report


def check(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    model: str | None = None,
    notation: str | None = None,
    strict: bool | None = None,
    config: str | os.PathLike[str] | None = None,
    stdin_name: str = "<stdin>",
    jobs: int = 1,
    progress: Callable[[float], None] = lambda _: None,
) -> Report:
    """Check every step in these files and folders. What is None comes from the project's settings, or the text.

    Long notes are shared among `jobs` processes, and `progress` is told the fraction done.
    A file that cannot be read is among the report's `problems`; bad settings raise InputError.
    """
    from derivations.notes import collating, scheduling
    from derivations.notes.report import Options
    from derivations.notes.sources.loading import load
    from derivations.notes.sources.settings import checked

    if model is not None:
        checked("model", model, Path(), Path())
    if notation is not None:
        from derivations.terms.notation import notation as read_notation

        read_notation(notation)
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    documents = load(named, stdin_name, None if config is None else Path(config))
    settings = [document.settings for document in documents]
    options = [Options(model or own.model, notation or own.notation, own.define, own.assume) for own in settings]
    report = collating.collate(documents, scheduling.judge_all(documents, options, jobs, progress))
    report.strict = any(own.strict for own in settings) if strict is None else strict
    return report
