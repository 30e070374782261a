"""Rules that use a residual's orthogonality to its regressors, so that no estimate needs to be written out."""

from collections.abc import Iterator

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product, is_full_sum
from derivations.steps.algebra.residuals import Residual, linear_parts
from derivations.steps.rules.change import Change, Rule, rule
from derivations.steps.rules.replacing_rules import replacing_subterm
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, equal, mean, substitute, total


def _residual(name: str, context: RuleContext) -> Residual | None:
    """Return the residual of this name, unless it is that of the model's line, for which there are lemmas."""
    meaning = context.setting.definitions.get(name)
    if meaning is None or (meaning.origin == "the model" and not has_several_regressors(context)):
        return None
    return context.residual(name)


def has_several_regressors(context: RuleContext) -> bool:
    """True if the setting defines a least-squares estimate from a fit with three or more coefficients.

    The intercept is one of them. The model with an unspecified number k of regressors does not count.
    """
    return any(each.body.op == Op.COEF and len(each.body.args[4:]) > 2 for each in context.setting.definitions.values())


def _against_residuals(term: Term, context: RuleContext) -> Iterator[tuple[Residual, Term, set[Term]]]:
    """For Σ rᵢ aᵢ with a residual rᵢ, yield the residual, aᵢ, and the sequences of which aᵢ is a combination."""
    if not is_full_sum(term):
        return
    at, product = term.args[1], context.merged(context.product(term.args[0]))
    for base, power in product.powers:
        if base.op == Op.SYM and base.args == (at,) and power == 1 and (found := _residual(base.data, context)):
            rest = Product(product.scale, tuple(pair for pair in product.powers if pair[0] is not base))
            other = substitute(context.multiplied(rest), {at: found.head.args[0]})
            yield found, other, set(linear_parts(other, found.head.args[0], context))


@rule(Op.SUM)
def normal_equation(term: Term, context: RuleContext) -> Change | None:
    """Replace Σ rᵢ or Σ rᵢxᵢ by zero, where r is a least-squares residual and 1 or x is one of its regressors.

    None for the residual of the model's simple regression, which lemmas cover; and for a residual that the user
    defined, if this sum is what is to be shown.
    """
    for found, other, _ in _against_residuals(term, context):
        # The model's estimates are defined by these equations. Of any other residual they may be what is asked.
        defining = context.setting.definitions[found.head.data].origin == "the model"
        if (
            other in found.regressors
            and (defining or not context.is_claimed(term))
            and context.holds(equal(term, ZERO))
        ):
            return Change(ZERO, ("the normal equations for ", found.head))
    return None


@rule(Op.SUM)
def orthogonal(term: Term, context: RuleContext) -> Change | None:
    """Replace by zero the sum of a residual times a short combination of its regressors, such as Σ eᵢŷᵢ.

    None for a lone regressor, which `normal_equation` takes; for the residual of the model's simple regression, which
    lemmas cover; and if this sum is what is to be shown.
    """
    for found, other, sequences in _against_residuals(term, context):
        is_plain = context.size(other) <= 3 and other not in found.regressors and not context.is_claimed(term)
        if is_plain and sequences <= set(found.regressors) and context.holds(equal(term, ZERO)):
            return Change(ZERO, (found.head, " is orthogonal to ", other, ", a combination of its regressors"))
    return None


@rule(Op.SUM)
def own_response(term: Term, context: RuleContext) -> Change | None:
    """Write Σ rᵢ xᵢ as Σ rᵢ², where rᵢ is the residual from regressing xᵢ on other variables.

    None for any other sum, for the residual of the model's simple regression, and if this sum is what is to be shown.
    """
    for found, other, _ in _against_residuals(term, context):
        squares = term.with_args([found.head.with_args(term.args[1:2]) ** 2, *term.args[1:]])
        squares = squares if found.sign > 0 else -squares
        if other is found.response and not context.is_claimed(term) and context.holds(equal(term, squares)):
            return Change(squares, (other, " is ", found.usual, " plus a fit that is orthogonal to ", found.head))
    return None


@rule(Op.SUM)
def other_residual(term: Term, context: RuleContext) -> Change | None:
    """Write Σ rᵢ wᵢ as Σ rᵢ yᵢ, where wᵢ is the residual of the model's response yᵢ on the same regressors as rᵢ.

    None for any other sum, or if this one is what is to be shown.
    """
    for found, other, _ in _against_residuals(term, context):
        second = _residual(other.data, context) if other.op == Op.SYM and not context.is_claimed(term) else None
        # The sum keeps the residual of a regressor, whose orthogonality is the point, and loses that of the response.
        if (
            second
            and second.response.data in context.setting.equations
            and set(second.regressors) == set(found.regressors)
        ):
            body = context.multiplied(found.head, second.response)
            new = total(body, found.head.args[0], term.args[3])
            if context.holds(equal(term, new)):
                return Change(new, (other, " is ", second.response, " less a fit that is orthogonal to ", found.head))
    return None


def decompositions(line: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield rewriting rules that write a response in `line` as its fit plus its residual, or yᵢ - ȳ as (ŷᵢ - ȳ) + eᵢ.

    There are none for a line with no Σ, or for the residual of the model's simple regression, which lemmas cover.
    """
    definitions = context.setting.definitions
    for name in definitions if Op.SUM in line.ops else ():
        # The model's residual is of use even to a question that has only the estimates.
        related = context.setting.names_used_by(definitions[name].head) & context.question_names & definitions.keys()
        found = _residual(name, context) if related and len(definitions[name].head.args) == 1 else None
        if found is None or found.response.data not in line.names:
            continue
        whole = context.added([found.fit, found.usual])
        if not context.alike(context.added(context.collected(context.summands(whole))), found.response):
            yield replacing_subterm(
                found.response, whole, ("the fit plus its residual" if found.sign > 0 else "the fit less its residual",)
            )
        named = [
            part
            for part in definitions[name].body.walk()
            if part.op == Op.SYM and part.args and part.data in definitions
        ]
        if len(named) == 1 and ONE in found.regressors and context.size(definitions[name].body) == 3:
            centre = mean(found.response, found.head.args[0], context.setting.size)
            split = Term(Op.ADD, (named[0] - centre, found.usual))
            yield replacing_subterm(found.response - centre, split, ("add and subtract ", named[0]))
