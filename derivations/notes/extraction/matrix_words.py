"""Record what words say of one matrix in terms of another: a projection onto X, or a generalised inverse of A."""

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.facts import FOREVER, DefinitionFact, PremiseFact
from derivations.notes.parsing.parsed import ParsedFormula, Span
from derivations.notes.parsing.term_forms import has_value
from derivations.terms.operators import Op
from derivations.terms.projections import inverse_conditions, projection_onto
from derivations.terms.term import Term

# How many tokens may stand between the words and each of the two matrices.
_REACH = 7


def record_matrix_relations(found: FactCollector, prose: TokenisedSentence) -> None:
    """Add to `found` what a sentence says in words of a projection matrix or a generalised inverse.

    "Let P be the projection onto the columns of X" defines P, if its letter is P, H or Π. "G is a generalised inverse
    of A" gives the hypothesis AGA = A. A negated or hedged sentence adds nothing.
    """
    if not prose.cues.isdisjoint({"not", "hedge", "complement"}):
        return
    tokens, extents = prose.tokens, prose.sentence.extents
    for at, token in enumerate(tokens):
        if token.cues.isdisjoint({"onto", "generalised_inverse"}):
            continue
        before, after = (
            _first_expression(tokens[max(at - _REACH, 0) : at][::-1]),
            _first_expression(tokens[at + 1 : at + 1 + _REACH]),
        )
        if not (before and after) or before[0].op != Op.SYM or not before[0].data.is_capital:
            continue
        (subject, mention), matrix = before, after[0]
        if subject.data in matrix.names or not matrix.names or not all(name.is_capital for name in matrix.names):
            continue
        span, place = prose.sentence.statement_span, mention.maths.place()
        if "generalised_inverse" in token.cues:
            found.premises += [
                PremiseFact(span=span, place=place, relation=each, kind="hypothesis")
                for each in inverse_conditions(matrix, subject, is_moore_penrose=False)
            ]
        elif matrix.op == Op.SYM and subject.data.letter in ("P", "H", r"\Pi"):
            found.add_definition(
                DefinitionFact(
                    span=Span(extents.sentence.start, span.end),
                    guessed_until=FOREVER,
                    place=place,
                    head=subject,
                    body=projection_onto(matrix),
                    written_in=extents.passage,
                )
            )


def _first_expression(tokens: tuple[ProseToken, ...]) -> tuple[Term, ParsedFormula] | None:
    """Return the first formula among the tokens and its term; None unless it is one expression with a value.

    For C(X) or span(X) the term is X.
    """
    token = next((each for each in tokens if each.formula), None)
    if token is None or token.formula is None or token.is_relation or not token.formula.sides:
        return None
    term = token.formula.sides[0].term
    if term is None or not has_value(term):
        return None
    return (term.args[0] if term.op == Op.CALL and len(term.args) == 1 else term), token.formula
