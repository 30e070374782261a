r"""The catalogue's results as SymPy relations, each under its name with underscores.

>>> from derivations.results import weights_sum
>>> weights_sum
Eq(Sum(k[i], (i, 1, n)), 0)
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from derivations.steps import catalogue
from derivations.steps.algebra import Algebra
from derivations.terms.notation import notation as find_notation
from derivations.terms.printing.writer import fit_formula
from derivations.terms.setting import Setting
from derivations.terms.sympy_bridge import to_sympy
from derivations.terms.term import Term, equal

__all__ = ["equations", "givens"]


def _in_sympy(terms: Iterable[Term], setting: Setting) -> list[Any]:
    algebra = Algebra(setting)
    heads = [meaning.head for meaning in setting.definitions.values() if algebra.is_matrix(meaning.head)]
    return [to_sympy(term, {**setting.shapes, **{head.data: algebra.sides(head) for head in heads}}) for term in terms]


def equations(name: str, notation: str | Path = "default") -> list[Any]:
    """Everything that the result of this name shows, the main statement last."""
    course = find_notation(notation)
    return _in_sympy(catalogue.formulas(name, course), catalogue.setting_of(name, course))


def givens(name: str, notation: str | Path = "default") -> list[Any]:
    """What the symbols in that result stand for, and then any constraints that it needs."""
    course = find_notation(notation)
    setting = catalogue.setting_of(name, course)
    used = setting.reach(*catalogue.formulas(name, course))
    meanings = [each for each in setting.definitions.values() if each.head.data in used]
    defining = [equal(each.head, fit_formula(each.body) if each.body.op == "coef" else each.body) for each in meanings]
    return _in_sympy([*defining, *setting.constraints], setting)


def __getattr__(name: str) -> Any:
    if name.replace("_", "-") not in catalogue.NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return equations(name.replace("_", "-"))[-1]


def __dir__() -> list[str]:
    return [*__all__, *[name.replace("-", "_") for name in catalogue.NAMES]]
