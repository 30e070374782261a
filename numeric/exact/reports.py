"""A counterexample in Python's own numbers, with only what a reader needs to check it."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TypeAlias

from flint import fmpq

from numeric.exact.constraints import meets
from numeric.exact.families import Family
from numeric.exact.layouts import COINS, DEPENDENT, SKEWED
from numeric.exact.limits import Cannot, Undefined
from numeric.exact.matrices import Matrix, entries
from numeric.exact.moments import outcomes
from numeric.exact.problems import Problem
from numeric.exact.samples import Sample
from numeric.exact.scalars import Surd, Value, ball
from numeric.exact.trials import Reading, Trials
from numeric.exact.worlds import Member, World, compare

_MOST_OUTCOMES_SHOWN = 8


@dataclass(frozen=True)
class Real:
    """A number that is not known to be rational. It is within 1e-60, relatively, of `near` in all ordinary cases."""

    text: str
    near: Fraction

    def __str__(self) -> str:
        return self.text

    def __float__(self) -> float:
        return float(self.near)


Number: TypeAlias = Fraction | Real
Result: TypeAlias = Number | tuple[tuple[Number, ...], ...]


@dataclass(frozen=True)
class Counterexample:
    """`values` are by a symbol's name and indices. `law` describes the law of what is random, if that matters."""

    values: dict[Member, Result]
    sizes: dict[str, int]
    indices: dict[str, int]
    left: Result
    right: Result
    law: str = ""


def export(value: Value) -> Result:
    return tuple(tuple(map(_number, row)) for row in value.rows) if isinstance(value, Matrix) else _number(value)


def _number(value: Value) -> Number:
    if type(value) is fmpq:
        return Fraction(int(value.p), int(value.q))
    mantissa, exponent = ball(value).mid().man_exp()
    near = int(mantissa) * Fraction(2) ** max(-(10**5), min(10**5, int(exponent)))
    if isinstance(value, Surd) and len(value.terms) <= 2:
        text = " + ".join(_root(*term) for term in sorted(value.terms, key=lambda term: term[1]))
        return Real(text.replace("+ -", "- "), near)
    return Real("≈" + ball(value).mid().str(8, radius=False), near)


def _root(factor: fmpq, radicand: object) -> str:
    if radicand == 1:
        return str(factor)
    top = {1: "", -1: "-"}.get(int(factor.p), str(factor.p))
    return f"{top}√{radicand}" + (f"/{factor.q}" if factor.q != 1 else "")


def report(trials: Trials, found: Reading, brief: bool = False) -> Counterexample:
    problem, sample = trials.problem, found.sample.revised()
    sides = [sample.world.value(side, found.at) for side in problem.goals[0].args]
    bearing = _bearing(problem)
    meets(sample, [each for each in problem.constraints if problem.reach(each) & bearing - problem.whole])
    members = {
        key: value
        for memo in (sample.world.fixed, sample.world.memo)
        for key, value in memo.items()
        if isinstance(key, tuple) and len(key) == 2 and isinstance(key[0], str)
        if key[0] in problem.observed or key[0] not in problem.meanings
    }
    sizes = problem.sizes
    idle = set() if brief else _idle(trials, found, {name for name, _ in members})
    used = problem.reach(*problem.goals, *problem.sides, *[problem.setting.size][: bool(found.at)])
    return Counterexample(
        {key: export(members[key]) for key in sorted(members) if key[0] not in {*sizes, *idle}},
        {
            name: int(sample.cells[name, (), ()].p)
            for name in sizes
            if name in used or ((name, ()) in members and name in bearing)
        },
        {index.data: value for index, value in found.at.items() if index in problem.goals[0].free},
        export(sides[0]),
        export(sides[1]),
        _law(sample) if problem.families and (brief or _law_matters(trials, found)) else "",
    )


