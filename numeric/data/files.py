"""Reading named columns of numbers from a text table, a workbook or a Stata file."""

import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from numeric.data.delimited import find_layout, split_rows, top_rows_by_separator
from numeric.data.grid import ColumnCells, gather_columns
from numeric.data.header import (
    TOP_ROWS,
    column_positions,
    find_header,
    missing_header_error,
    named_header,
    normalize_name,
)
from numeric.data.numerals import decimal_mark, evident_mark, is_missing, is_numeral, plain_decimals
from numeric.data.text import decode
from numeric.data.totals import summary_rows
from numeric.errors import DataError

LARGEST_FILE = 1 << 30
LARGEST_SHEET = 50_000_000
# A workbook is a zip archive or, before 2007, a compound file, whatever its name ends in.
WORKBOOK_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
# What Stata counts from the start of 1960, by the letter after %t in a column's format.
_STATA_UNITS = {"c": "milliseconds", "d": "days", "w": "weeks", "m": "months", "q": "quarters", "h": "half-years"}
_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


@dataclass(frozen=True)
class Columns:
    """The columns read from a data file, as decimal strings or category labels, with None where a value is missing.

    `notes` tells the user what was left out or reinterpreted. `rows` holds the number that each row has in the file.
    """

    names: list[str]
    columns: list[list[str | None]]
    notes: list[str]
    rows: list[int]


@dataclass(frozen=True)
class _RawTable:
    """The text of the wanted columns, and what the file says about how to read it."""

    cells: ColumnCells
    # The decimal mark that the top of the file shows, and the one that its format implies.
    shown: str | None = None
    usual: str | None = "."
    # A sentence for the user on why else a cell may be empty in this format.
    gaps: str = ""


def read_columns(
    path: Path,
    names: Sequence[str],
    sheet: str | None = None,
    decimal: str | None = None,
    categories: Collection[str] = (),
) -> Columns:
    """Return the named columns of a text table, a workbook or a Stata file. A name may be a column's number.

    `sheet` chooses a sheet of a workbook, and `decimal` is "point" or "comma". The `categories` among the names are
    read as labels, not as numbers. Raises DataError, naming the file, the place and the cause.
    """
    are_labels = [name in categories for name in names]
    try:
        if decimal is not None and decimal not in _MARKS:
            raise DataError(f"the decimal mark is 'point' or 'comma', not {decimal!r}")
        if path.stat().st_size > LARGEST_FILE:
            raise DataError("it is larger than 1 GiB")
        data = path.read_bytes()
        if data.startswith(WORKBOOK_SIGNATURES):
            return _to_columns(
                _read_workbook(data, names, categories, sheet, _MARKS[decimal or "."]), decimal, are_labels
            )
        if sheet is not None:
            raise DataError("it is not a workbook, so it has no sheets")
        if path.suffix.lower() == ".dta":
            return _to_columns(_read_stata(path, names), None, are_labels)
        return _to_columns(_read_text(data, names, categories), decimal, are_labels)
    except OSError as error:
        raise DataError(f"{path}: cannot read it: {error.strerror}") from None
    except DataError as error:
        error.args = (f"{path}: {error}",)
        raise


def _read_text(data: bytes, names: Sequence[str], categories: Collection[str]) -> _RawTable:
    """Return the named columns of a text table in any encoding and with any separator."""
    if (decoded := decode(data, names)) is None:
        raise DataError("it is not a text table, a workbook or a Stata file; save it as CSV (UTF-8)")
    text, encoding = decoded.text, decoded.encoding
    heads = top_rows_by_separator(text)
    if found := find_layout(text, heads, names):
        separator, header = found
        shown = evident_mark(cell for row in heads[separator][header.start :] for cell in row[:50])
        # Semicolons are how a spreadsheet saves CSV where the comma is the decimal mark.
        return _RawTable(
            gather_columns(header, split_rows(text, separator), names, categories),
            shown,
            None if separator == ";" else ".",
        )
    guessed = not encoding.startswith("utf") and not "".join(names).isascii()
    advice = f"; its encoding was taken to be {encoding}, so save it as UTF-8" if guessed else ""
    error = missing_header_error(heads.values(), names)
    error.args = (f"{error}{advice}",)
    raise error


