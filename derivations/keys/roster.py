"""The students of a class, from a plain list or from a gradebook that Canvas or Moodle exported."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from random import Random
from unicodedata import normalize

from derivations.errors import InputError
from numeric.data.files import LARGEST_SHEET, WORKBOOK_SIGNATURES
from numeric.data.text import decode

MOST_VARIANTS = 2000

NAME_HEADINGS = ("name", "student", "student name", "full name", "names", "students")
# Moodle heads its columns in the language of the site.
FIRST_NAME_HEADINGS = (
    *("first name", "firstname", "given name", "first"),
    *("vorname", "prénom", "nombre", "nome", "voornaam"),
)
LAST_NAME_HEADINGS = (
    *("last name", "lastname", "surname", "family name", "last"),
    *("nachname", "nom de famille", "nom", "apellido(s)", "apellidos", "cognome", "sobrenome", "achternaam"),
)
# The columns that identify a student, best first.
ID_HEADINGS = (
    *("id", "student id", "id number", "idnumber", "student number", "sis user id", "sis login id"),
    *("id-nummer", "matrikelnummer", "numéro d'identification", "numéro d’identification", "número de id"),
    *("username", "email", "email address", "e-mail", "e-mail-adresse", "adresse de courriel", "dirección de correo"),
    "identifier",
)
# Canvas lists its row of points, and the account with which a teacher previews the course, among the students.
NOT_STUDENTS = ("points possible", "student, test", "test student")
SUMMARY_NAMES = ("total", "mean", "average", "class average", "overall average", "group average", "median")
_SEPARATORS = ",;\t"
# The header must lie within this many lines of the top.
_HEADER_LINES = 20
_LONGEST_LINE = 100_000


@dataclass(frozen=True)
class Student:
    """Someone who gets their own paper: a student on a roster, or a numbered variant."""

    # No other student has it. A namesake has an ID or a number added, as in "Li, Wei (1002)".
    name: str
    # "3" for the third numbered variant. On a roster, a code that depends only on the ID, or else on the name.
    variant: str
    # The student's cells in the roster's columns of IDs, logins and email addresses, best first.
    ids: tuple[str, ...] = ()
    is_numbered: bool = False

    @property
    def id(self) -> str:
        """The student's preferred identifier from the roster (an ID, else a login or an email address), or ""."""
        return self.ids[0] if self.ids else ""

    def random(self, seed: int) -> Random:
        """Return a source of random numbers that depends only on the seed and on this student's variant."""
        return Random(f"betahat {seed} variant {self.variant}")


@dataclass(frozen=True)
class _RosterRow:
    name: str
    # A cell for each column of IDs. Some may be empty.
    ids: tuple[str, ...] = ()


def numbered_students(count: int) -> list[Student]:
    """Return `count` anonymous students, named "Variant 1", "Variant 2" and so on."""
    return [Student(f"Variant {number}", str(number), is_numbered=True) for number in range(1, count + 1)]


def students_of(
    variants: int | None, roster: Path | None, warn: Callable[[str], None] = warnings.warn
) -> list[Student] | None:
    """Return the students to make papers for: those in the `roster` file, or else `variants` numbered ones, or None.

    Raises InputError if both are given and disagree, or if there are too many.
    """
    listed = None if roster is None else read_roster(roster, warn)
    if listed and variants not in (None, len(listed)):
        raise InputError(f"{roster} lists {len(listed)} students, but --variants is {variants}")
    if (len(listed) if listed else variants or 0) > MOST_VARIANTS:
        raise InputError(f"at most {MOST_VARIANTS} variants are made at a time")
    return listed or (numbered_students(variants) if variants else None)


def read_roster(path: Path, warn: Callable[[str], None] = warnings.warn) -> list[Student]:
    """Return the students in a list of names, or in a gradebook (CSV or a workbook), in the file's order.

    Rows such as "Points Possible" are skipped, and namesakes get distinct names. `warn` is told if some names depend on
    a doubtful guess at the encoding. Raises InputError if the file cannot be read, has no names, or has two
    students whose IDs are the same by `plain_id`.
    """
    try:
        data = path.read_bytes()
        decoded = decode(_workbook_as_csv(data, path) if data.startswith(WORKBOOK_SIGNATURES) else data)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if decoded is None or not decoded.text.strip():
        raise InputError(f"{path}: there are no names in it; it should be plain text or CSV, with one name a line")
    lines = [line[:_LONGEST_LINE] + "\n" for line in decoded.text.splitlines() if line.strip()]
    try:
        listed = _rows_of_table(lines)
    except csv.Error as error:
        raise InputError(f"{path}: it cannot be read as CSV: {error}") from None
    if listed is None:
        listed = _rows_of_list(lines, path)
    tidied = [replace(row, name=" ".join(normalize("NFC", row.name).split())) for row in listed]
    rows = list(filter(_is_student, tidied))
    if not rows:
        raise InputError(f"{path}: there are no names below its heading")
    if decoded.is_doubtful and (guessed := [row.name for row in rows if not row.name.isascii()]):
        warn(
            f"{path} is not UTF-8, and its encoding was taken to be {decoded.encoding}, which gives "
            f"{', '.join(map(repr, guessed[:3]))}; if a name is garbled, save the file as UTF-8"
        )
    students = _students(_without_repeats(rows))
    _require_own_variants(students, path)
    return students


