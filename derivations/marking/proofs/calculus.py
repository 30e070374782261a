"""Showing by calculus that a function of one constant is least at some value, as Σ(xᵢ − c)² is at c = x̄."""

from dataclasses import replace

from derivations.marking.judge import Judge
from derivations.marking.proofs.inequalities import Inequalities
from derivations.marking.proofs.steps import JudgedStep, Truth
from derivations.marking.proofs.tools import ProblemTools
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, node, substitute


def _values_found(steps: list[JudgedStep]) -> list[tuple[Term, Term]]:
    """Return c and x̄ for each step c = x̄, where the answer differentiates by c."""
    relations = [step.relation for step in steps if step.relation]
    variables = {part.args[1] for each in relations for part in each.walk() if part.op == Op.DIFF}
    solved = [each.args for each in relations if each.op == Op.EQ and each.args[0] in variables]
    return [(variable, value) for variable, value in solved if variable.names.isdisjoint(value.names)]


def with_solving_supposed(tools: ProblemTools, steps: list[JudgedStep]) -> list[JudgedStep]:
    """Return the steps, with each false one that sets a derivative to zero or solves that equation marked SUPPOSED.

    Such a step, as f′(c) = 0 or c = x̄, is meant to hold only at the optimum. Nothing is changed if the question itself
    has an objective to optimise.
    """
    if tools.problem.objective is not None:
        return steps
    judge, found = Judge(tools.problem, tools.work), _values_found(steps)
    has_derivative = any(step.relation and Op.DIFF in step.relation.ops for step in steps)

    def solves(step: JudgedStep) -> bool:
        relation = step.relation
        if step.truth is not Truth.FALSE or relation is None or relation.op != Op.EQ:
            return False
        if Op.DIFF in relation.ops:
            return ZERO in relation.args
        if not found:
            return has_derivative and ZERO in relation.args
        is_set = ZERO in relation.args or step.typed.position == 0
        return is_set and any(judge.proves(substitute(relation, {variable: value})) for variable, value in found)

    reason = "it holds only where the derivative is zero"
    return [replace(step, truth=Truth.SUPPOSED, reason=reason) if solves(step) else step for step in steps]


def shows_minimum(tools: ProblemTools, earned: Inequalities, steps: list[JudgedStep], goal: Term) -> bool:
    """True if a student's proof shows an inequality f(c) ≥ f(m) by calculus, as for Σ(xᵢ − c)² ≥ Σ(xᵢ − x̄)².

    `goal` is that inequality. One of the `steps` must say c = m. The accepted equations, held by `earned`, must work
    out f′ and show f″ to be a positive constant.
    """
    if goal.op != Op.GE:
        return False
    (function, least), value = goal.args, tools.comparison.value

    def worked_out(derivative: Term) -> list[Term]:
        return [each for each in earned.equal_to(derivative) if Op.DIFF not in each.ops]

    for variable, best in _values_found(steps):
        first = node(Op.DIFF, function, variable)
        if value(substitute(function, {variable: best})) != value(least) or not worked_out(first):
            continue
        seconds = [each for slope in earned.equal_to(first) for each in worked_out(node(Op.DIFF, slope, variable))]
        constants = [each for each in seconds if variable.names.isdisjoint(each.names)]
        if any(tools.consequences.by_school_algebra(node(Op.GT, each, ZERO)) for each in constants):
            return True
    return False
