"""Adjusting a sample's numbers until it meets every constraint exactly."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from numeric.exact.errors import UndefinedValueError
from numeric.exact.evaluation.evaluator import Cell
from numeric.exact.numbers.scalars import Value
from numeric.exact.numbers.sources import stable_hash
from numeric.exact.sampling.equations import solve_affine, solve_nonlinear
from numeric.exact.sampling.instances import ConstraintInstance, cells_read, instances, meets
from numeric.exact.sampling.sample import STYLES, ExactSample
from numeric.exact.terms import TermLike, subterms
from numeric.operators import OpName


def satisfy(
    sample: ExactSample, relations: list[TermLike], turn: int = 0, keep: Cell | None = None
) -> ExactSample | None:
    """Return a copy of the sample with some numbers changed so that all the relations hold exactly, or None on failure.

    If they hold already, the sample itself is returned. `turn` rotates the order in which symbols are tried, so another
    value may give another solution. `keep` is the key of one number that is changed only as a last resort.
    """
    if meets(sample, relations):
        return sample
    with suppress(UndefinedValueError):
        cases = [list(instances(sample, relation)) for relation in relations]
        bounds = [each for group in cases for each in group if each.relation.op != OpName.EQ]
        equations = [group for group in cases if group and group[0].relation.op == OpName.EQ]
        for _ in range(2 if bounds and equations else 1):
            sample = _meet_inequalities(sample, bounds, keep)
            for count, group in enumerate(equations):
                if not all(each.holds(sample) for each in group):
                    sample = _meet_equation(sample, group, equations[:count], bounds, turn, keep)
            if meets(sample, relations):
                return sample
    return None


def _meet_inequalities(sample: ExactSample, bounds: list[ConstraintInstance], keep: Cell | None) -> ExactSample:
    """Return a sample that meets the bounds, by changing one cell for each. Raises UndefinedValueError on failure."""
    broken = [bound for bound in bounds if not bound.holds(sample)]
    for number, bound in enumerate(broken):
        if bound.holds(sample):
            continue
        cells = [cell for cell in bound.cells(sample) if cell != keep]
        related = [other for other in bounds if other.relation.names & bound.relation.names and other.holds(sample)]
        for attempt in range(24 if cells else 0):
            draw = stable_hash(sample.seed, number, attempt)
            cell = cells[draw % len(cells)]
            with suppress(UndefinedValueError):
                moved = sample.with_cells({cell: _candidate_value(sample, cell, attempt, draw // len(cells))})
                if bound.holds(moved) and all(other.holds(moved) for other in related):
                    sample = moved
                    break
        else:
            raise UndefinedValueError("an inequality that was not met")
    return sample


def _candidate_value(sample: ExactSample, cell: Cell, attempt: int, draw: int) -> Value:
    """Return another value to try for a cell: first its negative, then values near the problem's numbers."""
    if attempt == 0:
        return -sample.cells[cell]
    numbers = sample.problem.numbers or [Fraction(0)]
    threshold = numbers[draw // 64 % len(numbers)] * (-1 if draw % 64 < 16 else 1)
    style = ("unit", "small", "tiny", "generic", "unit", "large")[attempt % 6]
    step = STYLES[style](draw // 4096, 0, 0) * (-1 if draw & 1 else 1)
    return step + fmpq(threshold.numerator, threshold.denominator)


def _block(cell: Cell) -> tuple[object, ...]:
    """Return a key shared by the cells that are solved for together: a symbol's, or one part of its law.

    Correlations multiply each other, so each has its own block.
    """
    name, _, tag = cell
    return name, *tag[: 2 if tag[:1] == ("rho",) else 1]


def _meet_equation(
    sample: ExactSample,
    group: list[ConstraintInstance],
    earlier: list[list[ConstraintInstance]],
    bounds: list[ConstraintInstance],
    turn: int,
    keep: Cell | None,
) -> ExactSample:
    """Return a sample that meets one more equation, and still the earlier ones, by changing one block of cells.

    Failing that, the letters of a matrix that is written out are solved for together, as the unknowns of a linear
    system are. Raises UndefinedValueError if nothing will do.
    """
    problem = sample.problem
    blocks: dict[tuple[object, ...], list[Cell]] = {}
    for cell in cells_read(sample, group):
        blocks.setdefault(_block(cell), []).append(cell)
    order = list(blocks.values())
    order = order[turn % len(order) :] + order[: turn % len(order)] if order else []
    # The drift of a mean exists only to be solved for, so it comes first.
    order.sort(key=lambda cells: (cells == [keep], cells[0][2][:1] != ("drift",)))
    for solve, choices in ((solve_affine, order), (solve_nonlinear, sorted(order, key=lambda cells: len(cells) > 1))):
        for cells in choices:
            name = cells[0][0]
            system = [each for other in earlier if name in problem.dependencies(other[0].relation) for each in other]
            shared = [cell for cell in cells_read(sample, system) if _block(cell) == _block(cells[0])]
            unknowns = list(dict.fromkeys([*cells, *shared]))
            unknowns.sort(key=lambda cell: cell != keep)
            related = [bound for bound in bounds if name in problem.dependencies(bound.relation)]
            with suppress(UndefinedValueError):
                is_bounded = bool(related) or sample.must_be_positive(cells[0])
                moved = solve(sample, [*system, *group], unknowns[::-1], is_bounded and keep is None)
                is_inside = cells is choices[-1] or all(bound.holds(moved) for bound in related)
                if is_inside and all(each.holds(moved) for other in (*earlier, group) for each in other):
                    return moved
    return _meet_system(sample, [each for equation in (*earlier, group) for each in equation], group[0].relation)


def _meet_system(sample: ExactSample, system: list[ConstraintInstance], relation: TermLike) -> ExactSample:
    """Return a sample that meets the system, by solving for the letters of one matrix that `relation` writes out.

    Raises UndefinedValueError if it is linear in none of them, or has no solution.
    """
    for written in (term for term in subterms([relation]) if term.op == OpName.MATRIX):
        names = {entry.data for entry in written.args if entry.op == OpName.SYM}
        if len(names) > 1:
            with suppress(UndefinedValueError):
                unknowns = [cell for cell in cells_read(sample, system) if cell[0] in names]
                moved = solve_affine(sample, system, unknowns, spread_change=False)
                if all(each.holds(moved) for each in system):
                    return moved
    raise UndefinedValueError("an equation that was not solved")
