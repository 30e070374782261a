"""Terms to and from SymPy expressions. No text is ever evaluated: a name is only matched against patterns."""

from derivations.terms.sympy_bridge.reader import facts_of, from_sympy, shapes_of
from derivations.terms.sympy_bridge.writer import to_sympy

__all__ = ["facts_of", "from_sympy", "shapes_of", "to_sympy"]
