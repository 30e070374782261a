"""Whether a step of a typed answer that has no proof is false, or is an aside, a supposition or unclear."""

from contextlib import suppress
from itertools import combinations

from derivations import prover
from derivations.marking.judge import Judge
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import ARITHMETIC
from derivations.marking.proofs.steps import CONDITIONAL, DEFINING, JudgedStep, Truth, TypedStep, is_supposed
from derivations.marking.typed.symbols import AnswerSymbols
from derivations.prover import wording
from derivations.steps.algebra.arithmetic import Algebra
from derivations.terms.operators import MOMENTS, Op, Operator
from derivations.terms.printing import to_text
from derivations.terms.shapes import ShapeError
from derivations.terms.term import NUMBER, ONE, ZERO, Term, equal, node, sorted_by_key, substitute

_QUALIFYING = CONDITIONAL | {
    "independent",
    "independence",
    "uncorrelated",
    "iid",
    "constant",
    "constants",
    "fixed",
    "zero",
}


def _calculates_with_an_index(relation: Term) -> bool:
    """True for the likes of x i, in which the index is surely a subscript."""
    return any(arg.op == Op.INDEX for part in relation.walk() if part.op in (Op.MUL, Op.POW) for arg in part.args)


def _is_rule_for_any_letters(relation: Term) -> bool:
    """True for the likes of (a + b)² = a² + b² and Σaᵢbᵢ = ΣaᵢΣbᵢ, which can only be meant of any numbers."""
    left, right = relation.args
    is_arithmetic = left.ops | right.ops <= {*ARITHMETIC, Op.SYM, Op.SUM, Op.INDEX, Op.VAR} and not relation.free
    return relation.op == Op.EQ and is_arithmetic and left.names == right.names and len(left.names - {"n"}) > 1


