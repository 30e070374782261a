"""When two terms count as the same line of a proof."""

from functools import cache

from derivations.marking.problem import ProofProblem
from derivations.steps.algebra.arithmetic import Algebra
from derivations.terms.operators import Op
from derivations.terms.term import Term

ARITHMETIC = frozenset([Op.NUM, Op.ADD, Op.MUL, Op.NEG, Op.DIV, Op.POW])


class Comparison:
    """Keys for the terms of one problem. A sum and its name, as Σ(xᵢ − x̄)² and Sxx, always have the same key."""

    def __init__(self, problem: ProofProblem) -> None:
        self._problem, self._algebra = problem, Algebra(problem.setting)
        self._written_out = cache(self._with_sums_written_out)
        self.form = cache(self._form)
        self.value = cache(self._value)
        self.parts = cache(self._parts)

    def _with_sums_written_out(self, term: Term) -> Term:
        return self._problem.with_sums_written_out(term)

    def _form(self, term: Term) -> Term:
        """Return a key that two terms share if they differ only in the order of their summands and factors."""
        return self._algebra.canonical(self._written_out(term))

    def _value(self, term: Term) -> int:
        """Return a key that two terms share if they differ only by school algebra."""
        return self._algebra.fingerprint(self._written_out(term))

    def _parts(self, term: Term) -> frozenset[int]:
        """Return the values of the symbols, sums and moments that the term is made of."""
        inner = frozenset[int]().union(*map(self.parts, term.args if term.op in ARITHMETIC else term.args[:1]))
        if term.op in ARITHMETIC:
            return inner
        return frozenset([self.value(term)]) | (inner if term.op not in (Op.SYM, Op.MEAN) else frozenset())
