"""Define the symbols of a short, auxiliary or restricted regression that a text writes beside its model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.fit_quantities import (
    may_name_a_quantity,
    model_variables,
    record_definition,
    sequence_definitions,
)
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.extraction.regressor_names import ModelVariables
from derivations.notes.facts import Role
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedFormula
from derivations.notes.parsing.term_forms import factors, summands
from derivations.terms.conventions.several_regressors import label_of_fit, number_of, statistic_of, without_last
from derivations.terms.fits import DesignFit
from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.symbol import HAT, TILDE, symbol
from derivations.terms.term import ONE, ZERO, Term, sym

# What SSE(R) and SSE(F) are read as.
_LABELLED_BY_CALLS = ("SSE_{R}", "SSE_{F}", "RSS_{R}", "RSS_{F}")
_COEFFICIENT_LETTERS = "abcdg"


class _WrittenFit(NamedTuple):
    """A regression that is written as an equation: the fit, the regressor of each coefficient, and any error term."""

    fit: DesignFit
    coefficients: dict[Term, Term]
    remainder: Term | None


def _is_coefficient(term: Term) -> bool:
    return term.op == Op.SYM and not term.args and (term.data.is_greek or term.data.letter in _COEFFICIENT_LETTERS)


def _written_fit(left: Term, right: Term, variables: ModelVariables) -> _WrittenFit | None:
    """Return the fit that `left = right` writes out, if it has one of the model's variables on some of the others."""
    response = variables.own(sym(left.data.with_accent(""), *left.args)) if left.op == Op.SYM else None
    terms = [term if sign > 0 else ZERO for sign, term in summands(right)]
    remainder = terms.pop() if response and not left.data.accents and terms[-1].op == Op.SYM else None
    if response is None or not terms or not (remainder or left.data.accents):
        return None
    coefficients = {terms[0]: ONE} if _is_coefficient(terms[0]) else {}
    has_intercept, slopes = bool(coefficients), terms[len(coefficients) :]
    if len(slopes) == 1 and slopes[0].op == Op.SUM and len(pair := factors(slopes[0].args[0])) == 2:
        _, number, first, last = slopes[0].args[:4]
        fit, member = variables.fit_on_range(first, last, has_intercept), variables.own(pair[1])
        if not (fit and member and pair[0].op == Op.SYM and pair[0].args == (number,)):
            return None
        return _WrittenFit(fit.of(response), coefficients | {pair[0]: member}, remainder)
    for term in slopes:
        coefficient, *rest = factors(term)
        if not _is_coefficient(coefficient) or len(rest) != 1 or (regressor := variables.own(rest[0])) is None:
            return None
        coefficients[coefficient] = regressor
    regressors = tuple(coefficients.values())
    if response in regressors or len(set(regressors)) < len(terms) or not (slopes or remainder):
        return None
    return _WrittenFit(replace(variables.whole, response=response, regressors=regressors), coefficients, remainder)


def _definitions(left: Term, written: _WrittenFit, variables: ModelVariables) -> Iterator[Definition]:
    """Yield the meanings of the estimates, fitted values and residuals. A parameter's estimate has its accent."""
    fit, is_fitted = written.fit, _is_fitted(left, written)

    def estimates(term: Term) -> list[Term]:
        named = [term] if is_fitted else [sym(term.data.with_accent(accent), *term.args) for accent in (HAT, TILDE)]
        return [each for each in named if may_name_a_quantity(each, fit, variables)]

    for coefficient, regressor in written.coefficients.items():
        if body := fit.coefficient(regressor):
            yield from (Definition(each, body) for each in estimates(coefficient) if body.free <= each.free)
    for each in estimates(written.remainder or left):
        yield from sequence_definitions(each, fit.residual if written.remainder else fit.fitted, fit, variables)


def _is_fitted(left: Term, written: _WrittenFit) -> bool:
    """True if the equation has estimates for its coefficients, and not parameters."""
    return bool(left.data.accents) or all(each.data.accents for each in written.coefficients)


def read_smaller_fit(
    found: FactCollector, prose: TokenisedSentence, formula: ParsedFormula, link: ChainLink
) -> Role | None:
    """If the step writes out a regression on some of the model's variables, define its estimates and residuals.

    An example is ỹ = b̃_0 + b̃_1 x_1 beside a model in x_1 and x_2. The definitions go into `found`. Return
    "definition" for a fitted equation, and "model" for a restricted model. Return None if the step is no such equation,
    or if it should go on to be read as an ordinary model.
    """
    left, right = link.left.term, link.right.term
    if not (found.models and left and right and link.is_first and link.sign in EQUALITY_SIGNS and right.op == Op.ADD):
        return None
    variables = model_variables(found, formula) if left.op == Op.SYM else None
    if variables is None or not variables.model.has_several_regressors:
        return None
    written = _written_fit(left, right, variables)
    if written is None or written.fit == variables.whole:
        return None
    is_fitted, is_of_the_response = _is_fitted(left, written), written.fit.response is variables.whole.response
    if is_fitted and not all(may_name_a_quantity(each, written.fit, variables) for each in written.coefficients):
        return None
    for meaning in _definitions(left, written, variables):
        record_definition(found, prose, formula, meaning)
    if is_of_the_response:
        record_nested_fits(found, prose, formula, written.fit, variables.whole)
    if is_fitted:
        return "definition"
    return "model" if is_of_the_response and "restricted" in prose.cues else None


