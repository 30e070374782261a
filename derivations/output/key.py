"""Writing papers to files. Sheets and keys go in separate files, so that a sheet can be handed out as it is."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from derivations.document import Document
from derivations.keys.layout import answer_key, answer_rows, class_overview, question_sheet
from derivations.keys.paper import Paper
from derivations.keys.roster import Student
from derivations.output.companions import write_with_companions
from derivations.output.documents import files_of, format_of
from derivations.output.documents.latex import escape
from derivations.output.spreadsheets import spreadsheet

# pdflatex's fonts end with the Latin letters of Europe. Greek is set as maths.
_LAST_LATIN_LETTER = 0x17F


def paper_warnings(papers: Sequence[Paper], path: Path | None) -> list[str]:
    """Return warnings for the instructor: doubts about the data, students who share data, and unprintable names.

    `path` is the file to be written, if any; only LaTeX and PDF have trouble with names.
    """
    found = list(dict.fromkeys(warning for paper in papers for warning in paper.data.warnings))
    found += _students_with_one_sample(papers)
    names = [*[paper.student.name for paper in papers if paper.student], *papers[0].data.names]
    foreign = [name for name in names if any(s.isalpha() and ord(s) > _LAST_LATIN_LETTER for s in escape(name))]
    if foreign and path and format_of(path) in ("latex", "pdf"):
        found.append(
            f"pdflatex may print letters of {', '.join(map(repr, foreign))} as code points; .html shows them all."
        )
    return found


def _students_with_one_sample(papers: Sequence[Paper]) -> list[str]:
    """A student's data does not depend on who else is in the class, so two can have the same by chance."""
    owners: dict[object, list[str]] = {}
    for paper in papers:
        if paper.student and paper.data.x:
            owners.setdefault((tuple(paper.data.x), tuple(paper.data.y)), []).append(paper.student.name)
    shared = [" and ".join(names) for names in owners.values() if len(names) > 1]
    advice = "another seed, more rows or wider ranges would tell them apart"
    return [f"some students have the same data ({'; '.join(shared[:5])}); {advice}"] if shared else []


def write_papers(papers: Sequence[Paper], path: Path, inputs: Sequence[Path]) -> list[str]:
    """Write the question sheets and answer keys of a homework, in the format that the ending of `path` names.

    For one paper with no student, the key goes to `path`, and the sheet beside it as NAME-questions. For papers that
    belong to students, the sheets go in the folder NAME-questions and the keys in NAME-keys. `path` then gets an
    overview of all the answers, and NAME.csv a table of them. Any data files go with the sheets.

    All are written or none, and never over one of the `inputs`. Return lines that tell the user what was written.
    """
    if papers[0].student:
        return _write_variants(papers, path, inputs)
    sheet = path.with_stem(f"{path.stem}-questions")
    files = rendered_files({sheet: question_sheet(papers[0]), path: answer_key(papers[0])})
    data_files = handout_files(papers, path.parent)
    warnings = write_with_companions(path, files | data_files, inputs)
    data = [f"data for the students: {name}" for name in data_files]
    return [f"question sheet: {sheet}", f"key: {path}", *data, *[f"warning: {note}" for note in warnings]]


def _write_variants(papers: Sequence[Paper], path: Path, inputs: Sequence[Path]) -> list[str]:
    sheets, keys = path.parent / f"{path.stem}-questions", path.parent / f"{path.stem}-keys"
    table = path.with_suffix(".csv")
    documents = {path: class_overview(papers)}
    names = file_names([paper.student for paper in papers if paper.student])
    for name, paper in zip(names, papers, strict=True):
        documents[sheets / f"{path.stem}-{name}{path.suffix}"] = question_sheet(paper)
        documents[keys / f"{path.stem}-{name}-key{path.suffix}"] = answer_key(paper)
    answers = answer_rows(papers)
    data_files = handout_files(papers, sheets)
    files = rendered_files(documents) | data_files
    files[table] = spreadsheet([answers[0].keys(), *[row.values() for row in answers]], "utf-8-sig")
    warnings = write_with_companions(path, files, inputs)
    if stale := sum(each not in files for folder in (sheets, keys) for each in folder.glob(f"*{path.suffix}")):
        warnings.append(f"{stale} older files in those folders are not part of this set")
    return [
        f"{len(papers)} question sheets{', each with its data' if data_files else ''}: {sheets}",
        f"{len(papers)} keys: {keys}",
        f"all answers: {path} and {table}",
        *[f"warning: {note}" for note in warnings],
    ]


def file_names(students: Sequence[Student]) -> list[str]:
    """Return a different name for each student's files: the variant's number, or the words of the student's name."""
    if students[0].is_numbered:
        return [student.variant.zfill(len(str(len(students)))) for student in students]
    names = ["-".join(re.findall(r"[^\W_]+", student.name[:40].lower())) for student in students]
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name}-{student.variant}"
        for name, student in zip(names, students, strict=True)
    ]


def rendered_files(documents: Mapping[Path, Document]) -> dict[Path, str | bytes]:
    """Render each document in the format that its path's ending names, and return the contents by path.

    Markdown's pictures are included. Nothing is written to these paths. There must be at least one document.
    """
    files: dict[Path, str | bytes] = {}
    # Only a TeX engine gains from running several at once.
    threads = os.cpu_count() if format_of(next(iter(documents))) == "pdf" else 1
    with ThreadPoolExecutor(threads) as pool:
        for rendered in pool.map(files_of, documents.values(), documents):
            files |= rendered
    return files


def handout_files(papers: Sequence[Paper], folder: Path) -> dict[Path, str | bytes]:
    """Return the CSV data files to hand out with these homework papers, as their bytes by their paths in `folder`.

    A paper with no data file adds none. Nothing is written.
    """
    handouts = [paper.data.file for paper in papers if paper.data.file]
    return {folder / each.name: spreadsheet(each.rows, "utf-8") for each in handouts}
