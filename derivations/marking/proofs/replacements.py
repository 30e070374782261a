"""Checking the parts of a true step on which its truth does not depend.

Σeᵢŷᵢ = Σeᵢ(β₀ + β₁xᵢ) is true, since both sides are zero, but it puts a wrong formula in the place of ŷᵢ. And
Sxx/Sxx = (Σxᵢ² − nx̄)/(Σxᵢ² − nx̄) is true whatever stands in the two brackets.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from derivations.marking.proofs.tools import ProblemTools
from derivations.steps.algebra.products import Product, is_full_sum
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, equal, node, sorted_by_key, substitute


class _Replacement(NamedTuple):
    """A part of a step's left side, what stands in its place on the right, and the parts that hold it."""

    old: Term
    new: Term
    within: tuple[Term, ...]


def wrongly_replaced(step: Term, tools: ProblemTools, earlier: Sequence[Term]) -> Term | None:
    """Return the false equation "old = new", if a student's true step swaps a part for something that is not equal.

    Σeᵢŷᵢ = Σeᵢ(β₀ + β₁xᵢ) is true, as both sides are zero, but gives the false ŷᵢ = β₀ + β₁xᵢ. Only parts whose error
    can stay hidden are looked at: the base of a square, a moment, or a symbol in an expectation or in a sum or
    covariance that is zero.

    Return None if there is no such swap, and always in a model of matrices. `earlier` are the true steps before this
    one. Raises TooMuchWorkError if the answer's work is used up.
    """
    if tools.problem.setting.shapes:
        return None
    left, right = step.args
    value = tools.comparison.value
    stated = {(value(line.args[0]), value(-line.args[1])) for line in earlier}
    for each in _replacements(left, right, (), tools):
        if each.within and each.within[-1].op == Op.POW and (value(each.old), value(each.new)) in stated:
            # The base was worked out with the right sign, and is only turned round here.
            continue
        if each.within and _must_keep_its_value(each, tools) and not _keeps_its_value(each, tools):
            return equal(each.old, each.new)
    return None


def _must_keep_its_value(replacement: _Replacement, tools: ProblemTools) -> bool:
    old, new, within = replacement
    if within[-1].op == Op.POW and tools.consequences.in_setting(equal(old, -new), tools.problem.setting):
        # A square hides a wrong sign, but a bracket may be turned round on purpose.
        return tools.comparison.value(old) != tools.comparison.value(-new)
    if old.op in MOMENTS:
        # Elsewhere the truth of the step vouches for it.
        return any(each.op == Op.SUM for each in within) or tools.levels.is_zero(within[0])
    # To centre a sequence, as in Σeᵢxᵢ = Σeᵢ(xᵢ − x̄), is a step of its own and no formula for it.
    is_centred = new.op == Op.ADD and old in new.args
    is_other_member = old.op == new.op == Op.SYM and old.data == new.data
    is_iterated = new.op == within[-1].op == Op.E and new.args[0] is old
    if old.op not in (Op.SYM, Op.MEAN) or is_centred or is_other_member or is_iterated:
        return False
    return any(each.op == Op.E or (each.op in (Op.SUM, Op.COV) and tools.levels.is_zero(each)) for each in within)


def _keeps_its_value(replacement: _Replacement, tools: ProblemTools) -> bool:
    """True if the parts are equal, but for a constant under a variance."""
    old, new, within = replacement
    ways, around = [equal(old, new)], {each.op for each in within}
    ways += [equal(node(Op.VAR, old - new), ZERO)] if not around.isdisjoint([Op.VAR, Op.COV]) else []
    return any(tools.consequences.in_setting(each, tools.problem.setting) for each in ways)


def _replacements(old: Term, new: Term, within: tuple[Term, ...], tools: ProblemTools) -> Iterator[_Replacement]:
    """Yield the smallest parts in which two terms differ, where all that is round those parts is the same."""
    value = tools.comparison.value
    if value(old) == value(new):
        return
    pairs = _differing_arguments(old, new, tools)
    if pairs is None:
        yield _Replacement(old, new, within)
    for one, other in pairs or ():
        yield from _replacements(one, other, (*within, old), tools)


