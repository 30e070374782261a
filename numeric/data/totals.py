"""Finding the rows of a table that summarise the others: totals, means, standard deviations and the like."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import pairwise, permutations

import numpy as np

from numeric.errors import DataError

Column = Sequence[str | None]
Statistic = Callable[[list[float]], float]

# No one adds a row of totals with no label to a table longer than this.
_LONGEST_UNLABELLED = 100_000
# A total of unrounded values differs from that of the values shown, by about this share at most.
_ROUGHLY = 0.01


def _deviation(values: list[float]) -> float:
    return float(np.std(values, ddof=1))


# Textbooks and programs differ on how a quartile lies between two values.
_QUARTILES: tuple[Statistic, ...] = tuple(
    partial(np.percentile, q=share, method=method)
    for share in (25, 50, 75)
    for method in ("linear", "weibull", "averaged_inverted_cdf")
)

# The statistics that a label may name; the words that name nothing else; and the words that may also name an
# observation, as Max is a person and "average" a rating.
_WORDS: list[tuple[tuple[Statistic, ...], str, str]] = [
    (
        (math.fsum, np.mean),
        "(?:grand |sub ?)?total(?:s|e|es)?|sums?|summe|(?:ins)?gesamt|somme|suma|totaal|итого|[σ∑]|合計|合计",
        "all|overall",
    ),
    ((np.mean,), "means?|mittelwert|moyenne|promedio|平均", "averages?|avg|media"),
    ((np.median,), "median[sae]?|médiane", ""),
    (
        (_deviation, np.std),
        "s ?d|std|(?:st|std|standard) ?dev(?:iations?)?(?: [sp])?|standardabweichung|écart type",
        "",
    ),
    ((lambda values: _deviation(values) ** 2, np.var), "variances?|varianz", "var"),
    ((lambda values: _deviation(values) / math.sqrt(len(values)),), "(?:std|standard) ?err(?:ors?)?", "s ?e|sem"),
    (_QUARTILES, "", "q[123]|(?:1st|3rd) qu|p?(?:25|50|75)"),
    ((min,), "minimum", "min"),
    ((max,), "maximum", "max"),
    ((lambda values: max(values) - min(values),), "", "range"),
    ((len,), "", "n|count|obs"),
    ((), r"skewness|kurtosis|iqr|(?:\w+ )?(?:quartile|percentile)(?: \d+)?", "mode|cv"),
]
_KINDS = [(statistics, re.compile(plain or "(?!)"), re.compile(other or "(?!)")) for statistics, plain, other in _WORDS]
_QUALIFIED = re.compile(r"\b(?:(?:sub)?totals?|sums?|means?|averages?|medians?)\b")


@dataclass(frozen=True)
class SummaryLabel:
    """A table cell such as "Total" or "Mean", which suggests that its row summarises other rows.

    `text` is the cell. `statistics` has the functions, such as sum and mean, whose values such a row may hold.
    `is_unambiguous` is False if the cell could also name an observation, as "Max" could.
    """

    text: str
    statistics: tuple[Statistic, ...]
    is_unambiguous: bool


def label_of(cell: str) -> SummaryLabel | None:
    """Return a `SummaryLabel` if the cell's text names a summary statistic, and otherwise None.

    "Std. dev.", "Total (n = 5)" and "Group A mean" all do.
    """
    words = " ".join(re.findall(r"[^\W_]+|∑", re.sub(r"(?<=.)\(.*\)", "", cell[:80].strip().lower())))
    within = _QUALIFIED.search(words)
    for phrase in [words, within[0]] if within else [words]:
        for statistics, plain, other in _KINDS:
            if plain.fullmatch(phrase) or other.fullmatch(phrase):
                return SummaryLabel(cell.strip()[:40], statistics, bool(plain.fullmatch(words)))
    return None


def summary_rows(columns: Sequence[Column], labels: Mapping[int, SummaryLabel], numbers: Sequence[int]) -> list[int]:
    """Return the sorted positions of a table's rows that are totals, means or the like, and so are no observations.

    `columns` has the numeric columns as decimal text. `labels` has, by position, the rows with a label such as "Total".
    Such a row counts if its values agree with that statistic of the other rows. `numbers` has each row's number in the
    file, for messages.

    Raises DataError for a row at the top or bottom that is plainly labelled as a summary but has other values, and for
    an unlabelled last row that is the sum of the rest.
    """
    table = _LabelledTable(columns, dict(labels))
    # Q1 and 25% more often name observations, so these are settled first: they must not split a group from its total.
    quartiles = [at for at, label in labels.items() if label.statistics is _QUARTILES]
    uses = Counter(labels[at].text for at in quartiles)
    table.keep_as_data([at for at in quartiles if uses[labels[at].text] > 1 or not table.summarises(at)])
    table.keep_as_data([at for at in table.inner_labels() if not table.summarises(at)])
    # A label that is on many rows at one end is a category by which the table was sorted.
    at_ends = Counter(labels[at].text for at in table.labels.keys() - table.inner_labels())
    table.keep_as_data([at for at in table.labels if at_ends[labels[at].text] > 2])
    table.keep_as_data([at for at in table.unexplained() if not labels[at].is_unambiguous])
    for at in table.unexplained():
        if all(column[at] is not None for column in columns):
            raise DataError(
                f"row {numbers[at]} is labelled {labels[at].text!r}, but its values are not that of the other rows; "
                "delete it if it is a summary, or change its label if it is an observation"
            )
    if (total := _unlabelled_total(columns, table.observations())) is not None:
        raise DataError(
            f"row {numbers[total]} is the sum of the rows above it; delete it if it is a total, "
            "or move it up if it is an observation"
        )
    return sorted(table.labels)


class _LabelledTable:
    """Columns of numbers, with the labels of the rows that are still taken for summaries."""

    def __init__(self, columns: Sequence[Column], labels: dict[int, SummaryLabel]) -> None:
        self.columns, self.labels = columns, labels
        self.keep_as_data([])

    def keep_as_data(self, rows: Sequence[int]) -> None:
        """Take these rows for observations, and with them all rows of a label that is mostly on such rows."""
        kept, every = (Counter(self.labels[at].text for at in each) for each in (rows, self.labels))
        self.labels = {at: each for at, each in self.labels.items() if 2 * kept[each.text] < every[each.text]}
        for at in rows:
            self.labels.pop(at, None)
        # The runs of observations between the labelled rows.
        edges = [-1, *sorted(self.labels), len(self.columns[0])]
        self.runs = [range(start + 1, end) for start, end in pairwise(edges) if end > start + 1]

    def observations(self) -> list[int]:
        """Return the positions of the rows that are not taken for summaries."""
        return [at for run in self.runs for at in run]

    def inner_labels(self) -> set[int]:
        """Return the labelled rows that have observations both above and below."""
        return {at for at in self.labels if self.runs and self.runs[0].start < at < self.runs[-1].stop}

    def unexplained(self) -> list[int]:
        """Return the labelled rows at either end that do not summarise the others and are not below a row that does."""
        found, has_foot = [], False
        for at in sorted(self.labels.keys() - self.inner_labels()):
            if has_foot or self.summarises(at):
                has_foot = bool(self.runs) and at >= self.runs[-1].stop
            else:
                found.append(at)
        return found

    def summarises(self, at: int) -> bool:
        """True if the labelled row at this position has the total, mean or other statistic that its label names.

        It may be that of the rows just above it, just below it or, at an end, of the whole table.
        """
        label, below = self.labels[at], bisect(self.runs, at, key=lambda run: run.start)
        groups: list[Sequence[int]] = [*self.runs[max(below - 1, 0) : below + 1]]
        if below in (0, len(self.runs)):
            groups.append(self.observations())
        elif not label.is_unambiguous and not _QUALIFIED.search(label.text.lower()):
            return False
        filled = [column for column in self.columns if column[at] is not None]
        # In a row of totals, a column of rates or years is seldom a sum.
        return any(
            (any if statistic is math.fsum else all)(_agrees(column, at, rows, statistic) for column in filled)
            for statistic in label.statistics
            for rows in groups
        )


def _values(column: Column, rows: Sequence[int]) -> list[float]:
    return [float(cell) for at in rows if (cell := column[at]) is not None]


def _agrees(column: Column, at: int, rows: Sequence[int], statistic: Statistic) -> bool:
    """True if a cell is the statistic of these rows, allowing for the rounding of the cell and of the rows."""
    values, shown = _values(column, rows), Decimal(column[at] or 0)
    if len(values) < 2:
        return False
    found = float(statistic(values))
    scale = abs(found) if statistic is math.fsum else min(abs(found), _deviation(values))
    rounding = 0.51 * 10.0 ** int(shown.as_tuple().exponent) * (math.sqrt(len(values)) if statistic is math.fsum else 1)
    return abs(found - float(shown)) <= rounding + _ROUGHLY * scale


def _unlabelled_total(columns: Sequence[Column], rows: Sequence[int]) -> int | None:
    """Return the last row if it is the sum of the rest, or the sums if the last two are sums and means; or None."""
    if not 4 < len(rows) < _LONGEST_UNLABELLED:
        return None
    if all(_is_sum(column, rows[-1], rows[:-1]) for column in columns):
        return rows[-1]
    data = rows[:-2]
    for total, mean in permutations(rows[-2:]):
        if all(_is_sum(column, total, data) and _agrees(column, mean, data, np.mean) for column in columns):
            return total
    return None


def _is_sum(column: Column, at: int, rows: Sequence[int]) -> bool:
    """True if a cell is roughly the sum of these rows, and not 0."""
    shown = float(column[at] or 0)
    return bool(shown) and math.isclose(math.fsum(_values(column, rows)), shown, rel_tol=_ROUGHLY)
