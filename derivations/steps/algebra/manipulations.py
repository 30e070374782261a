"""The single moves of school algebra, such as factoring or cancelling, and the words for each."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from math import gcd, lcm
from typing import NamedTuple

from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import Product, is_deviation, positive_first
from derivations.steps.derivation import Reason
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term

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
TURN_OVER: Reason = ("turn over the fraction under the root",)
# The reasons of steps that change the shape of a formula, and cancel nothing.
RESHAPING = (MULTIPLY_OUT, FACTOR, COMMON_DENOMINATOR, SPLIT_FRACTION)


class Move(NamedTuple):
    """The result of one algebraic manipulation, such as multiplying out.

    `term` is the new term, `reason` the words printed beside the step, and `backward` those for the reverse step.
    """

    term: Term
    reason: Reason
    backward: Reason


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
            yield Move(algebra.multiplied(rest, upright), TURN_OVER, TURN_OVER)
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
