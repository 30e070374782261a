"""Finds what the files around a file add to it: their macros, and the books that include it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from derivations.errors import InputError
from derivations.notes.sources import files, project
from derivations.notes.sources.document import NotesDocument
from derivations.notes.sources.files import UnreadableError
from derivations.notes.sources.formats import is_main_file, scan, scanner_for
from derivations.notes.sources.macros import Macro, Macros
from derivations.notes.sources.places import SourceFile
from derivations.notes.sources.scanner import ScanState
from derivations.notes.sources.tex import TexScanner
from derivations.notes.sources.tex_commands import SCIENTIFIC_WORD

# Files that lend their macros to the notes around them.
_MACRO_FILES = re.compile(
    r".*\.(?:sty|cls)|index\.[rq]md|conf\.py|(?:myst|mkdocs|_config|_quarto|_metadata|_output|_site)\.ya?ml"
    r"|.*(?:macro|preamble|header|command|def(?:s|initions)|notation|shortcut|symbols|math(?:jax|s)?\b).*"
    r"\.(?:tex|[rq]?md|html|js)",
    re.IGNORECASE,
)
_INCLUDES = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)\b|\{\{<\s*include\b|\{include\}|\bchild\s*=")


class NeighbourFiles:
    """Searches a file's folder and those above it for macros that the file may use, and books that include it.

    Each file is read at most once.
    """

    def __init__(self) -> None:
        self.macro_files = cache(self._macro_files)
        self.macros = cache(self._macros)
        self.sources = cache(files.read_source)

    def macros_for(self, source: SourceFile, root: Path) -> Callable[[], Mapping[str, Macro]]:
        """Return a function that gives the macros of the files around `source`. No file is read until it is called."""

        @cache
        def from_neighbours() -> dict[str, Macro]:
            """Return the neighbours' macros. A nearer file overrides a farther one, and a main file overrides both."""
            own = project.real_path(Path(source.path))
            found: dict[str, Macro] = {}
            folders = project.folders_above(own, root)
            macro_files = [
                macro_file
                for folder in folders
                for macro_file in self.macro_files(folder, root)
                if Path(macro_file.path) != own
            ]
            mains = [
                macro_file
                for macro_file in macro_files
                if is_main_file(macro_file) and scanner_for(source) is TexScanner
            ]
            # Prefer a main file that includes this one. Otherwise the nearest main file wins, as it is read last.
            names_it = re.compile(rf"[{{/ ]{re.escape(own.stem)}(?:\.tex)?\s*\}}")
            mains = [main for main in mains if names_it.search(main.text)] or mains
            for macro_file in [*(macro_file for macro_file in macro_files if not is_main_file(macro_file)), *mains]:
                found |= self.macros(macro_file, root)
            return found

        return from_neighbours

    def macros_in(self, path: Path, root: Path) -> dict[str, Macro]:
        """Return the macros that one file defines. Raises InputError if it cannot be read."""
        try:
            return self.macros(self.sources(path), root)
        except UnreadableError as error:
            raise InputError(f"{path}: {error.problem.message}") from error

    def including_files(self, folder: Path, root: Path, known: Container[Path]) -> Iterator[SourceFile]:
        r"""Yield each file of notes directly in `folder` that includes other files, as by \input or a Quarto include.

        These are the possible main files of a book. Notebooks, unreadable files, the paths in `known`, and files
        outside the project `root` are skipped.
        """
        for path in _files_in(folder, root):
            if (
                path.name.lower().endswith(project.NOTES_EXTENSIONS)
                and not files.is_notebook(path.name)
                and path not in known
            ):
                with suppress(UnreadableError):
                    if _INCLUDES.search((source := self.sources(path)).text):
                        yield source

    def _macro_files(self, folder: Path, root: Path) -> list[SourceFile]:
        """Return the files in a folder that may define macros for others, by their names or their content."""
        found = []
        for path in _files_in(folder, root):
            is_named = _MACRO_FILES.fullmatch(path.name)
            if (is_named or path.suffix == ".tex") and path.stem != SCIENTIFIC_WORD:
                with suppress(UnreadableError):
                    source = self.sources(path)
                    if is_named or is_main_file(source) or _only_defines(source):
                        found.append(source)
        return found

    def _macros(self, macro_file: SourceFile, root: Path) -> dict[str, Macro]:
        """Return the macros that a file defines."""
        # Of a main file, the preamble and what follows it up to the first chapter.
        body = re.search(
            r"\\begin\{document\}[\s\S]*?(?=\\(?:include|input|subfile|chapter|section)\b|\Z)", macro_file.text
        )
        head = SourceFile(macro_file.path, macro_file.raw, macro_file.text[: body.end()]) if body else macro_file
        state = ScanState(NotesDocument(macro_file.path), Macros(), root, scan, definitions_only=True)
        scan(state, head)
        return {name: macro for name, macro in state.macros.own.items() if macro}


def _files_in(folder: Path, root: Path) -> list[Path]:
    """Return the project's files in a folder, in order of name."""
    try:
        return [path for path in sorted(folder.iterdir()) if os.path.isfile(path) and project.is_inside(path, root)]
    except OSError:
        return []


def _only_defines(source: SourceFile) -> bool:
    r"""True if most lines of the file are definitions or \usepackage."""
    lines = [line for line in map(str.strip, source.text.splitlines()) if line and line[0] != "%"]
    definitions = [line for line in lines if re.match(r"\\(?:(?:re)?newcommand|def|Declare|usepackage)", line)]
    return 2 * len(definitions) > len(lines)
