"""The proved repairs of the errors, as a patch that `git apply` takes."""

from __future__ import annotations

import os
import re
from difflib import diff_bytes, unified_diff
from pathlib import Path

from derivations.notes.report import CheckedStep, Report
from derivations.notes.sources.places import FileEdit, SourceFile
from derivations.notes.sources.project import real_path, root_of


def to_patch(report: Report) -> tuple[bytes, list[str]]:
    """Return the proved repairs of the errors as a unified diff for `git apply`, and notes for its user.

    The notes name the refuted steps that it leaves, and any file in UTF-16 or UTF-32, which is skipped. The
    patch keeps each file's encoding and line endings. No file is changed.
    """
    patch, notes, chosen = b"", [], _edits(report)
    for path, edits in chosen.items():
        source, file = report.sources[path], real_path(Path(path))
        if source.encoding.startswith(("utf-16", "utf-32")):
            notes.append(f"{path} is in UTF-16 or UTF-32, which a patch cannot change; save it as UTF-8")
            continue
        folder = Path.cwd() if file.is_relative_to(Path.cwd()) else root_of(file)
        if folder != Path.cwd():
            notes.append(f"apply this patch in {folder}")
        patch += _diff(source, edits, os.fsencode(file.relative_to(folder).as_posix()))
    unrepaired = [step for step in report.steps if step.verdict == "refuted" and not _is_repaired(step, chosen)]
    return patch, [*dict.fromkeys(notes)] + [
        f"{step.place}: refuted, and not repaired by the patch" for step in unrepaired
    ]


def _can_apply(step: CheckedStep) -> bool:
    """True if the step has a repair, and each of its edits replaces text that stands in a file."""
    edits = step.fix.edits if step.fix else ()
    return bool(edits) and all(edit.place.start < edit.place.end for edit in edits)


def _is_repaired(step: CheckedStep, chosen: dict[str, list[FileEdit]]) -> bool:
    """True if the step has a repair, and all its edits are among those chosen for the patch."""
    edits = step.fix.edits if step.fix else ()
    return bool(edits) and all(edit in chosen.get(edit.place.path, []) for edit in edits)


def _edits(report: Report) -> dict[str, list[FileEdit]]:
    """Return the edits that repair the errors, by file.

    Of two repairs that overlap, only the first is kept, since each was proved without the other.
    """
    chosen: dict[str, list[FileEdit]] = {}
    for step in report.steps:
        edits = step.fix.edits if step.fix and step.outcome == "error" and _can_apply(step) else ()
        if not any(_overlap(edit, other) for edit in edits for other in chosen.get(edit.place.path, [])):
            for edit in edits:
                chosen.setdefault(edit.place.path, []).append(edit)
    return chosen


def _overlap(one: FileEdit, other: FileEdit) -> bool:
    return one.place.start < other.place.end and other.place.start < one.place.end


def _diff(source: SourceFile, edits: list[FileEdit], name: bytes) -> bytes:
    parts, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit.place.start):
        new = re.sub(r" ?\n", "\r\n", edit.new) if "\n" in edit.new and "\r\n" in source.raw else edit.new
        parts += [source.raw[position : edit.place.start], new]
        position = edit.place.end
    before, after = _lines(source, source.raw), _lines(source, "".join(parts) + source.raw[position:])
    lines = diff_bytes(unified_diff, before, after, _quoted(b"a/" + name), _quoted(b"b/" + name))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _lines(source: SourceFile, text: str) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", text.encode(source.encoding, "replace"))


def _quoted(name: bytes) -> bytes:
    """Return a file's name as git writes it in a patch."""
    escaped = re.sub(rb'[\0-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], name)
    if escaped != name:
        return b'"' + escaped + b'"'
    return name + b"\t" if b" " in name else name
