"""Record the topics that a sentence mentions. A topic's word is enough, whatever the grammar around it."""

from itertools import pairwise

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.parsing.parsed import Span
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import ERROR_LETTERS

# These topics last for a sentence, a passage or a paragraph. Any other lasts to the end of its section.
_SENTENCE_TOPICS = frozenset({"approximation", "unbiased", "omission"})
_PASSAGE_TOPICS = frozenset({"change", "centring", "matrices", "missing_moments", "new_data"})
_PARAGRAPH_TOPICS = frozenset({"coding"})
_INDEPENDENCE_CUES = frozenset({"independent", "independence", "identical", "uncorrelated"})
_PROPERTY_CUES = _INDEPENDENCE_CUES | {"normal", "constant", "random", "symmetric", "idempotent", "homoskedastic"}


def record_topics(found: FactCollector, prose: TokenisedSentence, has_word_list: bool) -> None:
    """Add to `found` the statistical subjects that a sentence mentions, such as unequal variances or no intercept.

    Each is recorded with the stretch of text that it may bear on. If `has_word_list` is false, the language is unknown,
    and the text is marked as "unread".
    """
    extents, cues = prose.sentence.extents, prose.cues
    start = extents.sentence.start
    lasting, in_passage = Span(start, extents.division.end), Span(start, extents.passage.end)
    # "The regressors are fixed" is said of one regressor as well as of several.
    topics = prose.topics - {"regressors"} if "constant" in cues else prose.topics
    if _removes_the_intercept(prose):
        topics |= {"intercept"}
    if "removal" in cues and "assumption" in cues:
        topics |= {"change"}
    if _speaks_of_random_effects(prose):
        topics |= {"random_effects"}
    if _leaves_terms_out(prose):
        topics |= {"omission"}
    if _codes_as_zero_and_one(prose):
        topics |= {"binary"}
    for topic in sorted(topics):
        if topic in _SENTENCE_TOPICS:
            found.add_topic(topic, extents.sentence)
        elif topic in _PARAGRAPH_TOPICS:
            found.add_topic(topic, Span(start, extents.paragraph.end))
        else:
            found.add_topic(topic, in_passage if topic in _PASSAGE_TOPICS else lasting)
    if "least_squares" in cues and "fit" not in prose.topics and "not" not in cues:
        found.add_topic("least_squares", lasting)
    if not cues.isdisjoint(_INDEPENDENCE_CUES):
        found.add_topic("correlation" if "not" in cues and "require" not in cues else "independence", lasting)
    is_denied = "not" in cues and not cues.isdisjoint(_INDEPENDENCE_CUES)
    if ("correlation" in topics or is_denied) and _speaks_of_shocks(found, prose):
        found.add_topic("correlated_shocks", lasting)
    if "not" in cues and "homoskedastic" in cues:
        found.add_topic("variance", lasting)
    if "solve" in cues or "optimum" in cues:
        found.add_topic("solving", in_passage)
    if not cues.isdisjoint({"then", "solve"}):
        found.add_topic("conclusion", extents.sentence)
    if "deny" in cues and prose.tokens[-1].text == "?":
        found.add_topic("quiz", in_passage)
    if "stationary" in cues and cues.isdisjoint({"not", "hedge", "differenced"}):
        found.add_topic("stationarity", lasting)
    if "unit" in cues:
        found.add_topic("units", extents.sentence)
    is_a_reminder = prose.tokens[0].text.lower() == "recall" if prose.tokens else False
    says_nothing_new = prose.sentence.is_heading or is_a_reminder or _only_names_a_moment_of_an_estimate(prose)
    if _speaks_of_errors(prose) and "law" in cues and not says_nothing_new:
        # The items of one list are said together, so none of them puts another in doubt.
        opening = prose.sentence.opening or prose.sentence
        found.add_topic("errors", Span(opening.extents.sentence.start, lasting.end))
    if _has_a_condition_in_words(prose):
        found.add_topic("condition", extents.sentence)
    if not has_word_list and any(token.text.isalpha() for token in prose.tokens):
        found.add_topic("unread", lasting)


