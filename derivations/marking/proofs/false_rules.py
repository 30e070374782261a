"""Finding a true step that has the form of a false rule for moments, as Var(y − Hy) = Var(y) − Var(Hy) has."""

from derivations.marking.proofs.tools import ProblemTools
from derivations.steps.algebra.products import is_full_sum
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, add, equal, rewrite


def false_rule_in(step: Term, tools: ProblemTools) -> str | None:
    """Return, in words for the teacher, the false rule that a true step seems to use; or None.

    Raises TooMuchWorkError if the answer's work is used up.
    """
    if step.op != Op.EQ or MOMENTS.isdisjoint(step.ops):
        return None
    left, right = step.args
    if _takes_a_mean_out(left, right):
        return "the mean of a term is taken out of its sum"
    if _has_one_sided_variance(left, right, tools):
        return "a matrix leaves a variance on one side only"
    if _subtracts_variances(left, right, tools):
        return "the variance of a difference is taken as the difference of the variances"
    if _misstates_what_varies(left, right, tools):
        return "what is written inside the two variances is not equal"
    if _misstates_a_moment_in_a_sum(left, right, tools):
        return "the moment inside the sum is not given its value"
    return None


def _takes_a_mean_out(left: Term, right: Term) -> bool:
    """True if the right side has the likes of E[εᵢ]Σkᵢ, and the left has no free index."""
    products = [part.args for part in right.walk() if part.op == Op.MUL and part.free & right.free]
    return not left.free and any(
        any(map(is_full_sum, factors)) and any(each.op == Op.E and each.args[0].op == Op.SYM for each in factors)
        for factors in products
    )


def _has_one_sided_variance(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True for the likes of Var(Hy) = H Var(y)."""
    if left.op != Op.VAR or left.args[0].op != Op.MUL or right.op != Op.MUL:
        return False
    *factors, vector = left.args[0].args
    inner = left.with_args([vector, *left.args[1:]])
    return inner in (right.args[0], right.args[-1]) and any(map(tools.levels.algebra.is_matrix, factors))


def _subtracts_variances(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True if the right side is the left with Var(a) − Var(b) for Var(a − b)."""

    def subtracted(part: Term) -> Term:
        summands = part.args[0].args if part.op == Op.VAR and part.args[0].op == Op.ADD else ()
        if [each.op == Op.NEG for each in summands] != [False, True]:
            return part
        one, other = (part.with_args([each, *part.args[1:]]) for each in (summands[0], summands[1].args[0]))
        return add(one, -other)

    wrong = rewrite(left, subtracted)
    return wrong is not left and tools.comparison.value(wrong) == tools.comparison.value(right)


def _misstates_what_varies(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True for the likes of Var(β̂₁) = Var(β₀ + Σkᵢεᵢ), which keeps a constant and so seems to put in a formula."""
    if left.op != Op.VAR or right.op != Op.VAR or right.args[0].op != Op.ADD:
        return False
    setting, (one, other) = tools.problem.setting, (left.args[0], right.args[0])
    constants = [each for each in other.args if setting.random.isdisjoint(setting.names_used_by(each))]
    is_new = any(each.op != Op.NEG and each not in one.args for each in constants) and one not in other.args
    return is_new and not tools.consequences.in_setting(equal(one, other), setting)


def _misstates_a_moment_in_a_sum(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True for the likes of Σkᵢ E[yᵢ] = Σkᵢ β₁xᵢ, in which the sums are equal and their terms are not."""
    if not is_full_sum(left) or not is_full_sum(right) or left.args[1] is not right.args[1]:
        return False
    is_worked_out = not MOMENTS.isdisjoint(left.ops) and MOMENTS.isdisjoint(right.ops)
    return is_worked_out and not tools.consequences.in_setting(
        equal(left.args[0], right.args[0]), tools.problem.setting
    )
