"""Building one reading of a step: its claim, with the definitions and assumptions that are in force there."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.latex import FormulaReading
from derivations.notes.parsing.parsed import EQUALITY_SIGNS
from derivations.notes.parsing.term_forms import has_moments
from derivations.notes.scope.assumptions import (
    distributions,
    laws,
    matrices,
    matrix_limits,
    proxies,
    random_sample,
    random_variables,
)
from derivations.notes.scope.assumptions.indexed_setting import IndexedSetting
from derivations.notes.scope.assumptions.regression_data import RegressionData
from derivations.notes.scope.interpretation import (
    Interpretation,
    InterpretationBuilder,
    Suppositions,
)
from derivations.notes.scope.meanings import events, likelihoods
from derivations.notes.scope.meanings.indexed_models import with_series_symbols
from derivations.notes.scope.meanings.marginal_effects import with_marginal_effects
from derivations.notes.scope.meanings.regression_function import with_means_evaluated
from derivations.notes.scope.meanings.resolver import SymbolResolver
from derivations.notes.scope.meanings.several_regressors import number_the_regressors
from derivations.notes.scope.meanings.written_out import (
    choose_tuples_as_columns,
    ranges_of_coefficients,
    with_zero_matrices,
)
from derivations.notes.scope.relations import elimination
from derivations.terms.lettering import identity_sizes
from derivations.terms.limits import with_scaled_variances
from derivations.terms.operators import Op, operator_named
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, equal, node, sym

_NO_MODEL = Setting()
_AMBIGUITY_WORDING = {
    "moment-power": "the power is {} the expectation",
    "slash": "the slash divides by {} of what follows it",
    "dangling": "the last terms are {} the sum",
}


def build_reading(
    builder: InterpretationBuilder, suppositions: Suppositions, sides: Sequence[Sequence[FormulaReading]] | None
) -> tuple[Interpretation, bool]:
    """Return one interpretation of the builder's step, and whether it is in a layout or the model of a series.

    The builder must be new; its `choices` pick an option for each ambiguity. `suppositions` are further premises. If
    `sides` is given, it holds the parses of a left and a right side, which replace the step's own.
    """
    link, choices = builder.link, tuple(builder.choices.items())
    written = _claims(builder, sides or (link.left.readings, link.right.readings))
    written = [with_means_evaluated(builder, events.with_events_read(builder, claim)) for claim in written]
    written = [with_marginal_effects(builder, claim) for claim in written]
    directives = [
        (each, source) for each in builder.facts.directive_premises if (source := each.source_at(link.position))
    ]
    given = [*suppositions.premises, *directives]

    relations = with_series_symbols(builder, [*written, *[each.relation for each, _ in given]])
    relations = [with_zero_matrices(builder, each) for each in relations]
    supposed = relations[: len(written) + len(suppositions.premises)]
    resolver = SymbolResolver(builder, [*supposed, *laws.variances_of_statistics(written)])
    _make_unknowns_arbitrary(resolver, suppositions)
    terms = [resolver.read(term) for term in relations]
    if Op.TRANSPOSE in terms[0].ops:
        choose_tuples_as_columns(builder)
    if builder.is_about_one_unit:
        terms[: len(written)] = map(events.at_first_observation, terms[: len(written)])
    events.record_letters_of_events(builder, terms)
    indexed = IndexedSetting(resolver, resolver.indexed, terms, given) if resolver.indexed else None
    if indexed:
        setting, terms = indexed.build(), indexed.terms
    else:
        setting, terms = _setting(resolver, [*terms, *laws.variances_of_statistics(terms)])
    claims, constraints = terms[: len(written)], terms[len(written) : len(written) + len(given)]

    events.assume_binary(builder, terms)
    events.withdraw_contradicted_means(builder, claims[0])
    _note_powers_of_words(builder, written)
    for relation, (premise, source) in zip(constraints, given, strict=True):
        builder.assume(Assumption("constraint", value=relation), source, premise)
    # A matrix that is supposed to have Q'Q = I rightly drops out of a product.
    builder.known_symbols.update(*[each.args[0].names for each in constraints if each.args[-1].op == Op.IDENTITY])
    if suppositions.unknowns or suppositions.solves_lemmas or has_limits(claims[0]):
        builder.known_symbols |= builder.names_used_by(*constraints) | identity_sizes(claims[0])
    reading = Interpretation(
        claims=tuple(claims),
        setting=replace(setting, assumptions=tuple(builder.assumptions)),
        dependencies=builder.dependencies,
        model=resolver.model and resolver.model.regression,
        has_a_stated_model=resolver.model.is_written_out if resolver.model else resolver.named_model is not None,
        known_symbols=frozenset(builder.known_symbols),
        unknown_calls=frozenset(builder.unknown_calls),
        unread_symbols=frozenset(builder.unread_symbols),
        choices=choices,
        suppositions=suppositions,
        option_counts=builder.option_counts,
        has_an_indexed_model=indexed is not None and indexed.is_understood,
        is_about_one_unit=builder.is_about_one_unit,
        is_speculative=bool(choices or sides) or any(source == "guess" for _, source in suppositions.premises),
    )
    if suppositions.solves_lemmas:
        reading = elimination.with_lemmas_solved(reading, may_have_matrices=bool(link.left.bold or link.right.bold))
    return reading, indexed is not None


def _claims(builder: InterpretationBuilder, sides: Sequence[Sequence[FormulaReading]]) -> list[Term]:
    """Return the relations that the step claims, with each ambiguous notation read as the builder's choices say."""
    pairs, sign = _chosen_sides(builder, sides), builder.link.sign
    if laws.is_about_a_law(builder.link):
        return laws.law_claims(builder, *pairs[0])
    if sign == "→p":
        return [equal(node(Op.PLIM, left), right) for left, right in pairs]
    relations = [node(Op.EQ if sign in (*EQUALITY_SIGNS, "≈") else operator_named(sign), *pair) for pair in pairs]
    return [with_scaled_variances(each, Setting(size=builder.size)) for each in relations]


