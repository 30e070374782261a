"""A product of a word and some 1×1 words, cut into pieces so that certain vectors stand at their ends.

Means and sums are both linear, so both act on such a product by replacing one vector, or by joining two.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derivations.kernel.matrices.words import Matrix, Word, WordAlgebra, number, word_of_trace
from derivations.kernel.scalar.monomials import Monomial
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term


@dataclass(frozen=True)
class VectorPlace:
    """Where one `vector` stands in a `CutProduct`, which is a matrix product split into a list of shorter ones.

    `piece` is the position in that list. If `at_end` is True, the vector is that piece's last factor, as z is in Az.
    Otherwise its transpose is the first factor, as in z'A.
    """

    piece: int
    at_end: bool
    vector: Term


@dataclass(frozen=True)
class CutProduct:
    """A product of matrices, split into shorter products so that each vector of interest begins or ends one.

    An expectation or a sum can then act on those vectors alone, as on the two z in z'Az. `places` says where they are.
    """

    words: WordAlgebra
    pieces: list[Word]
    places: list[VectorPlace]

    @staticmethod
    def cut(words: WordAlgebra, monomial: Monomial, word: Word, marked: Callable[[Term], bool]) -> CutProduct | None:
        """Split monomial × word into pieces so that each factor that is `marked` begins or ends a piece.

        `word` is a product of matrices, and `monomial` one of scalars such as z'Az. Return None if the monomial has
        another kind of factor, or if a marked factor is not a vector that can be so placed.
        """
        if any(base.op != Op.TRACE or power < 0 for base, power in monomial):
            return None
        cut = next((k + 1 for k in range(len(word)) if words.shape(word[k : k + 1])[1] is ONE), 0)
        pieces = [word[:cut], *[word_of_trace(base) for base, power in monomial for _ in range(power)], word[cut:]]
        pieces, places = [piece for piece in pieces if piece], []
        for k, piece in enumerate(pieces):
            height, width = words.shape(piece)
            for at in [at for at, letter in enumerate(piece) if marked(letter)]:
                if at == len(piece) - 1 and width is ONE:
                    places.append(VectorPlace(k, True, piece[at]))
                elif at == 0 and height is ONE:
                    places.append(VectorPlace(k, False, words.transposed_word(piece[:1])[0]))
                else:
                    return None
        return CutProduct(words, pieces, places)

    def replaced(self, place: VectorPlace, column: Matrix) -> Matrix:
        """Return the whole product, with `column` substituted for the vector at this place."""
        piece = self.pieces[place.piece]
        new = (piece[:-1], column, ()) if place.at_end else ((), self.words.transpose(column), piece[1:])
        return self._product({place.piece: self.words.product_with_words(*new)})

    def joined(self, a: VectorPlace, b: VectorPlace, outer: Matrix) -> Matrix:
        """Return the whole product with the matrix `outer` substituted for z w', where z is at the place a and w at b.

        This is how E[z w'] is put in. A z and w'B give A outer B; and z'A w gives tr(A outer'). b must come after a.
        """
        words, first, last = self.words, self.pieces[a.piece], self.pieces[b.piece]
        if a.piece == b.piece:
            return self._product(
                {a.piece: number(words.trace(words.product_with_words(first[1:-1], words.transpose(outer), ())))}
            )
        before = (first if a.at_end else words.transposed_word(first))[:-1]
        after = (words.transposed_word(last) if b.at_end else last)[1:]
        return self._product({a.piece: words.product_with_words(before, outer, after), b.piece: None})

    def _product(self, changed: dict[int, Matrix | None]) -> Matrix:
        factors = [changed[k] if k in changed else self.words.word(piece) for k, piece in enumerate(self.pieces)]
        return self.words.product(factor for factor in factors if factor is not None)
