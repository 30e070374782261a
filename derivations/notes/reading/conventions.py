"""What symbols customarily mean: tables from names to their readings, the most usual first."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from derivations.notes.reading.regressions import ERROR_LETTERS, Model
from derivations.notes.reading.symbols import hatted, is_new_observation, member, other_case, parts, whole
from derivations.terms.models import i, j
from derivations.terms.term import ONE, Term, mean, node, num, substitute, sym, total


@dataclass(frozen=True)
class Convention:
    """`readings` are bodies in the indices i and j; None leaves the symbol arbitrary.

    Symbols with one `key` are read alike: if SSR is the residual sum of squares, SSE is the explained one.
    A formula for a `firm` symbol is a claim. Other letters are the author's to define.
    """

    key: str
    readings: tuple[Term | None, ...]
    firm: bool = False


@dataclass(frozen=True)
class Fit:
    """The quantities of a least-squares fit, in a model's letters."""

    model: Model
    size: Term
    columns: Term

    def total(self, body: Term) -> Term:
        return total(body, i, self.size)

    def centred(self, body: Term) -> Term:
        return body - mean(body, i, self.size)

    def product(self, a: Term, b: Term) -> Term:
        return node("transpose", a) * b if self.model.is_matrix else self.total(a**2 if a is b else a * b)

    @cached_property
    def y(self) -> Term:
        return self.model.variable(self.model.response)

    @cached_property
    def fitted(self) -> Term:
        return self.model.variable(hatted(self.model.response))

    @cached_property
    def error(self) -> Term:
        return self.model.variable(self.model.error)

    @cached_property
    def residual(self) -> Term:
        return self.y - self.fitted

    @cached_property
    def y_bar(self) -> Term:
        y_bar = mean(sym(member(self.model.response), i), i, self.size)
        return y_bar * node("ones", self.size) if self.model.is_matrix else y_bar

    @cached_property
    def residual_ss(self) -> Term:
        return self.product(self.residual, self.residual)

    @cached_property
    def explained_ss(self) -> Term:
        return self.product(self.fitted - self.y_bar, self.fitted - self.y_bar)

    @cached_property
    def total_ss(self) -> Term:
        return self.product(self.y - self.y_bar, self.y - self.y_bar)

    @cached_property
    def raw_explained_ss(self) -> Term:
        return self.product(self.fitted, self.fitted)

    @cached_property
    def raw_total_ss(self) -> Term:
        return self.product(self.y, self.y)

    @cached_property
    def objective(self) -> Term:
        gap = self.y - self.model.combination(self.model.parameters)
        return self.product(gap, gap)

    @cached_property
    def mean_square(self) -> Term:
        return self.residual_ss / (self.size - self.columns)

    @cached_property
    def slope_weight(self) -> Term | None:
        x = self.model.regressor
        if x is None:
            return None
        spread = self.centred(x) if self.model.has_intercept else x
        return spread / self.total(spread**2)

    @cached_property
    def all_ones(self) -> Term:
        return node("ones", self.size) * node("transpose", node("ones", self.size))

    @cached_property
    def solver(self) -> Term:
        design = self.model.regressors[0]
        return (node("transpose", design) * design) ** -1 * node("transpose", design)

    @cached_property
    def hat(self) -> Term:
        return self.model.regressors[0] * self.solver

    @cached_property
    def leverage(self) -> Term | None:
        if self.model.is_matrix:
            return node("entry", self.hat, i, j)
        if self.model.regressor is None or self.slope_weight is None:
            return None
        x = substitute(self.model.regressor, {i: j})
        if not self.model.has_intercept:
            return self.slope_weight * x
        return 1 / self.size + self.slope_weight * (x - mean(self.model.regressor, i, self.size))

    def estimate(self, position: int) -> Term:
        if self.model.is_matrix:
            return self.solver * self.y
        return node("coef", ONE, i, self.size, self.y, *self.model.regressors, data=position)


def _root(square: Term) -> Term:
    return node("sqrt", square)


