"""When two terms count as the same line of a proof."""

from collections import Counter
from functools import cache

from derivations.marking.problem import ProofProblem
from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import is_full_sum
from derivations.terms.operators import Op
from derivations.terms.term import Term, add, rewrite, total

ARITHMETIC = frozenset([Op.NUM, Op.ADD, Op.MUL, Op.NEG, Op.DIV, Op.POW])


def _constant_sum_as_product(part: Term) -> Term:
    return part.args[3] * part.args[0] if is_full_sum(part) and part.args[1] not in part.args[0].free else part


def mean_as_sum(part: Term) -> Term:
    """Return Σxᵢ/n for x̄, and any other term as it is."""
    return total(*part.args) / part.args[2] if part.op == Op.MEAN else part


class Comparison:
    """Gives the terms of one problem keys that tell whether two terms count as the same line of a proof.

    Equal `form` means that they differ only in order, and equal `value` only by school algebra. A sum and its name, as
    Σ(xᵢ − x̄)² and Sxx, always have the same key, and so have Σc and nc.
    """

    def __init__(self, problem: ProofProblem) -> None:
        self._problem, self._algebra = problem, Algebra(problem.setting)
        self.written_out = cache(self._with_sums_written_out)
        self._split = cache(self._with_sums_split)
        self.form = cache(self._form)
        self.value = cache(self._value)
        self.parts = cache(self._parts)

    def _with_sums_written_out(self, term: Term) -> Term:
        return rewrite(self._problem.with_sums_written_out(term), _constant_sum_as_product)

    def _form(self, term: Term) -> Term:
        """Return a key that two terms share if they differ only in the order of their summands and factors."""
        return self._algebra.canonical(self.written_out(term))

    def _value(self, term: Term) -> int:
        """Return a key that two terms share if they differ only by school algebra."""
        return self._algebra.fingerprint(self.written_out(term))

    def value_when_split(self, term: Term) -> int:
        """Return a key that two terms share if they agree once each sum is multiplied out and taken term by term."""
        return self._algebra.fingerprint(self._split(self.written_out(term)))

    def _with_sums_split(self, term: Term) -> Term:
        if Op.SUM not in term.ops:
            return term
        term, algebra = term.with_args(map(self._split, term.args)), self._algebra
        if not is_full_sum(term):
            return term
        body, index, *limits = term.args
        pieces = []
        for summand in algebra.summands(algebra.expanded(body, lambda bracket: index in bracket.free), False):
            before, varying, after = algebra.merged(summand, True).split_by(lambda base: index in base.free)
            summed = _constant_sum_as_product(term.with_args([algebra.multiplied(varying), index, *limits]))
            pieces.append(algebra.multiplied(before, summed, after))
        return add(*pieces)

    def is_term_by_term(self, summed: Term, other: Term) -> bool:
        """True if `other` has just the terms that a sum multiplies out into, though it may write Σxᵢ as n x̄."""
        algebra, summed = self._algebra, self.written_out(summed)
        if not is_full_sum(summed) or other.op != Op.ADD:
            return False

        def values(term: Term) -> Counter[int]:
            pieces = map(algebra.multiplied, algebra.summands(term, False))
            return Counter(algebra.fingerprint(rewrite(piece, mean_as_sum)) for piece in pieces)

        return values(self._split(summed)) == values(self.written_out(other))

    def _parts(self, term: Term) -> frozenset[int]:
        """Return the values of the symbols, sums and moments that the term is made of."""
        inner = frozenset[int]().union(*map(self.parts, term.args if term.op in ARITHMETIC else term.args[:1]))
        if term.op in ARITHMETIC:
            return inner
        return frozenset([self.value(term)]) | (inner if term.op not in (Op.SYM, Op.MEAN) else frozenset())
