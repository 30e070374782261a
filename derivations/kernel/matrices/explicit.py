"""Matrices given by their entries: blocks, columns and diagonals. These join matrices to sums."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product as cartesian_product

from derivations.kernel.matrices.pieces import CutProduct
from derivations.kernel.matrices.values import MatrixValues
from derivations.kernel.matrices.words import ZERO_MATRIX, Matrix, Word, number
from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import Op, Operator
from derivations.terms.term import NUMBER, ONE, Shape, Term, add, mul, node, num, substitute, total, untransposed


class ExplicitMatrices:
    """Finds the normal forms of matrices that are given by their blocks or entries.

    A letter is a matrix that is not broken up further. A dimension that is partitioned into blocks has an `Op.PART`
    letter E_k for each, with E_k'E_l = δ I and Σ E_k E_k' = I. The matrix with blocks B_kl is then Σ E_k B_kl E_l'.
    """

    def __init__(self, normaliser: ScalarNormaliser, matrices: MatrixValues) -> None:
        self._matrices, self._words = matrices, matrices.words
        self._ring, self._indices, self._value = normaliser.ring, normaliser.indices, normaliser.value
        # The sizes of the blocks, for each side that is cut into blocks.
        self.cuts: dict[Term, tuple[Term, ...]] = {}
        # True once a matrix has been given row by row, or by the entries of another.
        self._has_stacks = False

    def letter(self, term: Term, shape: Shape, *, symmetric: bool = False) -> Matrix:
        """Register the term as a basic matrix of this shape, not expanded further, and return it as a `Matrix`.

        The shape is recorded for later products and, if `symmetric` is True, so is that it equals its transpose.
        """
        self._words.shapes[term] = shape
        if symmetric:
            self._words.symmetric.setdefault(term, None)
        left, right = ([self.identity(side)] if side in self.cuts else [] for side in shape)
        return self._words.product([*left, self._words.word((term,)), *right])

    def function_letter(self, inner: Matrix, wrap: Callable[[Term], Term]) -> Matrix:
        """Return f(inner) left unevaluated, as a basic matrix with the shape of `inner`.

        `wrap` takes the term of `inner` and builds the term f(…), such as its inverse or its expectation. f must
        satisfy f(A') = f(A)'. The same one of those two spellings is always used, so that they compare equal.
        """
        turned = self._words.transpose(inner)
        spelling, other = inner.term(), turned.term()
        if other.key < spelling.key:
            return self._words.transpose(self.letter(wrap(other), turned.shape))
        return self.letter(wrap(spelling), inner.shape, symmetric=spelling is other)

    def entry(self, matrix: Matrix, row: Term, column: Term = ONE) -> Ratio:
        """Return the entry of a matrix at a row and a column. A vector needs only the first position."""
        if matrix.shape[0] is ONE and column is ONE:
            row, column = column, row
        left, right = self.unit(row, matrix.shape[0]), self.unit(column, matrix.shape[1])
        return self._matrices.scalar(self._words.product([self._words.transpose(left), matrix, right]))

    def parts(self, side: Term) -> list[Matrix]:
        """Return the selection matrices E_k of a dimension that is partitioned into blocks; [] if it is not.

        E_k is the columns of the identity that belong to block k. `side` is the dimension's length.
        """
        sizes = self.cuts.get(side, ())
        return [self.part(node(Op.PART, k, *sizes)) for k in range(len(sizes))]

    def part(self, letter: Term) -> Matrix:
        """Return the normal form of an `Op.PART` term: the columns of the identity that select one block."""
        which, *sizes = letter.args
        self._words.shapes[letter] = self._indices.normal_position(add(*sizes)), sizes[int(which.data)]
        return self._words.word((letter,))

    def identity(self, side: Term) -> Matrix:
        """Return the identity matrix with this many rows."""
        outer = [self._words.product([part, self._words.transpose(part)]) for part in self.parts(side)]
        return sum(outer, ZERO_MATRIX) if outer else Matrix((side, side), {(): self._ring.one})

    def _cut(self, sizes: Sequence[Term]) -> list[Matrix]:
        """Record that a side is cut into blocks of these sizes, and return its letters E_k."""
        if len(sizes) == 1:
            return [self.identity(sizes[0])]
        side = self._indices.normal_position(add(*sizes))
        if self.cuts.setdefault(side, tuple(sizes)) != tuple(sizes):
            raise OutOfReachError("one side of a matrix is cut into blocks in two ways")
        return self.parts(side)

    def from_blocks(self, blocks: Sequence[Sequence[Matrix]]) -> Matrix:
        """Return the matrix with these rows of blocks, and record in `cuts` how its two dimensions are partitioned.

        Raises OutOfReachError if the blocks do not fit, or if a dimension of that length is already partitioned
        otherwise.
        """

        def size(line: Sequence[Matrix], which: int) -> Term:
            return next((block.shape[which] for block in line if block or block.shape != NUMBER), ONE)

        heights, widths = [size(row, 0) for row in blocks], [size(line, 1) for line in zip(*blocks, strict=True)]
        lefts, rights = self._cut(heights), self._cut(widths)
        result = Matrix((lefts[0].shape[0], rights[0].shape[0]), {})
        for row, height, left in zip(blocks, heights, lefts, strict=True):
            for block, width, right in zip(row, widths, rights, strict=True):
                if block and block.shape != (height, width):
                    raise OutOfReachError("the blocks of a matrix do not fit")
                result += self._words.product([left, block, self._words.transpose(right)])
        return result

    def blocks(self, matrix: Matrix) -> list[list[Matrix]]:
        """Return the blocks of a partitioned square matrix, as a list of rows; [] if it is not partitioned."""
        parts = self.parts(matrix.shape[0])
        return [[self._words.product([self._words.transpose(a), matrix, b]) for b in parts] for a in parts]

    def each_block(self, matrix: Matrix) -> Iterator[Matrix]:
        """Yield the blocks of any matrix, row by row. A dimension that is not partitioned counts as one block."""
        lefts, rights = (self.parts(side) or [self.identity(side)] for side in matrix.shape)
        for left, right in cartesian_product(lefts, rights):
            yield self._words.product([self._words.transpose(left), matrix, right])

    def value(self, term: Term) -> Matrix:
        """Return the normal form of a column (x₁, …, xₙ)' or of diag(w₁, …, wₙ), given by its i-th entry.

        A column whose i-th entry is a transpose, x_i', gives the matrix that has those rows.
        """
        body, variable, size = term.args
        size = self._indices.normal_position(size)
        if term.op == Op.COLUMN and body.op == Op.TRANSPOSE:
            return self._stacked(body, variable, size)
        if size is ONE or set(self.cuts.get(size, ())) == {ONE}:
            entries = [number(self._value(substitute(body, {variable: num(k + 1)}))) for k in range(int(size.data))]
            if term.op == Op.COLUMN:
                return self.from_blocks([[entry] for entry in entries])
            return self.from_blocks(
                [[e if k == r else ZERO_MATRIX for k in range(len(entries))] for r, e in enumerate(entries)]
            )
        bound = self._indices.new_index(size, term.free)
        return self.column_or_diagonal(term.op, self._value(substitute(body, {variable: bound})), bound)

    def _stacked(self, row: Term, variable: Term, size: Term) -> Matrix:
        """Return the matrix whose i-th row is `row` at i, as Σ u_i r_i for the unit columns u_i."""
        self._has_stacks = True
        at = self._indices.new_index(size, row.free)
        other = self._indices.new_index(size, {at})
        unit = node(Op.COLUMN, node(Op.DELTA, other, at), other, size)
        return self._matrices.value(total(Term(Op.MUL, (unit, substitute(row, {variable: at}))), at, size))

    def zero_if_entries_vanish(self, matrix: Matrix) -> Matrix:
        """Return the zero matrix of the same shape if every entry of the matrix simplifies to 0; otherwise the matrix.

        It tests the entry at arbitrary indices (i, j), in each block. The test is made only once the claim has had a
        matrix that is given row by row, or by the entries of another, since only then can a zero matrix fail to look
        like one. A 1×1 matrix is returned as it is.
        """
        if not (self._has_stacks and matrix) or matrix.shape == NUMBER:
            return matrix
        taken = matrix.term().free
        for block in self.each_block(matrix):
            row = self._indices.new_index(block.shape[0], taken)
            if block and self.entry(block, row, self._indices.new_index(block.shape[1], {*taken, row})):
                return matrix
        return Matrix(matrix.shape, {})

    def column_or_diagonal(self, op: Operator, entry: Ratio, variable: Term) -> Matrix:
        """Return the column or the diagonal matrix, as `op` says, that has `entry` at the index `variable`.

        It is split by linearity: the column of a + b xᵢ is a times the column of ones, plus b times that of xᵢ.
        """
        size = self._indices.size(variable)
        result = Matrix((size, size if op == Op.DIAG else ONE), {})
        for monomial, scale in entry.collect(lambda atom: variable in atom.free):
            first = self._indices.new_index(size, product(monomial).free - {variable})
            letter = node(op, substitute(product(monomial), {variable: first}), first, size)
            self._has_stacks |= Op.TRACE in letter.ops
            if first is not variable:
                result += self.value(letter).scaled(scale)
            elif op == Op.DIAG and not monomial:
                result += self.identity(size).scaled(scale)
            else:
                result += self.letter(letter, result.shape, symmetric=op == Op.DIAG).scaled(scale)
        return result

    def from_entries(self, entry: Ratio, row: Term, column: Term) -> Matrix:
        """Return the matrix whose (i, j) entry is the formula `entry`, for the indices i = `row` and j = `column`.

        Its shape is given by the ranges of the two indices. Each term of the formula must be diagonal, as σ² δ_ij is,
        or be a factor in i times a factor in j, as x_i y_j is. Otherwise it raises OutOfReachError.
        """
        result = Matrix((self._indices.size(row), self._indices.size(column)), {})
        same = self._indices.delta(row, column).term()
        for monomial, scale in entry.collect(lambda atom: row in atom.free or column in atom.free):
            if dict(monomial).get(same, 0) > 0 and result.shape[0] is result.shape[1]:
                result += self.column_or_diagonal(
                    Op.DIAG, self._value(substitute(product(monomial), {column: row})), row
                ).scaled(scale)
                continue
            if any(row in base.free and column in base.free for base, _ in monomial):
                raise OutOfReachError("the entries of a variance matrix are not settled by the assumptions")
            left, right = (
                self.column_or_diagonal(Op.COLUMN, self._value(product(p for p in monomial if at in p[0].free)), at)
                for at in (row, column)
            )
            result += self._words.product([left, self._words.transpose(right)]).scaled(scale)
        return result

    def unit(self, position: Term, size: Term) -> Matrix:
        """Return the column of length `size` with a 1 at this position and 0 elsewhere.

        If `size` is 1 and the position is 1 or symbolic, that is the number 1. Otherwise it raises OutOfReachError
        unless the position is an index that runs to `size`, or is taken to lie in 1..size. A position such as 3 is so
        taken, and records the side condition size >= 3.
        """
        position = self._indices.normal_position(position)
        if position.op == Op.INDEX and size is not ONE and self._indices.size(position) is not size:
            raise OutOfReachError("an index of a matrix runs over another range than its side")
        if size is ONE and (position is ONE or position.op != Op.NUM):
            return number(self._ring.one)
        if not self._indices.is_in_range(position, size):
            raise OutOfReachError("an index of a matrix is outside it")
        variable = self._indices.new_index(size, position.free)
        return self.value(node(Op.COLUMN, node(Op.DELTA, variable, position), variable, size))

    def product_of_letters(self, a: Term, b: Term) -> Matrix | None:
        """Return the product ab of two adjacent matrix factors if it can be worked out entry by entry; otherwise None.

        That is so for columns and diagonal matrices given by their entries: x'y is Σ x_i y_i, and diag(w) x is the
        column of the w_i x_i. It is also so for the matrices that select the blocks of one partition: E_k'E_l is I if k
        = l, and else 0.
        """
        left = untransposed(a)
        if a is not left and left.op == b.op == Op.PART:
            if left.args[1:] != b.args[1:]:
                return None
            return self.identity(self._words.shapes[b][1]) if left is b else ZERO_MATRIX
        if b.op in (Op.COLUMN, Op.DIAG) and (a.op == Op.DIAG or (a is not left and left.op == Op.COLUMN)):
            variable = self._indices.new_index(b.args[2], a.free | b.free)
            entry = mul(*[substitute(each.args[0], {each.args[1]: variable}) for each in (left, b)])
            if a.op == Op.DIAG:
                return self.column_or_diagonal(b.op, self._value(entry), variable)
            if b.op == Op.COLUMN:
                return number(self._value(total(entry, variable, b.args[2])))
            return self._words.transpose(self.column_or_diagonal(Op.COLUMN, self._value(entry), variable))
        return None

    def sum_as_product(self, monomial: Monomial, variable: Term, word: Word = ()) -> Matrix | None:
        """Return Σ monomial × word over the index `variable` as a product of matrices; None if it cannot be so written.

        `monomial` is a product of scalars, and `word` one of matrices. For the unit columns u_i, Σ m_i u_i is the
        column of the m_i, and Σ m_i u_i u_i' is their diagonal matrix.
        """
        traces = tuple(pair for pair in monomial if Op.TRACE in pair[0].ops)
        cut = (traces or word) and CutProduct.cut(self._words, traces, word, lambda letter: variable in letter.free)
        if not cut or len(cut.places) not in (1, 2):
            return None
        size, vectors = self._indices.size(variable), [place.vector for place in cut.places]
        factors = product(pair for pair in monomial if pair not in traces)
        if any(list(self.unit(variable, size).parts) != [(vector,)] for vector in vectors):
            if not (traces and word and len(vectors) == 2):
                return None
            # Σ x_i (x_i'b) is (Σ x_i x_i') b.
            outer = total(Term(Op.MUL, (factors, vectors[0], node(Op.TRANSPOSE, vectors[1]))), variable, size)
            return cut.joined(cut.places[0], cut.places[1], self._matrices.value(outer))
        weight = self._value(factors)
        if len(cut.places) == 1:
            return cut.replaced(cut.places[0], self.column_or_diagonal(Op.COLUMN, weight, variable))
        return cut.joined(cut.places[0], cut.places[1], self.column_or_diagonal(Op.DIAG, weight, variable))
