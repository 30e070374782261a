"""The exact judge: it evaluates a claim on concrete samples, to confirm a proof or to find a counterexample.

It shares no rule with any prover. Fits are solved, derivatives are carried by dual numbers, and moments are summed
over a concrete law. Its work is bounded by a count of steps, and its samples are the same in every run.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from flint import ctx

from numeric.exact.budget import StepBudget
from numeric.exact.errors import CannotEvaluateError, UndefinedValueError, WorkLimitError
from numeric.exact.evaluation.evaluator import compare
from numeric.exact.evaluation.integrals import is_exact
from numeric.exact.problem.sampling_problem import SamplingProblem
from numeric.exact.results import Counterexample, ExportedValue, Real
from numeric.exact.sampling import supplied
from numeric.exact.search.report import make_counterexample
from numeric.exact.search.shrinking import Shrinker
from numeric.exact.search.strategies import samples_to_confirm, samples_to_refute
from numeric.exact.search.trials import TrialResult, TrialRunner
from numeric.exact.terms import SettingLike, TermLike, setting_key, subterms
from numeric.operators import RELATIONS, OpName

__all__ = [
    "CannotEvaluateError",
    "Check",
    "Counterexample",
    "Real",
    "UndefinedValueError",
    "cross_check",
    "evaluate",
    "find_counterexample",
    "find_sample",
    "opaque_pieces",
]

# Steps allowed, each about a microsecond.
_CHECK_STEPS, _SEARCH_STEPS, _SHRINK_STEPS, _EVALUATE_STEPS = 100_000, 90_000, 60_000, 300_000_000
_CHECK_SHARE, _SEARCH_SHARE = 20_000, 30_000
# What is left for further samples once a claim has held on one.
_STEPS_AFTER_AGREEING = 30_000
# The samples of a cross-check come last, in case it "differs" on one that the search does not try.
_SEARCHES = (samples_to_refute, _SEARCH_STEPS, _SEARCH_SHARE), (samples_to_confirm, _CHECK_STEPS, _CHECK_SHARE)
_BALL_BITS = 256
_TOO_DEEP = "it is nested too deeply"


@dataclass(frozen=True)
class Check:
    """The outcome of trying a claim on test samples: a `status`, with a `reason` for any but "agrees".

    "agrees" means that it held on every sample tried, and "differs" that it failed on one. "no sample" means that no
    sample met the assumptions and gave the claim a value, and "cannot" that there is no way to evaluate it. `exact` is
    False if some agreement was only between intervals that overlap.
    """

    status: Literal["agrees", "differs", "no sample", "cannot"]
    exact: bool = True
    reason: str = ""


def cross_check(claim: TermLike, setting: SettingLike) -> Check:
    """Try a claim on a few samples that meet the assumptions, and return a Check that says whether it holds on them.

    The claim is an equation or an inequality. A status of "differs" is not yet a refutation; `find_counterexample`
    gives one.
    """
    if claim.op not in RELATIONS:
        return Check("cannot", reason="it is not a relation")
    return _cross_check(_CheckRequest(claim, setting_key(setting), setting))


@dataclass(frozen=True)
class _CheckRequest:
    """A claim in a setting, hashable by the setting's contents."""

    claim: TermLike
    setting_key: Hashable
    setting: SettingLike = field(compare=False)


# Several readings of a step often come to the same claim, and their callers share no object that could own the cache.
@lru_cache(maxsize=512)
def _cross_check(request: _CheckRequest) -> Check:
    return _check(request.setting, [request.claim], judging=True)


def find_sample(setting: SettingLike, *terms: TermLike, steps: int = _CHECK_STEPS) -> Check:
    """Search for a concrete sample that meets the setting's assumptions and on which every term is defined.

    The Check's status is "agrees" if one is found, and otherwise says why not; the sample is not returned. A relation
    needs a value for each side, and need not hold. The search does at most so many `steps` of work.
    """
    return _check(setting, list(terms), judging=False, steps=steps)


