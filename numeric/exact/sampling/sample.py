"""A sample: numbers for every primitive symbol, each drawn when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from flint import fmpq

from numeric.exact.budget import StepBudget
from numeric.exact.errors import UndefinedValueError
from numeric.exact.evaluation.evaluator import Cell, Evaluator
from numeric.exact.evaluation.rules import EXACT_RULES
from numeric.exact.laws.concrete_law import ConcreteLaw
from numeric.exact.laws.layout import DEPENDENT
from numeric.exact.numbers.matrices import matrix
from numeric.exact.numbers.scalars import NIL, UNIT, Value, sign
from numeric.exact.numbers.sources import stable_hash
from numeric.exact.problem import matrix_forms
from numeric.exact.problem.sampling_problem import SamplingProblem

# How to draw a number, from a hash of its own, a hash shared by the whole symbol, and its place in the sample.
STYLES: dict[str, Callable[[int, int, int], fmpq]] = {
    "generic": lambda own, shared, place: fmpq((own % 97 + 1) * (1 if own & 1024 else -1)),
    "positive": lambda own, shared, place: fmpq(own % 97 + 1),
    "unit": lambda own, shared, place: fmpq(own % 30 + 1, 31),
    "small": lambda own, shared, place: fmpq(own % 7 - 3),
    "signs": lambda own, shared, place: fmpq(own % 3 - 1),
    "binary": lambda own, shared, place: fmpq(own % 2),
    "zero": lambda own, shared, place: NIL,
    "one": lambda own, shared, place: UNIT,
    "constant": lambda own, shared, place: fmpq(shared % 5 - 2),
    "line": lambda own, shared, place: fmpq(shared % 3 - 1 + (shared % 5 - 2 or 1) * place),
    "outlier": lambda own, shared, place: fmpq(own % 7 - 3 + (1000 if place == 1 + shared % 2 else 0)),
    "lone": lambda own, shared, place: fmpq(int(place == 1 + shared % 2)),
    "large": lambda own, shared, place: fmpq((own % 19 - 9) * 1000),
    "tiny": lambda own, shared, place: fmpq(own % 19 - 9, 1000),
    "far": lambda own, shared, place: fmpq(own % 7 - 3 + (1000 if shared & 1 else -1000)),
}
# In this style, each symbol has a style of its own.
MIXED_STYLE = "mixed"
_STYLE_NAMES = list(STYLES)
# Correlations whose complements have rational roots.
_CORRELATIONS = [fmpq(3, 5), fmpq(-4, 5), fmpq(5, 13), fmpq(4, 5), fmpq(-3, 5), fmpq(-12, 13)]


def _entry_cell(whole: Cell, row: int, column: int, part: str) -> Cell:
    """Return the cell of one entry of a matrix. `part` tells apart several matrices that build one symbol."""
    name, indices, tag = whole
    return name, indices, (part, row + 1, column + 1, *tag)


@lru_cache(maxsize=64)
def _entry_cells(whole: Cell, height: int, width: int) -> list[list[Cell]]:
    """Return the cells of a matrix's entries, by rows. All samples use the same cells, so none owns the cache."""
    return [[_entry_cell(whole, row, column, "entry") for column in range(width)] for row in range(height)]


class SampleRecipe(NamedTuple):
    """The parameters that determine one pseudo-random test sample.

    `size` is about how large it is, `style` which kind of numbers it has (one of `STYLES`), and `variant` which
    distribution its random symbols have. Each `attempt` gives other numbers.
    """

    size: int
    style: str = "generic"
    attempt: int = 0
    variant: int = DEPENDENT
    # A symbol whose members are all different, whatever the style.
    distinct_symbol: str = ""


