"""What a symbol means beside several regressors: auxiliary, short and restricted regressions, such as R_j or SSR_r."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from derivations.terms.conventions.convention import Convention
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.fits import DesignFit, i, j, run_member, run_of
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ONE, ZERO, Term, add, mean, node, num, square_root, substitute, sym

# The customary letter for the number of regressors that a restricted model drops.
RESTRICTIONS = sym("q")
# A setting's `ranges` that make it a whole number, at least 1. No user can write this index.
RESTRICTIONS_ARE_COUNTED: Mapping[str, Term] = {"#restriction": RESTRICTIONS}
OBSERVATION_INDICES = ("i", "t")
_RESTRICTED = frozenset(["r", "res", "rest", "restr", "restricted", "red", "reduced", "c", "short"])
_UNRESTRICTED = frozenset(["u", "ur", "nr", "nc", "unr", "unrestricted", "f", "full", "long"])
_RESIDUAL_SUMS = frozenset(["SSR", "RSS", "SSE", "SCR", "SRC", "SQR"])
# These have one usual meaning with a regressor's number. The others of `_OF_A_REGRESSOR` are only customary.
_USUAL = frozenset([r"\bar{x}", r"\bar{X}", "SST", "TSS", "VIF", r"\hat{r}"])

# What a stem means with a regressor's number, from the fit of that regressor on all the others.
_OF_A_REGRESSOR: Mapping[str, Callable[[DesignFit], Term]] = {
    **dict.fromkeys([r"\bar{x}", r"\bar{X}"], lambda fit: mean(fit.response, i, fit.size)),
    **dict.fromkeys(["SST", "TSS"], lambda fit: fit.total_ss),
    **dict.fromkeys(["SSR", "RSS"], lambda fit: fit.residual_ss),
    "R": lambda fit: square_root(fit.r_squared),
    "VIF": lambda fit: 1 / (1 - fit.r_squared),
}
_RESIDUALS_OF_A_REGRESSOR = (r"\hat{r}", r"\tilde{x}", r"\tilde{X}")


def number_of(variable: Term) -> Term | None:
    """Return the regressor's number in a symbol: 2 for x_2 or x_{i2}, j for β_j, k for x_{ik}; or None."""
    label = variable.data.whole.below
    if label:
        return num(int(label)) if label.isdigit() else sym(label) if len(label) == 1 else None
    return next((arg for arg in variable.args if arg.op != Op.INDEX or arg.data not in OBSERVATION_INDICES), None)


def _literal_number(model: Regression, label: str) -> Term | None:
    """Return the number of a regressor that a label such as 2 or k spells, or None."""
    if label.isdigit():
        return num(int(label))
    return sym(label) if model.run and len(label) == 1 and label in model.run.args[3].names else None


def member_of_run(written: Term, model: Regression) -> Term | None:
    """Rewrite a numbered symbol such as β_2, β̂_k or x_i2 as the indexed β_j, β̂_j or x_ij with that number for j.

    Return None for any other symbol, or if the model's regressors are not written x_i1, …, x_ik.
    """
    name, run = written.data, model.run
    number = _literal_number(model, name.below.replace("#", "", 1)) if run else None
    if run is None or number is None:
        return None
    member, column = run.args[:2]
    if written.args:
        is_regressor = name.with_below("##") == member.data
        return (
            member.with_args(number if arg is column else written.args[0] for arg in member.args)
            if is_regressor
            else None
        )
    sequence = name.with_below("#")
    families = {*model.parameters, *model.estimates, *[each.with_accent(HAT) for each in model.parameters]}
    return sym(sequence, number) if sequence in families and model.regressor_numbered(number) else None


def _for_number(fit: FitFormulas, number: Term, quantity: Callable[[Term], Term | None]) -> Term | None:
    """Return a quantity of the regressor with this number. Among listed regressors, the index j selects by deltas."""
    if number is not j or fit.model.run:
        regressor = fit.model.regressor_numbered(number)
        return regressor and quantity(regressor)
    numbers = fit.model.regressor_numbers
    values = [_for_number(fit, each, quantity) for each in numbers]
    if not values or not all(values):
        return None
    return add(*[node(Op.DELTA, j, each) * value for each, value in zip(numbers, values, strict=True) if value])


def _by_subscript(name: Symbol, fit: FitFormulas, quantity: Callable[[Term], Term | None]) -> Term | None:
    """Return the quantity of the regressor that the name's subscript numbers. An index there is called i."""
    number = j if name.below == "#" else _literal_number(fit.model, name.below)
    body = number and _for_number(fit, number, quantity)
    return body and substitute(body, {j: i})


def _auxiliary(fit: FitFormulas, regressor: Term, quantity: Callable[[DesignFit], Term]) -> Term | None:
    """Return a quantity of the fit of one regressor on the others."""
    others = fit.design_fit.without(regressor)
    return quantity(others.of(regressor)) if others else None


def _auxiliary_residual(name: Symbol, fit: FitFormulas) -> Term | None:
    """Return the residual of the regressor that a name such as r̂_i1, r̂_1i or r̂_ij numbers, on all the others."""
    number = j if name.below == "##" else _literal_number(fit.model, name.below.replace("#", "", 1))
    body = number and _for_number(fit, number, lambda x: _auxiliary(fit, x, lambda other: other.residual))
    return substitute(body, {i: j, j: i}) if body and name.below == "##" and fit.model.puts_number_first else body


