"""The school algebra between two equal terms, in steps that each change one subterm in one named way."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count, pairwise, permutations, product
from math import gcd, lcm
from typing import NamedTuple

from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import Product, is_deviation, positive_first
from derivations.steps.derivation import Reason, Step
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ONE, Term, substitute

MULTIPLY_OUT: Reason = ("multiply out",)
FACTOR: Reason = ("factor",)
CANCEL: Reason = ("cancel",)
MULTIPLY_AND_DIVIDE: Reason = ("multiply and divide by the same factor",)
COLLECT: Reason = ("collect terms",)
EQUAL_TERMS: Reason = ("equal terms cancel",)
COMMON_DENOMINATOR: Reason = ("use a common denominator",)
SPLIT_FRACTION: Reason = ("split the fraction",)
ADD_AND_SUBTRACT: Reason = ("add and subtract equal terms",)
SPLIT_A_TERM: Reason = ("split a term",)
DIFFERENCE_OF_SQUARES: Reason = ("a difference of squares",)
TURN_BRACKET: Reason = ("change the sign of the bracket",)
_TURN_OVER: Reason = ("turn over the fraction under the root",)
# The reasons of steps that change the shape of a formula, and cancel nothing.
RESHAPING = (MULTIPLY_OUT, FACTOR, COMMON_DENOMINATOR, SPLIT_FRACTION)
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


class Move(NamedTuple):
    """The result of one algebraic manipulation, such as multiplying out.

    `term` is the new term, `reason` the words printed beside the step, and `backward` those for the reverse step.
    """

    term: Term
    reason: Reason
    backward: Reason


Path = tuple[Move, ...]


def _powers(part: Product, algebra: Algebra) -> dict[Term, tuple[Term, int]]:
    """Return each base of a product with its power, after cancelling, by the base's canonical key."""
    return {algebra.canonical(base): (base, power) for base, power in algebra.merged(part, cancel=True).powers}


def _divided(parts: list[Product], divisor: Product, algebra: Algebra) -> Term:
    return algebra.added(algebra.merged(part.times(divisor.to_power(-1)), cancel=True) for part in parts)


def _common_denominator(parts: Sequence[Product], algebra: Algebra) -> Product:
    """Return one over the lowest common denominator of the summands."""
    lowest: dict[Term, tuple[Term, int]] = {}
    for part in parts:
        for key, (base, power) in _powers(part, algebra).items():
            if power < lowest.get(key, (base, 0))[1]:
                lowest[key] = base, power
    return Product(Fraction(1, lcm(*[part.scale.denominator for part in parts])), tuple(lowest.values()))


def _with_inner_fractions_cleared(whole: Product, above: Term, below: Term, algebra: Algebra) -> Iterator[Move]:
    """Write (a - b/n) / (c - d/n) as (n a - b) / (n c - d), where `above` and `below` are those brackets of `whole`."""
    parts = {bracket: list(algebra.summands(bracket)) for bracket in (above, below)}
    shared = _common_denominator(parts[below], algebra)
    if shared != Product() and shared == _common_denominator(parts[above], algebra):
        powers = [(_divided(parts[base], shared, algebra) if base in parts else base, n) for base, n in whole.powers]
        factor = algebra.multiplied(shared.to_power(-1))
        cleared = algebra.multiplied(whole._replace(powers=tuple(powers)))
        yield Move(cleared, ("multiply above and below by ", factor), ("divide above and below by ", factor))


def _with_factor_out_of_denominator(whole: Product, below: Term, algebra: Algebra) -> Iterator[Move]:
    """Write a / (a + (n - 2) s) as a / (s (a/s + n - 2)), where `below` is the denominator of `whole`."""
    parts = list(algebra.summands(below))
    for part in parts if len(parts) == 2 else ():
        brackets, factor, _ = part.split_by(lambda base: base.op != Op.ADD)
        if len(brackets.powers) == 1 and factor.powers:
            rest = whole._replace(powers=tuple(pair for pair in whole.powers if pair[0] is not below))
            new = algebra.multiplied(rest, factor.to_power(-1), ONE / _divided(parts, factor, algebra))
            yield Move(new, ("take the factor ", algebra.multiplied(factor), " out of the denominator"), MULTIPLY_OUT)


