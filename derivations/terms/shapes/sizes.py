"""Unifying sizes. A size is a count of rows or columns, and may be unknown while shapes are inferred."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.term import NUMBER, ONE, Shape, Term, add, num

# A number that is matched with a sum of sizes is split into ones, but never into more than this.
_MAX_BLOCKS = 99


class ShapeGuess(NamedTuple):
    """One consistent choice of shapes for the letters met so far."""

    shapes: Mapping[str, Shape]
    # What each unknown size has been found to equal.
    sizes: Mapping[Term, Term]
    # The definitions met so far, with the sizes in their bodies filled in.
    definitions: Mapping[str, Definition]

    def with_size(self, unknown: Term, size: Term) -> ShapeGuess:
        """Return the guess in which the unknown size equals `size`."""
        return ShapeGuess(self.shapes, {**self.sizes, unknown: size}, self.definitions)

    def with_shape(self, name: str, shape: Shape) -> ShapeGuess:
        """Return the guess in which the named letter has this shape."""
        return ShapeGuess({**self.shapes, name: shape}, self.sizes, self.definitions)

    def resolved(self, size: Term) -> Term:
        """Return the size with every unknown replaced by what it has been found to equal."""
        while size in self.sizes:
            size = self.sizes[size]
        if size.op != Op.ADD:
            return size
        parts = [self.resolved(part) for part in size.args]
        return num(sum(part.data for part in parts)) if all(part.op == Op.NUM for part in parts) else add(*parts)

    def resolved_shape(self, shape: Shape) -> Shape:
        """Return the shape with both of its sizes resolved."""
        return shape if shape is NUMBER else (self.resolved(shape[0]), self.resolved(shape[1]))


class SizeUnifier:
    """Makes unknown sizes, and extends a guess so that given sizes are equal.

    Each method returns None if that is impossible, and passes on a guess that is None, so calls can be nested.
    """

    def __init__(self) -> None:
        self._numbers = count()
        # The unknown numbers of rows of capital letters.
        self.rows_of_capitals: set[Term] = set()
        # While strict, no capital has a single row: a·A is a multiple of A, not an outer product.
        self.is_strict = True
        self.was_too_strict = False

    def unknown(self) -> Term:
        """Return a new unknown size."""
        return Term(Op.UNKNOWN_SIZE, (), next(self._numbers))

    def same_size(self, a: Term, b: Term, guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return the guess in which the two sizes are equal."""
        if guess is None:
            return None
        a, b = guess.resolved(a), guess.resolved(b)
        if b.op == Op.UNKNOWN_SIZE and (a.op != Op.UNKNOWN_SIZE or a in self.rows_of_capitals):
            a, b = b, a
        if a is b:
            return guess
        if a.op == Op.UNKNOWN_SIZE:
            if self.is_strict and b is ONE and a in self.rows_of_capitals:
                self.was_too_strict = True
                return None
            is_circular = bool(b.args) and a in b.walk()
            return None if is_circular else guess.with_size(a, b)
        if Op.ADD not in (a.op, b.op) or len(_blocks(a)) != len(_blocks(b)):
            return None
        for one, other in zip(_blocks(a), _blocks(b), strict=True):
            guess = self.same_size(one, other, guess)
        return guess

    def same_shape(self, shapes: Sequence[Shape], guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return the guess in which all these shapes are equal."""
        for a, b in pairwise(shapes):
            if a != b:
                guess = self.same_size(a[1], b[1], self.same_size(a[0], b[0], guess))
        return guess

    def square(self, shape: Shape, guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return the guess in which the shape has as many rows as columns."""
        return self.same_size(shape[0], shape[1], guess)

    def numbers(self, shapes: Sequence[Shape], guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return the guess in which all these shapes are 1 × 1."""
        return self.same_shape([*shapes, NUMBER], guess)

    def multipliable(self, shapes: Sequence[Shape], guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return the guess in which factors of these shapes can be multiplied in order. Numbers fit anywhere."""
        for a, b in pairwise(shape for shape in shapes if shape != NUMBER):
            guess = self.same_size(a[1], b[0], guess)
        return guess


def _blocks(size: Term) -> tuple[Term, ...]:
    """Return the summands of a size: p and q for p + q, and 1 and 1 for 2."""
    if size.op == Op.NUM:
        return (ONE,) * min(int(size.data), _MAX_BLOCKS)
    return size.args if size.op == Op.ADD else ()
