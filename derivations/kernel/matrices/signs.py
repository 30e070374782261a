"""The signs of matrices, traces and determinants. A matrix that is not negative is positive semidefinite."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from derivations.kernel.matrices.values import MatrixValues
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.sign_sets import ANY, NEGATIVE, NONNEGATIVE, NULL, POSITIVE, STATED_SIGN, SignSet
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, node, untransposed

# The operations whose rules of sign hold for matrices as for numbers.
_LINEAR = frozenset({Op.GIVEN, Op.NAMED, Op.NEG, Op.ADD, Op.MUL, Op.DIV, Op.SUM, Op.MEAN, Op.E, Op.VAR})


def gram(form: Term, weight: Term, vectors: Sequence[Term]) -> Term:
    """Return a term for the determinant of the matrix of weighted inner products of `vectors`: their Gram determinant.

    `form` is an existing sum or expectation, used as a template: its body is replaced, and its index, limits or
    conditions are kept. So the entry for a and b is Σ w a b or E[w a b], where w is `weight`. The vectors are scalar
    terms, such as x_i and y_i.
    """
    entries = [form.with_args([Term(Op.MUL, (weight, a, b)), *form.args[1:]]) for a in vectors for b in vectors]
    return node(Op.DET, node(Op.MATRIX, *entries, data=len(vectors)))


class MatrixSigns:
    """Finds the possible signs of matrices, traces and determinants from how they are written.

    The sign of a matrix is its definiteness: X'X is NONNEGATIVE, which means positive semidefinite.
    """

    def __init__(self, normaliser: ScalarNormaliser, matrices: MatrixValues) -> None:
        self._normaliser, self._signs, self._matrices = normaliser, normaliser.signs, matrices

    def of_product(self, factors: Sequence[Term]) -> SignSet | None:
        """Return the possible signs of a product of matrices: W'W is positive semidefinite, and W'KW is if K is.

        Any other product of matrices gives ANY. None means that the rule for a product of numbers applies.
        """
        if len(factors) in (2, 3) and factors[0] is node(Op.TRANSPOSE, factors[-1]):
            return NONNEGATIVE * (self._signs.of(factors[1]) if len(factors) == 3 else POSITIVE)
        return ANY if sum(not self._matrices.is_number(factor) for factor in factors) > 1 else None

    def of_matrix(self, term: Term) -> SignSet | None:
        """Return the definiteness of a matrix term A, as the possible signs of v'Av; None if the term is a scalar.

        POSITIVE means positive definite, NONNEGATIVE positive semidefinite, and ANY that nothing is shown.
        """
        if self._matrices.is_number(term):
            return None
        sign = self._signs.by_form(term) if term.op in _LINEAR else ANY
        if sign.direction is not None:
            return sign
        parts = self._matrices.value(term).parts
        return reduce(
            SignSet.__add__, [NULL, *[self._signs.of_ratio(part) * self._of_word(word) for word, part in parts.items()]]
        )

    def _of_word(self, word: tuple[Term, ...]) -> SignSet:
        """The signs of a word: W'AW is not negative if A is not."""
        half = len(word) // 2
        if self._matrices.words.transposed_word(word[:half]) != word[len(word) - half :]:
            return ANY
        sign = self._of_letter(word[half]) if len(word) % 2 else POSITIVE
        return sign * NONNEGATIVE if half else sign

    def _of_letter(self, letter: Term) -> SignSet:
        match letter:
            case Term(Op.POW, (inverted, _)):
                return {1: POSITIVE, -1: NEGATIVE, None: ANY}[self._signs.of(inverted).direction]
            case Term(Op.DIAG, (body, variable, size)):
                return self._signs.of_sum(body, variable, size)
            case Term(Op.SQRT):
                return NONNEGATIVE
            case Term(Op.E | Op.SUM):
                return self._signs.by_form(letter)
        for fact in self._normaliser.setting.assumptions:
            if (
                fact.kind == "constraint"
                and fact.value
                and fact.value.args == (letter, ZERO)
                and fact.value.op != Op.NE
            ):
                self._normaliser.cite(fact)
                return STATED_SIGN[fact.value.op]
        return ANY

    def of_trace(self, term: Term) -> SignSet:
        """Return the possible signs of a trace, trying each cyclic rotation of its product: tr(AA') is not negative."""
        body = term.args[0]
        word, words = body.args if body.op == Op.MUL else (body,), self._matrices.words
        if not all(untransposed(letter) in words.shapes for letter in word):
            return self._signs.of(body)
        return reduce(SignSet.__and__, [self._of_word(word[k:] + word[:k]) for k in range(len(word))])

    def of_determinant(self, term: Term) -> SignSet:
        """Return NONNEGATIVE for a determinant built by `gram` with a weight that is not negative, and otherwise ANY.

        This is the Cauchy–Schwarz inequality, for any number of vectors.
        """
        matrix = term.args[0]
        if matrix.op != Op.MATRIX:
            return ANY
        row = matrix.args[: matrix.data]
        if any(
            entry.op not in (Op.SUM, Op.E) or entry.args[0].op != Op.MUL or len(entry.args[0].args) != 3
            for entry in row
        ):
            return ANY
        form, weight = row[0], row[0].args[0].args[0]
        if term is not gram(form, weight, [entry.args[0].args[2] for entry in row]):
            return ANY
        return (
            NONNEGATIVE if self._signs.by_form(form.with_args([weight, *form.args[1:]])).implies(NONNEGATIVE) else ANY
        )
