"""Var(x) and Cov(x, y) as the moments of a sample, as descriptive statistics writes them."""

from collections.abc import Mapping

from derivations.notes.reading.conventions import scatter
from derivations.notes.reading.symbols import (
    conditions,
    has_moments,
    member,
    moments_in,
    operands,
    outside_moments,
    parts,
)
from derivations.terms.models import i
from derivations.terms.term import Term, mean, rewrite, substitute, sym

_STATISTICS = ("b", "r", "R", "s", "S")


def _column(operand: Term, census: Mapping[str, int]) -> Term | None:
    """The operand at observation i, if it has a value at each."""

    def indexed(part: Term) -> Term:
        is_bare = part.op == "sym" and not part.args and not parts(part.data).below
        is_data = is_bare and (census.get(member(part.data), 0) > 0 or parts(part.data).letter in "xyXYe")
        return sym(member(part.data), i) if is_data else part

    column = rewrite(operand, indexed)
    return substitute(column, dict.fromkeys(column.free, i)) if len(column.free) == 1 else None


def could_be_sampled(term: Term, census: Mapping[str, int]) -> bool:
    moments = moments_in(term)
    return bool(moments) and all(
        not conditions(moment) and all(_column(each, census) for each in operands(moment)) for moment in moments
    )


def has_statistic(term: Term) -> bool:
    """Whether a sum or an estimate stands outside its moments."""
    outside = outside_moments(term)
    names = [parts(part.data) for part in outside if part.op == "sym"]
    has_sum = any(part.op in ("mean", "sum") and not has_moments(part) for part in outside)
    return has_sum or any(name.accent == "hat" or name.letter in _STATISTICS for name in names)


def sampled(term: Term, census: Mapping[str, int], size: Term, lost: int) -> Term:
    """The term with sample moments for its moments. A variance divides by the size less `lost`."""
    values = {}
    for moment in moments_in(term):
        a, b = (_column(each, census) or each for each in (operands(moment) * 2)[:2])
        values[moment] = mean(a, i, size) if moment.op == "E" else scatter(a, b, size) / (size - lost if lost else size)
    return substitute(term, values)
