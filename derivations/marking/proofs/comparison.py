"""When two terms count as the same line of a proof."""

from functools import cache

from derivations.marking.problem import ProofProblem
from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import is_full_sum
from derivations.terms.operators import BINDERS, Op
from derivations.terms.term import Term, add, rewrite, sym, total

ARITHMETIC = frozenset([Op.NUM, Op.ADD, Op.MUL, Op.NEG, Op.DIV, Op.POW])


def _constant_sum_as_product(part: Term) -> Term:
    return part.args[3] * part.args[0] if is_full_sum(part) and part.args[1] not in part.args[0].free else part


def mean_as_sum(part: Term) -> Term:
    """Return Σxᵢ/n for x̄, and any other term as it is."""
    return total(*part.args) / part.args[2] if part.op == Op.MEAN else part


class Comparison:
    """Computes keys by which two expressions in a proof are compared, for one problem.

    Two terms have the same `form` if they differ only in the order of summands and factors. They have the same `value`
    if they differ only by elementary algebra. A sum and its name, as Σ(xᵢ − x̄)² and Sxx, get the same key of either
    kind, and so do Σc and nc.
    """

    def __init__(self, problem: ProofProblem) -> None:
        self._problem, self._algebra = problem, Algebra(problem.setting)
        self.written_out = cache(self._with_sums_written_out)
        self._split = cache(self._with_sums_split)
        self._closed = cache(self._with_inner_sums_named)
        self.form = cache(self._form)
        self.value = cache(self._value)

    def _with_sums_written_out(self, term: Term) -> Term:
        return rewrite(self._problem.with_sums_written_out(term), _constant_sum_as_product)

    def _form(self, term: Term) -> Term:
        """Return a key that two terms share if they differ only in the order of their summands and factors."""
        return self._algebra.canonical(self.written_out(term))

    def _value(self, term: Term) -> int:
        """Return a key that two terms share if they differ only by school algebra."""
        return self.fingerprint(self.written_out(term))

    def fingerprint(self, term: Term) -> int:
        """Return a number that two terms share if they differ only by school algebra.

        Unlike `value`, it does not write out a name such as Sxx, so that name and its sum get different numbers.
        """
        return self._algebra.fingerprint(self._closed(term))

    def _with_inner_sums_named(self, term: Term) -> Term:
        """Return the term with a letter for each sum that has no free index, so that Σ(xᵢ − x̄ + x̄) is as Σxᵢ."""
        if term.ops.isdisjoint(BINDERS):
            return term
        term = term.with_args(map(self._closed, term.args))
        is_number = term.op in BINDERS and not term.free and not self._algebra.is_matrix(term)
        return sym(f"sum {self._algebra.fingerprint(term)}") if is_number else term

    def value_when_split(self, term: Term) -> int:
        """Return a key that two terms share if they agree once each sum is multiplied out and taken term by term."""
        return self.fingerprint(self._split(self.written_out(term)))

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

    def tidied(self, term: Term) -> Term:
        """Return the term with x x written as x², and without factors of 1 or terms of 0. Nothing is cancelled."""
        return self._algebra.cleaned(term)
