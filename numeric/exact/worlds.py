"""The value of a term at one outcome of one sample: each operation, computed as it is defined."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

from numeric.exact import matrices, scalars
from numeric.exact.derivatives import derivative
from numeric.exact.language import RELATIONS, Definition, Term
from numeric.exact.limits import MAX_BITS, Cannot, Exhausted, Undefined
from numeric.exact.matrices import Matrix, entries
from numeric.exact.moments import moment
from numeric.exact.scalars import NIL, UNIT, Value, invert, sign

if TYPE_CHECKING:
    from numeric.exact.samples import Sample
    from numeric.exact.sources import Source

Indices = dict[Term, int]
Member = tuple[str, tuple[int, ...]]


class World:
    """A sample, with an outcome for some of the sources of chance.

    The sample's own world has no `outcome`: every source has fallen as the sample says. Inside a derivative, `pins`
    hold the perturbed variables, and all that no definition ties to them comes from the world outside, `held`.
    """

    __slots__ = ("branches", "fixed", "held", "memo", "outcome", "pins", "random", "sample", "start", "work")

    def __init__(
        self,
        sample: Sample,
        outcome: dict[Source, int] | None = None,
        pins: dict[Member, Value] | None = None,
        held: World | None = None,
        fixed: dict[Any, Value] | None = None,
    ) -> None:
        self.sample, self.outcome, self.pins, self.held = sample, outcome, pins or {}, held
        self.random, self.work = sample.problem.random, sample.work
        # What chance does not touch is computed once for all outcomes.
        self.fixed: dict[Any, Value] = {} if fixed is None else fixed
        self.memo: dict[Any, Value] = {}
        self.branches: dict[Source, list[World]] = {}
        self.start: World | None = None

    def before_chance(self) -> World:
        """The world in which no source has fallen yet."""
        if self.start is None:
            self.start = World(self.sample, {}, self.pins, fixed=None if self.held else self.fixed)
            self.start.start = self.start
        return self.start

    def split(self, source: Source) -> list[World]:
        """One world for each outcome of the source."""
        if source not in self.branches:
            outcomes = [{**(self.outcome or {}), source: at} for at in range(len(source.weights))]
            self.branches[source] = [World(self.sample, outcome, self.pins, fixed=self.fixed) for outcome in outcomes]
            for branch in self.branches[source]:
                branch.start = self.start
        return self.branches[source]

    def value(self, term: Term, at: Indices) -> Value:
        self.work.left -= 1
        if term.op != "sym":
            return _OPERATIONS.get(term.op, _no_value)(self, term, at)
        # Half of all terms are symbols, most of them with no index or with one that is a variable.
        args = term.args
        if len(args) == 1 and args[0].op == "index":
            return self.member(term.data, (at[args[0]],))
        return self.member(term.data, tuple([self.whole(index, at) for index in args]) if args else ())

    def number(self, term: Term, at: Indices) -> Value:
        value = self.value(term, at)
        if type(value) is Matrix:
            raise Cannot("it has a matrix where a number is needed")
        return value

    def whole(self, term: Term, at: Indices) -> int:
        """The value of an index or a size."""
        if term.op == "index":
            return at[term]
        value = self.value(term, at)
        if type(value) is not fmpq:
            raise Cannot("an index or a size is not a plain number")
        if value.q != 1:
            raise Undefined("an index or a size that is not whole")
        return int(value.p)

    def span(self, first: int, last: int) -> range:
        if last < first - 1:
            raise Undefined("a range that runs backwards")
        self.work.spend(last - first + 1)
        return range(first, last + 1)

    def shape(self, name: str) -> tuple[int, int]:
        sides = self.sample.problem.setting.shapes.get(name)
        if sides is None:
            return 1, 1
        height, width = self.whole(sides[0], {}), self.whole(sides[1], {})
        self.work.spend(abs(height * width))
        return height, width

    def member(self, name: str, indices: tuple[int, ...]) -> Value:
        memo, key = self.memo if name in self.random else self.fixed, (name, indices)
        value = memo.get(key)
        if value is None:
            value = memo[key] = self._look_up(name, indices)
        return value

    def _look_up(self, name: str, indices: tuple[int, ...]) -> Value:
        self.work.spend(3)
        problem = self.sample.problem
        if self.pins and (name, indices) in self.pins:
            return self.pins[name, indices]
        if self.held and (name not in problem.setting.definitions or self.varies(name)):
            return self.held.member(name, indices)
        if name in problem.observed and (self.outcome is None or name not in self.random):
            return self.sample.member(self, name, indices)
        if meaning := problem.meanings.get(name):
            value = self.value(meaning.body, dict(zip(meaning.head.args, indices, strict=True)))
            if type(value) is fmpq and value.height_bits() > MAX_BITS:
                raise Exhausted
            return value
        if name in problem.families:
            return self.sample.law.member(self, name, indices)
        return self.sample.member(self, name, indices)

    def members(self) -> dict[Member, Value]:
        """The value of each symbol that has been looked up here, at each of its indices."""
        known = [*self.fixed.items(), *self.memo.items()]
        return {key: value for key, value in known if isinstance(key, tuple) and isinstance(key[0], str)}

    def varies(self, name: str) -> bool:
        """Whether the symbol is a variable of differentiation here."""
        return any(name == pinned for pinned, _ in self.pins)

    def holds(self, relation: Term, at: Indices) -> bool | None:
        return compare(relation.op, self.value(relation.args[0], at), self.value(relation.args[1], at))

    def is_true(self, condition: Term, at: Indices) -> bool:
        truth = self.holds(condition, at)
        if truth is None:
            raise Undefined("a condition too close to call")
        return truth


def compare(relation: str, left: Value, right: Value) -> bool | None:
    """Whether the relation holds; None where balls overlap."""
    if relation not in RELATIONS:
        raise Cannot("it is not a relation")
    difference = left - right
    if relation in ("=", "!="):
        signs = [sign(entry) for entry in entries(difference)]
        return relation == "!=" if any(signs) else None if None in signs else relation == "="
    if isinstance(difference, Matrix):
        gap = difference if ">" in relation else -difference
        holds = matrices.definiteness(gap + matrices.transpose(gap)) >= (0 if "=" in relation else 1)
        # Authors differ on whether a matrix that is not symmetric can be positive, but agree where some v'Av < 0.
        if holds and not matrices.is_symmetric(gap):
            raise Undefined("an order between matrices whose difference is not symmetric")
        return holds
    direction = sign(difference)
    return None if direction is None else direction in RELATIONS[relation]


Operation = Callable[[World, Term, Indices], Value]


def _remembered(operation: Operation) -> Operation:
    def remembering(world: World, term: Term, at: Indices) -> Value:
        memo = world.fixed if world.random.isdisjoint(term.names) else world.memo
        key = (term, *[at[index] for index in term.free]) if term.free else term
        value = memo.get(key)
        if value is None:
            value = memo[key] = operation(world, term, at)
        return value

    return remembering


def _add(world: World, term: Term, at: Indices) -> Value:
    total = world.value(term.args[0], at)
    for part in term.args[1:]:
        total = total - world.value(part.args[0], at) if part.op == "neg" else total + world.value(part, at)
    return total


def _multiply(world: World, term: Term, at: Indices) -> Value:
    product = world.value(term.args[0], at)
    for part in term.args[1:]:
        factor = world.value(part, at)
        if type(factor) is Matrix and type(product) is Matrix:
            cost = product.shape[0] * factor.shape[0] * factor.shape[1]
            world.work.spend(cost if None in (factor.rational, product.rational) else 4 + cost // 20)
        product = product * factor
    return product


def _divide(world: World, term: Term, at: Indices) -> Value:
    top, bottom = world.value(term.args[0], at), world.number(term.args[1], at)
    return top / bottom if type(top) is fmpq and type(bottom) is fmpq and bottom else top * invert(bottom)


def _power(world: World, term: Term, at: Indices) -> Value:
    if term.args[1].op == "num" and _rational(term.args[1]) == 2:
        return _square(world, term.args[0], at)
    exponent = world.number(term.args[1], at)
    if type(exponent) is fmpq and exponent.q == 1 and exponent.p % 2 == 0:
        base, exponent = _square(world, term.args[0], at), exponent / 2
    else:
        base = world.value(term.args[0], at)
    if not isinstance(base, Matrix):
        return scalars.power(base, exponent)
    if type(exponent) is not fmpq or exponent.q != 1 or abs(exponent) > 64:
        raise Cannot("it raises a matrix to a power that is not a small whole number")
    if not exponent:
        return matrices.identity(base.shape[0])
    world.work.spend(base.shape[0] ** 2)
    return scalars.whole_power(matrices.inverse(base) if exponent < 0 else base, abs(int(exponent.p)))


def _square(world: World, term: Term, at: Indices) -> Value:
    """The square of a root is its radicand, even where the root itself has no exact value."""
    problem = world.sample.problem
    if term.op == "sqrt":
        radicand = world.number(term.args[0], at)
        if type(radicand) is fmpq or not _never_negative(world, term.args[0], at):
            scalars.sqrt(radicand)
        return radicand
    if term.op == "sym" and term.data in problem.roots and not world.varies(term.data):
        meaning = problem.meanings[term.data]
        return _square(world, meaning.body, _slots(world, meaning, term, at))
    if term.op == "named":
        return _square(world, term.args[0], at)
    if term.op == "div" and problem.has_root(term):
        return _square(world, term.args[0], at) * invert(_square(world, term.args[1], at))
    if term.op == "mul" and problem.has_root(term) and term.names.isdisjoint(problem.setting.shapes):
        squares = [_square(world, factor, at) for factor in term.args]
        if not any(isinstance(square, Matrix) for square in squares):
            return _fold(squares)
    value = world.value(term, at)
    if type(value) is fmpq and value.height_bits() > MAX_BITS:
        raise Exhausted
    return value * value


def _never_negative(world: World, term: Term, at: Indices) -> bool:
    """Whether the term's form shows that no outcome makes it negative."""
    parts = term.args
    if world.random.isdisjoint(term.names):
        value = world.value(term, at)
        return not isinstance(value, Matrix) and sign(value) in (0, 1)
    if term.op == "sym" and (meaning := world.sample.problem.meanings.get(term.data)):
        return _never_negative(world, meaning.body, _slots(world, meaning, term, at))
    if term.op in ("sum", "mean"):
        first, last = (world.whole(parts[2], at), parts[3]) if term.op == "sum" else (1, parts[2])
        return all(_never_negative(world, parts[0], inner) for inner in _each(world, term, at, first, last))
    if term.op == "pow":
        return parts[1].op == "num" and parts[1].data % 2 == 0
    if term.op == "mul" and len(parts) == 2 and parts[0].op == "transpose" and parts[0].args[0] is parts[1]:
        return True
    return term.op in ("add", "mul", "div", "named") and all(_never_negative(world, part, at) for part in parts)


