"""Finding a true step that has the form of a false rule for moments, as Var(y − Hy) = Var(y) − Var(Hy) has."""

from itertools import pairwise

from derivations.marking.proofs.tools import ProblemTools
from derivations.steps.algebra.products import is_full_sum
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, add, equal, node, rewrite


def false_rule_in(step: Term, tools: ProblemTools) -> str | None:
    """Return a description of the invalid rule for E, Var or Cov that a student's true equation seems to use, or None.

    An example is Var(a − b) = Var(a) − Var(b), which may hold by chance. The description is for the teacher. A step
    with no moment, or an inequality, gives None. Raises TooMuchWorkError if the answer's work is used up.
    """
    if step.op != Op.EQ or MOMENTS.isdisjoint(step.ops):
        return None
    left, right = step.args
    if _takes_a_mean_out(left, right):
        return "the mean of a term is taken out of its sum"
    if _factors_a_mean(left, right, tools):
        return "the mean of a product is taken as the product of the means"
    if _has_one_sided_variance(left, right, tools):
        return "a matrix leaves a variance on one side only"
    if _subtracts_variances(left, right, tools):
        return "the variance of a difference is taken as the difference of the variances"
    if _misstates_what_varies(left, right, tools):
        return "what is written inside the two variances is not equal"
    if _has_only_a_constants_variance(left, right, tools):
        return "what is written inside the variance or covariance is not random"
    if _misuses_linearity(left, right, tools):
        return "what is written inside the expectations on the two sides is not equal"
    return None


def _takes_a_mean_out(left: Term, right: Term) -> bool:
    """True if the right side has the likes of E[εᵢ]Σkᵢ, and the left has no free index."""
    products = [part.args for part in right.walk() if part.op == Op.MUL and part.free & right.free]
    return not left.free and any(
        any(map(is_full_sum, factors)) and any(each.op == Op.E and each.args[0].op == Op.SYM for each in factors)
        for factors in products
    )


def _factors_a_mean(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True if one mean becomes a product with E[a]E[b] in it, and that is not E[ab]."""
    factors = right.args if right.op == Op.MUL and sum(part.op in MOMENTS for part in left.walk()) == 1 else ()
    return any(
        one.op == other.op == Op.E
        and not tools.consequences.in_setting(
            equal(one * other, one.with_args([one.args[0] * other.args[0], *one.args[1:]])), tools.problem.setting
        )
        for one, other in pairwise(factors)
    )


def _has_one_sided_variance(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True for the likes of Var(Hy) = H Var(y), and of Var(e) = M² Var(y)."""
    matrices = list(filter(tools.levels.algebra.is_matrix, right.args)) if right.op == Op.MUL else []
    return (
        left.op == Op.VAR
        and left.names <= tools.problem.names
        and len(matrices) > 1
        and Op.VAR in (matrices[0].op, matrices[-1].op)
    )


def _subtracts_variances(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True if the right side is the left with Var(a) − Var(b) for Var(a − b) or E[(a − b)²]."""

    def subtracted(part: Term) -> Term:
        is_mean_square = part.op == Op.E and part.args[0].op == Op.POW and part.args[0].args[1].data == 2
        varying = part.args[0].args[0] if is_mean_square else part.args[0] if part.op == Op.VAR else ZERO
        summands = varying.args if varying.op == Op.ADD else ()
        if [each.op == Op.NEG for each in summands] != [False, True]:
            return part
        one, other = (node(Op.VAR, each, *part.args[1:]) for each in (summands[0], summands[1].args[0]))
        return add(one, -other)

    wrong = rewrite(left, subtracted)
    return wrong is not left and tools.comparison.value(wrong) == tools.comparison.value(right)


def _misstates_what_varies(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True for the likes of Var(β̂₁) = Var(β₀ + Σkᵢεᵢ), which keeps a constant and so seems to put in a formula."""
    if left.op != Op.VAR or right.op != Op.VAR or right.args[0].op != Op.ADD:
        return False
    setting, (one, other) = tools.problem.setting, (left.args[0], right.args[0])
    constants = [each for each in other.args if not _is_random(each, tools)]
    is_new = any(each.op != Op.NEG and each not in one.args for each in constants) and one not in other.args
    return is_new and not tools.consequences.in_setting(equal(one, other), setting)


def _is_random(term: Term, tools: ProblemTools) -> bool:
    return not term.names <= tools.problem.names or tools.problem.setting.is_random(term)


def _has_only_a_constants_variance(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True for the likes of Cov(ȳ, β̂₁) = Σkᵢ Cov(ȳ, xᵢ), in which a side is zero only by a slip of the pen."""
    for side in (left, right) if ZERO not in (left, right) else ():
        moments = [part for part in side.walk() if part.op in (Op.VAR, Op.COV)] if side.op != Op.ADD else []
        if len(moments) == 1 and not all(_is_random(each, tools) for each in parts_of_moment(moments[0])[0]):
            return True
    return False


def _misuses_linearity(left: Term, right: Term, tools: ProblemTools) -> bool:
    """True if a step only moves E about, and is false without it, as E[β̂₀] = E[ȳ] − x̄E[β₁] is.

    A step that works out some expectations is taken so only if a change of sign would make it true without them.
    """
    problem = tools.problem
    if (left.ops | right.ops) & MOMENTS != {Op.E} or Op.E not in left.ops & right.ops or left.free != right.free:
        return False
    means = [part.args[0] for side in (left, right) for part in side.walk() if part.op == Op.E]
    if not all(_is_linear(problem.unfolded(each, lambda _: True), tools) for each in means):
        return False
    one, other = (rewrite(side, lambda part: part.args[0] if part.op == Op.E else part) for side in (left, right))

    def holds(side: Term) -> bool:
        return tools.consequences.in_setting(equal(one, side), problem.setting)

    if holds(other):
        return False
    terms = right.args if right.op == Op.ADD else (right,)
    # E[x₁] may stand for each E[xᵢ].
    is_typical = any(each.op == Op.SYM and each.args and not each.free for each in means)
    if all(Op.E in each.ops for each in terms) and not is_typical:
        return True
    changed = [at for at, each in enumerate(terms) if Op.E in each.ops] if len(terms) == len(other.args) > 1 else []
    return other.op == Op.ADD and any(holds(other - 2 * other.args[at]) for at in changed)


def _is_linear(term: Term, tools: ProblemTools) -> bool:
    """True if no product or power in the term has more than one random factor."""
    products = [part.args for part in term.walk() if part.op == Op.MUL]
    products += [part.args * 2 for part in term.walk() if part.op == Op.POW]
    return all(sum(_is_random(each, tools) for each in factors) < 2 for factors in products)
