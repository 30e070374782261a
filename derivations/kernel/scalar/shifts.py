"""Power sums whose index is shifted or reversed, as in Σ x_{t−1} x_t and Σ ε_{t−j}. These make sums telescope."""

from __future__ import annotations

from derivations.kernel import work_limits
from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import check_limit
from derivations.terms.operators import Op
from derivations.terms.term import Term, num, substitute

# A summand of these has a value at every index, so it may be read beyond the ends of its sum.
_DEFINED_EVERYWHERE = frozenset({Op.SYM, Op.INDEX, Op.E, Op.SUM})


class ShiftedSums:
    """The rule that removes a lag, a lead or a reversal from a sum's subscripts, so that sums can telescope.

    For example, Σ x_{t−1} over 1..n becomes Σ x_t + x_0 − x_n. With several subscripts, the sum is shifted until the
    largest is t itself. Making one adds the rule to the normaliser.
    """

    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._ring, self._value = normaliser.ring, normaliser.value
        self._indices, self._sums = normaliser.indices, normaliser.sums
        normaliser.rules.power_sum_hooks.append(self.power_sum)

    def power_sum(self, monomial: Monomial, variable: Term) -> Ratio | None:
        """Return the monomial's sum over the index, with a shifted or reversed subscript undone.

        For example, Σ x_{t−1} is Σ x_t + x_0 − x_n. Return None if it has no such subscript, or if the sum cannot be
        moved.
        """
        if not any(Op.ADD in base.ops for base, _ in monomial):
            return None
        body = product(monomial)
        for base, power in monomial:
            if base.op == Op.DELTA and power > 0 and (picked := self._picked(base, body, variable)) is not None:
                return picked
        if not all(_is_defined_everywhere(base, power) for base, power in monomial):
            return None
        subscripts = {arg for part in body.walk() if part.op == Op.SYM for arg in part.args if variable in arg.free}
        slopes = {self._slope(self._value(each), variable) for each in subscripts}
        if slopes == {-1}:
            mirrored = self._indices.size(variable) + 1 - variable
            return self._sums.over(self._value(substitute(body, {variable: mirrored})), variable)
        if slopes != {1}:
            return None
        latest = max(_constant_part(self._value(each)) for each in subscripts)
        return self._moved(body, variable, -latest) if latest else None

    def _slope(self, position: Ratio, variable: Term) -> int | None:
        """1 if the position is the index plus something, −1 if it is something less the index, and otherwise None."""
        for slope in (1, -1):
            rest = position - self._ring.number(slope) * self._value(variable)
            if all(variable not in atom.free for atom in rest.atoms()):
                return slope
        return None

    def _moved(self, body: Term, variable: Term, steps: int) -> Ratio:
        """Return the normal form of the body's sum, with the index moved by k = `steps`.

        Σ f(t) = Σ f(t + k) + f(1) + … + f(k) − f(n + 1) − … − f(n + k), and likewise for a negative k.
        """
        check_limit(abs(steps), work_limits.MAX_WRITTEN_OUT, "periods in a lag")
        size = self._indices.size(variable)

        def at(position: Term) -> Ratio:
            return self._value(substitute(body, {variable: position}))

        ends = self._ring.sum(at(num(k)) - at(size + k) for k in range(min(steps, 0) + 1, max(steps, 0) + 1))
        return self._sums.over(at(variable + steps), variable) + (ends if steps > 0 else -ends)

    def _picked(self, delta: Term, body: Term, variable: Term) -> Ratio | None:
        """The one term that a delta such as δ(s − 1, t) leaves of a sum over s, or None if that cannot be told."""
        gap = delta.args[0] - delta.args[1]
        if Op.ADD not in delta.ops or (slope := self._slope(self._value(gap), variable)) is None:
            return None
        position = self._indices.normal_position(variable - slope * gap)
        inside = self._inside(position, self._indices.size(variable))
        return inside and inside * self._value(substitute(body, {variable: position}))

    def _inside(self, position: Term, size: Term) -> Ratio | None:
        """The value that is 1 where the position is in 1..size and 0 elsewhere: 1 − δ(t, 1) for t − 1. Or None."""
        if (is_inside := self._indices.is_in_range(position, size)) is not None:
            return self._ring.one if is_inside else self._ring.zero
        for other in position.free:
            steps = self._indices.offset(position, other)
            if steps is not None and self._indices.size(other) is size:
                check_limit(abs(steps), work_limits.MAX_WRITTEN_OUT, "periods in a lag")
                edges = [num(k + 1) for k in range(-steps)] + [size - k for k in range(steps)]
                return self._ring.one - self._ring.sum(self._indices.delta(other, edge) for edge in edges)
        return None


def _is_defined_everywhere(base: Term, power: int) -> bool:
    """True if this factor has a value at every index. So has φ^t, whose base is required not to be zero."""
    if base.op in (Op.POW, Op.EXP):
        return not any(name.slots for name in base.names)
    is_polynomial = base.ops.isdisjoint((Op.DIV, Op.LOG, Op.SQRT, Op.DELTA, Op.ORDER)) and not any(
        part.op == Op.POW and not (part.args[1].op == Op.NUM and part.args[1].data > 0) for part in base.walk()
    )
    return base.op in _DEFINED_EVERYWHERE and power > 0 and is_polynomial


def _constant_part(position: Ratio) -> int:
    """The whole number that is added in a subscript: −1 for t − 1."""
    return sum(int(scale) for scale, monomial in position.monomials() if not monomial)
