"""The normal form of a scalar term: a quotient of polynomials in sizes, symbols, deltas and power sums."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from derivations.kernel import work_limits
from derivations.kernel.calculus import derivative, least_squares
from derivations.kernel.functions import REDUCIBLE, Functions
from derivations.kernel.indices import Indices
from derivations.kernel.matrices import Matrices
from derivations.kernel.moments import Moments
from derivations.kernel.scalar.ratio import Ratio, Ring
from derivations.kernel.scalar.signs import NONPOSITIVE, STATED, Signs, instance
from derivations.kernel.sums import Sums
from derivations.kernel.work_limits import OutOfReachError, RejectedError, UndefinedError, within
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import Term, node, readable, substitute, total


class Normaliser:
    """Normal forms in one setting. Terms with the same normal form are equal wherever both are defined.

    It records the side conditions of the terms that it meets, and the assumptions and definitions that it uses.
    Once `sealed`, it refuses any term that needs a further side condition.
    """

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.sealed = False
        self.cited: dict[Assumption, None] = {}
        self.unfolded: dict[Definition, None] = {}
        self._conditions: dict[Term, None] = {}
        self._nonzero: dict[int, None] = {}
        self._values: dict[Term, Ratio] = {}
        self._reducible = False
        self._steps = 0
        self.ring = Ring()
        self.indices: Indices = Indices(self)
        self.signs = Signs(self)
        self.sums = Sums(self)
        self.functions = Functions(self)
        self.moments = Moments(self)
        self.matrices = Matrices(self)

    def value(self, term: Term) -> Ratio:
        found = self._values.get(term)
        if found is None:
            self.step()
            matrices = self.matrices
            found = matrices.scalar(matrices.value(term)) if matrices.involved(term) else self.scalar_rule(term)
            self._values[term] = found
            if term.op in (Op.SUM, Op.VAR) and not self.sealed:
                self.signs.spreads.append(term)
        return found

    def scalar_rule(self, term: Term) -> Ratio:
        """The value of an operation whose arguments are numbers."""
        if term.op not in _RULES:
            raise OutOfReachError(f"`{term.op}` has no value as a number")
        return _RULES[term.op](self, term)

    def term(self, value: Ratio) -> Term:
        """A term with this value, its bound indices under customary letters."""
        return readable(value.term())

    def atom(self, term: Term) -> Ratio:
        self._reducible |= term.op in REDUCIBLE
        self._values.setdefault(term, self.ring.atom(term))
        return self.ring.atom(term)

    def reduced(self, value: Ratio) -> Ratio:
        return self.functions.reduced(value) if self._reducible else value

    def step(self) -> None:
        self._steps += 1
        work_limits.meter.add(work_limits.Meter.STEP)
        within(self._steps, work_limits.MAX_STEPS, "steps")

    def cite(self, fact: Assumption) -> Assumption:
        self.cited[fact] = None
        return fact

    def meaning(self, name: str) -> Definition | None:
        """A symbol's definition or equation, noted as used."""
        meaning = self.setting.meaning(name)
        if meaning and not meaning.body.free <= meaning.head.free:
            raise OutOfReachError("a definition has an index that its symbol lacks")
        if meaning and name in self.setting.definitions:
            self.unfolded[meaning] = None
        elif meaning:
            self.cite(Assumption("equation", (meaning.head,), meaning.body))
        return meaning

    def constraint(self, number: int) -> Term:
        """The relation of the assumption with this number."""
        fact = self.setting.assumptions[number]
        if fact.kind != "constraint" or fact.value is None:
            raise RejectedError("it cites as a constraint what is not one")
        self.cite(fact)
        return fact.value

    @property
    def conditions(self) -> list[Term]:
        return [*self.indices.conditions(), *self._conditions]

    @property
    def learned(self) -> int:
        """A count that grows whenever there is more from which to tell a sign."""
        return len(self._nonzero) + len(self.signs.spreads)

    def require(self, condition: Term) -> None:
        """Note that a term is defined only where `something != 0`, `> 0` or `>= 0`."""
        subject, stated = condition.args[0], STATED[condition.op]
        value = self.value(subject)
        if condition in self._conditions or (value.constant is not None and self.signs.of_ratio(value).within(stated)):
            return
        if not value:
            raise UndefinedError("it divides by, or takes the logarithm of, a term that is always zero")
        if condition.op == Op.NE:
            new = [prime for prime, power in value.factors()[1].items() if power > 0 and prime not in self._nonzero]
            if not new or (self.sealed and self.signs.is_nonzero(value)):
                return
        elif (sign := self.signs.of(subject)).within(stated):
            return
        elif condition.op == Op.GT and sign.within(NONPOSITIVE):
            raise UndefinedError("it takes the logarithm of a term that is never positive")
        self.unless_sealed("a denominator, root or logarithm")
        always = self.setting.positive.union(*[size.names for size in self.indices.sizes])
        if not (subject.names <= always and subject.ops <= {Op.SYM, Op.NUM, Op.PI, Op.MUL, Op.POW, Op.SQRT}):
            self._conditions[condition] = None
        if condition.op != Op.GE:
            self._note_nonzero(value)

    def _note_nonzero(self, value: Ratio) -> None:
        for prime in value.factors()[1]:
            self._nonzero[prime] = None
            if (factor := self.ring.primes[prime].term()).op == Op.SQRT:
                self._note_nonzero(self.value(factor.args[0]))

    def require_of_matrix(self, condition: Term) -> None:
        self.unless_sealed("the inverse or root of a matrix")
        self._conditions[condition] = None

    def unless_sealed(self, what: str) -> None:
        if self.sealed:
            raise RejectedError(f"it has {what} that is neither the claim's own nor shown to be valid")

    def divides_by(self, prime: int) -> bool:
        """Whether the claim is defined only where this prime is not zero. Under a sum, that is at every index."""
        if prime in self._nonzero or not self._nonzero:
            return prime in self._nonzero
        moving = [atom for atom in self.ring.primes[prime].atoms() if atom.free]
        if not moving or any(atom.op != Op.SYM for atom in moving):
            return False
        if len((term := self.ring.primes[prime].term()).free) != 1:
            return False
        (variable,) = term.free
        general = self.value(substitute(term, {variable: self.indices.bound(self.indices.size(variable), ())}))
        return all(other in self._nonzero for other in general.factors()[1])

    @contextmanager
    def on_part_of_the_range(self) -> Iterator[None]:
        """A summand is evaluated also where the sum skips it. What it needs there is no fact about the claim."""
        tables: list[dict[Any, Any]] = [self._nonzero, self._values, self.matrices.values]
        sizes, spreads = [len(table) for table in tables], len(self.signs.spreads)
        try:
            yield
        except UndefinedError as error:
            raise OutOfReachError("a summand has no value at an index that its sum skips") from error
        if any(atom.free for prime in list(self._nonzero)[sizes[0] :] for atom in self.ring.primes[prime].atoms()):
            for table, size in zip(tables, sizes, strict=True):
                while len(table) > size:
                    table.popitem()
            self.signs.forget(spreads)

    def _symbol(self, term: Term) -> Ratio:
        if meaning := self.meaning(term.data):
            return self.value(meaning.at(term.args))
        return self.ring.atom(term.with_args(map(self.indices.position, term.args)))

    def _quotient(self, term: Term) -> Ratio:
        top, bottom = map(self.value, term.args)
        self.require(node(Op.NE, term.args[1], 0))
        return self.reduced(top * bottom**-1)

    def _mean(self, term: Term) -> Ratio:
        body, variable, size = term.args
        return self.value(total(body, variable, size) / size)

    def _coefficient(self, term: Term) -> Ratio:
        solution, spread = least_squares(term)
        self.require(node(Op.NE, spread, 0))
        return self.value(solution)

    def _logarithm(self, term: Term) -> Ratio:
        self.require(node(Op.GT, term.args[0], 0))
        return self.functions.log(self.value(term.args[0]))

    def _derivative(self, term: Term) -> Ratio:
        body, variable = term.args
        self.value(body)  # A derivative is defined only where its function is.
        return self.value(derivative(body, variable, self))


