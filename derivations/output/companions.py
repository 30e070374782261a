"""Writing the files that go with an output, such as question sheets, pictures and the table of answers.

The user did not choose their names, so such a file replaces only one that betahat wrote. A document shows this by a
checksum in a comment, which no longer fits once it is edited. CSV has no comments, so the table shows it by its header.
Version 0.1.0 wrote no checksums, so there is no telling whether its documents were edited: they are kept as backups.
"""

import csv
import os
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from derivations.errors import InputError
from derivations.output.files import Files, as_bytes, refuse_inputs, write_files

_COMMENTS = {".tex": b"%% %b\n", ".pdf": b"%% %b\n", ".txt": b"\n%b\n"}
_MARKUP_COMMENT = b"\n<!-- %b -->\n"
# How the data that is handed out with a sheet begins.
_HANDOUT_START = b"betahat_row,"
_STAMP = b"Written by betahat, checksum "


def write_with_companions(path: Path, files: Files, inputs: Iterable[Path] = ()) -> list[str]:
    """Write the output file `path` and the files that go with it, all or none, and return any warnings.

    `files` has the content of each by path, including `path` itself, which is simply replaced. The user did not name
    the others, so each may replace only a file that betahat wrote and nobody edited. A checksum in a comment shows
    that, or the header of a CSV file. A file that betahat seems to have written with no checksum is kept as NAME.bak,
    with a warning.

    Raises InputError if any other file is in the way, or if a file is one of the `inputs`.
    """
    refuse_inputs(files, inputs)
    companions = {name: as_bytes(content) for name, content in files.items() if name != path}
    in_the_way = [name for name, content in companions.items() if name.is_file() and not _may_replace(name, content)]
    backups = {name: name.with_name(f"{name.name}.bak") for name in in_the_way}
    for name, backup in backups.items():
        if not (path.is_file() and _may_predate_checksums(name, companions[name])) or os.path.lexists(backup):
            raise InputError(
                f"{name}: writing {path.name} would replace this file, which betahat did not write or which has been "
                "changed since; move it away, or choose another name for the output"
            )
    stamped = {name: _stamped(name, content) for name, content in companions.items()}
    write_files(stamped | {path: files[path]}, keep_as=backups)
    if not backups:
        return []
    first, *others = backups.values()
    more = f" and {len(others)} more" if others else ""
    return [f"earlier files with no checksum were kept, in case they were edited: {first}{more}"]


def _may_predate_checksums(path: Path, new: bytes) -> bool:
    """True for a document that has no checksum, and opens with the same line as the new one."""
    old = path.read_bytes()
    return path.suffix != ".csv" and _STAMP not in old and _first_line(old) == _first_line(new)


def _first_line(content: bytes) -> bytes:
    return re.split(rb"[\r\n]", content[:100_000])[0]


def _comment(path: Path, checksum: bytes) -> bytes:
    return _COMMENTS.get(path.suffix.lower(), _MARKUP_COMMENT) % (_STAMP + checksum)


def _stamped(path: Path, content: bytes) -> bytes:
    """Return the content with its checksum in a comment. A CSV file gets none."""
    if path.suffix == ".csv":
        return content
    # A PDF must end with the position of its index. A comment just before that moves nothing.
    at = content.rfind(b"startxref") if path.suffix.lower() == ".pdf" else len(content)
    return content[:at] + _comment(path, sha256(content).hexdigest()[:16].encode()) + content[at:]


def _may_replace(path: Path, new: bytes) -> bool:
    """True if the file is as betahat left it, or already holds the new content."""
    old = path.read_bytes()
    if path.suffix == ".csv":
        return _first_line(old) == _first_line(new) or _is_table_of_answers(old) or old.startswith(_HANDOUT_START)
    if path.suffix.lower() != ".pdf":
        # On Windows, git changes the line endings.
        old = old.replace(b"\r\n", b"\n")
    stamp = re.search(_STAMP + rb"(\w+)", old)
    return old == new or bool(stamp and old == _stamped(path, old.replace(_comment(path, stamp[1]), b"")))


def _is_table_of_answers(content: bytes) -> bool:
    """True if the columns are the student, the data, and answers with their tolerances, and no others."""
    header = next(csv.reader([_first_line(content).decode("utf-8-sig", "replace")]))
    answers = [name for name in header if re.match(r"Q\d+ ", name)]
    others = [name for name in header if name not in answers and name != "id"]
    return others == ["student", "x", "y"] and any(f"{name} tolerance" in answers for name in answers)
