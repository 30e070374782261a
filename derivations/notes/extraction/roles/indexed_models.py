"""Recognise the model of a layout or of a time series, the constraints on its effects, and conditions on lags."""

from derivations.notes.extraction.roles.context import INTRODUCING_CUES, LinkContext
from derivations.notes.facts import FOREVER, DefinitionFact, Role
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, Span
from derivations.notes.parsing.term_forms import moment_operands, summands
from derivations.terms.autocovariances import lag_of
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.series import PERIOD, SHOCK_LETTERS, Recurrence, with_time_indices
from derivations.terms.setting import is_definable
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, add, equal, index, substitute, sym

_LAG_LETTERS = frozenset(["t", "s", "h", "k", "j", r"\tau", r"\ell"])
_ARITHMETIC = frozenset({Op.SYM, Op.INDEX, Op.NUM, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.SQRT, Op.SUM})
_EFFECT_LETTERS = (r"\mu", r"\tau", r"\alpha", r"\beta", r"\gamma")
_ORDERS = ("<", "<=", ">", ">=")


def read_indexed_model(context: LinkContext) -> Role | None:
    """Record what a step says of an ANOVA, panel or time-series model, and classify the step.

    Return "model" for y_ij = μ + τ_i + ε_ij, "assumption" for Σ τ_i = 0, "hypothesis" for |φ| < 1, or "claim" for a
    result about such a model. Return None if the step is none of these, or if it should be classified in the usual way.
    """
    vocabulary = context.formula.section.vocabulary
    if vocabulary.layout is None and PERIOD.data not in vocabulary.indices:
        return None
    _guess_an_anova_model(context)
    if not context.link.relation:
        _end_a_replaced_model(context)
        return None
    if context.link.sign in _ORDERS:
        return _read_condition_on_a_lag(context, context.link.relation) or _read_bound_on_a_coefficient(context)
    if context.link.sign not in EQUALITY_SIGNS:
        return None
    left, right = context.link.relation.args
    return (
        _read_equation(context, left, right)
        or _read_zero_sum(context)
        or _read_autocovariance(context, left, right)
        or _read_moment_of_the_data(context)
        or _read_exogeneity(context)
    )


def _models(context: LinkContext) -> list[DefinitionFact]:
    """Return the latest models that are stated, or may still be meant, at the link."""
    written = [each for each in context.found.indexed_models[-6:] if each.link and each.body]
    return [each for each in written if each.source_at(context.link.position)]


def _guess_an_anova_model(context: LinkContext) -> None:
    """Where a layout has no model yet, guess that the response is a mean, plus the effects that are written, plus ε."""
    layout, found = context.formula.section.vocabulary.layout, context.found
    if layout is None or layout.response is None or PERIOD.data in layout.limits:
        return
    head = layout.member(layout.response)
    if any(each.head.data == head.data for each in found.indexed_models[-6:]):
        return
    layouts = ((each, each.section.vocabulary.layout) for each in found.text.formulas.values())
    sides = [side for each, own in layouts if own and own.limits == layout.limits for side in each.sides]
    members = (part for side in sides if side.term for part in side.term.walk() if is_definable(part) and part.args)
    effects = {each.data: each for each in members if each.free < head.free and _is_an_effect(each.data)}
    deviations = [each for name, each in effects.items() if name.letter != r"\mu"]
    systematic = [sym(r"\mu"), *deviations] if deviations else list(effects.values())[:1]
    error = next((each for each in ERROR_LETTERS if each in layout.subscripts), r"\varepsilon")
    body = add(*systematic, sym(head.data.with_letter(error), *head.args)) if systematic else None
    never_stated = Span(context.link.position, context.link.position)
    found.indexed_models.append(
        DefinitionFact(span=never_stated, guessed_until=FOREVER, head=head, body=body, written_in=never_stated)
    )


def _is_an_effect(name: Symbol) -> bool:
    """True for an unmarked μ, τ, α, β or γ, or an interaction such as (αβ)."""
    return not (name.accents or name.above) and (name.letter in _EFFECT_LETTERS or name.letter.startswith("("))


def _end_a_replaced_model(context: LinkContext) -> bool:
    """End the model of an earlier passage if the link gives its series an equation of another form. True if it does."""
    link, left = context.link, context.left
    if left is None or not is_definable(left) or not link.is_first or link.sign not in EQUALITY_SIGNS:
        return False
    latest = [each for each in _models(context) if each.head.data == left.data][-1:]
    if not latest or context.extents.passage.covers(latest[0].span.start) or context.chain_lead == "then":
        return False
    _record(context, left, None)
    return True


