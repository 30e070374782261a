"""Turns the paths that a user names into documents."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derivations.notes.sources import files, project
from derivations.notes.sources.document import FileProblem, Maths, NotesDocument, StructureMark
from derivations.notes.sources.files import UnreadableError
from derivations.notes.sources.formats import is_main_file, scan
from derivations.notes.sources.macros import Macros
from derivations.notes.sources.neighbours import NeighbourFiles
from derivations.notes.sources.places import FilePlace, SourceFile
from derivations.notes.sources.scanner import ScanState
from derivations.notes.sources.settings import ProjectSettings, SettingsFinder

STANDARD_INPUT = "<stdin>"


def from_text(text: str, path: str = "notes.md") -> NotesDocument:
    """Scan a string of notes into a document, as if it were the file `path`, whose extension sets the format.

    Files that the text includes are read from disk, but no settings are, and macros are not looked for in neighbouring
    files. Raises UnreadableError for a malformed notebook.
    """
    return _read(files.source_of(text, path), project.root_of(Path(path)), Macros(), {})


def load(
    paths: Iterable[str | os.PathLike[str]], stdin_name: str = STANDARD_INPUT, config: Path | None = None
) -> list[NotesDocument]:
    """Read the files and folders of notes at `paths`, and return one document for each file that no other includes.

    A chapter that is named without its book is read within that book, and is one of the book's `parts`. `-` is standard
    input, which is given the name `stdin_name`. `config` is a settings file to use in place of the nearest one. A file
    that the settings exclude is skipped, even if it is named. A file that cannot be read gives a document that holds
    only that problem; bad settings raise InputError.
    """
    finder = SettingsFinder(config)
    failures: list[NotesDocument] = []
    waiting: dict[Path, _PendingFile] = {}
    for given in map(Path, paths):
        is_stdin, in_folder = str(given) == "-", os.path.isdir(given)
        given = Path(stdin_name) if is_stdin else given
        root, found = project.root_of(given), list(project.notes_in(given)) if in_folder else [given]
        if not found:
            message = f"this folder has no notes ({', '.join(project.NOTES_EXTENSIONS)})"
            failures.append(
                _failed_document(FileProblem("error", "no-notes", message, FilePlace(given.as_posix(), 1, 1)))
            )
        for path in found:
            settings = finder.find(path, root)
            try:
                if is_stdin:
                    source = files.decode(sys.stdin.buffer.read(files.size_limit(stdin_name) + 1), stdin_name)
                elif settings.excludes(path):
                    continue
                elif in_folder and not _is_project_file(path, given, root):
                    raise UnreadableError("outside-project", "this is not a file of the project", path.as_posix())
                else:
                    source = files.read_source(path)
                if not (in_folder and source.text.startswith(files.BASELINE_HEADER)):
                    waiting.setdefault(project.real_path(path), _PendingFile(source, root, settings))
            except UnreadableError as error:
                # A stray file must not fail the check of a folder.
                is_stray = in_folder and (error.problem.code == "outside-project" or path.suffix == ".txt")
                failures.append(
                    _failed_document(replace(error.problem, severity="warning") if is_stray else error.problem)
                )
    return failures + _read_top_level(waiting, finder)


class _PendingFile(NamedTuple):
    """A file that is waiting to be scanned, with its project's root and its settings."""

    source: SourceFile
    root: Path
    settings: ProjectSettings


def _is_project_file(path: Path, folder: Path, root: Path) -> bool:
    return os.path.isfile(path) and (
        project.is_inside(path, root) or project.is_inside(path, project.real_path(folder))
    )


def _failed_document(problem: FileProblem) -> NotesDocument:
    return NotesDocument(problem.place.path, problems=[problem])


def _read_top_level(waiting: Mapping[Path, _PendingFile], finder: SettingsFinder) -> list[NotesDocument]:
    """Scan the files, and return the documents that no other includes.

    Main files are scanned first, so that few files are scanned both alone and as a part.
    """
    neighbours = NeighbourFiles()
    named = {key: each.source for key, each in waiting.items()}
    read: dict[Path, NotesDocument] = {}
    included: set[Path] = set()

    def add(key: Path, document: NotesDocument) -> None:
        """Keep a document, and record the files that it includes."""
        read[key] = document
        included.update({project.real_path(Path(path)) for path in document.sources} - {key})

    for key in sorted(waiting, key=lambda key: not is_main_file(named[key])):
        if key not in included:
            add(key, _read_with_neighbours(waiting[key], neighbours, named))
    # A file with no maths, such as one of macros, has no verdict that a book could change.
    chapters = [
        waiting[key] for key in read if key not in included and not is_main_file(named[key]) and _has_maths(read[key])
    ]
    for candidate in _possible_books(chapters, neighbours, finder, named):
        book = _read_with_neighbours(candidate, neighbours, named)
        if book.parts:
            add(project.real_path(Path(book.path)), book)
    return [read[key] for key in dict.fromkeys([*waiting, *read]) if key in read and key not in included]


def _has_maths(document: NotesDocument) -> bool:
    return any(isinstance(piece, Maths) for piece in document.pieces)


def _possible_books(
    chapters: list[_PendingFile], neighbours: NeighbourFiles, finder: SettingsFinder, named: Mapping[Path, SourceFile]
) -> Iterator[_PendingFile]:
    """Yield the files beside or above these chapters that were not asked for, and that include other files."""
    folders = {
        folder: each.root for each in chapters for folder in project.folders_above(Path(each.source.path), each.root)
    }
    for folder, root in folders.items():
        for source in neighbours.including_files(folder, root, named):
            path = Path(source.path)
            settings = finder.find(path, root)
            if not settings.excludes(path):
                shown = path if Path(chapters[0].source.path).is_absolute() else Path(os.path.relpath(path))
                yield _PendingFile(replace(source, path=shown.as_posix()), root, settings)


def _read_with_neighbours(
    file: _PendingFile, neighbours: NeighbourFiles, named: Mapping[Path, SourceFile]
) -> NotesDocument:
    """Return a file's document, with its settings and with the macros of the files around it."""
    source, root, settings = file
    macros = Macros(neighbours.macros_for(source, root))
    # A whole document names all that it needs.
    macros.uses_neighbours = not is_main_file(source)
    for path in settings.macros:
        macros.own |= neighbours.macros_in(path, root)
    document = _read(source, root, macros, named)
    document.settings = settings
    return document


def _read(source: SourceFile, root: Path, macros: Macros, named: Mapping[Path, SourceFile]) -> NotesDocument:
    """Scan a file into a document. `named` has the files that were asked for, by real path."""
    state = ScanState(NotesDocument(source.path), macros, root, scan, named=named)
    scan(state, source)
    document, end = state.document, source.place(len(source.text))
    document.pieces += [StructureMark("end", end, name) for name in reversed(state.blocks)]
    if project.real_path(Path(source.path)) not in named:
        document.parts = tuple(state.parts)
    if not source.raw.strip():
        document.problems.append(FileProblem("warning", "empty-file", "this file is empty", end))
    elif state.definitions_only and "$" in source.text and source.path.lower().endswith(project.TEX_EXTENSIONS):
        message = r"there is no \begin{document}, so all was taken as preamble"
        document.problems.append(FileProblem("warning", "no-body", message, end))
    return document
