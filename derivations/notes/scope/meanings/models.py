"""Choose the regression that a step is about, and decide how sure it is that its estimates are least squares."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from derivations.notes.facts import FactSource, ModelFact, NamedModelFact, Topic
from derivations.notes.parsing.term_forms import COLUMN_COUNT_LETTERS, indexed_by_i
from derivations.notes.scope.interpretation import InterpretationBuilder, once_per_step
from derivations.notes.scope.stated_definitions import names_a_block
from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.conventions.several_regressors import member_of_run
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ONE, N, Term, add, sym

# Any sample has a standard deviation, so these names are no sign of a regression.
_SAMPLE_DEVIATIONS = ("s", "S", r"\hat{\sigma}")
_ONE_REGRESSOR = {letter: Symbol(letter).member for letter in "xyXY"}
_MAX_STATED_MODELS = 6
_MAX_RIVALS = 2


class ModelInForce(NamedTuple):
    """The regression model under which a step is checked, and how sure betahat is of each thing taken from it.

    Each of the three sources is "stated", "convention" or "guess". `source` is for the model's equation. `fit_source`
    is for taking its estimates to be least squares. `form_source` is for what holds under any method of fitting, such
    as ŷ = b0 + b1 x. `fact` is the text's statement of the model, or None if it is inferred from the letters.
    """

    regression: Regression
    # The source of the model's equation.
    source: FactSource
    # The source for reading its estimates and sums of squares as those of least squares.
    fit_source: FactSource
    # The source of what holds however the model is fitted, such as ŷ = b0 + b1 x.
    form_source: FactSource
    # None if the text states no model, and this one is assumed from its letters.
    fact: ModelFact | None = None

    @property
    def is_written_out(self) -> bool:
        """True if the text writes out the model's equation, and that statement is still in force."""
        return self.source == "stated" and self.fact is not None and self.fact.has_equation


class _Rank(NamedTuple):
    """How well a model suits a step. The fields are compared in order, and the greater rank is the better."""

    explains_a_regression_name: bool
    has_its_design_matrix: bool
    names_explained: int
    is_in_the_same_form: bool


# The three cached functions below are pure. Their caches outlive a document, since the documents of one course use
# the same few models, and would otherwise each rebuild the same formulas.


@lru_cache(maxsize=256)
def fit_of(model: Regression, size: Term, column_count: Term | None = None) -> FitFormulas:
    """Return the formulas for the least-squares fit of `model` to `size` observations: estimates, residuals and so on.

    `column_count` is the number of coefficients, for a model that does not list its regressors.
    """
    return FitFormulas(model, size, column_count)


