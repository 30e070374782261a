"""What the three judges found, as data, as a table and as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from derivations.document import Block, Document, Items, Paragraph, Table, Text
from derivations.output.documents import render
from derivations.prover import wording
from derivations.terms.operators import MOMENTS
from derivations.terms.printing import to_latex
from derivations.terms.printing.names import text_name
from derivations.terms.term import Term
from derivations.verification.on_sample import LINE_PARAMETERS, PARAMETERS
from derivations.verification.sample import DataSample
from numeric.exact.results import ExportedValue as Value

# In a table, a longer fraction is shown rounded, and a larger sample by its size.
_WIDEST_VALUE, _LARGEST_LISTED = 12, 8


@dataclass(frozen=True)
class StatementVerdicts:
    """One statement with its verdicts from SymPy, the proof kernel and a numeric sample, and its two sides there.

    A verdict is True, False, or None where that method cannot tell; the notes then say why.
    """

    statement: Term
    sympy: bool | None
    kernel: bool | None
    numeric: bool | None
    left: Value | None
    right: Value | None
    notes: tuple[str, ...] = ()

    @property
    def judges_disagree(self) -> bool:
        """True if SymPy or the kernel proves the statement and another of the three refutes it, which is a fault.

        A false claim that happens to hold on the sample is no disagreement.
        """
        return True in (self.sympy, self.kernel) and False in (self.sympy, self.kernel, self.numeric)


@dataclass(frozen=True, repr=False)
class Verification:
    """What `verify` returns: the verdicts of SymPy, betahat's prover (the kernel) and a data sample on one result.

    `rows` has the three verdicts for each of the result's statements. `sympy`, `kernel` and `numeric` sum them up:
    False if that check refutes any statement, True if it confirms them all, and else None. The object is truthy only if
    the kernel proves every statement and neither other check refutes one, so `assert verify(...)` works.
    """

    name: str
    rows: tuple[StatementVerdicts, ...]
    sample: DataSample

    @property
    def sympy(self) -> bool | None:
        """SymPy's verdict: False if it refutes any statement, True if it proves them all, and otherwise None."""
        return _together(row.sympy for row in self.rows)

    @property
    def kernel(self) -> bool | None:
        """The prover's verdict: False if any statement is refuted, True if all are proved, and otherwise None."""
        return _together(row.kernel for row in self.rows)

    @property
    def numeric(self) -> bool | None:
        """The sample's verdict: False if any statement fails on it, True if all hold, and otherwise None."""
        return _together(row.numeric for row in self.rows)

    @property
    def judges_disagree(self) -> bool:
        """True if SymPy or the prover proves some statement, while the other or the data sample refutes it.

        That shows a fault in betahat.
        """
        return any(row.judges_disagree for row in self.rows)

    @property
    def verdict(self) -> str:
        """The overall verdict: "proved" by the kernel, "refuted" by a counterexample, or else "undecided".

        It is also "undecided" if the judges disagree. SymPy's verdict alone decides nothing.
        """
        if self.judges_disagree:
            return "undecided"
        return "refuted" if False in (self.kernel, self.numeric) else "proved" if self.kernel else "undecided"

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return render(document([self])).rstrip()

    def _repr_markdown_(self) -> str:
        return render(document([self]), "markdown")


def _together(verdicts: Iterable[bool | None]) -> bool | None:
    """Return False if any verdict is False, else None if any is None, and else True."""
    found = set(verdicts)
    return False if False in found else None if None in found else True


def as_json(verifications: Sequence[Verification]) -> dict[str, Any]:
    """Return the dictionary that `betahat verify --format json` prints: {"results": [...]}, one for each verification.

    Each has its name (or its LaTeX if it has none), its "sympy", "kernel" and "numeric" verdicts, and its "statements".
    A statement has its LaTeX, its own verdicts, notes, and the values of its sides as strings, so that they stay exact.
    """

    def verdicts(judged: StatementVerdicts | Verification) -> dict[str, bool | None]:
        return {"sympy": judged.sympy, "kernel": judged.kernel, "numeric": judged.numeric}

    def statement(row: StatementVerdicts) -> dict[str, Any]:
        left, right = (None if side is None else wording.value(side) for side in (row.left, row.right))
        return {"tex": to_latex(row.statement), **verdicts(row), "left": left, "right": right, "notes": list(row.notes)}

    def result(each: Verification) -> dict[str, Any]:
        name = each.name or ", ".join(to_latex(row.statement) for row in each.rows)
        return {"name": name, **verdicts(each), "statements": list(map(statement, each.rows))}

    return {"results": list(map(result, verifications))}


def document(verifications: Sequence[Verification]) -> Document:
    """Return the report as a document: a table with a row for each statement, numbered notes, and the sample."""
    rows = [(each.name, row) for each in verifications for row in each.rows]
    notes = list(dict.fromkeys(note for _, row in rows for note in row.notes))
    cells: list[list[Text]] = []
    for name, row in rows:
        marks = "".join(f" [{1 + notes.index(note)}]" for note in row.notes)
        verdicts = [_word(row.sympy, "beyond"), _word(row.kernel, "undecided"), _word(row.numeric, "no value")]
        cells.append([name, *verdicts, _brief(row.left), _brief(row.right), [row.statement, marks]])
    header = ["result", "SymPy", "kernel", "sample", "left", "right", "statement"]
    first = 0 if any(name for name, _ in rows) else 1
    blocks: list[Block] = [Table(header[first:], [row[first:] for row in cells], align="llllrrl"[first:])]
    if notes:
        blocks.append(Items([f"[{number}] {note}" for number, note in enumerate(notes, 1)]))
    blocks.append(Paragraph(_sample_in_words(verifications[0].sample, [row.statement for _, row in rows])))
    return Document("", blocks)


def _word(verdict: bool | None, neither: str) -> str:
    return neither if verdict is None else str(verdict).lower()


def _brief(value: Value | None) -> str:
    """A value that fits a column: of a matrix its first entry, and of a long number its first digits."""
    if value is None:
        return ""
    if isinstance(value, tuple):
        return f"[{_brief(value[0][0])}, …]"
    if len(str(value)) <= _WIDEST_VALUE:
        return str(value)
    near = value if isinstance(value, Fraction) else value.near
    return f"≈{Decimal(near.numerator) / near.denominator:.6g}"


def _sample_in_words(sample: DataSample, statements: Sequence[Term]) -> str:
    """The sample in words, with the values of any parameters that the statements name or depend on."""
    x, y = (", ".join(map(_brief, column[:_LARGEST_LISTED])) for column in (sample.x, sample.y))
    data = f"is x = ({x}), y = ({y})" if len(sample.x) <= _LARGEST_LISTED else f"has {len(sample.x):,} rows"
    has_moments = any(statement.ops & MOMENTS for statement in statements)
    named = frozenset(LINE_PARAMETERS if has_moments else ()).union(*[statement.names for statement in statements])
    parameters = [f"{text_name(name)} = {value}" for name, value in PARAMETERS.items() if name in named]
    sentences = [f"The sample {data}" + (f", with {', '.join(parameters)}." if parameters else ".")]
    if has_moments:
        sentences.append("A moment is summed over an exact small law of the errors.")
    return " ".join(sentences)
