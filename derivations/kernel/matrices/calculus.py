"""Sums of matrices over an index, and derivatives that involve matrices."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from derivations.kernel.matrices.explicit import ExplicitMatrices
from derivations.kernel.matrices.values import MatrixValues
from derivations.kernel.matrices.words import Matrix, Word, number, word_of_trace
from derivations.kernel.scalar.derivatives import (
    derivative,
    of_each_argument,
    of_first_argument,
    ordered_product,
    under_binder,
)
from derivations.kernel.scalar.monomials import product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.rules import Differentiator
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import Op, Operator
from derivations.terms.term import NUMBER, ONE, Shape, Term, mul, node, substitute, sym, total, untransposed


class MatrixCalculus:
    """Normalises the sums and derivatives that have matrices in them."""

    def __init__(self, normaliser: ScalarNormaliser, matrices: MatrixValues, explicit: ExplicitMatrices) -> None:
        self._normaliser, self._matrices, self._explicit = normaliser, matrices, explicit
        self._ring, self._words = normaliser.ring, matrices.words

    def sum(self, term: Term) -> Matrix:
        """Return the normal form of a sum of matrices over an index. Constant factors come out: Σ A xᵢ is A Σ xᵢ.

        The sum must run from 1 to a size such as n, with no condition. Any other sum goes to the rule for numbers,
        which raises OutOfReachError if its summand is a matrix.
        """
        body, variable, first, last, *conditions = term.args
        size = self._normaliser.indices.normal_position(last)
        if first is not ONE or conditions or size.free or size.op == Op.ADD:
            return number(self._normaliser.value_by_table(term))
        bound = self._normaliser.indices.new_index(size, term.free)
        summand = self._matrices.value(substitute(body, {variable: bound}))
        if summand.shape == NUMBER:
            return number(self._normaliser.value_by_table(term))
        result = Matrix(summand.shape, {})
        for word, part in summand.parts.items():
            moving = [k for k, letter in enumerate(word) if bound in letter.free]
            if not moving:
                result += Matrix(summand.shape, {word: self._ring.one}).scaled(self._normaliser.sums.over(part, bound))
                continue
            before, core, after = word[: moving[0]], word[moving[0] : moving[-1] + 1], word[moving[-1] + 1 :]
            for monomial, scale in part.collect(lambda atom: bound in atom.free):
                summed = self._explicit.sum_as_product(monomial, bound, core)
                if summed is None:
                    inner = self._words.word(core).scaled(self._normaliser.value(product(monomial)))
                    summed = self._explicit.function_letter(inner, lambda spelling: total(spelling, bound, size))
                result += self._words.product_with_words(before, summed, after).scaled(scale)
        return result

    def gradient(self, term: Term) -> Matrix:
        """Return the normal form of a derivative term that involves vectors or matrices, such as ∂(b'Ab)/∂b.

        The gradient of a scalar has the shape of its variable, and a column by a row gives the Jacobian. A matrix may
        be differentiated by a scalar. Raises OutOfReachError if the variable is a matrix or a partitioned vector, or if
        a matrix is differentiated by a vector. It does so too for a column by a column, on which texts differ, unless
        the Jacobian is symmetric.
        """
        body, written = term.args
        variable = untransposed(written)
        function, by = self._matrices.value(body), self._matrices.value(written)
        if by.shape == NUMBER:
            return self._matrices.value(derivative(body, variable, self._normaliser))
        if (
            variable.op != Op.SYM
            or variable.args
            or self._matrices.value(variable).shape[1] is not ONE
            or ONE not in function.shape
        ):
            raise OutOfReachError("a derivative of a matrix, or with respect to one, is taken")
        length = self._matrices.value(variable).shape[0]
        if length in self._explicit.cuts:
            raise OutOfReachError("a derivative is taken with respect to a vector that is cut into blocks")
        direction = sym(f"#direction {len(self._matrices.declared)}")
        self._matrices.declared[direction.data] = length, ONE
        is_row = function.shape[0] is ONE
        change = self._matrices.value(
            derivative(node(Op.TRANSPOSE, body) if is_row else body, variable, self._normaliser, direction)
        )
        atoms = (atom for part in change.parts.values() for atom in part.atoms())
        if function.shape == NUMBER and any(atom.op == Op.SUM and direction.data in atom.names for atom in atoms):
            return self._matrices.value(self._gradient_by_linearity(body, written))
        jacobian = self._jacobian(direction, change, (function.shape[1 if is_row else 0], length))
        if variable is not written:
            return jacobian
        turned = self._words.transpose(jacobian)
        if not is_row and (turned.shape != jacobian.shape or turned - jacobian):
            raise OutOfReachError("texts differ on whether the derivative of a column by a column is J or J'")
        return turned

    def _gradient_by_linearity(self, body: Term, variable: Term) -> Term:
        """Return the gradient of a number with the derivative moved one level in: under a sum, or past a constant."""
        setting = self._normaliser.setting
        if body.op == Op.SYM and body.data in setting.definitions:
            return node(Op.DIFF, setting.definitions[body.data].at(body.args), variable)
        if body.op in (Op.ADD, Op.NEG):
            return body.with_args([node(Op.DIFF, each, variable) for each in body.args])
        varying = [k for k, each in enumerate(body.args) if setting.names_used_by(each) & variable.names]
        is_linear_in_first = body.op in (Op.SUM, Op.MEAN, Op.DIV) and varying == [0]
        is_multiple = body.op == Op.MUL and len(varying) == 1 and all(map(self._matrices.is_number, body.args))
        if not (is_linear_in_first or is_multiple):
            raise OutOfReachError("a gradient is taken of something that has no simple form")
        return body.with_args(
            [node(Op.DIFF, each, variable) if k in varying else each for k, each in enumerate(body.args)]
        )

    def _jacobian(self, direction: Term, change: Matrix, shape: Shape) -> Matrix:
        """J, given J d in normal form as `change`, for the direction d."""
        result = Matrix(shape, {})
        for word, part in change.parts.items():
            for monomial, scale in part.collect(lambda atom: direction.data in atom.names):
                tail: Word = ()
                if len(monomial) == 1 and monomial[0][0].op == Op.TRACE and monomial[0][1] == 1:
                    tail = word_of_trace(monomial[0][0])
                    tail = tail if tail[-1] is direction else self._words.transposed_word(tail)
                whole = word + tail
                if (
                    bool(tail) != bool(monomial)
                    or whole[-1:] != (direction,)
                    or direction.data in mul(*whole[:-1]).names
                ):
                    raise OutOfReachError("a gradient is taken of something that has no simple form")
                result += self._words.normal(Matrix(shape, {whole[:-1]: scale}))
        return result

    def derivative_of_power(self, d: Differentiator, term: Term) -> Term | None:
        """Return the derivative of a matrix's inverse or positive whole power, as a term. `d` has the variable.

        Raises OutOfReachError for a root or any other power of a matrix. Returns None if the term is no power or root
        of one.
        """
        if term.op not in (Op.POW, Op.SQRT) or self._matrices.is_number(term.args[0]):
            return None
        base = term.args[0]
        power = self._normaliser.value(term.args[1]).constant if term.op == Op.POW else None
        if power == -1:
            return -ordered_product(term, d.of(base), term)
        if power is None or power.denominator != 1 or power < 1:
            raise OutOfReachError("a derivative is taken of a root, or of a negative power, of a matrix")
        return d.of(ordered_product(*[base] * int(power)))


MATRIX_DERIVATIVES: Mapping[Operator, Callable[[Differentiator, Term], Term]] = {
    Op.TRANSPOSE: of_each_argument,
    Op.TRACE: of_each_argument,
    Op.MATRIX: of_each_argument,
    Op.ENTRY: of_first_argument,
    Op.COLUMN: under_binder,
    Op.DIAG: under_binder,
    Op.DET: lambda d, term: term * node(Op.TRACE, ordered_product(term.args[0] ** -1, d.of(term.args[0]))),
}
