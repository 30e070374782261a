"""Putting a claim to both judges, and turning their answers into a verdict.

This module must be trusted, and the search need not be: a theorem is taken from the search only after a check that
it is a theorem of the claim in the setting.
"""

from derivations.errors import JudgesDisagreeError
from derivations.kernel.statement import setting_to_judge, with_free_variables
from derivations.kernel.theorem import Theorem
from derivations.kernel.work_limits import WorkBudget
from derivations.prover import moments_of_laws, wording
from derivations.prover.incomplete_settings import reasons_not_to_refute
from derivations.prover.result import Result
from derivations.prover.search import attempt
from derivations.terms.operators import LAW_RELATIONS, LIMITS, MATRIX_OPS, MOMENTS, Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import Term, node
from numeric import judge

_UNCHECKED = "it fails on a sample whose law is too large to check against the assumptions"
_NO_SAMPLE = "no sample was found that meets the assumptions and on which both sides are defined"
_NO_LAW = "no law was found under which the givens always hold; one may tie something fixed to something random"
_NEGATION = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.LT: Op.GE, Op.LE: Op.GT, Op.GT: Op.LE, Op.GE: Op.LT}


def decide(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> Result:
    """Return the verdict on a claim: proved by the kernel and confirmed on samples, refuted by a sample, or undecided.

    Raises JudgesDisagreeError if the kernel proves what a sample refutes, and BudgetSpentError if the budget runs out.
    """
    as_numbers = None if setting.has_matrices or claim.ops & MATRIX_OPS else setting
    try:
        claim, setting = infer(claim, setting)
    except ShapeError as error:
        return Result("refuted" if error.certain else "undecided", claim, setting, str(error))
    judge_it = _decide_law if claim.op in LAW_RELATIONS else _decide
    result = judge_it(claim, setting_to_judge(claim, setting), budget)
    if result.verdict != "refuted":
        return result
    if reason := next(reasons_not_to_refute(claim, setting), ""):
        return Result("undecided", claim, setting, reason)
    if with_free_variables(claim, setting) is not setting and attempt(claim, setting, budget)[0]:
        reason = "it holds at the estimates, but not at every value of the variable of differentiation"
        return Result("undecided", claim, setting, reason)
    if as_numbers and setting.shapes and attempt(claim, as_numbers, budget)[0]:
        return Result("undecided", claim, setting, "it holds if its capitals are numbers, but not if they are matrices")
    return result


def holds(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> bool:
    """True if the kernel proves the claim.

    It is not tested on samples and may hold vacuously, so use this only in searches.
    """
    try:
        claim, setting = infer(claim, setting)
    except ShapeError:
        return False
    return find_theorem(claim, setting, budget) is not None


def find_theorem(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> Theorem | None:
    """Return the kernel's theorem of the claim, or None if no proof is found. It is not tested on samples.

    The shapes of the claim's matrices must already have been inferred.
    """
    return attempt(claim, setting_to_judge(claim, setting), budget)[0]


def fails_on_a_sample(claim: Term, setting: Setting) -> bool:
    """True if the claim is false on one of the few numerical samples that are used to cross-check a proof.

    The shapes of its matrices must already have been inferred.
    """
    return judge.cross_check(claim, setting_to_judge(claim, setting)).status == "differs"


def has_a_sample(claim: Term, setting: Setting, steps: int) -> bool:
    """True if a search finds a sample that meets the assumptions and on which both sides of the claim are defined.

    The claim need not hold there. The search does at most so many `steps` of work.
    """
    try:
        claim, setting = infer(claim, setting)
    except ShapeError:
        return False
    return judge.find_sample(setting_to_judge(claim, setting), claim, steps=steps).status == "agrees"


def contradiction(term: Term, setting: Setting) -> tuple[Assumption, ...]:
    """Return some of the setting's assumptions that the kernel shows cannot all hold, or () if it finds none.

    It only tries to disprove each constraint from the rest, so () does not show that they are consistent. `term` only
    helps to infer the shapes of matrices.
    """
    try:
        setting = infer(term, setting)[1] if setting.constraints else setting
    except ShapeError:
        return ()
    for fact in setting.assumptions:
        if fact.kind == "constraint" and fact.value:
            denial, others = Term(_NEGATION[fact.value.op], fact.value.args), setting.without(fact)
            if theorem := attempt(denial, others)[0]:
                defined = [each for each in theorem.definitions if each.origin == fact.origin]
                as_facts = [Assumption("equation", (each.head,), each.body) for each in defined]
                return (*as_facts, *Result("proved", denial, others, theorem=theorem).assumptions, fact)
    return ()


def _decide(claim: Term, setting: Setting, budget: WorkBudget | None) -> Result:
    """The verdict in the setting that the judges see."""
    # The search for an inequality's certificate is long, so a few samples come first.
    is_false = claim.op != Op.EQ and judge.cross_check(claim, setting).status == "differs"
    if is_false and (found := judge.find_counterexample(claim, setting)):
        return Result("refuted", claim, setting, counterexample=found)
    theorem, reason = attempt(claim, setting, budget)
    if theorem and theorem.proves(claim, setting):
        return _confirmed(theorem, setting)
    if found := judge.find_counterexample(claim, setting):
        return Result("refuted", claim, setting, counterexample=found)
    if not reason:
        check = judge.cross_check(claim, setting)
        reason = {
            "no sample": _NO_SAMPLE,
            "differs": _UNCHECKED,
            "cannot": f"no proof was found, and it cannot be tried on a sample: {check.reason}",
        }.get(check.status, "it held on every sample tried, but no proof was found")
    return Result("undecided", claim, setting, reason)


def _decide_law(claim: Term, setting: Setting, budget: WorkBudget | None) -> Result:
    """The verdict on `T ~ law` or `A ⊥ B`. `numeric` judges it by exact moments that the claim implies."""
    theorem, reason = attempt(claim, setting, budget)
    if not (theorem and theorem.proves(claim, setting)):
        for test in moments_of_laws.tests_to_refute(claim, setting, budget):
            # To search in vain takes far longer than to prove that the moment is right.
            is_right = attempt(test.equation, test.setting, budget)[0] is not None
            with_the_law = moments_of_laws.where_the_law_exists(claim, test.setting)
            if not is_right and (found := judge.find_counterexample(test.equation, with_the_law)):
                return Result("refuted", claim, setting, test.failure, counterexample=found)
        return Result("undecided", claim, setting, reason or "no proof was found, and no moment refutes it")
    tests = moments_of_laws.tests_to_confirm(claim, setting, budget)
    checks = [judge.cross_check(test.equation, test.setting) for test in tests]
    for test, check in zip(tests, checks, strict=True):
        if check.status == "differs" and (found := judge.find_counterexample(test.equation, test.setting)):
            raise JudgesDisagreeError(wording.disagreement(claim, found))
    statuses = {check.status for check in checks}
    if "differs" in statuses or "agrees" not in statuses:
        return Result("undecided", claim, setting, _UNCHECKED if "differs" in statuses else _NO_SAMPLE)
    return Result("proved", claim, setting, theorem=theorem)


def _confirmed(theorem: Theorem, setting: Setting) -> Result:
    """The verdict on a theorem, once `numeric` has tried it on samples."""
    claim = theorem.claim
    check = judge.cross_check(claim, setting)
    if check.status == "differs":
        if found := judge.find_counterexample(claim, setting):
            raise JudgesDisagreeError(wording.disagreement(claim, found))
        return Result("undecided", claim, setting, _UNCHECKED)
    if check.status == "agrees":
        return Result("proved", claim, setting, "" if check.exact else "cross-checked in interval arithmetic", theorem)
    # Nothing is proved vacuously: some sample must meet the assumptions and the side conditions together.
    conditions = [Assumption("constraint", value=condition) for condition in theorem.conditions]
    means = _means_of_random_constraints(setting)
    if check.status == "cannot" and judge.find_sample(setting.assuming(*conditions), *means).status == "agrees":
        return Result("proved", claim, setting, f"not cross-checked: {check.reason}", theorem)
    return Result("undecided", claim, setting, _NO_LAW if means else _NO_SAMPLE)


def _means_of_random_constraints(setting: Setting) -> list[Term]:
    """Return E[left - right] for each constraint on random variables themselves, such as x_i = y_i + z_i.

    To evaluate it takes a law under which the constraint always holds. A single draw can meet one that no law can.
    """
    on_draws = [each for each in setting.constraints if MOMENTS.isdisjoint(each.ops) and LIMITS.isdisjoint(each.ops)]
    return [
        node(Op.E, each.args[0] - each.args[1]) for each in on_draws if setting.names_used_by(each) & setting.random
    ]