def _over_common_denominator(parts: list[Product], algebra: Algebra) -> Iterator[Move]:
    shared = _common_denominator(parts, algebra)
    if shared != Product():
        yield Move(algebra.multiplied(_divided(parts, shared, algebra), shared), COMMON_DENOMINATOR, SPLIT_FRACTION)


def _with_common_factor_out(parts: list[Product], algebra: Algebra) -> Iterator[Move]:
    first, *rest = [_powers(part, algebra) for part in parts]
    powers = [
        (base, min([power, *[other[key][1] for other in rest]], key=abs))
        for key, (base, power) in first.items()
        if all(key in other and other[key][1] * power > 0 for other in rest)
    ]
    shared = Product(gcd(*[part.scale.numerator for part in parts]), tuple(powers))
    if shared.scale != 1 or any(power > 0 for _, power in powers):
        yield Move(algebra.multiplied(shared, _divided(parts, shared, algebra)), FACTOR, MULTIPLY_OUT)


def _with_sizes_collected(parts: list[Product], algebra: Algebra) -> Iterator[Move]:
    """Collect the terms that differ only in a count, as σ² + (n - 2) σ² into (n - 1) σ²."""
    sizes = algebra.setting.size.names
    counts: dict[Term, list[Product]] = {}
    for part in parts:
        factor, rest, _ = algebra.merged(part).split_by(lambda base: not base.names <= sizes)
        counts.setdefault(algebra.multiplied(rest), []).append(factor)
    shared = [each for rest, found in counts.items() if len(found) > 1 and rest is not ONE for each in found]
    if any(base.op == Op.ADD for each in shared for base in each.bases) and all(
        power > 0 for each in shared for _, power in each.powers
    ):

        def count_of(found: list[Product]) -> Term:
            opened = algebra.collected(algebra.summands(algebra.expanded(algebra.added(found))))
            return algebra.added(positive_first(opened) if len(found) > 1 else found)

        whole = algebra.added(algebra.multiplied(count_of(found), rest) for rest, found in counts.items())
        yield Move(whole, COLLECT, SPLIT_A_TERM)


def _as_difference_of_squares(parts: list[Product], algebra: Algebra) -> Iterator[Move]:
    if [part.scale for part in parts] == [1, -1] and all(power == 2 for part in parts for _, power in part.powers):
        a, b = (algebra.multiplied(*part.bases) for part in parts)
        yield Move(Term(Op.MUL, (a - b, a + b)), DIFFERENCE_OF_SQUARES, MULTIPLY_OUT)


def name_of_collecting(parts: Sequence[Product], collected: Sequence[Product], algebra: Algebra) -> Reason:
    """Return the words to print beside a step that collects the summands `parts` into the fewer summands `collected`.

    They are "equal terms cancel" if some summands just vanish, and otherwise "collect terms". If a factor also cancels
    within a summand, the words say that too.
    """
    vanish = len(parts) - len(collected) > 1 and all(part in parts for part in collected)
    if _any_cancels(parts, algebra):
        return ("cancel a factor, and then equal terms",) if vanish else ("cancel, and collect terms",)
    return EQUAL_TERMS if vanish else COLLECT


def _any_cancels(parts: Sequence[Product], algebra: Algebra) -> bool:
    """True if one of the summands has the same factor above and below its line."""
    return any(algebra.merged(part) != algebra.merged(part, cancel=True) for part in parts)


def _with_bracket_gathered(parts: list[Product], algebra: Algebra) -> Iterator[Move]:
    """Factor a sum such as c (n - k) + n - k, whose last summands make up a bracket of its first, as (n - k)(c + 1)."""
    for part in parts:
        others = algebra.added(each for each in parts if each is not part)
        for base, power in part.powers:
            if base.op == Op.ADD and power > 0 and algebra.alike(base, others):
                pair = [_divided([part], algebra.product(base), algebra), ONE]
                rest = algebra.added(pair if part is parts[0] else pair[::-1])
                yield Move(algebra.multiplied(base, rest), FACTOR, MULTIPLY_OUT)


