"""What is known of indices: where each ranges, which coincide, and how large each size must be."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from math import ceil, floor

from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError, RejectedError, UndefinedError
from derivations.terms.operators import Op
from derivations.terms.term import Term, by_key, index, node, num


def is_about_indices(relation: Term) -> bool:
    """Such a constraint (i != j) speaks of the claim's own indices; any other holds at every index."""
    return any(side.op == Op.INDEX for side in relation.args) and all(
        side.op == Op.INDEX or not side.free for side in relation.args
    )


@lru_cache(maxsize=256)
def _unused(size: Term, taken: frozenset[Term]) -> Term:
    return next(new for k in count() if (new := index(f"#{k} of {size.key}")) not in taken)


class Indices:
    def __init__(self, core: NormaliserCore) -> None:
        self._core = core
        self._setting = setting = core.setting
        self._ranges = {index(name): size for name, size in setting.ranges.items()}
        self._facts = [fact for fact in setting.assumptions if fact.kind == "constraint"]
        self._needed: dict[Term, int] = {}
        # Once fixed, no term may narrow the claim to larger samples.
        self.fixed = False
        self.sizes = {setting.size, *setting.ranges.values(), *[s for shape in setting.shapes.values() for s in shape]}

    def position(self, term: Term) -> Term:
        """The one way in which this index, or size, is written."""
        if term.op in (Op.INDEX, Op.NUM):
            return term
        if self._setting.random and not self._setting.random.isdisjoint(self._setting.reach(term)):
            raise OutOfReachError("an index or a size is random")
        return self._core.value(term).term()

    def size(self, variable: Term) -> Term:
        return self.position(self._ranges.get(variable, self._setting.size))

    def bound(self, size: Term, taken: Iterable[Term]) -> Term:
        """An index over 1..size that is not taken. No user can write its name, so no constraint restricts it."""
        if self._core.sealed and size not in self.sizes and size.op != Op.NUM:
            raise RejectedError("it takes for a size something that the claim does not")
        variable = _unused(size, frozenset(taken))
        self._ranges[variable] = size
        self.sizes.add(size)
        return variable

    def offset(self, position: Term, base: Term) -> int | None:
        """position - base, if that is a whole number."""
        gap = (self._core.value(position) - self._core.value(base)).constant
        return int(gap) if gap is not None and gap.denominator == 1 else None

    def least(self, size: Term) -> int:
        """The smallest value left to a size by the claim's literal indices and by the constraints."""
        return int(size.data) if size.op == Op.NUM else self._next_value(size, 1)

    def _next_value(self, size: Term, start: int) -> int:
        least, excluded = max(start, self._needed.get(size, 1)), set()
        for fact in self._facts:
            match fact.value:
                case Term(Op.GE, (side, Term(Op.NUM, _, k))) | Term(Op.LE, (Term(Op.NUM, _, k), side)) if side is size:
                    least = max(least, ceil(k))
                case Term(Op.GT, (side, Term(Op.NUM, _, k))) | Term(Op.LT, (Term(Op.NUM, _, k), side)) if side is size:
                    least = max(least, floor(k) + 1)
                case Term(Op.NE, (side, Term(Op.NUM, _, k))) if side is size:
                    excluded.add(k)
                case _:
                    continue
            self._core.cite(fact)
        return next(value for value in count(least) if value not in excluded)

    def need(self, size: Term, least: int) -> None:
        """The claim speaks of x_3, say, so it is a claim about samples of 3 or more."""
        if least <= self.least(size):
            return
        if size.op == Op.NUM:
            raise UndefinedError(f"a sample of {size.data} has no observation {least}")
        if self.fixed:
            raise RejectedError("it needs a larger sample than the claim does")
        self._needed[size] = least

    def conditions(self) -> list[Term]:
        return [node(Op.GE, size, least) for size, least in self._needed.items()]

    def inside(self, position: Term, size: Term) -> bool | None:
        """Whether the position is in 1..size; None if that cannot be told."""
        if position.op == Op.INDEX:
            return True if self.size(position) is size else None
        if position.op == Op.NUM:
            if position.data.denominator != 1:
                raise OutOfReachError("an index is not a whole number")
            if position.data < 1 or size.op == Op.NUM:
                return bool(position.data >= 1 and position.data <= size.data)
            self.need(size, int(position.data))
            return True
        beyond = self.offset(position, size)
        if beyond is not None and beyond <= 0:
            self.need(size, 1 - beyond)
        return None if beyond is None else beyond <= 0

    def delta(self, a: Term, b: Term) -> Ratio:
        ring = self._core.ring
        a, b = by_key([self.position(a), self.position(b)])
        gap = self.offset(a, b)
        if gap is not None:
            return ring.zero if gap else ring.one
        return ring.zero if self._distinct(a, b) or self._distinct(b, a) else ring.atom(node(Op.DELTA, a, b))

    def _distinct(self, a: Term, b: Term) -> bool:
        for fact in self._facts:
            relation = fact.value
            if relation and relation.op in (Op.NE, Op.LT, Op.GT) and is_about_indices(relation):  # noqa: SIM102
                if [self.position(side) for side in relation.args] == [a, b]:
                    self._core.cite(fact)
                    return True
        if a.op == Op.INDEX:
            return self.inside(b, self.size(a)) is False
        equation = self.size_equation(a, b)
        return equation is not None and self._next_value(*equation) != equation[1]

    def size_equation(self, a: Term, b: Term) -> tuple[Term, int] | None:
        """If a = b says that a size has some value, as 2 = n - 1 does: that size and value."""
        for size in by_key(self.sizes):
            if size.op == Op.SYM and not size.args and size.data in a.names | b.names:
                for gap in (a - b, b - a):
                    if (value := self.offset(size, gap)) is not None:
                        return size, value
        return None

    def order(self, a: Term, b: Term) -> Ratio:
        """The sign of b - a, as an atom whose square is 1 - δ and which changes sign with its arguments."""
        ring = self._core.ring
        a, b = self.position(a), self.position(b)
        if (gap := self.offset(b, a)) is not None:
            return ring.number((gap > 0) - (gap < 0))
        if a.key > b.key:
            return -self.order(b, a)
        if a.op == Op.INDEX and b in (num(1), self.size(a)):
            apart = ring.one - self.delta(a, b)
            return -apart if b is num(1) else apart
        return self._core.atom(node(Op.ORDER, a, b))

    def indicator(self, relation: Term) -> Ratio:
        """1 where a relation between indices holds, and 0 elsewhere."""
        if any(part.op == Op.SYM and part not in self.sizes for part in relation.walk()):
            raise OutOfReachError("a sum is restricted by a condition on the data")
        ring, same = self._core.ring, self.delta(*relation.args)
        if relation.op in (Op.EQ, Op.NE):
            return same if relation.op == Op.EQ else ring.one - same
        order = self.order(*relation.args) if relation.op in (Op.LT, Op.LE) else -self.order(*relation.args)
        return (ring.one + order + (same if relation.op in (Op.LE, Op.GE) else -same)) * ring.number(2) ** -1
