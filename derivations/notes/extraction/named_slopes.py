"""Record the estimates of a regression that is described in words: "let b be the slope of y on a constant and x"."""

from collections.abc import Sequence

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.descriptions import variables_named_by
from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.facts import DefinitionFact
from derivations.notes.parsing.parsed import Span
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, i
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, Term, node, sym

# Words of another kind of fit, or of a fit through the origin.
_OTHER_FITS = frozenset({"fit", "intercept"})


def record_named_slopes(found: FactCollector, prose: TokenisedSentence) -> None:
    """Add to `found` the definition in a sentence such as "let b be the slope from regressing y on x".

    The regression has an intercept and one regressor. One named estimate is the slope, and two are the intercept and
    the slope. Nothing is added before the text has stated a model, or if the regression is the latest model's own.
    """
    tokens = prose.tokens
    joints = [at for at, token in enumerate(tokens) if "on" in token.cues and at > 0 and _variable(tokens[at - 1])]
    if len(joints) != 1 or "regression" not in prose.topics or prose.topics & _OTHER_FITS or "not" in prose.cues:
        return
    response, regressor = _variable(tokens[joints[0] - 1]), _lone_regressor(tokens[joints[0] + 1 :])
    estimates = list(dict.fromkeys(each for token in tokens for each in _estimates(token)))
    if (
        response is None
        or regressor is None
        or len(estimates) not in (1, 2)
        or _is_of_the_model(found, response, regressor)
    ):
        return
    if len(estimates) == 1 and (estimates[0].below == "0" or estimates[0].letter in ("a", r"\alpha")):
        return
    extents, formula = prose.sentence.extents, next(formula for _, formula in prose.formulas())
    size = formula.section.vocabulary.size
    for position, name in enumerate(sorted(estimates), start=2 - len(estimates)):
        found.add_definition(
            DefinitionFact(
                span=Span(extents.sentence.start, extents.division.end),
                place=formula.maths.place(),
                head=sym(name),
                body=node(Op.COEF, ONE, i, size, response, ONE, regressor, data=position),
                written_in=extents.division,
            )
        )


def _variable(token: ProseToken) -> Term | None:
    """Return x_i for a token that names one variable x. Return None for an estimate, an error or anything else."""
    named = [] if token.is_relation else variables_named_by(token)
    if len(named) != 1 or named[0].data.accents or named[0].data.is_greek or named[0].data.slots > 1:
        return None
    if any(arg.op != Op.INDEX for arg in named[0].args) or named[0].data.letter in ERROR_LETTERS:
        return None
    return sym(named[0].data if named[0].args else named[0].data.member, i)


def _lone_regressor(after: Sequence[ProseToken]) -> Term | None:
    """Return the x of "x" or of "a constant and x", if no other regressor is listed after it."""
    at = next((k for k, token in enumerate(after) if token.formula), len(after))
    is_of_a_constant = all(
        token.joins_a_list or token.cues & {"filler", "constant", "intercept"} for token in after[:at]
    )
    following = after[at + 1 : at + 3]
    has_more = (
        len(following) == 2 and following[0].joins_a_list and following[1].formula and not _estimates(following[1])
    )
    return _variable(after[at]) if at < len(after) and is_of_a_constant and not has_more else None


def _estimates(token: ProseToken) -> list[Symbol]:
    """Return the symbols of the token that are written as estimates of coefficients, such as b_1 or β̃."""
    names = [] if token.is_relation else [each.data for each in variables_named_by(token) if not each.args]
    is_greek_estimate = [name for name in names if name.is_greek and name.accents and name.letter not in ERROR_LETTERS]
    return [
        name for name in names if name.letter in ("a", "b") or (name in is_greek_estimate and name.letter != r"\sigma")
    ]


def _is_of_the_model(found: FactCollector, response: Term, regressor: Term) -> bool:
    """True if the latest model is the line of this response on this regressor, in either case of their letters."""
    return not found.models or any(
        model.response.lower() == response.data.whole.lower()
        and (model.is_matrix or {name.lower() for name in model.regressor_names} == {regressor.data.lower()})
        for model in found.regressions[:1]
    )