def _is_one_fraction(part: Product) -> bool:
    """True for a multiple of a fraction whose numerator is one bracket, as in (a + b) / c."""
    above = [pair for pair in part.powers if pair[1] > 0]
    return len(above) < len(part.powers) and [(base.op, power) for base, power in above] == [(Op.ADD, 1)]


def _moves_of_sum(term: Term, algebra: Algebra) -> Iterator[Move]:
    parts = list(algebra.summands(term))
    for split in (parts, list(algebra.summands(term, False))):
        if len(collected := algebra.collected(split)) < len(split):
            reason = name_of_collecting(split, collected, algebra)
            backward = ADD_AND_SUBTRACT if reason == EQUAL_TERMS else SPLIT_A_TERM
            yield Move(algebra.added(positive_first(collected)), reason, backward)
            return
    if _any_cancels(parts, algebra):
        return  # Any other move would cancel that factor unseen.
    if len(parts) > 1 and not algebra.is_matrix(term):
        yield from _with_bracket_gathered(parts, algebra)
        yield from _with_sizes_collected(parts, algebra)
        yield from _as_difference_of_squares(parts, algebra)
        yield from _over_common_denominator(parts, algebra)
        yield from _with_common_factor_out(parts, algebra)
    for opens in (lambda base: not is_deviation(base), lambda _: True):
        pieces = [piece for part in parts for piece in algebra.multiplied_out(part, opens)]
        if len(pieces) > len(parts):
            changed = [part for part in parts if len(algebra.multiplied_out(part, opens)) > 1]
            names = (
                (SPLIT_FRACTION, COMMON_DENOMINATOR) if all(map(_is_one_fraction, changed)) else (MULTIPLY_OUT, FACTOR)
            )
            yield Move(algebra.added(algebra.merged(piece, cancel=True) for piece in pieces), *names)


def _divided_out(whole: Product, above: Term, below: Term, algebra: Algebra) -> Iterator[Move]:
    """Write a ratio of degrees of freedom, such as (n - 1) / (n - k - 1), as 1 + k / (n - k - 1)."""
    excess = algebra.collected(algebra.summands(above - below))
    size = algebra.setting.size
    if len(excess) == 1 and size in above.args and size in below.args:
        rest = whole._replace(powers=tuple(pair for pair in whole.powers if pair[0] not in (above, below)))
        ratio = algebra.added([ONE, algebra.multiplied(excess[0], ONE / below)])
        split = Term(Op.ADD, (algebra.cleaned(below), algebra.multiplied(excess[0])))
        yield Move(algebra.multiplied(rest, ratio), ("write ", above, " as ", split), COMMON_DENOMINATOR)


