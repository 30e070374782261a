"""The shape of an operation, given the shapes of its arguments: one function for each `ShapeRule`."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TypeAlias

from derivations.terms.distributions import NORMAL, UNSPECIFIED
from derivations.terms.operators import Op, ShapeRule
from derivations.terms.shapes.sizes import ShapeGuess, SizeUnifier
from derivations.terms.term import NUMBER, ONE, ZERO, Shape, Term, add, index, node, rows

# For each way to read an operation: the term as it is then read, its shape, and the guess that makes it fit, if any.
Ways: TypeAlias = list[tuple[Term, Shape, ShapeGuess | None]]

# Zero fits any shape.
_ZEROS = ZERO, -ZERO


def _numbers(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    return [(term, NUMBER, unify.numbers(shapes, guess))]


def _like_first(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    return [(term, shapes[0], guess)]


def _all_alike(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    shapes = [shape for arg, shape in zip(term.args, shapes, strict=True) if arg not in _ZEROS] or [NUMBER]
    return [(term, shapes[0], unify.same_shape(shapes, guess))]


def _all_square(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    [(_, shape, alike)] = _all_alike(term, shapes, guess, unify)
    return [(term, shape, unify.square(shape, alike))]


def _product(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    """A run of factors from a row to a column, as in A x'y, is a number: it is bracketed, and then fits anywhere."""
    fitted: ShapeGuess | None = guess
    factors: list[tuple[Term, Shape]] = []
    for factor, shape in zip(term.args, shapes, strict=True):
        factors.append((factor, shape))
        is_column = shape[1] is ONE and shape[0] is not ONE
        if is_column and (
            row_places := [k for k, (_, each) in enumerate(factors) if each[0] is ONE and each != NUMBER]
        ):
            run = factors[row_places[-1] :]
            fitted = unify.multipliable([each for _, each in run], fitted)
            factors[row_places[-1] :] = [(Term(Op.MUL, tuple(part for part, _ in run)), NUMBER)]
    matrices = [shape for _, shape in factors if shape != NUMBER] or [NUMBER]
    if len(factors) < len(shapes):
        term = term.with_args([part for part, _ in factors]) if len(factors) > 1 else factors[0][0]
    return [(term, (matrices[0][0], matrices[-1][1]), unify.multipliable(matrices, fitted))]


