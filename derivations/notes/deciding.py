"""Phase 5: the outcome of one step, from what the other phases found. docs/reading.md has the rules as a table."""

from dataclasses import dataclass, replace

from derivations.notes import phrasing, report
from derivations.notes.doubts import DoubtWeight
from derivations.notes.evidence import UnprovedStep
from derivations.notes.facts import CHECKED_ROLES, DefinitionFact, DocumentFacts
from derivations.notes.grading import Grade, grade, may_be_a_slip, needs_a_well_read_passage
from derivations.notes.parsing.parsed import ChainLink, InternalParseError, ParsedDocument
from derivations.notes.parsing.term_forms import is_number
from derivations.notes.repair import EditSize
from derivations.notes.repair.step_repair import ProvedRepair, repair_step
from derivations.notes.report import CONDITIONAL, INTERNAL_ERROR, SUSPECT, CheckedStep, Verdict
from derivations.notes.scope import StepScope
from derivations.notes.scope.contested import with_contested_as_guesses
from derivations.notes.scope.interpretation import Dependency
from derivations.notes.scope.relations.hidden_dependence import (
    reason_a_letter_may_vary,
    reason_a_regressor_may_be_random,
)
from derivations.notes.scope.step_scope import can_be_judged
from derivations.notes.solving import arithmetic, calculations, consequences, evaluation
from derivations.notes.solving.proofs import Proof
from derivations.notes.solving.second_order import reason_it_is_no_optimum
from derivations.notes.solving.step_solver import StepSolver
from derivations.notes.sources.places import FilePlace
from derivations.terms.operators import Op

_GIVEN = {
    "definition": "a definition",
    "model": "the model",
    "assumption": "an assumption",
    "hypothesis": "a hypothesis",
    "value": "a value in an example",
    "equation": "an equation to solve",
}
_HELP = {"no-meaning": "define it in the text, or in a `betahat: define` comment"}
_TRIES_FOR_A_SOLUTION = 60
_HOW_TO_STATE = "if that is meant, say so in the text, or in a `betahat: model`, `assume` or `define` comment"


@dataclass(frozen=True)
class Decision:
    """The verdict on one step of the notes taken alone, before the steps around it are taken into account.

    `step` is its entry for the report. The other fields let `merging` revise it: the earlier steps that it relies on or
    shares a mistake with, and other verdicts to use if its neighbours were read well or badly.
    """

    step: CheckedStep
    # The numbers of the links whose definitions or claims it used.
    rests_on: tuple[int, ...] = ()
    # True if it takes other claims of the text for granted.
    uses_lemmas: bool = False
    # A warning to give in place of "not checked", if most of the steps around this one are understood.
    if_well_read: "Decision | None" = None
    # What to give in place of a warning, if many of the steps around this one are not understood.
    if_badly_read: "Decision | None" = None
    # The number of the earlier link whose slip this step only undoes.
    undoes_slip_of: int | None = None
    # The number of the link before or after a reported one, if the side that they share is the one at fault.
    shares_slip_with: int | None = None
    # Where the definition stands that a reported step's repair edits, if it edits one.
    faulty_definition: FilePlace | None = None
    # A typing slip in the step, as the place where its chain starts and what is wrong. A chain may repeat its slip.
    typo: tuple[FilePlace, str] | None = None
    # True for a warning on a definition or a model. The steps that use it keep their own outcomes.
    is_on_a_given: bool = False
    meanings: tuple[report.SymbolMeaning, ...] = ()


def new_step(link: ChainLink, verdict: Verdict, code: str = "", reason: str = "") -> CheckedStep:
    """Return the report's entry for the step `link`, with its place and text, and this verdict, code and reason."""
    is_whole = link.left.maths is link.right.maths and link.left.start <= link.right.end
    span = link.left.maths.place(link.left.start, link.right.end) if is_whole else link.place
    remarks = [remark.text for side in (link.left, link.right) for each in side.readings[:1] for remark in each.remarks]
    return CheckedStep(link.place, verdict, link.text, code, reason, span, remarks=tuple(dict.fromkeys(remarks)))


def internal_error(link: ChainLink, cause: str) -> Decision:
    """Return an "undecided" decision for the step `link`, which says that a bug in betahat stopped its check.

    It has the code for an internal error, and its reason quotes `cause` and asks the user to report it.
    """
    return Decision(
        new_step(link, "undecided", INTERNAL_ERROR, f"betahat failed on this step; please report it: {cause}")
    )


