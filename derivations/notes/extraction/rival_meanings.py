"""Record words that may give a symbol or a notation another meaning than its usual one.

What the other meaning is, is not worked out. `scope/contested.py` makes a guess of the usual one.
"""

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.glosses import Gloss, glosses_in
from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.facts import FOREVER, PropertyFact, SymbolProperty, mean_key
from derivations.notes.parsing.parsed import Span
from derivations.notes.parsing.term_forms import variable_in
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol

# A word of one of these classes says nothing unusual of a standard statistic.
_USUAL_CUES = frozenset(
    {"usual", "average", "filler", "and", "estimates", "least_squares", "residual", "residuals", "explained"}
    | {"fitted", "slope", "intercept", "regress", "errors", "variance", "deviation", "matrix", "random", "likelihood"}
)
_FIXED_CUES = frozenset({"constant", "parameter", "mean", "variance", "deviation", "matrix", "intercept"})
_DIFFERENCE = r"\Delta"


def record_rival_meanings(found: FactCollector, prose: TokenisedSentence) -> None:
    """Add to `found` any sign in the sentence that a symbol or a notation may not have its usual meaning.

    "Let x̄ be the weighted mean" marks x̄ as unusual, though the new meaning is not worked out. Words may also mark a
    symbol as usual, as perhaps random, or as having special values. Remarks on notation, such as logarithms to another
    base, are recorded as topics.
    """
    for gloss in glosses_in(prose):
        _read_gloss(found, prose, gloss)
    _read_notation(found, prose)


def _read_gloss(found: FactCollector, prose: TokenisedSentence, gloss: Gloss) -> None:
    extents = prose.sentence.extents
    start = extents.sentence.start

    def add(key: str, word: SymbolProperty, end: int = extents.division.end) -> None:
        found.properties[key].append(PropertyFact(span=Span(start, end), word=word))

    if gloss.formula.maths.text.strip() == _DIFFERENCE:
        if gloss.is_defining and _is_another_difference(gloss):
            found.add_topic("other_difference", Span(start, FOREVER))
        return
    for term in gloss.subject.listed_terms:
        base = term.args[0] if term.op == Op.POW else variable_in(term) or term
        if base.op == Op.MEAN:
            if word := _how_usual(gloss, is_of_a_mean=True):
                for name in base.args[0].names:
                    add(mean_key(name), word)
        elif base.op == Op.SYM:
            if word := _how_usual(gloss, is_of_a_mean=False):
                add(base.data, word)
            if word := _how_fixed(gloss, base.data):
                add(base.data.bare, word)
            if base.args and _is_an_explanation(gloss) and not all(map(_is_usual, gloss.name)):
                add(base.data.bare, "special", extents.paragraph.end)


def _is_usual(token: ProseToken) -> bool:
    return "rival" not in token.cues and not token.cues.isdisjoint(_USUAL_CUES)


def _is_an_explanation(gloss: Gloss) -> bool:
    """True if the words say what the symbol is, and not only what it is like."""
    return gloss.is_defining or "article" in gloss.words[0].cues


def _how_usual(gloss: Gloss, is_of_a_mean: bool) -> SymbolProperty | None:
    """Say whether the words give a standard symbol its "usual" meaning or an "unusual" one; None if they do neither."""
    name = gloss.name
    names_a_mean = any("average" in each.cues for each in name)
    # "The mean of the first m" and "the mean, weighted by size" are told by words after the name.
    is_of_other_data = is_of_a_mean and names_a_mean and any(each.cues & {"rival", "subset"} for each in gloss.words)
    if is_of_other_data or any("rival" in each.cues for each in name):
        return "unusual"
    is_definition = gloss.is_defining and "definite" in gloss.words[0].cues and bool(name)
    if all(map(_is_usual, name)) and (names_a_mean or not is_of_a_mean):
        return "usual" if is_definition else None
    return "unusual" if is_definition else None


def _how_fixed(gloss: Gloss, letter: Symbol) -> SymbolProperty | None:
    """Say whether the words make a plain Latin letter "random", as "estimator" does, or leave it "maybe_random"."""
    if letter.is_greek or letter.accents:
        return None
    cues = frozenset().union(*[each.cues for each in gloss.name])
    if "statistic" in cues and "constant" not in cues:
        return "random"
    is_silent = gloss.name and _is_an_explanation(gloss) and cues.isdisjoint(_FIXED_CUES)
    return "maybe_random" if is_silent or not cues.isdisjoint({"estimates", "estimated"}) else None


def _is_another_difference(gloss: Gloss) -> bool:
    """True unless Δ is explained as the change from one period to the next, in no other words."""
    words = [each for each in gloss.words if not each.formula and each.cues.isdisjoint({"of", "preposition"})]
    return not all(each.cues & {"article", "first_difference"} for each in words)


def _read_notation(found: FactCollector, prose: TokenisedSentence) -> None:
    """Record a sentence that says how dots, logarithms or normal laws are written."""
    cues, sentence = prose.cues, prose.sentence.extents.sentence
    onwards = Span(sentence.start, FOREVER)
    if {"dot", "average"} <= cues and "bar_or_total" not in cues:
        found.add_topic("dots_as_means", onwards)
    if "other_base" in cues and "natural" not in cues and _speaks_of_logarithms(prose):
        found.add_topic("other_base", onwards)
    if not cues.isdisjoint({"deviation", "deviations"}) and cues.isdisjoint({"variance", "then"}):
        laws = [side.term for _, each in prose.formulas() for side in each.sides if side.tex.lstrip().startswith("N(")]
        if "normal" in cues and "convention" in cues:
            found.add_topic("deviation_as_parameter", onwards)
        elif laws or any(link.sign == "~" for _, each in prose.formulas() for link in each.links):
            found.add_topic("deviation_as_parameter", prose.sentence.statement_span)


def _speaks_of_logarithms(prose: TokenisedSentence) -> bool:
    return "logarithm" in prose.cues or any(r"\log" in each.maths.text for _, each in prose.formulas())
