"""Witnesses that one fit is closer to the data than another: the gap is the squared distance between the two fits."""

from collections.abc import Iterator
from itertools import combinations

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.prover.constraints import times
from derivations.terms.operators import Op
from derivations.terms.term import Term, mean, substitute, total

_MAX_FITS = 5


def distances_between_fits(normaliser: Normaliser, value: Ratio) -> Iterator[Term]:
    """Yield each multiple of Σ (a − b)² that equals the value, for fitted values a and b that the claim has.

    The mean of a response counts as one of its fits. A multiple is yielded only if its sign is known to be positive.
    """
    if all(Op.DESIGN not in atom.ops for atom in value.atoms()):
        return
    sums = [each for each in normaliser.spreads if _is_fitted_value(each)]
    if not sums:
        return
    size, free = sums[0].args[3], value.term().free
    row = normaliser.indices.new_index(size, free)
    fits: dict[Term, None] = {}
    for fitted in sums:
        leverage, response = fitted.args[0].args
        at_row = substitute(fitted, {leverage.args[1]: row})
        if fitted.args[3] is size and at_row.free <= free | {row}:
            fits |= dict.fromkeys([at_row, mean(response, fitted.args[1], size)])
    for a, b in combinations(list(fits)[:_MAX_FITS], 2):
        distance = total((a - b) ** 2, row, size)
        if found := normaliser.value(distance):
            scale = value * found**-1
            if all(normaliser.signs.is_nonzero(normaliser.ring.primes[prime]) for prime in scale.below) and (
                normaliser.signs.of_ratio(scale).direction == 1
            ):
                yield times(scale.term(), distance)


def _is_fitted_value(term: Term) -> bool:
    """True for Σ_l h(i, l) y_l, where i is an index."""
    if term.op != Op.SUM or term.args[0].op != Op.MUL or len(term.args[0].args) != 2:
        return False
    leverage = term.args[0].args[0]
    return leverage.op == Op.LEVERAGE and leverage.args[1] in term.free and leverage.args[2] is term.args[1]