def decide(text: ParsedDocument, facts: DocumentFacts, link: ChainLink, may_use_lemmas: bool = True) -> Decision:
    """Check one step of a document, `link`, and return its outcome, such as proved, given or wrong.

    A step is one relation sign with its two sides. Its outcome does not depend on that of any other. With
    `may_use_lemmas` it may be confirmed from other claims of the document, which are then listed as guesses.
    """
    misread = (side.error.message for side in (link.left, link.right) if isinstance(side.error, InternalParseError))
    if cause := next(misread, facts.faults.get(link.number)):
        return internal_error(link, cause)
    role = facts.roles[link.number]
    scope = StepScope(text, facts, link)
    if role not in CHECKED_ROLES:
        evaluated = _decide_evaluation(scope) if role == "value" else None
        return evaluated or Decision(new_step(link, "given", role, _GIVEN[role]))
    if calculation := calculations.as_calculation(facts, link):
        return _decide_arithmetic(text, facts, link, calculation)
    if not can_be_judged(link):
        return Decision(_unreadable(link))
    solver = StepSolver(scope)
    if role == "announced" and not _restates_a_definition(solver):
        failed = None if solver.proof else _decide_unproved(solver)
        return (
            failed
            if failed and failed.step.fix
            else Decision(new_step(link, "given", "definition", _GIVEN["definition"]))
        )
    if solver.proof:
        return _decide_proved(scope, solver.proof, solver.proof.note)
    if role == "disowned":
        return Decision(new_step(link, "undecided", "not-a-claim", "its sentence may be denying it"))
    if evaluated := _decide_evaluation(scope):
        return evaluated
    if proof := solver.proof_by_assuming(is_usual=True):
        return _decide_proved(scope, proof)
    if may_use_lemmas and (confirmed := _decide_by_lemmas(solver)):
        return replace(confirmed, uses_lemmas=True)
    failed = _decide_unproved(solver)
    if not may_use_lemmas or failed.step.outcome != "not-checked":
        return failed
    if proof := consequences.proof_by_braces(scope):
        return _decide_proved(scope, proof)
    if reading := consequences.reading_as_wrong_solution(scope):
        return _decide_wrong_solution(UnprovedStep(StepSolver(scope, reading)), failed)
    return failed


def _decide_by_lemmas(solver: StepSolver) -> Decision | None:
    """Return the decision for a step that follows from other claims of the text, or None if it does not."""
    scope = solver.scope
    if proof := (
        solver.proof_by_lemmas
        or consequences.proof_from_equations(scope)
        or consequences.proof_by_instances(scope)
        or consequences.proof_at_values(scope)
        or consequences.proof_by_rewriting(scope)
    ):
        return _decide_proved(scope, proof)
    dependencies = consequences.dependencies_of_coefficient_formula(scope)
    return _confirmed(scope.link, dependencies) if dependencies else None


def _decide_proved(scope: StepScope, proof: Proof, note: str = "") -> Decision:
    """Return the decision for a step that has a proof.

    It is a warning if the proof found the wrong kind of optimum, and not checked if it held a varying letter constant.
    """
    if reason := reason_it_is_no_optimum(scope, proof):
        return Decision(
            replace(new_step(scope.link, "undecided", SUSPECT, reason), uses=_facts_used(proof.dependencies))
        )
    about = scope.text, scope.facts, scope.link, proof.reading.setting
    if reason := reason_a_regressor_may_be_random(*about):
        return Decision(new_step(scope.link, "undecided", "out-of-reach", reason))
    if reason := reason_a_letter_may_vary(*about):
        return Decision(replace(new_step(scope.link, "undecided", "no-meaning", reason), help=_HELP["no-meaning"]))
    return _confirmed(
        scope.link, with_contested_as_guesses(scope.text, scope.facts, scope.link, proof.dependencies), note
    )


def _decide_wrong_solution(failure: UnprovedStep, unchecked: Decision) -> Decision:
    """Return a warning for a solution that its equations do not give, if it has a repair.

    Otherwise return `unchecked`, with the warning attached for use if the steps around it are understood.
    """
    repair = repair_step(failure.solver, EditSize.FACTOR, _TRIES_FOR_A_SOLUTION)
    warning = _reported(failure, "warning", repair)
    return warning if warning and repair else replace(unchecked, if_well_read=warning)


