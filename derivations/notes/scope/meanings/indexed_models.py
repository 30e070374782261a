"""Read a step in the model of a layout or of a time series, where the text has one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from derivations.notes.facts import DefinitionFact, FactSource
from derivations.notes.parsing.parsed import EQUALITY_SIGNS
from derivations.notes.parsing.term_forms import (
    has_matrices,
    has_moments,
    is_only_squared,
    moment_conditions,
    moment_operands,
    moments_in,
    summands,
)
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.stated_assumptions import stated_assumptions
from derivations.notes.scope.stated_definitions import CandidateMeaning, stated_definitions
from derivations.terms.autocovariances import with_autocovariances
from derivations.terms.conventions import Convention
from derivations.terms.conventions.layout_symbols import Anova, of_anova, of_panel
from derivations.terms.infinite_sums import finite_form, is_infinite_sum
from derivations.terms.layouts import Layout
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.regression import ERROR_LETTERS, i, j
from derivations.terms.sampling import has_limits
from derivations.terms.series import (
    PERIOD,
    Autoregression,
    Recurrence,
    lag_letters,
    lagged_positions,
    with_time_indices,
)
from derivations.terms.setting import Definition, is_definable
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ONE, ZERO, Term, index, node, rename, rewrite, square_root, sym

# The letters whose transformation, as in ỹ_it = y_it − θ ȳ_i, an author defines for all the others.
_SPECIMEN_LETTERS = "yYxXz"
_MAX_MODELS = 8


def body_of(model: DefinitionFact) -> Term:
    """Return the right side of a model's equation, or 0 if it could not be read."""
    return model.body or ZERO


def recurrence_of(model: DefinitionFact) -> Recurrence | None:
    """Return a model's equation as a `Recurrence`, if it gives x_t by its own lags plus a shock; otherwise None.

    An example is x_t = φ x_{t−1} + ε_t.
    """
    return Recurrence.of(model.head, body_of(model)) if model.head.data in body_of(model).names else None


def first_order_series(model: DefinitionFact) -> Autoregression | None:
    """Return the model as x_t = c + φ x_{t−1} + ε_t, or None if it is not of that form."""
    recurrence = recurrence_of(model)
    return recurrence.first_order() if recurrence else None


def with_finite_forms(builder: InterpretationBuilder, term: Term) -> Term:
    """Return the term with each infinite sum that has a closed form replaced by it, as Σ φ^j is by 1/(1 − φ).

    Any guess that the sum converges is recorded in the builder.
    """
    if Op.CALL not in term.ops or Op.SUM not in term.ops:
        return term
    series = next(filter(None, map(first_order_series, models_in_force(builder).values())), None)

    def summed(part: Term) -> Term:
        if not is_infinite_sum(part) or (form := finite_form(part, series)) is None:
            return part
        if form.condition:
            builder.depend_on(f"{to_text(form.condition)}, so that the sum converges", "guess")
        return form.value

    return rewrite(term, summed)


def models_in_force(builder: InterpretationBuilder) -> dict[Symbol, DefinitionFact]:
    """Return the ANOVA, panel and time-series equations that apply at the builder's step, by their left side's name.

    Each name has its latest equation, and the latest come first. The step's own equation is left out.
    """
    found: dict[Symbol, DefinitionFact] = {}
    applying = builder.facts.indexed_models.applying(builder.position, _MAX_MODELS)
    # A model that is only customary has no link, and yields to any that is written.
    for model in sorted(applying, key=lambda each: each.link is None):
        is_later = model.link is not None and model.link.number >= builder.link.number
        if not is_later:
            found.setdefault(model.head.data, model)
    return {name: model for name, model in found.items() if model.body and not _is_overruled(builder, model)}


def _is_overruled(builder: InterpretationBuilder, model: DefinitionFact) -> bool:
    """True for a model that is only customary, where the text gives the response a law of its own."""
    return model.link is None and bool(stated_assumptions(builder, model.head.data))