def _quotient(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    return [(term, shapes[0], unify.numbers(shapes[1:], guess))]


def _power(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    return [(term, shapes[0], unify.square(shapes[0], unify.numbers(shapes[1:], guess)))]


def _transpose(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    height, width = shapes[0]
    return [(term, (width, height), guess)]


def _square_to_number(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    return [(term, NUMBER, unify.square(shapes[0], guess))]


def _any_to_number(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    return [(term, NUMBER, guess)]


def _bars(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    if ONE in shapes[0]:
        return _numbers(term, shapes, guess, unify)
    return _square_to_number(node(Op.DET, *term.args), shapes, guess, unify)


def _covariance(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    left, right = shapes[0], shapes[term.op.required_arguments - 1]
    both_columns = unify.same_size(right[1], ONE, unify.same_size(left[1], ONE, guess))
    return [(term, (left[0], right[0]), both_columns)]


def _law(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    if term.data not in (NORMAL, UNSPECIFIED):
        return _numbers(term, shapes, guess, unify)
    column = shapes[1][0], ONE
    fitted = unify.square(shapes[1], guess)
    return [(term, column, fitted if term.args[0] in _ZEROS else unify.same_shape([shapes[0], column], fitted))]


def _column(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    """A body that is written as a transpose is a row, and the rows are stacked. Any other is a number."""
    if term.op == Op.COLUMN and term.args[0].op == Op.TRANSPOSE:
        return [(term, (term.args[-1], shapes[0][1]), unify.same_size(shapes[0][0], ONE, guess))]
    return [(term, (term.args[-1], ONE), unify.numbers(shapes[:1], guess))]


def _diagonal(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    return [(term, (term.args[-1], term.args[-1]), unify.numbers(shapes[:1], guess))]


def _blocks(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    fitted: ShapeGuess | None = guess
    heights = [unify.unknown() for _ in rows(term)]
    widths = [unify.unknown() for _ in range(term.data)]
    for position, (block, shape) in enumerate(zip(term.args, shapes, strict=True)):
        if block is not ZERO:
            row, column = divmod(position, term.data)
            fitted = unify.same_shape([(heights[row], widths[column]), shape], fitted)
    # A row or column of zeros is one number wide among numbers. Among blocks, it is as wide as the claim needs.
    open_sizes = [size for size in heights + widths if fitted and fitted.resolved(size) is size]
    if any(shape != NUMBER for shape in shapes) and term.ops.isdisjoint((Op.COLUMN, Op.ONES)):
        sized = [
            _zero_block(height, width) if height in open_sizes or width in open_sizes else block
            for (height, width), block in zip(product(heights, widths), term.args, strict=True)
        ]
        return [(term.with_args(sized), (add(*heights), add(*widths)), fitted)]
    for size in open_sizes:
        fitted = fitted and fitted.with_size(size, ONE)
    return [(term, (add(*heights), add(*widths)), fitted)]


def _zero_block(height: Term, width: Term) -> Term:
    """Return a zero that has this shape, as 11' − 11'. The number 0, or a multiple of it, would show no shape."""
    down, across = (node(Op.COLUMN, ONE, index("i"), size) for size in (height, width))
    ones = down * node(Op.TRANSPOSE, across)
    return ones - ones


def _derivative(term: Term, shapes: Sequence[Shape], guess: ShapeGuess, unify: SizeUnifier) -> Ways:
    """Texts differ on whether a gradient is a column or a row, so both are offered."""
    (function, by), (body, variable) = term.args, shapes
    if variable == NUMBER:
        return [(term, body, guess)]
    if body == NUMBER:
        return [(term, variable, guess), (node(Op.TRANSPOSE, term), (variable[1], variable[0]), guess)]
    if body[1] is variable[1] is ONE and body[0] is not variable[0]:
        jacobian = node(Op.DIFF, function, node(Op.TRANSPOSE, by))
        transposed = node(Op.TRANSPOSE, jacobian)
        return [(transposed, (variable[0], body[0]), guess), (jacobian, (body[0], variable[0]), guess)]
    outputs, inputs = _length(body), _length(variable)
    return [(term, (outputs, inputs) if variable[0] is ONE else (inputs, outputs), guess)]


def _length(vector: Shape) -> Term:
    return vector[1] if vector[0] is ONE else vector[0]


# Each function takes the term, the shapes of its arguments, the guess so far, and the unifier.
SHAPE_RULES: dict[ShapeRule, Callable[[Term, Sequence[Shape], ShapeGuess, SizeUnifier], Ways]] = {
    ShapeRule.NUMBERS: _numbers,
    ShapeRule.LIKE_FIRST: _like_first,
    ShapeRule.ALL_ALIKE: _all_alike,
    ShapeRule.ALL_SQUARE: _all_square,
    ShapeRule.PRODUCT: _product,
    ShapeRule.QUOTIENT: _quotient,
    ShapeRule.POWER: _power,
    ShapeRule.TRANSPOSE: _transpose,
    ShapeRule.SQUARE_TO_NUMBER: _square_to_number,
    ShapeRule.ANY_TO_NUMBER: _any_to_number,
    ShapeRule.BARS: _bars,
    ShapeRule.COVARIANCE: _covariance,
    ShapeRule.LAW: _law,
    ShapeRule.COLUMN: _column,
    ShapeRule.DIAGONAL: _diagonal,
    ShapeRule.BLOCKS: _blocks,
    ShapeRule.DERIVATIVE: _derivative,
}
