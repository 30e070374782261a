"""Moving a sample's numbers until it meets every constraint exactly, and checking that it does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from flint import fmpq

from numeric.exact.equations import solve_affine, solve_curved
from numeric.exact.language import Term, free_indices
from numeric.exact.limits import Undefined, Unsettled
from numeric.exact.matrices import entries
from numeric.exact.moments import outcomes
from numeric.exact.samples import STYLES, Cell, Sample
from numeric.exact.scalars import NIL, Value, sign
from numeric.exact.sources import Source, noise
from numeric.exact.worlds import Indices, World


class Instance(NamedTuple):
    """A constraint at some indices and, if it speaks of what is random, at one outcome."""

    relation: Term
    at: Indices
    outcome: dict[Source, int] | None

    def world(self, sample: Sample) -> World:
        if self.outcome is None:
            return sample.world
        world = sample.world.before_chance()
        for source, fall in self.outcome.items():
            world = world.split(source)[fall]
        return world

    def holds(self, sample: Sample) -> bool:
        try:
            return bool(self.world(sample).holds(self.relation, self.at))
        except (Undefined, Unsettled):
            return False

    def sides(self, sample: Sample) -> list[tuple[Value, Value]]:
        """Left and right, entry by entry."""
        world = self.world(sample)
        try:
            left, right = (world.value(side, self.at) for side in self.relation.args)
            gaps = entries(left - right)
            for gap in gaps:
                sign(gap)
        except Unsettled:
            raise Undefined("a constraint whose outcomes change") from None
        return [(left, right)] if len(gaps) == 1 else [(gap, NIL) for gap in gaps]

    def cells(self, sample: Sample) -> list[Cell]:
        return _cells_read(sample, [self])


def _cells_read(sample: Sample, system: list[Instance]) -> list[Cell]:
    """The numbers that the constraints read and that can be moved."""
    fresh = sample.revised()
    for each in system:
        each.holds(fresh)
    sample.cells.update(fresh.cells)
    return [cell for cell in fresh.read if cell[0] not in sample.problem.sizes]


def instances(sample: Sample, relation: Term) -> Iterator[Instance]:
    problem, free = sample.problem, free_indices(relation)
    for values in product(*[_range(sample, relation, index) for index in free]):
        sample.work.spend(2)
        at = dict(zip(free, values, strict=True))
        if problem.random.isdisjoint(relation.names):
            yield Instance(relation, at, None)
        else:
            for _, world, _ in outcomes(sample.world.before_chance(), lambda each: each.holds(relation, at)):  # noqa: B023
                yield Instance(relation, at, world.outcome)


def _range(sample: Sample, relation: Term, index: Term) -> list[int]:
    size = sample.problem.setting.ranges.get(index.data)
    own = sample.world.span(1, sample.world.whole(size, {})) if size else []
    return list(own) if size and "entry" in relation.ops else sorted({*own, *sample.indices()})


def meets(sample: Sample, relations: Iterable[Term]) -> bool:
    try:
        return all(each.holds(sample) for relation in relations for each in instances(sample, relation))
    except Undefined:
        return False


def satisfy(sample: Sample, relations: list[Term], turn: int = 0, keep: Cell | None = None) -> Sample | None:
    """A sample near this one that meets the relations. Each `turn` prefers to move different symbols."""
    if meets(sample, relations):
        return sample
    with suppress(Undefined):
        cases = [list(instances(sample, relation)) for relation in relations]
        bounds = [each for group in cases for each in group if each.relation.op != "="]
        equations = [group for group in cases if group and group[0].relation.op == "="]
        for _ in range(2 if bounds and equations else 1):
            sample = _nudged(sample, bounds, keep)
            for count, group in enumerate(equations):
                if not all(each.holds(sample) for each in group):
                    sample = _solved(sample, group, equations[:count], bounds, turn, keep)
            if meets(sample, relations):
                return sample
    return None


def _nudged(sample: Sample, bounds: list[Instance], keep: Cell | None) -> Sample:
    """Change one number at a time, while that leaves fewer inequalities broken."""
    broken = [bound for bound in bounds if not bound.holds(sample)]
    for number, bound in enumerate(broken):
        if bound.holds(sample):
            continue
        cells = [cell for cell in bound.cells(sample) if cell != keep]
        related = [other for other in bounds if other.relation.names & bound.relation.names and other.holds(sample)]
        for attempt in range(24 if cells else 0):
            draw = noise(sample.seed, number, attempt)
            cell = cells[draw % len(cells)]
            with suppress(Undefined):
                moved = sample.revised({cell: _another(sample, cell, attempt, draw // len(cells))})
                if bound.holds(moved) and all(other.holds(moved) for other in related):
                    sample = moved
                    break
        else:
            raise Undefined("an inequality that was not met")
    return sample


def _another(sample: Sample, cell: Cell, attempt: int, draw: int) -> Value:
    if attempt == 0:
        return -sample.cells[cell]
    numbers = sample.problem.numbers or [Fraction(0)]
    threshold = numbers[draw // 64 % len(numbers)] * (-1 if draw % 64 < 16 else 1)
    style = ("unit", "small", "tiny", "generic", "unit", "large")[attempt % 6]
    step = STYLES[style](draw // 4096, 0, 0) * (-1 if draw & 1 else 1)
    return step + fmpq(threshold.numerator, threshold.denominator)


def _block(cell: Cell) -> tuple[object, ...]:
    """Numbers that are solved for together: a symbol's, or one part of its law. Correlations multiply each other."""
    name, _, tag = cell
    return name, *tag[: 2 if tag[:1] == ("rho",) else 1]


def _solved(
    sample: Sample,
    group: list[Instance],
    earlier: list[list[Instance]],
    bounds: list[Instance],
    turn: int,
    keep: Cell | None,
) -> Sample:
    """Meet one more equation, and still the earlier ones, by moving the numbers of a single symbol."""
    problem = sample.problem
    blocks: dict[tuple[object, ...], list[Cell]] = {}
    for cell in _cells_read(sample, group):
        blocks.setdefault(_block(cell), []).append(cell)
    order = list(blocks.values())
    order = order[turn % len(order) :] + order[: turn % len(order)] if order else []
    # A drift is there to be solved for.
    order.sort(key=lambda cells: (cells == [keep], cells[0][2][:1] != ("drift",)))
    for solve, choices in ((solve_affine, order), (solve_curved, sorted(order, key=lambda cells: len(cells) > 1))):
        for cells in choices:
            name = cells[0][0]
            system = [each for other in earlier if name in problem.reach(other[0].relation) for each in other]
            shared = [cell for cell in _cells_read(sample, system) if _block(cell) == _block(cells[0])]
            unknowns = list(dict.fromkeys([*cells, *shared]))
            unknowns.sort(key=lambda cell: cell != keep)
            related = [bound for bound in bounds if name in problem.reach(bound.relation)]
            with suppress(Undefined):
                is_bounded = bool(related) or sample.must_be_positive(cells[0])
                moved = solve(sample, [*system, *group], unknowns[::-1], is_bounded and keep is None)
                is_inside = cells is choices[-1] or all(bound.holds(moved) for bound in related)
                if is_inside and all(each.holds(moved) for other in (*earlier, group) for each in other):
                    return moved
    raise Undefined("an equation that was not solved")
