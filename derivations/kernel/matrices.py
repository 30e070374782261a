"""The normal form of a term that has matrices in it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from derivations.kernel import work_limits
from derivations.kernel.calculus import derivative, determinant
from derivations.kernel.explicit import Explicit
from derivations.kernel.matrix_moments import MatrixMoments
from derivations.kernel.scalar.ratio import Ratio, product
from derivations.kernel.scalar.signs import instance
from derivations.kernel.words import ZERO_MATRIX, Matrix, Word, Words, letters, number
from derivations.kernel.work_limits import OutOfReachError, UndefinedError, within
from derivations.terms.operators import MATRIX_OPS, Op
from derivations.terms.term import (
    NUMBER,
    ONE,
    ZERO,
    Shape,
    Term,
    mul,
    node,
    num,
    rows,
    substitute,
    sym,
    total,
    untransposed,
)

if TYPE_CHECKING:
    from derivations.kernel.normaliser import Normaliser


class Matrices:
    def __init__(self, normaliser: Normaliser) -> None:
        self._normaliser, self._setting = normaliser, normaliser.setting
        self._ring = normaliser.ring
        self.words: Words = Words(normaliser)
        self.explicit: Explicit = Explicit(normaliser, self.words)
        self.moments: MatrixMoments = MatrixMoments(normaliser, self)
        self.values: dict[Term, Matrix] = {}
        self._declared = dict(self._setting.shapes)
        self._names: dict[str, bool] = {}
        self._constrained = False
        self._scalar_setting = not self._setting.has_matrices

    def involved(self, term: Term) -> bool:
        """Whether the term's own operation may act on matrices."""
        if self._scalar_setting and MATRIX_OPS.isdisjoint(term.ops):
            return False
        return term.op in _RULES and self._has_matrices(term)

    def _has_matrices(self, term: Term) -> bool:
        if term.op == Op.GIVEN:
            return self._has_matrices(self._normaliser.setting.assumptions[term.data].value or ZERO)
        if Op.GIVEN in term.ops:
            return any(map(self._has_matrices, term.args)) or term.op in MATRIX_OPS
        return not MATRIX_OPS.isdisjoint(term.ops) or any(map(self._is_about_matrices, term.names))

    def _is_about_matrices(self, name: str) -> bool:
        if name not in self._names:
            meaning = self._setting.meaning(name)
            self._names[name] = name in self._declared or (meaning is not None and self._has_matrices(meaning.body))
        return self._names[name]

    def prepare(self, claim: Term) -> None:
        """Meet the explicit matrices first: how they cut a side decides how every other letter is written."""
        meanings = [self._setting.meaning(name) for name in sorted(self._setting.reach(claim))]
        terms = [claim, *[meaning.body for meaning in meanings if meaning]]
        blocks = [part for term in terms if Op.MATRIX in term.ops for part in term.walk() if part.op == Op.MATRIX]
        if blocks:
            scout = type(self._normaliser)(self._setting)
            for term in blocks:
                with suppress(OutOfReachError, UndefinedError):
                    scout.matrices.value(term)
            self.explicit.cuts |= scout.matrices.explicit.cuts

    def value(self, term: Term) -> Matrix:
        if not self.involved(term):
            return number(self._normaliser.value(term))
        if not self._constrained:
            self._constrained = True
            self._learn_constraints()
        if term not in self.values:
            self._normaliser.step()
            self.values[term] = _RULES[term.op](self, term)
        return self.values[term]

    def is_number(self, term: Term) -> bool:
        return not self.involved(term) or self.value(term).shape == NUMBER

    def scalar(self, matrix: Matrix) -> Ratio:
        if matrix.shape != NUMBER:
            raise OutOfReachError("a matrix stands where a number should")
        return matrix.parts.get((), self._ring.zero)

    def _learn_constraints(self) -> None:
        facts = [f for f in self._setting.assumptions if f.kind == "constraint" and f.value and not f.value.free]
        for fact in facts:
            # V' = V says that V is symmetric; so does V > 0.
            sides = set(fact.value.args if fact.value and fact.value.op != Op.NE else ())
            for side in sides:
                other = node(Op.TRANSPOSE, side) if fact.value and fact.value.op == Op.EQ else ZERO
                if side.op == Op.SYM and side.data in self._declared and sides == {side, other}:
                    self.words.symmetric[side] = fact
        for fact in facts:
            if fact.value and fact.value.op == Op.EQ and self._has_matrices(fact.value):
                with suppress(OutOfReachError):
                    self.words.vanishes(self.value(instance(fact.value, ())), fact)
        self.values.clear()

    def letter(self, term: Term, shape: Shape, *, symmetric: bool = False) -> Matrix:
        """A matrix that is not broken up further."""
        self.words.shapes[term] = shape
        if symmetric:
            self.words.symmetric.setdefault(term, None)
        left, right = ([self.explicit.identity(side)] if side in self.explicit.cuts else [] for side in shape)
        return self.words.product([*left, self.words.word((term,)), *right])

    def wrapped(self, inner: Matrix, wrap: Callable[[Term], Term]) -> Matrix:
        """The letter for a function that commutes with transposing: f(A') is spelled f(A)', or the reverse."""
        turned = self.words.transpose(inner)
        spelling, other = inner.term(), turned.term()
        if other.key < spelling.key:
            return self.words.transpose(self.letter(wrap(other), turned.shape))
        return self.letter(wrap(spelling), inner.shape, symmetric=spelling is other)

    def _symbol(self, term: Term) -> Matrix:
        if meaning := self._normaliser.meaning(term.data):
            return self.value(meaning.at(term.args))
        if term.data not in self._declared:
            raise OutOfReachError("an index depends on a matrix")
        height, width = map(self._normaliser.indices.position, self._declared[term.data])
        if (height, width) == NUMBER:
            return number(self._ring.atom(term))
        return self.letter(term.with_args(map(self._normaliser.indices.position, term.args)), (height, width))

    def _or_scalar(self, term: Term, rule: Callable[[Matrix], Matrix]) -> Matrix:
        first = self.value(term.args[0])
        return number(self._normaliser.scalar_rule(term)) if first.shape == NUMBER else rule(first)

    def _power(self, base: Matrix, exponent: Term) -> Matrix:
        power = self._normaliser.value(exponent).constant
        if power is None or power.denominator > 2 or base.shape[0] is not base.shape[1]:
            raise OutOfReachError("a matrix is raised to a power that is not a whole number or a half")
        within(abs(power.numerator), work_limits.MAX_DEGREE, "matrices in a product")
        base = self._root(base) if power.denominator == 2 else base
        factor = self.inverse(base) if power < 0 else base
        return self.words.product([self.explicit.identity(base.shape[0]), *[factor] * abs(power.numerator)])

    def _diagonal(self, matrix: Matrix, function: Callable[[Term], Term]) -> Matrix | None:
        """A function of a diagonal matrix acts on each entry."""
        if any(word and (len(word) > 1 or word[0].op != Op.DIAG) for word in matrix.parts):
            return None
        size = matrix.shape[0]
        variable = self._normaliser.indices.bound(size, matrix.term().free)
        entry = self.entry(matrix, variable, variable).term()
        return self.explicit.written(node(Op.DIAG, function(entry), variable, size))

    def _root(self, matrix: Matrix) -> Matrix:
        """The symmetric root of a symmetric matrix that is not negative."""
        if (diagonal := self._diagonal(matrix, lambda entry: node(Op.SQRT, entry))) is not None:
            return diagonal
        letter = node(Op.SQRT, matrix.term())
        if letter not in self.words.shapes:
            self._normaliser.require_of_matrix(node(Op.GE, matrix.term(), 0))
            if matrix - self.words.transpose(matrix):
                raise OutOfReachError("it takes the root of a matrix that is not known to be symmetric")
            root = self.letter(letter, matrix.shape, symmetric=True)
            self.words.vanishes(self.words.product([root, root]) - matrix)
        return self.letter(letter, matrix.shape)

    def inverse(self, matrix: Matrix) -> Matrix:
        if matrix.shape == NUMBER:
            return number(self._normaliser.value(self.scalar(matrix).term() ** -1))
        if not matrix:
            raise UndefinedError("it inverts a matrix that is always zero")
        if matrix.shape[0] in self.explicit.cuts:
            return self._inverse_by_blocks(self.explicit.blocks(matrix))
        if (diagonal := self._diagonal(matrix, lambda entry: 1 / entry)) is not None:
            return diagonal
        word = matrix.leading()
        scale = matrix.parts[word]
        if scale.constant != 1 and (len(matrix.parts) == 1 or self._normaliser.signs.is_nonzero(scale)):
            scale = self.scalar(self.inverse(number(scale)))
            return self.inverse(self.words.normal(matrix.scaled(scale))).scaled(scale)
        if len(matrix.parts) == 1:
            # (AB)⁻¹ is B⁻¹A⁻¹ only if both are square: (X'X)⁻¹ never splits for an X that is not.
            for k in range(1, len(word)):
                if self.words.shape(word[:k])[1] is matrix.shape[0]:
                    return self.words.product(self.inverse(self.words.word(part)) for part in (word[k:], word[:k]))
            if word[0].op == Op.POW and len(word) == 1:
                return self.value(word[0].args[0])
            if word[0].op == Op.TRANSPOSE and len(word) == 1:
                return self.words.transpose(self.inverse(self.words.transpose(matrix)))
        known = len(self.words.shapes)
        inverse = self.wrapped(matrix, lambda inner: inner**-1)
        if len(self.words.shapes) > known:
            self._normaliser.require_of_matrix(node(Op.NE, node(Op.DET, matrix.term()), 0))
            for pair in ([matrix, inverse], [inverse, matrix]):
                self.words.vanishes(self.words.product(pair) - self.explicit.identity(matrix.shape[0]))
        return self.words.normal(inverse)

    def _inverse_by_blocks(self, blocks: list[list[Matrix]]) -> Matrix:
        if all(block.shape == NUMBER for row in blocks for block in row):
            entries, span = [[self.scalar(block).term() for block in row] for row in blocks], range(len(blocks))

            def cofactor(r: int, c: int) -> Term:
                return num((-1) ** (r + c)) * determinant(
                    [[*row[:c], *row[c + 1 :]] for row in entries[:r] + entries[r + 1 :]]
                )

            whole = self._normaliser.value(determinant(entries)).term()
            return self.explicit.from_blocks([[self.value(cofactor(c, r) / whole) for c in span] for r in span])
        if len(blocks) > 2:
            raise OutOfReachError("a matrix of more than four blocks is inverted")
        (a, b), (c, d) = blocks
        times, first = self.words.product, self.inverse(a)
        schur = self.inverse(d - times([c, first, b]))
        right, below = -times([first, b, schur]), -times([schur, c, first])
        return self.explicit.from_blocks([[first - times([right, c, first]), right], [below, schur]])

    def _determinant(self, term: Term) -> Matrix:
        if term.args[0].op == Op.MATRIX and all(map(self.is_number, term.args[0].args)):
            return self.value(determinant(rows(term.args[0])))
        matrix = self.value(term.args[0])
        size, blocks = matrix.shape[0], self.explicit.blocks(matrix)
        if matrix.shape == NUMBER or not matrix:
            return matrix if matrix else ZERO_MATRIX
        if size is not matrix.shape[1]:
            raise OutOfReachError("the determinant of a matrix that is not square is taken")
        if blocks and all(block.shape == NUMBER for row in blocks for block in row):
            return self.value(determinant([[self.scalar(block).term() for block in row] for row in blocks]))
        if len(matrix.parts) > 1:
            spelling = min(matrix.term(), self.words.transpose(matrix).term(), key=lambda each: each.key)
            return number(self._normaliser.atom(node(Op.DET, spelling)))
        ((word, scale),) = matrix.parts.items()
        return number(self._normaliser.value(scale.term() ** size) * self._word_determinant(word, size))

    def _word_determinant(self, word: Word, size: Term) -> Ratio:
        for k in range(1, len(word)):
            if self.words.shape(word[:k])[1] is size:
                return self._word_determinant(word[:k], size) * self._word_determinant(word[k:], size)
        match min(word, self.words.flipped(word), key=lambda each: mul(*each).key):
            case ():
                return self._ring.one
            case (Term(Op.POW, (inner, _)),):
                return self._normaliser.value(1 / node(Op.DET, inner))
            case (Term(Op.DIAG, (body, variable, _)),):
                return self._normaliser.value(node(Op.PROD, body, variable, ONE, size))
            case spelling:
                return self._normaliser.atom(node(Op.DET, mul(*spelling)))

    def entry(self, matrix: Matrix, row: Term, column: Term = ONE) -> Ratio:
        if matrix.shape[0] is ONE and column is ONE:
            row, column = column, row
        left, right = self.explicit.unit(row, matrix.shape[0]), self.explicit.unit(column, matrix.shape[1])
        return self.scalar(self.words.product([self.words.transpose(left), matrix, right]))

    def _sum(self, term: Term) -> Matrix:
        body, variable, first, last, *conditions = term.args
        size = self._normaliser.indices.position(last)
        if first is not ONE or conditions or size.free or size.op == Op.ADD:
            return number(self._normaliser.scalar_rule(term))
        bound = self._normaliser.indices.bound(size, term.free)
        summand = self.value(substitute(body, {variable: bound}))
        if summand.shape == NUMBER:
            return number(self._normaliser.scalar_rule(term))
        result = Matrix(summand.shape, {})
        for word, part in summand.parts.items():
            moving = [k for k, letter in enumerate(word) if bound in letter.free]
            if not moving:
                result += Matrix(summand.shape, {word: self._ring.one}).scaled(self._normaliser.sums.over(part, bound))
                continue
            before, core, after = word[: moving[0]], word[moving[0] : moving[-1] + 1], word[moving[-1] + 1 :]
            for monomial, scale in part.collect(lambda atom: bound in atom.free):
                summed = self.explicit.contracted(monomial, bound, core)
                if summed is None:
                    inner = self.words.word(core).scaled(self._normaliser.value(product(monomial)))
                    summed = self.wrapped(inner, lambda spelling: total(spelling, bound, size))
                result += self.words.between(before, summed, after).scaled(scale)
        return result

    def _derivative(self, term: Term) -> Matrix:
        """The derivative along a direction d is J d, for the Jacobian J. A gradient has the variable's shape."""
        body, written = term.args
        variable = untransposed(written)
        function, by = self.value(body), self.value(written)
        if by.shape == NUMBER:
            return self.value(derivative(body, variable, self._normaliser))
        if (
            variable.op != Op.SYM
            or variable.args
            or self.value(variable).shape[1] is not ONE
            or ONE not in function.shape
        ):
            raise OutOfReachError("a derivative of a matrix, or with respect to one, is taken")
        length = self.value(variable).shape[0]
        if length in self.explicit.cuts:
            raise OutOfReachError("a derivative is taken with respect to a vector that is cut into blocks")
        direction = sym(f"#direction {len(self._declared)}")
        self._declared[direction.data] = length, ONE
        is_row = function.shape[0] is ONE
        change = self.value(
            derivative(node(Op.TRANSPOSE, body) if is_row else body, variable, self._normaliser, direction)
        )
        jacobian = self._less(direction, change, (function.shape[is_row], length))
        if variable is not written:
            return jacobian
        turned = self.words.transpose(jacobian)
        if not is_row and (turned.shape != jacobian.shape or turned - jacobian):
            raise OutOfReachError("texts differ on whether the derivative of a column by a column is J or J'")
        return turned

    def _less(self, direction: Term, change: Matrix, shape: Shape) -> Matrix:
        """J, from J d."""
        result = Matrix(shape, {})
        for word, part in change.parts.items():
            for monomial, scale in part.collect(lambda atom: direction.data in atom.names):
                tail: Word = ()
                if len(monomial) == 1 and monomial[0][0].op == Op.TRACE and monomial[0][1] == 1:
                    tail = letters(monomial[0][0])
                    tail = tail if tail[-1] is direction else self.words.flipped(tail)
                whole = word + tail
                if (
                    bool(tail) != bool(monomial)
                    or whole[-1:] != (direction,)
                    or direction.data in mul(*whole[:-1]).names
                ):
                    raise OutOfReachError("a gradient is taken of something that has no simple form")
                result += self.words.normal(Matrix(shape, {whole[:-1]: scale}))
        return result


