"""The evaluator, which gives the value of a term at one outcome of one sample."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Protocol

from flint import fmpq

from numeric.exact.budget import MAX_BITS, StepBudget
from numeric.exact.errors import CannotEvaluateError, UndefinedValueError, WorkLimitError
from numeric.exact.numbers import matrices
from numeric.exact.numbers.matrices import ExactMatrix, entries
from numeric.exact.numbers.random_variables import RandomVariables
from numeric.exact.numbers.scalars import Value, sign
from numeric.exact.numbers.sources import RandomSource
from numeric.exact.problem.sampling_problem import SamplingProblem
from numeric.exact.terms import TermLike
from numeric.operators import GREATER_RELATIONS, RELATIONS, WEAK_RELATIONS, OpName

# The value of each index variable.
Indices = dict[TermLike, int]
# A symbol's name and its indices: x_2 is ("x_{#}", (2,)).
Member = tuple[str, tuple[int, ...]]
# One number of a sample: a symbol's name, its indices, and a tag that tells apart a matrix's entries and a law's parts.
Cell = tuple[str, tuple[int, ...], tuple[Hashable, ...]]
# The rule of an operator: it returns the value of a term that has the operator at its root.
Evaluate = Callable[["Evaluator", TermLike, Indices], Value]


class LawLike(Protocol):
    """The interface of a joint probability distribution that gives values to random symbols. `ConcreteLaw` has it."""

    variables: RandomVariables

    def member(self, evaluator: Evaluator, name: str, indices: tuple[int, ...]) -> Value:
        """Return the value of the random symbol `name` at these indices, such as ε_2, under this distribution.

        The evaluator says how the random draws came out. If it leaves them open, the value may be a polynomial in
        random variables.
        """


class SampleLike(Protocol):
    """The interface of a concrete sample: exact numbers for the symbols, and a distribution for the random ones.

    `ExactSample` provides it, and documents each part.
    """

    problem: SamplingProblem
    work: StepBudget
    rules: Mapping[str, Evaluate]
    evaluator: Evaluator
    seed: int
    variant: int
    touched: set[int]

    @property
    def law(self) -> LawLike:
        """The joint probability distribution of the sample's random symbols."""

    def indices(self) -> list[int]:
        """Return the sorted observation numbers at which the assumptions must hold.

        They are 1..n, and any others that a claim uses, such as 0 or n + 1.
        """

    def new_dual_tag(self) -> int:
        """Increase a counter and return it, as a fresh tag for the dual number that computes one derivative.

        The tags keep nested derivatives apart.
        """

    def cell(self, cell: Cell) -> Value:
        """Return one stored number of the sample, such as x₃, by its key (name, indices, tag).

        It is drawn at first use.
        """

    def member(
        self, evaluator: Evaluator, name: str, indices: tuple[int, ...], tag: tuple[Hashable, ...] = ()
    ) -> Value:
        """Return the number or matrix that the sample gives the undefined symbol `name` at these indices, such as x_2.

        The evaluator supplies the dimensions of a matrix. Each `tag` gives a separate value for the same symbol.
        """


