"""Build the readings of one step, from the one that its text states to those that are only conventional."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from derivations.latex import FormulaReading
from derivations.notes.facts import DefinitionFact, DocumentFacts
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedDocument, Span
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
    Choices,
    Dependency,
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
from derivations.notes.scope.relations import earlier_equations, elimination, premises
from derivations.terms.lettering import identity_sizes
from derivations.terms.limits import with_scaled_variances
from derivations.terms.operators import Op, operator_named
from derivations.terms.printing.names import member_name
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.shapes import ShapeError
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, equal, node, sym

# How many other readings are tried, by the number of symbols on one side only that have no meaning. A step with none
# may be reported if no reading proves it, so it gets the most.
_MAX_ALTERNATIVES = (10, 4, 2, 1)
_QUESTIONS_ABOUT_LETTERS = ("S", "s", "SSE", "RSS", "case", "columns", "size", "fixed letters", "random regressors")
_INDEXED = "layout or series"
_NO_SUPPOSITIONS, _NO_MODEL = Suppositions(), Setting()
_AMBIGUITY_WORDING = {
    "moment-power": "the power is {} the expectation",
    "slash": "the slash divides by {} of what follows it",
    "dangling": "the last terms are {} the sum",
}


def can_be_judged(link: ChainLink) -> bool:
    """True if the step is of a kind that can be checked, whether or not it is true.

    That is an equation, an inequality or a limit in probability between two readable expressions, or a claim that a
    statistic has a named distribution. A limiting or approximate distribution counts only if it is normal.
    """
    return link.relation is not None or laws.is_about_a_law(link)


class StepScope:
    """Builds the readings of the step `link` from the document's facts that are in force there.

    A reading, or `Interpretation`, is one way to understand the step: a claim, with definitions and assumptions.
    """

    def __init__(self, text: ParsedDocument, facts: DocumentFacts, link: ChainLink) -> None:
        self.text, self.facts, self.link = text, facts, link
        self._answers: dict[Hashable, Any] = {}

    @cached_property
    def plain_reading(self) -> Interpretation:
        """The likeliest interpretation of the step, without assuming any hypothesis, such as an "if …", from its
        text.
        """
        return self.read()

    @cached_property
    def _hypotheses(self) -> tuple[Suppositions, Suppositions]:
        return premises.hypotheses_at(self.facts, self.link, self.plain_reading)

    @property
    def _stated_hypotheses(self) -> Suppositions:
        return self._hypotheses[0]

    @property
    def _all_hypotheses(self) -> Suppositions:
        """The stated hypotheses, and those past their span that may still be meant."""
        return self._hypotheses[1]

    @cached_property
    def likeliest_reading(self) -> Interpretation:
        """The likeliest interpretation of the step, assuming the hypotheses that its text states, such as an "if …"."""
        return (
            self.read(suppositions=self._stated_hypotheses) if self._stated_hypotheses.premises else self.plain_reading
        )

    @cached_property
    def solving_reading(self) -> Interpretation | None:
        """The interpretation of the step as a line in solving earlier equations, which it assumes; None if it
        cannot be one.
        """
        suppositions = premises.equations_being_solved(self.text, self.facts, self.link, self._stated_hypotheses)
        reading = suppositions and self.read(suppositions=suppositions)
        is_followed = reading and reading.setting.names_used_by(*reading.setting.constraints).isdisjoint(
            reading.unknown_calls
        )
        return reading if is_followed else None

    def readings(self) -> Iterator[Interpretation]:
        """Yield the ways to understand the step that use no earlier claim of the document, the likeliest first.

        They begin with `plain_reading`, then add its hypotheses or the equations being solved, and end with a few that
        resolve an ambiguity in another way. Any of them may rest on guesses, such as the customary assumptions on the
        errors.
        """
        yield self.plain_reading
        if self.likeliest_reading is not self.plain_reading:
            yield self.likeliest_reading
            latest = self._stated_hypotheses.premises[-1:]
            if latest != self._stated_hypotheses.premises:  # One further back may be about something else.
                yield self.read(suppositions=Suppositions(latest))
        if self.solving_reading:
            yield self.solving_reading
        if self._all_hypotheses != self._stated_hypotheses:
            yield self.read(suppositions=self._all_hypotheses)
        if (fitting := self.without_misfits(self.likeliest_reading)) is not self.likeliest_reading:
            yield fitting
        unknowns = min(len(self.likeliest_reading.one_sided_unknowns), len(_MAX_ALTERNATIVES) - 1)
        alternatives = islice(self._alternatives(), _MAX_ALTERNATIVES[unknowns])
        yield from map(self._marked_if_it_drops_shapes, alternatives)

    def _marked_if_it_drops_shapes(self, reading: Interpretation) -> Interpretation:
        """Return the reading, with a guess added if another model is what lets the paragraph's own letters fit."""
        if "model" not in dict(reading.choices) or not isinstance(self.likeliest_reading.with_shapes, ShapeError):
            return reading
        paragraph = self.text.formulas[self.link.position].extents.paragraph
        if not any(self._has_a_formula_in(paragraph, name) for name in self.link.names):
            return reading
        return _with_guesses_in_words(reading, ["its letters do not have the shapes that the model gives them"])

    def _alternatives(self) -> Iterator[Interpretation]:
        """Yield the readings that answer one open question in another way, and then some that so answer two."""
        first = self.likeliest_reading
        counts = first.option_counts
        if not first.one_sided_unknowns.isdisjoint(first.unknown_calls):
            # Another meaning of a letter cannot explain an unknown function.
            counts = {question: count for question, count in counts.items() if not _is_about_a_letter(question)}
        changes = [
            (question, option) for option in (1, 2, 3, 4) for question, count in counts.items() if option < count
        ]
        singles = []
        for change in changes:
            singles.append(reading := self.read((change,), first.suppositions))
            yield reading
            if reading.one_sided_unknowns and first.one_sided_unknowns - reading.one_sided_unknowns:
                # It has explained some of the symbols, so one more change may well explain the rest.
                for question in [each for each in reading.option_counts if each != change[0]][:1]:
                    yield self.read((change, (question, 1)), first.suppositions)
        for reading in singles[:3]:
            changed = reading.choices[0][0]
            for question in reading.option_counts:
                # Each pair is tried in one order only, unless the first change is what raised the second question.
                if question not in first.option_counts or (question > changed and not reading.one_sided_unknowns):
                    yield self.read((*reading.choices, (question, 1)), first.suppositions)

    def with_lemmas(self) -> Iterator[Interpretation]:
        """Yield the step's interpretations that also assume some earlier claims of the document to be true."""
        for suppositions in premises.lemma_sets(
            self.text, self.facts, self.link, self.plain_reading, self._stated_hypotheses
        ):
            # An earlier formula for a symbol takes the place of what the symbol would otherwise mean.
            subjects = [each.relation.args[0] for each, source in suppositions.premises if source == "guess"]
            freed = [
                each.data
                for each in subjects
                if each.op == Op.SYM and each.data in self.plain_reading.setting.definitions
            ]
            yield self.read(suppositions=suppositions._replace(unknowns=tuple(freed)))

    def from_earlier_equations(self) -> Iterator[Interpretation]:
        """Yield interpretations of the step that each assume a few nearby equations, from which the step may follow.

        The equations are marked as guesses. Most come before the step. For a step such as p = π0 + π1 m, they may
        include the formulas for π0 and π1 that come just after it.
        """
        for suppositions in earlier_equations.equation_sets(
            self.text, self.facts, self.link, self.plain_reading, self._stated_hypotheses
        ):
            reading = self.read(suppositions=suppositions)
            yield reading if reading.one_sided_unknowns else self.without_misfits(reading)

    def without_misfits(
        self, reading: Interpretation, sides: Sequence[Sequence[FormulaReading]] | None = None
    ) -> Interpretation:
        """Return `reading` if its matrices conform; otherwise interpret the step again with some definitions dropped.

        Dimensions that do not fit suggest that a letter has been reused, so the step's defined letters are made
        arbitrary. The regression model's letters keep their meanings, and so do those defined in the step's paragraph.
        If that leaves nothing to drop, `reading` is returned. Dropping a definition from the same passage is recorded
        as a guess.

        `sides` are the replacement sides that were passed to `read` to make `reading`, if any.
        """
        if not isinstance(reading.with_shapes, ShapeError):
            return reading
        suppositions, model = reading.suppositions, reading.model
        written = self.link.names.union(*[each.relation.names for each, _ in suppositions.premises])
        of_model = {*model.names, *model.estimates} if model else set()
        facts = {name: each.fact for name in sorted(written - of_model) if (each := reading.dependencies.get(name))}
        extents = self.text.formulas[self.link.position].extents
        freed = [name for name, fact in facts.items() if fact is None or isinstance(fact, DefinitionFact)]
        freed = [name for name in freed if not self._has_a_formula_in(extents.paragraph, name)]
        if not freed:
            return reading
        general = self.read(reading.choices, suppositions._replace(unknowns=(*suppositions.unknowns, *freed)), sides)
        nearby = [member_name(name) for name in freed if self._has_a_formula_in(extents.passage, name)]
        guesses = [f"{name} is arbitrary, since its definition does not fit" for name in nearby]
        return _with_guesses_in_words(general, guesses)

    def _has_a_formula_in(self, span: Span, name: Symbol) -> bool:
        """True if an equation of this span, before the step's own chain, has the letter alone on its left."""
        earlier = takewhile(lambda each: span.covers(each.position), reversed(self.text.links[: self.link.number]))
        subjects = (each.left.term for each in earlier if each.sign == "=" and each.chain is not self.link.chain)
        return any(each and each.op == Op.SYM and each.data == name for each in subjects)

    def read(
        self,
        choices: Choices = (),
        suppositions: Suppositions = _NO_SUPPOSITIONS,
        sides: Sequence[Sequence[FormulaReading]] | None = None,
    ) -> Interpretation:
        """Build one interpretation of the step: its claim, with the definitions and assumptions in force.

        `choices` picks an option for each ambiguity, by default the likeliest, and `suppositions` are further premises.
        If `sides` is given, it holds the parses of a left and a right side, which replace the step's own.
        """
        if choices and (_INDEXED, 1) not in choices and _INDEXED in self.plain_reading.option_counts:
            return self._read(choices, suppositions, sides, may_be_indexed=False)[0]
        reading, is_indexed = self._read(choices, suppositions, sides, may_be_indexed=True)
        if (
            not is_indexed
            or (_INDEXED, 1) in choices
            or (reading.has_an_indexed_model and not reading.one_sided_unknowns)
        ):
            return reading
        # A layout or a series that does not explain the whole step is only another way to read it.
        usual, _ = self._read(choices, suppositions, sides, may_be_indexed=False)
        return replace(usual, option_counts={_INDEXED: 2, **usual.option_counts})

    def _read(
        self,
        choices: Choices,
        suppositions: Suppositions,
        sides: Sequence[Sequence[FormulaReading]] | None,
        may_be_indexed: bool,
    ) -> tuple[Interpretation, bool]:
        """Return a reading as `read` does, and whether it is in a layout or the model of a series."""
        link = self.link
        builder = InterpretationBuilder(self.text, self.facts, link, dict(choices), may_be_indexed, self._answers)
        written = _claims(builder, sides or (link.left.readings, link.right.readings))
        written = [with_means_evaluated(builder, events.with_events_read(builder, claim)) for claim in written]
        written = [with_marginal_effects(builder, claim) for claim in written]
        directives = [
            (each, source) for each in self.facts.directive_premises if (source := each.source_at(link.position))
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


def _with_guesses_in_words(reading: Interpretation, guesses: Sequence[str]) -> Interpretation:
    """Return the reading with each of these phrases among its dependencies, as a guess."""
    added: dict[Hashable, Dependency] = {words: Dependency(words, "guess") for words in guesses}
    return replace(reading, dependencies={**reading.dependencies, **added}) if added else reading


def _is_about_a_letter(question: str) -> bool:
    return isinstance(question, Symbol) or question in _QUESTIONS_ABOUT_LETTERS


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
