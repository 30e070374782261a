"""What a symbol customarily means in one step, by the table of conventions and the model in force."""

from collections.abc import Sequence
from dataclasses import dataclass

from derivations.notes.facts import FactSource, NamedModelFact
from derivations.notes.parsing.term_forms import is_only_squared
from derivations.notes.scope import models
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.models import ModelInForce
from derivations.notes.scope.stated_definitions import CandidateMeaning, stated_definitions
from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.lookup import Table
from derivations.terms.operators import Op
from derivations.terms.regression import Fit, i, j
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, node, sym

_VARIABLES = "xyzwuveXYZWUV"


@dataclass(frozen=True)
class ConventionLookup:
    builder: InterpretationBuilder
    named_model: NamedModelFact | None
    model: ModelInForce | None
    fit: Fit | None
    # The sides of the chain around the step, and the names in them and in their definitions.
    near: Sequence[Term]
    names: frozenset[Symbol]
    has_matrices: bool

    def options(self, name: Symbol) -> list[CandidateMeaning]:
        """The customary meanings of a symbol, the likeliest first. All but the first are guesses."""
        convention, source = self.convention(name)
        if convention is None:
            return []
        builder, readings = self.builder, list(convention.readings)
        is_usual = convention.is_usual
        if (named := self._named_reading(name, convention)) is not None:
            readings, is_usual = [readings[named]], True
        elif convention.group == "case" and self._has_deviations():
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

    def _named_reading(self, name: Symbol, convention: Convention) -> int | None:
        """The reading that words such as "the residual sum of squares (SSR)" give, to this sum or to its partner."""
        partners = {"SSE": ("SSE", "SSR"), "RSS": ("RSS", "ESS")}.get(convention.group, ())
        for k, partner in enumerate(partners):
            if said := self.builder.facts.property_of(partner, self.builder.position, "residual", "explained"):
                return int((said.word == "residual") == bool(k))
        return None

    def _has_deviations(self) -> bool:
        """Beside a line in capitals, small letters whose mean is never taken are deviations from it."""
        mean_counts = self.builder.text.mean_counts
        return bool(self.model and self.model.regression.has_intercept) and not (
            mean_counts["x_{#}"] or mean_counts["y_{#}"]
        )

    def convention(self, name: Symbol) -> tuple[Convention | None, FactSource]:
        """What the name customarily means here, and the best source that this can have."""
        if name in ("R", "S") and not all(is_only_squared(name, term) for term in self.near):
            return None, "guess"
        if self.named_model and (definition := self.named_model.setting.definitions.get(name)):
            body = definition.at((i, j)[: len(definition.head.args)])
            stated = self.model if self.model and self.model.fact else None
            if stated is None or name.is_word:
                source: FactSource = stated.fit_source if stated else "stated"
                return Convention((body,), is_usual=True, is_standard=True), source
        if (
            self.named_model
            and self.named_model.has_model
            and (meaning := Table(self.named_model.setting, (), {}).meaning(name))
        ):
            return Convention((meaning.definition.body,), is_usual=meaning.is_usual), "convention"
        if self.model and self.fit:
            regression = self.model.regression
            design = stated_definitions(self.builder, "X")[:1] if regression.is_matrix and name.letter == "x" else []
            if any(each.body and name.whole in each.body.names for each in design):  # It is a column of X, and no row.
                return self._vector(name) or self._statistic(name), "convention"
            is_own = name in regression.names and (regression.is_matrix or not self.has_matrices)
            if found := models.convention_in(name, self.fit):
                # The hat matrix is a matter of the design alone, unless another method is named.
                is_of_design = found.is_standard and all(
                    each and each.names <= regression.regressor_names for each in found.readings
                )
                if is_of_design and not self.builder.has_topic("fit", "unread"):
                    return found, "convention"
                is_of_form = name.whole in (
                    regression.response.with_accent(HAT),
                    regression.error.with_accent(HAT),
                    "e",
                )
                return found, self.model.form_source if is_of_form else self.model.fit_source
            if is_own:
                return None, "guess"
            if self.builder.has_topic("binary") and (found := conventions.of_groups(name, self.fit)):
                return found, "guess"
        return self._vector(name) or self._statistic(name), "convention"

    def _vector(self, name: Symbol) -> Convention | None:
        """Among matrices, x is the column of the x_i, and X may be the design of a straight line."""
        size, regression = self.builder.size, self.model and self.model.regression
        if not self.has_matrices or name.below:
            return None
        if name == "X" and regression and regression.regressor and regression.has_intercept:
            return Convention(
                (node(Op.MATRIX, node(Op.ONES, size), node(Op.COLUMN, regression.regressor, i, size), data=2),)
            )
        if (name.is_capital and name.letter != "Y") or name.letter in (r"\beta", "b"):
            return None
        of_line = bool(regression and not regression.is_matrix and name.with_accent("") in regression.names)
        column = node(Op.COLUMN, sym(name.member, i), i, size)
        if name.member in self.names or of_line:
            return Convention((column,), is_usual=True)
        return Convention((None, column)) if self.builder.formula.section.symbol_counts[name.member] else None

    def _statistic(self, name: Symbol) -> Convention | None:
        builder, mean_counts = self.builder, self.builder.text.mean_counts
        if name.slots or not (name.below or name.is_word or name.accents or name in ("s", "S", "r", r"\rho")):
            return None
        if builder.formula.section.symbol_counts["w_{#}"] and (weighted := conventions.of_weights(name, builder.size)):
            return weighted
        if name.letter in (r"\mu", r"\sigma", r"\rho") and not name.accents:
            return self._parameter(name)
        sequences = self._sequences()
        own_size = builder.formula.section.vocabulary.sizes.get(sequences.get(name.below[:1], ""))
        if found := conventions.of_sequences(name, sequences, own_size or builder.size):
            return found if name != "r" or self.model or builder.has_topic("regression") else None
        in_step = sorted(each for each in self.names if each.below == "#" and mean_counts[each])
        sample = in_step or [Symbol(each.letter, below="#") for each in self._commonest_sample()]
        return conventions.of_sample(name, sample[0], builder.size) if len(sample) == 1 and not self.model else None

    def _commonest_sample(self) -> list[Symbol]:
        """The sequence that the text has given a law or, failing one, whose mean it takes most often."""
        builder = self.builder
        laws = (law for each in builder.facts.assumptions.values() for law in each.applying(builder.position, 1))
        subjects = [law.assumption.subjects[0].data for law in laws if law.span.covers(builder.position)]
        drawn = [name for name in subjects if name.below == "#"]
        return drawn if len(drawn) == 1 else [sym(name).data for name, _ in builder.text.mean_counts.most_common(1)]

    def _parameter(self, name: Symbol) -> Convention | None:
        """μ_X and σ_XY, beside the variables X and Y, unless a law is stated in terms of them."""
        variables = {each: sym(each) for each in self.names if len(each) == 1}
        laws = (
            self.builder.facts.assumptions[each].applying(self.builder.position)
            for each in variables
            if each in self.builder.facts.assumptions
        )
        if any(law.assumption.value and name in law.assumption.value.names for each in laws for law in each):
            return None
        if name == r"\rho":
            capitals = sorted({each.below or each for each in self.names} & set("UVWXYZ"))
            pair = conventions.of_variables(name.with_below("".join(capitals)), {each: sym(each) for each in capitals})
            return pair and Convention((None, *pair.readings))
        in_either_case = {letter.lower(): each for letter, each in variables.items()}
        in_either_case.update(variables.items())
        return conventions.of_variables(name, in_either_case)

    def _sequences(self) -> dict[str, Symbol]:
        """The sequence that each letter of a name like S_xy stands for."""
        text = self.builder.text
        regressions = [*([self.model.regression] if self.model else []), *self.builder.facts.assumed_models]
        lines = [each for each in regressions if not each.is_matrix][:1]
        own = [name for line in lines for name in (line.response.member, *sorted(line.regressor_names))]
        names = [
            Symbol(letter).member
            for letter in _VARIABLES
            if letter in "xy" or text.symbol_counts[Symbol(letter).member]
        ]
        names = sorted([*names, *own], key=lambda name: (name in own, text.mean_counts[name], text.symbol_counts[name]))
        return {each.whole: name for name in names for each in (name.other_case, name)}