_RULES: dict[str, Callable[[Matrices, Term], Matrix]] = {
    Op.SYM: Matrices._symbol,
    Op.NAMED: lambda self, term: self.value(term.args[0]),
    Op.ADD: lambda self, term: sum(map(self.value, term.args), ZERO_MATRIX),
    Op.NEG: lambda self, term: -self.value(term.args[0]),
    Op.MUL: lambda self, term: self.words.product(map(self.value, term.args)),
    Op.DIV: lambda self, term: (
        self.words.product([self.value(term.args[0]), number(self._normaliser.value(1 / term.args[1]))])
        if term.args[0] is not ONE
        else number(self._normaliser.scalar_rule(term))
    ),
    Op.POW: lambda self, term: self._or_scalar(term, lambda base: self._power(base, term.args[1])),
    Op.SQRT: lambda self, term: self._or_scalar(term, self._root),
    Op.TRANSPOSE: lambda self, term: self.words.transpose(self.value(term.args[0])),
    Op.TRACE: lambda self, term: number(self.words.trace(self.value(term.args[0]))),
    Op.DET: Matrices._determinant,
    Op.IDENTITY: lambda self, term: self.explicit.identity(self._normaliser.indices.position(_size(term))),
    Op.ONES: lambda self, term: self.explicit.written(node(Op.COLUMN, ONE, node(Op.INDEX, data="i"), _size(term))),
    Op.COLUMN: lambda self, term: self.explicit.written(term),
    Op.DIAG: lambda self, term: self.explicit.written(term),
    Op.PART: lambda self, term: self.explicit.part(term),
    Op.MATRIX: lambda self, term: self.explicit.from_blocks(
        [[self.value(block) for block in row] for row in rows(term)]
    ),
    Op.ENTRY: lambda self, term: number(self.entry(self.value(term.args[0]), *term.args[1:])),
    Op.SUM: Matrices._sum,
    Op.MEAN: lambda self, term: self.value(total(*term.args) / term.args[2]),
    Op.DIFF: Matrices._derivative,
    Op.E: lambda self, term: self.moments.written(term),
    Op.VAR: lambda self, term: self.moments.written(term),
    Op.COV: lambda self, term: self.moments.written(term),
    Op.GIVEN: lambda self, term: self.value(instance(self._normaliser.constraint(term.data), term.args)),
}


def _size(term: Term) -> Term:
    if not term.args:
        raise OutOfReachError("the size of an identity matrix, or of a column of ones, is not known")
    return term.args[0]
