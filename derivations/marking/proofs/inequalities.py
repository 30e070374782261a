"""The inequalities that one answer has earned, and which others follow from them."""

from itertools import permutations

from derivations.marking.proofs.comparison import Comparison
from derivations.marking.proofs.knowledge import Knowledge
from derivations.marking.proofs.levels import ROUTINE
from derivations.marking.proofs.step_size import SizeOptions, StepSize
from derivations.marking.proofs.tools import ProblemTools
from derivations.steps.algebra.products import is_full_sum
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, equal, substitute

_MOST_PREMISES, _MOST_FORMS = 20, 3


def _is_cauchy_schwarz(relation: Term, comparison: Comparison) -> bool:
    """True if one side of a true inequality is (Σaᵢbᵢ)², and the other is Σaᵢ² Σbᵢ²."""
    for one, other in permutations(comparison.written_out(relation).args):
        sums = (one.args[0], *other.args) if one.op == Op.POW and other.op == Op.MUL else ()
        if len(sums) == 3 and all(map(is_full_sum, sums)):
            product, first, second = (substitute(each.args[0], {each.args[1]: sums[0].args[1]}) for each in sums)
            return comparison.value(product**2) == comparison.value(first * second)
    return False


class Inequalities:
    """Keeps the inequalities accepted so far in a student's proof, in `earned`, and decides whether another follows.

    It also uses the accepted equations, which are in `known`. Each method may raise TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools, known: Knowledge, cites_cauchy_schwarz: bool) -> None:
        self._tools, self._known, self._cites_cauchy_schwarz = tools, known, cites_cauchy_schwarz
        self.earned: list[Term] = []

    def equal_to(self, term: Term) -> list[Term]:
        """Return the term, then each side of the student's accepted equations that those equations show to equal it."""
        sides = dict.fromkeys(side for each in self._known.equations for side in each.args if side.free == term.free)
        return [term, *[side for side in sides if side is not term and self._known.gives(equal(term, side))]]

    def follows(self, relation: Term) -> bool:
        """True if the inequality is a short step from the relations accepted so far in a student's proof.

        The step may use elementary algebra, earlier results, and the fact that no square is negative. It may also
        rewrite each side of an accepted inequality by one small step. The inequality is not recorded.
        """
        consequences, problem = self._tools.consequences, self._tools.problem
        if relation in problem.setting.constraints:
            return True
        if problem.setting.shapes and consequences.by_rearranging(relation):
            is_a_claim = any(consequences.by_rearranging(goal) for goal in problem.goals if goal.op != Op.EQ)
            return bool(self.earned) or not is_a_claim
        left, right = relation.args
        if self._cites_cauchy_schwarz and _is_cauchy_schwarz(relation, self._tools.comparison):
            return True
        # Each side, or their difference, may be replaced by a term that is shown to equal it.
        lefts, rights, differences = (self.equal_to(each)[-_MOST_FORMS:] for each in (left, right, left - right))
        forms = [relation.args, *[(one, other) for one in lefts for other in rights]]
        forms += [(each, ZERO) for each in differences]
        if any(consequences.by_school_algebra(relation.with_args(sides)) for sides in dict.fromkeys(forms)):
            return True
        parts = set(self._tools.comparison.written_out(relation).walk())
        lemmas = [each for each in self._tools.facts.lemmas if each.args[0] in parts]
        premises = [*reversed(self.earned), *reversed(self._known.equations)][:_MOST_PREMISES]
        if consequences.by_school_algebra(relation, *premises, *lemmas):
            return True
        if not problem.setting.shapes and any(self._is_routine(relation, each) for each in self.earned[-_MOST_FORMS:]):
            return True
        return any(self._rewrites_each_side(relation, each) for each in self.earned if each.op == relation.op)

    def _is_routine(self, inequality: Term, premise: Term) -> bool:
        """True if one inequality follows from the other by school algebra, once constants have left their sums."""
        form = self._tools.levels.form
        forms = [each.with_args([form(side, ROUTINE) for side in each.args]) for each in (inequality, premise)]
        return self._tools.consequences.by_school_algebra(*forms)

    def _rewrites_each_side(self, inequality: Term, other: Term) -> bool:
        """True if each side of one inequality is one step from the same side of the other."""
        sizes = StepSize(self._tools, self._known, SizeOptions(limit=1))
        return all(sizes.is_within_limit(equal(*sides)) for sides in zip(inequality.args, other.args, strict=True))
