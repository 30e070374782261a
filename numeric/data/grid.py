"""Gathering the wanted columns from the rows below a header, among which may be units, blank rows and footnotes."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from numeric.data.header import TOP_ROWS, Row, TableHeader, column_positions, normalize_name
from numeric.data.numerals import is_missing, is_numeral
from numeric.data.totals import SummaryLabel, label_of
from numeric.errors import DataError

# Labels such as "Total" are looked for in this many cells at the top, and in the last rows.
_SEARCHED = 500_000


@dataclass
class ColumnCells:
    """The raw text of the requested columns of a table, before any cell is read as a number.

    `rows` holds the number that each row has in the file.
    """

    names: list[str]
    columns: list[list[str]]
    rows: list[int] = field(default_factory=list)
    # By position, the rows that have a label such as "Total" or "Median".
    labels: dict[int, SummaryLabel] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _filled_length(row: Row) -> int:
    """Return the length of a row without the empty cells at its end."""
    return max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0)


def gather_columns(
    header: TableHeader, grid: Iterable[Row], names: Sequence[str], categories: Collection[str] = ()
) -> ColumnCells:
    """Return the raw text of the columns `names` from the rows of `grid` below the header, with each row's number.

    `categories` names those of the columns that hold labels and not numbers. Blank rows are skipped. Rows of text above
    or below the data, such as units or footnotes, are left out with a note. Rows labelled "Total" or the like are kept,
    but marked. Raises DataError for a row of text within the data, and for a row of the wrong length.
    """
    chosen, width = column_positions(header.names, names), len(header.names)
    cells = ColumnCells(
        [normalize_name(header.names[at]) for at in chosen], [[] for _ in chosen], notes=list(header.notes)
    )
    targets = [(at, column.append) for at, column in zip(chosen, cells.columns, strict=True)]
    numeric = [at for at, name in zip(chosen, names, strict=True) if name not in categories] or chosen
    named, lead = _filled_length(header.names), numeric[0]
    # Rows with no number in them are units above the data or footnotes below it, and an error within it.
    text_rows: list[tuple[int, Row]] = []
    top: list[Row] = []
    last: deque[Row] = deque(maxlen=TOP_ROWS)
    room = _SEARCHED // width if width > len(chosen) else 0
    for number, row in enumerate(islice(grid, header.start, None), header.start + 1):
        if len(row) != width or not row[lead].rstrip(" %€")[-1:].isdigit() or text_rows or not cells.rows:
            filled = [cell for cell in row if cell.strip()]
            if not filled:
                continue
            if _is_text_row(row, numeric, filled, bool(cells.rows)):
                text_rows.append((number, row))
                continue
            if text_rows and cells.rows:
                raise DataError(_interruption_message(*text_rows[0], numeric, header.names))
            cells.notes += [_left_out_note(*each) for each in text_rows]
            text_rows.clear()
            if len(row) != width and not _filled_length(row) <= named <= len(row):
                raise DataError(_ragged_message(number, row, named))
        for at, append in targets:
            append(row[at])
        cells.rows.append(number)
        last.append(row)
        if number < room:
            top.append(row)
    cells.notes += [_left_out_note(*each) for each in text_rows[:5]]
    cells.labels = _labels(dict(enumerate(top)) | dict(enumerate(last, len(cells.rows) - len(last))))
    return cells


def _labels(rows: Mapping[int, Row]) -> dict[int, SummaryLabel]:
    """Return the first summary label of each row that has one, by the row's position."""
    words = {cell for row in rows.values() for cell in row if cell.strip("0123456789.,- ")}
    labels = {cell: label for cell in words if (label := label_of(cell))}
    found = {}
    for at, row in rows.items():
        if not labels.keys().isdisjoint(row):
            column, label = next((column, labels[cell]) for column, cell in enumerate(row) if cell in labels)
            # A row with a name of its own to the left of the label may well be an observation.
            is_named = any(cell.strip() and not is_numeral(cell) for cell in row[:column])
            found[at] = replace(label, is_unambiguous=False) if is_named or _is_code(column, at, rows) else label
    return found


def _is_code(column: int, at: int, rows: Mapping[int, Row]) -> bool:
    """True if a cell and those beside it in its column are two capitals, as South Dakota's SD is among the states."""
    near = [rows[each][column : column + 1] for each in range(at - 3, at + 4) if each in rows]
    return all(len(cell.strip()) == 2 and cell.isupper() and cell.strip().isalpha() for cells in near for cell in cells)


def _is_text_row(row: Row, chosen: Sequence[int], filled: Sequence[str], begun: bool) -> bool:
    """True if the row is text, such as units or a footnote, and not an observation.

    `begun` says that data came before.
    """
    if any(map(is_numeral, filled)) or all(map(is_missing, filled)):
        return False
    if len(row) <= max(chosen):
        return True
    wanted = [row[at] for at in chosen]
    # Within the data, a row with a name and missing values is an observation, and so is one that starts with a digit.
    return not all(map(is_missing, wanted)) and not any(cell.strip()[:1].isdigit() for cell in wanted if begun)


def _quoted(row: Row) -> str:
    """Return the start of a row in quotes, for a message."""
    return repr(", ".join(cell.strip() for cell in row if cell.strip())[:50])


def _left_out_note(number: int, row: Row) -> str:
    return f"Row {number} ({_quoted(row)}) holds no numbers and was left out."


def _interruption_message(number: int, row: Row, chosen: Sequence[int], header: Row) -> str:
    for at in chosen:
        if at < len(row) and not is_missing(row[at]):
            name = normalize_name(header[at])
            return f"column {name!r}, row {number}: {row[at][:40]!r} is not a number; keep one table to a file or sheet"
    return f"row {number} ({_quoted(row)}) interrupts the table; keep one table to a file or sheet"


def _ragged_message(number: int, row: Row, named: int) -> str:
    cause = (
        "a decimal comma, a thousands separator or a comma in a name needs quotes around its cell"
        if len(row) > named
        else "leave a missing value as an empty cell between separators, or write NA"
    )
    cells = "cells" if len(row) > 1 else "cell"
    return f"row {number} ({_quoted(row)}) has {len(row)} {cells}, but the header has {named}; {cause}"
