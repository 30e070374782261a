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
    """Return the given equation that ties the question's moments together, and the variable that it settles.

    That is Y, for Y = C + I with C = a + b Y + u; and P, for Q = c + d P + v with Q = a + b P + u. It stands on both
    sides once the definitions are put in, and no other assumption speaks of it. None if there is not just one such.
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
    names = names.difference(setting.definitions, setting.fixed, *others)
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
    """If a given equation settles a variable in the question's moments, add the steps that solve it.

    The kernel proves that the solution follows, and later steps are proved with it as the variable's definition.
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
