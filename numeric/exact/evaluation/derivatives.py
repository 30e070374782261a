"""Exact derivatives: the variable is moved by a dual number's ε, and the body is evaluated again."""

from __future__ import annotations

from numeric.exact.errors import CannotEvaluateError
from numeric.exact.evaluation.evaluator import Evaluator, Indices
from numeric.exact.numbers import matrices
from numeric.exact.numbers.scalars import FIRST_DUAL_RANK, HALF, NIL, UNIT, Dual, Value, invert
from numeric.exact.terms import TermLike
from numeric.operators import OpName


def derivative(evaluator: Evaluator, term: TermLike, at: Indices) -> Value:
    """Evaluate a derivative term ∂f/∂v exactly, at the value that the variable v has in the evaluator's sample.

    v is a symbol, its square (as σ² is) or its transpose. A number by a vector or matrix gives one partial derivative
    for each entry, and a vector by a vector gives the Jacobian. Raises CannotEvaluateError for any other v, or if the
    layout of the result would be ambiguous.
    """
    body, written = term.args
    is_square = written.op == OpName.POW and written.args[1].op == OpName.NUM and written.args[1].data == 2
    variable = written.args[0] if is_square or written.op == OpName.TRANSPOSE else written
    if variable.op != OpName.SYM:
        raise CannotEvaluateError("it differentiates with respect to something that is not a symbol")
    member = (variable.data, tuple(evaluator.integer(index, at) for index in variable.args))
    point = evaluator.member(*member)
    if is_square and isinstance(point, matrices.ExactMatrix):
        raise CannotEvaluateError("it differentiates with respect to the square of a matrix")
    # When σ² moves by ε, σ moves by ε/2σ.
    step = invert(point) * HALF if is_square else UNIT
    height, width = matrices.shape(point)

    def partial(row: int, column: int) -> Value:
        tag = FIRST_DUAL_RANK + evaluator.sample.new_dual_tag()
        moved = [list(line) for line in matrices.rows(point)]
        moved[row][column] = Dual(tag, moved[row][column], step)
        inside = Evaluator(
            evaluator.sample, evaluator.outcome, {**evaluator.perturbed, member: matrices.matrix(moved)}, evaluator
        )
        return matrices.entrywise(lambda entry: _slope(entry, tag), inside.value(body, at))

    partials = [[partial(row, column) for column in range(width)] for row in range(height)]
    by_row = written.op == OpName.TRANSPOSE
    if not isinstance(partials[0][0], matrices.ExactMatrix):
        gradient = matrices.matrix(partials)
        return matrices.transpose(gradient) if by_row else gradient
    sides = evaluator.sample.problem.setting.shapes.get(variable.data, ())
    if all(side.op == OpName.NUM and side.data == 1 for side in sides):
        return partials[0][0]
    return _jacobian([part for row in partials for part in row], width, by_row)


def _slope(number: Value, tag: int) -> Value:
    """Return the coefficient of the ε with this tag, which is 0 if the number does not depend on it."""
    return number.slope if isinstance(number, Dual) and number.rank == tag else NIL


def _jacobian(partials: list[Value], width: int, by_row: bool) -> Value:
    """Return the derivative of a vector by a vector as one matrix.

    Authors lay out a column's derivative by a column in two ways, so that raises CannotEvaluateError unless it is
    symmetric.
    """
    height, across = matrices.shape(partials[0])
    if width == 1 and 1 in (height, across):
        table = matrices.matrix([matrices.entries(part) for part in partials])
        if by_row and across == 1:
            return matrices.transpose(table)
        if (height == 1 and not by_row) or matrices.is_symmetric(table):
            return table
    raise CannotEvaluateError("the derivative of a matrix by a matrix has no agreed layout")
