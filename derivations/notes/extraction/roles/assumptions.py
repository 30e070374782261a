"""Decide whether a relation assumes something of a random variable. E[ε_i] = 0 is assumed, but E[β̂] = β is claimed."""

from derivations.latex.syntax.sign_labels import LIMIT_SIGNS
from derivations.notes.extraction import assumption_forms
from derivations.notes.extraction.roles.context import INTRODUCING_CUES, LinkContext
from derivations.notes.facts import Role, Topic
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, Span
from derivations.notes.parsing.term_forms import has_value, is_formula_subject, moment_conditions
from derivations.terms.distributions import CHI_SQUARED, FISHER, NORMAL, STUDENT
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.setting import is_definable
from derivations.terms.term import Term, equal, node, sym


def read_assumption(context: LinkContext) -> Role | None:
    """If the step assumes a distribution or a moment, as E[ε_i] = 0 does, record that and return "assumption".

    Return None for any other step, including a result to be checked such as E[β̂] = β. After a word such as "then", X ~
    ... is recorded as an assumption, but None is returned so that it is checked too.
    """
    if context.link.sign == "~":
        return _read_distribution(context)
    stated = assumption_forms.moment_and_value(context.link)
    return _read_moment(context, *stated) if stated else None


def _read_distribution(context: LinkContext) -> Role | None:
    """Record what `X ~ ...` assumes. After "then" it is recorded too, but is left to be checked as a claim."""
    link = context.link
    subject = assumption_forms.distributed_variable(link)
    if subject is None or not link.is_first or not (_is_primitive(context, subject) or _is_renewed(context, subject)):
        return None
    context.add_assumptions(assumption_forms.from_distribution(subject, context.right, link.label))
    return "assumption" if context.lead != "then" else None


def _is_renewed(context: LinkContext, variable: Term) -> bool:
    """True if a sample that an earlier section defined is now given a law, such as Poisson, as a new variable is."""
    distribution = context.right
    if context.lead == "then" or not variable.args or variable.data.accents or distribution is None:
        return False
    is_named = distribution.op == Op.LAW and distribution.data not in (NORMAL, CHI_SQUARED, STUDENT, FISHER)
    latest = context.found.definitions.get(variable.data, ())[-1:]
    return is_named and any(each.span.start < context.extents.section.start for each in latest)


def _read_moment(context: LinkContext, moment: Term, value: Term) -> Role | None:
    """Record `moment = value` if it is assumed, and return "assumption". Return None if it is a claim."""
    if _is_supposed_variance_of_response(context, moment):
        moment = _variance_of_error(context, moment, value)
    variables = assumption_forms.variables_under(moment)
    if not variables or not all(_is_primitive(context, each) for each in variables):
        return None
    if context.chain_lead not in INTRODUCING_CUES and not _is_assumed_without_a_cue(context, variables, value):
        return None
    if not has_value(value):
        return "assumption"
    if assumptions := assumption_forms.from_moment(moment, value):
        context.add_assumptions(assumptions)
    else:
        span, guessed_until = context.prose.assumption_scope
        if context.is_limited_in_words and not moment_conditions(moment):
            span = Span(span.start, span.start)
        context.add_premise(equal(moment, value), "hypothesis", span, guessed_until)
    return "assumption"


def _is_assumed_without_a_cue(context: LinkContext, variables: list[Term], value: Term) -> bool:
    """True for a moment of the errors, or one that is named as in σ² = Var(X), unless it is being derived."""
    is_of_errors = any(each.data.bare in ERROR_LETTERS for each in variables)
    has_assumptions = any(context.found.assumptions.get(each.data.whole) for each in variables)
    is_derived = context.chain_lead == "then" or (has_assumptions and not context.link.stands_alone)
    return (is_of_errors or value is context.left) and not is_derived


def _is_supposed_variance_of_response(context: LinkContext, moment: Term) -> bool:
    """True if the link supposes a value for Var(y_i): after a cue, or as the first variance given under a model."""
    found, link, subject = context.found, context.link, moment.args[0]
    if not found.regressions or moment.op != Op.VAR or not is_definable(subject):
        return False
    model = found.regressions[0]
    if subject.data.whole.lower() != model.response.lower() or not link.stands_alone or context.chain_lead == "then":
        return False
    has_variance = any(each.assumption.kind == "variance" for each in found.assumptions.get(model.error, ())[-4:])
    is_under_a_model = any(each.span.covers(link.position) for each in found.models[-1:])
    return context.chain_lead in INTRODUCING_CUES or (is_under_a_model and not has_variance)


def _variance_of_error(context: LinkContext, of_response: Term, value: Term) -> Term:
    """Return Var(ε_i) for Var(y_i), and Var(ε) for Var(y). A value supposed for one holds for the other."""
    error = context.found.regressions[0].error
    indices = value.free or of_response.args[0].free
    return node(Op.VAR, sym(error.member, *indices) if len(indices) == 1 else sym(error))


def _is_primitive(context: LinkContext, variable: Term) -> bool:
    """True if only an assumption could give its distribution: it is no estimate, response or defined symbol."""
    if not is_definable(variable) or variable.data.accents:
        return False
    stated = [each.regression for each in context.found.models[-1:] if each.span.covers(context.link.position)]
    if any(variable.data.whole == model.response and model.regressors for model in stated):
        return False
    return _is_error(context, variable) or not context.is_defined(variable)


def _is_error(context: LinkContext, variable: Term) -> bool:
    """True if the variable is the error of the likeliest model."""
    return any(variable.data.whole == model.error for model in context.found.regressions[:1])


def record_departure(context: LinkContext) -> None:
    """If the step contradicts a usual assumption on the errors, as E[u_i] ≠ 0 does, record that for its section.

    Later steps there then cannot take that assumption for granted. Only the last step of a chain counts.
    """
    link, first, last = context.link, context.link.chain[0].term, context.right
    if not link.is_last or first is None or link.sign in ("~", *LIMIT_SIGNS):
        return
    topic: Topic | None = None
    if last is not None:
        topic = assumption_forms.departure_topic(Term(Op.EQ if link.sign in EQUALITY_SIGNS else Op.NE, (first, last)))
    elif any(name.bare in ERROR_LETTERS for name in first.names) and is_formula_subject(first):
        topic = "errors"  # It is a formula about the errors that could not be read.
    if topic is None:
        return
    letters = (part for part in first.walk() if part.op == Op.SYM and part.data.bare in ERROR_LETTERS)
    is_of_residuals = any(context.definitions.has_meaning(each) and not _is_error(context, each) for each in letters)
    if not is_of_residuals:
        span = Span(link.position, context.extents.division.end)
        context.found.add_topic(topic, span)
        series = {each.head.data for each in context.found.indexed_models}
        if topic == "correlation" and first.names.isdisjoint(series):
            context.found.add_topic("correlated_shocks", span)
