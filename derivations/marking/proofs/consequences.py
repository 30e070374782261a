"""Whether one true relation follows from others by rearranging alone, with no lemma and no assumption of the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from derivations.marking.judge import holds
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import ARITHMETIC, Comparison, mean_as_sum
from derivations.marking.work import AnswerWork
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.signs import is_never_negative
from derivations.terms.operators import Op
from derivations.terms.setting import Setting
from derivations.terms.term import Term, rewrite, substitute, sym


class Consequences:
    """Two weak ways to derive a relation from others, for one problem.

    By school algebra, each sum, moment and symbol is a number of its own. By rearranging, the rules for sums, moments
    and matrices may be used too, but symbols such as β̂₁ and kᵢ are arbitrary and the errors have no known law.
    """

    def __init__(self, problem: ProofProblem, comparison: Comparison, work: AnswerWork) -> None:
        self._problem, self._value, self._work = problem, comparison.value, work
        self._context = RuleContext(problem.setting)
        self._bare = self._without_meanings()
        self.only_spells_out, self.only_unfolds = cache(self._only_spells_out), cache(self._only_unfolds)
        self._with_means_as_letters = cache(self._means_as_letters)

    def _without_meanings(self) -> Setting:
        setting = self._problem.setting
        heads = [each.head for each in setting.definitions.values() if each.head not in self._problem.named_sums]
        data = [each.head for each in setting.equations.values()]
        random = {head.data for head in (*heads, *data) if not setting.random.isdisjoint(setting.names_used_by(head))}
        undefined = self._problem.with_arbitrary([head.data for head in heads])
        return replace(undefined, assumptions=(), random=setting.random | random)

    def by_rearranging(self, relation: Term, *premises: Term) -> bool:
        """True if the relation follows from the premises by the rules for sums, moments and matrices."""
        return self._work.result_of(holds, relation, self._bare, *premises)

    def for_any_weights(self, relation: Term) -> bool:
        """True if the model's moments give the relation whatever weights such as kᵢ are.

        An estimate may first be written as the weighted sum that a lemma says it is.
        """
        problem = self._problem
        moments = tuple(each for each in problem.setting.assumptions if each.kind != "constraint")
        formulas = [lemma.statement.args for lemma in problem.lemmas if lemma.statement.op == Op.EQ]
        sums = {
            name: formula
            for name, formula in formulas
            if name.op == Op.SYM and formula.op == Op.SUM and name not in problem.named_sums
        }
        return self._work.result_of(holds, substitute(relation, sums), replace(self._bare, assumptions=moments))

    def by_school_algebra(self, relation: Term, *premises: Term) -> bool:
        """True if the relation follows from the premises by school algebra, given that no square is negative."""
        if self._problem.setting.shapes:
            return self.by_rearranging(relation, *premises)
        return self._work.result_of(self._holds_of_letters, relation, *premises)

    def _holds_of_letters(self, relation: Term, *premises: Term) -> tuple[bool, int]:
        positive = {self._problem.setting.size.data}
        wanted, *known = (
            each.with_args([self._opaque(side, positive) for side in each.args]) for each in (relation, *premises)
        )
        return holds(wanted, Setting(positive=frozenset(positive)), *known)

    def _opaque(self, term: Term, positive: set[str]) -> Term:
        """Return the term with a letter for each part that is not arithmetic. Those of known sign join `positive`."""
        if term.op in ARITHMETIC:
            return term.with_args([self._opaque(arg, positive) for arg in term.args])
        letter = sym(f"part {self._value(term)}")
        if is_never_negative(self._problem.with_sums_written_out(term), self._context):
            positive.add(letter.data)
        return letter

    def is_equivalent(self, relation: Term, goal: Term) -> bool:
        """True if the relation says just what the goal says, in another form."""
        if self.has_sides_of(relation, goal):
            return True
        # A goal that is an identity of sums follows from anything by rearranging, so only school algebra can tell.
        follows = self.by_school_algebra if self.by_rearranging(goal) else self.by_rearranging
        return follows(relation, goal) and not follows(relation)

    def is_padded_form(self, relation: Term, goal: Term) -> bool:
        """True if the relation only restates the goal. For an equation, each mean counts as an arbitrary letter."""
        if goal.op != Op.EQ:
            return self.is_equivalent(relation, goal)
        return self.is_equivalent(self._with_means_as_letters(relation), self._with_means_as_letters(goal))

    def _means_as_letters(self, relation: Term) -> Term:
        def as_letter(part: Term) -> Term:
            is_fixed_mean = part.op == Op.MEAN and self._bare.random.isdisjoint(part.names)
            return sym(f"mean {self._value(part)}") if is_fixed_mean else part

        return rewrite(self._problem.with_sums_written_out(relation), as_letter)

    def has_sides_of(self, relation: Term, goal: Term) -> bool:
        """True if its sides are the goal's, but for school algebra."""
        return {*map(self._value, relation.args)} == {*map(self._value, goal.args)}

    def _only_spells_out(self, relation: Term, goal: Term) -> bool:
        """True if the relation is the goal, but for school algebra and for the goal's means written as sums."""

        def as_sum(part: Term) -> Term:
            return mean_as_sum(part) if part.names <= goal.names else part

        written_out = self._problem.with_sums_written_out
        return self.has_sides_of(*(rewrite(written_out(each), as_sum) for each in (relation, goal)))

    def _only_unfolds(self, relation: Term, goal: Term) -> bool:
        """True if the relation is the goal, but for school algebra and the definitions of symbols such as eᵢ and β̃."""
        problem = self._problem
        # The formula for an estimate serves as its definition.
        formulas = [lemma.statement.args for lemma in problem.lemmas if lemma.statement.op == Op.EQ]
        estimates = [{name: formula} for name, formula in formulas if name.op == Op.SYM and not name.args]
        if any(self.has_sides_of(relation, substitute(goal, each)) for each in estimates):
            return True
        one, other = (problem.unfolded(each, lambda _: True) for each in (relation, goal))
        # In E[β̃] = (β₀ + β₁xₙ − β₀ − β₁x₁)/(xₙ − x₁) the model has been put in, though its β₀ cancels.
        of_model = {name for equation in problem.setting.equations.values() for name in equation.body.names}
        return of_model.isdisjoint(one.names - other.names) and self.has_sides_of(one, other)

    def is_definition(self, relation: Term) -> bool:
        """True if the relation only says what one of the question's symbols stands for."""
        for one, other in (relation.args, relation.args[::-1]):
            meaning = self._problem.setting.definitions.get(one.data) if one.op == Op.SYM else None
            if relation.op == Op.EQ and meaning and self._value(meaning.at(one.args)) == self._value(other):
                return True
        return False

    def is_padded_goal(self, relation: Term, goals: Sequence[Term]) -> bool:
        """True if the relation only restates one of the goals, as `is_padded_form` decides."""
        return any(self.is_padded_form(relation, goal) for goal in goals)

    def restates(self, relation: Term, goals: Sequence[Term]) -> bool:
        """True if the relation is one of the goals in another form."""
        return any(self.is_equivalent(relation, goal) for goal in goals)
