"""Splitting a text table into cells, with whichever separator it uses."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from numeric.data.header import TOP_ROWS, Row, TableHeader, named_header, numbered_header, rows_of_numbers, usual_width
from numeric.data.numerals import is_numeral
from numeric.errors import DataError

# The first rows of a file, as each separator splits them.
TopRows = Mapping[str, Sequence[Row]]

_SEPARATORS = (",", ";", "\t", "|", " ")
# Unlike a comma or a space, these are never part of a number.
_PLAIN_SEPARATORS = ("\t", ";", "|")


def split_rows(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    """Yield the cells of each row of a CSV-like text. The separator " " stands for any run of spaces and tabs.

    An unmatched quotation mark raises DataError if `strict`, and is otherwise tolerated.
    """
    if separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").splitlines())
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        yield from reader
    except csv.Error as error:
        if strict:
            raise DataError(f"a quotation mark is unmatched on or before line {reader.line_num} ({error})") from None


def top_rows_by_separator(text: str) -> TopRows:
    """Return a map from each possible separator (comma, semicolon, tab, bar, space) to the first rows split by it."""
    heads = {each: list(islice(split_rows(text[:1_000_000], each, False), TOP_ROWS)) for each in _SEPARATORS}
    # The last row may have been cut short.
    return {each: head[:-1] or head for each, head in heads.items()} if len(text) > 1_000_000 else heads


def find_layout(text: str, heads: TopRows, names: Sequence[str]) -> tuple[str, TableHeader] | None:
    """Return (separator, header) under which a CSV-like text has the columns `names`, or None if there is none.

    `heads` maps each possible separator to the text's first rows as it splits them. The header has the names of all the
    columns and the position of the first row of data. The `names` may be column numbers, such as "2".
    """
    if all(map(str.isdecimal, names)):
        separator = _separator_of_numbers(heads)
        if header := numbered_header(heads[separator], names):
            return separator, header
    found = [(each, header) for each, head in heads.items() if (header := named_header(head, names))]
    if not found:
        return None
    # A title such as "x, y" holds the names under a separator that the table does not use.
    separator, header = max(found, key=lambda each: (rows_of_numbers(heads[each[0]], each[1]), each[1].start))
    body = heads[separator][header.start :]
    if header.names[0] == "#" and usual_width(body) == len(header.names) - 1:
        # NumPy and gnuplot write the header as a comment.
        header = replace(header, names=header.names[1:])
    elif _has_row_names(text, separator, header, body):
        note = "Each row has one more cell than the header, so its first is taken for a row name, as R writes it."
        header = replace(header, names=["", *header.names], notes=(note,))
    return separator, header


def _separator_of_numbers(heads: TopRows) -> str:
    """Return the separator of a table that has no header to show it."""

    def share_of_numbers(separator: str) -> float:
        cells = [cell.strip() for row in heads[separator] for cell in row[:50]]
        return sum(is_numeral(cell) and " " not in cell for cell in cells) / max(len(cells), 1)

    usable = [separator for separator in (*_PLAIN_SEPARATORS, ",", " ") if usual_width(heads[separator]) > 1] or [","]
    return usable[0] if usable[0] in _PLAIN_SEPARATORS else max(usable, key=share_of_numbers)


def _has_row_names(text: str, separator: str, header: TableHeader, body: Sequence[Row]) -> bool:
    """True if each row starts with a name of its own that has no heading, as R's write.table leaves it."""
    rows = [row for row in body if any(map(is_numeral, row))]
    if {len(row) for row in rows} != {len(header.names) + 1} or not any(row[-1].strip() for row in rows):
        return False
    names = [row[0] for row in rows]
    if len(set(names)) < len(names):
        return False
    if f'"{header.names[0]}"{separator}' in text and f'"{names[0]}"{separator}' in text:
        return True
    # Between commas, a cell too many is more often half of a number with a decimal comma.
    return separator != "," and (all(map(str.isdecimal, names)) or not any(map(is_numeral, names)))
