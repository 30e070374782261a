"""Recognise a regression model in a document's own letters, and choose one for a document that states none."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from derivations.notes.extraction.run_forms import split_regressor_sum, width_of_design
from derivations.notes.parsing.parsed import ParsedDocument, ParsedSide
from derivations.notes.parsing.term_forms import COLUMN_COUNT_LETTERS, TWO, factors, has_matrices, has_moments, summands
from derivations.notes.parsing.vocabulary import written_symbol
from derivations.terms.conventions import is_new_observation
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import ERROR_LETTERS, Regression, i
from derivations.terms.setting import is_definable
from derivations.terms.symbol import HAT, Symbol, symbol
from derivations.terms.term import ONE, Term, mul, node, rewrite, substitute, sym, untransposed

_GREEK_COEFFICIENTS = frozenset("\\" + name for name in "alpha beta gamma delta theta pi phi tau lambda mu rho".split())  # noqa: SIM905
_LATIN_COEFFICIENTS = frozenset("abcmwAB")
_BETA = r"\beta"
# The names of an intercept and a slope, the most customary first, each with the name that shows that they are meant.
_LINE_PARAMETERS = (
    ((r"\beta_{0}", r"\beta_{1}"), r"\beta_{0}"),
    ((r"\beta_{1}", r"\beta_{2}"), r"\beta_{2}"),
    ((r"\beta_{0}", r"\beta_{1}"), r"\beta_{1}"),
    ((r"\alpha", r"\beta"), r"\beta"),
)
_BLOCKS = sym("X_{1}"), sym("X_{2}")
_SIGNS_OF_A_FIT = ("SSE", "SSR", "RSS", "SXY", "Sxy", "S_{xy}", "S_{XY}", "b_{0}", "b_{1}")


class _LinearForm(NamedTuple):
    """A sum of coefficients times regressors, such as β0 + β1 x_i or Xβ. An intercept's regressor is 1."""

    coefficients: tuple[Symbol, ...]
    regressors: tuple[Term, ...]
    is_matrix: bool


def _letter(term: Term) -> str:
    """Return the letter of a symbol, without accents or scripts. Return the empty string for any other term."""
    return term.data.letter if term.op == Op.SYM else ""


def _is_coefficient(term: Term) -> bool:
    """True if the term is a symbol with no index, in a letter that is usual for coefficients."""
    return not term.args and (_letter(term) in _GREEK_COEFFICIENTS or _letter(term) in _LATIN_COEFFICIENTS)


def _is_data(term: Term) -> bool:
    """True if it could be a response or an error: a symbol with at most one index, and no coefficient or hat."""
    return is_definable(term) and len(term.args) < 2 and not _is_coefficient(term) and term.data.accent != HAT


def _linear_form(terms: Iterable[Term], at: frozenset[Term]) -> _LinearForm | None:
    """Split each term into a coefficient and a regressor, for the observation with the indices `at`; or return None."""
    coefficients, regressors, is_matrix = [], [], False
    for term in terms:
        if run := split_regressor_sum(term, at):
            coefficients += [name for name, _ in run]
            regressors += [regressor for _, regressor in run]
            continue
        plain = [untransposed(factor) for factor in factors(term)]
        found = [factor for factor in plain if _is_coefficient(factor)]
        found = [factor for factor in found if _letter(factor) in _GREEK_COEFFICIENTS] or found
        if len(found) != 1 or has_moments(term) or Op.CALL in term.ops:
            return None
        rest = mul(*[factor for factor in plain if factor is not found[0] and factor.op != Op.ONES])
        if rest is not ONE and (rest.free != at or not rest.names or has_matrices(rest)):
            return None
        is_design = not at and _letter(rest).isupper() and plain[0] is rest
        is_matrix |= is_design or Op.TRANSPOSE in term.ops
        coefficients.append(found[0].data)
        regressors.append(rest)
    if not regressors or len(set(coefficients)) < len(coefficients) or len(set(regressors)) < len(regressors):
        return None
    if any(each.op == Op.RUN for each in regressors):
        is_plain = regressors[:-1] in ([], [ONE]) and not is_matrix
        return _LinearForm(tuple(coefficients), tuple(regressors), False) if is_plain else None
    if is_matrix and ONE not in regressors:
        designs = [
            sym(x.data.whole.with_letter(x.data.letter.upper())) if x.op == Op.SYM and x.args else x for x in regressors
        ]
        return _LinearForm(tuple(coefficients), tuple(designs), True) if all(x.op == Op.SYM for x in designs) else None
    return (
        None
        if is_matrix
        else _LinearForm(tuple(coefficients), tuple(_at_observation_i(x, at) for x in regressors), False)
    )


