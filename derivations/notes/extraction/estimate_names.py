"""Record the author's own names for the estimates, as in "write A and B for the least-squares estimators"."""

from collections.abc import Sequence

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.facts import FOREVER, DefinitionFact
from derivations.notes.parsing.parsed import Span
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import sym

# How many words may stand between "estimates" and the symbols on either side of it.
_REACH = 5


def record_estimate_names(found: FactCollector, prose: TokenisedSentence) -> None:
    """Add to `found` the definitions in a sentence such as "write A and B for the least-squares estimators".

    The letters beside the word "estimators" are matched in order with the coefficients that follow it, or else with all
    those of the latest model.
    """
    if "least_squares" not in prose.cues or "fit" in prose.topics or "not" in prose.cues or not found.models:
        return
    model, tokens, extents = found.models[-1].regression, prose.tokens, prose.sentence.extents
    at = next((k for k, token in enumerate(tokens) if "estimates" in token.cues), None)
    if at is None or len(model.estimates) != len(model.parameters):
        return
    before, after = _nearest_letters(tokens[:at][::-1], is_backwards=True), _nearest_letters(tokens[at + 1 :])
    names = [name for name in before or after if _has_no_meaning(name, model, found)]
    estimated = [name for name in after if name in model.parameters] or model.parameters
    if not names or len(names) != len(estimated):
        return
    place = next(formula.maths.place() for _, formula in prose.formulas())
    for name, parameter in zip(names, estimated, strict=True):
        found.add_definition(
            DefinitionFact(
                span=Span(extents.sentence.start, extents.division.end),
                guessed_until=FOREVER,
                place=place,
                head=sym(name),
                body=sym(model.estimates[model.parameters.index(parameter)]),
                written_in=extents.passage,
            )
        )


def _has_no_meaning(name: Symbol, model: Regression, found: FactCollector) -> bool:
    """True if the letter is not one of the model's, has no definition, and has no hat."""
    return name not in (*model.names, *model.estimates) and name not in found.definitions and name.accent != HAT


def _nearest_letters(tokens: Sequence[ProseToken], is_backwards: bool = False) -> list[Symbol]:
    """Return, in reading order, the symbols of the first list such as "A and B" among the first few tokens."""
    start = next((k for k, token in enumerate(tokens[:_REACH]) if token.formula), len(tokens))
    groups: list[list[Symbol]] = []
    for token in tokens[start:]:
        items = token.listed_terms
        if items and all(item.op == Op.SYM and not item.args for item in items):
            groups.append([item.data for item in items])
        elif not token.joins_a_list:
            break
    return [name for group in (groups[::-1] if is_backwards else groups) for name in group]
