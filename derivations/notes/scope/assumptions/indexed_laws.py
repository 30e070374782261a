"""Decide what is random in a step about a layout or a series, and what is assumed of its errors and effects."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derivations.notes.facts import AssumptionFact, DefinitionFact, FactSource, PremiseFact
from derivations.notes.parsing.term_forms import moment_conditions, moment_operands, moments_in, summands
from derivations.notes.scope.meanings.indexed_models import IndexedModels, body_of
from derivations.notes.scope.stated_assumptions import assumption_source, stated_assumptions
from derivations.terms.layouts import TIME_INDICES
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.series import PERIOD, SHOCK_LETTERS
from derivations.terms.setting import Assumption, Definition, Kind
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ZERO, Term, equal, index, sym

_SIGMA = Symbol(r"\sigma")
_KINDS: tuple[Kind, ...] = ("mean", "variance", "uncorrelated", "independent", "normal")
# The subscripts, other than its own letter, that the variance of an error or an effect may have.
_OTHER_SUBSCRIPTS = {
    r"\varepsilon": "e",
    r"\alpha": "aA",
    r"\tau": "AT",
    r"\beta": "bB",
    r"\mu": "",
    "a": "A",
    "A": "a",
}
_CONSTANTS = frozenset("abcdhkmnpqrstwTN")
_NO_CORRELATION = ("uncorrelated", "independent")
_LOOK_BACK = 60


class IndexedAssumptions:
    """Adds the assumptions on errors, shocks and effects for checking one step about ANOVA, panels or time series.

    They go into `models.builder`, which collects the step's definitions and assumptions. `read` is a function that
    resolves the symbols of a term to their meanings. `is_complete` starts true, and becomes false if the assumptions
    may not settle the step's moments, as when a variance is neither stated nor customary.
    """

    def __init__(self, models: IndexedModels, read: Callable[[Term], Term]) -> None:
        self._models, self._builder, self._read = models, models.builder, read
        self.is_complete = True
        used = (self._builder.dependencies.get(name) for name in self._builder.definitions)
        facts = [each.fact for each in used if each and isinstance(each.fact, DefinitionFact)]
        self._equations = [each for each in facts if each is models.equation(each.head.data)]

    def _primitives(self, *terms: Term) -> list[Symbol]:
        """Return, sorted, the symbols with no definition that the terms use, directly or by way of definitions."""
        return sorted(filter(self._builder.is_primitive, self._builder.names_used_by(*terms)))

    def _member(self, name: Symbol) -> Term:
        """Return the symbol at its own indices, as a model or the layout writes them."""
        models = (*self._equations, *self._models.models.values())
        for part in (part for model in models for part in body_of(model).walk()):
            if part.op == Op.SYM and part.data == name and set(part.args) == part.free:
                return part
        layout = self._models.layout
        indices = (layout.indices_of(name.letter, name.slots) if layout else None) or "ijkl"[: name.slots]
        return sym(name, PERIOD) if name.slots == 1 and not layout else sym(name, *map(index, indices))

    def _effects(self) -> dict[Symbol, DefinitionFact]:
        """The effects, such as τ_i, each with its model: summands that have some of the indices of the response."""
        return {
            each.data: model
            for model in reversed(self._models.models.values())
            for _, each in summands(body_of(model))
            if each.op == Op.SYM and each.args and each.free < model.head.free and each.data in self._builder.seen
        }

    def _is_noise(self, name: Symbol) -> bool:
        """True for the error of a model, or a shock: a sequence in a letter that is usual for those."""
        if not name.slots or name.accents or name in self._effects() or self._models.equation(name):
            return False
        of_series = any(
            name in body_of(model).names and model.head.args == (PERIOD,) for model in self._models.models.values()
        )
        return name.letter in ERROR_LETTERS or (of_series and name.letter in SHOCK_LETTERS)

    def _facts(self, name: Symbol) -> list[AssumptionFact]:
        """What the text assumes of this very sequence, or of "the errors" if it is those."""
        facts = stated_assumptions(self._builder, name)
        if self._is_noise(name) and not any(each.assumption.kind == "variance" for each in facts):
            of_errors = [
                stated_assumptions(self._builder, each.error) for each in self._builder.facts.assumed_models[:1]
            ]
            facts += [each for found in of_errors for each in found if each.link is None and each.place]
        return [each for each in facts if self._is_noise(name) or each.assumption.subjects[0].data == name]

    def _written_deviation(self, name: Symbol, in_the_step: bool) -> Symbol | None:
        """Return the σ_τ that goes with τ_i, or for an error σ, if the step or else the document writes it."""
        names = [_SIGMA.with_below(each) for each in (name.letter, *_OTHER_SUBSCRIPTS.get(name.letter, ""))]
        names += [_SIGMA.with_below(name.letter.strip("()")), *([_SIGMA] if self._is_noise(name) else [])]
        written = [each for each in names if each in self._models.names]
        if not (written or in_the_step):
            written = [each for each in names if self._builder.text.symbol_counts[each]]
        return next(iter(written), None)

    def _zero_sums(self, name: Symbol, model: DefinitionFact) -> list[PremiseFact]:
        """The constraints on an effect that the text has stated since its model."""
        premises = self._builder.facts.premises.before(self._builder.position, _LOOK_BACK)
        return [
            each
            for each in premises
            if each.kind == "effects" and name in each.relation.names and each.span.start >= model.span.start
        ]

    def _is_random_effect(self, name: Symbol, model: DefinitionFact) -> bool:
        """True if the step has the effect's variance, or the last that the text says of it is its law."""
        builder = self._builder
        if self._written_deviation(name, in_the_step=True):
            return True
        said = builder.facts.property_of(name.bare, builder.position, "constant", "random")
        statements = [(each.span.start, False) for each in self._zero_sums(name, model)]
        statements += [(each.span.start, True) for each in self._facts(name) if each.span.covers(builder.position)]
        statements += [(said.span.start, said.word == "random")] if said else []
        return bool(statements) and max(statements)[1]

    def assume_zero_sums(self) -> None:
        """Add to the builder the constraints, such as Σ τ_i = 0, that are stated on an ANOVA model's fixed effects.

        For an effect with none, Σ τ_i = 0 is guessed, or Σ n_i τ_i = 0 if the groups differ in size. Nothing is guessed
        for a panel, or for a model with no grand mean.
        """
        builder, layout = self._builder, self._models.layout
        for name, model in self._effects().items():
            if not builder.is_primitive(name) or self._is_random_effect(name, model) or layout is None:
                continue
            stated = self._zero_sums(name, model)
            for fact in stated:
                constraint = Assumption("constraint", value=self._read(fact.relation))
                builder.assume(constraint, fact.source_at(builder.position) or "guess", fact)
            has_grand_mean = any(each.op == Op.SYM and not each.args for _, each in summands(body_of(model)))
            if stated or not has_grand_mean or "t" in layout.limits:
                continue
            effect = self._member(name)
            sizes = [size for size in layout.limits.values() if size.free and size.free <= effect.free]
            for over in (each.data for each in effect.args if each.data in layout.limits):
                weighted = sizes[0] * effect if sizes else effect
                builder.assume(Assumption("constraint", value=equal(layout.total(weighted, [over]), ZERO)), "guess")

    def assume_laws(self, terms: Sequence[Term], is_forecast: bool) -> None:
        """Decide which symbols inside an E, Var or Cov in `terms` are random, and assume their distributions.

        Each random sequence gets the mean, variance, independence and normality that the notes state. For an error or a
        random effect, the customary ones fill the gaps, as guesses. That the other data are fixed is recorded too.

        `is_complete` is set to False if this may not settle the moments, as when a variance is unknown. A moment that
        is conditional on something random also does that, unless `is_forecast` says that the step is a forecast.
        """
        builder = self._builder
        moments = moments_in(*terms, *[each.body for each in builder.definitions.values()])
        effects, starts = self._effects(), frozenset(builder.random)
        for name in self._primitives(*moments):
            if name in effects:
                is_random = self._is_random_effect(name, effects[name])
            else:
                is_random = self._is_noise(name) or self._models.equation(name) is not None or self._has_a_law(name)
            if is_random or HAT in name.accents or name in builder.unknown_calls:
                builder.random.add(name)
                self.is_complete = self.is_complete and (bool(name.slots) or name in starts)
        # A moment of what is fixed would be proved as 0 = 0.
        for operand in (each for moment in moments for each in moment_operands(moment)):
            names = self._primitives(operand)
            if builder.random.isdisjoint(names) and not builder.fixed.intersection(names):
                builder.random.update([each for each in names if each.slots] or names)
                self.is_complete = False
        self._note_fixed_data(moments, effects)
        if self._may_be_under_the_null(effects):
            self.is_complete = False
        sequences = sorted(name for name in builder.random - starts if name.slots)
        for name in sequences:
            self._assume_law(name, is_disturbance=self._is_noise(name) or name in effects)
        self._assume_independence(sequences, effects)
        conditions = [each for moment in moments for each in moment_conditions(moment)]
        if not is_forecast and not builder.random.isdisjoint(builder.names_used_by(*conditions)):
            self.is_complete = False

    def _may_be_under_the_null(self, effects: dict[Symbol, DefinitionFact]) -> bool:
        """True if the step writes no effect, and its paragraph has a condition in words, which may make them zero."""
        builder = self._builder
        mention = builder.facts.last_mention("condition", builder.position)
        is_near = mention is not None and builder.formula.extents.paragraph.covers(mention.span.start)
        return is_near and bool(effects) and builder.link.names.isdisjoint(effects)

    def _has_a_law(self, name: Symbol) -> bool:
        """True if the text assumes something of the symbol's distribution, or calls it random."""
        said = self._builder.facts.property_of(name.bare, self._builder.position, "constant", "random")
        return bool(self._facts(name)) or (said is not None and said.word == "random")

    def _note_fixed_data(self, moments: Sequence[Term], effects: dict[Symbol, DefinitionFact]) -> None:
        """Record that the regressors and effects under a moment are taken as fixed, and on what ground."""
        builder = self._builder
        layout = self._models.layout
        sizes = frozenset().union(*[limit.names for limit in layout.limits.values()]) if layout else frozenset()
        terms = [*moments, *[each.body for each in builder.definitions.values()]]
        members = (part for term in terms for part in term.walk() if part.op == Op.SYM)
        dated = {each.data for each in members if any(at.data in TIME_INDICES for at in each.free)}
        for name in (each for each in self._primitives(*moments) if each not in sizes):
            is_parameter = name.is_greek or name.letter in _CONSTANTS or name.letter.startswith("(")
            if name in builder.random or name in builder.fixed or (is_parameter and name not in {*effects, *dated}):
                continue
            said = builder.facts.property_of(name.bare, builder.position, "constant")
            is_of_anova = name in effects and layout is not None and "t" not in layout.limits
            may_be_random = self._written_deviation(name, False) or builder.has_topic("random_effects")
            is_sure = is_of_anova and (self._zero_sums(name, effects[name]) or not may_be_random)
            source: FactSource = (said and said.source_at(builder.position)) or ("convention" if is_sure else "guess")
            builder.depend_on(f"{member_name(name)} is fixed", source, said)
            if not (said or name in effects or any(name in body_of(each).names for each in self._equations)):
                self.is_complete = self.is_complete and all(map(moment_conditions, moments))

    def _assume_law(self, name: Symbol, is_disturbance: bool) -> None:
        """Assume what the text says of a sequence. For an error or a random effect, the usual law fills the gaps."""
        builder, subject, facts = self._builder, self._member(name), self._facts(name)
        deviation = self._written_deviation(name, in_the_step=False) if is_disturbance else None
        usual = {"mean": ZERO, "variance": sym(deviation) ** 2 if deviation else None} if is_disturbance else {}
        has_variance = False
        for kind in _KINDS:
            fact = next((each for each in facts if each.assumption.kind == kind), None)
            if fact and (stated := self._restated(fact, subject)):
                builder.assume(stated, self._source(fact, subject), fact)
            elif not fact and (value := usual.get(kind)):
                stated = Assumption(kind, (subject,), self._read(value))
                builder.assume(stated, "guess")
            elif kind == "uncorrelated" and has_variance and not any(f.assumption.kind == "independent" for f in facts):
                builder.assume(Assumption(kind, (subject,)), "guess")
                continue
            else:
                continue
            has_variance = has_variance or kind == "variance"
            builder.known_symbols |= stated.value.names if stated.value else set()
        if has_variance:
            builder.known_symbols.add(name)
        # What an earlier section said of a series may be about another example.
        is_current = is_disturbance or all(each.span.covers(builder.position) for each in facts[:2])
        is_modelled = is_disturbance or name.slots > 1 or any(each.assumption.kind in _NO_CORRELATION for each in facts)
        equations = builder.facts.indexed_models.applying(builder.position)
        has_an_equation = any(each.link and each.head.data == name for each in equations)
        self.is_complete = self.is_complete and has_variance and is_current and is_modelled and not has_an_equation

    def _restated(self, fact: AssumptionFact, subject: Term) -> Assumption | None:
        """Return the fact at the subject's indices, without its conditions; or None if it does not fit."""
        stated, builder = fact.assumption, self._builder
        own, value = stated.subjects[0], stated.value
        if value and (Op.IDENTITY in value.ops or (value.free and len(own.args) != len(subject.args))):
            return None
        value = value and self._read(Definition(own, value).at(subject.args) if value.free else value)
        if value and not builder.random.isdisjoint(builder.names_used_by(value)):
            return None
        return replace(stated, subjects=(subject,), value=value, given=())

    def _source(self, fact: AssumptionFact, subject: Term) -> FactSource:
        """Return the source of an assumption. That the u_it are uncorrelated is a guess: it may be of units alone."""
        is_about_pairs = fact.assumption.kind in _NO_CORRELATION and len(subject.args) > 1
        is_partial = is_about_pairs and (PERIOD in subject.free or (fact.link is not None and fact.link.sign != "~"))
        is_shock = self._is_shock(subject.data)
        return "guess" if is_partial else assumption_source(self._builder, fact, is_error=False, is_shock=is_shock)

    def _is_shock(self, name: Symbol) -> bool:
        """True if the sequence drives a series whose equation the text has written, as ε_t drives an autoregression."""
        series = (each for each in self._models.models.values() if each.link and each.head.args == (PERIOD,))
        return self._is_noise(name) and any(name in body_of(each).names for each in series)

    def _assume_independence(self, random: Sequence[Symbol], effects: dict[Symbol, DefinitionFact]) -> None:
        """Take random effects to be independent of each other and of the errors: a guess, unless the text says so."""
        others = [name for name in random if name not in effects]
        if len(others) > 1:
            self.is_complete = False
        elif len(random) > 1 and all(map(self._is_noise, others)):
            facts = [fact for name in random for fact in stated_assumptions(self._builder, name)]
            facts = [fact for fact in facts if fact.assumption.kind == "unrelated"]
            said = [fact for fact in facts if {each.data for each in fact.assumption.subjects} >= {*random}]
            source = assumption_source(self._builder, said[0], is_error=False) if said else "guess"
            self._builder.assume(Assumption("unrelated", tuple(map(self._member, random))), source, *said[:1])
