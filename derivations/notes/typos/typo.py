"""A typing slip that the form of a formula shows."""

from typing import NamedTuple


class Typo(NamedTuple):
    """A typing slip. `reason` says what cannot be right, and `help` what was probably meant."""

    reason: str
    help: str