def _record(context: LinkContext, head: Term, body: Term | None) -> None:
    """Record head = body as the model of a layout or a series. A body of None ends the earlier model of `head`."""
    span, guessed_until = context.prose.assumption_scope
    link = context.link
    context.found.indexed_models.append(
        DefinitionFact(
            span=span, guessed_until=guessed_until, place=link.place, link=link, head=head, body=body, written_in=span
        )
    )


def _is_layout_model(head: Term, body: Term) -> bool:
    """True for y_ij = μ + τ_i + ε_ij: data with several indices, and a sum that has an error with those indices."""
    errors = [each for _, each in summands(body) if each.op == Op.SYM and each.data.letter in ERROR_LETTERS]
    return len(head.args) > 1 and body.op == Op.ADD and any(each.args == head.args for each in errors)


def _is_moving_average(head: Term, body: Term) -> bool:
    """True for y_t = μ + ε_t + θ ε_{t−1}, or a sum of shocks: its only series is a shock, at an earlier period too."""
    members = {part for part in body.walk() if part.op == Op.SYM and part.args and part.data.letter in SHOCK_LETTERS}
    others = [name for name in body.names if name.slots and name.letter not in SHOCK_LETTERS and not name.is_greek]
    is_lagged = any(each.args[-1] is not PERIOD for each in members)
    return head.args[-1:] == (PERIOD,) and len({each.data for each in members}) == 1 and is_lagged and not others


def _as_model(left: Term, right: Term) -> tuple[Term, Term] | None:
    """Return the head and the body of the model that left = right has the form of, or None."""
    if any(name.accents for name in left.names | right.names) or not right.ops <= _ARITHMETIC:
        return None
    if recurrence := Recurrence.of(left, right):
        return recurrence.head, recurrence.body
    if not is_definable(left) or left.data.above or left.data in right.names:
        return None
    head, body = with_time_indices([left, right])
    is_model = body.free <= head.free and (_is_layout_model(head, body) or _is_moving_average(head, body))
    return (head, body) if is_model else None


def _is_derived_equation(context: LinkContext, member: Term) -> bool:
    """True if no word introduces an equation for a member that has a model, or for a transformed one such as y*_t."""
    name = member.data
    has_a_model = any(each.head.data == name and each.span.covers(context.link.position) for each in _models(context))
    definitions = context.found.definitions.get(name, ()) if name.above or name.accents else ()
    is_transformed = any(each.body and name.with_accent("").with_above("") in each.body.names for each in definitions)
    is_derived = (has_a_model and bool(member.free)) or (is_transformed and PERIOD in member.free)
    return is_derived and context.chain_lead not in INTRODUCING_CUES


def _read_exogeneity(context: LinkContext) -> Role | None:
    """Return "assumption" for Cov(x_i1, u_i1) = Cov(x_i2, u_i2) = 0 in a layout, unless the text concludes it."""
    *moments, last = (side.term for side in context.link.chain)
    if last is not ZERO or len(moments) < 2 or context.chain_lead == "then":
        return None

    def is_of_data_and_error(moment: Term | None) -> bool:
        operands = moment_operands(moment) if moment and moment.op == Op.COV else ()
        members = [each.data for each in operands if each.op == Op.SYM and len(each.args) > 1]
        return len(members) == 2 and sum(name.letter in ERROR_LETTERS for name in members) == 1

    return "assumption" if all(map(is_of_data_and_error, moments)) else None


def _read_moment_of_the_data(context: LinkContext) -> Role | None:
    """Return "claim" for a moment of what has a model, such as Var(u_t) of an autoregression, unless it is supposed."""
    moment = context.link.chain[0].term
    if moment is None or moment.op not in MOMENTS or context.chain_lead in ("suppose", "if", "null", "define"):
        return None
    heads = {each.head.data for each in _models(context) if each.span.covers(context.link.position)}
    operands = moment_operands(moment)
    is_of_data = all(not heads.isdisjoint(each.names) and (each.free or each.op != Op.SYM) for each in operands)
    return "claim" if is_of_data else None


