"""The CSV file that students get and that the key's code reads, with names that R, Stata and Python all accept."""

import csv
import keyword
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from derivations.keys.paper import DataFile
from numeric.fitting.dataset import Dataset

# The first column of a file that betahat writes: the number of each row in the instructor's file.
ROW_COLUMN = "betahat_row"
# The words that R, Stata or a formula in Python keeps for itself.
_RESERVED = frozenset(
    {*keyword.kwlist, "function", "next", "repeat", "TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
    | {"byte", "double", "float", "int", "long", "strL", "using", "C", "I", "Q", "Intercept", ROW_COLUMN}
)
# Stata takes 32 characters, and a few are left for telling names apart.
_LONGEST_NAME = 28
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Handout:
    """The CSV file of data that students get: its name, and the safe names of its columns and category labels.

    `file` has the rows to write, or is None if the instructor's own file serves as it stands.
    """

    file_name: str
    # The name in the file of each column, and of each label of a category.
    names: Mapping[str, str]
    labels: Mapping[str, str]
    file: DataFile | None


def identifier(text: str) -> str:
    """Return a variable name for the text that is valid in R, Stata and Python, such as log_wage for "log(wage)"."""
    letters = normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[A-Za-z0-9]+", letters))[:_LONGEST_NAME]
    if not name[:1].isalpha():
        name = f"v{name}"
    return f"{name}_" if name in _RESERVED else name


def distinct_names(texts: Iterable[str], rename: Callable[[str], str], taken: Collection[str] = ()) -> dict[str, str]:
    """Return a map from each text to `rename(text)`, with _2, _3, … added to a name that is repeated or `taken`."""
    names: dict[str, str] = {}
    used = set(taken)
    for text in dict.fromkeys(texts):
        name, count = rename(text), 1
        while name in used:
            count += 1
            name = f"{rename(text)}_{count}"
        names[text] = name
        used.add(name)
    return names


def is_plain_number(label: str) -> bool:
    """True if the label is a plain decimal, such as 12 or -0.5, which R, Stata and Python all read as a number."""
    return bool(_PLAIN_NUMBER.fullmatch(label))


def _safe_label(label: str) -> str:
    """The label without the signs that mean something in a string of code or at the start of a spreadsheet's cell."""
    return label if is_plain_number(label) else re.sub(r"^[-+=@' ]|[^\w .,/()<>+&'%:#!?=@\[\]-]", "_", label)


def handout_of(data: Dataset, source: Path, variant: str = "") -> Handout:
    """Return the `Handout` that describes the CSV file of `data` for students. Nothing is written.

    Its column names and category labels are made safe for R, Stata and Python. `source` is the file from which the data
    was read. `variant` identifies one student's sample, and goes into the new file's name. If `variant` is empty, and
    `source` is already a plain CSV file with those names and cells, then `source` itself is handed out, and the
    result's `file` is None.
    """
    names = distinct_names(data.columns, identifier)
    cells = {cell for column in data.label_columns for cell in data.columns[column] if cell is not None}
    labels = distinct_names(sorted(cells), _safe_label)
    columns = [
        [labels[cell] if cell and name in data.label_columns else cell or "" for cell in column]
        for name, column in data.columns.items()
    ]
    stem = re.sub(r"[^\w-]+", "-", source.stem, flags=re.ASCII).strip("-") or "data"
    if not variant and source.name == f"{stem}.csv" and _holds(source, dict(zip(names.values(), columns, strict=True))):
        return Handout(source.name, names, labels, None)
    rows = [[ROW_COLUMN, *names.values()], *zip(map(str, data.rows), *columns, strict=True)]
    file_name = f"{stem}-{variant or 'handout'}.csv"
    return Handout(file_name, names, labels, DataFile(file_name, rows))


def _holds(path: Path, columns: Mapping[str, list[str]]) -> bool:
    """True if a file is plain CSV with exactly these cells under these names, so that any program can read it."""
    try:
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
    except (UnicodeDecodeError, csv.Error):
        return False
    return all([row.get(name) for row in rows] == cells for name, cells in columns.items())
