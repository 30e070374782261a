"""Turns a typing slip that a step's form shows into a warning, unless the step already has a better outcome."""

from dataclasses import replace

from derivations.notes.deciding import Decision, new_step
from derivations.notes.facts import DocumentFacts
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument
from derivations.notes.report import INTERNAL_ERROR, SUSPECT
from derivations.notes.typos import find_typo


def with_typo_reported(text: ParsedDocument, facts: DocumentFacts, link: ChainLink, decision: Decision) -> Decision:
    """Return the `decision` on the step `link`, changed to a warning if the step's form shows a likely typo.

    It is unchanged if there is no typo, or if the step is proved or conditional. It is unchanged too if the step may be
    wrong on purpose, as in a quiz. A step that is already an error, or has a proved correction, keeps its outcome: the
    typo is only noted in the result's `typo`, so that it is not reported twice.
    """
    step = decision.step
    if step.outcome in ("proved", "conditional") or step.code == INTERNAL_ERROR:
        return decision
    if (typo := find_typo(text, link)) is None:
        return decision
    if facts.roles[link.number] == "disowned" or facts.topic_at("quiz", link.position):
        return decision
    opening = link.chain[0]
    mark = opening.maths.place(opening.start), typo.reason
    if step.outcome == "error" or step.fix:
        return replace(decision, typo=mark, if_badly_read=None)
    warning = replace(new_step(link, "undecided", SUSPECT, typo.reason), help=typo.help)
    return Decision(
        warning,
        undoes_slip_of=decision.undoes_slip_of,
        typo=mark,
        is_on_a_given=step.outcome == "given",
        meanings=decision.meanings,
    )
