"""Equations that a student gives in words, such as "the cross term vanishes" or "the bracket is Sxx"."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from derivations.marking.proofs.prose_lines import is_said_to_be_a_value
from derivations.marking.proofs.steps import JudgedStep
from derivations.marking.proofs.tools import ProblemTools
from derivations.marking.typed.layout import TypedAnswer, TypedChain
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, add, equal, node

_MAY_VANISH = frozenset([Op.SUM, Op.TRANSPOSE, *MOMENTS])

# The bounds on the search for the terms of which words give the values.
_MOST_VALUES, _MOST_PARTS = 6, 20


def _is_before(step: JudgedStep, chain: TypedChain) -> bool:
    return step.typed.line <= chain.line and step.typed.chain is not chain


def _pieces(relation: Term) -> Iterator[Term]:
    """Yield the parts of which words may give the value: sums, moments, brackets, and one or two summands."""
    for part in relation.walk():
        if part.op in (Op.ADD, Op.SUM) or part.op in MOMENTS:
            yield part
        if part.op == Op.ADD:
            yield from (each for each in part.args if each.op == Op.MUL and not each.ops.isdisjoint([Op.SUM, *MOMENTS]))
        if part.op == Op.ADD and len(part.args) > 2:
            yield from (add(*pair) for pair in pairwise(part.args))


class ValuesInWords:
    """Finds the parts of a proof's true steps to which the student's words give a value, and makes a step of each.

    `true` maps each true step to its relation. Each method may raise TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools, answer: TypedAnswer, true: Mapping[JudgedStep, Term]) -> None:
        self._tools, self._problem, self._value = tools, tools.problem, tools.comparison.value
        self._answer, self._true = answer, true

    def terms_said_to_vanish(self) -> list[JudgedStep]:
        """Return a step "term = 0" for each term that the student's words, such as "the cross term vanishes", refer to.

        Only summands of a true step's right side that really are zero, or have mean zero, are taken. The list is empty
        if the words say no such thing.
        """
        found: dict[Term, JudgedStep] = {}
        remarks, levels = self._answer.remarks, self._tools.levels
        for step, relation in self._true.items() if remarks.says_terms_vanish and not remarks.gives_up else ():
            terms = relation.args[1].args if relation.args[1].op == Op.ADD else ()
            zeros = [each for each in terms if not each.ops.isdisjoint(_MAY_VANISH) and levels.is_zero(each)]
            if not zeros and self._ends_a_formula_for_a_mean(step):
                zeros = [mean for each in terms if each.names and levels.is_zero(mean := node(Op.E, each))]
            for term in zeros if len(zeros) == 1 or remarks.says_several_vanish else ():
                found.setdefault(term, replace(step, relation=equal(term, ZERO)))
        return list(found.values())

    def _ends_a_formula_for_a_mean(self, step: JudgedStep) -> bool:
        """True if the step ends a chain that starts with what a claim takes the expectation of."""
        chain = [each for each in self._true if each.typed.chain is step.typed.chain]
        mean = node(Op.E, self._true[chain[0]].args[0])
        return step is chain[-1] and any(mean in goal.args for goal in self._problem.goals)

    def terms_said_to_be(self, formulas: Mapping[TypedChain, Term | None]) -> Iterator[JudgedStep]:
        """Yield a step "part = formula" for each value that the student gives in words, as in "the bracket is Sxx".

        The part is a sum, moment or bracket of an earlier true step that is proved equal to the formula. If there is
        none, nothing is yielded for those words. `formulas` maps each formula that stands with no relation sign to its
        term, or to None if it could not be read.
        """
        follows, setting = self._tools.consequences, self._problem.setting
        firsts = {step.typed.chain: each.args[0] for step, each in self._true.items() if not step.typed.position}
        values = [
            (chain, formula)
            for chain, formula in (*formulas.items(), *firsts.items())
            if formula is not None and formula is not ZERO and is_said_to_be_a_value(chain)
        ]
        for chain, formula in values[:_MOST_VALUES] if not self._answer.remarks.gives_up else ():
            earlier = [(step, each) for step, each in self._true.items() if _is_before(step, chain)]
            parts = [(step, part) for step, each in reversed(earlier) for part in _pieces(each)]
            others = [pair for pair in parts if pair[1].free == formula.free][:_MOST_PARTS]
            if self._value(formula) in [self._value(part) for _, part in others]:
                continue
            links = [replace(step, relation=equal(part, formula)) for step, part in others]
            true = [each for each in links if each.relation and follows.in_setting(each.relation, setting)]
            # Where several parts are zero, the one that is meant is the one that the formula rearranges.
            likeliest = (each for each in true if each.relation and follows.by_rearranging(each.relation))
            yield from [next(likeliest, true[0])] if true else []
