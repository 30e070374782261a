"""Rules for limits in probability: write the statistic in sample means, and replace each by the moment it tends to."""

from collections.abc import Callable
from fractions import Fraction

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_deviation, is_full_sum
from derivations.steps.derivation import Reason, Step, chain_of
from derivations.steps.rules.change import Change, combine_reasons, rule, side_calculation
from derivations.steps.rules.moments import covariance
from derivations.steps.rules.substitutions import unfolded
from derivations.terms.operators import Op
from derivations.terms.sampling import POINTWISE
from derivations.terms.setting import Setting
from derivations.terms.term import ONE, ZERO, Term, equal, mean, node, rewrite, sym, total

_LARGE_NUMBERS: Reason = ("the law of large numbers",)
_CONTINUITY: Reason = ("a limit passes through a continuous function",)


def of_the_population(term: Term, setting: Setting) -> Term:
    """Return the term with each observation, such as xᵢ, replaced by the random variable x that it is drawn from.

    If the setting's assumptions are stated for indexed observations, as E[xᵢ] = μ is, there is no such x. Then the
    first observation, x₁, is put in instead.
    """
    is_sampled = any(subject.args for fact in setting.assumptions for subject in fact.subjects)

    def variable(part: Term) -> Term:
        if part.op != Op.SYM or len(part.args) != 1:
            return part
        return part.with_args([ONE]) if is_sampled else sym(part.data.whole)

    return rewrite(term, variable)


def _summed(term: Term, context: RuleContext) -> Term | None:
    """Return the sum over the sample that the term is, or names; None if it is no such thing."""
    meaning = context.setting.definitions.get(term.data) if term.op == Op.SYM and not term.args else None
    body = meaning.body if meaning else term.args[0] if term.op == Op.NAMED else term
    return body if is_full_sum(body) and body.args[3] is context.setting.size else None


def _moment_of(body: Term, context: RuleContext) -> Term | None:
    """Return the moment to which the sample mean of the body tends; None if the body holds other statistics."""
    setting = context.setting
    if any(name in setting.definitions for name in body.names):
        return None
    if body.ops <= POINTWISE:
        return node(Op.E, of_the_population(body, setting))
    whole = context.merged(context.product(body))
    factors = [base for base, power in whole.powers for _ in range(power)]
    plain = [each.args[0] if is_deviation(each) else each for each in factors]
    if whole.scale != 1 or len(plain) != 2 or len(whole.powers) > 2 or not all(each.ops <= POINTWISE for each in plain):
        return None
    return covariance(of_the_population(plain[0], setting), of_the_population(plain[1], setting), (), context)


def _has_a_moment(term: Term, context: RuleContext) -> bool:
    """True for a sample mean, or a sum over the sample, to which the law of large numbers applies as it stands."""
    whole = term if term.op == Op.MEAN else _summed(term, context)
    return whole is not None and _moment_of(whole.args[0], context) is not None


def _in_plainer_statistics(part: Term, context: RuleContext) -> Change | None:
    """Return a statistic written by a lemma or by its definition, whichever leads to sums that have a moment."""

    def is_hard(value: Term) -> bool:
        return any(each.op == Op.SUM and not _has_a_moment(each, context) for each in context.subterms(value))

    options = [Change(*each) for each in context.known_values(part)] if part.op == Op.SYM else []
    options = [
        each
        for each in options
        if each.term.names.isdisjoint(context.setting.definitions) or _is_basic(each.term, context)
    ]
    options += filter(None, [unfolded(part, context)]) if part.data not in context.setting.equations else []
    easy = [each for each in options if not is_hard(each.term)]
    if not easy and (closed := closed_form(part, context)) and closed is not part and not is_hard(closed):
        return Change(closed, ("write it in means and centred sums",))
    return next(iter(easy), None)


def _is_basic(term: Term, context: RuleContext) -> bool:
    """True if every defined number in the term is a sum that has a moment, or a least-squares estimate."""
    definitions = context.setting.definitions
    meanings = [definitions[name] for name in term.names & definitions.keys()]
    return all(each.body.op == Op.COEF or _has_a_moment(each.head, context) for each in meanings)


@rule(Op.PLIM)
def write_out(term: Term, context: RuleContext) -> Change | None:
    """Inside a plim, replace each estimate or other statistic by its formula in simpler ones; None if there is none."""
    reasons: list[Reason] = []

    def plainer(part: Term) -> Term | None:
        is_known = part is not term.args[0] and context.known_values(node(Op.PLIM, part))
        if is_known or _has_a_moment(part, context) or part.op == Op.PLIM:
            return part
        is_statistic = part.op in (Op.SUM, Op.NAMED, Op.MEAN) or part.data in context.setting.definitions
        if is_statistic and not part.free and (change := _in_plainer_statistics(part, context)):
            reasons.append(change.reason)
            return change.term
        return None

    body = context.replaced(term.args[0], plainer)
    return Change(term.with_args([body]), combine_reasons(reasons)) if reasons else None


