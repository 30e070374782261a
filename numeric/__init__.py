"""Exact evaluation of terms on concrete samples, fitting and simulation.

Each name is imported when first used, so that the exact judge loads neither NumPy nor SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from numeric.errors import DataError

if TYPE_CHECKING:
    from numeric.fitting.result import Fit
    from numeric.fitting.samples import fit, fit_file
    from numeric.fitting.summaries import fit_groups, fit_summary

__all__ = ["DataError", "Fit", "fit", "fit_file", "fit_groups", "fit_summary"]

_HOMES = {
    "Fit": "result",
    "fit": "samples",
    "fit_file": "samples",
    "fit_groups": "summaries",
    "fit_summary": "summaries",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"{__name__}.fitting.{_HOMES[name]}"), name)
    return found
