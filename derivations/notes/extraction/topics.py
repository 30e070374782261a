"""Prose that may bear on a step, though it is not understood. To find a topic's word is enough."""

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.parsing.parsed import Span
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS

# These colour only the words around them. Any other topic lasts to the end of its section and subsections.
_OF_A_SENTENCE = frozenset({"approximation"})
_OF_A_PASSAGE = frozenset({"change", "centring", "matrices"})
_LAW_WORDS = frozenset({"independent", "independence", "identical", "uncorrelated"})
_PROPERTY_WORDS = _LAW_WORDS | {"normal", "constant", "random", "symmetric", "idempotent", "homoskedastic"}


def note_topics(found: FactCollector, prose: TokenisedSentence, has_word_list: bool) -> None:
    extents, cues = prose.sentence.extents, prose.cues
    start = extents.sentence.start
    lasting, in_passage = Span(start, extents.division.end), Span(start, extents.passage.end)
    # "The regressors are fixed" is said of one regressor as well as of several.
    topics = prose.topics - {"regressors"} if "constant" in cues else prose.topics
    if _removes_the_intercept(prose):
        topics |= {"intercept"}
    if "removal" in cues and "assumption" in cues:
        topics |= {"change"}
    for topic in sorted(topics):
        span = extents.sentence if topic in _OF_A_SENTENCE else in_passage if topic in _OF_A_PASSAGE else lasting
        found.add_topic(topic, span)
    if "least_squares" in cues and "fit" not in prose.topics and "not" not in cues:
        found.add_topic("least_squares", lasting)
    if not cues.isdisjoint(_LAW_WORDS):
        found.add_topic("correlation" if "not" in cues and "require" not in cues else "independence", lasting)
    if "not" in cues and "homoskedastic" in cues:
        found.add_topic("variance", lasting)
    if "solve" in cues:
        found.add_topic("solving", in_passage)
    if "deny" in cues and prose.tokens[-1].text == "?":
        found.add_topic("quiz", in_passage)
    if "unit" in cues:
        found.add_topic("units", extents.sentence)
    if _speaks_of_errors(prose) and "law" in cues and not prose.sentence.is_heading:
        # The items of one list are said together, so none of them puts another in doubt.
        opening = prose.sentence.opening or prose.sentence
        found.add_topic("errors", Span(opening.extents.sentence.start, lasting.end))
    if _has_a_condition_in_words(prose):
        found.add_topic("condition", extents.sentence)
    if not has_word_list and any(token.text.isalpha() for token in prose.tokens):
        found.add_topic("unread", lasting)


def _removes_the_intercept(prose: TokenisedSentence) -> bool:
    """As in "remove the constant term", and "set the intercept to zero"."""
    tokens = prose.tokens
    return any(
        any(each.cues & {"removal", "not"} for each in tokens[max(at - 2, 0) : at])
        or any(each.cues & {"removal", "zero"} for each in tokens[at + 1 : at + 3])
        for at, token in enumerate(tokens)
        if "intercept" in token.cues
    )


def _speaks_of_errors(prose: TokenisedSentence) -> bool:
    lone = [formula.sides[0].term for _, formula in prose.formulas() if formula.sides and not formula.links]
    return "errors" in prose.cues or any(
        term and term.op == Op.SYM and term.data.bare in ERROR_LETTERS for term in lone
    )


def _has_a_condition_in_words(prose: TokenisedSentence) -> bool:
    """As in "when the points lie on a line": an "if" that is followed by no relation, and no known property."""
    tokens = prose.tokens
    return any(
        "if" in token.cues
        and not any(each.is_relation for each in tokens[at + 1 : at + 3])
        and not any(each.cues & _PROPERTY_WORDS for each in tokens[at + 1 : at + 9])
        for at, token in enumerate(tokens)
    )
