"""Doubts that come from the text around a step: its words, and facts that are only guessed."""

from collections.abc import Iterator

from derivations.notes.doubts.doubt import Doubt, DoubtWeight
from derivations.notes.doubts.step_kinds import any_unsure, is_about_authors_symbol
from derivations.notes.facts import DefinitionFact, Topic, TopicMention
from derivations.notes.phrasing import name_list
from derivations.notes.scope import StepScope
from derivations.notes.scope.contested import contested_notation, contested_symbols
from derivations.notes.scope.interpretation import Interpretation
from derivations.terms.operators import Op
from derivations.terms.sampling import has_limits
from derivations.terms.symbol import Symbol

_TOPICS: dict[Topic, str] = {
    "unread": "the words around it are in a language that is not read",
    "condition": "its sentence has a condition that is put only in words",
    "approximation": "its sentence speaks of an approximation or an estimate",
    "change": "its passage changes the set-up in words",
}


def doubts_about_context(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    """Yield the reasons, found in the surrounding text, why a step that fails may not be a mistake.

    Its interpretation may rest on a guess, words may limit it, it may be a wrong answer in a quiz, its model may be
    another, or one of its symbols may be known, redefined or defined only later.
    """
    facts, link = scope.facts, scope.link

    def doubt(weight: DoubtWeight, reason: str) -> Doubt:
        return Doubt(weight, "doubtful", reason)

    if any_unsure(reading.dependencies.values(), link.position):
        yield doubt(DoubtWeight.SLIGHT, "its reading rests on what the text does not state nearby")
    if _uses_a_later_conclusion(scope, reading):
        yield Doubt(DoubtWeight.GRAVE, "no-meaning", "one of its symbols has a formula only in what follows from it")
    for usual in contested_notation(scope.text, facts, link, reading.dependencies.values()):
        yield doubt(DoubtWeight.GRAVE, f"the words put in doubt that {usual}")
    if contested_symbols(facts, link, reading.dependencies.values()):
        yield doubt(DoubtWeight.SERIOUS, "words may give one of its symbols another meaning than the usual one")
    if link.is_first and facts.topic_at("omission", link.position):
        yield doubt(DoubtWeight.GRAVE, "its sentence says that some terms are left out")
    if facts.topic_at("coding", link.position):
        yield doubt(DoubtWeight.SERIOUS, "it may rest on what the words say of the values of the data")
    if facts.topic_at("quiz", link.position):
        yield Doubt(DoubtWeight.GRAVE, "not-a-claim", "it may be a wrong answer to the question before it")
    for topic, reason in _TOPICS.items():
        is_what_it_says = topic == "approximation" and has_limits(reading.claims[0])
        mention = facts.topic_at(topic, link.position)
        if mention and not is_what_it_says and not _brings_in_its_model(scope, reading, topic, mention):
            # Words can deny or limit a statement, but hardly one link in the middle of a derivation.
            yield doubt(DoubtWeight.SERIOUS if link.stands_alone and topic != "change" else DoubtWeight.SLIGHT, reason)
    matrices = [
        name for name in reading.unknown_symbols(reading.claims[0]) if name.is_capital and name.letter not in "XY"
    ]
    if (
        matrices
        and facts.topic_at("structure", link.position)
        and scope.text.formulas[link.position].section.has_matrices
    ):
        yield doubt(DoubtWeight.SLIGHT, f"it may rest on what the words say of {name_list(matrices)}")
    if _may_be_of_another_kind_of_model(scope, reading):
        yield doubt(DoubtWeight.SERIOUS, "the text has named another kind of model since it stated the linear one")
    if _is_a_slope_without_its_regressor(reading):
        yield doubt(DoubtWeight.SERIOUS, "it has no regressor, so it may be the estimate of another model")
    if further := _estimate_beyond_the_model(scope, reading):
        yield doubt(DoubtWeight.GRAVE, f"no model is stated, and {name_list([further])} shows that it is not one line")
    if known := _never_estimated(scope, reading):
        yield doubt(DoubtWeight.SLIGHT, f"{name_list(known)} may be known, since its estimate is never written")
    is_defined = link.stands_alone and is_about_authors_symbol(link, reading)
    is_a_bar = link.left.term is not None and link.left.term.op == Op.MEAN and "sum" not in link.left.tex
    if facts.roles[link.number] in ("naming", "announced") or is_defined or is_a_bar:
        yield doubt(DoubtWeight.SLIGHT, "it may give its symbol a new meaning")


def _uses_a_later_conclusion(scope: StepScope, reading: Interpretation) -> bool:
    """True if a symbol's meaning is taken from a later conclusion in the same letters, which solves the step."""
    meanings = [each.fact for each in reading.dependencies.values() if isinstance(each.fact, DefinitionFact)]
    later = [each for each in meanings if each.is_checked and each.span.start > scope.link.position]
    solutions = [each for each in later if each.link and each.link.names <= scope.link.names]
    return any(scope.facts.topic_at("conclusion", each.span.start) for each in solutions)


def _may_be_of_another_kind_of_model(scope: StepScope, reading: Interpretation) -> bool:
    """True if a moment rests on a guessed equation in several regressors, where words such as "logit" apply."""
    if not (reading.model and reading.model.has_several_regressors and reading.setting.equations):
        return False
    return not reading.has_a_stated_model and scope.facts.topic_at("fit", scope.link.position) is not None


def _is_a_slope_without_its_regressor(reading: Interpretation) -> bool:
    """True if the step gives the model's last estimate as a formula in the response, with none of the regressors."""
    model, (left, right) = reading.model, reading.claims[0].args
    if model is None or not model.regressors or left.op != Op.SYM or left.data not in model.estimates[-1:]:
        return False
    used = reading.setting.names_used_by(right) - reading.setting.size.names
    return {name.whole for name in used} == {model.response}


def _estimate_beyond_the_model(scope: StepScope, reading: Interpretation) -> Symbol | None:
    """Return an estimate such as β̂₂ that the text has written, if the step uses the fit of an unstated line."""
    model = reading.model
    if model is None or model.is_matrix or reading.has_a_stated_model or len(model.estimates) != 2:
        return None
    slope = model.estimates[1]
    if slope not in reading.dependencies or not slope.below.isdigit():
        return None
    further = slope.with_below(str(int(slope.below) + 1))
    is_written = any(further in link.names for link in scope.text.links[: scope.link.number + 1])
    return further if is_written else None


def _brings_in_its_model(scope: StepScope, reading: Interpretation, topic: Topic, mention: TopicMention) -> bool:
    """True if the words of a change of set-up only introduce the step's own model, as in "now let y_it = …"."""
    model = scope.facts.indexed_models.latest(scope.link.position) if reading.has_an_indexed_model else None
    return topic == "change" and model is not None and model.link is not None and model.span.start >= mention.span.start


def _never_estimated(scope: StepScope, reading: Interpretation) -> list[Symbol]:
    """Return the step's parameters whose estimates the reading needs, though its section never writes them."""
    symbol_counts, model = scope.text.formulas[scope.link.position].section.symbol_counts, reading.model
    pairs = zip(model.parameters, model.estimates, strict=False) if model and not model.is_matrix else ()
    return [
        name
        for name, estimate in pairs
        if name in scope.link.names and estimate in reading.dependencies and not symbol_counts[estimate]
    ]