def _read_equation(context: LinkContext, left: Term, right: Term) -> Role | None:
    """Read an equation for the data. Beside an earlier one, it is a claim unless it is plainly a model of its own."""
    link = context.link
    if not link.is_first:
        return None
    is_member = left.op == Op.SYM and bool(left.args)
    if (model := _as_model(left, right)) is None:
        if is_definable(left) and left.args and left.data.letter in ERROR_LETTERS and left.data in right.names:
            _record(context, left, None)  # The errors follow some recurrence, so they are no white noise.
            return None
        is_derived = is_member and not _end_a_replaced_model(context) and _is_derived_equation(context, left)
        return "claim" if is_derived else None
    head, body = model
    earlier = [each for each in _models(context) if each.head.data == head.data]
    if not earlier and head.data in context.found.definitions:
        return None
    has_an_equation = bool(earlier) or any(
        each.regression.response.member == head.data for each in context.found.models
    )
    is_repeated = any(each.body is body and each.span.covers(link.position) for each in earlier)
    is_derived = bool(earlier) and (context.chain_lead == "then" or not link.stands_alone or is_repeated)
    recurrence = Recurrence.of(head, body)
    is_plain = is_member and Op.SUM not in body.ops and (recurrence is None or recurrence.first_order() is not None)
    has_new_letters = any(name not in context.found.used_symbols for name in body.names)
    is_announced = context.chain_lead in INTRODUCING_CUES or (has_new_letters and context.chain_lead != "then")
    is_restated = any(
        context.extents.passage.covers(each.span.start) and (each.body or ZERO).names == body.names for each in earlier
    )
    if has_an_equation and not (is_announced or (is_plain and link.stands_alone)):
        return "claim"
    _record(context, head, body)
    if recurrence and len({name for name in body.names if name.slots}) > 2 and len(head.args) == 1:
        return None  # With further regressors it may be a reduced form, which the text has derived.
    return "claim" if is_derived or (is_restated and not is_announced) else "model"


def _read_zero_sum(context: LinkContext) -> Role | None:
    """Read Σ τ_i = 0 as a constraint on the effects of a layout, unless the text has defined those effects."""
    link, total = context.link, context.left
    if total is None or total.op != Op.SUM or link.chain[-1].term is not ZERO or len(link.chain) > 4:
        return None
    effects = [part for part in total.walk() if part.op == Op.SYM and part.args and part.data.letter not in "nw"]
    of_models = frozenset().union(*[each.body.names for each in context.found.indexed_models[-2:] if each.body])
    if len(effects) != 1 or not total.ops <= {Op.SUM, Op.SYM, Op.INDEX, Op.NUM, Op.MUL}:
        return None
    name = effects[0].data
    if (
        name not in of_models
        or name.letter in (*ERROR_LETTERS, "x", "X")
        or context.definitions.has_meaning(effects[0])
    ):
        return None
    context.add_premise(equal(total, ZERO), "effects", context.prose.sentence.statement_span, FOREVER)
    return "assumption"


def _read_autocovariance(context: LinkContext, left: Term, right: Term) -> Role | None:
    """Return "claim" for a formula for γ(h) or ρ_k in a model of a series. One by a moment is left to define it."""
    models = [each for each in context.found.indexed_models[-1:] if each.head.args[-1] is PERIOD and each.body]
    if not models or lag_of(left, models[0].head) is None or left.data in (models[0].body or ZERO).names:
        return None
    recurrence = Recurrence.of(models[0].head, models[0].body or ZERO)
    if (recurrence and recurrence.first_order() is None) or context.lead in ("if", "null", "suppose"):
        return None
    return "claim" if MOMENTS.isdisjoint(right.ops) or not context.link.is_first else None


def _read_bound_on_a_coefficient(context: LinkContext) -> Role | None:
    """Return "hypothesis" for the |φ| < 1 that stands in the sentence of an autoregression."""
    left, models = context.left, _models(context)[-1:]
    if left is None or left.op != Op.ABS or context.right is not ONE or context.link.sign != "<" or not models:
        return None
    is_beside = context.extents.sentence.covers(models[0].span.start) and context.lead in ("", "define")
    return "hypothesis" if is_beside and left.names <= (models[0].body or ZERO).names else None


def _read_condition_on_a_lag(context: LinkContext, relation: Term) -> Role | None:
    """Record h > 1 or s < t. After a formula it is about that formula, and otherwise about what follows."""
    letters = {*relation.names, *[each.data for each in relation.free]}
    is_simple = relation.ops <= {relation.op, Op.SYM, Op.INDEX, Op.NUM, Op.ABS, Op.ADD, Op.NEG}
    if not (is_simple and letters and letters - {"q"} <= _LAG_LETTERS and context.found.indexed_models):
        return None
    if PERIOD.data in letters:
        relation = substitute(relation, {sym(each): index(each) for each in "ts"})
    extents, link = context.extents, context.link
    formulas = [each for _, each in context.prose.formulas() if each.links and each.position < link.position]
    claims = [each for each in formulas if each.links[0].sign in EQUALITY_SIGNS and each.links[0].left.term]
    if claims and context.chain_lead != "suppose":
        chain = claims[-1].links[0].chain
        span = Span(min(each.position for each in claims if each.links[0].chain is chain), link.position + 1)
        context.add_premise(relation, "hypothesis", span)
    else:
        context.add_premise(relation, "hypothesis", Span(link.position, extents.sentence.end), extents.block.end)
    return "hypothesis"
