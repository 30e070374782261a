"""Recognise the model of a layout or of a time series, the constraints on its effects, and conditions on lags."""

from derivations.notes.extraction.roles.context import INTRODUCING_CUES, LinkContext
from derivations.notes.facts import FOREVER, DefinitionFact, Role
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, Span
from derivations.notes.parsing.term_forms import moment_operands, summands
from derivations.terms.autocovariances import lag_of
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.series import PERIOD, SHOCK_LETTERS, Recurrence, with_period_letters
from derivations.terms.setting import is_definable
from derivations.terms.term import ZERO, Term, equal, index, substitute, sym

_LAG_LETTERS = frozenset(["t", "s", "h", "k", "j", r"\tau", r"\ell"])
_ARITHMETIC = frozenset({Op.SYM, Op.INDEX, Op.NUM, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.SQRT, Op.SUM})
_ORDERS = ("<", "<=", ">", ">=")


def read_indexed_model(context: LinkContext) -> Role | None:
    """Record what the link says of a layout or a series, and return its role. None lets another role be tried."""
    vocabulary = context.formula.section.vocabulary
    if (vocabulary.layout is None and PERIOD.data not in vocabulary.indices) or not context.link.relation:
        return None
    if context.link.sign in _ORDERS:
        return _read_condition_on_a_lag(context, context.link.relation)
    if context.link.sign not in EQUALITY_SIGNS:
        return None
    left, right = context.link.relation.args
    return (
        _read_equation(context, left, right)
        or _read_zero_sum(context)
        or _read_autocovariance(context, left, right)
        or _read_moment_of_the_data(context)
    )


def _models(context: LinkContext) -> list[DefinitionFact]:
    """Return the latest models that are stated, or may still be meant, at the link."""
    return [each for each in context.found.indexed_models[-6:] if each.source_at(context.link.position)]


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
    head, body = with_period_letters([left, right])
    is_model = body.free <= head.free and (_is_layout_model(head, body) or _is_moving_average(head, body))
    return (head, body) if is_model else None


def _is_derived_equation(context: LinkContext, member: Term) -> bool:
    """True if no word introduces an equation for a member that has a model, or for a transformed one such as y*_t."""
    name = member.data
    has_a_model = any(each.head.data == name and each.span.covers(context.link.position) for each in _models(context))
    definitions = context.found.definitions.get(name, ()) if name.above or name.accents else ()
    is_transformed = any(each.body and name.with_accent("").with_above("") in each.body.names for each in definitions)
    return (has_a_model or is_transformed) and bool(member.free) and context.chain_lead not in INTRODUCING_CUES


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
        return "claim" if is_member and _is_derived_equation(context, left) else None
    head, body = model
    earlier = [each for each in _models(context) if each.head.data == head.data]
    if not earlier and head.data in context.found.definitions:
        return None
    has_an_equation = bool(earlier) or any(
        each.regression.response.member == head.data for each in context.found.models
    )
    is_derived = bool(earlier) and (context.chain_lead == "then" or not link.stands_alone)
    recurrence = Recurrence.of(head, body)
    is_plain = is_member and Op.SUM not in body.ops and (recurrence is None or recurrence.first_order() is not None)
    has_new_letters = any(name not in context.found.used_symbols for name in body.names)
    is_announced = context.chain_lead in INTRODUCING_CUES or (has_new_letters and context.chain_lead != "then")
    is_restated = any(
        context.extents.passage.covers(each.span.start) and (each.body or ZERO).names == body.names for each in earlier
    )
    if has_an_equation and not (is_announced or (is_plain and link.stands_alone and not is_restated)):
        return "claim"
    span, guessed_until = context.prose.assumption_scope
    fact = DefinitionFact(
        span=span, guessed_until=guessed_until, place=link.place, link=link, head=head, body=body, written_in=span
    )
    context.found.indexed_models.append(fact)
    return "claim" if is_derived else "model"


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
    """Read γ(h) = Cov(…) as the definition that it is by convention. Any other formula for γ or ρ is a claim."""
    models = [each for each in context.found.indexed_models[-1:] if each.head.args[-1] is PERIOD and each.body]
    if not models or lag_of(left, models[0].head) is None or left.data in (models[0].body or ZERO).names:
        return None
    recurrence = Recurrence.of(models[0].head, models[0].body or ZERO)
    if (recurrence and recurrence.first_order() is None) or context.lead in ("if", "null", "suppose"):
        return None
    is_introduced = context.chain_lead in INTRODUCING_CUES and context.link.is_first
    return "definition" if is_introduced and not MOMENTS.isdisjoint(right.ops) else "claim"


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
