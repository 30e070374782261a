"""Doubts: what could explain a step that fails, other than a slip.

They are read off the step's form and the document's facts, with no proof. To add one, yield it from the module that
looks at the same evidence: `about_symbols`, `about_events`, `about_form`, `about_laws` or `about_context`.
"""

from derivations.notes.doubts.about_context import doubts_about_context
from derivations.notes.doubts.about_events import doubts_about_events
from derivations.notes.doubts.about_form import doubts_about_form
from derivations.notes.doubts.about_laws import doubts_about_laws
from derivations.notes.doubts.about_symbols import doubts_about_symbols
from derivations.notes.doubts.doubt import Doubt, DoubtWeight
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Interpretation

__all__ = ["Doubt", "DoubtWeight", "find_doubts"]


def find_doubts(scope: StepScope, reading: Interpretation) -> list[Doubt]:
    """Return every reason why a failing step, as interpreted in `reading`, may not be a mistake; gravest first."""
    found = [
        *doubts_about_symbols(scope, reading),
        *doubts_about_events(scope, reading),
        *doubts_about_form(scope, reading),
        *doubts_about_laws(scope, reading),
        *doubts_about_context(scope, reading),
    ]
    return sorted(found, key=lambda doubt: doubt.weight)
