"""Putting a claim to both judges."""

from dataclasses import replace

from derivations.errors import JudgesDisagreeError
from derivations.kernel.theorem import Theorem
from derivations.prover import wording
from derivations.prover.result import Result
from derivations.prover.search import attempt
from derivations.terms.operators import MATRIX_OPS, MOMENTS, Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import Term
from numeric import judge

_UNCHECKED = "it fails on a sample whose law is too large to check against the assumptions"
_NEGATION = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.LT: Op.GE, Op.LE: Op.GT, Op.GT: Op.LE, Op.GE: Op.LT}


def decide(claim: Term, setting: Setting) -> Result:
    """Proved by the kernel and confirmed on samples; refuted by a sample; or undecided, with the reason."""
    plain = None if setting.has_matrices or claim.ops & MATRIX_OPS else setting
    try:
        claim, setting = infer(claim, setting)
    except ShapeError as error:
        return Result("refuted" if error.certain else "undecided", claim, setting, str(error))
    free = _freed(claim, setting)
    result = _decide(claim, _relevant(claim, free))
    if result.verdict == "refuted" and free is not setting and attempt(claim, setting)[0]:
        reason = "it holds at the estimates, but not at every value of the variable of differentiation"
        return Result("undecided", claim, setting, reason)
    if result.verdict == "refuted" and plain and setting.shapes and attempt(claim, plain)[0]:
        return Result("undecided", claim, setting, "it holds if its capitals are numbers, but not if they are matrices")
    return result


def holds(claim: Term, setting: Setting) -> bool:
    """Whether the kernel shows it. With no cross-check it may hold vacuously, so this is for searches."""
    try:
        claim, setting = infer(claim, setting)
    except ShapeError:
        return False
    return find_theorem(claim, setting) is not None


def find_theorem(claim: Term, setting: Setting) -> Theorem | None:
    """The kernel's theorem, with no cross-check, for a claim whose shapes have been filled in."""
    return attempt(claim, _relevant(claim, _freed(claim, setting)))[0]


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


def _written(setting: Setting, *terms: Term) -> list[Term]:
    """The terms, and the bodies of the definitions that they use."""
    return [*terms, *[setting.definitions[name].body for name in setting.reach(*terms) & setting.definitions.keys()]]


def _freed(claim: Term, setting: Setting) -> Setting:
    """A variable of differentiation, hatted or not, is arbitrary throughout the claim; so are its fellow estimates."""
    derivatives = [part for term in _written(setting, claim) if Op.DIFF in term.ops for part in term.walk()]
    names: set[str] = {name for part in derivatives if part.op == Op.DIFF for name in part.args[1].names}
    bodies = [setting.definitions[name].body for name in names & setting.definitions.keys()]
    fits = [body.args for body in bodies if body.op == Op.COEF]
    names |= {
        name for name, other in setting.definitions.items() if other.body.op == Op.COEF and other.body.args in fits
    }
    return setting.undefining(*names) if bodies else setting


def _relevant(claim: Term, setting: Setting) -> Setting:
    """With no moment in sight, no law matters; nor does an equation, if the data that it generates are arbitrary."""
    terms = _written(setting, claim, *setting.constraints)
    if any(not MOMENTS.isdisjoint(term.ops) for term in terms + [each.body for each in setting.equations.values()]):
        return setting
    named = frozenset().union(*[term.names for term in terms])
    # A constraint on what is random bears on the parameters of its law: if x² = x, then σ² = μ(1 - μ).
    laws = [fact.value for fact in setting.assumptions if fact.kind in ("mean", "variance") and fact.value]
    parameters = setting.reach(*laws) - setting.size.names
    if named & parameters and setting.reach(*setting.constraints) & setting.random:
        return setting

    def matters(fact: Assumption) -> bool:
        if fact.kind != "equation" or fact.value is None:
            return fact.kind == "constraint"
        noise = fact.value.args[-1] if fact.value.op == Op.ADD else fact.value
        alone = len(setting.equations) == 1 and sum(noise.data in part.names for part in fact.value.args) == 1
        is_noise = noise.op == Op.SYM and noise.data in setting.random and noise.args == fact.subjects[0].args
        return not (alone and is_noise and noise.data not in named)

    return replace(setting, assumptions=tuple(filter(matters, setting.assumptions)), random=frozenset())


def _decide(claim: Term, setting: Setting) -> Result:
    # The search for an inequality's certificate is long, so a few samples come first.
    is_false = claim.op != Op.EQ and judge.cross_check(claim, setting).status == "differs"
    if is_false and (found := judge.find_counterexample(claim, setting)):
        return Result("refuted", claim, setting, counterexample=found)
    theorem, reason = attempt(claim, setting)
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
