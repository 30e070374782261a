"""Running Python's garbage collector less often, since proofs make many small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# At its default rates the collector takes a sixth of the time, mostly on old objects. Young ones are best freed soon.
THRESHOLDS = (1_000, 40, 300)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Raise the garbage collector's thresholds inside the block, and restore them after it.

    If the collector is off, or already runs as seldom, nothing changes.
    """
    before = gc.get_threshold()
    if not 0 < before[0] < THRESHOLDS[0]:
        yield
        return
    gc.set_threshold(*THRESHOLDS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