def _spreads(fit: Fit) -> tuple[Term, ...]:
    return _root(fit.mean_square), _root(fit.residual_ss / fit.size), _root(fit.residual_ss / (fit.size - 1))


def _sum_of(words: str) -> str:
    return rf"SS(_\{{)?(?i:{words})\}}?|S_\{{(?i:{words})\}}"


_ERROR = "|".join(map(re.escape, ERROR_LETTERS))
_Row = tuple[str, str, bool, Callable[[Fit], tuple[Term | None, ...]]]
# Each row: the names, the key that they share, whether they are firm, and their readings.
_OF_ANY_FIT: tuple[_Row, ...] = (
    (r"SSE|SS_\{E\}", "SSE", True, lambda f: (f.residual_ss, f.explained_ss, f.objective)),
    (r"SSR|SS_\{R\}", "SSE", True, lambda f: (f.explained_ss, f.residual_ss, f.objective)),
    ("RSS", "RSS", True, lambda f: (f.residual_ss, f.explained_ss, f.objective)),
    ("ESS", "RSS", True, lambda f: (f.explained_ss, f.residual_ss, f.explained_ss)),
    (_sum_of("res|resid|residuals?|err|error"), "", True, lambda f: (f.residual_ss,)),
    (_sum_of("reg|regr|regression|mod|model|exp|explained") + "|SSM|MSS|RegSS", "", True, lambda f: (f.explained_ss,)),
    (_sum_of("tot|total") + r"|SST|SSTO|TSS|SS_\{T\}", "", True, lambda f: (f.total_ss, f.raw_total_ss)),
    (r"MSE|MS_\{(?i:e|res|error)\}|MSRes", "", False, lambda f: (f.mean_square, f.residual_ss / f.size, None)),
    (r"MSR|MS_\{(?i:r|reg)\}|MSReg", "", False, lambda f: (f.explained_ss / (f.columns - 1), f.mean_square, None)),
    (rf"(\\hat\{{\\sigma\}}|s|S)(_\{{({_ERROR})\}})?|RSE", "", False, lambda f: (*_spreads(f), None)),
    (r"\\hat\{\\sigma\}[_^]\{MLE?\}", "", False, lambda f: (_root(f.residual_ss / f.size), None)),
    ("R", "", False, lambda f: (_root(1 - f.residual_ss / f.total_ss), _root(1 - f.residual_ss / f.raw_total_ss))),
    (r"\\bar\{R\}|R_\{(?i:a|adj)\}", "", False, lambda f: (_root(1 - f.mean_square * (f.size - 1) / f.total_ss), None)),
    (r"h_\{#,?#\}", "", False, lambda f: (f.leverage,)),
    (r"h_\{#\}", "", False, lambda f: (f.leverage and substitute(f.leverage, {j: i}), None)),
)
_OF_A_LINE: tuple[_Row, ...] = (
    (r"e_\{#\}", "", True, lambda f: (f.residual, f.fitted - f.y, f.error)),
    (rf"\\hat\{{({_ERROR})\}}_\{{#\}}", "", True, lambda f: (f.residual, f.fitted - f.y)),
    (rf"({_ERROR}|r)_\{{#\}}", "", False, lambda f: (None, f.error, f.residual)),
    (r"k_\{#\}", "", False, lambda f: (f.slope_weight, None)),
    (r"[acw]_\{#\}", "", False, lambda f: (None, f.slope_weight)),
)
_OF_MATRICES: tuple[_Row, ...] = (
    ("e", "", True, lambda f: (f.residual, f.error)),
    (rf"\\hat\{{({_ERROR})\}}", "", True, lambda f: (f.residual,)),
    (rf"{_ERROR}|r", "", False, lambda f: (None, f.error, f.residual)),
    (r"[HP](_\{X\})?", "", False, lambda f: (f.hat, None)),
    (r"M(_\{X\})?", "", False, lambda f: (node("identity", f.size) - f.hat, None)),
    (r"M[_^]\{0\}", "", False, lambda f: (node("identity", f.size) - f.all_ones / f.size, None)),
    ("[QR]", "", False, lambda f: (None, node("identity", f.size) - f.hat)),
    ("J", "", False, lambda f: (f.all_ones, None)),
    (r"\\iota", "", False, lambda f: (node("ones", f.size),)),
)
_GROUP = re.compile(r"(?:[nN]|(\\bar\{[yY]\}))_\{([01TC])\}")
# A script that only says "by least squares".
_LEAST_SQUARES = re.compile(r",?\s*\(?(?i:ols|ls|mco|mqo|kq)\)?$")


