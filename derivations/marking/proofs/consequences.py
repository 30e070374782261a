"""Whether one true relation follows from others by rearranging alone, with no lemma and no assumption of the model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from derivations.marking.judge import holds
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import ARITHMETIC, Comparison
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.signs import is_never_negative
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term, rewrite, sym


def _assuming(setting: Setting, relations: Iterable[Term]) -> Setting:
    return setting.assuming(*[Assumption("constraint", value=relation) for relation in relations])


class Consequences:
    """Two weak ways to derive a relation from others, for one problem.

    By school algebra, each sum, moment and symbol is a number of its own. By rearranging, the rules for sums, moments
    and matrices may be used too, but symbols such as β̂₁ and kᵢ are arbitrary and the errors have no known law.
    """

    def __init__(self, problem: ProofProblem, comparison: Comparison) -> None:
        self._problem, self._value = problem, comparison.value
        self._context = RuleContext(problem.setting)
        self._bare = self._without_meanings()
        self.by_rearranging = cache(self._by_rearranging)
        self.by_school_algebra = cache(self._by_school_algebra)
        self.is_padded_form = cache(self._is_padded_form)
        self.is_equivalent = cache(self._is_equivalent)

    def _without_meanings(self) -> Setting:
        setting, context = self._problem.setting, self._context
        heads = [each.head for each in setting.definitions.values() if each.head not in self._problem.named_sums]
        data = [each.head for each in setting.equations.values()]
        random = {head.data for head in (*heads, *data) if not setting.random.isdisjoint(setting.names_used_by(head))}
        shapes = {head.data: context.dimensions(head) for head in heads if context.is_matrix(head)}
        undefined = setting.undefining(*[head.data for head in heads])
        return replace(undefined, assumptions=(), random=setting.random | random, shapes={**setting.shapes, **shapes})

    def _by_rearranging(self, relation: Term, *premises: Term) -> bool:
        """True if the relation follows from the premises by the rules for sums, moments and matrices."""
        return holds(relation, _assuming(self._bare, premises))

    def _by_school_algebra(self, relation: Term, *premises: Term) -> bool:
        """True if the relation follows from the premises by school algebra, given that no square is negative."""
        if self._problem.setting.shapes:
            return self.by_rearranging(relation, *premises)
        positive = {self._problem.setting.size.data}
        wanted, *known = (
            each.with_args([self._opaque(side, positive) for side in each.args]) for each in (relation, *premises)
        )
        return holds(wanted, _assuming(Setting(positive=frozenset(positive)), known))

    def _opaque(self, term: Term, positive: set[str]) -> Term:
        """Return the term with a letter for each part that is not arithmetic. Those of known sign join `positive`."""
        if term.op in ARITHMETIC:
            return term.with_args([self._opaque(arg, positive) for arg in term.args])
        letter = sym(f"part {self._value(term)}")
        if is_never_negative(self._problem.with_sums_written_out(term), self._context):
            positive.add(letter.data)
        return letter

    def _is_equivalent(self, relation: Term, goal: Term) -> bool:
        """True if the relation says just what the goal says, in another form."""
        if self.has_sides_of(relation, goal):
            return True
        # A goal that is an identity of sums follows from anything by rearranging, so only school algebra can tell.
        follows = self.by_school_algebra if self.by_rearranging(goal) else self.by_rearranging
        return follows(relation, goal) and not follows(relation)

    def _is_padded_form(self, relation: Term, goal: Term) -> bool:
        """True if the relation is the goal in another form, even to one who does not know what a mean is."""

        def mean_as_letter(part: Term) -> Term:
            is_fixed_mean = part.op == Op.MEAN and self._bare.random.isdisjoint(part.names)
            return sym(f"mean {self._value(part)}") if is_fixed_mean else part

        written_out = self._problem.with_sums_written_out
        return self.is_equivalent(*(rewrite(written_out(each), mean_as_letter) for each in (relation, goal)))

    def has_sides_of(self, relation: Term, goal: Term) -> bool:
        """True if its sides are the goal's, but for school algebra."""
        return {*map(self._value, relation.args)} == {*map(self._value, goal.args)}

    def restates(self, relation: Term, goals: Sequence[Term]) -> bool:
        """True if the relation is one of the goals in another form."""
        return any(self.is_equivalent(relation, goal) for goal in goals)
