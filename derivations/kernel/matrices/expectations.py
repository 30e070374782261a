"""Expectations of matrices: of linear and quadratic forms in random vectors, and of any order if they are normal."""

from __future__ import annotations

from derivations.kernel.matrices.explicit import ExplicitMatrices
from derivations.kernel.matrices.pieces import CutProduct
from derivations.kernel.matrices.values import MatrixValues
from derivations.kernel.matrices.words import Matrix, Word, number
from derivations.kernel.moments.conditioning import GivenTerms
from derivations.kernel.moments.expectations import Moments
from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import Op
from derivations.terms.setting import Definition, Kind
from derivations.terms.term import NUMBER, ONE, Term, mul, node, untransposed


class MatrixMoments:
    """Takes the expectations of matrices, and of numbers such as z'Az that are made of them."""

    def __init__(
        self, normaliser: ScalarNormaliser, moments: Moments, matrices: MatrixValues, explicit: ExplicitMatrices
    ) -> None:
        self._normaliser, self._matrices, self._explicit = normaliser, matrices, explicit
        self._words, self._moments, self._conditioning = matrices.words, moments, moments.conditioning
        self._is_constant_given = self._conditioning.is_constant_given

    def value(self, term: Term) -> Matrix:
        """Return the normal form of an E, Var or Cov term that has matrices in it.

        Raises OutOfReachError for the Var or Cov of a matrix that is not a column, or for the moment of a matrix given
        an event such as X = x.
        """
        count = 2 if term.op == Op.COV else 1
        a, b = self._matrices.value(term.args[0]), self._matrices.value(term.args[count - 1])
        if a.shape == b.shape == NUMBER:
            return number(self._normaliser.value_by_table(term))
        given, events = self._conditioning.read(term.args[count:])
        if events:
            raise OutOfReachError("the moment of a matrix is conditional on an event")
        if term.op == Op.E:
            return self.expect(a, given)
        if a.shape[1] is not ONE or b.shape[1] is not ONE:
            raise OutOfReachError("a variance is taken of a matrix that is not a column")
        return self.expect(self._outer(a, b), given) - self._outer(self.expect(a, given), self.expect(b, given))

    def _outer(self, a: Matrix, b: Matrix) -> Matrix:
        return self._words.product([a, self._words.transpose(b)])

    def expect(self, matrix: Matrix, given: GivenTerms) -> Matrix:
        """Return E[matrix | given] in normal form. Non-random factors at either end come out: E[A z B] is A E[z] B."""
        result = Matrix(matrix.shape, {})
        for word, part in matrix.parts.items():
            random = [k for k, letter in enumerate(word) if not self._is_constant_given(letter, given)]
            if not random:
                result += Matrix(matrix.shape, {word: part.ring.one}).scaled(self._moments.expect(part, given))
                continue
            core = word[random[0] : random[-1] + 1]
            for monomial, scale in part.collect(lambda atom: not self._is_constant_given(atom, given)):
                mean = self._of_word(monomial, core, given)
                result += self._words.product_with_words(word[: random[0]], mean, word[random[-1] + 1 :]).scaled(scale)
        return result

    def _of_word(self, monomial: Monomial, word: Word, given: GivenTerms) -> Matrix:
        """The expectation of a random monomial times a word that starts and ends with random letters."""
        self._normaliser.step()
        whole = self._words.word(word).scaled(self._normaliser.value(product(monomial)))
        factors = (*monomial, *[(untransposed(letter), 1) for letter in word])
        if given and self._moments.is_independent_of(product(factors), given):
            return self.expect(whole, ())
        if finer := self._moments.finer_conditions(factors, given):
            return self.expect(self.expect(whole, finer[0]), given)
        if len(factors) == 1 and (inner := factors[0][0]).op == Op.E and self._moments.is_finer(inner.args[1:], given):
            # Iterated expectations. The inner mean was not settled, so the outer is not taken by that way again.
            body = self._matrices.value(inner.args[0])
            mean = self._explicit.function_letter(body, lambda spelling: node(Op.E, spelling, *given))
            return mean if inner is word[0] else self._words.transpose(mean)
        for rule in (self._by_entries, self._of_vectors, self._by_pairs):
            if (settled := rule(monomial, word, given)) is not None:
                return settled
        return self._explicit.function_letter(whole, lambda spelling: node(Op.E, spelling, *given))

    def of_scalar_product(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """Return E[monomial | given] for a product of traces and 1×1 matrix products, such as (z'Az)².

        It works from the means and second moments of the random vectors in it. If those occur more than twice, they
        must be jointly normal. Returns None if they are not known to be, or if the monomial is not such a product.
        """
        mean = self._by_pairs(monomial, (), given)
        return None if mean is None else self._matrices.scalar(mean)

    def _by_entries(self, monomial: Monomial, word: Word, given: GivenTerms) -> Matrix | None:
        """Columns of random numbers have the moments of those numbers."""
        if (
            any(untransposed(letter).op not in (Op.COLUMN, Op.DIAG) for letter in word)
            or Op.TRACE in product(monomial).ops
        ):
            return None
        indices, explicit, matrix = self._normaliser.indices, self._explicit, self._words.word(word)
        taken = set(mul(product(monomial), *word, *given).free)
        row = indices.new_index(matrix.shape[0], taken)
        column = indices.new_index(matrix.shape[1], {*taken, row})
        if matrix.shape[0] is ONE:
            return self._words.transpose(self._of_word(monomial, self._words.transposed_word(word), given))
        entry = self._explicit.entry(matrix, row, ONE if matrix.shape[1] is ONE else column)
        mean = self._moments.expect(self._normaliser.reduced(entry * self._normaliser.value(product(monomial))), given)
        return (
            explicit.column_or_diagonal(Op.COLUMN, mean, row)
            if matrix.shape[1] is ONE
            else explicit.from_entries(mean, row, column)
        )

    def _of_vectors(self, monomial: Monomial, word: Word, given: GivenTerms) -> Matrix | None:
        """E[z] and E[z w'], from what is assumed."""
        vectors = [untransposed(letter) for letter in word]
        if monomial or any(vector.op != Op.SYM for vector in vectors):
            return None
        if len(word) == 1:
            mean = self._stated("mean", vectors[0], given)
            return mean if mean is None or word[0] is vectors[0] else self._words.transpose(mean)
        if len(word) > 2 or self._words.shape(word[:1])[1] is not ONE:
            return None
        spread: Matrix | None = None
        if word == (vectors[0], node(Op.TRANSPOSE, vectors[0])):
            spread = self._stated("variance", vectors[0], given)
        elif vectors[0].data != vectors[1].data and self._moments.cite_assumption("unrelated", vectors, given):
            spread = Matrix(self._words.shape(word), {})
        if spread is None:
            return None
        means = [self.expect(self._words.word((letter,)), given) for letter in word]
        return spread + self._words.product(means)

    def _stated(self, kind: Kind, vector: Term, given: GivenTerms) -> Matrix | None:
        """The assumed mean or variance of a vector, or None if none is assumed."""
        fact = self._moments.cite_assumption(kind, [vector], given)
        if fact is None or fact.value is None:
            return None
        height, width = self._words.shapes[vector]
        stated = self._matrices.value(Definition(fact.subjects[0], fact.value).at(vector.args))
        if not self._is_constant_given(stated.term(), given):
            raise OutOfReachError("a mean or a variance is said to equal something random")
        return Matrix((height, width if kind == "mean" else height), {}) + stated

    def _by_pairs(self, monomial: Monomial, word: Word, given: GivenTerms) -> Matrix | None:
        """One random vector is replaced by its mean, and two by E[z w']. More, if normal, by Stein's identity."""
        cut = CutProduct.cut(self._words, monomial, word, lambda letter: not self._is_constant_given(letter, given))
        if cut is None or (not monomial and len(word) == len(cut.places)):  # The latter is E[z] or E[z w'] itself.
            return None
        first, *others = cut.places
        vectors = [place.vector for place in cut.places]
        if len(others) == 1:
            return cut.joined(first, others[0], self._second(first.vector, others[0].vector, given))
        linear = all(v.op == Op.SYM or (v.op == Op.COLUMN and v.args[0].op == Op.SYM) for v in vectors)
        if others and not (
            linear
            and self._moments.cite_assumption("normal", self._conditioning.random_symbols(mul(*vectors), given), given)
        ):
            return None
        means = {vector: self.expect(self._words.word((vector,)), given) for vector in vectors}
        result = cut.replaced(first, means[first.vector])
        for other in others:
            outer = self._outer(means[first.vector], means[other.vector])
            result += cut.joined(first, other, self._second(first.vector, other.vector, given) - outer)
        return self.expect(result, given)

    def _second(self, a: Term, b: Term, given: GivenTerms) -> Matrix:
        """E[a b'], for two columns."""
        return self.expect(self._outer(self._words.word((a,)), self._words.word((b,))), given)