def with_series_symbols(builder: InterpretationBuilder, terms: list[Term]) -> list[Term]:
    """Return the terms with their time-series notation written out.

    Infinite geometric sums get their closed forms, and the builder records the guess that they converge. If the section
    has the index t, a bare t becomes that index, and γ_k and ρ_k become the autocovariance and autocorrelation of the
    latest series, unless it is an autoregression of higher order.
    """
    terms = [with_finite_forms(builder, term) for term in terms]
    if not builder.may_be_indexed or PERIOD.data not in builder.formula.section.vocabulary.indices:
        return terms
    model = next(iter(models_in_force(builder).values()), None)
    if model and model.head.args[-1] is PERIOD:
        recurrence = recurrence_of(model)
        if recurrence is None or recurrence.first_order():
            terms = [with_autocovariances(term, model.head, body_of(model).names) for term in terms]
    return with_time_indices(terms)


class IndexedModels:
    """The ANOVA, panel and time-series models in force at one step, and the meanings that they give its symbols.

    `written` has the step's sides and the definitions near it.
    """

    def __init__(self, builder: InterpretationBuilder, written: Sequence[Term]) -> None:
        self.builder, self._written = builder, written
        self.names: frozenset[Symbol] = frozenset().union(*[term.names for term in written])
        self.layout: Layout | None = builder.formula.section.vocabulary.layout
        self.models = models_in_force(builder)
        # The σ_u that the step writes for a series or a composite error u, each with that u.
        deviations = {Symbol(r"\sigma", below=name.letter): each.head for name, each in self.models.items()}
        self._deviations = {name: head for name, head in deviations.items() if name in self.names}
        self.names = self.names.union(head.data for head in self._deviations.values())
        self.has_moments = bool(self._deviations) or any(map(has_moments, written))

    @staticmethod
    def of(builder: InterpretationBuilder, written: Sequence[Term]) -> IndexedModels | None:
        """Return the ANOVA, panel or time-series models for the builder's step, or None if it is about anything else.

        `written` has the step's sides and the definitions near it.
        """
        vocabulary = builder.formula.section.vocabulary
        if vocabulary.layout is None and PERIOD.data not in vocabulary.indices:
            return None
        if builder.link.sign not in (*EQUALITY_SIGNS, "<", "<=", ">", ">=", "!=", "~"):
            return None
        if any(has_matrices(term) or has_limits(term) or term.op == Op.HAS_LAW for term in written):
            return None
        found = IndexedModels(builder, written)
        if not (builder.may_be_indexed or found._has_no_other_reading()):
            return None
        return found if found._is_about_a_layout() or found._is_about_a_series() else None

    def _has_no_other_reading(self) -> bool:
        """True for a covariance of an effect, or a moment given a series. Convention would take either for fixed."""
        summed = (each for model in self.models.values() for _, each in summands(body_of(model)))
        effects = {each.data for each in summed if each.op == Op.SYM and each.args and each.data.is_greek}
        effects = {name for name in effects if name.letter not in ERROR_LETTERS}
        return any(
            any(each.data in effects for each in moment_operands(moment) if moment.op != Op.E)
            or any(each.data in self.models for each in moment_conditions(moment))
            for moment in moments_in(*self._written)
        )

    def _is_about_a_layout(self) -> bool:
        if self.layout is None:
            return False
        of_models = {name for model in self.models.values() for name in body_of(model).names if name.slots}
        return any(
            name.slots > 1 or name in of_models or (name not in ("n", "N") and self._convention(name))
            for name in self.names
        )

    def _is_about_a_series(self) -> bool:
        """True if the step has a lag or a series with an equation, and no estimate, which needs the regression."""
        if any(HAT in name.accents for name in self.names):
            return False
        return bool(lagged_positions(self._written)) or any(name in self.models for name in self._reached_names)

    @cached_property
    def _regression(self) -> DefinitionFact | None:
        """The equation of the regression in force, such as y_t = β0 + β1 x_t + u_t, if it is written in t."""
        fact = next(iter(self.builder.facts.models.applying(self.builder.position, 1)), None)
        link = fact.link if fact and fact.has_equation and fact.link is not self.builder.link else None
        if fact is None or link is None or link.relation is None:
            return None
        head, body = with_time_indices(link.relation.args)
        if not is_definable(head) or head.args != (PERIOD,) or head.data in body.names or not body.free <= head.free:
            return None
        span, until = fact.span, fact.guessed_until
        return DefinitionFact(
            span=span, guessed_until=until, place=fact.place, link=link, head=head, body=body, written_in=span
        )

    def equation(self, name: Symbol) -> DefinitionFact | None:
        """Return the model equation in force for a series or response such as y_t or y_ij, or None if it has none.

        A regression in t that is stated later takes the place of the series' own model.
        """
        own, regression = self.models.get(name), self._regression if name.slots == 1 else None
        if regression and regression.head.data == name and (own is None or own.span.start < regression.span.start):
            return regression
        return own

    @cached_property
    def _reached_names(self) -> frozenset[Symbol]:
        """The step's names, and those in the equations for them."""
        equations = filter(None, map(self.equation, self.names))
        return self.names.union(*[body_of(each).names for each in equations])

    def source_of(self, model: DefinitionFact) -> FactSource:
        """Say how surely a model holds at this step: "stated" if it is still in force, and otherwise "guess".

        It is a guess too if it was stated in an earlier passage, and the text has since changed the set-up in words, or
        has had prose that was not read.
        """
        is_doubted = self.builder.has_topic("change", "unread", since=model.span.start + 1)
        is_changed_here = is_doubted and not self.builder.formula.extents.passage.covers(model.span.start)
        return "stated" if model.span.covers(self.builder.position) and not is_changed_here else "guess"

    def candidates(self, name: Symbol, usual: list[CandidateMeaning]) -> list[CandidateMeaning]:
        """Return what a symbol may mean under the ANOVA, panel or time-series model, the likeliest meaning first.

        `usual` has the meanings that it would have without such a model, which may be kept, reordered or dropped.
        """
        if (model := self.equation(name)) and not self._is_redefined(name, model):
            if recurrence_of(model) or not self._needs_equation_of(model):
                return [CandidateMeaning(None, "convention")]
            return [CandidateMeaning(model.body, self.source_of(model), model)]
        is_of_a_model = any(name in body_of(each).names for each in self.models.values())
        if is_of_a_model or sym(name) in lag_letters(self._written):
            usual = [each for each in usual if each.fact]
        own = [] if is_of_a_model else self._conventional(name)
        own = [each for each in self._by_analogy(name) if all(each.body is not other.body for other in own)] + own
        stated = [self._in_periods(each) for each in usual if each.fact and not self._is_of_another_layout(each.fact)]
        if not own:
            return stated + [each for each in usual if not each.fact] or [CandidateMeaning(None, "convention")]
        if not stated:
            return own
        is_sure = stated[0].fact is not None and stated[0].source == "stated" and not stated[0].fact.is_checked
        return stated[:1] if is_sure else [*stated, *[each._replace(source="guess") for each in own]]

    def _is_redefined(self, name: Symbol, model: DefinitionFact) -> bool:
        """True if the text has since given the series or the response a definition of another form."""
        definitions = [each for each in stated_definitions(self.builder, name) if not each.is_checked]
        # The customary model stands in for one that could not be read.
        starts = (each.span.start for each in definitions if model.link or (each.body and Op.CALL not in each.body.ops))
        return any(model.span.start < start <= self.builder.position for start in starts)

    def _needs_equation_of(self, model: DefinitionFact) -> bool:
        """True if the step has a moment, or a parameter or error of the model. Otherwise the data are arbitrary."""
        letters = {name.letter for name in body_of(model).names} - {"x", "X"}
        return self.has_moments or any(name.letter in letters and name.accent != HAT for name in self.names)

    @staticmethod
    def _in_periods(meaning: CandidateMeaning) -> CandidateMeaning:
        """Return the meaning with a bare t made the index that the defined symbol has, as in m_t = α + β t."""
        if meaning.fact is None or meaning.body is None:
            return meaning
        return meaning._replace(body=with_time_indices([meaning.fact.head, meaning.body])[1])

    def _is_of_another_layout(self, fact: DefinitionFact) -> bool:
        """True for a sum of squares that was defined for other sizes or another number of factors."""
        if fact.link is None or fact.body is None or self.layout is None:
            return False
        then = self.builder.text.formulas[fact.link.position].section.vocabulary.layout
        if then is None:
            return fact.head.op == Op.SYM and self._convention(fact.head.data) is not None
        has_sums = not fact.body.ops.isdisjoint((Op.SUM, Op.MEAN)) or fact.head.data.startswith(("SS", "MS"))
        return has_sums and then.limits != self.layout.limits

    def _by_analogy(self, name: Symbol) -> list[CandidateMeaning]:
        """Guess that x̃_it is to x_it what the text has made ỹ_it to y_it."""
        if not name.slots or name.accent == HAT or not (name.accents or name.above):
            return []
        for letter in _SPECIMEN_LETTERS.replace(name.letter, ""):
            for fact in stated_definitions(self.builder, name.with_letter(letter))[:1]:
                data = {each for each in body_of(fact).names if each.slots and each.letter not in "nT"}
                if data and all(each.letter == letter for each in data) and name.slots <= 2:
                    body = rename(body_of(fact), {each: each.with_letter(name.letter) for each in data})
                    return [CandidateMeaning(Definition(fact.head, body).at((i, j)[: name.slots]), "guess")]
        return []

    def _conventional(self, name: Symbol) -> list[CandidateMeaning]:
        """Return the symbol's conventional meanings in the layout or the series, the likeliest first."""
        convention = self._convention(name)
        # S_i² is the variance of a group, but a bare S_i could be anything.
        is_unsquared = name.letter in ("s", "S") and not all(is_only_squared(name, each) for each in self._written)
        if convention is None or is_unsquared:
            return []
        first: FactSource = "convention" if convention.is_usual else "guess"
        return [CandidateMeaning(body, "guess" if k else first) for k, body in enumerate(convention.readings)]

    def _convention(self, name: Symbol) -> Convention | None:
        layout = self.layout
        if member := self._deviations.get(name):
            return Convention((square_root(node(Op.VAR, member.with_args([ONE] * len(member.args)))),), is_usual=True)
        if layout is None:
            return None
        if "t" in layout.limits:
            return of_panel(name, layout, *self._response_and_regressor)
        return of_anova(name, self._anova) if self._anova else None

    @cached_property
    def _response_and_regressor(self) -> tuple[Term | None, Term | None]:
        """The y_it and x_it of a panel's model, if it has just one regressor and no effect of the period."""
        model = next((each for each in self.models.values() if each.head.data.letter not in ERROR_LETTERS), None)
        if model is None:
            return None, None
        varying = [part for part in body_of(model).walk() if part.op == Op.SYM and PERIOD in part.free]
        regressors = [each for each in varying if each.data.letter not in ERROR_LETTERS]
        return model.head, regressors[0] if len(regressors) == 1 and regressors[0].args == model.head.args else None

    @cached_property
    def _anova(self) -> Anova | None:
        """The analysis of variance of the response. Its last index is a factor if an effect or a mean has it alone."""
        layout = self.layout
        if layout is None or (response := layout.response) is None:
            return None
        member = layout.member(response)
        if any(layout.limits[each].free for each in layout.subscripts[response]):
            return Anova.of(layout, response)
        last = index(layout.subscripts[response][-1])
        if (model := self.models.get(member.data)) and model.link:
            effects = [each for _, each in summands(body_of(model)) if each.op == Op.SYM]
            return Anova.of(layout, response, any(last in each.free < member.free for each in effects))
        formulas = (
            each for each in self.builder.text.formulas.values() if each.section is self.builder.formula.section
        )
        terms = (side.term for each in formulas for side in each.sides if side.term and Op.MEAN in side.term.ops)
        is_crossed = any(part.op == Op.MEAN and part.free == {last} for term in terms for part in term.walk())
        return Anova.of(layout, response, is_crossed)

    def ranges(self, claims: Sequence[Term]) -> dict[str, Term]:
        """Return the upper limit of each index of the grouped or panel data, such as {"i": a, "j": n} for y_ij.

        The indices in `claims` are included. The result is empty if there are no such data.
        """
        return {**self.layout.limits, **self.layout.ranges(claims)} if self.layout else {}