def _leading(term: Term, context: RuleContext) -> tuple[Fraction, Term]:
    """Return the power of n as which the term grows, and the limit of the term over that power, by its parts."""
    size = context.setting.size
    if term is size:
        return Fraction(1), ONE
    if _has_a_moment(term, context):
        return (Fraction(0), node(Op.PLIM, term)) if term.op == Op.MEAN else (Fraction(1), node(Op.PLIM, term / size))
    if term.op == Op.SYM and not term.args and context.known_values(limit := node(Op.PLIM, term)):
        return Fraction(0), limit
    if term.op in (Op.SYM, Op.NUM):
        return Fraction(0), term
    orders, limits = zip(*[_leading(arg, context) for arg in term.args], strict=True) if term.args else ((), ())
    match term.op:
        case Op.ADD:
            return max(orders), context.added(each for at, each in enumerate(limits) if orders[at] == max(orders))
        case Op.MUL | Op.NEG:
            order = sum(orders, Fraction(0))
        case Op.DIV:
            order = orders[0] - orders[1]
        case Op.POW:
            order = orders[0] * (context.product(term.args[1]).scale if not term.args[1].names else 0)
        case Op.SQRT:
            order = orders[0] / 2
        case _:
            order = Fraction(0)
    return order, context.rebuilt(term, limits) if term.op in POINTWISE else term


def _has_other_statistics(term: Term, context: RuleContext) -> bool:
    """True if the term depends on the sample otherwise than through means and sums that have a moment."""
    if _has_a_moment(term, context) or context.known_values(node(Op.PLIM, term)):
        return False
    if term.op == Op.SYM:
        return bool(term.args) or (term.data in context.setting.definitions and bool(context.random_parts(term)))
    return term.op not in POINTWISE or any(_has_other_statistics(arg, context) for arg in term.args)


@rule(Op.PLIM)
def continuity(term: Term, context: RuleContext) -> Change | None:
    """Write the plim of a function of sample means as that function of their plims: plim(ȳ/x̄) as plim ȳ / plim x̄.

    Sums are first divided by n, and what vanishes as n grows is dropped. None if the argument grows with n or holds
    other statistics, or if the kernel does not prove the step.
    """
    order, limit = _leading(term.args[0], context)
    new = ZERO if order < 0 else limit
    if (
        order > 0
        or _has_other_statistics(term.args[0], context)
        or context.alike(new, term)
        or not context.holds(equal(term, new))
    ):
        return None
    if order < 0:
        return Change(new, ("it is of a lower order than 1 in ", context.setting.size))
    if Op.PLIM not in new.ops:
        return Change(new, ("the limit of what is not random",))
    factor = context.multiplied(context.merged(context.product(term.args[0] / new.args[0]), cancel=True))
    if new.op == Op.PLIM and factor.names == context.setting.size.names:
        return Change(new, ("the factor ", factor, " tends to 1"))
    scaled = any(_summed(part, context) for part in context.subterms(term))
    opening: Reason = ("divide each sum by ", context.setting.size, "; ") if scaled else ()
    return Change(new, (*opening, *_CONTINUITY))


def _is_the_question(whole: Term, context: RuleContext) -> bool:
    """True if the claim has no data but through this one sum, so that its limit is the very thing to be shown."""
    definitions, limits = context.setting.definitions, [side for side in context.claimed if side.op == Op.PLIM]
    bodies = [definitions[name].body for name in context.setting.names_used_by(*limits) & definitions.keys()]
    sums = {
        context.canonical(part) for term in (*limits, *bodies) for part in term.walk() if part.op in (Op.SUM, Op.COEF)
    }
    return sums == {context.canonical(whole)}


@rule(Op.PLIM)
def large_numbers(term: Term, context: RuleContext) -> Change | None:
    """Apply the law of large numbers: replace plim x̄ by E[x], or plim Sxy/n by Cov(x, y), and a variance likewise.

    None unless the argument is a sample mean or a sum over the sample divided by n, and the step is proved.
    """
    body = term.args[0]
    if body.op != Op.MEAN:
        whole = context.merged(context.product(body * context.setting.size))
        body = (
            (_summed(whole.powers[0][0], context) or ONE)
            if whole.scale == 1 and [p for _, p in whole.powers] == [1]
            else ONE
        )
    moment = _moment_of(body.args[0], context) if body is not ONE else None
    if not moment or not context.holds(equal(term, moment)):
        return None
    if moment.op != Op.E and _is_the_question(body, context):
        return side_calculation(_by_raw_moments(term, body, moment, context), context)
    return Change(moment, _LARGE_NUMBERS)


def _by_raw_moments(limit: Term, whole: Term, moment: Term, context: RuleContext) -> list[Step]:
    """Return the steps from the limit of a sample variance or covariance to the population's moment."""
    body, bound = whole.args[:2]
    size, factors = context.setting.size, context.merged(context.product(body)).bases
    a, b = (each.args[0] if is_deviation(each) else each for each in (factors[0], factors[-1]))

    def less_the_means(product: Term, of_one: Callable[[Term], Term]) -> Term:
        return product - context.multiplied(of_one(a), of_one(b))

    def expectation(member: Term) -> Term:
        return node(Op.E, of_the_population(member, context.setting))

    average = 1 / size * total(context.multiplied(a, b), bound, size)
    return chain_of(
        limit,
        (
            node(Op.PLIM, less_the_means(average, lambda member: mean(member, bound, size))),
            ("multiply out, and sum term by term",),
        ),
        (less_the_means(node(Op.PLIM, average), lambda member: node(Op.PLIM, mean(member, bound, size))), _CONTINUITY),
        (less_the_means(expectation(context.multiplied(a, b)), expectation), _LARGE_NUMBERS),
        (moment, (f"definition of {'variance' if moment.op == Op.VAR else 'covariance'}",)),
    )
