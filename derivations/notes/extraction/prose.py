"""Sentences as phrases and formulas, and what the words that lead up to a formula make of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from derivations.notes.extraction.wordlists import ENGLISH, language_of, word_list, words_in
from derivations.notes.facts import Topic
from derivations.notes.parsing.parsed import ParsedDocument, ParsedFormula, Sentence
from derivations.terms.operators import Op

LeadCue: TypeAlias = Literal["", "define", "where", "suppose", "require", "if", "then", "null", "solve"]
# How many words may stand between each cue and its formula. At one word, the first listed wins.
_REACH: dict[LeadCue, int] = {
    "then": 30,
    "define": 20,
    "suppose": 14,
    "null": 3,
    "require": 4,
    "if": 2,
    "solve": 12,
    "where": 1,
}
_BREAKS = (";", "|")
_NEAR = 3


class ProseToken(NamedTuple):
    """A phrase, a punctuation mark, or a formula."""

    text: str = ""
    cues: frozenset[str] = frozenset()
    topics: frozenset[Topic] = frozenset()
    formula: ParsedFormula | None = None

    @property
    def is_relation(self) -> bool:
        return self.formula is not None and bool(self.formula.links)

    @property
    def joins_a_list(self) -> bool:
        return self.text == "," or "and" in self.cues


@dataclass(frozen=True, eq=False)
class TokenisedSentence:
    """A sentence, in tokens."""

    sentence: Sentence
    tokens: tuple[ProseToken, ...]
    # The tokens of the sentence that it completes, as an item of a list; and the first few of the next sentence.
    opening: tuple[ProseToken, ...]
    sequel: tuple[ProseToken, ...]

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset().union(*[token.cues for token in self.tokens])

    @cached_property
    def topics(self) -> frozenset[Topic]:
        return frozenset().union(*[token.topics for token in self.tokens])

    def formulas(self) -> Iterator[tuple[int, ParsedFormula]]:
        return ((at, token.formula) for at, token in enumerate(self.tokens) if token.formula)

    @cached_property
    def leads(self) -> dict[int, LeadCue]:
        """For each relation, by its place among the tokens, the cue that governs it."""
        leads: dict[int, LeadCue] = {}
        for at, formula in self.formulas():
            if formula.links:
                leads[at] = "then" if formula.follows_an_arrow else self._lead(at, leads)
        return leads

    def _lead(self, at: int, earlier: dict[int, LeadCue]) -> LeadCue:
        """The nearest cue in the same clause. A relation that follows "and" has the lead of the one before it."""
        words = 0
        for k in range(at - 1, -1, -1):
            token = self.tokens[k]
            if token.is_relation:
                return "" if words else self._inherited(earlier[k], k, at)
            if lead := _cue_within(token, words):
                return lead
            if token.text in _BREAKS or (token.text == "," and not self._lists(k)):
                return ""
            words += not token.formula and not token.joins_a_list and token.text != ":"
        from_opening = (_cue_within(token, k // 2) for k, token in enumerate(reversed(self.opening)))
        return next(filter(None, from_opening), "")

    def _lists(self, comma: int) -> bool:
        """Whether this comma parts the items of a list, rather than two clauses."""
        before, after = self.tokens[max(comma - 1, 0)], self.tokens[comma + 1]
        return (
            "and" in after.cues or (before.formula is not None and after.formula is not None) or "define" in before.cues
        )

    def _inherited(self, lead: LeadCue, previous: int, at: int) -> LeadCue:
        """In "if A, B" B is the conclusion, unless a "then" or an "and" is still to come."""
        between, rest = self.tokens[previous + 1 : at], self.tokens[at + 1 :]
        is_listed = any("and" in token.cues for token in (*between, *rest[:2])) or any(
            "then" in each.cues for each in rest
        )
        formula = self.tokens[at].formula
        if formula and formula.joint == "row" and lead not in ("define", "where") and not _is_simple(formula):
            return ""
        return lead if lead not in ("if", "null") or is_listed or not between else "then"

    def disowns(self, at: int) -> bool:
        """Whether the formula may be false on purpose: it is denied, asked about, or called a mistake."""
        clause = self.tokens[max([k + 1 for k in range(at) if self.tokens[k].text == ";"], default=0) :]
        beside = self.tokens[max(at - _NEAR, 0) : at]
        is_negated = any("not" in token.cues for token in beside) and not any(
            token.text in ",:" and token.text for token in beside
        )
        is_called_wrong = any("deny" in token.cues for token in (*self.opening, *clause, *self.sequel))
        return is_negated or is_called_wrong or self.tokens[-1].text == "?"


def _is_simple(formula: ParsedFormula) -> bool:
    """Whether it ends in a single number, symbol or product. A longer row is likelier derived than supposed."""
    last = formula.sides[-1].term if formula.sides else None
    return last is not None and last.ops.isdisjoint((Op.ADD, Op.CALL))


def _cue_within(token: ProseToken, distance: int) -> LeadCue:
    return (
        next((cue for cue, reach in _REACH.items() if cue in token.cues and distance <= reach), "")
        if token.cues
        else ""
    )


def read_prose(text: ParsedDocument) -> tuple[Sequence[TokenisedSentence], bool]:
    """Each sentence in tokens, and whether there is a word list for the document's language."""
    words = {part: words_in(part) for each in text.sentences for part in each.parts if isinstance(part, str)}
    language = language_of([word for each in words.values() for word in each])
    phrases = word_list(language or ENGLISH).phrases
    tokens = {
        sentence: tuple(
            token
            for part in sentence.parts
            for token in (
                [ProseToken(formula=text.formulas[part])]
                if isinstance(part, int)
                else [ProseToken(*phrase) for phrase in phrases(words[part])]
            )
        )
        for sentence in text.sentences
    }
    following = [*list(tokens.values())[1:], ()]
    return [
        TokenisedSentence(sentence, own, tokens[sentence.opening] if sentence.opening else (), after[: _NEAR + 1])
        for (sentence, own), after in zip(tokens.items(), following, strict=False)
        if own
    ], language is not None
