"""Derive, prove and check the algebra of least squares for every sample size.

Each name is imported when first used, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derivations.errors import InputError

if TYPE_CHECKING:
    from derivations.api import derive
    from derivations.claims import prove
    from derivations.notes import check, check_text
    from derivations.verification import verify

__all__ = ["InputError", "check", "check_text", "derive", "prove", "verify"]

_MODULE_OF = {"prove": "claims", "check": "notes", "check_text": "notes", "derive": "api", "verify": "verification"}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