def _slots(world: World, meaning: Definition, use: Term, at: Indices) -> Indices:
    return {slot: world.whole(index, at) for slot, index in zip(meaning.head.args, use.args, strict=True)}


def _fold(factors: list[Value]) -> Value:
    product: Value = UNIT
    for factor in factors:
        product = product * factor
        if type(product) is fmpq and product.height_bits() > MAX_BITS:
            raise Exhausted
    return product


def _each(world: World, term: Term, at: Indices, first: int, last: Term) -> Iterator[Indices]:
    """The indices at each step of a binder, in one dictionary that changes as it goes."""
    inner, index = dict(at), term.args[1]
    for inner[index] in world.span(first, world.whole(last, at)):
        yield inner


def _terms(world: World, term: Term, at: Indices) -> list[Value]:
    body, _, first, last, *filters = term.args
    steps = _each(world, term, at, world.whole(first, at), last)
    if filters:
        return [world.value(body, inner) for inner in steps if all(world.is_true(test, inner) for test in filters)]
    return [world.value(body, inner) for inner in steps]


def _sequence(world: World, term: Term, at: Indices) -> list[Value]:
    return [world.value(term.args[0], inner) for inner in _each(world, term, at, 1, term.args[2])]


def _mean(world: World, term: Term, at: Indices) -> Value:
    values = _sequence(world, term, at)
    return sum(values, NIL) * invert(fmpq(len(values)))


