"""Unifying sizes. A size is a count of rows or columns, and may be unknown while shapes are inferred."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.term import NUMBER, ONE, Shape, Term, add, num

# A number that is matched with a sum of sizes is split into ones, but never into more than this.
_MAX_BLOCKS = 99


class ShapeGuess(NamedTuple):
    """One consistent choice of (rows, columns) for the letters met so far, in the search for a formula's shapes.

    `shapes` holds them by name, and they may have placeholders for unknown sizes. `sizes` maps each placeholder to what
    it has been found to equal. `definitions` has the definitions met so far, with their sizes filled in.
    """

    shapes: Mapping[str, Shape]
    # What each unknown size has been found to equal.
    sizes: Mapping[Term, Term]
    # The definitions met so far, with the sizes in their bodies filled in.
    definitions: Mapping[str, Definition]

    def with_size(self, unknown: Term, size: Term) -> ShapeGuess:
        """Return a copy of this choice of shapes in which an unknown count of rows or columns equals `size`."""
        return ShapeGuess(self.shapes, {**self.sizes, unknown: size}, self.definitions)

    def with_shape(self, name: str, shape: Shape) -> ShapeGuess:
        """Return a copy of this choice of shapes in which the named letter has these (rows, columns)."""
        return ShapeGuess({**self.shapes, name: shape}, self.sizes, self.definitions)

    def resolved(self, size: Term) -> Term:
        """Return a count of rows or columns with each unknown in it replaced by what it has been found to equal."""
        while size in self.sizes:
            size = self.sizes[size]
        return _total(*map(self.resolved, size.args)) if size.op == Op.ADD else size

    def resolved_shape(self, shape: Shape) -> Shape:
        """Return (rows, columns) with each unknown in them replaced by what it has been found to equal."""
        rows, columns = shape
        is_settled = not (rows in self.sizes or columns in self.sizes or rows.args or columns.args)
        return shape if is_settled else (self.resolved(rows), self.resolved(columns))


class SizeUnifier:
    """Solves equations between matrix dimensions, some of them unknown, while a formula's shapes are inferred.

    `unknown` makes a placeholder for a dimension. The other methods take a `ShapeGuess`, the choices made so far, and
    return one in which given dimensions are equal too. They return None if that is impossible or the guess is None, so
    calls can be nested.
    """

    def __init__(self) -> None:
        self._numbers = count()
        # The unknown numbers of rows of capital letters.
        self.rows_of_capitals: set[Term] = set()
        # The letters that only give the size of an identity matrix. Beside blocks, one stands for the sum of theirs.
        self.open_letters: frozenset[str] = frozenset()
        # While strict, no capital has a single row: a·A is a multiple of A, not an outer product.
        self.is_strict = True
        self.was_too_strict = False

    def unknown(self) -> Term:
        """Return a new placeholder term for a count of rows or columns that is not yet known."""
        return Term(Op.UNKNOWN_SIZE, (), next(self._numbers))

    def same_size(self, a: Term, b: Term, guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return `guess` extended so that the dimensions a and b are equal; None if they cannot be, or it is None."""
        if guess is None or a is b:
            return guess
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
        for letter, total in ((a, b), (b, a)):
            is_open = letter.op == Op.SYM and not letter.args and letter.data in self.open_letters
            if is_open and total.op == Op.ADD and letter.data not in total.names:
                return guess.with_size(letter, total)
        if Op.ADD not in (a.op, b.op) or len(_blocks(a)) != len(_blocks(b)):
            return None
        for one, other in zip(_blocks(a), _blocks(b), strict=True):
            guess = self.same_size(one, other, guess)
        return guess

    def same_shape(self, shapes: Sequence[Shape], guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return `guess` extended so that all these shapes are equal; None if they cannot be, or it is None."""
        for a, b in pairwise(shapes):
            if a != b:
                guess = self.same_size(a[1], b[1], self.same_size(a[0], b[0], guess))
        return guess

    def square(self, shape: Shape, guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return `guess` extended so that the shape has as many rows as columns; None if it cannot, or it is None."""
        return self.same_size(shape[0], shape[1], guess)

    def numbers(self, shapes: Sequence[Shape], guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return `guess` extended so that all these shapes are 1 × 1; None if they cannot be, or it is None."""
        return self.same_shape([*shapes, NUMBER], guess)

    def multipliable(self, shapes: Sequence[Shape], guess: ShapeGuess | None) -> ShapeGuess | None:
        """Return `guess` extended so that matrices of these shapes can be multiplied in order. Scalars fit anywhere.

        Return None if they cannot be, or if `guess` is None.
        """
        for a, b in pairwise([shape for shape in shapes if shape != NUMBER]):
            guess = self.same_size(a[1], b[0], guess)
        return guess


@lru_cache(maxsize=1024)
def _total(*sizes: Term) -> Term:
    """Return the sum of some sizes, as one number if they are all numbers."""
    return num(sum(size.data for size in sizes)) if all(size.op == Op.NUM for size in sizes) else add(*sizes)


def _blocks(size: Term) -> tuple[Term, ...]:
    """Return the summands of a size: p and q for p + q, and 1 and 1 for 2."""
    if size.op == Op.NUM:
        return (ONE,) * min(int(size.data), _MAX_BLOCKS)
    return size.args if size.op == Op.ADD else ()