def _bearing(problem: Problem) -> frozenset[str]:
    """The symbols of the claim, and those that constraints tie to them."""
    names = problem.reach(*problem.goals)
    for _ in problem.constraints:
        names = names.union(
            *[problem.reach(each) for each in problem.constraints if problem.reach(each) & names - problem.whole]
        )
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
    other = sample.rebuilt({}, DEPENDENT + (sample.variant == DEPENDENT), sample.outside)
    other.cells = {cell: value for cell, value in other.cells.items() if cell[0] not in sample.problem.families}
    other.style = "generic"
    return not _is_same(trials, found, other)


def _plain(name: str) -> str:
    """A symbol's name in Unicode, as far as Greek letters and indices go."""

    def letter(command: re.Match[str]) -> str:
        case = "CAPITAL" if command[1][0].isupper() else "SMALL"
        with suppress(KeyError):
            return unicodedata.lookup(f"GREEK {case} LETTER {command[1].upper().replace('LAMBDA', 'LAMDA')}")
        return command[0]

    return re.sub(r"_\{#+\}|[{}#]", "", re.sub(r"\\(?:var)?([A-Za-z]+)", letter, name))


def _law(sample: Sample) -> str:
    families = list(sample.problem.families.values())
    if any(family.tabled or len(sample.law.layout.rows(family)) == 1 for family in families):
        with suppress(Cannot, Undefined):
            if table := _table(sample, families):
                return table
    return "; ".join(_described(sample, family) for family in families)


def _table(sample: Sample, families: list[Family]) -> str:
    """Every outcome, if they are few."""
    members = [
        (family.name, indices)
        for family in families
        for indices in dict.fromkeys(row[: family.name.count("#")] for row in sample.law.layout.rows(family))
    ]

    def read(world: World) -> str:
        values = [entry for member in members for entry in entries(world.member(*member))]
        shown = ", ".join(str(_number(value)) for value in values)
        return f"({shown})" if len(values) > 1 else shown

    found = list(islice(outcomes(sample.world.before_chance(), read), 65))
    chances: dict[str, fmpq] = {}
    for weight, _, values in found:
        chances[values] = chances.get(values, 0) + weight
    if len(found) > 64 or len(chances) > _MOST_OUTCOMES_SHOWN:
        return ""
    names = ", ".join(_plain(name) + "".join(f"_{at}" for at in indices) for name, indices in members)
    head = f"({names})" if len(members) > 1 else names
    if len(chances) == 1:
        return f"{head} is always {next(iter(chances))}"
    if len({str(weight) for weight in chances.values()}) == 1:
        return f"{head} is {' or '.join(chances)}, with equal chances"
    return f"{head} is {' or '.join(chances)}, with chances {', '.join(map(str, chances.values()))}"


def _described(sample: Sample, family: Family) -> str:
    numbers = {
        word: [str(_number(sample.cells[cell])) for cell in sample.read if cell[0] == family.name and cell[2][0] == tag]
        for tag, word in (("mean", "means"), ("scale", "standard deviations"), ("rho", ""))
    }
    is_correlated = any(value != "0" for value in numbers.pop(""))
    is_independent = not is_correlated and (family.has("normal") or sample.law.layout.is_by_row(family))
    relation = "independent" if is_independent else "correlated" if is_correlated else "uncorrelated but dependent"
    shapes = {
        COINS: "one standard deviation above or below the mean, with equal chances",
        SKEWED: "2 standard deviations above the mean with chance 1/5, and otherwise 1/2 below",
    }
    shape = "normal" if family.has("normal") else shapes.get(sample.variant, "skewed")
    name = _plain(family.name)
    if family.tabled:
        return f"{name} takes a few values" + (", independently in each row" if is_independent else "")
    details = "".join(f", with {word} ({', '.join(values)})" for word, values in numbers.items() if values)
    if len(sample.law.layout.rows(family)) == 1:
        return f"{name} is {shape}{details}" + (", and correlated with the rest" if is_correlated else "")
    return f"the {name} are {relation}, each {shape}{details}"
