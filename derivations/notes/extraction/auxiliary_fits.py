"""Define the symbols of a second regression that a text describes in words.

"Let r_i be the residuals from regressing x_1 on x_2" and "regress x_1 on x_2, and call the slope d" are two forms.
"""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from derivations.notes.extraction import fit_quantities as quantities
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.extraction.regressor_names import ModelVariables
from derivations.notes.extraction.word_lists import Cue
from derivations.notes.parsing.term_forms import unsquared
from derivations.terms.conventions.several_regressors import statistic_of
from derivations.terms.fits import DesignFit, i
from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.term import ONE, Term

_QUANTITIES: tuple[Cue, ...] = ("residuals", "fitted", "intercept", "slope")
# How many tokens may lie between the word "regress" and its response, and between a symbol and the word for it.
_REACH_OF_VERB, _REACH_OF_NOUN = 5, 7
# How many plain words may open a list of regressors, as "the predictors" does.
_MAX_WORDS_BEFORE = 3
# These start something else.
_AFTER_A_LIST: tuple[Cue, ...] = ("define", "then", "regress", "is", "residuals", "fitted", "slope")


class _RegressionPhrase(NamedTuple):
    """One phrase such as "regressing y and x_1 on x_2", which is tokens[start:stop], and the fits that it describes."""

    fits: list[DesignFit]
    start: int
    stop: int


class AuxiliaryFitReader:
    """Records the definitions in sentences such as "let r_i be the residuals from regressing x_1 on x_2".

    Give it a document's sentences in order: it remembers the last fit, to which "that regression" may refer.
    """

    def __init__(self, found: FactCollector) -> None:
        self._found = found
        self._latest: list[DesignFit] = []
        # The fits above can be referred to up to this position.
        self._latest_until = 0

    def read(self, prose: TokenisedSentence) -> None:
        """Record the symbols that a sentence defines by describing a regression in words.

        An example is "let r_i be the residuals from regressing x_1 on x_2". A symbol may name the residuals, the fitted
        values, a coefficient or a statistic such as R². The definitions go into the collected facts. The regression is
        remembered, so that later sentences of the paragraph can refer to it.
        """
        extents = prose.sentence.extents
        may_refer_back = extents.sentence.start < self._latest_until and not prose.cues.isdisjoint(("define", "is"))
        if "regress" not in prose.cues and not may_refer_back:
            return
        formula = next((formula for _, formula in prose.formulas()), None)
        variables = formula and quantities.model_variables(self._found, formula)
        if not variables or "deny" in prose.cues or "fit" in prose.topics or _is_of_a_population(prose):
            self._latest_until = 0
            return
        described = list(self._regression_phrases(prose, variables))
        is_unread = not described and "upon" in prose.cues and "regress" in prose.cues
        earlier = self._latest if may_refer_back and not is_unread else []
        for at, formula in prose.formulas():
            if not any(each.start <= at < each.stop for each in described):
                fit = _fit_meant(prose.tokens, at, described, earlier)
                for meaning in _meanings(prose, at, fit, variables) if fit else ():
                    quantities.record_definition(self._found, prose, formula, meaning)
        if described or is_unread:
            self._latest, self._latest_until = described[-1].fits if described else [], extents.paragraph.end

    def _regression_phrases(self, prose: TokenisedSentence, variables: ModelVariables) -> Iterator[_RegressionPhrase]:
        """Yield each phrase "regress A on B" of the sentence. One that cannot be followed has no fits."""
        tokens = prose.tokens
        for at in (at for at, token in enumerate(tokens) if "upon" in token.cues):
            verbs = [k for k in range(max(at - _REACH_OF_VERB - 3, 0), at) if "regress" in tokens[k].cues]
            if not verbs:
                continue
            # The response follows the verb, or else precedes it, as in "y is regressed on x".
            places = [k for k in range(verbs[-1], at) if tokens[k].listed_terms]
            places = places or [k for k in range(max(verbs[-1] - 2, 0), verbs[-1]) if tokens[k].listed_terms][-1:]
            if not places or (places[0] < verbs[-1] and "is" not in tokens[verbs[-1] - 1].cues):
                continue
            responses = [variables.variable(item) for k in places for item in tokens[k].listed_terms]
            stop = _end_of_list(tokens, at + 1, variables)
            fits = [each and self._fit(each, responses, prose, tokens[at + 1 : stop], variables) for each in responses]
            is_understood = all(fits) and ("others" in prose.cues or _is_whole_list(tokens[stop:], variables))
            yield _RegressionPhrase(
                [each for each in fits if each] if is_understood else [], min(verbs[-1], places[0]), stop
            )

    def _fit(
        self,
        response: Term,
        together: Sequence[Term | None],
        prose: TokenisedSentence,
        listed: Sequence[ProseToken],
        variables: ModelVariables,
    ) -> DesignFit | None:
        """Return the fit of one response, of those described `together`, on what these tokens list; or None."""
        cues = frozenset().union(*[token.cues for token in listed])
        items = [item for token in listed for item in token.listed_terms if item is not ONE]
        says_constant = not cues.isdisjoint(("intercept", "constant"))
        has_intercept = "intercept" not in prose.topics and (variables.model.has_intercept or says_constant)
        if "others" not in cues:
            fit = variables.fit_on(items, has_intercept) if items or (says_constant and has_intercept) else None
            return fit.of(response) if fit and response not in fit.regressors else None
        # "The others" are all but the regressor that is the response, here or in the fit described before.
        candidates = [response, *together, *[each.response for each in self._latest]]
        fit = next(filter(None, (variables.whole.without(each) for each in candidates if each)), None)
        if items or not variables.model.has_several_regressors:
            return None
        return fit.of(response) if fit and has_intercept == variables.model.has_intercept else None


