"""Exact evaluation of terms on concrete samples, fitting and simulation.

Each name is imported when first used, so that the exact judge loads neither NumPy nor SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from numeric.errors import DataError

if TYPE_CHECKING:
    from numeric.fitting.result import Fit as Fit
    from numeric.fitting.samples import fit as fit
    from numeric.fitting.samples import fit_file as fit_file
    from numeric.fitting.summaries import fit_groups as fit_groups
    from numeric.fitting.summaries import fit_summary as fit_summary
    from numeric.judge import Check as Check
    from numeric.judge import Counterexample as Counterexample
    from numeric.judge import cross_check as cross_check
    from numeric.judge import evaluate as evaluate
    from numeric.judge import find_counterexample as find_counterexample
    from numeric.judge import find_sample as find_sample

_EXPORTS = {
    "fitting.result": ("Fit",),
    "fitting.samples": ("fit", "fit_file"),
    "fitting.summaries": ("fit_groups", "fit_summary"),
    "judge": ("Check", "Counterexample", "cross_check", "evaluate", "find_counterexample", "find_sample"),
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names}
__all__ = ["DataError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return found