_RULES: dict[str, Callable[[Normaliser, Term], Ratio]] = {
    Op.NUM: lambda self, term: self.ring.number(term.data),
    Op.PI: Normaliser.atom,
    Op.INDEX: Normaliser.atom,
    Op.SYM: Normaliser._symbol,
    Op.NAMED: lambda self, term: self.value(term.args[0]),
    Op.ADD: lambda self, term: self.ring.sum(map(self.value, term.args)),
    Op.NEG: lambda self, term: -self.value(term.args[0]),
    Op.MUL: lambda self, term: self.reduced(self.ring.product([self.value(arg) for arg in term.args])),
    Op.DIV: Normaliser._quotient,
    Op.POW: lambda self, term: self.functions.power(*term.args),
    Op.SQRT: lambda self, term: self.functions.root(self.functions.radicand(term.args[0])),
    Op.ABS: lambda self, term: self.functions.root(self.reduced(self.value(term.args[0]) ** 2)),
    Op.LOG: Normaliser._logarithm,
    Op.EXP: lambda self, term: self.reduced(self.functions.exp(self.value(term.args[0]))),
    Op.SUM: lambda self, term: self.sums.written(term),
    Op.PROD: lambda self, term: self.functions.product(term),
    Op.MEAN: Normaliser._mean,
    Op.COEF: Normaliser._coefficient,
    Op.DELTA: lambda self, term: self.indices.delta(*term.args),
    Op.ORDER: lambda self, term: self.indices.order(*term.args),
    Op.DIFF: Normaliser._derivative,
    Op.E: lambda self, term: self.moments.written(term),
    Op.VAR: lambda self, term: self.moments.written(term),
    Op.COV: lambda self, term: self.moments.written(term),
    # In a certificate: left - right of the constraint with this number, at these indices.
    Op.GIVEN: lambda self, term: self.value(instance(self.constraint(term.data), term.args)),
}
