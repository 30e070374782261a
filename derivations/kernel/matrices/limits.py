"""Limits in probability of matrices, by Slutsky's theorem from limits that are named, such as that of X'X/n."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derivations.kernel.matrices.explicit import ExplicitMatrices
from derivations.kernel.matrices.values import MatrixValues
from derivations.kernel.matrices.words import Matrix, Word, number, rotations, word_of_trace
from derivations.kernel.moments.limits import FunctionOfMeans, LeadingTerm, ScalarLimits
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.terms.operators import Op
from derivations.terms.sampling import names_outside_limits
from derivations.terms.term import NUMBER, Term, add, mul, node, untransposed


class MatrixLimits:
    """Takes the probability limits of matrices whose shapes do not grow with n, by Slutsky's theorem.

    A product is split into factors of fixed shape, as (X'X)⁻¹X'ε is into (X'X)⁻¹ and X'ε. Each must be a constant, the
    inverse of a matrix that has a limit, or a matrix M for which the claim or its setting mentions plim M or plim M/n.
    Any other limit is left unevaluated.
    """

    def __init__(
        self, normaliser: ScalarNormaliser, limits: ScalarLimits, matrices: MatrixValues, explicit: ExplicitMatrices
    ) -> None:
        self._normaliser, self._limits, self._matrices, self._explicit = normaliser, limits, matrices, explicit
        self._words, self._size = matrices.words, normaliser.setting.size
        # The limits of numbers, such as ε'ε/n, that are left as atoms.
        self._atoms: set[Term] = set()
        limits.of_trace = self._of_trace

    def value(self, term: Term) -> Matrix:
        """Return the normal form of a probability limit that has matrices in it, such as plim (X'X)⁻¹X'ε.

        By Slutsky's theorem it is written in the limits that the claim or its setting mentions, such as plim X'X/n. If
        that cannot be done, the limit is returned unevaluated.
        """
        if term in self._words.shapes:
            return self._words.word((term,))
        if term in self._atoms:
            return number(self._normaliser.atom(term))
        body = self._matrices.value(term.args[0])
        if body.shape == NUMBER:
            return number(self._normaliser.value_by_table(term))
        with suppress(OutOfReachError, UndefinedError):
            function = self._limits.new_function_of_means()
            order, limit = self._of_matrix(body, function)
            if order <= 0 and function.has_no_means and self._size.data not in names_outside_limits(limit):
                found = self._matrices.value(limit)
                return Matrix(body.shape, found.parts if order == 0 else {})
        return self._as_a_letter(body)

    def _as_a_letter(self, matrix: Matrix) -> Matrix:
        """Return the plim of the matrix unevaluated: as a letter or, for a number, as an atom."""
        if matrix.shape == NUMBER:
            self._atoms.add(limit := node(Op.PLIM, matrix.term()))
            return number(self._normaliser.atom(limit))
        return self._explicit.function_letter(matrix, lambda spelling: node(Op.PLIM, spelling))

    def _of_matrix(self, matrix: Matrix, function: FunctionOfMeans) -> LeadingTerm:
        """The terms of the highest order in n."""
        if not matrix or self._size.data in matrix.shape[0].names | matrix.shape[1].names:
            raise OutOfReachError("the matrix is zero, or its shape grows with the sample")
        terms = []
        for word, part in matrix.parts.items():
            scale = function.of_ratio(part)
            rest = (
                self._of_word(word, function) if word else LeadingTerm(Fraction(0), node(Op.IDENTITY, matrix.shape[0]))
            )
            terms.append(LeadingTerm(scale.order + rest.order, scale.coefficient * rest.coefficient))
        highest = max(order for order, _ in terms)
        return LeadingTerm(highest, add(*[coefficient for order, coefficient in terms if order == highest]))

    def _of_trace(self, atom: Term, function: FunctionOfMeans) -> LeadingTerm:
        """Return the leading term of a number such as ε'X(X'X)⁻¹X'ε, which the normal form holds as a trace."""
        for word in rotations(word_of_trace(atom)):
            if not self._has_n_rows(word[0]):
                order, limit = self._of_word(word, function)
                return LeadingTerm(order, node(Op.TRACE, limit))
        raise OutOfReachError("it is the trace of a matrix that grows with the sample")

    def _has_n_rows(self, letter: Term) -> bool:
        return self._size.data in self._words.shape((letter,))[0].names

    def _of_word(self, word: Word, function: FunctionOfMeans) -> LeadingTerm:
        """Return the leading term of a product of letters: the product of those of its pieces."""
        starts = [at for at, letter in enumerate(word) if not self._has_n_rows(letter)]
        pieces = [self._of_piece(word[a:b], function) for a, b in zip(starts, [*starts[1:], len(word)], strict=True)]
        return LeadingTerm(
            sum((each.order for each in pieces), Fraction(0)), mul(*[each.coefficient for each in pieces])
        )

    def _of_piece(self, piece: Word, function: FunctionOfMeans) -> LeadingTerm:
        """Return the leading term of a constant, an inverse, or a product whose limit is named."""
        letter = untransposed(piece[0])
        if len(piece) == 1 and (letter.op == Op.PLIM or (letter.op == Op.SYM and self._limits.is_constant(letter))):
            return LeadingTerm(Fraction(0), piece[0])
        if len(piece) == 1 and letter.op == Op.POW:
            order, limit = self._of_matrix(self._matrices.value(letter.args[0]), function)
            return LeadingTerm(-order, limit**-1 if letter is piece[0] else node(Op.TRANSPOSE, limit**-1))
        for power in (1, 0):
            scaled = self._words.word(piece).scaled(self._normaliser.value(self._size) ** -power)
            if any(each.shape == scaled.shape and not each - scaled for each in self._named()):
                return LeadingTerm(Fraction(power), self._as_a_letter(scaled).term())
        raise OutOfReachError("the limit of one of its factors is not named")

    def _named(self) -> Iterator[Matrix]:
        """Yield each matrix whose limit is named, and its transpose."""
        for limit in self._limits.named:
            matrix = self._matrices.value(limit.args[0])
            yield from (matrix, self._words.transpose(matrix))
