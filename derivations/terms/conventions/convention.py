"""The record of what one symbol customarily means."""

from dataclasses import dataclass

from derivations.terms.term import Term


@dataclass(frozen=True)
class Convention:
    """The formulas that a symbol such as SSR customarily stands for, in `readings`, with the most usual first.

    Each reading is a formula in the indices i and j, or None for "an arbitrary symbol". A symbol that is written
    squared, such as R² or s², has the square root as its reading.

    `is_usual` says that the first reading is safe to assume. `is_standard` says that an author's formula for the symbol
    is a claim to check, and no definition. Symbols with the same `group` are read consistently, as SSR and SSE must be.
    """

    readings: tuple[Term | None, ...]
    # The first reading is its one usual meaning. Otherwise authors differ, and to take any reading is a guess.
    is_usual: bool = False
    # It is a standard statistic, so a formula for it is a claim. Other symbols are the author's to define.
    is_standard: bool = False
    # Symbols of one group are read alike: if SSR is the residual sum of squares, SSE is the explained one.
    group: str = ""
