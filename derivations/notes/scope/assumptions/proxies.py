"""Read an estimate as fitted to what is observed, where a variable of the model is measured with error."""

from collections.abc import Iterator

from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.meanings.resolver import SymbolResolver
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import rename


def fit_to_what_is_observed(resolver: SymbolResolver, is_likely: bool) -> None:
    """Under measurement error, redefine the step's estimates as regressing on the observed x, and not the true x*.

    The definitions are changed in `resolver.builder`, and the change is recorded as a guess. If `is_likely`, this is
    done by default. Otherwise it is done only in an alternative interpretation that `builder.choices` selects. Nothing
    is done for a model in matrix form, or if no variable of the model has a measured version.
    """
    builder, model = resolver.builder, resolver.model
    if model is None or model.regression.is_matrix:
        return
    is_starred = any(name.above for name in model.regression.names)
    if not (is_likely or is_starred or builder.has_topic("exogeneity")):
        return
    estimates = [
        name
        for name, definition in builder.definitions.items()
        if builder.dependencies[name].fact is None
        and (definition.body.op == Op.COEF or definition.head.data.accent == HAT)
    ]
    if not estimates:
        return
    variables = [model.regression.response.member, *sorted(model.regression.regressor_names)]
    measured = {name: proxy for name in variables for proxy in _measurements(builder, name, variables)}
    options = [measured, *[{name: measured[name]} for name in measured if len(measured) > 1]]
    options = [*options, {}] if is_likely else [{}, *options]
    chosen = builder.choose("observed variables", options) if measured else {}
    for name, proxy in chosen.items():
        builder.depend_on(f"the regression uses {member_name(proxy)} in place of {member_name(name)}", "guess")
        resolver.define(proxy)
    for estimate in estimates if chosen else ():
        definition = builder.definitions[estimate]
        observed = definition.with_body(rename(definition.body, dict(chosen.items())))
        builder.define(observed, builder.dependencies[estimate].source)


def _measurements(builder: InterpretationBuilder, true: Symbol, of_the_model: list[Symbol]) -> Iterator[Symbol]:
    """Yield the sequence that measures a variable, if any: x for x*, or one defined as that variable plus an error."""
    counts, plain = builder.text.symbol_counts, true.with_above("")
    if true in builder.facts.definitions or true.whole in builder.facts.definitions:
        return  # It is a transformed variable, and so is observed.
    if true.above and (counts[plain] or counts[plain.whole]):
        yield plain
        return
    for timeline in builder.facts.definitions.values():
        for fact in timeline.applying(builder.position, 1):
            parts = fact.body.args if fact.body and fact.body.op == Op.ADD and fact.head.op == Op.SYM else ()
            is_a_sum_of_two = len(parts) == 2 and all(each.op == Op.SYM for each in parts)
            if is_a_sum_of_two and parts[0].data.whole == true.whole and fact.span.covers(builder.position):
                proxy = fact.head.data.whole.member
                if proxy not in of_the_model:
                    yield proxy
                    return
