"""Witnesses that one fit is closer to the data than another: the gap is the squared distance between the two fits."""

from collections.abc import Iterator
from itertools import combinations

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.prover.constraints import times
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, mean, node, substitute, total

_MAX_FITS = 6


def distances_between_fits(normaliser: Normaliser, value: Ratio) -> Iterator[Term]:
    """Yield ways to write `value` as c · Σ (a_i − b_i)² with c ≥ 0, each of which shows that value ≥ 0.

    Here a and b are the fitted values of regressions that `normaliser` has met, or a response, or its mean. For
    example, the gap between the residual sums of squares of two nested models is the squared distance between their
    fitted values. Nothing is yielded unless the value involves a multiple regression.
    """
    if all(Op.DESIGN not in atom.ops for atom in value.atoms()):
        return
    signs, free = normaliser.signs, value.term().free
    sums = [each for each in dict.fromkeys(normaliser.spreads) if _is_linear_in_a_response(each)]
    if not sums:
        return
    size = sums[0].args[3]
    row = normaliser.indices.new_index(size, free)
    fits = {fit: None for each in sums if each.args[3] is size for fit in _fits(each, row) if fit.free <= free | {row}}
    for a, b in combinations(list(fits)[:_MAX_FITS], 2):
        distance = total((a - b) ** 2, row, size)
        if found := normaliser.value(distance):
            scale = value * found**-1
            is_defined = all(signs.is_nonzero(normaliser.ring.primes[prime]) for prime in scale.below)
            if is_defined and signs.of_ratio(scale).direction == 1:
                yield times(scale.term(), distance)


def _is_linear_in_a_response(term: Term) -> bool:
    """True for a fitted value Σ_l h(i, l) y_l, or a coefficient Σ_l w(j, l) y_l."""
    if term.op != Op.SUM or term.args[0].op != Op.MUL or len(term.args[0].args) != 2:
        return False
    multiplier = term.args[0].args[0]
    return multiplier.op in (Op.LEVERAGE, Op.WEIGHT) and multiplier.args[2] is term.args[1]


def _fits(linear: Term, row: Term) -> list[Term]:
    """Return, at this row, the fitted value of the fit that a sum belongs to, the response's mean and the response.

    The variance of a coefficient depends on the fit of its regressor on the others, so that and its mean follow.
    """
    (multiplier, response), over, _, size = linear.args[0].args, *linear.args[1:4]
    if over is row:
        return []
    design, position, _, *skipped = multiplier.args
    fitted = total(node(Op.LEVERAGE, design, row, over, *skipped) * response, over, size)
    fits = [fitted, mean(response, over, size), substitute(response, {over: row})]
    if multiplier.op == Op.WEIGHT and position is not ZERO and not skipped:
        run, observation, _ = design.args
        regressor = substitute(run.args[0], {observation: over, run.args[1]: position})
        on_others = total(node(Op.LEVERAGE, design, row, over, position) * regressor, over, size)
        fits += [on_others, mean(regressor, over, size)]
    return fits
