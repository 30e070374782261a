"""Finding the wanted columns in a grid of cells that may have a title, units, blank rows, totals and footnotes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from unicodedata import normalize

from numeric.data.numerals import is_missing, is_numeral
from numeric.errors import DataError

# The header must lie within this many rows of the top.
HEAD = 200
_TOTAL = re.compile(
    r"\W*(?:(?:.* )?(?:sub)?totals?|sums?|means?|averages?|avg|"
    r"summe|gesamt|mittelwert|somme|moyenne|suma|[σ∑]|合計|合计)\W*"
)

Row = Sequence[str]


@dataclass
class Cells:
    """The text of the wanted columns. `rows` holds the number that each row has in the file."""

    names: list[str]
    columns: list[list[str]]
    rows: list[int] = field(default_factory=list)
    # The positions, among the last rows, of those labelled as totals or means.
    totals: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def tidy(name: str) -> str:
    return " ".join(normalize("NFC", name).replace("\ufeff", "").replace("\u200b", "").split())


def _positions(header: Row, name: str) -> list[int]:
    """Where a name stands in a header; letter case counts only if the header has the name as it was typed."""
    cells, name = [tidy(cell) for cell in header], tidy(name)
    same = [at for at, cell in enumerate(cells) if cell == name]
    return same or [at for at, cell in enumerate(cells) if cell.casefold() == name.casefold()]


def header_row(head: Sequence[Row], names: Sequence[str]) -> int | None:
    return next((at for at, row in enumerate(head) if all(_positions(row, name) for name in names)), None)


def no_header(heads: Iterable[Sequence[Row]], names: Sequence[str]) -> DataError:
    """The error for names that no row holds, with the row that is most like a header."""
    rows = [[tidy(cell) for cell in row if cell.strip()] for head in heads for row in head]
    if not any(rows):
        return DataError("there is no data in it")

    def likeness(row: Row) -> tuple[int, int]:
        words = [cell for cell in row if not is_numeral(cell) and not is_missing(cell)]
        return sum(bool(_positions(row, name)) for name in names), len(words) * (len(words) == len(row) > 1)

    best = max(rows, key=likeness)
    absent = next(name for name in names if not _positions(best, name))
    if likeness(best) == (0, 0):
        return DataError(f"there is no column {absent!r}: no row of column names was found; add one above the numbers")
    listed = ", ".join(repr(cell[:40]) for cell in best[:30]) + (", ..." if len(best) > 30 else "")
    close = "".join(f"; did you mean {cell!r}?" for cell in get_close_matches(absent, best, 1))
    return DataError(f"there is no column {absent!r}; the columns are {listed}{close}")


def pick(header: Row, names: Sequence[str]) -> list[int]:
    chosen: list[int] = []
    for name in names:
        first, *others = _positions(header, name)
        if others:
            raise DataError(f"columns {first + 1} and {others[0] + 1} are both named {name!r}; rename one")
        if first in chosen:
            raise DataError(f"column {name!r} is given twice")
        chosen.append(first)
    return chosen


def _filled(row: Row) -> int:
    """The length of a row without the empty cells at its end."""
    return max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0)


def gather(header: Row, body: Iterable[Row], first: int, names: Sequence[str]) -> Cells:
    """The wanted cells of the rows below a header, the first of which has the number `first`."""
    chosen, width = pick(header, names), len(header)
    cells = Cells([tidy(header[at]) for at in chosen], [[] for _ in chosen])
    targets = [(at, column.append) for at, column in zip(chosen, cells.columns, strict=True)]
    named, lead = _filled(header), chosen[0]
    # Rows with no number in them are units above the data or footnotes below it, and an error within it.
    wordy: list[tuple[int, Row]] = []
    last: list[Row] = []
    for number, row in enumerate(body, first):
        if len(row) != width or not row[lead].rstrip(" %€")[-1:].isdigit() or wordy or not cells.rows:
            filled = [cell for cell in row if cell.strip()]
            if not filled:
                continue
            if _is_prose(row, chosen, filled, bool(cells.rows)):
                wordy.append((number, row))
                continue
            if wordy and cells.rows:
                raise DataError(_interruption(*wordy[0], chosen, cells.names))
            cells.notes += [_left_out(*each) for each in wordy]
            wordy.clear()
            if len(row) != width and not _filled(row) <= named <= len(row):
                raise DataError(_ragged(number, row, named))
        for at, append in targets:
            append(row[at])
        cells.rows.append(number)
        last.append(row)
        if len(last) > 2 * HEAD:
            del last[:HEAD]
    cells.notes += [_left_out(*each) for each in wordy[:5]]
    start = len(cells.rows) - len(last)
    cells.totals = [at for at, row in enumerate(last, start) if any(_TOTAL.fullmatch(c[:80].lower()) for c in row)]
    return cells


def _is_prose(row: Row, chosen: Sequence[int], filled: Sequence[str], begun: bool) -> bool:
    if any(map(is_numeral, filled)) or all(map(is_missing, filled)):
        return False
    if len(row) <= max(chosen):
        return True
    wanted = [row[at] for at in chosen]
    # Within the data, a row with a name and missing values is an observation, and so is one that starts with a digit.
    return not all(map(is_missing, wanted)) and not any(cell.strip()[:1].isdigit() for cell in wanted if begun)


def _quoted(row: Row) -> str:
    return repr(", ".join(cell.strip() for cell in row if cell.strip())[:50])


def _left_out(number: int, row: Row) -> str:
    return f"Row {number} ({_quoted(row)}) holds no numbers and was left out."


def _interruption(number: int, row: Row, chosen: Sequence[int], names: Sequence[str]) -> str:
    for at, name in zip(chosen, names, strict=True):
        if at < len(row) and not is_missing(row[at]):
            return f"column {name!r}, row {number}: {row[at][:40]!r} is not a number; keep one table to a file or sheet"
    return f"row {number} ({_quoted(row)}) interrupts the table; keep one table to a file or sheet"


def _ragged(number: int, row: Row, named: int) -> str:
    cause = (
        "a decimal comma, a thousands separator or a comma in a name needs quotes around its cell"
        if len(row) > named
        else "leave a missing value as an empty cell between separators, or write NA"
    )
    return (
        f"row {number} ({_quoted(row)}) has {len(row)} cell{'s' * (len(row) > 1)}, but the header has {named}; {cause}"
    )
