"""The kernel's normaliser: the scalar core with every subject added. Other packages use this one."""

from __future__ import annotations

from contextlib import suppress

from derivations.kernel.designs import DesignRules
from derivations.kernel.events.operators import EventRules
from derivations.kernel.matrices.operators import Matrices
from derivations.kernel.moments.limits import ScalarLimits
from derivations.kernel.moments.operators import add_moments
from derivations.kernel.scalar.geometric import GeometricSums
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.shifts import ShiftedSums
from derivations.kernel.work_limits import OutOfReachError, UndefinedError, WorkBudget
from derivations.terms.operators import Op, Operator
from derivations.terms.setting import Setting
from derivations.terms.term import Term


class Normaliser(ScalarNormaliser):
    """Finds the normal form of any term in one setting. Work is counted against the budget, if one is given.

    It records the side conditions of the terms that it meets, and the assumptions and definitions that it uses.
    """

    def __init__(self, setting: Setting, budget: WorkBudget | None = None) -> None:
        super().__init__(setting, budget)
        # One line for each subject, after the subjects that it builds on.
        self.shifts = ShiftedSums(self)
        self.geometric = GeometricSums(self)
        DesignRules(self)
        self.moments = add_moments(self)
        self.limits = ScalarLimits(self, self.moments)
        self.events = EventRules(self, self.moments)
        self.matrices = Matrices(self, self.moments, self.limits)

    @property
    def operators(self) -> frozenset[Operator]:
        """The operators for which there is a rule that gives a normal form, as a number or as a matrix."""
        return frozenset([*self.rules.value, *self.matrices.rules])

    def prepare(self, claim: Term) -> None:
        """Record what in a claim bears on normal forms: its limits, events, inverses and partitioned matrices.

        Call it before normalising the claim.
        """
        self.limits.note_named_limits(claim)
        self.geometric.claim = claim
        meanings = [self.setting.meaning(name) for name in sorted(self.setting.names_used_by(claim))]
        terms = [claim, *[meaning.body for meaning in meanings if meaning]]
        self.events.prepare(terms)
        self.matrices.inverses.prepare(claim, terms)
        written_out = [term for term in (*terms, *self.setting.constraints) if Op.MATRIX in term.ops]
        if blocks := [part for term in written_out for part in term.walk() if part.op == Op.MATRIX]:
            trial = Normaliser(self.setting, self.budget).matrices
            for term in blocks:
                with suppress(OutOfReachError, UndefinedError):
                    trial.value(term)
            self.matrices.explicit.cuts |= trial.explicit.cuts
