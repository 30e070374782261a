"""Whether one true relation follows from others by rearranging alone, with no lemma and no assumption of the model."""

from derivations.marking.judge import holds
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import ARITHMETIC, Comparison
from derivations.marking.proofs.levels import bare_setting
from derivations.marking.work import AnswerWork
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.signs import is_never_negative
from derivations.terms.setting import Setting
from derivations.terms.term import Term, sym


class Consequences:
    """Tests whether a relation follows from given premises by limited means, for marking proofs of one problem.

    `by_school_algebra` treats each sum, moment and symbol as an unknown number. `by_rearranging` may also use the rules
    for sums, moments and matrices, but no definition of β̂₁ or kᵢ and no assumption about the errors. `in_setting` uses
    all that a given setting assumes.
    """

    def __init__(self, problem: ProofProblem, comparison: Comparison, work: AnswerWork) -> None:
        self._problem, self._value, self._work = problem, comparison.value, work
        self._context = RuleContext(problem.setting)
        self._bare = bare_setting(problem)

    def in_setting(self, relation: Term, setting: Setting, *premises: Term) -> bool:
        """True if the relation is proved from the `premises` and the definitions and assumptions of `setting`.

        False means only that no proof was found. The work is charged to the current answer, which may raise
        TooMuchWorkError.
        """
        return self._work.result_of(holds, relation, setting, *premises)

    def by_rearranging(self, relation: Term, *premises: Term) -> bool:
        """True if the relation is proved from the `premises` by the general rules for sums, moments and matrices alone.

        Symbols such as β̂₁ and kᵢ are taken as arbitrary, and nothing is assumed about the errors.
        """
        return self.in_setting(relation, self._bare, *premises)

    def by_school_algebra(self, relation: Term, *premises: Term) -> bool:
        """True if the relation is proved from the `premises` by elementary algebra, given that no square is negative.

        Each sum, moment and symbol is treated as an unknown number. In a problem with matrices, this is the same as
        `by_rearranging`.
        """
        if self._problem.setting.shapes:
            return self.by_rearranging(relation, *premises)
        return self._work.result_of(self._holds_of_letters, relation, *premises)

    def _holds_of_letters(self, relation: Term, *premises: Term) -> tuple[bool, int]:
        positive = {self._problem.setting.size.data}
        wanted, *known = (
            each.with_args([self._opaque(side, positive) for side in each.args]) for each in (relation, *premises)
        )
        return holds(wanted, Setting(positive=frozenset(positive)), *known)

    def _opaque(self, term: Term, positive: set[str]) -> Term:
        """Return the term with a letter for each part that is not arithmetic. Those of known sign join `positive`."""
        if term.op in ARITHMETIC:
            return term.with_args([self._opaque(arg, positive) for arg in term.args])
        letter = sym(f"part {self._value(term)}")
        if is_never_negative(self._problem.with_sums_written_out(term), self._context):
            positive.add(letter.data)
        return letter
