"""Which regression a step is about, and how sure it is that its estimates are those of least squares in that model."""

from functools import lru_cache
from typing import NamedTuple

from derivations.notes.facts import FactSource, ModelFact, NamedModelFact
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.operators import Op
from derivations.terms.regression import Fit, Regression
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ONE, N, Term, add, sym

_OF_ANY_SAMPLE = ("s", "S", r"\hat{\sigma}")
_COUNTS = ("p", "k", "K", "d")


class ModelInForce(NamedTuple):
    regression: Regression
    # The source of the model's equation, and that of the fit: that its estimates and residuals mean what is customary.
    source: FactSource
    fit_source: FactSource
    # That of what holds however the model is fitted, such as ŷ = b0 + b1 x.
    form_source: FactSource
    fact: ModelFact | None = None

    @property
    def is_written_out(self) -> bool:
        """Whether its own equation is stated here."""
        return self.source == "stated" and self.fact is not None and self.fact.has_equation


@lru_cache(maxsize=256)
def fit_of(model: Regression, size: Term, width: Term | None = None) -> Fit:
    return Fit(model, size, width)


@lru_cache(maxsize=1 << 14)
def convention_in(name: Symbol, fit: Fit) -> Convention | None:
    return conventions.of_fit(name, fit)


def setup_at(builder: InterpretationBuilder) -> NamedModelFact | None:
    """The named model or notation, unless the text has since stated a model, which it then only completes."""
    named_model = builder.facts.named_models.latest(builder.position)
    stated = builder.facts.models.applying(builder.position)
    is_replaced = named_model is not None and any(
        each.is_from_directive and each.span.start >= named_model.span.start for each in stated
    )
    return None if is_replaced else named_model


@lru_cache(maxsize=4096)
def _explained(model: Regression, names: frozenset[Symbol], is_probabilistic: bool) -> tuple[int, int]:
    """How many of the names it explains as part of a regression, and how many as mere data."""
    telling = plain = 0
    for name in names:
        convention = convention_in(name, fit_of(model, N))
        if name in model.all_parameters or name.whole == model.error:
            telling += 1
        elif name in model.names or name.other_case in model.names:
            plain += 1
            is_response = name.whole.lower() == model.response.lower() and (name.slots > 0 or model.is_matrix)
            telling += (is_probabilistic and is_response) or (model.is_matrix and name in model.regressor_names)
        elif convention and convention.readings[0] is not None:
            # A single sample has an s² and members too.
            is_plain = name in _OF_ANY_SAMPLE or (
                model.is_matrix and name.whole.lower() in (model.response.lower(), "x")
            )
            plain, telling = plain + is_plain, telling + (not is_plain)
        elif not model.is_matrix and name.accent == HAT and convention_in(name.member, fit_of(model, N)):
            plain += 1
    return telling, plain


def _guessed(regression: Regression, fact: ModelFact | None) -> ModelInForce:
    """A model of which the equation, the fit and the form are all guesses."""
    return ModelInForce(regression, "guess", "guess", "guess", fact)


def _in_force(builder: InterpretationBuilder, regression: Regression, fact: ModelFact | None) -> ModelInForce:
    """A model is a guess once its section is over, or a word has hinted at another."""
    if fact and fact.is_from_directive:
        return ModelInForce(regression, "stated", "convention", "convention", fact)
    facts, position, since = builder.facts, builder.position, fact.span.start if fact else 0
    hints = ["change"]
    hints += ["regressors"] * (regression.regressor is not None) + ["intercept"] * regression.has_intercept
    is_changed = builder.has_topic(*hints, since=since) or builder.has_topic("unread", since=since + 1)
    is_stated = fact is not None and fact.span.covers(position)
    other_fit, least_squares = facts.topic_at("fit", position), facts.topic_at("least_squares", position)
    is_other_fit = other_fit is not None and not (least_squares and least_squares.span.start > other_fit.span.start)
    is_described = any(facts.property_of(name.bare, position, "described") for name in regression.estimates)
    is_plain = (is_stated or least_squares is not None or _is_the_only_fit(builder, fact)) and not (
        is_changed or is_other_fit
    )
    is_plain = is_plain and not (is_described and least_squares is None) and not builder.has_topic("unread")
    if named := next(
        filter(None, (facts.property_of(name.bare, position, "least_squares") for name in regression.estimates)), None
    ):
        is_plain = is_plain or (is_stated and not builder.has_topic(*hints, "fit", "unread", since=named.span.start))
    source: FactSource = "stated" if is_stated and not is_changed else "guess"
    is_latest = fact is not None and facts.models.latest(position) is fact
    has_its_form = is_plain or (is_latest and not (is_changed or is_other_fit or builder.has_topic("unread")))
    fit_source: FactSource = "convention" if is_plain else "guess"
    form_source: FactSource = "convention" if has_its_form else "guess"
    return ModelInForce(regression, source, fit_source, form_source, fact)


