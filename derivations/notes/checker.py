"""Checking one document: it is read once, and its steps are then decided in parts that do not depend on each other."""

from collections.abc import Sequence
from itertools import chain

from derivations.notes.deciding import Decision, decide, faulty, new_step
from derivations.notes.extraction import extract_facts
from derivations.notes.merging import merged
from derivations.notes.parsing import parse_document
from derivations.notes.parsing.parsed import ChainLink
from derivations.notes.report import Findings, Options
from derivations.notes.solving.proofs import TOO_LARGE
from derivations.notes.sources.document import Document

STEPS_IN_A_PART = 50


class Plan:
    """A document after phases 1 and 2. Its `parts` may be judged in any order, and in different processes."""

    def __init__(self, document: Document, options: Options) -> None:
        self._document, self.text = document, parse_document(document)
        self.facts, self._bad_directives = extract_facts(self.text, options)
        self.parts = -(-len(self.text.links) // STEPS_IN_A_PART)

    def judge(self, part: int) -> list[Decision]:
        """The decision on each link of one part."""
        return list(map(self._decide, self.text.links[part * STEPS_IN_A_PART : (part + 1) * STEPS_IN_A_PART]))

    def _decide(self, link: ChainLink) -> Decision:
        if not self._document.reports(link.place.path):
            return Decision(new_step(link, "undecided"))
        try:
            return decide(self.text, self.facts, link)
        except RecursionError:
            return Decision(new_step(link, "undecided", "out-of-reach", TOO_LARGE))
        except Exception as error:  # One step must not cost the others.
            return faulty(link, repr(error))

    def report(self, parts: Sequence[list[Decision]]) -> Findings:
        """The findings, from the decisions of every part in order."""
        decisions = list(chain.from_iterable(parts))
        steps = merged(decisions)
        confirmed = [step for step in steps if step.outcome in ("proved", "conditional")]
        assumed = dict.fromkeys(fact for step in confirmed for fact in step.uses if fact.kind != "definition")
        meanings = dict.fromkeys(meaning for each in decisions for meaning in each.meanings)
        return Findings([*self._bad_directives, *steps], list(assumed), list(meanings))


def check_document(document: Document, options: Options | None = None) -> Findings:
    """Every step of a document, decided in this process."""
    plan = Plan(document, options or Options())
    return plan.report([plan.judge(part) for part in range(plan.parts)])