def _workbook_as_csv(data: bytes, path: Path) -> bytes:
    """The first sheet of a workbook (.xlsx or .ods), which is what Moodle exports unless it is asked for text."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False)
    except CalamineError as error:
        raise InputError(f"{path}: it cannot be opened as a workbook: {error}") from None
    if sheet.total_height * sheet.total_width > LARGEST_SHEET:
        raise InputError(f"{path}: its sheet is too large for a list of students")
    rows = [[str(cell).removesuffix(".0") for cell in row] for row in sheet.to_python() if set(row) != {""}]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _is_student(row: _RosterRow) -> bool:
    """False for a rule, for Canvas's own rows, and for a row such as "Average" that has no ID."""
    name = row.name.lower()
    is_summary = bool(row.ids) and not any(row.ids) and name in SUMMARY_NAMES
    return any(map(str.isalnum, name)) and name not in NOT_STUDENTS and not is_summary


def _rows_of_table(lines: Sequence[str]) -> list[_RosterRow] | None:
    """The rows, or None if no line near the top is a header of several columns that has names among them."""
    for start, line in enumerate(lines[:_HEADER_LINES]):
        for separator in _SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            halves = columns_headed(header, FIRST_NAME_HEADINGS)[:1] + columns_headed(header, LAST_NAME_HEADINGS)[:1]
            name_columns = halves if len(halves) == 2 else sorted(columns_headed(header, NAME_HEADINGS))[:1]
            if name_columns and len(header) > 1:
                id_columns = columns_headed(header, ID_HEADINGS)
                rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
                return [_RosterRow(" ".join(_cells(row, name_columns)), _cells(row, id_columns)) for row in rows]
    return None


def columns_headed(header: Sequence[str], headings: Sequence[str]) -> list[int]:
    """Return the position in `header` of each of the `headings` that it has, in the order of the headings.

    The headings must be in lower case. The header's case and extra spaces are ignored, and its underscores count as
    spaces.
    """
    titles = [" ".join(cell.lower().replace("_", " ").split()) for cell in header]
    return [titles.index(heading) for heading in headings if heading in titles]


def _cells(row: Sequence[str], columns: Sequence[int]) -> tuple[str, ...]:
    return tuple(row[column].strip() if column < len(row) else "" for column in columns)


def _rows_of_list(lines: Sequence[str], path: Path) -> list[_RosterRow]:
    """One name a line. A comma is part of a name, as in "Lovelace, Ada"."""
    is_table = any(len(next(csv.reader(lines[:1], delimiter=each))) > 1 for each in _SEPARATORS)
    if is_table and path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".ods", ".xls"):
        raise InputError(f"{path}: it has several columns; head the one with the students' names 'name'")
    names = [name[1:-1].replace('""', '"') if name[0] == name[-1] == '"' else name for name in map(str.strip, lines)]
    has_heading = bool(columns_headed(names[:1], NAME_HEADINGS))
    return [_RosterRow(name) for name in (names[1:] if has_heading else names)]


def _without_repeats(rows: Sequence[_RosterRow]) -> list[_RosterRow]:
    """A student in two sections is listed twice with the same IDs. Without IDs, a repeat is a namesake."""
    seen: set[_RosterRow] = set()
    kept = []
    for row in rows:
        if row not in seen or not any(row.ids):
            kept.append(row)
        seen.add(row)
    return kept


def _students(rows: Sequence[_RosterRow]) -> list[Student]:
    """Give each row a name that no other row has, and the variant that its ID or else its name decides."""
    name_counts = Counter(row.name.casefold() for row in rows)
    id_counts = Counter(cell for row in rows for cell in enumerate(row.ids))
    met_without_id: Counter[str] = Counter()
    students = []
    for row in rows:
        name = row.name.casefold()
        # A cell that several students share, such as "-", identifies none of them.
        ids = tuple(cell for column, cell in enumerate(row.ids) if _is_id(cell) and id_counts[column, cell] == 1)
        if ids:
            mark, identity = ids[0], f"id {plain_id(ids[0])}"
        else:
            met_without_id[name] += 1
            mark = str(met_without_id[name])
            identity = f"name {name} {mark}"
        variant = sha256(identity.encode("utf-8", "replace")).hexdigest()[:10]
        students.append(Student(f"{row.name} ({mark})" if name_counts[name] > 1 else row.name, variant, ids))
    return students


def _require_own_variants(students: Sequence[Student], path: Path) -> None:
    """Raise InputError if two students would get the same data, as those with the IDs 007 and 7 would."""
    by_variant: dict[str, Student] = {}
    for student in students:
        if (other := by_variant.setdefault(student.variant, student)) is not student:
            raise InputError(
                f"{path}: {other.name!r} (ID {other.id}) and {student.name!r} (ID {student.id}) would get the same "
                'paper, since letter case, leading zeros and a final ".0" do not count in an ID; change one of the IDs'
            )


def _is_id(cell: str) -> bool:
    return any(map(str.isalnum, cell))


def plain_id(cell: str) -> str:
    """Return an ID in lower case, without leading zeros or a final ".0", which a spreadsheet may change."""
    return cell.casefold().removesuffix(".0").lstrip("0")