def _is_the_only_fit(builder: InterpretationBuilder, fact: ModelFact | None) -> bool:
    """Whether this is still the latest model, and the last method that the text has named is least squares."""
    facts, position = builder.facts, builder.position
    if facts.models.latest(position) is not fact:
        return False
    least_squares, other = (facts.last_mention(word, position) for word in ("least_squares", "fit"))
    return least_squares is not None and (other is None or other.span.end <= least_squares.span.start)


def choose_model(
    builder: InterpretationBuilder, names: frozenset[Symbol], has_matrices: bool, has_moments: bool
) -> ModelInForce | None:
    """The latest model that explains the most of these names. Any other that may be meant is an open question."""
    facts, position, formula = builder.facts, builder.position, builder.formula
    stated = facts.models.applying(position, 6)
    if (coming := facts.models.after(position)) and formula.extents.section.covers(coming.span.start):
        stated.append(coming)
    candidates: dict[Regression, ModelFact | None] = {}
    for regression, fact in [*[(each.regression, each) for each in stated], *[(m, None) for m in facts.assumed_models]]:
        if formula.section.has_matrices or has_matrices or not regression.is_matrix or fact:
            candidates.setdefault(regression, fact)

    def rank(regression: Regression) -> tuple[bool, bool, int, bool]:
        telling, plain = _explained(regression, names, has_moments)
        is_current = bool(stated) and candidates[regression] is stated[0] and stated[0].span.covers(position)
        if is_current and not regression.regressors and not has_matrices:  # It explains little, but is what is meant.
            plain = len(names)
        has_design = has_matrices and regression.is_matrix and not names.isdisjoint(regression.regressor_names)
        return telling > 0, has_design, telling + plain, regression.is_matrix == has_matrices

    ranks = {each: rank(each) for each in candidates}
    best_first = sorted(ranks, key=ranks.__getitem__, reverse=True)
    ranked = [each for each in best_first if ranks[each][0]]
    if not ranked and not names.isdisjoint(_OF_ANY_SAMPLE) and not any(map(builder.text.mean_counts.get, names)):
        ranked = best_first if stated or builder.has_topic("regression") else []
    if not ranked:
        return None
    first = _in_force(builder, ranked[0], candidates[ranked[0]])
    # A model that is stated here, and has not been put in doubt, has no rival of its own form.
    others = [
        each
        for each in ranked[1:]
        if ranks[each][2] >= ranks[ranked[0]][2] and (first.source == "guess" or each.is_matrix != ranked[0].is_matrix)
    ]
    rivals = [_guessed(each, candidates[each]) for each in others[:2]]
    options: list[ModelInForce | None] = [first, *_variants(builder, first, names), *rivals]
    return builder.choose("model", options + [None] * (has_moments or has_matrices))


def _variants(builder: InterpretationBuilder, model: ModelInForce, names: frozenset[Symbol]) -> list[ModelInForce]:
    """The fits that the words hint at: with no intercept, with nothing else, or on the first regressor alone."""
    regression, since = model.regression, model.fact.span.start if model.fact else 0
    variants = []
    if regression.has_intercept and len(regression.regressors) > 1:
        first = regression.regressors.index(ONE)
        symbol_counts = builder.formula.section.symbol_counts
        is_unused = model.fact is None and not any(
            symbol_counts[each[first]] for each in (regression.estimates, regression.parameters)
        )
        if is_unused or builder.has_topic("intercept", since=since):
            variants += [regression.through_origin(), *[regression.keeping([first])] * (not is_unused)]
        if first == 0 and len(regression.regressors) > 2 and names.isdisjoint(regression.estimates[2:]):
            variants.append(regression.shortened())
    return [_guessed(each, model.fact) for each in variants]


def choose_width(builder: InterpretationBuilder, names: frozenset[Symbol]) -> Term:
    """The number of columns of the design matrix: as stated, or else the letter at hand, or one more than that."""
    column_counts = builder.facts.column_counts
    stated = column_counts.latest(builder.position) or column_counts.after(builder.position)
    bold = frozenset().union(*[side.bold for side in builder.link.chain])
    counts = [name for name in _COUNTS if name in names and name not in bold]
    if stated and (not counts or not names.isdisjoint(stated.columns.names)):
        if counts and builder.choose("columns", [True, False]) is False:
            letter = sym(counts[0])
            return _guessed_width(builder, add(letter, ONE) if stated.columns is letter else letter)
        return stated.columns
    if not counts:
        return sym("p")
    return _guessed_width(builder, builder.choose("columns", [sym(counts[0]), add(sym(counts[0]), ONE)]))


def _guessed_width(builder: InterpretationBuilder, width: Term) -> Term:
    letter = next(iter(width.names))
    builder.depend_on(f"the design matrix has {letter}{' + 1' * (width.op == Op.ADD)} columns", "guess")
    return width