def _moves_of_product(term: Term, algebra: Algebra) -> Iterator[Move]:
    whole = algebra.merged(algebra.product(term))
    if (cancelled := algebra.merged(whole, cancel=True)) != whole:
        yield Move(algebra.multiplied(cancelled), CANCEL, MULTIPLY_AND_DIVIDE)
        return
    for (base, power), (other, times) in permutations(whole.powers, 2):
        if power > 0 > times and base.op == Op.ADD and algebra.fingerprint(base) == algebra.fingerprint(-other):
            turned = tuple((other if each is base else each, exponent) for each, exponent in whole.powers)
            changed = algebra.multiplied(Product(whole.scale * (-1) ** power, turned))
            yield Move(changed, TURN_BRACKET, TURN_BRACKET)
        if (power, times) == (1, -1) and base.op == other.op == Op.ADD:
            yield from _divided_out(whole, base, other, algebra)
            yield from _with_inner_fractions_cleared(whole, base, other, algebra)
    for base, power in whole.powers:
        if (
            power == -1
            and base.op == Op.SQRT
            and Op.DIV in base.ops
            and not _any_cancels([algebra.product(base.args[0])], algebra)
        ):
            upright = base.with_args([algebra.multiplied(ONE / base.args[0])])
            rest = whole._replace(powers=tuple(pair for pair in whole.powers if pair[0] is not base))
            yield Move(algebra.multiplied(rest, upright), _TURN_OVER, _TURN_OVER)
    above = whole._replace(powers=tuple(pair for pair in whole.powers if pair[1] > 0))
    below = Product(powers=tuple(pair for pair in whole.powers if pair[1] < 0))
    brackets = [base for base in above.bases if base.op == Op.ADD]
    for chosen in [brackets, *([each] for each in brackets if len(brackets) > 1)] if brackets else []:
        pieces = algebra.multiplied_out(above, chosen.__contains__)
        opened = algebra.added(algebra.merged(piece, cancel=True) for piece in pieces)
        yield Move(algebra.multiplied(opened, below) if below.powers else opened, MULTIPLY_OUT, FACTOR)
        if below.powers and len(chosen) == 1:
            apart = _divided(pieces, below.to_power(-1), algebra)
            alone = _is_one_fraction(whole)
            yield Move(apart, *((SPLIT_FRACTION, COMMON_DENOMINATOR) if alone else (MULTIPLY_OUT, FACTOR)))
    for base, power in below.powers:
        if base.op == Op.ADD and power == -1:
            yield from _with_factor_out_of_denominator(whole, base, algebra)
            # A factor of the denominator goes into its bracket, as in Sxx (1 - Sxy²/(Sxx Syy)).
            others = Product(powers=tuple((each, -times) for each, times in below.powers if each is not base))
            opened = _divided(list(algebra.summands(base)), others.to_power(-1), algebra)
            if others.powers:
                yield Move(algebra.multiplied(above, ONE / opened), MULTIPLY_OUT, FACTOR)


def moves(term: Term, algebra: Algebra) -> Iterator[Move]:
    """Yield each result of one algebraic manipulation of one subterm, such as factoring or multiplying out.

    Each is the whole new term with the manipulation's name. The smallest subterms come first.
    """
    inside_products = {
        arg for part in algebra.subterms(term) if part.op in (Op.MUL, Op.DIV, Op.NEG) for arg in part.args
    }
    for part in reversed(algebra.subterms(term)):
        if part.op == Op.ADD and not is_deviation(part):
            found = _moves_of_sum(part, algebra)
        elif part.op in (Op.MUL, Op.DIV, Op.POW, Op.NEG) and (part.op == Op.POW or part not in inside_products):
            found = _moves_of_product(part, algebra)
        else:
            continue
        for move in found:
            whole = algebra.replaced(term, {part: move.term}.get)
            # A factor n may cancel unseen, and then the step is no factoring, and leaves no denominator.
            has_bracket = any(each.op == Op.ADD for each in algebra.subterms(whole)[1:])
            if (move.reason != FACTOR or has_bracket) and (move.reason != COMMON_DENOMINATOR or Op.DIV in whole.ops):
                yield _as_seen(move, term, whole, algebra)


def _as_seen(move: Move, before: Term, after: Term, algebra: Algebra) -> Move:
    """Return the move from one whole line to the next, named for what a reader sees happen there."""
    size, both = algebra.setting.size, (before, after)
    below = [
        sum(power for base, power in algebra.merged(algebra.product(line)).powers if base is size) for line in both
    ]
    if move.reason == FACTOR and below[0] < 0 and below[1] > below[0]:
        return Move(after, ("factor, and cancel ", size), ("multiply above and below by ", size))
    if move.reason in (COLLECT, EQUAL_TERMS) and below[0] < below[1] and below[0] < 0:
        return Move(after, ("collect terms, and cancel ", size), move.backward)
    return move._replace(term=after)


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
    tidying = [move for move in found if move.backward not in (*RESHAPING, _TURN_OVER)]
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
