"""Rules for a series that follows a recurrence: go back one period, and use stationarity."""

from collections.abc import Iterator

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.manipulations import CANCEL
from derivations.steps.algebra.naming import is_correlation
from derivations.steps.algebra.products import Product
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.algebra.recurrences import recurrence, with_plain_indices
from derivations.steps.derivation import chain_of
from derivations.steps.rules.change import Change, Rule, rule, side_calculation
from derivations.steps.rules.replacing_rules import replacing_subterm
from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.term import ZERO, Term, equal, node, num

# A series is not followed further back than this.
_LONGEST_LAG = 3


def _series(term: Term, context: RuleContext) -> Definition | None:
    """Return the recurrence for a member of a series, as a definition; None for any other term."""
    meaning = context.setting.definitions.get(term.data) if term.op == Op.SYM else None
    body = recurrence(meaning)
    return Definition(meaning.head, body) if meaning and body else None


def _lag(member: Term, context: RuleContext) -> float:
    return -float(sum(part.scale for part in context.summands(member.args[0]) if not part.powers))


def one_period_back(line: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield a rewriting rule for each recursive series in `line`, which puts in the recurrence at its latest period.

    For an AR(1) series it replaces uₜ by ρuₜ₋₁ + εₜ. There is no rule if that period is t - 3 or earlier, or a number.
    """
    members = [part for part in context.by_operator(line).get(Op.SYM, ()) if _series(part, context)]
    for name in sorted({member.data for member in members}):
        latest = min((member for member in members if member.data == name), key=lambda each: _lag(each, context))
        if _lag(latest, context) < _LONGEST_LAG and latest.free and (series := _series(latest, context)):
            value = with_plain_indices(series.at(latest.args), context)
            yield replacing_subterm(latest, value, (equal(series.head, series.body),))


@rule(Op.E, Op.VAR)
def stationary(term: Term, context: RuleContext) -> Change | None:
    """Shift E or Var of a stationary series to period t: Var(uₜ₋₁) becomes Var(uₜ).

    None unless the series is defined by a recurrence, the index is shifted from t, and the two moments are proved
    equal.
    """
    member = term.args[0]
    if not _series(member, context) or len(member.free) != 1 or member.args[0].op == Op.INDEX:
        return None
    new = term.with_args([member.with_args(member.free), *term.args[1:]])
    return (
        Change(new, (f"its {'mean' if term.op == Op.E else 'variance'} does not change over time",))
        if context.holds(equal(term, new))
        else None
    )


@rule(Op.NAMED)
def autocorrelation(term: Term, context: RuleContext) -> Change | None:
    """Write the correlation of two members of a stationary series as their covariance over its variance. Else None."""
    covariances = [part for part in term.walk() if part.op == Op.COV] if is_correlation(term) else []
    if not covariances or not all(_series(side, context) for side in covariances[0].args):
        return None
    latest = min(covariances[0].args, key=lambda member: _lag(member, context))
    variance = node(Op.VAR, latest)
    if not context.holds(equal(term, ratio := covariances[0] / variance)):
        return None
    reason = ("definition of correlation; the variance does not change over time",)
    # Where the covariance is a known multiple of the variance, the variance cancels and its value is not needed.
    for value, why in context.known_values(covariances[0]):
        if variance in context.product(value).bases:
            multiple = context.multiplied(context.merged(context.product(value / variance), cancel=True))
            return side_calculation(
                chain_of(term, (ratio, reason), (value / variance, why), (multiple, CANCEL)), context
            )
    return Change(ratio, reason)


@rule(Op.COV)
def unrelated_to_the_past(term: Term, context: RuleContext) -> Change | None:
    """Replace by 0 the covariance of an innovation with an earlier value of a recursive series, as in Cov(εₜ, uₜ₋₁).

    None for any other covariance, if it is not proved to be 0, or if it is a side of the equation being derived.
    """
    sides = parts_of_moment(term)[0]
    kinds = [bool(_series(side, context)) for side in sides if side.op == Op.SYM]
    if sorted(kinds) != [False, True] or context.is_claimed(term) or not context.holds(equal(term, ZERO)):
        return None
    facts = context.assumptions_about(("uncorrelated", "independent"), term.names)
    # The past holds the series' start as well as the earlier shocks.
    facts += context.assumptions_about(("unrelated",), term.names)
    facts = context.needed(facts, equal(term, ZERO))
    return Change(ZERO, ("a shock is uncorrelated with the past", *facts))


@rule(Op.SUM)
def geometric_series(term: Term, context: RuleContext) -> Change | None:
    """Replace a sum of the powers 1, q, q², …, in either order, by (1 - qᵗ) / (1 - q). None for any other sum."""
    match context.product(term.args[0]):
        case Product(1, ((Term(Op.POW, (base, exponent)), times),)) if term.args[1] in exponent.free - base.free:
            count = context.added(context.collected(context.summands(term.args[3] - term.args[2] + 1)))
            value = (1 - base ** context.multiplied(num(times), count)) / (1 - context.multiplied(base**times))
            return Change(value, ("the sum of a geometric series",)) if context.holds(equal(term, value)) else None
    return None
