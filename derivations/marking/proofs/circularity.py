"""Finding where an answer uses the claim that it is to prove."""

from collections.abc import Mapping

from derivations.marking.proofs.claims import Claims
from derivations.marking.proofs.steps import JudgedStep
from derivations.marking.proofs.tools import ProblemTools
from derivations.marking.typed.layout import INFERRING, TypedChain
from derivations.terms.operators import Op
from derivations.terms.term import Term

# Words that bring in a relation as a premise, and words that announce it as the goal.
_ASSUMING = frozenset(
    ["assume", "assuming", "suppose", "supposing", "since", "because", "using", "know", "given", "substituting"]
)
_ANNOUNCING = frozenset(
    ["show", "prove", "want", "need", "claim", "goal", "wts", "nts", "rtp", "shown", "verify", "aim"]
)
_USING = frozenset(
    """from using use by given assuming substitute substituting plug plugging put putting rearrange
    rearranging""".split()  # noqa: SIM905
)
_AFTER_A_PRONOUN = frozenset(["we", "i", "it", "in", "into", "gives", "and", "result", "claim", "equation"])


def is_announced(step: JudgedStep) -> bool:
    """True if the step stands alone after a word such as "show" or "want", and so may only state a goal."""
    chain = step.typed.chain
    return len(chain.signs) == 1 and not _ANNOUNCING.isdisjoint(chain.before)


def _argues_from_the_line_before(chain: TypedChain) -> bool:
    """True if the chain's sentence opens as "From this," "Using this we get" or "It follows" does."""
    words = [word for word in chain.before if word not in ("so", "then", "now")]
    if words[:1] in (["this"], ["it"]):
        return not (INFERRING | {"follows", "means"}).isdisjoint(words[1:2])
    if words in (["hence"], ["therefore"], ["thus"]):
        return True
    is_pronoun = words[1:2] in (["this"], ["that"], ["it"]) and _AFTER_A_PRONOUN.issuperset(words[2:3])
    return is_pronoun and words[0] in _USING


class Circularity:
    """Looks for circular reasoning in a student's proof: a step that uses the claim which is to be proved.

    `true` maps each true step to its relation, in the order of the lines, including any that only announce the claim.
    Each method may raise TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools, claims: Claims, true: Mapping[JudgedStep, Term]) -> None:
        self._tools, self._claims = tools, claims
        self._true = true if len(tools.problem.goals) == 1 and len(true) > 1 else {}

    def use_of_the_result(self) -> JudgedStep | None:
        """Return a step that seems to use the claim being proved: as a reason, a starting point or a substitution.

        Return None if there is none, and always if the question has several claims.
        """
        return self._premise() or self._opening_that_is_used() or self._substitution()

    def certain_use(self, is_shown: bool) -> JudgedStep | None:
        """Return a step that shows beyond doubt that the proof assumes the claim it is to prove, or None.

        Words such as "suppose" or "from this" must say so. `is_shown` says that the true steps reach the claim anyway;
        then a later step must also be seen to put it in. Always None if there are several claims.
        """
        premise = self._premise()
        if premise and not is_shown and not _ASSUMING.isdisjoint(premise.typed.chain.lead):
            return premise
        return self._opening_that_is_used() and self._substitution()

    def _is_the_claim_alone(self, step: JudgedStep) -> bool:
        chain = step.typed.chain
        return len(chain.signs) == 1 and not chain.source and self._claims.has_sides_of_a_claim(self._true[step])

    def _premise(self) -> JudgedStep | None:
        """Return the claim where it follows a word such as "because", or opens the answer and "so" comes next."""
        steps = list(self._true)
        for step in steps:
            is_premise = not _ASSUMING.isdisjoint([word for word in step.typed.chain.lead if word != "that"][-1:])
            is_argued_from = step is steps[0] and not INFERRING.isdisjoint(steps[1].typed.chain.lead[:1])
            if (is_premise or is_argued_from) and not is_announced(step) and self._is_the_claim_alone(step):
                return step
        return None

    def _opening_that_is_used(self) -> JudgedStep | None:
        """Return the first step, if it is the claim and the next sentence draws on it, even after "we want"."""
        steps = list(self._true)
        if steps and _argues_from_the_line_before(steps[1].typed.chain) and self._is_the_claim_alone(steps[0]):
            return steps[0]
        return None

    def _substitution(self) -> JudgedStep | None:
        """Return a step that writes the claim's right side for its left inside a longer line, before it is worked on.

        The claim's left side must be taken up only afterwards, so a corollary of the result is no such step.
        """
        if not self._true or (goal := self._tools.problem.goals[0]).op != Op.EQ or not goal.args[1].names:
            return None
        start, result = map(self._tools.comparison.form, goal.args)
        found = None
        for step, relation in self._true.items():
            left, right = relation.args
            if self._is_the_claim_alone(step):
                continue
            if start in map(self._tools.comparison.form, relation.args):
                return found
            if not found and self._has_part(left, start) and self._has_part(right, result):
                found = None if self._has_part(right, start) else step
        return None

    def _has_part(self, side: Term, form: Term) -> bool:
        return any(self._tools.comparison.form(part) is form for part in side.walk() if part is not side)
