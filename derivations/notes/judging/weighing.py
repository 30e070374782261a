"""Weighing the verdicts of a document against each other."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from derivations.notes.judging.steps import Judged
from derivations.notes.reading.statements import Link, Stretch
from derivations.notes.report import Step
from derivations.notes.sources.places import Place

# Codes of steps that are false as they were read.
_FAILING = frozenset({"other-reading", "needs-assumption", "doubtful", "not-a-claim", "no-meaning"})
_MISREAD = "it fails as it is read, but so does most of its passage, which may be about a case that was not understood"


def weighed(links: Sequence[Link], judged: Sequence[Judged]) -> list[Step]:
    steps = _one_diagnostic_a_slip(judged)
    tallies: defaultdict[Stretch, Counter[str]] = defaultdict(Counter)
    for link, step in zip(links, steps, strict=True):
        is_failing = step.code in _FAILING or (step.verdict == "refuted" and step.fix is None)
        tallies[link.statement.passage]["failing" if is_failing else step.verdict] += 1
    for k, (link, each) in enumerate(zip(links, judged, strict=True)):
        tally, step = tallies[link.statement.passage], steps[k]
        others = tally["failing"] - (step.fix is None)
        if (
            step.verdict == "refuted"
            and step.code != "false-arithmetic"
            and not each.is_firm
            and others >= max(2, tally["proved"])
        ):
            steps[k] = _withdrawn(step, "doubtful", _MISREAD)
    return steps


def _withdrawn(step: Step, code: str, reason: str) -> Step:
    return replace(step, verdict="undecided", code=code, reason=reason, counterexample="", fix=None, help="")


def _one_diagnostic_a_slip(judged: Sequence[Judged]) -> list[Step]:
    """A step that fails, or holds, only because of a slip already reported is left undecided."""
    steps: list[Step] = []
    slips: dict[Place, Place] = {}
    for each in judged:
        step = each.step
        mended = [edit.place for edit in step.fix.edits] if step.fix else []
        slip = next((slips[place] for place in (*each.echoes, *mended) if place in slips), None)
        if slip:
            step = _withdrawn(step, "same-slip", f"it carries on the slip of line {slip.line}")
        if slip or step.verdict == "refuted":
            slips |= dict.fromkeys([step.place, *mended], slip or step.place)
        steps.append(step)
    return steps
