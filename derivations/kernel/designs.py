"""Least squares on any number of regressors, decided by the normal equations alone.

A design is the columns x_{i,first}, …, x_{i,last}, with or without a constant, and has full rank. Its leverages h(a, b)
and weights w(j, a) are atoms: the fitted value at a is Σ_b h(a, b) y_b, and coefficient j is Σ_a w(j, a) y_a. Every
rule says one thing: a combination f of the design's own columns is fitted exactly. So Σ_a h(a, b) f_a is f_b, and
Σ_a w(j, a) f_a is the coefficient of column j in f.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derivations.kernel.scalar.monomials import Monomial
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import NONNEGATIVE
from derivations.kernel.work_limits import MAX_WRITTEN_OUT, OutOfReachError
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, add, index, mul, node, num, sorted_by_key, substitute, total

# The bound indices of a design in normal form.
_ROW, _COLUMN = index("#row"), index("#column")
_OF_A_FIT = (Op.LEVERAGE, Op.WEIGHT)


def _column_range(design: Term) -> tuple[Term, Term]:
    """The numbers of a design's first and last regressors."""
    return design.args[0].args[2], design.args[0].args[3]


def _column_count(design: Term) -> Term:
    """The number of a design's columns, its constant included."""
    first, last = _column_range(design)
    return last - first + (2 if design.data else 1)


def _factors(body: Term) -> list[Term]:
    """The factors of a product of atoms, with a square given as two."""
    found: list[Term] = []
    for factor in body.args if body.op == Op.MUL else (body,):
        found += [factor.args[0]] * 2 if factor.op == Op.POW and factor.args[1] is num(2) else [factor]
    return found


def _rows_of(factor: Term) -> tuple[Term, ...]:
    """The observations at which a leverage or a weight is taken."""
    return factor.args[1:] if factor.op == Op.LEVERAGE else factor.args[2:]


def _is_linear_in_row(factor: Term, row: Term) -> bool:
    """True if the factor is a leverage or a weight that has this index as one observation, and nowhere else."""
    if factor.op not in _OF_A_FIT:
        return False
    return row in _rows_of(factor) and sum(row in arg.free for arg in factor.args) == 1


def _other_row(leverage: Term, row: Term) -> Term:
    """Return the observation of a leverage h(a, b) that is not `row`."""
    return leverage.args[2] if leverage.args[1] is row else leverage.args[1]


