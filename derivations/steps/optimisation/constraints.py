"""Constraints on an objective's variables. An equation removes one variable; an inequality is tested at the end."""

from collections.abc import Sequence

from derivations import prover
from derivations.errors import InputError
from derivations.steps.algebra.closed_forms import closed_form, shortest_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step, listed
from derivations.steps.optimisation.normal_equations import NormalEquations, distinct, solved_at
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.steps.proving import NotShownError
from derivations.steps.rules import apply_until_done
from derivations.steps.rules.calculus import depends, unfolding, with_values
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing import to_text
from derivations.terms.setting import Setting
from derivations.terms.term import ZERO, Term, equal, node


def constraints_on(objective: OptimisationProblem, context: RuleContext) -> list[Term]:
    """Return the relations that the user gave on the variables of the optimisation problem, such as a + b = 1.

    One such as a = 0, which the setting stores as a definition, is included. Raises InputError if a given states a
    moment or distribution of such a variable, or restricts the symbol for its optimal value, such as β̂.
    """
    setting, names = context.setting, frozenset().union(*[each.names for each in objective.over])
    found = [
        equal(meaning.head**2, meaning.body.args[0])
        if meaning.body.op == Op.SQRT
        else equal(meaning.head, meaning.body)
        for name, meaning in setting.definitions.items()
        if meaning.origin == "given" and name in names
    ]
    found += [each for each in setting.constraints if any(depends(each, one, context) for one in objective.over)]
    for fact in setting.assumptions:
        if fact.origin == "given" and (chosen := [each for each in fact.subjects if each.data in names]):
            raise InputError(f"{to_text(chosen[0])} is a variable to be chosen, so it cannot be given a law")
    for best in objective.optimum:
        meaning = setting.definitions.get(min(best.names))
        if (meaning and meaning.origin == "given") or any(best.names <= each.names for each in setting.constraints):
            raise InputError(f"{to_text(best)} is what is to be found; put the constraint on the variable, with no hat")
    return found


def _row(equation: Term, reason: Reason) -> Step:
    return Step(equation.args[0], equation.args[1], reason, follows=True)


