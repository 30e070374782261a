"""Read Var(x) and Cov(x, y) as the moments of a sample, as descriptive statistics writes them."""

from collections.abc import Mapping, Sequence

from derivations.notes.parsing.term_forms import (
    has_moments,
    moment_conditions,
    moment_operands,
    moments_in,
    outside_moments,
)
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.operators import Op
from derivations.terms.regression import i, scatter
from derivations.terms.symbol import HAT
from derivations.terms.term import Term, mean, rewrite, substitute, sym

_STATISTIC_LETTERS = ("b", "r", "R", "s", "S")
_DATA_LETTERS = ("x", "y", "X", "Y", "e")


def with_sample_moments(builder: InterpretationBuilder, term: Term, chain: Sequence[Term], has_model: bool) -> Term:
    """Return the term with each E, Var and Cov replaced by its sample version, if this reading takes them so.

    That is an open question if the step has a model, or its `chain` has a sample statistic. The options are to divide
    by n − 1, to divide by n, or to leave the term as it is.
    """
    symbol_counts, moments = builder.text.symbol_counts, moments_in(term)
    if any(
        moment_conditions(moment) or not all(_at_observation(each, symbol_counts) for each in moment_operands(moment))
        for moment in moments
    ):
        return term
    has_statistic = any(map(_has_statistic, chain))
    variables = [each for moment in moments for each in moment_operands(moment)]
    if not (has_model or has_statistic) or (any(each.free for each in variables) and not has_statistic):
        return term
    is_of_regressor = any(each.op == Op.SYM and each.data.letter in ("x", "X") for each in variables)
    lost_degrees = builder.choose(
        "sample moments", [1, 0, None] if has_statistic and is_of_regressor and has_model else [None, 1, 0]
    )
    if lost_degrees is None:
        return term
    builder.depend_on(f"the moments are those of the sample, divided by {'n − 1' if lost_degrees else 'n'}", "guess")
    values, size = {}, builder.size
    for moment in moments:
        columns = [_at_observation(each, symbol_counts) or each for each in moment_operands(moment)]
        a, b = columns[0], columns[-1]
        values[moment] = (
            mean(a, i, size)
            if moment.op == Op.E
            else scatter(a, b, size) / (size - lost_degrees if lost_degrees else size)
        )
    return substitute(term, values)


def _at_observation(operand: Term, symbol_counts: Mapping[str, int]) -> Term | None:
    """Return the operand for observation i, such as x_i for x. Return None if it is not a variable of the sample."""

    def indexed(part: Term) -> Term:
        is_bare = part.op == Op.SYM and not part.data.below and not part.args
        is_data = is_bare and (symbol_counts.get(part.data.member, 0) > 0 or part.data.letter in _DATA_LETTERS)
        return sym(part.data.member, i) if is_data else part

    column = rewrite(operand, indexed)
    return (
        substitute(column, dict.fromkeys(column.free, i)) if len(column.free) == 1 and not has_moments(column) else None
    )


def _has_statistic(term: Term) -> bool:
    """True if a sum or an estimate stands outside the term's moments."""
    outside = outside_moments(term)
    has_sum = any(part.op in (Op.MEAN, Op.SUM) and not has_moments(part) for part in outside)
    return has_sum or any(
        part.op == Op.SYM and (part.data.accent == HAT or part.data.letter in _STATISTIC_LETTERS) for part in outside
    )