def _is_of_a_population(prose: TokenisedSentence) -> bool:
    """True if the sentence speaks of random regressors, so that its regression may not be fitted to a sample."""
    return "random_regressors" in prose.topics


def _end_of_list(tokens: Sequence[ProseToken], start: int, variables: ModelVariables) -> int:
    """Return the position after the last regressor of a list such as "a constant, x_2 and x_3"."""
    stop = start
    for at in range(start, len(tokens)):
        token, items = tokens[at], tokens[at].listed_terms
        if items and all(each.op == Op.DOTS or each is ONE or variables.variable(each) for each in items):
            starts_a_clause = stop > start and any("is" in each.cues for each in tokens[at + 1 : at + 2])
            if starts_a_clause and not variables.own(items[0]):
                break
            stop = at + 1
        elif not token.cues.isdisjoint(("intercept", "constant", "others")) and "not" not in tokens[at - 1].cues:
            stop = at + 1
        elif _ends_a_list(token, may_be_any_word=stop == start and at - start < _MAX_WORDS_BEFORE):
            break
    return stop


def _ends_a_list(token: ProseToken, may_be_any_word: bool) -> bool:
    """True if this token, which is not a regressor, shows that the list of regressors has ended."""
    if token.formula or token.text in (";", ":") or not token.cues.isdisjoint(("not", *_AFTER_A_LIST)):
        return True
    return not (may_be_any_word or token.joins_a_list or "filler" in token.cues)


def _is_whole_list(rest: Sequence[ProseToken], variables: ModelVariables) -> bool:
    """True if what follows a list of regressors neither adds one that was not understood, nor narrows the sample."""
    if not rest or rest[0].text in (";", ":"):
        return True
    if not rest[0].joins_a_list:
        if not rest[0].cues.isdisjoint(_AFTER_A_LIST) or "intercept" in rest[0].topics:
            return True
        # One word may follow, as "alone" does.
        after = rest[1:2]
        is_one_word = all(
            each.joins_a_list or each.text == ";" or not each.cues.isdisjoint(_AFTER_A_LIST) for each in after
        )
        return not rest[0].formula and is_one_word and _is_whole_list(rest[1:], variables)
    clause = list(dropwhile(lambda each: each.joins_a_list, rest))
    if items := clause[0].listed_terms if clause else ():
        symbol = unsquared(items[0])
        return symbol.op == Op.SYM and not variables.own(symbol)
    opening = list(takewhile(lambda each: not each.formula, clause[:_REACH_OF_VERB]))
    if any("regressors" in each.topics for each in opening):
        return False
    return not opening or any(not each.cues.isdisjoint(_AFTER_A_LIST) or each.text == "where" for each in opening)


