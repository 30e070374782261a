"""Putting a claim to both judges."""

from derivations.errors import JudgesDisagreeError
from derivations.kernel.statement import with_free_variables, without_idle_laws
from derivations.kernel.theorem import Theorem
from derivations.kernel.work_limits import WorkBudget
from derivations.prover import wording
from derivations.prover.result import Result
from derivations.prover.search import attempt
from derivations.terms.operators import MATRIX_OPS, Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import Term
from numeric import judge

_UNCHECKED = "it fails on a sample whose law is too large to check against the assumptions"
_NEGATION = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.LT: Op.GE, Op.LE: Op.GT, Op.GT: Op.LE, Op.GE: Op.LT}


def decide(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> Result:
    """Proved by the kernel and confirmed on samples; refuted by a sample; or undecided, with the reason."""
    plain = None if setting.has_matrices or claim.ops & MATRIX_OPS else setting
    try:
        claim, setting = infer(claim, setting)
    except ShapeError as error:
        return Result("refuted" if error.certain else "undecided", claim, setting, str(error))
    free = with_free_variables(claim, setting)
    result = _decide(claim, without_idle_laws(claim, free), budget)
    if result.verdict == "refuted" and free is not setting and attempt(claim, setting, budget)[0]:
        reason = "it holds at the estimates, but not at every value of the variable of differentiation"
        return Result("undecided", claim, setting, reason)
    if result.verdict == "refuted" and plain and setting.shapes and attempt(claim, plain, budget)[0]:
        return Result("undecided", claim, setting, "it holds if its capitals are numbers, but not if they are matrices")
    return result


def holds(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> bool:
    """Whether the kernel shows it. With no cross-check it may hold vacuously, so this is for searches."""
    try:
        claim, setting = infer(claim, setting)
    except ShapeError:
        return False
    return find_theorem(claim, setting, budget) is not None


def find_theorem(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> Theorem | None:
    """The kernel's theorem, with no cross-check, for a claim whose shapes have been filled in."""
    return attempt(claim, without_idle_laws(claim, with_free_variables(claim, setting)), budget)[0]


def contradiction(term: Term, setting: Setting) -> tuple[Assumption, ...]:
    """Assumptions that cannot all hold, if the kernel can show that of some. The term helps to tell the shapes."""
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
    # The search for an inequality's certificate is long, so a few samples come first.
    is_false = claim.op != Op.EQ and judge.cross_check(claim, setting).status == "differs"
    if is_false and (found := judge.find_counterexample(claim, setting)):
        return Result("refuted", claim, setting, counterexample=found)
    theorem, reason = attempt(claim, setting, budget)
    if theorem:
        return _confirmed(theorem, setting)
    if found := judge.find_counterexample(claim, setting):
        return Result("refuted", claim, setting, counterexample=found)
    if not reason:
        check = judge.cross_check(claim, setting)
        reason = {
            "no sample": "no sample was found that meets the assumptions and on which both sides are defined",
            "differs": _UNCHECKED,
            "cannot": f"no proof was found, and it cannot be tried on a sample: {check.reason}",
        }.get(check.status, "it held on every sample tried, but no proof was found")
    return Result("undecided", claim, setting, reason)


def _confirmed(theorem: Theorem, setting: Setting) -> Result:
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
    if check.status == "cannot" and judge.find_sample(setting.assuming(*conditions)).status == "agrees":
        return Result("proved", claim, setting, f"not cross-checked: {check.reason}", theorem)
    reason = "no sample was found that meets the assumptions and on which both sides are defined"
    return Result("undecided", claim, setting, reason)
