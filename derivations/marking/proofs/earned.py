"""The relations that one answer has earned so far, and the terms that they show to be equal."""

from collections.abc import Iterator

from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import Comparison
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, equal

_MOST_LEMMAS = 8


class EarnedRelations:
    """A growing list of relations. Terms that differ only by school algebra count as one."""

    def __init__(self, problem: ProofProblem, comparison: Comparison) -> None:
        self._problem, self._value, self._written_out = problem, comparison.value, comparison.written_out
        self._relations: list[Term] = []
        # The terms that are shown to be equal, left sides first, by the value of each.
        self._equal_terms: dict[int, list[Term]] = {}

    @property
    def has_inequality(self) -> bool:
        """True if some earned relation is not an equation."""
        return any(relation.op != Op.EQ for relation in self._relations)

    def add(self, relation: Term) -> None:
        """Record a relation as earned. An equation also joins all that its two sides were shown to equal."""
        self._relations.append(relation)
        if relation.op == Op.EQ:
            left, right = relation.args
            merged = list(dict.fromkeys([*self.equal_to(left), left, *self.equal_to(right), right]))
            self._equal_terms.update(dict.fromkeys(map(self._value, merged), merged))

    def equal_to(self, term: Term) -> list[Term]:
        """Return the typed terms that are shown to equal this one, or else the term alone."""
        return self._equal_terms.get(self._value(term), [term])

    def furthest_from(self, term: Term) -> Term:
        """Return the other end of the chain that this term begins or ends; the term itself if there is none."""
        terms = self.equal_to(term)
        ends = [end for end in (terms[-1], terms[0]) if self._value(end) != self._value(term)]
        return ends[0] if ends and term is not ZERO else term

    def shows(self, relation: Term) -> bool:
        """True if it is earned, or a path of earned equations joins its sides, or joins their difference to zero."""
        left, right = relation.args
        if relation.op != Op.EQ:
            return relation in self._relations
        return self._joins(left, right) or self._joins(left - right, ZERO) or self._joins(right - left, ZERO)

    def derives(self, equation: Term) -> bool:
        """True if the equation is shown by a path of several steps, and is not just quoted."""
        sides = set(map(self._value, equation.args))
        is_quoted = any(set(map(self._value, each.args)) == sides for each in self._relations)
        return not is_quoted and len(sides) == 2 and self._joins(*equation.args)

    def derived_chains(self) -> list[Term]:
        """Return the first term of each chain of several steps as equal to its last."""
        ends = dict.fromkeys(equal(terms[0], terms[-1]) for terms in self._equal_terms.values())
        return [each for each in ends if self.derives(each)]

    def _joins(self, one: Term, other: Term) -> bool:
        terms = self._equal_terms.get(self._value(one))
        return terms is not None and terms is self._equal_terms.get(self._value(other))

    def premises_for(self, relation: Term) -> list[Term]:
        """Return what is earned and shares a symbol with the relation: whole chains first, then the latest steps."""
        names = self._written_out(relation).names - self._problem.setting.size.names
        return [each for each in self._latest_first() if not names.isdisjoint(self._written_out(each).names)]

    def lemmas_for(self, equation: Term) -> list[Term]:
        """Return the earned equations whose left sides might be met on the way between this equation's sides."""
        reached = self._problem.setting.names_used_by(equation)
        equations = [each for each in self._latest_first() if each.op == Op.EQ and each.args[0].names]
        usable = [each for each in equations if self._written_out(each.args[0]).names <= reached]
        # Those that can be put in at once come first.
        parts = {self._value(part) for part in equation.walk() if part.names}
        return sorted(usable, key=lambda each: self._value(each.args[0]) not in parts)[:_MOST_LEMMAS]

    def _latest_first(self) -> list[Term]:
        found = dict.fromkeys([*self._whole_chains(), *reversed(self._relations)])
        return [each for each in found if self._value(each.args[0]) != self._value(each.args[1])]

    def _whole_chains(self) -> Iterator[Term]:
        """Yield the first term of each chain as equal to its last. Chains that end in zero have all become one."""
        chains = {id(terms): terms for terms in self._equal_terms.values()}
        for terms in reversed(chains.values()):
            if ZERO in terms:
                yield from (equal(term, ZERO) for term in reversed(terms))
            else:
                yield _solved(equal(terms[0], terms[-1]))


def _solved(equation: Term) -> Term:
    """Return β̂₁ = β₁ + Σkᵢεᵢ for β̂₁ − β₁ = Σkᵢεᵢ, since it can then be put in. Any other equation is as it was."""
    match equation.args:
        case (Term(Op.ADD, (Term(Op.SYM) as estimate, Term(Op.NEG, (Term(Op.SYM) as parameter,)))), error):
            return equal(estimate, parameter + error)
    return equation
