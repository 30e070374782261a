"""Says which files belong to the project that is being checked. No other file may be read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

TEX_EXTENSIONS = (".tex", ".ltx", ".rnw")
NOTES_EXTENSIONS = (*TEX_EXTENSIONS, ".md", ".markdown", ".rmd", ".qmd", ".myst", ".ipynb", ".txt")
# What tools make or fetch. Hidden folders are passed over too.
_GENERATED = frozenset({"node_modules", "site-packages", "__pycache__", "_build", "_site", "_book", "_freeze", "renv"})


class OutsideProjectError(Exception):
    """Raised if a document names a file that is outside the project."""


def real_path(path: Path) -> Path:
    """Return the absolute path, with links followed. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def root_of(path: Path) -> Path:
    """Return the project's top folder: the nearest one at or above the path that has .git or betahat.toml.

    Failing that, it is the working folder if the path is under it, and else the path's own folder. The home folder and
    the root of the disk are used only as the path's own folder.
    """
    folder = real_path(path if os.path.isdir(path) else path.parent)
    too_wide = (Path(folder.anchor), real_path(Path(os.path.expanduser("~"))))
    for parent in (folder, *folder.parents):
        if parent not in too_wide and any(os.path.exists(parent / mark) for mark in (".git", "betahat.toml")):
            return parent
    here = Path.cwd()
    return here if folder.is_relative_to(here) and here not in too_wide else folder


def folders_above(path: Path, root: Path) -> list[Path]:
    """Return the folders that hold a file, from the project's top folder down to the file's own."""
    return [folder for folder in reversed(real_path(path).parents) if folder.is_relative_to(root)]


def is_inside(path: Path, root: Path) -> bool:
    """True if the path is in the project. Hidden files count as outside, since .git and .env hold secrets."""
    target = real_path(path)
    return target.is_relative_to(root) and not any(part.startswith(".") for part in target.relative_to(root).parts)


def find(name: str, endings: Iterable[str], folders: Iterable[Path], root: Path) -> Path | None:
    """Return the first existing file folder/(name + ending) under `root`, trying each folder and ending; else None.

    Raises OutsideProjectError if there is none and the name points outside `root`. Whether a file outside the project
    exists is never looked up.
    """
    if "\0" in name:
        return None
    candidates = [Path(os.path.normpath(folder / (name + ending))) for folder in folders for ending in endings]
    inside = [path for path in candidates if is_inside(path, root)]
    found = next((path for path in inside if os.path.isfile(path)), None)
    if found is None and candidates and candidates[0] not in inside:
        raise OutsideProjectError
    return found


def notes_in(folder: Path) -> Iterator[Path]:
    """Yield the files in a folder and under it that have an extension of notes, such as .tex or .md, in order of name.

    Hidden files and folders are skipped, and so are generated folders such as _build, and the subfolders of a virtual
    environment. Links to folders are not followed.
    """
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _GENERATED)
        if "pyvenv.cfg" in names:
            folders.clear()
        for name in sorted(names):
            if name.lower().endswith(NOTES_EXTENSIONS) and not name.startswith("."):
                yield Path(parent, name)