class DesignRules:
    """The rules that simplify the leverages and weights of a least-squares fit with any number of regressors.

    A leverage h(a, b) is an entry of the hat matrix, and a weight w(j, a) is an entry of (X'X)⁻¹X'. Their sums are
    simplified by the normal equations: Σ_a h(a, b) x_aj is x_bj. Making one adds the rules to the normaliser. They
    record the side condition that X has full rank.
    """

    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._normaliser, self._indices, self._value = normaliser, normaliser.indices, normaliser.value
        self._designs: dict[Term, Term] = {}
        normaliser.rules.value.update({Op.LEVERAGE: self._leverage, Op.WEIGHT: self._weight})

    # The designs.

    def _design(self, written: Term) -> Term:
        """Return a design in normal form, and record the side condition that it has full rank."""
        if written not in self._designs:
            design = self._normal_design(written)
            if design not in self._designs.values():
                self._introduce(design)
            self._designs[written] = design
        return self._designs[written]

    def _normal_design(self, written: Term) -> Term:
        """Return the design with standard bound indices and normalised limits. Raises OutOfReachError if not plain."""
        run, row, size = written.args
        body, column, first, last = run.args
        is_plain = body.op == Op.SYM and sorted_by_key(body.args) == sorted_by_key([row, column])
        if written.free or row is column or not is_plain or self._normaliser.setting.meaning(body.data):
            raise OutOfReachError("the regressors are not the members of one undefined sequence with two indices")
        first, last, size = map(self._indices.normal_position, (first, last, size))
        columns = node(Op.RUN, substitute(body, {row: _ROW, column: _COLUMN}), _COLUMN, first, last)
        return node(Op.DESIGN, columns, _ROW, size, data=written.data)

    def _introduce(self, design: Term) -> None:
        """Record what a new design needs and implies. The rule for sums is added only once there is a design."""
        normaliser, size = self._normaliser, design.args[2]
        normaliser.conditions.record(node(Op.NE, design, 0), "a least-squares fit")
        if not self._designs:
            normaliser.rules.power_sum_hooks.append(self._power_sum)
        self._indices.new_index(_column_range(design)[1], ())
        # The squared entries of I - H add up to n less the number of columns, which so cannot be negative.
        a = self._indices.new_index(size, ())
        b = self._indices.new_index(size, [a])
        entry = node(Op.DELTA, a, b) - node(Op.LEVERAGE, design, a, b)
        normaliser.spreads.append(total(total(entry**2, b, size), a, size))

    def _is_at_most(self, a: Term, b: Term) -> bool:
        """True if the known signs show that a ≤ b."""
        gap = self._value(b) - self._value(a)
        return self._normaliser.signs.of_ratio(gap).implies(NONNEGATIVE)

    def _is_within(self, small: Term, large: Term) -> bool:
        """True if every column of one design is a column of the other."""
        if small is large:
            return True
        if small.args[0].args[0] is not large.args[0].args[0] or small.args[2] is not large.args[2]:
            return False
        (first, last), (start, end) = _column_range(small), _column_range(large)
        return (large.data or not small.data) and self._is_at_most(start, first) and self._is_at_most(last, end)

    def _values_outside(self, position: Term, design: Term) -> list[Term] | None:
        """Return the few values of a position that number no regressor of the design; None if they are not known."""
        first, last = _column_range(design)
        if position.op == Op.INDEX:
            size = self._indices.size(position)
            beyond = 0 if self._is_at_most(size, last) else self._indices.offset(size, last)
            if beyond is None or first.op != Op.NUM or first.data + beyond > MAX_WRITTEN_OUT:
                return None
            return [*map(num, range(1, int(first.data))), *[last + step for step in range(1, beyond + 1)]]
        if position.free:
            return None
        if position is last:
            return []
        if self._is_at_most(position + 1, first) or self._is_at_most(last + 1, position):
            return [position]
        if not self._is_at_most(first, position):
            return None
        return [] if self._is_at_most(position, last) or self._indices.is_in_range(position, last) else None

    # Leverages and weights.

    def _leverage(self, term: Term) -> Ratio:
        """Return the normal form of an `Op.LEVERAGE` term, in atoms of the fit that leaves no regressor out."""
        design = self._design(term.args[0])
        a, b, *skipped = map(self._indices.normal_position, term.args[1:])
        whole = self._normaliser.atom(node(Op.LEVERAGE, design, *sorted_by_key([a, b])))
        if not skipped:
            return whole
        # The weights of regressor m are its residuals on the others, scaled. Without m, that direction is lost.
        lost = self._value(node(Op.WEIGHT, design, skipped[0], a) * node(Op.WEIGHT, design, skipped[0], b))
        return whole - lost * self._squared_length(design, skipped[0]) ** -1

    def _weight(self, term: Term) -> Ratio:
        """Return the normal form of an `Op.WEIGHT` term, in atoms of the fit that leaves no regressor out."""
        design = self._design(term.args[0])
        position, row, *skipped = map(self._indices.normal_position, term.args[1:])
        if position is ZERO:
            is_absent = not design.data
        else:
            is_absent = position.op != Op.INDEX and bool(self._values_outside(position, design))
        whole = self._value(ZERO) if is_absent else self._normaliser.atom(node(Op.WEIGHT, design, position, row))
        if not skipped:
            return whole
        lost = self._value(node(Op.WEIGHT, design, skipped[0], row) * self._cross(design, position, skipped[0]))
        return whole - lost * self._squared_length(design, skipped[0]) ** -1

    def _cross(self, design: Term, j: Term, m: Term) -> Term:
        """Σ_a w(j, a) w(m, a), which is entry j, m of (X'X)⁻¹."""
        row = self._indices.new_index(design.args[2], j.free | m.free)
        return total(node(Op.WEIGHT, design, j, row) * node(Op.WEIGHT, design, m, row), row, design.args[2])

    def _squared_length(self, design: Term, position: Term) -> Ratio:
        """Σ_a w(m, a)² for a regressor m of the design. It is not zero, since Σ_a w(m, a) x_am is 1."""
        outside = self._values_outside(position, design)
        if outside is None or any(self._indices.delta(position, value) for value in outside):
            raise OutOfReachError("a regressor is left out that may not be in the model")
        length = self._value(self._cross(design, position, position))
        self._normaliser.signs.nonzero_primes.update(dict.fromkeys(length.factors()[1]))
        return length

    # Sums.

    def _power_sum(self, monomial: Monomial, variable: Term) -> Ratio | None:
        """The sum of a monomial, if the normal equations settle the sum over one of its indices; otherwise None."""
        if all(Op.DESIGN not in base.ops for base, _ in monomial):
            return None
        sums = self._normaliser.sums
        body, inner = sums.as_one_sum(monomial)
        factors, variables = _factors(body), [variable, *inner]
        for summed in variables:
            own = [factor for factor in factors if summed in factor.free]
            if (settled := self._sum_of(own, summed)) is not None:
                rest = mul(*[factor for factor in factors if summed not in factor.free])
                others = [each for each in variables if each is not summed]
                return sums.over_all(self._value(rest * settled), others)
        return None

    def _sum_of(self, factors: Sequence[Term], summed: Term) -> Term | None:
        """The sum of a product of one or two atoms over an index, or None if no rule gives it."""
        if len(factors) not in (1, 2):
            return None
        a, b = factors[0], factors[1] if len(factors) == 2 else ONE
        for fit, other in ((a, b), (b, a)):
            if fit.op not in _OF_A_FIT:
                continue
            if fit.op == Op.WEIGHT and fit.args[1] is summed:
                settled = self._over_regressors(fit, other, summed)
            else:
                settled = self._over_observations(fit, other, summed)
            if settled is not None:
                return settled
        return None

    def _over_regressors(self, weight: Term, other: Term, summed: Term) -> Term | None:
        """Return h(a, b) − w(0, a) if the sum is Σ_j w(j, a) x_bj over all the regressors; otherwise None."""
        design, _, a = weight.args
        b, column = self._place_in(design, other) or (None, None)
        if b is None or column is not summed or summed in a.free | b.free:
            return None
        first, last = _column_range(design)
        if not (self._is_at_most(ONE, first) and self._is_at_most(last, self._indices.size(summed))):
            return None
        return node(Op.LEVERAGE, design, a, b) - node(Op.WEIGHT, design, ZERO, a)

    @staticmethod
    def _place_in(design: Term, factor: Term) -> tuple[Term, Term] | None:
        """The observation and the regressor's number, if the factor is a member of the design's sequence."""
        body = design.args[0].args[0]
        if factor.op != Op.SYM or factor.data != body.data:
            return None
        return factor.args[body.args.index(_ROW)], factor.args[body.args.index(_COLUMN)]

    def _over_observations(self, fit: Term, other: Term, row: Term) -> Term | None:
        """Return Σ fit × other over the sample, for a leverage or a weight `fit`; None if no rule gives it."""
        design = fit.args[0]
        if self._indices.size(row) is not design.args[2]:
            return None
        if other is ONE and fit is node(Op.LEVERAGE, design, row, row):
            return _column_count(design)
        if not _is_linear_in_row(fit, row):
            return None
        if fit.op == Op.LEVERAGE:
            return self._if_spanned(fit, other, row, lambda: substitute(other, {row: _other_row(fit, row)}))
        if other.op == Op.WEIGHT and other.args[0] is design:
            return None  # An entry of (X'X)⁻¹, which stays an atom.
        return self._if_spanned(fit, other, row, lambda: self._coefficient(design, fit.args[1], other, row))

    def _if_spanned(self, fit: Term, other: Term, row: Term, result: Callable[[], Term]) -> Term | None:
        """Return the result for Σ fit × other if `other` is a combination of the design's columns; otherwise None."""
        design = fit.args[0]
        if other is ONE:
            return result() if design.data else None
        if other.op in _OF_A_FIT:
            return result() if _is_linear_in_row(other, row) and self._is_within(other.args[0], design) else None
        at, column = self._place_in(design, other) or (None, ZERO)
        if at is not row or row in column.free:
            return None
        outside = self._values_outside(column, design)
        if outside is None or (outside and column.op != Op.INDEX):
            return None
        # At each value of the index that is no regressor of this design, the sum stays as it is.
        inside = mul(*[1 - node(Op.DELTA, column, value) for value in outside])
        unsettled = [
            node(Op.DELTA, column, value) * total(substitute(fit * other, {column: value}), row, design.args[2])
            for value in outside
        ]
        return add(inside * result(), *unsettled)

    def _coefficient(self, design: Term, position: Term, combination: Term, row: Term) -> Term:
        """The coefficient of one column in 1, a regressor, or a leverage or weight of a design within this one."""
        if combination is ONE:
            is_slope = position is not ZERO and self._values_outside(position, design) == []
            return ZERO if is_slope else node(Op.DELTA, position, ZERO)
        if combination.op == Op.LEVERAGE:
            return node(Op.WEIGHT, combination.args[0], position, _other_row(combination, row))
        if combination.op == Op.WEIGHT:
            return self._cross(combination.args[0], position, combination.args[1])
        column = combination.args[design.args[0].args[0].args.index(_COLUMN)]
        return ZERO if position is ZERO else node(Op.DELTA, position, column)
