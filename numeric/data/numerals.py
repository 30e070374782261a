"""Numbers as spreadsheets display them, rewritten as plain decimals. Nothing ambiguous is guessed."""

import re
from collections.abc import Callable, Iterable, Sequence

from numeric.data.typed_numbers import required
from numeric.errors import DataError

# A dash is not among these: in accounting formats it means 0.
_MISSING = frozenset(
    {"", ".", "..", "na", "n/a", "n.a.", "#n/a", "#na", "#nv", "<na>", "nan", "null", "none", "missing"}
)
_TRUTH = {"true": "1", "false": "0"}
_SIGNS = str.maketrans("−–－＋．，０１２３４５６７８９\xa0\u202f\u2009’", "---+.,0123456789   '")
_WIDE = str.maketrans(".,", "．，")
_CURRENCIES = "$€£¥₹"
_UNIT = f"[{_CURRENCIES}%]"
_FORMATTED = re.compile(rf"([-+(]?) *({_UNIT}?) *([-+(]?) *([0-9.,][0-9.,' ]*?)([eE][-+]?[0-9]+)? *({_UNIT}?) *(\)?)")
_NAMES = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}


def _digits(mark: str) -> str:
    """Return a pattern for digits with this decimal mark, grouped in thousands or lakhs.

    The other mark, a space or an apostrophe may separate the groups.
    """
    groups = [rf"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{2,3}})*{gap}[0-9]{{3}}" for gap in (f"[{_OTHER[mark]}]", "[ ']")]
    return rf"(?:(?:[0-9]+|{'|'.join(groups)})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"


_DIGITS = {mark: re.compile(_digits(mark)) for mark in _NAMES}
# These two search a whole column at once, a cell to a line. The first finds a mark that cannot separate thousands.
_UNAMBIGUOUS = {
    mark: re.compile(rf"^[-+]?(?:(?:0?|[0-9]{{4,}})[{mark}][0-9]+|[0-9]+[{mark}](?![0-9]{{3}}$)[0-9]+)$", re.MULTILINE)
    for mark in _NAMES
}
_NOT_PLAIN = {
    mark: re.compile(
        rf"^(?![-+]?(?:[0-9]{{1,30}}(?:[{mark}][0-9]{{0,30}})?|[{mark}][0-9]{{1,30}})(?:[eE][-+]?[0-6]?[0-9])?$).*",
        re.MULTILINE,
    )
    for mark in _NAMES
}


def is_missing(cell: str) -> bool:
    """True if the cell is blank or marks a missing value, as NA, n/a, NaN, null, none and "." do, in any letter case.

    A dash does not, since in accounts it means 0.
    """
    return cell.strip().lower() in _MISSING


def _split_numeral(cell: str) -> tuple[str, str, str, str] | None:
    """Return the sign, digits, exponent and unit of a cell such as -$1,200.50, (12) or 5%; or None for other text."""
    found = _FORMATTED.fullmatch(" ".join(cell.translate(_SIGNS).split())) if len(cell) < 1000 else None
    if not found:
        return None
    before, prefix, after, digits, exponent, suffix, closing = found.groups("")
    if (before and after) or (prefix and suffix) or (before + after == "(") != bool(closing):
        return None
    return (before + after).replace("(", "-"), digits, exponent, prefix + suffix


def _marks(cell: str) -> list[str]:
    """Return the decimal marks under which a cell is a number."""
    parts = _split_numeral(cell)
    return [mark for mark, digits in _DIGITS.items() if parts and digits.fullmatch(parts[1])]


def is_numeral(cell: str) -> bool:
    """True if the cell's text is a number, such as 12, 1.5, 1,5 or 2e-3, or is TRUE or FALSE.

    A spreadsheet's formats count too, such as -$1,200.50, (12) and 5%.
    """
    return bool(_marks(cell)) or cell.strip().lower() in _TRUTH


def evident_mark(cells: Iterable[str]) -> str | None:
    """Return "." or "," if some of these cells are numbers only with that decimal mark, as 1,5 is with a comma.

    Return None if no cell shows the mark, or if the cells disagree.
    """
    found = {marks[0] for marks in map(_marks, cells) if len(marks) == 1}
    return found.pop() if len(found) == 1 else None


