"""Leaving out some of k regressors cannot lower the residual sum of squares, nor raise R²."""

from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import Step, chain_of
from derivations.steps.strategies.any_regressors import model_residual
from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.term import ONE, ZERO, Term, equal, index, substitute, total

_ROW = index("i")


def _response_and_fit(meaning: Definition) -> tuple[Term, Term] | None:
    """Return yᵢ and its fitted value, if this defines the residual sum of squares of a restricted fit."""
    match meaning.body:
        case Term(Op.SUM, (Term(Op.POW, (Term(Op.ADD, (response, Term(Op.NEG, (fit,)))), _)), at, *_)):
            if Op.LEVERAGE in fit.ops and response.op == Op.SYM:
                return substitute(response, {at: _ROW}), substitute(fit, {at: _ROW})
    return None


def _add_the_split(builder: DerivationBuilder, restricted: Term, full: Term, response: Term, fit: Term) -> None:
    """Add the steps that show `restricted` ≥ `full`, where `fit` is the restricted fit's value for `response`."""
    size, meaning = builder.setting.size, model_residual(builder)
    residual, parts = meaning.head.with_args([_ROW]), builder.context.summands(meaning.at([_ROW]))
    fitted = next(part.bases[0] for part in parts if part.bases[0] is not response)
    # A course's residual may be fitted less observed.
    sign = next(part.scale for part in parts if part.bases[0] is response)
    short = builder.define([r"\tilde{y}_{#}"], fit, _ROW)
    gap = fitted - short

    def squares(term: Term) -> Term:
        return total(term**2, _ROW, size)

    cross = builder.context.multiplied(2 * sign * total(residual * gap, _ROW, size))
    steps = chain_of(
        restricted,
        (squares(response - short), ("definition of ", restricted)),
        (squares(Term(Op.ADD, (gap, residual if sign > 0 else -residual))), ("add and subtract ", fitted)),
        (squares(gap) + cross + squares(residual), ("expand the square, and sum term by term",)),
        (squares(gap) + squares(residual), (residual, " is orthogonal to ", gap, ", a combination of its regressors")),
        (squares(gap) + full, ("definition of ", full)),
    )
    last = Step(steps[-1].right, full, ("a sum of squares is not negative",), Op.GE)
    builder.add_passage(("Let ", short, " be the fitted value of the restricted fit."), [*steps, last])


def compare_with_restricted_fit(builder: DerivationBuilder, large: Term, small: Term) -> bool:
    """Add the steps that show `large` ≥ `small` and return True, if that is SSEᵣ ≥ SSE or R² ≥ Rᵣ²; else return False.

    SSEᵣ and Rᵣ² are those of a fit on some of the k regressors. The steps split each of its residuals into the full
    fit's residual and the gap between the two fits, which are orthogonal.
    """
    context, definitions = builder.context, builder.setting.definitions
    used = [definitions[name] for name in sorted(builder.setting.names_used_by(large, small) & definitions.keys())]
    fits = [(each.head, found) for each in used if (found := _response_and_fit(each))]
    if len(fits) != 1:
        return False
    ((restricted, (response, fit)),) = fits
    residual = model_residual(builder).head.with_args([_ROW])
    full = context.named_sums.get(context.canonical(total(residual**2, _ROW, builder.setting.size)))
    if full is None:
        return False
    divisors = [ONE, *[each.head for each in used if each.body.op == Op.SUM and not each.head.args]]
    forms = (context.multiplied((restricted - full) / each) for each in divisors)
    difference = large if small is ZERO else Term(Op.ADD, (large, -small))
    form = next((each for each in forms if context.holds(equal(difference, each))), None)
    if form is None:
        return False
    _add_the_split(builder, restricted, full, response, fit)
    if (large, small) != (restricted, full):
        last = Step(form, ZERO, (restricted, " is at least ", full, ", as shown above"), Op.GE)
        steps = [] if context.alike(difference, form) else builder.find_steps(difference, form)
        builder.add_passage(("Therefore",), [*steps, last])
    return True
