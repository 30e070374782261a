"""Why a teacher should look at a step that is true: it may be so only by chance."""

from collections.abc import Sequence
from itertools import takewhile

from derivations.marking.proofs.elimination import Letters
from derivations.marking.proofs.false_rules import false_rule_in
from derivations.marking.proofs.hidden_slips import has_loose_member
from derivations.marking.proofs.replacements import cancelled_without_a_source, wrongly_replaced
from derivations.marking.proofs.summands import Summands
from derivations.marking.proofs.tools import ProblemTools
from derivations.marking.proofs.zero_terms import has_a_wrong_factor, term_with_a_wrong_multiple
from derivations.marking.typed.remarks import Remarks
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term


def doubt_about(
    step: Term, tools: ProblemTools, letters: Letters, true_steps: Sequence[Term], remarks: Remarks
) -> tuple[str | Term, ...]:
    """Return a message for the teacher if a student's true equation `step` seems to hide a slip; otherwise ().

    An example is a wrong sign on a term that happens to be zero. The message is a tuple of pieces of text and terms.
    `true_steps` and `remarks` are those of the whole answer, which may give a reason that the step leaves out. An
    inequality gives (). Raises TooMuchWorkError if the answer's work is used up.
    """
    if step.op != Op.EQ:
        return ()
    if _is_about_every_sample(tools) and not MOMENTS.isdisjoint(step.ops):
        return ("is true, but is about averages over samples, and the claim is about every sample",)
    if not step.args[0].free and Op.SUM not in step.args[1].ops and has_loose_member(step.args[1]):
        return ("is true, but its right side has an index that its left side lacks",)
    slips, summands = tools.hidden_slips, Summands(step, tools)
    if not _only_drops_terms(step, tools) and (mended := slips.mended(step)):
        return "seems to have a slip in a term that happens to be zero: the algebra gives ", mended
    earlier = list(takewhile(lambda each: each is not step, true_steps))
    if zero := term_with_a_wrong_multiple(step, tools, letters, earlier):
        # Where the step works out several moments, each is judged alone.
        pieces = summands.evaluations()
        if not pieces or any(term_with_a_wrong_multiple(each, tools, letters) for each in pieces):
            return "seems to have the wrong multiple of a term that happens to be zero: ", zero
    if has_a_wrong_factor(step, tools, letters):
        return ("is true, but only because both sides are zero: a constant factor is lost or gained",)
    may_show_a_zero = remarks.gives_reasons or any(ZERO in each.args for each in true_steps)
    if slips.omits_cross_terms(step, may_show_a_zero):
        return ("is true, but leaves out the cross terms",)
    if rule := false_rule_in(step, tools):
        return (f"is true, but perhaps only by chance: {rule}",)
    if replaced := wrongly_replaced(step, tools, earlier):
        return "is true, but perhaps only by chance: it seems to use ", replaced
    if cancelled := cancelled_without_a_source(step, tools):
        return "is true, but a factor that cancels equals no part of the line before: ", cancelled
    summand = summands.first_without_its_value()
    if summand and not _is_worked_out(summand, [each for each in true_steps if each is not step]):
        return "seems to have two slips that cancel: no term on the right is the value of ", summand
    return ()


def _only_drops_terms(step: Term, tools: ProblemTools) -> bool:
    """True if the right side is the left with one summand left out."""
    left, right = step.args
    value = tools.comparison.value
    return left.op == Op.ADD and any(value(left - each) == value(right) for each in left.args)


def _is_about_every_sample(tools: ProblemTools) -> bool:
    """True if neither the claims nor the key's steps have a moment or a limit."""
    problem = tools.problem
    lines = [*problem.goals, *[step.relation for step in problem.key_steps]]
    return all(problem.unfolded(each, lambda _: True).ops.isdisjoint([*MOMENTS, Op.PLIM]) for each in lines)


def _is_worked_out(summand: Term, steps: Sequence[Term]) -> bool:
    """True if the summand has moments, and each of them is the left side of one of these steps."""
    moments = {part for part in summand.walk() if part.op in MOMENTS}
    return bool(moments) and moments <= {each.args[0] for each in steps}
