"""Writing events, probabilities and integrals."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derivations.terms.events import NAMED_EVENT, event_under_complement, is_event
from derivations.terms.mass_functions import FROM_LIMIT, UP_TO_LIMIT
from derivations.terms.operators import Op
from derivations.terms.printing.formats import TermFormat
from derivations.terms.term import ONE, Term, sym


def event_text(event: Term, write: Callable[[Term], str], term_format: TermFormat) -> str:
    """Return the printed form of an event, such as "X > 0" or "A ∪ B", given the term for its indicator.

    `write` prints any other term, and `term_format` has the signs of LaTeX or of plain text.
    """

    def operand(part: Term) -> str:
        inside = event_text(part, write, term_format)
        is_named = part.op == Op.INDICATOR and part.args[0].data == NAMED_EVENT
        is_complement = event_under_complement(part) is not None and not _united(part)
        return inside if is_named or is_complement else term_format.fence("(", inside, ")")

    if event.op == Op.INDICATOR:
        return condition_text(event.args[0], write, term_format)
    if alternatives := _united(event):
        return term_format.signs["union"].join(map(operand, alternatives))
    if opposite := event_under_complement(event):
        return operand(opposite) + term_format.signs["complement"]
    if all(part.op == Op.INDICATOR and part.args[0].data != NAMED_EVENT for part in event.args):
        return ", ".join(write(part.args[0]) for part in event.args)
    return term_format.signs["intersection"].join(map(operand, event.args))


def _united(event: Term) -> list[Term]:
    """Return the events of which this one is the union, or [] if it is no union."""
    opposite = event_under_complement(event)
    parts = [event_under_complement(part) for part in opposite.args] if opposite and opposite.op == Op.MUL else []
    return [part for part in parts if part] if all(parts) else []


def integral_ends(integral: Term) -> Sequence[Term]:
    """Return the terms to print on an integral sign: its lower and upper limits, or the name of its region alone.

    A limit that is not stated is −∞ or ∞.
    """
    limits, infinity = integral.args[2:], sym(r"\infty")
    if integral.data is None:
        return limits or (-infinity, infinity)
    if integral.data in (FROM_LIMIT, UP_TO_LIMIT):
        return (limits[0], infinity) if integral.data == FROM_LIMIT else (-infinity, limits[0])
    return (sym(integral.data),)


def condition_text(condition: Term, write: Callable[[Term], str], term_format: TermFormat) -> str:
    """Return the printed form of one condition of E[… | …]: an event as A or A ∪ B, and any other term by `write`."""
    if condition.op == Op.EQ and condition.data == NAMED_EVENT:
        return write(condition.args[0])
    if condition.op == Op.EQ and condition.args[1] is ONE and is_event(condition.args[0]):
        return event_text(condition.args[0], write, term_format)
    return write(condition)
