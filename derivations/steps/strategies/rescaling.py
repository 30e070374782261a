"""Data in new units, wᵢ = a + b xᵢ: the deviation wᵢ - w̄ = b (xᵢ - x̄) is found first, and then each centred sum."""

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_deviation, is_full_sum
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Step, chain_of
from derivations.steps.rules.cancelling import simplify
from derivations.steps.rules.change import apply_everywhere
from derivations.steps.rules.replacing_rules import replacing
from derivations.terms.operators import LIMITS, Op
from derivations.terms.term import Term, equal


def _as_lemma(steps: list[Step], context: RuleContext) -> Lemma:
    return Lemma(ABOVE, equal(steps[0].left, steps[-1].right), home=context.setting, steps=tuple(steps))


def _rescaled_deviation(deviation: Term, context: RuleContext) -> Lemma | None:
    """Return wᵢ - w̄ = b (xᵢ - x̄) with its steps, if wᵢ is defined as a + b xᵢ and no result says so yet."""
    member, centre = deviation.args[0], deviation.args[1].args[0]
    meaning = context.setting.definitions.get(member.data)
    if meaning is None or centre.op != Op.MEAN or context.known_values(deviation):
        return None
    parts = context.summands(context.expanded(meaning.at(member.args)), False)
    varying = [part for part in parts if any(base.free for base in part.bases)]
    if len(varying) != 1:
        return None
    scale, inside, _ = varying[0].split_by(lambda base: bool(base.free))
    old, written_out = context.multiplied(inside), apply_everywhere(replacing(member.data, None), deviation, context)
    if old.op != Op.SYM or old.args != member.args or written_out is None:
        return None
    old_centre = centre.with_args([old.with_args(centre.args[0].args), *centre.args[1:]])
    value = context.multiplied(scale, old - old_centre)
    words = "the constant terms cancel" if len(parts) > 1 else "factor"
    steps = chain_of(deviation, (written_out.term, written_out.reason), (value, (words,)))
    return _as_lemma(steps, context) if context.holds(equal(deviation, value)) else None


def _rescaled_sum(subject: Term, context: RuleContext) -> Lemma | None:
    """Return Swv = b d Sxy with its steps, if the subject is or names a sum of products of rescaled deviations."""
    meaning = context.setting.definitions.get(subject.data) if subject.op == Op.SYM else None
    whole = meaning.body if meaning else subject.args[0] if subject.op == Op.NAMED else subject
    factors = context.product(whole.args[0]).bases if is_full_sum(whole) else ()
    if not all(map(is_deviation, factors)):
        return None
    deviations = {each: lemma for each in factors if (lemma := _rescaled_deviation(each, context))}
    if not deviations:
        return None
    body = context.replaced(whole.args[0], {old: lemma.statement.args[1] for old, lemma in deviations.items()}.get)
    scale, inside, _ = context.product(body).split_by(lambda base: bool(base.free))
    plain = whole.with_args([context.multiplied(inside), *whole.args[1:]])
    name = context.named_sums.get(context.canonical(plain)) or closed_form(plain, context)
    steps = [Step(subject, whole, ("definition of ", subject))] if subject is not whole else []
    steps.append(Step(whole, context.multiplied(scale, plain), ("from", *deviations.values())))
    if name is not None and name.op in (Op.SYM, Op.NAMED):
        steps.append(Step(steps[-1].right, context.multiplied(scale, name), ("definition of ", name)))
    if cancelled := apply_everywhere(simplify, steps[-1].right, context):
        steps.append(Step(steps[-1].right, cancelled.term, cancelled.reason))
    return _as_lemma(steps, context)


def prepare_rescaled_sums(builder: DerivationBuilder, question: Term) -> None:
    """For each centred sum in the question whose data are rescaled or shifted, prepare a lemma for later steps to cite.

    If wᵢ = a + b xᵢ and vᵢ = c + d yᵢ are defined, the lemma is Swv = b d Sxy. It is added to the builder's context,
    and its steps are printed only if it is cited. Nothing is done for a question with a limit.
    """
    context, definitions = builder.context, builder.setting.definitions
    used = [definitions[name] for name in sorted(builder.setting.names_used_by(question) & definitions.keys())]
    given = [each for each in used if each.origin == "given"]
    means = [part for term in (question, *[each.body for each in used]) for part in term.walk() if part.op == Op.MEAN]
    centres_a_defined = any(each.args[0].data in definitions for each in means)
    if question.ops & LIMITS or not (centres_a_defined or any(len(each.head.args) == 1 for each in given)):
        return
    terms = [question, *[each.body for each in given if not each.head.args]]
    context.register(question)
    for subject in dict.fromkeys(part for term in terms for part in context.subterms(term)):
        if subject.op in (Op.SYM, Op.NAMED, Op.SUM) and not subject.free and (lemma := _rescaled_sum(subject, context)):
            context.add(lemma)