def _chosen_sides(builder: InterpretationBuilder, sides: Sequence[Sequence[FormulaReading]]) -> list[list[Term]]:
    """Return the left and the right side as this reading takes them: one pair, or one for each sign of a ±."""
    # For each kind of ambiguity, the ways to read it, the usual first.
    options: dict[str, dict[str, None]] = {}
    for kind, option in (item for side in sides for reading in side for item in reading.choices.items()):
        options.setdefault(kind, {})[option] = None
    signs = list(options.pop("pm", [""]))
    wanted = {kind: builder.choose(kind, list(listed)) for kind, listed in options.items()}
    for kind, option in wanted.items():
        if option != next(iter(options[kind])):
            wording = _AMBIGUITY_WORDING.get(kind, "its ambiguous notation is read as a {}")
            builder.depend_on(wording.format(option), "guess")

    def chosen_term(readings: Sequence[FormulaReading], sign: str) -> Term:
        taken = {**wanted, "pm": sign}
        agreeing = (each for each in readings if all(taken[kind] == option for kind, option in each.choices.items()))
        return next(agreeing, readings[0]).term

    return [[chosen_term(side, sign) for side in sides] for sign in signs]


def _note_powers_of_words(builder: InterpretationBuilder, claims: list[Term]) -> None:
    """Record a guess where PQ² is read as the square of one symbol PQ, and that symbol has no meaning."""
    if "letters" in builder.option_counts and not builder.choices.get("letters"):
        bases = (part.args[0] for claim in claims for part in claim.walk() if part.op == Op.POW)
        for name in (base.data for base in bases if base.op == Op.SYM):
            if name.is_word and builder.is_primitive(name):
                builder.depend_on(f"{name} is one symbol, and no product", "guess")


def _make_unknowns_arbitrary(resolver: SymbolResolver, suppositions: Suppositions) -> None:
    """Keep the resolver from defining what is solved for or varied, and define each alias as its unknown."""
    builder = resolver.builder
    unknowns = {*suppositions.unknowns, *_variables_of_derivative(resolver)}
    builder.seen |= unknowns | dict(suppositions.aliases).keys()
    builder.known_symbols |= unknowns | builder.size.names
    for alias, name in suppositions.aliases:
        builder.define(Definition(sym(alias), sym(name)), "convention")


def _variables_of_derivative(resolver: SymbolResolver) -> set[Symbol]:
    """Return the symbols to treat as arbitrary if the chain works out a derivative.

    They are its variables, and the estimates. At their least-squares values every such step would be 0 = 0.
    """
    builder = resolver.builder
    opening = [side.term for side in builder.link.chain[:2] if side.term and Op.DIFF in side.term.ops]
    variables = {name for term in opening for part in term.walk() if part.op == Op.DIFF for name in part.args[1].names}
    if not variables:
        return set()
    variables |= {name for each in builder.facts.objectives.applying(builder.position) for name in each.variable.names}
    estimates = resolver.model.regression.estimates if resolver.model else ()
    is_of_fit = any(
        name in estimates or name.with_accent(HAT) in estimates or name.with_below("#") in estimates
        for name in variables
    )
    return {name for name in variables if not name.slots} | set(estimates if is_of_fit else ())


