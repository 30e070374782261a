"""Split each sentence into phrases and formulas, and find the cue word that leads up to each relation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple, TypeAlias

from derivations.notes.extraction.word_lists import ENGLISH, Cue, language_of, word_list, words_in
from derivations.notes.facts import FOREVER, Topic
from derivations.notes.parsing.parsed import ParsedDocument, ParsedFormula, Sentence, Span
from derivations.terms.operators import Op
from derivations.terms.term import Term

# The cue that leads up to a relation, such as "suppose"; or "" for none. "null" is a hypothesis under test.
LeadCue: TypeAlias = Literal["", "define", "where", "suppose", "require", "if", "then", "null", "solve"]
# How many words may stand between each cue and its formula. If one phrase has several cues, the first listed wins.
_MAX_WORDS_AFTER_CUE: dict[LeadCue, int] = {
    "then": 30,
    "define": 20,
    "suppose": 14,
    "null": 3,
    "require": 4,
    "if": 2,
    "solve": 12,
    "where": 1,
}
_CLAUSE_BREAKS = (";", "|")
_NEARBY_TOKENS = 3


class ProseToken(NamedTuple):
    """One piece of a sentence: a word or phrase, a punctuation mark, or a formula.

    `cues` are the keyword classes that a phrase belongs to, such as "define" for "let". `topics` are the statistical
    subjects that it names, such as "variance" for "heteroskedastic".
    """

    text: str = ""
    cues: frozenset[Cue] = frozenset()
    topics: frozenset[Topic] = frozenset()
    formula: ParsedFormula | None = None

    @property
    def is_relation(self) -> bool:
        """True if this piece of a sentence is a formula with a relation sign, such as a = b."""
        return self.formula is not None and bool(self.formula.links)

    @property
    def joins_a_list(self) -> bool:
        """True if this piece of a sentence is a comma, or a word such as "and"."""
        return self.text == "," or "and" in self.cues

    @property
    def listed_terms(self) -> Sequence[Term]:
        """The expressions of a formula such as "x" or "x, y, z". A word or a relation has none."""
        term = self.formula.sides[0].term if self.formula and self.formula.sides and not self.is_relation else None
        return () if term is None else term.args if term.op == Op.LIST else (term,)


@dataclass(frozen=True, eq=False)
class TokenisedSentence:
    """A sentence of the notes as a sequence of words, phrases and formulas, with a little of the text around it."""

    sentence: Sentence
    tokens: tuple[ProseToken, ...]
    # The tokens of the sentence that it completes, as an item of a list; and the first few of the next sentence.
    opening: tuple[ProseToken, ...]
    sequel: tuple[ProseToken, ...]

    @cached_property
    def cues(self) -> frozenset[Cue]:
        """The classes of all the keywords in the sentence, such as "define" for "let" and "then" for "hence"."""
        return frozenset().union(*[token.cues for token in self.tokens])

    @cached_property
    def topics(self) -> frozenset[Topic]:
        """The statistical subjects that the sentence's words name, such as "variance" for "heteroskedastic"."""
        return frozenset().union(*[token.topics for token in self.tokens])

    def formulas(self) -> Iterator[tuple[int, ParsedFormula]]:
        """Yield each formula with its index in `tokens`."""
        return ((at, token.formula) for at, token in enumerate(self.tokens) if token.formula)

    @property
    def assumption_scope(self) -> tuple[Span, int]:
        """Where an assumption in this sentence applies: (the span where it is certain, the position where it lapses).

        After a plain "if", it is certain in the sentence alone, and a guess to the end of the block. Otherwise it is
        certain to the end of the theorem, example or section, and a guess ever after.
        """
        extents = self.sentence.extents
        if "if" in self.cues and self.cues.isdisjoint({"suppose", "define"}):
            return extents.sentence, extents.block.end
        return self.sentence.statement_span, FOREVER

    def follows_a_hypothesis_label(self, at: int) -> bool:
        """True if the formula at token `at` follows a label such as "H_0:", whether that is prose or maths."""
        tokens = self.tokens[max(at - 3, 0) : at]
        before = "".join(token.formula.maths.text if token.formula else token.text for token in tokens)
        return ":" in before and "".join(filter(str.isalnum, before.lower())).endswith(("h0", "h1", "ha", "ho"))

    @cached_property
    def leads(self) -> dict[int, LeadCue]:
        """Map the token index of each relation to the class of keyword that introduces it, such as "suppose".

        The class is "" if no keyword does.
        """
        leads: dict[int, LeadCue] = {}
        for at, formula in self.formulas():
            if formula.links:
                leads[at] = "then" if formula.follows_an_arrow else self._lead(at, leads)
        return leads

    def _lead(self, at: int, earlier: dict[int, LeadCue]) -> LeadCue:
        """Return the nearest cue in the same clause. A relation straight after another inherits that one's cue."""
        words = 0
        for k in range(at - 1, -1, -1):
            token = self.tokens[k]
            if token.is_relation:
                return "" if words else self._inherited_lead(earlier[k], k, at)
            if lead := _cue_within(token, words):
                return lead
            if token.text in _CLAUSE_BREAKS or (token.text == "," and not self._is_list_comma(k)):
                return ""
            if not token.formula and not token.joins_a_list and token.text != ":":
                words += 1
        from_opening = (_cue_within(token, k // 2) for k, token in enumerate(reversed(self.opening)))
        return next(filter(None, from_opening), "")

    def _is_list_comma(self, comma: int) -> bool:
        """True if the comma at this index separates the items of a list, rather than two clauses."""
        before, after = self.tokens[max(comma - 1, 0)], self.tokens[comma + 1]
        return (
            "and" in after.cues or (before.formula is not None and after.formula is not None) or "define" in before.cues
        )

    def _inherited_lead(self, lead: LeadCue, previous: int, at: int) -> LeadCue:
        """Return the cue of the relation at `at`, given the cue `lead` of the one just before it, at `previous`.

        It is usually the same. But in "if A, B" the B is the conclusion, unless a "then" or an "and" is still to come.
        """
        between, rest = self.tokens[previous + 1 : at], self.tokens[at + 1 :]
        is_listed = any("and" in token.cues for token in (*between, *rest[:2])) or any(
            "then" in each.cues for each in rest
        )
        formula = self.tokens[at].formula
        if formula and formula.joint == "row" and lead not in ("define", "where") and not _ends_simply(formula):
            return ""
        return lead if lead not in ("if", "null") or is_listed or not between else "then"

    def is_an_alternative(self, at: int) -> bool:
        """True if the formula at token `at` is in a list of formulas or numbers that an "or" joins."""

        def is_listed(token: ProseToken) -> bool:
            return token.formula is not None or token.joins_a_list or token.text.isdigit()

        before, after = (list(takewhile(is_listed, run)) for run in (self.tokens[:at][::-1], self.tokens[at + 1 :]))
        return any("or" in token.cues for token in (*before[:-1], *after[:-1]))

    def disowns(self, at: int) -> bool:
        """True if the formula at token `at` may be false on purpose: it is denied, questioned or called a mistake."""
        clause = self.tokens[max([k + 1 for k in range(at) if self.tokens[k].text == ";"], default=0) :]
        beside = self.tokens[max(at - _NEARBY_TOKENS, 0) : at]
        is_negated = any("not" in token.cues for token in beside) and not any(
            token.text in ",:" and token.text for token in beside
        )
        # "The naive comparison is …" is about what comes next, but "This is naive" is about this formula.
        points_back = any("pointer" in token.cues for token in self.sequel[:1])
        sequel = [token for token in self.sequel if points_back or "lure" not in token.cues]
        is_called_wrong = any("deny" in token.cues for token in (*self.opening, *clause, *sequel))
        return is_negated or is_called_wrong or self.tokens[-1].text == "?"


def _ends_simply(formula: ParsedFormula) -> bool:
    """True if its last side has no sum and no function. A row that has one is likelier derived than supposed."""
    last = formula.sides[-1].term if formula.sides else None
    return last is not None and last.ops.isdisjoint((Op.ADD, Op.CALL))


def _cue_within(token: ProseToken, distance: int) -> LeadCue:
    """Return the token's cue if it reaches a formula `distance` words later, and otherwise the empty cue."""
    if not token.cues:
        return ""
    return next((cue for cue, reach in _MAX_WORDS_AFTER_CUE.items() if cue in token.cues and distance <= reach), "")


def tokenise_sentences(text: ParsedDocument) -> tuple[Sequence[TokenisedSentence], bool]:
    """Split each non-empty sentence of a document into words, known phrases and formulas.

    Return the sentences, and whether betahat has a list of keywords for the document's language.
    """
    words = {part: words_in(part) for each in text.sentences for part in each.parts if isinstance(part, str)}
    language = language_of([word for each in words.values() for word in each])
    phrases = word_list(language or ENGLISH).phrases

    def tokens_in(sentence: Sentence) -> Iterator[ProseToken]:
        for part in sentence.parts:
            if isinstance(part, int):
                yield ProseToken(formula=text.formulas[part])
            else:
                yield from (ProseToken(*phrase) for phrase in phrases(words[part]))

    tokens = {sentence: tuple(tokens_in(sentence)) for sentence in text.sentences}
    following = [*list(tokens.values())[1:], ()]
    sentences = []
    for (sentence, own), after in zip(tokens.items(), following, strict=False):
        if own:
            opening = tokens[sentence.opening] if sentence.opening else ()
            sentences.append(TokenisedSentence(sentence, own, opening, after[: _NEARBY_TOKENS + 1]))
    return sentences, language is not None
