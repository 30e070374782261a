"""Closed forms: the kernel's normal form, rewritten in the shortest textbook terms."""

from contextlib import suppress

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.steps.algebra.arranging import MOST_MONOMIALS, Arranger, is_parameter
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import positive_first
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, mul, with_customary_indices

# What a symbol or a moment that is left in an answer adds to its length.
_UNUSUAL = 6


def answer_length(term: Term, context: RuleContext) -> int:
    """Return a score for the term as a final answer: its written size plus penalties. Less is better.

    There is a penalty for each E, Var, Cov or derivative that is left, and for each defined symbol other than a basic
    sum such as Sxx. So there is for a Σ whose summand is itself a sum, or holds another Σ or a parameter.
    """
    unusual = 0
    for part in term.walk():
        meaning = context.setting.definitions.get(part.data) if part.op == Op.SYM else None
        if meaning and not (meaning.body.op == Op.SUM and meaning.body.names.isdisjoint(context.setting.definitions)):
            unusual += (
                _UNUSUAL // 2
                if part.args and meaning.origin == "the model" and not context.random_parts(part)
                else _UNUSUAL
            )
        unusual += _UNUSUAL * (part.op in (*MOMENTS, Op.DIFF)) + 2 * (part.op == Op.SUM and part.args[0].op == Op.ADD)
        unusual += _UNUSUAL * (part.op == Op.SUM and has_raw_sums(part.args[0]))
        # A parameter is left under a sum only until the sum is multiplied out.
        unusual += 2 * _UNUSUAL * (part.op == Op.SUM and any(is_parameter(p) and not p.args for p in part.walk()))
    return context.size(term) + unusual


def closed_form(term: Term, context: RuleContext) -> Term | None:
    """Return the term evaluated as far as the setting allows, written as a textbook would: σ²/Sxx for Var(β̂₁).

    This is the shortest arrangement of the kernel's normal form, so a moment that no assumption settles stays in it.
    None if the term has a plim, or if the kernel cannot evaluate it.
    """
    setting = context.setting
    if Op.PLIM in term.ops:
        return None  # The rules find a limit, in the population's own letters.
    # What is said of the data alone is shorter without the model's equations put in.
    equations = [fact for fact in setting.assumptions if fact.kind == "equation"]
    settings = [setting.without(*equations)] if equations and MOMENTS.isdisjoint(term.ops) else []
    errors = (
        not setting.names_used_by(term).isdisjoint(setting.random) and setting.random & settings[0].names_used_by(term)
        if settings
        else True
    )
    forms: list[Term] = []
    for each in [*settings, setting] if errors else settings:
        with suppress(OutOfReachError, UndefinedError):
            normaliser = Normaliser(each)
            if context.setting.shapes:
                forms.append(context.cleaned(with_customary_indices(normaliser.matrices.value(term).term())))
                continue
            raw = normaliser.term(value := normaliser.value(term))
            forms += [raw] if len(value.top) > MOST_MONOMIALS else Arranger(context, term).textbook(raw)
    shortest = min(forms, key=lambda form: answer_length(form, context), default=None)
    return shortest and _with_denominator_opened(shortest, context)


def best_arrangement(term: Term, context: RuleContext) -> Term:
    """Return the shortest equal form of the term that is found by factoring, cancelling and regrouping.

    No definition or assumption is used. The term comes back unchanged if every form found is longer, or if it is a
    matrix.
    """
    with suppress(OutOfReachError, UndefinedError):
        arranger = Arranger(context, term)
        return min([arranger.arranged(arranger.ratio(term)), term], key=context.size)
    return term


def factored(term: Term, context: RuleContext) -> Term:
    """Return the term as one fraction with numerator and denominator factored, or unchanged if that cannot be done."""
    with suppress(OutOfReachError, UndefinedError):
        arranger = Arranger(context, term)
        return arranger.factored(arranger.ratio(term))
    return term


def shortest_form(term: Term, context: RuleContext) -> Term:
    """Return the shortest equal form found for the term, by factoring and regrouping it.

    If the term has a Σ written out, its `closed_form`, in means and centred sums, is tried too.
    """
    closed = closed_form(term, context) if has_raw_sums(term) else None
    return min(filter(None, [best_arrangement(term, context), closed]), key=context.size)


def with_share_shown(term: Term, context: RuleContext) -> Term:
    """Return β a / (a + b) regrouped as β times the fraction a / (a + b), and any other term as it is.

    β must be a parameter, such as a Greek letter, or a product of them. It displays an attenuation factor.
    """
    whole = context.merged(context.product(term))
    below = [pair for pair in whole.powers if pair[1] < 0]
    if whole.word or len(below) != 1 or below[0][0].op != Op.ADD or below[0][1] != -1:
        return term
    for part in below[0][0].args:
        rest = context.merged(context.product(term * below[0][0] / part), cancel=True)
        if part.names and rest.powers and all(power > 0 and is_parameter(base) for base, power in rest.powers):
            return mul(context.multiplied(rest), part / below[0][0]) if rest.scale > 0 else term
    return term


def has_raw_sums(term: Term) -> bool:
    """True if the term has a Σ that is not hidden behind a name such as Sxz."""
    return term.op == Op.SUM or (term.op != Op.NAMED and Op.SUM in term.ops and any(map(has_raw_sums, term.args)))


def _with_denominator_opened(term: Term, context: RuleContext) -> Term:
    """Return a fraction with its denominator multiplied out, if that is shorter, as 1 - ρ² is than (1 - ρ)(1 + ρ)."""
    if term.op != Op.DIV:
        return term
    opened = context.added(positive_first(context.collected(context.summands(context.expanded(term.args[1])))))
    return term.args[0] / opened if context.size(opened) < context.size(term.args[1]) else term
