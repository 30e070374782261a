"""A counterexample as it is shown: with only what a reader needs to check it."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from numeric.exact.constraints import meets
from numeric.exact.descriptions import describe
from numeric.exact.layouts import DEPENDENT
from numeric.exact.limits import Cannot, Undefined
from numeric.exact.problems import Problem
from numeric.exact.results import Counterexample, export
from numeric.exact.samples import Sample
from numeric.exact.sizes import size_of
from numeric.exact.trials import Reading, Trials
from numeric.exact.worlds import compare


def report(trials: Trials, found: Reading, brief: bool = False) -> Counterexample:
    """If `brief`, no work is spent on finding what can be left out."""
    problem, sample = trials.problem, found.sample.revised()
    # Numbers that neither the claim nor a constraint has read may as well be 0.
    sample.recipe = sample.recipe._replace(style="zero", spared="")
    claim, bearing = problem.goals[0], _bearing(problem)
    left, right = (export(sample.world.value(side, found.at)) for side in claim.args)
    # A reader must be able to check the constraints too, so their symbols are looked up.
    meets(sample, [each for each in problem.constraints if problem.reach(each) & bearing - problem.whole])
    members = sample.world.members()
    names = {name for name, _ in members if name in problem.observed or name not in problem.meanings}
    names -= {*problem.sizes, *([] if brief else _idle(trials, found, names))}
    shown = bearing | problem.reach(*problem.sides, *([problem.setting.size] if claim.free else []))
    return Counterexample(
        {member: export(members[member]) for member in sorted(members) if member[0] in names},
        {name: size_of(sample, name) for name in problem.sizes if name in shown},
        {index.data: value for index, value in found.at.items() if index in claim.free},
        left,
        right,
        describe(sample) if problem.families and (brief or _law_matters(trials, found)) else "",
    )


def _bearing(problem: Problem) -> frozenset[str]:
    """The symbols of the claim, and those that constraints tie to them."""
    names, tied = problem.reach(*problem.goals), [problem.reach(each) for each in problem.constraints]
    for _ in tied:
        names = names.union(*[others for others in tied if others & names - problem.whole])
    return names


def _is_same(trials: Trials, found: Reading, other: Sample) -> bool:
    with suppress(Undefined, Cannot):
        sides = zip(trials.problem.goals[0].args, found.values, strict=True)
        return all(compare("=", other.world.value(side, found.at), value) for side, value in sides)
    return False


def _idle(trials: Trials, found: Reading, names: set[str]) -> set[str]:
    """The parameters that come in only through the model's equations, and leave both sides as they are."""
    problem, sample = trials.problem, found.sample
    hidden = names - problem.written([*problem.goals, *problem.constraints]) - problem.whole - problem.random
    idle: set[str] = set()
    for name in sorted(hidden):
        cells = [cell for cell in sorted(sample.cells, key=repr) if cell[0] in {name, *idle}]
        with suppress(Undefined, Cannot):
            moved = sample.revised({cell: sample.cells[cell] + fmpq(7 + at * at, 3) for at, cell in enumerate(cells)})
            idle |= {name} if _is_same(trials, found, moved) else set()
    return idle


def _law_matters(trials: Trials, found: Reading) -> bool:
    sample = found.sample
    other = sample.rebuilt(outside=sample.outside, variant=DEPENDENT + (sample.variant == DEPENDENT), style="generic")
    other.cells = {cell: value for cell, value in other.cells.items() if cell[0] not in sample.problem.families}
    return not _is_same(trials, found, other)
