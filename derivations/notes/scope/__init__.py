"""Phase 3: from a document's facts to the readings of one step. Nothing here depends on whether a claim is true."""

from derivations.notes.scope.step_scope import StepScope

__all__ = ["StepScope"]
