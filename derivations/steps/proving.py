"""Having the kernel prove each line of a chain, as it will be printed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from derivations import prover
from derivations.steps.algebra.context import RuleContext, setting_for
from derivations.steps.algebra.joining import SQUARING
from derivations.steps.derivation import Step
from derivations.steps.search import LEAP
from derivations.terms.operators import LIMITS, MOMENTS, Op
from derivations.terms.printing import to_text
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ZERO, Term, add, equal, sym


class NotShownError(Exception):
    """Raised when a question has no derivation. `result` is the prover's verdict, with the reason."""

    def __init__(self, result: prover.Result) -> None:
        super().__init__(result.reason)
        self.result = result


def _is_algebra(step: Step, setting: Setting) -> bool:
    """True if the kernel proves the step for arbitrary numbers, which is quicker than putting in definitions."""
    plain = not (step.follows or setting.shapes or step.relation.ops & {*MOMENTS, *LIMITS, Op.DIFF})
    uncited = all(isinstance(part, str) for part in step.reason)
    return plain and uncited and prover.holds(step.relation, Setting(size=setting.size, ranges=setting.ranges))


def _hold_together(steps: Sequence[Step], setting: Setting) -> bool:
    """Whether the kernel proves Σ cₖ (leftₖ - rightₖ) = 0 for arbitrary cₖ, and so each of these equations.

    Neighbouring lines have most of their parts in common, and in one claim each part is worked out once.
    """
    if len(steps) < 2 or setting.shapes or any(step.relation.ops & LIMITS for step in steps):
        return False
    differences = [sym(f"line {at}") * (step.left - step.right) for at, step in enumerate(steps)]
    return prover.holds(equal(add(*differences), ZERO), setting)


def _distinct(steps: list[Step], context: RuleContext) -> list[Step]:
    """Return the steps without those whose two sides are the same in the course's notation."""
    kept: list[Step] = []
    for step in steps:
        same = step.sign == Op.EQ and not step.follows and context.alike(step.left, step.right)
        # A mean with no symbol of its own is printed as its sum.
        same |= step.reason[:1] == ("definition of ",) and to_text(step.left) == to_text(step.right)
        if not same or step.reason in SQUARING:
            carries_on = kept and not step.follows and context.alike(kept[-1].right, step.left)
            kept.append(replace(step, left=kept[-1].right) if carries_on else step)
    return kept


def proved_steps(steps: list[Step], setting: Setting, conditions: Iterable[Term], context: RuleContext) -> list[Step]:
    """Have the prover check each step in `setting`, and return the steps as they are to be printed.

    `conditions` are relations such as Sxx ≠ 0 that may be assumed. A step whose two sides are the same is dropped. A
    step that is not proved is merged with the next, which is then marked as a leap: a step that is proved but not
    explained. Raises NotShownError if the last step is not proved.
    """
    kept: list[Step] = []
    skipped = None
    steps = _distinct(steps, context)
    hard = [step for step in steps if step.sign == Op.EQ and not _is_algebra(step, setting)]
    together = _hold_together(hard, setting)
    for step in steps:
        if skipped:
            step = replace(step, left=skipped.left, reason=LEAP, leap=True)
        elif step.sign == Op.EQ and (together or step not in hard):
            kept.append(_with_assumptions(step, setting) if step.leap else step)
            continue
        # A line may need a side condition, such as n > 1, that only the first line shows.
        start = [equal(steps[0].left, step.right)] if step.sign == Op.EQ and not step.follows else []
        is_proved = any(prover.holds(claim, setting_for(claim, setting)) for claim in [step.relation, *start])
        if is_proved or _holds_where_defined(step.relation, setting, conditions):
            kept.append(_with_assumptions(step, setting) if step.leap else step)
            skipped = None
        else:
            skipped = step
    if skipped:
        why = "the kernel could not prove one of the steps"
        raise NotShownError(prover.Result("undecided", skipped.relation, context.setting, why))
    return kept


def _holds_where_defined(claim: Term, setting: Setting, conditions: Iterable[Term]) -> bool:
    """True if the claim follows from the derivation's side conditions, as n > 1 does from xₙ − x₁ ≠ 0."""
    facts = [Assumption("constraint", value=each) for each in conditions]
    return bool(facts) and prover.holds(claim, setting_for(claim, setting.assuming(*facts)))


def _with_assumptions(step: Step, setting: Setting) -> Step:
    """Return a leap with the assumptions that its proof needs added to its reason."""
    if (
        not setting.constraints
        and setting.random.isdisjoint(step.relation.names)
        and MOMENTS.isdisjoint(step.relation.ops)
    ):
        return step
    facts: tuple[Assumption, ...] = prover.decide(step.relation, setting_for(step.relation, setting)).assumptions
    return replace(step, reason=(*step.reason, *facts))
