"""A course's habits of writing that change no symbol's meaning."""

from typing import NamedTuple

from derivations.terms.operators import Op
from derivations.terms.term import Term, node


class PrintStyle(NamedTuple):
    """The index letters and the kind of brackets with which terms are printed."""

    # The letters that are written for the indices i and j.
    indices: str = "ij"
    # If true, the moments are written E{Y}, σ²{Y} and σ{X, Y}.
    braces: bool = False

    def printed_index(self, name: str) -> str:
        """Return the letter printed for an index: t for i, if `indices` is "ts".

        The letters are exchanged (t is then printed as i), so two indices never look alike.
        """
        usual, own = self._alphabets()
        return _translated(name, usual, own)

    def original_index(self, letter: str) -> str:
        """Return the internal index for a printed letter: i for t, if `indices` is "ts". It undoes `printed_index`."""
        usual, own = self._alphabets()
        return _translated(letter, own, usual)

    def _alphabets(self) -> tuple[str, str]:
        """Return the same letters in two orders: with i and j first, and with this style's indices first."""
        usual = "ij" + "".join(letter for letter in self.indices if letter not in "ij")
        own = self.indices + "".join(letter for letter in "ij" if letter not in self.indices)
        return usual, own

    def applied_to(self, term: Term) -> Term:
        """Return the term marked to be printed in this style. The result is for `to_latex` and `to_text` only."""
        return term if self == DEFAULT_STYLE else node(Op.STYLED, term, data=self)


DEFAULT_STYLE = PrintStyle()


def _translated(name: str, old: str, new: str) -> str:
    """Return the name with its first letter, if in `old`, replaced by the matching one of `new`. Primes are kept."""
    return new[old.index(name[0])] + name[1:] if name[0] in old else name
