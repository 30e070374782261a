"""Checking notes: from files to a verdict for each step."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from derivations.errors import InputError

if TYPE_CHECKING:
    from derivations.notes.report import Report
    from derivations.notes.sources.document import NotesDocument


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
    """Check every step of the maths in these files and folders of notes, and return a `Report`.

    `model`, `notation` and `strict`, if None, come from the project's settings or the text. `config` names a settings
    file. Long notes are shared among `jobs` processes, and `progress` is told the fraction done. A file that cannot be
    read is among the report's `problems`; bad settings raise InputError.
    """
    from derivations.notes.sources.loading import load

    _validate(model, notation)
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    documents = load(named, stdin_name, None if config is None else Path(config))
    return _judged(documents, model, notation, strict, jobs, progress)


def check_text(
    text: str, name: str = "notes.md", *, model: str | None = None, notation: str | None = None, strict: bool = False
) -> Report:
    r"""Check every step in notes that are held in a string. The ending of `name` gives their format.

    No settings file is read. An unknown model or notation raises InputError.

    >>> report = check_text(r"$$\sum (x_i - \bar{x})^2 = \sum x_i^2 - n \bar{x}^2$$")
    >>> [step.verdict for step in report.steps]
    ['proved']
    """
    from derivations.notes.sources.files import UnreadableError
    from derivations.notes.sources.loading import from_text

    if not isinstance(text, str):
        raise InputError(f"check_text takes the notes as a string, not {type(text).__name__}; for a file, use check")
    _validate(model, notation)
    try:
        document = from_text(text, name)
    except UnreadableError as error:
        raise InputError(f"{name}: {error.problem.message}") from None
    return _judged([document], model, notation, strict, 1, lambda _: None)


def _validate(model: str | None, notation: str | None) -> None:
    """Raise InputError unless the model and the notation exist."""
    from derivations.notes.sources.settings import validate_setting

    if model is not None:
        validate_setting("model", model, Path(), Path())
    if notation is not None:
        from derivations.terms.notation import notation as read_notation

        read_notation(notation)


def _judged(
    documents: list[NotesDocument],
    model: str | None,
    notation: str | None,
    strict: bool | None,
    jobs: int,
    progress: Callable[[float], None],
) -> Report:
    from derivations.notes import collating, scheduling
    from derivations.notes.report import CheckOptions

    settings = [document.settings for document in documents]
    options = [CheckOptions(model or own.model, notation or own.notation, own.define, own.assume) for own in settings]
    report = collating.collate(documents, scheduling.judge_all(documents, options, jobs, progress))
    report.strict = any(own.strict for own in settings) if strict is None else strict
    return report
