"""What is known of indices: where each ranges, which coincide, and how large each size must be."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from math import ceil, floor

from derivations.kernel.scalar.bounds import PositionBounds
from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.monomials import multiple
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError, RejectedError, UndefinedError
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, add, index, node, num, sorted_by_key


def is_about_indices(relation: Term) -> bool:
    """True if the relation compares a bare index with another, or with an index-free term, as i != j and i < n do.

    Such a constraint restricts the particular indices of the claim. Any other, such as x_i > 0, holds at every index.
    """
    return any(side.op == Op.INDEX for side in relation.args) and all(
        side.op == Op.INDEX or not side.free for side in relation.args
    )


def is_plain_size(limit: Term) -> bool:
    """True if a sum's upper limit can serve as a sample size as it stands, as n, n_i, 5 and 2n can.

    That is so of a symbol, and of any term that has no free index and is not an addition. It is False for n − 1, and
    for an index such as i.
    """
    return limit.op == Op.SYM or not (limit.free or limit.op == Op.ADD)


@lru_cache(maxsize=256)
def _unused(size: Term, taken: frozenset[Term]) -> Term:
    """The first index of this size that is not taken. Every claim asks for the same few, so they are cached here."""
    return next(new for k in count() if (new := index(f"#{k} of {size.key}")) not in taken)


class Indices:
    """Keeps track of one claim's subscripts, such as i and j, and of the sizes, such as n, up to which they run.

    It makes fresh indices, and tells whether two subscripts are equal, how they are ordered, and whether one is in
    range. It also records side conditions on sizes: a claim about x_3 needs n >= 3.
    """

    def __init__(self, core: NormaliserCore) -> None:
        self._core = core
        self._setting = setting = core.setting
        self._ranges = {index(name): size for name, size in setting.ranges.items()}
        self._facts = [fact for fact in setting.assumptions if fact.kind == "constraint"]
        self._needed: dict[Term, int] = {}
        # Once this is set, no term may narrow the claim to larger samples.
        self.sizes_are_final = False
        # The terms that are known to be whole numbers, at least 1.
        self.sizes = {setting.size, *setting.ranges.values(), *[s for shape in setting.shapes.values() for s in shape]}
        self.bounds = PositionBounds(core, self._least_of_atom)

    def is_size(self, term: Term) -> bool:
        """True if the term is known to be a whole number, at least 1. If one group's size n_i is, every group's is."""
        if term.op == Op.SYM and term.args:
            return any(size.op == Op.SYM and size.data == term.data for size in self.sizes)
        return term in self.sizes

    def _least_of_atom(self, atom: Term) -> int | None:
        if atom.op == Op.INDEX:
            return self._needed.get(atom, 1)
        return self.least_value(atom) if self.is_size(atom) else None

    def normal_position(self, term: Term) -> Term:
        """Return the normal form of an index or a size, as a term, so that n + 1 and 1 + n are one position.

        Raises OutOfReachError if it is random.
        """
        if term.op in (Op.INDEX, Op.NUM):
            return term
        if self._setting.random and not self._setting.random.isdisjoint(self._setting.names_used_by(term)):
            raise OutOfReachError("an index or a size is random")
        return self._core.value(term).term()

    def normal_limit(self, term: Term) -> Term:
        """Return the lower or upper limit of a sum or a product in normal form, as a term.

        Raises OutOfReachError if it is random or a fraction.
        """
        limit = self.normal_position(term)
        if limit.op == Op.NUM and limit.data.denominator != 1:
            raise OutOfReachError("the limit of a sum or a product is not a whole number")
        return limit

    def size(self, variable: Term) -> Term:
        """Return the upper limit of the range 1..size over which an index runs, in normal form.

        It is the sample size, unless the index has a range of its own.
        """
        return self.normal_position(self._ranges.get(variable, self._setting.size))

    def new_index(self, size: Term, taken: Iterable[Term]) -> Term:
        """Return a fresh index that runs over 1..size and is not among those taken, and record that `size` is a size.

        From then on `size` is known to be a whole number, at least 1. No user can write the index's name, so no
        constraint restricts it. Raises RejectedError if a certificate, rather than the claim, brings in the size.
        """
        if self._core.sealed and not self.is_size(size) and size.op != Op.NUM:
            raise RejectedError("it takes for a size something that the claim does not")
        variable = _unused(size, self._with_outer_indices(frozenset(taken)))
        self._ranges[variable] = size
        self.sizes.add(size)
        return variable

    def _with_outer_indices(self, taken: frozenset[Term]) -> frozenset[Term]:
        """These indices, and those on which their ranges depend: while j runs to n_i, i is in use too."""
        outer = [size.free for each in taken if (size := self._ranges.get(each)) and not size.free <= taken]
        return self._with_outer_indices(taken.union(*outer)) if outer else taken

    def offset(self, position: Term, base: Term) -> int | None:
        """Return position - base if that is a constant whole number, and otherwise None."""
        gap = (self._core.value(position) - self._core.value(base)).constant
        return int(gap) if gap is not None and gap.denominator == 1 else None

    def least_value(self, size: Term) -> int:
        """Return the smallest value of a size that the constraints and the claim's literal indices allow; at least 1.

        Only constraints that compare the size with a number, such as n > 2, are read, and they are recorded as used. A
        size that is a number gives itself.
        """
        return int(size.data) if size.op == Op.NUM else self._next_value(size, 1)

    def _next_value(self, size: Term, start: int) -> int:
        """The smallest value from `start` up that the size may take. It cites the constraints on the size."""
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

    def require_size(self, size: Term, least: int) -> None:
        """Record the side condition size >= least. A claim about x_3 is about samples of 3 or more.

        Raises UndefinedError if the size is a smaller number, and RejectedError if the sizes are final.
        """
        if least <= self.least_value(size):
            return
        if size.op == Op.NUM:
            raise UndefinedError(f"a sample of {size.data} has no observation {least}")
        if self.sizes_are_final:
            raise RejectedError("it needs a larger sample than the claim does")
        self._needed[size] = least

    def conditions(self) -> list[Term]:
        """Return the side conditions on sizes, such as n >= 3."""
        return [node(Op.GE, size, least) for size, least in self._needed.items()]

    def is_in_range(self, position: Term, size: Term) -> bool | None:
        """True if the position is in 1..size, False if it is outside, and None if that cannot be told.

        A position such as 3 or size − 2 is taken to be inside, and the side condition size >= 3 is recorded.
        """
        if position.op == Op.INDEX:
            own = self.size(position)
            if own is size or self.bounds.is_at_least(size - own, 0):
                return True
            return self._is_in_range_by_bounds(position, size) if size.free else None
        if size.free and size.op != Op.SYM:
            return self._is_in_range_by_bounds(position, size)
        if position.op == Op.NUM:
            if position.data.denominator != 1:
                raise OutOfReachError("an index is not a whole number")
            if position.data < 1 or size.op == Op.NUM:
                return bool(position.data >= 1 and position.data <= size.data)
            self.require_size(size, int(position.data))
            return True
        beyond = self.offset(position, size)
        if beyond is not None and beyond <= 0:
            self.require_size(size, 1 - beyond)
        return self._is_in_range_by_bounds(position, size) if beyond is None else beyond <= 0

    def _is_in_range_by_bounds(self, position: Term, size: Term) -> bool | None:
        """As `is_in_range`, from what the constraints show, and with no side condition."""
        is_at_least = self.bounds.is_at_least
        if is_at_least(position - size, 1) or is_at_least(-position, 0):
            return False
        # An index is at most its own size.
        slacks = [ZERO, *[self.size(each) - each for each in sorted_by_key(position.free)]]
        is_below = any(is_at_least(size - position - slack, 0) for slack in slacks)
        return True if is_below and is_at_least(position, 1) else None

    def delta(self, a: Term, b: Term) -> Ratio:
        """Return Kronecker's delta of two positions: 1 or 0 if it is known whether they are equal, or else an atom."""
        ring = self._core.ring
        a, b = sorted_by_key([self.normal_position(a), self.normal_position(b)])
        gap = self.offset(a, b)
        if gap is not None:
            return ring.zero if gap else ring.one
        if a.free and b.free and (a.op, b.op) != (Op.INDEX, Op.INDEX):
            a, b = self._without_common_shift(a, b)
        return ring.zero if self._distinct(a, b) or self._distinct(b, a) else ring.atom(node(Op.DELTA, a, b))

    def _without_common_shift(self, a: Term, b: Term) -> list[Term]:
        """Two positions with the same gap as a and b, in which nothing is subtracted: t − 1 and s − 2 give t + 1, s."""
        gap = self._core.value(a - b)
        if gap.below:
            return [a, b]
        added = add(*[multiple(scale, monomial) for scale, monomial in gap.monomials() if scale > 0])
        return sorted_by_key([self.normal_position(added), self.normal_position(added - (a - b))])

    def _distinct(self, a: Term, b: Term) -> bool:
        """True if a constraint, or the range of a, shows that a != b."""
        for fact in self._facts:
            relation = fact.value
            if not (relation and relation.op in (Op.NE, Op.LT, Op.GT) and is_about_indices(relation)):
                continue
            if [self.normal_position(side) for side in relation.args] == [a, b]:
                self._core.cite(fact)
                return True
        if self.bounds.facts and self.bounds.is_at_least(a - b, 1):
            return True
        if a.op == Op.INDEX:
            return self.is_in_range(b, self.size(a)) is False
        equation = self.size_equation(a, b)
        return equation is not None and self._next_value(*equation) != equation[1]

    def size_equation(self, a: Term, b: Term) -> tuple[Term, int] | None:
        """Solve a = b for a size symbol such as n, and return that symbol with its whole-number value.

        For example, 2 = n - 1 gives (n, 3). Returns None unless a - b is plus or minus one such symbol, plus a whole
        number.
        """
        for size in sorted_by_key(self.sizes):
            if size.op == Op.SYM and not size.args and size.data in a.names | b.names:
                for gap in (a - b, b - a):
                    if (value := self.offset(size, gap)) is not None:
                        return size, value
        return None

    def order(self, a: Term, b: Term) -> Ratio:
        """Return the sign of b - a for two subscripts, as a normal form: 1 if a < b, 0 if a = b, and -1 if a > b.

        If that is not known, the result is symbolic. An index compared with 1 or with its own upper limit is written by
        Kronecker's delta. Otherwise it is an unevaluated sign, whose square simplifies to 1 - δ(a, b).
        """
        ring = self._core.ring
        a, b = self.normal_position(a), self.normal_position(b)
        if (gap := self.offset(b, a)) is not None:
            return ring.number((gap > 0) - (gap < 0))
        if a.key > b.key:
            return -self.order(b, a)
        if a.op == Op.INDEX and b in (num(1), self.size(a)):
            apart = ring.one - self.delta(a, b)
            return -apart if b is num(1) else apart
        return self._core.atom(node(Op.ORDER, a, b))

    def indicator(self, relation: Term) -> Ratio:
        """Return the normal form that is 1 where a relation between indices, such as i < j, holds, and 0 elsewhere.

        Raises OutOfReachError if the relation has a symbol that is not a size, as x_i > 0 has.
        """
        if any(part.op == Op.SYM and part not in self.sizes for part in relation.walk()):
            raise OutOfReachError("a sum is restricted by a condition on the data")
        ring, same = self._core.ring, self.delta(*relation.args)
        if relation.op in (Op.EQ, Op.NE):
            return same if relation.op == Op.EQ else ring.one - same
        order = self.order(*relation.args) if relation.op in (Op.LT, Op.LE) else -self.order(*relation.args)
        return (ring.one + order + (same if relation.op in (Op.LE, Op.GE) else -same)) * ring.number(2) ** -1
