"""Simultaneous equations: one given equation is solved for the variable that it settles, before any moment is taken."""

from dataclasses import replace

from derivations.steps.algebra.context import stated
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, SOLVED, Lemma
from derivations.steps.optimisation.normal_equations import NormalEquations
from derivations.steps.proving import NotShownError
from derivations.terms.operators import LIMITS, MOMENTS, RELATIONS, Op
from derivations.terms.setting import Assumption, Definition, Setting, is_definable
from derivations.terms.term import Term, equal, node, sorted_by_key


def endogenous(question: Term, setting: Setting) -> tuple[Assumption, Term] | None:
    """For simultaneous equations, return the one given equation to solve and the variable to solve it for; else None.

    The variable is Y for Y = C + I, where C is defined as a + b Y + u. It is P for Q = c + d P + v, where Q is defined
    as a + b P + u. It must stand on both sides once the definitions are put in, be used by the question, and be in no
    other assumption. It is never the sample size.

    None unless there is exactly one such equation and variable. None too if the question has no E, Var or Cov, or has a
    limit, or if the setting has matrices.
    """
    if MOMENTS.isdisjoint(question.ops) or question.ops & LIMITS or setting.shapes:
        return None
    relations = [fact for fact in setting.assumptions if fact.kind == "constraint" and stated(fact).op == Op.EQ]
    equations = [fact for fact in relations if stated(fact).ops.isdisjoint({*MOMENTS, Op.SUM, Op.MEAN, Op.POW})]
    if len(equations) != 1:
        return None
    left, right = stated(equations[0]).args
    others = [term.names for fact in setting.assumptions if fact is not equations[0] for term in fact.terms]
    names = setting.names_used_by(left) & setting.names_used_by(right) & setting.names_used_by(question)
    names = names.difference(setting.definitions, setting.fixed, setting.size.names, *others)
    found = {part for term in setting.terms for part in term.walk() if part.op == Op.SYM and part.data in names}
    if len(found) != 1 or not is_definable(unknown := found.pop()) or unknown.free != left.free | right.free:
        return None
    return equations[0], unknown


def with_endogenous_random(question: Term, setting: Setting) -> Setting:
    """Return the setting with the variable that `endogenous` finds marked as random; unchanged if it finds none.

    That is the variable that simultaneous equations determine, as Y in Y = C + I with C = a + b Y + u.
    """
    found = endogenous(question, setting)
    return replace(setting, random=setting.random | {found[1].data}) if found else setting


def solve_for_reduced_form(builder: DerivationBuilder, question: Term) -> None:
    """If the question is about moments in simultaneous equations, add the steps that solve for the endogenous variable.

    An example is Y in Y = C + I with C = a + b Y + u. The builder's setting then defines that variable as its solution,
    and later steps may cite its variance and covariances. Nothing is done if `endogenous` finds no such variable, if
    there is no single solution, or if the question is proved without it.
    """
    found = endogenous(question, builder.setting)
    if found is None or (question.op in RELATIONS and builder.context.holds(question)):
        return
    fact, unknown = found
    try:
        value = NormalEquations(builder, [unknown]).from_given(fact)
    except NotShownError:
        return  # It has no single solution, and stays a constraint.
    builder.check(equal(unknown, value))
    setting = replace(builder.setting, random=builder.setting.random - {unknown.data})
    builder.change_setting(setting.defining(Definition(unknown, value, SOLVED)), question)
    builder.add_passage(("This is the reduced form.",))
    _prepare_moments(builder, question, unknown, value)


def _prepare_moments(builder: DerivationBuilder, question: Term, variable: Term, value: Term) -> None:
    """Let later steps cite the solved variable's variance, and its covariance with each random part of its value."""
    context = builder.context
    shocks = sorted_by_key(context.random_parts(value))
    for moment in [*[node(Op.COV, variable, each) for each in shocks], node(Op.VAR, variable)]:
        if not any(context.alike(moment, side) for side in (question.args if question.op in RELATIONS else [question])):
            search = builder.search(moment)
            if (answer := search.answer()) is not None and (steps := search.steps_to_answer(answer)):
                context.add(Lemma(ABOVE, equal(moment, steps[-1].right), home=builder.setting, steps=tuple(steps)))
