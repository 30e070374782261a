"""What can be said for a step that fails as it was read, and how small a slip must be to outweigh it."""

from typing import NamedTuple

from derivations.notes.reading.statements import Link
from derivations.notes.repair import Size


class Objection(NamedTuple):
    """A reason not to refute a step. A proved repair no larger than `yields_to` is the better explanation.

    A true step is almost never one sign away from an identity, and is now and then one factor away. So the more the
    text bears an objection out, the smaller the repair must be.
    """

    code: str
    reason: str
    yields_to: Size = Size.NONE
    # Symbols to which the text may give a meaning that was not found. A repair must not work by getting rid of them.
    keeps: frozenset[str] = frozenset()
    # Another step that would explain this one, and is itself in doubt.
    source: Link | None = None