@lru_cache(maxsize=1 << 14)
def convention_in(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formulas that a symbol such as SSE or β̂_1 customarily stands for in this regression, or None."""
    return conventions.of_fit(name, fit)


@lru_cache(maxsize=4096)
def _count_explained(model: Regression, names: frozenset[Symbol], has_moments: bool) -> tuple[int, int]:
    """Count the names that the model explains: those that point to a regression, and those that any data has."""
    of_regression = of_data = 0
    for written in names:
        member = member_of_run(indexed_by_i(written), model) if model.run and written.slots < 2 else None
        name = member.data if member else written
        convention = convention_in(name, fit_of(model, N))
        if (
            name in model.all_parameters
            or name.whole == model.error
            or (model.has_several_regressors and conventions.of_coefficient_by_index(name, fit_of(model, N)))
        ):
            of_regression += 1
        elif name in model.names or name.other_case in model.names:
            of_data += 1
            is_response = name.whole.lower() == model.response.lower() and (name.slots > 0 or model.is_matrix)
            if (has_moments and is_response) or (model.is_matrix and name in model.regressor_names):
                of_regression += 1
        elif convention and convention.readings[0] is not None:
            is_member = model.is_matrix and name.whole.lower() in (model.response.lower(), "x")
            if name in _SAMPLE_DEVIATIONS or is_member:
                of_data += 1
            else:
                of_regression += 1
        elif not model.is_matrix and name.accent == HAT and convention_in(name.member, fit_of(model, N)):
            of_data += 1
    return of_regression, of_data


@once_per_step
def named_model_at(builder: InterpretationBuilder) -> NamedModelFact | None:
    """Return the built-in model or notation that the user selected by name, if it applies at the builder's step.

    Return None if there is none, or if the text has since stated its own model, which the named one only completes.
    """
    named = builder.facts.named_models.latest(builder.position)
    if named is None:
        return None
    stated = builder.facts.models.applying(builder.position)
    is_replaced = any(each.is_from_directive and each.span.start >= named.span.start for each in stated)
    return None if is_replaced else named


def choose_model(
    builder: InterpretationBuilder, names: frozenset[Symbol], has_matrices: bool, has_moments: bool
) -> ModelInForce | None:
    """Return the regression model that a step with the symbols `names` is about, or None if it is about none.

    By default it is the latest model that accounts for the most of those symbols. The builder's choice on the question
    "model" may select another plausible one. The flags say whether the step has matrices, and an E, Var or Cov.
    """
    return builder.choose("model", _plausible_models(builder, names, has_matrices, has_moments))


@once_per_step
def _plausible_models(
    builder: InterpretationBuilder, names: frozenset[Symbol], has_matrices: bool, has_moments: bool
) -> list[ModelInForce | None]:
    """Return the options for `choose_model`, the likeliest first. None stands for no regression."""
    stated = _stated_models(builder)
    candidates = _candidates(builder, stated, has_matrices)
    # A step that names no block is about the whole design.
    for each in [each for each in candidates if each.is_partitioned and not names_a_block(builder, each.regressors)]:
        del candidates[each]
    current = stated[0] if stated and stated[0].span.covers(builder.position) else None
    if current and current.has_equation:
        names = _without_measurements(builder, names, current.regression)
    ranks = {
        regression: _rank(regression, names, has_matrices, has_moments, is_current=bool(fact) and fact is current)
        for regression, fact in candidates.items()
    }
    best_first = sorted(ranks, key=ranks.__getitem__, reverse=True)
    ranked = [each for each in best_first if ranks[each].explains_a_regression_name]
    if not ranked and _may_be_residual_deviation(builder, names) and (stated or builder.has_topic("regression")):
        ranked = best_first
    if not ranked:
        return [None]
    best = _with_sources(builder, ranked[0], candidates[ranked[0]])
    if best.regression.run and not names.isdisjoint((best.regression.response, best.regression.error)):
        # A run has an equation for the sample alone. Of one draw, only the response and the error are known.
        best = best._replace(regression=best.regression.keeping([]))
        ranks[best.regression] = ranks[ranked[0]]
    if best.regression.is_partitioned and _partials_out_the_second_block(best.regression, names):
        best = best._replace(regression=best.regression.keeping([1, 0]))
        ranks[best.regression] = ranks[ranked[0]]
    rivals = [_guessed(each, candidates[each]) for each in ranked[1:] if _is_rival(each, best, ranks)]
    options: list[ModelInForce | None] = [best, *_variants(builder, best, names), *rivals[:_MAX_RIVALS]]
    if best.regression.is_matrix and _has_small_matrix(builder):
        lines = [
            each for each in candidates if each.regressor is not None and each.has_intercept and not each.is_matrix
        ]
        options[1:1] = [_with_sources(builder, each, candidates[each]) for each in lines[:1]]
    if has_moments or has_matrices:  # The step may be about any random variables or matrices.
        options.append(None)
    return options


def _has_small_matrix(builder: InterpretationBuilder) -> bool:
    """True if the step writes out a 2×2 matrix or a vector of two, as a straight line in matrix form does."""
    sides = (side.term for side in (builder.link.left, builder.link.right) if side.term and Op.MATRIX in side.term.ops)
    matrices = (part for side in sides for part in side.walk() if part.op == Op.MATRIX and Op.TRANSPOSE not in part.ops)
    return any((len(each.args), each.data) in ((2, 1), (2, 2), (4, 2)) for each in matrices)


def _without_measurements(
    builder: InterpretationBuilder, names: frozenset[Symbol], model: Regression
) -> frozenset[Symbol]:
    """Return the names less any x that is defined from the model's own variables, as x = x* + e is.

    Such a letter is no sign of another model.
    """

    def is_a_measurement(name: Symbol) -> bool:
        timeline = builder.facts.definitions.get(name.whole) or builder.facts.definitions.get(name.whole.member)
        definition = timeline.latest(builder.position) if timeline else None
        return bool(definition and definition.body and not definition.body.names.isdisjoint(model.names))

    others = [name for name in names - model.names if name.letter in ("x", "X") and not name.accents]
    return names - {name for name in others if is_a_measurement(name)}


def _partials_out_the_second_block(model: Regression, names: frozenset[Symbol]) -> bool:
    """True if the names have M_2 but not M_1. The kernel inverts about the first block, so that should then be X_2."""
    labels = {name.below for name in names if name.bare in ("M", "P", "H")}
    first, second = (block.data.below for block in model.regressors)
    return second in labels and first not in labels


def _stated_models(builder: InterpretationBuilder) -> list[ModelFact]:
    """Return the models that apply at the step, the latest first, and then the next one in its section."""
    models = builder.facts.models
    stated = models.applying(builder.position, _MAX_STATED_MODELS)
    coming = models.after(builder.position)
    if coming and builder.formula.extents.section.covers(coming.span.start):
        stated.append(coming)
    return stated


def _candidates(
    builder: InterpretationBuilder, stated: list[ModelFact], has_matrices: bool
) -> dict[Regression, ModelFact | None]:
    """Return each regression that the step could be about, with the fact that states it if there is one."""
    candidates: dict[Regression, ModelFact | None] = {}
    for fact in stated:
        candidates.setdefault(fact.regression, fact)
    allows_matrix_form = has_matrices or builder.formula.section.has_matrices
    for regression in builder.facts.assumed_models:
        if allows_matrix_form or not regression.is_matrix:
            candidates.setdefault(regression, None)
    return candidates


def _rank(
    model: Regression, names: frozenset[Symbol], has_matrices: bool, has_moments: bool, is_current: bool
) -> _Rank:
    """Return how well `model` suits a step with these names. `is_current` means that it is stated at the step."""
    of_regression, of_data = _count_explained(model, names, has_moments)
    if is_current and not model.regressors and not has_matrices:
        # A model whose regressors could not be read explains few names, but it is the one that is meant.
        of_data = len(names)
    if model.run and any(conventions.of_sequences(name, _ONE_REGRESSOR, N) for name in names if "x" in name.lower()):
        of_data -= 1  # S_xx is a statistic of a straight line.
    has_design = has_matrices and model.is_matrix and not names.isdisjoint(model.regressor_names)
    return _Rank(of_regression > 0, has_design, of_regression + of_data, model.is_matrix == has_matrices)


def _may_be_residual_deviation(builder: InterpretationBuilder, names: frozenset[Symbol]) -> bool:
    """True if the names have s or σ̂, and no sequence whose sample mean the document takes."""
    return not names.isdisjoint(_SAMPLE_DEVIATIONS) and not any(map(builder.text.mean_counts.get, names))


def _is_rival(other: Regression, best: ModelInForce, ranks: Mapping[Regression, _Rank]) -> bool:
    """True if `other` explains as many names as the best. A stated model has no rival in its own form."""
    explains_as_many = ranks[other].names_explained >= ranks[best.regression].names_explained
    return explains_as_many and (best.source == "guess" or other.is_matrix != best.regression.is_matrix)


def _guessed(regression: Regression, fact: ModelFact | None) -> ModelInForce:
    """Return a model of which the equation, the fit and the form are all guesses."""
    return ModelInForce(regression, "guess", "guess", "guess", fact)


def _with_sources(builder: InterpretationBuilder, regression: Regression, fact: ModelFact | None) -> ModelInForce:
    """Return the model with its three sources. Each is a guess once the text has hinted at something else."""
    if fact and fact.is_from_directive:
        return ModelInForce(regression, "stated", "convention", "convention", fact)
    since = fact.span.start if fact else 0
    is_stated = fact is not None and fact.span.covers(builder.position)
    is_latest = fact is not None and builder.facts.models.latest(builder.position) is fact
    has_hint = builder.has_topic(*_topics_of_change(regression), since=since)
    is_changed = has_hint or builder.has_topic("unread", since=since + 1)
    is_in_doubt = is_changed or _is_other_method_named_last(builder) or builder.has_topic("unread")

    is_least_squares = (not is_in_doubt and _is_least_squares_by_default(builder, regression, fact)) or (
        is_stated and _is_called_least_squares(builder, regression)
    )
    keeps_its_form = is_least_squares or (is_latest and not is_in_doubt)
    return ModelInForce(
        regression,
        source="stated" if is_stated and not is_changed else "guess",
        fit_source="convention" if is_least_squares else "guess",
        form_source="convention" if keeps_its_form else "guess",
        fact=fact,
    )


def _topics_of_change(regression: Regression) -> list[Topic]:
    """Return the topics whose mention suggests that the text has moved on from this model."""
    topics: list[Topic] = ["change"]
    if regression.regressor is not None:
        topics.append("regressors")
    if regression.has_intercept:
        topics.append("intercept")
    return topics


def _is_other_method_named_last(builder: InterpretationBuilder) -> bool:
    """True if a mention of another method, such as ridge, applies here, with none of least squares after it."""
    other = builder.facts.topic_at("fit", builder.position)
    if other is None:
        return False
    least_squares = builder.facts.topic_at("least_squares", builder.position)
    return least_squares is None or least_squares.span.start <= other.span.start


def _is_least_squares_by_default(
    builder: InterpretationBuilder, regression: Regression, fact: ModelFact | None
) -> bool:
    """True if the estimates are taken for least squares, provided that nothing has put the model in doubt."""
    facts, position = builder.facts, builder.position
    if builder.has_topic("least_squares"):
        return True
    if any(facts.property_of(name.bare, position, "described") for name in regression.estimates):
        return False
    if fact is not None and fact.span.covers(position):
        return True
    # Past its section, the model must still be the latest, and least squares the last method that was named.
    least_squares, other = facts.last_mention("least_squares", position), facts.last_mention("fit", position)
    if least_squares is None or facts.models.latest(position) is not fact:
        return False
    return other is None or other.span.end <= least_squares.span.start


def _is_called_least_squares(builder: InterpretationBuilder, regression: Regression) -> bool:
    """True if words call an estimate "least squares", and nothing since then hints at another model or method."""
    for name in regression.estimates:
        if called := builder.facts.property_of(name.bare, builder.position, "least_squares"):
            return not builder.has_topic(*_topics_of_change(regression), "fit", "unread", since=called.span.start)
    return False


def _variants(builder: InterpretationBuilder, model: ModelInForce, names: frozenset[Symbol]) -> list[ModelInForce]:
    """Return smaller fits that may be meant: with no intercept, with only the intercept, or on the first regressor."""
    regression = model.regression
    if not regression.has_intercept or len(regression.regressors) < 2:
        return []
    intercept, counts = regression.regressors.index(ONE), builder.formula.section.symbol_counts
    variants = []
    if model.fact is None and not any(
        counts[each[intercept]] for each in (regression.estimates, regression.parameters)
    ):
        variants.append(regression.through_origin())  # The intercept is only assumed, and is never written.
    elif builder.has_topic("intercept", since=model.fact.span.start if model.fact else 0):
        variants += [regression.through_origin(), regression.keeping([intercept])]
    if intercept == 0 and len(regression.regressors) > 2 and names.isdisjoint(regression.estimates[2:]):
        variants.append(regression.on_first_regressor())
    return [_guessed(each, model.fact) for each in variants]


def choose_column_count(builder: InterpretationBuilder, names: frozenset[Symbol]) -> Term:
    """Return the number of columns of the design matrix, as a term, for a step with the symbols `names`.

    By default it is the number that the text states, or else p. But if the step has a letter p, k, K or d that is not
    in a stated number, that letter is returned, and is recorded in the builder as a guess.

    Authors differ on counting the intercept. So for a step with such a letter, `builder.choices` may select the other
    count, such as k + 1 for k. That is recorded as a guess too.
    """
    counts = builder.facts.column_counts
    stated = counts.latest(builder.position) or counts.after(builder.position)
    bold = frozenset().union(*[side.bold for side in builder.link.chain])
    letters = [name for name in COLUMN_COUNT_LETTERS if name in names and name not in bold]
    if not letters:
        return stated.columns if stated else sym("p")
    letter = sym(letters[0])
    if stated and not names.isdisjoint(stated.columns.names):
        if builder.choose("columns", [True, False]):
            return stated.columns
        guess = add(letter, ONE) if stated.columns is letter else letter
    else:
        guess = builder.choose("columns", [letter, add(letter, ONE)])
    number = f"{letters[0]} + 1" if guess.op == Op.ADD else letters[0]
    builder.depend_on(f"the design matrix has {number} columns", "guess")
    return guess