def _from_table(name: str, fit: Fit, table: tuple[_Row, ...]) -> Convention | None:
    for pattern, key, firm, readings in table:
        if re.fullmatch(pattern, name):
            return Convention(key or name, readings(fit), firm)
    return None


def _estimate(name: str, fit: Fit) -> Convention | None:
    model, written = fit.model, parts(name)
    if model.is_matrix and len(model.regressors) > 1:
        return None
    if name in model.estimates:
        return Convention(name, (fit.estimate(model.estimates.index(name)),), firm=True)
    plain = written._replace(below=_LEAST_SQUARES.sub("", written.below), above=_LEAST_SQUARES.sub("", written.above))
    for parameter, estimate in zip(model.parameters, model.estimates, strict=True):
        if str(plain) in (hatted(parameter), estimate):
            return Convention(name, (sym(estimate),), firm=True)
        if plain == parts(parameter)._replace(letter="b") and parts(parameter).letter == r"\beta":
            return Convention("b", (None, sym(estimate)))
    return None


def _prediction(name: str, model: Model) -> Convention | None:
    """ŷ_h is the fitted value at x_h, whatever the mark."""
    written, x = parts(name), model.regressor
    is_marked = "#" not in name and bool(written.below or written.above)
    if not is_marked or (written.accent, written.letter) != ("hat", model.response):
        return None
    if model.is_matrix and len(model.estimates) == 1 and is_new_observation(name):
        row = node("transpose", sym(str(written._replace(accent="", letter="x"))))
        return Convention(name, (row * sym(model.estimates[0]), None))
    if x is None or x.op != "sym":
        return None
    point = sym(str(written._replace(accent="", letter=parts(x.data).letter)))
    return Convention(name, (substitute(model.combination(model.estimates), {x: point}), None))


def _of_regressors(name: str, fit: Fit) -> Convention | None:
    """Among several regressors, S_12, S_1y, r_12 and x̄_1 go by the numbers of their coefficients."""
    model, written = fit.model, parts(name)
    if model.is_matrix or len(model.regressors) < 3 or not re.fullmatch(r"\d[\dyY]?", written.below):
        return None
    pairs = zip(model.parameters, model.regressors, strict=True)
    variables = {parts(b).below: x for b, x in pairs if x is not ONE} | dict.fromkeys("yY", fit.y)
    of = [variables[mark] for mark in written.below if mark in variables]
    if len(of) == 1 == len(written.below) and written.accent == "bar" and written.letter in "xX":
        return Convention(name, (mean(of[0], i, fit.size),))
    if len(of) != 2 or written.accent or written.above or written.letter not in ("S", "r"):
        return None
    return Convention(name, ((scatter if written.letter == "S" else _correlation)(of[0], of[1], fit.size),))


def of_fit(name: str, fit: Fit) -> Convention | None:
    """The meaning that a regression gives a name."""
    model = fit.model
    if name in (*model.parameters, fit.error.data, fit.y.data, *model.regressor_names):
        return None
    if name == fit.fitted.data and model.regressors:
        return Convention(name, (model.combination(model.estimates),), firm=True)
    found = (
        _estimate(name, fit)
        or _prediction(name, model)
        or _of_regressors(name, fit)
        or _from_table(name, fit, _OF_MATRICES if model.is_matrix else _OF_A_LINE)
    )
    found = found or _from_table(name, fit, _OF_ANY_FIT)
    if found or not model.is_matrix or parts(name).below != "#":
        return found
    vector = whole(name)
    if other_case(vector) in (model.response, hatted(model.response)):
        vector = other_case(vector)
    if model.regressors == (sym(vector.upper()),):
        row = node("transpose", model.regressors[0]) * node("column", node("delta", j, i), j, fit.size)
        return Convention(name, (row, node("transpose", row), None))
    if vector in (model.response, model.error) or (of_fit(vector, fit) or Convention("", ())).firm:
        return Convention(name, (node("entry", sym(vector), i, ONE),))
    return None


