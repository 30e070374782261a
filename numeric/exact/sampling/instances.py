"""Checking a constraint on a sample, at each of its indices and at each outcome."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from numeric.exact.errors import OutcomeNeeded, UndefinedValueError
from numeric.exact.evaluation.evaluator import Cell, Evaluator, Indices
from numeric.exact.evaluation.moments import outcomes
from numeric.exact.numbers.matrices import entries
from numeric.exact.numbers.scalars import NIL, Value, sign
from numeric.exact.numbers.sources import RandomSource
from numeric.exact.sampling.sample import ExactSample
from numeric.exact.terms import TermLike, free_indices
from numeric.operators import OpName


class ConstraintInstance(NamedTuple):
    """One case of a constraint that a sample must meet, such as x_i > 0 at i = 2.

    `relation` is the constraint, and `at` has the values of its free indices. If it is about something random,
    `outcome` says how each random draw came out in this case; otherwise that is None.
    """

    relation: TermLike
    at: Indices
    outcome: dict[RandomSource, int] | None

    def evaluator(self, sample: ExactSample) -> Evaluator:
        """Return the sample's `Evaluator` in which the random draws come out as this instance's `outcome` says.

        If the constraint is not random, so that `outcome` is None, that is the sample's own evaluator.
        """
        if self.outcome is None:
            return sample.evaluator
        evaluator = sample.evaluator.before_draws()
        for source, fall in self.outcome.items():
            evaluator = evaluator.split(source)[fall]
        return evaluator

    def holds(self, sample: ExactSample) -> bool:
        """True if the constraint is defined on the sample and surely holds."""
        try:
            return bool(self.evaluator(sample).holds(self.relation, self.at))
        except (UndefinedValueError, OutcomeNeeded):
            return False

    def sides(self, sample: ExactSample) -> list[tuple[Value, Value]]:
        """Return the values of the constraint's two sides on the sample, as a list of pairs of numbers.

        A scalar constraint gives [(left, right)]. One between matrices gives (left - right, 0) for each entry. Raises
        UndefinedValueError if a side has no value.
        """
        evaluator = self.evaluator(sample)
        try:
            left, right = (evaluator.value(side, self.at) for side in self.relation.args)
            gaps = entries(left - right)
            for gap in gaps:
                sign(gap)
        except OutcomeNeeded:
            raise UndefinedValueError("a constraint whose outcomes change") from None
        return [(left, right)] if len(gaps) == 1 else [(gap, NIL) for gap in gaps]

    def cells(self, sample: ExactSample) -> list[Cell]:
        """Return the keys of the sample's numbers that evaluating this constraint uses, other than sizes such as n.

        Any that had not been drawn yet are added to the sample.
        """
        return cells_read(sample, [self])


def cells_read(sample: ExactSample, system: list[ConstraintInstance]) -> list[Cell]:
    """Return the keys of the sample's numbers that evaluating these constraints uses, other than sizes such as n.

    Any that had not been drawn yet are added to the sample.
    """
    fresh = sample.with_cells()
    for each in system:
        each.holds(fresh)
    sample.cells.update(fresh.cells)
    return [cell for cell in fresh.read if cell[0] not in sample.problem.integer_symbols]


def instances(sample: ExactSample, relation: TermLike) -> Iterator[ConstraintInstance]:
    """Yield a `ConstraintInstance` for each case in which the relation must hold on the sample.

    There is one for each choice of its free indices: x_i > 0 gives i = 1, …, n. If the relation is about something
    random, each choice has one for every outcome of the random draws.
    """
    problem, free = sample.problem, free_indices(relation)
    for values in product(*[_range(sample, relation, index) for index in free]):
        sample.work.spend(2)
        at = dict(zip(free, values, strict=True))
        if problem.random.isdisjoint(relation.names):
            yield ConstraintInstance(relation, at, None)
        else:
            for _, evaluator, _ in outcomes(sample.evaluator.before_draws(), lambda each: each.holds(relation, at)):  # noqa: B023
                yield ConstraintInstance(relation, at, evaluator.outcome)


def _range(sample: ExactSample, relation: TermLike, index: TermLike) -> list[int]:
    """Return the values of a free index at which the relation must hold."""
    size = sample.problem.setting.ranges.get(index.data)
    own = sample.evaluator.index_range(1, sample.evaluator.integer(size, {})) if size and not size.free else []
    return list(own) if size and OpName.ENTRY in relation.ops else sorted({*own, *sample.indices()})


def meets(sample: ExactSample, relations: Iterable[TermLike]) -> bool:
    """True if every relation holds on the sample, at all its indices and outcomes."""
    try:
        return all(each.holds(sample) for relation in relations for each in instances(sample, relation))
    except UndefinedValueError:
        return False
