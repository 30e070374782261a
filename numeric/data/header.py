"""Finding where a table starts in a grid of cells, and which of its columns were asked for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from unicodedata import normalize

from numeric.data.numerals import is_missing, is_numeral
from numeric.errors import DataError, MissingColumnError, RepeatedColumnError

# The header must lie within this many rows of the top.
TOP_ROWS = 200

Row = Sequence[str]


@dataclass(frozen=True)
class TableHeader:
    """The header of a data table: the `names` of its columns, and `start`, the position from 0 of the row below them.

    `notes` has sentences for the user on how the header was read.
    """

    names: Row
    start: int
    notes: tuple[str, ...] = ()


def normalize_name(name: str) -> str:
    """Return a column's name in Unicode's composed form, with single spaces and no invisible characters."""
    return " ".join(normalize("NFC", name).replace("\ufeff", "").replace("\u200b", "").split())


def _positions(header: Row, name: str) -> list[int]:
    """Return the positions of a name in a header.

    Letter case counts only if the header has the name as it was typed.
    """
    cells, name = [normalize_name(cell) for cell in header], normalize_name(name)
    same = [at for at, cell in enumerate(cells) if cell == name]
    return same or [at for at, cell in enumerate(cells) if cell.casefold() == name.casefold()]


def _has_names(row: Row, names: Sequence[str]) -> bool:
    return all(_positions(row, name) for name in names)


def _is_word(cell: str) -> bool:
    return not is_numeral(cell) and not is_missing(cell)


def named_header(head: Sequence[Row], names: Sequence[str]) -> TableHeader | None:
    """Return, as a header, the first of the table's top rows that holds all the column names; None if none does.

    A title line that only mentions the names is passed over.
    """
    for at, row in enumerate(head):
        if _has_names(row, names) and not _is_title(row, head[at + 1 :], names):
            return TableHeader(row, at + 1)
    return None


def _is_title(row: Row, below: Sequence[Row], names: Sequence[str]) -> bool:
    """True if, before any number, a later row has all the names, or is as long and has one in another column."""
    for later in takewhile(lambda each: not any(map(is_numeral, each)) or _has_names(each, names), below):
        moved = any(_positions(later, name) not in ([], _positions(row, name)) for name in names)
        if _has_names(later, names) or (moved and len(later) == len(row)):
            return True
    return False


def rows_of_numbers(head: Sequence[Row], header: TableHeader) -> int:
    """Return how many of a table's top rows, below the header, have at least two cells that are numbers.

    Of the ways to split a file, the right separator gives the most.
    """
    return sum(sum(map(is_numeral, row[:50])) > 1 for row in head[header.start :])


def usual_width(head: Sequence[Row]) -> int:
    """Return the commonest length of the rows that hold a number, or 0 if none does."""
    widths = Counter(len(row) for row in head if any(map(is_numeral, row)))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def numbered_header(head: Sequence[Row], names: Sequence[str]) -> TableHeader | None:
    """Return a header that numbers a table's columns from 1, for a user who asked for columns by number, such as "2".

    `head` has the table's top rows. Return None if the `names` are not the numbers of numeric columns, or if the file
    itself uses these numbers as names.
    """
    width = usual_width(head)
    numbers = [str(number) for number in range(1, width + 1)]
    if not set(names) <= set(numbers):
        return None
    numeric = {at for row in head[1:] or head if len(row) == width for at in range(width) if is_numeral(row[at])}
    if any(int(name) - 1 not in numeric for name in names):
        return None
    for start, row in enumerate(head):
        is_heading = len(row) != width or any(_is_word(row[at]) for at in numeric)
        if _has_names(row, names) and len(row) == width and (is_heading or _counts_columns(row)):
            return None
        if any(map(is_numeral, row)) and not (is_heading and any(map(_is_word, row))):
            return TableHeader(
                numbers, start, (f"The columns are taken by number, with the data from row {start + 1}.",)
            )
    return None


def _counts_columns(row: Row) -> bool:
    """True for names such as pandas's 0, 1, 2 or a gradebook's Student, 1, 2. A plain 1, 2 is as likely to be data."""
    counts = [cell.strip() for cell in row if is_numeral(cell)]
    firsts = (0,) if len(counts) == len(row) else (0, 1)
    return any(counts == [str(first + at) for at in range(len(counts))] for first in firsts)


def find_header(head: Sequence[Row], names: Sequence[str]) -> TableHeader | None:
    """Return the header of a table that has the requested columns, given its top rows `head`; None if it lacks some.

    The `names` are tried first as column numbers, such as "2", and then as the names in a row of headings.
    """
    return numbered_header(head, names) or named_header(head, names)


def missing_header_error(heads: Iterable[Sequence[Row]], names: Sequence[str]) -> DataError:
    """Return the error to raise when no header has the requested column names. It lists the columns that were found.

    `heads` has the top rows of each sheet, or of each way to split the file.
    """
    heads = list(heads)
    rows = [
        [normalize_name(cell) for cell in row if cell.strip()]
        for head in heads
        for at, row in enumerate(head)
        if not (_has_names(row, names) and _is_title(row, head[at + 1 :], names))
    ]
    if not any(rows):
        return DataError("there is no data in it")

    def likeness(row: Row) -> tuple[int, int]:
        words = list(filter(_is_word, row))
        names_found = sum(bool(words and _positions(row, name)) for name in names)
        is_all_words = len(words) == len(row) > 1
        return names_found, len(words) if is_all_words else 0

    best = max(rows, key=likeness)
    width = max(map(usual_width, heads))
    missing = [name for name in names if not _positions(best, name)] or list(names)
    absent = next((name for name in missing if name not in map(str, range(1, width + 1))), missing[0])
    if likeness(best) == (0, 0):
        advice = f"give the columns by number, from 1 to {width}" if width > 1 else "it needs two columns of numbers"
        return MissingColumnError(f"there is no column {absent!r}: no row of column names was found; {advice}", missing)
    listed = ", ".join(repr(cell[:40]) for cell in best[:30]) + (", ..." if len(best) > 30 else "")
    close = "".join(f"; did you mean {cell!r}?" for cell in get_close_matches(absent, best, 1))
    return MissingColumnError(f"there is no column {absent!r}; the columns are {listed}{close}", missing)


def column_positions(header: Row, names: Sequence[str]) -> list[int]:
    """Return the position, from 0, of each name in the header. Every name must be there.

    Letter case is ignored unless the header has the name as typed. Raises DataError if a name is there twice or is
    asked for twice.
    """
    chosen: list[int] = []
    for name in names:
        first, *others = _positions(header, name)
        if others:
            raise DataError(f"columns {first + 1} and {others[0] + 1} are both named {name!r}; rename one")
        if first in chosen:
            raise RepeatedColumnError(names[chosen.index(first)], name)
        chosen.append(first)
    return chosen