def record_nested_fits(
    found: FactCollector, prose: TokenisedSentence, at: ParsedFormula, restricted: DesignFit, unrestricted: DesignFit
) -> None:
    """Add to `found` definitions of statistics such as SSR_r and R_ur, from a restricted and an unrestricted fit.

    Those that the document writes anywhere are defined, and so are SSE(R), SSE(F) and the like. The definitions hold
    from the sentence `prose` on, and are located at its formula `at`.
    """
    fits = {"restricted": restricted, "unrestricted": unrestricted}
    for name in map(symbol, dict.fromkeys([*found.text.symbol_counts, *_LABELLED_BY_CALLS])):
        fit = fits.get(label_of_fit(name))
        if fit and (body := statistic_of(name, fit)):
            record_definition(found, prose, at, Definition(sym(name), body))


def read_restrictions(found: FactCollector, prose: TokenisedSentence) -> None:
    """If the sentence restricts the model, define statistics such as SSR_r and SSR_ur for the restricted and full fits.

    It may do so by H_0: β_2 = β_3 = 0, or by "the restricted model drops the last q regressors". The definitions go
    into `found`.
    """
    is_in_words = {"restricted", "removal"} <= prose.cues and "not" not in prose.cues
    for at, formula in prose.formulas() if found.models else ():
        is_null = bool(formula.links) and (prose.follows_a_hypothesis_label(at) or prose.leads.get(at) == "null")
        if not (is_null or is_in_words) or (variables := model_variables(found, formula)) is None:
            continue
        if not variables.model.has_several_regressors:
            return
        fit = _under_null(formula.links[0], variables) if is_null else _after_dropping(prose, variables)
        if fit:
            record_nested_fits(found, prose, formula, fit, variables.whole)
            return


def _fit_without(regressors: Sequence[Term | None], variables: ModelVariables) -> DesignFit | None:
    """Return the model's fit less these regressors, or None if one of them is not the model's."""
    fit: DesignFit | None = variables.whole
    for regressor in regressors:
        fit = fit.without(regressor) if fit and regressor else None
    return fit if regressors else None


def _under_null(link: ChainLink, variables: ModelVariables) -> DesignFit | None:
    """Return the fit under a chain such as β_2 = β_3 = 0, or β_1 = … = β_k = 0; None for any other."""
    *sides, last = [
        Term(Op.DOTS) if side.tree and side.tree.kind == "dots" else side.term or ONE for side in link.chain
    ]
    model, named = variables.model, [each for each in sides if each.op != Op.DOTS]
    letters = {name.bare for name in model.parameters}
    if (
        last is not ZERO
        or link.sign != "="
        or any(each.op != Op.SYM or each.data.bare not in letters for each in named)
    ):
        return None
    numbers = [number_of(each) for each in named]
    if len(named) == len(sides):
        literal = [each for each in numbers if each and not each.free]
        return _fit_without(list(map(model.regressor_numbered, literal)), variables) if literal == numbers else None
    is_every_slope = named and model.run and (numbers[0], numbers[-1]) == model.run.args[2:]
    return replace(variables.whole, regressors=(ONE,)) if is_every_slope and model.has_intercept else None


def _after_dropping(prose: TokenisedSentence, variables: ModelVariables) -> DesignFit | None:
    """Return the fit less what follows a word such as "drops": a count of regressors, or the regressors themselves."""
    start = next(at for at, token in enumerate(prose.tokens) if "removal" in token.cues)
    terms = [
        formula.sides[0].term for at, formula in prose.formulas() if at > start and formula.sides and not formula.links
    ]
    items = [item for term in terms if term for item in (term.args if term.op == Op.LIST else (term,))]
    if not items:
        return None
    if variables.own(items[0]):
        return _fit_without([variables.own(each) for each in items], variables)
    run = variables.model.run
    is_count = items[0].op == Op.SYM and not (items[0].args or items[0].data.below) and len(items[0].data) == 1
    return (
        without_last(variables.whole, items[0]) if run and is_count and items[0].names.isdisjoint(run.names) else None
    )
