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
    """Let later steps cite a routine moment, such as Var(x̄), shown in two steps; unless an earlier result gives it."""
    context = builder.context
    value = None if context.known_values(moment) else closed_form(moment, context)
    if value is not None and MOMENTS.isdisjoint(value.ops):
        steps = _in_two(builder.find_steps(moment, value))
        context.add(Lemma(ABOVE, equal(moment, value), home=builder.setting, steps=tuple(steps)))


def prepare_moments_of_means(builder: DerivationBuilder, question: Term) -> None:
    """Let later steps cite E[x̄] and Var(x̄), where the question has the mean of a nonlinear function of x̄ alone.

    Nothing is done for a moment that an earlier result gives.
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
