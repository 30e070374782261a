"""Whether a step that has no proof is an error, a warning, or not checked: rows 6 to 10 of docs/reading.md's table."""

from typing import Literal, TypeAlias

from derivations.notes.doubts import DoubtWeight
from derivations.notes.doubts.about_laws import is_about_a_law_or_limit
from derivations.notes.doubts.step_kinds import has_work, is_conclusion
from derivations.notes.evidence import UnprovedStep
from derivations.notes.parsing.term_forms import has_matrices, has_moments, is_formula_subject
from derivations.notes.repair import EditSize
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.symbol import HAT
from derivations.terms.term import ZERO

Grade: TypeAlias = Literal["error", "warning", "not-checked"]


def grade(step: UnprovedStep) -> Grade:
    """Return "error" if the step is certainly a slip, "warning" if it is likely one, and otherwise "not-checked"."""
    if step.gravest is DoubtWeight.GRAVE or step.solver.is_too_large:
        return "not-checked"
    if not step.is_false:
        is_undefined = step.solver.on_samples == "no sample" and step.solver.refutation is not None
        if not is_undefined:
            return "not-checked"
        return "warning" if step.gravest is DoubtWeight.SERIOUS else "error"
    if is_about_a_law_or_limit(step.solver.scope, step.reading):
        return _grade_of_law_or_limit(step)
    if step.gravest is not DoubtWeight.SERIOUS and _is_certainly_a_slip(step):
        return "warning" if step.special_letters else "error"
    return "warning" if _is_likely_a_slip(step) else "not-checked"


def may_be_a_slip(step: UnprovedStep) -> bool:
    """True for a displayed equation that is false on a sample and has at most slight doubts.

    It is False if the step's chain ends in a number, which is often a condition, or if the prose around it was not
    read. `merging` makes such a step a warning if most of the steps around it are confirmed or reported.
    """
    scope = step.solver.scope
    if step.link.sign != "=" or step.gravest not in (None, DoubtWeight.SLIGHT) or step.solver.is_too_large:
        return False
    if not step.link.chain[-1].names:
        return False  # A chain that ends in a number is often a condition.
    is_displayed = scope.text.formulas[step.link.position].maths.display
    is_read = scope.facts.topic_at("unread", step.link.position) is None
    return is_displayed and is_read and step.solver.on_samples == "differs"


def needs_a_well_read_passage(step: UnprovedStep) -> bool:
    """True if a warning on this false step is so weakly supported that it needs the steps around it to be checkable.

    It is False if there is evidence beyond the failure itself: an edit that repairs the step, matrix dimensions that
    cannot fit, or an undoubted last step after a proved one. It is always True if the step gives a second formula for a
    symbol that the author defined, since that may be a new meaning. If the dimensions are only guessed, it is False
    only if the chain holds elsewhere.
    """
    if step.is_about_authors_symbol:
        return True
    if step.has_guessed_shapes:
        return not (step.is_in_a_sound_chain or step.solver.chain_comes_back)
    spoils_a_sound_chain = not step.doubts and step.link.is_last and step.solver.previous_holds
    return not (step.repair or step.solver.on_samples == "shapes" or spoils_a_sound_chain)


def _grade_of_law_or_limit(step: UnprovedStep) -> Grade:
    """Return the grade of a false law or limit. It is an error only with no doubt, and a small repair."""
    is_misread = step.solver.on_samples == "shapes" or step.may_be_of_another_fit
    if is_misread or step.reading.unknown_symbols(step.reading.claims[0]):
        return "warning" if step.small_repair else "not-checked"
    if not step.doubts and step.has_stated_repair(EditSize.NUMBER):
        return "error"
    is_hardly_doubted = step.gravest is not DoubtWeight.SERIOUS and len(step.doubts) < 3
    return "warning" if is_hardly_doubted or step.small_repair else "not-checked"