def _decide_evaluation(scope: StepScope) -> Decision | None:
    """Return the decision on a quantity that the text's numbers work out to, or None if they settle nothing."""
    calculation = evaluation.as_evaluation(scope)
    decision = _decide_arithmetic(scope.text, scope.facts, scope.link, calculation) if calculation else None
    if decision is None or decision.step.outcome == "not-checked":
        return None
    # A plain letter that is set to a number may open a new example, whatever formula it has had.
    subject = scope.link.left.term
    is_plain_letter = subject is not None and subject.op == Op.SYM and len(subject.data) == 1
    return None if is_plain_letter and decision.step.outcome == "warning" else decision


def _restates_a_definition(solver: StepSolver) -> bool:
    """True if a step that is announced as a definition is proved from another definition in the text."""
    proof, head = solver.proof, solver.link.left.term
    if proof is None or proof.guesses or head is None:
        return False
    meanings = [each.fact for each in proof.dependencies if isinstance(each.fact, DefinitionFact)]
    return any(each.head is head and each.body is not solver.link.right.term for each in meanings)


def _facts_used(dependencies: tuple[Dependency, ...]) -> tuple[report.ReportedFact, ...]:
    """Return the dependencies as a report shows them, each once."""
    return tuple(dict.fromkeys(map(phrasing.to_report_fact, dependencies)))


def _links_behind(dependencies: tuple[Dependency, ...]) -> tuple[int, ...]:
    """Return the numbers of the links that state these dependencies."""
    return tuple(each.fact.link.number for each in dependencies if each.fact and each.fact.link)


def _confirmed(link: ChainLink, dependencies: tuple[Dependency, ...], note: str = "") -> Decision:
    """Return the decision for a step that has a proof: proved, or conditional if the proof used a guess."""
    uses = _facts_used(dependencies)
    if guesses := [fact.text for fact in uses if fact.source == "guess"]:
        step = replace(
            new_step(link, "undecided", CONDITIONAL, f"it holds if {'; '.join(guesses)}"), help=_HOW_TO_STATE
        )
    else:
        step = new_step(link, "proved", reason=note)
    return Decision(
        replace(step, uses=uses), _links_behind(dependencies), meanings=phrasing.to_report_meanings(dependencies)
    )


def _decide_unproved(solver: StepSolver) -> Decision:
    """Return the decision for a step that has no proof: an error, a warning, or not checked."""
    failure = UnprovedStep(solver)
    outcome = grade(failure)
    if outcome != "not-checked" and solver.refutation and (reported := _reported(failure, outcome, failure.repair)):
        if outcome == "warning" and needs_a_well_read_passage(failure):
            return replace(reported, if_badly_read=Decision(_not_checked(failure), meanings=reported.meanings))
        return reported
    return Decision(
        _not_checked(failure),
        if_well_read=_reported(failure, "warning", failure.small_repair) if may_be_a_slip(failure) else None,
        meanings=phrasing.to_report_meanings(solver.reading.dependencies.values()),
    )


def _reported(failure: UnprovedStep, outcome: Grade, repair: ProvedRepair | None) -> Decision | None:
    """Return the error or the warning for a false step, or None if no counterexample is found to show."""
    solver, link, refutation = failure.solver, failure.link, failure.solver.refutation
    if refutation is None:
        return None
    dependencies = tuple(solver.reading.dependencies.values())
    if outcome == "error":
        step = new_step(link, "refuted", refutation.code, refutation.reason)
    else:
        step = replace(new_step(link, "undecided", SUSPECT, refutation.reason), help=_what_would_settle(failure))
    uses = _facts_used(dependencies)
    step = replace(step, counterexample=refutation.counterexample, uses=uses, fix=repair.fix if repair else None)
    slip = solver.earlier_slip
    return Decision(
        step,
        _links_behind(dependencies),
        undoes_slip_of=slip.number if slip else None,
        faulty_definition=repair.definition.place if repair and repair.definition else None,
        shares_slip_with=_link_with_faulty_side(solver, repair),
        meanings=phrasing.to_report_meanings(dependencies),
    )


def _link_with_faulty_side(solver: StepSolver, repair: ProvedRepair | None) -> int | None:
    """Return the number of the other link that has the side at fault in a false step, or None if that is not known.

    The side at fault is the one that the repair edits, or else the right one if the chain then comes back to the left.
    """
    if repair and repair.side:
        offset = -1 if repair.side is solver.link.left else 1
    elif solver.chain_comes_back:
        offset = 1
    else:
        return None
    other = solver.scope.text.neighbour(solver.link, offset)
    return other.number if other else None


