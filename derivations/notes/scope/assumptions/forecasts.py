"""Read a forecast of an autoregression, such as E[x_{t+h} | x_t], as a moment given the start of the series."""

from collections.abc import Sequence

from derivations.notes.parsing.term_forms import moment_conditions, moments_in
from derivations.terms.operators import Op
from derivations.terms.series import PERIOD, Autoregression, shifted
from derivations.terms.term import ZERO, Term, num, rewrite, substitute

# The letters for all that is known at a date, as in E[x_{t+1} | F_t].
_INFORMATION = frozenset(["I", "F", r"\Omega", r"\mathcal{F}", r"\mathcal{I}", r"\mathscr{I}", r"\mathscr{F}"])


def _is_after_the_start(position: Term, least: int) -> bool:
    """True for a date such as 2 or h + 1 that is surely at least `least`, since a lag is at least 1."""
    parts = position.args if position.op == Op.ADD else (position,)
    is_plain = all(each.op in (Op.NUM, Op.SYM, Op.INDEX) for each in parts)
    return is_plain and sum(each.data if each.op == Op.NUM else 1 for each in parts) >= least


def with_forecast_origin_at_zero(terms: Sequence[Term], series: Autoregression) -> list[Term] | None:
    """Shift the dates in forecasts of an AR(1) `series` so that the known date is 0: E[x_{t+1} | x_t] → E[x_1 | x_0].

    Return None if the terms are no such forecast, or have a date before the known one. The series has the same equation
    in every period, so nothing is lost.
    """
    conditions = {each for moment in moments_in(*terms) for each in moment_conditions(moment)}
    if len(conditions) != 1 or len(series.head.args) != 1:
        return None
    (known,) = conditions
    is_dated = known.op == Op.SYM and len(known.args) == 1 and known.free == {PERIOD} and not known.args[0].names
    if not is_dated or (known.data != series.head.data and known.data.letter not in _INFORMATION):
        return None
    # The date t + d is period 0 if t is −d.
    origin = shifted(ZERO, -substitute(known.args[0], {PERIOD: ZERO}))

    def moved(part: Term) -> Term:
        if part.op != Op.SYM or PERIOD not in part.free:
            return part
        dates = [shifted(substitute(each, {PERIOD: origin}), num(0)) for each in part.args]
        return (series.head if part is known else part).with_args(dates)

    result = [rewrite(term, moved) for term in terms]
    least = {series.head.data: 0, series.shock.data: 1}
    members = [part for term in result for part in term.walk() if part.op == Op.SYM and part.args]
    is_later = all(each.data in least and _is_after_the_start(each.args[0], least[each.data]) for each in members)
    return result if is_later and not any(PERIOD in term.free for term in result) else None
