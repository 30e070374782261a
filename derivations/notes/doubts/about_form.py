"""Doubts that come from a step's form: it may not be meant as an identity at all."""

from collections.abc import Iterator

from derivations.notes.doubts.about_laws import is_about_a_law_or_limit
from derivations.notes.doubts.doubt import Doubt, DoubtWeight
from derivations.notes.doubts.step_kinds import has_work, is_conclusion, is_formula, is_moment_in_an_indexed_model
from derivations.notes.parsing.term_forms import (
    has_matrices,
    has_measured_decimal,
    has_moments,
    is_likelihood,
    is_number,
)
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Interpretation
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term


def doubts_about_form(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    """Yield the reasons, from its form, why a failing step may not be meant as an identity.

    It may be a condition, an example or an equation to solve, or may have been misread.
    """
    if is_about_a_law_or_limit(scope, reading):
        yield from _may_be_a_particular_case(scope, reading)
        yield from _may_be_misread(scope, reading)
        return
    yield from _may_not_assert_an_inequality(scope, reading)
    if is_moment_in_an_indexed_model(reading):  # Nobody imposes its value, and it may well be for one group or period.
        yield from _may_be_misread(scope, reading)
        return
    yield from _may_be_a_particular_case(scope, reading)
    if doubt := _may_be_a_condition(scope, reading):
        yield doubt
    yield from _may_be_misread(scope, reading)
    yield from _may_follow_from_something_else(scope, reading)


def _doubt(weight: DoubtWeight, reason: str) -> Doubt:
    return Doubt(weight, "doubtful" if weight is DoubtWeight.SLIGHT else "not-a-claim", reason)


def _may_not_assert_an_inequality(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    link, claim = scope.link, reading.claims[0]
    left, right = claim.args
    if link.sign == "!=":
        yield _doubt(DoubtWeight.GRAVE, "it is read as saying that the two sides may differ")
    elif claim.op != Op.EQ:
        are_sums = Op.SUM in left.ops and Op.SUM in right.ops
        is_lone_with_unknowns = link.stands_alone and bool(reading.unknown_symbols(claim))
        is_derived = has_work(left) and has_work(right) and (are_sums or not is_lone_with_unknowns)
        yield _doubt(DoubtWeight.SERIOUS if is_derived else DoubtWeight.GRAVE, "it may be a condition, or rest on one")


def _may_be_a_particular_case(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    link, claim = scope.link, reading.claims[0]
    left, right = claim.args
    if has_measured_decimal(claim):
        yield _doubt(DoubtWeight.GRAVE, "its numbers may be rounded")
    if reading.is_about_one_unit and link.relation:
        left, right = link.relation.args
    if _is_for_a_given_size(left, reading) != _is_for_a_given_size(right, reading):
        yield _doubt(DoubtWeight.GRAVE, "one side is for particular observations, or for a sample of a stated size")
    elif _numbered_members(left, reading) != _numbered_members(right, reading):
        yield _doubt(DoubtWeight.SLIGHT, "a term that only one side has may have a known value")
    if is_number(right) and any(
        each.args[0] is left and is_number(each.args[1]) for each in reading.setting.constraints
    ):
        yield _doubt(DoubtWeight.GRAVE, "it may be another case than the one that was just supposed")
    if "pm" in link.right.readings[0].choices and "pm" not in link.left.readings[0].choices:
        yield _doubt(DoubtWeight.GRAVE, "± is read as saying that one of the signs holds")


def _may_be_a_condition(scope: StepScope, reading: Interpretation) -> Doubt | None:
    """Return a doubt if the step looks like something imposed or to be solved, and not like something worked out."""
    link, claim = scope.link, reading.claims[0]
    left, right = claim.args
    has_unknowns = bool(reading.unknown_symbols(claim))
    if is_number(left) or is_number(right):
        is_result = not has_unknowns and has_work(left) and right.op == Op.NUM and right.data < 3
        is_a_total = Op.INTEGRAL in left.ops or Op.VALUE_SUM in left.ops
        is_claimed = (is_result and (is_a_total or _sums_a_defined_symbol(reading))) or is_conclusion(scope, reading)
        return _doubt(
            DoubtWeight.SLIGHT if is_claimed else DoubtWeight.GRAVE, "it may be a condition, or a value in an example"
        )
    if link.stands_alone and left.op == right.op == Op.SYM and _is_bare_condition(scope, reading):
        return _doubt(DoubtWeight.GRAVE, "it may be a condition")
    if is_conclusion(scope, reading) and claim.op == Op.EQ:
        return _doubt(DoubtWeight.SLIGHT, "it may be a further condition")
    if is_formula(scope, reading) or reading is scope.solving_reading:
        return None
    # Nobody could impose an equation between two products of matrices that are already defined.
    is_settled = not has_unknowns and all(side.op == Op.MUL and has_matrices(side) for side in (left, right))
    if is_settled and not any(side.names.isdisjoint(reading.setting.definitions) for side in (left, right)):
        return _doubt(DoubtWeight.SLIGHT, "it may be a condition")
    if not (has_work(left) or has_work(right)):
        return _doubt(
            DoubtWeight.GRAVE if link.stands_alone and has_unknowns else DoubtWeight.SERIOUS, "it may be a condition"
        )
    if link.stands_alone and claim.op == Op.EQ:
        is_worked = has_work(left) or (reading.has_an_indexed_model and left.op == Op.ADD)
        weight = DoubtWeight.SLIGHT if is_worked else DoubtWeight.GRAVE if has_unknowns else DoubtWeight.SERIOUS
        return _doubt(weight, "it may be a condition, or an equation to solve")
    return None


def _may_be_misread(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    link, claim = scope.link, reading.claims[0]
    left, right = claim.args
    if link.may_be_incomplete:
        yield Doubt(DoubtWeight.SERIOUS, "doubtful", "one of its sides may not be all there")
    if left.free != right.free and not (right.free < left.free and is_moment_in_an_indexed_model(reading)):
        yield _doubt(DoubtWeight.SLIGHT, "its sides may speak of different observations")
    if _has_samples_of_two_sizes(claim):
        yield Doubt(DoubtWeight.GRAVE, "doubtful", "its mean is read over another sample size than its sum")
    if "E" in link.names and has_moments(claim):
        yield Doubt(DoubtWeight.GRAVE, "no-meaning", "E is both a letter and an expectation here")


def _has_samples_of_two_sizes(claim: Term) -> bool:
    """True if the claim sums a sequence up to one letter, and takes its mean to be over another: Σ^m (x_i − x̄)."""
    if Op.MEAN not in claim.ops or Op.SUM not in claim.ops:
        return False
    sums = [part for part in claim.walk() if part.op == Op.SUM and part.args[3].op == Op.SYM and not part.args[3].args]
    means = [part for part in claim.walk() if part.op == Op.MEAN and part.args[0].op == Op.SYM]
    return any(
        mean.args[0] in total.args[0].walk() and mean.args[1] is total.args[1] and mean.args[2] is not total.args[3]
        for total in sums
        for mean in means
    )


def _may_follow_from_something_else(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    link, (left, right) = scope.link, reading.claims[0].args
    is_row_being_solved = reading is scope.solving_reading
    follows_an_arrow = scope.text.formulas[link.position].follows_an_arrow
    if follows_an_arrow and link.stands_alone and left.op != Op.SYM and not is_row_being_solved:
        yield _doubt(DoubtWeight.SERIOUS, "it may be an equation that follows from the one before it")
    is_transformed = not right.ops.isdisjoint((Op.LOG, Op.EXP)) and not is_likelihood(left)
    if left.op == Op.SYM and is_formula(scope, reading) and is_transformed:
        yield _doubt(DoubtWeight.SLIGHT, "it may be a formula for transformed data")
    if is_row_being_solved:
        yield _doubt(DoubtWeight.SLIGHT, "it may follow from other rows")


def _numbers_a_regressor(member: Term, reading: Interpretation) -> bool:
    """True if the number in a symbol such as x_i2, β̂_k or R_1 is that of a regressor, and not of an observation."""
    model = reading.model
    if model is None or not (model.has_several_regressors or model.is_matrix):
        return False
    is_of_a_regressor = member.data.bare in (r"\beta", r"\hat{\beta}", "b", "R", "SST", "VIF", r"\bar{x}", r"\bar{X}")
    return bool(member.free) or is_of_a_regressor or member.data in (*model.parameters, *model.estimates)


def _numbered_members(side: Term, reading: Interpretation) -> set[Term]:
    """Return the members of sequences that the side names by number, such as θ_0."""
    members = (part for part in side.walk() if part.op == Op.SYM and part.args and all(map(is_number, part.args)))
    return {each for each in members if not _numbers_a_regressor(each, reading)}


def _is_for_a_given_size(side: Term, reading: Interpretation) -> bool:
    """True if the side has an x_1 or an x_n, or a sum up to a number."""
    return any(
        (
            part.op == Op.SYM
            and any(not arg.free and arg is not ZERO for arg in part.args)
            and not _numbers_a_regressor(part, reading)
        )
        or (part.op == Op.SUM and part.args[3].op == Op.NUM)
        for part in side.walk()
    )


def _sums_a_defined_symbol(reading: Interpretation) -> bool:
    """True if the left side has a sum and a defined symbol, as Σ k_i has. Nobody could impose a value on that."""
    left = reading.claims[0].args[0]
    return Op.SUM in left.ops and not left.names.isdisjoint(reading.setting.definitions)


def _is_bare_condition(scope: StepScope, reading: Interpretation) -> bool:
    """True if the right side is a symbol with no formula, as in ŷ = y, and no hypothesis leads up to the step."""
    return reading.claims[0].args[1].data not in reading.setting.definitions and not is_conclusion(scope, reading)