def _setting(resolver: SymbolResolver, terms: list[Term]) -> tuple[Setting, list[Term]]:
    """Return the setting for terms that the resolver has read, and the terms as they are to be judged in it.

    The setting's assumptions are left empty. They are in the builder, where the caller adds to them.
    """
    builder, named_model = resolver.builder, resolver.named_model
    proxies.fit_to_what_is_observed(resolver, is_likely=has_limits(terms[0]))
    if has_limits(terms[0]):
        return _setting_for_limits(resolver, terms), terms
    base = named_model.setting if named_model and named_model.has_model else _NO_MODEL
    data = RegressionData(resolver, resolver.model) if resolver.model else None
    is_random = any(map(has_moments, (*terms, *[each.body for each in builder.definitions.values()])))
    sample_sizes = builder.formula.section.vocabulary.sizes.values()
    builder.known_symbols |= base.names.union(*[size.names for size in sample_sizes])
    if builder.facts.assumed_models and not is_random:
        assumed = builder.facts.assumed_models[0]
        builder.known_symbols |= {assumed.response.member, *assumed.regressor_names}
    if data:
        if is_random:
            terms = data.make_responses_random(terms)
        else:
            data.define_errors()
        data.guess_intercept(terms)
    ranges = dict(base.ranges)
    if data and data.regression.has_several_regressors:
        terms, ranges = number_the_regressors(builder, data.regression, terms)
    elif data and resolver.fit and data.regression.is_matrix and len(data.regression.regressors) == 1:
        design, vectors = data.regression.regressors[0], (*data.regression.parameters, *data.regression.estimates)
        ranges |= ranges_of_coefficients(builder, terms, design, vectors, resolver.fit.columns)
    matrices.assume_matrix_properties(resolver)
    likelihoods.assume_parameters_in_range(builder)
    shapes = {**base.shapes, **matrices.choose_shapes(resolver, data, terms)}
    if is_random:
        builder.random |= {sym(name).data for name in base.random}
        builder.fixed |= base.fixed
        if data is None and not resolver.has_matrices:
            random_variables.define_as_sample_members(builder)
        assumptions = (*builder.assumptions, *base.assumptions)
        so_far = Setting(builder.definitions, assumptions, shapes=shapes, size=builder.size)
        random_variables.choose_random(builder, terms, so_far)
        distributions.assume_distributions(resolver, data)
    for assumption in base.assumptions:
        if is_random or assumption.kind == "equation":
            _assume_from_named_model(resolver, assumption)
    if terms[0].op == Op.HAS_LAW:
        laws.guess_normality(builder)
        laws.define_degrees_of_freedom(builder, terms[0])
    random, fixed = frozenset(builder.random), frozenset(builder.fixed - builder.random)
    positive = _standard_deviations(builder)
    return Setting(dict(builder.definitions), (), random, fixed, positive, shapes, builder.size, ranges), terms


def _setting_for_limits(resolver: SymbolResolver, terms: list[Term]) -> Setting:
    """Return the setting for a step about limits. Unless it is among matrices, the data are a random sample."""
    builder, shapes = resolver.builder, {}
    if resolver.has_matrices:
        matrix_limits.assume_model_and_usual_limits(resolver, terms)
        data = RegressionData(resolver, resolver.model) if resolver.model else None
        shapes = matrices.choose_shapes(resolver, data, terms)
    else:
        random_sample.assume_random_sample(resolver, terms)
    random, positive = frozenset(builder.random), _standard_deviations(builder)
    return Setting(dict(builder.definitions), (), random, frozenset(), positive, shapes, builder.size)


def _assume_from_named_model(resolver: SymbolResolver, assumption: Assumption) -> None:
    """Add an assumption of the named model in place of any like it, unless the text states another value."""
    builder = resolver.builder
    alike = [
        each for each in builder.assumptions if (each.kind, each.subjects) == (assumption.kind, assumption.subjects)
    ]
    if not any(builder.dependencies[each].fact and each.value is not assumption.value for each in alike):
        builder.withdraw(alike)
        builder.assume(assumption, "stated", resolver.named_model)


def _standard_deviations(builder: InterpretationBuilder) -> frozenset[Symbol]:
    """Return the undefined σs of the reading, which are positive. One with two subscripts is a covariance."""
    sigmas = [name for name in builder.seen if name.bare == r"\sigma" and name not in builder.definitions]
    return frozenset(name for name in sigmas if len(name.below.replace(",", "")) != 2)
