"""The normal form of a scalar term: a quotient of polynomials in sizes, symbols, deltas and power sums."""

from __future__ import annotations

from collections.abc import Callable

from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.derivatives import SCALAR_DERIVATIVES, derivative
from derivations.kernel.scalar.functions import REDUCIBLE, Functions
from derivations.kernel.scalar.indices import Indices
from derivations.kernel.scalar.least_squares import least_squares
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.side_conditions import SideConditions
from derivations.kernel.scalar.signs import Signs, instance
from derivations.kernel.scalar.sums import Sums
from derivations.kernel.work_limits import WorkBudget
from derivations.terms.operators import Op, Operator
from derivations.terms.setting import Setting
from derivations.terms.term import Term, node, total


class ScalarNormaliser(NormaliserCore):
    """Puts scalar terms in normal form, by the rules for arithmetic, functions, sums and derivatives.

    The normal form is a quotient of polynomials. Terms with the same one are equal wherever both are defined.
    """

    def __init__(self, setting: Setting, budget: WorkBudget | None = None) -> None:
        super().__init__(setting, budget)
        self.indices = Indices(self)
        self.signs = Signs(self, self.indices)
        self.conditions = SideConditions(self, self.indices, self.signs)
        self.sums = Sums(self, self.indices, self.signs, self.conditions)
        self.functions = Functions(self, self.indices, self.signs, self.conditions, self.sums)
        self.rules.value.update(self._value_rules())
        self.rules.derivative.update(SCALAR_DERIVATIVES)
        self.rules.reduction.update(dict.fromkeys(REDUCIBLE, self.functions.reduced))
        self.rules.spread_operators.add(Op.SUM)

    def _value_rules(self) -> dict[Operator, Callable[[Term], Ratio]]:
        return {
            Op.NUM: lambda term: self.ring.number(term.data),
            Op.PI: self.atom,
            Op.INDEX: self.atom,
            Op.SYM: self._symbol,
            Op.NAMED: lambda term: self.value(term.args[0]),
            Op.ADD: lambda term: self.ring.sum(map(self.value, term.args)),
            Op.NEG: lambda term: -self.value(term.args[0]),
            Op.MUL: lambda term: self.reduced(self.ring.product([self.value(arg) for arg in term.args])),
            Op.DIV: self._quotient,
            Op.POW: lambda term: self.functions.power(*term.args),
            Op.SQRT: lambda term: self.functions.root(self.functions.radicand(term.args[0])),
            Op.ABS: lambda term: self.functions.root(self.reduced(self.value(term.args[0]) ** 2)),
            Op.LOG: self._logarithm,
            Op.EXP: lambda term: self.reduced(self.functions.exp(self.value(term.args[0]))),
            Op.SUM: self.sums.value,
            Op.PROD: self.functions.product,
            Op.MEAN: self._mean,
            Op.COEF: self._coefficient,
            Op.DELTA: lambda term: self.indices.delta(*term.args),
            Op.ORDER: lambda term: self.indices.order(*term.args),
            Op.DIFF: self._derivative,
            # In a certificate: left - right of the constraint with this number, at these indices.
            Op.GIVEN: lambda term: self.value(instance(self.constraint(term.data), term.args)),
        }

    def _symbol(self, term: Term) -> Ratio:
        if meaning := self.meaning(term.data):
            return self.value(meaning.at(term.args))
        return self.ring.atom(term.with_args(map(self.indices.normal_position, term.args)))

    def _quotient(self, term: Term) -> Ratio:
        top, bottom = map(self.value, term.args)
        self.conditions.require(node(Op.NE, term.args[1], 0))
        return self.reduced(top * bottom**-1)

    def _mean(self, term: Term) -> Ratio:
        body, variable, size = term.args
        return self.value(total(body, variable, size) / size)

    def _coefficient(self, term: Term) -> Ratio:
        solution, spread = least_squares(term)
        self.conditions.require(node(Op.NE, spread, 0))
        return self.value(solution)

    def _logarithm(self, term: Term) -> Ratio:
        self.conditions.require(node(Op.GT, term.args[0], 0))
        return self.functions.log(self.value(term.args[0]))

    def _derivative(self, term: Term) -> Ratio:
        body, variable = term.args
        self.value(body)  # A derivative is defined only where its function is.
        return self.value(derivative(body, variable, self))
