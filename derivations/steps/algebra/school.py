"""The school algebra between two equal terms, in steps that each change one subterm in one named way."""

from heapq import heappop, heappush
from itertools import count, pairwise, product

from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.manipulations import (
    CANCEL,
    COLLECT,
    COMMON_DENOMINATOR,
    DIFFERENCE_OF_SQUARES,
    EQUAL_TERMS,
    FACTOR,
    MULTIPLY_OUT,
    RESHAPING,
    SPLIT_FRACTION,
    TURN_OVER,
    Move,
    moves,
)
from derivations.steps.algebra.products import is_deviation
from derivations.steps.derivation import Reason, Step
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, substitute

# The reasons of steps that could not be broken into named ones.
VAGUE: tuple[Reason, ...] = (
    ("simplify",),
    ("rearrange",),
    ("collect terms and factor",),
    ("put over one denominator and simplify",),
)
# The most terms that are tried on the way, the most steps from either end, and the longest term that is worked on.
_MOST_TRIED, _MOST_STEPS, _LONGEST = 30, 3, 70
_MOST_USUAL = 7


Path = tuple[Move, ...]


def _path_cost(path: Path, forward: bool, algebra: Algebra) -> float:
    """Return the cost of some moves. To undo a cancellation costs more, since a reader cannot see it coming."""
    undone = 0 if forward else sum(move.reason in (CANCEL, COLLECT, EQUAL_TERMS) for move in path)
    return (
        sum(1 + 0.03 * algebra.size(move.term) + 0.1 * (move.reason == COMMON_DENOMINATOR) for move in path)
        + 0.7 * undone
    )


def _has_a_factor_to_cancel(term: Term, algebra: Algebra) -> bool:
    """True if a bracket stands both above and below the line of the term's fraction."""
    whole = algebra.merged(algebra.product(term))
    brackets = whole._replace(powers=tuple(pair for pair in whole.powers if pair[0].op == Op.ADD))
    return algebra.merged(brackets, cancel=True) != brackets


def _usual_move(term: Term, algebra: Algebra) -> Move | None:
    """Return the next move towards one fraction, with its denominator in factors and its numerator multiplied out."""

    def divisors(each: Term) -> list[Term]:
        parts = algebra.summands(each)
        return [base for part in parts for base, power in part.powers if power < 0 and base.op == Op.ADD]

    found, below = list(moves(term, algebra)), divisors(term)
    tidying = [move for move in found if move.backward not in (*RESHAPING, TURN_OVER)]
    factoring = [move for move in found if move.reason == FACTOR and len(algebra.summands(move.term)) > 1]
    tidying += [move for move in found if move.reason == FACTOR and _has_a_factor_to_cancel(move.term, algebra)]
    if len(algebra.summands(term)) == 1 and (squares := [m for m in found if m.reason == DIFFERENCE_OF_SQUARES]):
        tidying += [*[move for move in found if move.reason == FACTOR], *squares]
    joining = [move for move in found if move.reason == COMMON_DENOMINATOR]
    opening = [move for move in found if move.reason == MULTIPLY_OUT and divisors(move.term) == below]
    return next(
        iter([*tidying, *[move for move in factoring if divisors(move.term) != below], *joining, *opening]), None
    )


