"""Recognising a defined sequence as the residual of a least-squares fit, whatever formula defines it."""

from collections.abc import Callable
from typing import NamedTuple

from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import Product
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, equal, total


class Residual(NamedTuple):
    """`head` is `response` less `fit`, and is orthogonal to each of the `regressors`. An intercept's regressor is 1."""

    head: Term
    response: Term
    fit: Term
    regressors: tuple[Term, ...]


def with_sequences_unfolded(term: Term, at: Term, algebra: Algebra) -> Term:
    """Return the term with each defined sequence at this index replaced by its definition, all the way down."""

    def unfolded(part: Term) -> Term | None:
        meaning = algebra.setting.definitions.get(part.data) if part.op == Op.SYM and part.args == (at,) else None
        return with_sequences_unfolded(meaning.at(part.args), at, algebra) if meaning else None

    return algebra.replaced(term, unfolded)


def linear_parts(term: Term, at: Term, algebra: Algebra) -> dict[Term, Term]:
    """Return the term as a combination of sequences at this index: each sequence, or 1, with its coefficient."""
    opened = algebra.expanded(with_sequences_unfolded(term, at, algebra), lambda bracket: at in bracket.free)
    parts: dict[Term, list[Product]] = {}
    for part in algebra.summands(opened, False):
        coefficient, sequence, _ = part.split_by(lambda base: at in base.free)
        parts.setdefault(algebra.multiplied(sequence), []).append(coefficient)
    return {sequence: algebra.added(algebra.collected(each)) for sequence, each in parts.items()}


def as_residual(name: str, algebra: Algebra, holds: Callable[[Term], bool]) -> Residual | None:
    """Return the fit of which the named sequence is the residual; None if `holds` does not show it to be one."""
    meaning = algebra.setting.definitions.get(name)
    if meaning is None or len(meaning.head.args) != 1 or meaning.body.op != Op.ADD or algebra.setting.shapes:
        return None
    head, (at,) = meaning.head, meaning.head.args
    parts = linear_parts(head, at, algebra)
    response = next((each for each, coefficient in parts.items() if coefficient is ONE and each.op == Op.SYM), None)
    regressors = tuple(each for each in parts if each is not response)
    # A mere deviation from the mean has rules of its own, and what meets a constraint is a weight, not data.
    if (
        response is None
        or regressors in ((), (ONE,))
        or any(response.data in c.names for c in algebra.setting.constraints)
    ):
        return None
    if not all(
        holds(equal(total(algebra.multiplied(head, each), at, algebra.setting.size), ZERO)) for each in regressors
    ):
        return None
    written = algebra.summands(with_sequences_unfolded(head, at, algebra), True)
    fit = [Product(-1).times(part) for part in written if part.bases != (response,)]
    whole = len(fit) < len(written)
    return Residual(head, response, algebra.added(fit) if whole else response - head, regressors)
