"""The variance of a stationary series comes back in its own derivation, so it is solved for before it is needed."""

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.algebra.recurrences import recurrence
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal, node


def prepare_stationary_variance(builder: DerivationBuilder, question: Term) -> None:
    """Where the question has moments of a stationary series such as an AR(1), let later steps cite its variance.

    Its steps are shown only if cited. Nothing is done if that variance is already known, or is a side of the question.
    """
    context = builder.context
    sides = question.args if question.op == Op.EQ else (question,)
    for name in sorted(question.names & builder.setting.definitions.keys()) if question.ops & MOMENTS else ():
        series = builder.setting.definitions[name]
        variance = node(Op.VAR, series.head)
        is_a_side = any(variance in side.walk() and (side is variance or side is not sides[0]) for side in sides)
        if not recurrence(series) or is_a_side or context.known_values(variance):
            continue
        if (value := closed_form(variance, context)) is not None and not value.free:
            steps = builder.find_steps(variance, value)
            if not any(step.leap for step in steps):
                context.add(Lemma(ABOVE, equal(variance, value), home=builder.setting, steps=tuple(steps)))
