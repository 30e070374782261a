"""The table that says how each operator is evaluated, both exactly and in a simulation.

To add an operator, give it a name in `numeric/operators.py` and a line in `RULES`:

- A function of one number needs `scalar_function(exact, "name in NumPy")`. The exact function takes any kind of number
  in `numbers/scalars.py`, a dual number too; `scalars.log` is a short example.
- Any other operator needs a function `(evaluator, term, indices) -> value`, in a module for its subject in this
  package. The function gets the values of the arguments from the evaluator. It raises `UndefinedValueError` if this
  sample gives the term no value, and `CannotEvaluateError` if no sample would.
- If the operator binds an index, takes a size or a subscript, or needs a law, list it in `numeric/operators.py` too.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from flint import arb, fmpq

from numeric.exact.evaluation import arithmetic, designs, events, integrals, limits, matrix_operators, sums
from numeric.exact.evaluation.derivatives import derivative
from numeric.exact.evaluation.evaluator import Evaluate, Evaluator, Indices, cached, no_value
from numeric.exact.evaluation.moments import moment
from numeric.exact.numbers import matrices, scalars
from numeric.exact.numbers.scalars import Value
from numeric.exact.terms import TermLike
from numeric.operators import OpName

_FUNCTION_STEPS = 8


@dataclass(frozen=True)
class OperatorRule:
    """How one operator, such as + or log, is evaluated.

    `exact` is the function (evaluator, term, indices) that gives its exact value. `ufunc` names the NumPy function that
    a simulation uses, if any. `is_smooth` is False if it has a kink or a restricted domain, so that a search for a
    counterexample must try extreme samples too.
    """

    exact: Evaluate
    # The name of the NumPy ufunc that a simulation applies to the arguments. A name, since NumPy is slow to load.
    ufunc: str | None = None
    # False if the operator has a kink or a restricted domain, so that a search must try extreme samples too.
    is_smooth: bool = True


def scalar_function(function: Callable[[Value], Value], ufunc: str | None, is_smooth: bool = False) -> OperatorRule:
    """Return the rule for an operator such as log, which applies `function` to its one argument, a number.

    `ufunc` is the name of the same function in NumPy, for simulations. `is_smooth` says that it is defined and smooth
    everywhere, so that a search need not try extreme samples.
    """

    def evaluate(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
        evaluator.work.spend(_FUNCTION_STEPS)
        return function(evaluator.number(term.args[0], at))

    return OperatorRule(evaluate, ufunc, is_smooth)


def matrix_function(function: Callable[[Value], Value]) -> OperatorRule:
    """Return the `OperatorRule` for an operator such as trace: evaluate the term's one argument, and apply `function`.

    The argument may be a matrix or a number. The rule has no NumPy form, so it cannot be simulated.
    """
    return OperatorRule(lambda evaluator, term, at: function(evaluator.value(term.args[0], at)))


RULES: Mapping[str, OperatorRule] = {
    OpName.NUM: OperatorRule(lambda evaluator, term, at: arithmetic.rational(term)),
    OpName.PI: OperatorRule(lambda evaluator, term, at: arb.pi()),
    OpName.INDEX: OperatorRule(lambda evaluator, term, at: fmpq(at[term])),
    # `Evaluator.value` looks a symbol up itself, to save a call.
    OpName.SYM: OperatorRule(Evaluator.value),
    # This is only ever a condition, which `moment` reads.
    OpName.ALL: OperatorRule(no_value),
    OpName.NAMED: OperatorRule(lambda evaluator, term, at: evaluator.value(term.args[0], at), "positive"),
    OpName.ADD: OperatorRule(arithmetic.add, "add"),
    OpName.MUL: OperatorRule(arithmetic.multiply, "multiply"),
    OpName.NEG: OperatorRule(lambda evaluator, term, at: -evaluator.value(term.args[0], at), "negative"),
    OpName.DIV: OperatorRule(arithmetic.divide, "divide"),
    OpName.POW: OperatorRule(arithmetic.power, "power"),
    OpName.SQRT: scalar_function(scalars.sqrt, "sqrt"),
    OpName.LOG: scalar_function(scalars.log, "log"),
    OpName.EXP: scalar_function(scalars.exp, "exp", is_smooth=True),
    OpName.ABS: scalar_function(scalars.absolute, "absolute"),
    OpName.SUM: OperatorRule(cached(sums.total)),
    OpName.PROD: OperatorRule(cached(sums.product)),
    OpName.MEAN: OperatorRule(cached(sums.mean)),
    OpName.COEF: OperatorRule(sums.coefficient),
    OpName.DELTA: OperatorRule(sums.delta),
    # A run is only ever a part of a design, which reads it.
    OpName.RUN: OperatorRule(no_value),
    OpName.DESIGN: OperatorRule(cached(designs.determinant)),
    OpName.LEVERAGE: OperatorRule(cached(designs.leverage)),
    OpName.WEIGHT: OperatorRule(designs.weight),
    OpName.DIFF: OperatorRule(cached(derivative)),
    OpName.E: OperatorRule(cached(moment)),
    OpName.VAR: OperatorRule(cached(moment)),
    OpName.COV: OperatorRule(cached(moment)),
    OpName.PLIM: OperatorRule(cached(limits.limit)),
    OpName.AVAR: OperatorRule(cached(limits.asymptotic_variance)),
    OpName.INDICATOR: OperatorRule(events.indicator, is_smooth=False),
    OpName.VALUE_SUM: OperatorRule(cached(events.value_sum)),
    OpName.INTEGRAL: OperatorRule(cached(integrals.integral)),
    OpName.OPAQUE: OperatorRule(events.opaque),
    OpName.TRANSPOSE: matrix_function(matrices.transpose),
    OpName.TRACE: matrix_function(matrices.trace),
    OpName.DET: matrix_function(matrices.determinant),
    OpName.IDENTITY: OperatorRule(cached(matrix_operators.identity)),
    OpName.ONES: OperatorRule(matrix_operators.ones),
    OpName.COLUMN: OperatorRule(cached(matrix_operators.column)),
    OpName.DIAG: OperatorRule(cached(matrix_operators.diagonal)),
    OpName.MATRIX: OperatorRule(matrix_operators.from_blocks),
    OpName.ENTRY: OperatorRule(matrix_operators.entry),
    # A relation has no exact value; `Evaluator.holds` decides it.
    OpName.EQ: OperatorRule(no_value, "equal"),
    OpName.NE: OperatorRule(no_value, "not_equal", is_smooth=False),
    OpName.LT: OperatorRule(no_value, "less", is_smooth=False),
    OpName.LE: OperatorRule(no_value, "less_equal", is_smooth=False),
    OpName.GT: OperatorRule(no_value, "greater", is_smooth=False),
    OpName.GE: OperatorRule(no_value, "greater_equal", is_smooth=False),
}
EXACT_RULES: Mapping[str, Evaluate] = {name: rule.exact for name, rule in RULES.items()}
NOT_SMOOTH = frozenset(name for name, rule in RULES.items() if not rule.is_smooth)
