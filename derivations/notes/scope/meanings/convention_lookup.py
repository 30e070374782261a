"""Look up what a symbol conventionally means in one step, given the model in force."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from derivations.notes.facts import FactSource, NamedModelFact
from derivations.notes.parsing.term_forms import is_only_squared
from derivations.notes.scope.interpretation import InterpretationBuilder, once_per_step
from derivations.notes.scope.meanings import models
from derivations.notes.scope.meanings.groups import group_statistic
from derivations.notes.scope.meanings.models import ModelInForce
from derivations.notes.scope.meanings.written_out import as_entry, is_needless_written_out_form, shares_entries
from derivations.notes.scope.stated_definitions import CandidateMeaning, stated_definitions
from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.lookup import ConventionTable
from derivations.terms.operators import Op
from derivations.terms.projections import projection_onto
from derivations.terms.regression import Regression, i, j
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, node, sym

_VARIABLE_LETTERS = "xyzwuveXYZWUV"
_SUM_OF_SQUARES_PAIRS = {"SSE": ("SSE", "SSR"), "RSS": ("RSS", "ESS")}


def _is_studentised_mean(term: Term) -> bool:
    """True if the term has a sample mean, a root and the letter S, as (X̄ − μ)/(S/√n) has."""
    return Op.MEAN in term.ops and Op.SQRT in term.ops and "S" in term.names


@dataclass(frozen=True)
class ConventionLookup:
    """Finds what symbols such as SSE, β̂ or S_xy customarily mean at one step, given the regression model there.

    It does not return the document's own definitions.
    """

    builder: InterpretationBuilder
    named_model: NamedModelFact | None
    model: ModelInForce | None
    fit: FitFormulas | None
    # The sides of the chain around the step, and the names in them and in their definitions.
    near: Sequence[Term]
    names: frozenset[Symbol]
    has_matrices: bool

    def candidates(self, name: Symbol) -> list[CandidateMeaning]:
        """Return the conventional meanings of a symbol, the likeliest first. All but the first are guesses."""
        convention, source = self.convention(name)
        if convention is None:
            return []
        if name == r"\hat{\sigma}" and self._is_maximising_a_likelihood():
            if self.fit is None:  # Of one sample's readings, the first divides by n.
                return [CandidateMeaning(convention.readings[0], "guess")]
            return [each._replace(source="guess") for each in self.candidates(name.with_below("ML"))]
        builder, readings = self.builder, list(convention.readings)
        is_usual = convention.is_usual
        if (named := self._named_reading(convention)) is not None:
            readings, is_usual = [readings[named]], True
        elif convention.group == "case" and self._uses_small_letters_for_deviations():
            readings.reverse()
        is_own = name in (self.model.regression.estimates if self.model else ())
        if (
            not is_own
            and not convention.is_standard
            and builder.facts.property_of(name.bare, builder.position, "described")
        ):
            is_usual = is_usual and name.slots > 0
        first: FactSource = source if is_usual else "guess"
        return [CandidateMeaning(body, "guess" if k else first) for k, body in enumerate(readings)]

    def _is_maximising_a_likelihood(self) -> bool:
        """True if the step's paragraph maximises a likelihood, and its sentence does not say "unbiased"."""
        return self.builder.has_topic("maximum_likelihood") and not self.builder.has_topic("unbiased")

    def _named_reading(self, convention: Convention) -> int | None:
        """Return the number of the reading that words such as "the residual sum of squares (SSR)" select, or None.

        In reading 0 the first sum of a pair is the residual one. In reading 1 the two are exchanged.
        """
        pair = _SUM_OF_SQUARES_PAIRS.get(convention.group, ())
        for name, usual_word in zip(pair, ("residual", "explained"), strict=False):
            if said := self.builder.facts.property_of(name, self.builder.position, "residual", "explained"):
                return 0 if said.word == usual_word else 1
        return None

    def _uses_small_letters_for_deviations(self) -> bool:
        """True if x_i beside X_i is likely a deviation: the model has an intercept, and x̄ and ȳ never occur."""
        mean_counts = self.builder.text.mean_counts
        return bool(self.model and self.model.regression.has_intercept) and not (
            mean_counts["x_{#}"] or mean_counts["y_{#}"]
        )

    def convention(self, name: Symbol) -> tuple[Convention | None, FactSource]:
        """Return (the customary formulas for the symbol `name` at this step, how sure it is that the first is meant).

        The first item is None if the symbol has no customary meaning. The second is "stated", "convention" or "guess".
        For a statistic of a dummy's group, such as n_1, the guess that the dummy is 0 or 1 is added to the builder.
        """
        if self.builder.has_topic("binary"):  # The statistic of a group adds an assumption to each builder that asks.
            return self._look_up(name)
        if name not in self._found:
            self._found[name] = self._look_up(name)
        return self._found[name]

    @cached_property
    def _found(self) -> dict[Symbol, tuple[Convention | None, FactSource]]:
        """The conventions found so far, by any reading of the step that has the same model and symbols."""
        context = ConventionLookup, self.model, self.fit, self.names, self.has_matrices
        found: dict[Symbol, tuple[Convention | None, FactSource]] = self.builder.answers.setdefault(context, {})
        return found

    def _look_up(self, name: Symbol) -> tuple[Convention | None, FactSource]:
        is_a_deviation = name == "S" and not self.has_matrices and any(map(_is_studentised_mean, self.near))
        if name in ("R", "S") and not is_a_deviation and not all(is_only_squared(name, term) for term in self.near):
            return None, "guess"  # R² and S² have conventions, but a bare R or S could be anything.
        if name in ("s", "r") and self._is_an_exponent(name):
            return None, "guess"
        if name in ("R", "S") and self.has_matrices and self._is_a_factor(name):
            return None, "guess"
        return (
            self._in_named_model(name)
            or self._in_regression(name)
            or group_statistic(self.builder, name, self.model)
            or (self._as_projection(name) or self._as_vector(name) or self._as_statistic(name), "convention")
        )

    def _in_named_model(self, name: Symbol) -> tuple[Convention, FactSource] | None:
        """Return the meaning that the built-in model or notation in force gives `name`, if it gives one."""
        if self.named_model is None:
            return None
        setting = self.named_model.setting
        if definition := setting.definitions.get(name):
            body = definition.at((i, j)[: len(definition.head.args)])
            stated = self.model if self.model and self.model.fact else None
            if stated is None or name.is_word:
                return Convention((body,), is_usual=True, is_standard=True), stated.fit_source if stated else "stated"
        if self.named_model.has_model and (meaning := ConventionTable(setting, (), {}).meaning(name)):
            return Convention((meaning.definition.body,), is_usual=meaning.is_usual), "convention"
        return None

    def _in_regression(self, name: Symbol) -> tuple[Convention | None, FactSource] | None:
        """Return what the model in force makes of `name`, or None if it has no bearing on that name."""
        if self.model is None or self.fit is None:
            return None
        regression = self.model.regression
        if regression.is_matrix and self._builds_a_matrix(name, regression):
            return None
        if found := models.convention_in(name, self.fit):
            return found, self._source_in(self.model, name, found)
        if name in regression.names and (regression.is_matrix or not self.has_matrices):
            return None, "guess"  # It is one of the model's own letters, and stands for itself.
        if (found := conventions.of_short_regression(name, self.fit)) and self.builder.has_topic("exogeneity"):
            return found, "guess"
        if regression.has_several_regressors and (found := conventions.of_coefficient_by_index(name, self.fit)):
            return found, "convention"
        if regression.is_matrix and name.below == "#" and name.whole in regression.parameters:
            return Convention((node(Op.ENTRY, sym(name.whole), i, 1),), is_usual=True), "convention"
        if found := conventions.of_f_statistic(name, self.fit):
            return found, "guess"
        return None

    def _builds_a_matrix(self, name: Symbol, regression: Regression) -> bool:
        """True if the text builds X from this x, which is then no row of it, or lays out y from this y_i."""
        if name.letter != "x" and (name.below != "#" or name.whole not in regression.names):
            return False
        whole = stated_definitions(self.builder, "X" if name.letter == "x" else name.whole)[:1]
        bodies = [each.body for each in whole if each.body]
        if name.letter == "x" and any(name.whole in body.names for body in bodies):
            return True
        # A layout from another passage is used only if the step has all its entries.
        is_near = any(each.written_in.covers(self.builder.position) for each in whole)
        bodies = [body for body in bodies if is_near or shares_entries(body, self.names)]
        return any(
            name in body.names and not is_needless_written_out_form(body, self.near, self.builder.size)
            for body in bodies
        )

    def _source_in(self, model: ModelInForce, name: Symbol, convention: Convention) -> FactSource:
        """Return the source of a convention of the fit, by what it depends on: the design, the form or the method."""
        regression = model.regression
        is_of_design = convention.is_standard and all(
            each and each.names <= regression.regressor_names for each in convention.readings
        )
        # The hat matrix depends on the design alone, unless another method is named.
        if is_of_design and not self.builder.has_topic("fit", "unread"):
            return "convention"
        fitted_and_residuals = (regression.response.with_accent(HAT), regression.error.with_accent(HAT), "e")
        return model.form_source if name.whole in fitted_and_residuals else model.fit_source

    def _is_an_exponent(self, name: Symbol) -> bool:
        """True if the letter stands in an exponent near the step, where it counts something, as in φ^{t−s}."""
        parts = (part for term in self.near if Op.POW in term.ops for part in term.walk())
        return any(part.op == Op.POW and name in part.args[1].names for part in parts)

    def _is_a_factor(self, name: Symbol) -> bool:
        """True if a definition that the step uses has the letter other than squared, as X = QR has."""
        bodies = (fact.body for each in self.names for fact in stated_definitions(self.builder, each)[:1])
        return any(body and not is_only_squared(name, body) for body in bodies)

    def _as_projection(self, name: Symbol) -> Convention | None:
        """Among matrices, read P_Z as the projection onto the columns of Z, M_Z as I − P_Z, and P_1 as that for X_1."""
        section = self.builder.formula.section
        if name.bare not in ("P", "H", "M") or len(name.below) != 1 or not (self.has_matrices or section.has_matrices):
            return None
        matrix = Symbol(name.below) if name.below.isupper() else Symbol("X", below=name.below)
        if name.slots or not self.builder.text.symbol_counts[matrix]:
            return None
        projection = projection_onto(sym(matrix))
        meaning = Term(Op.IDENTITY) - projection if name.letter == "M" else projection
        if not name.below.isupper():
            return Convention((None, meaning))
        return Convention((meaning, None), is_usual=name.letter != "H")

    def _as_vector(self, name: Symbol) -> Convention | None:
        """In a step with matrices, read a letter as the matrix that a model in scalar form suggests.

        x is the column of the x_i or X_i, β and β̂ those of the listed coefficients, and X the design of a straight
        line.
        """
        size, regression = self.builder.size, self.model and self.model.regression
        if not self.has_matrices or name.below:
            return as_entry(self.builder, name, self.names) if self.has_matrices else None
        if name == "I":  # It is a symbol only where the text also gives it another meaning.
            return Convention((Term(Op.IDENTITY),), is_usual=True)
        if name == "X" and regression and regression.regressor and regression.has_intercept:
            return Convention(
                (node(Op.MATRIX, node(Op.ONES, size), node(Op.COLUMN, regression.regressor, i, size), data=2),)
            )
        if regression and not (regression.is_matrix or regression.run) and len(regression.parameters) > 1:
            for coefficients in (regression.parameters, regression.estimates):
                if {each.with_below("") for each in coefficients} == {name}:
                    return Convention((node(Op.MATRIX, *map(sym, coefficients), data=1), None), is_usual=True)
        if (name.is_capital and name.letter != "Y") or name.letter in (r"\beta", "b"):
            return None
        of_line = bool(regression and not regression.is_matrix and name.with_accent("") in regression.names)
        column = node(Op.COLUMN, sym(name.member, i), i, size)
        if name.member in self.names or of_line:
            return Convention((column,), is_usual=True)
        if name.member.other_case in self.names and name.other_case not in self.names:
            return Convention((node(Op.COLUMN, sym(name.member.other_case, i), i, size), None))
        return Convention((None, column)) if self.builder.formula.section.symbol_counts[name.member] else None

    def _as_statistic(self, name: Symbol) -> Convention | None:
        """Read the name as a statistic or a moment that needs no regression, such as S_xy, s or μ_X."""
        builder, mean_counts = self.builder, self.builder.text.mean_counts
        if name.slots or not (name.below or name.is_word or name.accents or name in ("s", "S", "r", r"\rho")):
            return None
        if builder.formula.section.symbol_counts["w_{#}"] and (weighted := conventions.of_weights(name, builder.size)):
            return weighted
        if name.letter in (r"\mu", r"\sigma", r"\rho") and not name.accents:
            return self._as_population_moment(name)
        sequences = _sequences_by_letter(builder, self.model and self.model.regression)
        sequence = sequences.get(name.below[:1], "")
        # The data of a model all have its sample size, whatever else their letters have counted.
        is_of_the_model = self.model is not None and sequence in self.model.regression.names
        own_size = None if is_of_the_model else builder.formula.section.vocabulary.sizes.get(sequence)
        if found := conventions.of_sequences(name, sequences, own_size or builder.size):
            return found if name != "r" or self.model or builder.has_topic("regression") else None
        in_step = sorted(each for each in self.names if each.below == "#" and mean_counts[each])
        sample = in_step or [Symbol(each.letter, below="#") for each in self._commonest_sample()]
        return conventions.of_sample(name, sample[0], builder.size) if len(sample) == 1 and not self.model else None

    def _commonest_sample(self) -> list[Symbol]:
        """Return, as a list, the one sequence that has a distribution, or else the one most often averaged."""
        builder = self.builder
        assumptions = (
            fact for each in builder.facts.assumptions.values() for fact in each.applying(builder.position, 1)
        )
        subjects = [fact.assumption.subjects[0].data for fact in assumptions if fact.span.covers(builder.position)]
        drawn = [name for name in subjects if name.below == "#"]
        return drawn if len(drawn) == 1 else [sym(name).data for name, _ in builder.text.mean_counts.most_common(1)]

    def _as_population_moment(self, name: Symbol) -> Convention | None:
        """Read μ_X, σ_XY or ρ as a moment of X and Y, unless an assumption uses it as a parameter."""
        variables = {each: sym(each) for each in self.names if len(each) == 1}
        assumptions = (
            self.builder.facts.assumptions[each].applying(self.builder.position)
            for each in variables
            if each in self.builder.facts.assumptions
        )
        if any(fact.assumption.value and name in fact.assumption.value.names for each in assumptions for fact in each):
            return None
        if name == r"\rho":
            capitals = sorted({each.below or each for each in self.names} & set("UVWXYZ"))
            pair = conventions.of_variables(name.with_below("".join(capitals)), {each: sym(each) for each in capitals})
            return pair and Convention((None, *pair.readings))
        in_either_case = {letter.lower(): each for letter, each in variables.items()}
        in_either_case.update(variables.items())
        return conventions.of_variables(name, in_either_case)


@once_per_step
def _sequences_by_letter(builder: InterpretationBuilder, model: Regression | None) -> dict[str, Symbol]:
    """Return the sequence that each letter in a name like S_xy stands for, under the `model` in force."""
    text = builder.text
    regressions = [*([model] if model else []), *builder.facts.assumed_models]
    lines = [each for each in regressions if not (each.is_matrix or each.run)][:1]
    own = [name for line in lines for name in (line.response.member, *sorted(line.regressor_names))]
    names = [
        Symbol(letter).member
        for letter in _VARIABLE_LETTERS
        if letter in "xy" or text.symbol_counts[Symbol(letter).member]
    ]
    names = sorted([*names, *own], key=lambda name: (name in own, text.mean_counts[name], text.symbol_counts[name]))
    if model and model.regressors and not model.is_matrix:
        names.append(model.response.with_accent(HAT).member)
    return {each.whole: name for name in names for each in (name.other_case, name)}