def of_groups(name: str, fit: Fit, dummy: Term) -> Convention | None:
    """Where the regressor is 0 or 1, the size and the mean response of each group."""
    if not (match := _GROUP.fullmatch(name)):
        return None
    inside = dummy if match[2] in "1T" else 1 - dummy
    return Convention(name, (fit.total(inside * fit.y) / fit.total(inside) if match[1] else fit.total(inside),))


def in_other_case(name: str, fit: Fit) -> Convention | None:
    """Beside X_i, x_i is the same number or its deviation from the mean."""
    twin = other_case(name)
    if (
        twin == name
        or (fit.model.is_matrix and name == "x")
        or twin not in (fit.y.data, fit.fitted.data, *fit.model.regressor_names)
    ):
        return None
    if "#" not in name:
        return Convention(name, (sym(twin), None)) if parts(name).letter.lower() == "y" else None
    raw = sym(twin, *[i] * name.count("#"))
    return Convention("case", (raw, fit.centred(raw)) if parts(name).letter.islower() else (raw,))


# Sums of squares and products of any two sequences. The groups are their letters.
_LETTER = r"([A-Za-z]|\\[a-z]+ ?)"
_Scatter = Callable[[Term, Term, Term], tuple[Term | None, ...]]
_SCATTER: tuple[tuple[str, str, bool, _Scatter], ...] = (
    (rf"(?:S|SS|SP|SC|SCP|[Ll])_\{{{_LETTER},?{_LETTER}\}}", "S", True, lambda c, raw, n: (c, c / (n - 1), c / n, raw)),
    (r"SS?([XYZxyz])([XYZxyz])", "S", True, lambda c, raw, n: (c, c / (n - 1), c / n, raw)),
    (r"(?:SST|SS|TSS)_\{([A-Za-z])\}|SS([XY])", "", True, lambda c, raw, n: (c,)),
    (rf"s_\{{{_LETTER},?{_LETTER}\}}", "s", True, lambda c, raw, n: (c / (n - 1), c / n, c)),
    (rf"(?:s|SD)_\{{{_LETTER}\}}", "s", True, lambda c, raw, n: (_root(c / (n - 1)), _root(c / n), _root(c))),
    (rf"S_\{{{_LETTER}\}}", "", False, lambda c, raw, n: (_root(c / (n - 1)), _root(c / n), _root(c), None)),
    (rf"\\hat\{{\\sigma\}}_\{{{_LETTER},?{_LETTER}\}}", "σ̂", False, lambda c, raw, n: (c / n, c / (n - 1))),
    (rf"\\hat\{{\\sigma\}}_\{{{_LETTER}\}}", "σ̂", False, lambda c, raw, n: (_root(c / n), _root(c / (n - 1)))),
)
_CORRELATION = re.compile(rf"(?:r|\\hat\{{\\rho\}})(?:_\{{{_LETTER},?{_LETTER}\}})?")


def scatter(a: Term, b: Term, size: Term) -> Term:
    first, second = a - mean(a, i, size), b - mean(b, i, size)
    return total(first**2 if a is b else first * second, i, size)


def _correlation(a: Term, b: Term, size: Term) -> Term:
    return scatter(a, b, size) / _root(scatter(a, a, size) * scatter(b, b, size))


