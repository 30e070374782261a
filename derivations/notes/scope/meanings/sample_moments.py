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
from derivations.terms.regression import i
from derivations.terms.sample_formulas import scatter
from derivations.terms.sampling import has_limits
from derivations.terms.symbol import HAT
from derivations.terms.term import Term, mean, rewrite, substitute, sym

_STATISTIC_LETTERS = ("b", "r", "R", "s", "S")
_DATA_LETTERS = ("x", "y", "X", "Y", "e")


def with_sample_moments(builder: InterpretationBuilder, term: Term, chain: Sequence[Term], has_model: bool) -> Term:
    """Return the term with E, Var and Cov replaced by the sample mean, variance and covariance, if those are meant.

    `chain` has the expressions around the step, and `has_model` says whether it has a regression model. The replacement
    is the default, with the divisor n − 1, if there is a model, `chain` has a sample statistic such as b or x̄, and a
    moment is taken of x. With only a model or a statistic, it is an alternative that `builder.choices` may select, as
    is the divisor n. It is recorded in the builder as a guess.

    Otherwise the term is unchanged. So is one with a conditional moment, or in a step about limits.
    """
    if builder.link.sign in ("→p", "→d") or any(map(has_limits, (term, *chain))):
        return term  # A limit is a moment of the population.
    columns: dict[Term, list[Term]] = {}
    for moment in moments_in(term):
        if moment_conditions(moment):
            return term
        found = [_at_observation(each, builder.text.symbol_counts) for each in moment_operands(moment)]
        if not all(found):
            return term
        columns[moment] = list(filter(None, found))
    has_statistic = any(map(_has_statistic, chain))
    variables = [each for moment in columns for each in moment_operands(moment)]
    if not has_statistic and (not has_model or any(each.free for each in variables)):
        return term
    is_of_regressor = any(each.op == Op.SYM and each.data.letter in ("x", "X") for each in variables)
    is_likely = has_statistic and is_of_regressor and has_model
    divisor = builder.choose("sample moments", ["n − 1", "n", None] if is_likely else [None, "n − 1", "n"])
    if divisor is None:
        return term
    builder.depend_on(f"the moments are those of the sample, divided by {divisor}", "guess")
    size = builder.size
    values = {}
    for moment, operands in columns.items():
        if moment.op == Op.E:
            values[moment] = mean(operands[0], i, size)
        else:
            values[moment] = scatter(operands[0], operands[-1], size) / (size if divisor == "n" else size - 1)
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