def _removes_the_intercept(prose: TokenisedSentence) -> bool:
    """True for words such as "remove the constant term" or "set the intercept to zero"."""
    tokens = prose.tokens
    return any(
        any(each.cues & {"removal", "not"} for each in tokens[max(at - 2, 0) : at])
        or any(each.cues & {"removal", "zero"} for each in tokens[at + 1 : at + 3])
        for at, token in enumerate(tokens)
        if "intercept" in token.cues
    )


def _speaks_of_random_effects(prose: TokenisedSentence) -> bool:
    """True for "random coefficients" or "the effects are random", but not for "effects" beside a "random error"."""
    words = [each for each in prose.tokens if not each.formula and each.cues.isdisjoint({"is", "filler", "wholly"})]
    return any(each.text.startswith("random effect") for each in words) or any(
        ("random" in a.cues and "effects" in b.cues) or ("effects" in a.cues and b.text in ("random", "drawn"))
        for a, b in pairwise(words)
    )


def _leaves_terms_out(prose: TokenisedSentence) -> bool:
    """True for words such as "dropping the terms that do not involve μ"."""
    tokens = prose.tokens
    return any(
        ("removal" in token.cues or token.text.startswith("ignor"))
        and any("terms" in each.cues for each in tokens[at + 1 : at + 4])
        for at, token in enumerate(tokens)
    )


def _codes_as_zero_and_one(prose: TokenisedSentence) -> bool:
    """True for "1 for women and 0 for men", but not for "between 0 and 1" or "mean 0 and variance 1"."""
    if not prose.cues.isdisjoint({"mean", "variance", "deviation"}):
        return False
    written = [token.formula.maths.text.strip() if token.formula else token.text for token in prose.tokens]
    ones = [at for at, each in enumerate(written) if each == "1" or "one" in prose.tokens[at].cues]
    zeros = [at for at, each in enumerate(written) if each == "0" or "zero" in prose.tokens[at].cues]
    if len(ones) != 1 or len(zeros) != 1:
        return False
    first, last = sorted([*ones, *zeros])
    between = prose.tokens[first + 1 : last]
    # Each value is followed or preceded by its case, in the same words: "as one … as zero", "1 for … 0 for".
    is_parallel = any(written[first + k : first + k + 1] == written[last + k : last + k + 1] for k in (-1, 1))
    return is_parallel and len(between) > 1 and any(each.joins_a_list for each in between)


def _speaks_of_errors(prose: TokenisedSentence) -> bool:
    """True if the sentence has a word for the errors, or an error's letter as a formula of its own."""
    lone = [formula.sides[0].term for _, formula in prose.formulas() if formula.sides and not formula.links]
    return "errors" in prose.cues or any(
        term and term.op == Op.SYM and term.data.bare in ERROR_LETTERS for term in lone
    )


def _only_names_a_moment_of_an_estimate(prose: TokenisedSentence) -> bool:
    """True for "the covariance of β̂ and e_i is Cov(β̂, e_i) = …": its one word about a law names what is worked out."""
    at, formula = next(((at, each) for at, each in prose.formulas() if each.links), (0, None))
    subject = formula.links[0].left.term if formula else None
    if subject is None or subject.op not in MOMENTS:
        return False
    is_of_an_estimate = any(name.accents or name.bare == "b" for name in subject.names)
    law_words = [k for k, token in enumerate(prose.tokens) if "law" in token.cues]
    is_announced = any("is" in token.cues for token in prose.tokens[max(at - 3, 0) : at])
    return is_of_an_estimate and is_announced and len(law_words) == 1 and law_words[0] < at


def _speaks_of_shocks(found: FactCollector, prose: TokenisedSentence) -> bool:
    """True if the sentence names a sequence that has no equation, or else has a word for the errors or points back."""
    lone = {term.data for token in prose.tokens for term in token.listed_terms if term.op == Op.SYM and term.args}
    if lone:
        return not lone <= {each.head.data for each in found.indexed_models}
    return "errors" in prose.cues or any(token.text in ("they", "them") for token in prose.tokens)


def _has_a_condition_in_words(prose: TokenisedSentence) -> bool:
    """True for "when the points lie on a line": an "if" that no relation and no known property follows."""
    tokens = prose.tokens
    return any(
        "if" in token.cues
        and not any(each.is_relation for each in tokens[at + 1 : at + 3])
        and not any(each.cues & _PROPERTY_CUES for each in tokens[at + 1 : at + 9])
        for at, token in enumerate(tokens)
    )
