"""Matching the summands on the two sides of a step, to see whether it works each of them out rightly.

Σ E[xᵢ²] − n E[x̄²] = nσ² − n(σ²/n) is true, but only because μ² is lost twice.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from derivations.marking.proofs.tools import ProblemTools
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, add, equal, rewrite

_MOST_SUMMANDS = 8


def _brackets(side: Term, into_sums: bool) -> Iterator[Term]:
    """Yield each outermost addition in which the side is linear: a factor, a numerator, or what E is taken of.

    With `into_sums`, what a sum adds up is looked into as well, unless the sum is inside an expectation.
    """
    if side.op == Op.ADD:
        yield side
    elif side.op in (Op.MUL, Op.NEG, Op.DIV, Op.E) or (into_sums and side.op == Op.SUM):
        for part in side.args if side.op == Op.MUL else side.args[:1]:
            yield from _brackets(part, into_sums and side.op != Op.E)


def _parted(side: Term, brackets: Sequence[Term]) -> list[Term]:
    """Return the side once for each summand of its bracket; or the side alone, unless it has just one bracket."""
    if len(brackets) != 1:
        return [side]

    def with_only(summand: Term) -> Term:
        return rewrite(side, lambda part: summand if part is brackets[0] else part)

    return list(map(with_only, brackets[0].args))


def _is_written_as_zero(term: Term) -> bool:
    return term is ZERO or (term.op in (Op.NEG, Op.MUL) and any(map(_is_written_as_zero, term.args)))


def _moments(side: Term) -> set[Term]:
    return {part for part in side.walk() if part.op in MOMENTS}


class Summands:
    """Splits both sides of a student's true equation into summands, to check that it is right term by term.

    This finds two slips that cancel. A constant factor, a sum or an expectation round a whole side is taken into each
    summand. Each method may raise TooMuchWorkError.
    """

    def __init__(self, equation: Term, tools: ProblemTools) -> None:
        self._equation, self._tools = equation, tools
        left, right = equation.args
        setting = tools.problem.setting
        # What cancels on the right must come from the left, whether or not that is random.
        fully_parted = _parted(right, list(_brackets(right, into_sums=False)))
        all_cancels = len(fully_parted) == 2 and self._cancel(fully_parted) and not setting.shapes
        brackets = [
            each
            for each in _brackets(left, into_sums=True)
            if each is left or all_cancels or _moments(each) or (Op.E in left.ops and setting.is_random(each))
        ]
        self._left = _parted(left, brackets)
        is_parted = right.op == Op.ADD or (len(self._left) > 1 and not setting.shapes)
        self._right = _parted(right, list(_brackets(right, left.op == Op.SUM)) if is_parted else [])
        # The summands that are zero and have no counterpart on the right.
        self._dropped = [each for each in self._left if _is_written_as_zero(each) and ZERO not in right.args]
        if len(self._left) - len(self._dropped) > len(self._right) > 1:
            self._dropped = [each for each in self._left if tools.levels.is_zero(each)]
        self._left = [each for each in self._left if each not in self._dropped] or [left]

    def evaluations(self) -> list[Term]:
        """Split a step that works out moments term by term into one equation for each summand that it changes.

        E[a] + E[b] = μ + 0 gives [E[a] = μ, E[b] = 0]. Return [] if the step works out no moment, has only one summand,
        or has summands that do not match their values in order.
        """
        if not self._works_out_a_moment() or not 1 < len(self._left) <= len(self._right) <= _MOST_SUMMANDS:
            return []
        pairs = self._matched_in_order(self._left, self._right) or []
        zeros = [(each, ZERO) for each in self._dropped if pairs]
        return [equal(one, other) for one, other in (*pairs, *zeros) if one is not other]

    def first_without_its_value(self) -> Term | None:
        """Return the first summand of the left side that equals no summand of the right side; or None.

        The equation as a whole is true, so such a summand suggests two slips that cancel. The result is None unless the
        step plainly goes term by term. That takes two of three signs: it works out moments, it keeps the number of
        summands, or it leaves summands that cancel.
        """
        left, right = self._left, self._right
        if not len(left) <= len(right) <= _MOST_SUMMANDS or len(right) == 1:
            return None
        signs = [self._works_out_a_moment(), len(left) == len(right), self._cancel(right)]
        # What is common to the means in E[yₙ − y₁] may cancel unwritten. In a second moment, that is a usual slip.
        side = self._equation.args[0]
        is_in_one_mean = len(_moments(side)) == 1 and not any(Op.POW in each.ops for each in _moments(side))
        if is_in_one_mean and Op.E in side.ops and not self._cancel(right):
            return None
        is_pair = len(left) == len(right) == 2 and self._cancel(right)
        if sum(signs) < 2 or (not is_pair and self._tools.consequences.by_rearranging(self._equation)):
            return None
        if len(left) == 1:
            return left[0] if self._has_nothing_to_cancel(left[0]) else None
        # Beside moments, a constant that does not come across as it is has been merged with their values.
        is_merged = self._works_out_a_moment() and any(not _moments(each) and each not in right for each in left)
        if (is_merged and not self._cancel(right)) or self._matched_in_order(left, right):
            return None
        return next((one for one in left if not any(self._are_equal(one, other) for other in right)), None)

    def _works_out_a_moment(self) -> bool:
        left, right = self._equation.args
        only_rewrites_inside = left.op == right.op == Op.E
        return not only_rewrites_inside and not _moments(left) <= _moments(right)

    def _cancel(self, terms: Sequence[Term]) -> bool:
        """True if two of the terms differ only in sign."""
        value = self._tools.comparison.value
        summands = [each for each in terms if each.names & self._tools.problem.names]
        return any(value(one) == value(-other) for one, other in combinations(summands, 2))

    def _has_nothing_to_cancel(self, term: Term) -> bool:
        """True if no minus sign is in the term, or can hide in a symbol whose moment it takes."""
        defined = self._tools.problem.setting.definitions
        return Op.NEG not in term.ops and all(each.names.isdisjoint(defined) for each in _moments(term))

    def _matched_in_order(self, left: Sequence[Term], right: Sequence[Term]) -> list[tuple[Term, Term]] | None:
        """Cut the right summands into runs, and return each left summand with the run that equals it; or None."""
        if len(left) == 1:
            return [(left[0], add(*right))]  # The equation is true, so what remains of its sides is equal.
        for length in range(1, len(right) - len(left) + 2):
            run = add(*right[:length])
            if self._are_equal(left[0], run) and (rest := self._matched_in_order(left[1:], right[length:])):
                return [(left[0], run), *rest]
        return None

    def _are_equal(self, one: Term, other: Term) -> bool:
        tools = self._tools
        if other is ZERO:
            return tools.levels.is_zero(one)
        return one is other or tools.consequences.in_setting(equal(one, other), tools.problem.setting)
