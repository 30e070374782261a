"""Solving a sample's equations exactly for some of its numbers, from the equations' values alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import fmpq, fmpq_poly

from numeric.exact.errors import UndefinedValueError
from numeric.exact.evaluation.evaluator import Cell
from numeric.exact.numbers.matrices import Rows, dot, eliminate
from numeric.exact.numbers.scalars import HALF, NIL, UNIT, Value, absolute, invert, is_zero, sign, sqrt
from numeric.exact.numbers.sources import stable_hash
from numeric.exact.sampling.instances import ConstraintInstance
from numeric.exact.sampling.sample import ExactSample

# How fast each cell changes along a line.
Direction = dict[Cell, Value]

_STEPS = [fmpq(top, bottom) for bottom in (2, 1, 3, 5, 7) for top in (1, -1, 11, -11)]
# The degrees of numerator and denominator that are tried for an equation along a line.
_DEGREES = ((2, 0), (4, 4))


def _gaps(sample: ExactSample, system: list[ConstraintInstance]) -> list[Value]:
    """Return left - right for each scalar equation of the system."""
    return [left - right for each in system for left, right in each.sides(sample)]


def _moved(sample: ExactSample, direction: Direction, step: Value = UNIT) -> ExactSample:
    """Return a copy of the sample, moved by `step` along the direction."""
    return sample.with_cells({cell: sample.cells[cell] + part * step for cell, part in direction.items()})


def _probe(sample: ExactSample, cell: Cell) -> Value:
    """Return a step that keeps the cell within its domain, even when it is taken twice."""
    return (-HALF if sign(sample.cells[cell]) == 1 else HALF) / 2 if cell[2][:1] == ("rho",) else UNIT


def _affine(sample: ExactSample, system: list[ConstraintInstance], unknowns: list[Cell]) -> list[ConstraintInstance]:
    """Return the equations that change at a constant rate along one arbitrary line, and so are taken to be linear."""
    line = {cell: _probe(sample, cell) * fmpq(1 + stable_hash(at) % 10, 10) for at, cell in enumerate(unknowns)}
    points = [sample, _moved(sample, line), _moved(sample, line, fmpq(2))]
    found = []
    for each in system:
        with suppress(UndefinedValueError):
            values = zip(*[_gaps(point, [each]) for point in points], strict=True)
            if all(is_zero(start - middle - middle + end) for start, middle, end in values):
                found.append(each)
    return found


def _jacobian(sample: ExactSample, system: list[ConstraintInstance], unknowns: list[Cell]) -> Rows:
    """Return a row for each equation: its rate of change in each unknown, then the change that it needs."""
    gaps, columns = _gaps(sample, system), []
    for cell in unknowns:
        step = _probe(sample, cell)
        moved = _gaps(_moved(sample, {cell: step}), system)
        columns.append([(new - old) * invert(step) for new, old in zip(moved, gaps, strict=True)])
    sample.work.spend(len(gaps) * len(unknowns) * min(len(gaps), len(unknowns)) // 4)
    return [[*rates, -gap] for *rates, gap in zip(*columns, gaps, strict=True)]


def _solution(table: Rows, columns: int) -> list[Value]:
    """Return a solution of an augmented matrix, with its free unknowns 0.

    Raises UndefinedValueError if there is none.
    """
    pivots = eliminate(table, columns)
    if any(sign(row[-1]) for row in table[len(pivots) :]):
        raise UndefinedValueError("equations with no solution")
    found = {column: row[-1] for column, row in zip(pivots, table, strict=False)}
    return [found.get(column, NIL) for column in range(columns)]


def _least_change(table: Rows, shares: list[Value]) -> list[Value]:
    """Return the solution of an augmented matrix that has the least Σ change² / share."""
    weighted = [[rate * share for rate, share in zip(row, shares, strict=False)] for row in table]
    multipliers = _solution([[*[dot(row, other) for other in weighted], row[-1]] for row in table], len(table))
    return [dot([row[column] for row in weighted], multipliers) for column in range(len(shares))]


def _corrected(sample: ExactSample, table: Rows, unknowns: list[Cell], spread_change: bool) -> ExactSample:
    """Return the sample moved to a solution of the linear equations in the table.

    With `spread_change`, each unknown takes a share in proportion to its size, which tends to keep its sign. Otherwise
    the first unknowns take the whole change.
    """
    if spread_change:
        values = [sample.cells[cell] for cell in unknowns]
        changes = _least_change(table, [UNIT if is_zero(value) else absolute(value) for value in values])
    else:
        changes = _solution([list(row) for row in table], len(unknowns))
    return _moved(sample, dict(zip(unknowns, changes, strict=True)))


def solve_affine(
    sample: ExactSample, system: list[ConstraintInstance], unknowns: list[Cell], spread_change: bool
) -> ExactSample:
    """Return a copy of the sample that meets the linear equations `system`, by changing only the numbers in `unknowns`.

    `unknowns` has the keys of those numbers. With `spread_change`, each takes a share of the change in proportion to
    its size, which tends to keep its sign. Otherwise only the first few change, if that is enough. Raises
    UndefinedValueError if the equations are not linear in them or have no solution.
    """
    if len(_affine(sample, system, unknowns)) < len(system):
        raise UndefinedValueError("equations that are not linear")
    few = unknowns[: len(_gaps(sample, system))]
    if not spread_change and 2 * len(few) <= len(unknowns):
        with suppress(UndefinedValueError):
            return _corrected(sample, _jacobian(sample, system, few), few, spread_change)
    return _corrected(sample, _jacobian(sample, system, unknowns), unknowns, spread_change)


def solve_nonlinear(
    sample: ExactSample, system: list[ConstraintInstance], unknowns: list[Cell], spread_change: bool
) -> ExactSample:
    """Return the sample adjusted to solve the equations `system`, some nonlinear, by changing only the `unknowns`.

    `unknowns` has the keys of those numbers. The linear equations are solved first: by changing all the unknowns a
    little if `spread_change`, and otherwise as few as it takes. Each other equation is then solved in turn along a line
    that keeps the linear ones true. That may break an earlier nonlinear one, so check the result. Raises
    UndefinedValueError if no solution is found.
    """
    linear = _affine(sample, system, unknowns)
    table = _jacobian(sample, linear, unknowns) if linear else []
    sample = _corrected(sample, table, unknowns, spread_change) if linear else sample
    for number, equation in enumerate(system):
        if not equation.holds(sample):
            read = set(equation.cells(sample))
            lines = [line for line in _lines(sample, table, unknowns, read) if not read.isdisjoint(line)]
            sample = _on_some_line(sample, equation, lines, stable_hash(sample.seed, number))
    return sample


def _lines(sample: ExactSample, table: Rows, unknowns: list[Cell], read: set[Cell]) -> list[Direction]:
    """Return a few directions in which the linear equations do not change. The last leads to their least solution."""
    reduced = [row[:-1] for row in table]
    pivots = eliminate(reduced, len(unknowns))
    lines: dict[Cell, Direction] = {}
    for column, cell in enumerate(unknowns):
        if column not in pivots and cell in read:
            lines[cell] = {cell: UNIT} | {unknowns[at]: -row[column] for at, row in zip(pivots, reduced, strict=False)}
    here = [sample.cells[cell] for cell in unknowns]
    nearest = _least_change([[*row[:-1], dot(row, here)] for row in table], [UNIT] * len(here))
    inward = {
        cell: end - start for cell, start, end in zip(unknowns, here, nearest, strict=True) if table or cell in read
    }
    return [*list(lines.values())[:2], *([inward] if len(lines) > 1 else [])]


def _on_some_line(
    sample: ExactSample, equation: ConstraintInstance, lines: list[Direction], choice: int
) -> ExactSample:
    """Return the sample moved to a root of the equation on one of the lines, a rational root if possible."""
    irrational = None
    for line in lines:
        steps = _roots(sample, equation, line)
        for step in steps[choice % len(steps) :] + steps[: choice % len(steps)] if steps else []:
            with suppress(UndefinedValueError):
                if equation.holds(moved := _moved(sample, line, step)):
                    if type(step) is fmpq:
                        return moved
                    irrational = moved
    if irrational is None:
        raise UndefinedValueError("an equation with no root")
    return irrational


def _points(sample: ExactSample, equation: ConstraintInstance, line: Direction) -> Iterator[tuple[fmpq, Value, Value]]:
    """Yield (step, left, right) at points along the line where the equation is defined and scalar."""
    for step in _STEPS:
        with suppress(UndefinedValueError):
            sides = equation.sides(_moved(sample, line, step))
            if len(sides) == 1:
                yield step, *sides[0]


def _roots(sample: ExactSample, equation: ConstraintInstance, line: Direction) -> list[Value]:
    """Return steps along the line that may solve the equation, found by fitting a quotient of polynomials to it."""
    source = _points(sample, equation, line)
    points: list[tuple[fmpq, Value, Value]] = []
    for top, bottom in _DEGREES:
        points += islice(source, top + bottom + 2 - len(points))
        gaps = [left - right for _, left, right in points]
        if any(type(gap) is not fmpq for gap in gaps):
            # An equation between roots is solved by way of its square.
            gaps = [left * left - right * right for _, left, right in points]
        if len(points) < top + bottom + 2 or any(type(gap) is not fmpq for gap in gaps):
            return []
        table = [
            [step**power for power in range(top + 1)] + [-gap * step**power for power in range(bottom + 1)]
            for (step, _, _), gap in zip(points, gaps, strict=True)
        ]
        sample.work.spend(len(table) ** 3 // 4)
        rank = len(eliminate(table, len(table)))
        if rank < len(table):
            lowest = next(column for column, row in enumerate(table) if not row[column])
            return _small_roots(fmpq_poly([row[lowest] for row in table[: top + 1]])) if lowest > top else []
    return []


def _small_roots(polynomial: fmpq_poly) -> list[Value]:
    """Return the real roots of the polynomial's factors of degree 1 and 2."""
    roots: list[Value] = []
    factors = [factor.coeffs() for factor, _ in polynomial.factor()[1]]
    for factor in sorted(factors, key=lambda each: [len(each), *[part / each[-1] for part in each]]):
        if len(factor) == 2:
            roots.append(-factor[0] / factor[1])
        elif len(factor) == 3 and (discriminant := factor[1] ** 2 - 4 * factor[0] * factor[2]) > 0:
            roots += [(sqrt(discriminant) * side - factor[1]) * (HALF / factor[2]) for side in (UNIT, -UNIT)]
    return roots
