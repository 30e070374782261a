"""A quick test that turns away most edits before they are read in context and sent to the prover."""

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.work_limits import OutOfReachError, UndefinedError, WorkBudget
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Setting
from derivations.terms.term import Term

# With these, equal sides may have different normal forms until the prover has worked on them.
_NEEDS_PROVER = frozenset({Op.DELTA, Op.DIFF, Op.CALL, Op.TRANSPOSE, Op.MATRIX, Op.ENTRY})


class QuickFilter:
    """A cheap test that discards wrong corrections of a false equation, before the full prover is tried on them.

    It simplifies both sides of the corrected equation to a canonical form, and rejects it if they differ. An equation
    that it lets through must still be proved. Call `learn` to give it a setting, and then `rejects`.
    """

    def __init__(self, budget: WorkBudget) -> None:
        self._budget = budget
        self._normalisers: dict[tuple[frozenset[str], bool], Normaliser] = {}

    @staticmethod
    def _key(claim: Term) -> tuple[frozenset[str], bool]:
        return claim.names, MOMENTS.isdisjoint(claim.ops)

    def learn(self, claim: Term, setting: Setting) -> None:
        """Remember `setting` as the one in which `rejects` tests all later claims with the same symbols as `claim`.

        Claims with an E, Var or Cov are filed apart from those with none. Nothing is done if a setting is already filed
        for such claims, or if this one has constraints or matrices.
        """
        if not setting.constraints and not setting.shapes and self._key(claim) not in self._normalisers:
            self._normalisers[self._key(claim)] = Normaliser(setting, self._budget)

    def rejects(self, claim: Term) -> bool:
        """True if the equation cannot be proved, since its sides have different normal forms or one is undefined.

        False says nothing: it is also the answer if `learn` has given no setting for the claim's symbols.
        """
        normaliser = self._normalisers.get(self._key(claim))
        if normaliser is None or claim.op != Op.EQ or not _NEEDS_PROVER.isdisjoint(claim.ops):
            return False
        try:
            difference = normaliser.reduced(normaliser.value(claim.args[0]) - normaliser.value(claim.args[1]))
        except UndefinedError:
            return True
        except OutOfReachError:
            self._normalisers[self._key(claim)] = Normaliser(normaliser.setting, self._budget)
            return False
        return bool(difference) and not any(atom.op == Op.DELTA for atom in difference.atoms())
