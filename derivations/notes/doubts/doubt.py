"""A doubt, and how much it counts."""

from enum import IntEnum
from typing import NamedTuple


class DoubtWeight(IntEnum):
    """How much a doubt counts against calling a step wrong. A smaller value counts more."""

    # The step is not understood well enough to be called false.
    GRAVE = 0
    # The step may not be meant as an identity, or something in it is not understood. It is never an error.
    SERIOUS = 1
    # The step may use a fact that was not read. Its own chain, or a proved repair, can show that it does not.
    SLIGHT = 2


class Doubt(NamedTuple):
    """One reason why a failing step may not be a slip. If the step is left unchecked, `code` and `reason` are shown."""

    weight: DoubtWeight
    code: str
    reason: str
