"""Matrices as sums of words: products of letters, which do not commute, with scalar coefficients."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from derivations.kernel import work_limits
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError, UndefinedError, check_limit
from derivations.terms.operators import Op, Operator
from derivations.terms.setting import Assumption
from derivations.terms.term import NUMBER, ONE, Shape, Term, add, mul, node, substitute, total, untransposed

# A product of letters. A letter is a matrix that is not broken up further: X, X', or (X'X)⁻¹.
Word = tuple[Term, ...]


@dataclass(frozen=True)
class Matrix:
    """A matrix expression in normal form: a sum of products of matrices, each with a scalar coefficient.

    `parts` maps each product, called a word, to its coefficient. The empty word is I. A number is a 1×1 matrix with no
    other word. The number 0 is a zero of any shape. A Matrix is false just if it is zero.
    """

    shape: Shape
    parts: Mapping[Word, Ratio]

    def __bool__(self) -> bool:
        return bool(self.parts)

    def scaled(self, scale: Ratio) -> Matrix:
        """Return this matrix times a number."""
        return Matrix(self.shape, {word: part * scale for word, part in self.parts.items()} if scale else {})

    def __neg__(self) -> Matrix:
        return Matrix(self.shape, {word: -part for word, part in self.parts.items()})

    def __add__(self, other: Matrix) -> Matrix:
        if self.shape != other.shape:
            for zero, rest in ((self, other), (other, self)):
                if zero.shape == NUMBER and not zero:
                    return rest
            raise OutOfReachError("matrices of different shapes are added")
        parts = dict(self.parts)
        for word, part in other.parts.items():
            parts[word] = parts[word] + part if word in parts else part
        return Matrix(self.shape, {word: part for word, part in parts.items() if part})

    def __sub__(self, other: Matrix) -> Matrix:
        return self + -other

    def leading(self) -> Word:
        """Return the product with the most factors in this sum; of several, the last in alphabetical order.

        The matrix must not be zero.
        """
        return max(self.parts, key=_order)

    def term(self) -> Term:
        """Return this normal form written as an ordinary term: a sum of coefficients times products of matrices."""
        unit = () if self.shape == NUMBER else (node(Op.IDENTITY, self.shape[0]),)
        factors = [(self.parts[word], word or unit) for word in sorted(self.parts, key=_order)]
        return add(*[mul(*word) if part.constant == 1 else mul(part.term(), *word) for part, word in factors])


ZERO_MATRIX = Matrix(NUMBER, {})


def number(value: Ratio) -> Matrix:
    """Return a number as a 1×1 matrix."""
    return Matrix(NUMBER, {(): value} if value else {})


def _order(word: Word) -> tuple[int, list[str]]:
    return len(word), [letter.key for letter in word]


def word_of_trace(atom: Term) -> Word:
    """Return the factors of the product inside a trace: (A, B) for tr(AB)."""
    return atom.args[0].args if atom.args[0].op == Op.MUL else atom.args


def rotations(word: Word) -> Iterator[Word]:
    """Yield the cyclic rotations of a product of matrices: ABC, BCA and CAB."""
    return (word[k:] + word[:k] for k in range(len(word)))


class WordAlgebra:
    """Multiplies and transposes matrices in normal form, and simplifies by the identities learnt, such as AA⁻¹ = I.

    A word is a product of indivisible matrices, called letters, held as a tuple.
    """

    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._normaliser, self._ring = normaliser, normaliser.ring
        # The shape of each letter met so far.
        self.shapes: dict[Term, Shape] = {}
        # The symmetric letters, each with the assumption that says so, if it needs one.
        self.symmetric: dict[Term, Assumption | None] = {}
        # The product of two neighbouring letters, by the operator of the second. A rule returns None to decline.
        self.pair_rules: dict[Operator, Callable[[Term, Term], Matrix | None]] = {}
        self._rules: dict[Word, tuple[Matrix, frozenset[Assumption]]] = {}
        self._used: set[Assumption] = set()

    def shape(self, word: Word) -> Shape:
        """Return the numbers of rows and columns of a product of matrices, given as a tuple of at least one factor."""
        return self._shape_of(word[0])[0], self._shape_of(word[-1])[1]

    def _shape_of(self, letter: Term) -> Shape:
        return self.shapes[letter.args[0]][::-1] if letter.op == Op.TRANSPOSE else self.shapes[letter]

    def transposed_word(self, word: Word) -> Word:
        """Return the factors of the transpose of a product of matrices: (B', A') for (A, B)."""
        return tuple(self._transposed_letter(letter) for letter in reversed(word))

    def _transposed_letter(self, letter: Term) -> Term:
        if letter in self.symmetric:
            if fact := self.symmetric[letter]:
                self._normaliser.cite(fact)
            return letter
        return letter.args[0] if letter.op == Op.TRANSPOSE else node(Op.TRANSPOSE, letter)

    def transpose(self, matrix: Matrix) -> Matrix:
        """Return the transpose of a matrix, in normal form."""
        shape = matrix.shape[1], matrix.shape[0]
        return self._collected(shape, [(self.transposed_word(word), part) for word, part in matrix.parts.items()])

    def product(self, factors: Iterable[Matrix]) -> Matrix:
        """Return the product of matrices, in normal form. Raises OutOfReachError if their shapes do not fit."""
        result, *rest = factors = list(factors)
        if any(factor.shape == NUMBER and not factor for factor in factors):
            return ZERO_MATRIX
        for factor in rest:
            if NUMBER not in (result.shape, factor.shape) and result.shape[1] is not factor.shape[0]:
                raise OutOfReachError("matrices whose shapes do not fit are multiplied")
            sides = [side for each in (result, factor) if each.shape != NUMBER for side in each.shape] or [ONE]
            pairs = [(a + b, p * q) for a, p in result.parts.items() for b, q in factor.parts.items()]
            result = self._collected((sides[0], sides[-1]), pairs)
        return result

    def product_with_words(self, before: Word, middle: Matrix, after: Word) -> Matrix:
        """Return before × middle × after in normal form.

        `before` and `after` are tuples of matrix factors, maybe empty.
        """
        left, right = ([self.word(word)] if word else [] for word in (before, after))
        return self.product([*left, middle, *right])

    def normal(self, matrix: Matrix) -> Matrix:
        """Return the matrix simplified by every identity learnt so far, such as AA⁻¹ = I, with like terms collected."""
        return self._collected(matrix.shape, matrix.parts.items())

    def word(self, word: Word) -> Matrix:
        """Return the product of this tuple of matrix factors, as a Matrix in normal form."""
        return self._collected(self.shape(word), [(word, self._ring.one)])

    def _collected(self, shape: Shape, terms: Iterable[tuple[Word, Ratio]]) -> Matrix:
        """The sum of these multiples of words, each rewritten until no rule applies."""
        parts: dict[Word, Ratio] = {}
        waiting = list(terms)
        while waiting:
            self._normaliser.step()
            word, scale = waiting.pop()
            check_limit(len(word), work_limits.MAX_DEGREE, "matrices in a product")
            if found := self._reducible(word):
                start, end, middle = found
                waiting += [(word[:start] + new + word[end:], scale * part) for new, part in middle.parts.items()]
            else:
                parts[word] = parts[word] + scale if word in parts else scale
        reduced = {word: self._normaliser.reduced(part) for word, part in parts.items()}
        return Matrix(shape, {word: part for word, part in reduced.items() if part})

    def _reducible(self, word: Word) -> tuple[int, int, Matrix] | None:
        """The start and end of a stretch of the word, and something simpler that equals it; or None."""
        for k, letter in enumerate(word[1:]):
            join = self.pair_rules.get(letter.op)
            if join and (joined := join(word[k], letter)) is not None:
                return k, k + 2, joined
        letters = set(word)
        for left, (right, facts) in self._rules.items() if word else ():
            if not letters.issuperset(left):
                continue
            for k in range(len(word) - len(left) + 1):
                if word[k : k + len(left)] == left:
                    self._used |= facts
                    self._normaliser.cited |= dict.fromkeys(facts)
                    return k, k + len(left), right
        start = None
        for k, letter in enumerate(word):
            height, width = self._shape_of(letter)
            start = k if height is ONE else start
            if start is not None and width is ONE:
                return start, k + 1, number(self._trace_atom([word[start : k + 1]]))
        return None

    def _trace_atom(self, spellings: list[Word]) -> Ratio:
        """The atom for a 1×1 word, or for a trace, given its rotations. Transposing changes neither."""
        word = min([*spellings, *map(self.transposed_word, spellings)], key=_order)
        for k, letter in enumerate(word):
            inner = untransposed(letter)
            if inner.op == Op.SUM:
                variable = self._normaliser.indices.new_index(inner.args[3], mul(*word).free)
                body = substitute(inner.args[0], {inner.args[1]: variable})
                summand = Term(
                    Op.MUL, (*word[:k], body if inner is letter else node(Op.TRANSPOSE, body), *word[k + 1 :])
                )
                return self._normaliser.value(total(node(Op.TRACE, summand), variable, inner.args[3]))
        return self._normaliser.atom(node(Op.TRACE, mul(*word)))

    def trace(self, matrix: Matrix) -> Ratio:
        """Return the trace of a matrix. Raises OutOfReachError if it is not square."""
        if matrix.shape[0] is not matrix.shape[1]:
            raise OutOfReachError("the trace of a matrix that is not square is taken")
        return self._ring.sum(part * self._trace(word, matrix.shape[0]) for word, part in matrix.parts.items())

    def _trace(self, word: Word, size: Term) -> Ratio:
        if not word:
            return self._normaliser.value(size)
        if len(word) == 1 and word[0].op == Op.DIAG:
            return self._normaliser.value(total(*word[0].args))
        for turned in rotations(word):
            if self._reducible(turned):
                return self.trace(self.word(turned))
        return self._trace_atom(list(rotations(word)))

    def learn_zero(self, matrix: Matrix, *facts: Assumption) -> None:
        """Record that the matrix expression is zero, because of these assumptions, and simplify by that from now on.

        Its longest product is rewritten as the rest, negated: from HH - H, HH becomes H. Its transpose and some
        consequences become rules too. Nothing is learnt from a 1×1 matrix, or if that product's coefficient may be
        zero. Raises UndefinedError if it follows that I = 0.
        """
        waiting = [
            (matrix, frozenset(facts)),
            (Matrix(matrix.shape[::-1], self._transposed_parts(matrix)), frozenset(facts)),
        ]
        given, cited = len(waiting), self._normaliser.cited
        self._normaliser.cited = {}
        for tried, (zero, because) in enumerate(waiting):
            if tried >= given and (len(self._rules) >= work_limits.MAX_RULES or tried >= 4 * work_limits.MAX_RULES):
                break
            self._used = set(because)
            zero = self.normal(zero)
            if not zero or zero.shape == NUMBER or not self._normaliser.signs.is_nonzero(zero.parts[zero.leading()]):
                continue
            left = zero.leading()
            if not left:
                raise UndefinedError("it inverts a singular matrix, or its constraints cannot hold")
            if tried < given or len(left) <= work_limits.MAX_DERIVED_RULE:
                rest = Matrix(zero.shape, {word: part for word, part in zero.parts.items() if word != left})
                self._rules[left] = (
                    rest.scaled(-(zero.parts[left] ** -1)),
                    frozenset(self._used | set(self._normaliser.cited)),
                )
                waiting += [
                    pair
                    for other in self._rules
                    for pair in (*self._overlaps(left, other), *self._overlaps(other, left))
                ]
            self._normaliser.cited = {}
        self._normaliser.cited = cited

    def _transposed_parts(self, matrix: Matrix) -> dict[Word, Ratio]:
        """The parts of the matrix's transpose, with no rule applied."""
        return {self.transposed_word(word): part for word, part in matrix.parts.items()}

    def _overlaps(self, a: Word, b: Word) -> Iterator[tuple[Matrix, frozenset[Assumption]]]:
        """Matrices that are zero because the end of one rule starts another, and the two ways to rewrite agree."""
        (first, these), (second, those) = self._rules[a], self._rules[b]
        for k in range(len(a)):
            if a != b or k:
                shared = min(len(a) - k, len(b))
                if a[k : k + shared] == b[:shared]:
                    shape = self.shape(a + b[shared:])
                    one = {word + b[shared:]: part for word, part in first.parts.items()}
                    other = {a[:k] + word + a[k + shared :]: part for word, part in second.parts.items()}
                    yield Matrix(shape, one) - Matrix(shape, other), these | those
