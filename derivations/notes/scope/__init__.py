"""Phase 3: build the readings of one step from a document's facts. Nothing here depends on whether a claim is true.

`step_scope` puts a reading together from the `meanings` of its symbols, its `assumptions`, and the `relations` near it.
"""

from derivations.notes.scope.step_scope import StepScope

__all__ = ["StepScope"]
