"""Define a symbol as a quantity of a second regression: its residuals, a coefficient or a statistic."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.extraction.regressor_names import ModelVariables
from derivations.notes.extraction.word_lists import Cue
from derivations.notes.facts import FOREVER, DefinitionFact
from derivations.notes.parsing.parsed import ParsedFormula, Span
from derivations.terms import conventions
from derivations.terms.conventions.several_regressors import number_of, statistic_of
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.fits import DesignFit, i, j, number_in_run, run_member
from derivations.terms.operators import Op
from derivations.terms.setting import Definition, is_definable
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, Term, substitute, sym


def model_variables(found: FactCollector, formula: ParsedFormula) -> ModelVariables | None:
    """Return the variables of the main model, against which to read an auxiliary regression at `formula`; or None.

    That model is a recent one with several regressors, or else the likeliest model in scalar form. In a section with
    matrices only the former will do.
    """
    stated = [each.regression for each in found.models[:-4:-1] if each.regression.has_several_regressors]
    models = [each for each in (*stated, *found.regressions) if each.regressors and not each.is_matrix]
    if not models or (formula.section.has_matrices and not stated):
        return None
    return ModelVariables(models[0], formula.section.vocabulary.size, found.text.symbol_counts)


def record_definition(found: FactCollector, prose: TokenisedSentence, at: ParsedFormula, meaning: Definition) -> None:
    """Add to `found` the definition `meaning`, which the sentence `prose` gives in words, located at the formula `at`.

    It holds to the end of the sentence's theorem or example, or else of the document.
    """
    extents = prose.sentence.extents
    found.add_definition(
        DefinitionFact(
            span=Span(extents.sentence.start, extents.block.end if prose.sentence.is_set_apart else FOREVER),
            guessed_until=FOREVER,
            place=at.maths.place(),
            head=meaning.head,
            body=meaning.body,
            written_in=extents.block if prose.sentence.is_set_apart else extents.passage,
        )
    )


def may_name_a_quantity(written: Term, fit: DesignFit, variables: ModelVariables) -> bool:
    """True if the symbol `written` is free to be defined as a quantity of the regression `fit`, such as its slope.

    False if it is already a variable, a parameter or an estimate of the document's main model, which `variables` holds.
    Also False if it keeps a conventional meaning in that model, or if `fit` is that model and has just one regressor.
    """
    model, name = variables.model, written.data
    if variables.own(written) or name in (*model.names, *model.estimates):
        return False
    if name.with_below("#") in (*model.parameters, *model.estimates):
        return False
    usual = conventions.of_fit(name, FitFormulas(model)) or conventions.of_fit(name.member, FitFormulas(model))
    if fit == variables.whole:
        return model.has_several_regressors and (usual is None or usual.readings[0] is None)
    return model.has_several_regressors or usual is None or not usual.is_usual


def definitions_of(written: Term, body: Term | None, fit: DesignFit) -> Iterator[Definition]:
    """Yield the definition `written` = `body`, where `body` is a quantity of the regression `fit`.

    Nothing is yielded if `body` is None or has an index that the symbol lacks. If the symbol is like R_1, and `fit` is
    of regressor 1 on the others, the definition is generalised to every R_j.
    """
    if body is None:
        return
    if is_definable(written):
        if body.free <= written.free:
            yield Definition(written, body)
    elif fit.run and fit.skipped is not None and fit.skipped is number_in_run(fit.run, fit.response):
        general = replace(fit, response=run_member(fit.run, j), skipped=j)
        bodies = {fit.residual: general.residual, fit.fitted: general.fitted}
        head = substitute(written, {fit.skipped: j})
        if is_definable(head) and (whole := bodies.get(body) or statistic_of(written.data.bare, general)):
            yield Definition(head, whole)


def sequence_definitions(written: Term, body: Term, fit: DesignFit, variables: ModelVariables) -> Iterator[Definition]:
    """Yield definitions of the symbol `written` as the residuals or fitted values of the regression `fit`.

    `body` is their value at observation i. A symbol with no observation index, such as r_1, defines the text's r_i1.
    """
    observations = [arg for arg in written.args if arg.op == Op.INDEX and arg is not number_of(written)]
    if observations:
        yield from definitions_of(substitute(written, {observations[0]: i}), body, fit)
    elif not written.args:
        for name in variables.sequences_for(written.data):
            yield from definitions_of(sym(name, i), body, fit)


def regressor_of(written: Term, words: Sequence[Cue], fit: DesignFit, variables: ModelVariables) -> Term | None:
    """Return the regressor in `fit` of which the symbol `written` is the coefficient: 1 for the intercept.

    `words` are what the text calls the symbol and those listed with it: "intercept", "slope" or both. Return None if
    the regressor is not clear.
    """
    model, number = variables.model, number_of(written)
    intercepts = [name.below for name, x in zip(model.parameters, model.regressors, strict=True) if x is ONE]
    if set(words) == {"intercept"} or (number and written.data.below in ("0", *intercepts)):
        return ONE
    if "slope" not in words or (number is None and "intercept" in words):
        return None
    slopes = [each for each in fit.regressors if each is not ONE]
    if len(slopes) == 1 and not fit.run:
        return slopes[0]
    return (
        model.regressor_numbered(number)
        if number and _is_numbered_as_in_the_model(written.data, fit, variables)
        else None
    )


def _is_numbered_as_in_the_model(name: Symbol, fit: DesignFit, variables: ModelVariables) -> bool:
    """True unless the text writes this letter with the number of a regressor that the fit leaves out."""
    model = variables.model
    lacking = [each for each in model.regressor_numbers if model.regressor_numbered(each) not in fit.regressors]
    if fit.skipped is not None and fit.skipped.op == Op.NUM:
        lacking.append(fit.skipped)
    return not any(variables.written.get(name.with_below(str(each.data))) for each in lacking)
