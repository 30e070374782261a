"""A typing slip that the form of a formula shows."""

from typing import NamedTuple

from derivations.latex import SyntaxNode


class Typo(NamedTuple):
    """A part of a formula that cannot be what was meant.

    `reason` says what is wrong with it, and `help` what was probably meant.
    """

    part: SyntaxNode
    reason: str
    help: str
