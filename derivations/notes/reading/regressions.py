"""Recognising a regression model in a document's own letters, and assuming one where it states none."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from derivations.notes.reading.symbols import (
    TWO,
    factors,
    has_matrices,
    has_moments,
    hatted,
    is_head,
    is_new_observation,
    member,
    other_case,
    parts,
    summands,
    unhatted,
    whole,
)
from derivations.terms.models import i
from derivations.terms.term import ONE, Term, add, equal, mul, rewrite, substitute, sym, untransposed

ERROR_LETTERS = (r"\varepsilon", r"\epsilon", "u", "e", "U", "v", r"\eta", r"\nu", r"\xi")
_GREEK = re.compile(r"\\(alpha|beta|gamma|delta|theta|pi|phi|tau|lambda|mu|rho)")
_LATIN = frozenset("abcmwAB")
# The names of an intercept and a slope, most customary first. The second of each entry is the sign of it.
_LINES = (
    ((r"\beta_{0}", r"\beta_{1}"), r"\beta_{0}"),
    ((r"\beta_{1}", r"\beta_{2}"), r"\beta_{2}"),
    ((r"\beta_{0}", r"\beta_{1}"), r"\beta_{1}"),
    ((r"\alpha", r"\beta"), r"\beta"),
)


@dataclass(frozen=True)
class Model:
    """y = Σ parameter × regressor + noise. Regressors are indexed by i, or are matrices if `is_matrix`.

    One with no regressors stands for a model of any other form, of which only the letters are known.
    """

    response: str
    parameters: tuple[str, ...]
    regressors: tuple[Term, ...]
    error: str
    is_matrix: bool = False
    estimates: tuple[str, ...] = ()
    # A known factor of the error, as in σε.
    scale: Term = ONE
    # Terms that generate the data but are left out of the fit.
    omitted: tuple[Term, ...] = ()

    @property
    def has_intercept(self) -> bool:
        return ONE in self.regressors

    @property
    def regressor(self) -> Term | None:
        """The x of a straight line."""
        others = [regressor for regressor in self.regressors if regressor is not ONE]
        return others[0] if len(others) == 1 and not self.is_matrix else None

    @property
    def regressor_names(self) -> frozenset[str]:
        left_out = [factor for term in self.omitted for factor in factors(term) if factor.free]
        return frozenset().union(*[regressor.names for regressor in (*self.regressors, *left_out)])

    @property
    def all_parameters(self) -> tuple[str, ...]:
        return (*self.parameters, *[factors(term)[0].data for term in self.omitted])

    def variable(self, name: str) -> Term:
        return sym(name) if self.is_matrix else sym(member(name), i)

    def combination(self, coefficients: Iterable[str]) -> Term:
        pairs = zip(map(sym, coefficients), self.regressors, strict=True)
        return add(*[b if x is ONE else x * b if self.is_matrix else b * x for b, x in pairs])

    @property
    def equation(self) -> Term:
        noise = self.variable(self.error) if self.scale is ONE else self.scale * self.variable(self.error)
        return equal(self.variable(self.response), add(self.combination(self.parameters), *self.omitted, noise))

    def _keeping(self, kept: list[int]) -> "Model":
        return replace(
            self,
            parameters=tuple(self.parameters[k] for k in kept),
            regressors=tuple(self.regressors[k] for k in kept),
            estimates=tuple(self.estimates[k] for k in kept),
        )

    def through_origin(self) -> "Model":
        return self._keeping([k for k, regressor in enumerate(self.regressors) if regressor is not ONE])

    def constant_only(self) -> "Model":
        return self._keeping([self.regressors.index(ONE)])

    def shortened(self) -> "Model":
        """The same data, fitted on the first regressor alone."""
        count = 1 + self.has_intercept
        omitted = [sym(name) * x for name, x in zip(self.parameters[count:], self.regressors[count:], strict=True)]
        return replace(self._keeping(list(range(count))), omitted=tuple(omitted))

    def reversed(self) -> "Model":
        """The regression of x on y."""
        if self.regressor is None or not is_head(self.regressor):
            return self
        regressors = tuple(x if x is ONE else self.variable(self.response) for x in self.regressors)
        return replace(self, response=whole(self.regressor.data), regressors=regressors)


def _is_coefficient(term: Term) -> bool:
    return term.op == "sym" and not term.args and bool(_GREEK.fullmatch(_letter(term)) or _letter(term) in _LATIN)


def _letter(term: Term) -> str:
    return parts(term.data).letter if term.op == "sym" else ""


def _linear_form(terms: Iterable[Term], at: frozenset[Term]) -> tuple[tuple[str, ...], tuple[Term, ...], bool] | None:
    """Coefficients, regressors, and whether these are matrices."""
    coefficients, regressors, is_matrix = [], [], False
    for term in terms:
        plain = [untransposed(factor) for factor in factors(term)]
        found = [factor for factor in plain if _is_coefficient(factor)]
        found = [factor for factor in found if _GREEK.fullmatch(_letter(factor))] or found
        if len(found) != 1 or has_moments(term):
            return None
        rest = mul(*[factor for factor in plain if factor is not found[0] and factor.op != "ones"])
        if rest is not ONE and (rest.free != at or not rest.names or has_matrices(rest)):
            return None
        is_design = not at and _letter(rest).isupper() and plain[0] is rest
        is_matrix |= is_design or "transpose" in term.ops
        coefficients.append(found[0].data)
        regressors.append(rest)
    if len(set(coefficients)) < len(coefficients) or len(set(regressors)) < len(regressors):
        return None
    if is_matrix and ONE not in regressors:
        return tuple(coefficients), tuple(sym(whole(x.data).upper()) if x.args else x for x in regressors), True
    return tuple(coefficients), tuple(_indexed(regressor, at) for regressor in regressors), False


def _indexed(regressor: Term, at: frozenset[Term]) -> Term:
    if at:
        return substitute(regressor, dict.fromkeys(at, i))
    return rewrite(regressor, lambda part: sym(member(part.data), i) if part.op == "sym" and not part.args else part)


def _terms(side: Term) -> list[Term]:
    signed = list(summands(side))
    return [term for _, term in signed] if all(sign > 0 for sign, _ in signed) else []


def _is_data(term: Term) -> bool:
    return is_head(term) and len(term.args) < 2 and not _is_coefficient(term) and parts(term.data).accent != "hat"


def stated_model(left: Term, right: Term) -> Model | None:
    """The model, if the equation is y = β0 + β1 x + ε in any letters, for one observation or for all."""
    *systematic, noise = _terms(right) or [ONE]
    *scale, error = factors(noise)
    is_recursive = left in systematic or (_letter(left) in ERROR_LETTERS and left.data in right.names)
    if is_recursive or (left.op == "sym" and is_new_observation(left.data)):
        return None
    if not (systematic and _is_data(left) and _is_data(error) and error.args == left.args):
        return None
    if _letter(error) not in ERROR_LETTERS or any(_letter(factor) != r"\sigma" for factor in scale):
        return None
    form = _linear_form(systematic, left.free)
    if any(parts(name).accent for term in systematic for name in term.names) or "mean" in right.ops:
        return None
    if form is None:
        return Model(whole(left.data), (), (), whole(error.data)) if _letter(left).lower() == "y" else None
    coefficients, regressors, is_matrix = form
    return Model(whole(left.data), coefficients, regressors, whole(error.data), is_matrix, scale=mul(*scale))


def implied_model(left: Term, right: Term, error: str) -> Model | None:
    """The model behind a mean, E[y | x] = β0 + β1 x, or behind a fitted line, ŷ = b0 + b1 x."""
    is_mean = left.op == "E" and _is_data(left.args[0])
    if not is_mean and not (is_head(left) and len(left.args) < 2 and parts(left.data).accent == "hat"):
        return None
    response = left.args[0] if is_mean else left
    form = _linear_form(_terms(right), right.free)
    if form is None or _letter(response).lower() != "y" or all(x is ONE for x in form[1]):
        return None
    coefficients, regressors, is_matrix = form
    if is_mean and any(parts(name).accent for name in coefficients):
        return None
    if any(parts(name).accent not in ("", "hat") for name in coefficients) or any("mean" in x.ops for x in regressors):
        return None
    model = Model(whole(unhatted(response.data)), coefficients, regressors, error, is_matrix)
    return model if is_mean else as_fitted(model)


def minimised_model(objective: Term, error: str) -> Model | None:
    """The model behind Σ (y_i - β x_i)², with the coefficients as they are written."""
    square = next((factor.args[0] for factor in factors(objective) if factor.op == "sum"), ONE)
    if square.op != "pow" or square.args[1] is not TWO:
        return None
    (_, response), *rest = summands(square.args[0])
    form = _linear_form([term for _, term in rest], response.free) if all(sign < 0 for sign, _ in rest) else None
    if not (rest and form and _is_data(response) and _letter(response) in ("y", "Y")) or form[2]:
        return None
    return Model(whole(response.data), form[0], form[1], error)


def _greek_for(estimate: str) -> str:
    name = parts(estimate)
    if name.accent:
        return unhatted(estimate)
    return str(name._replace(letter={"a": r"\alpha", "b": r"\beta"}.get(name.letter, rf"\theta_{{{name.letter}}}")))


def _latin_for(parameter: str) -> str:
    name = parts(parameter)
    return str(name._replace(letter={r"\alpha": "a", r"\beta": "b"}.get(name.letter, name.letter)))


def as_fitted(model: Model) -> Model:
    """The model whose estimates have the names of this one's coefficients."""
    return replace(model, parameters=tuple(map(_greek_for, model.parameters)), estimates=model.parameters)