def _at_observation_i(regressor: Term, at: frozenset[Term]) -> Term:
    """Return the regressor with i for the indices `at`. If it has none, give each of its letters the index i."""
    if at:
        return substitute(regressor, dict.fromkeys(at, i))
    return rewrite(regressor, lambda part: sym(part.data.member, i) if part.op == Op.SYM and not part.args else part)


def _added_terms(side: Term) -> list[Term]:
    """Return the summands of a side, or none if any of them is subtracted."""
    signed = list(summands(side))
    return [term for _, term in signed] if all(sign > 0 for sign, _ in signed) else []


def stated_model(left: Term, right: Term) -> Regression | None:
    """Return the regression model if `left = right` is like y = β0 + β1 x + ε or y = Xβ + ε, and otherwise None.

    Every term must be added, with the error last. The error and the coefficients must be in letters that are usual for
    them, with no hats. If a response y has an error but no linear form, the model that is returned has no regressors.
    """
    *systematic, noise = _added_terms(right) or [ONE]
    *scale, error = factors(noise)
    if not (systematic and _is_data(left) and _is_data(error) and error.args == left.args):
        return None
    is_recursive = left in systematic or (_letter(left) in ERROR_LETTERS and left.data in right.names)
    if is_recursive or is_new_observation(left.data) or Op.MEAN in right.ops:
        return None
    if _letter(error) not in ERROR_LETTERS or any(_letter(factor) != r"\sigma" for factor in scale):
        return None
    if any(name.accents for term in systematic for name in term.names):
        return None
    response, error_name = left.data.whole, error.data.whole
    if (form := _linear_form(systematic, left.free)) is None:
        return Regression(response, (), (), error_name) if _letter(left) in ("y", "Y") else None
    return Regression(response, form.coefficients, form.regressors, error_name, form.is_matrix, scale=mul(*scale))


def is_nonlinear_model(left: Term, right: Term) -> bool:
    """True if `left = right` looks like a model for a transformed response, such as log y = β0 + β1 x.

    The left side is a log, a root, another function or a conditional mean, and the right a sum with several Greek
    coefficients.
    """
    terms = _added_terms(right)
    coefficients = {
        factor
        for term in terms
        for factor in factors(term)[:1]
        if _letter(factor) in _GREEK_COEFFICIENTS and not factor.data.accents
    }
    is_function = left.op in (Op.LOG, Op.SQRT, Op.E, Op.CALL) and not any(
        name.letter in _GREEK_COEFFICIENTS - {r"\mu", r"\pi"} for name in left.names
    )
    is_of_data = left.op != Op.E or (left.args[0].op == Op.SYM and len(left.args) > 1 and not left.args[0].data.accents)
    return is_function and is_of_data and len(coefficients) > 1 and right.ops.isdisjoint((Op.SUM, Op.MEAN, *MOMENTS))


def unreadable_model(left: Term, right: ParsedSide, error: Symbol) -> Regression | None:
    """Return a placeholder model with no regressors, if `left` is y and `right`, which failed to parse, has several βs.

    Otherwise return None. `error` is the letter to give the model's errors.
    """
    is_response = left.op == Op.SYM and not left.data.accents and _letter(left) in ("y", "Y")
    return Regression(Symbol(_letter(left)), (), (), error) if is_response and right.tex.count(_BETA) > 1 else None


