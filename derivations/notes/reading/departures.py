"""Where a text leaves the classical set-up, so that what is customary may no longer be taken for granted."""

from derivations.notes.reading.ledger import FOREVER, Departure, Ledger, Usual, after, enter
from derivations.notes.reading.outline import Outline
from derivations.notes.reading.regressions import ERROR_LETTERS
from derivations.notes.reading.resolver import resolver_at
from derivations.notes.reading.statements import Link, Stretch
from derivations.notes.reading.symbols import bare, factors, has_moments, operands, whole
from derivations.terms.term import MOMENTS, ZERO, Term

# For each custom, the cue that gives it up and the cue that brings it back.
_CUES: dict[Usual, tuple[str, str]] = {
    "variance": ("heteroskedastic errors", "equal variances"),
    "uncorrelated": ("correlated errors", "uncorrelated"),
    "least squares": ("another fit", "ordinary fit"),
    "intercept": ("no intercept", "with intercept"),
}


def _leave(ledger: Ledger, usual: Usual, sentence: Stretch, paragraph: Stretch, block: Stretch) -> None:
    is_case = "case" in sentence.cues and "supposing" not in sentence.cues
    enter(ledger.departures[usual], Departure(sentence.start, (paragraph if is_case else block).end))


def read_words(ledger: Ledger, outline: Outline) -> None:
    for sentence in outline.sentences:
        for usual, (leaving, returning) in _CUES.items():
            if leaving in sentence.cues and "excepting" not in sentence.cues:
                _leave(ledger, usual, sentence, *outline.around[sentence][:2])
            elif returning in sentence.cues and "negating" not in sentence.cues:
                enter(ledger.departures[usual], Departure(sentence.start, sentence.start))


def read_relation(ledger: Ledger, link: Link) -> None:
    at = link.statement
    if not (link.is_first and link.relation and link.left.term):
        return
    relation = Term("!=" if at.links[-1].sign == "!=" else link.relation.op, (link.left.term, at.terms[-1]))
    usual, error = _denied(relation) or (None, "")
    model = resolver_at(ledger, at).model if usual and error not in ledger.entries else None
    if usual and model and model.error == whole(error):
        # An equation for the errors is part of the model, and lasts until the next.
        is_model = relation.op == "=" and "case" not in at.sentence.cues
        following = after(ledger.stated, at.position)
        lasting = Stretch(at.position, following[0].start if following else FOREVER)
        _leave(ledger, usual, at.sentence, at.paragraph, lasting if is_model else at.block)


def read_directed(ledger: Ledger, relation: Term, start: int) -> None:
    if denied := _denied(relation):
        enter(ledger.departures[denied[0]], Departure(start, FOREVER))


def _denied(relation: Term) -> tuple[Usual, str] | None:
    """What it denies, and of which error: E[u_i] ≠ 0, Cov(x_i, u_i) ≠ 0, Cov(u_i, u_j) = ρσ², u_i = ρ u_{i-1} + v_i."""
    (left, value), is_unequal = relation.args, relation.op == "!="
    if _is_error(left):
        is_lagged = any(part.data == left.data and part is not left for part in value.walk())
        return ("uncorrelated", left.data) if is_lagged and relation.op == "=" else None
    if left.op not in MOMENTS or has_moments(value):
        return None
    subjects = [factor for operand in operands(left) for factor in factors(operand)]
    errors = list(filter(_is_error, subjects))
    if not errors or not all(each in errors or (each.op == "sym" and bare(each.data) in "xX") for each in subjects):
        return None
    if left.op == "Var":
        return ("variance", errors[0].data) if is_unequal else None
    if len(set(errors)) == 2 and errors[0].data == errors[1].data:
        return ("uncorrelated", errors[0].data) if is_unequal or not value.names <= {r"\sigma"} else None
    return ("mean", errors[0].data) if len(errors) == 1 and is_unequal and value is ZERO else None


def _is_error(term: Term) -> bool:
    return term.op == "sym" and bare(term.data) in ERROR_LETTERS
