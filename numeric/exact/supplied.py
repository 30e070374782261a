"""A sample whose numbers the caller supplies."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sized
from fractions import Fraction
from numbers import Integral
from typing import Any

from flint import fmpq

from numeric.exact import matrices
from numeric.exact.language import RELATIONS, Setting, Term, free_indices
from numeric.exact.layouts import DEPENDENT, SKEWED
from numeric.exact.limits import Cannot, Work
from numeric.exact.problems import Problem
from numeric.exact.results import Result, export
from numeric.exact.samples import Cell, Recipe, Sample
from numeric.exact.scalars import Value
from numeric.exact.worlds import Member, World, compare


def evaluate(term: Term, setting: Setting, values: Mapping[Any, Any], work: Work) -> Result | bool:
    sample = SuppliedSample(setting, term, values, work, SKEWED)
    parts = term.args if term.op in RELATIONS else (term,)
    if sample.problem.families:
        other = SuppliedSample(setting, term, values, work, DEPENDENT)
        if any(compare("!=", sample.world.value(part, sample.at), other.world.value(part, other.at)) for part in parts):
            raise Cannot("its value depends on more of the law than the assumptions settle")
    if term.op in RELATIONS:
        return sample.world.is_true(term, sample.at)
    return export(sample.world.value(term, sample.at))


def _exact(number: Any) -> fmpq:
    if type(number) is fmpq:
        return number
    if isinstance(number, Integral):
        return fmpq(int(number))
    # A float stands for the decimal that was typed, not for its binary neighbour.
    fraction = number if isinstance(number, Fraction) else Fraction(str(number))
    return fmpq(fraction.numerator, fraction.denominator)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str)


class SuppliedSample(Sample):
    def __init__(self, setting: Setting, term: Term, values: Mapping[Any, Any], work: Work, variant: int) -> None:
        self.values = {key if isinstance(key, tuple) else (key, ()): value for key, value in values.items()}
        for (name, indices), value in list(self.values.items()):
            self._note_sizes(setting, name, indices, value)
        missing = [index.data for index in free_indices(term) if index.data not in values]
        if missing:
            raise Cannot(f"no value is given for the index {missing[0]}")
        self.at = {index: int(values[index.data]) for index in term.free}
        super().__init__(Problem(setting, [term], {name for name, _ in self.values}), work, Recipe(0, variant=variant))

    def _note_sizes(self, setting: Setting, name: str, indices: tuple[int, ...], value: Any) -> None:
        lengths: list[tuple[Term, int]] = []
        if "#" in name and not indices:
            lengths = [(setting.size, len(value))]
        elif name in setting.shapes and _is_sequence(value):
            width = len(value[0]) if _is_sequence(value[0]) else 1
            lengths = list(zip(setting.shapes[name], (len(value), width), strict=True))
        for size, length in lengths:
            if size.op == "sym" and size.data not in setting.definitions:
                self.values.setdefault((size.data, ()), length)

    def member(self, world: World, name: str, indices: tuple[int, ...], tag: tuple[Hashable, ...] = ()) -> Value:
        value = self._supplied((name, indices))
        if not _is_sequence(value):
            return _exact(value)
        return matrices.matrix([[*map(_exact, row)] if _is_sequence(row) else [_exact(row)] for row in value])

    def _supplied(self, member: Member) -> Any:
        if member in self.values:
            return self.values[member]
        name, indices = member
        value = self.values.get((name, ()))
        for index in indices:
            value = value[index - 1] if value is not None and 0 < index <= len(value) else None
        if value is None:
            raise Cannot(f"no value is given for {name.replace('#', '%s') % indices}")
        return value

    def draw(self, cell: Cell) -> Value:
        raise Cannot(f"its value depends on the law of {cell[0]}, which the assumptions do not settle")