def _is_certainly_a_slip(step: UnprovedStep) -> bool:
    """True if a false step with no serious doubt is an error (rows 7 to 9)."""
    solver = step.solver
    has_wrong_shapes = solver.on_samples == "shapes"
    if has_wrong_shapes and solver.misuses_the_design:
        return True
    if step.is_rearrangement and solver.chain_comes_back and (_is_scalar(step) or step.repair):
        return step.reading.unread_symbols.isdisjoint(step.link.names) and not step.has_a_guessed_definition
    if step.has_guessed_shapes or (has_wrong_shapes and not step.reading.has_a_stated_model):
        return False
    if step.doubts:
        is_backed = step.is_rearrangement and (step.link.stands_alone or step.is_in_a_sound_chain)
        return step.has_stated_repair(EditSize.NUMBER if is_backed and len(step.doubts) < 3 else EditSize.SIGN)
    is_plainly_wrong = _is_plain_algebra(step) or _misstates_a_standard_result(step) or _has_a_modest_repair(step)
    return is_plainly_wrong and not step.special_case


def _is_scalar(step: UnprovedStep) -> bool:
    return not (step.reading.setting.shapes or has_matrices(step.reading.claims[0]))


def _is_plain_algebra(step: UnprovedStep) -> bool:
    """True for a scalar rearrangement that writes the same symbols on both sides, and no moment or function."""
    written = step.link.relation
    if written is None or not written.ops.isdisjoint((*MOMENTS, Op.CALL, Op.DIFF)):
        return False
    return _is_scalar(step) and step.is_rearrangement and step.link.left.names == step.link.right.names


def _misstates_a_standard_result(step: UnprovedStep) -> bool:
    left, right = step.reading.claims[0].args
    # A fitted line with other terms may be that of another model.
    is_fitted_line = left.op == Op.SYM and left.data.accent == HAT and left.data.letter in "yY"
    return step.is_standard_result and has_work(right) and not (is_fitted_line or step.is_about_authors_symbol)


def _has_a_modest_repair(step: UnprovedStep) -> bool:
    return step.repair is not None and step.repair.size <= EditSize.FACTOR


def _is_likely_a_slip(step: UnprovedStep) -> bool:
    """True if a false step that is no error is a warning (row 10)."""
    solver, doubt_count = step.solver, len(step.doubts)
    if step.gravest is DoubtWeight.SERIOUS and not step.is_standard_result:
        return _outweighs_a_serious_doubt(step)
    if step.small_repair or (step.is_rearrangement and solver.chain_comes_back):
        return True
    if step.is_of_an_indexed_model:
        is_displayed = solver.scope.text.formulas[step.link.position].maths.display
        # A layout or a series has many unwritten conventions, such as θ₀ = 1, so on a guess only a repair shows a slip.
        is_hardly_doubted = doubt_count < (3 if is_displayed else 2) and not step.has_a_guess
        return is_hardly_doubted or step.repair is not None
    if step.has_guessed_shapes:
        return solver.previous_holds and step.link.is_last and not step.has_a_guess
    if is_conclusion(solver.scope, step.reading) and doubt_count < 3:
        return True
    if step.is_standard_result:
        is_hardly_doubted = doubt_count < 2 and not step.may_rest_on_words
        return is_hardly_doubted or step.has_a_loose_index or step.repair is not None
    if step.is_rearrangement:
        return _is_likely_a_wrong_rearrangement(step)
    if step.is_about_a_defined_function and doubt_count < 2:
        return step.repair is not None
    return doubt_count == 0 and solver.previous_holds


def _outweighs_a_serious_doubt(step: UnprovedStep) -> bool:
    """True if the step compares sums of data, or has a small repair. If it may be no claim, that must restore a hat."""
    if step.compares_sums:
        return True
    if any(doubt.code == "not-a-claim" for doubt in step.doubts):
        may_lack_a_hat = step.link.is_first and is_formula_subject(step.link.left.term or ZERO)
        return may_lack_a_hat and step.small_repair is not None and step.small_repair.restores_a_hat
    return step.small_repair is not None


def _is_likely_a_wrong_rearrangement(step: UnprovedStep) -> bool:
    claim, doubt_count = step.reading.claims[0], len(step.doubts)
    if step.link.stands_alone:
        return doubt_count <= (2 if has_moments(claim) else 1)
    # A doubtful link that puts one thing for another is far likelier to use an unread fact than to be a slip.
    is_understood = step.reading.model and not (step.reading.unknown_symbols(claim) or step.may_rest_on_words)
    if (is_understood or (doubt_count <= 1 and not step.has_a_guess)) and step.is_in_a_sound_chain:
        return True
    has_few_doubts = doubt_count <= (2 if step.is_in_a_sound_chain else 1)
    return doubt_count == 0 or (has_few_doubts and (step.equates_a_moment_with_a_draw or step.repair is not None))