def _differing_arguments(old: Term, new: Term, tools: ProblemTools) -> list[tuple[Term, Term]] | None:
    """Return the corresponding parts of two terms, one level down; or None if the terms do not have one shape."""
    algebra, value = tools.levels.algebra, tools.comparison.value
    if is_full_sum(old) and is_full_sum(new):
        return [(old.args[0], substitute(new.args[0], {new.args[1]: old.args[1]}))]
    if old.op == new.op and old.op in MOMENTS:
        ones, others = (list(parts_of_moment(each)[0]) for each in (old, new))
        is_swapped = value(ones[0]) == value(others[-1]) or value(ones[-1]) == value(others[0])
        return list(zip(ones, others[::-1] if is_swapped else others, strict=True))
    if old.op == new.op == Op.POW and old.args[1] is new.args[1]:
        return [(old.args[0], new.args[0])]
    if old.op == new.op == Op.ADD:
        ones, others = _without_common(old.args, new.args)
        is_one = len(ones) == 1 and bool(others)
        return [(ones[0], algebra.added(others))] if is_one else None
    if old.op not in (Op.MUL, Op.DIV, Op.NEG):
        return None
    before, after = algebra.product(old), algebra.product(new)
    lost, gained = (Counter(one.powers) - Counter(other.powers) for one, other in ((before, after), (after, before)))
    if not before.scale or len(lost) != 1 or (len(before.powers) == 1 and before.scale != after.scale):
        return None
    rest = algebra.multiplied(Product(Fraction(after.scale) / before.scale, tuple(gained.elements())))
    part = algebra.multiplied(Product(1, tuple(lost.elements())))
    return None if part is old else [(part, algebra.cleaned(rest))]


def _without_common(ones: Iterable[Term], others: Iterable[Term]) -> tuple[list[Term], list[Term]]:
    one, other = Counter(ones), Counter(others)
    return list((one - other).elements()), list((other - one).elements())


def cancelled_without_a_source(step: Term, tools: ProblemTools) -> Term | None:
    """Return a bracket or sum that cancels in a quotient on a step's right side but comes from nowhere; or None.

    It comes from nowhere if it matches no part of the left side, its definitions, the claims or the named sums. Always
    None in a model of matrices. Raises TooMuchWorkError if the answer's work is used up.
    """
    problem, value = tools.problem, tools.comparison.value
    left, right = step.args
    powers = [pair for each in tools.levels.algebra.summands(right, False) for pair in _cancelling(each, tools)]
    if not powers or problem.setting.shapes:
        return None
    size = problem.setting.size
    lines = [left, problem.unfolded(left, lambda _: True), *problem.goals, *problem.named_sums]
    parts = {part for line in lines for part in line.walk()}
    sources = [each for each in parts if each.op in (Op.SUM, Op.ADD) or each.op in MOMENTS or each.op == Op.SYM]
    values = set(map(value, sources))
    for base in powers:
        multiples = (base, -base, base * size, base / size)
        if values.isdisjoint(map(value, multiples)) and not any(
            tools.consequences.in_setting(equal(each**2, multiple**2), problem.setting)
            for each in sorted_by_key({each for each in sources if each.free == base.free})
            for multiple in (base, base * size, base / size)
        ):
            return base
    return None


def _cancelling(product: Product, tools: ProblemTools) -> list[Term]:
    """Return the brackets and sums, other than those of n alone, that stand both above and below the line."""
    value, size = tools.comparison.value, tools.problem.setting.size
    above = {value(base) for base, power in product.powers if power > 0}
    below = [base for base, power in product.powers if power < 0 and value(base) in above]
    return [each for each in below if each.op in (Op.ADD, Op.SUM) and each.names - size.names]