def of_sequences(name: str, sequences: Mapping[str, str], size: Term) -> Convention | None:
    """S_xy, s_x, r_xy and the like. `sequences` gives the sequence that each letter stands for."""

    def named(letters: tuple[str | None, ...]) -> list[Term]:
        found = [sequences.get(letter.strip()) for letter in letters if letter]
        return [sym(each, i) for each in found if each] if all(found) else []

    for pattern, key, firm, readings in _SCATTER:
        if (match := re.fullmatch(pattern, "SP_{xy}" if name == "SP" else name)) and (pair := named(match.groups())):
            a, b = pair[0], pair[-1]
            return Convention(key or name, readings(scatter(a, b, size), total(a * b, i, size), size), firm)
    if (match := _CORRELATION.fullmatch(name)) and (pair := named(match.groups() if match[1] else ("x", "y"))):
        correlation = _correlation(pair[0], pair[1], size)
        return Convention(name, (correlation,) if match[1] else (correlation, None), firm=bool(match[1]))
    return None


def of_weights(name: str, size: Term) -> Convention | None:
    """Beside weights w_i, x̄_w is a weighted mean, and W may be their sum."""
    weight = sym(member("w"), i)
    if match := re.fullmatch(r"\\bar\{([xyXY])\}_\{w\}", name):
        return Convention(name, (total(weight * sym(member(match[1]), i), i, size) / total(weight, i, size),))
    return Convention(name, (None, total(weight, i, size))) if name == "W" else None


def of_sample(name: str, sequence: str, size: Term) -> Convention | None:
    """With no regression at hand, s² is the variance of the one sample."""
    squares = scatter(sym(sequence, i), sym(sequence, i), size)
    readings = (_root(squares / (size - 1)), _root(squares / size), None)
    if re.fullmatch(r"[sS](_\{n\})?", name):
        return Convention(name, readings)
    if name == r"\hat{\sigma}":
        return Convention(name, (readings[1], readings[0], None))
    return Convention(name, (mean(sym(sequence, i), i, size), None)) if name == r"\hat{\mu}" else None


def of_variables(name: str, variables: Mapping[str, Term]) -> Convention | None:
    """μ_X, σ_X, σ_XY and ρ_XY, for plain random variables."""
    match = re.fullmatch(rf"\\(mu|sigma|rho)_\{{{_LETTER},?{_LETTER}?\}}", name)
    found = [variables.get(letter.strip()) for letter in match.groups()[1:] if letter] if match else []
    of = [variable for variable in found if variable]
    if not match or len(of) < len(found):
        return None
    deviations = [_root(node("Var", variable)) for variable in of]
    bodies = {("mu", 1): node("E", of[0]), ("sigma", 1): deviations[0], ("sigma", 2): node("Cov", of[0], of[-1])}
    bodies["rho", 2] = bodies["sigma", 2] / (deviations[0] * deviations[-1])
    return Convention(name, (bodies[match[1], len(of)],)) if (match[1], len(of)) in bodies else None


def _target(estimator: Term, *given: Term) -> Term | None:
    """What an estimator estimates: the second argument, or the letter under its accent."""
    if given or estimator.op != "sym" or parts(estimator.data).accent not in ("hat", "tilde"):
        return given[0] if given else None
    return Term("sym", estimator.args, str(parts(estimator.data)._replace(accent="", above="")))


def of_function(name: str, arguments: tuple[Term, ...], fit: Fit | None) -> Convention | None:
    """Bias(T), MSE(T), sd(T), se(T), and a sum of squares as a function of the coefficients."""
    word, first = name.lower().replace(".", ""), arguments[0]
    if word in ("bias", "mse") and (target := _target(*arguments)):
        body = node("E", first) - target if word == "bias" else node("E", (first - target) ** num(2))
        return Convention(name, (body,), firm=True)
    known = _root(node("Var", first))
    if word in ("sd", r"\sigma"):
        return Convention(name, (known,))
    if word in ("se", "s", r"\hat{se}") and len(arguments) == 1:
        estimated = fit and _root(node("Var", first) * fit.mean_square / sym(r"\sigma") ** 2)
        return Convention(name, (estimated, known, None) if estimated else (known, None))
    if fit and name in ("RSS", "SSE", "SSR") and len(arguments) == len(fit.model.parameters):
        return Convention(
            name, (substitute(fit.objective, dict(zip(map(sym, fit.model.parameters), arguments, strict=True))),)
        )
    return None
