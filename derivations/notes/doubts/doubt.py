"""A doubt, and how much it counts."""

from enum import IntEnum
from typing import NamedTuple


class DoubtWeight(IntEnum):
    """How strongly a doubt speaks against reporting a failing step as a mistake: GRAVE, SERIOUS or SLIGHT.

    A grave doubt leaves the step unchecked, and a serious one allows at most a warning. Other evidence can outweigh a
    slight one. A smaller value counts more.
    """

    # The step is not understood well enough to be called false.
    GRAVE = 0
    # The step may not be meant as an identity, or something in it is not understood. It is never an error.
    SERIOUS = 1
    # The step may use a fact that was not read. Its own chain, or a proved repair, can show that it does not.
    SLIGHT = 2


class Doubt(NamedTuple):
    """One reason why a step of the notes that fails its check may not be the author's mistake, with its `weight`.

    For example, a symbol may have a meaning that was not read. If the step is left unchecked, the report may show the
    `code` and the `reason`.
    """

    weight: DoubtWeight
    code: str
    reason: str
