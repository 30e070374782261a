"""Give a step about limits of matrices its model, and the limits that a textbook would assume."""

from derivations.notes.scope.meanings.resolver import SymbolResolver
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ZERO, Term, equal, node, sym

# The open question of whether the textbook's limits are assumed.
_TEXTBOOK = "textbook limits"


def assume_model_and_usual_limits(resolver: SymbolResolver, terms: list[Term]) -> None:
    """For a step about probability limits, add its model y = Xβ + ε to the assumptions in `resolver.builder`.

    Nothing is done unless the step's model has that matrix form. `terms` are the step and its hypotheses.

    By default no limit is assumed. In the alternative interpretation that `builder.choices` may select, it is guessed
    that plim X'X/n is positive definite and that plim X'ε/n = 0. The latter is left out if the text has cast doubt on
    exogeneity, or if ε occurs in the step's right side or in a hypothesis.
    """
    builder, model = resolver.builder, resolver.model
    if model is None or not model.regression.is_matrix or len(model.regression.regressors) != 1:
        return
    regression, size = model.regression, builder.size
    response, body = regression.equation.args
    builder.known_symbols |= regression.names
    if builder.is_primitive(response.data):
        builder.seen.add(regression.error)
        builder.assume(Assumption("equation", (response,), resolver.read(body)), model.source, model.fact)
    if not builder.choose(_TEXTBOOK, [False, True]):
        return
    design, error = regression.regressors[0], sym(regression.error)
    guesses = [node(Op.GT, node(Op.PLIM, node(Op.TRANSPOSE, design) * design / size), ZERO)]
    is_spoken_of = any(error.data in term.names for term in (terms[0].args[1], *terms[1:]))
    if not (is_spoken_of or builder.has_topic("exogeneity")):
        guesses.append(equal(node(Op.PLIM, node(Op.TRANSPOSE, design) * error / size), ZERO))
    for relation in guesses:
        builder.assume(Assumption("constraint", value=relation), "guess")
