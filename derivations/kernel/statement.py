"""The setting in which a claim is judged, given the setting in which it was read.

Both judges see the result, so a fault here escapes both. That is why this module is part of the trusted kernel.
"""

from __future__ import annotations

from dataclasses import replace

from derivations.terms.events import is_bound_variable
from derivations.terms.operators import LAW_RELATIONS, LIMITS, MOMENTS, Op
from derivations.terms.series import assumptions_on_starts, reaches_before_the_start
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term


def setting_to_judge(claim: Term, setting: Setting) -> Setting:
    """Return the setting in which to prove and test the claim: the given one, less three kinds of hypothesis.

    - The definition of a symbol with respect to which the claim differentiates, since that symbol must vary freely.
    - That a time series' start x_0 is independent of its shocks, if the claim has a shock from before period 1.
    - Randomness and the assumptions on distributions, if the claim is pure algebra on which they cannot bear.
    """
    return without_unused_laws(claim, without_early_independence(claim, with_free_variables(claim, setting)))


def without_early_independence(claim: Term, setting: Setting) -> Setting:
    """Return the setting without "x_0 is independent of the shocks", if the claim has a shock from before period 1.

    An assumption holds at every index, but x_0 depends on ε_0.
    """
    broken = [each.fact for each in assumptions_on_starts(setting) if reaches_before_the_start(claim, each)]
    return setting.without(*broken) if broken else setting


def with_free_variables(claim: Term, setting: Setting) -> Setting:
    """Return the setting without the definitions of the claim's variables of differentiation.

    In ∂SSE/∂β̂₁, β̂₁ is arbitrary throughout the claim, and so are the other coefficients of its fit. A dummy variable
    from `bound_variable` keeps its definition, which is the point at which the derivative is taken. The same object is
    returned if no other variable has a definition.
    """
    terms = _with_definitions(setting, claim)
    derivatives = [part for term in terms if Op.DIFF in term.ops for part in term.walk() if part.op == Op.DIFF]
    variables: set[str] = {name for part in derivatives for name in part.args[1].names if not is_bound_variable(name)}
    bodies = [setting.definitions[name].body for name in variables & setting.definitions.keys()]
    if not bodies:
        return setting
    fits = [body.args for body in bodies if body.op == Op.COEF]
    coefficients = [
        name for name, other in setting.definitions.items() if other.body.op == Op.COEF and other.body.args in fits
    ]
    return setting.undefining(*variables, *coefficients)


def without_unused_laws(claim: Term, setting: Setting) -> Setting:
    """Return the setting stripped of its probabilistic assumptions if the claim is pure algebra; otherwise unchanged.

    Stripped, it has no random symbols, and of its assumptions only the constraints and model equations remain. A sole
    equation such as y = β₀ + β₁x + ε goes too, if its error is used nowhere else and there is no integral, since it
    then allows any data.

    The setting is unchanged if the claim is about a distribution or independence, or if it, a constraint or a model
    equation has a moment or a probability limit. It is also unchanged if they use a parameter of a mean or a variance
    while a constraint restricts something random.
    """
    if claim.op in LAW_RELATIONS:
        return setting
    terms = _with_definitions(setting, claim, *setting.constraints)
    equations = [each.body for each in setting.equations.values()]
    if any(not (MOMENTS.isdisjoint(term.ops) and LIMITS.isdisjoint(term.ops)) for term in terms + equations):
        return setting
    named = frozenset().union(*[term.names for term in terms])
    # A constraint on what is random bears on the parameters of its law: if x² = x, then σ² = μ(1 - μ).
    laws = [fact.value for fact in setting.assumptions if fact.kind in ("mean", "variance") and fact.value]
    parameters = setting.names_used_by(*laws) - setting.size.names
    if named & parameters and setting.names_used_by(*setting.constraints) & setting.random:
        return setting
    has_integral = any(Op.INTEGRAL in term.ops for term in terms)
    kept = [
        fact
        for fact in setting.assumptions
        if fact.kind == "constraint"
        or (fact.kind == "equation" and (has_integral or not _leaves_data_arbitrary(fact, setting, named)))
    ]
    return replace(setting, assumptions=tuple(kept), random=frozenset())


def _leaves_data_arbitrary(equation: Assumption, setting: Setting, named: frozenset[str]) -> bool:
    """True if this is the only equation, and it ends in an error that occurs nowhere else and is not in `named`."""
    if equation.value is None:
        return True
    error = equation.value.args[-1] if equation.value.op == Op.ADD else equation.value
    is_error = error.op == Op.SYM and error.data in setting.random and error.args == equation.subjects[0].args
    occurs_once = sum(error.data in part.names for part in equation.value.args) == 1
    return len(setting.equations) == 1 and is_error and occurs_once and error.data not in named


def _with_definitions(setting: Setting, *terms: Term) -> list[Term]:
    """The terms, and the bodies of the definitions that they use."""
    return [
        *terms,
        *[setting.definitions[name].body for name in setting.names_used_by(*terms) & setting.definitions.keys()],
    ]
