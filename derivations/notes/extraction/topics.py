"""Prose that may bear on a step, though it is not understood. To find a topic's word is enough."""

from derivations.notes.extraction.collector import Collector
from derivations.notes.extraction.prose import Wording
from derivations.notes.parsing.text import Span
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS

# These colour only the words around them. Any other topic lasts to the end of its section and subsections.
_OF_A_SENTENCE = frozenset({"approximation"})
_OF_A_PASSAGE = frozenset({"change", "centring", "matrices"})
_LAW_WORDS = frozenset({"independent", "independence", "identical", "uncorrelated"})
_PROPERTY_WORDS = _LAW_WORDS | {"normal", "constant", "random", "symmetric", "idempotent", "homoskedastic"}


def note_topics(found: Collector, wording: Wording, has_word_list: bool) -> None:
    extents, cues = wording.sentence.extents, wording.cues
    start = extents.sentence.start
    lasting, in_passage = Span(start, extents.division.end), Span(start, extents.passage.end)
    # "The regressors are fixed" is said of one regressor as well as of several.
    topics = wording.topics - {"regressors"} if "constant" in cues else wording.topics
    if _removes_the_intercept(wording):
        topics |= {"intercept"}
    if "removal" in cues and "assumption" in cues:
        topics |= {"change"}
    for topic in sorted(topics):
        span = extents.sentence if topic in _OF_A_SENTENCE else in_passage if topic in _OF_A_PASSAGE else lasting
        found.raise_topic(topic, span)
    if "least_squares" in cues and "fit" not in wording.topics and "not" not in cues:
        found.raise_topic("least_squares", lasting)
    if not cues.isdisjoint(_LAW_WORDS):
        found.raise_topic("correlation" if "not" in cues and "require" not in cues else "independence", lasting)
    if "not" in cues and "homoskedastic" in cues:
        found.raise_topic("variance", lasting)
    if "solve" in cues:
        found.raise_topic("solving", in_passage)
    if "deny" in cues and wording.tokens[-1].text == "?":
        found.raise_topic("quiz", in_passage)
    if "unit" in cues:
        found.raise_topic("units", extents.sentence)
    if _speaks_of_errors(wording) and "law" in cues and not wording.sentence.is_heading:
        # The items of one list are said together, so none of them puts another in doubt.
        opening = wording.sentence.opening or wording.sentence
        found.raise_topic("errors", Span(opening.extents.sentence.start, lasting.end))
    if _has_a_condition_in_words(wording):
        found.raise_topic("condition", extents.sentence)
    if not has_word_list and any(token.text.isalpha() for token in wording.tokens):
        found.raise_topic("unread", lasting)


def _removes_the_intercept(wording: Wording) -> bool:
    """As in "remove the constant term", and "set the intercept to zero"."""
    tokens = wording.tokens
    return any(
        any(each.cues & {"removal", "not"} for each in tokens[max(at - 2, 0) : at])
        or any(each.cues & {"removal", "zero"} for each in tokens[at + 1 : at + 3])
        for at, token in enumerate(tokens)
        if "intercept" in token.cues
    )


def _speaks_of_errors(wording: Wording) -> bool:
    lone = [formula.sides[0].term for _, formula in wording.formulas() if formula.sides and not formula.links]
    return "errors" in wording.cues or any(
        term and term.op == Op.SYM and term.data.bare in ERROR_LETTERS for term in lone
    )


def _has_a_condition_in_words(wording: Wording) -> bool:
    """As in "when the points lie on a line": an "if" that is followed by no relation, and no known property."""
    tokens = wording.tokens
    return any(
        "if" in token.cues
        and not any(each.is_relation for each in tokens[at + 1 : at + 3])
        and not any(each.cues & _PROPERTY_WORDS for each in tokens[at + 1 : at + 9])
        for at, token in enumerate(tokens)
    )
