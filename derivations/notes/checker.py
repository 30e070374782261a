"""Checking one document: it is read once, and its steps are then judged in parts that do not depend on each other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from derivations.notes.judging.formulas import settle
from derivations.notes.judging.steps import Judged
from derivations.notes.judging.verdicts import judge
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.survey import survey
from derivations.notes.report import Findings, Options, Step
from derivations.notes.sources.document import Document
from derivations.notes.sources.places import Place

STEPS_IN_A_PART = 50


class Plan:
    def __init__(self, document: Document, options: Options) -> None:
        self.ledger, formulas, self._unread = survey(document, options)
        settle(self.ledger, formulas)
        self._links = [link for statement in self.ledger.statements for link in statement.links]
        self._evidence = Evidence(self.ledger)
        self.parts = -(-len(self._links) // STEPS_IN_A_PART)

    def judge(self, part: int) -> list[Judged]:
        evidence = self._evidence
        evidence.tidy()
        return [judge(evidence, link) for link in self._links[part * STEPS_IN_A_PART : (part + 1) * STEPS_IN_A_PART]]

    def report(self, parts: Sequence[list[Judged]]) -> Findings:
        judged = list(chain.from_iterable(parts))
        assumed = dict.fromkeys(fact for each in judged for fact in each.assumed)
        meanings = dict.fromkeys(meaning for each in judged for meaning in each.meanings)
        return Findings([*self._unread, *_one_diagnostic_a_slip(judged)], list(assumed), list(meanings))


def _one_diagnostic_a_slip(judged: Sequence[Judged]) -> list[Step]:
    """A step that fails, or holds, only because of a slip already reported is left undecided."""
    steps: list[Step] = []
    slips: dict[Place, Place] = {}
    for each in judged:
        step = each.step
        mended = [edit.place for edit in step.fix.edits] if step.fix else []
        slip = next((slips[place] for place in (*each.echoes, *mended) if place in slips), None)
        if slip:
            reason = f"it carries on the slip of line {slip.line}"
            step = replace(
                step, verdict="undecided", code="same-slip", reason=reason, counterexample="", fix=None, help=""
            )
        if slip or step.verdict == "refuted":
            slips |= dict.fromkeys([step.place, *mended], slip or step.place)
        steps.append(step)
    return steps


def read_document(document: Document, options: Options) -> Plan:
    return Plan(document, options)


def check_document(document: Document, options: Options | None = None) -> Findings:
    plan = Plan(document, options or Options())
    return plan.report([plan.judge(part) for part in range(plan.parts)])