def _coefficient(world: World, term: Term, at: Indices) -> Value:
    """Solve the normal equations X'WX b = X'Wy. One solution serves all the fit's coefficients."""
    weight, _, size, response, *regressors = term.args
    key = (term.args, *[at[index] for index in term.free])
    if key not in world.memo:
        weights, responses, *columns = zip(
            *[
                [world.number(part, inner) for part in (weight, response, *regressors)]
                for inner in _each(world, term, at, 1, size)
            ]
            or [[NIL] * (2 + len(regressors))],
            strict=True,
        )
        world.work.spend(len(weights) * len(columns) ** 2)
        weighted = [[w * entry for w, entry in zip(weights, column, strict=True)] for column in columns]
        gram = matrices.matrix([[matrices.dot(row, column) for column in columns] for row in weighted])
        right = [matrices.dot(row, responses) for row in weighted]
        world.memo[key] = [matrices.dot(row, right) for row in matrices.rows(matrices.inverse(gram))]
    return world.memo[key][term.data]


def _side(world: World, term: Term, at: Indices) -> int:
    if not term.args:
        raise Cannot("the size of an identity matrix or of a column of ones is not known")
    size = world.whole(term.args[0], at)
    world.work.spend(size * size // 4 if term.op == "identity" else size)
    return size


def _explicit(world: World, term: Term, at: Indices) -> Value:
    values = [world.value(part, at) for part in term.args]
    return matrices.blocks([values[start : start + term.data] for start in range(0, len(values), term.data)])


def _entry(world: World, term: Term, at: Indices) -> Value:
    value, row, column = world.value(term.args[0], at), world.whole(term.args[1], at), world.whole(term.args[2], at)
    height, width = matrices.shape(value)
    if not (0 < row <= height and 0 < column <= width):
        raise Undefined("an entry outside its matrix")
    return matrices.rows(value)[row - 1][column - 1]


def _of_number(function: Callable[[Value], Value]) -> Operation:
    def operation(world: World, term: Term, at: Indices) -> Value:
        world.work.spend(8)
        return function(world.number(term.args[0], at))

    return operation


def _of_matrix(function: Callable[[Value], Value]) -> Operation:
    return lambda world, term, at: function(world.value(term.args[0], at))


@lru_cache(maxsize=1024)
def _rational(number: Term) -> fmpq:
    return fmpq(number.data.numerator, number.data.denominator)


def _no_value(world: World, term: Term, at: Indices) -> Value:
    raise Cannot(f"it uses '{term.op}' where a value is needed")


_OPERATIONS: dict[str, Operation] = {
    "num": lambda world, term, at: _rational(term),
    "pi": lambda world, term, at: arb.pi(),
    "index": lambda world, term, at: fmpq(at[term]),
    "named": lambda world, term, at: world.value(term.args[0], at),
    "add": _add,
    "mul": _multiply,
    "neg": lambda world, term, at: -world.value(term.args[0], at),
    "div": _divide,
    "pow": _power,
    "sqrt": _of_number(scalars.sqrt),
    "log": _of_number(scalars.log),
    "exp": _of_number(scalars.exp),
    "abs": _of_number(scalars.absolute),
    "sum": _remembered(lambda world, term, at: sum(_terms(world, term, at), NIL)),
    "prod": _remembered(lambda world, term, at: _fold(_terms(world, term, at))),
    "mean": _remembered(_mean),
    "coef": _coefficient,
    "delta": lambda world, term, at: fmpq(int(world.whole(term.args[0], at) == world.whole(term.args[1], at))),
    "diff": _remembered(derivative),
    **dict.fromkeys(("E", "Var", "Cov"), _remembered(moment)),
    "transpose": _of_matrix(matrices.transpose),
    "trace": _of_matrix(matrices.trace),
    "det": _of_matrix(matrices.determinant),
    "identity": _remembered(lambda world, term, at: matrices.identity(_side(world, term, at))),
    "ones": lambda world, term, at: matrices.matrix([[UNIT] for _ in range(_side(world, term, at))]),
    "column": _remembered(lambda world, term, at: matrices.blocks([[part] for part in _sequence(world, term, at)])),
    "diag": _remembered(lambda world, term, at: matrices.diagonal(_sequence(world, term, at))),
    "matrix": _explicit,
    "entry": _entry,
}
