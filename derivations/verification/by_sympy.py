"""Handing a claim to the SymPy judge.

Only the user's givens are translated: that judge defines the standard symbols itself.
"""

from functools import cache

from derivations import symbolic
from derivations.errors import InputError
from derivations.symbolic import BeyondMethodError
from derivations.terms import models
from derivations.terms.operators import LAW_RELATIONS, LIMITS, MATRIX_OPS, MOMENTS, Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.sympy_bridge import to_sympy
from derivations.terms.term import N, Term, add, substitute

# Shared, so that the value of a symbol such as SSE is worked out once for all the results.
_standard_model = cache(symbolic.model)


def by_sympy(claim: Term, setting: Setting, model: str, excess: Term | None = None) -> tuple[bool | None, str]:
    """Check a claim with SymPy: return (True, "") if it holds, (False, "") if not, or (None, why SymPy cannot tell).

    It cannot tell for matrices, distributions, limits or unknown functions, among others. `model` names the built-in
    model from which the setting was made, such as "simple". For a claim left ≥ right, `excess` may be a sum of squares
    that should equal left − right; SymPy then checks that.
    """
    try:
        if setting.has_matrices or claim.ops & MATRIX_OPS:
            raise BeyondMethodError("it is about matrices")
        if claim.op in LAW_RELATIONS or claim.ops & LIMITS:
            raise BeyondMethodError("it is about a law or a limit")
        judge = _model_for(claim, setting, model)
        # SymPy cancels a/a as it builds it, so each divisor is looked at first.
        for divisor in (part.args[1] for part in claim.walk() if part.op == Op.DIV):
            judge.value(to_sympy(1 / divisor))
        relation = to_sympy(claim)
        if excess and claim.op == Op.GE:
            return judge.exceeds(relation.lhs, relation.rhs, by=to_sympy(excess)), ""
        return judge.holds(relation), ""
    except (BeyondMethodError, InputError) as error:
        return None, str(error)


def _model_for(claim: Term, setting: Setting, model: str) -> symbolic.SympyJudge:
    """Return the SymPy judge for this setting, or raise BeyondMethodError if it cannot stand for the setting."""
    standard, judge = models.model(model), _standard_model(model)
    if setting.size is not N or setting.ranges or N.data in setting.definitions:
        raise BeyondMethodError("the sample size is not a free n")
    used = setting.names_used_by(claim, *setting.constraints)
    if not used.isdisjoint(standard.definitions.keys() - setting.definitions.keys()):
        raise BeyondMethodError("the givens change the model")
    meanings = [meaning for name, meaning in setting.definitions.items() if name in used]
    written = [claim, *setting.constraints, *[meaning.body for meaning in meanings]]
    has_moments = any(term.ops & MOMENTS for term in written)
    if has_moments and (_laws(setting) != _laws(standard) or setting.random != standard.random):
        raise BeyondMethodError("it has random variables, or assumptions about them, that are not the model's")
    given = {
        to_sympy(meaning.head): to_sympy(meaning.body)
        for meaning in meanings
        if meaning != standard.definitions.get(meaning.head.data) or to_sympy(meaning.head) not in judge.definitions
    }
    mean = _given_mean(setting, standard)
    if not given and not setting.constraints and mean is None:
        return judge
    return symbolic.model(model, given, mean and to_sympy(mean), map(to_sympy, setting.constraints))


def _laws(setting: Setting) -> set[Assumption]:
    return {fact for fact in setting.assumptions if fact.kind not in ("equation", "constraint")}


def _given_mean(setting: Setting, standard: Setting) -> Term | None:
    """E[yᵢ], if a given replaces the model's equation."""
    if all(equation == standard.equations.get(name) for name, equation in setting.equations.items()):
        return None
    if setting.equations.keys() == {models.y.data}:
        equation = setting.equations[models.y.data]
        body = substitute(equation.body, {equation.head.args[0]: models.i})
        mean = add(*body.args[:-1])
        if body.op == Op.ADD and body.args[-1] is models.error and models.error.data not in setting.names_used_by(mean):
            return mean
    raise BeyondMethodError("the equation for the data is not a fixed mean plus the model's error")
