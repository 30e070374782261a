"""Checking one document: it is read once, and its steps are then judged in parts that do not depend on each other."""

from collections.abc import Sequence
from itertools import chain

from derivations.notes.judging.formulas import settle
from derivations.notes.judging.steps import Judged
from derivations.notes.judging.verdicts import judge
from derivations.notes.judging.weighing import weighed
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.survey import survey
from derivations.notes.report import Findings, Options
from derivations.notes.sources.document import Document

STEPS_IN_A_PART = 50


class Plan:
    def __init__(self, document: Document, options: Options, is_sparing: bool = True) -> None:
        self.ledger, formulas, self._unread = survey(document, options)
        settle(self.ledger, formulas)
        self._links = [link for statement in self.ledger.statements for link in statement.links]
        self._evidence = Evidence(self.ledger, is_sparing)
        self.parts = -(-len(self._links) // STEPS_IN_A_PART)

    def judge(self, part: int) -> list[Judged]:
        evidence = self._evidence
        evidence.tidy()
        return [judge(evidence, link) for link in self._links[part * STEPS_IN_A_PART : (part + 1) * STEPS_IN_A_PART]]

    def report(self, parts: Sequence[list[Judged]]) -> Findings:
        judged = list(chain.from_iterable(parts))
        assumed = dict.fromkeys(fact for each in judged for fact in each.assumed)
        meanings = dict.fromkeys(meaning for each in judged for meaning in each.meanings)
        return Findings([*self._unread, *weighed(self._links, judged)], list(assumed), list(meanings))


def check_document(document: Document, options: Options | None = None) -> Findings:
    plan = Plan(document, options or Options())
    return plan.report([plan.judge(part) for part in range(plan.parts)])
