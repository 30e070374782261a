"""The terms of a derivation as SymPy objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.steps.algebra.arithmetic import Algebra
from derivations.terms.setting import Setting
from derivations.terms.term import Term

if TYPE_CHECKING:
    from sympy import Basic


def in_sympy(term: Term, setting: Setting, *, bars: bool = False) -> Basic:
    """Return the term in SymPy, with each matrix of the setting a MatrixSymbol. With `bars`, x̄ is the Symbol xbar."""
    from derivations.terms.sympy_bridge import to_sympy

    algebra = Algebra(setting)
    heads = [meaning.head for meaning in setting.definitions.values() if algebra.is_matrix(meaning.head)]
    return to_sympy(term, {**setting.shapes, **{head.data: algebra.dimensions(head) for head in heads}}, bars=bars)