def _not_checked(failure: UnprovedStep) -> CheckedStep:
    link, doubt = failure.link, next(iter(failure.doubts), None)
    if doubt and doubt.weight is DoubtWeight.GRAVE:
        return replace(new_step(link, "undecided", doubt.code, doubt.reason), help=_HELP.get(doubt.code, ""))
    if failure.solver.is_too_large or not failure.is_false:
        return new_step(link, "undecided", "out-of-reach", failure.solver.why_undecided)
    reason = doubt.reason if doubt else "what it rests on may not have been understood"
    return new_step(link, "undecided", "doubtful", f"it fails as it is read, but {reason}")


def _what_would_settle(failure: UnprovedStep) -> str:
    """Return the help for a warning: the special case in which the step holds, or why it is not an error."""
    if special := failure.special_case:
        needed = [
            phrasing.to_report_fact(each).text
            for each in special.guesses
            if each not in failure.reading.dependencies.values()
        ]
        return f"it holds if {'; '.join(needed)}; {_HOW_TO_STATE}"
    reasons = [each.reason for each in failure.doubts]
    if failure.special_letters:
        reasons.append(f"it may rest on what the words say of {phrasing.name_list(failure.special_letters)}")
    return f"it is only a warning, and not an error, because {reasons[0]}" if reasons else ""


def _unreadable(link: ChainLink) -> CheckedStep:
    """Return the entry for a step that cannot be put to the prover, with the reason."""
    for side in (link.left, link.right):
        if side.error:
            span = side.maths.place(side.error.start, side.error.end)
            return replace(new_step(link, "unreadable", "unreadable", side.error.message), span=span)
    if not link.left.term or not link.right.term:
        return new_step(link, "unreadable", "unreadable", "this sign needs something on each side")
    if link.sign in ("→as", "→ms"):
        return new_step(link, "undecided", "out-of-reach", "almost sure and mean square convergence are not checked")
    if link.sign in ("~", "→d"):
        return new_step(link, "undecided", "distribution", "this distribution is not one that is checked")
    return new_step(link, "undecided", "out-of-reach", "a list, a minimum or a maximum is not judged")


def _starts_with_a_number(link: ChainLink) -> bool:
    """True if the left side is a number, as it often is in an equation to solve."""
    return link.left.term is not None and is_number(link.left.term)


def _decide_arithmetic(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, calculation: calculations.Calculation
) -> Decision:
    """Return the decision for a step that compares numbers."""
    finding, relation = calculation.finding, calculation.relation

    def unchecked(code: str, reason: str) -> Decision:
        return Decision(new_step(link, "undecided", code, reason))

    if finding == "as printed" or (finding == "within rounding" and link.sign == "≈"):
        return _confirmed(link, calculation.values, "to the digits shown" if "." in link.text else "")
    if finding == "within rounding":
        return unchecked("rounding", "it is right only within the rounding of the numbers put in")
    if finding == "too large":
        return unchecked("arithmetic", "a side has no value, or is too large to work out")
    are_numerals = not calculation.values and all(side.op == Op.NUM for side in relation.args)
    is_label = (link.stands_alone or link.sign == "≈") and are_numerals and relation.op == Op.EQ
    has_units = facts.topic_at("units", link.position) is not None
    is_rescaled = finding == "rescaled" or (
        has_units
        and finding == "differs"
        and arithmetic.is_in_other_units(relation, calculation.left_tex, calculation.right_tex)
    )
    if (
        is_rescaled
        or is_label
        or link.may_be_incomplete
        or r"\log" in link.text
        or facts.roles[link.number] == "disowned"
    ):
        return unchecked("arithmetic", "the numbers differ, but it may not be meant as arithmetic")
    doubted = unchecked("arithmetic", "the numbers differ, but those given earlier may not be the ones meant")
    if calculation.may_use_other_numbers or (calculation.values and _starts_with_a_number(link)):
        return doubted
    if finding == "undefined":
        return Decision(new_step(link, "refuted", "undefined", "a side divides by zero"))
    is_certain = not calculation.values and relation.op == Op.EQ and link.sign != "≈"
    step = new_step(
        link,
        "refuted" if is_certain else "undecided",
        "false-arithmetic" if is_certain else SUSPECT,
        "the two sides differ by more than rounding",
    )
    left, right = map(arithmetic.worked_out, relation.args)
    step = replace(
        step, counterexample=f"left {left}, right {right}", uses=tuple(map(phrasing.to_report_fact, calculation.values))
    )
    earlier = text.neighbour(link, -1)
    across = earlier and calculations.as_calculation(facts, link, earlier.left)
    return Decision(
        step,
        if_badly_read=doubted if calculation.values else None,
        undoes_slip_of=earlier.number if earlier and across and across.finding != "differs" else None,
    )
