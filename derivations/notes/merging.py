"""One report for one slip: a step that rests on a reported one, or only undoes it, is not reported again."""

from collections.abc import Sequence
from fractions import Fraction

from derivations.notes.deciding import Decision
from derivations.notes.report import CheckedStep
from derivations.notes.sources.places import FileEdit, FilePlace

_REPORTED = ("error", "warning")
# A passage is well read if, among this many signs on each side, enough steps are decided, in number and in share.
_NEIGHBOURS = 12
_ENOUGH_CONFIRMED = 3
_ENOUGH_DECIDED = Fraction(7, 10)


def _is_well_read(decisions: Sequence[Decision], number: int) -> bool:
    """True if most claims around this one are confirmed or reported. A misreading would have spoilt them too."""
    near = [*decisions[max(number - _NEIGHBOURS, 0) : number], *decisions[number + 1 : number + 1 + _NEIGHBOURS]]
    outcomes = [each.step.outcome for each in near if each.step.outcome != "given"]
    confirmed = sum(outcome in ("proved", "conditional") for outcome in outcomes)
    decided = sum(outcome != "not-checked" for outcome in outcomes)
    return confirmed >= _ENOUGH_CONFIRMED and decided >= _ENOUGH_DECIDED * len(outcomes)


def merge_reports(decisions: Sequence[Decision]) -> list[CheckedStep]:
    """Return a document's steps from the decision on each link.

    A step that carries on a slip gets the code `same-slip`. One that is false, with slight doubts, becomes a warning
    where the steps around it are understood.
    """
    steps: list[CheckedStep] = []
    # For each link that is reported or rests on one that is, where the slip was made.
    slips: dict[int, FilePlace] = {}
    # Where each repair was first offered. One slip in a definition breaks every step that uses it.
    repairs: dict[tuple[FileEdit, ...], FilePlace] = {}

    def slip_behind(decision: Decision) -> FilePlace | None:
        links = (*decision.rests_on, decision.undoes_slip_of)
        return next((slips[each] for each in links if each in slips), None)

    for number, decision in enumerate(decisions):
        if decision.if_well_read and _is_well_read(decisions, number):
            decision = decision.if_well_read
        if slip_behind(decision) and decision.without_lemmas and decision.without_lemmas.step.outcome in _REPORTED:
            decision = decision.without_lemmas
        step, slip = decision.step, slip_behind(decision)
        if step.fix and not slip and repairs.setdefault(step.fix.edits, step.place) != step.place:
            slip = repairs[step.fix.edits]
        if slip:
            reason = f"it carries on the slip of line {slip.line}"
            step = CheckedStep(step.place, "undecided", step.text, "same-slip", reason, step.span, remarks=step.remarks)
        if slip or step.outcome in _REPORTED:
            slips[number] = slip or step.place
        steps.append(step)
    return steps
