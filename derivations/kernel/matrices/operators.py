"""The rules that matrices add to the scalar core and to moments."""

from __future__ import annotations

from collections.abc import Callable

from derivations.kernel.matrices.calculus import MATRIX_DERIVATIVES, MatrixCalculus
from derivations.kernel.matrices.expectations import MatrixMoments
from derivations.kernel.matrices.explicit import ExplicitMatrices
from derivations.kernel.matrices.inverses import Inverses
from derivations.kernel.matrices.limits import MatrixLimits
from derivations.kernel.matrices.signs import MatrixSigns
from derivations.kernel.matrices.values import MatrixValues
from derivations.kernel.matrices.words import ZERO_MATRIX, Matrix, number
from derivations.kernel.moments.expectations import Moments
from derivations.kernel.moments.limits import ScalarLimits
from derivations.kernel.scalar.monomials import Monomial
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.signs import instance
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import Op, Operator
from derivations.terms.term import NUMBER, ONE, Term, index, node, rows, total


class Matrices(MatrixValues):
    """The normal forms of matrices, with all their rules. Making one adds those rules to the normaliser."""

    def __init__(self, normaliser: ScalarNormaliser, moments: Moments, limits: ScalarLimits) -> None:
        super().__init__(normaliser)
        self.explicit = ExplicitMatrices(normaliser, self)
        self.inverses = Inverses(normaliser, self, self.explicit)
        self._calculus = MatrixCalculus(normaliser, self, self.explicit)
        self._expectations = MatrixMoments(normaliser, moments, self, self.explicit)
        self._limits = MatrixLimits(normaliser, limits, self, self.explicit)
        signs = MatrixSigns(normaliser, self)

        self.words.pair_rules.update(dict.fromkeys((Op.PART, Op.COLUMN, Op.DIAG), self.explicit.product_of_letters))
        moments.hooks.append(self._expectations.of_scalar_product)

        rules = normaliser.rules
        rules.value_hooks.append(self._number_from_matrices)
        rules.normal_term_hooks.append(lambda term: self.value(term).term() if self.acts_on_matrices(term) else None)
        rules.non_number_tests.append(lambda term: not self.is_number(term))
        rules.power_sum_hooks.append(self._power_sum)
        rules.sign.update({Op.TRACE: signs.of_trace, Op.DET: signs.of_determinant})
        rules.sign_hooks.append(signs.of_matrix)
        rules.product_sign_hooks.append(signs.of_product)
        rules.derivative.update(MATRIX_DERIVATIVES)
        rules.derivative_hooks.append(self._calculus.derivative_of_power)

    def _value_rules(self) -> dict[Operator, Callable[[Term], Matrix]]:
        words, explicit, inverses = self.words, self.explicit, self.inverses
        calculus, expectations = self._calculus, self._expectations
        return {
            Op.SYM: self._symbol,
            Op.NAMED: lambda term: self.value(term.args[0]),
            Op.ADD: lambda term: sum(map(self.value, term.args), ZERO_MATRIX),
            Op.NEG: lambda term: -self.value(term.args[0]),
            Op.MUL: lambda term: words.product(map(self.value, term.args)),
            Op.DIV: self._quotient,
            Op.POW: lambda term: self._unless_of_a_number(term, lambda base: inverses.power(base, term.args[1])),
            Op.SQRT: lambda term: self._unless_of_a_number(term, inverses.root),
            Op.TRANSPOSE: lambda term: words.transpose(self.value(term.args[0])),
            Op.TRACE: lambda term: number(words.trace(self.value(term.args[0]))),
            Op.DET: inverses.determinant,
            Op.IDENTITY: lambda term: explicit.identity(self._normaliser.indices.normal_position(_size(term))),
            Op.ONES: lambda term: explicit.value(node(Op.COLUMN, ONE, index("i"), _size(term))),
            Op.COLUMN: explicit.value,
            Op.DIAG: explicit.value,
            Op.PART: explicit.part,
            Op.MATRIX: lambda term: explicit.from_blocks([[self.value(block) for block in row] for row in rows(term)]),
            Op.ENTRY: lambda term: number(explicit.entry(self.value(term.args[0]), *term.args[1:])),
            Op.SUM: calculus.sum,
            Op.MEAN: lambda term: self.value(total(*term.args) / term.args[2]),
            Op.DIFF: calculus.gradient,
            Op.PLIM: self._limits.value,
            Op.E: expectations.value,
            Op.VAR: expectations.value,
            Op.COV: expectations.value,
            Op.GIVEN: lambda term: self.value(instance(self._normaliser.constraint(term.data), term.args)),
        }

    def _zeros_in(self, zero: Matrix) -> list[Matrix]:
        is_cut = any(side in self.explicit.cuts for side in zero.shape)
        return [*self.explicit.each_block(zero), zero] if is_cut else [zero]

    def _number_from_matrices(self, term: Term) -> Ratio | None:
        """The normal form of a number such as x'Ax; None if the term's own operation acts on no matrix."""
        return self.scalar(self.value(term)) if self.acts_on_matrices(term) else None

    def _power_sum(self, monomial: Monomial, variable: Term) -> Ratio | None:
        """The sum of a monomial in the entries of matrices, as a product of those matrices, if it is one."""
        contracted = self.explicit.sum_as_product(monomial, variable)
        return None if contracted is None else self.scalar(contracted)

    def _quotient(self, term: Term) -> Matrix:
        top, bottom = term.args
        if top is ONE:
            return number(self._normaliser.value_by_table(term))
        return self.words.product([self.value(top), number(self._normaliser.value(1 / bottom))])

    def _symbol(self, term: Term) -> Matrix:
        if meaning := self._normaliser.meaning(term.data):
            return self.value(meaning.at(term.args))
        if term.data not in self.declared:
            raise OutOfReachError("an index depends on a matrix")
        height, width = map(self._normaliser.indices.normal_position, self.declared[term.data])
        if (height, width) == NUMBER:
            return number(self._ring.atom(term))
        return self.explicit.letter(
            term.with_args(map(self._normaliser.indices.normal_position, term.args)), (height, width)
        )

    def _unless_of_a_number(self, term: Term, rule: Callable[[Matrix], Matrix]) -> Matrix:
        """Apply a rule to the term's first argument if that is a matrix, and otherwise use the scalar rule."""
        first = self.value(term.args[0])
        return number(self._normaliser.value_by_table(term)) if first.shape == NUMBER else rule(first)


def _size(term: Term) -> Term:
    """The size of an `Op.IDENTITY` or `Op.ONES` term."""
    if not term.args:
        raise OutOfReachError("the size of an identity matrix, or of a column of ones, is not known")
    return term.args[0]
