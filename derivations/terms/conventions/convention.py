"""The record of what one symbol customarily means."""

from dataclasses import dataclass

from derivations.terms.term import Term


@dataclass(frozen=True)
class Convention:
    """The customary meanings of a symbol, the most usual first.

    Each reading is a formula in the indices i and j; None leaves the symbol arbitrary. A symbol that is written
    squared, such as R² or s², has the root as its reading.
    """

    readings: tuple[Term | None, ...]
    # The first reading is its one usual meaning. Otherwise authors differ, and to take any reading is a guess.
    is_usual: bool = False
    # It is a standard statistic, so a formula for it is a claim. Other symbols are the author's to define.
    is_standard: bool = False
    # Symbols of one group are read alike: if SSR is the residual sum of squares, SSE is the explained one.
    group: str = ""
