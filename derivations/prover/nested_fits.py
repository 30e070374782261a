"""Witnesses that one fit is closer to the data than another: the gap is the squared distance between their residuals."""

from collections.abc import Iterator
from itertools import combinations

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.prover.constraints import times
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, at_index, num, total

_MAX_SUMS = 6


def distances_between_residuals(normaliser: Normaliser, value: Ratio) -> Iterator[Term]:
    """Yield each positive multiple of Σ (a − b)² that equals the value, for sums Σ a² and Σ b² that the claim has."""
    if all(Op.LEVERAGE not in atom.ops for atom in value.atoms()):
        return
    squares = [each for each in dict.fromkeys(normaliser.spreads) if _is_sum_of_squares(each)]
    for first, second in combinations(squares[:_MAX_SUMS], 2):
        size = first.args[3]
        row = normaliser.indices.new_index(size, ())
        a, b = (at_index(each.args[0].args[0], each.args[1], row) for each in (first, second))
        distance = total((a - b) ** 2, row, size)
        if size is second.args[3] and (found := normaliser.value(distance)):
            scale = (value * found**-1).constant
            if scale is not None and scale > 0:
                yield times(num(scale), distance)


def _is_sum_of_squares(term: Term) -> bool:
    if term.op != Op.SUM or term.free or len(term.args) != 4 or term.args[2] is not ONE:
        return False
    return term.args[0].op == Op.POW and term.args[0].args[1] is num(2)
