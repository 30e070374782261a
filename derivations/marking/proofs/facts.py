"""What every answer to one question may use without proof: formulas for its symbols, and lemmas."""

from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import Comparison
from derivations.marking.proofs.substitutions import Formula, formulas_in
from derivations.steps.algebra.context import stated
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, equal


class GivenFacts:
    """The definitions, the model, the givens and the earlier results of one problem, with named sums written out."""

    def __init__(self, problem: ProofProblem, comparison: Comparison) -> None:
        self._problem, self._comparison = problem, comparison
        setting = problem.setting
        # Where the estimates are to be derived, nothing is known of them until the student shows it.
        unknown = {name for _, best in problem.estimates for name in best.names}
        meanings = [*setting.definitions.values(), *setting.equations.values()]
        definitions = [
            equal(each.head, each.body)
            for each in meanings
            if each.head not in problem.named_sums and each.head.data not in unknown
        ]
        # eᵢ = yᵢ − β̂₀ − β̂₁xᵢ is as much the definition as eᵢ = yᵢ − ŷᵢ is.
        members = [each.args for each in definitions if each.free and each.args[0].data in setting.definitions]
        definitions += [equal(head, problem.unfolded(body, lambda part: bool(part.args))) for head, body in members]
        results = [problem.plain(each.statement) for each in problem.lemmas if each.statement.op == Op.EQ]
        results = [each for each in results if each in problem.cited or not self._is_a_goal_renamed(each)]
        givens = [each for each in setting.constraints if each.op == Op.EQ]
        self.lemmas: list[Term] = list(map(comparison.written_out, [*givens, *results]))
        # A result such as β̂₁ = Σkᵢyᵢ is likelier to be meant than the definition.
        solved = [each for each in [*reversed(self.lemmas), *definitions] if each.args[0].op == Op.SYM]
        found = [formula for each in solved for formula in formulas_in(each, setting) if formula.head is each.args[0]]
        distinct = {(head, comparison.value(body)): Formula(head, comparison.written_out(body)) for head, body in found}
        self.formulas: list[Formula] = list(distinct.values())
        moments = [problem.plain(stated(each)) for each in setting.assumptions if each.kind in ("mean", "variance")]
        squares = [equal(head**2, body**2) for head, body in (each.args for each in definitions) if body.op == Op.SQRT]
        self._definitions = {self._difference(each) for each in (*definitions, *squares)}
        self._differences = self._definitions | {self._difference(each) for each in (*self.lemmas, *moments)}

    def is_quoted(self, equation: Term) -> bool:
        """True if the equation is one of the facts, but for school algebra and terms that are moved across."""
        return self._difference(equation) in self._differences

    def is_definition(self, equation: Term) -> bool:
        """True if the equation is a definition or the model, but for school algebra and terms moved across."""
        return self._difference(equation) in self._definitions

    def is_result(self, relation: Term) -> bool:
        """True if the relation is one of the lemmas, and no formula for a symbol."""
        lemmas = [each for each in self.lemmas if each.args[0].op != Op.SYM and len(self._difference(each)) > 1]
        return self._difference(relation) in map(self._difference, lemmas)

    def _difference(self, equation: Term) -> frozenset[int]:
        left, right = equation.args
        return frozenset(map(self._comparison.value, (left - right, right - left)))

    def _is_a_goal_renamed(self, lemma: Term) -> bool:
        """True if a result is a goal, perhaps over one of its terms, once names are written out, as R² = 1 − SSE/SST is."""
        problem, comparison = self._problem, self._comparison

        def spelled(term: Term) -> Term:
            return comparison.written_out(problem.unfolded(term, lambda part: not part.args))

        left, right = map(spelled, lemma.args)
        values = {comparison.value(left - right), comparison.value(right - left)} - {comparison.value(ZERO)}
        for goal in problem.goals:
            one, other = map(spelled, goal.args)
            divisors = [ONE, *[part.args[1] for part in right.walk() if part.op == Op.DIV]]
            if goal.op == Op.EQ and any(comparison.value((one - other) / each) in values for each in divisors):
                return True
        return False