def decimal_mark(cells: Sequence[str], place: Callable[[int], str], elsewhere: str | None, usual: str | None) -> str:
    """Return a column's decimal mark, "." or ",".

    It is the one that its cells show, else the one seen `elsewhere` in the file, else the `usual` one for the format.
    Raises DataError if a cell such as 1,234 stays ambiguous. `place` names a cell's position for the message.
    """
    text = "\n".join(cells)
    present = [mark for mark in _NAMES if mark in text or mark.translate(_WIDE) in text]
    if not present:
        return "."
    if len(present) == 1 and _UNAMBIGUOUS[present[0]].search(text):
        return present[0]
    doubtful, fallback = None, elsewhere or (usual if present == [usual] else None)
    # With a mark to fall back on, the first cells suffice: a later one that contradicts it is an error.
    for at, cell in enumerate(cells[:1000] if fallback else cells):
        marks = _marks(cell)
        if len(marks) == 1:
            return marks[0]
        if marks and doubtful is None and re.search("[.,．，]", cell):
            doubtful = at
    if doubtful is None or fallback:
        return fallback or "."
    cell = cells[doubtful].strip()
    raise DataError(
        f"{place(doubtful)}: {cell!r} may mean {re.sub('[.,]', '', cell)} or {cell.replace(',', '.')}, and nothing "
        "else in the file tells which; say what the decimal mark is, with --decimal point or --decimal comma"
    )


def plain_decimals(cells: Sequence[str], place: Callable[[int], str], mark: str) -> tuple[list[str | None], str]:
    """Return each cell as a plain decimal, or None if it is missing; and the column's unit, such as "%" or "$".

    A plain decimal is text that `float` reads, such as "-1234.5" or "2e-3". TRUE and FALSE become "1" and "0". `mark`
    is the file's decimal mark, "." or ",". Raises DataError for a cell that is not a number or has another unit;
    `place` turns that cell's index into its position in the file, for the message.
    """
    if not cells:
        return [], ""
    text = "\n".join(cells)
    if text.count("\n") >= len(cells):
        text = "\n".join(cell.replace("\n", " ") for cell in cells)
    text, units = _strip_formatting(text, mark)
    values: list[str | None] = list(text.replace(mark, ".").split("\n"))
    at = position = with_unit = 0
    for odd in _NOT_PLAIN[mark].finditer(text):
        at, position = at + text.count("\n", position, odd.start()), odd.start()
        values[at], unit = _plain_decimal(odd.group(), place(at), mark)
        with_unit += bool(unit) or values[at] is None
        if unit:
            units.setdefault(unit, at)
    # A currency sign on some cells only is a matter of format, but 5% beside 7 may be 0.05.
    if len(units) > 1 or ("%" in units and with_unit < len(cells)):
        at = max(units.values())
        raise DataError(f"{place(at)}: {cells[at].strip()!r} is not in the same unit as the rest of the column")
    return values, "".join(units)


def _strip_formatting(text: str, mark: str) -> tuple[str, dict[str, int]]:
    """Return a column's text without padding, leading currency signs and thousands separators.

    Also return the first row of each sign removed. To work on the whole text is far quicker than cell by cell.
    """
    units = {}
    if " " in text:
        text = "\n".join(map(str.strip, text.split("\n")))
    for sign in _CURRENCIES:
        if (
            sign in text
            and text.count(sign) == f"\n{text}".count(f"\n{sign}")
            and not re.search(f"[{sign}](?![0-9])", text)
        ):
            units[sign] = text.count("\n", 0, text.index(sign))
            text = text.replace(sign, "")
    if _OTHER[mark] in text:
        grouped = rf"(?m)^-?[1-9][0-9]{{0,2}}(?:[{_OTHER[mark]}][0-9]{{3}})+(?:[{mark}][0-9]*)?$"
        text = re.sub(grouped, lambda cell: cell[0].replace(_OTHER[mark], ""), text)
    return text, units


def _plain_decimal(cell: str, place: str, mark: str) -> tuple[str | None, str]:
    """Return one cell as a plain decimal, or None if it is missing, and its unit. Raises DataError for other text."""
    word = cell.strip().lower()
    if word in _MISSING or word in _TRUTH:
        return _TRUTH.get(word), ""
    parts = _split_numeral(cell)
    if parts is None or not _DIGITS[mark].fullmatch(parts[1]):
        cause = f"a number with a decimal {_NAMES[mark]}, as the others are" if _marks(cell) else "a number"
        raise DataError(
            f"{place}: {cell.strip()[:40]!r} is not {cause}; "
            "correct it, leave it empty if it is missing, or delete the row if it is not an observation"
        )
    sign, digits, exponent, unit = parts
    value = sign + re.sub(f"[{_OTHER[mark]} ']", "", digits).replace(",", ".") + exponent
    if exponent or len(digits) > 30:
        required(value, place)
    return value, unit
