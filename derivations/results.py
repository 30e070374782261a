r"""The catalogue's results as SymPy relations, each under its name with underscores.

>>> from derivations.results import weights_sum
>>> weights_sum
Eq(Sum(k[i], (i, 1, n)), 0)
"""

from pathlib import Path

from sympy.core.relational import Relational

from derivations.steps import catalogue
from derivations.steps.sympy_forms import in_sympy
from derivations.terms.notation import notation as find_notation
from derivations.terms.operators import Op
from derivations.terms.regression import coefficient_formula
from derivations.terms.term import equal

__all__ = ["equations", "givens"]


def equations(name: str, notation: str | Path = "default") -> list[Relational]:
    """Everything that the result of this name shows, the main statement last."""
    course = find_notation(notation)
    return [in_sympy(formula, catalogue.setting_of(name, course)) for formula in catalogue.formulas(name, course)]


def givens(name: str, notation: str | Path = "default") -> list[Relational]:
    """What the symbols in that result stand for, and then any constraints that it needs."""
    course = find_notation(notation)
    setting = catalogue.setting_of(name, course)
    used = setting.names_used_by(*catalogue.formulas(name, course))
    meanings = [each for each in setting.definitions.values() if each.head.data in used]
    defining = [
        equal(each.head, coefficient_formula(each.body) if each.body.op == Op.COEF else each.body) for each in meanings
    ]
    return [in_sympy(relation, setting) for relation in (*defining, *setting.constraints)]


def __getattr__(name: str) -> Relational:
    if name.replace("_", "-") not in catalogue.NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return equations(name.replace("_", "-"))[-1]


def __dir__() -> list[str]:
    return [*__all__, *[name.replace("-", "_") for name in catalogue.NAMES]]
