"""Reading a class's answers from a CSV file, as a spreadsheet or a form saves it."""

import codecs
import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from derivations.errors import InputError
from derivations.keys.roster import (
    FIRST_NAME_HEADINGS,
    ID_HEADINGS,
    LAST_NAME_HEADINGS,
    NAME_HEADINGS,
    NOT_STUDENTS,
    SUMMARY_NAMES,
    columns_headed,
)
from derivations.marking.rich_text import without_html
from numeric.data.delimited import split_rows, top_rows_by_separator
from numeric.data.text import decode
from numeric.errors import DataError

LARGEST_FILE = 50_000_000  # bytes
MOST_ROWS = 5_000
_LOOKS_LIKE_AN_ANSWER = re.compile(r"(?:q|question) ?[0-9]+.*(?<! tolerance)")


@dataclass(frozen=True)
class AnswerRow:
    """One student's row of a CSV file of answers: the name, IDs, variant of the paper, and typed answers.

    `number` is the row's number in the file, counting from 1. `answers` maps the name of each answer column, as the
    problem set spells it, to the text typed there, without any HTML.
    """

    number: int
    name: str
    ids: tuple[str, ...]
    variant: str
    answers: Mapping[str, str]


@dataclass(frozen=True)
class AnswerFile:
    """A class's answers as read from a CSV file: a row for each student, and warnings for the teacher."""

    path: Path
    rows: Sequence[AnswerRow]
    warnings: Sequence[str]


def _heading(cell: str) -> str:
    """Return a heading without what programs change in it: R writes "Q1 slope" as Q1.slope, and others as q1_slope."""
    words = re.sub(
        r"[\s_:]+|\.(?![0-9])|(?<![0-9])\.", " ", unicodedata.normalize("NFKC", cell).casefold().strip("\ufeff")
    )
    return " ".join(re.sub(r"(?<=[^\W\d])-(?=\w)|(?<=[0-9])-(?=[^\W\d])", " ", words).split())


def _text(cell: str) -> str:
    """Return a cell without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return re.sub(r"^'(?=\s*[-=+@])", "", cell.strip())


@contextmanager
def _long_cells_allowed() -> Iterator[None]:
    """One student's overlong answer must not make the whole file unreadable."""
    usual = csv.field_size_limit(LARGEST_FILE)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


class _Header:
    """Where a file keeps each thing."""

    def __init__(self, cells: Sequence[str], columns: Sequence[str]) -> None:
        self.cells, self._headings = cells, [_heading(cell) for cell in cells]
        wanted = {_heading(column): column for column in columns}
        self.answers = [(wanted[heading], at) for at, heading in enumerate(self._headings) if heading in wanted]
        self.strays = [
            cell.strip()
            for cell, heading in zip(cells, self._headings, strict=True)
            if heading not in wanted and _LOOKS_LIKE_AN_ANSWER.fullmatch(heading)
        ]
        halves = (
            columns_headed(self._headings, FIRST_NAME_HEADINGS)[:1]
            + columns_headed(self._headings, LAST_NAME_HEADINGS)[:1]
        )
        whole = columns_headed(self._headings, ("student", *NAME_HEADINGS))[:1]
        self.names = whole if len(halves) < 2 or "student" in self._headings else halves
        self.ids = columns_headed(self._headings, ID_HEADINGS)
        self._variant = columns_headed(self._headings, ["variant"])

    def row(self, number: int, cells: Sequence[str]) -> AnswerRow:
        """Return a row of the file. A row that stops short has blank answers."""

        def at(column: int) -> str:
            return _text(cells[column]) if column < len(cells) else ""

        name = " ".join(unicodedata.normalize("NFC", " ".join(map(at, self.names))).split())
        ids, variant = tuple(filter(None, map(at, self.ids))), "".join(map(at, self._variant))
        answers = {column: without_html(at(place)) for column, place in self.answers}
        return AnswerRow(number, name, ids, variant, answers)


