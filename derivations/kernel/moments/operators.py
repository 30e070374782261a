"""The rules that E, Var and Cov add to the scalar core."""

from __future__ import annotations

from derivations.kernel.moments.expectations import Moments
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.rules import Differentiator
from derivations.kernel.scalar.sign_sets import NONNEGATIVE, SignSet
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Setting
from derivations.terms.term import Term, node


def add_moments(normaliser: ScalarNormaliser) -> Moments:
    """Give a normaliser the rules for E, Var and Cov, and return the object that takes its expectations."""
    moments, rules = Moments(normaliser), normaliser.rules
    rules.value.update(dict.fromkeys(MOMENTS, moments.value))
    rules.derivative.update(dict.fromkeys(MOMENTS, _derivative))
    rules.sign[Op.E] = lambda term: _sign_of_mean(normaliser.signs.of(term.args[0]))
    rules.sign[Op.VAR] = lambda term: NONNEGATIVE
    rules.spread_operators.add(Op.VAR)
    rules.implicit_operators.update(MOMENTS)
    return moments


def _sign_of_mean(sign: SignSet) -> SignSet:
    """The signs of a mean of values with these signs. Values that are never 0 may still average to 0."""
    return sign + sign


def _derivative(d: Differentiator, term: Term) -> Term:
    """A derivative passes through a moment only if no law, equation or condition depends on the variable."""
    count = 2 if term.op == Op.COV else 1
    laws = [part for fact in d.setting.assumptions if fact.kind != "constraint" for part in fact.terms]
    laws += [each for each in d.setting.constraints if _sets_a_moment_by(d.variable, each, d.setting)]
    if d.variable.data in d.setting.names_used_by(*laws, *term.args[count:]) | d.setting.random:
        raise OutOfReachError("a moment is differentiated with respect to something on which its law depends")
    conditions = term.args[count:]
    if term.op == Op.E:
        return node(Op.E, d.of(term.args[0]), *conditions)
    a, b = term.args[0], term.args[count - 1]
    return node(Op.COV, d.of(a), b, *conditions) + node(Op.COV, a, d.of(b), *conditions)


def _sets_a_moment_by(variable: Term, constraint: Term, setting: Setting) -> bool:
    """True for an equation that has a moment, and has the variable only outside its moments, as P(X = 1) = p has p."""
    moments = [part for part in constraint.walk() if part.op in MOMENTS]
    return constraint.op == Op.EQ and bool(moments) and variable.data not in setting.names_used_by(*moments)