class Evaluator:
    """Computes and caches the exact values of terms on one concrete sample, at one outcome of its random draws.

    The sample's `rules` say how each operator is computed. `outcome` gives the outcome of each independent draw, or
    source, that has been made. It is None in the sample's own evaluator, where the sample's seed decides every draw.

    Inside a derivative, `perturbed` holds the variables as dual numbers. Symbols that no definition ties to them take
    their values from the `outer` evaluator.
    """

    __slots__ = (
        "branches",
        "fixed",
        "memo",
        "outcome",
        "outer",
        "perturbed",
        "random",
        "rules",
        "sample",
        "start",
        "work",
    )

    def __init__(
        self,
        sample: SampleLike,
        outcome: dict[RandomSource, int] | None = None,
        perturbed: dict[Member, Value] | None = None,
        outer: Evaluator | None = None,
        fixed: dict[Any, Value] | None = None,
    ) -> None:
        self.sample, self.outcome, self.perturbed, self.outer = sample, outcome, perturbed or {}, outer
        self.random, self.work, self.rules = sample.problem.random, sample.work, sample.rules
        # What is not random is computed once for all outcomes.
        self.fixed: dict[Any, Value] = {} if fixed is None else fixed
        self.memo: dict[Any, Value] = {}
        self.branches: dict[RandomSource, list[Evaluator]] = {}
        self.start: Evaluator | None = None

    def before_draws(self) -> Evaluator:
        """Return an evaluator for the same sample in which no random outcome is fixed yet, as an expectation needs."""
        if self.start is None:
            self.start = Evaluator(self.sample, {}, self.perturbed, fixed=None if self.outer else self.fixed)
            self.start.start = self.start
        return self.start

    def split(self, source: RandomSource) -> list[Evaluator]:
        """Return a copy of this evaluator for each outcome of the random draw `source`, with that outcome fixed."""
        if source not in self.branches:
            outcomes = [{**(self.outcome or {}), source: at} for at in range(len(source.weights))]
            self.branches[source] = [
                Evaluator(self.sample, outcome, self.perturbed, fixed=self.fixed) for outcome in outcomes
            ]
            for branch in self.branches[source]:
                branch.start = self.start
        return self.branches[source]

    def value(self, term: TermLike, at: Indices) -> Value:
        """Return the term's value, a number or a matrix, with its free indices as in `at`.

        Raises UndefinedValueError, CannotEvaluateError, or OutcomeNeeded if a source must be drawn first.
        """
        self.work.left -= 1
        if term.op != OpName.SYM:
            return self.rules.get(term.op, no_value)(self, term, at)
        # Half of all terms are symbols, most of them with no index or with one that is a variable.
        args = term.args
        if len(args) == 1 and args[0].op == OpName.INDEX:
            return self.member(term.data, (at[args[0]],))
        return self.member(term.data, tuple([self.integer(index, at) for index in args]) if args else ())

    def number(self, term: TermLike, at: Indices) -> Value:
        """Return the value of a term that must be a scalar, with its free indices as in `at`.

        Raises CannotEvaluateError if it is a matrix.
        """
        value = self.value(term, at)
        if type(value) is ExactMatrix:
            raise CannotEvaluateError("it has a matrix where a number is needed")
        return value

    def integer(self, term: TermLike, at: Indices) -> int:
        """Return the value of an index or a size. Raises UndefinedValueError if it is not a whole number."""
        if term.op == OpName.INDEX:
            return at[term]
        value = self.value(term, at)
        if type(value) is not fmpq:
            raise CannotEvaluateError("an index or a size is not a plain number")
        if value.q != 1:
            raise UndefinedValueError("an index or a size that is not whole")
        return int(value.p)

    def index_range(self, first: int, last: int) -> range:
        """Return range(first, last + 1), and charge the work budget one step for each number in it.

        An empty range, with last = first - 1, is allowed. Raises UndefinedValueError if `last` is lower still.
        """
        if last < first - 1:
            raise UndefinedValueError("a range that runs backwards")
        self.work.spend(last - first + 1)
        return range(first, last + 1)

    def shape(self, name: str) -> tuple[int, int]:
        """Return the height and the width of the named symbol, which are 1 for a scalar."""
        sides = self.sample.problem.setting.shapes.get(name)
        if sides is None:
            return 1, 1
        height, width = self.integer(sides[0], {}), self.integer(sides[1], {})
        self.work.spend(abs(height * width))
        return height, width

    def member(self, name: str, indices: tuple[int, ...]) -> Value:
        """Return the number or matrix that the symbol `name` has at these indices: x_2 for "x_{#}" and (2,).

        A defined symbol is computed from its definition. Any other comes from the sample or, if it is random, from the
        sample's distribution. The value is cached.
        """
        memo, key = self.memo if name in self.random else self.fixed, (name, indices)
        value = memo.get(key)
        if value is None:
            value = memo[key] = self._look_up(name, indices)
        return value

    def _look_up(self, name: str, indices: tuple[int, ...]) -> Value:
        """Return a member's value from the first that has it: a derivative, a definition, the law or the sample."""
        self.work.spend(3)
        problem = self.sample.problem
        if self.perturbed and (name, indices) in self.perturbed:
            return self.perturbed[name, indices]
        if self.outer and (name not in problem.setting.definitions or self.is_overridden(name)):
            return self.outer.member(name, indices)
        if name in problem.observed and (self.outcome is None or name not in self.random):
            return self.sample.member(self, name, indices)
        if meaning := problem.meanings.get(name):
            value = self.value(meaning.body, dict(zip(meaning.head.args, indices, strict=True)))
            if type(value) is fmpq and value.height_bits() > MAX_BITS:
                raise WorkLimitError
            return value
        if name in problem.families:
            return self.sample.law.member(self, name, indices)
        return self.sample.member(self, name, indices)

    def members(self) -> dict[Member, Value]:
        """Return the value of each symbol that has been looked up so far, keyed by its name and indices."""
        known = [*self.fixed.items(), *self.memo.items()]
        return {key: value for key, value in known if isinstance(key, tuple) and isinstance(key[0], str)}

    def is_overridden(self, name: str) -> bool:
        """True if this evaluator overrides the named symbol's value, as a variable of differentiation or integration.

        The variable of a sum over the values of a random variable counts too.
        """
        return any(name == variable for variable, _ in self.perturbed)

    def holds(self, relation: TermLike, at: Indices) -> bool | None:
        """Return whether the relation holds on the sample, with its free indices as in `at`.

        Return None if its sides are known only as intervals that overlap. Raises UndefinedValueError if a side has no
        value.
        """
        return compare(relation.op, self.value(relation.args[0], at), self.value(relation.args[1], at))

    def is_true(self, condition: TermLike, at: Indices) -> bool:
        """Return whether the condition holds. Raises UndefinedValueError if its sides are too close to tell apart."""
        truth = self.holds(condition, at)
        if truth is None:
            raise UndefinedValueError("a condition too close to call")
        return truth