def _find_header(text: str, columns: Sequence[str]) -> tuple[str, int, _Header]:
    """Return the separator, the position of the header among the rows, and the header."""
    headers = [
        (separator, at, _Header(cells, columns))
        for separator, rows in top_rows_by_separator(text).items()
        for at, cells in enumerate(rows)
        if separator != " "
    ]
    best = max(headers, key=lambda each: (len(each[2].answers), bool(each[2].names)), default=None)
    if best is None or not best[2].answers:
        examples = ", ".join(map(repr, columns[:4]))
        raise InputError(f"no column is named as an answer of this problem set is, such as {examples}")
    header = best[2]
    if not header.names and not header.ids:
        raise InputError("there is no column named 'student'")
    named = [column for column, _ in header.answers]
    if twice := next((column for column in named if named.count(column) > 1), None):
        raise InputError(f"two columns are named {twice!r}; remove one")
    return best


def _is_student(row: AnswerRow, is_one_cell: bool) -> bool:
    """False for an empty row, a rule, a note below the table, Canvas's own rows, and a total that has no ID."""
    name = row.name.lower()
    is_note = is_one_cell and (len(name.split()) > 3 or name.startswith("```"))
    if name in NOT_STUDENTS or is_note:
        return False
    is_someone = any(map(str.isalnum, name)) or any(row.answers.values())
    return bool(row.ids) or (is_someone and name not in SUMMARY_NAMES)


def _rows(text: str, separator: str, start: int, header: _Header) -> Iterator[AnswerRow]:
    for number, cells in enumerate(split_rows(text, separator), 1):
        if number <= start + 1 or cells == header.cells:
            continue
        if any(cell.strip() for cell in cells[len(header.cells) :]):
            raise InputError(
                f"row {number} has more cells than the header; a cell with {separator!r} in it needs quotes"
            )
        row = header.row(number, cells)
        has_answers = any(row.answers.values())
        if has_answers and not (row.name or row.ids):
            raise InputError(f"row {number} has answers but no student")
        if _is_student(row, is_one_cell=len(cells) == 1):
            yield row
        if number > start + MOST_ROWS:
            raise InputError(f"it has more than {MOST_ROWS:,} rows")


def _decoded(path: Path) -> tuple[str, list[str]]:
    """Return the file's text, and a warning if its encoding is in doubt."""
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise InputError(f"it is larger than {LARGEST_FILE // 1_000_000} MB")
    if not data.strip():
        raise InputError("it is empty")
    # Control characters in one student's answer must not make the file look binary. UTF-16 is full of zeros.
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or 10 * data.count(0) > len(data)
    text_bytes = data if is_wide else re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" ", data)
    if (decoded := decode(text_bytes)) is None or data.startswith(b"PK\x03\x04"):
        raise InputError("it is not a text table; save it as CSV (UTF-8)")
    doubt = f"it is not UTF-8, and was read as {decoded.encoding}; if a name or a sign is garbled, save it as UTF-8"
    return decoded.text, [doubt] if decoded.is_doubtful else []


def read_answers(path: Path, columns: Sequence[str]) -> AnswerFile:
    """Read a class's CSV file, and return each student's name, IDs and answers in the named answer `columns`.

    Headings are matched loosely, so Q1.slope is "Q1 slope". A missing column only gives a warning, unless all are
    missing. Raises InputError, naming the file, the row and the cause.
    """
    try:
        text, warnings = _decoded(path)
        with _long_cells_allowed():
            separator, start, header = _find_header(text, columns)
            rows = list(_rows(text, separator, start, header))
        if not rows:
            raise InputError("there are no students below its header")
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except (InputError, DataError) as error:
        raise InputError(f"{path}: {error}") from None
    if missing := [column for column in columns if column not in rows[0].answers]:
        warnings.append(f"it has no column for {', '.join(map(repr, missing))}; those points are left for you to give")
    if header.strays:
        warnings.append(f"the problem set asks for no {', '.join(map(repr, header.strays))}, so that was not marked")
    return AnswerFile(path, rows, [f"{path}: {warning}" for warning in warnings])