class ExactSample:
    """A pseudo-random test sample: an exact number for each undefined symbol, drawn when it is first needed.

    The `recipe` determines the numbers, and `evaluator` computes terms on them. `cells` stores them under keys (name,
    indices, tag), where the tag picks an entry of a matrix or a parameter of a distribution. `read` records the keys
    that evaluation has used so far, and `touched` the subscripts. `law` is the distribution of the random symbols.
    """

    rules = EXACT_RULES

    def __init__(self, problem: SamplingProblem, work: StepBudget, recipe: SampleRecipe) -> None:
        self.problem, self.work, self.recipe = problem, work, recipe
        self.seed, self.variant = 1000 * recipe.size + recipe.attempt, recipe.variant
        self.cells: dict[Cell, Value] = {}
        # Indices beyond 1..n at which the assumptions must hold too.
        self.outside: frozenset[int] = frozenset()
        self.read: dict[Cell, None] = {}
        self.touched: set[int] = set()
        self._tags = 0
        self.evaluator = Evaluator(self)

    def with_cells(self, changes: Mapping[Cell, Value] | None = None) -> ExactSample:
        """Return a copy of the sample with the numbers in `changes` replaced, and nothing evaluated yet.

        It has the same sizes and distribution. Raises UndefinedValueError if a change makes a positive symbol not
        positive.
        """
        self.work.spend(20)
        other = ExactSample(self.problem, self.work, self.recipe)
        other.cells, other.outside = {**self.cells, **(changes or {})}, self.outside
        if self.problem.families:
            other.law = self.law
        if changes and any(self.must_be_positive(cell) and sign(value) != 1 for cell, value in changes.items()):
            raise UndefinedValueError("a positive symbol that is not positive")
        return other

    def with_new_law(
        self, sizes: Mapping[Cell, Value] | None = None, outside: frozenset[int] = frozenset(), **recipe: Any
    ) -> ExactSample:
        """Return a copy of the sample that keeps its numbers, but builds the distribution of its random symbols afresh.

        `sizes` replaces sizes such as n, `outside` is the indices beyond 1..n at which the assumptions must hold too,
        and keyword arguments replace fields of its `SampleRecipe`.
        """
        other = ExactSample(self.problem, self.work, self.recipe._replace(**recipe))
        other.cells, other.outside = {**self.cells, **(sizes or {})}, outside
        return other

    @cached_property
    def law(self) -> ConcreteLaw:
        """The joint probability distribution of the sample's random symbols."""
        return ConcreteLaw(self)

    def new_dual_tag(self) -> int:
        """Increase a counter and return it, as a fresh tag for the dual number that computes one derivative.

        The tags keep nested derivatives apart.
        """
        self._tags += 1
        return self._tags

    def indices(self) -> list[int]:
        """Return the sorted observation numbers at which the assumptions must hold: 1..n, and any in `outside`.

        `outside` has the further subscripts that a claim uses, such as 0 or n + 1.
        """
        size = self.evaluator.integer(self.problem.setting.size, {})
        return sorted({*self.evaluator.index_range(1, size), *self.outside})

    def must_be_positive(self, cell: Cell) -> bool:
        """True if the sample's number with the key (name, indices, tag) must be positive.

        That is so for a symbol that is declared positive, a whole-number size such as n, and the standard deviation of
        a random symbol. It is not so for a correlation, or for an entry of a positive definite matrix.
        """
        name, _, tag = cell
        if name in self.problem.setting.positive and name not in self.problem.forms:
            return tag[:1] != ("rho",)
        return name in self.problem.integer_symbols or tag[:1] == ("scale",)

    def cell(self, cell: Cell) -> Value:
        """Return one number of the sample, such as x₃, by its key (name, indices, tag), and record that it was used.

        It is drawn and stored at first use.
        """
        self.read[cell] = None
        value = self.cells.get(cell)
        if value is None:
            value = self.cells[cell] = self.draw(cell)
        return value

    def draw(self, cell: Cell) -> Value:
        """Return a pseudo-random number for the key (name, indices, tag), in the sample's style, without storing it.

        The same `SampleRecipe` always gives the same number.
        """
        self.work.spend(4)
        name, indices, tag = cell
        own, style = stable_hash(self.seed, cell), "line" if name == self.recipe.distinct_symbol else self.recipe.style
        if tag[:1] == ("rho",):
            return _CORRELATIONS[own % len(_CORRELATIONS)]
        if name in self.problem.integer_symbols:
            # The sizes of neighbouring groups differ, so that a layout is never balanced by chance.
            return fmpq(self.problem.min_size + (stable_hash(self.seed, name) + sum(indices)) % 3)
        shared = 0 if style == "generic" else stable_hash(self.seed, name)
        if style == MIXED_STYLE:
            style = _STYLE_NAMES[shared // 1000 % len(_STYLE_NAMES)]
        place = indices[0] if indices else next((part for part in tag if isinstance(part, int)), 0)
        value = STYLES[style](own, shared, place)
        return (abs(value) or UNIT) if self.must_be_positive(cell) else value

    def member(
        self, evaluator: Evaluator, name: str, indices: tuple[int, ...], tag: tuple[Hashable, ...] = ()
    ) -> Value:
        """Return the sample's value for the undefined symbol `name` at these indices, drawn at first use.

        It is a number, or a matrix with the properties that the constraints demand, such as symmetry. The evaluator
        supplies a matrix's dimensions. Each `tag` gives a separate value for the same symbol. The indices are recorded
        in `touched`.
        """
        self.touched.update(indices)
        if name not in self.problem.setting.shapes:
            return self.cell((name, indices, tag))
        if (form := self.problem.forms.get(name)) is None:
            return matrix(
                [list(map(self.cell, row)) for row in _entry_cells((name, indices, tag), *evaluator.shape(name))]
            )

        def entry(row: int, column: int, part: str = "entry") -> Value:
            return self.cell(_entry_cell((name, indices, tag), row, column, part))

        # The first attempt is generic: no projection in it is 0 or I.
        choice = stable_hash(self.seed, name) if self.recipe.attempt else stable_hash(self.seed, name) * 7 + 2
        built = matrix_forms.build_matrix(form.properties, *evaluator.shape(name), entry, choice)
        if form.bound is None or form.bound.free or not self.problem.random.isdisjoint(form.bound.names):
            return built
        return evaluator.value(form.bound, {}) + (-built if form.is_below else built)
