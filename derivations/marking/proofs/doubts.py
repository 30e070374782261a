"""Why a teacher should look at a step that is true: it may be so only by chance."""

from collections.abc import Sequence

from derivations.marking.proofs.elimination import Letters
from derivations.marking.proofs.false_rules import false_rule_in
from derivations.marking.proofs.summands import Summands
from derivations.marking.proofs.tools import ProblemTools
from derivations.marking.proofs.zero_terms import term_with_a_wrong_multiple
from derivations.marking.typed.remarks import Remarks
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term


def doubt_about(
    step: Term, tools: ProblemTools, letters: Letters, true_steps: Sequence[Term], remarks: Remarks
) -> tuple[str | Term, ...]:
    """Return words and terms that say what slip a true step seems to hide, or an empty tuple if it hides none.

    `true_steps` and `remarks` are those of its whole answer, which may give the reason that the step leaves out.
    Raises TooMuchWorkError if the answer's work is used up.
    """
    if step.op != Op.EQ:
        return ()
    slips, summands = tools.hidden_slips, Summands(step, tools)
    if mended := slips.mended(step):
        return "seems to have a slip in a term that happens to be zero: the algebra gives ", mended
    if zero := term_with_a_wrong_multiple(step, tools, letters):
        # Where the step works out several moments, each is judged alone.
        pieces = summands.evaluations()
        if not pieces or any(term_with_a_wrong_multiple(each, tools, letters) for each in pieces):
            return "seems to have the wrong multiple of a term that happens to be zero: ", zero
    may_show_a_zero = remarks.gives_reasons or any(ZERO in each.args for each in true_steps)
    if not may_show_a_zero and slips.omits_cross_terms(step):
        return ("is true, but leaves out the cross terms",)
    if rule := false_rule_in(step, tools):
        return (f"is true, but perhaps only by chance: {rule}",)
    summand = summands.first_without_its_value()
    if summand and not _is_worked_out(summand, [each for each in true_steps if each is not step]):
        return "seems to have two slips that cancel: no term on the right is the value of ", summand
    return ()


def _is_worked_out(summand: Term, steps: Sequence[Term]) -> bool:
    """True if the summand has moments, and each of them is the left side of one of these steps."""
    moments = {part for part in summand.walk() if part.op in MOMENTS}
    return bool(moments) and moments <= {each.args[0] for each in steps}
