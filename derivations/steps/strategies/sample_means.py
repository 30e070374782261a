"""The mean of a quadratic in a sample mean needs only that mean's own mean and variance, which are found first."""

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Step, chain_of
from derivations.steps.rules.change import combine_reasons
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal, node


def _in_two(steps: list[Step]) -> list[Step]:
    """Return a routine chain as two steps: up to the last assumption that it cites, and from there on."""
    last = max((at for at, step in enumerate(steps) if step.assumptions), default=0)
    if last < 2 or any(step.leap for step in steps):
        return steps
    opening = combine_reasons([step.reason for step in steps[1:last]])
    closing = combine_reasons([step.reason for step in steps[last:]])
    return chain_of(steps[0].left, (steps[last].left, opening), (steps[-1].right, closing))


def prepare_moment(builder: DerivationBuilder, moment: Term) -> None:
    """Work out a moment such as Var(x̄), and keep "moment = value" as a lemma for the builder's later steps to cite.

    Its steps are condensed to two where possible, and are printed only if it is cited. Nothing is done if an earlier
    result gives the moment, or if it has no closed form that is free of E, Var and Cov.
    """
    context = builder.context
    value = None if context.known_values(moment) else closed_form(moment, context)
    if value is not None and MOMENTS.isdisjoint(value.ops):
        steps = _in_two(builder.find_steps(moment, value))
        context.add(Lemma(ABOVE, equal(moment, value), home=builder.setting, steps=tuple(steps)))


def prepare_moments_of_means(builder: DerivationBuilder, question: Term) -> None:
    """Prepare lemmas for E[x̄] and Var(x̄), if the question has E of a nonlinear function of x̄ alone, such as E[x̄²].

    The builder's later steps may cite them, and their steps are printed only then. A moment that an earlier result
    gives is skipped.
    """
    context = builder.context
    for expectation in context.by_operator(question).get(Op.E, ()):
        parts = list(context.random_parts(expectation.args[0]))
        if (
            len(expectation.args) > 1
            or [part.op for part in parts] != [Op.MEAN]
            or context.degree(expectation.args[0]) < 2
        ):
            continue
        for moment in (node(Op.E, parts[0]), node(Op.VAR, parts[0])):
            prepare_moment(builder, moment)
