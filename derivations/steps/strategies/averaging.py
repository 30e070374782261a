"""Where a model has several random terms, a mean of the response is first written in their means."""

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.manipulations import COMMON_DENOMINATOR
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step
from derivations.steps.rules.moments import random_summands
from derivations.steps.strategies.sample_means import prepare_moment
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal, mean, node


def _averaged(part: Term, whole: Term, context: RuleContext) -> Term:
    """Return the mean of one term of the model, over the indices that the mean `whole` of the response runs over."""
    ranges = [(each.args[1], each.args[-1]) for each in whole.walk() if each.op in (Op.SUM, Op.MEAN)]
    ranges = [(bound, size) for bound, size in ranges if bound in part.free]
    if len(ranges) > 1 and whole.op == Op.NAMED and part.op == Op.SYM and len(part.args) == len(ranges):
        response = _response(whole, context)
        name = whole.data.replace(f"{{{response.data.letter}}}", f"{{{part.data.letter}}}", 1)
        return node(Op.NAMED, context.replaced(whole.args[0], {response: part}.get), data=name)
    for bound, size in ranges:
        part = mean(part, bound, size)
    return part


def _response(whole: Term, context: RuleContext) -> Term:
    return next(part for part in whole.walk() if part.op == Op.SYM and part.data in context.setting.equations)


def _averaged_model(whole: Term, context: RuleContext) -> Step | None:
    """Return the step ȳ = μ + τ̄ + ε̄ for a mean of the response; None unless the model has several random terms."""
    equations = context.setting.equations
    if whole.op not in (Op.MEAN, Op.NAMED) or len(whole.names & equations.keys()) != 1 or context.degree(whole) != 1:
        return None
    response = _response(whole, context)
    model = equations[response.data].at(response.args)
    if len(random_summands(model, (), context)) < 2:
        return None
    averaged = context.added(_averaged(context.multiplied(part), whole, context) for part in context.summands(model))
    reason: Reason = ("average each term of the model", *context.assumptions_about(("equation",), response.names))
    return Step(whole, averaged, reason) if context.holds(equal(whole, averaged)) else None


def prepare_averaged_model(builder: DerivationBuilder, question: Term) -> None:
    """For each variance in the question of a mean of the response, such as Var(ȳ), prepare a lemma with its value.

    It is for a model with several random terms, such as random effects. The lemma's steps average the model, as in ȳ =
    μ + τ̄ + ε̄, and are printed only if a later step of the builder cites it. Nothing is done if the model has only one
    random term, or if an earlier result gives that variance or ȳ.
    """
    context = builder.context
    for variance in context.by_operator(question).get(Op.VAR, ()):
        if len(variance.args) > 1 or context.known_values(variance) or context.known_values(variance.args[0]):
            continue
        if not (first := _averaged_model(variance.args[0], context)) or not (value := closed_form(variance, context)):
            continue
        averaged = Lemma(ABOVE, first.relation, home=builder.setting, steps=(first,))
        for _, part, _ in random_summands(first.right, (), context):
            if part.op != Op.SYM:
                prepare_moment(builder, node(Op.VAR, part))
        spread = node(Op.VAR, first.right)
        steps = (Step(variance, spread, ("from", averaged)), *builder.find_steps(spread, value))
        # The variance stays a sum of one part for each random term, which a later step may want in another form.
        steps = steps[:-1] if steps[-1].reason == COMMON_DENOMINATOR else steps
        context.add(Lemma(ABOVE, equal(variance, steps[-1].right), home=builder.setting, steps=steps))
