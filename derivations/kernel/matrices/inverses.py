"""Inverses, powers, roots and determinants of square matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derivations.kernel import work_limits
from derivations.kernel.matrices.explicit import ExplicitMatrices
from derivations.kernel.matrices.values import MatrixValues
from derivations.kernel.matrices.words import ZERO_MATRIX, Matrix, Word, number, rotations
from derivations.kernel.scalar.least_squares import determinant
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError, UndefinedError, check_limit
from derivations.terms.operators import Op
from derivations.terms.term import NUMBER, ONE, Term, mul, node, num, rows


class Inverses:
    """Inverts matrices, records that each must be invertible, and takes their powers, roots and determinants."""

    def __init__(self, normaliser: ScalarNormaliser, matrices: MatrixValues, explicit: ExplicitMatrices) -> None:
        self._normaliser, self._matrices, self._explicit = normaliser, matrices, explicit
        self._ring, self._words = normaliser.ring, matrices.words
        # What the claim raises to the power -1, as it is written. It is filled in only if the claim has a determinant.
        self._inverted: list[Term] = []
        self._factors_determinants = False

    def prepare(self, claim: Term, terms: Sequence[Term]) -> None:
        """Note what is needed to simplify a claim's determinants, as by |A + B| = |A| |I + A⁻¹B|.

        It records which matrices the claim inverts, since those may be taken to be invertible. It allows that factoring
        only if the claim is an equation with no logarithm, root or derivative. `terms` are the claim and the
        definitions that it uses; nothing is recorded unless they have a determinant. Call it before normalising.
        """
        if any(Op.DET in term.ops for term in terms):
            powers = [part for term in terms for part in term.walk() if part.op == Op.POW and not part.free]
            powers = [each for each in powers if each.ops.isdisjoint((Op.DET, Op.ABS))]
            self._inverted += [each.args[0] for each in powers if each.args[1] is num(-1)]
            # Factors would hide the sign of a determinant, which these operators and an inequality need.
            needs_signs = any(not term.ops.isdisjoint((Op.LOG, Op.SQRT, Op.DIFF)) for term in terms)
            self._factors_determinants = claim.op == Op.EQ and not needs_signs

    def power(self, base: Matrix, exponent: Term) -> Matrix:
        """Return a square matrix to a whole or half power. Raises OutOfReachError for any other."""
        power = self._normaliser.value(exponent).constant
        if power is None or power.denominator > 2 or base.shape[0] is not base.shape[1]:
            raise OutOfReachError("a matrix is raised to a power that is not a whole number or a half")
        check_limit(abs(power.numerator), work_limits.MAX_DEGREE, "matrices in a product")
        base = self.root(base) if power.denominator == 2 else base
        factor = self.inverse(base) if power < 0 else base
        return self._words.product([self._explicit.identity(base.shape[0]), *[factor] * abs(power.numerator)])

    def _diagonal(self, matrix: Matrix, function: Callable[[Term], Term]) -> Matrix | None:
        """A function of a diagonal matrix, taken entry by entry; None if the matrix is not diagonal."""
        if any(word and (len(word) > 1 or word[0].op != Op.DIAG) for word in matrix.parts):
            return None
        size = matrix.shape[0]
        variable = self._normaliser.indices.new_index(size, matrix.term().free)
        entry = self._explicit.entry(matrix, variable, variable).term()
        return self._explicit.value(node(Op.DIAG, function(entry), variable, size))

    def root(self, matrix: Matrix) -> Matrix:
        """Return the symmetric square root of a matrix, and record that the matrix must be positive semidefinite.

        Raises OutOfReachError if it is not known to be symmetric.
        """
        if (diagonal := self._diagonal(matrix, lambda entry: node(Op.SQRT, entry))) is not None:
            return diagonal
        letter = node(Op.SQRT, matrix.term())
        if letter not in self._words.shapes:
            self._normaliser.conditions.record(node(Op.GE, matrix.term(), 0), "the inverse or root of a matrix")
            if matrix - self._words.transpose(matrix):
                raise OutOfReachError("it takes the root of a matrix that is not known to be symmetric")
            root = self._explicit.letter(letter, matrix.shape, symmetric=True)
            self._words.learn_zero(self._words.product([root, root]) - matrix)
        return self._explicit.letter(letter, matrix.shape)

    def inverse(self, matrix: Matrix) -> Matrix:
        """Return the inverse of a square matrix, and record the side condition that it exists.

        For a matrix of 2×2 blocks, the top left block must have an inverse too. Raises UndefinedError for a zero
        matrix, and OutOfReachError for more than 2×2 blocks unless all are numbers.
        """
        if matrix.shape == NUMBER:
            return number(self._normaliser.value(self._matrices.scalar(matrix).term() ** -1))
        if not matrix:
            raise UndefinedError("it inverts a matrix that is always zero")
        if matrix.shape[0] in self._explicit.cuts:
            return self._inverse_by_blocks(self._explicit.blocks(matrix))
        if (diagonal := self._diagonal(matrix, lambda entry: 1 / entry)) is not None:
            return diagonal
        word = matrix.leading()
        scale = matrix.parts[word]
        if scale.constant != 1 and (len(matrix.parts) == 1 or self._normaliser.signs.is_nonzero(scale)):
            scale = self._matrices.scalar(self.inverse(number(scale)))
            return self.inverse(self._words.normal(matrix.scaled(scale))).scaled(scale)
        if len(matrix.parts) == 1:
            # (AB)⁻¹ is B⁻¹A⁻¹ only if both are square: (X'X)⁻¹ never splits for an X that is not.
            for k in range(1, len(word)):
                if self._words.shape(word[:k])[1] is matrix.shape[0]:
                    return self._words.product(self.inverse(self._words.word(part)) for part in (word[k:], word[:k]))
            if word[0].op == Op.POW and len(word) == 1:
                return self._matrices.value(word[0].args[0])
            if word[0].op == Op.TRANSPOSE and len(word) == 1:
                return self._words.transpose(self.inverse(self._words.transpose(matrix)))
        known = len(self._words.shapes)
        inverse = self._explicit.function_letter(matrix, lambda inner: inner**-1)
        if len(self._words.shapes) > known:
            self._normaliser.conditions.record(
                node(Op.NE, node(Op.DET, matrix.term()), 0), "the inverse or root of a matrix"
            )
            for pair in ([matrix, inverse], [inverse, matrix]):
                self._words.learn_zero(self._words.product(pair) - self._explicit.identity(matrix.shape[0]))
        return self._words.normal(inverse)

    def _inverse_by_blocks(self, blocks: list[list[Matrix]]) -> Matrix:
        """The inverse by cofactors if the blocks are numbers, and otherwise by the Schur complement."""
        if all(block.shape == NUMBER for row in blocks for block in row):
            entries, span = (
                [[self._matrices.scalar(block).term() for block in row] for row in blocks],
                range(len(blocks)),
            )

            def cofactor(r: int, c: int) -> Term:
                return num((-1) ** (r + c)) * determinant(
                    [[*row[:c], *row[c + 1 :]] for row in entries[:r] + entries[r + 1 :]]
                )

            whole = self._normaliser.value(determinant(entries)).term()
            return self._explicit.from_blocks(
                [[self._matrices.value(cofactor(c, r) / whole) for c in span] for r in span]
            )
        if len(blocks) > 2:
            raise OutOfReachError("a matrix of more than four blocks is inverted")
        (a, b), (c, d) = blocks
        times, first = self._words.product, self.inverse(a)
        schur = self.inverse(d - times([c, first, b]))
        right, below = -times([first, b, schur]), -times([schur, c, first])
        return self._explicit.from_blocks([[first - times([right, c, first]), right], [below, schur]])

    def determinant(self, term: Term) -> Matrix:
        """Return the normal form of a determinant term |A|, as a 1×1 matrix.

        A matrix of explicit scalar entries is expanded. Products, multiples, inverses and blocks are simplified where a
        rule applies, as |AB| = |A| |B| for square factors. The rest is left unevaluated. Raises OutOfReachError if A is
        not square.
        """
        if term.args[0].op == Op.MATRIX and all(map(self._matrices.is_number, term.args[0].args)):
            return self._matrices.value(determinant(rows(term.args[0])))
        matrix = self._matrices.value(term.args[0])
        size, blocks = matrix.shape[0], self._explicit.blocks(matrix)
        if matrix.shape == NUMBER or not matrix:
            return matrix if matrix else ZERO_MATRIX
        if size is not matrix.shape[1]:
            raise OutOfReachError("the determinant of a matrix that is not square is taken")
        if blocks and all(block.shape == NUMBER for row in blocks for block in row):
            return self._matrices.value(
                determinant([[self._matrices.scalar(block).term() for block in row] for row in blocks])
            )
        if len(blocks) == 2 and (by_blocks := self._determinant_by_blocks(blocks)) is not None:
            return by_blocks
        if len(matrix.parts) > 1:
            spelling = min(matrix, self._words.transpose(matrix), key=lambda each: each.term().key)
            factored = self._determinant_of_two_words(spelling)
            return self._determinant_atom(spelling) if factored is None else factored
        ((word, scale),) = matrix.parts.items()
        return number(self._normaliser.value(scale.term() ** size) * self._word_determinant(word, size))

    def _determinant_atom(self, matrix: Matrix) -> Matrix:
        return number(self._normaliser.atom(node(Op.DET, matrix.term())))

    def _determinant_of_two_words(self, matrix: Matrix) -> Matrix | None:
        """|A + B| as |A| |I + A⁻¹B|, if A is known to have an inverse; or else None."""
        if not self._factors_determinants or len(matrix.parts) != 2 or self._explicit.cuts:
            return None
        for word in sorted(matrix.parts, key=lambda each: (len(each), mul(*each).key)):
            plain = Matrix(matrix.shape, {word: self._ring.one})
            has_inverse = all(letter.op == Op.POW for letter in word) or any(
                map(self._is_inverted, (plain, self._words.transpose(plain)))
            )
            if has_inverse and self._normaliser.signs.is_nonzero(matrix.parts[word]):
                pivot = plain.scaled(matrix.parts[word])
                rest = self._words.product([self.inverse(pivot), matrix - pivot])
                if len(rest.parts) == 1 and () not in rest.parts:
                    first = self._matrices.value(node(Op.DET, pivot.term()))
                    return self._words.product([first, self._determinant_beside_identity(rest)])
        return None

    def _determinant_beside_identity(self, multiple: Matrix) -> Matrix:
        """|I + cW| for a multiple of one word. By Sylvester's |I + AB| = |I + BA|, the word may be rotated."""
        ((word, scale),) = multiple.parts.items()
        spellings = [*rotations(word), *rotations(self._words.transposed_word(word))]
        spellings.sort(key=lambda each: mul(*each).key)
        # A rotation may bring together letters that cancel, or may be a number, as v'u is for uv'.
        shorter = (each for each in map(self._words.word, spellings) if all(len(w) < len(word) for w in each.parts))
        if (reduced := next(shorter, None)) is not None:
            whole = self._explicit.identity(reduced.shape[0]) + reduced.scaled(scale)
            return whole if whole.shape == NUMBER else self._matrices.value(node(Op.DET, whole.term()))
        turned = self._words.word(spellings[0])
        return self._determinant_atom(self._explicit.identity(turned.shape[0]) + turned.scaled(scale))

    def _determinant_by_blocks(self, blocks: list[list[Matrix]]) -> Matrix | None:
        """|A| |D − CA⁻¹B| for [A, B; C, D], or the same about D, if that block is inverted elsewhere; or else None."""
        (a, b), (c, d) = blocks
        for pivot, right, below, rest in ((a, b, c, d), (d, c, b, a)):
            if not (right and below):
                complement = rest
            elif pivot and self._is_inverted(pivot):
                complement = rest - self._words.product([below, self.inverse(pivot), right])
            else:
                continue
            if not (pivot and complement):
                return ZERO_MATRIX
            return self._matrices.value(node(Op.DET, pivot.term()) * node(Op.DET, complement.term()))
        return None

    def _is_inverted(self, matrix: Matrix) -> bool:
        """True if the claim inverts this matrix, so that to invert it adds no side condition."""
        return any(
            not matrix - self._matrices.value(each)
            for each in self._inverted
            if self._matrices.value(each).shape == matrix.shape
        )

    def _word_determinant(self, word: Word, size: Term) -> Ratio:
        for k in range(1, len(word)):
            if self._words.shape(word[:k])[1] is size:
                return self._word_determinant(word[:k], size) * self._word_determinant(word[k:], size)
        match min(word, self._words.transposed_word(word), key=lambda each: mul(*each).key):
            case ():
                return self._ring.one
            case (Term(Op.POW, (inner, _)),):
                return self._normaliser.value(1 / node(Op.DET, inner))
            case (Term(Op.DIAG, (body, variable, _)),):
                return self._normaliser.value(node(Op.PROD, body, variable, ONE, size))
            case spelling:
                return self._normaliser.atom(node(Op.DET, mul(*spelling)))
