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
from derivations.terms.sample_formulas import coefficient_formula
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import Term, add, equal, total

__all__ = ["equations", "givens"]


def equations(name: str, notation: str | Path = "default") -> list[Relational]:
    """Return the statements of the built-in result with this name, as SymPy relations, with the main one last.

    `name` is a name in the catalogue of results, such as "slope-variance". `notation` is a preset's name or a TOML
    file, and chooses the symbols. Raises InputError for an unknown name.
    """
    course = find_notation(notation)
    return [in_sympy(formula, catalogue.setting_of(name, course)) for formula in catalogue.formulas(name, course)]


def _defining(meaning: Definition, setting: Setting) -> Term:
    """Return the equation that defines a symbol. For one of several slopes that is its normal equation."""
    body = meaning.body
    if body.op != Op.COEF:
        return equal(meaning.head, body)
    weight, row, size, response, *regressors = body.args
    if len(regressors) <= 2:
        return equal(meaning.head, coefficient_formula(body))
    fit = {each.body.data: each.head for each in setting.definitions.values() if each.body.args == body.args}
    residual = response - add(*[fit[position] * regressor for position, regressor in enumerate(regressors)])
    return equal(total(weight * regressors[body.data] * residual, row, size), 0)


def givens(name: str, notation: str | Path = "default") -> list[Relational]:
    """Return, as SymPy relations, the definitions of the symbols in the named result, and then its constraints.

    The model's equation and its assumptions about the errors are not included.
    """
    course = find_notation(notation)
    setting = catalogue.setting_of(name, course)
    used = setting.names_used_by(*catalogue.formulas(name, course))
    meanings = [each for each in setting.definitions.values() if each.head.data in used]
    defining = [_defining(each, setting) for each in meanings]
    return [in_sympy(relation, setting) for relation in (*defining, *setting.constraints)]


def _names() -> list[str]:
    """Return the names of the results that SymPy has a form for: all but the laws and the limits."""
    return [name for name in catalogue.NAMES if catalogue.entry(name).statements[-1].ops.isdisjoint({Op.LAW, Op.PLIM})]


def __getattr__(name: str) -> Relational:
    if name.replace("_", "-") not in _names():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return equations(name.replace("_", "-"))[-1]


def __dir__() -> list[str]:
    return [*__all__, *[name.replace("-", "_") for name in _names()]]