def with_estimates(model: Model, census: Mapping[str, int]) -> Model:
    """Estimates wear hats, unless the document more often writes b for the estimate of β."""
    if model.estimates or not model.parameters:
        return model
    # A star or a nought marks the true value, and the estimate drops it.
    hats = tuple(str(parts(name)._replace(accent="hat", above="")) for name in model.parameters)
    latin = tuple(map(_latin_for, model.parameters))
    count = [sum(census.get(name, 0) for name in names) for names in (hats, latin)]
    if latin == model.parameters and not count[0] and model.error == "e" and parts(latin[0]).letter in _LATIN:
        return as_fitted(replace(model, error=usual_error(census)))
    return replace(model, estimates=latin if latin != model.parameters and count[1] > count[0] else hats)


def usual_error(census: Mapping[str, int]) -> str:
    """The letter that a document uses for the error, though it states no model."""
    for letter in ERROR_LETTERS[:4]:
        plain, hat = (any(name in census for name in (each, member(each))) for each in (letter, hatted(letter)))
        if hat or (plain and letter.startswith("\\")):
            return letter
    return ERROR_LETTERS[0]


def _raw(letter: str, census: Mapping[str, int], averaged: Mapping[str, int]) -> str:
    """Of x and X, the raw data is the one whose mean is taken, or else the commoner."""
    names = (member(letter), other_case(member(letter)))
    return whole(max(names, key=lambda name: (averaged.get(name, 0), census.get(name, 0))))


