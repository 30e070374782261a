"""From an objective to its optimum: the derivatives, the normal equations, and the second-order condition."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from derivations.errors import InputError
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import Step, listed
from derivations.steps.optimisation.constraints import Constraints, constraints_on
from derivations.steps.optimisation.normal_equations import NormalEquations, solved_at
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.steps.optimisation.second_order import second_order, second_order_of_vector
from derivations.steps.rules import apply_until_done, differentiation_rules
from derivations.steps.rules.calculus import depends, with_values
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing import to_text
from derivations.terms.setting import Setting
from derivations.terms.term import ZERO, Term, equal, node, num

MOST_VARIABLES = 4


def optimise(builder: DerivationBuilder, objective: OptimisationProblem, statements: Sequence[Term] = ()) -> None:
    """Add to the builder the steps that minimise or maximise the objective by calculus, and record the solution.

    The steps use any constraints, differentiate, solve the first-order conditions and check the second-order condition.
    `statements` are equations that the solution should satisfy. If there are any, they are proved and recorded as the
    results instead.

    Raises InputError unless the variables are one vector, or one to four different scalars, that occur in the
    objective. Raises NotShownError if no single optimum is shown.
    """
    _check_variables(objective, builder)
    known, whole = builder.setting, objective
    relations = constraints_on(objective, builder.context)
    best = objective.best
    builder.change_setting(_freed(builder, objective.over, list(best.values()), relations), objective.function)
    function, limits = objective.function, Constraints(builder, objective, relations)
    if function.ops & MOMENTS and (builder.setting.assumptions or function.ops & {Op.VAR, Op.COV}):
        function = builder.evaluate(function, ("First take the moments.",))
    function = limits.reduced(function)
    unknowns = tuple(best[variable] for variable in limits.free)
    objective = replace(objective, function=function, over=limits.free, optimum=whole.optimum and unknowns)
    solution = _stationary(builder, objective, bool(limits.bounds))
    solution |= limits.recovered(solution)
    solved = solved_at(builder, solution)
    limits.confirm(solved)

    for statement in statements:
        builder.check(statement, solved)
        # A name such as β̂₁ already has a meaning, with which the solution must agree.
        if all(unknown.data in known.definitions for unknown in unknowns):
            builder.check(statement, known)
    builder.forget_conditions_on(*best, *best.values())
    builder.statements += statements or [equal(unknown, solution[unknown]) for unknown in best.values()]
    if not statements and len(best) > 1:
        _sum_up(builder, {unknown: solution[unknown] for unknown in best.values()})


def _stationary(builder: DerivationBuilder, objective: OptimisationProblem, bounded: bool) -> dict[Term, Term]:
    """Derive and return the one point at which the derivatives are zero, and check the second-order condition."""
    unknowns = tuple(objective.best.values())
    name = builder.define([r"\ell", "L"] if objective.maximise else ["Q", "L"], objective.function)
    verb = "maximise" if objective.maximise else "minimise"
    variables = listed((variable,) for variable in objective.over)
    builder.add_passage(
        ("Let ", equal(name, objective.function), ". To ", verb, " it over ", *variables, ", differentiate.")
    )
    gradient = [_differentiate(builder, name, objective.function, variable) for variable in objective.over]

    equations = NormalEquations(builder, unknowns)
    zeros = [equations.stripped(with_values(slope, objective.best, builder.context)) for slope in gradient]
    solution = equations.solve(objective, zeros)
    solved = solved_at(builder, solution)
    for equation in zeros:
        builder.check(equal(equation, ZERO), solved)
    if builder.context.is_matrix(unknowns[0]):
        second_order_of_vector(builder, objective, gradient[0], solution[unknowns[0]])
    else:
        second_order(builder, objective, name, gradient, solution, bounded)
    return solution


def _sum_up(builder: DerivationBuilder, solution: Mapping[Term, Term]) -> None:
    """Add a sentence that lists the solution. A value that is in terms of the others comes after them."""
    later = [each for each, value in solution.items() if any(depends(value, one, builder.context) for one in solution)]
    outright = listed((equal(each, value),) for each, value in solution.items() if each not in later)
    then = listed((equal(each, solution[each]),) for each in later)
    builder.add_passage(("In summary, ", *outright, *(("; and from that, ", *then) if then else ()), "."))


def _check_variables(objective: OptimisationProblem, builder: DerivationBuilder) -> None:
    over = objective.over
    if len(set(over)) != len(over) or not 0 < len(over) <= MOST_VARIABLES:
        raise InputError(f"give --over once for each of 1 to {MOST_VARIABLES} different variables")
    for variable in over:
        root = variable.args[0] if variable.op == Op.POW and variable.args[1] is num(2) else variable
        if root.op == Op.SYM and root.free:
            raise InputError(
                f"{to_text(variable)} stands for a whole sequence, and only numbers or one vector can be chosen; "
                "to show that some weights are best, derive the inequality, with the constraints as givens"
            )
        if root.op != Op.SYM or root.args or not depends(objective.function, root, builder.context):
            raise InputError(f"{to_text(variable)} is not a variable of the objective, so it cannot be chosen")
    if len(over) > 1 and any(map(builder.context.is_matrix, over)):
        raise InputError("choose one vector at a time; stack the vectors, or choose numbers")


def _freed(
    builder: DerivationBuilder, over: Sequence[Term], unknowns: Sequence[Term], relations: Sequence[Term]
) -> Setting:
    """The setting in which the variables and their best values are arbitrary, and keep their shapes."""
    context = builder.context
    shapes = dict(builder.setting.shapes)
    if context.is_matrix(unknowns[0]):
        shapes |= {each.data: context.dimensions(unknowns[0]) for each in (*over, *unknowns)}
    names = [name for variable in (*over, *unknowns) for name in variable.names]
    facts = [fact for fact in builder.setting.assumptions if fact.kind == "constraint" and fact.value in relations]
    return replace(builder.setting.without(*facts).undefining(*names), shapes=shapes)


def _differentiate(builder: DerivationBuilder, name: Term, function: Term, variable: Term) -> Term:
    first = Step(node(Op.DIFF, name, variable), node(Op.DIFF, function, variable), ("definition of ", name))
    steps = [first, *apply_until_done(first.right, differentiation_rules(variable, builder.context), builder.context)]
    if Op.DIFF in steps[-1].right.ops:
        raise builder.undecided(function, f"the derivative with respect to {to_text(variable)} is out of reach")
    builder.add_passage((), steps)
    return steps[-1].right
