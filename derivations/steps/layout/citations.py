"""Numbers for what a derivation cites: (A2) for an assumption, (G1) for a given, (7) for a result."""

import re
from collections.abc import Sequence
from itertools import groupby

from derivations.document import Citation, Inline
from derivations.steps.algebra.context import LAWS
from derivations.steps.derivation import ABOVE, Derivation, Lemma, Reason, listed
from derivations.steps.layout.assumptions import course_name, in_words
from derivations.terms.operators import RELATIONS
from derivations.terms.setting import Assumption
from derivations.terms.term import Term

# What stands on either side of "above", after each of these words. After any other it is in brackets.
_ABOVE = {"by": (" the result ", ""), "from": (" ", ""), "shown": (" ", "")}


class Citations:
    """Assigns and remembers the labels by which one document cites results and assumptions, such as (7) or (A2).

    A result that has a heading in the document is cited by that heading's number. Any other lemma gets the next number;
    but if `lemmas_are_listed` is False, its formula is printed in place of a number. An assumption gets the notation's
    label for it, such as SLR.4, or else the model's, such as A2, or else G1, G2 and so on.
    """

    def __init__(self, lemmas_are_listed: bool = True) -> None:
        # The derivation that is being laid out. The same fact may be SLR.4 in one model and MLR.4 in another.
        self.derivation: Derivation | None = None
        self._lemmas_are_listed = lemmas_are_listed
        self._numbers: dict[Lemma | str, int] = {}
        self._labels: dict[Assumption, str] = {}

    def heading(self, name: str) -> int:
        """Give the named result the next number, unless it has one, and return the number for its heading."""
        return self._numbers.setdefault(name, len(self._numbers) + 1)

    def is_shown(self, lemma: Lemma) -> bool:
        """True if the lemma is shown within its own derivation, or is a result whose heading has been numbered here.

        Such a lemma need not be listed before the steps.
        """
        return lemma.source == ABOVE or lemma.source in self._numbers

    def label(self, cited: Lemma | Assumption) -> str:
        """Return the label by which the document cites a lemma or an assumption, assigning one on first use.

        A lemma gets a number, such as "7". An assumption gets the notation's label, such as "SLR.4", or else the
        model's, such as "A2". Any other assumption, such as one that the user gave, gets the next of "G1", "G2" and so
        on.
        """
        if isinstance(cited, Lemma):
            key = cited.source if cited.source in self._numbers else cited
            return str(self._numbers.setdefault(key, len(self._numbers) + 1))
        if self.derivation and (name := course_name(cited, self.derivation)):
            return name.label
        taken = self._labels.values()
        # An equation that is given stands in for the model's own.
        own = "A0" if cited.kind == "equation" and "A0" not in taken else cited.origin
        given = f"G{1 + sum(label.startswith('G') for label in taken)}"
        return self._labels.setdefault(cited, own if re.fullmatch(r"A\d", own) else given)

    def _statement(self, cited: Lemma | Assumption, reason: Reason) -> list[str | Term]:
        """Return what is cited, in words and maths; nothing for a lemma that the reason itself spells out."""
        if self.derivation is None:
            return []
        if isinstance(cited, Assumption):
            # `check` takes an equation for grouped data to start a new model, without the old one's side conditions.
            is_of_groups = cited.kind == "equation" and len(cited.subjects[0].args) > 1
            is_spelled_out = cited.kind == "constraint" and cited.value in reason
            # "The errors are uncorrelated" is all that such an assumption says, unless it is conditional.
            is_spelled_out |= cited.kind in LAWS and not cited.given and f" are {LAWS[cited.kind]}" in reason
            return [] if is_of_groups or is_spelled_out else in_words(cited, self.derivation.notation, brief=True)
        spelled_out = any(isinstance(part, Term) and part.op in RELATIONS for part in reason)
        return [] if spelled_out else [self.derivation.notation.written(cited.statement)]

    def _citation(self, cited: Lemma | Assumption, reason: Reason) -> list[Inline]:
        """Return the citation as its label or, if the reader has been given no label, as the lemma itself."""
        statement = self._statement(cited, reason)
        if isinstance(cited, Assumption):
            return [Citation(self.label(cited), tuple(statement), is_assumption=True)]
        if cited.source in self._numbers:
            return [Citation(self.label(cited), tuple(statement), anchor=cited.source)]
        return [Citation(self.label(cited), tuple(statement))] if self._lemmas_are_listed else [*statement]

    def _above(self, lemmas: Sequence[Lemma], reason: Reason) -> Citation:
        """Return the word that points to these lemmas of the same derivation, with what a slide may recall of them."""
        first = lemmas[0].statement
        left = first.args[0] if first.op in RELATIONS else first
        # What is found while equations are being solved holds only at their solution, so it is not recalled.
        is_solving = self.derivation is None or any(step.follows for step in self.derivation.steps)
        stated = [] if is_solving else [tuple(self._statement(each, reason)) for each in lemmas]
        recalled = tuple(part for part in listed(stated) if isinstance(part, str | Term))
        return Citation("above", recalled, above=self.derivation.notation.written(left) if self.derivation else left)

    def _bracketed(self, cited: Sequence[Lemma | Assumption], reason: Reason) -> list[Inline]:
        distinct = {self.label(each): self._citation(each, reason) for each in cited}
        pieces = [piece for citation in distinct.values() if citation for piece in (", ", *citation)]
        return [" (", *pieces[1:], ")"] if pieces else []

    def words(self, reason: Reason) -> list[Inline]:
        """Return a step's justification, or a sentence, as a list of printable text, formulas and citations.

        Each lemma or assumption in it becomes its label in brackets, such as (7) or (A2), and gets a label if it has
        none yet. A lemma from earlier in the same derivation becomes the word "above".
        """
        written: list[Inline] = []
        for _, run in groupby(reason, key=lambda part: isinstance(part, Lemma | Assumption)):
            parts = list(run)
            cited = [part for part in parts if isinstance(part, Lemma | Assumption)]
            written += [part for part in parts if isinstance(part, str | Term)]
            if cited and all(isinstance(part, Lemma) and part.source == ABOVE for part in cited):
                before = written[-1] if written else ""
                opening, closing = _ABOVE.get(before.strip() if isinstance(before, str) else "", (" (", ")"))
                written += [opening, self._above([each for each in cited if isinstance(each, Lemma)], reason), closing]
            elif cited:
                written += self._bracketed(cited, reason)
        return written
