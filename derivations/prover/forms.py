"""Searching for a way to write a matrix, or a quadratic form, as a sum of terms W'KW with K not negative."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from derivations.kernel.matrices.words import Matrix, Word, rotations, word_of_trace
from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import NONNEGATIVE
from derivations.kernel.work_limits import OutOfReachError, RejectedError, UndefinedError
from derivations.prover.constraints import plus, times
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, mul, node

MAX_TRIES = 80
MAX_DEPTH = 4

_Terms = list[tuple[Word, Ratio]]


class SemidefiniteSearch:
    """Tries to show that a matrix is positive semidefinite, by rewriting it as a sum of terms such as W'W or W'KW.

    `nonnegative_number(value, depth)` is a callback that does the same for a scalar: it returns an equal term that is
    plainly not negative, or None. Each `depth` counts the nested searches so far. The search gives up after a fixed
    number of tries.
    """

    def __init__(self, normaliser: Normaliser, nonnegative_number: Callable[[Ratio, int], Term | None]) -> None:
        self._normaliser, self._number = normaliser, nonnegative_number
        self._matrices, self._words = normaliser.matrices, normaliser.matrices.words
        self._tries = 0

    def nonnegative(self, matrix: Matrix, depth: int) -> Term | None:
        """Return a term equal to the matrix whose form shows it to be positive semidefinite, or None."""
        if matrix.shape == (ONE, ONE):
            return self._number(self._matrices.scalar(matrix), depth)
        if self._normaliser.signs.of(matrix.term()).implies(NONNEGATIVE):
            return matrix.term()
        if depth > MAX_DEPTH or matrix - self._words.transpose(matrix):
            return None
        if idempotent := self._as_projection(matrix, depth):
            return idempotent
        for piece in self._pieces(list(matrix.parts.items()), depth):
            if rest := self.nonnegative(matrix - self._matrices.value(piece), depth + 1):
                return plus(piece, rest)
        return None

    def pieces_of_number(self, value: Ratio, depth: int) -> Iterator[Term]:
        """Yield terms that are never negative, such as z'W'Wz, to try subtracting in a proof that value ≥ 0.

        They are built from the traces and quadratic forms in the value. `depth` counts the nested searches so far.
        """
        parts = value.collect(lambda atom: atom.op == Op.TRACE)
        linear = [
            (word_of_trace(m[0][0]), scale)
            for m, scale in parts
            if len(m) == 1 and m[0][1] == 1 and m[0][0].op == Op.TRACE
        ]
        terms = [(turned, scale) for word, scale in linear for turned in self._spellings(word)]
        if depth <= MAX_DEPTH:
            for piece in self._pieces(terms, depth):
                yield piece if self._matrices.is_number(piece) else node(Op.TRACE, piece)

    def _spellings(self, word: Word) -> list[Word]:
        """Return the word if it is 1×1. Under a trace, return a symmetric rotation of it, if there is one."""
        if self._words.shape(word)[0] is ONE:
            return [word]
        return [turned for turned in rotations(word) if turned == self._words.transposed_word(turned)][:1]

    def _as_projection(self, matrix: Matrix, depth: int) -> Term | None:
        """Write a symmetric P with P² = cP as P'P/c, or return None."""
        word = matrix.leading()
        square = self._words.product([matrix, matrix])
        if word in square.parts and self._normaliser.signs.is_nonzero(square.parts[word]):
            scale = matrix.parts[word] * square.parts[word] ** -1
            if not self._words.normal(square.scaled(scale)) - matrix and (multiple := self._number(scale, depth)):
                return times(multiple, _quadratic_form(matrix.term()))
        return None

    def _pieces(self, terms: _Terms, depth: int) -> Iterator[Term]:
        """Yield semidefinite terms that each account for one symmetric word of the sum, the shortest word first."""
        for word, scale in sorted(terms, key=lambda pair: len(pair[0])):
            if word and word == self._words.transposed_word(word):
                attempts = self._projected(word, scale, depth), self._complement(word, scale, depth)
                for attempt in (self._completed(word, terms, depth), *attempts):
                    with suppress(RejectedError, OutOfReachError, UndefinedError):
                        for piece in attempt:
                            self._tries += 1
                            if self._tries > MAX_TRIES:
                                return
                            self._matrices.value(piece)
                            yield piece

    def _sum(self, terms: _Terms, shape: tuple[Term, Term]) -> Matrix:
        return sum((self._words.normal(Matrix(shape, {word: scale})) for word, scale in terms), Matrix(shape, {}))

    def _completed(self, square: Word, terms: _Terms, depth: int) -> Iterator[Term]:
        """Complete the square in the last letter v: v'Kv + v'g + g'v is W'KW less a rest, for W = v + K⁻¹g."""
        if len(square) < 2:
            return
        last, first = square[-1:], square[:1]
        side, width = self._words.shape(last)
        middle = self._sum([(w[1:-1], s) for w, s in terms if w[:1] == first and w[-1:] == last], (side, side))
        if width is ONE:  # A 1×1 word stands for itself and for its transpose, each with half the coefficient.
            half = self._normaliser.ring.number(2) ** -1
            terms = [(each, s * half) for w, s in terms for each in (w, self._words.transposed_word(w))]
            middle = (middle + self._words.transpose(middle)).scaled(half)
        cross = self._sum([(w[1:], s) for w, s in terms if w[:1] == first and w[-1:] != last], (side, width))
        if kernel := self.nonnegative(middle, depth + 1):
            shifts = [cross]
            if cross:
                with suppress(RejectedError, OutOfReachError, UndefinedError):
                    shifts.insert(0, self._words.product([self._matrices.inverses.inverse(middle), cross]))
            for shift in shifts:
                yield _quadratic_form((self._words.word(last) + shift).term(), kernel)

    def _complement(self, square: Word, scale: Ratio, depth: int) -> Iterator[Term]:
        """Yield u'(I - P)u for the word -u'Pu, and Var(z) for the word E[z z']."""
        if len(square) > 2 and (multiple := self._number(-scale, depth)):
            middle = self._words.word(square[1:-1])
            if rest := self.nonnegative(self._matrices.explicit.identity(middle.shape[0]) - middle, depth + 1):
                yield times(multiple, _quadratic_form(square[-1], rest))
        match square:
            case (Term(Op.E, (Term(Op.MUL, (vector, _)), *given)),) if multiple := self._number(scale, depth):
                yield times(multiple, node(Op.VAR, vector, *given))

    def _projected(self, square: Word, scale: Ratio, depth: int) -> Iterator[Term]:
        """Yield u'Ku with the part of u along the columns of A removed, where the claim inverts A'KA or A'K⁻¹A."""
        multiple = self._number(scale, depth)
        if not multiple or len(square) < 2:
            return
        for k in range(len(square) // 2, 0, -1):
            u, inner = mul(*square[-k:]), square[k:-k]
            kernel = self.nonnegative(self._words.word(inner), depth + 1) if inner else ONE
            if kernel is None:
                continue
            for inverse in [
                letter for letter in self._words.shapes if letter.op == Op.POW and letter.args[0].op == Op.MUL
            ]:
                gram = inverse.args[0].args
                a, between = mul(*gram[(len(gram) + 1) // 2 :]), gram[len(gram) // 2 : (len(gram) + 1) // 2]
                projection = (a, inverse, node(Op.TRANSPOSE, a))
                for along in (mul(*projection, *between, u), mul(*between, *projection, u)):
                    with suppress(OutOfReachError):
                        yield times(multiple, _quadratic_form(self._matrices.value(u - along).term(), kernel))
            yield times(multiple, _quadratic_form(u, kernel))


def _quadratic_form(outer: Term, inner: Term = ONE) -> Term:
    """Return W'KW, for the outer factor W and the inner factor K."""
    return Term(Op.MUL, (node(Op.TRANSPOSE, outer), *([] if inner is ONE else [inner]), outer))
