"""Decide whether a relation states a regression model, and record the model if it does."""

from dataclasses import replace

from derivations.notes.extraction import assumption_forms, directives, model_forms, nested_models, run_forms
from derivations.notes.extraction.roles.context import LinkContext
from derivations.notes.facts import FOREVER, ModelFact, Role
from derivations.notes.parsing.parsed import EQUALITY_SIGNS
from derivations.notes.parsing.term_forms import is_normal_distribution
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ZERO, Term, node


def read_model(context: LinkContext) -> Role | None:
    """Record in `context.found` the model that the step states or newly implies, and return the step's role.

    Assumptions about the model's errors are recorded with it. The role is "model", as for y = β0 + β1 x + ε; "claim" if
    it is said to follow from an earlier model; or "definition" for a fitted auxiliary regression. None leaves the step
    to be classified in some other way. A model may be recorded even then: a sum of squares with no intercept implies a
    line through the origin.
    """
    link, left, right = context.link, context.left, context.right
    if left is None or not link.is_first or link.sign not in (*EQUALITY_SIGNS, "~"):
        return None
    if link.sign == "~":
        return _read_normal_model(context, left, right) if right and is_normal_distribution(right) else None
    if right is None:
        model = model_forms.unreadable_model(left, link.right, context.usual_error)
        if model:
            _add_model(context, model, has_equation=True)
        return "model" if model else None
    if _is_a_cell_mean(context, left, right):
        return None
    if role := nested_models.read_smaller_fit(context.found, context.prose, context.formula, link):
        return role
    if model := _written_model(left, right, context.usual_error):
        # A model that is said to follow from the one before it is a claim as well.
        follows = any(context.extents.passage.covers(each.span.start) for each in context.found.models[-1:])
        _add_model(context, model, has_equation=True)
        return "claim" if follows and context.chain_lead == "then" else "model"
    model = model_forms.minimised_model(right, context.usual_error)
    if model and not model.has_intercept and all(name.is_greek for name in model.parameters):
        # A sum of squares shows that a line through the origin is meant. The link itself may define that sum.
        parameters = tuple(name.with_accent("") for name in model.parameters)
        _add_model(context, replace(model, parameters=parameters), has_equation=False)
        return None
    return _read_mean_or_fitted_line(context, left, right)


def _is_a_cell_mean(context: LinkContext, left: Term, right: Term) -> bool:
    """True for E[Y | D = 1] = α + δ in the letters of the model in force. It follows from that model, or is a slip."""
    if left.op != Op.E or not any(each.op == Op.EQ and each.args[1].op == Op.NUM for each in left.args[1:]):
        return False
    stated = [each for each in context.found.models[-1:] if each.span.covers(context.link.position)]
    return any(right.names <= {*each.regression.names, *each.regression.all_parameters} for each in stated)


def _written_model(left: Term, right: Term, error: Symbol) -> Regression | None:
    """Return the model whose equation is `left = right`. One that is not linear is returned with no regressors."""
    if model := model_forms.stated_model(left, right):
        return model
    if model_forms.is_nonlinear_model(left, right) and not model_forms.implied_model(left, right, error):
        return Regression(Symbol("y"), (), (), error)
    return None


def _read_mean_or_fitted_line(context: LinkContext, left: Term, right: Term) -> Role | None:
    """Read E[y | x] = β0 + β1 x, or ŷ = b0 + b1 x, as a model if it brings in a new one."""
    model = model_forms.implied_model(left, right, context.usual_error)
    if model is None or context.chain_lead == "then":
        return None
    has_mixed_hats = len({name.accents for name in model.estimates}) > 1  # This is likely a slip, so it is checked.
    if has_mixed_hats or not _is_new(context, model):
        return None
    _add_model(context, model, has_equation=False)
    if left.op == Op.E:
        context.add_assumptions([Assumption("mean", (model.variable(model.error),), ZERO)])
    return "model"


def _read_normal_model(context: LinkContext, response: Term, normal: Term) -> Role | None:
    """Read y_i ∼ N(β0 + β1 x_i, σ²) as a model with normal errors, unless an equation has stated that model."""
    mean, variance = normal.args
    model = model_forms.implied_model(node(Op.E, response), mean, context.usual_error)
    if model is None or not _is_new(context, model):
        return None
    _add_model(context, model, has_equation=True)
    error = model.variable(model.error)
    if variance.free <= error.free:
        centred = normal.with_args([ZERO, variance])
        context.add_assumptions(assumption_forms.from_distribution(error, centred, context.link.label))
    return "model"


def _is_new(context: LinkContext, model: Regression) -> bool:
    """True if no recent model has this one's coefficients, or the text has just dropped the intercept."""
    found = context.found
    stated = [each.regression for each in found.models[-3:]]
    is_through_origin = not (model.has_intercept or model.is_matrix)
    if not stated and not is_through_origin:
        return True
    mentions = found.topics.get("intercept", ())[-1:]
    if is_through_origin and any(each.span.covers(context.link.position) for each in mentions):
        return True
    coefficients = set(model.estimates or model.parameters)
    return not any(coefficients <= _coefficient_names(known) for known in stated or found.assumed_models)


def _coefficient_names(model: Regression) -> set[Symbol]:
    return {*model.parameters, *model.estimates, *[name.with_accent(HAT) for name in model.parameters]}


def _add_model(context: LinkContext, model: Regression, has_equation: bool) -> None:
    """Record the model, and the assumptions that an earlier `model` directive gives its errors.

    A reminder of the model that is in force adds nothing, so that it keeps its scope and its assumptions.
    """
    found, link = context.found, context.link
    span = context.prose.sentence.statement_span
    if not link.names & model.regressor_names:
        model = run_forms.with_index_order_of_the_text(model, found.text)
    regression = model_forms.with_estimates(model, found.text.symbol_counts)
    if "reminder" in context.prose.cues and any(
        latest.has_equation and latest.regression == regression and latest.span.covers(link.position)
        for latest in found.models[-1:]
    ):
        return
    from_directive = directives.named_model_assumptions(found, model, span.start) if has_equation else []
    for fact in from_directive:
        found.add_assumption(fact)
    found.models.append(
        ModelFact(
            span=span,
            guessed_until=FOREVER,
            place=link.place,
            link=link,
            regression=regression,
            has_equation=has_equation,
            is_from_directive=bool(from_directive),
        )
    )
