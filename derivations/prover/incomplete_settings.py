"""The cases in which a setting holds less than its author said, so that a counterexample in it refutes nothing.

For example, a setting keeps only the mean and the variance of a Poisson variable. What is proved in it is still true.
"""

from collections.abc import Iterator

from derivations.terms import distributions, series
from derivations.terms.events import hidden_dependence_in_integrand, relations_in_events
from derivations.terms.opaque import is_unknown_matrix
from derivations.terms.operators import LAW_RELATIONS, LIMITS, Op
from derivations.terms.printing.names import member_name
from derivations.terms.sampling import has_limits, names_outside_limits
from derivations.terms.setting import Setting
from derivations.terms.term import Term
from numeric import judge

# Besides n, these letters are used for the size that grows in a limit.
_OTHER_SIZES = frozenset("NT")


def reasons_not_to_refute(claim: Term, setting: Setting) -> Iterator[str]:
    """Yield, in words, each reason why a counterexample may not refute the claim as its author meant it.

    Each is something that the setting leaves out, such as a named law's higher moments or an unknown function's values.
    If there is one, the verdict should be undecided.
    """
    yield from laws_known_in_part(claim, setting)
    if pieces := judge.opaque_pieces(claim, setting):
        yield f"it does not follow from the algebra alone, and the value of {pieces[0]!r} is not known"
    if any(map(is_unknown_matrix, setting.names_used_by(claim))):
        yield "it may rest on the laws of ⊗, which are not known"
    if Op.VALUE_SUM in claim.ops:
        events = list(relations_in_events([claim]))
        if any(each.op not in (Op.EQ, Op.NE) for each in events):
            yield "it may hold for a continuous variable, which has no chance of being at the end of an interval"
        if any(each.args[1].op == Op.SYM and each.args[1].args for each in events):
            yield "it may rest on which values of the variable are numbered"
    if has_limits(claim):
        yield from _limits_known_in_part(claim, setting)


def laws_known_in_part(claim: Term, setting: Setting) -> Iterator[str]:
    """Yield, in words, reasons to distrust a counterexample because the setting models only part of what was stated.

    They concern a named distribution, of which only the mean and variance are kept, a stationary series, or an
    integrand.
    """
    if claim.op not in LAW_RELATIONS and distributions.needs_more_than_two_moments(claim, setting):
        yield "of a named law other than the normal, only the mean and the variance are used"
    if distributions.needs_the_range_of_a_parameter(claim, setting):
        yield "it may rest on the range of a law's parameters"
    if starts := series.assumptions_on_starts(setting):
        if any(series.reaches_before_the_start(claim, each) for each in starts):
            yield "a series is followed only from period 0 on, and its shocks from period 1"
        if _needs_more_of_a_stationary_start(claim, setting):
            yield "of a stationary series, only its own mean, variance and autocovariances are known"
    if Op.INTEGRAL in claim.ops:
        integrals = (part for part in claim.walk() if part.op == Op.INTEGRAL)
        for name in filter(None, (hidden_dependence_in_integrand(each, setting) for each in integrals)):
            yield f"{member_name(name)} may vary with the variable of integration: write it out under the integral"


def _needs_more_of_a_stationary_start(claim: Term, setting: Setting) -> bool:
    """True if the claim may turn on a third moment of a stationary x_0, or on how x_0 relates to another variable."""
    used = setting.names_used_by(claim)
    pairs = [(each.start, each.shock) for each in series.assumptions_on_starts(setting)]
    with_variance = {fact.subjects[0].data for fact in setting.assumptions if fact.kind == "variance"}
    starts = {start for start, _ in pairs} & with_variance & used
    if not starts:
        return False
    if len(starts) > 1 or claim.op in LAW_RELATIONS or distributions.has_moment_above_second(claim, starts, setting):
        return True
    # What is assumed between the shocks and another variable holds for the shocks before the start too.
    shocks = {shock for start, shock in pairs if start in starts}
    related = [setting.names_used_by(*fact.terms) & setting.random for fact in setting.assumptions]
    return any(names & shocks and (names & used) - shocks - starts for names in related)


def _limits_known_in_part(claim: Term, setting: Setting) -> Iterator[str]:
    """Yield a reason if the claim's limits may follow from givens that `numeric` does not carry over to the limit."""
    limits = [part for part in claim.walk() if part.op in LIMITS]
    inside = setting.names_used_by(*limits) - setting.size.names
    described = {name for fact in setting.assumptions for term in fact.terms for name in names_outside_limits(term)}
    for name in sorted(inside & _OTHER_SIZES):
        yield f"a limit is taken as {setting.size!r} grows, but {name} may be the size that is meant"
    for name in sorted(inside & setting.random & described):
        if not name.slots and not setting.meaning(name):
            yield f"the limit of {member_name(name)} may follow from what is given of it, but no rule finds it"
