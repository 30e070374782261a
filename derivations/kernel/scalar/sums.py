"""Summing a normal form over an index: each monomial in the index becomes a power sum."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, permutations
from itertools import product as cartesian_product

from flint import fmpq_poly

from derivations.kernel import work_limits
from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.indices import Indices, is_plain_size
from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.polynomials import as_fraction
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.rules import first_answer
from derivations.kernel.scalar.side_conditions import SideConditions
from derivations.kernel.scalar.signs import Signs
from derivations.kernel.work_limits import OutOfReachError, check_limit
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, add, at_index, index, mul, num, sorted_by_key, substitute, total

# A sum up to one of these indices, such as the sum of the shocks up to period t, takes that index as its size.
_PERIODS = frozenset(map(index, "ts"))


def _has_an_index(limit: Term) -> bool:
    """True if a limit is an index, or is near one, and so cuts short the range of another. i is; n_i and t are not."""
    if limit.op == Op.SYM or not limit.free or not _PERIODS.isdisjoint(limit.free):
        return False
    return limit.op == Op.INDEX or any(map(_has_an_index, limit.args))


class Sums:
    """Finds the normal forms of sums over an index, by linearity.

    What is left are power sums: sums of one monomial, such as Σ x_i² y_i, each treated as a variable.
    """

    def __init__(self, core: NormaliserCore, indices: Indices, signs: Signs, conditions: SideConditions) -> None:
        self._core, self._indices, self._signs, self._conditions = core, indices, signs, conditions
        self._ring, self._value = core.ring, core.value
        self._power_sums: dict[tuple[Monomial, Term], Ratio] = {}

    def value(self, term: Term) -> Ratio:
        """Return the normal form of an `Op.SUM` term, which may have other limits than 1 and n, and conditions.

        It may record a side condition, such as that the range does not run backwards. Raises OutOfReachError for a
        condition on the data, or for limits that it cannot handle, such as j from i + 2.
        """
        _, variable, first, last, *conditions = term.args
        if variable in first.free or variable in last.free:
            raise OutOfReachError("a sum's index is in its own limit")
        first, last = self._indices.normal_limit(first), self._indices.normal_limit(last)
        if first.op == last.op == Op.NUM and last.data - first.data < work_limits.MAX_WRITTEN_OUT:
            return self._ring.sum(self._at(term, num(k)) for k in range(int(first.data), int(last.data) + 1))
        if first is ONE and not conditions and (is_plain_size(last) or last in _PERIODS):
            variable = self._indices.new_index(last, term.free)
            return self.over(self._at(term, variable), variable)
        with self._conditions.on_part_of_the_range():
            if first.op != Op.NUM and not _has_an_index(first) and self._indices.bounds.is_at_least(first, 1):
                self._require_forward_range(first, last)
                whole, before = (term.with_args([*term.args[:2], ONE, end, *conditions]) for end in (last, first - 1))
                return self._value(whole - before)
            if _has_an_index(first) or _has_an_index(last):
                return self._between_indices(term, first, last)
            return self._with_ends(term, first, last)

    def _require_forward_range(self, first: Term, last: Term) -> None:
        """Record the side condition that first..last does not run backwards, unless that is shown. It may be empty."""
        count = last - self._value(first - 1).term()
        if not self._indices.bounds.is_at_least(count, 0):
            self._conditions.require(Term(Op.GE, (count, num(0))))

    def _at(self, term: Term, position: Term) -> Ratio:
        """The summand at one position, or 0 where the sum's conditions fail."""
        body, variable, _, _, *conditions = term.args
        kept = self._ring.product(self._indices.indicator(substitute(c, {variable: position})) for c in conditions)
        return kept and self._core.reduced(kept * self._value(at_index(body, variable, position)))

    def _with_ends(self, term: Term, first: Term, last: Term) -> Ratio:
        """A sum from a to n + b is the sum from 1 to n, with some terms added or removed at each end."""
        size = add(*[part for part in last.args if part.op != Op.NUM]) if last.op == Op.ADD else last
        beyond = self._indices.offset(last, size)
        if beyond is None:
            raise OutOfReachError("the limit of a sum is not a whole number")
        variable = self._indices.new_index(size, term.free)
        whole = self.over(self._at(term, variable), variable)
        if first.op != Op.NUM:
            raise OutOfReachError("a sum starts at a size")
        start = int(first.data)
        check_limit(abs(start) + abs(beyond), work_limits.MAX_WRITTEN_OUT, "terms added to or removed from a sum")
        self._indices.require_size(size, start - 1 - beyond)
        more = [*map(num, range(start, 1)), *[size + k for k in range(1, beyond + 1)]]
        fewer = [*map(num, range(1, start)), *[size + k for k in range(beyond + 1, 1)]]
        return (
            whole + self._ring.sum(self._at(term, p) for p in more) - self._ring.sum(self._at(term, p) for p in fewer)
        )

    def _between_indices(self, term: Term, first: Term, last: Term) -> Ratio:
        """A limit that is another index, or next to it, is a condition: j from i + 1 is j > i."""
        body, variable, _, _, *conditions = term.args
        limit, relations = (first, {0: Op.GE, 1: Op.GT}) if first.free else (last, {0: Op.LE, -1: Op.LT})
        if not (first.free or last.free):
            raise OutOfReachError("the limit of a sum is not a whole number")
        other, *more = first.free | last.free
        gap = self._indices.offset(limit, other)
        relation = None if gap is None else relations.get(gap)
        size = self._indices.size(other)
        if more or relation is None or (last is not size if first.free else first is not ONE):
            raise OutOfReachError("the limits of a sum depend on an index")
        return self._value(Term(Op.SUM, (body, variable, ONE, size, Term(relation, (variable, other)), *conditions)))

    def over(self, summand: Ratio, variable: Term) -> Ratio:
        """Return the sum of a normal form over the whole range of an index made by `Indices.new_index`."""
        is_nonzero = self._signs.is_nonzero
        return summand.map_linearly(lambda atom: variable in atom.free, partial(self._power_sum, variable), is_nonzero)

    def _power_sum(self, variable: Term, monomial: Monomial) -> Ratio:
        key = monomial, variable
        if key not in self._power_sums:
            self._power_sums[key] = self._new_power_sum(monomial, variable)
        return self._power_sums[key]

    def _new_power_sum(self, monomial: Monomial, variable: Term) -> Ratio:
        size = self._indices.size(variable)
        if not monomial:
            return self._value(size)
        if len(monomial) == 1 and monomial[0][0] is variable and monomial[0][1] > 0:
            return self._faulhaber(monomial[0][1], self._value(size))
        if (answer := first_answer(self._core.rules.power_sum_hooks, monomial, variable)) is not None:
            return answer
        if all(base.op == Op.SYM and base.free == {variable} and power > 0 for base, power in monomial):
            # The commonest case, such as Σ x_i² y_i, has one spelling.
            name = self._indices.new_index(size, ())
            if name is variable:
                return self._core.atom(total(product(monomial), name, size))
        body, inner = self.as_one_sum(monomial, under=[variable])
        variables = [variable, *inner]
        for factor in body.args if body.op == Op.MUL else [body]:
            is_positive_power = factor.op == Op.POW and factor.args[1].op == Op.NUM and factor.args[1].data > 0
            base = factor.args[0] if is_positive_power else factor
            if base.op == Op.DELTA and (picked := self._picked(base, variables)):
                rest = [other for other in variables if other not in picked]
                return self.over_all(self._value(substitute(body, picked)), rest)
        return self._canonical(body, variables)

    def _picked(self, delta: Term, variables: Sequence[Term]) -> dict[Term, Term]:
        """The index that a delta removes, with its replacement: Σ_i δ(i, j) f(i) is f(j), if j is in the range of i."""
        for variable, other in (delta.args, delta.args[::-1]):
            if variable in variables and self._indices.is_in_range(other, self._indices.size(variable)):
                return {variable: other}
        return {}

    def over_all(self, summand: Ratio, variables: Iterable[Term]) -> Ratio:
        """Return the sum of a normal form over the whole ranges of several indices, listed outermost first."""
        for variable in self.innermost_first(variables):
            summand = self.over(summand, variable)
        return summand

    def innermost_first(self, variables: Iterable[Term]) -> list[Term]:
        """Given indices listed outermost first, return them in an order in which they can be summed.

        The list is reversed if the range of one depends on an index, as when j runs to n_i. Otherwise it is unchanged.
        """
        variables = list(variables)
        return variables[::-1] if any(self._indices.size(each).free for each in variables) else variables

    def as_one_sum(
        self,
        monomial: Monomial,
        avoiding: Iterable[Term] = (),
        *,
        under: Sequence[Term] = (),
        opens_groups: bool = False,
    ) -> tuple[Term, list[Term]]:
        """Rewrite a product of sums as one multiple sum, and return its summand and the list of its new indices.

        (Σ x_i)² gives x_i x_j, with i and j. Factors that are not sums stay in the summand; if none is a sum, the list
        is empty. No new index is one of those in `avoiding`.

        A sum whose limit depends on an index, such as one up to n_i, is left whole inside the summand if i is a new
        index or is in `under`, the indices of enclosing sums. With `opens_groups`, it is merged like any other.
        """
        taken = set(avoiding).union(*[base.free for base, _ in monomial])
        factors: list[Term] = []
        found: list[Term] = []
        for base, power in monomial:
            if base.op != Op.SUM or power < 0:
                factors.append(product([(base, power)]))
                continue
            for _ in range(power):
                body = base
                while body.op == Op.SUM and (opens_groups or body.args[3].free.isdisjoint([*under, *found])):
                    found.append(self._indices.new_index(body.args[3], taken))
                    taken.add(found[-1])
                    body = substitute(body.args[0], {body.args[1]: found[-1]})
                factors.append(body)
        return mul(*factors), found

    def _canonical(self, body: Term, variables: Sequence[Term]) -> Ratio:
        """Sums that do not separate are one atom: the least of its spellings over all namings of the indices."""
        sizes = sorted_by_key(set(map(self._indices.size, variables)))
        by_size = [[each for each in variables if self._indices.size(each) is size] for size in sizes]
        check_limit(max(map(len, by_size)), work_limits.MAX_LINKED_SUMS, "nested sums that do not separate")
        check_limit(len(variables), work_limits.MAX_SUMS_OF_ALL_SIZES, "nested sums of several sizes")
        taken = body.free.difference(variables)
        names: list[Term] = []
        for variable in chain(*by_size):
            names.append(self._indices.new_index(self._indices.size(variable), [*taken, *names]))
        spellings: dict[Term, Ratio] = {}
        for orders in cartesian_product(*map(permutations, by_size)):
            summand = self._value(substitute(body, dict(zip(chain(*orders), names, strict=True))))
            parts = summand.collect(lambda atom: not atom.free.isdisjoint(names))
            if len(parts) != 1 or not product(parts[0][0]).free.issuperset(names):
                return self.over_all(summand, names)
            spelling, scale = product(parts[0][0]), parts[0][1]
            if not spellings.setdefault(spelling, scale) + scale:
                return self._ring.zero  # Renaming the indices changes its sign.
        atom = min(spellings, key=lambda spelling: spelling.key)
        scale = spellings[atom]
        for name in reversed(names):
            atom = total(atom, name, self._indices.size(name))
        return scale * self._core.atom(atom)

    def _faulhaber(self, power: int, size: Ratio) -> Ratio:
        """1^k + ... + n^k = (B(n + 1) - B(1)) / (k + 1), for the Bernoulli polynomial B of degree k + 1."""
        shifted = fmpq_poly.bernoulli_poly(power + 1)(fmpq_poly([1, 1])) / (power + 1)
        scales = [as_fraction(scale) for scale in shifted.coeffs()]
        return self._ring.sum(self._ring.number(scale) * size**k for k, scale in enumerate(scales) if k)
