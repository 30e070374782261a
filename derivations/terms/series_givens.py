"""The givens of a claim about time series: recurrences, a starting value, stationarity, and the sign of a lag."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.errors import InputError
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing import to_text
from derivations.terms.series import PERIOD, Autoregression, Recurrence, lag_letters, lags_in_the_sample
from derivations.terms.setting import Assumption, Kind, Setting
from derivations.terms.term import ZERO, Term, node

_ORIGIN = "given"


def _recurrence(given: Term) -> Recurrence | None:
    return Recurrence.of(*given.args) if given.op == Op.EQ and PERIOD in given.free else None


def _is_stationarity(given: Term) -> bool:
    return given.op == Op.DECLARED and given.data == "stationary"


def _is_start(given: Term, head: Term) -> bool:
    """True for x_0 = 0, where the head is x_t."""
    return given.op == Op.EQ and given.args[0] is head.with_args([*head.args[:-1], ZERO])


def givens_about_series(givens: Sequence[Term]) -> list[Term]:
    """Return those of the givens that describe a time series: its recurrence, its x_0, or that it is stationary."""
    heads = [recurrence.head for recurrence in map(_recurrence, givens) if recurrence]
    return [
        given
        for given in givens
        if _recurrence(given) or _is_stationarity(given) or any(_is_start(given, head) for head in heads)
    ]


def assume_series(setting: Setting, givens: Sequence[Term], claims: Sequence[Term]) -> Setting:
    """Return the setting with the time-series hypotheses among `givens` built in as definitions and assumptions.

    Those are an equation such as x_t = φ x_{t−1} + ε_t, a starting value such as x_0 = 0, and "x_t is stationary".
    Other givens are ignored, and must be in the setting already. Bounds on the lags in `claims`, such as h ≥ 1 for
    x_{t−h}, are added too.

    Raises InputError if the givens conflict, or do not say enough for stationarity or for a moment in the claims.
    """
    stationary = {each.data.whole for given in filter(_is_stationarity, givens) for each in given.args}
    for given in givens:
        if recurrence := _recurrence(given):
            starts = [each.args[1] for each in givens if _is_start(each, recurrence.head)]
            is_stationary = recurrence.head.data.whole in stationary
            stationary.discard(recurrence.head.data.whole)
            setting = _with_recurrence(setting, recurrence, starts, is_stationary, claims)
    if stationary:
        raise InputError(
            f"{min(stationary)} is declared stationary, but no given is its equation, x_t = φ x_(t-1) + ε_t"
        )
    return _with_bounds(setting, claims)


def _with_recurrence(
    setting: Setting, recurrence: Recurrence, starts: Sequence[Term], is_stationary: bool, claims: Sequence[Term]
) -> Setting:
    """Return the setting in which the series follows the recurrence, whatever the model said of it."""
    name, series = recurrence.head.data, recurrence.first_order()
    about_it = [fact for fact in setting.assumptions if any(each.data == name for each in fact.subjects)]
    if not all(fact.by_default for fact in about_it):
        raise InputError(f"the law of {to_text(recurrence.head)} follows from its equation: state that of its shock")
    setting = setting.without(*about_it).undefining(name, recurrence.shock.data)
    setting = replace(setting, fixed=setting.fixed - {name}, random=setting.random - {name})
    has_moments = any(claim.ops & MOMENTS for claim in claims)
    if series and (starts or is_stationary or has_moments):
        return _with_autoregression(setting, series, starts, is_stationary)
    if is_stationary or starts or has_moments or (definition := recurrence.shock_definition()) is None:
        raise InputError("for a moment or a start, a series must be of the first order: x_t = c + φ x_(t-1) + ε_t")
    of_shock = [fact for fact in setting.assumptions if definition.head.data in [each.data for each in fact.subjects]]
    setting = replace(setting.without(*of_shock), random=setting.random - {definition.head.data})
    return setting.defining(replace(definition, origin=_ORIGIN))


def _with_autoregression(
    setting: Setting, series: Autoregression, starts: Sequence[Term], is_stationary: bool
) -> Setting:
    if starts and is_stationary:
        raise InputError("a stationary series has no fixed start")
    setting = setting.defining(replace(series.definition(starts[0] if starts else series.start), origin=_ORIGIN))
    setting = replace(setting, random=setting.random | {series.shock.data})
    if starts:
        return setting
    facts = [series.start_is_unrelated()]
    if is_stationary:
        if not series.coefficient.names and series.coefficient.op == Op.NUM and series.coefficient.data >= 1:
            raise InputError("a series is stationary only if its coefficient is between -1 and 1")
        mean, variance = (_stated(setting, series.shock, kind) for kind in ("mean", "variance"))
        if mean is None or variance is None or not _has(setting, series.shock, "uncorrelated", "independent"):
            raise InputError(f"give the mean and the variance of {to_text(series.shock)}, and that it is uncorrelated")
        facts += series.stationarity(mean, variance)
    setting = setting.assuming(*[replace(fact, origin=_ORIGIN) for fact in facts])
    return replace(setting, random=setting.random | {series.start.data})


def _has(setting: Setting, shock: Term, *kinds: Kind) -> list[Assumption]:
    """Return the unconditional assumptions of these kinds about the shock."""
    facts = (fact for fact in setting.assumptions if fact.kind in kinds and not fact.given)
    return [fact for fact in facts if fact.subjects[0].data == shock.data]


def _stated(setting: Setting, shock: Term, kind: Kind) -> Term | None:
    """Return the shock's mean or variance, if it is assumed to be the same in every period."""
    return next((fact.value for fact in _has(setting, shock, kind) if fact.value and not fact.value.free), None)


def bounds_on_lags(setting: Setting, claims: Sequence[Term]) -> tuple[list[Term], list[Term]]:
    """Return two lists of inequalities to assume about the lags in the claims, such as the h of x_{t−h}.

    The first has h ≥ 1 for each letter h that is a lag and has no constraint or definition in the setting. The second
    has t > h for each x_{t−h}, so that it is one of the sample's observations. The second is empty unless the claims
    use both a sum or mean and an E, Var or Cov, as only then does that matter.
    """
    constrained = frozenset().union(*[each.names for each in setting.constraints])
    letters = [each for each in lag_letters(claims) if each.data not in constrained and not setting.meaning(each.data)]
    in_the_sample = lags_in_the_sample(claims)
    if in_the_sample:
        meanings = filter(None, map(setting.meaning, setting.names_used_by(*claims)))
        terms = [*claims, *[each.body for each in meanings]]
        if all(term.ops.isdisjoint((Op.SUM, Op.MEAN)) for term in terms) or all(
            MOMENTS.isdisjoint(c.ops) for c in terms
        ):
            in_the_sample = []
    return [node(Op.GE, each, 1) for each in letters], in_the_sample


def _with_bounds(setting: Setting, claims: Sequence[Term]) -> Setting:
    signs, in_the_sample = bounds_on_lags(setting, claims)
    facts = [Assumption("constraint", value=each, origin=_ORIGIN) for each in (*signs, *in_the_sample)]
    return setting.assuming(*facts) if facts else setting