def implied_model(left: Term, right: Term, error: Symbol) -> Regression | None:
    """Return the regression model that `left = right` implies, if it is like E[y | x] = β0 + β1 x or ŷ = b0 + b1 x.

    Otherwise return None. `error` is the letter to give the model's errors.
    """
    is_mean = left.op == Op.E and _is_data(left.args[0])
    if not is_mean and not (is_definable(left) and len(left.args) < 2 and left.data.accents == (HAT,)):
        return None
    response = left.args[0] if is_mean else left
    form = _linear_form(_added_terms(right), right.free)
    if form is None or _letter(response) not in ("y", "Y") or all(x is ONE for x in form.regressors):
        return None
    allowed = ("",) if is_mean else ("", HAT)
    if any(name.accent not in allowed for name in form.coefficients) or any(Op.MEAN in x.ops for x in form.regressors):
        return None
    model = Regression(response.data.with_accent("").whole, form.coefficients, form.regressors, error, form.is_matrix)
    return model if is_mean else _as_fitted(model)


def minimised_model(objective: Term, error: Symbol) -> Regression | None:
    """Return the regression model whose least-squares criterion is `objective`, such as Σ (y_i − β x_i)²; or None.

    Only a Σ of squares with the response y or Y is recognised, and no matrix form. `error` is the letter to give the
    model's errors.
    """
    square = next((factor.args[0] for factor in factors(objective) if factor.op == Op.SUM), ONE)
    if square.op != Op.POW or square.args[1] is not TWO:
        return None
    (_, response), *rest = summands(square.args[0])
    form = _linear_form([term for _, term in rest], response.free) if all(sign < 0 for sign, _ in rest) else None
    if not (form and _is_data(response) and _letter(response) in ("y", "Y")) or form.is_matrix:
        return None
    return Regression(response.data.whole, form.coefficients, form.regressors, error)


def _parameter_for(estimate: Symbol) -> Symbol:
    """Return the parameter that an estimate's name suggests: β for β̂ or b, and α for a."""
    if estimate.accents:
        return estimate.with_accent("")
    greek = {"a": r"\alpha", "b": _BETA}.get(estimate.letter)
    return estimate.with_letter(greek) if greek else Symbol(r"\theta", below=estimate.letter + estimate.below)


def _as_fitted(model: Regression) -> Regression:
    """Return the model in which this one's coefficients are the estimates, and the parameters are named after them."""
    return replace(model, parameters=tuple(map(_parameter_for, model.parameters)), estimates=model.parameters)


def with_estimates(model: Regression, symbol_counts: Mapping[str, int]) -> Regression:
    """Return the model with symbols for its coefficients' estimates: β̂, unless the document more often writes b.

    `symbol_counts` says how often each symbol occurs. A model that has such symbols already is unchanged. In y = a + bx
    + e, if the document never writes â or b̂, a and b are themselves the estimates, and the parameters become α and β.
    """
    if model.estimates or not model.parameters:
        return model
    # A star or a nought marks the true value, and the estimate drops it.
    hats = tuple(name.with_accent(HAT).with_above("") for name in model.parameters)
    latin = tuple(
        name.with_letter({r"\alpha": "a", _BETA: "b"}.get(name.letter, name.letter)) for name in model.parameters
    )
    hatted, unhatted = (sum(symbol_counts.get(name, 0) for name in names) for names in (hats, latin))
    if latin == model.parameters and not hatted and model.error == "e" and latin[0].letter in _LATIN_COEFFICIENTS:
        return _as_fitted(replace(model, error=usual_error(symbol_counts)))
    return replace(model, estimates=latin if latin != model.parameters and unhatted > hatted else hats)


def usual_error(symbol_counts: Mapping[str, int]) -> Symbol:
    """Return the letter that the document seems to use for the regression errors: ε, u or e, by default ε.

    `symbol_counts` has the symbols that occur in the document. A Latin letter counts only if it is written with a hat
    somewhere, as in û.
    """
    for letter in map(Symbol, ERROR_LETTERS[:3]):
        plain, hat = (
            each in symbol_counts or each.member in symbol_counts for each in (letter, letter.with_accent(HAT))
        )
        if hat or (plain and letter.is_greek):
            return letter
    return Symbol(ERROR_LETTERS[0])


