"""Derivations as data: rules propose the steps, the kernel proves each, and `layout` makes them a document."""

from derivations.steps.derivation import Derivation
from derivations.steps.questions import derive

__all__ = ["Derivation", "derive"]
