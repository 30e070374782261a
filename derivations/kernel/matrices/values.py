"""What every rule for matrices needs: the normal form of a subterm that may be a matrix."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from derivations.kernel.matrices.words import Matrix, WordAlgebra, number
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.signs import instance
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import MATRIX_OPS, Op, Operator
from derivations.terms.term import NUMBER, ZERO, Term, node


class MatrixValues(ABC):
    """The base class that puts matrix expressions in normal form, by a rule for each operator, with a cache.

    A subclass supplies the rules.
    """

    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._normaliser, self._setting = normaliser, normaliser.setting
        self._ring = normaliser.ring
        self.words = WordAlgebra(normaliser)
        # The shape of each symbol that is a matrix, by name.
        self.declared = dict(self._setting.shapes)
        self._values: dict[Term, Matrix] = {}
        self._names: dict[str, bool] = {}
        self._constrained = False
        self._scalar_setting = not self._setting.has_matrices
        normaliser.rules.caches.append(self._values)

    @cached_property
    def rules(self) -> dict[Operator, Callable[[Term], Matrix]]:
        """The rule for each operator that can act on matrices. It is built on first use, as most claims have none."""
        return self._value_rules()

    @abstractmethod
    def _value_rules(self) -> dict[Operator, Callable[[Term], Matrix]]:
        """Build the table `rules`."""

    @abstractmethod
    def _zeros_in(self, zero: Matrix) -> list[Matrix]:
        """Return the matrices to learn from, given that this one is zero: its blocks, if it has any, and itself."""

    def acts_on_matrices(self, term: Term) -> bool:
        """True if the term must be normalised by a matrix rule, and False if the rules for scalars will do.

        It is True if the term's outermost operator has a matrix rule and a matrix occurs anywhere in the term, even
        through a definition. So it is True for x'Ax, though that is a scalar.
        """
        if self._scalar_setting and MATRIX_OPS.isdisjoint(term.ops):
            return False
        return term.op in self.rules and self._has_matrices(term)

    def _has_matrices(self, term: Term) -> bool:
        if term.op == Op.GIVEN:
            return self._has_matrices(self._normaliser.setting.assumptions[term.data].value or ZERO)
        if Op.GIVEN in term.ops:
            return any(map(self._has_matrices, term.args)) or term.op in MATRIX_OPS
        return not MATRIX_OPS.isdisjoint(term.ops) or any(map(self._is_about_matrices, term.names))

    def _is_about_matrices(self, name: str) -> bool:
        if name not in self._names:
            meaning = self._setting.meaning(name)
            self._names[name] = name in self.declared or (meaning is not None and self._has_matrices(meaning.body))
        return self._names[name]

    def value(self, term: Term) -> Matrix:
        """Return the normal form of any term as a matrix. A number is a 1×1 matrix."""
        if not self.acts_on_matrices(term):
            return number(self._normaliser.value(term))
        if not self._constrained:
            self._constrained = True
            self._learn_constraints()
        if term not in self._values:
            self._normaliser.step()
            self._values[term] = self.rules[term.op](term)
        return self._values[term]

    def is_number(self, term: Term) -> bool:
        """True if the term's value is a number, as that of x'Ax is."""
        return not self.acts_on_matrices(term) or self.value(term).shape == NUMBER

    def scalar(self, matrix: Matrix) -> Ratio:
        """Return a 1×1 matrix as a number. Raises OutOfReachError for any other shape."""
        if matrix.shape != NUMBER:
            raise OutOfReachError("a matrix stands where a number should")
        return matrix.parts.get((), self._ring.zero)

    def _learn_constraints(self) -> None:
        """Turn the constraints on matrices into rewriting rules, and note which matrices are symmetric."""
        facts = [fact for fact in self._setting.assumptions if fact.kind == "constraint"]
        constraints = [(fact, fact.value) for fact in facts if fact.value and not fact.value.free]
        for fact, relation in constraints:
            if relation.op == Op.NE:
                continue
            # V' = V says that V is symmetric; so does V > 0.
            for side in relation.args:
                other = node(Op.TRANSPOSE, side) if relation.op == Op.EQ else ZERO
                if side.op == Op.SYM and side.data in self.declared and set(relation.args) == {side, other}:
                    self.words.symmetric[side] = fact
        for fact, relation in constraints:
            if relation.op == Op.EQ and self._has_matrices(relation):
                with suppress(OutOfReachError):
                    for zero in self._zeros_in(self.value(instance(relation, ()))):
                        self.words.learn_zero(zero, fact)
        self._values.clear()
