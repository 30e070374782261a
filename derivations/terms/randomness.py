"""Which undeclared letters are random."""

import re
from dataclasses import replace

from derivations.terms.setting import Setting
from derivations.terms.term import MATRIX_OPS, MOMENTS, Term

_SCRIPTS = r"([_^].*)?"
# By convention these are constants, weights, sizes and parameters.
_CONSTANT = re.compile(
    r"([abcdkmnpqrstwN]|\\(alpha|beta|gamma|delta|theta|lambda|mu|sigma|rho|tau|phi|omega|kappa|Sigma|Omega))"
    + _SCRIPTS
)
_CONSTANT_MATRIX = re.compile(r"[ABCDHLMPQRVW]" + _SCRIPTS)
_COEFFICIENT = re.compile(r"b_\{\d\}")
_CAPITAL = re.compile(r"[A-Z]" + _SCRIPTS)


def guess_random(setting: Setting, *terms: Term, widely: bool | None = None) -> Setting:
    """Make random the undeclared letters under E, Var and Cov, so that no step is proved by a guess that gives 0 = 0.

    `widely` takes every such letter that convention does not fix. Otherwise a letter stays fixed, as an instrument or
    an omitted regressor does, unless it is a capital or the moment would have nothing random in it. By default the
    guess is wide where no model says what is fixed.
    """
    if widely is None:
        widely = not any(fact.by_default for fact in setting.assumptions)
    terms = (*terms, *setting.constraints)
    terms += tuple(
        setting.definitions[name].body for name in sorted(setting.reach(*terms) & setting.definitions.keys())
    )
    moments = [part for term in terms if not MOMENTS.isdisjoint(term.ops) for part in term.walk() if part.op in MOMENTS]
    has_matrices = bool(setting.shapes) or any(not MATRIX_OPS.isdisjoint(term.ops) for term in terms)
    events = [condition for moment in moments for condition in moment.args if condition.op == "="]
    fixed = setting.fixed.union(setting.positive, setting.size.names, *[event.args[1].names for event in events])
    arguments = [argument.args[0] if argument in events else argument for moment in moments for argument in moment.args]
    letters = [
        [
            name
            for name in setting.reach(argument)
            if name not in fixed and not setting.meaning(name) and not _CONSTANT.fullmatch(name)
            if not (has_matrices and _CONSTANT_MATRIX.fullmatch(name))
        ]
        for argument in arguments
    ]
    random = setting.random.union(
        name for names in letters for name in names if widely or (_CAPITAL.fullmatch(name) and not setting.shapes)
    )
    random = random.union(*[names for names in letters if random.isdisjoint(names)])
    # Under a moment on its own, b_1 is more likely an estimator than a constant.
    alone = {argument.data for argument in arguments if argument.op == "sym" and _COEFFICIENT.fullmatch(argument.data)}
    random |= {name for name in alone - fixed if not setting.meaning(name)}
    return setting if random == setting.random else replace(setting, random=random)
