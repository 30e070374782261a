"""What a symbol means beside a regression: estimates, predictions, entries of vectors, and the rows of the table."""

from derivations.terms.conventions.convention import Convention
from derivations.terms.conventions.fit_table import tabled_convention
from derivations.terms.conventions.partitions import of_partition
from derivations.terms.conventions.several_regressors import of_several_regressors
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.operators import Op
from derivations.terms.regression import i, j
from derivations.terms.sample_formulas import correlation, scatter
from derivations.terms.symbol import BAR, HAT, Symbol
from derivations.terms.term import ONE, Term, mean, node, substitute, sym, total

# Scripts that only say "by least squares".
_LEAST_SQUARES = frozenset({"ols", "ls", "mco", "mqo", "kq"})
# Marks that set an observation apart from the sample.
_NEW_OBSERVATION = frozenset({*"0o*hfp", "n+1", "t+1", "new", "(new)", "h(new)", "neu", "nuevo", "pred", "test", "(0)"})


def is_new_observation(name: Symbol) -> bool:
    """True if the name's script is a customary mark of an observation outside the sample, as in y_0, y_{new} or y*.

    n+1, t+1 and the letters h, f, p and o are such marks too. The symbol's own letter is not looked at.
    """
    return (name.below + name.above).lower() in _NEW_OBSERVATION


def of_fit(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formulas that a symbol such as β̂₁, ŷ_i, e_i or SSE customarily stands for in this regression.

    Return None if it has no customary meaning, or is one of the model's own parameters or variables.
    """
    model = fit.model
    if name in (*model.all_parameters, fit.error.data, fit.y.data, *model.regressor_names):
        return None
    if name == fit.y_hat.data:
        return Convention((fit.fitted,), is_usual=True, is_standard=True) if model.regressors else None
    return (
        _estimate(name, fit)
        or _prediction(name, fit)
        or _of_numbered_regressors(name, fit)
        or of_partition(name, fit)
        or tabled_convention(name, fit)
        or of_several_regressors(name, fit)
        or _entry(name, fit)
        or _in_other_case(name, fit)
    )


def _without_method(script: str) -> str:
    """Return a script less the letters that say "by least squares": 1 for `1,OLS`."""
    plain = script.strip("()").lower()
    suffix = next((each for each in sorted(_LEAST_SQUARES, key=len, reverse=True) if plain.endswith(each)), None)
    return script if suffix is None else plain.removesuffix(suffix).rstrip(", ")


def _estimate(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Read the name as an estimate of a coefficient, in any usual spelling: β̂₁, β̂₁ with an OLS label, or b₁."""
    model = fit.model
    if model.is_matrix and len(model.regressors) > 2:
        return None
    if name in model.estimates:
        return Convention((fit.estimate(model.estimates.index(name)),), is_usual=True, is_standard=True)
    plain = name.with_below(_without_method(name.below)).with_above(_without_method(name.above))
    for parameter, estimate in zip(model.parameters, model.estimates, strict=True):
        if plain in (parameter.with_accent(HAT), estimate):
            return Convention((sym(estimate, *[i] * estimate.slots),), is_usual=True, is_standard=True)
        if parameter.letter == r"\beta" and plain == parameter.with_letter("b"):
            return Convention((None, sym(estimate, *[i] * estimate.slots)), group="b")
    return None


def _prediction(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Read ŷ_h as the fitted value at x_h, whatever the mark h is."""
    model, x = fit.model, fit.model.regressor
    is_marked = not name.slots and bool(name.below or name.above)
    if not is_marked or (name.accents, name.letter) != ((HAT,), model.response):
        return None
    is_new = is_new_observation(name)
    if model.is_matrix and len(model.estimates) == 1 and is_new:
        row = node(Op.TRANSPOSE, sym(name.with_accent("").with_letter("x")))
        return Convention((row * sym(model.estimates[0]),), is_usual=True)
    if x is None or x.op != Op.SYM:
        return None
    point = sym(name.with_accent("").with_letter(x.data.letter))
    return Convention((substitute(fit.fitted, {x: point}),), is_usual=is_new)


def _of_numbered_regressors(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Among several regressors, S_12, S_1y, r_12 and x̄_1 go by the numbers of their coefficients."""
    model = fit.model
    if model.is_matrix or len(model.regressors) < 3 or name.above:
        return None
    pairs = zip(model.parameters, model.regressors, strict=True)
    variables = {b.below: x for b, x in pairs if x is not ONE} | dict.fromkeys("yY", fit.y)
    if not name.below[:1].isdigit() or not all(mark in variables for mark in name.below):
        return None
    of = [variables[mark] for mark in name.below]
    if len(of) == 1 and name.accents == (BAR,) and name.letter in ("x", "X"):
        return Convention((mean(of[0], i, fit.size),), is_usual=True)
    if len(of) != 2 or name.accents or name.letter not in ("S", "r"):
        return None
    return Convention(((scatter if name.letter == "S" else correlation)(of[0], of[1], fit.size),), is_usual=True)


def _entry(name: Symbol, fit: FitFormulas) -> Convention | None:
    """In matrix form, y_i is an entry of y, and x_i a row of X."""
    model, vector = fit.model, name.whole
    if not model.is_matrix or name.below != "#":
        return None
    if vector.other_case in (model.response, fit.y_hat.data):
        vector = vector.other_case
    if model.regressors in ((sym(vector),), (sym(vector.other_case),)):
        row = node(Op.TRANSPOSE, model.regressors[0]) * node(Op.COLUMN, node(Op.DELTA, j, i), j, fit.size)
        return Convention((row, node(Op.TRANSPOSE, row)), is_usual=True)
    whole = of_fit(vector, fit)
    is_usual_vector = whole is not None and whole.is_usual and not vector.is_capital
    if is_usual_vector or vector in (model.response, model.error, fit.y_hat.data, *model.parameters):
        return Convention((node(Op.ENTRY, sym(vector), i, ONE),), is_usual=True)
    return None


def _in_other_case(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Beside X_i, x_i is the same number or its deviation from the mean."""
    twin = name.other_case
    if twin == name or twin not in (fit.y.data, fit.y_hat.data, *fit.model.regressor_names):
        return None
    if not name.slots:
        return Convention((sym(twin),)) if name.letter in ("y", "Y") else None
    if name.slots > 1:
        return Convention((sym(twin, i, j),), group="case")
    raw = sym(twin, i)
    return Convention((raw,) if name.is_capital else (raw, raw - mean(raw, i, fit.size)), group="case")


# The subscripts of the two groups that a dummy defines, as in n_0 and ȳ_T.
GROUP_LABELS = ("0", "1", "T", "C")


def of_groups(name: Symbol, dummy: Term, size: Term) -> Convention | None:
    """Return the formula for a group's size, as in n_1, or mean, as in ȳ_0; None for any other name.

    `dummy` is a 0/1 variable observed `size` times. The subscript 1 or T names the group where it is 1, and 0 or C the
    other.
    """
    if name.below not in GROUP_LABELS or name.above:
        return None
    inside = dummy if name.below in ("1", "T") else 1 - dummy
    count = total(inside, i, size)
    if name.bare in ("n", "N"):
        return Convention((count,))
    member = sym(Symbol(name.letter).member, i)
    return Convention((total(inside * member, i, size) / count,)) if name.accents == (BAR,) else None
