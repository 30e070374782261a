"""Turning a failing trial into a counterexample that has only what a reader needs to check it."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from numeric.exact.errors import CannotEvaluateError, UndefinedValueError
from numeric.exact.evaluation.evaluator import compare
from numeric.exact.laws.layout import DEPENDENT
from numeric.exact.problem.sampling_problem import SamplingProblem
from numeric.exact.results import Counterexample, export
from numeric.exact.sampling.instances import meets
from numeric.exact.sampling.sample import ExactSample
from numeric.exact.sampling.sizes import size_of
from numeric.exact.search.law_description import describe_law
from numeric.exact.search.trials import TrialResult, TrialRunner
from numeric.operators import OpName


def make_counterexample(trials: TrialRunner, found: TrialResult, brief: bool = False) -> Counterexample:
    """Return a `Counterexample` for the user from `found`, a trial in which the claim was false.

    It has the values of the symbols and sizes that the claim and its constraints use, and of the claim's two sides.
    Model parameters that change neither side are left out, and so is the distribution if it does not matter. With
    `brief`, those two tests are skipped: that is faster, but the result may show more.
    """
    problem, sample = trials.problem, found.sample.with_cells()
    # Numbers that neither the claim nor a constraint has read may as well be 0.
    sample.recipe = sample.recipe._replace(style="zero", distinct_symbol="")
    claim, relevant = problem.goals[0], _relevant_names(problem)
    left, right = (export(sample.evaluator.value(side, found.at)) for side in claim.args)
    # A reader must be able to check the constraints too, so their symbols are looked up.
    meets(
        sample,
        [each for each in problem.constraints if problem.dependencies(each) & relevant - problem.integer_symbols],
    )
    members = sample.evaluator.members()
    names = {name for name, _ in members if name in problem.observed or name not in problem.meanings}
    names -= {*problem.sizes, *([] if brief else _irrelevant_parameters(trials, found, names))}
    shown = relevant | problem.dependencies(*problem.matrix_sides, *([problem.setting.size] if claim.free else []))
    return Counterexample(
        {member: export(members[member]) for member in sorted(members) if member[0] in names},
        {name: size_of(sample, name) for name in problem.sizes if name in shown},
        {index.data: value for index, value in found.at.items() if index in claim.free},
        left,
        right,
        describe_law(sample) if problem.families and (brief or _law_matters(trials, found)) else "",
    )


def _relevant_names(problem: SamplingProblem) -> frozenset[str]:
    """Return the symbols of the claim, and those that constraints tie to them."""
    names, tied = problem.dependencies(*problem.goals), [problem.dependencies(each) for each in problem.constraints]
    for _ in tied:
        names = names.union(*[others for others in tied if others & names - problem.integer_symbols])
    return names


def _is_same(trials: TrialRunner, found: TrialResult, other: ExactSample) -> bool:
    """True if both sides of the claim have the same values on the other sample."""
    with suppress(UndefinedValueError, CannotEvaluateError):
        sides = zip(trials.problem.goals[0].args, found.values, strict=True)
        return all(compare(OpName.EQ, other.evaluator.value(side, found.at), value) for side, value in sides)
    return False


def _irrelevant_parameters(trials: TrialRunner, found: TrialResult, names: set[str]) -> set[str]:
    """Return the parameters that enter only through the model's equations and change neither side."""
    problem, sample = trials.problem, found.sample
    hidden = (
        names - problem.visible_names([*problem.goals, *problem.constraints]) - problem.integer_symbols - problem.random
    )
    irrelevant: set[str] = set()
    for name in sorted(hidden):
        cells = [cell for cell in sorted(sample.cells, key=repr) if cell[0] in {name, *irrelevant}]
        with suppress(UndefinedValueError, CannotEvaluateError):
            moved = sample.with_cells(
                {cell: sample.cells[cell] + fmpq(7 + at * at, 3) for at, cell in enumerate(cells)}
            )
            if _is_same(trials, found, moved):
                irrelevant.add(name)
    return irrelevant


def _law_matters(trials: TrialRunner, found: TrialResult) -> bool:
    """True if another law gives a side of the claim another value."""
    sample = found.sample
    variant = DEPENDENT + 1 if sample.variant == DEPENDENT else DEPENDENT
    other = sample.with_new_law(outside=sample.outside, variant=variant, style="generic")
    other.cells = {cell: value for cell, value in other.cells.items() if cell[0] not in sample.problem.families}
    return not _is_same(trials, found, other)
