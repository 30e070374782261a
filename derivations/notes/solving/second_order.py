"""Find a solution of first-order conditions that is the opposite of the optimum that the text asks for."""

from derivations.notes.facts import ObjectiveFact
from derivations.notes.parsing.term_forms import unsquared
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Suppositions
from derivations.notes.solving import proofs
from derivations.notes.solving.proofs import Budget, Proof
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, node

_WORK = 20_000


def reason_it_is_no_optimum(scope: StepScope, proof: Proof) -> str:
    """Return a message if the step's solution is a maximum where the notes seek a minimum, or the reverse; else "".

    The step must be a formula for the solution, which `proof` derives from the first-order conditions. The message is
    given only if the second derivative is proved to have the wrong sign.
    """
    subject = unsquared(scope.link.chain[0].term or ZERO)
    objectives = scope.facts.objectives.applying(scope.link.position)
    objective = next((each for each in objectives if each.sought and each.is_solved_by(subject)), None)
    # The objective is looked for first, since few steps have one and `solving_reading` is built on first use.
    if objective is None or proof.reading is not scope.solving_reading:
        return ""
    is_wrong = _curves_the_wrong_way(scope, objective, proof.reading.suppositions)
    return f"it makes the derivative zero, but is no {objective.sought}" if is_wrong else ""


def _curves_the_wrong_way(scope: StepScope, objective: ObjectiveFact, solving: Suppositions) -> bool:
    """True if the objective is proved concave in its variable though a minimum is sought, or convex for a maximum.

    `solving` says which symbols are the unknowns. Its first-order conditions are not assumed.
    """
    parse = scope.link.left.readings[0]
    curvature = node(Op.DIFF, node(Op.DIFF, objective.function, objective.variable), objective.variable)
    sides = [[parse._replace(term=each)] for each in (curvature, ZERO)]
    reading = scope.read(suppositions=solving._replace(premises=()), sides=sides)
    wrong_sign = Op.LE if objective.sought == "minimum" else Op.GE
    return proofs.holds(reading.with_claim(node(wrong_sign, *reading.claims[0].args)), Budget(_WORK))
