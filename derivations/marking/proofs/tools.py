"""The helpers and caches that all answers to one proof question share, so that work on one serves the next."""

from derivations.marking.problem import KeyStep, ProofProblem
from derivations.marking.proofs.comparison import Comparison
from derivations.marking.proofs.consequences import Consequences
from derivations.marking.proofs.facts import GivenFacts
from derivations.marking.proofs.hidden_slips import HiddenSlips
from derivations.marking.proofs.levels import Levels
from derivations.marking.work import AnswerWork
from derivations.terms.term import Term


class ProblemTools:
    """The helpers and caches that are shared in marking all the students' proofs of one problem.

    They are the `problem`, its given `facts`, and the means to compare terms, test consequences and find hidden slips.
    `work` counts the computation spent on the current answer.
    """

    def __init__(self, problem: ProofProblem) -> None:
        self.problem, self.work, self.comparison = problem, AnswerWork(), Comparison(problem)
        self.levels = Levels(problem, self.comparison, self.work)
        self.facts = GivenFacts(problem, self.levels)
        self.consequences = Consequences(problem, self.comparison, self.work)
        self.hidden_slips = HiddenSlips(problem, self.comparison, self.consequences, self.work)
        # A step that the key first shows and later cites needs nothing.
        steps = sorted(problem.key_steps, key=lambda step: -len(step.needs))
        self._key_steps = {self._key(step.relation): step for step in steps}

    def step_of_key(self, relation: Term) -> KeyStep | None:
        """Return the step of the answer key's derivation that a student's relation matches, or None if it matches none.

        The sign and each side must be the same, up to the order of terms and factors and the naming of sums such as
        Sxx.
        """
        return self._key_steps.get(self._key(relation))

    def _key(self, relation: Term) -> tuple[object, ...]:
        return relation.op, *map(self.comparison.form, relation.args)