def _read_workbook(
    data: bytes, names: Sequence[str], categories: Collection[str], wanted: str | None, mark: str
) -> _RawTable:
    """Return the named columns from the `wanted` sheet, or else from the one visible sheet that has them."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def rows(name: str, limit: int | None = None) -> list[list[str]]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.total_height * sheet.total_width > LARGEST_SHEET:
            raise DataError(f"sheet {name!r} spans more than {LARGEST_SHEET:,} cells; save the table as CSV")
        return [[_cell_text(cell, mark) for cell in row] for row in sheet.to_python(False, limit, preserve_errors=True)]

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        chosen = [s.name for s in sheets if (s.name == wanted if wanted else s.visible == SheetVisibleEnum.Visible)]
        if not chosen:
            raise DataError(f"there is no sheet {wanted!r}; the sheets are {', '.join(repr(s.name) for s in sheets)}")
        heads = {name: rows(name, TOP_ROWS) for name in chosen}
        found = [(name, header) for name, head in heads.items() if (header := find_header(head, names))]
        if not found:
            raise missing_header_error(heads.values(), names)
        if len(found) > 1:
            listed = " and ".join(repr(name) for name, _ in found)
            raise DataError(f"the sheets {listed} each have these columns; choose one with --sheet")
        name, header = found[0]
        grid = rows(name)
    except CalamineError as error:
        raise DataError(f"it cannot be opened as a workbook: {error}") from None
    uncomputed = " A formula whose value was never saved counts as missing; a spreadsheet program saves it."
    return _RawTable(gather_columns(header, grid, names, categories), gaps=uncomputed)


def _cell_text(cell: object, mark: str = ".") -> str:
    """Return a stored value as text.

    1.234 is written 1.2340, so that its point is never taken to separate thousands.
    """
    if isinstance(cell, float):
        text = repr(cell)
        if cell.is_integer() or "e" in text:
            text = text.removesuffix(".0")
        elif text[-4:-3] == ".":
            text += "0"
        return text.replace(".", mark)
    return str(getattr(cell, "value", cell))


def _read_stata(path: Path, names: Sequence[str]) -> _RawTable:
    """Return the named columns of a Stata file, with a note on each that is a date."""
    import numpy as np

    try:
        import pyreadstat
    except ImportError:
        raise DataError("reading a Stata file needs pyreadstat: pip install pyreadstat") from None
    try:
        _, about = pyreadstat.read_dta(str(path), metadataonly=True, output_format="dict")
        header = about.column_names
        if named_header([header], names) is None:
            raise missing_header_error([[header]], names)
        chosen = [header[at] for at in column_positions(header, names)]
        data, _ = pyreadstat.read_dta(str(path), usecols=chosen, output_format="dict", disable_datetime_conversion=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DataError(f"it cannot be opened as a Stata file: {error}") from None

    def column(name: str) -> list[str]:
        values = data[name]
        if about.readstat_variable_types[name] == "float":
            # Stata keeps 8.04 in single precision; the shortest decimal that rounds to it is what was typed.
            values = [float(str(np.float32(value))) if isinstance(value, float) else value for value in values]
        return ["" if value is None else _cell_text(value) for value in values]

    columns = [column(name) for name in chosen]
    notes = [
        f"Column {name!r} is a Stata date: it counts {unit} from the start of 1960."
        for name in chosen
        if (date := re.match("%-?(?:t(.)|d)", about.original_variable_types[name] or ""))
        and (unit := _STATA_UNITS.get((date[1] or "d").lower()))
    ]
    return _RawTable(ColumnCells(chosen, columns, list(range(1, len(columns[0]) + 1)), notes=notes))


def _to_columns(table: _RawTable, decimal: str | None, are_labels: Sequence[bool]) -> Columns:
    """Return the table's cells as plain decimals or as labels, without its summary rows."""
    cells = table.cells
    columns: list[list[str | None]] = []
    notes = list(cells.notes)

    def place(name: str, at: int) -> str:
        return f"column {name!r}, row {cells.rows[at]}"

    for name, text, is_label in zip(cells.names, cells.columns, are_labels, strict=True):
        if is_label:
            columns.append([None if _is_missing_label(cell) else normalize_name(cell) for cell in text])
            continue
        where = partial(place, name)
        if text and not any(map(is_numeral, text[:TOP_ROWS])) and not is_missing(text[0]):
            raise DataError(f"{where(0)}: {text[0][:40]!r} is not a number; for a category, write C({name})")
        mark = _MARKS[decimal] if decimal else decimal_mark(text, where, table.shown, table.usual)
        values, unit = plain_decimals(text, where, mark)
        if values and not any(values):
            raise DataError(f"column {name!r} is empty; if it holds formulas, save it again from a spreadsheet program")
        if unit == "%":
            notes.append(f"Column {name!r} is read in percentage points: 5% is 5.")
        columns.append(values)
    numbers = [column for column, is_label in zip(columns, are_labels, strict=True) if not is_label]
    totals = summary_rows(numbers, cells.labels, cells.rows) if numbers else []
    gaps = {at for values in columns if None in values for at, value in enumerate(values) if value is None}
    if incomplete := sorted(gaps.difference(totals)):
        rows = ", ".join(str(cells.rows[at]) for at in incomplete[:10]) + (", and more" if incomplete[10:] else "")
        lacking = [
            name
            for name, values in zip(cells.names, columns, strict=True)
            if any(values[at] is None for at in incomplete)
        ]
        names = " or ".join(map(repr, lacking))
        notes.append(f"Rows with no value for {names} are left out of any fit that needs it: {rows}.{table.gaps}")
    for at in totals[:10]:
        notes.append(f"Row {cells.rows[at]} ({cells.labels[at].text!r}) summarises other rows and was left out.")
    if totals[10:]:
        notes.append(f"So were {len(totals) - 10} more such rows.")
    for at in reversed(totals):
        del cells.rows[at]
        for values in columns:
            del values[at]
    return Columns(cells.names, columns, notes, cells.rows)


def _is_missing_label(cell: str) -> bool:
    """True for NA and the like. In a category, "none" is a level like any other."""
    return is_missing(cell) and cell.strip().lower() != "none"
