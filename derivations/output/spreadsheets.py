"""CSV files in which a spreadsheet takes no text for a formula."""

import csv
import io
import re
from collections.abc import Iterable

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


def spreadsheet(rows: Iterable[Iterable[str]], encoding: str) -> bytes:
    """Return the rows as the bytes of a CSV file, with an apostrophe before any cell that looks like a formula.

    Excel needs the byte-order mark of the encoding "utf-8-sig" to show accents, and R is misled by it.
    """
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode(encoding, "replace")


def _as_text(cell: str) -> str:
    """The cell with an apostrophe before it, if a spreadsheet would otherwise take it for a formula."""
    looks_like_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)
    return "'" + cell if looks_like_formula else cell