def _leads_to_a_phrase(between: Sequence[ProseToken]) -> bool:
    """True if the tokens from a symbol to a later "regress" are of one clause, as in "be the slope from"."""
    rest = list(between)
    while len(rest) > 1 and rest[0].joins_a_list and rest[1].formula:
        del rest[:2]
    if not rest or rest[0].joins_a_list or any(each.text == ";" or "then" in each.cues for each in rest):
        return False
    # An "and" starts another clause, unless it joins two quantities, as in "the intercept and the slope".
    return all(
        any(not each.cues.isdisjoint(_QUANTITIES) for each in rest[at + 1 :])
        for at, token in enumerate(rest)
        if "and" in token.cues
    )


def _fit_meant(
    tokens: Sequence[ProseToken], at: int, described: Sequence[_RegressionPhrase], earlier: list[DesignFit]
) -> DesignFit | None:
    """Return the fit that a symbol is a quantity of: the one that the words after it lead to, or else the last."""
    following = next((each for each in described if each.start > at), None)
    before = [each for each in described if each.stop <= at]
    fits = before[-1].fits if before else earlier
    if following and _leads_to_a_phrase(tokens[at + 1 : following.start]):
        fits = following.fits
    if len(fits) < 2:
        return next(iter(fits), None)
    # "r and s are the residuals from regressing y and x on z" pairs them in order.
    listed = [
        k for k in range(max(at - 2, 0), min(at + 3, len(tokens)), 1) if tokens[k].listed_terms and (k - at) % 2 == 0
    ]
    is_a_pair = len(listed) == len(fits) == 2 and tokens[listed[0] + 1].joins_a_list
    return fits[listed.index(at)] if is_a_pair else None


def _quantities_beside(tokens: Sequence[ProseToken]) -> tuple[int, list[Cue]]:
    """Return how many words away the first name of a quantity is, and the names that stand together there.

    `tokens` lead away from a symbol. Other symbols that are listed with it are passed over.
    """
    named: list[Cue] = []
    distance = 0
    for token in dropwhile(lambda each: each.formula or each.joins_a_list, tokens):
        own = [cue for cue in _QUANTITIES if cue in token.cues]
        if token.formula or token.text == ";" or not token.cues.isdisjoint(("regress", "upon")):
            break
        if token.joins_a_list and not named:
            break
        if named and not (own or token.joins_a_list or "filler" in token.cues):
            break
        if not named:
            distance += 1
        named += own
    return distance, named


def _quantities_named(tokens: Sequence[ProseToken], at: int) -> list[Cue]:
    """Return what the nearest words of its clause call the symbol at this position: "slope" in "call the slope b"."""
    sides = tokens[max(at - _REACH_OF_NOUN, 0) : at][::-1], tokens[at + 1 : at + 1 + _REACH_OF_NOUN]
    found = [(distance, named) for distance, named in map(_quantities_beside, sides) if named]
    return min(found, key=lambda each: each[0])[1] if found else []


def _meanings(prose: TokenisedSentence, at: int, fit: DesignFit, variables: ModelVariables) -> Iterator[Definition]:
    """Yield a definition for each symbol of the formula at this position that names a quantity of the fit."""
    words = _quantities_named(prose.tokens, at)
    for written in map(unsquared, prose.tokens[at].listed_terms):
        if written.op != Op.SYM or not quantities.may_name_a_quantity(written, fit, variables):
            continue
        name = written.data
        if name.letter in ("R", "RSS") or (name.is_word and "residual" in prose.cues):
            yield from quantities.definitions_of(written, statistic_of(name.bare, fit), fit)
        elif name.is_word or not words:
            continue
        elif words[0] in ("residuals", "fitted"):
            body = fit.residual if words[0] == "residuals" else fit.fitted
            yield from quantities.sequence_definitions(written, body, fit, variables)
        elif i not in written.free and (regressor := quantities.regressor_of(written, words, fit, variables)):
            yield from quantities.definitions_of(written, fit.coefficient(regressor), fit)
