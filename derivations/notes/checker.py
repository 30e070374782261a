"""Checking one document: it is read once, and its steps are then decided in parts that do not depend on each other."""

from collections.abc import Sequence
from itertools import chain
from math import ceil

from derivations.notes.deciding import Decision, decide, internal_error, new_step
from derivations.notes.extraction import extract_facts
from derivations.notes.merging import merge_reports
from derivations.notes.parsing import parse_document
from derivations.notes.parsing.parsed import ChainLink
from derivations.notes.report import CheckOptions, Findings
from derivations.notes.solving.proofs import TOO_LARGE
from derivations.notes.sources.document import NotesDocument
from derivations.notes.typo_warnings import with_typo_reported

STEPS_IN_A_PART = 50


class DocumentChecker:
    """Checks the steps of one document of notes, which it parses and reads for definitions when it is created.

    The steps are divided into `parts` batches, which `judge` may decide in any order and in different processes.
    """

    def __init__(self, document: NotesDocument, options: CheckOptions) -> None:
        self._document, self.text = document, parse_document(document)
        self.facts, self._bad_directives = extract_facts(self.text, options)
        self.parts = ceil(len(self.text.links) / STEPS_IN_A_PART)

    def judge(self, part: int) -> list[Decision]:
        """Check the steps in batch number `part` of the document, and return the decision on each."""
        return list(map(self._decide, self.text.links[part * STEPS_IN_A_PART : (part + 1) * STEPS_IN_A_PART]))

    def _decide(self, link: ChainLink, may_use_lemmas: bool = True) -> Decision:
        if not self._document.reports(link.place.path):
            return Decision(new_step(link, "undecided"))
        try:
            decision = decide(self.text, self.facts, link, may_use_lemmas)
            return with_typo_reported(self.text, self.facts, link, decision)
        except RecursionError:
            return Decision(new_step(link, "undecided", "out-of-reach", TOO_LARGE))
        except Exception as error:  # One step must not cost the others.
            return internal_error(link, repr(error))

    def report(self, parts: Sequence[list[Decision]]) -> Findings:
        """Merge the decisions that `judge` returned for each batch, given in order, into the document's `Findings`.

        These are the final verdict on each step, the assumptions that the confirmed steps used, and the meanings given
        to symbols. A slip is reported only once, and a step that relied on a wrong claim is checked again.
        """
        decisions = list(chain.from_iterable(parts))
        steps = merge_reports(decisions, lambda number: self._decide(self.text.links[number], may_use_lemmas=False))
        confirmed = [step for step in steps if step.outcome in ("proved", "conditional")]
        assumed = dict.fromkeys(fact for step in confirmed for fact in step.uses if fact.kind != "definition")
        meanings = dict.fromkeys(meaning for each in decisions for meaning in each.meanings)
        return Findings([*self._bad_directives, *steps], list(assumed), list(meanings))