def _named_steps(one: Term, other: Term, algebra: Algebra) -> list[Step]:
    """Return the cheapest chain of moves found by working from both terms; none if they do not meet."""
    ends, order = {True: one, False: other}, count()
    paths: dict[tuple[bool, Term], Path] = {(forward, algebra.canonical(ends[forward])): () for forward in ends}
    waiting: list[tuple[float, int, bool, Path]] = [(0, next(order), forward, ()) for forward in ends]
    meetings: list[tuple[float, Path, Path]] = []

    def record(forward: bool, path: Path) -> None:
        key, size = algebra.canonical(path[-1].term), algebra.size(path[-1].term)
        if (forward, key) in paths or size > _LONGEST:
            return
        paths[forward, key] = path
        if (met := paths.get((not forward, key))) is not None:
            down, up = (path, met) if forward else (met, path)
            reasons = [*[move.reason for move in down], *[move.backward for move in reversed(up)]]
            undone = sum({*pair} == {SPLIT_FRACTION, COMMON_DENOMINATOR} for pair in pairwise(reasons))
            meetings.append((_path_cost(down, True, algebra) + _path_cost(up, False, algebra) + 2 * undone, down, up))
        elif len(path) < _MOST_STEPS:
            heappush(waiting, (0.5 * len(path) + 0.15 * size, next(order), forward, path))

    for _ in range(_MOST_TRIED):
        if waiting:
            _, _, forward, path = heappop(waiting)
            if all(_path_cost(path, forward, algebra) + 1 < cost for cost, _, _ in meetings):
                for move in moves(path[-1].term if path else ends[forward], algebra):
                    record(forward, (*path, move))
    # The way through a long line is not found by preferring short ones, so the usual way is tried too.
    for forward in ends:
        path = ()
        while not meetings and len(path) < _MOST_USUAL:
            if (usual := _usual_move(path[-1].term if path else ends[forward], algebra)) is None:
                break
            record(forward, path := (*path, usual))
    if not meetings:
        return []
    _, down, up = min(meetings, key=lambda meeting: meeting[0])
    lines = [one, *[move.term for move in down], *[move.term for move in up[-2::-1]]]
    lines[len(down) + len(up) :] = [other]
    reasons = [*[move.reason for move in down], *[move.backward for move in reversed(up)]]
    return [Step(lines[at], lines[at + 1], reason) for at, reason in enumerate(reasons)]


def algebra_steps(one: Term, other: Term, algebra: Algebra) -> list[Step]:
    """Return steps of elementary algebra that lead from `one` to `other`. The caller must know that they are equal.

    Where no named moves are found, there are one or two steps with a vague reason such as "simplify". The list is empty
    if the terms differ only in the order of summands or factors, or in a summation letter.
    """
    if algebra.alike(one, other):
        return []
    return _named_steps(one, other, algebra) or _coarse_steps(one, other, algebra)


def _coarse_steps(one: Term, other: Term, algebra: Algebra) -> list[Step]:
    """Return one or two steps that multiply everything out and gather it again."""
    if other.op != Op.ADD and algebra.alike(one, algebra.expanded(other, lambda b: b in algebra.product(other).bases)):
        return [Step(one, other, ("factor",))]

    def opened(term: Term, deviations: bool, deep: bool = True) -> Term:
        if deep and term.op in (Op.SUM, *MOMENTS):
            return algebra.map_parts(term, lambda part: opened(part, deviations))
        parts = algebra.summands(algebra.expanded(term, lambda b: deviations or not is_deviation(b)), not deviations)
        inner = {
            base: opened(base, deviations)
            for part in parts
            for base in part.bases
            if deep and base.op in (Op.SUM, *MOMENTS)
        }
        return algebra.added(algebra.collected(algebra.summands(substitute(algebra.added(parts), inner))))

    for deep, deviations in product((False, True), repeat=2):
        middle, end = opened(one, deviations, deep), opened(other, deviations, deep)
        if algebra.alike(middle, end):
            break
    if algebra.alike(middle, other):
        return [Step(one, other, ("multiply out",) if algebra.size(other) >= algebra.size(one) else ("simplify",))]
    fractions = len(algebra.summands(middle)) > len(algebra.summands(other)) and Op.DIV in middle.ops
    is_square = any(part.op == Op.POW and part.args[0].op == Op.ADD and part not in one.walk() for part in other.walk())
    gather: Reason = (
        ("recognise a square" if is_square else "factor",)
        if algebra.alike(middle, end)
        else ("put over one denominator and simplify",)
        if fractions
        else ("simplify",)
    )
    if algebra.alike(middle, one):
        return [Step(one, other, gather)]
    if algebra.size(one) + algebra.size(other) < 24 or algebra.size(middle) > 2 * algebra.size(one):
        factored = other.op == Op.MUL and any(arg.op == Op.ADD for arg in other.args)
        shorter = "simplify" if algebra.size(other) < algebra.size(one) else "rearrange"
        return [Step(one, other, ("collect terms and factor" if factored else shorter,))]
    opening = "multiply out" if algebra.size(middle) >= algebra.size(one) else "simplify"
    return [Step(one, middle, (opening,)), Step(middle, other, gather)]