def _check(setting: SettingLike, terms: list[TermLike], judging: bool, steps: int = _CHECK_STEPS) -> Check:
    """Try the terms on a few samples. If `judging`, the first term is a claim that must hold on them."""
    truths: list[bool | None] = []
    try:
        with ctx.workprec(_BALL_BITS):
            trials = TrialRunner(SamplingProblem(setting, terms), StepBudget(steps), _CHECK_SHARE)
            for results in samples_to_confirm(trials):
                if results and not judging:
                    return Check("agrees")
                if _differs(trials, results):
                    return Check("differs", reason="the two sides differ")
                truths += [truth for truth in _truths(terms[0], results) if truth is not False] if results else []
                if truths and terms[0].op == OpName.EQ:
                    trials.work.left = min(trials.work.left, _STEPS_AFTER_AGREEING)
    except (CannotEvaluateError, RecursionError) as failure:
        if not truths:
            return Check("cannot", reason=str(failure) if isinstance(failure, CannotEvaluateError) else _TOO_DEEP)
    if truths:
        return Check("agrees", exact=None not in truths)
    if trials.problem.doubt:
        return Check("cannot", reason=trials.problem.doubt)
    return Check("no sample", reason=f"on every sample tried, {trials.reason}")


def _differs(trials: TrialRunner, results: list[TrialResult]) -> bool:
    """True if the claim fails on one of the results.

    A law too large to check again quickly is taken as it was built.
    """
    if (found := trials.first_failure(results)) is None:
        return False
    left, trials.work.left = trials.work.left, _CHECK_SHARE
    with suppress(WorkLimitError):
        if not trials.meets_assumptions(found):
            trials.work.left = left - _SHRINK_STEPS // 2
            return False
    return True


def _truths(claim: TermLike, results: list[TrialResult]) -> Iterator[bool | None]:
    """Yield whether the claim holds on each result, or None where its sides are too close to tell apart."""
    for result in results:
        with suppress(UndefinedValueError):
            yield compare(claim.op, *result.values)


def opaque_pieces(claim: TermLike, setting: SettingLike) -> list[TermLike]:
    """Return the subterms that the numeric check cannot truly evaluate: unknown functions such as f(x), some integrals.

    They are sought in the claim, the setting's assumptions and the definitions that those use. A test sample gives them
    arbitrary values. So if there are any, a counterexample shows only that the claim does not follow by algebra alone.
    """
    terms = [claim, *[fact.value for fact in setting.assumptions if fact.value]]
    for term in terms:
        bodies = [setting.definitions[name].body for name in sorted(term.names) if name in setting.definitions]
        terms += [body for body in bodies if body not in terms]
    parts = subterms(term for term in terms if not term.ops.isdisjoint((OpName.OPAQUE, OpName.INTEGRAL)))
    return [part for part in parts if part.op == OpName.OPAQUE or (part.op == OpName.INTEGRAL and not is_exact(part))]


def find_counterexample(claim: TermLike, setting: SettingLike, shrink: bool = True) -> Counterexample | None:
    """Return a sample that meets every assumption and makes the claim false, or None if none is found.

    With `shrink`, the sample is made as simple as the work allowed permits.
    """
    for samples, steps, share in _SEARCHES if claim.op in RELATIONS else ():
        with suppress(CannotEvaluateError, RecursionError), ctx.workprec(_BALL_BITS):
            trials = TrialRunner(SamplingProblem(setting, [claim]), StepBudget(steps), share)
            for results in samples(trials):
                if found := _refutation(trials, results, shrink):
                    return make_counterexample(trials, found, brief=not shrink)
    return None


def _refutation(trials: TrialRunner, results: list[TrialResult], shrink: bool) -> TrialResult | None:
    """Return a failing result, shrunk if asked, whose assumptions have been checked again; or None."""
    if (found := trials.first_failure(results)) is None:
        return None
    left, candidates = trials.work.left, [found]
    if shrink:
        trials.work.left = _SHRINK_STEPS
        candidates.insert(0, Shrinker(trials, found).run())
    for candidate in candidates:
        trials.work.left = 2 * _CHECK_STEPS
        with suppress(WorkLimitError):
            if trials.meets_assumptions(candidate):
                return candidate
    trials.work.left = left - _SHRINK_STEPS // 2
    return None


def evaluate(
    term: TermLike, setting: SettingLike, values: Mapping[Any, Any], steps: int = _EVALUATE_STEPS
) -> ExportedValue | bool:
    r"""Return the exact value of a term on the caller's data, or whether a relation holds.

    `values` gives by name a number, a sequence (`"x_{#}": [1, 2]`), a matrix by rows or a free index (`"i": 2`), and
    by name and indices one member (`("x_{#}", (0,)): 5`). A value overrides a definition. Sizes that are not given are
    taken from the lengths. Raises `UndefinedValueError` for a division by zero and the like. Raises
    `CannotEvaluateError` if a symbol has no value, or if the work would take more than so many `steps`.
    """
    with ctx.workprec(_BALL_BITS):
        return supplied.evaluate(term, setting, values, StepBudget(steps))
