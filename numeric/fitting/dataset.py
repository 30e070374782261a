"""The columns of a data file that some variables need."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from numeric.data.files import Columns, read_columns
from numeric.data.header import normalize_name
from numeric.errors import DataError, MissingColumnError, RepeatedColumnError
from numeric.fitting.formula import Factor, Transform, Variable, parse_variables, plain_variable

# A name that has none of these signs can only be a column.
_SIGNS_OF_A_FORMULA = "(*:^²³`"


@dataclass(frozen=True)
class Dataset:
    """The data read for a model: columns by name, as decimal strings or category labels, with None where missing.

    `variables` says what each formula that was asked for, such as log(wage), stands for.
    """

    columns: Mapping[str, Sequence[str | None]]
    # The number that each row has in its file.
    rows: Sequence[int]
    # What each text that was asked for stands for, with the columns named as the file names them.
    variables: Mapping[str, Sequence[Variable]]
    # What the user should know of how the file was read.
    notes: Sequence[str] = ()
    # The columns that were read as labels, and not as numbers.
    label_columns: Collection[str] = ()

    def complete_rows(self, names: Iterable[str]) -> list[int]:
        """Return the positions of the rows that have a value in each of these columns."""
        columns = [self.columns[name] for name in names]
        return [position for position, row in enumerate(zip(*columns, strict=True)) if None not in row]

    def with_rows(self, positions: Sequence[int]) -> "Dataset":
        """Return the dataset with only the rows at these positions."""
        columns = {name: [column[position] for position in positions] for name, column in self.columns.items()}
        return replace(self, columns=columns, rows=[self.rows[position] for position in positions])


def may_be_formula(text: str) -> bool:
    """True if a text has a sign such as (, *, : or ^, and so could be a formula and not only a column's name."""
    return any(sign in text for sign in _SIGNS_OF_A_FORMULA)


def read_dataset(path: Path, texts: Iterable[str], sheet: str | None = None, decimal: str | None = None) -> Dataset:
    """Read from a data file the columns needed for these variables, such as "educ" or "log(wage)".

    Each text is a column's name if the file has one, and else a formula. Raises DataError, naming the file, the place
    and the cause.
    """
    variables = {text: [plain_variable(text)] for text in texts}
    formulas = [text for text in variables if may_be_formula(text)]
    while True:
        factors = [factor for each in variables.values() for variable in each for factor in variable.factors]
        names = _distinct(factor.column for factor in factors)
        categories = _distinct(factor.column for factor in factors if factor.transform is Transform.CATEGORY)
        numbers = _distinct(factor.column for factor in factors if factor.transform is not Transform.CATEGORY)
        labels = [names[key] for key in categories.keys() - numbers.keys()]
        try:
            found = read_columns(path, list(names.values()), sheet, decimal, labels)
        except MissingColumnError as error:
            missing = [text for text in formulas if text in error.names]
            if not missing:
                raise
            for text in missing:
                formulas.remove(text)
                variables[text] = _parsed(text, error, path)
        except RepeatedColumnError as error:
            variables = _renamed(variables, {normalize_name(error.second): error.first})
        else:
            return _dataset(found, names, variables, labels)


def _distinct(names: Iterable[str]) -> dict[str, str]:
    return {normalize_name(name): name for name in names}


def _renamed(variables: Mapping[str, Sequence[Variable]], names: Mapping[str, str]) -> dict[str, list[Variable]]:
    """The variables with other names for some columns. The keys of `names` are normalised."""

    def renamed(factor: Factor) -> Factor:
        return replace(factor, column=names.get(normalize_name(factor.column), factor.column))

    return {text: [Variable(tuple(map(renamed, one.factors))) for one in each] for text, each in variables.items()}


def _parsed(text: str, absence: MissingColumnError, path: Path) -> list[Variable]:
    try:
        return parse_variables(text)
    except DataError as error:
        # The message of the absence is about the first missing name only.
        no_column = str(absence) if text == absence.names[0] else f"{path}: there is no column {text[:80]!r}"
        raise DataError(f"{no_column}\n  nor is {text[:80]!r} a formula: {error}") from None


def _dataset(
    found: Columns, keys: Collection[str], variables: Mapping[str, Sequence[Variable]], labels: Iterable[str]
) -> Dataset:
    in_file = dict(zip(keys, found.names, strict=True))
    columns = dict(zip(found.names, found.columns, strict=True))
    meanings = _renamed(variables, in_file)
    label_columns = [in_file[normalize_name(name)] for name in sorted(labels)]
    doubts = [note for name in label_columns for note in _notes_on_alike_labels(name, columns[name])]
    return Dataset(columns, found.rows, meanings, [*found.notes, *doubts], label_columns)


def _notes_on_alike_labels(name: str, cells: Iterable[str | None]) -> list[str]:
    """A note on the first labels that differ only as a slip of typing would, such as "South" and "south."."""
    spellings: dict[str, list[str]] = {}
    for label in sorted(set(filter(None, cells))):
        plain = normalize("NFKC", label).casefold().removesuffix(".0").rstrip(".")
        spellings.setdefault(plain, []).append(label)
    alike = [" and ".join(map(repr, labels)) for labels in spellings.values() if len(labels) > 1]
    return [f"Column {name!r} has the levels {each}, which are taken to be different." for each in alike[:3]]
