"""Lower bounds on the gap between two positions, such as t and t − h, from the constraints on indices and sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import ceil, floor

from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.ratio import Ratio
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term

_LINEAR = frozenset({Op.INDEX, Op.SYM, Op.NUM, Op.ADD, Op.NEG, Op.LT, Op.LE, Op.GT, Op.GE})


def _is_a_bound(relation: Term, setting: Setting) -> bool:
    """True for an inequality such as h ≥ 0, t > s or t ≥ h + 1, which is about the claim's own indices and letters."""
    is_about_own_indices = all(side.op == Op.INDEX or not side.free for side in relation.args)
    return (
        relation.ops <= _LINEAR
        and is_about_own_indices
        and not any(name.slots or setting.meaning(name) or name in setting.shapes for name in relation.names)
    )


class PositionBounds:
    """Proves lower bounds on whole numbers such as t − h, from the constraints on indices and sizes.

    `least_of_atom` returns the least value of an index or a size, and None for any other atom.
    """

    def __init__(self, core: NormaliserCore, least_of_atom: Callable[[Term], int | None]) -> None:
        self._core, self._least_of_atom = core, least_of_atom
        constraints = (fact for fact in core.setting.assumptions if fact.kind == "constraint")
        self.facts = [fact for fact in constraints if fact.value and _is_a_bound(fact.value, core.setting)]

    def is_at_least(self, whole_number: Term, least: int) -> bool:
        """True if the integer-valued term, such as t − h, is shown to be at least `least`; False if that is not shown.

        It uses the least values of indices and sizes, and at most one further inequality constraint, such as t > h. Any
        constraint that it relies on is recorded as used by the proof.
        """
        value = self._core.value(whole_number)
        if (bound := self._by_atoms(value)) is not None and ceil(bound) >= least:
            return True
        for fact, excess, is_strict in self._excesses():
            if (bound := self._by_atoms(value - excess)) is None:
                continue
            if (floor(bound) + 1 if is_strict else ceil(bound)) >= least:
                self._core.cite(fact)
                return True
        return False

    def is_positive(self, letter: Term) -> bool:
        """True if a constraint such as h ≥ 1 shows the symbol to be positive. It need not be a whole number."""
        return any(letter.data in fact.value.names for fact in self.facts if fact.value) and self.is_at_least(letter, 1)

    def _excesses(self) -> Iterator[tuple[Assumption, Ratio, bool]]:
        """Each bound, with its greater side less its smaller, and whether it is strict."""
        for fact in self.facts:
            if relation := fact.value:
                greater, smaller = relation.args if relation.op in (Op.GT, Op.GE) else relation.args[::-1]
                yield fact, self._core.value(greater - smaller), relation.op in (Op.GT, Op.LT)

    def _by_atoms(self, value: Ratio) -> Fraction | None:
        """The least value of a constant plus positive multiples of indices and sizes. None for any other value."""
        if value.below:
            return None
        bound = Fraction(0)
        for scale, monomial in value.monomials():
            if not monomial:
                bound += scale
                continue
            (atom, power), *more = monomial
            if more or power != 1 or scale < 0 or (least := self._least_of_atom(atom)) is None:
                return None
            bound += scale * least
        return bound
