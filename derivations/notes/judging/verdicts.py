"""The verdict on one link, by its role."""

from dataclasses import replace

from derivations.notes.judging import arithmetic, steps
from derivations.notes.judging.proofs import proof
from derivations.notes.judging.refutations import Failure
from derivations.notes.judging.steps import Judged
from derivations.notes.reading.budget import Budget, BudgetError
from derivations.notes.reading.evidence import Evidence, is_judgeable
from derivations.notes.reading.interpretation import Interpretation
from derivations.notes.reading.solving import solving
from derivations.notes.reading.statements import Link
from derivations.notes.reading.symbols import is_number
from derivations.terms.term import ONE, ZERO, Term


def judge(evidence: Evidence, link: Link) -> Judged:
    evidence.budget = Budget()
    try:
        return _verdict(evidence, link)
    except (BudgetError, RecursionError):
        return steps.undecided(link, "out-of-reach", steps.TOO_LARGE) if link.role == "claim" else steps.given(link)
    except Exception as error:  # One step must not cost the others.
        return steps.undecided(link, "internal-error", f"an internal error, which is worth reporting: {error!r}")


def _verdict(evidence: Evidence, link: Link) -> Judged:
    if link.role in ("definition", "assumption", "equation", "model"):
        return steps.given(link)
    if not is_judgeable(link):
        return steps.given(link) if link.role in ("hypothesis", "value") else steps.unread(link)
    if link.relation and all(map(is_number, link.relation.args)):
        return _arithmetic(link, link.relation)
    if link.role == "value" and link.right.term not in (ZERO, ONE) and not _may_be_constant(link):
        return steps.given(link)
    choices = evidence.choices(link)
    if proved := proof(evidence, link, choices):
        return proved
    if link.role == "claim" or _is_derived(evidence, link):
        better = evidence.choices(link, thorough=True)
        return (better != choices and proof(evidence, link, better)) or Failure(evidence, link, better).judge()
    if link.role != "value" and _is_determined(link, evidence.read(link, choices)):
        judged = Failure(evidence, link, choices).judge()
        return judged if judged.step.verdict == "refuted" else steps.given(link)
    return steps.given(link)


def _may_be_constant(link: Link) -> bool:
    """Σ h_ii = 2 is no value of an example."""
    left, right = link.left.term, link.right.term
    return bool(left and right and not left.ops.isdisjoint(("sum", "trace")) and right.op == "num" and right.data < 5)


def _is_derived(evidence: Evidence, link: Link) -> bool:
    """Whether it opens some rows, but should itself follow from an objective that is known."""
    rows = solving(evidence.ledger, link) if link.role == "premise" else None
    return rows is not None and rows.is_derived


def _is_determined(link: Link, found: Interpretation) -> bool:
    """Words such as "satisfy" also bring in claims. Nobody supposes what the definitions and the model settle."""
    if not link.statement.cues.isdisjoint({"case", "hypothesis"}) or link.statement.joint in ("aside", "colon"):
        return False
    is_of_estimates = not link.names.isdisjoint([*found.firm, *found.entries])
    return is_of_estimates and found.model is not None and not any(map(found.unknown, found.terms))


def _arithmetic(link: Link, relation: Term) -> Judged:
    finding = arithmetic.compare(relation, link.left.tex, link.right.tex)
    if finding == "as printed":
        return Judged(steps.step(link, "proved", reason="to the digits shown" if "." in link.text else ""))
    if finding == "within rounding":
        return steps.undecided(link, "rounding", "it is right only within the rounding of the numbers put in")
    if finding == "no value":
        return steps.undecided(link, "arithmetic", "a side has no value, or is too large to work out")
    is_label = link.stands_alone and all(side.op == "num" for side in relation.args)
    has_any_base = r"\log" in link.text
    if (
        finding == "cannot"
        or link.may_run_on
        or is_label
        or has_any_base
        or link.role != "claim"
        or not link.statement.sentence.cues.isdisjoint({"denying", "negating"})
    ):
        return steps.undecided(link, "arithmetic", "the numbers differ, but it may not be meant as arithmetic")
    left, right = map(arithmetic.worked_out, relation.args)
    step = steps.step(link, "refuted", "false-arithmetic", "the two sides differ by more than rounding")
    echoes = [
        earlier.place
        for earlier in link.earlier(1)
        if (start := earlier.left.term) and is_number(start)
        if arithmetic.compare(relation.with_args([start, relation.args[1]]), earlier.left.tex, link.right.tex)
        != "differs"
    ]
    return Judged(replace(step, counterexample=f"left {left}, right {right}"), tuple(echoes))