def compare(relation: str, left: Value, right: Value) -> bool | None:
    """Return whether `left relation right` holds, for a relation such as "=" or "<=" and two numbers or matrices.

    Return None if the values are known only as intervals that overlap, so that it cannot be decided. Between matrices,
    A > B says that A − B is positive definite, and A ≥ B that it is semidefinite. If that would hold but A − B is not
    symmetric, it raises UndefinedValueError.
    """
    if relation not in RELATIONS:
        raise CannotEvaluateError("it is not a relation")
    difference = left - right
    if relation in (OpName.EQ, OpName.NE):
        signs = [sign(entry) for entry in entries(difference)]
        if any(signs):
            return relation == OpName.NE
        return None if None in signs else relation == OpName.EQ
    if isinstance(difference, ExactMatrix):
        gap = difference if relation in GREATER_RELATIONS else -difference
        holds = matrices.definiteness(gap + matrices.transpose(gap)) >= (0 if relation in WEAK_RELATIONS else 1)
        # Authors differ on whether a matrix that is not symmetric can be positive, but agree where some v'Av < 0.
        if holds and not matrices.is_symmetric(gap):
            raise UndefinedValueError("an order between matrices whose difference is not symmetric")
        return holds
    direction = sign(difference)
    return None if direction is None else direction in RELATIONS[relation]


def cached(evaluate: Evaluate) -> Evaluate:
    """Wrap an operator's evaluation function so that it computes each term once for an evaluator and index values."""

    def evaluate_once(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
        memo = evaluator.fixed if evaluator.random.isdisjoint(term.names) else evaluator.memo
        key = (term, *[at[index] for index in term.free]) if term.free else term
        value = memo.get(key)
        if value is None:
            value = memo[key] = evaluate(evaluator, term, at)
        return value

    return evaluate_once


def no_value(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Always raise CannotEvaluateError, saying that the term's operator has no numeric value.

    It is the evaluation function for operators such as =, and for any operator that is not known.
    """
    raise CannotEvaluateError(f"it uses '{term.op}' where a value is needed")
