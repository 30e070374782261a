"""What is random in a term, and which of its moments the assumptions can simplify."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from derivations.steps.algebra.arithmetic import Algebra
from derivations.terms.operators import LIMITS, MOMENTS, Op
from derivations.terms.setting import Assumption, Kind, Setting
from derivations.terms.term import Term, node


def parts_of_moment(term: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """Split an E, Var or Cov into its arguments and what it is conditional on: ((X, Y), (Z,)) for Cov(X, Y | Z)."""
    count = 2 if term.op == Op.COV else 1
    return term.args[:count], term.args[count:]


class Randomness(Algebra):
    """Tells which parts of a term are random in a setting, and which of its moments are still to be worked out."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.random_parts = cache(self._random_parts)
        self.pending_moments = cache(self._pending_moments)

    def _random_parts(self, term: Term, conditions: tuple[Term, ...] = ()) -> frozenset[Term]:
        """Return the random symbols on which the term depends, given the conditions; none if it is fixed.

        A sum or mean of random terms is returned whole.
        """
        if term.op in LIMITS or term in conditions or any(c.op == Op.EQ and c.args[0] is term for c in conditions):
            return frozenset()
        if term.op == Op.SYM:
            if node(Op.ALL, data=term.data) in conditions:
                return frozenset()
            if meaning := self.setting.meaning(term.data):
                return self.random_parts(meaning.at(term.args), conditions)
        if term.op in (Op.SYM, Op.ALL):
            return frozenset([term] if term.data in self.setting.random and term not in conditions else [])
        parts = parts_of_moment(term)[1] if term.op in MOMENTS else term.args
        found = frozenset[Term]().union(*[self.random_parts(part, conditions) for part in parts])
        return frozenset([term]) if found and term.op in (Op.SUM, Op.MEAN, Op.COEF, Op.PROD) else found

    def degree(self, term: Term, conditions: tuple[Term, ...] = ()) -> int:
        """Return 0 for a non-random term, 1 for one that is linear in the random symbols, and 2 for any other.

        Whatever the `conditions` determine counts as non-random, as x does in E[y | x].
        """
        if not self.random_parts(term, conditions):
            return 0
        if term.op == Op.SYM:
            meaning = self.setting.meaning(term.data)
            return self.degree(meaning.at(term.args), conditions) if meaning else 1
        if term.op == Op.ALL:
            return 2
        degrees = [self.degree(arg, conditions) for arg in term.args]
        if term.op in (Op.ADD, Op.NEG, Op.SUM, Op.MEAN, Op.NAMED, Op.TRANSPOSE):
            return max(degrees)
        # A quotient is linear in its numerator, and a least-squares coefficient in its response.
        linear = {Op.MUL: sum(degrees), Op.DIV: degrees[0], Op.COEF: degrees[3:4] and degrees[3]}.get(term.op)
        return 1 if linear == sum(degrees) == 1 else 2

    def centring_assumption(self, term: Term) -> Assumption | None:
        """For a term such as xᵢ - μ, return the assumption that μ is the mean of xᵢ. Otherwise return None."""
        match term:
            case Term(Op.ADD, (Term(Op.SYM, _, name), Term(Op.NEG, (mean,)))) if not mean.free:
                return next(
                    (f for f in self.assumptions_about(("mean",), [name]) if f.value is mean and not f.given), None
                )
        return None

    def is_settled(self, moment: Term) -> bool:
        """True if this E, Var or Cov looks as if no assumption can simplify it, so that it may stay in a final answer.

        That is so if none of its variables has an assumed mean, as in E[1/Sxx] for a random regressor. It is also so
        for a third or higher moment of one observation, such as E[(x₁ - μ)⁴], with no normality or constraint to give
        it. False for any other moment, that of a constant included.
        """
        lawful = {fact.subjects[0].data for fact in self.setting.assumptions if fact.kind == "mean"}
        if not self.random_parts(moment.args[0]):
            return False
        if moment.op != Op.E and Op.ADD in moment.ops and self._has_a_given_covariance(moment):
            return False
        if (lawful or self.setting.random).isdisjoint(self.setting.names_used_by(moment)):
            return True
        match moment:
            case Term(Op.E, (Term(Op.POW, (base, Term(Op.NUM, _, power))),)) if power > 2 and not base.free:
                plain = self.centring_assumption(base) or (base.op == Op.SYM and not self.setting.meaning(base.data))
                is_constrained = any(
                    each.args[0].op == Op.POW and each.names <= base.names for each in self.setting.constraints
                )
                return bool(plain) and not is_constrained and not self.assumptions_about(("normal",), base.names)
        return False

    def _has_a_given_covariance(self, moment: Term) -> bool:
        """True if a given states the covariance of two variables in the moment, as Cov(x, v) = 0 for Var(x + v)."""
        names = self.setting.names_used_by(moment)
        return any(each.args[0].op == Op.COV and each.args[0].names <= names for each in self.setting.constraints)

    def _pending_moments(self, term: Term) -> tuple[Term, ...]:
        """Return the innermost moments in the term that are not yet settled."""
        if MOMENTS.isdisjoint(term.ops):
            return ()
        inner = tuple(dict.fromkeys(moment for arg in term.args for moment in self.pending_moments(arg)))
        return inner or ((term,) if term.op in MOMENTS and not self.is_settled(term) else ())

    def assumptions_about(self, kinds: tuple[Kind, ...], names: Iterable[str]) -> list[Assumption]:
        """Return the setting's assumptions of these kinds, such as "mean", whose subjects include any of these symbols.

        The subject of E[εᵢ] = μ is ε. A symbol that is only in an assumption's value, as μ is, does not count.
        """
        names = set(names)
        return [f for f in self.setting.assumptions if f.kind in kinds and any(s.data in names for s in f.subjects)]
