"""Numbers for what a derivation cites: (A2) for an assumption, (G1) for a given, (7) for a result."""

import re
from itertools import groupby

from derivations.document import Inline, Link
from derivations.steps.derivation import ABOVE, Lemma, Reason
from derivations.terms.setting import Assumption
from derivations.terms.term import Term

# How to point to the same derivation, after each of these words.
_ABOVE = {"by": " the result above", "from": " above", "shown": " above"}


class Citations:
    """Gives labels to what one document cites.

    A result with a heading there is cited by the heading's number; any other lemma gets a number of its own.
    """

    def __init__(self) -> None:
        self._numbers: dict[Lemma | str, int] = {}
        self._labels: dict[Assumption, str] = {}

    def heading(self, name: str) -> int:
        """Return the number for the heading of the named result."""
        return self._numbers.setdefault(name, len(self._numbers) + 1)

    def is_shown(self, lemma: Lemma) -> bool:
        """True if the document derives the lemma, so that it need not be listed before the steps."""
        return lemma.source == ABOVE or lemma.source in self._numbers

    def label(self, cited: Lemma | Assumption) -> str | Link:
        """Return the label of a lemma or an assumption, such as 7, A2 or G1. A lemma with a heading gets a link."""
        if isinstance(cited, Lemma) and cited.source in self._numbers:
            return Link(str(self._numbers[cited.source]), cited.source)
        if isinstance(cited, Lemma):
            return str(self._numbers.setdefault(cited, len(self._numbers) + 1))
        taken = self._labels.values()
        # An equation that is given stands in for the model's own.
        own = "A0" if cited.kind == "equation" and "A0" not in taken else cited.origin
        given = f"G{1 + sum(label.startswith('G') for label in taken)}"
        return self._labels.setdefault(cited, own if re.fullmatch(r"A\d", own) else given)

    def words(self, reason: Reason) -> list[Inline]:
        """Return the reason as text and maths, with each citation as its label in brackets."""
        written: list[Inline] = []
        for _, run in groupby(reason, key=lambda part: isinstance(part, Lemma | Assumption)):
            parts = list(run)
            cited = [part for part in parts if isinstance(part, Lemma | Assumption)]
            written += [part for part in parts if isinstance(part, str | Term)]
            if cited and all(isinstance(part, Lemma) and part.source == ABOVE for part in cited):
                before = written[-1] if written else ""
                written.append(_ABOVE.get(before.strip() if isinstance(before, str) else "", " (above)"))
            elif cited:
                labels = dict.fromkeys(map(self.label, cited))
                written += [" (", *[piece for label in labels for piece in (", ", label)][1:], ")"]
        return written
