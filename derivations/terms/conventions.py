"""The one table of what symbols customarily mean. It serves `check`, `prove`, `derive` and `key`."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, Fit, i, j, scatter
from derivations.terms.symbol import BAR, HAT, TILDE, Symbol, symbol
from derivations.terms.term import ONE, Term, mean, node, substitute, sym, total


@dataclass(frozen=True)
class Convention:
    """The customary meanings of a symbol, the most usual first.

    Each reading is a formula in the indices i and j; None leaves the symbol arbitrary. A symbol that is written
    squared, such as R² or s², has the root as its reading.
    """

    readings: tuple[Term | None, ...]
    # The first reading is its one usual meaning. Otherwise authors differ, and to take any reading is a guess.
    is_usual: bool = False
    # It is a standard statistic, so a formula for it is a claim. Other symbols are the author's to define.
    is_standard: bool = False
    # Symbols of one group are read alike: if SSR is the residual sum of squares, SSE is the explained one.
    group: str = ""


class _Row(NamedTuple):
    spellings: str
    readings: Callable[[Fit], tuple[Term | None, ...]]
    is_usual: bool = False
    is_standard: bool = False
    group: str = ""


def _root(square: Term) -> Term:
    return node(Op.SQRT, square)


def _labelled(stems: str, labels: str) -> str:
    """Each stem with each label as its subscript, in small letters, with a capital, and in capitals."""
    spelled = [form for label in labels.split() for form in (label, label.title(), label.upper())]
    return " ".join(f"{stem}_{{{label}}}" for stem in stems.split() for label in spelled)


def _for_each_error(template: str) -> str:
    return " ".join(template.replace("?", letter) for letter in ERROR_LETTERS)


def _error_deviations(fit: Fit) -> tuple[Term | None, ...]:
    return _root(fit.mean_square), _root(fit.residual_ss_over(fit.size)), _root(fit.residual_ss_over(fit.size - 1))


def _all_ones(fit: Fit) -> Term:
    return fit.ones * node(Op.TRANSPOSE, fit.ones)


_OF_ANY_FIT = (
    _Row("SSE SS_{E}", lambda f: (f.residual_ss, f.explained_ss), group="SSE"),
    _Row("SSR SS_{R}", lambda f: (f.explained_ss, f.residual_ss), group="SSE"),
    _Row("RSS", lambda f: (f.residual_ss, f.explained_ss), is_usual=True, group="RSS"),
    _Row("ESS", lambda f: (f.explained_ss, f.residual_ss), group="RSS"),
    _Row(
        _labelled("SS", "res resid residual residuals err error") + " SSRes SSres",
        lambda f: (f.residual_ss,),
        is_usual=True,
    ),
    _Row(
        _labelled("SS", "reg regr regression mod model exp explained") + " SSM MSS RegSS SSReg SSreg",
        lambda f: (f.explained_ss,),
        is_usual=True,
    ),
    _Row(
        _labelled("SS", "t tot total") + " SST SSTO TSS SSTot SStot",
        lambda f: (f.total_ss, f.uncentred_total_ss),
        is_usual=True,
    ),
    _Row(_labelled("MS", "e res error") + " MSE", lambda f: (f.mean_square, f.residual_ss_over(f.size))),
    _Row(_labelled("MS", "r reg") + " MSR", lambda f: (f.explained_ss / (f.columns - 1), f.mean_square)),
    _Row(r"\hat{\sigma} s S RSE " + _for_each_error(r"\hat{\sigma}_{?} s_{?} S_{?}"), _error_deviations),
    _Row(
        r"\hat{\sigma}_{ML} \hat{\sigma}_{MLE} \hat{\sigma}^{ML} \hat{\sigma}^{MLE}",
        lambda f: (_root(f.residual_ss_over(f.size)),),
        is_usual=True,
        is_standard=True,
    ),
    _Row(r"\tilde{\sigma}", lambda f: (_root(f.residual_ss_over(f.size)), _root(f.mean_square)), is_usual=True),
    _Row(
        "R",
        lambda f: (_root(f.r_squared), _root(1 - f.residual_ss_over(f.uncentred_total_ss))),
        is_usual=True,
        is_standard=True,
    ),
    _Row(
        r"\bar{R} " + _labelled("R", "a adj"),
        lambda f: (_root(1 - f.mean_square * (f.size - 1) / f.total_ss),),
        is_usual=True,
        is_standard=True,
    ),
)
_LEVERAGES = (
    _Row("h_{##}", lambda f: (f.leverage,), is_usual=True, is_standard=True),
    _Row("h_{#}", lambda f: (substitute(f.leverage, {j: i}),)),
)
_OF_SCALAR_FORM = (
    _Row("e_{#}", lambda f: (f.residual, f.y_hat - f.y, f.error), is_usual=True),
    _Row(_for_each_error(r"\hat{?}_{#}"), lambda f: (f.residual, f.y_hat - f.y), is_usual=True, is_standard=True),
    _Row(_for_each_error("?_{#}") + " r_{#}", lambda f: (None, f.error, f.residual)),
)
_OF_A_LINE = (
    _Row("k_{#}", lambda f: (f.slope_weight,)),
    _Row("a_{#} c_{#} w_{#}", lambda f: (None, f.slope_weight)),
    _Row("d_{#}", lambda f: (None, f.intercept_weight)),
)
_OF_MATRIX_FORM = (
    _Row("e", lambda f: (f.residual, f.error), is_usual=True),
    _Row(_for_each_error(r"\hat{?}"), lambda f: (f.residual,), is_usual=True, is_standard=True),
    _Row(_for_each_error("?") + " r", lambda f: (None, f.error, f.residual)),
    _Row("H H_{X} P_{X}", lambda f: (f.hat,), is_usual=True, is_standard=True),
    _Row("M_{X}", lambda f: (f.maker,), is_usual=True, is_standard=True),
    _Row("P", lambda f: (f.hat,)),
    _Row("M", lambda f: (f.maker,)),
    _Row("M_{0} M^{0}", lambda f: (node(Op.IDENTITY, f.size) - _all_ones(f) / f.size,)),
    _Row("J", lambda f: (_all_ones(f),)),
    _Row(r"\iota", lambda f: (f.ones,), is_usual=True),
)
_VARIABLE = re.compile(r"(?:\\[a-z]+\{\\?[A-Za-z]+\}|\\[A-Za-z]+|[^\s,])(?:_\{\w+\})?")
# Scripts that only say "by least squares".
_LEAST_SQUARES = frozenset({"ols", "ls", "mco", "mqo", "kq"})
# Marks that set an observation apart from the sample.
_NEW_OBSERVATION = frozenset({*"0o*hfp", "n+1", "t+1", "new", "(new)", "h(new)", "neu", "nuevo", "pred", "test", "(0)"})


@lru_cache(maxsize=8)
def _table(is_matrix: bool, is_line: bool) -> Mapping[str, _Row]:
    of_form = (*_OF_MATRIX_FORM, *_LEVERAGES) if is_matrix else _OF_SCALAR_FORM + (*_OF_A_LINE, *_LEVERAGES) * is_line
    return {spelling: row for row in reversed((*of_form, *_OF_ANY_FIT)) for spelling in row.spellings.split()}


def is_new_observation(name: Symbol) -> bool:
    """Whether it is marked as lying outside the sample: y_0, y_{n+1}, y_{new}, y*."""
    return (name.below + name.above).lower() in _NEW_OBSERVATION


def of_fit(name: Symbol, fit: Fit) -> Convention | None:
    """What a symbol means beside this regression. Its own parameters and variables have no further meaning."""
    model = fit.model
    if name in (*model.all_parameters, fit.error.data, fit.y.data, *model.regressor_names):
        return None
    if name == fit.y_hat.data:
        return Convention((fit.fitted,), is_usual=True, is_standard=True) if model.regressors else None
    if found := _estimate(name, fit) or _prediction(name, fit) or _of_numbered_regressors(name, fit):
        return found
    if row := _table(model.is_matrix, model.regressor is not None).get(name):
        return Convention(row.readings(fit), row.is_usual, row.is_standard, row.group)
    return _entry(name, fit) or _in_other_case(name, fit)


def _without_method(script: str) -> str:
    """A script less the letters that say "by least squares": 1 for `1,OLS`."""
    plain = script.strip("()").lower()
    suffix = next((each for each in sorted(_LEAST_SQUARES, key=len, reverse=True) if plain.endswith(each)), None)
    return script if suffix is None else plain.removesuffix(suffix).rstrip(", ")


def _estimate(name: Symbol, fit: Fit) -> Convention | None:
    model = fit.model
    if model.is_matrix and len(model.regressors) > 1:
        return None
    if name in model.estimates:
        return Convention((fit.estimate(model.estimates.index(name)),), is_usual=True, is_standard=True)
    plain = name.with_below(_without_method(name.below)).with_above(_without_method(name.above))
    for parameter, estimate in zip(model.parameters, model.estimates, strict=True):
        if plain in (parameter.with_accent(HAT), estimate):
            return Convention((sym(estimate),), is_usual=True, is_standard=True)
        if parameter.letter == r"\beta" and plain == parameter.with_letter("b"):
            return Convention((None, sym(estimate)), group="b")
    return None


def _prediction(name: Symbol, fit: Fit) -> Convention | None:
    """ŷ_h is the fitted value at x_h, whatever the mark."""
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


def _of_numbered_regressors(name: Symbol, fit: Fit) -> Convention | None:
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
    return Convention(((scatter if name.letter == "S" else _correlation)(of[0], of[1], fit.size),), is_usual=True)


def _entry(name: Symbol, fit: Fit) -> Convention | None:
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
    if vector in (model.response, model.error) or (whole and whole.is_usual and not vector.is_capital):
        return Convention((node(Op.ENTRY, sym(vector), i, ONE),), is_usual=True)
    return Convention((node(Op.ENTRY, sym(vector), i, ONE),), is_usual=True) if vector == fit.y_hat.data else None


def _in_other_case(name: Symbol, fit: Fit) -> Convention | None:
    """Beside X_i, x_i is the same number or its deviation from the mean."""
    twin = name.other_case
    if twin == name or twin not in (fit.y.data, fit.y_hat.data, *fit.model.regressor_names):
        return None
    if not name.slots:
        return Convention((sym(twin),)) if name.letter in ("y", "Y") else None
    raw = sym(twin, *[i] * name.slots)
    return Convention((raw,) if name.is_capital else (raw, raw - mean(raw, i, fit.size)), group="case")


def of_groups(name: Symbol, fit: Fit) -> Convention | None:
    """Where the regressor is 0 or 1: the size n_1 and the mean response ȳ_1 of each group."""
    dummy = fit.model.regressor
    if dummy is None or name.below not in ("0", "1", "T", "C") or name.above:
        return None
    inside = dummy if name.below in ("1", "T") else 1 - dummy
    count = total(inside, i, fit.size)
    if name.bare in ("n", "N"):
        return Convention((count,))
    is_mean = name.accents == (BAR,) and name.letter in ("y", "Y")
    return Convention((total(inside * fit.y, i, fit.size) / count,)) if is_mean else None


def _correlation(a: Term, b: Term, size: Term) -> Term:
    return scatter(a, b, size) / _root(scatter(a, a, size) * scatter(b, b, size))


def _letters_in(script: str) -> list[str]:
    r"""The variables in a subscript: x and \varepsilon for `x,\varepsilon`; x_{1} and \hat{y} for `x_{1}\hat{y}`."""
    return _VARIABLE.findall(script)


def variables_in(name: Symbol) -> set[Symbol]:
    """The variables that a statistic of this name could be of: x and y for S_xy, SXY or r."""
    letters = [letter for _, found in _stems_and_letters(name) for letter in found] or ["x", "y"]
    return {each for each in map(symbol, letters) if each.letter.lstrip("\\").isalpha()}


def _stems_and_letters(name: Symbol) -> Iterator[tuple[str, list[str]]]:
    """The ways to part a name into a stem and the letters of variables: S and x, y for S_xy and for SXY."""
    if name.below:
        yield name.bare, _letters_in(name.below)
    elif name.is_word and not name.accents and name.letter[-1] in "XYZxyz":
        yield from ((name.letter[:-count], list(name.letter[-count:])) for count in (2, 1))
    elif name == "SP":
        yield name, ["x", "y"]


def of_sequences(name: Symbol, sequences: Mapping[str, Symbol], size: Term) -> Convention | None:
    """S_xy, s_x, r_xy and the like. `sequences` gives the sequence that each letter stands for."""
    if name in ("r", r"\hat{\rho}") and "x" in sequences and "y" in sequences:
        return Convention((_correlation(sym(sequences["x"], i), sym(sequences["y"], i), size),))
    for stem, letters in _stems_and_letters(name) if not name.above else ():
        if not 0 < len(letters) < 3 or not all(letter in sequences for letter in letters):
            continue
        a, b = sym(sequences[letters[0]], i), sym(sequences[letters[-1]], i)
        centred = scatter(a, b, size)
        unbiased, plain = centred / (size - 1), centred / size
        match stem, len(letters):
            case "S" | "SS" | "SP" | "SC" | "SCP" | "L" | "l", 2:
                return Convention((centred, unbiased, plain, total(a * b, i, size)), is_usual=True, group="S")
            case "SS" | "SST" | "TSS", 1:
                return Convention((centred,), is_usual=True)
            case "s", 2:
                return Convention((unbiased, plain, centred), is_usual=True, group="s")
            case "s" | "SD" | "S", 1:
                return Convention((_root(unbiased), _root(plain), _root(centred)), is_usual=stem != "S", group="s")
            case r"\hat{\sigma}", count:
                return Convention((plain, unbiased) if count == 2 else (_root(plain), _root(unbiased)), group="σ̂")
            case "r" | r"\hat{\rho}", 2:
                return Convention((_correlation(a, b, size),), is_usual=True, is_standard=True)
    return None


def of_weights(name: Symbol, size: Term) -> Convention | None:
    """Beside weights w_i, x̄_w is a weighted mean."""
    if name.accents != (BAR,) or name.below != "w":
        return None
    weight, variable = sym("w_{#}", i), sym(Symbol(name.letter).member, i)
    return Convention((total(weight * variable, i, size) / total(weight, i, size),))


def of_sample(name: Symbol, sequence: Symbol, size: Term, squares: Term | None = None) -> Convention | None:
    """With no regression at hand, s² is the variance of the one sample. `squares` names its centred sum of squares."""
    squares = squares or scatter(sym(sequence, i), sym(sequence, i), size)
    unbiased, plain = _root(squares / (size - 1)), _root(squares / size)
    if name in ("s", "S", "s_{n}", "S_{n}"):
        return Convention((unbiased, plain))
    if name == r"\hat{\sigma}":
        return Convention((plain, unbiased))
    return Convention((mean(sym(sequence, i), i, size),)) if name == r"\hat{\mu}" else None


def of_variables(name: Symbol, variables: Mapping[str, Term]) -> Convention | None:
    """μ_X, σ_X, σ_XY and ρ_XY. `variables` gives the random variable that each letter stands for."""
    letters = _letters_in(name.below)
    if name.accents or name.above or not letters or not all(letter in variables for letter in letters):
        return None
    a, b = variables[letters[0]], variables[letters[-1]]
    bodies = {
        (r"\mu", 1): node(Op.E, a),
        (r"\sigma", 1): _root(node(Op.VAR, a)),
        (r"\sigma", 2): node(Op.COV, a, b),
        (r"\rho", 2): node(Op.COV, a, b) / (_root(node(Op.VAR, a)) * _root(node(Op.VAR, b))),
    }
    body = bodies.get((name.letter, len(letters)))
    return Convention((body,), is_usual=True) if body else None


def of_function(name: str, arguments: tuple[Term, ...], fit: Fit | None) -> Convention | None:
    """Bias(T), MSE(T), sd(T), se(T), and a sum of squares as a function of the coefficients."""
    word, first = name.lower().replace(".", ""), arguments[0]
    if word in ("bias", "mse") and (target := _estimand(*arguments)):
        body = node(Op.E, first) - target if word == "bias" else node(Op.E, (first - target) ** 2)
        return Convention((body,), is_usual=True, is_standard=True)
    deviation = _root(node(Op.VAR, first))
    if word in ("sd", r"\sigma") and len(arguments) == 1:
        return Convention((deviation,), is_usual=word == "sd")
    if word in ("se", "s", r"\hat{se}") and len(arguments) == 1 and first.op == Op.SYM and first.data.accent:
        if fit is None:
            return Convention((deviation,))
        estimated = _root(node(Op.VAR, first) * fit.mean_square / sym(r"\sigma") ** 2)
        return Convention((estimated, deviation), is_standard=True)
    if fit and name in ("RSS", "SSE", "SSR") and len(arguments) == len(fit.model.parameters):
        at_arguments = dict(zip(map(sym, fit.model.parameters), arguments, strict=True))
        return Convention((substitute(fit.objective, at_arguments),))
    return None


def _estimand(estimator: Term, *named: Term) -> Term | None:
    """What an estimator estimates: the second argument, or the letter under its accent."""
    if named or estimator.op != Op.SYM or estimator.data.accent not in (HAT, TILDE):
        return named[0] if named else None
    return sym(symbol(estimator.data).with_accent("").with_above(""), *estimator.args)
