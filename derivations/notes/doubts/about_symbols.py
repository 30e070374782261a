"""Doubts that come from a step's symbols: one has no meaning, or may not mean what it seems to."""

from collections.abc import Iterator

from derivations.notes.doubts.doubt import Doubt, DoubtWeight
from derivations.notes.doubts.step_kinds import is_conclusion
from derivations.notes.parsing.term_forms import (
    has_moments,
    is_number,
    moment_conditions,
    moment_operands,
    moments_in,
    outside_moments,
    summands,
)
from derivations.notes.phrasing import name_list
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Interpretation
from derivations.terms.operators import Op
from derivations.terms.sampling import has_limits
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term

_SPREADS = (r"\sigma", "s", "S", "MSE", "e", "u", "SSE", "RSS")


def doubts_about_symbols(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    """Yield the reasons, from its symbols, why a failing step may not be a mistake.

    For example, a symbol has no known meaning, or a variance is written for its estimate.
    """
    yield from _unknown_functions_and_unread_words(scope, reading)
    yield from _symbols_with_no_meaning(scope, reading)
    claim = reading.claims[0]
    left_lags, right_lags = map(_lags, claim.args)
    if not reading.has_an_indexed_model and (left_lags != right_lags or (left_lags and has_moments(claim))):
        yield Doubt(DoubtWeight.GRAVE, "no-meaning", "how one period is related to another is not understood")
    if has_moments(claim) and _is_moment_for_its_estimate(scope, reading):
        yield Doubt(DoubtWeight.GRAVE, "abuse-of-notation", "a moment is written for its estimate, which is customary")


def _unknown_functions_and_unread_words(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    claim = reading.claims[0]
    left, right = map(reading.setting.names_used_by, claim.args)
    if unknown := (left | right) & reading.unknown_calls:
        is_only_carried_along = unknown <= left & right and not has_moments(claim) and Op.DIFF not in claim.ops
        weight = DoubtWeight.SERIOUS if is_only_carried_along else DoubtWeight.GRAVE
        yield Doubt(weight, "no-meaning", f"nothing is known of {name_list(unknown)}")
    if unread := (left | right) & reading.unread_symbols:
        is_parameter = has_moments(claim) and any(name in scope.link.names and not name.slots for name in unread)
        weight = DoubtWeight.GRAVE if is_parameter else DoubtWeight.SLIGHT
        yield Doubt(weight, "no-meaning", f"what the text says of {name_list(unread)} could not be followed")


def _symbols_with_no_meaning(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    """Yield a doubt if a symbol with no meaning stands on one side only, and nothing explains why it drops out."""
    left, right = reading.claims[0].args
    one_sided = (reading.unknown_symbols(left) ^ reading.unknown_symbols(right)) - _added_constants(reading)
    if is_number(right) or is_conclusion(scope, reading):
        one_sided -= reading.setting.names_used_by(*reading.setting.constraints)
    if one_sided:
        unexplained = one_sided - _misspelt_names(reading, one_sided)
        named = unexplained or one_sided
        reason = f"{name_list(named)} {'have' if len(named) > 1 else 'has'} no meaning here"
        yield Doubt(DoubtWeight.GRAVE if unexplained else DoubtWeight.SERIOUS, "no-meaning", reason)


def _misspelt_names(reading: Interpretation, names: frozenset[Symbol]) -> set[Symbol]:
    """Return the names that have likely lost or gained a mark, since the step also has the letter with another."""
    others = reading.setting.names_used_by(*reading.claims) - names
    return {
        name
        for name in names
        if (name.above and name.with_above("") in others) or (name.letter in "xyXY" and name.member in others)
    }


def _added_constants(reading: Interpretation) -> set[Symbol]:
    """Return the constants that the left side adds under a variance or a covariance. They rightly drop out."""
    spreads = [each for each in moments_in(reading.claims[0].args[0]) if each.op != Op.E]
    added = [term for each in spreads for operand in moment_operands(each) for _, term in summands(operand)]
    return {
        term.data
        for term in added
        if term.op == Op.SYM and term.data in "abcd" and term.data not in reading.setting.random
    }


def _lags(side: Term) -> set[Term]:
    """Return the members of sequences at a shifted index, such as y_{t-1}."""
    members = (part for part in side.walk() if part.op == Op.SYM)
    return {
        each
        for each in members
        if any(arg.op == Op.ADD and (arg.free or "t" in arg.names) for arg in each.args) or "-" in each.data.below
    }


def _is_moment_for_its_estimate(scope: StepScope, reading: Interpretation) -> bool:
    """True if a moment is set equal to its estimate, as E(Y | X = x) to a fitted value, or Var(b) to s²/Sxx."""
    sides = [side.term for side in (scope.link.left, scope.link.right) if side.term]
    for moment, other in (sides, sides[::-1]):
        if has_moments(other) or has_limits(reading.claims[0]) or not has_moments(moment):
            continue
        written = [part.data for part in outside_moments(other) if part.op == Op.SYM]
        defined = [name for name in written if name in reading.setting.definitions and not name.is_greek]
        estimates = [
            name for name in written if name.accent == HAT or (name in defined and name.letter in (*_SPREADS, "b"))
        ]
        estimates = [name for name in estimates if name.letter != "S" or len(name.below) < 2]
        for each in moments_in(moment) if estimates else ():
            variable = moment_operands(each)[0]
            is_response = each.op == Op.E and variable.op == Op.SYM and variable.data.letter in ("y", "Y")
            is_spread = each.op != Op.E and any(name.letter in _SPREADS for name in estimates)
            if is_response or is_spread or any(condition.op == Op.EQ for condition in moment_conditions(each)):
                return True
    return False
