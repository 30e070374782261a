"""Writing a file whole or not at all, and never over an input."""

import os
from collections.abc import Iterable
from pathlib import Path

from derivations.errors import InputError


def write_file(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path}: this is an input; choose another name for the output")
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error
