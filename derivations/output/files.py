"""Writing files whole or not at all, and never over an input."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from derivations.errors import InputError

Files = Mapping[Path, str | bytes]


def write_file(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    """Write one file whole or not at all, with text in UTF-8. Raises InputError on failure, or if it is in `inputs`."""
    write_files({path: content}, inputs)


def write_files(files: Files, inputs: Iterable[Path] = (), keep_as: Mapping[Path, Path] | None = None) -> None:
    """Write all of the files, with text in UTF-8, or raise InputError and leave the disk as it was.

    A file that is replaced keeps its permissions, and a symbolic link is followed. A device or a pipe is written to.
    For a file in `keep_as`, what is there now is kept under that name, which must be free.
    """
    refuse_inputs(files, inputs)
    with ExitStack() as undo:
        drafts: dict[Path, Path] = {}
        for path, content in files.items():
            data = as_bytes(content)
            with _writing(path):
                if path.exists() and not path.is_file():
                    path.write_bytes(data)
                else:
                    drafts[path] = _draft(Path(os.path.realpath(path)), data, undo)
        backups = []
        for number, (path, draft) in enumerate(drafts.items(), 1):
            with _writing(path):
                target = Path(os.path.realpath(path))
                # Nothing can fail after the last file, so it is replaced in one step.
                if not target.exists():
                    undo.callback(_remove, target)
                elif keep_as and path in keep_as:
                    undo.callback(target.replace(keep_as[path]).replace, target)
                elif number < len(drafts):
                    backups.append(target.replace(draft.with_suffix(".old")))
                    undo.callback(backups[-1].replace, target)
                draft.replace(target)
        undo.pop_all()
    for backup in backups:
        _remove(backup)


def as_bytes(content: str | bytes) -> bytes:
    """Return the content as bytes, with text in UTF-8.

    Lone surrogates, as in a name typed in another encoding, become question marks.
    """
    return content.encode(errors="replace") if isinstance(content, str) else content


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise InputError if an output is one of the inputs, under any name. The input `-` is standard input."""
    taken = set(filter(None, map(_identity, inputs)))
    for path in outputs:
        if _identity(path.absolute()) in taken:
            raise InputError(f"{path}: this is an input; choose another name for the output")


def _identity(path: Path) -> tuple[int, int] | None:
    """Return the file's device and inode, which all its names share, or None if there is no such file."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == Path("-") else path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Turn an OSError inside the block into an InputError that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error


def _draft(target: Path, data: bytes, undo: ExitStack) -> Path:
    """Write the data to a hidden file beside the target, and return its path.

    Callbacks that remove it, and any folder made for it, are added to `undo`.
    """
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_remove, folder)
    draft = target.with_name(f".betahat-{os.urandom(8).hex()}.part")
    undo.callback(_remove, draft)
    replaces = target.exists()
    if replaces:
        # Renaming would replace even a read-only file, so ask whether it may be written.
        target.open("ab").close()
    draft.touch(0o600 if replaces else 0o666, exist_ok=False)
    draft.write_bytes(data)
    if replaces:
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(draft, -1, target.stat().st_gid)
                os.chown(draft, target.stat().st_uid, -1)
        shutil.copymode(target, draft)
    return draft


def _remove(path: Path) -> None:
    """Remove a file or an empty folder, if that can be done."""
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