class UnprovedSteps:
    """Says what to make of the steps of students' answers to one problem that the prover did not prove."""

    def __init__(self, problem: ProofProblem, judge: Judge) -> None:
        self._problem, self._judge = problem, judge

    def judged(
        self, step: TypedStep, typed: Term, relation: Term, result: prover.Result, symbols: AnswerSymbols
    ) -> JudgedStep:
        """Return the step as false, with its counterexample, unless it may be an aside, a supposition or misread.

        `typed` is its relation in the student's symbols, `relation` that in the question's, and `result` the prover's.
        """
        problem = self._problem
        unknown = relation.names - problem.names
        is_general_rule = bool(unknown) and relation.names & problem.names <= {"n", "X", "x"}
        # Var(X + Y) = Var(X) + Var(Y) is no slip if the words say when it holds.
        is_qualified = not _QUALIFYING.isdisjoint([*step.chain.before, *step.chain.after])
        if is_general_rule and (is_qualified or result.verdict != "refuted"):
            doubt = "" if self._holds_if_uncorrelated(relation) else "this rule was not proved"
            return JudgedStep(step, Truth.ASIDE, relation, doubt)
        if self._holds_for_indices(relation, Op.NE):
            doubt = "it fails where its two indices are equal" if step.is_said_of_all else ""
            return JudgedStep(step, Truth.ASIDE, relation, doubt)
        if (is_supposed(step.chain) or step.is_restricted) and self._holds_for_indices(relation, Op.EQ):
            return JudgedStep(step, Truth.ASIDE, relation)
        if self._is_side_condition(relation) and not any(goal.op == relation.op for goal in problem.goals):
            return JudgedStep(step, Truth.ASIDE, relation)
        if is_supposed(step.chain) or self._chooses_a_value(step, relation):
            return JudgedStep(step, Truth.SUPPOSED, relation, "it is supposed, and does not hold for every sample")
        is_a_rule = relation.names - {"n"} == unknown and _is_rule_for_any_letters(relation)
        if unknown and not (
            is_a_rule and (MOMENTS.isdisjoint(relation.ops) or not self._holds_if_uncorrelated(relation))
        ):
            listed = ", ".join(
                sorted(to_text(part) for part in relation.walk() if part.op == Op.SYM and part.data in unknown)
            )
            return JudgedStep(step, Truth.UNCLEAR, relation, f"neither the question nor the answer defines {listed}")
        if result.verdict != "refuted" and not self._has_no_value(relation):
            return JudgedStep(step, Truth.UNCLEAR, relation, f"it could not be decided: {result.reason}")
        found = wording.counterexample(result.counterexample) if result.counterexample else result.reason
        is_redefinition = typed.args[0].data in symbols.definitions and not DEFINING.isdisjoint(step.chain.before)
        if self._drops_a_constant_factor(relation):
            return JudgedStep(step, Truth.UNCLEAR, relation, "a constant factor is dropped from the derivative")
        if step.is_cut or step.is_restricted or is_redefinition:
            return JudgedStep(step, Truth.UNCLEAR, relation, f"the words beside it may change it; as read, {found}")
        if self._holds_for_indices(relation, Op.EQ):
            return JudgedStep(step, Truth.UNCLEAR, relation, "it holds only where its two indices are equal")
        if not step.is_whole or _calculates_with_an_index(relation):
            return JudgedStep(step, Truth.UNCLEAR, relation, f"a side may not have been read whole; as read, {found}")
        return JudgedStep(step, Truth.FALSE, relation, found)

    def _has_no_value(self, relation: Term) -> bool:
        """True if it divides by a sum that is zero, or inverts or squares a matrix that is not square, as X⁻¹ does.

        A vector's square does not count.
        """
        if not self._problem.setting.shapes:
            divisors = [part.args[1] for part in relation.walk() if part.op == Op.DIV and Op.SUM in part.args[1].ops]
            return any(self._judge.proves(equal(each, ZERO)) for each in divisors)
        algebra = Algebra(self._problem.setting)
        for part in relation.walk():
            with suppress(ShapeError):
                rows, columns = algebra.dimensions(part.args[0]) if part.op == Op.POW else NUMBER
                if rows is not columns and ONE not in (rows, columns) and part.args[1].op == Op.NUM:
                    return True
        return False

    def _chooses_a_value(self, step: TypedStep, relation: Term) -> bool:
        """True for "take c = x̄", which picks a special case, or says how a general result is to be applied."""
        chosen = relation.args[0]
        is_arbitrary = chosen.op == Op.SYM and chosen.data not in self._problem.setting.definitions
        is_constant_of_claim = chosen.data in self._problem.goal_names - self._problem.setting.names
        # No proof derives a number for a parameter, so β₁ = 0 is a hypothesis.
        is_a_hypothesis = (
            not chosen.args and len(step.chain.signs) == 1 and chosen.data not in self._problem.setting.random
        )
        is_example = (step.chain.lead == ["for"] or is_a_hypothesis) and step.has_numeric_right_side
        return is_arbitrary and (is_constant_of_claim or step.is_chosen or is_example)

    def _is_side_condition(self, relation: Term) -> bool:
        """True for the likes of Sxx > 0, Σxᵢ ≠ 0 and n ≥ 2, which say where the proof's quotients exist."""
        left, right = relation.args
        if relation.op not in (Op.NE, Op.GT, Op.GE) or right.op != Op.NUM:
            return False
        return (
            relation.op == Op.NE or left is self._problem.setting.size or self._judge.proves(node(Op.GE, left, right))
        )

    def _drops_a_constant_factor(self, relation: Term) -> bool:
        """True for ∂Q/∂b = Σ(...) without its −2, which does no harm to an equation that is then set to zero."""
        left, right = relation.args
        return left.op == Op.DIFF and any(
            self._judge.decide(equal(left, factor * right)).verdict == "proved" for factor in (2, -2)
        )

    def _holds_if_uncorrelated(self, rule: Term) -> bool:
        """True if a rule for moments holds where its own letters are uncorrelated."""
        letters = sorted_by_key({part for part in rule.walk() if part.op == Op.SYM and part.data != "n"})
        capitals = [each for each in letters if each.data.letter.isupper() or each.data.letter in "xyz"]
        premises = [equal(node(Op.COV, *pair), ZERO) for pair in combinations(capitals[:3], 2)]
        return self._judge.decide(rule, *premises).verdict == "proved"

    def _holds_for_indices(self, relation: Term, sign: Operator) -> bool:
        """True if a moment holds where this sign relates its two indices, as Cov(εᵢ, εⱼ) = 0 does for i ≠ j."""
        if len(relation.free) != 2 or MOMENTS.isdisjoint(relation.ops):
            return False
        first, second = sorted_by_key(relation.free)
        if sign == Op.EQ:
            return self._judge.proves(substitute(relation, {second: first}))
        return self._judge.decide(relation, node(sign, first, second)).verdict == "proved"
