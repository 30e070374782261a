"""Reads a project's settings, from betahat.toml or the [tool.betahat] table of pyproject.toml."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from derivations.errors import InputError
from derivations.notes.sources import project

_NAME_KEYS = ("model", "notation")
_LIST_KEYS = ("define", "assume", "macros")
_PROJECT_LIST_KEYS = ("exclude", "skip", "wrong")
_LINES = re.compile(r"(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?)?")


@dataclass(frozen=True)
class WaivedLines:
    """Lines `first` to `last` of a file, which the settings mark as not to be checked or as wrong on purpose.

    `kind` is "skip" or "wrong".
    """

    kind: str
    path: Path
    first: int
    last: int


@dataclass(frozen=True)
class ProjectSettings:
    """The settings for checking one document, as read from betahat.toml or pyproject.toml.

    `model`, `notation`, `define` and `assume` say what the notes take for granted, and `macros` lists files of LaTeX
    macros. `strict` makes unproved steps fail the check. `exclude` has patterns of files to skip, relative to `folder`,
    the settings' own folder. `lines` are those to skip or that are wrong on purpose. `baseline` is the file of known
    findings.
    """

    folder: Path = field(default_factory=Path)
    model: str | None = None
    notation: str | None = None
    define: tuple[str, ...] = ()
    assume: tuple[str, ...] = ()
    macros: tuple[Path, ...] = ()
    strict: bool = False
    exclude: tuple[str, ...] = ()
    lines: tuple[WaivedLines, ...] = ()
    baseline: Path | None = None

    def excludes(self, path: Path) -> bool:
        """True if the file matches one of the `exclude` patterns."""
        return _matches(path, self.exclude, self.folder)


def unknown_name_message(kind: str, word: str, known: Iterable[str]) -> str:
    """Return the error message for a word that is not among the known ones, with a suggestion."""
    close = get_close_matches(word[:100], list(known), n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"choose one of {', '.join(known)}"
    return f"there is no {kind} {word[:100]!r}; {advice}"


def validate_setting(key: str, value: str, folder: Path, root: Path) -> str:
    """Validate the value of a `model`, `notation`, `define` or `assume`, and return it. Raises InputError if bad.

    A notation's file is looked up from `folder`, must lie in the project `root`, and is returned as a path. A
    definition or an assumption is not parsed here: it need only have a relation sign, and no control character.
    """
    if key == "model":
        from derivations.terms.models import MODELS

        if value not in MODELS:
            raise InputError(unknown_name_message("model", value, MODELS))
    elif key == "notation":
        from derivations.terms.notation import notation

        value = str(_project_file(value, folder, root)) if re.search(r"[./\\]", value) else value
        notation(value)
    elif not re.search(r"[=<>≡≠≤≥∼]|\\(?:[lgn]eq?|equiv|sim|coloneqq?|triangleq|perp)(?![a-zA-Z])", value):
        raise InputError(f"{key} takes a relation in LaTeX, such as \\bar{{x}} = 0, not {value[:100]!r}")
    elif re.search(r"[\0-\x09\x0b-\x1f]", value):
        raise InputError(f"{value[:100]!r} has a control character; in TOML, put LaTeX in 'single quotes'")
    return value


def _project_file(name: str, folder: Path, root: Path) -> Path:
    """Return the file of this name in the folder. Raises InputError if it is missing or outside the project."""
    try:
        found = project.find(name, [""], [folder], root)
    except project.OutsideProjectError:
        raise InputError(f"{name} is outside the project") from None
    if found is None:
        raise InputError(f"there is no file {name}")
    return found


def _matches(path: Path, patterns: Iterable[str], folder: Path) -> bool:
    """True if the path matches a pattern.

    As in .gitignore, a pattern may name a folder, and one with no slash may match at any depth.
    """
    if not patterns or not project.real_path(path.parent).is_relative_to(folder):
        return False
    relative = project.real_path(path.parent).relative_to(folder) / path.name
    names = [*relative.parts, *(part.as_posix() for part in (relative, *relative.parents[:-1]))]
    return any(fnmatchcase(name, pattern.removeprefix("./").rstrip("/")) for pattern in patterns for name in names)


class SettingsFinder:
    """Finds the settings for each document, and reads each file of settings once. `config` names one to use."""

    def __init__(self, config: Path | None = None) -> None:
        self.config = config
        self.files: dict[Path, _SettingsFile | None] = {}

    def find(self, path: Path, root: Path) -> ProjectSettings:
        """Return the settings for the file at `path`, from the nearest betahat.toml or pyproject.toml up to `root`.

        If this finder has a `config` file, that is used instead. With no file, return the defaults. Raises InputError
        if the settings are not valid.
        """
        if self.config:
            file = self._read(self.config, project.root_of(self.config))
            return file.for_document(path) if file else ProjectSettings()
        folder = project.real_path(path.parent)
        for parent in (folder, *folder.parents):
            for candidate in (parent / "betahat.toml", parent / "pyproject.toml"):
                is_there = os.path.isfile(candidate) and project.is_inside(candidate, root)
                if is_there and (file := self._read(candidate, root)):
                    return file.for_document(path)
            if parent == root:
                break
        return ProjectSettings()

    def _read(self, path: Path, root: Path) -> _SettingsFile | None:
        """Return the settings in a TOML file, or None for a pyproject.toml with no [tool.betahat] table."""
        if path not in self.files:
            shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            try:
                table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
                found = table.get("tool", {}).get("betahat") if path.name == "pyproject.toml" else table
                self.files[path] = None if found is None else _SettingsFile(found, project.real_path(path.parent), root)
            except OSError as error:
                raise InputError(f"{shown}: cannot read it: {error.strerror}") from error
            except (ValueError, RecursionError, AttributeError) as error:
                advice = "; put LaTeX in 'single quotes'" if re.search(r"scape|hex", str(error)) else ""
                raise InputError(f"{shown}: {error}{advice}") from error
        return self.files[path]


class _SettingsFile:
    """One validated file of settings: those for the whole project, and its [[files]] tables."""

    def __init__(self, table: Any, folder: Path, root: Path) -> None:
        self.folder, self.root = folder, root
        _check_keys(table, (*_NAME_KEYS, *_LIST_KEYS, *_PROJECT_LIST_KEYS, "strict", "baseline", "files"))
        if not isinstance(strict := table.get("strict", False), bool):
            raise InputError("strict must be true or false")
        lines = tuple(self._lines(kind, entry) for kind in ("skip", "wrong") for entry in _texts(table, kind))
        exclude, baseline = _texts(table, "exclude"), self._baseline(table.get("baseline"))
        self.common = self._apply_table(
            ProjectSettings(folder, strict=strict, exclude=exclude, lines=lines, baseline=baseline), table
        )
        self.overrides = table.get("files", [])
        if not isinstance(self.overrides, list):
            raise InputError("files must be a list of tables, each headed [[files]]")
        for override in self.overrides:
            _check_keys(override, ("match", *_NAME_KEYS, *_LIST_KEYS))
            if not _texts(override, "match"):
                raise InputError("each [[files]] table needs a match, such as match = 'week3/*'")
            self._apply_table(self.common, override)

    def for_document(self, path: Path) -> ProjectSettings:
        """Return the project's settings, with every [[files]] table that matches the path applied."""
        settings = self.common
        for override in self.overrides:
            if _matches(path, _texts(override, "match"), self.folder):
                settings = self._apply_table(settings, override)
        return settings

    def _apply_table(self, settings: ProjectSettings, table: Mapping[str, Any]) -> ProjectSettings:
        """Return the settings with a table's model and notation in place of theirs, and its lists appended."""

        def values(key: str) -> tuple[str, ...]:
            """Return the validated values of this key."""
            return tuple(validate_setting(key, value, self.folder, self.root) for value in _texts(table, key))

        for key in _NAME_KEYS:
            if not isinstance(table.get(key, ""), str):
                raise InputError(f"{key} must be one name, in quotes")
        return replace(
            settings,
            model=next(iter(values("model")), settings.model),
            notation=next(iter(values("notation")), settings.notation),
            define=settings.define + values("define"),
            assume=settings.assume + values("assume"),
            macros=settings.macros
            + tuple(_project_file(name, self.folder, self.root) for name in _texts(table, "macros")),
        )

    def _baseline(self, name: object) -> Path | None:
        """Return the path of the baseline. It need not exist yet, and may be hidden, since no message quotes it."""
        if name is None:
            return None
        if not isinstance(name, str) or "\0" in name:
            raise InputError("baseline must be a file's name, in quotes")
        if not project.is_inside(project.real_path(self.folder / name).parent, self.root):
            raise InputError(f"{name} is outside the project")
        return self.folder / name

    def _lines(self, kind: str, entry: str) -> WaivedLines:
        """Return the lines that an entry such as 'notes.tex:27-30' names."""
        found = _LINES.fullmatch(entry)
        if found is None:
            raise InputError(f"{kind} takes places such as 'notes.tex:27' or 'notes.tex:27-30'")
        path = project.real_path(_project_file(found[1], self.folder, self.root))
        return WaivedLines(kind, path, int(found[2] or 1), int(found[3] or found[2] or 10**9))


def _check_keys(table: Any, known: tuple[str, ...]) -> None:
    """Raise InputError unless the value is a table with only known keys."""
    if not isinstance(table, dict):
        raise InputError("the settings must be a table of keys and values")
    for key in table:
        if key not in known:
            raise InputError(unknown_name_message("setting", key, known))


def _texts(table: Mapping[str, Any], key: str) -> tuple[str, ...]:
    """Return a key's value, which is one text or a list of texts, as a tuple. Raises InputError otherwise."""
    value = table.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) for each in values):
        raise InputError(f"{key} must be text in quotes, or a list of such texts")
    return tuple(values)
