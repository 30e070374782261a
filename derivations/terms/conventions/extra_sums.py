"""The sums of squares of a fit on some of the regressors, as in SSE(X_1) and SSR(X_2 | X_1), and F statistics."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.terms.conventions.convention import Convention
from derivations.terms.conventions.several_regressors import RESTRICTIONS, label_of_fit, number_of, without_last
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.fits import DesignFit
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import ONE, Term, num, sym

# For each name, in small letters and without braces: whether it is residual, and whether it is a mean square.
_KINDS = {
    **dict.fromkeys(["sse", "rss", "ss_e", "ss_res"], (True, False)),
    **dict.fromkeys(["ssr", "ss_r", "ss_reg", "ssreg", "ess"], (False, False)),
    **dict.fromkeys(["mse", "ms_e", "ms_res"], (True, True)),
    **dict.fromkeys(["msr", "ms_r"], (False, True)),
}
_F_STATISTICS = ("F", "F_{0}", "F^{*}", "F_{obs}", "F_{stat}")


def _kind(name: str) -> tuple[bool, bool] | None:
    """Return whether a name such as SSE or MSR is residual, and whether it is a mean square; None for others."""
    return _KINDS.get(name.lower().replace("{", "").replace("}", ""))


def is_sum_of_squares_call(term: Term) -> bool:
    """True if the term is a sum of squares or a mean square with arguments, such as SSE(X_1) or MSR(X_2 | X_1)."""
    return term.op == Op.CALL and bool(term.args) and _kind(term.data) is not None


def _regressors(listed: Sequence[Term], fit: FitFormulas) -> list[Term] | None:
    """Return the regressors that are listed by their own names or by their parameters; None if one is neither."""
    model = fit.model
    by_name = {name: x for name, x in zip(model.parameters, model.regressors, strict=True) if x is not model.run}
    by_name |= {x.data.whole: x for x in model.regressors if x.op == Op.SYM and x.data.slots == 1}
    letters = {name.letter.lower() for name in (*model.regressor_names, *model.parameters)}
    found = []
    for each in listed:
        if each.op != Op.SYM or each.free or each.data.accents or each.data.letter.lower() not in letters:
            return None
        number = number_of(each)
        regressor = by_name.get(each.data) or (number and model.regressor_numbered(number))
        if regressor is None:
            return None
        found.append(regressor)
    return [each for each in found if each is not ONE]


def _on(regressors: Sequence[Term], fit: FitFormulas) -> DesignFit:
    """Return the fit on an intercept and these regressors, in the model's order where it lists them."""
    ordered = [each for each in fit.model.regressors if each in regressors]
    return replace(fit.design_fit, regressors=(ONE, *dict.fromkeys([*ordered, *regressors])))


def sum_of_squares_called(call: Term, fit: FitFormulas) -> Term | None:
    """Return the formula for a call such as SSE(X_1, X_2), SSR(X_2 | X_1), MSR(X_2 | X_1) or SS_R(β_2 | β_0, β_1).

    SSE(…) and SSR(…) are the residual and the explained sum of squares of the fit on an intercept and those regressors.
    With a bar, it is the extra sum of squares that the regressors before the bar explain. MSE and MSR divide by the
    degrees of freedom. SSE(R) and SSE(F) give the symbols for the restricted and the full fit.

    Return None if the call is of no such form, or if `fit` is not a multiple regression with an intercept.
    """
    kind, last = _kind(call.data), call.args[-1]
    if kind is None or not (fit.model.has_several_regressors and fit.model.has_intercept):
        return None
    is_residual, is_mean_square = kind
    if len(call.args) == 1 and last.op == Op.SYM and label_of_fit(labelled := symbol(call.data).with_below(last.data)):
        return sym(labelled) if kind == (True, False) else None
    has_bar = last.op == Op.CALL and last.data == "|"
    added = _regressors(call.args[:-1] if has_bar else call.args, fit)
    given = _regressors(last.args if has_bar else (), fit)
    # Without a bar, SS_R(β_0, β_1) is often the sum that is not corrected for the mean.
    is_by_parameters = not has_bar and call.args[0].op == Op.SYM and call.args[0].data.is_greek
    if not added or given is None or (has_bar and is_residual) or is_by_parameters or set(added) & set(given):
        return None
    larger = _on([*given, *added], fit)
    if is_residual:
        return larger.residual_ss / (fit.size - larger.columns) if is_mean_square else larger.residual_ss
    extra = larger.explained_ss - _on(given, fit).explained_ss if given else larger.explained_ss
    return extra / num(len(added)) if is_mean_square else extra


def of_f_statistic(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formulas that a name such as F or F_0 may stand for in a multiple regression with an intercept.

    The first is the F statistic for all the slopes. If the regressors are x_i1, …, x_ik, a second is that for the last
    q of them. Any other name or model gives None.
    """
    model = fit.model
    if name not in _F_STATISTICS or not (model.has_intercept and model.has_several_regressors):
        return None
    readings = [fit.explained_ss / (fit.columns - 1) / fit.mean_square]
    if restricted := without_last(fit.design_fit, RESTRICTIONS):
        readings.append((restricted.residual_ss - fit.residual_ss) / RESTRICTIONS / fit.mean_square)
    return Convention(tuple(readings))
