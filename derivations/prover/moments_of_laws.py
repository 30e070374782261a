"""Exact moments that a statistic must have if it has a claimed law. `numeric` tries them, to confirm or to refute."""

from contextlib import suppress
from typing import NamedTuple

from derivations.kernel.laws.reduction import LawReduction
from derivations.kernel.work_limits import OutOfReachError, UndefinedError, WorkBudget
from derivations.prover.search import attempt
from derivations.terms.distributions import (
    CHI_SQUARED,
    FISHER,
    NORMAL,
    STUDENT,
    has_law,
    mean_and_variance,
    needs_more_than_two_moments,
)
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.shapes import shape_of
from derivations.terms.term import NUMBER, ONE, ZERO, Term, equal, node


class MomentTest(NamedTuple):
    """An equation between moments that must hold if a claim about a distribution, or independence, is true.

    `setting` is where to test it, and `failure` says in words what it shows if it fails.
    """

    equation: Term
    setting: Setting
    failure: str


def tests_to_confirm(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> list[MomentTest]:
    """Return the equations between moments on which to cross-check a proved claim `T ~ law` or `A ⊥ B`."""
    given = _conditions(claim, setting)
    if not _is_a_ratio_law(claim) and not any(fact.kind == "law" for fact in setting.assumptions):
        return _own_moments(claim, setting, given)
    reduction = LawReduction(claim, setting, budget)
    return _moments_of_parts(reduction) if reduction.ratio else _own_moments(claim, reduction.setting, given)


def tests_to_refute(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> list[MomentTest]:
    """Return equations between moments that `T ~ law` or `A ⊥ B` implies, so that a failure of one refutes it.

    A t or an F statistic is not a polynomial, so its own moments are out of reach. Those of its two parts decide, but
    only if the kernel shows that the parts are independent multiples of χ² variables. The list may be empty.
    """
    given = _conditions(claim, setting)
    if not setting.random.isdisjoint(setting.names_used_by(*given)):
        if claim.op == Op.INDEPENDENT:
            return []  # It may be meant with or without the conditions, and neither implies the other.
        if setting.random.isdisjoint(setting.names_used_by(claim.args[1])):
            given = ()  # A law with fixed parameters may hold though it fails given the conditions.
    with suppress(OutOfReachError, UndefinedError):
        reduction = LawReduction(claim, setting, budget)
        if reduction.assumes_less:
            return []
        if reduction.ratio is None:
            return _own_moments(claim, reduction.setting, given) + _squares_uncorrelated(claim, reduction.setting)
        _, top, bottom = reduction.ratio
        if not _vanishes_at_the_mean(top, reduction, budget):
            return []  # The numerator is non-central. This is far quicker to see than that it is no χ².
        mean, degrees = reduction.forms.mean, [_degrees_of_freedom(each, reduction) for each in (top, bottom)]
        own_law = has_law(top * mean(bottom) / (bottom * mean(top)), FISHER, *degrees)
        return _moments_of_parts(reduction)[:3] if attempt(own_law, reduction.setting, budget)[0] else []
    tests = _own_moments(claim, setting, given)
    return [test for test in tests if not needs_more_than_two_moments(test.equation, setting)]


def where_the_law_exists(claim: Term, setting: Setting) -> Setting:
    """Return the setting with the degrees of freedom of a claimed χ², t or F law assumed to be positive.

    A counterexample in it is one where the law exists: for t(n − 3), it has n > 3. Any other claim changes nothing.
    """
    if claim.op != Op.HAS_LAW or claim.args[1].data not in (CHI_SQUARED, STUDENT, FISHER):
        return setting
    degrees = [each for each in claim.args[1].args if each.names]
    return setting.assuming(*[Assumption("constraint", value=node(Op.GT, each, ZERO)) for each in degrees])


def is_off_centre(claim: Term, setting: Setting) -> bool:
    """True if the claim can hold only if something is centred on 0, and the prover cannot show that it is.

    That suggests a missing null hypothesis: β̂₁/se ~ t holds only if β₁ = 0. For a χ², t, F or N(0, v) distribution,
    the statistic or its numerator must be 0 when each normal variable is at its mean. A normal distribution with any
    other mean gives False. A claim that is not about a distribution gives True if its right side is 0 and it cannot be
    proved.
    """
    if claim.op != Op.HAS_LAW:
        return claim.args[1] is ZERO and attempt(claim, setting)[0] is None
    statistic, law = claim.args
    if law.data == NORMAL and law.args[0] is not ZERO:
        return False
    with suppress(OutOfReachError, UndefinedError):
        reduction = LawReduction(claim, setting)
        form = reduction.ratio.numerator if reduction.ratio else reduction.normaliser.normal_term(statistic)
        return not _vanishes_at_the_mean(form, reduction)
    return True


def _vanishes_at_the_mean(form: Term, reduction: LawReduction, budget: WorkBudget | None = None) -> bool:
    """True if the kernel shows that the form is 0 where each normal variable has its mean."""
    return attempt(equal(reduction.forms.at_the_mean(form), ZERO), reduction.setting, budget)[0] is not None


def _is_a_ratio_law(claim: Term) -> bool:
    return claim.op == Op.HAS_LAW and claim.args[1].data in (STUDENT, FISHER)


def _conditions(claim: Term, setting: Setting) -> tuple[Term, ...]:
    """Return the variables, such as random regressors, given which the laws behind a claim are stated."""
    used = setting.names_used_by(claim)
    facts = [fact for fact in setting.assumptions if any(each.data in used for each in fact.subjects)]
    return next((fact.given for fact in facts if fact.given and not any(each.free for each in fact.given)), ())


def _own_moments(claim: Term, setting: Setting, given: tuple[Term, ...]) -> list[MomentTest]:
    """Return the tests of the claim by the moments, given these terms, of its statistics and not of their parts."""
    if claim.op == Op.INDEPENDENT:
        a, b = claim.args
        tests = [(node(Op.COV, a, b, *given), ZERO, "they are correlated")]
        if shape_of(a, setting) == shape_of(b, setting) == NUMBER:
            tests.append((node(Op.COV, a**2, b, *given), ZERO, "the square of one is correlated with the other"))
            tests.append((node(Op.COV, a, b**2, *given), ZERO, "the square of one is correlated with the other"))
    else:
        statistic, law = claim.args
        tests = _moments_of_law(statistic, law, given, is_number=shape_of(statistic, setting) == NUMBER)
    return [MomentTest(equal(left, right), setting, failure) for left, right, failure in tests]


def _squares_uncorrelated(claim: Term, setting: Setting) -> list[MomentTest]:
    """Return the test Cov(A², B²) = 0 if the claim is A ⊥ B for two numbers, and otherwise no test."""
    if claim.op != Op.INDEPENDENT or any(shape_of(each, setting) != NUMBER for each in claim.args):
        return []
    covariance = node(Op.COV, *[each**2 for each in claim.args])
    return [MomentTest(equal(covariance, ZERO), setting, "their squares are correlated")]


def _moments_of_law(
    statistic: Term, law: Term, given: tuple[Term, ...], is_number: bool
) -> list[tuple[Term, Term, str]]:
    """Return each moment of the statistic, the value that the law gives it, and what a difference shows."""
    mean, variance = mean_and_variance(law)
    tests = [
        (node(Op.E, statistic, *given), mean, "its mean is not that of the law"),
        (node(Op.VAR, statistic, *given), variance, "its variance is not that of the law"),
    ]
    if is_number and law.data in (NORMAL, CHI_SQUARED):
        third = ZERO if law.data == NORMAL else 8 * law.args[0]
        tests.append((node(Op.E, (statistic - mean) ** 3, *given), third, "its third moment is not that of the law"))
    return tests


def _degrees_of_freedom(form: Term, reduction: LawReduction) -> Term:
    """Return 2 E[Q]² / Var(Q), which is k if the form Q is a multiple of a χ²(k) variable."""
    return 2 * reduction.forms.mean(form) ** 2 / node(Op.VAR, form, *reduction.forms.given)


def _moments_of_parts(reduction: LawReduction) -> list[MomentTest]:
    """Return five tests of a t or an F statistic by its numerator and denominator; [] for another law.

    The first three are of their degrees of freedom and their scale. The others say that they are uncorrelated, and that
    the statistic is their ratio.
    """
    if reduction.ratio is None:
        return []
    (scale, top, bottom), (statistic, law), mean = reduction.ratio, reduction.claim.args, reduction.forms.mean
    top_degrees, ratio = (ONE, statistic**2) if law.data == STUDENT else (law.args[0], statistic)
    tests = [
        (_degrees_of_freedom(bottom, reduction), law.args[-1], "its denominator has other degrees of freedom"),
        (_degrees_of_freedom(top, reduction), top_degrees, "its numerator has other degrees of freedom"),
        (scale * mean(top) / mean(bottom), ONE, "its numerator and its denominator are not on one scale"),
        (node(Op.COV, top, bottom, *reduction.forms.given), ZERO, "its numerator and its denominator are correlated"),
        (ratio * bottom, scale * top, "it is not the ratio of its parts"),
    ]
    return [MomentTest(equal(left, right), reduction.setting, failure) for left, right, failure in tests]
