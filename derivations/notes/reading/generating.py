"""What a regression model says of a statement: how its responses are made, and whether its regressors are fixed."""

from dataclasses import replace

from derivations.notes.reading.draft import Draft
from derivations.notes.reading.models import fit_of
from derivations.notes.reading.regressions import Model
from derivations.notes.reading.symbols import (
    bare,
    conditions,
    member,
    moments_in,
    operands,
    other_case,
    whole,
)
from derivations.terms.models import i, sigma
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import MOMENTS, Term, equal, node, rewrite, sym


def _unindexed(term: Term) -> Term:
    """A model's equation for one draw from the population."""
    return rewrite(term, lambda part: sym(whole(part.data)) if part.op == "sym" and part.args else part)


def _forms(draft: Draft, model: Model) -> list[Term]:
    """The model's equation for each observation and, if its letters stand bare, for the population."""
    if not model.regressors:
        return []
    forms = [model.equation] if model.is_matrix else [model.equation, _unindexed(model.equation)]
    forms += draft.forecasts
    defined = draft.resolver.definitions.keys()
    return [form for form in forms if defined.isdisjoint([form.args[0].data, *form.args[1].args[-1].names])]


def define_error(draft: Draft, model: Model) -> None:
    """With no moment at hand the data are arbitrary, and the error is what is left of them."""
    for form in _forms(draft, model):
        response, (*systematic, noise) = form.args[0], form.args[1].args
        error = noise.args[-1] if noise.op == "mul" else noise
        if error.data in draft.resolver.seen:
            gap = draft.resolver.read(
                response - node("add", *systematic) if systematic[1:] else response - systematic[0]
            )
            if error.data not in Setting(draft.resolver.definitions).reach(gap):
                body = gap if noise is error else gap / model.scale
                draft.resolver.definitions[error.data] = Definition(error, body, "model")


def generate(draft: Draft, model: Model) -> None:
    draft.fixed |= {*model.all_parameters, sigma.data}
    for form in _forms(draft, model):
        response, body = form.args
        if response.data in draft.resolver.seen:
            body = draft.resolver.read(body)
            if response.data not in Setting(draft.resolver.definitions).reach(body):
                draft.add(Assumption("equation", (response,), body))
    draft.random.update(filter(draft.is_primitive, (model.error, member(model.error), *draft.new_errors)))
    draft.fixed |= draft.new_points
    if not model.regressors:
        draft.random |= {name for name in (model.response, member(model.response)) if draft.is_primitive(name)}
    names = model.regressor_names | {whole(name) for name in model.regressor_names}
    draft.regressors = names | {other_case(name) for name in names} | {"X", "x"}
    # In E[Y | X = x], x is a value that X may take.
    events = [
        c for moment in draft.moments for c in conditions(moment) if c.op == "=" and c.args[0].names <= draft.regressors
    ]
    values = (
        frozenset().union(*[event.args[1].names for event in events])
        - names
        - set(map(other_case, model.regressor_names))
    )
    values |= {each.args[1].data for each in events if each.args[1].op == "sym" and not each.args[1].args}
    draft.regressors -= values
    draft.fixed |= values
    if (values and not model.is_matrix) or _regressors_are_random(draft):
        draft.random |= {name for name in draft.regressors if draft.is_primitive(name)}
        draft.given = {
            True: tuple(Term("all", (), name) for name in sorted(draft.random & names) if "#" in name),
            False: tuple(sym(name) for name in sorted(draft.random & names) if "#" not in name),
        }
    else:
        draft.fixed |= draft.regressors
    draft.terms = [_conditioned(draft, term) for term in draft.terms]
    for name, definition in draft.resolver.definitions.items():
        draft.resolver.definitions[name] = replace(definition, body=_conditioned(draft, definition.body))


def _regressors_are_random(draft: Draft) -> bool:
    """Cov(x, u) and Var(x) say that x is random, and would be 0 = 0 if it were not."""
    data = draft.regressors | draft.resolver.size.names

    def is_of_regressors(operand: Term) -> bool:
        primitives = {name for name in draft.reach(operand) if name not in draft.resolver.definitions}
        return bool(primitives & draft.regressors) and primitives <= data

    moments = moments_in(*draft.at.terms) + draft.moments
    kinds = {moment.op for moment in moments if not conditions(moment) and any(map(is_of_regressors, operands(moment)))}
    is_declared = any(draft.ledger.said("constant", bare(name), draft.at.position) for name in sorted(draft.regressors))
    is_population = draft.model and not draft.model.is_matrix and draft.is_primitive(whole(draft.model.error))
    if kinds - {"E"} and not (is_declared and "constant" in draft.at.sentence.cues):
        return draft.resolver.ask("random regressors", [True], [False])
    if "unconditional" in draft.at.paragraph.cues or ((kinds or is_population) and not is_declared):
        return draft.resolver.ask("random regressors", [True, False])
    return draft.resolver.ask("random regressors", [False], [True]) if kinds else False


def _conditioned(draft: Draft, term: Term) -> Term:
    """To condition on fixed regressors says nothing. On random ones, "given X" is given them all."""

    def conditioned(part: Term) -> Term:
        if part.op not in MOMENTS:
            return part
        kept: list[Term] = []
        for condition in conditions(part):
            subject = condition.args[0] if condition.op == "=" else condition
            items = subject.args if subject.op == "list" else (subject,)
            items = tuple(item for item in items if item.op != "sym" or item.data not in draft.new_points)
            if not items:
                continue
            if not all(item.names <= draft.regressors for item in items):
                kept.append(condition)
            elif draft.given[True] and not subject.free and any(each.free for each in _members(draft, part)):
                kept += draft.given[True]
            elif draft.random & draft.regressors:
                kept.append(condition)
        return part.with_args([*operands(part), *kept])

    return rewrite(term, conditioned) if not MOMENTS.isdisjoint(term.ops) else term


def _members(draft: Draft, moment: Term) -> list[Term]:
    return [sym(name, i) for name in draft.reach(*operands(moment)) if name.count("#") == 1]


def assume_intercept(draft: Draft, model: Model) -> None:
    """Means and sums of residuals behave as they do because a column of X is constant."""
    bodies = [*draft.terms, *[each.body for each in draft.resolver.definitions.values()]]
    design, ones = model.regressors[0], node("ones", draft.resolver.size)
    if design.data in draft.resolver.seen and any(not each.ops.isdisjoint(("mean", "ones", "sum")) for each in bodies):
        has_one = not draft.ledger.departure("intercept", draft.at.position)
        has_one &= "intercept" in draft.ledger.cues or any(draft.ledger.census[name] for name in (r"\beta_{0}", "mean"))
        if design.data not in draft.resolver.definitions and draft.resolver.ask("intercept", [has_one], [not has_one]):
            hat = fit_of(model, draft.resolver.size).hat
            draft.add(Assumption("constraint", value=equal(hat * ones, ones)))
