"""Evaluating a term on numbers that the caller supplies."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sized
from fractions import Fraction
from numbers import Integral
from typing import Any

from flint import fmpq

from numeric.exact.budget import StepBudget
from numeric.exact.errors import CannotEvaluateError
from numeric.exact.evaluation.evaluator import Cell, Evaluator, Member, compare
from numeric.exact.laws.layout import DEPENDENT, SKEWED
from numeric.exact.numbers import matrices
from numeric.exact.numbers.scalars import Value
from numeric.exact.problem.sampling_problem import SamplingProblem
from numeric.exact.results import ExportedValue, export
from numeric.exact.sampling.sample import ExactSample, SampleRecipe
from numeric.exact.terms import SettingLike, TermLike, free_indices, member_name
from numeric.operators import RELATIONS, OpName


def evaluate(term: TermLike, setting: SettingLike, values: Mapping[Any, Any], work: StepBudget) -> ExportedValue | bool:
    """Return the exact value of a term on the caller's `values`; for a relation, True or False.

    `values` gives numbers, sequences, matrices and free indices by name, as for `numeric.judge.evaluate`. The steps are
    charged to `work`. A moment is computed under two distributions that both meet the assumptions. Raises
    CannotEvaluateError if they disagree, or if a symbol has no value.
    """
    sample = SuppliedSample(setting, term, values, work, SKEWED)
    parts = term.args if term.op in RELATIONS else (term,)
    if sample.problem.families:
        other = SuppliedSample(setting, term, values, work, DEPENDENT)
        if any(
            compare(OpName.NE, sample.evaluator.value(part, sample.at), other.evaluator.value(part, other.at))
            for part in parts
        ):
            raise CannotEvaluateError("its value depends on more of the law than the assumptions settle")
    if term.op in RELATIONS:
        return sample.evaluator.is_true(term, sample.at)
    return export(sample.evaluator.value(term, sample.at))


def _exact(number: Any) -> fmpq:
    """Return any Python or NumPy number as a rational."""
    if type(number) is fmpq:
        return number
    if isinstance(number, Integral):
        return fmpq(int(number))
    # A float stands for the decimal that was typed, not for its binary neighbour.
    fraction = number if isinstance(number, Fraction) else Fraction(str(number))
    return fmpq(fraction.numerator, fraction.denominator)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str)


class SuppliedSample(ExactSample):
    """A sample whose numbers all come from the caller's `values`, for evaluating one `term` on real data.

    Nothing is drawn at random: a missing value raises CannotEvaluateError. Sizes such as n that are not given are taken
    from the data's lengths. `at` holds the values given for the term's free indices.
    """

    def __init__(
        self, setting: SettingLike, term: TermLike, values: Mapping[Any, Any], work: StepBudget, variant: int
    ) -> None:
        self.values = {key if isinstance(key, tuple) else (key, ()): value for key, value in values.items()}
        for (name, indices), value in list(self.values.items()):
            self._note_sizes(setting, name, indices, value)
        missing = [index.data for index in free_indices(term) if index.data not in values]
        if missing:
            raise CannotEvaluateError(f"no value is given for the index {missing[0]}")
        self.at = {index: int(values[index.data]) for index in term.free}
        super().__init__(
            SamplingProblem(setting, [term], {name for name, _ in self.values}), work, SampleRecipe(0, variant=variant)
        )

    def _note_sizes(self, setting: SettingLike, name: str, indices: tuple[int, ...], value: Any) -> None:
        """Take any size that was not given from the length of a sequence or the shape of a matrix."""
        lengths: list[tuple[TermLike, int]] = []
        if "#" in name and not indices:
            lengths = [(setting.size, len(value))]
        elif name in setting.shapes and _is_sequence(value):
            width = len(value[0]) if _is_sequence(value[0]) else 1
            lengths = list(zip(setting.shapes[name], (len(value), width), strict=True))
        for size, length in lengths:
            if size.op == OpName.SYM and size.data not in setting.definitions:
                self.values.setdefault((size.data, ()), length)

    def member(
        self, evaluator: Evaluator, name: str, indices: tuple[int, ...], tag: tuple[Hashable, ...] = ()
    ) -> Value:
        """Return the supplied value of a symbol at these indices. Raises CannotEvaluateError if there is none."""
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
            raise CannotEvaluateError(f"no value is given for {member_name(name, indices)}")
        return value

    def draw(self, cell: Cell) -> Value:
        """Always raise CannotEvaluateError, since a sample of the caller's own numbers must not make one up.

        It is reached when a value depends on a parameter of a distribution, such as a mean, that no assumption gives.
        """
        raise CannotEvaluateError(f"its value depends on the law of {cell[0]}, which the assumptions do not settle")
