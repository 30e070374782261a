"""Rules for a fit on any number of regressors, whose estimates are known by their normal equations alone."""

from collections.abc import Iterator

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.naming import OPAQUE
from derivations.steps.algebra.products import Product, is_full_sum, summed_over_other_letters
from derivations.steps.derivation import Step, chain_of
from derivations.steps.rules import sums
from derivations.steps.rules.change import Change, Rule, rule, side_calculation
from derivations.steps.rules.replacing_rules import replacing_subterm
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ONE, ZERO, Term, equal, mean, substitute


def _is_residual(term: Term, context: RuleContext) -> bool:
    """True for eᵢ, or for the residual of one regressor on the others, in a fit on any number of regressors."""
    definitions = context.setting.definitions
    meaning = definitions.get(term.data) if term.op == Op.SYM else None
    if meaning is None or meaning.body.op != Op.ADD or len(meaning.body.args) != 2 or meaning.body.args[1].op != Op.NEG:
        return False
    used = context.setting.names_used_by(term) & definitions.keys()
    return any(not OPAQUE.isdisjoint(definitions[name].body.ops) for name in used)


def _residual_and_rest(term: Term, context: RuleContext) -> Iterator[tuple[Term, Term]]:
    whole = context.merged(context.product(term.args[0]))
    for base, power in whole.powers if is_full_sum(term) and context.setting.ranges else ():
        if power == 1 and base.args[:1] == term.args[1:2] and _is_residual(base, context):
            yield base, context.multiplied(context.merged(whole.times(Product(powers=((base, -1),))), cancel=True))


@rule(Op.SUM)
def orthogonal(term: Term, context: RuleContext) -> Change | None:
    """Evaluate Σ rᵢwᵢ, for a residual r of a fit on any number of regressors, by the normal equations.

    It is 0 if w is 1, a regressor or a short combination of regressors, and Σ rᵢ² if w is the response of r's fit. None
    for any other sum, and for a combination where the sum is itself what is to be shown.
    """
    for residual, other in _residual_and_rest(term, context):
        is_regressor = other is ONE or (other.op == Op.SYM and not context.setting.meaning(other.data))
        is_constant = other is not ONE and term.args[1] not in other.free
        if (
            context.size(other) > 3
            or other.ops & MOMENTS
            or is_constant
            or (context.is_claimed(term) and not is_regressor)
        ):
            continue
        if context.holds(equal(term, ZERO)):
            if is_regressor:
                return Change(ZERO, ("the normal equations for ", residual))
            return Change(ZERO, (residual, " is orthogonal to ", other, ", a combination of its regressors"))
        squares = term.with_args([residual**2, *term.args[1:]])
        if is_regressor and residual.args == other.args and context.holds(equal(term, squares)):
            if context.is_claimed(term):
                return side_calculation(_by_its_fit(term, residual, other), context)
            return Change(squares, (other, " is ", residual, " plus a fit that is orthogonal to ", residual))
    return None


def _by_its_fit(term: Term, residual: Term, regressor: Term) -> list[Step]:
    """Return the steps from Σ r x to Σ r², where r is the residual of x."""
    fit = regressor - residual

    def summed(body: Term) -> Term:
        return term.with_args([body, *term.args[1:]])

    return chain_of(
        term,
        (summed(residual * Term(Op.ADD, (fit, residual))), ("add and subtract ", residual)),
        (summed(residual * fit) + summed(residual**2), ("sum term by term",)),
        (
            summed(residual**2),
            (fit, " is the fit on the other regressors, to each of which ", residual, " is orthogonal"),
        ),
    )


@rule(Op.SUM)
def own_regressor(term: Term, context: RuleContext) -> Change | None:
    """Replace Σₗ bₗ Σᵢ rᵢⱼ xᵢₗ by its one term l = j, where rᵢⱼ is the residual of regressor j on the others.

    The other terms are zero, since that residual is orthogonal to the other regressors. None for any other sum, or if
    the step is not proved.
    """
    body, bound = term.args[:2]
    inner = [base for base in context.product(body).bases if base.op == Op.SUM] if context.setting.ranges else []
    for residual, other in _residual_and_rest(inner[0], context) if len(inner) == 1 else ():
        if len(residual.args) == 2 and other.op == Op.SYM and other.args[1:] == (bound,):
            own = {bound: residual.args[1]}
            if context.holds(equal(term, new := substitute(body, own))):
                return Change(new, (residual, " is orthogonal to every regressor but ", substitute(other, own)))
    return None


@rule(Op.SUM)
def exchange(term: Term, context: RuleContext) -> Change | None:
    """Write Σᵢ rᵢ Σⱼ bⱼ xᵢⱼ as Σⱼ bⱼ Σᵢ rᵢ xᵢⱼ, for a residual r of a fit on any number of regressors. Else None."""
    for residual, other in _residual_and_rest(term, context):
        other = summed_over_other_letters(other, residual.free)
        if is_full_sum(other) and term.args[1] not in other.args[3].free:
            inner = term.with_args([context.multiplied(residual, other.args[0]), *term.args[1:]])
            taken_out = sums.constants_out.apply(inner, context)
            body = taken_out.term if taken_out else inner
            return Change(other.with_args([body, *other.args[1:]]), ("exchange the order of the sums",))
    return None


def decompositions(line: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield rewriting rules that write the response yᵢ in the formula `line` as its fitted value plus its residual.

    One gives β̂₀ + Σⱼ β̂ⱼxᵢⱼ + eᵢ. One gives ŷᵢ + eᵢ, unless the line has yᵢ - ȳ. One splits yᵢ - ȳ into (ŷᵢ - ȳ) + eᵢ.
    Nothing is yielded unless the model has an unspecified number k of regressors, and the line has the response.
    """
    for meaning in context.setting.definitions.values():
        match meaning.body:
            case Term(Op.ADD, (Term(Op.SYM) as response, Term(Op.NEG, (Term(Op.SYM) as fitted,)))):
                left_over, words = meaning.head, "the fit plus its residual"
                if fitted.data not in context.setting.definitions:  # The course's residual is fitted less observed.
                    response, fitted, left_over, words = fitted, response, -left_over, "the fit less its residual"
                if response.data in line.names and _is_residual(meaning.head, context):
                    fit = context.setting.definitions[fitted.data].at(fitted.args)
                    fit = summed_over_other_letters(fit, line.free)
                    yield replacing_subterm(response, context.added([fit, left_over]), (words,))
                    centre = mean(response, meaning.head.args[0], context.setting.size)
                    if response - centre not in line.walk():
                        yield replacing_subterm(response, fitted + left_over, (words,))
                    split = Term(Op.ADD, (fitted - centre, left_over))
                    yield replacing_subterm(response - centre, split, ("add and subtract ", fitted))
