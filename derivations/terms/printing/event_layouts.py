"""The layouts of indicators, probabilities and integrals."""

from __future__ import annotations

from collections.abc import Callable

from derivations.terms.events import is_event
from derivations.terms.mass_functions import SUM_OVER_VALUES
from derivations.terms.operators import Op, Operator
from derivations.terms.printing.events import condition_text, event_text, integral_ends
from derivations.terms.printing.writer import Level, Piece, TermWriter
from derivations.terms.term import Term


def _indicator(writer: TermWriter, term: Term) -> Piece:
    signs, inside = writer.signs, event_text(term, writer.text, writer.format)
    return Piece(signs[term.op] + writer.format.fence(signs["{"], inside, signs["}"]), Level.SCRIPTED)


def _integral(writer: TermWriter, term: Term) -> Piece:
    """Write an integral, or a sum over values."""
    body, variable = writer._at_least(Level.PRODUCT, term.args[0]).text, writer.text(term.args[1])
    if term.op == Op.VALUE_SUM or term.data == SUM_OVER_VALUES:
        sign = writer.signs[Op.SUM] + writer.format.script("_", variable)
        return Piece(f"{sign} {body}", Level.PRODUCT, is_open=True)
    ends = zip("_^", map(writer._script_text, integral_ends(term)), strict=False)
    sign = writer.signs[term.op] + "".join(writer.format.script(place, end) for place, end in ends)
    return Piece(f"{sign} {body}{writer.signs['differential']}{variable}", Level.PRODUCT, is_open=True)


def _expectation(writer: TermWriter, term: Term) -> Piece:
    """Write the mean of an indicator as a probability, and any other as an expectation."""
    if not is_event(term.args[0]):
        return writer._expectation(term)
    inside = event_text(term.args[0], writer.text, writer.format)
    if conditions := [condition_text(each, writer.text, writer.format) for each in term.args[1:]]:
        inside += writer.signs["given"] + ", ".join(conditions)
    return Piece(writer.signs["probability"] + writer.format.fence("(", inside, ")"), Level.SCRIPTED)


EVENT_LAYOUTS: dict[Operator, Callable[[TermWriter, Term], Piece]] = {
    Op.E: _expectation,
    Op.OPAQUE: TermWriter._call,
    Op.INDICATOR: _indicator,
    Op.INTEGRAL: _integral,
    Op.VALUE_SUM: _integral,
}
