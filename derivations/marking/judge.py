"""Deciding whether typed relations are true under a question's own assumptions."""

from derivations import prover
from derivations.errors import InputError
from derivations.kernel.work_limits import BudgetSpentError, WorkBudget
from derivations.marking.problem import ProofProblem
from derivations.marking.typed.synonyms import variables_as_estimates
from derivations.marking.work import AnswerWork
from derivations.terms.operators import Op
from derivations.terms.randomness import with_random_letters
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ZERO, Term, equal, node, substitute, sym

_WORK_FOR_A_RELATION = 150_000
# Rewriting by equations of matrices either ends soon or goes on without end.
_WORK_FOR_MATRIX_PREMISES = 25_000
# What is counted for the work that the kernel's budget does not see: its premises, and the samples of `numeric`.
_WORK_FOR_A_CALL, _WORK_FOR_A_PREMISE, _WORK_FOR_A_CHECK, _WORK_FOR_A_REFUTATION = 1_000, 2_000, 5_000, 100_000


def _assuming(setting: Setting, premises: tuple[Term, ...]) -> Setting:
    return setting.assuming(*[Assumption("constraint", value=each) for each in premises]) if premises else setting


def holds(relation: Term, setting: Setting, *premises: Term) -> tuple[bool, int]:
    """Try to prove `relation` from the `premises` and the assumptions of `setting`; return (proved, work).

    `proved` is False if no proof is found within a fixed budget, so it does not mean that the relation is false. The
    proof is not cross-checked on samples. `work` is the cost of the attempt, in counted units of computation.
    """
    budget = WorkBudget(_WORK_FOR_MATRIX_PREMISES if premises and setting.shapes else _WORK_FOR_A_RELATION)
    try:
        is_shown = prover.holds(relation, _assuming(setting, premises), budget)
    except BudgetSpentError:
        is_shown = False
    return is_shown, budget.spent + _WORK_FOR_A_CALL + _WORK_FOR_A_PREMISE * len(premises)


class Judge:
    """Decides whether a student's relations are true under one question's assumptions.

    Each method may raise TooMuchWorkError.
    """

    def __init__(self, problem: ProofProblem, work: AnswerWork) -> None:
        self._problem, self._work = problem, work

    def decide(self, relation: Term, *premises: Term) -> prover.Result:
        """Return the prover's result for the relation, given the premises: proved, refuted or undecided.

        The kernel's proof is cross-checked on exact samples. A letter that is not in the question may be taken as a
        random variable. Raises TooMuchWorkError if the answer has used up its work.
        """
        return self._work.result_of(self._decided, relation, *premises)

    def proves(self, relation: Term) -> bool:
        """True if the relation is proved. This is quicker than `decide` where it is false."""
        return (
            self._work.result_of(holds, relation, self._problem.setting) and self.decide(relation).verdict == "proved"
        )

    def _decided(self, relation: Term, *premises: Term) -> tuple[prover.Result, int]:
        setting, budget = _assuming(self._problem.setting, premises), WorkBudget(_WORK_FOR_A_RELATION)
        if Op.DIFF in relation.ops and ZERO not in relation.args:
            # A derivative is a function of the estimates, so it must be right wherever they are.
            setting = self._problem.with_arbitrary(variables_as_estimates(self._problem).values())
        if not relation.names <= self._problem.names:
            setting = with_random_letters(setting, relation)
        try:
            result = prover.decide(relation, setting, budget)
        except BudgetSpentError:
            result = prover.Result("undecided", relation, setting, "it is too large to check")
        except InputError as error:
            result = prover.Result("undecided", relation, setting, str(error))
        return result, budget.spent + (_WORK_FOR_A_CHECK if result.verdict == "proved" else _WORK_FOR_A_REFUTATION)

    def objective(self) -> Term | None:
        """Return the function that the estimates minimise or maximise, with the estimates put in for its variables.

        That is the question's own objective, if it has one. Otherwise it is the symbol for the residual sum of squares,
        such as SSE, or None if the question does not define that.
        """
        problem = self._problem
        if problem.objective is not None:
            return substitute(problem.objective, dict(problem.estimates))
        name = problem.notation.symbol("residual_ss")
        return sym(name) if name in problem.setting.definitions else None

    def is_stationary(self, derivative: Term) -> bool:
        """True if this derivative term is that of the `objective`, such as SSE, by one of the estimates.

        The objective may be negated, or divided by 2, n or 2n. That such a derivative is zero is the first-order
        condition, which defines the estimates.
        """
        problem = self._problem
        variable, size = derivative.args[1], problem.setting.size
        if not variable.names <= frozenset(variables_as_estimates(problem).values()):
            return False
        if (objective := self.objective()) is None:
            return False
        expected = derivative.with_args([objective, variable])
        multiples = (expected, expected / 2, expected / size, expected / (2 * size), -expected)
        return any(self.proves(equal(derivative, each)) for each in multiples)

    def is_normal_equation(self, relation: Term) -> bool:
        """True if the relation is a normal equation, such as Σ(yᵢ − β̂₀ − β̂₁xᵢ) = 0, in a question that derives β̂.

        That is, left − right is the derivative of the objective by one estimate, perhaps divided by 2 or −2. False if
        the equation has a derivative sign, or unless every claim of the question is a formula for an estimate.
        """
        problem = self._problem
        estimates = dict(problem.estimates)
        asks_for_estimates = all(goal.args[0] in estimates.values() for goal in problem.goals)
        if problem.objective is None or not asks_for_estimates or relation.op != Op.EQ or Op.DIFF in relation.ops:
            return False
        objective, difference = substitute(problem.objective, estimates), relation.args[0] - relation.args[1]
        claims = [
            equal(node(Op.DIFF, objective, best), factor * difference)
            for best in estimates.values()
            for factor in (-2, 2, 1)
        ]
        return any(self._work.result_of(holds, claim, problem.setting) for claim in claims)
