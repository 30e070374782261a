"""Recognising a defined sequence as the residual of a least-squares fit, whatever formula defines it."""

from collections.abc import Callable
from typing import NamedTuple

from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import Product
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, equal, total


class Residual(NamedTuple):
    """A sequence, `head`, that is known to be the residual of a least-squares fit of `response` on `regressors`.

    An intercept is the regressor 1. `response` is `fit` plus `sign` times `head`. The sign is -1 in a course whose
    residual is fitted less observed.
    """

    head: Term
    response: Term
    fit: Term
    regressors: tuple[Term, ...]
    sign: int

    @property
    def usual(self) -> Term:
        """The residual with the usual sign, observed less fitted: `head`, or its negative."""
        return self.head if self.sign > 0 else -self.head


def with_sequences_unfolded(term: Term, at: Term, algebra: Algebra) -> Term:
    """Return the term with each defined symbol that has the index `at`, such as ŷᵢ, replaced by its definition.

    This is repeated until none is left.
    """

    def unfolded(part: Term) -> Term | None:
        meaning = algebra.setting.definitions.get(part.data) if part.op == Op.SYM and part.args == (at,) else None
        return with_sequences_unfolded(meaning.at(part.args), at, algebra) if meaning else None

    return algebra.replaced(term, unfolded)


def linear_parts(term: Term, at: Term, algebra: Algebra) -> dict[Term, Term]:
    """Return the term as a linear combination: a map from each part that has the index `at` to its coefficient.

    a + b xᵢ gives {1: a, xᵢ: b}, so the constant is under the key 1. Defined symbols with that index, such as ŷᵢ, are
    first replaced by their definitions, and brackets with it are multiplied out.
    """
    opened = algebra.expanded(with_sequences_unfolded(term, at, algebra), lambda bracket: at in bracket.free)
    parts: dict[Term, list[Product]] = {}
    for part in algebra.summands(opened, False):
        coefficient, sequence, _ = part.split_by(lambda base: at in base.free)
        parts.setdefault(algebra.multiplied(sequence), []).append(coefficient)
    return {sequence: algebra.added(algebra.collected(each)) for sequence, each in parts.items()}


def as_residual(name: str, algebra: Algebra, holds: Callable[[Term], bool]) -> Residual | None:
    """If the defined sequence `name` is a least-squares residual, return its response, fit and regressors; else None.

    `holds` says whether a claim is proved, and must prove the sequence orthogonal to each regressor. A mere deviation
    from the mean gives None, as does any sequence in a setting with matrices.
    """
    meaning = algebra.setting.definitions.get(name)
    if meaning is None or len(meaning.head.args) != 1 or meaning.body.op != Op.ADD or algebra.setting.shapes:
        return None
    head, (at,) = meaning.head, meaning.head.args
    parts = linear_parts(head, at, algebra)
    signs = {each: algebra.product(factor) for each, factor in parts.items() if each.op == Op.SYM}
    response = next((each for each, factor in signs.items() if factor in (Product(1), Product(-1))), None)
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
    sign = int(signs[response].scale)
    fit = [Product(-sign).times(part) for part in written if part.bases != (response,)]
    # Where the response stands inside a deviation, the fit is not written apart from it.
    apart = algebra.added(fit) if len(fit) < len(written) else algebra.added([response, Product(-sign, ((head, 1),))])
    return Residual(head, response, apart, regressors, sign)
