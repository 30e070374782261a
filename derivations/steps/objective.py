"""From an objective to its optimum: the derivatives, the normal equations, and the second-order condition."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.errors import InputError
from derivations.steps.author import Author
from derivations.steps.curvature import second_order, second_order_of_vector
from derivations.steps.derivation import Step, listed
from derivations.steps.entries import Objective
from derivations.steps.normal_equations import NormalEquations
from derivations.steps.rules import differentiating, driven
from derivations.steps.rules.calculus import depends, with_values
from derivations.terms.printing import to_text
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import MOMENTS, ZERO, Term, equal, node, num

MOST_VARIABLES = 4


def optimise(author: Author, objective: Objective, statements: Sequence[Term] = ()) -> None:
    """With `statements`, those are what the derivation concludes; otherwise it concludes with the solution."""
    _check_variables(objective, author)
    known, unknowns = author.setting, objective.optimum or objective.over
    author.move_to(_freed(author, objective.over, unknowns), objective.function)
    if objective.function.ops & MOMENTS and (author.setting.assumptions or objective.function.ops & {"Var", "Cov"}):
        objective = replace(objective, function=author.evaluate(objective.function, ("First take the moments.",)))
    name = author.define([r"\ell", "L"] if objective.maximise else ["Q", "L"], objective.function)
    verb = "maximise" if objective.maximise else "minimise"
    variables = listed((variable,) for variable in objective.over)
    author.say(("Let ", equal(name, objective.function), ". To ", verb, " it over ", *variables, ", differentiate."))
    gradient = [_differentiate(author, name, objective.function, variable) for variable in objective.over]

    at_optimum = dict(zip(objective.over, unknowns, strict=True))
    equations = NormalEquations(author, unknowns)
    zeros = [equations.stripped(with_values(slope, at_optimum, author.context)) for slope in gradient]
    solution = equations.solve(objective, zeros)
    solved = author.setting.defining(*[_definition(unknown, value) for unknown, value in solution.items()])
    for equation in zeros:
        author.check(equal(equation, ZERO), solved)
    if author.context.is_matrix(unknowns[0]):
        second_order_of_vector(author, objective, gradient[0], solution[unknowns[0]])
    else:
        second_order(author, objective, name, gradient, solution)

    for statement in statements:
        author.check(statement, solved)
        # A name such as β̂₁ already has a meaning, with which the solution must agree.
        if all(unknown.data in known.definitions for unknown in unknowns):
            author.check(statement, known)
    author.forget_conditions_on(*objective.over, *unknowns)
    author.statements += statements or [equal(unknown, value) for unknown, value in solution.items()]


def _check_variables(objective: Objective, author: Author) -> None:
    over = objective.over
    if len(set(over)) != len(over) or not 0 < len(over) <= MOST_VARIABLES:
        raise InputError(f"give --over once for each of 1 to {MOST_VARIABLES} different variables")
    for variable in over:
        root = variable.args[0] if variable.op == "pow" and variable.args[1] is num(2) else variable
        if root.op != "sym" or root.args or not depends(objective.function, root, author.context):
            raise InputError(f"{to_text(variable)} is not a variable of the objective, so it cannot be chosen")
    if len(over) > 1 and any(map(author.context.is_matrix, over)):
        raise InputError("choose one vector at a time; stack the vectors, or choose numbers")


def _freed(author: Author, over: Sequence[Term], unknowns: Sequence[Term]) -> Setting:
    """The setting in which the variables and their best values are arbitrary, and keep their shapes."""
    context = author.context
    shapes = dict(author.setting.shapes)
    if context.is_matrix(unknowns[0]):
        shapes |= {each.data: context.sides(unknowns[0]) for each in (*over, *unknowns)}
    names = [name for variable in (*over, *unknowns) for name in variable.names]
    return replace(author.setting.undefining(*names), shapes=shapes)


def _differentiate(author: Author, name: Term, function: Term, variable: Term) -> Term:
    first = Step(node("diff", name, variable), node("diff", function, variable), ("definition of ", name))
    steps = [first, *driven(first.right, differentiating(variable, author.context), author.context)]
    if "diff" in steps[-1].right.ops:
        raise author.give_up(function, f"the derivative with respect to {to_text(variable)} is out of reach")
    author.say((), steps)
    return steps[-1].right


def _definition(unknown: Term, value: Term) -> Definition:
    return Definition(unknown.args[0], node("sqrt", value)) if unknown.op == "pow" else Definition(unknown, value)