class Constraints:
    """Handles the constraints, `relations`, of one optimisation problem, and adds the steps to the builder.

    `reduced` uses each equation to eliminate one variable, and `recovered` finds those variables from the solution. An
    inequality is only tested at the solution, by `confirm`. The builder's setting must neither define nor restrict the
    variables.
    """

    def __init__(self, builder: DerivationBuilder, objective: OptimisationProblem, relations: Sequence[Term]) -> None:
        self._builder, self._objective, self._relations = builder, objective, relations
        self.bounds = [each for each in relations if each.op != Op.EQ]
        # Each variable that an equation removes, in terms of those that were left at the time.
        self.removed: dict[Term, Term] = {}
        # The equations, and that what they were divided by is not zero.
        self._known = [each for each in relations if each.op == Op.EQ]

    @property
    def free(self) -> tuple[Term, ...]:
        """The objective's variables that have not been eliminated by an equality constraint."""
        return tuple(each for each in self._objective.over if each not in self.removed)

    def reduced(self, function: Term) -> Term:
        """Eliminate one variable for each equality constraint, add the steps, and return the objective in those left.

        Raises InputError if none is left, and NotShownError for a constraint that cannot be used.
        """
        builder = self._builder
        if not self._relations:
            return function
        if builder.context.is_matrix(self._objective.over[0]):
            raise self._out_of_reach(self._relations[0], "is on a vector, which is chosen only without constraints")
        words = listed((each,) for each in self._relations)
        builder.add_passage(("The choice is subject to ", *words, "."))
        for equation in list(self._known):
            self._remove_one(equation)
        if not self.free:
            raise InputError("the constraints fix every variable, so nothing is left to choose")
        if steps := self._put_in(function):
            builder.add_passage(("So the objective is",), steps, solved_at(builder, self.removed))
        return steps[-1].right if steps else function

    def _opened(self, term: Term) -> list[Step]:
        return apply_until_done(term, [unfolding(each) for each in self._objective.over], self._builder.context)

    def _put_in(self, term: Term) -> list[Step]:
        """The steps that bring the variables into the open, and then replace those removed."""
        steps = self._opened(term)
        for variable, value in self.removed.items():
            last, known = steps[-1].right if steps else term, equal(variable, value)
            new = with_values(last, {variable: value}, self._builder.context)
            if new is not last:
                steps.append(Step(last, new, (known, Lemma(ABOVE, known))))
        return steps

    def _remove_one(self, equation: Term) -> None:
        builder = self._builder
        if equation.free:
            raise self._out_of_reach(equation, "stands for one equation at each index")
        sides = [side if MOMENTS.isdisjoint(side.ops) else builder.work_out(side) for side in equation.args]
        context, rows = builder.context, [_row(equation, ("the constraint",))]
        rows.append(_row(equal(*sides), ("from", Lemma(ABOVE, equal(*sides)))))
        rows += [_row(step.right, step.reason) for step in self._put_in(equal(*sides))]
        now = rows[-1].relation
        zero = context.added([now.args[0], context.multiplied(-now.args[1])])
        slopes = {each: closed_form(node(Op.DIFF, zero, each), context) for each in self.free}
        if any(not slope or any(depends(slope, each, context) for each in self.free) for slope in slopes.values()):
            raise self._out_of_reach(equation, "is not linear in the variables")
        pivots = {each: slope for each, slope in slopes.items() if slope and slope is not ZERO}
        if not pivots:
            if not context.holds(now):
                raise self._out_of_reach(equation, "leaves a condition with no variable in it")
            builder.add_passage(("The constraint ", equation, " adds nothing."))
            return
        # To divide by a number needs no side condition.
        variable = min(pivots, key=lambda each: bool(pivots[each].names))
        builder.check(equal(pivots[variable] / pivots[variable], 1))
        rows += NormalEquations(builder, [variable]).solve_for_scalar(zero, variable, {})
        if pivots[variable].names:
            self._known.append(node(Op.NE, pivots[variable], ZERO))
        solved = rows[-1]
        if not context.alike(solved.relation, equation):
            shown = distinct(
                [*[row for row in rows if not context.alike(row.relation, solved.relation)], solved], context
            )
            builder.add_passage(
                ("Use ", equation, " to remove ", variable, "."), shown, builder.supposing(*self._known)
            )
        self.removed[variable] = solved.right
        if variable.names <= builder.setting.positive:
            self.bounds.append(node(Op.GT, variable, ZERO))

    def _out_of_reach(self, relation: Term, why: str) -> NotShownError:
        return self._builder.undecided(relation, f"the constraint {to_text(relation)} {why}")

    def recovered(self, solution: dict[Term, Term]) -> dict[Term, Term]:
        """Return the optimal values of the variables that equality constraints eliminated, and add the steps.

        `solution` has the optimal values of the other variables.
        """
        context, found = self._builder.context, dict[Term, Term]()
        best = self._objective.best
        for variable, value in reversed(self.removed.items()):
            value = last = with_values(value, best, context)
            for unknown, known in (found | solution).items():
                last = with_values(last, {unknown: known}, context)
            found[best[variable]] = neat = shortest_form(last, context)
            steps = [Step(value, last, ("put in the solution",)), Step(last, neat, ("simplify",))]
            if last is not value:
                steps.insert(0, Step(best[variable], value, ("from", Lemma(ABOVE, equal(variable, value)))))
                self._builder.add_passage(
                    ("Going back to the constraint,",), steps, solved_at(self._builder, solution | found)
                )
        return found

    def confirm(self, solved: Setting) -> None:
        """Prove that the solution meets every constraint, and add a sentence that says so of any inequalities.

        `solved` is the setting in which each unknown is defined as its value. Raises NotShownError if one is not
        proved.
        """
        builder, best = self._builder, self._objective.best
        for relation in dict.fromkeys([*self._relations, *self.bounds]):
            opened = self._opened(relation)
            claim = with_values(opened[-1].right if opened else relation, best, builder.context)
            if not prover.holds(claim, solved):
                why = "is not shown to hold where the derivatives are zero, and an optimum on a boundary is not sought"
                raise self._out_of_reach(relation, why)
            builder.check(claim, solved)
        if self.bounds:
            builder.add_passage(("The solution meets ", *listed((each,) for each in self.bounds), "."))