def of_numbered_regressor(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formula for a statistic of regressor j: x̄_j, SST_j, SSR_j, R_j, VIF_j or r̂_ij; otherwise None.

    j is an index or a number. The last four come from the regression of that regressor on all the others.
    """
    stem = name.bare
    if stem in _OF_A_REGRESSOR:
        body = _by_subscript(name, fit, lambda x: _auxiliary(fit, x, _OF_A_REGRESSOR[stem]))
    elif stem in _RESIDUALS_OF_A_REGRESSOR and name.slots and name.below != "#":
        body = _auxiliary_residual(name, fit)
    else:
        return None
    if body is None:
        return None
    # R_1 and SSR_1 may as well belong to a first model, and x̃_ij be a deviation from the mean.
    return Convention((body,), is_usual=True) if stem in _USUAL or name == "R_{#}" else Convention((None, body))


def of_coefficient_by_index(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the meaning of β_j or β̂_j, where j is an index, in a model whose regressors are listed one by one.

    It is a sum with Kronecker deltas that selects coefficient number j, such as δ(j, 1) β_1 + δ(j, 2) β_2. Return None
    for any other name, or if the model's regressors are written x_i1, …, x_ik.
    """
    model = fit.model
    for names in (model.parameters, model.estimates) if name.below == "#" and not model.run else ():
        by_regressor = {x: sym(each) for x, each in zip(model.regressors, names, strict=True) if each.bare == name.bare}
        if body := _by_subscript(name, fit, by_regressor.get):
            return Convention((body,), is_usual=True)
    return None


def of_short_regression(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formula for β̃_j or δ̃_j; None for any other name, or unless the model has several regressors.

    β̃_j is a coefficient in the fit of y on all the regressors but the last. δ̃_j is one in the fit of the last
    regressor on the others. A model in matrix form gives None.
    """
    model = fit.model
    if name.bare not in (r"\tilde{\beta}", r"\tilde{\delta}") or not model.has_several_regressors:
        return None
    last = run_member(model.run, model.run.args[3]) if model.run else model.regressors[-1]
    if (short := fit.design_fit.without(last)) is None:
        return None
    short = short if name.letter == r"\beta" else short.of(last)
    is_intercept = model.has_intercept and name.below == model.parameters[model.regressors.index(ONE)].below
    if is_intercept:
        body = short.coefficient(ONE)
    else:
        body = _by_subscript(name, fit, lambda x: short.coefficient(x) or (ZERO if name.slots else None))
    return Convention((body,)) if body else None


def label_of_fit(name: Symbol) -> str:
    """Return "restricted" or "unrestricted" if the name's label says so, as in SSR_r and R_ur; otherwise ""."""
    label = (name.below + name.above).strip("()").lower()
    if name.letter == "R" and label in ("c", "f"):
        return ""  # These are more often a centred R², and a riskless return.
    return "restricted" if label in _RESTRICTED else "unrestricted" if label in _UNRESTRICTED else ""


def statistic_of(name: Symbol, fit: DesignFit) -> Term | None:
    """Return the formula, in `fit`, of the statistic that the name's letter stands for; None for any other name.

    SSR, RSS, SSE and the like give the residual sum of squares. R gives the square root of R², and df the residual
    degrees of freedom. A label such as the r of SSR_r is ignored. A name with an accent or an index gives None.
    """
    if name.accents or name.slots:
        return None
    if name.letter in _RESIDUAL_SUMS:
        return fit.residual_ss
    if name.letter == "R":
        return square_root(fit.r_squared)
    return fit.size - fit.columns if name.letter == "df" else None


def without_last(fit: DesignFit, count: Term) -> DesignFit | None:
    """Return the fit on x_i1, …, x_ik with the last `count` regressors dropped; None if its regressors are listed."""
    if (run := fit.run) is None:
        return None
    if count is ONE:
        return fit.without(run_member(run, run.args[3]))
    shorter = run_of(run_member(run, j), run.args[2], run.args[3] - count)
    return replace(fit, regressors=tuple(shorter if each is run else each for each in fit.regressors))


def of_nested_fits(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formula for a statistic of the unrestricted or the restricted fit, such as SSR_ur, SSR_r or R_r.

    The restricted fit drops the last q regressors of x_i1, …, x_ik, so its statistics give None if the regressors are
    listed one by one. Any other name gives None.
    """
    label = label_of_fit(name)
    which = (
        {"unrestricted": fit.design_fit, "restricted": without_last(fit.design_fit, RESTRICTIONS)}.get(label)
        if label
        else None
    )
    body = statistic_of(name, which) if which else None
    return Convention((body,), is_usual=label == "unrestricted") if body else None


def of_several_regressors(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formula for a symbol that is special to multiple regression, such as β̂_2, SSR_r, R_j or VIF_j.

    Return None for any other name, or unless the model has several regressors and is written without matrices.
    """
    if not fit.model.has_several_regressors or not (name.below or name.above):
        return None
    member = None if name.slots else member_of_run(sym(name), fit.model)
    if member and member.data not in fit.model.parameters:
        return Convention((member,), is_usual=True, is_standard=True)
    return of_nested_fits(name, fit) or of_numbered_regressor(name, fit)
