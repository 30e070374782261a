"""Find the words with which a sentence explains a symbol: "the weighted mean of the x_i" in "let x̄ be …"."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.parsing.parsed import ParsedFormula

_PUNCTUATION = (",", ";", ":", "|", "—", "?")
# How many tokens may stand between "let" and its symbol, and in a name before a symbol.
_REACH = 4


class Gloss(NamedTuple):
    """A phrase of the notes that says what a symbol or expression is, as "the mean" does in "let x̄ be the mean".

    `subject` and `formula` are what is explained, and `words` are the tokens of the phrase, which may include formulas.
    `is_defining` is True after a word such as "let", "where" or "denotes".
    """

    subject: ProseToken
    formula: ParsedFormula
    words: tuple[ProseToken, ...]
    # True after "let", "where" or "denotes". Otherwise the words may only remark on a symbol that has its meaning.
    is_defining: bool

    @property
    def name(self) -> list[ProseToken]:
        """The tokens that name the thing: "weighted mean", for the explanation "the weighted mean of the x_i".

        They are the words before the first preposition, without articles and formulas.
        """
        head = takewhile(lambda each: each.cues.isdisjoint({"of", "preposition"}), self.words)
        return [each for each in head if "article" not in each.cues and not each.formula]


def glosses_in(prose: TokenisedSentence) -> Iterator[Gloss]:
    """Yield each phrase of the sentence that explains a symbol or expression S, with that S, as a `Gloss`.

    The forms are "S is …", "write S for …", "S, the …" and "the … S", as in "the sample mean x̄". A formula with a
    relation sign is never an S.
    """
    tokens = prose.tokens
    for at, formula in prose.formulas():
        if formula.links:
            continue
        is_introduced = any(each.cues & {"define", "where"} for each in tokens[max(at - _REACH, 0) : at])
        verb = _after_its_list(tokens, at)
        name = _name_before(tokens, at)
        # In "for an integer k, the moment is …" the comma only ends a phrase.
        is_named = bool(name) and verb < len(tokens) and tokens[verb].text == ","
        if not is_named and (words := _predicate(tokens, verb, is_introduced)):
            yield Gloss(tokens[at], formula, words, is_introduced or "define" in tokens[verb].cues)
        if name:
            yield Gloss(tokens[at], formula, name, is_defining=False)


def _after_its_list(tokens: Sequence[ProseToken], at: int) -> int:
    """Return the index of the first token after the list "X, Y and Z" that has the formula at `at`."""
    while at + 2 < len(tokens) and tokens[at + 1].joins_a_list and tokens[at + 2].listed_terms:
        at += 2
    return at + 1


def _predicate(tokens: Sequence[ProseToken], verb: int, is_introduced: bool) -> tuple[ProseToken, ...]:
    """Return the rest of the clause if token `verb` is a word such as "is", or an article or a comma before one."""
    if verb + 1 >= len(tokens):
        return ()
    first, second = tokens[verb : verb + 2]
    has_a_verb = not first.cues.isdisjoint({"is", "define", "equals"}) and "has" not in first.cues
    is_apposed = (first.text == "," or (is_introduced and "where" in first.cues)) and "article" in second.cues
    if not (has_a_verb or is_apposed or (is_introduced and "article" in first.cues)):
        return ()
    words: list[ProseToken] = []
    for k, token in enumerate(tokens[verb + 1 :], verb + 1):
        starts_another = token.joins_a_list and any(each.formula for each in tokens[k + 1 : k + 2])
        if first.text == "," and token.cues & {"is", "then"}:
            return ()  # The words are the subject of the next clause.
        if token.is_relation or token.text in _PUNCTUATION or starts_another or token.cues & {"then", "define"}:
            break
        words.append(token)
    return tuple(words)


def _name_before(tokens: Sequence[ProseToken], at: int) -> tuple[ProseToken, ...]:
    """Return the words between an article and the formula at `at`, if no preposition, verb or formula is among them."""
    for start in range(at - 1, max(at - _REACH, 0) - 1, -1):
        token = tokens[start]
        if "article" in token.cues or "pointer" in token.cues:
            # In "an estimate of the population mean x̄" the symbol may be either thing.
            is_estimated = start > 1 and "of" in tokens[start - 1].cues and "estimates" in tokens[start - 2].cues
            return () if is_estimated else tuple(tokens[start + 1 : at])
        if token.formula or token.text in _PUNCTUATION or token.cues & {"of", "preposition", "is", "and", "then"}:
            break
    return ()
