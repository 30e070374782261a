"""Finding a slip of algebra that leaves a step true, because the term that it spoils is zero.

Σ(a + b)² = Σa² + Σab + Σb² is true if Σab = 0. It gives itself away by being one small edit from an identity.
"""

from collections.abc import Iterator
from itertools import combinations, islice, pairwise

from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import Comparison
from derivations.marking.proofs.consequences import Consequences
from derivations.marking.work import AnswerWork
from derivations.steps.algebra.products import is_full_sum, size
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, add, mul, node, rewrite, substitute

_MOST_EDITS = 40  # of one side
_WORK_FOR_A_SIGN = 10


def _negated(term: Term) -> Term:
    return term.args[0] if term.op == Op.NEG else -term


def with_part_replaced(term: Term, old: Term, new: Term) -> Term:
    """Return the term with every occurrence of the subterm `old` replaced by `new`.

    Unlike ordinary substitution, this also replaces an xᵢ inside a sum over i.
    """
    return rewrite(term, lambda part: new if part is old else part)


def _rescaled(side: Term, places: tuple[int, ...]) -> Iterator[Term]:
    """Yield a sum with its terms at these places doubled, and with their signs changed."""
    for change in (lambda term: 2 * term, _negated):
        yield add(*[change(term) if at in places else term for at, term in enumerate(side.args)])


def _with_sums_merged(product: Term) -> Iterator[Term]:
    """Yield Σab for (Σa)(Σb), and for Σa Σb, in which the second sum stands inside the first."""
    factors = product.args if product.op == Op.MUL else ()
    for one, other in combinations(filter(is_full_sum, factors), 2):
        merged = one.with_args([one.args[0] * substitute(other.args[0], {other.args[1]: one.args[1]}), *one.args[1:]])
        yield mul(*[each for each in factors if each not in (one, other)], merged)
    if is_full_sum(product) and product.args[0].op == Op.MUL:
        for inner in filter(is_full_sum, product.args[0].args):
            yield with_part_replaced(product, inner, substitute(inner.args[0], {inner.args[1]: product.args[1]}))


def _edits(side: Term) -> Iterator[Term]:
    """Yield the side with one of the usual slips undone: a lost 2 or a wrong sign."""
    for part in dict.fromkeys(side.walk()):
        if part.op == Op.ADD:
            places = range(len(part.args))
            # A cross term may have been multiplied out into two.
            pairs = pairwise(places) if part is side else ()
            for chosen in (*zip(places), *pairs):
                yield from (with_part_replaced(side, part, edited) for edited in _rescaled(part, chosen))


def _as_bracket(factor: Term) -> Term:
    """Return a′ + b′ for (a + b)′, and any other factor as it is."""
    is_transposed = factor.op == Op.TRANSPOSE and factor.args[0].op == Op.ADD
    return add(*[node(Op.TRANSPOSE, each) for each in factor.args[0].args]) if is_transposed else factor


def _without_cross_terms(side: Term) -> Iterator[Term]:
    """Yield the side with ac + bd, and with ac − bd, for one product that ends in (a + b)(c + d) or is (a + b)²."""
    for part in dict.fromkeys(side.walk()):
        is_square = part.op == Op.POW and part.args[1].data == 2
        factors = part.args[:1] * 2 if is_square else part.args if part.op == Op.MUL else ()
        brackets = list(map(_as_bracket, factors[-2:]))
        if brackets and all(each.op == Op.ADD and len(each.args) == 2 for each in brackets):
            first, last = map(mul, brackets[0].args, brackets[1].args)
            yield from (
                with_part_replaced(side, part, mul(*factors[:-2], each)) for each in (first + last, first - last)
            )


def _quotient_squared(part: Term) -> Term:
    """Return a²/b² for (a/b)², and any other term as it is."""
    is_quotient = part.op == Op.POW and part.args[0].op == Op.DIV
    return part.args[0].with_args([each ** part.args[1] for each in part.args[0].args]) if is_quotient else part


def has_loose_member(term: Term) -> bool:
    """True if the term has an indexed symbol, such as xᵢ, that is outside every sum over i and every E, Var or Cov.

    So xᵢΣyⱼ has one, but Σxᵢ and E[xᵢ] do not.
    """
    return bool(term.free) and term.op not in MOMENTS and (term.op == Op.SYM or any(map(has_loose_member, term.args)))


def takes_a_member_out(step: Term) -> bool:
    """True if an equation wrongly takes an indexed factor out of a sum, as Σeᵢŷᵢ = ŷᵢΣeᵢ does.

    That is, both sides have a Σ, and the left has no free index. But the right has a symbol such as ŷᵢ outside every
    sum and moment.
    """
    left, right = step.args
    return step.op == Op.EQ and Op.SUM in left.ops & right.ops and not left.free and has_loose_member(right)