def assumed_models(text: ParsedDocument, names_regression: bool) -> tuple[Regression, ...]:
    """Return the default regression models, in the document's own letters, for use where it states no model.

    They are the simple linear model and the matrix model y = Xβ + ε, perhaps also in two blocks. Each is included only
    if the document's symbols suggest it. `names_regression` says that the prose mentions regression, which is enough
    for the simple model.
    """
    names = [symbol(name) for name in text.symbol_counts]
    has_fit = any(
        name.letter == _BETA or (name.accent == HAT and name.letter in "yYu") or name in _SIGNS_OF_A_FIT
        for name in names
    )
    models = [_assumed_line(text, names)] if has_fit or names_regression else []
    response = Symbol(max("yY", key=text.symbol_counts.__getitem__))
    matrix = Regression(response, (Symbol(_BETA),), (sym("X"),), usual_error(text.symbol_counts), is_matrix=True)
    if _has_design(text):
        models.append(matrix)
    if text.vocabulary.matrices and _has_two_blocks(text):
        parameters = tuple(Symbol(_BETA, below=number) for number in "12")
        models.append(replace(matrix, parameters=parameters, regressors=_BLOCKS))
    return tuple(with_estimates(each, text.symbol_counts) for each in models)


def _assumed_line(text: ParsedDocument, names: list[Symbol]) -> Regression:
    """Return the simple regression of y on x, in the case and with the parameter names that the document uses."""

    def raw(letter: str) -> Symbol:
        """Of x and X, the raw data is the one whose mean is taken, or else the commoner."""
        cases = Symbol(letter).member, Symbol(letter.upper()).member
        return max(cases, key=lambda name: (text.mean_counts[name], text.symbol_counts[name]))

    seen = {_parameter_for(name) for name in names if name.letter == "b" and name.below.isdigit()}
    seen |= {name.with_accent("").with_above("") for name in names}
    parameters = next((pair for pair, sign in _LINE_PARAMETERS if sign in seen), _LINE_PARAMETERS[0][0])
    return Regression(
        raw("y").whole, tuple(map(symbol, parameters)), (ONE, sym(raw("x"), i)), usual_error(text.symbol_counts)
    )


def _has_design(text: ParsedDocument) -> bool:
    """True if the document has X'X, or multiplies X by β or its estimate."""
    design = sym("X")
    terms = (side.term for formula in text.formulas.values() for side in formula.sides)
    products = (part for term in terms if term and "X" in term.names for part in term.walk() if part.op == Op.MUL)
    return any(
        (second is design and first.op == Op.TRANSPOSE and first.args[0] is design)
        or (first is design and _letter(second) == _BETA and not second.data.below)
        for product in products
        for first, second in pairwise(product.args)
    )


def _has_two_blocks(text: ParsedDocument) -> bool:
    """True if the document has X_1 and X_2, and transposes one of them or multiplies it by an estimate."""
    if not all(text.symbol_counts[block.data] for block in _BLOCKS):
        return False
    terms = (side.term for formula in text.formulas.values() for side in formula.sides)
    parts = (part for term in terms if term and _BLOCKS[1].data in term.names for part in term.walk())
    signs = node(Op.TRANSPOSE, _BLOCKS[1]), _BLOCKS[1] * sym(Symbol(_BETA, (HAT,), "2"))
    return any(part in signs for part in parts)


def column_count_in(side: ParsedSide) -> Term | None:
    """Return how many columns of the design matrix an expression shows: k + 1 for n × (k + 1) or β_0, ..., β_k.

    Return None if it shows no such count.
    """
    term = side.term
    if term and term.op == Op.MUL and len(term.args) == 2 and term.args[0].data in ("n", "N", "T"):
        count = term.args[1]
        letter = count.args[0] if count.op == Op.ADD and count.args[1:] == (ONE,) else count
        return count if letter.op == Op.SYM and letter.data in COLUMN_COUNT_LETTERS and r"\times" in side.tex else None
    if side.tree is None or "dots" not in side.tex:
        return None
    if term and (width := width_of_design(term)):
        return width
    names = [name for part in side.tree.walk() if part.kind == "script" and (name := written_symbol(part))]
    numbers = [name.below for name in names if name.letter == _BETA]
    if len(numbers) > 1 and numbers[0] in ("0", "1") and numbers[-1] in COLUMN_COUNT_LETTERS:
        return sym(numbers[-1]) + 1 if numbers[0] == "0" else sym(numbers[-1])
    return None
