"""What every answer to one question may use without proof: formulas for its symbols, and lemmas."""

from collections.abc import Callable

from derivations.kernel.work_limits import WorkBudget
from derivations.marking.problem import CUSTOMARY, EARLIER_CLAIM, ProofProblem, is_starting_point
from derivations.marking.proofs.elimination import Equations, Letters
from derivations.marking.proofs.levels import ROUTINE, Level, Levels
from derivations.marking.proofs.substitutions import Formula, formulas_in
from derivations.steps.algebra.context import stated
from derivations.steps.derivation import Lemma
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, equal, mul, node


def _as_mean_squares(results: list[Term]) -> list[Term]:
    """Return E[(β̂₁ − β₁)²] = σ²/Sxx, and so on for each estimate whose mean and variance are among the results."""
    values = {each.args[0]: each.args[1] for each in results}
    estimates = [each.args[0] for each in values if each.op == Op.VAR and each.args[0].op == Op.SYM and not each.free]
    return [
        equal(node(Op.E, (each - mean) ** 2), variance)
        for each in estimates
        if (mean := values.get(node(Op.E, each))) is not None and mean.op == Op.SYM
        if (variance := values.get(node(Op.VAR, each))) is not None
    ]


class GivenFacts:
    """What a student's proof of one problem may use without proof: definitions, the model, givens and earlier results.

    It tells whether a step merely quotes one of them. Results that are the claim in another form are left out. Names of
    sums, such as Sxx, are written out.
    """

    def __init__(self, problem: ProofProblem, levels: Levels) -> None:
        comparison = levels.comparison
        self._problem, self._comparison, self._levels = problem, comparison, levels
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
        results = self._not_resting_on_a_goal([each for each in problem.lemmas if each.statement.op == Op.EQ])
        squared = [] if setting.shapes else _as_mean_squares(results)
        results += [each for each in squared if not self._is_equivalent_to_a_goal(each)]
        givens = [each for each in setting.constraints if each.op == Op.EQ]
        self.lemmas: list[Term] = list(map(comparison.written_out, [*givens, *results]))
        # The lemmas that the question sheet prints.
        self.on_the_sheet = frozenset(comparison.written_out(problem.plain(each)) for each in problem.cited)
        # A result such as β̂₁ = Σkᵢyᵢ is likelier to be meant than the definition.
        solved = [each for each in [*reversed(self.lemmas), *definitions] if each.args[0].op == Op.SYM]
        found = [formula for each in solved for formula in formulas_in(each, setting) if formula.head is each.args[0]]
        distinct = {(head, comparison.value(body)): Formula(head, comparison.written_out(body)) for head, body in found}
        self.formulas: list[Formula] = list(distinct.values())
        moments = [problem.plain(stated(each)) for each in setting.assumptions if each.kind in ("mean", "variance")]
        squares = [equal(head**2, body**2) for head, body in (each.args for each in definitions) if body.op == Op.SQRT]
        self.lemmas += map(comparison.written_out, squares)
        self._definitions = {self._difference(each) for each in (*definitions, *squares)}
        # A normal equation may keep the 2 of its derivative.
        conditions = [problem.plain(each.statement) for each in problem.lemmas if is_starting_point(each)]
        doubled = [equal(2 * each.args[0], ZERO) for each in conditions if each.args[1] is ZERO]
        # The matrices that the formulas for the estimates invert, such as X′X.
        self.invertible: list[Term] = []
        for estimate, formula in (each.args for each in conditions if each.args[1].op == Op.MUL and setting.shapes):
            first, *rest = formula.args
            if first.op == Op.POW and first.args[1].data == -1:
                self.invertible.append(first.args[0])
                doubled.append(equal(2 * first.args[0] * estimate, 2 * mul(*rest)))
        quoted = (*self.lemmas, *moments, *doubled)
        self._differences = self._definitions | {self._difference(each) for each in quoted}

    def is_quoted(self, equation: Term) -> bool:
        """True if a student's equation just states something given: a definition, the model, an assumption or a lemma.

        It may differ from that by elementary algebra within a side, and by terms moved across the equals sign.
        """
        versions = [equation]
        if self._problem.setting.shapes and equation.args[1] is ZERO:
            # A bracket of matrices is one letter, and a first-order condition may have one: −2X′(y − Xβ̂) = 0.
            versions.append(equal(self._levels.algebra.expanded(equation.args[0]), ZERO))
        return any(self._difference(each) in self._differences for each in versions)

    def is_definition(self, equation: Term) -> bool:
        """True if a student's equation just states one of the question's definitions, or its model equation.

        It may differ from that by elementary algebra within a side, and by terms moved across the equals sign.
        """
        return self._difference(equation) in self._definitions

    def is_result(self, relation: Term) -> bool:
        """True if the relation is a lemma or a given equation, such as Σeᵢ = 0, up to algebra and terms moved across.

        A lemma that is a formula for a symbol, such as β̂₁ = Σkᵢyᵢ, does not count.
        """
        lemmas = [each for each in self.lemmas if each.args[0].op != Op.SYM and len(self._difference(each)) > 1]
        return self._difference(relation) in map(self._difference, lemmas) and not self.is_definition(relation)

    def is_on_the_sheet(self, equation: Term) -> bool:
        """True if the equation is a result that the question sheet prints, up to algebra and terms moved across."""
        return self._difference(equation) in map(self._difference, self.on_the_sheet)

    def _difference(self, equation: Term) -> frozenset[int]:
        left, right = equation.args
        return frozenset(map(self._comparison.value, (left - right, right - left)))

    def _not_resting_on_a_goal(self, results: list[Lemma]) -> list[Term]:
        """Return the statements of the results that are no goal in another form, as R² = 1 − SSE/SST may be.

        The catalogue's later results may rest on one that only renames a goal, so they are left out too. What the key
        cites is always kept, and so are the normal equations, the formulas for the estimates, and the claims of
        earlier questions.
        """
        problem, kept, is_past_a_goal = self._problem, [], False
        uncatalogued = (CUSTOMARY, EARLIER_CLAIM)
        for result in results:
            statement = problem.plain(result.statement)
            if result.statement in problem.cited or is_starting_point(result):
                kept.append(statement)
            elif self._difference(statement) in map(self._difference, problem.goals) and result.source in uncatalogued:
                continue
            elif result.source == EARLIER_CLAIM:
                kept.append(statement)
            elif result.source == CUSTOMARY:
                kept += [] if self._is_equivalent_to_a_goal(statement) else [statement]
            elif self._gives_a_goal(statement, lambda part: not part.args, ROUTINE):
                is_past_a_goal = True
            elif not (is_past_a_goal or self._is_equivalent_to_a_goal(statement)):
                kept.append(statement)
        return kept

    def _is_equivalent_to_a_goal(self, lemma: Term) -> bool:
        """True for Σŷᵢ/n = ȳ, where the goal is Σeᵢ = 0."""
        is_scalar = not self._problem.setting.shapes
        return is_scalar and self._gives_a_goal(lemma, lambda part: bool(part.args), self._levels.rules)

    def _gives_a_goal(self, lemma: Term, is_unfolded: Callable[[Term], bool], level: Level) -> bool:
        """True if, with some symbols written out, the result gives a goal at this level, which nothing else does."""
        written_out = self._comparison.written_out
        spelled, *goals = (
            written_out(self._problem.unfolded(written_out(each), is_unfolded))
            for each in (lemma, *self._problem.goals)
        )
        size = self._problem.setting.size.names
        for goal in (each for each in goals if each.op == Op.EQ and each.names - size == spelled.names - size):
            nothing = Equations(Letters(self._levels, WorkBudget()))
            claim, premise = (self._levels.form(each, level) for each in (goal, spelled))
            if nothing.remainder(claim) and not nothing.with_equations([premise]).remainder(claim):
                return True
        return False
