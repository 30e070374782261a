"""What a step's neighbours change: a doubtful warning is given or withheld, and one slip gets one report."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction

from derivations.notes.deciding import Decision
from derivations.notes.report import CheckedStep
from derivations.notes.sources.places import FilePlace

_REPORTED = ("error", "warning")
# How well a passage was read is judged from the claims among this many signs on each side of a step.
_NEIGHBOURS = 12
_ENOUGH_CONFIRMED = 3
_WELL_READ_FROM = Fraction(7, 10)
_ENOUGH_UNCHECKED = 4
_BADLY_READ_BELOW = Fraction(2, 3)


def _in_its_passage(decisions: Sequence[Decision], number: int) -> Decision:
    """Return the decision on a link, or its alternative for a passage that was read well or badly.

    A misreading that makes one true step seem false would have spoilt the steps around it too.
    """
    decision = decisions[number]
    if not (decision.if_well_read or decision.if_badly_read):
        return decision
    near = [*decisions[max(number - _NEIGHBOURS, 0) : number], *decisions[number + 1 : number + 1 + _NEIGHBOURS]]
    outcomes = [each.step.outcome for each in near if each.step.outcome != "given"]
    confirmed = sum(outcome in ("proved", "conditional") for outcome in outcomes)
    unchecked = outcomes.count("not-checked")
    decided = len(outcomes) - unchecked
    if decision.if_well_read and confirmed >= _ENOUGH_CONFIRMED and decided >= _WELL_READ_FROM * len(outcomes):
        # A step that only undoes an earlier failure says nothing that the earlier one does not.
        undone = decision.if_well_read.undoes_slip_of
        is_withheld = undone is not None and _in_its_passage(decisions, undone) is decisions[undone].if_badly_read
        return decision if is_withheld else decision.if_well_read
    if unchecked >= _ENOUGH_UNCHECKED and decided < _BADLY_READ_BELOW * len(outcomes):
        return decision.if_badly_read or decision
    return decision


def _as_same_slip(step: CheckedStep, slip: FilePlace) -> CheckedStep:
    reason = f"it carries on the slip of line {slip.line}"
    return CheckedStep(step.place, "undecided", step.text, "same-slip", reason, step.span, remarks=step.remarks)


def merge_reports(decisions: Sequence[Decision], without_lemmas: Callable[[int], Decision]) -> list[CheckedStep]:
    """Return the final report entry for each step of a document, in order, given the decision on each step alone.

    A doubtful false step becomes a warning if most steps around it could be checked, and a weakly supported warning is
    withheld if many could not. A step that only carries on a mistake which is already reported becomes undecided, with
    the code `same-slip`.

    A step that was confirmed from a claim which proved wrong is decided again. `without_lemmas(number)` does that for
    the step with this index, using no other claim of the text.
    """
    steps: list[CheckedStep] = []
    # For each link that is reported or rests on one that is, where the slip was made.
    slips: dict[int, FilePlace] = {}
    # Where each repair or typing slip was first reported. One slip in a definition breaks every step that uses it.
    first_reports: dict[Hashable, FilePlace] = {}
    # For each link that has the faulty side of a reported one, the place of that report.
    spoilt: dict[int, FilePlace] = {}

    def slip_behind(decision: Decision) -> FilePlace | None:
        links = (*decision.rests_on, decision.undoes_slip_of)
        return next((slips[each] for each in links if each in slips), None)

    for number in range(len(decisions)):
        decision = _in_its_passage(decisions, number)
        if slip_behind(decision) and decision.uses_lemmas:
            alone = without_lemmas(number)
            decision = alone if alone.step.outcome in _REPORTED else decision
        step, slip = decision.step, slip_behind(decision)
        for mark in filter(None, (step.fix and step.fix.edits, decision.faulty_definition, decision.typo)):
            if not slip and first_reports.setdefault(mark, step.place) != step.place:
                slip = first_reports[mark]
        if (slip or step.outcome in _REPORTED) and not decision.is_on_a_given:
            slips[number] = slip or step.place
            if decision.shares_slip_with is not None:
                spoilt[decision.shares_slip_with] = slips[number]
        steps.append(_as_same_slip(step, slip) if slip else step)
    for number, place in spoilt.items():
        if steps[number].code == "doubtful":
            steps[number] = _as_same_slip(steps[number], place)
    return steps