def assumed_line(census: Mapping[str, int], averaged: Mapping[str, int]) -> Model:
    """The simple regression that fits the letters of a document."""
    seen = {_greek_for(name) for name in census if parts(name).letter == "b" and parts(name).below.isdigit()}
    seen |= {str(parts(name)._replace(accent="", above="")) for name in census}
    parameters = next((pair for pair, sign in _LINES if sign in seen), _LINES[0][0])
    x = sym(member(_raw("x", census, averaged)), i)
    return with_estimates(Model(_raw("y", census, averaged), parameters, (ONE, x), usual_error(census)), census)


def assumed_matrix(terms: Iterable[Term], census: Mapping[str, int]) -> Model | None:
    """y = Xβ + ε, in a document that inverts X'X or multiplies X by β or its estimate."""
    designs: Counter[str] = Counter()
    for product in (part for term in terms for part in term.walk() if part.op == "mul"):
        for first, second in zip(product.args, product.args[1:], strict=False):
            is_gram = first.op == "transpose" and first.args[0] is second
            if is_gram or (_letter(second) == r"\beta" and not parts(second.data).below):
                designs.update(name for name in (second if is_gram else first).names if name == "X")
    if not designs:
        return None
    response = max("yY", key=lambda name: census.get(name, 0))
    return with_estimates(Model(response, (r"\beta",), (sym("X"),), usual_error(census), is_matrix=True), census)