class HiddenSlips:
    """Finds slips of algebra that leave a step true, because the term that they spoil is zero.

    Each method may raise TooMuchWorkError.
    """

    def __init__(
        self, problem: ProofProblem, comparison: Comparison, consequences: Consequences, work: AnswerWork
    ) -> None:
        self._problem, self._comparison, self._consequences, self._work = problem, comparison, consequences, work

    def mended(self, step: Term) -> Term | None:
        """Return the identity that a true equation becomes once a lost factor of 2 or a wrong sign in it is corrected.

        Return None if the step is an identity already, is no equation, or no such edit is found.
        """
        value = self._comparison.value
        if step.op != Op.EQ or value(step.args[0]) == value(step.args[1]):
            return None
        if self._problem.setting.shapes:
            return self._mended_matrices(step)
        return self._work.result_of(self._mended_sums, step) or self._mended_covariance(step)

    def splits_a_product(self, step: Term) -> bool:
        """True if the equation seems to use the false rule Σaᵢbᵢ = (Σaᵢ)(Σbᵢ) on its right side.

        That is, it is no identity, but becomes one when those two sums are merged. Always False in a model of matrices.
        """
        if step.op != Op.EQ or self._problem.setting.shapes:
            return False
        left, right = step.args
        merged = [with_part_replaced(right, part, each) for part in right.walk() for each in _with_sums_merged(part)]
        self._work.spend(_WORK_FOR_A_SIGN * size(step) * len(merged))
        return any(self._is_identity(left, each) for each in merged) and not self._is_identity(left, right)

    def omits_cross_terms(self, step: Term, has_a_reason: bool) -> bool:
        """True if an equation multiplies two brackets but drops the cross terms, as Σ(xᵢ − x̄)² = Σ(xᵢ² − x̄²) does.

        A step with a moment gives False. If the answer `has_a_reason` for some term to be zero, only an omission inside
        a sum counts.
        """
        if step.op != Op.EQ or not MOMENTS.isdisjoint(step.ops):
            return False
        left, right = step.args
        summed = [part.args[0] for part in right.walk() if part.op == Op.SUM]
        is_in_one_sum = len(summed) == 1 and Op.ADD in summed[0].ops
        if has_a_reason and not is_in_one_sum:
            return False
        value = self._comparison.value_when_split if is_in_one_sum else self._comparison.value
        starts = dict.fromkeys([left, rewrite(self._problem.unfolded(left, _is_member), _quotient_squared)])
        edited = [each for start in starts for each in islice(_without_cross_terms(start), _MOST_EDITS)]
        return value(right) not in map(value, starts) and value(right) in map(value, edited)

    def _mended_matrices(self, step: Term) -> Term | None:
        """Return the product of two brackets multiplied out, if the step has a wrong multiple of one of its terms."""
        left, right = step.args
        if next(_without_cross_terms(left), None) is None or self._consequences.by_rearranging(step):
            return None
        edited = islice(_edits(right), _MOST_EDITS)
        return next(filter(self._consequences.by_rearranging, [step.with_args([left, each]) for each in edited]), None)

    def _mended_sums(self, step: Term) -> tuple[Term | None, int]:
        left, right = step.args
        # No edit brings in a moment or takes one away, and only a sum is multiplied out.
        has_same_moments = left.ops & MOMENTS == right.ops & MOMENTS
        if not has_same_moments or Op.SUM not in step.ops or self._is_identity(left, right):
            return None, 0
        edited = [(left, each) for each in islice(_edits(right), _MOST_EDITS)]
        edited += [(each, right) for each in islice(_edits(left), _MOST_EDITS)]
        found = next((step.with_args(sides) for sides in edited if self._is_identity(*sides)), None)
        return found, _WORK_FOR_A_SIGN * size(step) * len(edited)

    def _is_identity(self, left: Term, right: Term) -> bool:
        """True if the sides agree once sums are multiplied out, whatever the estimates and the means may be."""
        one, other = (
            self._comparison.value_when_split(self._problem.unfolded(self._comparison.written_out(side), _is_member))
            for side in (left, right)
        )
        return one == other

    def _mended_covariance(self, step: Term) -> Term | None:
        """Return the rule for the variance of a sum, if the step has it with a wrong multiple of the covariance."""
        left, right = step.args
        if left.op not in MOMENTS or right.op != Op.ADD:
            return None
        places = tuple(at for at, term in enumerate(right.args) if Op.COV in term.ops)
        start = self._problem.unfolded(left, lambda part: not part.args and part.data not in right.names)
        if not places or self._consequences.by_rearranging(step.with_args([start, right])):
            return None
        for edited in _rescaled(right, places):
            if self._consequences.by_rearranging(step.with_args([start, edited])):
                return step.with_args([left, edited])
        return None


def _is_member(symbol: Term) -> bool:
    return bool(symbol.args)
