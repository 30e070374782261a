"""Build the setting of a step about a layout or a series: its recurrences, sizes, laws and bounds on lags."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.notes.facts import DefinitionFact, FactSource, PremiseFact
from derivations.notes.parsing.term_forms import has_moments
from derivations.notes.scope.assumptions.forecasts import with_forecast_origin_at_zero
from derivations.notes.scope.assumptions.indexed_laws import IndexedAssumptions
from derivations.notes.scope.meanings.indexed_models import IndexedModels, body_of, first_order_series, recurrence_of
from derivations.notes.scope.meanings.resolver import SymbolResolver
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.series import PERIOD, Autoregression, Recurrence, lag_letters
from derivations.terms.series_givens import bounds_on_lags
from derivations.terms.setting import Assumption, Definition, Kind, Setting, is_definable
from derivations.terms.term import ONE, ZERO, Term, equal, node, substitute

Premises = Sequence[tuple[PremiseFact, FactSource]]
_LOOK_BACK = 60


class IndexedSetting:
    """Gathers the definitions and assumptions for checking one step about an ANOVA, panel or time-series model.

    `terms` are the step's claims and then its `premises`, with their symbols resolved. After `build`, `is_understood`
    is true if the step rests on a model, and nothing about its lags or its distributions is left open.
    """

    def __init__(self, resolver: SymbolResolver, models: IndexedModels, terms: list[Term], premises: Premises) -> None:
        self._resolver, self._builder, self._models = resolver, resolver.builder, models
        self._premises = premises
        self._has_moments = any(map(has_moments, (*terms, *[each.body for each in self._builder.definitions.values()])))
        self._is_forecast = False
        self._written = terms[: len(terms) - len(premises)]
        self.terms = self._as_forecast(self._with_positive_lags(terms))
        self._claims = self.terms[: len(self._written)]
        self.is_understood = False
        self._is_open = False
        # The autoregressions that are taken to be stationary, each with its source.
        self._stationary: list[tuple[Autoregression, FactSource]] = []

    def build(self) -> Setting:
        """Return the step's `Setting`: its definitions, which symbols are random or positive, and its index ranges.

        The assumptions of the ANOVA, panel or time-series model are added to the resolver's builder, and not to the
        result.
        """
        builder, models = self._builder, self._models
        self._define_sizes()
        shocks = self._follow_recurrences()
        laws = IndexedAssumptions(models, self._resolver.read)
        laws.assume_zero_sums()
        if self._has_moments:
            laws.assume_laws(self.terms, is_forecast=self._is_forecast)
            self._assume_stationarity()
        self._assume_bounds()
        equations = [each for name in sorted(builder.seen) if (each := models.equation(name))]
        self._note_known_symbols([*equations, *models.models.values()])
        has_model = bool(shocks) or any(each.head.data in builder.definitions for each in equations)
        is_algebra = has_model or models.layout is not None
        self.is_understood = (laws.is_complete if self._has_moments else is_algebra) and not self._is_open
        sigmas = (name for name in builder.seen if name.bare == r"\sigma" and builder.is_primitive(name))
        return Setting(
            dict(builder.definitions),
            random=frozenset(builder.random),
            positive=frozenset(name for name in sigmas if len(name.below) != 2 and name.slots < 2),
            size=models.layout.outermost_size if models.layout else builder.size,
            ranges=models.ranges(self._claims),
        )

    def _note_known_symbols(self, equations: Sequence[DefinitionFact]) -> None:
        """Record that the letters of these equations, of the lags and of the layout need no definition."""
        builder, layout, written = self._builder, self._models.layout, self._written
        builder.known_symbols.update(*[each.head.names | body_of(each).names for each in equations])
        builder.known_symbols.update(*[each.names for each in lag_letters(written)], builder.size.names)
        # So are the coefficients in the definition of a series, as in z_t = β0 + β1 t + ε_t.
        of_series = (each.body.names for each in builder.definitions.values() if PERIOD in each.head.free)
        builder.known_symbols.update(name for names in of_series for name in names if not name.slots)
        if layout:
            builder.known_symbols.update(*[limit.names for limit in layout.limits.values()])
            builder.known_symbols.update(layout.member(each).data for each in layout.subscripts if each in "xyXY")

    def _with_positive_lags(self, terms: list[Term]) -> list[Term]:
        """Return the terms with h for |h|, where h is a lag. The step is then checked for such lags alone."""
        written = {part for term in terms if Op.ABS in term.ops for part in term.walk()}
        plain = {node(Op.ABS, each): each for each in lag_letters(terms) if node(Op.ABS, each) in written}
        for letter in plain.values():
            self._builder.depend_on(f"{to_text(letter)} is not negative", "guess")
        return [substitute(term, plain) for term in terms] if plain else terms

    def _as_forecast(self, terms: list[Term]) -> list[Term]:
        """Return a step such as E[x_{t+1} | x_t] = φ x_t with its dates counted from t. Any other is unchanged."""
        count = len(self._written)
        for name, model in self._models.models.items() if self._has_moments else ():
            series = first_order_series(model)
            if (
                series
                and name in self._builder.seen
                and (claims := with_forecast_origin_at_zero(terms[:count], series))
            ):
                self._is_forecast = True
                self._builder.depend_on("the shocks to come are independent of all that is known", "guess")
                return [*claims, *terms[count:]]
        return terms

    def _define_sizes(self) -> None:
        """Make a premise such as T = 2 or n_i = n a definition, so that the sums are written out or balanced."""
        layout = self._models.layout
        sizes = {limit.data for limit in layout.limits.values()} if layout else set()
        for premise, source in self._premises:
            size, value = premise.relation.args
            is_plain = premise.relation.op == Op.EQ and value.op in (Op.NUM, Op.SYM) and not value.args
            if is_plain and is_definable(size) and size.data in sizes and size.data not in value.names:
                self._builder.define(Definition(size, value), source)

    def _follow_recurrences(self) -> list[Term]:
        """Define each series of the step that has a recurrence or, for algebra, its shock. Return the shocks used."""
        builder, shocks = self._builder, []
        for name, model in self._models.models.items():
            recurrence = recurrence_of(model)
            if recurrence is None or not builder.is_primitive(name) or self._models.equation(name) is not model:
                continue
            if self._has_moments:
                self._define_series(model, recurrence)
            elif builder.is_primitive(recurrence.shock.data):
                self._define_shock(model, recurrence)
            else:
                continue
            shocks.append(recurrence.shock)
        return shocks

    def _define_shock(self, model: DefinitionFact, recurrence: Recurrence) -> None:
        """Define the shock from its series, as ε_t = x_t − φ x_{t−1}, and assume any stated starting value."""
        builder = self._builder
        if (definition := recurrence.shock_definition()) is None:
            self._is_open = True
            return
        builder.define(definition.with_body(self._resolver.read(definition.body)), self._models.source_of(model), model)
        if start := self._stated_value(model, model.head.with_args([*model.head.args[:-1], ZERO])):
            builder.assume(Assumption("constraint", value=self._resolver.read(start.relation)), "stated", start)

    def _stated_value(self, model: DefinitionFact, subject: Term) -> PremiseFact | None:
        """Return the statement that gives a starting value, if the text makes one with or after the model."""
        builder = self._builder
        for each in builder.facts.premises.before(builder.position, _LOOK_BACK):
            is_supposed = each.kind in ("value", "hypothesis") and each.link is not builder.link
            if is_supposed and each.relation.op == Op.EQ and each.relation.args[0] is subject:
                return (
                    each
                    if each.span.start >= model.span.start and subject.data not in each.relation.args[1].names
                    else None
                )
        return None

    def _define_series(self, model: DefinitionFact, recurrence: Recurrence) -> None:
        """Define a series of the first order by its start and its shocks. Any other is left arbitrary."""
        builder, series = self._builder, recurrence.first_order()
        if series is None:
            self._is_open = True
            return
        if self._has_a_unit_root(model, series.coefficient):
            series = replace(series, coefficient=ONE)
        definition = series.definition(self._choose_start(model, series))
        builder.define(definition.with_body(self._resolver.read(definition.body)), self._models.source_of(model), model)
        builder.known_symbols.add(series.start.data)

    def _has_a_unit_root(self, model: DefinitionFact, coefficient: Term) -> bool:
        """True if this reading takes the coefficient to be 1: by a premise, or as a guess after an earlier one."""
        builder, unit_root = self._builder, equal(coefficient, ONE)
        if any(premise.relation is unit_root for premise, _ in self._premises):
            return True
        earlier = builder.facts.premises.before(builder.position, _LOOK_BACK)
        is_raised = any(each.relation is unit_root and each.span.start >= model.span.start for each in earlier)
        if not is_raised or not coefficient.names.isdisjoint(self._models.names):
            return False
        self._is_open = True
        # The moments of a random walk grow with t, and its forecast has no coefficient.
        is_likely = PERIOD.data in builder.link.names or self._is_forecast
        if is_chosen := builder.choose("unit root", [is_likely, not is_likely]):
            builder.depend_on(to_text(unit_root), "guess")
        return is_chosen

    def _choose_start(self, model: DefinitionFact, series: Autoregression) -> Term:
        """Return the value of x_0: the stated one, or else one for each usual way in which such a series starts."""
        builder, first = self._builder, model.head.with_args([*model.head.args[:-1], ZERO])
        if not self._is_forecast and (stated := self._stated_value(model, first)):
            builder.depend_on(to_text(stated.relation), "stated", stated)
            return stated.relation.args[1]
        written = {part for side in builder.link.chain if side.term for part in side.term.walk()}
        is_said = builder.has_topic(
            "stationarity", since=builder.text.formulas[model.link.position].extents.passage.start if model.link else 0
        )
        if self._is_forecast or any(part.op in (Op.E, Op.VAR) and part.args[0] is first for part in written):
            options = ["random"]
        elif first in written:
            options = ["fixed"]
        elif series.coefficient is ONE:
            options = ["zero", "random"]
        else:
            options = ["stationary"] if is_said else ["stationary", "zero"]
        chosen = builder.choose("start of the series", options)
        if chosen in ("zero", "fixed"):
            builder.depend_on(f"{to_text(first)} is {chosen}", "guess")
            builder.fixed.add(series.start.data)
            return ZERO if chosen == "zero" else series.start
        builder.random.add(series.start.data)
        builder.assume(series.start_is_unrelated(), "convention")
        if chosen == "stationary":
            self._stationary.append((series, "stated" if is_said else "guess"))
        return series.start

    def _assume_stationarity(self) -> None:
        """Give the start of each stationary series its mean and variance, from those of the shock."""
        builder = self._builder

        def moment(shock: Term, kind: Kind) -> Term | None:
            facts = (each for each in builder.assumptions if each.kind == kind and each.subjects[0].data == shock.data)
            return next((each.value for each in facts if each.value and not each.value.free), None)

        for series, source in self._stationary:
            mean, variance = moment(series.shock, "mean"), moment(series.shock, "variance")
            is_explosive = series.coefficient.op == Op.NUM and abs(series.coefficient.data) >= 1
            if mean is None or variance is None or is_explosive:
                self._is_open = True
                continue
            for fact in series.stationarity(mean, variance):
                builder.assume(fact, source)

    def _hypotheses(self) -> list[PremiseFact]:
        """The hypotheses that are stated at the step, whether or not this reading takes them."""
        position = self._builder.position
        premises = self._builder.facts.premises.before(position, _LOOK_BACK)
        return [each for each in premises if each.kind == "hypothesis" and each.span.covers(position)]

    def _assume_bounds(self) -> None:
        """Keep each lagged member in the sample, and guess that a lag with no condition on it is at least 1."""
        builder = self._builder
        stated = [Assumption("constraint", value=each) for each in self.terms[len(self._claims) :]]
        signs, in_the_sample = bounds_on_lags(Setting(builder.definitions, tuple(stated)), self._claims)
        for relation in in_the_sample:
            builder.assume(Assumption("constraint", value=relation), "convention")
        if self._is_forecast:
            signs = bounds_on_lags(Setting(builder.definitions, tuple(stated)), self._written)[0]
        bounded = frozenset().union(*[each.relation.names for each in self._hypotheses()])
        for relation in (each for each in signs if bounded.isdisjoint(each.names)):
            builder.assume(Assumption("constraint", value=relation), "guess")
            # A formula that does not have its lag in it is likely meant for some lags only, as its words may say.
            self._is_open = self._is_open or not relation.names <= self._claims[0].args[1].names
