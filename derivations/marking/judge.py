"""Deciding whether typed relations are true under a question's own assumptions."""

from functools import cache

from derivations import prover
from derivations.errors import InputError
from derivations.kernel.work_limits import BudgetSpentError, WorkBudget
from derivations.marking.problem import ProofProblem
from derivations.marking.typed.synonyms import variables_as_estimates
from derivations.terms.operators import Op
from derivations.terms.randomness import with_random_letters
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ZERO, Term, equal, substitute, sym

# The kernel's work on one relation. Work is counted and never timed, so every machine marks alike.
WORK_FOR_A_STEP = 150_000


def holds(relation: Term, setting: Setting) -> bool:
    """True if the kernel shows the relation within one step's work. There is no cross-check."""
    try:
        return prover.holds(relation, setting, WorkBudget(WORK_FOR_A_STEP))
    except BudgetSpentError:
        return False


class Judge:
    """Puts relations to the prover in one problem's setting, and remembers the verdicts."""

    def __init__(self, problem: ProofProblem) -> None:
        self._problem = problem
        self.decide = cache(self._decide)

    def _decide(self, relation: Term, *conditions: Assumption) -> prover.Result:
        """Return the verdict of both judges. A letter that the question lacks may be random."""
        setting = self._problem.setting.assuming(*conditions) if conditions else self._problem.setting
        if Op.DIFF in relation.ops and ZERO not in relation.args:
            # A derivative is a function of the estimates, so it must be right wherever they are.
            setting = setting.undefining(*variables_as_estimates(self._problem).values())
        if not relation.names <= self._problem.names:
            setting = with_random_letters(setting, relation)
        try:
            return prover.decide(relation, setting, WorkBudget(WORK_FOR_A_STEP))
        except BudgetSpentError:
            return prover.Result("undecided", relation, setting, "it is too large to check")
        except InputError as error:
            return prover.Result("undecided", relation, setting, str(error))

    def is_stationary(self, derivative: Term) -> bool:
        """True if this is the derivative of the objective, or of a multiple of it, by one of the estimates.

        That such a derivative is zero is the first-order condition, which defines the estimates.
        """
        problem = self._problem
        variable, size = derivative.args[1], problem.setting.size
        if problem.objective is not None:
            objective = substitute(problem.objective, dict(problem.estimates))
        elif problem.notation.symbol("residual_ss") in problem.setting.definitions:
            objective = sym(problem.notation.symbol("residual_ss"))
        else:
            return False
        estimates = frozenset(variables_as_estimates(problem).values())
        expected = derivative.with_args([objective, variable])
        multiples = (expected, expected / 2, expected / size, expected / (2 * size), -expected)
        return variable.names <= estimates and any(
            holds(equal(derivative, each), problem.setting) for each in multiples
        )
